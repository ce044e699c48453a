"""Which columns of two tables match rows, judged by their values and names."""

from dataclasses import dataclass
from pathlib import Path

from stillroom.core.english import stem
from stillroom.core.identifiers import KEY_WORDS
from stillroom.core.wording import words_of
from stillroom.tables.engine import Engine, scan
from stillroom.tables.records import Column
from stillroom.tables.sql import name_sql

SAMPLED = 2000
MOST_COLUMNS = 60
WEAKEST_SUGGESTED = 0.85
KEY_STEMS = {stem(word) for word in (*KEY_WORDS, "name")}


@dataclass
class Key:
    table: str
    column: Column
    position: int
    hashes: set[int]
    """The smallest hashes of its values, which are the same sample in any column."""
    is_unique: bool


def sample_keys(engine: Engine, table: str, rows: Path, columns: list[Column]) -> list[Key]:
    usable = [(n, c) for n, c in enumerate(columns) if c.type in ("integer", "text", "date")][:MOST_COLUMNS]
    keys = []
    for position, column in usable:
        name = name_sql(column.name)
        values = (
            f"SELECT hash({name}::VARCHAR) AS h, count(*) AS n FROM {scan(rows)} WHERE {name} IS NOT NULL GROUP BY 1"
        )
        ((hashes, most),) = engine.rows(f"SELECT min(h, {SAMPLED}), max(n) FROM ({values})")
        keys += [Key(table, column, position, set(hashes or ()), most == 1)]
    return keys


def key_strength(here: Key, there: Key) -> float:
    """How well `here` refers to `there`. Below 1 it does not."""
    reach = max(there.hashes) if len(there.hashes) == SAMPLED else 2**64
    compared = {value for value in here.hashes if value <= reach}
    found = len(compared & there.hashes) / max(len(compared), 1)
    if not found:
        return 0
    mine, theirs, table = (
        {stem(w) for w in words_of(name)} for name in (here.column.name, there.column.name, there.table)
    )
    spelled, other = ("".join(words_of(key.column.name)) for key in (here, there))
    names_table = bool(mine & table - KEY_STEMS) or any(len(word) > 2 and word in spelled for word in table)
    leads = there.position == 0 or bool(theirs & KEY_STEMS)
    if spelled == other and mine - KEY_STEMS:
        likeness = 1.0 if leads or names_table else 0.6
    elif names_table and leads:
        likeness = 0.9 if there.position == 0 else 0.6
    else:
        likeness = 0.5 if (mine & theirs) - KEY_STEMS and leads else 0
    # Small whole numbers overlap by chance, so their names have to agree. A row number is no reference.
    is_counter = here.is_unique and here.position == 0
    if not likeness and there.position == 0 and not is_counter:
        if here.column.type == "text":
            likeness = 0.3
        elif mine & (KEY_STEMS - {"number", "num"}):
            likeness = 0.12
    strength = found + likeness
    if names_table:
        strength += 0.1
    if there.position == 0:
        strength += 0.05
    if is_counter:
        strength -= 0.1
    if not likeness:
        strength -= 0.1
    return strength


def suggest_keys(here: list[Key], there: list[Key]) -> list[tuple[str, str]]:
    """Pairs of columns that could match rows, likeliest first."""
    scores = {}
    for ours in here:
        for theirs in there:
            strength = max(key_strength(ours, theirs), key_strength(theirs, ours))
            if strength < WEAKEST_SUGGESTED:
                continue
            if ours.is_unique or theirs.is_unique:
                strength += 1
            scores[ours.column.name, theirs.column.name] = strength
    return sorted(scores, key=lambda pair: -scores[pair])
