"""Steps that read a second table, which their SQL calls `other`."""

from typing import Literal

from pydantic import Field

from stillroom.core.errors import BadInput
from stillroom.core.wording import counted, matching_name, named, unused_name
from stillroom.tables.records import LINE, NUMERIC, TEMPORAL
from stillroom.tables.sql import ROW, as_text_sql, name_sql, text_sql
from stillroom.tables.steps.base import BaseStep, KeyPairs, OtherTable, Scope

MOST_JOINED_ROWS = 200_000_000


def comparable(scope: Scope, here: str, there: str) -> tuple[str, str]:
    """Both columns, as text unless their types compare: DuckDB would read the code 007 as the number 7."""
    assert scope.other
    ours, theirs = f"previous.{scope.column(here)}", f"other.{scope.other.column(there)}"
    if _types_compare(scope, here, there):
        return ours, theirs
    return as_text_sql(ours, scope.type(here)), as_text_sql(theirs, scope.other.type(there))


def _types_compare(scope: Scope, here: str, there: str) -> bool:
    assert scope.other
    types = {scope.type(here), scope.other.type(there)}
    return len(types) == 1 or types in (set(NUMERIC), set(TEMPORAL))


def _shared(scope: Scope) -> dict[str, str]:
    """Columns here, with their namesakes there."""
    assert scope.other
    matches = {here: matching_name(here, list(scope.other.columns)) for here in scope.columns}
    return {here: there for here, there in matches.items() if there is not None}


class TwoTables(BaseStep):
    other: OtherTable = Field(title="Other table")
    """One version of that table, which never changes."""


class Append(TwoTables):
    kind: Literal["append"] = "append"
    menu = "Append Table"
    explanation = "Put another table’s rows below these. Columns are matched by name."

    def title(self) -> str:
        return "Append another table"

    def sql(self, scope: Scope) -> str:
        assert scope.other
        shared = _shared(scope)
        pairs = {here: comparable(scope, here, there) for here, there in shared.items()}
        top = [f"{pairs[c][0] if c in pairs else name_sql(c)} AS {name_sql(c)}" for c in scope.columns]
        bottom = [f"{pair[1]} AS {name_sql(here)}" for here, pair in pairs.items()]
        bottom += [name_sql(there) for there in scope.other.columns if there not in shared.values()]
        return (
            f"SELECT {', '.join(top)}, {LINE} FROM previous\n"
            f"UNION ALL BY NAME SELECT {', '.join(bottom)}, {LINE} FROM other"
        )

    def effects(self, scope: Scope) -> list[str]:
        assert scope.other
        shared = _shared(scope)
        lone = [c for c in scope.columns if c not in shared] + [
            c for c in scope.other.columns if c not in shared.values()
        ]
        mixed = [here for here, there in shared.items() if not _types_compare(scope, here, there)]
        notes = [f"Only one of the tables has {named(lone)}; the other’s rows get gaps there."] if lone else []
        if mixed:
            notes.append(f"The tables differ on the type of {named(mixed)}, so the result is text.")
        return notes


class Keyed(TwoTables):
    keys: KeyPairs = Field(title="Match rows on")

    def _pairs(self, scope: Scope) -> list[tuple[str, str]]:
        if not self.keys:
            raise BadInput("Choose the columns that identify a row in both tables.")
        return [comparable(scope, here, there) for here, there in self.keys]

    def _on(self, scope: Scope) -> str:
        return " AND ".join(f"{here} = {there}" for here, there in self._pairs(scope))

    def _matches(self, scope: Scope) -> tuple[int, int, int, int]:
        """Rows here with no match, rows there with none, rows here with several, and matching pairs."""
        here, there = (", ".join(side) for side in zip(*self._pairs(scope), strict=True))
        on = " AND ".join(f"a.k{i} = b.k{i}" for i in range(len(self.keys)))
        names = ", ".join(f"k{i}" for i in range(len(self.keys)))
        return scope.query(
            "SELECT coalesce(sum(a.n) FILTER (b.n IS NULL), 0), coalesce(sum(b.n) FILTER (a.n IS NULL), 0), "
            "coalesce(sum(a.n) FILTER (b.n > 1), 0), coalesce(sum(a.n * b.n), 0) "
            f"FROM (SELECT {here}, count(*) FROM previous GROUP BY ALL) a({names}, n) "
            f"FULL JOIN (SELECT {there}, count(*) FROM other GROUP BY ALL) b({names}, n) ON {on}"
        )[0]


