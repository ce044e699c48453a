"""An expression as it reads in a copy, where the values of some columns are pseudonyms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from stillroom.core.errors import BadInput
from stillroom.core.query import Call, Expression, Has, Name, Summary, Value, children, with_children
from stillroom.core.studies import StatisticsStudy
from stillroom.project.records import Version
from stillroom.queries.functions import COMPARISONS, TEXT_TESTS
from stillroom.queries.parsing import parse_expression
from stillroom.reports.renaming import changed_expression
from stillroom.reports.study_renaming import changed_study
from stillroom.sharing.visibility import Visibility
from stillroom.statistics.checking import names_levels

COMPARED_WITH_VALUES = (*COMPARISONS, *TEXT_TESTS, "in", "between", "during")


@dataclass
class Translation:
    versions: dict[str, Version]
    table: str
    """The query's own."""
    visibility: Visibility
    pseudonym_of: Callable[[Any], str]

    def __call__(self, node: Expression) -> Expression:
        """Raises BadInput if it asks of a pseudonym more than whether it is equal."""
        return self._translated(node, self.table)

    def study(self, study: StatisticsStudy) -> StatisticsStudy:
        nodes = map(parse_expression, study.variable_lines)
        if names_levels(study) and any(self._shows_a_hidden_column(node, self.table) for node in nodes):
            raise BadInput("A level that it names may be a hidden value.")
        return changed_study(study, lambda line: changed_expression(line, self))

    def _shows_a_hidden_column(self, node: Expression, table: str) -> bool:
        if isinstance(node, Summary) and node.function in ("count", "distinct", "share"):
            return False
        if isinstance(node, Summary):
            return node.of is not None and self._shows_a_hidden_column(node.of, table)
        if not isinstance(node, Name):
            return any(self._shows_a_hidden_column(child, table) for child in children(node))
        holders = [self.versions[name] for name in (node.table or table, self.table) if name in self.versions]
        version = next((each for each in holders if node.name in each.names), None)
        return bool(version and self.visibility.treatment(version, node.name))

    def _translated(self, node: Expression, table: str) -> Expression:
        if isinstance(node, Has):
            table = node.table
        is_a_test = isinstance(node, Call) and node.function in COMPARED_WITH_VALUES
        if not is_a_test or not self._shows_a_hidden_column(node, table):
            return with_children(node, lambda child: self._translated(child, table))
        assert isinstance(node, Call)
        column, *others = node.arguments
        if node.function not in ("=", "!=", "in") or not isinstance(column, Name):
            raise BadInput("A pseudonym can only be equal or not.")
        values = [Value(self.pseudonym_of(each.value)) if isinstance(each, Value) else each for each in others]
        return replace(node, arguments=(column, *values))
