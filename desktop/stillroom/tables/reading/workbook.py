"""The visible sheets of a workbook, as delimited text."""

import zipfile
from pathlib import Path

from stillroom.core.errors import BadInput
from stillroom.tables.reading import limits
from stillroom.tables.reading.written import WRITTEN, Found, named_parts, unpacked_size, write_rows


def read_workbook(path: Path, folder: Path) -> Found:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = unpacked_size(archive)
    limits.check_size(f"{path.name}, unpacked,", size, limits.MOST_BYTES_IN_MEMORY)
    parts = []
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            for about in book.sheets_metadata:
                if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
                    rows = book.get_sheet_by_name(about.name, load_merged_cells=False).to_python(skip_empty_area=False)
                    if sum(any(cell != "" for cell in row) for row in rows) > 1:
                        parts.append((f"{path.stem} {about.name}", write_rows(rows, folder), WRITTEN))
    except CalamineError as error:
        raise BadInput(f"{path.name} is not a workbook that can be opened: {error}.") from error
    if not parts:
        raise BadInput(f"{path.name} has no rows: each visible sheet is empty, or holds only column names.")
    return named_parts(path, parts)
