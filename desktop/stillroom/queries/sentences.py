"""A result in a sentence or two, as an analyst would put it. Nothing is said that a result does not show."""

from dataclasses import replace

from stillroom.core.query import (
    Call,
    Expression,
    Item,
    Query,
    Ranking,
    Rows,
    Summary,
    Value,
    all_of,
    call,
    conjuncts,
    walk,
)
from stillroom.core.wording import capitalised, listed, percent, quoted
from stillroom.queries.comparing import told_groups, told_ranking
from stillroom.queries.currencies import currency_of, mixed_amounts
from stillroom.queries.evidence import Evidence
from stillroom.queries.expanding import expanded
from stillroom.queries.functions import COMPARISONS, ZERO_FOR_NO_ROWS
from stillroom.queries.kinds import is_a_figure, is_a_flag, kind_of
from stillroom.queries.links import grain_of
from stillroom.queries.periods import (
    Kept,
    days_covered,
    ends_early,
    kept_by,
    period_before,
    period_name,
    starts_late,
    unit_of,
)
from stillroom.queries.phrases import plural
from stillroom.queries.running import Result
from stillroom.queries.telling import Telling, are_level, how_many, is_a_number
from stillroom.queries.weighting import Weighting

MOST_LISTED = 8
MOST_CELLS = 5


def told(result: Result, evidence: Evidence) -> str:
    telling = Telling(result, evidence.runner.catalogue)
    query = result.query
    if query.kind == "any":
        return _whether(telling, evidence)
    if not result.rows:
        return _nothing(telling)
    if query.ranking:
        return told_ranking(telling)
    if query.kind == "list":
        return _list(telling)
    if not query.by:
        return _figures(telling, evidence)
    return _by_currency(telling) or told_groups(telling)


def _by_currency(telling: Telling) -> str:
    """Amounts in different currencies have no highest and no lowest."""
    query, catalogue = telling.query, telling.catalogue
    figures = [item.expression for item in expanded(query, catalogue).items]
    amounts = [name for figure in figures for name in mixed_amounts(figure, catalogue)]
    keys = [key for name in amounts if (key := currency_of(name, catalogue)) in query.by]
    if not keys or len(telling.rows) == 1:
        return ""
    apart = f"{quoted(amounts[0].name)} mixes currencies, so each has its own figure"
    if len(query.by) > 1 or len(telling.result.shown) > 2 or len(telling.rows) > MOST_LISTED:
        return f"{apart} in the table."
    subject, is_plural = telling.subject(telling.result.shown[1])
    each = listed((f"{telling.cell(row, 1)} in {row[0] or 'no stated currency'}" for row in telling.rows), MOST_LISTED)
    return f"{capitalised(subject)} {telling.be(is_plural)} {each}{telling.scope}. {apart}."


def _nothing(telling: Telling) -> str:
    query = telling.query
    if query.ranking:
        by = telling.name(query.ranking.by or query.items[0].expression)
        if query.ranking.skip:
            return f"There are too few to have a number {query.ranking.skip + 1} by {by}{telling.scope}."
        return (
            f"There is nothing to rank by {by}{telling.scope}{telling.kept.replace(' whose', ' among those whose', 1)}."
        )
    if query.having and not query.by:
        return f"It is not so that the {telling.prose.condition(query.having)}{telling.scope}."
    return capitalised(f"{_there_are(telling, 0)}.")


def _there_are(telling: Telling, number: int) -> str:
    """So many of the query's rows, or of the groups that it keeps."""
    query = telling.query
    noun = telling.prose.group(query.by) if query.by and query.having else telling.row_noun
    some = how_many(number, noun) if number else how_many(0, noun).replace("0", "no", 1)
    return f"there {telling.be(number != 1)} {some}{telling.kept}{telling.scope}"


# Figures of all the rows.


def _figures(telling: Telling, evidence: Evidence) -> str:
    shown, row = telling.result.shown, telling.rows[0]
    if all(value is None for value in row):
        subjects = listed(telling.subject(node)[0] for node in shown)
        if all(isinstance(node, Summary) for node in shown):
            return f"There is no data for {subjects}{telling.scope}."
        return capitalised(f"{subjects} cannot be worked out{telling.scope}: a part has no data, or it divides by 0.")
    if len(shown) > 1:
        statements = listed((_statement(telling, place) for place in range(len(shown))), len(shown))
        return capitalised(f"{telling.scope.strip()}, {statements}." if telling.scope else f"{statements}.")
    node, value = shown[0], row[0]
    if kind_of(node, telling.catalogue) == "condition" and isinstance(node, Call):
        return f"{'Yes' if value else 'No'}. {_sides(telling, node, evidence)}".strip()
    if isinstance(node, Call) and node.function == "-" and (sides := _sides(telling, node, evidence)):
        return f"The difference {telling.be(False)} {telling.cell(row, 0)}. {sides}"
    if isinstance(node, Summary) and node.function == "mode" and node.of and not node.per and evidence.is_cheap:
        # Counting shows a tie, which the commonest value alone would hide.
        query = telling.query
        rows = Summary("count", Rows(grain_of(node, query.table, telling.catalogue)), unweighted=node.unweighted)
        where = all_of(query.where, node.only)
        ranked = evidence.run(replace(query, items=(Item(rows),), by=(node.of,), where=where, ranking=Ranking(1)))
        return told_ranking(Telling(ranked, telling.catalogue))
    text = _statement(telling, 0, telling.scope)
    return capitalised(f"{text}{_out_of(telling, evidence) or _against_the_period_before(telling, evidence)}.")


