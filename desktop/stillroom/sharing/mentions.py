"""Finding the values of tables in text that was typed, such as a name in a question or in a chat's title."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from stillroom.core.english import FILLERS
from stillroom.core.provenance import FEWEST
from stillroom.core.wording import words_of
from stillroom.data.tables import Tables
from stillroom.project.project import Project
from stillroom.project.records import Version
from stillroom.tables.engine import Engine
from stillroom.tables.records import NUMERIC
from stillroom.tables.sql import name_sql, text_sql
from stillroom.tables.steps.columns import OneColumn

LONGEST_PHRASE = 4
"""In words. Each word of a value this short counts by itself, as a surname does. Of longer text, runs this long do."""
WORD = re.compile(r"[^\W_]+")
WORD_SQL = r"[\pL\pN]+"
NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")
YEARS = range(1900, 2101)
ORDINARY = FILLERS | frozenset(
    """add added amount analysis annual average bad best big biggest bottom change chart chat check column compare
    copy cost count daily data date day different distribution document each empty error every false file first forecast
    good group high highest large largest last latest least left less lesson list low lowest max maximum mean median
    min minimum missing model month monthly more most name new next no none not note null number old one open other over
    per percent plan predict price quarter range rate remove report result review row rows same share small smallest
    step sum table test time top total trend true under unknown value week weekly worst year yearly yes""".split()  # noqa: SIM905
)
"""Words that analysts type whatever their tables hold. Alone, they give no value away."""


@dataclass(frozen=True)
class Values:
    """Some columns of a Parquet file."""

    rows: Path
    columns: list[str]
    things: list[str] | None = None
    """If given, only values count that at least a few rows, and a few of each of these columns' values, have."""


def values_of(project: Project, tables: Tables, versions: list[Version]) -> list[Values]:
    """Every value that these versions ever held: in their sources, and in the columns that their steps wrote."""
    versions = [version for version in versions if project.has_rows(version)]
    sources = {version.source: project.sources[version.source] for version in versions}
    from_files = {id: [column.name for column in source.columns] for id, source in sources.items()}
    found = [Values(tables.unpacked(source.rows), from_files[id]) for id, source in sources.items()]
    for version in versions:
        cleaned = {step.column for step in version.steps if isinstance(step, OneColumn)}
        if written := [name for name in version.names if name in cleaned or name not in from_files[version.source]]:
            found.append(Values(tables.rows(version), written))
    return found


class Mentions:
    """Call it with one of the texts that it was made for, to learn whether that holds a hidden value."""

    def __init__(
        self,
        engine: Engine,
        texts: Iterable[str],
        hidden: list[Values],
        shown: list[Values],
        names: Iterable[str],
        typed: Iterable[str] = (),
    ) -> None:
        """`names` are those of the tables and columns that stay, whose words give nothing away.

        `typed` are values that count as hidden though no table may hold them.
        """
        self._engine = engine
        phrases = {phrase for text in set(texts) for phrase in _phrases(text)} if hidden else set()
        phrases -= {phrase for name in names for phrase in _phrases(f"{name} {' '.join(words_of(name))}")}
        found = self._found(phrases, hidden) | (phrases & {part for value in typed for part in _telling_parts(value)})
        self._hidden = found - self._found(found, shown)

    def __call__(self, text: str) -> bool:
        return bool(self._hidden) and not self._hidden.isdisjoint(_phrases(text))

    def _found(self, phrases: set[str | float], places: list[Values]) -> set[str | float]:
        found: set[str | float] = set()
        for values in places:
            types = self._engine.columns(f"SELECT * FROM read_parquet({text_sql(values.rows)})")
            for column in values.columns:
                wanted = phrases - found
                if types[column] in NUMERIC:
                    found |= self._numbers_in(values, column, [each for each in wanted if isinstance(each, float)])
                elif types[column] == "text":
                    found |= self._words_in(values, column, wanted)
        return found

    def _numbers_in(self, values: Values, column: str, numbers: list[float]) -> set[float]:
        if not numbers:
            return set()
        among = f"abs(value::DOUBLE) IN (SELECT unnest([{', '.join(map(repr, numbers))}]::DOUBLE[]))"
        rows = self._engine.rows(f"SELECT value FROM ({_distinct(values, column)}) WHERE {among}")
        return {abs(float(value)) for (value,) in rows}

    def _words_in(self, values: Values, column: str, phrases: set[str | float]) -> set[str | float]:
        words = {word for phrase in phrases if isinstance(phrase, str) for word in phrase.split()} - ORDINARY
        if not words:
            return set()
        split = f"regexp_extract_all(lower(value), {text_sql(WORD_SQL)})"
        wanted = f"[{', '.join(map(text_sql, words))}]"
        rows = self._engine.rows(
            f"SELECT DISTINCT value FROM (SELECT value, unnest({split}) AS word FROM ({_distinct(values, column)})) "
            f"WHERE word IN (SELECT unnest({wanted}))"
        )
        return {phrase for (value,) in rows for phrase in _telling_parts(value) if phrase in phrases}


def _distinct(values: Values, column: str) -> str:
    sql = f"SELECT {name_sql(column)} AS value FROM read_parquet({text_sql(values.rows)}) GROUP BY 1"
    if values.things is None:
        return sql
    counts = ["count(*)", *(f"count(DISTINCT {name_sql(thing)})" for thing in values.things)]
    return f"{sql} HAVING least({', '.join(counts)}) >= {FEWEST}"


def _phrases(text: str) -> set[str | float]:
    """Each short run of words that says something, and each number that could be somebody's own."""
    words = WORD.findall(text.lower())
    runs = (words[start : start + size] for size in range(1, LONGEST_PHRASE + 1) for start in range(len(words)))
    phrases: set[str | float] = {" ".join(run) for run in runs if _says_something(run)}
    for number in (float(found.replace(",", "")) for found in NUMBER.findall(text)):
        if _is_particular(number):
            phrases.add(number)
    return phrases


def _telling_parts(value: str) -> set[str | float]:
    """The phrases that would give this value away."""
    words = WORD.findall(value.lower())
    if len(words) <= LONGEST_PHRASE:
        return {" ".join(words), *words}
    runs = {" ".join(words[start : start + LONGEST_PHRASE]) for start in range(len(words) - LONGEST_PHRASE + 1)}
    codes = {word for word in words if not word.isalpha()}
    return {*runs, *codes}


def _says_something(words: list[str]) -> bool:
    telling = [word for word in words if word not in ORDINARY]
    if len(telling) != 1:
        return bool(telling)
    (word,) = telling
    return _is_particular(float(word)) if word.isdecimal() else len(word) > 1


def _is_particular(number: float) -> bool:
    """Years, small counts and round figures are typed for many reasons."""
    digits = f"{number:.15g}".replace(".", "").strip("0")
    return len(digits) >= 4 and number not in YEARS