class Join(Keyed):
    kind: Literal["join"] = "join"
    menu = "Join Table"
    explanation = "Bring in another table’s columns, matching rows by a key."
    keep: Literal["all rows here", "matching rows only"] = Field("all rows here", title="Keep")

    def title(self) -> str:
        return f"Join on {named(here for here, _ in self.keys)}"

    def sql(self, scope: Scope) -> str:
        assert scope.other
        if (pairs := self._matches(scope)[3]) > MOST_JOINED_ROWS:
            raise BadInput(f"This key repeats in both tables, and would make {pairs:,} rows. Choose another key.")
        taken = list(scope.columns)
        columns = ["previous.*"]
        for there in scope.other.columns:
            if there not in (key for _, key in self.keys):
                taken.append(unused_name(there, taken))
                columns.append(f"other.{name_sql(there)} AS {name_sql(taken[-1])}")
        how = "LEFT JOIN" if self.keep == "all rows here" else "JOIN"
        return (
            f"SELECT {', '.join(columns)}\nFROM previous {how} other ON {self._on(scope)} ORDER BY previous.{ROW}, "
            f"other.{ROW}"
        )

    def effects(self, scope: Scope) -> list[str]:
        lone_here, lone_there, multiplied, _ = self._matches(scope)
        notes = [f"Without a match: {counted(lone_here, 'row')} here, {lone_there:,} there."]
        if multiplied:
            repeated = counted(multiplied, "row")
            notes.append(f"Repeated, as the key has several matches: {repeated}. Totals will count them again.")
        return notes


class Reconcile(Keyed):
    kind: Literal["reconcile"] = "reconcile"
    menu = "Reconcile with Table"
    explanation = "List the rows that are only here, only there, or changed."
    makes_table = reshapes = True

    def title(self) -> str:
        return f"Reconcile on {named(here for here, _ in self.keys)}"

    def sql(self, scope: Scope) -> str:
        pairs = self._pairs(scope)
        keys = [here for here, _ in self.keys]
        compared = {here: comparable(scope, here, there) for here, there in _shared(scope).items() if here not in keys}
        differing = [
            f"CASE WHEN {a} IS DISTINCT FROM {b} THEN {text_sql(name)} END" for name, (a, b) in compared.items()
        ]
        changes = f"nullif(concat_ws(', ', {', '.join(differing) or 'NULL'}), '')"
        status = (
            f"CASE WHEN other.{ROW} IS NULL THEN 'only here' WHEN previous.{ROW} IS NULL THEN 'only there' ELSE "
            "'changed' END"
        )
        columns = [f"coalesce({a}, {b}) AS {name_sql(key)}" for key, (a, b) in zip(keys, pairs, strict=True)]
        columns += [f"{status} AS {name_sql(unused_name('status', keys))}"]
        columns += [f"CASE WHEN {status} = 'changed' THEN {changes} END AS {name_sql(unused_name('changed', keys))}"]
        for name, (a, b) in compared.items():
            columns += [f"{a} AS {name_sql(f'{name} here')}", f"{b} AS {name_sql(f'{name} there')}"]

        # A key that repeats is paired off in order, so a payment made twice shows as one too many.
        def numbered(table: str, side: int) -> str:
            key = ", ".join(pair[side] for pair in pairs)
            return f"(SELECT *, row_number() OVER (PARTITION BY {key} ORDER BY {ROW}) AS __nth FROM {table}) {table}"

        return (
            f"SELECT {', '.join(columns)}, coalesce(previous.{LINE}, other.{LINE}) AS {LINE}\n"
            f"FROM {numbered('previous', 0)}\nFULL JOIN {numbered('other', 1)}\n"
            f"ON {self._on(scope)} AND previous.__nth = other.__nth\n"
            f"WHERE {status} <> 'changed' OR {changes} IS NOT NULL ORDER BY previous.{ROW}, other.{ROW}"
        )
