"""How a question was read: every part of its query, in plain words."""

from collections.abc import Iterator

from stillroom.core.catalogue import Catalogue
from stillroom.core.formatting import MONTHS, day_text
from stillroom.core.query import (
    Call,
    Drawn,
    Expression,
    Name,
    Query,
    Rows,
    Statement,
    Summary,
    Tested,
    Window,
    conjuncts,
    query_of,
    walk,
)
from stillroom.core.wording import capitalised, listed, named, quoted
from stillroom.queries.calendar import relative_period
from stillroom.queries.compiling.weights import weight_of
from stillroom.queries.expanding import definition_of
from stillroom.queries.formats import format_of, is_a_percentage
from stillroom.queries.functions import RELATIVE_PERIODS
from stillroom.queries.kinds import column_of, is_a_flag, is_a_measure, is_a_period
from stillroom.queries.phrases import Phrases

METHOD_NAMES = {
    "summary": "a summary of",
    "correlation": "the Pearson correlation of",
    "spearman": "the Spearman correlation of",
    "compare": "a suitable test for a difference in",
    "t_test": "a t-test of",
    "anova": "an analysis of variance of",
    "ranks": "a rank test of",
    "chi_square": "a chi-square test of",
    "normality": "a test of normality of",
    "outliers": "outliers by the interquartile range in",
    "z_scores": "outliers by z-score in",
    "regression": "a regression on",
}
MARK_NAMES = {
    "bar": "bar chart",
    "line": "line chart",
    "area": "area chart",
    "combo": "bar and line chart",
    "waterfall": "waterfall chart",
    "point": "scatter plot",
    "histogram": "histogram",
    "box": "box plot",
    "heatmap": "heat map",
}


def reading_of(statement: Statement, catalogue: Catalogue) -> str:
    """Say what a resolved statement asks for, and then what the catalogue supplied."""
    query = query_of(statement)
    phrases = Phrases(catalogue)
    tables = [query.table, *(node.table for node in walk(query) if isinstance(node, Name | Rows))]
    parts = [_subject(statement, phrases)]
    if query.by:
        is_a_regression = isinstance(statement, Tested) and statement.method == "regression"
        has_figures = query.items or query.kind == "any"
        joining = "to explain" if is_a_regression else "for each" if has_figures else "each"
        parts.append(f"{joining} {phrases.all(query.by)}")
    parts.append(f"in {named(dict.fromkeys(tables), len(tables))}")
    if query.where:
        parts.append(f"where {phrases.condition(query.where)}")
    opening = " ".join(part for part in parts if part)
    sentence = ", ".join([opening, *_clauses(query, phrases), *_settings(statement, phrases)])
    return " ".join([f"{capitalised(sentence)}.", *dict.fromkeys(_defaults(query, phrases))])


def _subject(statement: Statement, phrases: Phrases) -> str:
    query = query_of(statement)
    shown = tuple(item.expression for item in query.items)
    if query.kind == "any":
        if query.having and not query.by:
            return f"whether the {phrases.condition(query.having)}"
        return f"whether there is any {'group' if query.by else phrases.catalogue.table(query.table).row}"
    subject = phrases.all(shown)
    if isinstance(statement, Tested):
        return f"{METHOD_NAMES[statement.method]} {subject}"
    if isinstance(statement, Drawn):
        chart = f"{'stacked ' if statement.stacked else ''}{MARK_NAMES[statement.mark]}"
        return f"{'an' if chart.startswith('a') else 'a'} {chart} of {subject}"
    if subject.startswith("whether "):
        return subject
    if query.kind == "list" and len(shown) == len(phrases.catalogue.table(query.table).columns) > 3:
        subject = phrases.of(Rows(query.table))
    return subject and f"the {'different ' if query.distinct else ''}{subject}"


def _clauses(query: Query, phrases: Phrases) -> Iterator[str]:
    if query.having and (query.by or query.kind != "any"):
        yield f"keeping those whose {phrases.condition(query.having)}"
    if ranking := query.ranking:
        by = phrases.of(ranking.by or query.items[0].expression)
        skipped = f" after the first {ranking.skip}" if ranking.skip else ""
        per = f" for each {phrases.all(ranking.per)}" if ranking.per else ""
        yield f"the {'top' if ranking.highest else 'bottom'} {ranking.count} by {by}{skipped}{per}"
    if query.sort:
        orders = [
            f"{phrases.of(each.expression)} from {'highest' if each.descending else 'lowest'}" for each in query.sort
        ]
        yield f"sorted by {', then '.join(orders)}"
    if query.limit:
        yield f"the first {query.limit:,}"
    if query.unweighted:
        yield "unweighted"


