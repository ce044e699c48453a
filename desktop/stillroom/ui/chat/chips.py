"""A plan's parts as chips, each with a menu that changes it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from stillroom.core.plans import Condition, Plan, Term
from stillroom.core.wording import shortened
from stillroom.project.records import Version
from stillroom.questions.wording import FUNCTION_NAMES, TEST_NAMES, said, title_of
from stillroom.tables.records import NUMERIC, TEMPORAL
from stillroom.ui.flow import Flow
from stillroom.ui.widgets import ask_for_text, button, panel

Edits = Iterator[tuple[str, str, Any]]
"""A submenu, a title, and the plan that it gives or an action."""
MARK_NAMES = {"bar": "Bars", "line": "Line", "heatmap": "Heat map", "histogram": "Histogram", "box": "Box"}
MOST_LISTED = 40


class Chips:
    def __init__(
        self, plan: Plan, mark: str, versions: Callable[[], dict[str, Version]], run: Callable[[Plan], Any]
    ) -> None:
        self._plan = plan
        self._mark = mark
        self._versions = versions
        self._run = run

    def widget(self) -> QWidget:
        plan = self._plan
        chips: list[tuple[str, Callable[[], Edits]]] = []
        chips += [
            (title_of(term), partial(self._measure, term))
            for term in [*plan.select[:4], *([plan.order] if plan.order not in plan.select else [])]
            if term
        ]
        chips += [(f"by {title_of(term)}", partial(self._group, term)) for term in plan.group]
        chips += [(said(condition), partial(self._filter, condition)) for condition in plan.where]
        if plan.limit and plan.order:
            chips.append((f"first {plan.limit}", self._limit))
        if self._mark and plan.kind != "statistic":
            chips.append((MARK_NAMES.get(self._mark, "Points"), self._chart))
        if plan.kind in ("list", "share"):
            chips.append(("+", self._more))
        self._frame = panel(Flow(*(self._chip(*chip) for chip in chips)))
        return self._frame

    def _chip(self, text: str, edits: Callable[[], Edits]) -> QPushButton:
        chip = button(
            shortened(text, 36), role="chip", hint="Add a group or a filter" if text == "+" else f"Change: {text}"
        )
        chip.setMenu(menu := QMenu(chip))
        menu.aboutToShow.connect(lambda: self._fill(menu, edits()))
        return chip

    def _fill(self, menu: QMenu, edits: Edits) -> None:
        menu.clear()
        menus = {"": menu}
        for group, title, result in edits:
            if group not in menus:
                menus[group] = menu.addMenu(shortened(group).replace("&", "&&"))
            menus[group].addAction(
                shortened(title).replace("&", "&&"), partial(self._run, result) if isinstance(result, Plan) else result
            )

    def _columns(self, table: str, *types: str) -> list[Any]:
        version = self._versions().get(table)
        return [c for c in (version.columns if version else []) if not types or c.type in types][:MOST_LISTED]

    def _swapped(self, old: Term, new: Term) -> Plan:
        plan = self._plan
        return plan.changed(
            order=new if plan.order == old else plan.order,
            **{name: [new if t == old else t for t in getattr(plan, name)] for name in ("select", "group")},
        )

    def _measure(self, term: Term) -> Edits:
        for function in (
            ("sum", "average", "median", "minimum", "maximum", "distinct") if term.function and term.column else ()
        ):
            yield (
                "",
                FUNCTION_NAMES[function].format(term.column).capitalize(),
                self._swapped(term, term.changed(function=function)),
            )
        if term.function and term.column:
            yield "", "Number of rows", self._swapped(term, Term(table=term.table, function="count"))
        for column in self._columns(term.table, *(NUMERIC if term.function or self._mark else ())):
            yield (
                "Column",
                column.name,
                self._swapped(
                    term,
                    Term(
                        table=term.table,
                        column=column.name,
                        function="sum" if term.function == "count" else term.function,
                    ),
                ),
            )

    def _keys(self, table: str) -> Iterator[Term]:
        for column in self._columns(table):
            if column.type in TEMPORAL or (column.distinct or 999) <= 200:
                yield Term(table=table, column=column.name, part="month" if column.type in TEMPORAL else "")

    def _group(self, term: Term) -> Edits:
        for part in (
            ("year", "quarter", "month", "week", "day", "weekday") if term.part not in ("", "bands", "length") else ()
        ):
            yield "", f"By {part}", self._swapped(term, term.changed(part=part))
        yield from (("Column", key.column, self._swapped(term, key)) for key in self._keys(term.table))
        yield "", "Remove", self._plan.changed(group=[other for other in self._plan.group if other != term])

    def _filter(self, condition: Condition) -> Edits:
        def instead(**changes: Any) -> Plan:
            return self._plan.changed(where=[c.changed(**changes) if c == condition else c for c in self._plan.where])

        def typed(text: str) -> None:
            is_number = (
                isinstance(condition.values[0], float | int)
                and text.strip().lstrip("-").replace(".", "", 1).isdecimal()
            )
            self._run(instead(values=[float(text) if is_number else text]))

        is_text = bool(condition.values) and isinstance(condition.values[0], str) and not condition.until
        for column in self._columns(condition.term.table, "text") if is_text else []:
            yield from (
                ("", value, instead(values=[value]))
                for value, _ in column.common
                if column.name == condition.term.column
            )
        if condition.values and not condition.until:
            yield "", "Another Value…", lambda: ask_for_text(self._frame, said(condition), "", typed)
        for test in ("=", "!=", *((">", ">=", "<", "<=") if not is_text else ())) if condition.values else ():
            yield "Test", TEST_NAMES[test], instead(test=test)
        yield "", "Remove", self._plan.changed(where=[other for other in self._plan.where if other != condition])

    def _limit(self) -> Edits:
        yield from (
            ("", f"First {limit}" if limit else "All", self._plan.changed(limit=limit, skip=0))
            for limit in (1, 3, 5, 10, 20, None)
        )
        yield "", "From the Other End", self._plan.changed(descending=not self._plan.descending)

    def _chart(self) -> Edits:
        plan, is_double = self._plan, len(self._plan.group) == 2
        marks = (
            []
            if self._mark == "point"
            else ["histogram", "box"]
            if self._mark in ("histogram", "box")
            else ["bar", "line", *(["heatmap"] if is_double else [])]
        )
        yield from (("", MARK_NAMES[mark], plan.changed(mark=mark, stacked=False)) for mark in marks)
        if is_double:
            yield "", "Stacked Bars", plan.changed(mark="bar", stacked=True)
        yield from (
            ("Panels By", key.column, plan.changed(panel=key)) for key in self._keys(plan.tables[0]) if not key.part
        )
        if plan.panel:
            yield "", "No Panels", plan.changed(panel=None)

    def _more(self) -> Edits:
        plan, table = self._plan, self._plan.tables[0]
        if (self._mark or any(term.function for term in plan.select)) and len(plan.group) < 2 - (
            self._mark in ("point", "histogram", "box")
        ):
            yield from (
                ("Group By", key.column, plan.changed(group=[*plan.group, key]))
                for key in self._keys(table)
                if key not in plan.group
            )
        for column in (
            column
            for column in self._columns(table, "text")
            if (column.distinct or 99) <= len(column.common) and plan.joiner == "and"
        ):
            for value, _ in column.common:
                yield (
                    f"Only {column.name}",
                    value,
                    plan.changed(
                        where=[*plan.where, Condition(term=Term(table=table, column=column.name), values=[value])]
                    ),
                )
