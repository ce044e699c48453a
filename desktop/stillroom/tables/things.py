"""Which columns identify or name a person or a thing. Groups are counted in these, as one person may have many rows."""

import re
from collections.abc import Sequence

from stillroom.core.english import stem
from stillroom.core.identifiers import ID_WORDS, NUMBER_WORDS
from stillroom.core.wording import words_of
from stillroom.tables.records import Column

NAME_WORDS = {"name", "surname", "forename", "firstname", "lastname", "fullname", "email", "mail", "phone", "mobile"}
HOLDERS = {
    stem(word)
    for word in """account agent applicant author borrower buyer candidate cashier client clinician colleague company
    consultant contact customer doctor donor driver employee guest holder household manager member nurse owner
    participant passenger patient payee payer person physician player pupil recipient rep resident respondent rider
    salesperson seller sender staff student subject subscriber supplier teacher technician tenant user vendor who
    worker""".split()  # noqa: SIM905
}
PERSONAL_NAME = re.compile(r"[^\W\d_][^\W\d_'’.-]*[\w'’.-]*,?(?: [^\W\d_][\w'’.-]*){1,3}")
CODE_OR_ADDRESS = re.compile(r"[A-Za-z]{1,5}[-_ ]?\d{2,}[\w-]*|\S+@\S+\.\S+")
MORE_THAN_CATEGORIES = 8
"""Fewer values than this, such as "First Class" and "Same Day", are categories unless the heading says otherwise."""


def thing_columns(columns: Sequence[Column], rows: int) -> list[str]:
    """List the columns that name people or things. A doubtful one counts, so a shared copy holds less."""
    return [column.name for column in columns if _names_things(column, rows)]


def most_rows_of_one(things: Sequence[Column]) -> int:
    """The most rows that any one value of these columns has."""
    return max((thing.common[0][1] for thing in things if thing.common), default=1)


def _names_things(column: Column, rows: int) -> bool:
    if column.type not in ("text", "integer"):
        return False
    words = words_of(column.name) or [""]
    if words[-1] in ID_WORDS | NAME_WORDS:
        return True
    if words[-1] in NUMBER_WORDS and len(words) > 1 and stem(words[-2]) in HOLDERS:
        return True
    is_a_count = column.type == "integer" and words[-1].endswith("s")
    if stem(words[-1]) in HOLDERS and not is_a_count and not _lists_kinds_of(words[-1], column):
        return True
    return column.type == "text" and _values_name_things(column, rows)


def _lists_kinds_of(holder: str, column: Column) -> bool:
    """Such as "New customer" and "Returning customer" under `customer`."""
    kinds = [value for value, _ in column.common if holder in words_of(value) and not re.search(r"\d", value)]
    return len(kinds) > len(column.common) / 2


def _values_name_things(column: Column, rows: int) -> bool:
    if column.distinct is None:
        return True
    if column.distinct < MORE_THAN_CATEGORIES:
        return False
    if column.distinct > 0.9 * (rows - column.missing):
        return True
    values = [value for value, _ in column.common]
    alike = sum(_looks_like_a_name(value) or bool(CODE_OR_ADDRESS.fullmatch(value)) for value in values)
    return alike >= 0.8 * len(values)


def _looks_like_a_name(value: str) -> bool:
    return bool(PERSONAL_NAME.fullmatch(value)) and value[0].isupper() and value.split()[-1][0].isupper()
