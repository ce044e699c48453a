"""Questions that suit a table. Each comes with its query, so it is sure to work."""

from stillroom.core.catalogue import Catalogue
from stillroom.core.chats import Option
from stillroom.core.query import Drawn, Item, Name, Query, Rows, Statement, Summary, call
from stillroom.queries.printing import line_of
from stillroom.queries.resolving import resolve_line
from stillroom.queries.titles import title_of

MOST_SUGGESTIONS = 3
FEW_KINDS = 20


def suggestions(table: str, catalogue: Catalogue) -> list[Option]:
    meaning = catalogue.table(table)
    numbers = [column for column in meaning.columns if column.role in ("amount", "level")]
    numbers.sort(key=lambda column: column.name != meaning.main_amount)
    kinds = [
        Name(column.name, table)
        for column in meaning.columns
        if column.role == "category" and 1 < (column.distinct or 0) <= min(FEW_KINDS, meaning.rows / 2)
    ]
    count = (Item(Summary("count", Rows(table))),)
    found: dict[str, Statement] = {}
    if numbers and kinds:
        is_a_total = numbers[0].summary == "sum"
        figure = Summary("sum" if is_a_total else "avg", Name(numbers[0].name, table))
        text = f"{'Total' if is_a_total else 'Average'} {numbers[0].name} by {kinds[0].name}"
        found[text] = Query("show", (Item(figure),), table, by=(kinds[0],))
    if meaning.main_date:
        day = resolve_line(meaning.main_date, catalogue, table)
        text = f"Number of rows by month of {title_of(day, catalogue)}"
        found[text] = Query("show", count, table, by=(call("month", day),))
    if kinds:
        found[f"How many rows for each {kinds[-1].name}?"] = Query("show", count, table, by=(kinds[-1],))
    if numbers:
        values = Query("list", (Item(Name(numbers[0].name, table)),), table)
        found[f"Distribution of {numbers[0].name}"] = Drawn("histogram", values)
    return [Option(text=text, line=line_of(statement)) for text, statement in found.items()][:MOST_SUGGESTIONS]
