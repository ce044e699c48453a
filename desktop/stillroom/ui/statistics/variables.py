"""The list of a table's variables, with their kinds and labels."""

from collections.abc import Collection
from typing import Any

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPalette
from PySide6.QtWidgets import QStyledItemDelegate, QTreeWidget, QTreeWidgetItem

from stillroom.core.statistics import Takes
from stillroom.core.viewed import Field
from stillroom.ui.explore.fields import NUMBER, FieldList, sections_of
from stillroom.ui.outputs import LEFT, Index, Role
from stillroom.ui.statistics.offer import Offer
from stillroom.ui.theme import icon, theme
from stillroom.ui.widgets import tip

KINDS = {
    "number": "Numbers",
    "scale": "Categories that also serve as numbers",
    "category": "Categories",
    "date": "Dates",
}
LABEL = NUMBER + 1
SUITS = NUMBER + 2
LABEL_HEIGHT = 14
LABEL_LEFT = 29


class WithItsLabel(QStyledItemDelegate):
    takes: Collection[Takes] = ()

    def sizeHint(self, option: Any, index: Index) -> QSize:
        return super().sizeHint(option, index) + QSize(0, LABEL_HEIGHT if index.data(LABEL) else 0)

    def initStyleOption(self, option: Any, index: Index) -> None:
        super().initStyleOption(option, index)
        suits = index.data(SUITS)
        if self.takes and suits is not None and not any(takes in suits for takes in self.takes):
            option.palette.setColor(QPalette.ColorRole.Text, theme.colour("faint"))
        if index.data(LABEL):
            option.displayAlignment = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop
            option.decorationAlignment = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        super().paint(painter, option, index)
        if label := index.data(LABEL):
            whole = option.rect
            area = QRect(LABEL_LEFT, whole.bottom() - LABEL_HEIGHT - 2, whole.width() - LABEL_LEFT - 4, LABEL_HEIGHT)
            small = QFont(option.font)
            small.setPixelSize(11)
            painter.save()
            painter.setFont(small)
            painter.setPen(theme.colour("muted"))
            painter.drawText(
                area, LEFT, painter.fontMetrics().elidedText(label, Qt.TextElideMode.ElideRight, area.width())
            )
            painter.restore()


class VariableList(FieldList):
    def __init__(self) -> None:
        super().__init__("variable")
        self.tree.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self._delegate = WithItsLabel(self.tree)
        self.tree.setItemDelegate(self._delegate)
        self._offer = Offer()

    def show_offer(self, offer: Offer, takes: Collection[Takes]) -> None:
        """Those that suit none of what the form `takes` are faint."""
        if takes != self._delegate.takes:
            self._delegate.takes = takes
            self.tree.viewport().update()
        if offer is self._offer:
            return
        self._offer = offer
        self.tree.setUniformRowHeights(not any(each.label for each in offer.listed.values()))
        sections = sections_of(offer.columns(), offer.table)
        self.show_fields({"Variables" if name == "Columns" else name: each for name, each in sections.items()})
        for field, item in zip(self.tree.fields, self.items, strict=True):
            variable = offer.variable(field.line)
            label = " ".join(variable.label.split())
            words = "\n".join(filter(None, (variable.name, label, KINDS[variable.kind])))
            item.setIcon(0, icon(variable.symbol))
            item.setData(0, LABEL, label)
            item.setToolTip(0, tip(words))
            item.setData(0, Role.AccessibleTextRole, words.replace("\n", ". "))
            item.setData(0, SUITS, " ".join(variable.suits))

    def searched_text(self, item: QTreeWidgetItem) -> str:
        return f"{item.text(0)} {item.data(0, LABEL) or ''}"

    def taken_with(self, field: Field) -> list[Field]:
        """All that are selected, if it is one of them."""
        pairs = zip(self.tree.fields, self.items, strict=True)
        selected = [each for each, item in pairs if item.isSelected() and not item.isHidden()]
        return selected if field in selected else [field]
