"""Hearing a language model's lines for one question, and deciding what may be stated. These calls block."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from stillroom.core.catalogue import Sense
from stillroom.core.errors import BadInput
from stillroom.core.query import Name, Statement
from stillroom.core.wording import named
from stillroom.explore.senses import sense_of
from stillroom.explore.unplaced import runs_of
from stillroom.inference.interface import Request
from stillroom.queries.parsing import parse
from stillroom.queries.printing import line_of
from stillroom.queries.resolving import resolve
from stillroom.queries.running import Runner
from stillroom.questions.asking import Attempt
from stillroom.questions.check.checking import Findings, check
from stillroom.questions.check.contents import Contents
from stillroom.questions.exact.reader import read_exactly
from stillroom.questions.spans.finding import Spanned
from stillroom.questions.spans.lexicon import Lexicon, rows_of
from stillroom.questions.spans.span import SURE_NAME, Flag, Span, Values
from stillroom.questions.trials import Trials
from stillroom.questions.written import prompt
from stillroom.questions.written.grammar import grammar_for, one_of
from stillroom.questions.written.schema import Schema

CANNOT, A_ROW, MERE_TALK, LACKING = "cannot", "a row", "nothing", "lacking"
LONGEST_LINE, LONGEST_MEANING = 100, 20
"""In tokens."""
MOST_VOUCHED, LONGEST_PHRASE = 2, 2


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


def opening_request(lexicon: Lexicon) -> Request:
    """It only reads what every question on these tables starts with."""
    messages = prompt.opening(Schema(lexicon))
    return Request(messages=messages, saved=[len(messages)], is_stock=True, most_tokens=0)


class Hearing:
    def __init__(self, attempt: Attempt, runner: Runner, lexicon: Lexicon, last: Statement | None, shown: str) -> None:
        self._attempt = attempt
        self._catalogue = runner.catalogue
        self._last = last
        self._shown = shown
        self._trials = Trials(runner)
        names = frozenset(span.value for span in attempt.question.spans if isinstance(span.value, Name))
        self._schema = Schema(lexicon, names)
        self._vouched: list[Span] = []

    def request_for_a_line(self, earlier: Heard | None = None) -> Request:
        question = self._attempt.question
        last_line = line_of(self._last, name_the_table=False) if self._last else ""
        messages = [prompt.asking(question, self._schema, last_line)]
        if earlier:
            messages.append({"role": "assistant", "content": earlier.line})
            messages.append({"role": "user", "content": f"{earlier.fault} Write the line again, or: {CANNOT}"})
        return self._request(messages, grammar_for(self._schema, question.spans), LONGEST_LINE)

    def request_for_a_meaning(self, words: range) -> Request:
        """The model is not shown its line, so that it cannot simply defend it."""
        asking = prompt.asking_about(self.said(words), self._attempt.question)
        return self._request([asking], f"root ::= {one_of([A_ROW, MERE_TALK, LACKING, *self._names])}", LONGEST_MEANING)

    def _request(self, messages: list[prompt.Message], grammar: str, most_tokens: int) -> Request:
        opening = prompt.opening(self._schema)
        return Request(
            messages=[*opening, *messages],
            grammar=grammar,
            saved=[len(opening)],
            is_stock=True,
            most_tokens=most_tokens,
        )

    @cached_property
    def _names(self) -> dict[str, Name]:
        return {self._schema.spelled(name): name for name in (*self._schema.columns, *self._schema.measures)}

    def said(self, words: range) -> str:
        return self._attempt.question.said(words.start, words.stop)

    def hear(self, text: str) -> Heard:
        """A server may ignore the grammar, and so write anything around the line."""
        line = next((each.strip("` ") for each in text.splitlines() if each.strip("` ")), CANNOT)
        if line.lower().startswith(CANNOT):
            return Heard(CANNOT)
        try:
            statement = resolve(parse(line), self._catalogue, self._shown)
        except BadInput as error:
            return Heard(line, fault=str(error))
        if not self._trials.runs(statement):
            return Heard(line, fault="That line does not run.")
        findings = self._findings(statement)
        runs = runs_of(findings.unplaced)
        extra = [part.name if isinstance(part, Name) else part for part in findings.unlicensed]
        faults = [f"It leaves out {named([self.said(run) for run in runs])}."] if runs else []
        faults += [f"Nobody asked for {', '.join(extra)}."] if extra else []
        can_be_vouched = len(runs) <= MOST_VOUCHED and all(map(self._is_unknown, runs)) and len(extra) <= 2 * len(runs)
        return Heard(line, statement, " ".join(faults), runs if can_be_vouched else [])

    def _is_unknown(self, words: range) -> bool:
        """A word that plainly names something, or is a number, means that whatever a model says."""
        spans = [span for span in self._attempt.question.spans if span.start in words and span.cost <= SURE_NAME]
        return len(words) <= LONGEST_PHRASE and not any(span.kind.isupper() or span.kind == "not" for span in spans)

    def vouch(self, words: range, meaning: str, statement: Statement) -> None:
        """Take the model's word for what these words mean. It places them only if the query holds that."""
        contents = Contents(statement, self._catalogue)
        name = self._names.get(meaning.strip())
        tests = [test for test in contents.tests if test.columns == (name,)]
        found: tuple[str, object] | None = None
        if name and self._is_named_elsewhere(name, words):
            return
        if name and tests and tests[0].sign == "=" and contents.is_in_words(name) and not _is_a_flag(name, contents):
            found = "VALUE", Values(name, tuple(map(str, tests[0].values)))
        elif name and tests and _is_a_flag(name, contents):
            found = "FLAG", Flag(name)
        elif name:
            found = "COLUMN" if contents.column(name) else "MEASURE", name
        elif meaning.strip() == A_ROW:
            found = "NOUN", rows_of(self._catalogue.table(contents.query.table))
        elif meaning.strip() == MERE_TALK:
            found = "talk", "verbs"
        if found:
            self._vouched.append(Span(words.start, words.stop, *found))

    def _is_named_elsewhere(self, name: Name, words: range) -> bool:
        """A small model likes to give any column that the question has. A word beside its name may be part of it."""
        spans = [span for span in self._attempt.question.spans if span.value == name and not span.is_a_guess]
        return any(span.end < words.start or span.start > words.stop for span in spans)

    def may_be_stated(self, statement: Statement) -> bool:
        """It passes the check, and another reader comes to the same, given the words that were vouched for.

        The check holds the words to the query, but a small model also puts the right words together wrongly.
        """
        if self._trials.is_blank(statement) or not self._findings(statement).passes:
            return False
        readings = read_exactly(self._with_vouched_words(), self._catalogue, self._shown, self._last)
        whole = [reading.statement for reading in readings[:1] if not reading.unplaced]
        return any(self._trials.come_to_the_same(statement, each) for each in whole) or self.is_on_offer(statement)

    def is_on_offer(self, statement: Statement) -> bool:
        lines = [option.line for option in self._attempt.reply.options if option.line]
        return any(self._trials.come_to_the_same(statement, resolve(parse(line), self._catalogue)) for line in lines)

    @property
    def senses(self) -> list[Sense]:
        """What was vouched for, and could be kept in the catalogue."""
        found = (sense_of(span, self._attempt.question, self._catalogue) for span in self._vouched)
        return [sense for sense in found if sense]

    @property
    def passed_over(self) -> list[str]:
        return [self.said(range(span.start, span.end)) for span in self._vouched if span.kind == "talk"]

    def forget(self) -> None:
        """What was vouched for one line says nothing of the next."""
        self._vouched = []

    def _findings(self, statement: Statement) -> Findings:
        return check(statement, self._with_vouched_words(), self._catalogue, self._last)

    def _with_vouched_words(self) -> Spanned:
        question = self._attempt.question
        places = {place for span in self._vouched for place in range(span.start, span.end)}
        others = [span for span in question.spans if span.start not in places or not span.is_a_guess]
        return replace(question, spans=[*others, *self._vouched])


def _is_a_flag(name: Name, contents: Contents) -> bool:
    return getattr(contents.column(name), "role", "") == "flag"
