"""The cells that show a table's columns, measures, things and links, each with what corrects it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from stillroom.core.catalogue import ColumnMeaning, Format, Link, Measure, Thing
from stillroom.core.errors import BadInput
from stillroom.core.formatting import CLOCK_STYLES
from stillroom.core.query import Item, Name, Query
from stillroom.core.wording import quoted
from stillroom.queries.kinds import KINDS
from stillroom.ui.catalogue.correcting import Correcting
from stillroom.ui.catalogue.dialogs import MeasureDialog, ValuesDialog
from stillroom.ui.catalogue.sheet import Cell, Pick
from stillroom.ui.widgets import ask_for_text

ROLE_NAMES = {
    "amount": "Amount",
    "level": "Level",
    "category": "Category",
    "flag": "Yes or no",
    "date": "Date",
    "year": "Year",
    "identifier": "Identifier",
    "name": "Name",
    "code": "Code",
    "text": "Free text",
}
ROLE_HINTS = {
    "amount": "adds up, like sales",
    "level": "is averaged, like a price",
    "code": "is never added, like a postcode",
}
ROLES_OF = {
    "number": ("amount", "level", "category", "flag", "year", "identifier", "code"),
    "text": ("category", "flag", "identifier", "name", "code", "text"),
}
SUMMARY_NAMES = {"sum": "Total", "avg": "Average", "share": "Rate", "": "None"}
STYLE_NAMES = {
    "number": "Number",
    "money": "Money",
    "fraction": "Fraction",
    "percent": "Percent",
    "plain": "Plain",
    "duration": "Duration",
    "time": "Time of day",
}
STYLE_HINTS = {
    "number": "1,234",
    "fraction": "0.2 is 20%",
    "percent": "20 is 20%",
    "plain": "1234",
    "duration": "5400 is 1:30:00",
    "time": "61200 is 17:00",
}
MOST_ORDERED = 100


def picks_among(options: dict[str, str], chosen: str, take: Callable[[str], Any]) -> list[Pick]:
    return [Pick(title, partial(take, value), value == chosen) for value, title in options.items()]


def _explained(names: dict[str, str], hints: dict[str, str]) -> dict[str, str]:
    return {value: f"{name}: {hints[value]}" if value in hints else name for value, name in names.items()}


def _words_cell(correcting: Correcting, subject: str, words: list[str], take: Callable[[list[str]], Any]) -> Cell:
    return Cell(", ".join(words), open=partial(correcting.ask_for_words, subject, words, take), invitation="Add…")


def _format_cell(correcting: Correcting, subject: str, shown: Format, take: Callable[[Format], Any]) -> Cell:
    def set_style(style: Any) -> None:
        take(shown if style == shown.style else Format(style=style))

    def ask_for_the_unit() -> None:
        ask_for_text(
            correcting.parent,
            f"Unit of {quoted(subject)}",
            shown.unit,
            lambda unit: take(shown.changed(unit=unit.strip())),
            about="Such as $ or EUR." if shown.style == "money" else "Such as minutes or kg.",
        )

    def picks() -> list[Pick]:
        styles = picks_among(_explained(STYLE_NAMES, STYLE_HINTS), shown.style, set_style)
        if shown.style in ("fraction", "percent", *CLOCK_STYLES):
            return styles
        return [*styles, Pick("Currency…" if shown.style == "money" else "Unit…", ask_for_the_unit)]

    if shown.unit and shown.style == "number":
        return Cell(shown.unit, picks)
    return Cell(f"{STYLE_NAMES[shown.style]} {shown.unit}".strip(), picks)


def column_row(correcting: Correcting, column: ColumnMeaning) -> list[Cell]:
    def correct(field: str, value: Any) -> None:
        correcting.set_column(column.name, **{field: value})

    def set_role(role: str) -> None:
        if role == "flag" and column.type == "text":  # It has to be told which values mean yes.
            _open_values(correcting, column.changed(role="flag"))
        else:
            correct("role", role)

    kind = KINDS[column.type]
    role = Cell(ROLE_NAMES[column.role])
    if kind in ROLES_OF:
        may_be_a_flag = kind == "text" or column.role == "flag" or (column.low, column.high) == (0, 1)
        roles = {each: ROLE_NAMES[each] for each in ROLES_OF[kind] if each != "flag" or may_be_a_flag}
        role = Cell(role.text, partial(picks_among, _explained(roles, ROLE_HINTS), column.role, set_role))
    summary = Cell(SUMMARY_NAMES[column.summary] if column.summary else "")
    number_format = Cell()
    if kind == "number" and column.role in ("amount", "level", "flag"):
        summaries = {each: SUMMARY_NAMES[each] for each in ("sum", "share" if column.role == "flag" else "avg", "")}
        picks = partial(picks_among, summaries, column.summary, partial(correct, "summary"))
        summary = Cell(summary.text, picks, invitation="None")
    if kind == "text" and column.codes:
        ways = {"avg": "Average of its codes", "": "None"}
        way = "avg" if column.is_a_scale else ""
        picks = partial(picks_among, ways, way, lambda chosen: correct("is_a_scale", chosen == "avg"))
        summary = Cell(ways[way] if way else "", picks, invitation="None")
    if kind == "number" and column.role in ("amount", "level"):
        number_format = _format_cell(correcting, column.name, column.format, partial(correct, "format"))
    return [
        Cell(column.name, hint=column.description),
        role,
        summary,
        number_format,
        _values_cell(correcting, column),
        _words_cell(correcting, column.name, column.words, partial(correct, "words")),
    ]


def _values_cell(correcting: Correcting, column: ColumnMeaning) -> Cell:
    opening = partial(_open_values, correcting, column)
    if column.role == "flag":
        return Cell(", ".join(column.yes_words or column.yes), open=opening, invitation="Name the yes…")
    has_few_values = 0 < (column.distinct or 0) <= MOST_ORDERED
    if column.role == "category" and column.type == "text" and has_few_values and not column.is_list:
        levels = [_with_its_code(level, column.codes) for level in column.levels]
        return Cell(" < ".join(levels), open=opening, invitation="A to Z")
    return Cell(", ".join(_with_its_code(label, column.codes) for label in column.codes))


def _with_its_code(label: str, codes: dict[str, float]) -> str:
    return f"{label} ({codes[label]:.15g})" if label in codes else label


def _open_values(correcting: Correcting, column: ColumnMeaning) -> None:
    session = correcting.session

    async def opening() -> None:
        values: list[str] = []
        if column.type == "text":
            if (column.distinct or MOST_ORDERED + 1) > MOST_ORDERED:
                raise BadInput(f"{quoted(column.name)} has too many values to list.")
            values = await session.jobs.on_thread(lambda _: _values_of(correcting, column))
        ValuesDialog(correcting, column, list(dict.fromkeys([*column.levels, *values]))).open()

    session.jobs.start(opening(), "Reading the values", correcting.refused)


def _values_of(correcting: Correcting, column: ColumnMeaning) -> list[str]:
    listing = Query("list", (Item(Name(column.name, correcting.table.name)),), correcting.table.name, distinct=True)
    rows = correcting.session.workspace.questions.runner().run(listing).rows
    return sorted((value for (value,) in rows if value is not None), key=str.casefold)


def measure_row(correcting: Correcting, measure: Measure) -> list[Cell]:
    def correct(field: str, value: Any) -> None:
        correcting.set_measure(measure.name, **{field: value})

    def remove() -> None:
        correcting.make(lambda catalogues: catalogues.forget_measure(correcting.table.name, measure.name))

    def change() -> None:
        MeasureDialog(correcting, measure).open()

    origin = "You added it." if measure.is_taught else "The columns suggested it."
    return [
        Cell(measure.name, lambda: [Pick("Change the Formula…", change), Pick("Remove", remove)], hint=origin),
        Cell(measure.line, open=change),
        _format_cell(correcting, measure.name, measure.format, partial(correct, "format")),
        _words_cell(correcting, measure.name, measure.words, partial(correct, "words")),
    ]


def thing_row(correcting: Correcting, thing: Thing) -> list[Cell]:
    things = correcting.table.things
    columns = {column.name: column.name for column in correcting.table.columns}

    def correct(field: str, value: Any) -> None:
        correcting.set_table(things=[each.changed(**{field: value}) if each is thing else each for each in things])

    def rename() -> None:
        ask_for_text(correcting.parent, "Rename", thing.name, lambda name: correct("name", name.strip() or thing.name))

    def remove() -> None:
        correcting.set_table(things=[each for each in things if each is not thing])

    labels = {"": "The same column", **columns}
    return [
        Cell(thing.name, lambda: [Pick("Rename…", rename), Pick("Remove", remove)]),
        Cell(thing.key, partial(picks_among, columns, thing.key, partial(correct, "key"))),
        Cell(thing.label, partial(picks_among, labels, thing.label, partial(correct, "label")), invitation="The same"),
        _words_cell(correcting, thing.name, thing.words, partial(correct, "words")),
    ]


def link_row(correcting: Correcting, link: Link) -> list[Cell]:
    def remove() -> None:
        correcting.make(lambda catalogues: catalogues.remove_link(link))

    return [
        Cell(link.child),
        Cell(link.column),
        Cell(link.parent),
        Cell(link.key),
        Cell(open=remove, invitation="Remove"),
    ]
