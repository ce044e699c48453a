"""Steps that choose rows."""

from typing import Literal

from pydantic import Field

from stillroom.core.errors import BadInput
from stillroom.core.wording import counted, named, quoted
from stillroom.tables.records import LINE
from stillroom.tables.sql import ROW
from stillroom.tables.steps.base import BaseStep, ColumnName, ColumnNames, Condition, Scope

MOST_PAIRS = 200_000_000


class Filter(BaseStep):
    kind: Literal["filter"] = "filter"
    menu = "Keep Rows"
    explanation = "Keep the rows where a condition holds."
    condition: Condition = Field(title="Where")

    def title(self) -> str:
        return f"Keep rows where {self.condition}"

    def sql(self, scope: Scope) -> str:
        return f"SELECT * FROM previous WHERE {scope.expression(self.condition)}"


class Deduplicate(BaseStep):
    kind: Literal["deduplicate"] = "deduplicate"
    menu = "Remove Duplicates"
    explanation = "Keep the first of the rows that agree. With none ticked, all columns count."
    columns: ColumnNames = Field([], title="Compare")

    def title(self) -> str:
        return f"Remove duplicates of {named(self.columns, 3)}" if self.columns else "Remove duplicate rows"

    def sql(self, scope: Scope) -> str:
        firsts = f"SELECT min({ROW}) FROM previous GROUP BY {scope.each(self.columns or list(scope.columns))}"
        return f"SELECT * FROM previous WHERE {ROW} IN ({firsts}) ORDER BY {ROW}"


class Sample(BaseStep):
    kind: Literal["sample"] = "sample"
    menu = "Draw Sample"
    explanation = "Pick rows at random. The same seed picks the same rows again."
    makes_table = True
    rows: int = Field(25, ge=1, le=100_000_000, title="Rows")
    by: ColumnNames = Field([], title="In proportion from each")
    seed: int = Field(1, ge=0, le=999_999_999, title="Seed")

    def title(self) -> str:
        return f"Sample {counted(self.rows, 'row')}{f' by {named(self.by, 3)}' if self.by else ''}, seed {self.seed}"

    def sql(self, scope: Scope) -> str:
        # MD5, as DuckDB's own hash and random numbers may change between its releases.
        draw = f"md5('{self.seed}:' || {ROW})"
        group = f"PARTITION BY {scope.each(self.by)}" if self.by else ""
        place = f"(row_number() OVER ({group} ORDER BY {draw}) - 0.5) / count(*) OVER ({group})"
        return f"SELECT * FROM (SELECT * FROM previous ORDER BY {place}, {draw} LIMIT {self.rows}) ORDER BY {ROW}"


class FindDuplicates(BaseStep):
    kind: Literal["find_duplicates"] = "find_duplicates"
    menu = "Find Duplicates"
    explanation = "List rows that agree on some columns and, if you wish, nearly agree on a name."
    makes_table = True
    same: ColumnNames = Field([], title="The same in")
    similar: ColumnName = Field("", title="Nearly the same in")
    likeness: int = Field(90, ge=50, le=100, title="Least likeness (%)")

    def title(self) -> str:
        parts = [f"the same {named(self.same, 3)}"] if self.same else []
        if self.similar:
            parts.append(f"a like {quoted(self.similar)}")
        return f"Find rows with {' and '.join(parts)}"

    def sql(self, scope: Scope) -> str:
        key = f"dense_rank() OVER (ORDER BY {scope.each(self.same)})" if self.same or not self.similar else "1"
        # Letter case, accents, punctuation and the order of words do not make a name different.
        name = "''"
        if self.similar:
            words = rf"regexp_extract_all(lower(strip_accents({scope.column(self.similar)}::VARCHAR)), '[\pL\pN]+')"
            name = f"nullif(array_to_string(list_sort({words}), ' '), '')"
        filled = " AND ".join(f"{scope.column(column)} IS NOT NULL" for column in self.same) or "true"
        keyed = f"SELECT {ROW}, {key} AS key, {name} AS name FROM previous WHERE {filled}"
        sizes = f"SELECT count(DISTINCT name)::DOUBLE AS size FROM ({keyed}) GROUP BY key"
        if (scope.query(f"SELECT sum(size * size) FROM ({sizes})")[0][0] or 0) > MOST_PAIRS:
            raise BadInput(
                "There are too many names to compare each with each. Also tick a column that must be the same."
            )
        group = scope.new_column("duplicate_group")
        line = scope.new_column("source_line")
        return (
            f"WITH keyed AS MATERIALIZED ({keyed}),\n"
            f"names AS (SELECT key, name, min({ROW}) AS first, "
            "count(*) AS n FROM keyed WHERE name IS NOT NULL GROUP BY ALL),\n"
            "alike AS (SELECT a.key, a.name, min(b.first) AS first FROM names a JOIN names b ON a.key = b.key\n"
            f"  AND (a.name = b.name OR jaro_winkler_similarity(a.name, b.name) >= {self.likeness / 100})\n"
            "  GROUP BY a.key, a.name HAVING sum(b.n) > 1),\n"
            f"found AS (SELECT {ROW}, dense_rank() OVER (ORDER BY first) AS number FROM keyed JOIN alike USING "
            "(key, name))\n"
            f"SELECT found.number AS {group}, previous.{LINE} AS {line}, previous.*\n"
            f"FROM previous JOIN found USING ({ROW}) ORDER BY found.number, {ROW}"
        )
