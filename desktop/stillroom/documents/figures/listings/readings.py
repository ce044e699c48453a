"""The cells that a question may mean, and whether its other words allow that."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from stillroom.core.documents import CELL_GAP
from stillroom.core.english import YEAR
from stillroom.documents.figures.cells import CURRENCY, Cell, Table
from stillroom.documents.figures.kinds import is_of_the_kind
from stillroom.documents.figures.listings.words import HALF, NEGATING, Match, Question, Word
from stillroom.documents.figures.ranges import band_in
from stillroom.documents.figures.tables import Tables
from stillroom.documents.figures.terms import telling_terms
from stillroom.documents.grids.values import is_amount

LEAST_OF_A_ROW = HALF
LEAST_OF_A_COLUMN = 0.25
LONG_LABEL = 2
LONGEST_KEY = 100
LONGEST_HEADER = 80
LONGEST_VALUE = 160
MOST_DOUBT = 1.0
ASIDE = 0.3
"""The doubt that a word casts from outside the sentence that asks. Inside it, a word casts 1."""
OF_MONEY = telling_terms("price allowance maximum")
"""Words that any sum of money accounts for."""
FOCUS = re.compile(
    r"(?:\b(?:what(?:['’]s)?|which|how \w+)\b|^)(?: ?\b(?:is|are|was|were|the|an?|my|our|its|their|of)\b)* ?\w+",
    re.IGNORECASE,
)
NARROWING = re.compile(r"\b(?:from|of|for|in|on|per|with|under|during|after|before) (?:the |an? |my |our )?\w+")
ASKING = re.compile(r"[^.?!]*\b(?:what|which|how|when|where|who)\b[^.?!]*|[^.?!]*[?.!]?$", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    cell: Cell
    """Its label holds all that the row was named by."""
    tables: Tables
    row: Match
    column: Match
    siblings: list[Cell]
    """The cells of its row."""

    @property
    def words(self) -> frozenset[Word]:
        return self.row.words | self.column.words

    @property
    def weight(self) -> float:
        return round(sum(word.weight for word in self.words), 2)

    @property
    def names_row(self) -> bool:
        least = 1 if self.cell.is_of_accounts else LEAST_OF_A_ROW
        return self.row.share >= least and _tells(self.row.words - self.column.words, self.cell.label)

    @property
    def names_column(self) -> bool:
        own = self.column.words - self.row.words
        return self.column.share >= LEAST_OF_A_COLUMN and _tells(own, self.cell.column)


def _tells(words: frozenset[Word], header: str) -> bool:
    """A year alone names no header, though it may be a quantity in a band."""
    return any(band_in(header) or not YEAR.fullmatch(word.text) for word in words)


def readings(question: Question, tables: Tables) -> Iterator[Reading]:
    """Yield each cell of which the question says something of the row or the column."""
    for row in tables.rows:
        if row[0].table.is_a_statement or (row[0].table.kind and not row[-1].column):
            continue
        texts = row[0].line.split(CELL_GAP)
        keys = [text for place, text in enumerate(texts) if len(text) < LONGEST_KEY and not (place and is_amount(text))]
        named = {key: match for key in keys if (match := _with_notes(question, key, row[0])).words}
        for cell in row:
            is_too_long = len(cell.text) > LONGEST_VALUE or len(cell.column) > LONGEST_HEADER
            if is_too_long or (cell.period.year and not cell.column):
                continue
            own = {key: match for key, match in named.items() if key != cell.text}
            column = _with_notes(question, cell.column, cell)
            if own or column.words:
                label = ", ".join(dict.fromkeys([cell.label, *own]))
                yield Reading(replace(cell, label=label), tables, _together(question, cell, own), column, row)


def _with_notes(question: Question, header: str, cell: Cell) -> Match:
    """Match a header, or what a note below the table says that it stands for."""
    match = question.match(header)
    notes = cell.table.notes
    short = header.split(" (")[0].casefold()
    note = notes.get(short) or (notes.get(header[-1:]) if header == cell.column else None)
    if not note or not (noted := question.match(note)).words:
        return match
    return replace(max(match, noted, key=lambda each: each.share), words=match.words | noted.words)


def _together(question: Question, cell: Cell, keys: dict[str, Match]) -> Match:
    if not keys:
        return Match()
    best = max(keys.values(), key=lambda match: (match.share, -match.unsaid))
    said = [match.words for match in keys.values() if match is best or match.share >= LEAST_OF_A_ROW]
    words = question.among(cell.section).union(*said)
    # A name or a code says which row it is, whatever else its label holds.
    is_by_name = any(map(_is_a_name, best.words))
    return replace(best, words=words, share=max(best.share, LEAST_OF_A_ROW if is_by_name else 0))


def _is_singled_out(reading: Reading, question: Question) -> bool:
    """Of its row and its column, one may be named loosely if the other is named well."""
    row, column = reading.row, reading.column
    if not reading.names_column:
        return row.share == 1 and (row.is_firm or not row.unsaid) and _is_the_only_value(reading, question)
    if not row.is_firm:
        return row.share == 1 and column.is_firm
    return row.share == 1 or (column.share == 1 and column.is_firm) or any(map(_is_a_name, row.words))


def _is_a_name(word: Word) -> bool:
    return word.start > 0 and not word.text.islower() and word.number is None


def _is_the_only_value(reading: Reading, question: Question) -> bool:
    """Whether a row's name is enough, since the row holds one thing of the kind that is asked for."""
    cell = reading.cell
    if cell.is_of_accounts or band_in(cell.column) or doubt_in(question, [reading]) == MOST_DOUBT:
        return False
    values = [each for each in reading.siblings if not question.match(each.text).words]
    if re.search(r"\d", cell.text):
        values = [each for each in values if is_of_the_kind(each, question.text)]
    return [each.text for each in values] == [cell.text]


