"""What a query holds, in the terms in which a question could ask for it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from stillroom.core.catalogue import Catalogue, ColumnMeaning
from stillroom.core.query import (
    Call,
    Drawn,
    Expression,
    Has,
    Name,
    Query,
    Rows,
    Statement,
    Summary,
    Tested,
    Value,
    Window,
    children,
    query_of,
    walk,
)
from stillroom.queries.clocks import clock_of, seconds_of
from stillroom.queries.functions import COMPARISONS, TEXT_TESTS
from stillroom.queries.links import tables_above

TESTS = (*COMPARISONS, *TEXT_TESTS, "in", "between", "during", "missing", "present")


@dataclass(frozen=True)
class Test:
    """One comparison, wherever in the query it stands. A yes or no column by itself has the sign "flag"."""

    sign: str
    columns: tuple[Name, ...]
    values: tuple[str | float, ...]
    is_negated: bool
    node: Expression


@dataclass
class Contents:
    statement: Statement
    catalogue: Catalogue

    @property
    def query(self) -> Query:
        return query_of(self.statement)

    @cached_property
    def nodes(self) -> list[Expression]:
        return list(walk(self.statement))

    @cached_property
    def names(self) -> list[Name]:
        return list(dict.fromkeys(node for node in self.nodes if isinstance(node, Name)))

    @cached_property
    def tables(self) -> set[str]:
        """Those that it names, and those on the way between them."""
        named = {self.query.table} | {node.table for node in self.nodes if isinstance(node, Name | Rows | Has)}
        above = {table.name: set(tables_above(self.catalogue, table.name)) for table in self.catalogue.tables}
        between = {table for table, reached in above.items() if len(reached & named) > 1}
        on_the_way = {each for table in named for each in above[table] if above[each] & (named - {table})}
        return named | between | on_the_way

    @cached_property
    def functions(self) -> set[str]:
        return {node.function for node in self.nodes if isinstance(node, Call | Summary | Window)}

    @cached_property
    def summaries(self) -> list[Summary]:
        return [node for node in self.nodes if isinstance(node, Summary)]

    @cached_property
    def groups(self) -> list[Expression]:
        """All that it works anything out by."""
        inner = [each for summary in self.summaries for each in (*summary.per, *summary.within)]
        return [*self.query.by, *inner, *(self.query.ranking.per if self.query.ranking else ())]

    @cached_property
    def tests(self) -> list[Test]:
        return list(self._tests_in(self.statement, is_negated=False))

    def _tests_in(self, part: object, is_negated: bool) -> Iterator[Test]:
        for node in children(part):
            if isinstance(node, Call) and node.function in TESTS:
                columns = tuple(each for each in walk(node) if isinstance(each, Name))
                values = tuple(each.value for each in node.arguments if isinstance(each, Value))
                yield Test(node.function, columns, values, is_negated != (node.function == "!="), node)
                for summary in (each for each in walk(node) if isinstance(each, Summary)):
                    yield from self._tests_in(summary, is_negated=False)
            elif isinstance(node, Name):
                column = self.column(node)
                if column and (column.role == "flag" or column.type == "boolean") and self._is_a_condition(node, part):
                    yield Test("flag", (node,), (), is_negated, node)
            else:
                yield from self._tests_in(node, is_negated != (isinstance(node, Call) and node.function == "not"))

    def _is_a_condition(self, name: Name, parent: object) -> bool:
        if isinstance(parent, Call):
            return parent.function in ("and", "or", "not")
        if isinstance(parent, Summary):
            return name == parent.only or parent.function in ("share", "sum")
        return isinstance(parent, Has) or name == self.query.where

    @cached_property
    def numbers(self) -> set[float]:
        found = {node.value for node in self.nodes if isinstance(node, Value) and not isinstance(node.value, str)}
        sizes = [node.size for node in self.nodes if isinstance(node, Window)]
        settings: list[float | None] = [self.query.limit, *sizes]
        if ranking := self.query.ranking:
            settings.append(ranking.count)
        if isinstance(self.statement, Drawn):
            settings.append(self.statement.width)
        if isinstance(self.statement, Tested):
            settings.append(self.statement.threshold)
        return found | {each for each in settings if each is not None}

    def clocks(self, kind: str) -> list[float]:
        """The seconds of each duration, or each time of day, that it compares something with."""
        tests = [test for test in self.tests if isinstance(test.node, Call)]
        kinds = [clock_of(next(iter(children(test.node))), self.catalogue) for test in tests]
        return [
            seconds_of(value, each)
            for test, each in zip(tests, kinds, strict=True)
            if each and each == kind
            for value in test.values
        ]

    @cached_property
    def ends(self) -> set[str]:
        """Holds "highest" if anything in it seeks the highest or puts it first, and likewise "lowest"."""
        found = set()
        if self.query.ranking:
            found.add("highest" if self.query.ranking.highest else "lowest")
        found |= {"highest" if sort.descending else "lowest" for sort in self.query.sort}
        found |= {"highest"} if self.functions & {"max", "latest", "mode"} else set()
        found |= {"lowest"} if self.functions & {"min", "first"} else set()
        for node in self.nodes:
            if isinstance(node, Window) and node.function == "rank":
                found.add("lowest" if isinstance(node.of, Call) and node.of.function == "-" else "highest")
        return found

    def column(self, name: Name) -> ColumnMeaning | None:
        """None for a measure."""
        return self.catalogue.table(name.table).column(name.name)

    def is_a_time(self, name: Name) -> bool:
        column = self.column(name)
        return column is not None and (column.role in ("date", "year") or column.type in ("date", "datetime"))

    def is_in_words(self, name: Name) -> bool:
        column = self.column(name)
        return column is not None and column.type == "text"

    @cached_property
    def shown(self) -> list[Name]:
        """The columns whose own values are in the result."""
        keys = [*self.query.by, *(item.expression for item in self.query.items)]
        return [node for key in keys if not isinstance(key, Summary) for node in walk(key) if isinstance(node, Name)]

    def linked_to(self, name: Name) -> set[Name]:
        """It, and the columns that a link makes the same as it."""
        pairs = [{Name(link.column, link.child), Name(link.key, link.parent)} for link in self.catalogue.links]
        return {name}.union(*(pair for pair in pairs if name in pair))
