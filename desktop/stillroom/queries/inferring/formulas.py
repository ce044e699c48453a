"""Turning a formula that the analyst gives into a summary: a ratio is total over total, a product is summed by row."""

from dataclasses import replace

import sqlglot
from sqlglot import exp

from stillroom.core.catalogue import Catalogue, Format, Measure
from stillroom.core.errors import BadInput
from stillroom.core.query import Call, Expression, Name, Summary, Value, call, walk, with_children
from stillroom.core.wording import quoted, words_of
from stillroom.queries.kinds import column_of, is_a_figure, kind_of
from stillroom.queries.parsing import WrongLine, parse_expression
from stillroom.queries.printing import text_of
from stillroom.queries.resolving import resolve_line
from stillroom.tables.expressions import check_expression

OPERATORS: dict[type[exp.Expr], str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}


def names_in(formula: str) -> list[str]:
    """List the columns, measures and tables that a formula names, in the notation or in SQL."""
    try:
        nodes = list(walk(parse_expression(formula)))
    except WrongLine:
        return sorted({column.name for column in _parsed_sql(formula).find_all(exp.Column)})
    names = {node.name for node in nodes if isinstance(node, Name)}
    for sql in filter(None, map(_sql_inside, nodes)):
        names.update(column.name for column in _parsed_sql(sql).find_all(exp.Column))
    return sorted(names)


def taught_measure(
    name: str, formula: str, catalogue: Catalogue, table: str, renamed: dict[str, str] | None = None
) -> Measure:
    """Make a measure of a line in the notation, or of row-wise SQL. Raises BadInput if it does not suit the table."""
    try:
        parsed = parse_expression(formula)
    except WrongLine as wrong:
        try:
            check_expression(formula, [column.name for column in catalogue.table(table).columns])
        except BadInput:
            raise wrong from None
        parsed = _from_sql(_parsed_sql(formula))
    resolved = resolve_line(text_of(_renamed(parsed, renamed or {})), catalogue, table)
    for sql in filter(None, map(_sql_inside, walk(resolved))):
        check_expression(sql, [column.name for column in catalogue.table(table).columns])
    if kind_of(resolved, catalogue) not in ("number", "condition") or _is_constant(resolved):
        raise BadInput(f"{quoted(name)} has to be a number that is worked out from columns.")
    summary = _summarised(resolved, catalogue)
    return Measure(name=name, line=text_of(summary, table), format=_format(summary, catalogue), is_taught=True)


def _sql_inside(node: Expression) -> str:
    if isinstance(node, Call) and node.function == "formula" and node.arguments:
        return str(node.arguments[0].value) if isinstance(node.arguments[0], Value) else ""
    return ""


def _parsed_sql(sql: str) -> exp.Expr:
    try:
        return sqlglot.parse_one(sql, dialect="duckdb")
    except sqlglot.errors.SqlglotError as error:
        raise BadInput(f"{quoted(sql)} is not a formula.") from error


def _from_sql(node: exp.Expr) -> Expression:
    """Keep the arithmetic in sight, so that a ratio is found. The rest stays SQL."""
    if isinstance(node, exp.Paren):
        return _from_sql(node.this)
    if isinstance(node, exp.Nullif) and node.expression.sql() == "0":
        return _from_sql(node.this)
    if type(node) in OPERATORS:
        return call(OPERATORS[type(node)], _from_sql(node.this), _from_sql(node.expression))
    if isinstance(node, exp.Column):
        return Name(node.name)
    if isinstance(node, exp.Literal) and node.is_number:
        return Value(float(node.name))
    if isinstance(node, exp.Round):
        return call("round", _from_sql(node.this), _from_sql(node.args.get("decimals") or exp.Literal.number(0)))
    return call("formula", node.sql(dialect="duckdb"))


def _renamed(node: Expression, names: dict[str, str]) -> Expression:
    if isinstance(node, Name):
        return node if node.table else replace(node, name=names.get(node.name, node.name))
    return with_children(node, lambda child: _renamed(child, names))


def _is_constant(node: Expression) -> bool:
    return all(isinstance(part, Value | Call) and not _sql_inside(part) for part in walk(node))


def _is_a_ratio(node: Expression, catalogue: Catalogue) -> bool:
    """Dividing by a number or by an exchange rate only changes the unit."""
    if not isinstance(node, Call) or node.function != "/" or _is_constant(node.arguments[1]):
        return False
    divisor = column_of(node.arguments[1], catalogue)
    return not (divisor and words_of(divisor.name)[-1:] == ["rate"])


def _summarised(node: Expression, catalogue: Catalogue) -> Expression:
    if _is_constant(node):
        return node
    if kind_of(node, catalogue) == "condition" and not is_a_figure(node, catalogue):
        return Summary("share", node)
    is_composed = is_a_figure(node, catalogue) or any(_is_a_ratio(part, catalogue) for part in walk(node))
    if not is_composed:
        return Summary("sum", node)
    if not isinstance(node, Call) or node.function == "only":
        return node if is_a_figure(node, catalogue) else Summary("sum", node)
    varying = [each for each in node.arguments if not _is_constant(each)]
    is_a_product = node.function == "*" and len(varying) > 1
    if is_a_product and not all(is_a_figure(each, catalogue) for each in varying):
        return Summary("sum", node)
    if node.function == "choose" and not is_a_figure(node, catalogue):
        return Summary("avg", node)
    return with_children(node, lambda child: _summarised(child, catalogue))


def _format(node: Expression, catalogue: Catalogue) -> Format:
    """Money stays money when it is added, multiplied or shared out, and money over money is a fraction."""
    if isinstance(node, Name):
        named = column_of(node, catalogue) or catalogue.table(node.table).measure(node.name)
        return named.format if named else Format()
    if isinstance(node, Summary):
        if node.function == "share":
            return Format(style="fraction")
        return Format() if node.of is None or node.function in ("count", "distinct") else _format(node.of, catalogue)
    if not isinstance(node, Call) or node.function not in ("+", "-", "*", "/", "round", "coalesce"):
        return Format()
    left, right = (_format(each, catalogue) for each in node.arguments)
    if node.function == "/" and right.style == "money":
        is_scaled = any(part == Value(100) for part in walk(node.arguments[0]))
        return Format(style="percent" if is_scaled else "fraction") if left.style == "money" else Format()
    if node.function == "*" and Value(100) in node.arguments and "fraction" in (left.style, right.style):
        return Format(style="percent")
    if money := [each for each in (left, right) if each.style == "money"]:
        return money[0]
    if node.function in ("*", "/"):
        return Format()
    return right if _is_constant(node.arguments[0]) else left
