"""Which date a question's times and periods go by."""

from stillroom.core.query import (
    Call,
    Expression,
    Name,
    Statement,
    Window,
    conjuncts,
    query_of,
    walk,
)
from stillroom.queries.kinds import is_a_period
from stillroom.questions.exact.draft import Draft, swapped
from stillroom.questions.exact.knowing import is_a_date
from stillroom.questions.exact.meanings import THE_DATE
from stillroom.questions.spans.tokens import root_of, words_in
from stillroom.questions.spans.vocabulary import cue, spelled_out


def date_of_an_event(statement: Statement, draft: Draft) -> Expression | None:
    """The "leavers in 2025" left then, whenever they were hired. So too where a status says who left."""
    query = query_of(statement)
    kept = [*conjuncts(query.where), *(getattr(node, "only", None) for node in walk(query))]
    tests = [part for test in kept for part in conjuncts(test)]
    dates = [test.arguments[0] for test in tests if isinstance(test, Call) and test.function == "present"]
    tested = {test.arguments[0] if isinstance(test, Call) and test.function == "=" else test for test in tests}
    spans = draft.question.spans
    said = {span.start for span in spans if span.kind in ("VALUE", "FLAG") and span.value.column in tested}
    dates += [span.value for span in spans if span.kind == "EVENT" and span.start in said]
    dates += _dates_named_like(tests, draft)
    if not dates and not draft.says(*cue("own_doings")):  # "By arrival month, 2024" is of arrivals in that year.
        dates = [key.arguments[0] for key in query.by if isinstance(key, Call) and is_a_period(key)]
        dates = [date for date in dates if date != THE_DATE]
    found = {node for node in dates if is_a_date(node, draft.catalogue)}
    return found.pop() if len(found) == 1 else None


def _dates_named_like(tests: list[Expression], draft: Draft) -> list[Expression]:
    """Deals that are Closed Won go by the Close Date."""
    values = [test.arguments[1] for test in tests if isinstance(test, Call) and test.function == "="]
    words = [word for value in values for word in words_in(str(getattr(value, "value", ""))) if word.endswith("ed")]
    roots = set(map(root_of, words))
    table = draft.catalogue.table(draft.table)
    dates = [column.name for column in table.columns if column.role == "date"]
    return [Name(date, table.name) for date in dates if not roots.isdisjoint(map(root_of, spelled_out(date)))]


def with_weeks_as_dated(statement: Statement) -> Statement:
    """Where each row has its Week Ending, a week goes by that day, and not by its Monday."""
    if any(isinstance(node, Window) for node in walk(statement)):
        return statement
    for key in query_of(statement).by:
        date = key.arguments[0] if isinstance(key, Call) and key.function == "week" else None
        if isinstance(date, Name) and "week" in spelled_out(date.name):
            statement = swapped(statement, key, date)
    return statement
