"""Working out a formula, on numbers or on cells."""

import ast
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from stillroom.core.documents import Citation
from stillroom.core.english import SCALES
from stillroom.core.errors import BadInput
from stillroom.documents.figures.cells import CURRENCY, Cell

OPERATIONS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
VARIABLE = re.compile(r"\b[A-Za-z]\w*")


@dataclass(frozen=True)
class Worked:
    value: float
    result: str
    """The value, rounded and with its unit."""
    working: str
    cells: list[Cell]
    factor: float = 1
    """What one of its units is worth."""

    @property
    def text(self) -> str:
        sources = "; ".join(f"{cell.described}, page {cell.page}" for cell in dict.fromkeys(self.cells))
        return f"{self.result} = {self.working}, from {sources}."

    @property
    def citations(self) -> list[Citation]:
        return list(dict.fromkeys(cell.citation for cell in self.cells))


def calculate(formula: str) -> float:
    def value(node: Any) -> float:
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            return node.value
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return -value(node.operand)
        return OPERATIONS[type(node.op)](value(node.left), value(node.right))

    try:
        return value(ast.parse(formula[:300], mode="eval").body)
    except (SyntaxError, ValueError, KeyError, AttributeError, ArithmeticError) as error:
        raise BadInput("A formula has only numbers, brackets and + - * /.") from error


def work_out(formula: str, cells: dict[str, Cell]) -> Worked:
    """Work out a formula whose letters stand for cells. They are brought to one scale, and outlays count as sizes."""
    used = {name: cells.get(name) for name in VARIABLE.findall(formula)}
    known = {name: cell for name, cell in used.items() if cell and cell.value is not None}
    if not known or len(known) < len(used):
        raise BadInput("Each name in a formula has to stand for a cell that holds one number.")
    factor = min((cell.factor for cell in known.values() if not cell.is_percent), default=1)

    def number(found: re.Match[str]) -> str:
        cell = known[found[0]]
        value = (cell.value or 0) * (1 if cell.is_percent else cell.factor / factor)
        is_turned = any(other.label == cell.label and "(" not in other.text for other in known.values())
        if cell.is_an_outlay and not is_turned:
            value = abs(value)
        return f"({value:.15g})" if value < 0 else f"{value:.15g}"

    working = VARIABLE.sub(number, formula)
    value = calculate(working)
    listed = list(known.values())
    if re.search(r"\* ?100\b|\b100 ?\*", formula):
        return Worked(value, rounded(value, 1 if abs(value) >= 1 else 2) + "%", working, listed)
    if re.search(r"/ ?\(*[A-Za-z]", formula):
        return Worked(value, rounded(value, 1 if abs(value) >= 100 else 2 if abs(value) >= 0.1 else 4), working, listed)
    return Worked(value, in_unit(value, factor, listed), working, listed, factor)


def rounded(value: float, decimals: int) -> str:
    return f"{value:,.{decimals}f}"


def in_unit(value: float, factor: float, cells: list[Cell]) -> str:
    """Write a sum or a difference in the unit of its cells."""
    digits = rounded(abs(value), 1 if abs(value) >= 1000 else 3).rstrip("0").removesuffix(".")
    currency = CURRENCY.search(" ".join(cell.text for cell in cells))
    if factor == 1 and (currency or abs(value) >= 1000) and round(value, 2) != round(value) and abs(value) >= 1:
        digits = rounded(abs(value), 2)
    sign = "-" if value < 0 else ""
    if all(cell.is_percent for cell in cells):
        return f"{sign}{digits} percentage points"
    scale = next((f" {word}" for word in ("thousand", "million", "billion") if SCALES[word] == factor), "")
    return f"{sign}{currency[0] if currency else ''}{digits}{scale}"
