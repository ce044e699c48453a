"""The last step of Check: a coarser copy of the model, with the proof that sharing goes by."""

from typing import Any

from stillroom.core.chart import Chart
from stillroom.core.facts import Figures, PrepareFacts
from stillroom.core.measures import MEASURES
from stillroom.core.provenance import FEWEST, Provenance, TableRead
from stillroom.core.runs import LEADING_SHARE, SHAREABLE, Finding, Model, Result, Shareable, leading_columns
from stillroom.core.wording import named
from stillroom.kernel.process import CellFailed
from stillroom.stages.exploration import effect_in_words
from stillroom.stages.verdict import has_learned, result_of, score_finding
from stillroom.stages.work import Work, listing
from stillroom.tables.expressions import check_expression
from stillroom.tables.things import thing_columns

COLUMNS_WEIGHED = 8
MOST_LOST = 0.2
"""Of the model's lead over a naive guess. A copy that clearly loses more is not worth sending."""
REMEDY = "It travels only with the whole table."
COARSER = (
    f"This is a coarser copy of the sender’s model, in which values that fewer than {FEWEST} people or things have "
    "are pooled. Its score and charts are its own."
)


def provenance_of(work: Work, columns: list[str], smallest_group: int = 0) -> Provenance:
    """What a model of these columns learned from: the target too, and the columns that chose its rows."""
    framing = work.run.framing
    read = [*columns, framing.target]
    if condition := _condition(work):
        read += sorted(check_expression(condition, work.project.versions[framing.version].names).columns)
    table = TableRead(version=framing.version, columns=list(dict.fromkeys(read)))
    return Provenance(tables=[table], smallest_group=smallest_group)


async def with_shareable(work: Work, model: Model, reliance: dict[str, float], learned: bool) -> Model:
    """The model with its coarser copy, or with the reason that it has none."""
    framing = work.run.framing
    version = work.project.versions[framing.version]
    things = thing_columns(version.columns, version.rows)
    relied_on = [name for name in things if reliance.get(name, 0) >= LEADING_SHARE and learned]
    # Only a text has parts that many things share. Without the other names, the copy travels when they are hidden.
    worded = [name for name in relied_on if work.history.facts(PrepareFacts).roles[name] == "text"]
    without = [name for name in things if name in model.columns and name not in worded]
    without += work.run.ideas  # A language model's formula may quote any value.
    weighed = [name for name in reliance if name not in without][:COLUMNS_WEIGHED]
    try:
        await work.cell(
            "Fit a coarser copy, for sharing without the rows",
            f"{SHAREABLE}, about_{SHAREABLE} = fit_shareable(\n    model, train, test,",
            f"    things={listing(things, 4)},",
            f"    without={listing(without, 4)},",
            f"    weighed={listing(weighed, 4)},\n)",
            store=(SHAREABLE,),
        )
    except CellFailed:  # The analyst's own model must not be lost over its copy.
        work.project.cells.remove(work.project.cells.of(work.visit.id)[-1])
        return model.changed(why_unshareable=f"No coarser copy of it could be fitted. {REMEDY}")

    about = await work.kernel.value(f"about_{SHAREABLE}")
    if "fault" in about:
        return model.changed(why_unshareable=f"{about['fault']} {REMEDY}")
    shareable = _record(work, about)
    if learned and _is_much_worse(work, shareable.result, model.result):
        measure = MEASURES[framing.measure]
        what = f"who or what each row is about ({named(relied_on)})" if relied_on else "rare values"
        going_by = f" going by {named(things)}," if things else ""
        return model.changed(
            why_unshareable=f"It relies on {what}. With nothing that describes fewer than {FEWEST} people or things,"
            f"{going_by} its {measure.name} goes from {measure.shown(model.result.score)} to "
            f"{measure.shown(shareable.result.score)}. {REMEDY}"
        )
    return model.changed(shareable=shareable)


def _condition(work: Work) -> str:
    """What the analyst asked of the rows to learn from."""
    decisions = work.history.standing("preprocessing").decisions
    return next(decision.value for decision in decisions if decision.key == "preprocessing:rows")


def _is_much_worse(work: Work, copy: Result, full: Result) -> bool:
    measure = MEASURES[work.run.framing.measure]
    least = full.score - MOST_LOST * (full.score - full.baseline)
    return all(measure.beats(bound, copy.score) for bound in (least, *full.interval))


def _record(work: Work, about: dict[str, Any]) -> Shareable:
    framing = work.run.framing
    figures = Figures.model_validate(about["figures"])
    charts = {name: [Chart.model_validate(chart) for chart in some] for name, some in about["charts"].items()}
    findings = [score_finding(framing, figures)]
    if has_learned(framing, figures) and (leading := leading_columns(about["reliance"])):
        findings.append(Finding(text=f"It relies most on {named(leading)}."))
        findings += [Finding(text=effect_in_words(chart)) for chart in charts["directions"]]
    prepared = work.history.facts(PrepareFacts)
    if suspects := [item.column for item in prepared.suspects if item.column in about["columns"]]:
        findings.append(Finding(text=f"{named(suspects)} may be known only after the outcome.", tone="warning"))
    if _condition(work):
        findings.append(Finding(text="It learned only from rows that the sender chose.", tone="warning"))
    return Shareable(
        read=provenance_of(work, about["columns"], FEWEST),
        columns=about["columns"],
        result=result_of(framing, figures),
        threshold=figures.threshold,
        reliance=about["reliance"],
        findings=[*findings, Finding(text=COARSER)],
        charts=charts,
    )
