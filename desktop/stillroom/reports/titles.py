"""A title for an answer's tile, made from what it shows and never from the words that asked for it."""

from stillroom.core.catalogue import Catalogue
from stillroom.core.chats import Reply
from stillroom.core.errors import BadInput
from stillroom.core.query import Drawn, Expression, Name, Query, Statement, Tested, query_of, walk
from stillroom.core.studies import StatisticsStudy
from stillroom.core.views import PivotView
from stillroom.core.wording import capitalised, listed, shortened
from stillroom.queries.parsing import parse_expression
from stillroom.queries.phrases import Prose, plural
from stillroom.queries.pivoting.naming import scope_of
from stillroom.statistics.forms import FORMS

LONGEST = 90
MOST_COLUMNS_NAMED = 3
TEST_TITLES = {
    "summary": "summary of",
    "correlation": "correlation of",
    "spearman": "rank correlation of",
    "chi_square": "association of",
    "normality": "normality of",
    "outliers": "outliers in",
    "z_scores": "outliers in",
}
"""Any other test looks for a difference."""


def title_of_statement(statement: Statement, catalogue: Catalogue) -> str:
    """Such as "Top 5 customers by sales in 2024". The statement is resolved."""
    prose = Prose(catalogue)
    query = query_of(statement)
    subject = _subject(statement, prose)
    subject += scope_of(query.where, catalogue)
    if query.having and query.by:
        subject += f", where the {prose.condition(query.having)}"
    return capitalised(subject)


def _subject(statement: Statement, prose: Prose) -> str:
    query = query_of(statement)
    shown = listed((item.title or prose.of(item.expression) for item in query.items), MOST_COLUMNS_NAMED + 1)
    groups = listed(prose.group((key,)) for key in query.by)
    by = f" by {groups}" if groups else ""
    if isinstance(statement, Tested):
        if statement.method == "regression":
            return f"regression of {groups} on {shown}"
        return f"{TEST_TITLES.get(statement.method, 'difference in')} {shown}{by}"
    if isinstance(statement, Drawn) and statement.mark in ("histogram", "box"):
        return f"distribution of {shown}{by}"
    if isinstance(statement, Drawn) and statement.mark == "point" and len(query.items) == 2:
        across, up = (prose.of(item.expression) for item in query.items)
        return f"{up} against {across}{by}"
    if query.kind == "any":
        if query.having and not query.by:
            return f"whether the {prose.condition(query.having)}"
        return f"whether there are any {_things(query, prose)}"
    if ranking := query.ranking:
        figure = prose.of(ranking.by or query.items[0].expression)
        end = "top" if ranking.highest else "bottom"
        places = f"{ranking.skip + 1} to {ranking.skip + ranking.count}" if ranking.skip else ranking.count
        each = f" in each {prose.group(ranking.per)}" if ranking.per else ""
        if places == 1:
            return f"{end} {_thing(query, prose)} by {figure}{each}"
        return f"{end} {places} {_things(query, prose)} by {figure}{each}"
    if not query.items or (query.kind == "list" and len(query.items) > MOST_COLUMNS_NAMED):
        return _things(query, prose)
    return f"{shown}{by}"


def _keys(query: Query) -> tuple[Expression, ...]:
    per = query.ranking.per if query.ranking else ()
    return tuple(key for key in query.by if key not in per) if query.kind != "list" else ()


def _thing(query: Query, prose: Prose) -> str:
    return prose.group(keys) if (keys := _keys(query)) else prose.catalogue.table(query.table).row


def _things(query: Query, prose: Prose) -> str:
    return plural(_thing(query, prose))


def title_of_reply(reply: Reply | None) -> str:
    """For one that has no line, or whose line no longer runs."""
    outcome = reply and reply.outcome
    if outcome and isinstance(outcome.study, StatisticsStudy):
        return title_of_study(outcome.study)
    if outcome and outcome.chart and outcome.chart.title:
        return outcome.chart.title
    if outcome and outcome.study:
        return f"{capitalised(outcome.study.kind)} of {outcome.study.table}"
    if reply and outcome and outcome.cell_citations:
        return capitalised(shortened(reply.asked, LONGEST))
    if outcome and outcome.columns:
        return capitalised(shortened(listed(outcome.columns, MOST_COLUMNS_NAMED + 1), LONGEST))
    if reply and reply.citations:
        return f"From {listed(dict.fromkeys(citation.document for citation in reply.citations), 2)}"
    return "Finding"


def title_of_study(study: StatisticsStudy) -> str:
    form = FORMS.get(study.analysis)
    slots = [slot.name for slot in form.slots] if form else list(study.variables)
    names = [_names_in(line) for slot in slots for line in study.variables.get(slot, [])]
    return shortened(f"{form.title if form else study.analysis}: {listed(names, MOST_COLUMNS_NAMED + 1)}", LONGEST)


def title_of_view(view: PivotView) -> str:
    """For one that no longer runs, by the columns that it names."""
    if view.line:
        return f"A query of {view.table}"
    shown = listed(value.title or _names_in(value.line) for value in view.values) or view.table
    groups = listed(map(_names_in, (*view.rows, *view.columns)))
    return capitalised(shortened(f"{shown} by {groups}" if groups else shown, LONGEST))


def _names_in(line: str) -> str:
    try:
        names = [node.name for node in walk(parse_expression(line)) if isinstance(node, Name)]
    except BadInput:
        return line
    return listed(dict.fromkeys(names)) or "count"
