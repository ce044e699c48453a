"""The grid's header: each column's name, type, share missing and a small histogram."""

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFont, QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QToolTip, QWidget

from stillroom.core.wording import percent
from stillroom.tables.gist import column_gist
from stillroom.tables.records import TYPE_NAMES, Column
from stillroom.ui.outputs import LEFT, RIGHT
from stillroom.ui.theme import icon, theme
from stillroom.ui.widgets import tip

HEIGHT = 76
PAD = 8
MENU = 14


class ProfileHeader(QHeaderView):
    menu_wanted = Signal(int, QPoint)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self.setSectionsClickable(True)
        self.columns: list[Column] = []
        self.rows = 0
        self.sort: tuple[str | None, bool] = (None, False)

    def sizeHint(self) -> QSize:
        return QSize(100, HEIGHT)

    def sectionSizeFromContents(self, section: int) -> QSize:
        return QSize(112, HEIGHT)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        column = self.columns[section]
        painter.save()
        painter.fillRect(rect, theme.colour("line"))
        painter.fillRect(rect.adjusted(0, 0, -1, -1), theme.colour("sunken"))
        left = rect.left() + PAD
        width = rect.width() - 2 * PAD

        def write(text: str, top: int, size: int, ink: str, room: int, side: Qt.AlignmentFlag = LEFT) -> None:
            font = QFont(self.font())
            font.setPixelSize(size)
            font.setWeight(QFont.Weight.DemiBold if ink == "text" else QFont.Weight.Normal)
            painter.setFont(font)
            painter.setPen(theme.colour(ink))
            painter.drawText(
                QRect(left, top, room, 18),
                side,
                painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room),
            )

        arrow = ("↓ " if self.sort[1] else "↑ ") if self.sort[0] == column.name else ""
        write(arrow + column.name, 6, 13, "text", width - MENU)
        icon("down").paint(painter, QRect(rect.right() - MENU - 5, 8, MENU, MENU))
        write(
            TYPE_NAMES[column.type] + (f" · {column.label}" if column.label and not column.missing else ""),
            24,
            11,
            "muted",
            width,
        )
        if column.missing:
            write(f"{percent(column.missing / self.rows)} missing", 24, 11, "warning", width, RIGHT)
        if column.histogram and (column.distinct != self.rows - column.missing or column.low is not None):
            step = min(width, 140) / max(len(column.histogram), 4)
            tallest = max(column.histogram)
            for number, count in enumerate(column.histogram):
                height = max(22 * count / tallest, 1) if count else 0
                painter.fillRect(
                    QRectF(left + number * step, HEIGHT - 8 - height, step - 1, height), theme.colour("accent")
                )
        elif column.distinct and not column.histogram:  # It was shared without its rows.
            write(column_gist(column, self.rows).capitalize(), 50, 11, "faint", width)
        elif column.missing < self.rows:
            write("All different" if column.distinct else "Mostly different", 50, 11, "faint", width)
        painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        section = self.logicalIndexAt(at)
        from_the_right = self.sectionViewportPosition(section) + self.sectionSize(section) - at.x()
        if (
            section >= 0
            and at.y() < 28
            and 4 < from_the_right < MENU + 10
            and event.button() == Qt.MouseButton.LeftButton
        ):
            self.menu_wanted.emit(section, event.globalPosition().toPoint())
        else:
            super().mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_wanted.emit(self.logicalIndexAt(event.pos()), event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (section := self.logicalIndexAt(event.pos())) >= 0:
            column = self.columns[section]
            if column.type == "integer":  # It may be a postcode, which has no average. The profile knows.
                column = column.changed(total=None)
            QToolTip.showText(
                event.globalPos(),
                tip("\n".join(filter(None, (column.name, column.label, column_gist(column, self.rows))))),
            )
            return True
        return super().viewportEvent(event)
