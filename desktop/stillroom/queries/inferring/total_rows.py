"""Finding a category, such as "Total" beside "Men" and "Women", whose rows add up those of the others."""

import re

from stillroom.core.catalogue import ColumnMeaning
from stillroom.queries.inferring.evidence import MOST_VALUES, Evidence
from stillroom.tables.reading.subtotals import TOTAL
from stillroom.tables.sql import name_sql, names_sql, text_sql

SUSPECT = re.compile(rf"{TOTAL}|^(?:all|alle|both|overall|combined|persons|todos|ambos|tous|ensemble)\b")
MOST_SUSPECTS, MOST_AMOUNTS = 3, 12
ROUNDING = 0.005
"""Published parts are often rounded, and their total is too."""
MOST_GROUPS = 0.75
"""In so many of the groups, the sum has to hold. In others a part may be withheld."""


def with_totals(columns: list[ColumnMeaning], evidence: Evidence) -> list[ColumnMeaning]:
    """A label makes a value a suspect, and the sums decide."""
    amounts = [each for each in columns if each.role in ("amount", "level") and not each.clock][-MOST_AMOUNTS:]

    def total_of(column: ColumnMeaning) -> str:
        if column.type != "text" or not amounts or not 3 <= (column.distinct or 0) <= MOST_VALUES:
            return ""
        suspects = [value for value in evidence.values(column.name) if SUSPECT.match(value)]
        suspects = sorted(suspects, key=len)[:MOST_SUSPECTS]
        return next((each for each in suspects if _adds_up(column, each, columns, amounts, evidence)), "")

    return [column.changed(total=total) if (total := total_of(column)) else column for column in columns]


def _adds_up(
    column: ColumnMeaning, value: str, columns: list[ColumnMeaning], amounts: list[ColumnMeaning], evidence: Evidence
) -> bool:
    """Over the whole table, or else among the rows that agree on the other categories and dates."""
    others = [each.name for each in columns if each.role in ("category", "date", "year", "name") and each != column]
    keys = [name for name in others if not evidence.settles(name, column.name)]
    is_total = f"{name_sql(column.name)} = {text_sql(value)}"
    for grouping in dict.fromkeys(["()", names_sql(keys) or "()"]):
        tests = ", ".join(f"avg(CAST({_holds(name_sql(each.name), is_total)} AS INT)) OVER ()" for each in amounts)
        shares = evidence.engine.rows(f"SELECT {tests} FROM {evidence.file} GROUP BY {grouping} LIMIT 1")[0]
        if any((share or 0) >= MOST_GROUPS for share in shares):
            return True
    return False


def _holds(amount: str, is_total: str) -> str:
    """Blank in a group that shows nothing either way. A total has at least two parts, if few of them are withheld."""
    whole, parts = (f"sum(CAST({amount} AS DOUBLE)) FILTER ({test})" for test in (is_total, f"NOT {is_total}"))
    has_parts = f"count({amount}) FILTER (NOT {is_total}) >= 1.5 * count({amount}) FILTER ({is_total})"
    return f"CASE WHEN {whole} != 0 AND {has_parts} THEN abs({whole} - {parts}) <= {ROUNDING} * abs({whole}) END"
