"""The report as a notebook, with its data beside it. It blocks."""

import json
import shutil
from contextlib import ExitStack
from pathlib import Path

from stillroom.core.chart import Chart
from stillroom.core.chats import Outcome, outputs_of
from stillroom.core.formatting import written
from stillroom.core.outputs import writing_output
from stillroom.core.pages import Block, Grid
from stillroom.core.runs import STAGE_NAMES, Model, Output
from stillroom.core.tiles import Tile
from stillroom.data.tables import Tables
from stillroom.explore.questions import Questions
from stillroom.export.notebook import Notebook
from stillroom.project.project import Project
from stillroom.stages.recovery import TABLE_FILE
from stillroom.stages.replay import replayable


class NotebookWriter:
    def __init__(self, project: Project, tables: Tables, questions: Questions, title: str, out: Path) -> None:
        self._project = project
        self._tables = tables
        self._questions = questions
        self._out = out
        self.book = Notebook(title)
        self._data_files: dict[Path, Path] = {}
        """Each file that the notebook expects beside it, with the rows to put there."""

    def add(self, tile: Tile, block: Block, outcome: Outcome | None, has_figures: bool) -> None:
        """A query comes as SQL and a model as its cells. Any other table comes as it is."""
        lines = [block.warning, block.text, *block.points, *block.small]
        if headline := block.headline:
            lines[1:1] = [f"{written(headline.value, headline.format)} {headline.label}", headline.comparison]
        self.book.heading(block.title or "Note", 2, *filter(None, lines))
        versions = [self._project.versions[id] for id in outcome.versions] if outcome else []
        if tile.model and has_figures:
            self._add_model(self._project.models[tile.model])
        elif outcome and outcome.line and not outcome.findings and all(map(self._project.has_rows, versions)):
            files = {self._project.datasets[each.table].name: Path(self._beside(each.id)) for each in versions}
            sql = self._questions.sql_of(outcome.line, files)
            self.book.code(f"import duckdb\n\ndisplay(duckdb.sql({sql!r}).df())", outputs_of(outcome))
        else:
            for place, grid in enumerate(block.grids):
                self._add_grid(grid, [] if place else block.charts)

    def write(self) -> list[Path]:
        """The notebook and its data files take their places only once all of them are written."""
        sources = self._tables.source_files()
        with ExitStack() as outputs:
            self.book.write(outputs.enter_context(writing_output(self._out, sources)))
            for path, rows in self._data_files.items():
                shutil.copyfile(rows, outputs.enter_context(writing_output(path, sources)))
        return [self._out, *self._data_files]

    def _beside(self, version: int) -> str:
        path = self._out.with_name(f"{self._out.stem} data {version}.parquet")
        self._data_files[path] = self._tables.rows(self._project.versions[version])
        return path.name

    def _add_model(self, model: Model) -> None:
        project = self._project
        if project.runs[model.run].is_outline:
            return  # It came without its cells.
        name = self._beside(project.runs[model.run].framing.version)
        visit = None
        for cell in replayable(project, model):
            if not visit or visit.id != cell.visit:
                visit = project.visits[cell.visit]
                self.book.heading(STAGE_NAMES[visit.stage], 3, visit.summary)
            self.book.code(cell.code.replace(repr(TABLE_FILE), repr(name)), cell.outputs)
        self.book.code("evaluation.figures", [])

    def _add_grid(self, grid: Grid, charts: list[Chart]) -> None:
        if grid.apa:
            self.book.heading(grid.apa.title, 3, *filter(None, [grid.note]))
        columns = [" ".join(filter(None, parts)) for parts in zip(*grid.headings, strict=True)]
        rows = json.dumps(grid.rows, ensure_ascii=False, default=str)
        code = f"import json\n\nimport pandas\n\ndisplay(pandas.DataFrame(json.loads({rows!r}), columns={columns!r}))"
        drawn = [Output(kind="chart", chart=chart) for chart in charts]
        self.book.code(code, [*drawn, Output(kind="table", columns=columns, rows=grid.rows)])
