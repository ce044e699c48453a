"""Where a run goes next. It is a function of the stored visits, so it gives the same answer after a restart."""

from stillroom.agent.review import relied_on_suspects
from stillroom.core.facts import ModelFacts, PrepareFacts
from stillroom.core.measures import MEASURES, MEASURES_FOR
from stillroom.core.runs import STAGES, Move
from stillroom.core.settings import Settings
from stillroom.core.wording import named
from stillroom.stages.history import History

MOST_RETURNS = 2
MOST_DECISIONS = 20
"""After this many visits, a run only goes forward."""
WORTHWHILE = 0.003
SECONDS_TO_GO_BACK = 4


def next_move(history: History, settings: Settings, may_go_back: bool = True) -> Move | None:
    """Where the run goes next, or None when it is complete. A visit that waits at its gate counts as approved."""
    if not history.visits:
        return Move(stage=STAGES[0])
    last = history.visits[-1]
    if last.status in ("modified", "rejected"):
        return last.move.changed(
            why="Again, with your changes." if last.status == "modified" else "Again, after you rejected it."
        )
    if last.stage == STAGES[-1]:
        return None
    if may_go_back and len(history.accepted) < MOST_DECISIONS:
        wishes = [remark.back for remark in last.remarks if remark.back and not remark.by_model]
        if last.stage == "modelling":
            wishes += _remedies(history, settings)
        for move in wishes:
            if _is_worth_it(move, history):
                return move
    return Move(stage=STAGES[STAGES.index(last.stage) + 1])


def _remedies(history: History, settings: Settings) -> list[Move]:
    """Returns that may raise a poor score. Those tried least come first, so that each has its turn."""
    score = history.visits[-1].facts_as(ModelFacts).standard
    name = MEASURES[MEASURES_FOR[history.run.framing.problem][0]].name
    if score > settings.good_score:
        return []
    if score >= settings.weak_score:
        fair = f"{name} {score:.2f} is fair, and may rise"
        moves = [
            Move(stage="modelling", focus="tune", why=f"{fair} with tuning."),
            Move(stage="features", focus="widen", why=f"{fair} with other features."),
        ]
    else:
        weak = f"{name} {score:.2f} is weak, and may rise"
        moves = [
            Move(stage="features", focus="widen", why=f"{weak} with other features."),
            Move(stage="preprocessing", focus="clean", why=f"{weak} with cleaner data."),
        ]
    return sorted(moves, key=lambda move: sum(visit.move.focus == move.focus for visit in history.accepted))


def may_return(move: Move, history: History) -> bool:
    return sum(visit.stage == move.stage and bool(visit.move.focus) for visit in history.accepted) < MOST_RETURNS


def _is_worth_it(move: Move, history: History) -> bool:
    visits = history.accepted
    scored = [visit for visit in visits if visit.stage == "modelling"]
    reserve = scored[-1].facts_as(ModelFacts).refit_seconds if scored else history.run.framing.seconds * 0.7
    if history.seconds_left - reserve < SECONDS_TO_GO_BACK:
        return False
    if not may_return(move, history):
        return False
    # What has been tried is tried again only if it brought something.
    for tried in [visit for visit in visits if (visit.stage, visit.move.focus) == (move.stage, move.focus)]:
        before = [visit.facts_as(ModelFacts).standard for visit in scored if visit.id < tried.id]
        after = [visit.facts_as(ModelFacts).standard for visit in scored if visit.id >= tried.id]
        if not after or (before and after[0] - before[-1] < WORTHWHILE):
            return False
    return True


def restart_proposal(history: History) -> tuple[str, dict[str, str]]:
    """What a finished run could do differently, in words and as changed decisions. It is proposed once."""
    suspects = list(relied_on_suspects(history.visits[-1], history)) if not history.run.first_visit else []
    if not suspects or len(suspects) == len(history.facts(PrepareFacts).roles):
        return "", {}
    text = (
        f"The model leans on {named(suspects)}, which may be known only after the outcome. "
        "Starting again without it shows what can be predicted beforehand. This model is kept either way."
    )
    return text, {f"preprocessing:column:{name}": "out" for name in suspects}
