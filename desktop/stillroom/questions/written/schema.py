"""The tables as a language model is told of them, and the names by which it may refer to their parts."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from stillroom.core.catalogue import ColumnMeaning, TableMeaning
from stillroom.core.query import Name, Value
from stillroom.queries.printing import name_text, text_of
from stillroom.questions.exact.knowing import every_column
from stillroom.questions.spans.lexicon import Lexicon
from stillroom.tables.reading.clocks import EXAMPLES

ROOM = 3600
"""In characters. A laptop takes about a second for every 200."""
MOST_VALUES_TOLD, SOME_VALUES, LONGEST_VALUE = 8, 3, 40
KINDS = {"amount": "number to add up", "level": "number to average", "flag": "yes or no", "identifier": "id"}


@dataclass
class Schema:
    lexicon: Lexicon
    named: frozenset[Name] = frozenset()
    """What the question names. Where there is no room for all columns, these are kept."""

    @cached_property
    def columns(self) -> dict[Name, ColumnMeaning]:
        every = every_column(self.lexicon.catalogue)
        if sum(len(self._told(name, column)) for name, column in every.items()) <= ROOM:
            return every
        kept: set[Name] = set()
        room = ROOM
        for name in sorted(every, key=lambda name: (name not in self.named, not self._is_main(name))):
            room -= len(self._told(name, every[name]))
            kept |= {name} if room >= 0 or name in self.named else set()
        return {name: column for name, column in every.items() if name in kept}

    @cached_property
    def tables(self) -> list[TableMeaning]:
        told_of = {name.table for name in self.columns}
        return [table for table in self.lexicon.catalogue.tables if table.name in told_of]

    @cached_property
    def measures(self) -> list[Name]:
        return [Name(measure.name, table.name) for table in self.tables for measure in table.measures]

    def spelled(self, name: Name) -> str:
        """With its table only where another has the same name."""
        is_shared = self._uses[name.name.casefold()] > 1
        return f"{name_text(name.table)}.{name_text(name.name)}" if is_shared else name_text(name.name)

    @cached_property
    def text(self) -> str:
        lines = []
        for table in self.tables:
            lines.append(f"Table {name_text(table.name)}, a row for each {table.row}:")
            lines += [self._told(name, column) for name, column in self.columns.items() if name.table == table.name]
            lines += [f"{self.spelled(Name(each.name, table.name))}: measure, {each.line}" for each in table.measures]
        return "\n".join(lines)

    @cached_property
    def _uses(self) -> Counter[str]:
        tables = self.lexicon.catalogue.tables
        names = [column.name for table in tables for column in table.columns]
        return Counter(name.casefold() for name in names + [each.name for table in tables for each in table.measures])

    def _is_main(self, name: Name) -> bool:
        table = self.lexicon.catalogue.table(name.table)
        return name.name in (table.main_amount, table.main_date.strip('"'), *(thing.label for thing in table.things))

    def _told(self, name: Name, column: ColumnMeaning) -> str:
        about = KINDS.get(column.role, column.role)
        if column.role == "date" and self._is_main(name):
            about = "main date"
        if column.clock:
            about = EXAMPLES[column.clock]
        if column.type == "text" and column.role in ("category", "name", "code"):
            values = self.lexicon.values_of(name.table, name.name)
            told = values if len(values) <= MOST_VALUES_TOLD else values[:SOME_VALUES]
            listing = ", ".join(text_of(Value(value)) for value in told if len(value) <= LONGEST_VALUE)
            about = f"{listing}{'' if told == values else ', …'}"
        return " ".join(f"{self.spelled(name)}: {about}".split())
