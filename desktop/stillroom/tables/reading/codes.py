"""Codes that would pass for numbers or dates: clauses such as 1.10, and financial years such as 2010-11."""

import pyarrow as pa
import pyarrow.compute as pc

from stillroom.core.english import MONTH_NUMBERS
from stillroom.core.wording import quoted, words_of
from stillroom.tables.reading.arrays import groups
from stillroom.tables.reading.headings import may_name_an_outline, names_a_quantity, names_an_outline
from stillroom.tables.reading.spellings import ENOUGH, Guess, Spellings
from stillroom.tables.records import Doubt, Reading

DOTTED = r"^\d{1,4}(?:\.\d{1,3}){0,5}$"
PART_OF_AN_OUTLINE = r"^\d{1,2}(?:\.(?:[0-9]|[1-3]\d|40))*$"
"""Clauses count from 1.1 to 1.9 and on to 1.10. They are never 1.05, and seldom 1.75."""
TWO_YEARS = r"^(?P<first>(?:19|20)\d\d)[-/](?P<second>\d\d)$"
MONTH_NAMES = {number: name.title() for name, number in MONTH_NUMBERS.items()}


def _matching(texts: pa.Array, pattern: str) -> pa.Array:
    return texts.filter(pc.match_substring_regex(texts, pattern))


def _all_match(texts: pa.Array, pattern: str) -> bool:
    """Most columns fail on their first cells, which spares a look at the rest."""
    return all(len(_matching(some, pattern)) == len(some) for some in (texts[:20], texts))


def dotted_codes(name: str, column: Spellings) -> Guess | None:
    texts = column.texts
    if names_a_quantity(name) or not _all_match(texts, DOTTED) or not len(_matching(texts, r"\.\d*[1-9]")):
        return None
    if names_an_outline(name):
        return Guess(Reading())
    ending_in_zero = _matching(texts, r"^\d+\.\d+0$")
    if not len(ending_in_zero):
        return None
    # A writer that pads 1.1 to 1.10 would have padded 1.2 as well.
    has_short_parts = len(_matching(texts, r"\.\d$")) > 0
    if may_name_an_outline(name):
        return Guess(Reading()) if has_short_parts or _all_match(texts, PART_OF_AN_OUTLINE) else None
    twins = ending_in_zero.filter(pc.is_in(pc.utf8_slice_codeunits(ending_in_zero, 0, -1), texts))
    if not len(twins) or not _all_match(texts, PART_OF_AN_OUTLINE):
        return None
    twin = twins[0].as_py()
    doubt = Doubt(
        column=name,
        kind="code",
        question=f"In {quoted(name)}, are {twin[:-1]} and {twin} two codes, or one number?",
        chosen="Two codes",
        other="One number",
        alternative=Reading(type="number"),
    )
    return Guess(Reading(), doubt)


def may_have_dotted_codes(name: str, column: Spellings) -> bool:
    """Whether one more row, with 1.10 in it, would make codes of these numbers."""
    return may_name_an_outline(name) and _all_match(column.texts, PART_OF_AN_OUTLINE)


def financial_years(name: str, column: Spellings) -> Guess | None:
    """Where each year is followed by the next. Only up to 2011-12 could that be a month."""
    if not len(_matching(column.texts[:20], TWO_YEARS)):
        return None
    parts = groups(column.texts, TWO_YEARS)
    first, second = (pc.cast(parts[part], pa.int64()).fill_null(-1).to_numpy() for part in ("first", "second"))
    follows = (first + 1) % 100 == second
    if column.share(pa.array(follows)) < ENOUGH or (~follows & (first > 0)).any():
        return None
    if ((second[follows] > 12) | (second[follows] == 0)).any():
        return Guess(Reading())
    place = int(follows.argmax())
    year, month = f"The year from {first[place]} to {first[place] + 1}", f"{MONTH_NAMES[second[place]]} {first[place]}"
    question = f"In {quoted(name)}, is {column.texts[place].as_py()} a financial year or a month?"
    as_months = Reading(type="date")
    if follows.sum() == 1 and "month" in words_of(name):
        doubt = Doubt(column=name, kind="code", question=question, chosen=month, other=year, alternative=Reading())
        return Guess(as_months, doubt)
    doubt = Doubt(column=name, kind="code", question=question, chosen=year, other=month, alternative=as_months)
    return Guess(Reading(), doubt)
