"""Durations in the Data tab."""

from PySide6.QtWidgets import QComboBox

from driving import dialog, drop, press, table_shown, until
from stillroom.ui.data.step_dialog import StepDialog


def cell(data, row, column):
    return data.grid.model.data(data.grid.model.index(row, column))


def test_a_duration_is_shown_corrected_and_made_from_minutes(in_window, write):
    path = write("machine,downtime,repair\nA,104:30:00,90\nB,9:00:00,15\n")

    async def scenario(window):
        drop(window, path)
        data = await table_shown(window, 2)
        assert cell(data, 0, 1) == "104:30:00"
        data.grid.model.setData(data.grid.model.index(1, 1), "9:45")
        await until(lambda: cell(data, 1, 1) == "9:45:00" and not window.jobs.busy)
        next(each for each in data.column_menu("repair").actions() if each.text().startswith("Change Type")).trigger()
        opened = await dialog(window, StepDialog)
        boxes = {each.accessibleName(): each for each in opened.findChildren(QComboBox)}
        boxes["Type"].setCurrentText("Duration")
        boxes["Written as"].setCurrentText("a number of minutes")
        await until(opened.apply.isEnabled)
        press(opened, "Apply")
        await until(lambda: cell(data, 0, 2) == "1:30:00", 20)

    in_window(scenario)
