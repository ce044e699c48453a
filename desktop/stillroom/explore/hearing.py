"""One question that was left in doubt, as it is put to a language model. These calls block."""

from dataclasses import dataclass, field

from stillroom.core.chats import Option
from stillroom.core.errors import BadInput
from stillroom.core.query import Name, Statement
from stillroom.core.wording import named
from stillroom.explore.doubts import Doubts
from stillroom.explore.unplaced import runs_of
from stillroom.explore.weight_words import as_worded
from stillroom.inference.interface import Request
from stillroom.queries.parsing import parse
from stillroom.queries.printing import line_of
from stillroom.queries.resolving import resolve
from stillroom.queries.running import Runner
from stillroom.questions.asking import Attempt
from stillroom.questions.check.checking import check
from stillroom.questions.spans.lexicon import Lexicon
from stillroom.questions.spans.span import SURE_NAME
from stillroom.questions.trials import Trials
from stillroom.questions.written import judging, prompt
from stillroom.questions.written.grammar import grammar_for
from stillroom.questions.written.schema import Schema

CANNOT = "cannot"
LONGEST_LINE = 100
"""In tokens."""
MOST_VOUCHED, MOST_IN_A_LINE = 2, 3
"""Words of one question, in a reading that the model only judges, and in one that it wrote too."""
MAY_BE_VOUCHED = {"talk", "UNIT", "COLUMN", "MEASURE", "NOUN"}
"""A value, a number, a time or an operator means what it says, whatever a model thinks."""


@dataclass
class Heard:
    """One line of the model's."""

    line: str
    statement: Statement | None = None
    """None if it does not run."""
    fault: str = ""
    """What the model is told, to try once more."""
    in_doubt: list[range] = field(default_factory=list)
    """The words that the model may vouch for. With those placed, it could pass."""


def opening_requests(lexicon: Lexicon) -> list[Request]:
    """They only read what every question on these tables starts with."""
    schema = Schema(lexicon)
    of_a_line = prompt.opening(schema)
    return [
        Request(messages=judging.opening(schema), most_tokens=0),
        Request(messages=of_a_line, is_stock=True, most_tokens=0),
    ]


class Hearing:
    def __init__(self, attempt: Attempt, doubts: Doubts, runner: Runner, lexicon: Lexicon) -> None:
        self._question = attempt.question
        self._doubts = doubts
        self._catalogue = runner.catalogue
        self._trials = Trials(runner)
        names = frozenset(span.value for span in self._question.spans if isinstance(span.value, Name))
        self._schema = Schema(lexicon, names)
        self._offered = [option for option in attempt.reply.options if option.line]
        self.judging = judging.Judging(self._schema, " ".join(self._question.text.split()))
        self.in_doubt = doubts.words if self._may_be_vouched(doubts.words) else []
        """The words that keep the readers from answering, if a model may settle them."""

    def said(self, runs: list[range]) -> list[str]:
        return [self._question.said(run.start, run.stop) for run in runs]

    def _may_be_vouched(self, runs: list[range]) -> bool:
        return sum(map(len, runs)) <= MOST_VOUCHED and self._kinds(runs) <= MAY_BE_VOUCHED

    def _kinds(self, runs: list[range]) -> set[str]:
        """What these words surely are."""
        places = {place for run in runs for place in run}
        spans = [span for span in self._question.spans if span.cost <= SURE_NAME and not span.is_a_guess]
        return {span.kind for span in spans if places.issuperset(range(span.start, span.end))}

    # The readers' own readings, for the model to judge.

    def candidates(self, meant: Name | None) -> list[Option]:
        """The reading with the column that the model takes the doubtful words for, and the readers' likeliest.

        That one is left out if it takes them for another column.
        """
        by_the_model = self._doubts.with_meaning(self.in_doubt[0], meant) if meant else None
        likeliest = self._offered[:1]
        taken_for = {sense.name for each in likeliest for sense in each.teaches if sense.kind not in ("row", "thing")}
        if meant and taken_for - {meant.name}:
            likeliest = []
        if not by_the_model:
            return [option for option in likeliest if not self._is_blank(option)]
        others = [option for option in likeliest if not self._gives(option, self._statement(by_the_model))]
        return [option for option in (by_the_model, *others) if not self._is_blank(option)]

    # The model's own line.

    def request_for_a_line(self, earlier: Heard | None = None) -> Request:
        last = self._doubts.last
        opening = prompt.opening(self._schema)
        messages = [prompt.asking(self._question, self._schema, line_of(last, name_the_table=False) if last else "")]
        if earlier:
            messages.append({"role": "assistant", "content": f"`{earlier.line}`"})
            messages.append({"role": "user", "content": f"{earlier.fault} Write the line again."})
        return Request(
            messages=[*opening, *messages],
            grammar=grammar_for(self._schema, self._question.spans),
            saved=[len(opening)],
            is_stock=True,
            most_tokens=LONGEST_LINE,
        )

    def hear(self, text: str) -> Heard:
        """A server may ignore the grammar, and so write anything around the line."""
        lines = (each.strip().removesuffix("`.").strip("` ") for each in text.splitlines())
        line = next(filter(None, lines), CANNOT)
        if line.lower().startswith(CANNOT):
            return Heard(CANNOT)
        try:
            statement = resolve(parse(line), self._catalogue, self._doubts.shown)
        except BadInput as error:
            return Heard(line, fault=str(error))
        statement = as_worded(statement, self._question.text, self._catalogue)
        if not self._trials.runs(statement):
            return Heard(line, fault="That line does not run.")
        findings = check(statement, self._question, self._catalogue, self._doubts.last)
        runs = runs_of(findings.unplaced)
        extra = [part.name if isinstance(part, Name) else part for part in findings.unlicensed]
        faults = [f"It leaves out {named(self.said(runs))}."] if runs else []
        faults += [f"Nobody asked for {', '.join(extra)}."] if extra else []
        if not faults and not findings.passes:
            faults = ["That is not what was asked."]
        can_be_vouched = sum(map(len, runs)) <= MOST_IN_A_LINE and len(extra) <= len(runs)
        can_be_vouched &= "UNIT_OF_MEASURE" not in self._kinds(runs)  # Kilograms pass for tonnes too easily.
        return Heard(line, statement, " ".join(faults), runs if can_be_vouched else [])

    def twin_of(self, statement: Statement) -> Option | None:
        """The readers' reading that gives the same result. A small model puts even the right words together wrongly."""
        result = self._trials.result(statement)
        if not result or self._trials.is_blank(statement):
            return None
        if same := next((option for option in self._offered if self._statement(option) == statement), None):
            return same
        figures = [cell for row in result.rows for cell in row if isinstance(cell, int | float)]
        if figures in ([0], [1]):  # A yes, a no, and a count of none or one agree by chance.
            return None
        twin = next((option for option in self._offered if self._gives(option, statement)), None)
        return twin and twin.changed(teaches=[])  # It may take a word for something that the line never uses.

    def _statement(self, option: Option) -> Statement:
        return resolve(parse(option.line), self._catalogue)

    def _gives(self, option: Option, statement: Statement) -> bool:
        return self._trials.come_to_the_same(self._statement(option), statement)

    def _is_blank(self, option: Option) -> bool:
        return self._trials.is_blank(self._statement(option))
