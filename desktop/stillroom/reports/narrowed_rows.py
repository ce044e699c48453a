"""Studies read whole tables. This shows them only the rows that the report's slicers keep."""

import hashlib
from dataclasses import replace
from pathlib import Path

from stillroom.core.disk import writing_scratch
from stillroom.core.errors import BadInput
from stillroom.core.query import Item, Name, Query, query_of
from stillroom.explore.questions import Questions
from stillroom.project.records import Version
from stillroom.queries.provenance import read_by
from stillroom.queries.resolving import resolve
from stillroom.queries.running import Runner
from stillroom.reports.scope import with_conditions


class NarrowedQuestions(Questions):
    def __init__(self, questions: Questions, table: str, conditions: list[str], scratch: Path) -> None:
        """It blocks while it writes the rows. Raises BadInput if none is left."""
        super().__init__(questions._project, questions._tables, questions._catalogues)
        versions = questions.versions()
        runner = questions.runner_on(versions)
        columns = tuple(Item(Name(name, table), name) for name in versions[table].names)
        query = query_of(resolve(with_conditions(Query("list", columns, table), conditions), runner.catalogue))
        if not runner.run(replace(query, limit=1)).rows:
            raise BadInput("No row is left by the slicers and the period.")
        compiled = runner.compiled(query)
        sql = runner.whole(compiled)
        self.read = read_by(compiled.columns, versions)
        self._table = table
        self._rows = scratch / f"narrowed {hashlib.sha256(sql.encode()).hexdigest()[:32]}.parquet"
        if not self._rows.exists():
            with writing_scratch():
                runner.engine.write(sql, self._rows)

    def runner_on(self, versions: dict[str, Version]) -> Runner:
        runner = super().runner_on(versions)
        return replace(runner, files=runner.files | {self._table: self._rows})
