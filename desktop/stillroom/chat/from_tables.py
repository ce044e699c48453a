"""Replies that come from the tables. These calls block."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from stillroom.chat import intents
from stillroom.chat.routing import names_in, unquoted
from stillroom.chat.turns import Asked
from stillroom.chat.weighting import weighting_reply
from stillroom.core.chats import Message, Option, Outcome, Reply, StepRequest
from stillroom.core.documents import Citation
from stillroom.core.doors import Door
from stillroom.core.errors import BadInput
from stillroom.core.studies import AnyStudy
from stillroom.core.wording import matching_name, quoted
from stillroom.data.catalogues import Catalogues
from stillroom.data.lessons import lesson_text
from stillroom.explore.questions import Questions
from stillroom.explore.senses import sense_text
from stillroom.project.project import Project
from stillroom.project.records import Lesson
from stillroom.questions.analyses.wording import may_name_an_analysis
from stillroom.questions.asking import Attempt
from stillroom.questions.measures import as_formula
from stillroom.questions.second_opinion import is_backed, objection
from stillroom.tables.expressions import check_expression
from stillroom.tables.sql import name_sql
from stillroom.tables.steps import STEP_TYPES

if TYPE_CHECKING:
    from stillroom.chat.from_analyses import AnalysisReplies
    from stillroom.explore.hearing import Hearing
    from stillroom.explore.typing import Preview
    from stillroom.inference.interface import Request
    from stillroom.library.documents import Documents
    from stillroom.studies.studies import Studies

IN_THE_CHAT = "Said in the chat"
SEPARATORS = {"space": " ", "comma": ",", "dash": "-"}


class TableReplies:
    """Studies and limits match words by their vectors, so their modules are imported only when one is asked for."""

    def __init__(
        self,
        project: Project,
        questions: Questions,
        catalogues: Catalogues,
        studies: Door[Studies],
        documents: Door[Documents],
    ) -> None:
        self._project = project
        self._questions = questions
        self._catalogues = catalogues
        self._studies = studies
        self._documents = documents

    def attempt(self, asked: Asked) -> Attempt:
        assert asked.table
        as_a_question = partial(self._questions.ask, asked.text, _last_line(asked.earlier), asked.table.name)
        analyses = self._analyses(asked.text, asked.earlier, asked.table.name)
        return analyses.attempt(as_a_question, self.run_study) if analyses else as_a_question()

    def _analyses(self, text: str, earlier: list[Message], shown: str) -> AnalysisReplies | None:
        """None for a message that is plainly about no analysis of the Statistics menu."""
        last = _last_analysis(earlier)
        if not (last or may_name_an_analysis(text)):
            return None
        from stillroom.chat.from_analyses import AnalysisReplies

        return AnalysisReplies(self._questions, text, shown, last)

    def hearing(self, attempt: Attempt, asked: Asked) -> Hearing:
        assert asked.table
        return self._questions.hearing(attempt, _last_line(asked.earlier), asked.table.name)

    def opening_requests(self) -> list[Request]:
        """What a language model can read ahead of any question, if there are tables."""
        from stillroom.explore.hearing import opening_requests

        return opening_requests(self._questions.lexicon()) if self._questions.versions() else []

    def is_backed(self, outcome: Outcome, attempt: Attempt) -> bool:
        return is_backed(outcome, attempt, self._questions.run)

    def preview(self, text: str, earlier: list[Message], shown: str) -> Preview:
        analyses = self._analyses(text, earlier, shown)
        preview = analyses.preview() if analyses else None
        return preview or self._questions.preview(text, _last_line(earlier), shown)

    def take_up(self, option: Option, earlier: list[Message]) -> Reply:
        """Keep in the catalogue what the option says of the analyst's words, and answer the question."""
        notes = []
        for sense in option.teaches:
            with suppress(BadInput):  # The answer stands though the word cannot be kept.
                self._catalogues.teach_sense(sense, IN_THE_CHAT)
                notes.append(f"From now on, {quoted(sense.word)} means {sense_text(sense)}.")
        if option.line:
            reply = self.run_line(option.line, "", option.citations)
        else:
            shown = option.teaches[0].table
            reply = self._questions.ask(option.then_ask, _last_line(earlier, past_doubts=True), shown).reply
        if notes:
            notes.append("You can change that on the Catalogue tab.")
        return reply.changed(noted=" ".join(notes))

    def checked(self, written: Reply, attempt: Attempt) -> Reply:
        """A language model's reply, doubted if it is at odds with how the question was read."""
        if written.outcome and written.status == "answered":
            doubt = objection(written.outcome, attempt)
            if not doubt:
                return written
            written = written.changed(status="unsure", reading=f"{written.reading} {doubt}".strip())
        return written if written.status == "answered" else written.changed(options=attempt.reply.options)

    def run_line(self, line: str, shown: str, citations: list[Citation]) -> Reply:
        return self._questions.reply_to(line, shown, citations)

    def run_study(self, study: AnyStudy) -> Reply:
        return self._studies().run(study)

    def study(self, intent: intents.Intent, asked: Asked) -> Reply | None:
        from stillroom.chat.study_requests import study_for

        assert asked.table
        tables = (self._questions.schema(asked.text), self._catalogues.current(), self._questions.versions())
        try:
            study = study_for(intent, asked.text, asked.table.name, *tables)
            return self.run_study(study) if study else None
        except BadInput as error:
            return Reply(status="unanswerable", text=str(error), engine="study")

    def offer_step(self, intent: intents.PrepareTable, asked: Asked) -> Reply:
        """The step, with the fields that the words fill. Its dialog previews and applies it."""
        dataset = self._project.dataset(intent.table)
        columns = self._project.current(dataset).names
        values = {field: _field_value(field, said, columns) for field, said in intent.words.items()}
        kind = next(each for each in STEP_TYPES if each.model_fields["kind"].default == intent.kind)
        option = Option(text=f"{kind.menu}…", step=StepRequest(table=dataset.id, kind=intent.kind, values=values))
        text = f"That changes {quoted(dataset.name)}. Look at it in the window before you apply it."
        return Reply(status="unsure", text=text, options=[option], engine="router")

    def set_fiscal_year(self, intent: intents.SetFiscalYear, asked: Asked) -> Reply:
        return _noted(self._catalogues.set_fiscal_start(intent.first_month, IN_THE_CHAT))

    def set_weight(self, intent: intents.SetWeight, asked: Asked) -> Reply | None:
        assert asked.table
        return weighting_reply(intent, asked.table.name, self._catalogues, IN_THE_CHAT)

    def define(self, intent: intents.Define, asked: Asked) -> Reply | None:
        """ "Margin is profit over sales" or "revenue means net_amount", on the first table that suits."""
        for table in self._catalogues.current().tables:
            columns = [column.name for column in table.columns]
            names = columns + [each.name for each in table.measures if not matching_name(intent.name, [each.name])]
            formula = as_formula(intent.formula, names)
            with suppress(BadInput):
                checked = check_expression(formula, names)
                if not checked.columns or checked.is_test or matching_name(intent.name, columns):
                    continue
                for meant in checked.columns:
                    if checked.sql == f"({name_sql(meant)})":
                        return _noted(self._catalogues.teach_word(table.name, intent.name, meant, IN_THE_CHAT))
                return _noted(self._catalogues.teach_measure(table.name, intent.name, formula, IN_THE_CHAT))
        return None

    def apply_limit(self, intent: intents.ApplyLimit, asked: Asked) -> Reply:
        from stillroom.chat.limits import against_a_limit

        def look_up(question: str) -> Reply:
            return self._documents().answer(question, asked.turn.documents)[0]

        return against_a_limit(intent, asked.text, look_up, self._questions.schema(asked.text))


