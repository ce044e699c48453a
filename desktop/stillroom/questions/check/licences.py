"""The parts of a query that nothing asked for."""

from collections.abc import Iterator
from itertools import product

from stillroom.core.query import Call, Name, Summary, conjuncts, walk
from stillroom.queries.functions import PERIODS
from stillroom.questions.check.contents import Contents, Test
from stillroom.questions.check.fitting import ranked_by
from stillroom.questions.check.leeway import harmless
from stillroom.questions.spans.lexicon import SHORTENED, rows_of
from stillroom.questions.spans.span import Flag, Noun, Span, Values
from stillroom.questions.spans.tokens import root_of, words_in
from stillroom.questions.spans.vocabulary import Superlative, cue

OF_TIME = {"WHEN", "UNIT", "EVERY", "WEEKDAYS", "HOUR", "when", "over_time", "first", "latest", "yoy", "mom", "qoq"}
OVER_TIME = {*OF_TIME, "line", "growth", "change", "running", "moving"} - {"WHEN"}
OF_A_VALUE = {"VALUE", "WEAK_VALUE", "TEXT", "NUMBER", "WHEN", "WEEKDAYS", "HOUR"}
OF_AN_END = {
    "highest": {"highest", "best", "latest", "descending", "commonest", "busiest", "SUPERLATIVE"},
    "lowest": {"lowest", "worst", "first", "ascending", "alphabetical", "rarest", "quietest", "SUPERLATIVE"},
}
OF_A_SIGN = {
    ">": {"more", "greater", "after", "than", "positive", "gain", "repeat", "multiple"},
    "<": {"less", "smaller", "before", "than", "negative", "loss"},
    ">=": {"at_least", "or_more", "since", "between", "to", "repeat", "multiple"},
    "<=": {"at_most", "or_less", "until", "as_of", "between", "to", "not"},
    "missing": {"missing", "not"},
}
NEED_NO_WORD = {"count", "sum", "distinct", "share", "min", "max", "first", "latest", "mode"}
"""Summaries that a question implies by what it counts, shares out or ranks."""


def unlicensed(contents: Contents, spans: list[Span], last: Contents | None) -> list[Name | str]:
    """`spans` are those that fit the query. A column is given as its name, and any other part in words."""
    kinds = {span.kind for span in spans}
    earlier_tests = set(map(_gist, last.tests)) if last else set()
    named = {*_named_by(spans, contents), *_by_default(contents), *(last.names if last else [])}
    parts: list[Name | str] = [name for name in contents.names if contents.linked_to(name).isdisjoint(named)]
    for test in contents.tests:
        if _gist(test) not in earlier_tests and not _is_asked_for(test, spans, contents):
            parts.append(f"a condition on {test.columns[0].name}" if test.columns else "a condition")
    summaries = {span.value for span in spans if span.kind == "SUMMARY"} | kinds | (last.functions if last else set())
    for summary in contents.summaries:
        if summary.function not in summaries | NEED_NO_WORD and not _is_usual(summary, contents):
            parts.append(f"the {summary.function}")
    if _is_by_period(contents) and not (_asks_for_periods(spans, contents) or (last and _is_by_period(last))):
        parts.append("a group for each period")
    if "per" in kinds:  # "Signups per visit" divides. It makes no group of each count.
        amounts = _with_role("amount", contents)
        parts += [f"a group for each {name.name}" for name in amounts if name in contents.query.by]
    is_limited_anew = contents.query.limit and not (contents.query.sort or (last and last.query.limit))
    if is_limited_anew and kinds.isdisjoint({"NUMBER", "ORDINAL"}):
        parts.append("only the first rows")
    is_a_plain_sort = "sort" in kinds and not contents.query.ranking and contents.ends == {"lowest"}
    for end in contents.ends - (last.ends if last else set()):
        if kinds.isdisjoint(OF_AN_END[end]) and not is_a_plain_sort and summaries.isdisjoint({"range", "mode"}):
            parts.append(f"the {end}")
    return parts + unsettled(contents, spans)


def unsettled(contents: Contents, spans: list[Span]) -> list[Name | str]:
    """The worst score is the lowest, and the worst death rate the highest. Of a weight, one cannot tell."""
    if name := _takes_a_count_for_a_value(contents, spans):
        return [f"a bound on {name.name}"]
    if name := _bounded_to_nothing(contents):
        return [f"two conditions on {name.name} that no row can meet"]
    ranking = contents.query.ranking
    if not ranking:
        return []
    if isinstance(ranking.by, Name) and words_in(ranking.by.name)[-1:] in (["rank"], ["ranking"]):
        return [f"which end of {ranking.by.name} is the top"]
    if not any(span.kind in ("best", "worst") for span in spans):
        return []
    known = harmless("wanted") | set(map(root_of, cue("unwanted")))
    for name in (node for node in walk(ranking.by or contents.query.items[:1]) if isinstance(node, Name)):
        column = contents.column(name)
        is_main = contents.catalogue.table(name.table).main_amount == name.name and column and column.role == "amount"
        if (
            column
            and column.role != "flag"
            and not is_main
            and known.isdisjoint(root_of(word) for word in words_in(name.name) if word != "rate")
        ):
            return [f"which end of {name.name} is best"]
    return []


