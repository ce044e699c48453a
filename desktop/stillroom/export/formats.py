"""The formats that a page is saved in, and how much each of them holds."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from stillroom.core.errors import BadInput
from stillroom.core.pages import Grid, Page
from stillroom.core.wording import quoted


def _cells_in(grids: list[Grid]) -> int:
    return sum(len(grid.rows) * len(grid.formats) for grid in grids)


@dataclass(frozen=True)
class Writer:
    kind: str
    module: str
    """It has `write(page, path)`. It is imported on first use, as its libraries are slow to load."""
    most_cells: int
    """In all of a page's tables together."""

    def __call__(self, page: Page, path: Path) -> None:
        from stillroom.export.cleaning import cleaned  # It loads numpy.

        blocks = [*page.blocks, *page.closing]
        cells = sum(_cells_in(block.grids) for block in blocks)
        if cells > self.most_cells:
            largest = max(blocks, key=lambda block: _cells_in(block.grids))
            raise BadInput(
                f"This report’s tables have {cells:,} cells, and the limit for {self.kind} is {self.most_cells:,}. "
                f"The largest is {quoted(largest.title)}. Narrow it, or save its rows as a CSV file."
            )
        import_module(f"stillroom.export.{self.module}").write(cleaned(page), path)


WRITERS = {
    ".pdf": Writer("PDF", "pdf", 500_000),
    ".pptx": Writer("PowerPoint", "slides", 20_000),
    ".docx": Writer("Word", "word", 250_000),
    ".xlsx": Writer("Excel", "workbook", 10_000_000),
    ".html": Writer("HTML", "web", 1_000_000),
}
KINDS = {
    "PDF": ".pdf",
    "PowerPoint": ".pptx",
    "Word": ".docx",
    "Excel workbook": ".xlsx",
    "Web page": ".html",
    "Jupyter notebook": ".ipynb",
}
"""What a report can be saved as. A notebook is made from the project, and the others from a page."""
