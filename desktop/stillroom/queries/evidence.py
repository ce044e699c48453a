"""The queries that one answer runs. All of them count towards what it read and whom it describes."""

from dataclasses import dataclass, field

from stillroom.core.provenance import Provenance
from stillroom.core.query import Query
from stillroom.queries.provenance import Versions, is_large, read_by, smallest_group_of
from stillroom.queries.running import MOST_ROWS, Result, Runner


@dataclass
class Evidence:
    runner: Runner
    versions: Versions
    results: list[Result] = field(default_factory=list)

    def run(self, query: Query, most: int = MOST_ROWS) -> Result:
        self.results.append(self.runner.run(query, most))
        return self.results[-1]

    @property
    def is_cheap(self) -> bool:
        """Whether the tables are small enough for another query, where it only adds to the answer."""
        return not any(is_large(result.read, self.versions) for result in self.results)

    def provenance(self) -> Provenance:
        read = [pair for result in self.results for pair in result.read]
        if any(result.query.kind == "list" for result in self.results):
            return read_by(read, self.versions)
        smallest = min(smallest_group_of(result, self.runner, self.versions) for result in self.results)
        return read_by(read, self.versions, smallest)
