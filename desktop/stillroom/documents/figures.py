"""Figures in a document's tables, and arithmetic on figures that are quoted."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from stillroom.core.documents import CELL_GAP, Citation
from stillroom.core.english import YEAR, stem, stems_of, telling_words
from stillroom.core.errors import BadInput
from stillroom.core.wording import measured

if TYPE_CHECKING:
    from stillroom.documents.index import Hit

AMOUNT = re.compile(r"(\(?)[-−]?[$£€]? ?(\(?)(\d[\d,]*(?:\.\d+)?)")
UNITS = re.compile(r"in (thousands|millions|billions)", re.IGNORECASE)
IDLE = stems_of("fy fiscal year value amount figure company reported")
OPERATIONS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
# Each way to ask for arithmetic on two figures, with its formula.
WORKINGS = [
    (re.compile(pattern, re.IGNORECASE), formula)
    for pattern, formula in (
        (
            r"(?:percent(?:age)? (?:change|increase|growth)|growth rate) (?:in|of) (?P<a>.+?) (?:from|"
            r"between) (?P<then>\w*\d{4}) (?:to|and) (?P<now>\w*\d{4})",
            "({a} - {b}) / {b} * 100",
        ),
        (
            r"(?:(?:change|increase|decrease|difference|growth) (?:in|of)|how much did) (?P<a>.+?) (?:change "
            r"|grow |increase |rise )?(?:from|between) (?P<then>\w*\d{4}) (?:to|and) (?P<now>\w*\d{4})",
            "{a} - {b}",
        ),
        (r"(?:is|was|are|were) (?P<a>.+?) as a (?:percent(?:age)?|share) of (?P<b>.+)", "{a} / {b} * 100"),
        (r"difference between (?P<a>.+?) and (?P<b>.+)", "{a} - {b}"),
        (r"sum of (?P<a>.+?) and (?P<b>.+)", "{a} + {b}"),
        (r"^what (?:is|was) (?:the )?(?:ratio of )?(?P<a>.+?) (?:to|divided by) (?P<b>.+)", "{a} / {b}"),
    )
]


@dataclass
class Figure:
    value: float
    text: str
    citation: Citation
    unit: str = ""


def amount_in(text: str) -> float | None:
    """Brackets make it negative, as in accounts."""
    if not (found := AMOUNT.search(text)):
        return None
    return float(found[3].replace(",", "")) * (-1 if re.search("[-−(]", found[0]) else 1)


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


def _label_words(text: str, idle: set[str]) -> list[str]:
    """List a label's stems. Repeats stay, so "current assets to total assets" is not "total current assets"."""
    return sorted(word for word in map(stem, telling_words(text)) if word not in idle)


def _cell_for(years: list[str], heads: list[str], cells: list[str]) -> str | None:
    """Pick a row's cell under the year that is wanted, or its only cell when no year decides."""
    if len(cells) == 1 and not (years and heads):
        return cells[0]
    if years and heads.count(years[0]) == 1 and len(heads) == len(cells):
        return cells[heads.index(years[0])]
    return None


def table_figure(wanted: str, hits: list[Hit], page_text: Callable[[Hit], str]) -> Figure | None:
    """The row whose label is what is wanted, no more and no less, or its total, in the column of the year that is
    wanted."""
    years = YEAR.findall(wanted)
    found: list[Figure] = []
    for hit in {(hit.passage.document, hit.passage.page): hit for hit in hits}.values():
        text = page_text(hit)
        idle = IDLE | stems_of(hit.passage.document.replace("_", " "))
        words = _label_words(YEAR.sub(" ", wanted), idle)
        heads: list[str] = []
        for line in text.split("\n"):
            if CELL_GAP not in line:
                continue
            label, *cells = line.split(CELL_GAP)
            dated = [cell for cell in (label, *cells) if YEAR.search(cell)]
            if len(dated) >= max(len(cells), 2):
                heads = [YEAR.findall(cell)[-1] for cell in dated[-len(cells) - 1 :]]
                continue
            if not words or len(years) > 1:
                continue
            if _label_words(re.sub(r"\(.*?\)", "", label), idle) not in (words, sorted([*words, "total"])):
                continue
            cell = _cell_for(years, heads, cells)
            if cell is None:
                continue
            value = amount_in(cell)
            if value is None:
                continue
            units = UNITS.search(text)
            unit = f" ({units[0].lower()})" if units and "%" not in cell else ""
            when = f" for {years[0]}" if years else ""
            found.append(Figure(value, f"{label}{when}: {cell}{unit}", hit.passage.cite(line), unit))
    # Where rows of that name disagree, the commonest value counts only if it has a majority.
    values = [figure.value for figure in found]
    return next((figure for figure in found if values.count(figure.value) > len(values) / 2), None)


def worked_out(question: str, look_up: Callable[[str], Figure | None]) -> tuple[str, list[Citation]] | None:
    for pattern, formula in WORKINGS:
        if found := pattern.search(question):
            parts = found.groupdict()
            year = " ".join(YEAR.findall(question)[:1])
            names = (
                [f"{parts['a']} {parts[when]}" for when in ("now", "then")]
                if "now" in parts
                else [parts["a"], parts["b"]]
            )
            a, b = (look_up(name if YEAR.search(name) else f"{name} {year}") for name in names)
            if a and b and a.unit == b.unit and (b.value or "/" not in formula):
                sum_ = formula.format(a=f"{a.value:.15g}", b=f"{b.value:.15g}")
                result = measured(calculate(sum_))
                if formula.endswith("100"):
                    result += "%"
                elif "/" not in formula:
                    result += a.unit
                return f"{result} = {sum_}, from {a.text}; {b.text}.", [a.citation, b.citation]
    return None
