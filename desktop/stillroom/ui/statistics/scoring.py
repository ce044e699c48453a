"""The way from a reliability result to the step that scores its scale."""

from typing import Any

from PySide6.QtWidgets import QWidget

from stillroom.core.digits import in_full
from stillroom.core.errors import BadInput
from stillroom.core.wording import named, unused_name
from stillroom.statistics.forms import FORMS
from stillroom.statistics.options import Options
from stillroom.tables.steps import ScaleScore
from stillroom.ui.data.step_dialog import open_step
from stillroom.ui.statistics.analysing import Analysing
from stillroom.ui.widgets import button, row

ANALYSIS = "reliability"


class ScoreOffer(QWidget):
    """It shows only for that analysis."""

    def __init__(self, analysing: Analysing) -> None:
        super().__init__()
        self._analysing = analysing
        hint = "Add the mean or sum of these items to the table"
        self.setLayout(row(button(f"{ScaleScore.menu}…", self._open, hint=hint), None))
        analysing.changed.connect(self._follow)
        self.hide()

    def _follow(self) -> None:
        self.setVisible(self._analysing.study.analysis == ANALYSIS)

    def _open(self) -> None:
        session = self._analysing.session
        session.show_table(self._analysing.table_id, "Statistics")
        assert session.version
        try:
            open_step(session, self.window(), ScaleScore, self._fields(session.version.names))
        except BadInput as error:
            session.jobs.failed.emit(str(error))

    def _fields(self, columns: list[str]) -> dict[str, Any]:
        study = self._analysing.study
        items = [self._analysing.offer.variable(line).name for line in study.variables["columns"]]
        if others := [item for item in items if item not in columns]:
            raise BadInput(f"A score is made from the table’s own columns. Add {named(others)} to it first.")
        options = Options(FORMS[ANALYSIS], study.options)
        lowest, highest = options.number("lowest"), options.number("highest")
        return {
            "name": unused_name("score", columns),
            "items": items,
            "reversed": options.texts("reversed"),
            "answers": f"{in_full(lowest)} to {in_full(highest)}" if lowest < highest else "",
        }
