"""What a reader should know of a result: the rows that it left out, and the periods that are empty or not over."""

from collections.abc import Iterator
from typing import Any

from stillroom.core.catalogue import Catalogue
from stillroom.core.formatting import day_text
from stillroom.core.query import (
    Call,
    Expression,
    Item,
    Name,
    Query,
    Rows,
    Summary,
    Value,
    Window,
    all_of,
    call,
    conjuncts,
    walk,
)
from stillroom.core.wording import capitalised, quoted
from stillroom.queries.across import ACROSS, taken_across
from stillroom.queries.behind import summaries_of
from stillroom.queries.blanks import blanks_in_percentages
from stillroom.queries.calendar import Period
from stillroom.queries.evidence import Evidence
from stillroom.queries.expanding import expanded
from stillroom.queries.functions import ARITHMETIC, OVER_TIME, SUMMARIES, ZERO_FOR_NO_ROWS
from stillroom.queries.kinds import column_of, is_a_period, kind_of
from stillroom.queries.links import grain_of, hops_to
from stillroom.queries.parsing import suggestion
from stillroom.queries.periods import days_covered, ends_early, kept_by, period_name, period_of, starts_late
from stillroom.queries.phrases import Phrases, plural
from stillroom.queries.running import Result
from stillroom.queries.scales import scale_of
from stillroom.queries.telling import how_many
from stillroom.queries.titles import title_of
from stillroom.queries.total_rows import notes_on_totals

KEEPING_BLANKS = ("!=", "not", "missing", "present", "coalesce")


def notes_on(result: Result, evidence: Evidence, may_quote: bool) -> list[str]:
    """Only an answer that is never shared without its rows `may_quote` a value that it does not show."""
    catalogue = evidence.runner.catalogue
    query = expanded(result.query, catalogue)
    notes = [*_absent_values(result.query, evidence, may_quote), *_across(result.query, catalogue)]
    notes += [*_left_out(query, evidence), *_empty_periods(result, query), *notes_on_periods(result, catalogue)]
    notes += [*blanks_in_percentages(query, evidence), *_scales(query, catalogue)]
    if result.count > len(result.rows):
        notes.append(f"The table has the first {len(result.rows):,} of {result.count:,} rows.")
    return list(dict.fromkeys(notes))


def totals_left_out(query: Query, catalogue: Catalogue) -> Iterator[str]:
    return notes_on_totals(walk(expanded(query, catalogue)), query, catalogue)


def _absent_values(query: Query, evidence: Evidence, may_quote: bool) -> Iterator[str]:
    """A value that no row has may be misspelled. It is no error, as next month's file may have it."""
    runner = evidence.runner
    for test in walk(query) if evidence.is_cheap else ():
        if not isinstance(test, Call) or test.function not in ("=", "!=", "in"):
            continue
        name, *others = test.arguments
        written = [str(each.value) for each in others if isinstance(each, Value)]
        if not written or not isinstance(name, Name) or kind_of(name, runner.catalogue) != "text":
            continue
        values = runner.values_of(name.table, name.name)
        for text in written:
            if values is not None and text not in values:
                hint = suggestion(text, values) if may_quote else ""
                yield f"No row has {quoted(text)} in {quoted(name.name)}.{hint}"


def _scales(query: Query, catalogue: Catalogue) -> Iterator[str]:
    """The ends are always named, as 1 may be the best or the worst."""
    for node in _taken_as_numbers(query):
        if scale := scale_of(node, catalogue):
            ends = [end(scale.codes, key=scale.codes.__getitem__) for end in (min, max)]
            low, high = (f"{scale.codes[label]:g} for {quoted(label)}" for label in ends)
            yield f"{quoted(scale.name)} counts by its codes, from {low} to {high}."


def _taken_as_numbers(node: Query | Expression) -> Iterator[Expression]:
    for part in walk(node):
        if isinstance(part, Summary) and SUMMARIES[part.function].takes[0] == "number":
            yield from (each for each in (part.of, part.using) if each)
        elif isinstance(part, Call) and part.function in ARITHMETIC:
            yield from part.arguments


def _across(query: Query, catalogue: Catalogue) -> Iterator[str]:
    phrases = Phrases(catalogue)
    for node in walk(taken_across(query, catalogue)):
        if isinstance(node, Window) and node.function == ACROSS and isinstance(node.of, Summary):
            same = f" of the same {phrases.group(node.within)}" if node.within else ""
            yield f"The {phrases.of(node.of)} is taken across all {phrases.groups(node.of.per)}{same}."


def _left_out(query: Query, evidence: Evidence) -> Iterator[str]:
    """Only columns in which the catalogue knows of gaps are looked at, and a large table is not counted again."""
    catalogue = evidence.runner.catalogue
    for grain, test, why in dict.fromkeys(_gaps(query, catalogue)):
        noun = catalogue.table(grain).row
        if not evidence.is_cheap:
            yield f"Left out: any {noun} {why}."
            continue
        counting = Query(
            "show", (Item(Summary("count", Rows(grain), only=test, unweighted=True)),), query.table, where=query.where
        )
        if count := evidence.runner.run(counting).rows[0][0]:
            yield f"Left out: {how_many(count, noun)} {why}."
    if evidence.is_cheap:
        yield from _unmatched(query, evidence)


