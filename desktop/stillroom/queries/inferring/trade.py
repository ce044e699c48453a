"""Finding the columns that play a part in trade: the price, the quantity, the discount and so on.

Each gives nothing where two columns have an equal claim, as a wrong total is worse than none.
"""

from collections.abc import Sequence

from stillroom.core.catalogue import ColumnMeaning
from stillroom.queries.inferring.headings import heading_of
from stillroom.queries.inferring.vocabulary import listed

Columns = Sequence[ColumnMeaning]
NOISE = {"total", "amount", "value", "line", "item", "product", "of", "number", "no"}


def column_called(columns: Columns, role: str, *ranks: str) -> ColumnMeaning | None:
    """The one column with a heading in the first of these lists that has any. "Total" and the like are passed over."""
    fitting = [column for column in columns if column.role == role and _has_a_plain_unit(column)]
    for rank in map(listed, ranks):
        exact = [column for column in fitting if heading_of(column.name).phrase in rank]
        loose = [
            column
            for column in fitting
            if " ".join(word for word in heading_of(column.name).words if word not in NOISE) in rank
        ]
        if found := exact or loose:
            return found[0] if len(found) == 1 else None
    return None


def _has_a_plain_unit(column: ColumnMeaning) -> bool:
    """A duration can be set against a rate only where its heading says that it counts in hours."""
    return not column.clock or (column.clock == "duration" and heading_of(column.name).has("hour"))


def unit_price(columns: Columns) -> ColumnMeaning | None:
    return column_called(
        columns,
        "level",
        "unit price, price each, price per unit, price per item, unit sale price, unit selling price, price per",
        "selling price, sale price, sell price, sold price",
        "price, ticket price",
        "list price, retail price, unit retail price",
    )


def unit_cost(columns: Columns) -> ColumnMeaning | None:
    names = "unit cost, cost per unit, cost each, cost price, cost per item, standard cost, buy price, purchase price"
    return column_called(columns, "level", names, "cost")


def quantity_sold(columns: Columns) -> ColumnMeaning | None:
    sold = "quantity sold, unit sold, sold quantity, sale quantity, item sold, ticket sold"
    ordered = "quantity, order quantity, quantity ordered, ordered quantity, unit ordered, quantity purchased"
    return column_called(columns, "amount", sold, ordered, "unit")


def quantity_in_stock(columns: Columns) -> ColumnMeaning | None:
    in_stock = (
        "unit in stock, quantity in stock, in stock, stock quantity, stock, stock level, current stock, inventory"
    )
    on_hand = "on hand, quantity on hand, unit on hand, stock on hand, on hand quantity, inventory level"
    return column_called(columns, "amount", f"{in_stock}, {on_hand}")


def stated_revenue(columns: Columns) -> ColumnMeaning | None:
    if found := column_called(columns, "amount", "net revenue, net sale", "revenue, sale revenue", "sale, turnover"):
        return found
    # A lone "room revenue" is all the revenue that the table knows.
    named = [column for column in columns if column.role == "amount" and heading_of(column.name).head == "revenue"]
    return named[0] if len(named) == 1 else None


def stated_total(columns: Columns) -> ColumnMeaning | None:
    """A total that does not say what it is a total of."""
    whole = "amount, total, total amount, line total, line amount, total price, extended price, line price, total value"
    named = "order, invoice, transaction, purchase, booking, payment, deal, grand, paid, billed"
    return column_called(columns, "amount", "net, subtotal, sub", whole, named)


def stated_cost(columns: Columns) -> ColumnMeaning | None:
    return column_called(columns, "amount", "cogs, cost good sold, cost good, cost sale", "cost", "expense")


def stated_profit(columns: Columns) -> ColumnMeaning | None:
    return column_called(columns, "amount", "profit", "gross profit, net profit, net income")


def discounts(columns: Columns) -> list[ColumnMeaning]:
    """Every column that may say how much was taken off."""
    found = []
    for column in columns:
        heading = heading_of(column.name)
        is_a_size = column.role in ("amount", "level", "flag") or heading.head == "discount"
        if is_a_size and (heading.has("discount", "markdown", "rebate") or heading.phrase == "percent off"):
            found.append(column)
    return found
