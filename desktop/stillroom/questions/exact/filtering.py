"""Which conditions are on rows and which on groups, and what it means that a thing has or lacks some rows."""

from dataclasses import replace
from itertools import product

from stillroom.core.query import (
    Call,
    Expression,
    Has,
    Item,
    Name,
    Rows,
    Summary,
    Value,
    all_of,
    call,
    conjuncts,
    walk,
    with_children,
)
from stillroom.queries.kinds import is_a_figure
from stillroom.queries.links import finest_of, tables_above
from stillroom.questions.exact import comparing
from stillroom.questions.exact.draft import Clause, Draft, as_a_figure, narrowed, swapped, tables_in
from stillroom.questions.exact.knowing import column_in, role_of
from stillroom.questions.exact.meanings import (
    THE_AMOUNT,
    THE_DATE,
    Condition,
    GroupCondition,
    Unreadable,
    Without,
)
from stillroom.questions.exact.parts import Parts
from stillroom.questions.spans.span import Noun

DENYING = {"not", "never", "no", "without"}


def plain_where(draft: Draft, found: Parts) -> Expression | None:
    """Every condition, on the rows."""
    shared = {figure.of for figure in found.figures if isinstance(figure, Summary) and figure.function == "share"}
    if any(clause.value.test in shared for clause in draft.all(Condition)):
        raise Unreadable  # It would be all of them.
    if comparing.has_sides(draft):
        comparing.sides_as_groups(draft, found)
    clauses = draft.all(Condition)
    against_a_figure = [each for each in clauses if any(isinstance(part, Summary) for part in walk(each.value.test))]
    if against_a_figure and clauses[-1] is not against_a_figure[-1]:
        raise Unreadable  # What follows "above the average" may narrow the average, or the rows.
    if _exclude_each_other([part for clause in clauses for part in conjuncts(clause.value.test)]):
        raise Unreadable
    context = take_the_context(draft, found)
    draft.take(*clauses)
    return all_of(*(clause.value.test for clause in clauses), *context)


def _exclude_each_other(tests: list[Expression]) -> bool:
    """No row is both over 10 and under 5, so something else is meant."""
    bounds = [
        (test.arguments[0], test.function[0], float(test.arguments[1].value))
        for test in tests
        if isinstance(test, Call) and test.function in ("<", ">", "<=", ">=") and isinstance(test.arguments[1], Value)
        if not isinstance(test.arguments[1].value, str)
    ]
    return any(
        (node, sign, other_sign) == (other, ">", "<") and low > high
        for (node, sign, low), (other, other_sign, high) in product(bounds, bounds)
    )


def take_the_context(draft: Draft, found: Parts) -> list[Expression]:
    """A thing that is only named says whose rows they are. One that a row may have many of has to be there."""
    tests: list[Expression] = []
    above = tables_above(draft.catalogue, draft.table)
    tested = {table for clause in draft.all(Condition) for table in tables_in(clause.value)}
    for clause in found.subjects:
        noun = draft.noun(clause.value.noun)
        if _asks_for_each(draft, clause, noun, found):
            raise Unreadable
        draft.cost += 0.15
        if noun.table not in above and noun.table not in tested and not found.keys:
            before = [word for word in draft.question.words(0, clause.start) if word not in ("a", "an", "any", "some")]
            if before[-1:] not in (["with"], ["have"], ["has"], ["had"], ["placed"], ["made"], ["who"]):
                raise Unreadable
            tests.append(Has(noun.table))
    found.subjects = []
    return tests


def _asks_for_each(draft: Draft, clause: Clause, noun: Noun, found: Parts) -> bool:
    """ "Customers and their sales" is no total, and "the average sales of a customer" is not that of a row."""
    is_a_group = noun.key or noun.table != draft.table
    if not is_a_group or not found.figures or noun == found.about or set(noun.columns) & set(found.keys):
        return False
    around = draft.question.words(max(clause.start - 2, 0), clause.start)
    following = draft.question.words(clause.end, clause.end + 1)
    is_asked_for = bool({"which", "what", "list", "show", "rank"} & set(around)) or following in (
        ["and"],
        [","],
        ["by"],
        ["with"],
    )
    is_first = all(clause.start < each.start for each in found.figure_clauses) and not found.keys
    is_averaged = any(
        getattr(each, "function", "") in ("avg", "median") and role_of(each.of or each, draft.catalogue) == "amount"
        for each in found.figures
        if isinstance(each, Summary) and not each.per and (_is_money(each.of, draft) or not draft.is_plural(clause))
    )
    return (is_asked_for and is_first) or (is_averaged and bool(noun.key))


def _is_money(node: Expression | None, draft: Draft) -> bool:
    column = column_in(node, draft.catalogue) if node else None
    return column is None or column.format.style == "money"


