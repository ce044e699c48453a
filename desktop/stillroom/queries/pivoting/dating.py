"""Which date puts a figure in a period, where linked tables each have one."""

from collections.abc import Iterable

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Expression, Name, walk
from stillroom.queries.inferring.vocabulary import kind
from stillroom.queries.pivoting.spans import main_date


def is_a_register(table: str, catalogue: Catalogue) -> bool:
    """A list of people or accounts. Its latest month would be only the newest of them."""
    return catalogue.table(table).row in kind("people", "holdings") - kind("deals")


def register_of(day: Expression, catalogue: Catalogue) -> str:
    """The register that holds the date, or "" if it is another table's."""
    tables = (node.table for node in walk(day) if isinstance(node, Name))
    return next((table for table in tables if is_a_register(table, catalogue)), "")


def dates_of(grains: Iterable[str], table: str, catalogue: Catalogue) -> set[Expression]:
    """For figures that are made from the rows of the `grains`, in a view of `table`."""
    days = {day for grain in grains if (day := _date_of(grain, table, catalogue))}
    own = main_date(table, catalogue)
    return days or ({own} if own and not register_of(own, catalogue) else set())


def _date_of(grain: str, table: str, catalogue: Catalogue) -> Expression | None:
    """The day on which a customer joined dates nothing but the customer, and gives way to that of the view's orders."""
    day, own = main_date(grain, catalogue), main_date(table, catalogue)
    if not day or not (register := register_of(day, catalogue)):
        return day
    if own and not register_of(own, catalogue):
        return own
    return day if register == grain else None
