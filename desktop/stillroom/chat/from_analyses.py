"""Replies to a request that names an analysis of the Statistics menu. These calls block."""

from collections.abc import Callable

from stillroom.core.chats import Marked, Option, Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.query import Expression, Query, Summary
from stillroom.core.studies import StatisticsStudy
from stillroom.core.wording import named, quoted
from stillroom.explore.questions import Questions
from stillroom.explore.typing import Preview
from stillroom.explore.unplaced import places_of, runs_of
from stillroom.queries.kinds import function_of
from stillroom.questions.analyses.reading import Request, request_in
from stillroom.questions.analyses.wording import kinds_in
from stillroom.questions.asking import Attempt, Understanding
from stillroom.questions.spans.finding import spans_in
from stillroom.statistics.forms import FORMS

ENGINE = "study"


class AnalysisReplies:
    def __init__(self, questions: Questions, text: str, shown: str, last: Outcome | None) -> None:
        """`last` is the analysis that the text may follow up."""
        lexicon = questions.lexicon()
        self._questions = questions
        self._question = spans_in(text, lexicon, link=False)
        self._last = last
        study = last.study if last and isinstance(last.study, StatisticsStudy) else None
        if study and study.table not in questions.versions():
            study = None
        try:
            self._request = request_in(self._question, lexicon.catalogue, shown, self._condition_of, study)
        except BadInput:  # The last analysis names a column that is gone.
            self._request = request_in(self._question, lexicon.catalogue, shown, self._condition_of)

    def attempt(self, as_a_question: Callable[[], Attempt], run: Callable[[StatisticsStudy], Reply]) -> Attempt:
        """What the reader of questions makes of it stands only if that is not another test."""
        request = self._request
        if request is None:
            return as_a_question()
        unplaced = " ".join(self._question.tokens[place].text for place in request.unplaced)
        if not self._goes_first(request) and "transforming" not in kinds_in(unplaced):
            ordinary = as_a_question()
            if _answers(ordinary.reply, request) or (request.is_everyday and not request.is_clear):
                return ordinary
        reply = _reply_to(request, run) if request.is_clear else self._offer(request)
        return Attempt(reply, Understanding(self._question), is_for_the_analyst=not request.unplaced)

    def preview(self) -> Preview | None:
        request = self._request
        if request is None or not self._goes_first(request):
            return None
        form = FORMS[request.study.analysis]
        parts = [
            f"{slot.title}: {', '.join(lines)}."
            for slot in form.slots
            if (lines := request.study.variables.get(slot.name))
        ]
        where = f", where {request.study.where}" if request.study.where else ""
        return Preview(" ".join([f"{form.title}{where}.", *parts]))

    def _goes_first(self, request: Request) -> bool:
        """A follow-up to a line is left to the reader of questions, which keeps it a line."""
        follows_a_line = request.follows_up and bool(self._last and self._last.line)
        return request.is_clear and not request.is_everyday and not follows_a_line

    def _condition_of(self, said: str, table: str) -> Expression | None:
        understood = self._questions.understand(f"number of rows {said}", shown=table)
        query = understood.readings[0].statement if understood.is_sure else None
        if not isinstance(query, Query) or query.by or query.having or query.ranking or len(query.items) != 1:
            return None
        figure = query.items[0].expression
        is_a_count = isinstance(figure, Summary) and figure.function == "count" and not (figure.only or figure.per)
        names_only_a_column = query.where is not None and function_of(query.where) == "present"
        return query.where if is_a_count and not names_only_a_column else None

    def _offer(self, request: Request) -> Reply:
        question, runs = self._question, runs_of(request.unplaced)
        words = [question.said(run.start, run.stop) for run in runs]
        why = f"I could not place {named(words)}." if words else request.problems[0]
        title = quoted(FORMS[request.study.analysis].title)
        return Reply(
            status="unsure",
            text=f"{why} Say it another way, or choose the variables in the panel of {title}.",
            options=list(map(_opening, [request.study, *request.alternatives])),
            unplaced=Marked(text=question.text, places=places_of(question, runs)) if runs else None,
            engine=ENGINE,
        )


def _answers(reply: Reply, request: Request) -> bool:
    study = reply.outcome.study if reply.outcome else None
    is_another_test = isinstance(study, StatisticsStudy) and study.analysis not in request.forms
    return reply.status == "answered" and (request.is_everyday or not is_another_test)


def _reply_to(request: Request, run: Callable[[StatisticsStudy], Reply]) -> Reply:
    try:
        return run(request.study)
    except BadInput as error:
        return Reply(status="unanswerable", text=str(error), options=[_opening(request.study)], engine=ENGINE)


def _opening(study: StatisticsStudy) -> Option:
    return Option(text=f"Open {FORMS[study.analysis].title}…", study=study)