def _takes_a_count_for_a_value(contents: Contents, spans: list[Span]) -> Name | None:
    """ "Tutors with at least 2 pupils" does not bound the tutor's number."""
    nouns = {span.start for span in spans if span.kind == "NOUN" and not span.value.key}
    counts = {span.value.value for span in spans if span.kind == "NUMBER" and span.end in nouns}
    for test in (test for test in contents.tests if test.sign in (">", ">=", "<", "<=") and counts & set(test.values)):
        tested = test.node.arguments[0] if isinstance(test.node, Call) else None
        column = contents.column(tested) if isinstance(tested, Name) else None
        if column and column.role in ("identifier", "code", "category"):
            return test.columns[0]
    return None


def _bounded_to_nothing(contents: Contents) -> Name | None:
    """ "Sellers with a price above 10 and a price below 5" speaks of two rows of each."""
    tests = [test for test in contents.tests if test.node in conjuncts(contents.query.where) and len(test.values) == 1]
    for low, high in product(tests, tests):
        (least,), (most,) = low.values, high.values
        is_a_range = low.sign in (">", ">=") and high.sign in ("<", "<=") and low.columns == high.columns
        if is_a_range and low.columns and not isinstance(least, str) and not isinstance(most, str) and least > most:
            return low.columns[0]
    return None


def _is_by_period(contents: Contents) -> bool:
    return any(isinstance(group, Call) and group.function in PERIODS for group in contents.query.by)


def _asks_for_periods(spans: list[Span], contents: Contents) -> bool:
    """A time such as "in 2020" only narrows the rows, and "order" alone does not name the order date."""
    names_a_date = any(
        span.kind == "COLUMN" and contents.is_a_time(span.value) and span.cost < SHORTENED for span in spans
    )
    return names_a_date or any(span.kind in OVER_TIME for span in spans)


def _gist(test: Test) -> tuple[object, ...]:
    """`not a = b` and `a != b` are one condition."""
    return "=" if test.sign == "!=" else test.sign, test.columns, test.values, test.is_negated


def _named_by(spans: list[Span], contents: Contents) -> Iterator[Name]:
    for span in spans:
        value = span.value
        if isinstance(value, Name):
            yield value
        elif isinstance(value, Values | Flag):
            yield value.column
        elif isinstance(value, Noun):
            yield from value.columns
            links = [link for link in contents.catalogue.links if link.parent == value.table]
            yield from (Name(link.column, link.child) for link in links)
        elif isinstance(value, Superlative):
            yield from ranked_by(value, contents)
        elif span.kind in OF_TIME:
            yield from filter(contents.is_a_time, contents.names)
            yield from (name for name in contents.names if (column := contents.column(name)) and column.clock)
        elif span.kind in ("label", "who"):
            yield from _with_role("name", contents)
        elif span.kind == "identifier":
            yield from _with_role("identifier", contents)
        elif span.kind in ("highest", "lowest") and contents.query.ranking:  # "The highest mountain"
            yield from (name for name in contents.names if not harmless("heights").isdisjoint(_roots_of(name)))
        elif span.kind == "age":
            yield from (name for name in contents.names if "age" in words_in(name.name))


def _roots_of(name: Name) -> list[str]:
    return [root_of(word) for word in words_in(name.name)]


def _with_role(role: str, contents: Contents) -> list[Name]:
    return [name for name in contents.names if (column := contents.column(name)) and column.role == role]


def _by_default(contents: Contents) -> Iterator[Name]:
    """What rows are known by, and every column where whole rows are listed."""
    for table in contents.catalogue.tables:
        if table.name in contents.tables:
            yield from rows_of(table).columns
            yield Name(table.key, table.name)
            columns = {Name(column.name, table.name) for column in table.columns}
            if contents.query.kind == "list" and columns <= {item.expression for item in contents.query.items}:
                yield from columns


def _is_asked_for(test: Test, spans: list[Span], contents: Contents) -> bool:
    kinds = {span.kind for span in spans}
    is_of_a_flag = any((column := contents.column(name)) and column.role == "flag" for name in test.columns)
    if test.is_negated and test.sign == "missing" and "missing" not in kinds:
        return False  # One "never" does not ask for two negations.
    if test.sign == "!=" and _is_of_no_value(test, spans, contents):
        return False
    if test.is_negated and kinds.isdisjoint({"not", "unequal"}):
        says_no = any(isinstance(span.value, Flag) and not span.value.is_yes for span in spans)
        return says_no or (test.sign == "flag" and not kinds.isdisjoint({"VALUE", "WEAK_VALUE", "NUMBER"}))
    if test.sign in OF_A_SIGN and not test.is_negated and kinds.isdisjoint(OF_A_SIGN[test.sign]):
        # "With children" is more than none.
        return test.sign == ">" and test.values == (0,) and set(test.columns) <= set(_named_by(spans, contents))
    if is_of_a_flag or set(test.values) <= {0, 1}:
        return True
    return not kinds.isdisjoint(OF_A_VALUE)


def _is_of_no_value(test: Test, spans: list[Span], contents: Contents) -> bool:
    """Leaving out a text that the column does not hold would leave out nothing."""
    is_of_text = any((column := contents.column(name)) and column.type == "text" for name in test.columns)
    return is_of_text and any(test.values) and not any(isinstance(span.value, Values | Flag) for span in spans)


def _is_usual(summary: Summary, contents: Contents) -> bool:
    columns = [contents.column(node) for node in walk(summary.of) if isinstance(node, Name)]
    return any(column and column.summary == summary.function for column in columns)