def _settings(statement: Statement, phrases: Phrases) -> Iterator[str]:
    if isinstance(statement, Tested) and statement.threshold is not None:
        yield f"with a threshold of {statement.threshold:g}"
    if isinstance(statement, Tested) and statement.decimals is not None:
        yield f"to {statement.decimals} decimals"
    if isinstance(statement, Drawn) and statement.width:
        yield f"in bars {statement.width:g} wide"
    elif isinstance(statement, Drawn) and statement.bins:
        yield f"in {statement.bins} bins"
    if isinstance(statement, Drawn) and statement.trend and statement.mark == "point":
        yield "with a straight line fitted to the points that are drawn"
    if isinstance(statement, Drawn) and statement.panels and statement.query.by:
        yield f"with a panel for each {phrases.of(statement.query.by[-1])}"


def _defaults(query: Query, phrases: Phrases) -> Iterator[str]:
    """What the sentence leaves to the catalogue or to a rule. Measures are followed into their formulas."""
    catalogue = phrases.catalogue
    nodes = list(walk(query))
    if len(conjuncts(query.where)) > 1:
        for summary in (node for node in walk(query.where) if isinstance(node, Summary)):
            yield f"The {phrases.of(summary)} is worked out without the other conditions."
    opened = set()
    for node in nodes:
        if isinstance(node, Name) and is_a_measure(node, catalogue) and node not in opened:
            opened.add(node)
            definition = definition_of(node, catalogue)
            nodes.extend(walk(definition))
            yield _formula(node, definition, phrases)
        elif isinstance(node, Summary):
            yield from _about_a_summary(node, phrases)
        elif isinstance(node, Call):
            yield from _about_a_call(node, phrases)
        elif isinstance(node, Window) and node.function == "year_to_date":
            year = f"The year starts in {MONTHS[catalogue.fiscal_start]}"
            has_periods = any(map(is_a_period, query.by))
            yield f"{year}." if has_periods else f"{year}, and runs to {_reporting_date(catalogue)}."


def _formula(name: Name, definition: Expression, phrases: Phrases) -> str:
    measure = phrases.catalogue.table(name.table).measure(name.name)
    formula = phrases.of(definition)
    if isinstance(definition, Summary) and definition.of and formula.casefold() == name.name.casefold():
        formula = f"{definition.function} of {quoted(phrases.of(definition.of))}"
    return f"{quoted(name.name)} is the {formula}{', as you said' if measure and measure.is_taught else ''}."


def _about_a_summary(node: Summary, phrases: Phrases) -> Iterator[str]:
    catalogue = phrases.catalogue
    column = column_of(node.of, catalogue)
    if node.per and node.of is not None:
        fills_the_calendar = any(isinstance(part, Window) for part in walk(node.of))
        if any(map(is_a_period, node.per)) and not fills_the_calendar:
            yield f"Only {phrases.groups(node.per)} that have rows are taken."
    elif not column or not isinstance(node.of, Name):
        return
    elif node.function == "distinct" and (noun := phrases.counted(node)):
        yield f"Each different {quoted(column.name)} is one {noun}."
    elif node.function == "share" and column.yes:
        yield f"A yes in {quoted(column.name)} is {' or '.join(map(quoted, column.yes))}."
    elif (
        node.function == "avg" and is_a_percentage(format_of(node.of, catalogue)) and not is_a_flag(node.of, catalogue)
    ) and not weight_of(node.of.table, catalogue):
        yield f"The average of {quoted(column.name)} is unweighted: each row counts the same, whatever its size."


def _about_a_call(node: Call, phrases: Phrases) -> Iterator[str]:
    catalogue = phrases.catalogue
    units = [getattr(each, "value", "") for each in node.arguments] if node.function in RELATIVE_PERIODS else []
    unit = str(units[-1]) if units else node.function
    if units:
        period = relative_period(node, catalogue)
        days = listed(dict.fromkeys([day_text(period.first), day_text(period.last)])).replace(" and ", " to ")
        yield f"The period is {days}, counted from {_reporting_date(catalogue)}."
    if node.function == "reporting_date":
        yield f"The reporting date is {day_text(catalogue.reporting_date)}."
    if unit.startswith("fiscal"):
        yield f"The fiscal year starts in {MONTHS[catalogue.fiscal_start]}, and is named after the year it ends in."
    if unit in ("year", "quarter", "quarter_number") and catalogue.fiscal_start > 1:
        yield "Years and quarters are those of the calendar, not fiscal ones."
    if unit == "week":
        yield "Weeks start on Monday."
    if node.function == "items":
        yield f"{quoted(phrases.of(node))} holds lists, so a row counts once for each of its items."


def _reporting_date(catalogue: Catalogue) -> str:
    return f"the reporting date, {day_text(catalogue.reporting_date)}"