def _statement(telling: Telling, place: int, scope: str = "") -> str:
    """Such as "sales were $733,215" or "there were 1,687 orders"."""
    node, row = telling.result.shown[place], telling.rows[0]
    value, name = row[place], telling.name(node)
    noun = telling.prose.counted(node)
    if (
        noun
        and isinstance(node, Summary)
        and not node.unweighted
        and is_a_number(value)
        and name == telling.prose.of(node)
    ):
        some = how_many(value, noun) if value else how_many(0, noun).replace("0", "no", 1)
        if isinstance(value, float) and value:  # A weighted count need not be whole.
            some = f"{telling.cell(row, place)} {noun if value == 1 else plural(noun)}"
        narrowing = name.removeprefix(telling.prose.figure(node))
        return f"there {telling.be(value != 1)} {some}{narrowing}{scope}"
    subject, is_plural = telling.subject(node)
    if value is None:
        return f"{subject} cannot be worked out{scope}"
    if isinstance(node, Summary) and node.function == "share" and _is_a_plain_test(node, telling):
        assert node.of
        test = telling.prose.condition(node.of)
        return f"{test} for {telling.cell(row, place)} of {_counted_by(node, telling)}{scope}"
    if isinstance(node, Summary) and node.function == "distinct" and node.of and not (noun or node.only):
        return (
            f"there {telling.be(value != 1)} {how_many(value, 'different ' + telling.prose.group((node.of,)))}{scope}"
        )
    return f"{subject} {telling.be(is_plural)} {telling.cell(row, place)}{scope}"


def _is_a_plain_test(share: Summary, telling: Telling) -> bool:
    return share.of is not None and not (share.only or share.having or is_a_flag(share.of, telling.catalogue))


def _counted_by(share: Summary, telling: Telling) -> str:
    if share.per:
        return telling.prose.groups(share.per)
    return plural(telling.catalogue.table(grain_of(share, telling.query.table, telling.catalogue)).row)


def _out_of(telling: Telling, evidence: Evidence) -> str:
    """The counts behind a rate."""
    share = expanded(telling.query, telling.catalogue).items[0].expression
    if not isinstance(share, Summary) or share.function != "share" or share.per or not evidence.is_cheap:
        return ""
    assert share.of
    # As a number, so that just the rows that the share took are counted.
    test = Call("*", (share.of, Value(1)))
    weights = Weighting(telling.query, telling.catalogue).taken.values()
    taken = replace(share, only=all_of(share.only, *(call(">", weight, 0) for weight in weights)), unweighted=True)
    counts = tuple(Item(replace(taken, function=function, of=test)) for function in ("sum", "count"))
    part, whole = evidence.run(replace(telling.query, items=counts)).rows[0]
    if weights:
        return f" (from {whole:,} {_counted_by(share, telling)})"
    if not whole or not are_level(part / whole, float(telling.rows[0][0])):
        return ""
    is_named = isinstance(node := telling.result.shown[0], Summary) and _is_a_plain_test(node, telling)
    return f" ({part:,.0f} of {whole:,}{'' if is_named else ' ' + _counted_by(share, telling)})"


def _against_the_period_before(telling: Telling, evidence: Evidence) -> str:
    """For a total of one whole period, where the data covers both that and the one before."""
    query, catalogue, value = telling.query, telling.catalogue, telling.rows[0][0]
    figure = expanded(query, catalogue).items[0].expression
    is_a_total = isinstance(figure, Summary) and figure.function in ZERO_FOR_NO_ROWS and not figure.years_back
    periods = [(test, kept) for test in conjuncts(query.where) if (kept := kept_by(test, catalogue))]
    if not is_a_total or len(periods) != 1 or query.having or not evidence.is_cheap or value < 0:
        return ""
    test, kept = periods[0]
    others = [each for each in conjuncts(query.where) if each != test]
    unit = unit_of(kept.period, catalogue)
    covered = days_covered(kept.day, catalogue)
    if not unit or not covered or kept.day in walk((figure, *others)):
        return ""
    before = period_before(kept.period, unit)
    if starts_late(covered, before) or ends_early(covered, kept.period):
        return ""
    earlier = evidence.run(replace(query, where=all_of(*others, Kept(kept.day, before).condition))).rows[0][0]
    if not earlier or earlier < 0:
        evidence.results.pop()
        return ""
    name = ("the " if unit == "week" else "") + period_name(before, catalogue)
    if are_level(float(value), float(earlier)):
        return f", level with {name}"
    return f", {'up' if value > earlier else 'down'} {percent(abs(value / earlier - 1))} on {name}"


