"""All that an everyday word could mean in a project, each with the wordings that the encoder is given."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from stillroom.core.catalogue import ColumnMeaning, TableMeaning
from stillroom.core.query import Name
from stillroom.questions.spans.lexicon import Lexicon, rows_of
from stillroom.questions.spans.span import Flag, Noun, Values
from stillroom.questions.spans.tokens import key_of, words_in
from stillroom.questions.spans.vocabulary import vocabulary

OF_ROWS = ("rows", "periods")
"""The rows of a dated table with no key are periods, and what it counts is likelier to be meant than they are."""
SORTS = (*OF_ROWS, "thing", "main count", "count", "money", "level", "date", "category", "value", "yes", "no", "talk")
FEW_VALUES = 25
"""A column of more values holds names, for which there are no other words."""
MOST_VALUES = 400
MOST_OTHER_WORDS = 3
COLUMNS_IN_A_GIST = 16


@dataclass(frozen=True)
class Candidate:
    kind: str
    value: object
    """As in a span."""
    sort: str
    """One of `SORTS`."""
    wordings: tuple[str, ...]
    """Its own name first."""
    setting: str
    """The words of what holds it: a value's column, or a column's table."""
    said: str
    """For the analyst."""

    @property
    def in_its_setting(self) -> str:
        """What the tuned layers read. A table's columns say what it counts, but would drown a column's name."""
        if self.sort in ("value", "main count", *OF_ROWS):
            return f"{self.wordings[0]}: {self.setting}"
        return self.wordings[0]


MERE_TALK = Candidate("talk", "idle", "talk", ("the",), "the", "asking nothing of the data")
"""As "clocked" is, in "who clocked the most hours". A word that names what the tables lack has no candidate at all."""


def candidates_of(lexicon: Lexicon) -> list[Candidate]:
    found: list[Candidate] = []
    for table in lexicon.catalogue.tables:
        found += _of_a_table(table, lexicon)
    return [*found, *_values(lexicon), MERE_TALK]


def _plainly(name: str) -> str:
    return " ".join(vocabulary().abbreviations.get(word, word) for word in words_in(name))


def _wordings(name: str, others: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_plainly, [name, *filter(None, others[:MOST_OTHER_WORDS])])))


def _of_a_table(table: TableMeaning, lexicon: Lexicon) -> Iterator[Candidate]:
    names = [table.name, *(column.name for column in table.columns[:COLUMNS_IN_A_GIST])]
    gist = ", ".join(map(_plainly, names))
    rows = rows_of(table)
    row = table.name if table.row == "row" else table.row
    sort = "periods" if table.main_date and not table.key and not table.things else "rows"
    wordings = _wordings(row, [table.name, *table.row_words])
    yield Candidate("NOUN", rows, sort, wordings, gist, f"the rows of {table.name}")
    for thing in table.things:
        entries = lexicon.by_key.get(key_of(words_in(thing.name)), [])
        if (noun := Noun(table.name, thing.key, thing.label)) in [value for _, value, _ in entries]:
            yield Candidate("NOUN", noun, "thing", _wordings(thing.name, thing.words), gist, thing.name)
    for measure in table.measures:
        sort = "money" if measure.format.style == "money" else "level"
        wordings = _wordings(measure.name, measure.words)
        yield Candidate("MEASURE", Name(measure.name, table.name), sort, wordings, gist, measure.name)
    of_things = {name for thing in table.things for name in (thing.key, thing.label)}
    for column in table.columns:
        if column.name not in of_things and column.role != "identifier":
            yield from _of_a_column(table, column, gist)


def _of_a_column(table: TableMeaning, column: ColumnMeaning, gist: str) -> Iterator[Candidate]:
    name = Name(column.name, table.name)
    if column.role == "flag":
        yes = _wordings(column.name, column.yes_words)
        no = _wordings(f"not {column.name}", column.no_words)
        yield Candidate("FLAG", Flag(name, True), "yes", yes, yes[0], f"a yes in {column.name}")
        yield Candidate("FLAG", Flag(name, False), "no", no, yes[0], f"a no in {column.name}")
        return
    sort = {"amount": "count", "level": "level", "date": "date", "year": "date"}.get(column.role, "category")
    if column.format.style == "money":
        sort = "money"
    elif column.name == table.main_amount:
        sort = "main count"
    yield Candidate(
        "COLUMN", name, sort, _wordings(column.name, [column.description, *column.words]), gist, column.name
    )


def _values(lexicon: Lexicon) -> Iterator[Candidate]:
    """The values of the shortest columns, as many as can be encoded while the analyst waits."""
    by_column: dict[Name, list[Values]] = defaultdict(list)
    for columns in lexicon.by_value.values():
        for name, spellings in columns.items():
            by_column[name].append(Values(name, tuple(spellings)))
    taken = 0
    for name, held in sorted(by_column.items(), key=lambda pair: len(pair[1])):
        column = lexicon.catalogue.table(name.table).column(name.name)
        if column is None or column.role != "category":
            continue
        taken += len(held)
        if len(held) > FEW_VALUES or taken > MOST_VALUES:
            return
        for values in held:
            value = values.values[0]
            said = f"{column.name} {value}"
            # A code, such as F, says nothing without its column.
            wordings = _wordings(value if len(value) > 2 else said, column.value_words.get(value, []))
            yield Candidate("VALUE", values, "value", wordings, _plainly(column.name), said)
