"""Which columns a few words name, for the studies that need no whole plan."""

from stillroom.questions.graph import PARTLY, build_graph
from stillroom.questions.survey import Field, Schema


class Naming:
    def __init__(self, text: str, schema: Schema, shown: str) -> None:
        self.graph = build_graph(text, schema, None, shown)
        self._schema = schema
        self._shown = shown
        links = self.graph.links
        self._links = dict(zip(self.graph.fields, links.max(axis=0) + 0.01 * links.sum(axis=0), strict=True))

    def best(self, fields: list[Field], least: float = PARTLY) -> Field | None:
        """Among equals, one of the table that is shown, and then the first."""
        found = max(
            fields,
            key=lambda f: self._links.get(f, 0) * (self._links.get(f, 0) >= PARTLY) + 0.005 * (f.table == self._shown),
            default=None,
        )
        return found if found and self._links.get(found, 0) >= least else None

    def amount(self) -> Field | None:
        return self.best([f for f in self.graph.fields if f.is_a_quantity])

    def time(self, table: str) -> Field | None:
        """The date that is named."""
        return self.best([each for each in self._schema.around(table) if each.is_date])

    def group(self, tables: list[str]) -> Field | None:
        """A column of labels. A table stands for the column that names its rows."""
        fields = self._schema.fields
        found = self.best(
            [fields[table, ""] for table in tables]
            + [f for t in tables for f in self._schema.columns(t) if f.column.type == "text"]
        )
        return self._schema.label(found.table) if found and not found.column.name else found

    @property
    def conditions(self) -> list[str]:
        return [mention.text for mention in self.graph.mentions if mention.kind != "text"]