def split_conditions(draft: Draft, found: Parts, lifts: bool = False) -> tuple[Expression | None, Expression | None]:
    """The condition on rows, and that on groups. With `lifts`, an amount is tested by each group's total."""
    about = _the_things(draft, found)
    is_a_group = about is not None and (bool(about.key) or _has_rows_below(draft, about))
    group_tests = []
    for clause in draft.all(GroupCondition):
        inside = [each for each in draft.all(Condition) if each.owner is clause]
        draft.take(clause, *inside)
        test = _with_rows_of(clause.value.test, draft, about)
        group_tests.append(
            replace(
                test,
                arguments=(narrowed(test.arguments[0], all_of(*(c.value.test for c in inside))), *test.arguments[1:]),
            )
            if inside and isinstance(test, Call)
            else test
        )
    counts_values = about is None and _values_counted(found) is not None and not draft.says("any", "single", "least")
    if lifts or is_a_group or counts_values:
        group_tests += lifted(draft, about)
    row_tests = _lacking(draft, about, group_tests) if about else []
    if about and about.key:
        group_tests += _of_some_rows(draft, about)
    elif about:
        row_tests += _of_rows_below(draft, about)
    having = all_of(*group_tests)
    if having is not None and about and not _is_grouped_by(about, found):
        row_tests += _for_each_thing(draft, found, about, having)
        having = None
    elif having is not None and (counted := _values_counted(found)):
        found.figures, having = [Summary("count", per=(counted,), having=having)], None
    elif having is not None and not found.keys and not draft.operations("running"):
        raise Unreadable
    return all_of(plain_where(draft, found), *row_tests), having


def _values_counted(found: Parts) -> Expression | None:
    """The days of "on how many days", or the regions of "how many regions"."""
    figure = found.figures[0] if len(found.figures) == 1 and not found.keys else None
    return figure.of if isinstance(figure, Summary) and figure.function == "distinct" else None


def _the_things(draft: Draft, found: Parts) -> Noun | None:
    """What a condition on a whole group is about."""
    if found.about and found.about.table:
        return found.about
    if (draft.all(GroupCondition) or draft.all(Without)) and found.subjects:
        return draft.noun(found.subjects.pop(0).value.noun)
    return None


def _has_rows_below(draft: Draft, noun: Noun) -> bool:
    return any(link.parent == noun.table and not link.is_one_to_one for link in draft.catalogue.links)


def _is_grouped_by(noun: Noun, found: Parts) -> bool:
    is_counted = any(isinstance(each, Summary) and each.function in ("count", "distinct") for each in found.figures)
    names_it = bool(set(noun.columns) & set(found.keys))
    return names_it or (bool(found.keys) and (not found.figures or (is_counted and not noun.key)))


def _with_rows_of(test: Expression, draft: Draft, about: Noun | None) -> Expression:
    """Where no table is named, the rows that are counted are those that the thing has."""
    if about and not about.key and not _has_rows_below(draft, about):
        raise Unreadable
    if about and not about.key and about.table == draft.table:
        return swapped(test, Rows(""), Rows(draft.facts_table()))
    return test


def lifted(draft: Draft, about: Noun | None) -> list[Expression]:
    """ "Customers with sales over 500" have that in all, and not in one row."""
    found = []
    for clause in draft.all(Condition):
        test = clause.value.test
        if about and about.key and (against := _against_the_average_thing(test, about, draft)):
            found.append(against)
            draft.take(clause)
            continue
        tested = [
            part.arguments[0]
            for part in (test.arguments if getattr(test, "function", "") == "and" else [test])
            if isinstance(part, Call)
            and part.function in ("<", ">", "<=", ">=")
            and isinstance(part.arguments[1], Value)
        ]
        if not tested or len(set(tested)) > 1 or len(tested) != len([p for p in walk(test) if isinstance(p, Value)]):
            continue
        node = draft.main_amount() if tested[0] == THE_AMOUNT else tested[0]
        is_a_measure = isinstance(node, Name) and bool(node.table) and column_in(node, draft.catalogue) is None
        is_its_own = about is not None and not about.key and about.table in tables_in(node)
        is_one_each = about is None and _are_rows_named(draft)
        adds_up = role_of(node, draft.catalogue) == "amount" and draft.date_near(tables_in(node)) is not None
        if (is_a_measure or adds_up) and not is_its_own and not is_one_each:
            figure = as_a_figure(node, draft)
            found.append(swapped(test, tested[0], figure))
            draft.take(clause)
    return found


def _against_the_average_thing(test: Expression, about: Noun, draft: Draft) -> Expression | None:
    """ "Customers with sales above average" have more in all than the average customer."""
    if not isinstance(test, Call) or test.function not in ("<", ">"):
        return None
    amount, average = test.arguments
    if not isinstance(average, Summary) or average.of != amount or role_of(amount, draft.catalogue) != "amount":
        return None
    total = Summary("sum", amount)
    return call(test.function, total, Summary(average.function, total, per=(draft.key_of(about),)))


def _are_rows_named(draft: Draft) -> bool:
    return draft.says("a", "any", "single") and draft.says("row", "record", "entry", "line", "single")


