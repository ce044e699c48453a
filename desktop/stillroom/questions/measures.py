"""Measures that are no column, such as revenue: a formula to propose, and reading one that the analyst gives."""

import re

from stillroom.core.chats import Option
from stillroom.core.english import stem
from stillroom.questions.graph import NEARLY, Graph
from stillroom.tables.sql import name_sql

PRICE = "price rate"
QUANTITY = "quantity qty units"
DISCOUNT = "discount"
SALES = "revenue sales turnover"
COST = "cost costs expenses cogs"
PROFIT = "profit"
FORMULAS: dict[str, list[tuple[str, ...]]] = {
    SALES: [("{} * {} * (1 - {})", PRICE, QUANTITY, DISCOUNT), ("{} * {}", PRICE, QUANTITY)],
    PROFIT: [("{} - {}", SALES, COST), ("({} - {}) * {}", PRICE, COST, QUANTITY)],
    "margin": [("{} / {}", PROFIT, SALES), ("1 - {} / {}", COST, SALES), ("1 - {} / {}", COST, PRICE)],
}
IN_WORDS = {"divided by": "/", "over": "/", "multiplied by": "*", "times": "*", "minus": "-", "less": "-", "plus": "+"}


def proposed_measure(graph: Graph) -> Option | None:
    is_counted = any(word.lower in ("many", "number", "count") for word in graph.words)  # As in "how many sales".
    for number, word in enumerate(graph.words):
        said = {word.lower.removesuffix("s"), *([] if is_counted else [word.lower])}
        formulas = next((each for names, each in FORMULAS.items() if said & set(names.split())), [])
        for formula, *inputs in formulas if graph.links[number].max() < NEARLY else []:
            for table in graph.schema.tables:
                numbers = [each for each in graph.schema.columns(table) if each.is_number]
                found = [
                    next((f for f in numbers if stem(f.names[0][-1]) in map(stem, names.split())), None)
                    for names in inputs
                ]
                columns = [each.column for each in found if each]
                if len(columns) == len(inputs) and (DISCOUNT not in inputs or (columns[-1].high or 0) <= 1):
                    text = (
                        f"{word.lower} is "
                        f"{formula.format(*(c.name if c.name.isidentifier() else name_sql(c.name) for c in columns))}"
                    )
                    return Option(text=text, message=text)
    return None


def as_formula(text: str, columns: list[str]) -> str:
    """With columns quoted and arithmetic in signs."""
    spelled = {re.sub(r"[\W_]+", " ", name).strip().lower(): name_sql(name) for name in columns}
    words = IN_WORDS | spelled | {name.lower(): name_sql(name) for name in columns}
    either = "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True)))
    pattern = rf"\"[^\"]*\"|'[^']*'|(?<!\w)(?:the )?({either})(?!\w)"
    return re.sub(pattern, lambda part: words[part[1].lower()] if part[1] else part[0], text, flags=re.IGNORECASE)
