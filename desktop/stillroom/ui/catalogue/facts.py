"""What holds for a whole table or for the whole project, each as a button that corrects it."""

from calendar import month_name
from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QSizePolicy

from stillroom.core.errors import BadInput
from stillroom.core.wording import quoted
from stillroom.data.catalogues import Catalogues
from stillroom.queries.inferring.corrections import may_be_a_weight
from stillroom.queries.kinds import KINDS
from stillroom.queries.printing import name_text
from stillroom.ui.catalogue.correcting import Correcting
from stillroom.ui.catalogue.rows import picks_among
from stillroom.ui.catalogue.sheet import Pick, fill_menu
from stillroom.ui.widgets import ask_for_text, column, label, picture, row, tip

MARGIN = 9


class Fact(QPushButton):
    """A tile with a caption and a value. Pressing it opens the choices."""

    def __init__(self, name: str, hint: str, picks: Callable[[], list[Pick]]) -> None:
        super().__init__(autoDefault=False)
        self.value = ""
        self._hint = hint
        self._shown = label(role="strong", wrap=False)
        caption = label(name, "small", wrap=False)
        for text in (caption, self._shown):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        arrow = picture("down", 12)
        arrow.setAlignment(Qt.AlignmentFlag.AlignCenter)
        value = row(gap=2)
        value.addWidget(self._shown, 1)
        value.addWidget(arrow)
        self.setLayout(column(caption, value, gap=2, margin=MARGIN))
        self.setFixedHeight(56)
        self.setAccessibleName(name)
        menu = QMenu(self)
        menu.aboutToShow.connect(lambda: fill_menu(menu, picks()))
        self.setMenu(menu)

    def show_value(self, value: str) -> None:
        self.value = value
        self.setAccessibleDescription(value)
        self.setToolTip(tip(f"{value}\n{self._hint}"))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        room = self.width() - 2 * MARGIN - 14
        self._shown.setText(self._shown.fontMetrics().elidedText(self.value, Qt.TextElideMode.ElideRight, room))


class Facts(QFrame):
    _correcting: Correcting

    def __init__(self) -> None:
        super().__init__()
        self.row = Fact("Each row is", "What a question counts when it names no other thing.", self._row_picks)
        self.date = Fact("Main date", "What “in 2024” and “by month” go by.", self._date_picks)
        self.amount = Fact("Main amount", "What “top” and “best” go by.", self._amount_picks)
        self.weight = Fact("Weight", "How many each row stands for, as in a survey.", self._weight_picks)
        self.fiscal = Fact("Fiscal year starts", "For every table.", self._fiscal_picks)
        self.reporting = Fact(
            "Reporting date", "“Last month” is counted from this day, in every table.", self._reporting_picks
        )
        self.setLayout(row(self.row, self.date, self.amount, self.weight, self.fiscal, self.reporting))

    def show_table(self, correcting: Correcting) -> None:
        self._correcting = correcting
        table = correcting.table
        day = correcting.catalogue.reporting_date
        self.row.show_value(table.row)
        self.date.show_value(self._dates()[table.main_date])
        self.amount.show_value(table.main_amount or "None")
        self.weight.show_value(table.weight or "None")
        self.fiscal.show_value(month_name[correcting.catalogue.fiscal_start])
        self.reporting.show_value(f"{day.day} {day:%b %Y}")

    def _row_picks(self) -> list[Pick]:
        correcting = self._correcting
        table = correcting.table

        def rename() -> None:
            ask_for_text(
                correcting.parent,
                f"What One Row of {quoted(table.name)} Is",
                table.row,
                lambda text: correcting.set_table(row=text.strip() or "row"),
                about="In the singular, such as “order line” or “customer”.",
            )

        def add_words() -> None:
            correcting.ask_for_words(table.row, table.row_words, lambda words: correcting.set_table(row_words=words))

        return [Pick("Rename…", rename), Pick("Other Words…", add_words)]

    def _dates(self) -> dict[str, str]:
        """Map each line that may be the main date to its title."""
        table = self._correcting.table
        dates = {name_text(each.name): each.name for each in table.columns if KINDS[each.type] == "date"}
        if table.main_date:
            dates.setdefault(table.main_date, table.main_date)
        return dates | {"": "None"}

    def _date_picks(self) -> list[Pick]:
        correcting = self._correcting
        main_date = correcting.table.main_date

        def take(line: str) -> None:
            correcting.set_table(main_date=line.strip())

        about = 'Name the columns of the year, month and day, as in date("Yr Sold", "Mo Sold").'
        from_parts = partial(ask_for_text, correcting.parent, "A Date from Its Parts", main_date, take, about=about)
        return [*picks_among(self._dates(), main_date, take), Pick("From Its Parts…", from_parts)]

    def _amount_picks(self) -> list[Pick]:
        correcting = self._correcting
        table = correcting.table
        names = [each.name for each in table.measures] + [each.name for each in table.columns if each.summary]
        options = {name: name for name in names} | {"": "None"}
        return picks_among(options, table.main_amount, lambda name: correcting.set_table(main_amount=name))

    def _weight_picks(self) -> list[Pick]:
        correcting = self._correcting
        table = correcting.table
        options = {"": "None"} | {each.name: each.name for each in table.columns if may_be_a_weight(each)}
        return picks_among(options, table.weight, lambda name: correcting.set_table(weight=name))

    def _fiscal_picks(self) -> list[Pick]:
        correcting = self._correcting
        return [
            Pick(
                month_name[month],
                partial(correcting.make, partial(Catalogues.set_fiscal_start, month=month)),
                month == correcting.catalogue.fiscal_start,
            )
            for month in range(1, 13)
        ]

    def _reporting_picks(self) -> list[Pick]:
        correcting = self._correcting

        def move(day: date | None) -> None:
            correcting.make(lambda catalogues: catalogues.set_reporting_date(day))

        def typed(text: str) -> None:
            correcting.make(lambda catalogues: catalogues.set_reporting_date(_day(text)))

        present = correcting.catalogue.reporting_date.isoformat()
        ask = partial(
            ask_for_text, correcting.parent, "Reporting Date", present, typed, about="Write it as 2024-12-31."
        )
        return [
            Pick("Follow the Data", partial(move, None)),
            Pick("Today", partial(move, date.today())),
            Pick("Another Day…", ask),
        ]


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise BadInput(f"{quoted(text)} is not a date. Write it as 2024-12-31.") from None
