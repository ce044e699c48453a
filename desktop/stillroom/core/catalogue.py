"""What a project's data means. Every reader, query and study goes by it."""

from datetime import date
from typing import Literal

from stillroom.core.record import Record

Role = Literal["amount", "level", "category", "flag", "date", "year", "identifier", "name", "code", "text"]
"""An amount adds up. A level, such as a price or an age, is averaged. A code, such as a postcode, is neither."""
UsualSummary = Literal["sum", "avg", "share", ""]
ValueType = Literal["integer", "number", "boolean", "date", "datetime", "text"]


class Format(Record):
    style: Literal["number", "money", "fraction", "percent", "plain", "duration", "time"] = "number"
    """A fraction of 0.2 and a percent of 20 are both shown as 20%. A plain number has no thousands mark.

    Seconds are shown as 104:30:00 in a duration, and as 17:05 in a time of day.
    """
    unit: str = ""
    """Such as "$" or "minutes". Money may have none."""
    period: str = ""
    """For a result's column of periods, the function that made it, such as "month"."""
    fiscal_start: int = 1
    """For fiscal quarters, the month in which their year starts."""
    is_a_p_value: bool = False


class ColumnMeaning(Record):
    name: str
    type: ValueType
    role: Role
    summary: UsualSummary = ""
    format: Format = Format()
    words: list[str] = []
    """Other names for it."""
    taught_words: list[str] = []
    """Those of them that the analyst gave for it. They count as much as its own name."""
    description: str = ""
    levels: list[str] = []
    """Its values in their order, where that is not the alphabet's."""
    codes: dict[str, float] = {}
    """A survey file's code for each label. One that is no answer has none. A column of numbers holds the codes."""
    is_a_scale: bool = False
    """It holds labels, and serves as a number by their codes."""
    value_words: dict[str, list[str]] = {}
    """Other names for some of its values."""
    yes: list[str] = []
    """For a flag that is held as text, the values that mean yes."""
    yes_words: list[str] = []
    """For a flag, what the rows with a yes are called: "churned", "leavers"."""
    no_words: list[str] = []
    pooled: str = ""
    """For a rate that is one column over another: the measure that gives it for many rows, as total over total."""
    total: str = ""
    """The value whose rows add up those of its other values, as "Total" does beside "Men" and "Women"."""
    is_list: bool = False
    """Each cell holds several values, as in "[red, green]"."""
    has_no_end: bool = False
    """Some of its dates, such as 9999-12-31, stand for no end."""
    clock: Literal["", "time", "duration"] = ""
    """The column's own type, if it is one of these. Queries take either as a number of seconds."""
    looks_like_numbers: bool = False
    """It is text, whose order would be taken for that of the numbers in it."""
    mixes_currencies: bool = False
    currency_column: str = ""
    """For amounts in several currencies: the column that says which each row's is, if the table has one."""
    missing: int = 0
    distinct: int | None = None
    """None in a long column of mostly different values."""
    low: float | None = None
    high: float | None = None
    """Dates are in seconds since 1970."""


class Thing(Record):
    """Something that rows belong to, such as an order or a customer."""

    name: str
    """In the singular."""
    key: str
    """The column that tells one from another."""
    label: str = ""
    """The column that a person knows it by, if that is not the key."""
    words: list[str] = []


class Measure(Record):
    name: str
    line: str
    """A summary in the query notation, such as `sum(Profit) / sum(Sales)`."""
    format: Format = Format()
    words: list[str] = []
    taught_words: list[str] = []
    is_taught: bool = False
    """The analyst gave it. The others were suggested by the columns."""
    is_hidden: bool = False
    """The analyst turned the suggestion down, so it is left out of the catalogue."""


class TableMeaning(Record):
    name: str
    row: str = "row"
    """What one row is, in the singular."""
    row_words: list[str] = []
    """Other nouns that count its rows, in the singular."""
    rows: int = 0
    key: str = ""
    """The column that tells its rows apart, if it has one."""
    columns: list[ColumnMeaning]
    things: list[Thing] = []
    measures: list[Measure] = []
    main_date: str = ""
    """In the query notation: a column, or its parts as in `date("Yr Sold", "Mo Sold")`."""
    last_day: date | None = None
    """Of the main date that was guessed, leaving out what was then in the future."""
    main_amount: str = ""
    """The column or measure that "top" and "best" go by."""
    weight: str = ""
    """The column of sampling weights by which its rows are summarised. It is never guessed."""
    lost_weight: str = ""
    """The column that was named as its weight, where that cannot be used now."""

    def column(self, name: str) -> ColumnMeaning | None:
        return next((column for column in self.columns if column.name == name), None)

    def measure(self, name: str) -> Measure | None:
        return next((measure for measure in self.measures if measure.name == name), None)


class Link(Record):
    """Each row of `child` refers to at most one row of `parent`."""

    child: str
    column: str
    parent: str
    key: str
    is_one_to_one: bool = False


class Catalogue(Record):
    tables: list[TableMeaning] = []
    links: list[Link] = []
    """The surest first."""
    fiscal_start: int = 1
    """The month in which the fiscal year starts."""
    reporting_date: date
    """The day from which "last month" and "year to date" are counted."""

    def table(self, name: str) -> TableMeaning:
        return next(table for table in self.tables if table.name == name)


class Sense(Record):
    """What one of the analyst's words stands for."""

    word: str
    kind: Literal["name", "row", "thing", "value", "yes", "no"]
    table: str
    name: str = ""
    """Of the column, the measure or the thing."""
    value: str = ""
