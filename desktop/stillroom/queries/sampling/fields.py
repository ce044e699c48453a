"""Which of a table's columns and expressions can be variables, and of which kind."""

from dataclasses import dataclass

from stillroom.core.catalogue import Catalogue, ColumnMeaning
from stillroom.core.english import MONTH_NUMBERS, WEEKDAYS
from stillroom.core.errors import BadInput
from stillroom.core.query import Call, Expression, Name, Value, children
from stillroom.core.statistics import Slot
from stillroom.core.wording import quoted
from stillroom.core.words import plain
from stillroom.queries.clocks import clock_of, with_its_unit
from stillroom.queries.compiling.context import is_items
from stillroom.queries.compiling.weights import weight_of
from stillroom.queries.formats import format_of
from stillroom.queries.kinds import column_of, function_of, is_a_figure, is_a_flag, kind_of
from stillroom.queries.links import tables_above
from stillroom.queries.plotting import is_numeric
from stillroom.queries.printing import text_of
from stillroom.queries.scales import ranked_levels
from stillroom.queries.suiting import MOST_VALUES, columns_around
from stillroom.queries.titles import title_of

LABELS = ("identifier", "code")
"""Numbers with these roles tell things apart, and measure nothing."""


@dataclass(frozen=True)
class Field:
    """Something that can be put in a slot."""

    line: str
    """What a study's `variables` hold."""
    name: str
    """What the findings and the options call it."""
    label: str
    has_numbers: bool
    is_category: bool
    """How an analysis that takes either treats it."""
    is_scored: bool
    """It holds words with an order and no codes, whose numbers are their places in that order."""


def field_of(node: Expression, table: str, catalogue: Catalogue) -> Field:
    column = column_of(node, catalogue)
    has_numbers = is_numeric(node, catalogue) and not _is_named_in_sql(node)
    is_scored = not has_numbers and _can_be_scored(column)
    return Field(
        line=text_of(node, table),
        name=with_its_unit(_title(node, table, catalogue), clock_of(node, catalogue)),
        label=column.description if column else "",
        has_numbers=has_numbers or is_scored,
        is_category=not has_numbers or _names_groups(node, catalogue),
        is_scored=is_scored,
    )


def fields_for(slot: Slot | None, table: str, catalogue: Catalogue) -> list[Field]:
    """The table's own columns come first. With no slot, there are all of them."""
    fields = []
    for name, column in columns_around(table, catalogue).items():
        field = field_of(name, table, catalogue)
        is_a_quantity = field.has_numbers and column.role not in LABELS
        has_few_values = column.distinct is not None and column.distinct <= MOST_VALUES
        makes_groups = has_few_values or (field.is_category and column.role not in ("date", "text"))
        suits = {"numbers": is_a_quantity, "categories": makes_groups, "either": is_a_quantity or makes_groups}
        if slot is None or suits[slot.takes]:
            fields.append(field)
    return fields


def title_of_column(name: Name, table: str) -> str:
    return name.name if name.table in ("", table) else f"{name.name} ({name.table})"


def usual_weight(table: str, catalogue: Catalogue) -> str:
    """The catalogue's, as a line. Empty if neither the table nor one that its rows refer to has any."""
    weight = weight_of(table, catalogue)
    return text_of(weight, table) if weight else ""


def check_one_for_each_row(node: Expression, table: str, catalogue: Catalogue) -> None:
    """Rows that were repeated would pass for more evidence than there is."""
    name = quoted(title_of(node, catalogue))
    if isinstance(node, Value):
        raise BadInput(f"{name} is a value. Name a column.")
    if is_a_figure(node, catalogue):
        raise BadInput(f"{name} is a figure of many rows. An analysis needs a value in each row, such as a column.")
    if _repeats_rows(node, tables_above(catalogue, table)):
        raise BadInput(f"{name} does not have just one value for each row of {quoted(table)}. Choose another table.")


def _repeats_rows(node: Expression, tables: list[str]) -> bool:
    if isinstance(node, Name):
        return node.table not in tables
    if isinstance(node, Call):
        return is_items(node) or any(_repeats_rows(child, tables) for child in children(node))
    return False


def _title(node: Expression, table: str, catalogue: Catalogue) -> str:
    return title_of_column(node, table) if isinstance(node, Name) else title_of(node, catalogue)


def _can_be_scored(column: ColumnMeaning | None) -> bool:
    """The codes of a survey file that are no scale only name things, and months and weekdays go round."""
    levels = [plain(level) for level in ranked_levels(column)]
    of_the_calendar = {*MONTH_NUMBERS, *WEEKDAYS, *(day[:3] for day in WEEKDAYS)}
    return bool(column and not column.codes) and len(levels) > 1 and not of_the_calendar.issuperset(levels)


def _is_named_in_sql(node: Expression) -> bool:
    return function_of(node) in ("bands", "weekday")


def _names_groups(node: Expression, catalogue: Catalogue) -> bool:
    """For what also has numbers."""
    if kind_of(node, catalogue) != "number" or is_a_flag(node, catalogue) or function_of(node) == "bins":
        return True
    if column := column_of(node, catalogue):
        return column.role in ("category", *LABELS)
    return bool(format_of(node, catalogue).period) and function_of(node) != "year"
