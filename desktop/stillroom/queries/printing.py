"""From a query's tree to its line, which parses back to the same tree."""

import re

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
)
from stillroom.queries.functions import COMPARISONS, TEXT_TESTS
from stillroom.queries.parsing import RESERVED, WORD

TESTS = (*COMPARISONS, *TEXT_TESTS, "in", "between", "during", "missing", "present")
BINDING = {"or": 1, "and": 2, "not": 3, **dict.fromkeys(TESTS, 4), "+": 5, "-": 5, "*": 6, "/": 6}
TIGHTEST = 7


def line_of(statement: Statement, name_the_table: bool = True) -> str:
    """Where there is only one table, the line need not name it."""
    if isinstance(statement, Drawn):
        options = ["stacked" if statement.stacked else "", "panels" if statement.panels else ""]
        options += ["trend" if statement.trend else ""]
        options += ["" if statement.bins is None else f"bins {statement.bins}", _text(statement.width)]
        return f"{_spaced('chart', statement.mark, *options)}: {line_of(statement.query, name_the_table)}"
    if isinstance(statement, Tested):
        rounding = "" if statement.decimals is None else f"round {statement.decimals}"
        opening = _spaced("test", statement.method, _text(statement.threshold), rounding)
        return f"{opening}: {line_of(statement.query, name_the_table)}"
    return _Printer(statement.table).query(statement, name_the_table)


def text_of(expression: Expression, table: str = "") -> str:
    """The columns of `table` go by their own names alone."""
    return _Printer(table).expression(expression)


def name_text(name: str) -> str:
    if re.fullmatch(WORD, name) and name.lower() not in RESERVED:
        return name
    return '"' + name.replace('"', '""') + '"'


def _spaced(*parts: str) -> str:
    return " ".join(part for part in parts if part)


def _text(value: str | float | None) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "" if value is None else repr(value)


class _Printer:
    def __init__(self, table: str) -> None:
        self._table = table

    def query(self, query: Query, name_the_table: bool) -> str:
        items = [
            _spaced(self.expression(item.expression), f"as {name_text(item.title)}" if item.title else "")
            for item in query.items
        ]
        sorts = [_spaced(self.expression(each.expression), "desc" if each.descending else "") for each in query.sort]
        return _spaced(
            query.kind,
            "distinct" if query.distinct else "",
            ", ".join(items),
            f"from {name_text(query.table)}" if query.table and name_the_table else "",
            self._after("by", *query.by),
            self._after("where", query.where),
            self._after("having", query.having),
            self._ranking(query),
            f"sort {', '.join(sorts)}" if sorts else "",
            f"limit {query.limit}" if query.limit else "",
            "unweighted" if query.unweighted else "",
        )

    def _ranking(self, query: Query) -> str:
        if not (ranking := query.ranking):
            return ""
        return _spaced(
            f"{'top' if ranking.highest else 'bottom'} {ranking.count}",
            f"skip {ranking.skip}" if ranking.skip else "",
            self._after("by", ranking.by),
            self._after("per", *ranking.per),
        )

    def _after(self, word: str, *expressions: Expression | None) -> str:
        texts = [self.expression(each) for each in expressions if each is not None]
        return f"{word} {', '.join(texts)}" if texts else ""

    def expression(self, node: Expression, loosest: int = 0) -> str:
        """In brackets if it binds less tightly than `loosest`."""
        match node:
            case Value():
                return _text(node.value)
            case Name():
                return name_text(node.name) if node.table in ("", self._table) else self._qualified(node)
            case Rows():
                return "" if node.table == self._table else name_text(node.table)
            case Has():
                inner = _Printer(node.table if self._table else "")  # A name inside is looked for in that table first.
                return f"has({_spaced(name_text(node.table), inner._after('where', node.where))})"
            case Summary():
                return f"unweighted({self._summary(node)})" if node.unweighted else self._summary(node)
            case Window():
                of = self.expression(node.of) + (f", {node.size}" if node.size else "")
                return f"{node.function}({_spaced(of, self._after('within', *node.within))})"
        text = self._call(node)
        return f"({text})" if BINDING.get(node.function, TIGHTEST) < loosest else text

    def _qualified(self, name: Name) -> str:
        return f"{name_text(name.table)}.{name_text(name.name)}"

    def _summary(self, node: Summary) -> str:
        of = "" if node.of is None else self.expression(node.of)
        if node.using is not None:
            of += (" by " if node.function in ("first", "latest") else ", ") + self.expression(node.using)
        parts = [self._after("if", node.only), self._after("within", *node.within), self._after("per", *node.per)]
        return f"{node.function}({_spaced(of, *parts, self._after('having', node.having))})"

    def _call(self, node: Call) -> str:
        function = node.function
        if function not in BINDING:
            texts = [self.expression(argument) for argument in node.arguments]
            return f"({texts[0]} if {texts[1]})" if function == "only" else f"{function}({', '.join(texts)})"
        binding = BINDING[function]
        first, *rest = (self.expression(argument, binding + 1) for argument in node.arguments)
        if function in ("+", "-", "*", "/"):
            first = self.expression(node.arguments[0], binding)
        if function == "not":
            return f"not {first}"
        if function in ("missing", "present"):
            return f"{first} is {function}"
        if function == "in":
            return f"{first} in ({', '.join(rest)})"
        if function == "between":
            return f"{first} between {rest[0]} and {rest[1]}"
        return f" {'in' if function == 'during' else function} ".join([first, *rest])
