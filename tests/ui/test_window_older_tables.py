"""Tables that were stored in format 1."""

import shutil

from driving import dialog, drop, press, table_shown, texts, until
from helpers import rows_of
from places import FORMAT_1
from stillroom.data.differences import may_read_otherwise, needs_the_original
from stillroom.tables.records import Reading, ReadOptions
from stillroom.ui.data.receipt import ReceiptDialog
from stillroom.workspace import Workspace


async def test_a_migrated_table_is_marked_until_it_is_read_again(tmp_path):
    workspace = Workspace(shutil.copy(FORMAT_1, tmp_path / "p.stillroom"))
    imports, dataset = workspace.imports, workspace.dataset()
    source = imports.source(dataset)
    assert may_read_otherwise(source) and not needs_the_original(source)
    workbook = source.changed(receipt=source.receipt.changed(file_name="book.xlsx"))
    assert "Only adding book.xlsx again" in needs_the_original(workbook)
    dataset = imports.accept(imports.reread(dataset, source.receipt.options))
    assert not may_read_otherwise(imports.source(dataset))
    await workspace.close()


def test_the_receipt_offers_todays_reading_and_shows_what_changes(in_window, write):
    async def scenario(window):
        drop(window, write("clause,cases\n1.1,1\n1.10,2\n", "findings.csv"))
        await table_shown(window, 2)
        session = window.panes.session
        workspace, imports = session.workspace, session.workspace.imports
        # Format 1 read these clauses as numbers, unasked.
        as_numbers = ReadOptions(readings={"clause": Reading(type="number")})
        dataset = imports.accept(imports.reread(workspace.dataset(), as_numbers))
        source = imports.source(dataset)
        older = source.receipt.changed(options=ReadOptions(), is_of_format_1=True)
        workspace.project.sources.update(source.id, receipt=older)

        ReceiptDialog(session, window, dataset).open()
        receipt = await dialog(window, ReceiptDialog)
        await until(lambda: "1 cell of “clause” would change, such as “1.1” to “1.10”." in texts(receipt))
        press(receipt, "Read Again")
        await until(receipt.apply.isEnabled)
        assert rows_of(workspace, dataset)[2] == [1.1, 2]
        press(receipt, "Apply")
        await until(lambda: rows_of(workspace, dataset)[2] == ["1.10", 2])

    in_window(scenario)
