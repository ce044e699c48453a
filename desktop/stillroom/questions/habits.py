"""What the network cannot say, and the ways in which it is known to differ from a right reading."""

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Call, Drawn, Name, Query, Statement, all_of, call, conjuncts, query_of
from stillroom.questions.check.contents import Contents
from stillroom.questions.exact.reader import Reading

NEW_TO_THE_NETWORK = ("bands", "days", "hours", "minutes", "percent_of_total", "running", "moving")


def is_new_to_the_network(exact: Reading, catalogue: Catalogue) -> bool:
    """Whether the reading holds what the network was not taught."""
    contents = Contents(exact.statement, catalogue)
    return (
        not isinstance(exact.statement, Query)
        or any(span.kind in ("MEASURE", "RATE") for span in exact.spans)
        or not contents.functions.isdisjoint(NEW_TO_THE_NETWORK)
        or any(summary.within for summary in contents.summaries)
    )


def says_less(guessed: Statement, exact: Statement, catalogue: Catalogue) -> bool:
    """Whether the network's reading differs in one of the ways in which it is mostly the one at fault."""
    ours, theirs = query_of(exact), query_of(guessed)
    if not isinstance(exact, Query):
        return True  # It knows few charts and tests.
    has_lost_a_condition = tested_in(guessed, catalogue) < tested_in(exact, catalogue)
    if ours.kind == "show" and isinstance(guessed, Query) and theirs.kind == "list":
        ranks_rows_for_groups = bool(ours.by) and (
            bool(ours.sort) or (ours.ranking is not None and ours.ranking.count > 1)
        )
        return has_lost_a_condition or ranks_rows_for_groups or not (theirs.where or theirs.ranking)
    shows_whole_rows = theirs.kind == "list" and len(theirs.items) == len(catalogue.table(theirs.table).columns)
    has_the_same_rows = (ours.kind, ours.where, ours.ranking) == (theirs.kind, theirs.where, theirs.ranking)
    return has_lost_a_condition or (has_the_same_rows and shows_whole_rows and ours.items != theirs.items)


def tested_in(statement: Statement, catalogue: Catalogue) -> set[Name]:
    tests = Contents(statement, catalogue).tests
    return {column for test in tests if test.sign != "present" for column in test.columns}


def is_another_view(exact: Statement, guessed: Statement) -> bool:
    """The network sums a date up by month unasked, and tests the two columns that the exact reader draws as points."""
    ours, theirs = query_of(exact), query_of(guessed)
    keys = {key.arguments[0] if isinstance(key, Call) and key.function == "month" else key for key in theirs.by}
    # It also leaves out the group of blanks unasked.
    unasked = {call("present", key) for key in theirs.by} - set(conjuncts(ours.where))
    where = all_of(*(test for test in conjuncts(theirs.where) if test not in unasked))
    is_of_the_same = (set(ours.items), set(ours.by), ours.where) == (set(theirs.items), keys, where)
    are_points = isinstance(exact, Drawn) and exact.mark == "point"
    is_a_habit = are_points or keys != set(theirs.by) or where != theirs.where
    return is_of_the_same and ours.ranking == theirs.ranking and is_a_habit
