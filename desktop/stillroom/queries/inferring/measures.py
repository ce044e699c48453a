"""The measures that a table's columns suggest. They follow the analyst's corrections, and read no rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from stillroom.core.catalogue import Catalogue, ColumnMeaning, Format, Measure, TableMeaning
from stillroom.core.wording import matching_name
from stillroom.core.words import plain, words_file
from stillroom.queries.inferring import trade
from stillroom.queries.inferring.columns import words_for_flag
from stillroom.queries.inferring.headings import heading_of
from stillroom.queries.inferring.vocabulary import kind, listed, synonyms
from stillroom.queries.printing import name_text

FRACTION = Format(style="fraction")
SIDE_AMOUNTS = ("tax", "discount", "freight", "shipping", "limit")
"""These are never what a table is about."""
LESSER_AMOUNTS = ("fee", "tip", "budget", "forecast", "target", "surcharge", "damage", "refund", "penalty")
PLAIN_AMOUNT = {"amount", "total", "value", "original", "gross", "net"}


@dataclass
class Total:
    """A sum of money: a column's, or a suggested measure's."""

    name: str
    line: str
    format: Format


def with_suggestions(table: TableMeaning, catalogue: Catalogue) -> TableMeaning:
    """Add the suggested measures and the main amount. No name is left with two meanings in the table."""
    suggester = _Suggester(table, catalogue)
    main_amount = suggester.suggest_trade()
    suggester.suggest_rates()
    main_amount = main_amount or _main_column(table)
    names = {name.casefold() for name in (*(each.name for each in table.columns), *suggester.measures)}
    names |= {plain(column.name) for column in table.columns}
    alone = _named_by_their_last_word(table)
    columns = []
    for column in table.columns:
        words = [*column.words, *alone.get(column.name, [])]
        if column.name == main_amount:
            words += suggester.words_of_main_amount(column)
        taken = names | suggester.claimed_words(besides=column.name)
        columns.append(column.changed(words=[word for word in dict.fromkeys(words) if word not in taken]))
    measures = [
        measure.changed(words=[word for word in measure.words if word not in names])
        for measure in suggester.measures.values()
    ]
    return table.changed(columns=columns, measures=measures, main_amount=main_amount)


def _named_by_their_last_word(table: TableMeaning) -> dict[str, list[str]]:
    """A table's only kind of tier is "the tier"."""
    found = {}
    for word in kind("enough_alone"):
        holders = [column for column in table.columns if heading_of(column.name).has(word)]
        if len(holders) == 1 and heading_of(holders[0].name).head == word and holders[0].role != "flag":
            found[holders[0].name] = [word, "reason"] if word == "purpose" else [word]
    return found


def _main_column(table: TableMeaning) -> str:
    """It is empty where the rows themselves are what is ranked, as flights are, and not the miles that they flew."""

    def appeal(column: ColumnMeaning) -> tuple[bool, ...]:
        heading = heading_of(column.name)
        is_money = column.format.style == "money"
        is_the_rows_own = is_money and column.role == "amount" and _is_plain_amount(column, table.row)
        is_billed = column.role == "amount" and heading.has("billed", "invoiced")
        return (
            is_billed or not heading.has(*LESSER_AMOUNTS),
            is_money,
            is_the_rows_own,
            heading.has("total", "amount", "count"),
            is_billed,
        )

    def may_be_it(column: ColumnMeaning) -> bool:
        heading = heading_of(column.name)
        if heading.has(*set(SIDE_AMOUNTS) - set(heading_of(table.name).words)):
            return False
        is_a_detail = table.row in kind("events") and not heading.has("quantity", "unit", "amount", "total", "hour")
        return column.format.style == "money" or not is_a_detail

    amounts = [column for column in table.columns if column.role == "amount"]
    prices = [column for column in table.columns if column.role == "level" and column.format.style == "money"]
    best = max(filter(may_be_it, amounts + prices), key=appeal, default=None)
    return best.name if best else ""


