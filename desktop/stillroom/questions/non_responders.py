"""A percentage of answers is of those who gave one."""

from dataclasses import replace

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Name, Statement, Summary, Tested, Window, all_of, call, query_of, with_query
from stillroom.queries.blanks import counted_though_blank
from stillroom.queries.kinds import column_of


def without_non_responders(statement: Statement, catalogue: Catalogue) -> Statement:
    """Those who skipped a question are not among those who do not agree, and are no answer of their own."""
    query = query_of(statement)
    figures = [item.expression for item in query.items]
    is_one_share = len(figures) == 1 and isinstance(figures[0], Summary)
    is_a_breakdown = len(figures) <= 2 and any(isinstance(figure, Window) for figure in figures)
    if isinstance(statement, Tested) or not (is_one_share or is_a_breakdown):
        return statement  # Its other figures need those rows.
    answered = [call("present", name) for name in counted_though_blank(query) if _has_skipped(name, catalogue)]
    return with_query(statement, replace(query, where=all_of(query.where, *answered))) if answered else statement


def _has_skipped(name: Name, catalogue: Catalogue) -> bool:
    """Whether it holds answers, on a scale or as yes or no, and some rows gave none."""
    column = column_of(name, catalogue)
    return bool(column and column.missing and (column.levels or column.codes or column.role == "flag"))