def doubt_in(question: Question, found: list[Reading], used: frozenset[Word] = frozenset()) -> float | None:
    """Weigh the words that these cells do not account for. None where one of them asks for something else."""
    cell, tables = found[0].cell, found[0].tables
    headed = frozenset().union(*(reading.words for reading in found)) | question.among(cell.table.context)
    around = " ".join([tables.title, *(f"{each.cell.text} {each.cell.when} {each.cell.section}" for each in found)])
    key_heads = " ".join(each.column for each in found[0].siblings if each.text in cell.label)
    known = headed | used | question.among(around) | question.among(key_heads)
    left = [word for word in question.words if word not in known]
    if any(word.text.casefold() in NEGATING - {"out"} for word in left):
        return None
    for each in found:
        has_another_word = any(_are_neighbours(question, a, b) for a in left if not a.is_filler for b in each.row.words)
        if has_another_word and each.row.unsaid > LONG_LABEL and not any(map(_is_a_name, each.row.words)):
            return None
    is_money = any(CURRENCY.search(f"{each.cell.text} {each.cell.column}") for each in found)
    left = [word for word in left if not word.is_spare and not (is_money and word.senses & OF_MONEY)]
    if not left:
        return 0
    if cell.is_of_accounts or any(0 < each.row.share < 1 for each in found):
        return None  # The word that is left over may stand where the label has another.
    rows = [row for row in tables.rows if row[0].table is cell.table]
    headers = {text for row in rows for each in row for text in (each.label, each.column)}
    elsewhere = frozenset().union(*map(question.among, headers))
    asking, focus = question.has(ASKING), question.has(FOCUS) | question.has(NARROWING)
    doubt = 0.0
    for word in left:
        is_a_name = _is_a_name(word) and question.text[word.start - 2] not in ".?!"
        is_beside = any(_are_neighbours(question, word, other) for other in headed if not other.is_filler)
        is_asked_for = word in focus and word in asking
        if is_a_name or is_beside or is_asked_for or word in elsewhere or not word.text.isalpha():
            return None
        doubt += 1 if word in asking else ASIDE
    return doubt if doubt <= MOST_DOUBT else None


def _are_neighbours(question: Question, one: Word, other: Word) -> bool:
    """Two words with nothing between them are one name, as "shipping weight" is."""
    first, second = sorted((one, other), key=lambda word: word.start)
    return question.text[first.end : second.start] in (" ", "-")


def _is_said(cell: Cell, question: Question) -> bool:
    """A cell that the question quotes is no answer to it."""
    match = question.match(cell.text)
    return cell.value is None and bool(match.words) and not match.unsaid


def best_of(question: Question, found: list[Reading], used: frozenset[Word] = frozenset()) -> list[Reading]:
    """Keep the cells that the question singles out. More than one means that it does not tell them apart."""
    named = [each for each in found if each.names_row and not _is_said(each.cell, question)]
    most: dict[Table, float] = {}
    for each in named:
        most[each.cell.table] = max(most.get(each.cell.table, 0), each.weight)
    ranked = []
    for each in named:
        if each.weight < most[each.cell.table] or not is_of_the_kind(each.cell, question.text):
            continue
        doubt = doubt_in(question, [each], used)
        if doubt is not None and _is_singled_out(each, question):
            is_partly_said = (each.row.unsaid > 0) + (each.column.unsaid > 0)
            in_context = len(each.words | question.among(each.cell.table.context))
            ranked.append(((doubt, not each.names_column, -in_context, is_partly_said), each))
    best = min((rank for rank, _ in ranked), default=None)
    return [each for rank, each in ranked if rank == best]
