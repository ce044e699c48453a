"""A report as an Excel workbook: the findings, then the rows behind each."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from stillroom.core.facts import CheckFacts
from stillroom.core.runs import Model
from stillroom.explore.questions import Questions
from stillroom.export.report import Item, finding_of, title_of
from stillroom.project.project import Project
from stillroom.tables.export import write_workbook

Sheet = tuple[str, list[str], Any]
"""A name, the column headings and the rows."""


def write_report_workbook(project: Project, questions: Callable[[], Questions], items: list[Item], path: Path) -> None:
    write_workbook(_sheets(project, questions, items), path)


def _sheets(project: Project, questions: Callable[[], Questions], items: list[Item]) -> Iterator[Sheet]:
    yield "Findings", ["Title", "Finding"], [(title_of(project, item), finding_of(item)) for item in items]
    for item in items:
        if isinstance(item, Model):
            yield from _model_sheets(project, item)
        elif item.reply and (outcome := item.reply.outcome) and outcome.rows:
            table = pq.read_table(questions().written(outcome, full_titles=True))
            rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
            yield title_of(project, item), table.column_names, rows


def _model_sheets(project: Project, model: Model) -> Iterator[Sheet]:
    experiments = [
        (experiment.name, experiment.score, experiment.weight, experiment.settings)
        for visit in project.standing_visits(model.run)
        for experiment in project.experiments.of(visit.id)
    ]
    yield "Experiments", ["Model", "Score", "Weight", "Settings"], experiments
    yield "Reliance", ["Column", "Share"], project.visits[model.visit].facts_as(CheckFacts).reliance.items()
