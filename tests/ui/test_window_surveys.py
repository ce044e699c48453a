"""A labelled scale in the grid and the catalogue."""

import pandas as pd
import pyreadstat
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from test_window_data import cell
from test_window_queries import catalogue_tab, open_cell, shows

from driving import drop, table_shown, until


def test_a_scale_sorts_in_its_order_and_shows_its_codes(in_window, tmp_path):
    labels = {1: "Tin", 2: "Bronze", 3: "Gold", 9: "No answer"}
    frame = pd.DataFrame({"medal": [3, 9, 1, 2], "n": [1, 2, 3, 4]})
    pyreadstat.write_sav(frame, str(tmp_path / "games.sav"), variable_value_labels={"medal": labels})

    async def scenario(window):
        drop(window, tmp_path / "games.sav")
        data = await table_shown(window, 4)
        for order in (["Tin", "Bronze", "Gold", "No answer"], ["Gold", "Bronze", "Tin", "No answer"]):
            heading = data.grid.main.horizontalHeader().viewport()
            QTest.mouseClick(heading, Qt.MouseButton.LeftButton, pos=QPoint(30, 50))
            await until(lambda order=order: [cell(data, row, 0) for row in range(4)] == order)
        sheet = (await catalogue_tab(window)).sheets["Columns"]
        await shows(sheet, "medal", "Values", "Tin (1) < Bronze (2) < Gold (3) < No answer")
        open_cell(sheet, "medal", "Summary", "Average")
        await shows(sheet, "medal", "Summary", "Average of its codes")

    in_window(scenario)
