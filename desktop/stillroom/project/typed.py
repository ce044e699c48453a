"""The text that analysts typed into a project. No record says what it was made from, so it is searched for values."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from stillroom.core.chats import Message, Outcome
from stillroom.core.recipes import Recipe
from stillroom.core.studies import NetworkStudy, StatisticsStudy
from stillroom.core.tiles import Slicer, Tile
from stillroom.core.views import PivotView
from stillroom.project.project import Project

IN_A_LINE = re.compile(
    r"""\bas[ ](?P<title>"(?:[^"]|"")*"|\w+)
    | "(?:[^"]|"")*"  # A name, which may hold quotation marks and digits.
    | '(?P<text>(?:[^']|'')*)'
    | \b(?:top|bottom|skip|limit)[ ]\d+
    | (?<!\w)(?P<number>\d+(?:\.\d+)?)""",
    re.VERBOSE,
)


@dataclass
class Exchange:
    """A question with its reply. Either may stand alone."""

    question: Message | None = None
    answer: Message | None = None

    @property
    def messages(self) -> list[Message]:
        return [message for message in (self.question, self.answer) if message]


def exchanges_in(messages: list[Message]) -> list[Exchange]:
    exchanges = []
    waiting: dict[int, Exchange] = {}
    for message in messages:
        if message.role == "analyst":
            waiting[message.chat] = Exchange(question=message)
            exchanges.append(waiting[message.chat])
        elif message.reply and message.chat in waiting:
            waiting.pop(message.chat).answer = message
        else:
            exchanges.append(Exchange(answer=message))
    return exchanges


def repeats_a_mention(answer: Message | None, mentions: Callable[[str], bool]) -> bool:
    """Whether a reply may repeat a hidden value of its question. Only a query or a study shows that it does not."""
    outcome = answer and answer.reply and answer.reply.outcome
    if not outcome or not (outcome.line or outcome.study):
        return True
    return any(map(mentions, _values_asked_for(outcome)))


def asks_for_a_mention(answer: Message | None, mentions: Callable[[str], bool]) -> bool:
    """Whether its query or study holds a hidden value, as a column's title may while the question does not."""
    outcome = answer and answer.reply and answer.reply.outcome
    return any(map(mentions, _values_asked_for(outcome))) if outcome else False


def _values_asked_for(outcome: Outcome) -> list[str]:
    if outcome.line:
        return _values_in(outcome.line)
    if isinstance(outcome.study, StatisticsStudy):
        return _values_of_study(outcome.study)
    return [outcome.study.account] if isinstance(outcome.study, NetworkStudy) else []


def _values_of_study(study: StatisticsStudy) -> list[str]:
    return [*(value for line in study.lines for value in _values_in(line)), *study.option_texts]


def _values_in(line: str) -> list[str]:
    parts = IN_A_LINE.finditer(line)
    return [part[part.lastgroup].replace("''", "'") for part in parts if part.lastgroup]


def texts_of(tile: Tile) -> list[str]:
    """What was typed or picked into a tile, apart from its title."""
    texts = [tile.text, *_values_of_view(tile.view)]
    if tile.study:
        texts += _values_of_study(tile.study)
    if frozen := tile.frozen:
        texts += [frozen.scope, frozen.block.title, frozen.block.warning, *frozen.block.small]
    return texts


def texts_of_recipe(recipe: Recipe | None) -> list[str]:
    if not recipe:
        return []
    asked = _values_asked_for(Outcome(line=recipe.line, study=recipe.study))
    return [*asked, *_values_of_view(recipe.view), *(citation.quote for citation in recipe.citations)]


def _values_of_view(view: PivotView | None) -> list[str]:
    if not view:
        return []
    lines = [view.line, *view.rows, *view.columns, view.colour, *view.filters, *(each.line for each in view.values)]
    lines += view.sort.at if view.sort else []
    return [*(value for line in lines for value in _values_in(line)), *(value.title for value in view.values)]


def texts_of_slicer(slicer: Slicer) -> list[str]:
    return [*_values_in(slicer.field), *map(str, slicer.values)]


def typed_texts(project: Project) -> list[str]:
    """Collect what the analyst typed, and the sentences that repeat it: the history, and doubts about a file."""
    texts = [chat.name for chat in project.chats.all()]
    for message in project.messages.all():
        texts += [message.text if message.role == "analyst" else ""]
        if message.reply and message.reply.outcome:
            texts += _values_asked_for(message.reply.outcome)
    texts += [text for cell in project.cells.all() if cell.author != "stillroom" for text in (cell.title, cell.code)]
    texts += [note.text for note in project.notes.all()]
    texts += [lesson.value for lesson in project.lessons.all()]
    texts += [run.framing.goal for run in project.runs.all()]
    texts += [text for tile in project.tiles.all() for text in (tile.title, *texts_of(tile))]
    texts += [project.report().title]
    texts += [text for slicer in project.report().slicers for text in texts_of_slicer(slicer)]
    texts += [text for source in project.sources.all() for text in texts_of_recipe(source.recipe)]
    texts += [dataset.failure for dataset in project.datasets.all()]
    texts += [job.name for job in project.jobs.all()]
    texts += [entry.what for entry in project.history.all()]
    texts += [text for version in project.versions.all() for step in version.steps for text in step.typed_values()]
    return texts + [doubt.as_taken for source in project.sources.all() for doubt in source.receipt.doubts]
