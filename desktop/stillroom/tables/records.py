"""How a file was read, and what a column holds."""

import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from stillroom.core.record import Record

ColumnType = Literal["integer", "number", "boolean", "date", "datetime", "time", "duration", "text"]
DateOrder = Literal["dmy", "mdy", "ymd"]
Decimal = Literal[".", ","]
ClockForm = Literal["h:mm", "m:ss", "seconds", "minutes", "hours", "days"]

NUMERIC = ("integer", "number")
TEMPORAL = ("date", "datetime")
CLOCKED = ("time", "duration")
"""Profiles, queries and models take these as numbers of seconds."""
TYPE_NAMES: dict[ColumnType, str] = {
    "integer": "Whole number",
    "number": "Number",
    "boolean": "Yes or no",
    "date": "Date",
    "datetime": "Date and time",
    "time": "Time of day",
    "duration": "Duration",
    "text": "Text",
}
DATE_ORDER_NAMES: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
DECIMAL_NAMES: dict[Decimal, str] = {".": "decimal point", ",": "decimal comma"}
CLOCK_FORM_NAMES: dict[ClockForm, str] = {
    "h:mm": "hours:minutes",
    "m:ss": "minutes:seconds",
    "seconds": "a number of seconds",
    "minutes": "a number of minutes",
    "hours": "a number of hours",
    "days": "a number of days",
}

LINE = "__line"
"""The hidden column that holds each row's line in its source, counted as a spreadsheet would."""
TYPES_ARE_SETTLED = b"stillroom"
"""A key in the metadata of a Parquet file that Stillroom wrote. Its text is read back as text."""
ONE_OF_SEVERAL = re.compile(r"(?P<file>.+?\.\w+) \((?P<table>.+)\)")
"""How a receipt names a table of a file that holds several."""


class Reading(Record):
    """How one column's text becomes values."""

    type: ColumnType = "text"
    decimal: Decimal = "."
    unit: str = ""
    currency_of: str = ""
    """The file has no such column. It holds the currency of each amount in the column that this names."""
    leading_zeros: bool = False
    """05 is the number 5, and no code."""
    order: DateOrder = "ymd"
    last_year: int = 0
    """Two-digit years fall in the hundred years that end here."""
    serial: bool = False
    """Dates are written as a spreadsheet stores them, in days since the end of 1899."""
    in_utc: bool = False
    """Times that name their offset are moved to UTC. Otherwise they keep the day and hour that they show."""
    clock: ClockForm = "h:mm"
    """How a duration is written, where a cell does not show it."""
    spelling: tuple[str, str] = ("no", "yes")
    missing: list[str] = []
    """Text that stands for a missing value in this column, beside the usual marks."""
    placeholders: list[float] = []
    """Values that stand for a missing one, however they are spelled. Dates are in seconds since 1970."""


class Coding(Record):
    """The value labels that a survey file gave a column."""

    levels: list[str] = []
    """For a column that holds the labels: all of them, in the order of their codes."""
    codes: dict[str, float] = {}
    """By label. One that is no answer, such as "Don't know", has none. A column of numbers holds the codes."""
    is_a_scale: bool = False
    """The codes measure something, so they can be averaged."""


class Doubt(Record):
    """A reading that the data could not settle."""

    column: str
    kind: Literal["dates", "decimal", "placeholder", "serial", "clock", "code"]
    question: str
    chosen: str
    other: str
    alternative: Reading

    @property
    def as_taken(self) -> str:
        return f"{self.question} Taken as: {self.chosen}."


class ReadOptions(Record):
    """What the analyst or the file's format has settled. The rest is found from the data."""

    encoding: str | None = None
    separator: str | None = None
    decimal: Decimal | None = None
    dates: DateOrder | None = None
    header_line: int | None = None
    """The line of the column names; 0 if there is none."""
    keep_lines: list[int] = []
    keep_all: bool = False
    """Every line below the header is a row."""
    readings: dict[str, Reading] = {}
    expected: dict[str, Reading] = {}
    """How an earlier file of this kind was read. Its names and types hold, and it settles what is in doubt."""
    usual_decimal: Decimal | None = None
    """The format writes its numbers this way, so `1.234` is not in doubt."""
    declared_text: list[str] = []
    """The format says that these columns are text. They stay so, unless they plainly hold amounts."""
    may_be_prose: bool = False
    not_rows: dict[int, str] = {}
    """The lines that the format shows to be no rows, such as a workbook's `=SUM()`, each with why."""
    notes: list[str] = []
    """What the format says that its text cannot. They name places, and quote no cell."""
    labels: dict[str, str] = {}
    codings: dict[str, Coding] = {}


class SetAside(Record):
    line: int
    why: str
    text: str


class Receipt(Record):
    """The account of one import. The cells that did not fit are stored beside it, as there may be many."""

    file_name: str
    sha256: str
    options: ReadOptions
    encoding: str
    separator: str
    header_line: int
    lines_in: int
    rows_kept: int
    empty_lines: int
    set_aside: list[SetAside]
    readings: dict[str, Reading]
    misfits: dict[str, int]
    doubts: list[Doubt]
    notes: list[str]
    is_of_format_1: bool = False
    """The rules that read it are older, and may have given other values than today's would."""

    @property
    def file(self) -> str:
        return file_and_sheet(self.file_name)[0]

    @property
    def suffix(self) -> str:
        return PurePath(self.file).suffix.lower()


def file_and_sheet(file_name: str) -> tuple[str, str]:
    """Split a receipt's name for a table. A file's only table has no sheet."""
    if not (found := ONE_OF_SEVERAL.fullmatch(file_name)):
        return file_name, ""
    return found["file"], found["table"].removeprefix(f"{PurePath(found['file']).stem} ")


class Part(Record):
    """One of the files of a table that was appended to."""

    receipt: Receipt
    packed_bytes: int
    """The length of its text in the stored text, which holds one part after another."""
    skips_repeats: bool = False
    """Its rows that were already there were left out, so its text may hold values that the table does not."""
    takes_dates: bool = False
    """Its rows took the place of the earlier ones of its dates. It then counts as skipping repeats too."""


class Column(Record):
    """A column of one version of a table, with its profile."""

    name: str
    type: ColumnType
    missing: int = 0
    distinct: int | None = None
    """None in a long column of mostly different values, where counting would be slow."""
    low: float | None = None
    high: float | None = None
    total: float | None = None
    histogram: list[int] = []
    common: list[tuple[str, int]] = []
    spelling: tuple[str, str] = ("no", "yes")
    label: str = ""
    coding: Coding | None = None


@dataclass(frozen=True)
class View:
    """What the grid shows of a table. It changes nothing."""

    find: str = ""
    condition: str = ""
    sort: str | None = None
    descending: bool = False
    levels: tuple[str, ...] = ()
    """The values of the sorted column in their order, where that is not the alphabet's."""