def _gaps(query: Query, catalogue: Catalogue) -> Iterator[tuple[str, Expression, str]]:
    """For each value that rows need: their table, the condition that one lacks it, and that in words."""
    summaries = summaries_of(query)
    grain = grain_of(summaries[0], query.table, catalogue) if summaries else query.table
    needed: list[tuple[str, Expression, Expression | None]] = []
    for summary in (node for node in walk(tuple(summaries)) if isinstance(node, Summary)):
        table = grain_of(summary, query.table, catalogue)
        values = [] if summary.per or summary.function in ("count", "distinct") else [summary.of, summary.using]
        needed += [(table, value, summary.only) for value in (*values, *summary.per) if value is not None]
        for value in _taken_as_numbers(summary):
            if (scale := scale_of(value, catalogue)) and len(scale.codes) < len(scale.levels):
                has_no_code = all_of(summary.only, call("present", value), call("missing", call("*", value, 1)))
                assert has_no_code
                yield table, has_no_code, f"whose {quoted(scale.name)} is no point of its scale"
    needed += [(grain, key, None) for key in query.by if is_a_period(key) or kind_of(key, catalogue) == "date"]
    if ranking := query.ranking:
        ranked = [ranking.by] if query.kind == "list" and ranking.by else query.by
        needed += [(grain, key, None) for key in ranked if key not in ranking.per]
    for table, value, only in needed:
        test = call("and", only, call("missing", value)) if only else call("missing", value)
        if any(isinstance(node, Call) and node.function in KEEPING_BLANKS for node in walk(value)):
            continue
        columns = [column for node in walk(value) if (column := column_of(node, catalogue))]
        if lacking := [quoted(column.name) for column in columns if column.missing]:
            yield table, test, f"with no {' or '.join(dict.fromkeys(lacking))}"
        elif is_a_period(value) and columns and columns[0].has_no_end:
            yield table, test, f"whose {quoted(columns[0].name)} stands for no end"


def _unmatched(query: Query, evidence: Evidence) -> Iterator[str]:
    """Rows that a condition or a group on another table cannot place."""
    catalogue = evidence.runner.catalogue
    summaries = summaries_of(query)
    grain = grain_of(summaries[0], query.table, catalogue) if summaries else query.table
    tables = [node.table for key in query.by for node in walk(key) if isinstance(node, Name)]
    for hop in hops_to(catalogue, grain, tables) if query.kind == "show" else ():
        if hop.to != hop.link.parent:
            return
        lacking = Summary("count", Rows(grain), only=call("missing", Name(hop.link.key, hop.to)), unweighted=True)
        if count := evidence.runner.run(Query("show", (Item(lacking),), query.table, where=query.where)).rows[0][0]:
            some = how_many(count, catalogue.table(grain).row)
            yield f"{some} {'has' if count == 1 else 'have'} no match in {quoted(hop.to)}."
            return


def _empty_periods(result: Result, query: Query) -> Iterator[str]:
    periods = [key for key in query.by if isinstance(key, Call) and is_a_period(key)]
    totals = [summary for summary in summaries_of(query) if summary.function in ZERO_FOR_NO_ROWS]
    if not periods or not totals:
        return
    follows_time = any(isinstance(node, Window) and node.function in OVER_TIME for node in walk(query))
    is_filled = len(query.by) == 1 and periods[0].function != "day"
    shows_a_zero = any(0 in row[len(query.by) :] for row in result.rows)
    shows_a_total = any(item.expression in totals for item in query.items)
    if (follows_time and not shows_a_total) or ((follows_time or is_filled) and shows_a_zero):
        yield capitalised(f"{plural(periods[-1].function.replace('_', ' '))} with no rows count as 0.")


def incomplete_periods(result: Result, catalogue: Catalogue) -> list[Any]:
    """The values of the first group whose periods the data, or the query's own condition, covers only in part."""
    key = result.shown[0]
    if not isinstance(key, Call) or not is_a_period(key):
        return []
    limits = [days_covered(key.arguments[0], catalogue)]
    kept = [kept_by(test, catalogue) for test in conjuncts(result.query.where)]
    limits += [each.period for each in kept if each and each.day == key.arguments[0]]
    periods = {value: period_of(value, key.function, catalogue) for value in _ends(result, 0)}
    return [
        value
        for value, period in periods.items()
        if period and any(limit and (starts_late(limit, period) or ends_early(limit, period)) for limit in limits)
    ]


def _ends(result: Result, place: int) -> list[Any]:
    values = [row[place] for row in result.rows if row[place] is not None]
    return [min(values), max(values)] if values else []


def notes_on_periods(result: Result, catalogue: Catalogue) -> Iterator[str]:
    """Those that the data covers only in part, or not at all."""
    query = result.query
    periods: list[tuple[Expression, Period | None]] = [
        (kept.day, kept.period) for test in conjuncts(query.where) if (kept := kept_by(test, catalogue))
    ]
    for place, key in enumerate(query.by if query.kind == "show" else ()):
        if isinstance(key, Call) and is_a_period(key):
            periods[:0] = [(key.arguments[0], period_of(end, key.function, catalogue)) for end in _ends(result, place)]
    found: dict[str, str] = {}
    for day, period in periods:
        if not period or not (covered := days_covered(day, catalogue)):
            continue
        name, column = capitalised(period_name(period, catalogue)), quoted(title_of(day, catalogue))
        if starts_late(covered, period):
            state = "may be incomplete" if period.until > covered.first else "is before the data"
            found.setdefault("start", f"{name} {state}: {column} starts on {day_text(covered.first)}.")
        if ends_early(covered, period):
            state = "may be incomplete" if period.first < covered.until else "is after the data"
            found.setdefault("end", f"{name} {state}: {column} ends on {day_text(covered.last)}.")
    yield from found.values()
