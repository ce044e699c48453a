"""The time between two dates, where the question names them apart from the unit."""

from stillroom.core.query import Call, Expression, Name, Summary, call
from stillroom.questions.exact.draft import Clause, Draft
from stillroom.questions.exact.knowing import column_in, is_a_date, typical_time, unit_of
from stillroom.questions.exact.meanings import THE_DATE, Condition, Figure, Mention, Rank, Subject, Unreadable
from stillroom.questions.spans.vocabulary import cue, spelled_out


def take_the_time_elapsed(draft: Draft) -> None:
    """Put one clause in place of all that speak of it."""
    asking = draft.operations("elapsed")
    is_a_race = len(draft.operations("moment")) == 2 and draft.says("fastest", "quickest", "slowest")
    asking = asking or (draft.operations("moment")[:1] if is_a_race else [])
    if not asking:
        return
    units = {clause.value.unit for clause in draft.operations("elapsed")} - {""}
    if len(units) > 1:
        raise Unreadable
    draft.takes("elapsed")
    if draft.takes("first_to_latest"):
        draft.takes("between")
        span = call(f"{next(iter(units), 'day')}s", Summary("min", THE_DATE), Summary("max", THE_DATE))
        draft.clauses.append(Clause(Figure(span), asking[0].start, asking[0].end))
        return
    if not draft.operations("summary") and not draft.all(Rank):
        raise Unreadable
    first, last = _ends(draft)
    has_times = all(getattr(column_in(end, draft.catalogue), "type", "") == "datetime" for end in (first, last))
    if has_times and units <= {"day"}:
        raise Unreadable  # Midnights could be counted, or hours, and minutes may suit it better.
    elapsed = call(f"{next(iter(units), 'day')}s", first, last)
    draft.clauses.append(Clause(Mention(elapsed), asking[0].start, asking[0].end))
    if not draft.all(Rank):  # "To ship an order" names no group.
        draft.take(
            *(each for each in draft.all(Subject) if each.value.noun.table == first.table and not each.value.noun.key)
        )


def _ends(draft: Draft) -> tuple[Name, Name]:
    """The earlier date and the later. With one named, the other is the main date, or the table's only other."""
    moments = draft.operations("moment")
    draft.take(*moments)
    dates = list(dict.fromkeys(clause.value.operand for clause in moments)) or _dates_compared(draft)
    if not dates:
        dates = _start_and_end(draft)
    if len(dates) == 1:
        table = draft.catalogue.table(dates[0].table)
        others = [
            Name(each.name, table.name) for each in table.columns if each.role == "date" and each.name != dates[0].name
        ]
        main = [each for each in others if each.name == table.main_date.strip('"')]
        dates += main or others
        draft.cost += 0.2
    if len(dates) != 2:
        raise Unreadable
    compared = _dates_compared(draft)
    in_order = sorted(dates, key=lambda date: typical_time(date, draft.catalogue))
    first, last = compared if set(compared) == set(dates) else in_order
    if any(each.value.unit == ("last" if each.value.operand == first else "first") for each in moments):
        raise Unreadable  # What came "after the due date" is not the date before it.
    return first, last


def _dates_compared(draft: Draft) -> list[Name]:
    """Those of "shipped after the due date", the earlier first."""
    for clause in draft.all(Condition):
        test: Expression = clause.value.test
        if isinstance(test, Call) and test.function in ("<", ">"):
            dates = [each for each in test.arguments if isinstance(each, Name) and each.table]
            if len(dates) == 2 and all(is_a_date(each, draft.catalogue) for each in dates):
                return dates if test.function == "<" else dates[::-1]
    return []


def _start_and_end(draft: Draft) -> list[Name]:
    """With no date named, the one on which the rows were over, in the table that the question speaks of."""
    named = [each.value.noun.table for each in draft.all(Subject)] or draft.tables_named()
    tables = [table for table in draft.catalogue.tables if table.name in named[:1] or len(draft.catalogue.tables) == 1]
    if not tables or any(unit_of(column) for column in tables[0].columns):
        return []  # A column holds a length of time, and may be what is meant.
    dates = [Name(column.name, tables[0].name) for column in tables[0].columns if column.role == "date"]
    ends = [date for date in dates if not cue("endings").isdisjoint(spelled_out(date.name))]
    return ends if len(ends) == 1 else []
