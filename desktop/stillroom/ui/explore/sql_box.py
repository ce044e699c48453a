"""A box for SQL, with colours and completion."""

import re
from collections.abc import Collection

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from stillroom.tables.sql import name_sql
from stillroom.ui.completing import ENTER, CompletingBox
from stillroom.ui.formula import CLOSED_QUOTES
from stillroom.ui.outputs import Highlighter, code_font

KEYWORDS = [
    "SELECT", "DISTINCT", "FROM", "WHERE", "GROUP BY", "HAVING", "QUALIFY", "ORDER BY", "DESC", "LIMIT", "JOIN",
    "LEFT JOIN", "USING", "WITH", "UNION ALL", "CASE", "WHEN", "THEN", "ELSE", "BETWEEN", "LIKE", "ILIKE", "NULL",
    "OVER", "PARTITION BY", "FILTER", "INTERVAL", "PIVOT", "UNPIVOT", "EXCLUDE",
]  # fmt: skip
FUNCTIONS = [
    "count", "sum", "avg", "median", "min", "max", "stddev", "corr", "quantile_cont", "string_agg", "arg_max",
    "arg_min", "round", "abs", "cast", "coalesce", "nullif", "year", "quarter", "month", "date_trunc", "date_diff",
    "strftime", "lower", "upper", "trim", "length", "replace", "row_number", "rank", "lag", "lead",
]  # fmt: skip
SHORT_WORDS = ("as", "on", "in", "is", "or", "by", "and", "not", "end")
"""These are whole as they are, so no name is offered in their place."""


class SqlBox(CompletingBox):
    """Enter starts a line, and Ctrl+Return runs the query."""

    fewest_letters = 2

    def __init__(self) -> None:
        super().__init__("SQL")
        self.setFont(code_font())
        self._own_names: set[str] = set()
        self._reserved: Collection[str] = ()
        Highlighter(self.document(), "sql")

    def complete_from(self, names: list[str], reserved: Collection[str]) -> None:
        self._own_names = set(names)
        self._reserved = reserved
        self.names.setStringList(list(dict.fromkeys([*names, *KEYWORDS, *(f"{name}(" for name in FUNCTIONS)])))

    def started_name(self, before: str) -> str:
        unclosed = "".join(found["open"] or "" for found in CLOSED_QUOTES.finditer(before))
        started = unclosed or super().started_name(before)
        return "" if started.startswith("'") or started.lower() in SHORT_WORDS else started

    def written(self, name: str) -> str:
        """A name is in quotes only where it needs them."""
        if name not in self._own_names:
            return name if name.endswith("(") else f"{name} "
        is_plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) and name.lower() not in self._reserved
        return name if is_plain else name_sql(name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            popup = self.completer.popup()
            if popup and not (popup.isVisible() and popup.currentIndex().isValid()):
                popup.hide()
                self.insertPlainText("\n")
                self.ensureCursorVisible()
                return
        super().keyPressEvent(event)