# Yes or no.


def _whether(telling: Telling, evidence: Evidence) -> str:
    query, holds = telling.query, telling.rows[0][0]
    if query.having and not query.by:
        return f"{'Yes' if holds else 'No'}. {_sides(telling, query.having, evidence)}".strip()
    if not holds:
        return f"No. {capitalised(_there_are(telling, 0))}.{_nearest(telling, evidence)}"
    if not evidence.is_cheap or query.ranking or (query.by and not query.having):
        return f"Yes. {capitalised(_there_are(telling, 1).replace(' 1 ', ' at least one ', 1))}."
    if not query.by:
        counting = replace(query, kind="show", items=(Item(Summary("count", Rows(query.table), unweighted=True)),))
        return f"Yes. {capitalised(_there_are(telling, evidence.run(counting).rows[0][0]))}."
    return f"Yes. {told_groups(Telling(evidence.run(replace(query, kind='show')), telling.catalogue))}"


def _nearest(telling: Telling, evidence: Evidence) -> str:
    """Where no row passes a limit, how near one comes."""
    *others, test = conjuncts(telling.query.where) or [Value(True)]
    is_a_limit = isinstance(test, Call) and test.function in (">", ">=", "<", "<=")
    if not isinstance(test, Call) or not is_a_limit or telling.query.by or not evidence.is_cheap:
        return ""
    of, limit = test.arguments
    is_of_a_row = not any(isinstance(node, Summary) or is_a_figure(node, telling.catalogue) for node in walk(of))
    if not isinstance(limit, Value) or not is_of_a_row or kind_of(of, telling.catalogue) not in ("number", "date"):
        return ""
    extreme = Summary("max" if test.function[0] == ">" else "min", of)
    found = evidence.run(replace(telling.query, kind="show", items=(Item(extreme),), where=all_of(*others)))
    return "" if found.rows[0][0] is None else f" {_figures(Telling(found, telling.catalogue), evidence)}"


def _sides(telling: Telling, node: Expression, evidence: Evidence) -> str:
    """The figures that a comparison or a difference was made of."""
    sides = tuple(map(Item, dict.fromkeys(_compared(node, telling))))
    if not sides or not evidence.is_cheap or (isinstance(node, Call) and node.function == "-" and len(sides) < 2):
        return ""
    query = telling.query
    of_the_sides = Query("show", sides, query.table, where=query.where, unweighted=query.unweighted)
    found = Telling(evidence.run(of_the_sides), telling.catalogue)
    statements = listed((_statement(found, place) for place in range(len(sides))), len(sides))
    return capitalised(f"{telling.scope.strip()}, {statements}." if telling.scope else f"{statements}.")


def _compared(node: Expression, telling: Telling) -> list[Expression]:
    if isinstance(node, Call) and node.function in ("and", "or", "not"):
        return [side for argument in node.arguments for side in _compared(argument, telling)]
    if isinstance(node, Call) and node.function in (*COMPARISONS, "between", "in", "-"):
        return [argument for argument in node.arguments if is_a_figure(argument, telling.catalogue)]
    return []


# Lists.


def _list(telling: Telling) -> str:
    query, result = telling.query, telling.result
    count, width = result.count, len(result.shown)
    is_cut = query.limit == count
    if count == 1 and width <= MOST_CELLS and not is_cut:
        cells = [
            f"the {telling.name(node)} is {telling.cell(result.rows[0], n)}" for n, node in enumerate(result.shown)
        ]
        return capitalised(f"{telling.scope.strip()}, {listed(cells)}." if telling.scope else f"{listed(cells)}.")
    noun = f"different {telling.prose.group(tuple(result.shown))}" if query.distinct else telling.row_noun
    has_blanks = query.distinct and width == 1 and [None] in result.rows
    rows = [row for row in result.rows if not has_blanks or row != [None]]
    some = how_many(count - has_blanks, noun)
    if is_cut:
        order = f" by {listed(telling.name(each.expression) for each in query.sort)}" if query.sort else ""
        text = f"The first {some.removeprefix('1 ')}{order}{telling.scope}"
    else:
        text = f"There {telling.be(count != 1)} {some}{telling.scope}"
    if width == 1 and len(rows) <= MOST_LISTED:
        text += f": {listed((telling.cell(row, 0) for row in rows), MOST_LISTED)}"
    elif count == 1 and width <= MOST_CELLS:
        text += f": {telling.label(rows[0], list(range(width)))}"
    return f"{text}.{' Some rows have none.' if has_blanks else ''}"
