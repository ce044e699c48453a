"""The readers of English, with what they keep in memory about the tables. These calls block."""

from __future__ import annotations

import threading
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from stillroom.core.catalogue import Catalogue
from stillroom.core.errors import BadInput
from stillroom.core.query import Statement
from stillroom.data.catalogues import Catalogues
from stillroom.data.tables import Tables
from stillroom.explore.weight_words import all_as_worded, as_worded, says_nothing_else, spanned, without_weight_words
from stillroom.project.records import Version
from stillroom.queries.parsing import parse
from stillroom.queries.printing import line_of
from stillroom.queries.resolving import resolve
from stillroom.queries.running import Runner
from stillroom.questions.asking import Understanding, understand
from stillroom.questions.exact.reader import Reading
from stillroom.questions.spans.lexicon import Lexicon
from stillroom.tables.engine import scan
from stillroom.tables.sql import name_sql

if TYPE_CHECKING:
    from stillroom.questions.guessing import Guesses
    from stillroom.questions.plans import Plan
    from stillroom.questions.survey import Field, Schema

MOST_VALUES, VALUES_IN_ALL, FEWEST_VALUES = 30_000, 400_000, 1000
"""Of one column; of all columns together; and of one column, however many columns there are."""
LONGEST_VALUE = 150
ROWS_LOOKED_THROUGH = 2_000_000


def last_query(line: str, catalogue: Catalogue) -> Statement | None:
    """What a follow-up builds on."""
    with suppress(BadInput):  # The tables may have changed since.
        return resolve(parse(line), catalogue) if line else None
    return None


class Readers:
    def __init__(self, tables: Tables, catalogues: Catalogues) -> None:
        self._tables = tables
        self._catalogues = catalogues
        self._lock = threading.Lock()
        self._lexicon: Lexicon | None = None
        self._version_ids: dict[str, int] = {}
        """Of the tables that the lexicon was made from."""
        self._values: dict[tuple[int, str], list[str]] = {}
        """By version and column."""
        self._surveys: dict[tuple[str, int], list[Field]] = {}
        self._plans: dict[str, Plan] = {}
        """By the line that each became."""

    def understand(
        self, text: str, runner: Runner, versions: dict[str, Version], earlier_line: str, shown: str
    ) -> Understanding:
        question = spanned(text, self.lexicon(runner, versions))
        last = last_query(earlier_line, runner.catalogue)
        if last and says_nothing_else(text, runner.catalogue):
            return Understanding(question, [Reading(as_worded(last, text, runner.catalogue), 0)], is_sure=True)
        rest = without_weight_words(text, runner.catalogue)
        guess = cache(lambda: self._guesses(rest, runner, versions, earlier_line, shown))
        understood = understand(question, runner, shown, last, guess)
        understood.readings = all_as_worded(understood.readings, text, runner.catalogue)
        # The network builds a follow-up on its own plan, also where the exact reader's line was the one shown.
        if guess.cache_info().currsize and guess().plans:
            for reading in understood.readings:
                self._plans.setdefault(line_of(reading.statement), guess().plans[0])
        return understood

    def lexicon(self, runner: Runner, versions: dict[str, Version]) -> Lexicon:
        """It is made again only when the catalogue or a table has changed."""
        catalogue = runner.catalogue
        ids = {name: version.id for name, version in versions.items()}
        with self._lock:
            if self._lexicon and self._version_ids == ids and self._lexicon.catalogue == catalogue:
                return self._lexicon
            self._values = {key: values for key, values in self._values.items() if key[0] in ids.values()}
            long_columns = sum(
                column.type == "text" and (column.distinct or table.rows) > FEWEST_VALUES
                for table in catalogue.tables
                for column in table.columns
            )
            most = max(FEWEST_VALUES, min(MOST_VALUES, VALUES_IN_ALL // max(long_columns, 1)))

            def values_of(table: str, column: str) -> list[str]:
                if (ids[table], column) not in self._values:
                    meaning = catalogue.table(table).column(column)
                    is_list = meaning is not None and meaning.is_list
                    self._values[ids[table], column] = self._commonest(versions[table], column, is_list, most)
                return self._values[ids[table], column]

            self._lexicon, self._version_ids = Lexicon(catalogue, values_of), ids
            return self._lexicon

    def _commonest(self, version: Version, column: str, is_list: bool, most: int) -> list[str]:
        """The values of a column of lists are their items."""
        cell = f"unnest(TRY_CAST({name_sql(column)} AS TEXT[]))" if is_list else name_sql(column)
        cells = f"SELECT {cell} AS cell FROM {scan(self._tables.rows(version))} LIMIT {ROWS_LOOKED_THROUGH}"
        values = self._tables.engine.rows(
            f"SELECT cell FROM ({cells}) WHERE length(cell) BETWEEN 1 AND {LONGEST_VALUE} "
            f"GROUP BY cell ORDER BY count(*) DESC, cell LIMIT {most}"
        )
        return [value for (value,) in values]

    def schema(self, versions: dict[str, Version], text: str) -> Schema:
        """What the words of this text can refer to, for the network. Each version is surveyed once."""
        from stillroom.questions.schemas import schema_of
        from stillroom.questions.survey import survey_table

        tables = self._tables
        surveys = {}
        for name, version in versions.items():
            surveys[name, version.id] = self._surveys.get((name, version.id)) or survey_table(
                tables.engine, name, tables.rows(version), version.columns, version.rows
            )
        self._surveys = surveys
        return schema_of({name: fields for (name, _), fields in surveys.items()}, self._catalogues.current(), text)

    def _guesses(
        self, text: str, runner: Runner, versions: dict[str, Version], earlier_line: str, shown: str
    ) -> Guesses:
        from stillroom.questions.guessing import guess

        earlier = self._plans.get(earlier_line)
        places = earlier.places if earlier else []
        schema = self.schema(versions, " ".join([text, *(column for _, column in places)]))
        guesses = guess(text, schema, runner, earlier if set(places) <= set(schema.fields) else None, shown)
        self._plans.update(zip(map(line_of, guesses.statements), guesses.plans, strict=True))
        return guesses
