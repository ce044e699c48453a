"""The table that a study is of, with what it takes to query it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pyarrow as pa

from stillroom.core.errors import BadInput
from stillroom.core.provenance import Provenance
from stillroom.core.query import Expression, Name
from stillroom.core.wording import quoted
from stillroom.explore.questions import Questions
from stillroom.queries.formats import formatted
from stillroom.queries.parsing import WrongLine
from stillroom.queries.provenance import read_by
from stillroom.queries.resolving import resolve_line
from stillroom.queries.titles import title_of


@dataclass
class StudyTable:
    """The table that a study makes, such as the rows with their segments."""

    name: str
    rows: pa.Table
    read: Provenance


Keep = Callable[[StudyTable], str]
"""It takes a study's table, and returns the name under which it is kept, or none if it is not."""


class Subject:
    def __init__(self, questions: Questions, table: str) -> None:
        """Raises BadInput if the table is gone."""
        self.versions = questions.versions()
        if table not in self.versions:
            raise BadInput(f"That needs {quoted(table)}, which is no longer there.")
        self.table = table
        self.version = self.versions[table]
        self.runner = questions.runner_on(self.versions)
        self.catalogue = self.runner.catalogue
        self.meaning = self.catalogue.table(table)

    def expression(self, line: str) -> Expression:
        try:
            return resolve_line(line, self.catalogue, self.table)
        except WrongLine as error:
            raise BadInput(error.problem) from error  # The analyst never saw the line, so a place in it says nothing.

    def title(self, node: Expression) -> str:
        return node.name if isinstance(node, Name) else title_of(node, self.catalogue)

    def shown(self, number: float, figure: Expression) -> str:
        return formatted(number, figure, self.catalogue)

    def read(self, columns: Iterable[tuple[str, str]], smallest_group: int = 0) -> Provenance:
        return read_by(columns, self.versions, smallest_group)
