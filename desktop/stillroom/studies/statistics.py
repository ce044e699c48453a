"""The analyses of the Statistics menu, on a project's tables. These calls block."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from stillroom.core.catalogue import Catalogue
from stillroom.core.chats import Reply
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Form, OptionValue, Slot
from stillroom.core.studies import StatisticsStudy
from stillroom.core.wording import listed, quoted
from stillroom.explore.questions import Questions
from stillroom.queries.phrases import Phrases
from stillroom.queries.printing import text_of
from stillroom.queries.sampling.fetching import Fetched, fetch, listing
from stillroom.queries.sampling.fields import Field, field_of, fields_for
from stillroom.queries.sampling.outcomes import outcome_of
from stillroom.queries.sampling.variables import variables_of
from stillroom.statistics.checking import checked
from stillroom.statistics.forms import FORMS
from stillroom.statistics.running import function_of
from stillroom.studies.subject import Subject
from stillroom.studies.typed_variables import TypedVariables


@dataclass(frozen=True)
class _Request:
    """All that a sample depends on."""

    study: StatisticsStudy
    versions: list[int]
    catalogue: Catalogue


class Statistics:
    """Each call raises BadInput if what it is given does not suit."""

    def __init__(self, questions: Questions) -> None:
        self._questions = questions
        self._last: tuple[_Request, Fetched] | None = None

    def forget(self) -> None:
        """Drop the values that were kept in memory, after a removal."""
        self._last = None

    def prepare(self, form: Form) -> None:
        """Import its libraries, so that its first result need not wait for them."""
        function_of(form)

    def fields(self, table: str, slot: Slot | None = None) -> list[Field]:
        """Those that suit the slot, of the table and of those that its rows refer to. No row is read."""
        return fields_for(slot, table, Subject(self._questions, table).catalogue)

    def field(self, table: str, line: str) -> Field:
        subject = Subject(self._questions, table)
        return field_of(subject.expression(line), table, subject.catalogue)

    def levels(self, table: str, line: str, where: str = "") -> list[str]:
        """Those that have rows, in their order. A column of many different numbers has none."""
        subject = Subject(self._questions, table)
        node = subject.expression(line)
        values = subject.runner.table(listing([node], where, table, subject.catalogue)).column(0)
        (variable,) = variables_of({node: values}, "either", table, subject.catalogue)
        return variable.without_empty_levels().levels

    def study(
        self,
        analysis: str,
        table: str,
        typed: Mapping[str, Sequence[str]],
        options: dict[str, OptionValue] | None = None,
        where: str = "",
        weight: str | None = None,
    ) -> StatisticsStudy:
        """From what a person typed for each slot."""
        subject = Subject(self._questions, table)
        variables = TypedVariables(subject)
        lines = {slot: [line for text in texts for line in variables.lines(text)] for slot, texts in typed.items()}
        study = StatisticsStudy(
            analysis=analysis,
            table=subject.table,
            variables={slot: each for slot, each in lines.items() if each},
            options=options or {},
            where=where and text_of(subject.expression(where), subject.table),
            weight=weight and variables.line(weight),
        )
        study = checked(study)
        if study.weight and not (form := FORMS[study.analysis]).takes_weights:
            raise BadInput(f"{quoted(form.title)} cannot take a weight. Run it without one.")
        return study

    def run(self, study: StatisticsStudy) -> Reply:
        """With any doubt about how its columns were read, and any warning that its table is out of date."""
        return self._questions.with_doubts(self.reply(study), self._questions.versions())

    def reply(self, study: StatisticsStudy) -> Reply:
        study = checked(study)
        form = FORMS[study.analysis]
        subject = Subject(self._questions, study.table)
        fetched = self._fetched(study, form, subject)
        outcome = outcome_of(study, fetched, subject.versions)
        assert outcome.findings
        text, reading = outcome.findings.with_notes, _reading(form, fetched, subject)
        return Reply(status="answered", text=text, reading=reading, outcome=outcome, read=outcome.read, engine="study")

    def _fetched(self, study: StatisticsStudy, form: Form, subject: Subject) -> Fetched:
        """The last sample is kept, so that a changed option does not wait for the rows."""
        versions = [version.id for version in subject.versions.values()]
        request = _Request(study.changed(options={}), versions, subject.catalogue)
        last = self._last
        if last is None or last[0] != request:
            last = self._last = (request, fetch(study, form, subject.runner))
        return last[1]


def _reading(form: Form, fetched: Fetched, subject: Subject) -> str:
    parts = [
        f"{slot.title}: {listed((variable.name for variable in variables), 12)}."
        for slot in form.slots
        if (variables := fetched.sample.slots[slot.name])
    ]
    where = fetched.query.where
    rows = f", where {Phrases(subject.catalogue).condition(where)}" if where else ""
    return " ".join([f"{form.title}, in {quoted(subject.table)}{rows}.", *parts])
