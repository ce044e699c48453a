"""What a question can refer to: tables, their columns and values, and the keys that link them."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path

import numpy as np

from stillroom.core.catalogue import Role
from stillroom.core.english import stem
from stillroom.core.errors import BadInput
from stillroom.core.wording import quoted
from stillroom.project.migrations.plan_lines import Known
from stillroom.queries.printing import name_text
from stillroom.questions.plans import Term
from stillroom.questions.words import key_of, name_words, vector
from stillroom.tables.engine import Engine, scan
from stillroom.tables.records import NUMERIC, TEMPORAL, Column
from stillroom.tables.sql import name_sql

MOST_VALUES = 30_000
LONGEST_VALUE = 120
FEW_VALUES = 40
Place = tuple[str, str]


@dataclass(eq=False)
class Field:
    """A column. One with no name stands for its table's rows."""

    table: str
    column: Column
    rows: int
    position: int = 0
    values: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    taught: list[str] = field(default_factory=list)
    """Names that the analyst gave it."""
    role: Role | None = None
    """As the catalogue has it."""
    is_measure: bool = False
    is_ratio: bool = False
    """A measure that does not add up."""
    is_list: bool = False
    """Each cell holds several values, as in "[red, green]". Its `values` are then those items."""

    @property
    def place(self) -> Place:
        return self.table, self.column.name

    @property
    def term(self) -> Term:
        return Term(table=self.table, column=self.column.name)

    @property
    def line(self) -> str:
        """Its name in the query notation."""
        return f"{name_text(self.table)}.{name_text(self.column.name)}"

    @property
    def is_a_quantity(self) -> bool:
        """The catalogue has it as something to add up or average."""
        return self.is_measure or self.role in ("amount", "level", "flag")

    @cached_property
    def names(self) -> list[list[str]]:
        """Each name that it goes by, as words."""
        return [name_words(name) or ["?"] for name in (self.column.name or self.table, *self.aliases, *self.taught)]

    @cached_property
    def meaning(self) -> np.ndarray:
        return vector(*self.names[0], *name_words(self.column.label)[:8])

    @property
    def is_number(self) -> bool:
        return self.column.type in NUMERIC

    @property
    def is_date(self) -> bool:
        return self.column.type in TEMPORAL

    @property
    def is_year(self) -> bool:
        return self.column.type == "integer" and 1500 <= (self.column.low or 0) <= (self.column.high or 0) <= 2100

    @property
    def is_identifier(self) -> bool:
        counts_rows = self.column.type == "integer" and (self.column.high or 0) - (
            self.column.low or 0
        ) + 1 == self.rows == (self.column.distinct or self.rows)
        return self.names[0][-1] in ("id", "code") or counts_rows

    @property
    def is_amount(self) -> bool:
        """A number with too many values to group by."""
        return self.is_number and not (self.is_year or self.is_identifier) and (self.column.distinct or self.rows) > 100

    @cached_property
    def yes(self) -> list[str]:
        """Its spellings of yes, if it is text that is mostly yes or no."""
        return (
            [value for value in self.values if value.lower() in ("yes", "y", "true")] if len(self.values) <= 5 else []
        )

    @property
    def is_flag(self) -> bool:
        column = self.column
        return (
            column.type == "boolean"
            or bool(self.yes)
            or (column.type == "integer" and (column.low, column.high) == (0, 1))
        )

    @cached_property
    def by_key(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for value in self.values:
            found[key_of(value)].append(value)
        return dict(found)

    @cached_property
    def by_stem(self) -> dict[str, list[str]]:
        return {stem(key): values for key, values in self.by_key.items() if len(key) > 2}

    @cached_property
    def spoken(self) -> str:
        """All values in one text, in which to look for a part of one."""
        return "\n".join(f" {value.lower()} " for value in self.values)

    @cached_property
    def categories(self) -> tuple[list[str], np.ndarray]:
        """Its values with their meanings, if they are few and short."""
        short = (
            [v for v in self.values if len(v) < 25 and 0 < len(name_words(v)) <= 2 and v[:1].isalpha()]
            if len(self.values) <= FEW_VALUES
            else []
        )
        spelled = {"m": "male", "f": "female"} if sorted(self.by_key) == ["f", "m"] else {}
        return short, np.array([vector(*name_words(spelled.get(value.lower(), value))) for value in short])


def items_sql(cell: str) -> str:
    return f"list_distinct(list_filter(TRY_CAST({cell} AS VARCHAR[]), lambda item: item <> ''))"


def survey_table(engine: Engine, table: str, rows: Path, columns: list[Column], count: int) -> list[Field]:
    fields = [Field(table, Column(name="", type="text"), count)]
    for position, column in enumerate(columns):
        values = [value for value, _ in column.common] if column.type == "text" else []
        is_list = bool(values) and all(value.startswith("[") and value.endswith("]") for value in values)
        if column.type == "text" and (is_list or len(values) < (column.distinct or 0)):
            each = f"unnest({items_sql(name_sql(column.name))})" if is_list else name_sql(column.name)
            found = f"SELECT {each} AS value FROM {scan(rows)}"
            query = f"SELECT DISTINCT value FROM ({found}) WHERE length(value) <= {LONGEST_VALUE} LIMIT {MOST_VALUES}"
            values = engine.table(query).column(0).to_pylist()
        fields.append(Field(table, column, count, position, values, is_list=is_list))
    return fields


@dataclass(frozen=True)
class Link:
    """Each row of `child` refers to at most one row of `parent`."""

    child: Place
    parent: Place
    is_one_to_one: bool = False


@dataclass(eq=False)
class Schema:
    fields: dict[Place, Field]
    links: list[Link] = field(default_factory=list)
    today: date = field(default_factory=date.today)
    first_month: int = 1
    """Of the fiscal year."""

    @cached_property
    def tables(self) -> list[str]:
        return [table for table, column in self.fields if not column]

    @cached_property
    def known(self) -> dict[Place, Known]:
        return {
            place: Known(
                type=each.column.type,
                low=each.column.low or 0,
                high=each.column.high or 0,
                has_gaps=bool(each.column.missing),
                is_list=each.is_list,
                is_flag=each.role == "flag",
                yes=each.yes,
                is_measure=each.is_measure,
                is_ratio=each.is_ratio,
            )
            for place, each in self.fields.items()
            if each.column.name
        }

    def columns(self, table: str) -> list[Field]:
        return [each for each in self.fields.values() if each.table == table and each.column.name]

    def above(self, table: str) -> list[str]:
        """The table, then those that its rows refer to, nearest first. Joining them repeats no row."""
        found = [table]
        for child in found:
            found += {
                link.parent[0]: 0 for link in self.links if link.child[0] == child and link.parent[0] not in found
            }
        return found

    def around(self, table: str) -> list[Field]:
        """Every column that describes a row of the table."""
        return [each for name in self.above(table) for each in self.columns(name)]

    def label(self, table: str) -> Field:
        """The column that names a row."""
        fields = self.columns(table)
        naming = [f for f in fields if f.column.type == "text" and (f.column.distinct or f.rows) > 0.7 * f.rows]
        return min(naming or fields, key=lambda each: each.is_identifier)

    def joins(self, root: str, others: list[str]) -> list[tuple[str, Link]]:
        """Each table that has to be joined, in order, with the link that reaches it by the shortest way."""
        joined: dict[str, Link | None] = {root: None}
        while wanted := [table for table in others if table not in joined]:
            ways: dict[str, list[tuple[str, Link]]] = {table: [] for table in joined}
            while not (reached := [table for table in wanted if table in ways]):
                known = dict(ways)
                for link in self.links:
                    for here, there in ((link.child[0], link.parent[0]), (link.parent[0], link.child[0])):
                        if here in known:
                            ways.setdefault(there, [*known[here], (there, link)])
                if len(ways) == len(known):
                    raise BadInput(f"No key was found that links {quoted(root)} with {quoted(wanted[0])}.")
            joined |= dict(ways[reached[0]])
        return [(table, link) for table, link in joined.items() if link]