def _last_line(earlier: list[Message], past_doubts: bool = False) -> str:
    """A follow-up builds on the latest answer's query. After a question that got none, there is nothing to build on."""
    last_line = ""
    for reply in (message.reply for message in earlier if message.reply):
        if reply.outcome and reply.outcome.line:
            last_line = reply.outcome.line
        elif (reply.status != "answered" and not past_doubts) or (reply.outcome and reply.outcome.findings):
            last_line = ""
    return last_line


def _last_analysis(earlier: list[Message]) -> Outcome | None:
    """The latest reply's outcome, if that was an analysis of the Statistics menu."""
    outcomes = [message.reply.outcome for message in earlier if message.reply]
    return next((outcome for outcome in outcomes[-1:] if outcome and outcome.findings), None)


def _noted(lesson: Lesson) -> Reply:
    return Reply(status="answered", text=f"Noted. {lesson_text(lesson)}", read=lesson.read, engine="lessons")


def _field_value(field: str, said: str, columns: list[str]) -> Any:
    if field in ("formula", "condition"):
        return as_formula(said, columns)
    if field in ("columns", "same", "by"):
        return list(filter(None, (matching_name(name, columns) for name in names_in(said))))
    said = unquoted(said)
    if field == "column":
        return matching_name(said, columns)
    if field == "rows":
        return int(said)
    return SEPARATORS.get(said, said) if field == "at" else said
