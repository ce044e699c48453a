"""The visible sheets of a workbook, as delimited text, with what their formats and formulas say."""

import csv
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from stillroom.core.clock import duration_text
from stillroom.core.errors import BadInput
from stillroom.core.wording import counted, listed, quoted
from stillroom.tables.reading import limits
from stillroom.tables.reading.workbook_grid import Grid, column_letters
from stillroom.tables.reading.workbook_merges import Merge, fill_merged
from stillroom.tables.reading.workbook_totals import clear_totals_beside_rows, find_totals, headings_of_totals
from stillroom.tables.reading.workbook_units import write_units
from stillroom.tables.reading.workbook_xml import Markings, Package
from stillroom.tables.reading.written import WRITTEN, Found, cell_text, named_parts, new_file, unpacked_size
from stillroom.tables.records import ReadOptions

UNSAVED = "#UNSAVED!"
"""Written as an error is, so that the receipt lists these cells too."""
ALL_LINES = range(1, 2**31)


def read_workbook(path: Path, folder: Path) -> Found:
    parts = []
    passed_over = []
    try:
        for name, grid, merges, markings in _sheets(path):
            if len(grid.rows) > 1:
                parts.append((f"{path.stem} {name}", *_as_text(grid, merges, markings, folder)))
            elif markings.unsaved:
                passed_over.append(f"The sheet {quoted(name)} has no rows, and {_no_results(markings.unsaved)}")
    except CalamineError as error:
        raise BadInput(f"{path.name} is not a workbook that can be opened: {error}.") from error
    if passed_over and not parts:
        raise BadInput(f"{path.name} cannot be read. {passed_over[0]}")
    if not parts:
        raise BadInput(f"{path.name} has no rows: each visible sheet is empty, or holds only column names.")
    parts = [(name, text, options.changed(notes=options.notes + passed_over)) for name, text, options in parts]
    return named_parts(path, parts)


def _sheets(path: Path) -> Iterator[tuple[str, Grid, list[Merge], Markings]]:
    with ExitStack() as stack:
        archive = stack.enter_context(zipfile.ZipFile(path)) if zipfile.is_zipfile(path) else None
        size = unpacked_size(archive) if archive else path.stat().st_size
        limits.check_size(f"{path.name}, unpacked,", size, limits.MOST_BYTES_IN_MEMORY)
        book = stack.enter_context(CalamineWorkbook.from_filelike(stack.enter_context(path.open("rb"))))
        package = Package(archive) if archive else None
        for about in book.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet:
                continue
            markings, closed = package.read(about.name) if package else (Markings(), None)
            sheet, merges = _loaded(CalamineWorkbook.from_filelike(closed.file) if closed else book, about.name)
            grid = _grid(sheet, closed.lines, closed.columns) if closed else _grid(sheet, ALL_LINES, ALL_LINES)
            del sheet
            yield about.name, grid, merges, markings


def _grid(sheet: CalamineSheet, lines: Sequence[int], columns: Sequence[int]) -> Grid:
    if not sheet.start or not sheet.end:
        return Grid({}, {})
    margin = [""] * sheet.start[1]
    rows: Iterator[tuple[int, list[Any]]] = zip(lines, sheet.iter_rows(preserve_errors=True), strict=False)
    return Grid(
        {
            line: margin + row if margin else row
            for line, row in rows
            if row and (row[0] != "" or row.count("") < len(row))
        },
        {column: place for place, column in enumerate(columns[: sheet.end[1] + 1])},
    )


def _loaded(book: CalamineWorkbook, name: str) -> tuple[CalamineSheet, list[Merge]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # In .ods.
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, [Merge(range(top + 1, foot + 2), left + 1) for (top, left), (foot, _) in sheet.merged_cell_ranges]


def _as_text(grid: Grid, merges: list[Merge], markings: Markings, folder: Path) -> tuple[Path, ReadOptions]:
    for line, column in markings.unsaved:
        grid.put(line, column, UNSAVED)
    strays = grid.drop_strays()
    grid.close_up()
    totals = find_totals(grid, markings.formulas)
    beside = clear_totals_beside_rows(grid, totals, markings.formulas)
    lines = totals.keys() - {line for line, _ in beside}
    not_rows = dict.fromkeys(sorted(lines), "a total by formula")
    not_rows |= dict.fromkeys(headings_of_totals(grid, lines), "the heading of totals")
    amounts = fill_merged(grid, merges, markings.units)
    write_units(grid, markings.units)
    path, errors = _write(grid, folder)

    notes = _hidden_notes(grid, markings, not_rows)
    if strays:
        notes.append(f"Lone cells far from the table are left out: {_cells(strays)}.")
    if beside:
        notes.append(f"Totals by formula that stand beside the rows of another table are left out: {_cells(beside)}.")
    if amounts:
        notes.append(f"A number merged over several lines counts once, on the first of them ({_columns(amounts)}).")
    for error, places in errors.items():
        if kept := [(line, column) for line, column in places if line not in not_rows]:
            notes.append(f"The error {error} stands in {counted(len(kept), 'cell')} of the sheet: {_cells(kept)}.")
    if unsaved := [(line, column) for line, column in markings.unsaved if line not in not_rows]:
        notes.append(f"The sheet {_no_results(unsaved)}")
    return path, WRITTEN.changed(not_rows=not_rows, notes=notes)


def _no_results(unsaved: list[tuple[int, int]]) -> str:
    return (
        f"holds no result for {counted(len(unsaved), 'formula')}: {_cells(unsaved)}. "
        "Open the workbook in a spreadsheet program, have it recalculate, save it, and add it again."
    )


def _hidden_notes(grid: Grid, markings: Markings, not_rows: dict[int, str]) -> list[str]:
    notes = []
    if lines := [f"{line:,}" for line in markings.hidden_lines if line in grid.rows and line not in not_rows]:
        notes.append(
            f"The sheet hides or filters out {counted(len(lines), 'line')} ({listed(lines)}). "
            "Hidden rows are read like the others, and count in every total."
        )
    if columns := [each for each in sorted(grid.used_columns) if any(each in run for run in markings.hidden_columns)]:
        notes.append(f"The sheet hides {_columns(columns)}. Hidden columns are read like the others.")
    return notes


def _cells(places: list[tuple[int, int]]) -> str:
    return listed(f"{column_letters(column)}{line}" for line, column in places)


def _columns(columns: list[int]) -> str:
    return f"{'column' if len(columns) == 1 else 'columns'} {listed(map(column_letters, columns))}"


def _write(grid: Grid, folder: Path) -> tuple[Path, dict[str, list[tuple[int, int]]]]:
    """Each line of the text is that line of the sheet. Returns the text, and where each error stands."""
    errors = defaultdict(list)

    def text(cell: Any, line: int, column: int) -> str:
        if type(cell) is CellError:
            errors[cell.value].append((line, column))
            return cell.value
        return _hours(cell) if type(cell) is timedelta else cell_text(cell)

    path = new_file(folder)
    columns = list(grid.places)
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        written = 0
        for line, row in grid.rows.items():
            if line > written + 1:
                file.write("\r\n" * (line - written - 1))
            cells = zip(row, columns, strict=True)
            writer.writerow([cell if type(cell) is str else text(cell, line, column) for cell, column in cells])
            written = line
    return path, errors


def _hours(duration: timedelta) -> str:
    """Less than a day has its sign, so that it is not taken for a time of day."""
    sign = "+" if timedelta() <= duration < timedelta(days=1) else ""
    return sign + duration_text(duration.total_seconds())