def _is_plain_amount(column: ColumnMeaning, row: str) -> bool:
    """Such as "amount", or "loan amount" in a table of loans."""
    heading = heading_of(column.name)
    return set(heading.words) <= PLAIN_AMOUNT | set(row.split())


class _Suggester:
    def __init__(self, table: TableMeaning, catalogue: Catalogue) -> None:
        self._table = table
        self._columns = table.columns
        self._links = [link for link in catalogue.links if link.child == table.name]
        self._parents = [catalogue.table(name) for name in dict.fromkeys(link.parent for link in self._links)]
        self._revenue_column = ""
        self.measures = {measure.name: measure for measure in table.measures}

    def words_of_main_amount(self, column: ColumnMeaning) -> list[str]:
        table = self._table
        is_plain = column.role == "amount" and _is_plain_amount(column, table.row)
        words = listed(words_file("synonyms")["amounts"].get(table.row, "")) if is_plain else []
        if column.name == self._revenue_column:
            return [*words, "revenue", *synonyms("headings", "revenue")]
        if is_plain and self._lists_bills_to_pay():
            return [*words, "spend", *synonyms("headings", "spend")]
        is_charged = heading_of(column.name).has("fare", "billed", "billing", "invoiced") and column.role == "amount"
        is_earned = is_charged and column.format.style == "money" and not self._lists_bills_to_pay()
        return [*words, "revenue"] if is_earned else words

    def claimed_words(self, besides: str) -> set[str]:
        claimed = {word for measure in self.measures.values() for word in measure.words}
        if self._revenue_column and besides != self._revenue_column:
            claimed |= {"revenue", *synonyms("headings", "revenue")}
        return claimed

    def _add(self, name: str, line: str, format: Format, words: list[str] | None = None) -> Total:
        if name not in self.measures and not matching_name(name, [column.name for column in self._columns]):
            self.measures[name] = Measure(name=name, line=line, format=format, words=words or [])
            return Total(name, line, format)
        return Total("", line, format)

    def _name(self, column: ColumnMeaning) -> str:
        owner = next((parent for parent in self._parents if any(column is each for each in parent.columns)), None)
        name = f"{name_text(owner.name)}.{name_text(column.name)}" if owner else name_text(column.name)
        return f"hours({name})" if column.clock == "duration" else name

    def _total(self, column: ColumnMeaning | None) -> Total | None:
        return Total(column.name, f"sum({self._name(column)})", _money(column)) if column else None

    def _product(self, price: ColumnMeaning, quantity: ColumnMeaning) -> str:
        return f"{self._name(price)} * {self._name(quantity)}"

    def _in_a_parent(self, find: Callable[[trade.Columns], ColumnMeaning | None]) -> ColumnMeaning | None:
        found = [column for parent in self._parents if (column := find(parent.columns))]
        return found[0] if len(found) == 1 else None

    def suggest_trade(self) -> str:
        """Suggest revenue, profit and the like. Returns the name of the main amount, if one of them is that."""
        columns = self._columns
        price = trade.unit_price(columns) or self._in_a_parent(trade.unit_price)
        cost_of_one = trade.unit_cost(columns) or self._in_a_parent(trade.unit_cost)
        quantity = trade.quantity_sold(columns)
        stock = trade.quantity_in_stock(columns)
        if quantity and not stock and self._lists_stock() and not heading_of(quantity.name).has("sold"):
            stock, quantity = quantity, None
        stock_value = self._suggest_stock_value(stock, cost_of_one, price) if stock else ""
        if self._lists_purchases():
            paid = trade.unit_cost(columns) or trade.unit_price(columns)
            line = self._net_line(paid, quantity) if paid and quantity else ""
            return self._add("spend", line, _money(paid), synonyms("headings", "spend")).name if paid and line else ""
        revenue = self._revenue(price, quantity)
        cost = self._total(trade.stated_cost(columns))
        if not cost and cost_of_one and quantity:
            line = f"sum({self._product(cost_of_one, quantity)})"
            name = "total cost" if heading_of(cost_of_one.name).phrase == "cost" else "cost"
            cost = self._add(name, line, _money(cost_of_one), ["cogs", "cost of goods sold", "cost of sales"])
        if salary := trade.column_called(columns, "level", "salary, annual salary, base salary"):
            self._add("payroll", f"sum({self._name(salary)})", _money(salary), ["wage bill", "salary bill"])
        if not revenue:
            return stock_value
        profit = self._total(trade.stated_profit(columns))
        if cost and not profit and not any(heading_of(column.name).has("profit") for column in columns):
            profit = self._add("profit", f"{revenue.line} - {cost.line}", revenue.format, ["gross profit", "earnings"])
        if profit:
            above = f"({profit.line})" if profit.name in self.measures else profit.line
            has_its_own = any(heading_of(column.name).has("margin") for column in columns)
            words = [] if has_its_own else ["profit margin", "gross margin", "profit ratio", "profitability"]
            self._add("overall margin" if has_its_own else "margin", f"{above} / {revenue.line}", FRACTION, words)
        self._suggest_order_value(revenue)
        return revenue.name

    def _lists_stock(self) -> bool:
        names = [heading_of(name) for name in (self._table.name, *(column.name for column in self._columns))]
        if any(each.has(*kind("deals") - {"sale"}, "customer") for each in names) or names[0].has("sale"):
            return False
        is_a_product_list = self._table.row in ("product", "item", "sku", "part")
        return is_a_product_list or any(each.has("inventory", "stock", "reorder", "warehouse") for each in names)

    def _lists_purchases(self) -> bool:
        names = [heading_of(name) for name in (self._table.name, *(column.name for column in self._columns))]
        is_from_suppliers = any(each.has("supplier", "vendor") for each in names) or names[0].has("order")
        is_sold = any(each.has("customer", "client", "user") for each in names)
        return names[0].has("purchase", "purchasing", "procurement", "po") and is_from_suppliers and not is_sold

    def _lists_bills_to_pay(self) -> bool:
        """Their total is what was spent, and no revenue."""
        names = [heading_of(name) for name in (self._table.name, *(column.name for column in self._columns))]
        is_sold = any(each.has("customer", "client", "user", "revenue", "sale") for each in names)
        is_from_suppliers = any(each.has("supplier", "vendor", "payee", "payable") for each in names)
        return self._table.row.split()[0] in ("invoice", "bill", "payment") and is_from_suppliers and not is_sold

    def _suggest_stock_value(
        self, stock: ColumnMeaning, cost: ColumnMeaning | None, price: ColumnMeaning | None
    ) -> str:
        if cost and price:
            self._add("retail value", f"sum({self._product(price, stock)})", _money(price))
        if not (worth := cost or price):
            return ""
        words = ["inventory value", "value of stock", "stock worth"]
        words += [f"{name} at cost" for name in ("stock value", "stock", "inventory", *words[:2]) if cost]
        return self._add("stock value", f"sum({self._product(worth, stock)})", _money(worth), words).name

    def _revenue(self, price: ColumnMeaning | None, quantity: ColumnMeaning | None) -> Total | None:
        columns = self._columns
        if not quantity and (nights := trade.column_called(columns, "amount", "night, stay night, room night")):
            nightly = "nightly rate, rate per night, price per night, room rate, adr, daily rate, nightly price"
            price, quantity = trade.column_called(columns, "level", nightly), nights
        if not quantity and (
            hours := trade.column_called(columns, "amount", "billable hour, hour billed, billed hour")
        ):
            price, quantity = trade.column_called(columns, "level", "billing rate, bill rate, hourly rate, rate"), hours
        if price and quantity and trade.discounts(columns):
            words = ["gross sales", "revenue before discount", "sales before discount"]
            self._add("gross revenue", f"sum({self._product(price, quantity)})", _money(price), words)
        stated = trade.stated_revenue(columns)
        can_be_worked_out = bool(price and quantity)
        # A bare total may hold tax or shipping, or be the whole order's, repeated on each of its lines.
        has_extras = any(heading_of(each.name).has("tax", "vat", "shipping", "freight", "tip") for each in columns)
        total = trade.stated_total(columns)
        is_the_orders = total and self._table.row.endswith(" line") and heading_of(total.name).has(*kind("deals"))
        is_sold = can_be_worked_out or self._table.row.split()[0] in kind("deals")
        if not stated and is_sold and not is_the_orders and not (can_be_worked_out and has_extras):
            stated = total
        if stated:
            self._revenue_column = "" if self._lists_bills_to_pay() else stated.name
            return self._total(stated)
        words = synonyms("headings", "revenue")
        if price and quantity and (line := self._net_line(price, quantity)):
            return self._add("revenue", line, _money(price), words)
        if price and not quantity and self._table.row == "sale" and not trade.discounts(columns):
            return self._add("revenue", f"sum({name_text(price.name)})", _money(price), words)
        return None

    def _net_line(self, price: ColumnMeaning, quantity: ColumnMeaning) -> str:
        """Price times quantity, less the discount. It is empty where there is a discount that cannot be applied."""
        gross = self._product(price, quantity)
        own = trade.discounts(self._columns)
        found = own or [column for parent in self._parents for column in trade.discounts(parent.columns)]
        found = [each for each in found if each.role in ("amount", "level", "category", "flag")]
        if not found:
            return f"sum({gross})"
        rates = [each for each in found if each.format.style in ("fraction", "percent")]
        sums = [each for each in own if each.format.style == "money" and each.role == "amount"]
        if len(rates) != 1 and (rates or len(sums) != 1):
            return ""
        discount = (rates or sums)[0]
        may_be_blank = discount.missing or not own
        taken = f"coalesce({self._name(discount)}, 0)" if may_be_blank else self._name(discount)
        if not rates:
            return f"sum({gross} - {taken})"
        return f"sum({gross} * (1 - {taken}{' / 100' if discount.format.style == 'percent' else ''}))"

    def _suggest_order_value(self, revenue: Total) -> None:
        table = self._table
        deals = [thing for thing in table.things if thing.name.split()[-1] in kind("deals")]
        if table.row in kind("deals") and not (table.row == "sale" and any(each.name == "order" for each in deals)):
            noun, count = table.row, "count()"
        elif deals:
            deal = next((each for each in deals if table.row == f"{each.name} line"), deals[0])
            noun, count = deal.name, f"distinct({name_text(deal.key)})"
        else:
            return
        words = [f"average {noun} value", f"{noun} size", f"revenue per {noun}", f"sales per {noun}"]
        if noun in ("order", "invoice", "transaction", "receipt", "basket"):
            words += ["order value", "average order value", "aov", "basket value"]
        self._add(f"{noun} value", f"{revenue.line} / {count}", revenue.format, list(dict.fromkeys(words)))

    def suggest_rates(self) -> None:
        for column in self._columns:
            if column.role == "flag":
                said = words_for_flag(column.name)
                line = f"share({name_text(column.name)})"
                self._add(said.rate[0], line, FRACTION, said.rate[1:])
                if said.opposite:
                    self._add(said.opposite[0], f"1 - {line}", FRACTION, said.opposite[1:])
        for name, ratio in words_file("ratios").items():
            self._suggest_ratio(name, ratio)

    def _suggest_ratio(self, name: str, ratio: dict[str, Any]) -> None:
        top = trade.column_called(self._columns, "amount", *ratio["above"])
        if not top:
            return
        # A limit is averaged, and yet the balances are set against its total.
        bottom = trade.column_called(self._columns, ratio.get("role_below", "amount"), *ratio["below"])
        words = listed(ratio.get("words", ""))
        is_stated = any(
            heading_of(column.name).phrase.removesuffix(" percent") in (name, *words) for column in self._columns
        )
        if bottom and bottom is not top and not is_stated:
            line = f"sum({self._name(top)}) / sum({self._name(bottom)})"
            shown = _money(top) if ratio["style"] == "money" else Format(style=ratio["style"])
            self._add(name, f"{line} * {ratio['times']}" if "times" in ratio else line, shown, words)


def _money(column: ColumnMeaning | None) -> Format:
    return column.format if column and column.format.style == "money" else Format(style="money")