def _lacking(draft: Draft, about: Noun, group_tests: list[Expression]) -> list[Expression]:
    """ "With no orders in 2024": the conditions that follow say which rows there are none of."""
    tests: list[Expression] = []
    for clause in draft.all(Without):
        other = clause.value.noun if clause.value.noun.table else Noun(draft.facts_table())
        above = tables_above(draft.catalogue, about.table)
        following = [
            each
            for each in draft.all(Condition)
            if (each.start >= clause.end or each.owner is clause)
            and (about.key or not set(tables_in(each.value)) <= set(above) or each.value.times)
        ]
        draft.take(clause, *following)
        which = all_of(*(each.value.test for each in following))
        if other.table not in above:
            tests.append(
                call(
                    "not",
                    Has(other.table, which and draft.settled(Item(which), draft.date_near([other.table])).expression),
                )
            )
        elif about.key and which is not None:
            group_tests.append(call("=", Summary("count", Rows(about.table), only=which), 0))
        else:
            raise Unreadable
    return tests


def _is_denied(draft: Draft, clause: Clause) -> bool:
    words = draft.words(clause)
    is_left_out = {"counting", "including"} & set(words)
    return getattr(clause.value.test, "function", "") == "not" and bool(DENYING & set(words)) and not is_left_out


def _each_apart(draft: Draft, clause: Clause) -> list[Expression]:
    """The parts of "in 2023 and 2024", of which one row can have only one."""
    test = clause.value.test
    if not clause.value.is_a_choice or not isinstance(test, Call):
        return []
    if test.function == "or":
        return list(test.arguments)
    return [call("=", test.arguments[0], value) for value in test.arguments[1:]]


def _of_some_rows(draft: Draft, about: Noun) -> list[Expression]:
    """A customer who did not buy chairs has no such row, which is more than having some other row."""
    tests: list[Expression] = []
    rows = Rows(about.table)
    has_sides = comparing.has_sides(draft) and not draft.operations("versus", "growth", "change", "difference")
    clauses = draft.all(Condition)
    denied = [clause for clause in clauses if _is_denied(draft, clause)]
    for clause in clauses:
        is_all_of_them = draft.says("both") or (draft.says("all") and draft.says("three", "four", "of"))
        if clause in denied:
            tests.append(call("=", Summary("count", rows, only=clause.value.test.arguments[0]), 0))
        elif apart := (_each_apart(draft, clause) if is_all_of_them else []):
            tests += [call(">", Summary("count", rows, only=part), 0) for part in apart]
        elif denied and clause.value.times and clause.start > denied[-1].start:
            continue  # "No estimates in 2025" is about that year alone.
        elif denied or (
            has_sides and not clause.value.is_a_choice and clause in comparing.side_clauses(draft, clauses)
        ):
            tests.append(call(">", Summary("count", rows, only=clause.value.test), 0))
        else:
            continue
        draft.take(clause)
    return tests


def _of_rows_below(draft: Draft, about: Noun) -> list[Expression]:
    """The same, where the rows are in another table."""
    tests: list[Expression] = []
    above = set(tables_above(draft.catalogue, about.table))
    clauses = draft.all(Condition)
    for clause in clauses:
        tables = tables_in(clause.value)
        if THE_DATE in walk(clause.value.test):
            tables = tables_in(draft.date_near([about.table]))
        if set(tables) <= above:
            continue
        table = finest_of(draft.catalogue, tables) or tables[0]
        test = draft.settled(Item(clause.value.test), draft.date_near([table])).expression
        if _is_denied(draft, clause) and isinstance(test, Call):
            tests.append(call("not", Has(table, test.arguments[0])))
        elif draft.says("both", "all") and (
            apart := _each_apart(draft, Clause(replace(clause.value, test=test), clause.start, clause.end))
        ):
            tests += [Has(table, part) for part in apart]
        elif any(_is_denied(draft, other) for other in clauses) or clause in comparing.side_clauses(draft, clauses):
            if draft.operations("versus") or clause.value.is_a_choice:
                continue
            tests.append(Has(table, test))
        else:
            continue
        draft.take(clause)
    return tests


def _for_each_thing(draft: Draft, found: Parts, about: Noun, having: Expression) -> list[Expression]:
    """Count the things that pass, or keep their rows."""
    key = draft.key_of(about)
    counts = [Summary("distinct", key), Summary("count", Rows(about.table))]
    if all(figure in counts for figure in found.figures) and found.figures:
        is_of_none = any(isinstance(part, Call) and part.function in ("<", "<=") for part in walk(having))
        if is_of_none and not about.key and draft.all(Condition):
            raise Unreadable  # Those with no rows at all would be missed.
        found.figures = [Summary("count", per=(key,), having=having)]
        return []
    rest = all_of(*(clause.value.test for clause in draft.all(Condition)))

    def of_its_thing(node: Expression) -> Expression:
        if isinstance(node, Summary):
            return replace(node, within=(key,), only=all_of(node.only, rest))
        if isinstance(node, Name) and node.table and is_a_figure(node, draft.catalogue):
            raise Unreadable
        return with_children(node, of_its_thing)

    return [of_its_thing(having)]


def figures_tested(having: Expression | None, draft: Draft) -> list[Expression]:
    """The figure that a single test is of, to show beside each group."""
    tested = having.arguments[0] if isinstance(having, Call) and having.function in ("<", ">", "<=", ">=") else None
    return [tested] if tested is not None and getattr(tested, "only", None) is None else []
