"""Which tables a new file follows, and which of its sheets belongs to each. Nothing here changes the project."""

import calendar
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from stillroom.core.errors import BadInput
from stillroom.core.wording import matching_name, named, quoted, words_of
from stillroom.data.freshness import Freshness
from stillroom.data.imports import OpenedFile
from stillroom.project.records import Dataset, Source
from stillroom.tables.reading.reader import Sheet, like_before
from stillroom.tables.records import file_and_sheet

LEAST_LIKENESS = 0.5
"""A sheet with less than this share of a table's columns is another table."""
OFFERED_LIKENESS = 0.8
MONTHS = {name.casefold() for name in (*calendar.month_name, *calendar.month_abbr)}


@dataclass
class Pair:
    """A sheet, with the tables that share the source which it follows."""

    tables: list[Dataset]
    source: Source
    sheet: Sheet
    likeness: float
    """The share of all their columns that both have."""


@dataclass
class Successor:
    file: OpenedFile
    pairs: list[Pair] = field(default_factory=list)
    missing: list[Dataset] = field(default_factory=list)
    """Tables of the old file that the new one has no sheet for."""
    unused: list[str] = field(default_factory=list)

    @property
    def tables(self) -> list[Dataset]:
        return [table for pair in self.pairs for table in pair.tables]

    @property
    def likeness(self) -> float:
        return max((pair.likeness for pair in self.pairs), default=0)

    def lack(self) -> str:
        return f"{self.file.path.name} has no sheet for {named((table.name for table in self.missing), 50)}."

    def notes(self) -> list[str]:
        notes = []
        for pair in self.pairs:
            before, now = _sheet_of(pair.source), file_and_sheet(pair.sheet.file_name)[1]
            if now and now != before:
                notes.append(f"{quoted(pair.tables[0].name)} takes its rows from the sheet {quoted(now)}.")
        if self.unused:
            notes.append(f"New in {self.file.path.name}, and not added: {named(self.unused, 50)}.")
        return notes


def successor_of(freshness: Freshness, file: OpenedFile, dataset: Dataset | None = None) -> Successor:
    """For this table and the others of its file. With none, for the tables that the file fits best."""
    if dataset:
        root = freshness.datasets[freshness.root(dataset.id)]
        if freshness.results_read(root.id):
            raise BadInput(f"{quoted(dataset.name)} is a saved result. Replace the table that it was made from.")
        found = _matched(freshness, file, root)
        if not found.pairs:
            wanted = named(freshness.source(root.id).receipt.readings, 12)
            raise BadInput(f"{file.path.name} does not follow {quoted(root.name)}: it lacks most of {wanted}.")
        return found
    ranked = _ranked(freshness, file, freshness.from_files())
    if not ranked:
        raise BadInput(f"No table has the columns of {file.path.name}. Add it as a new table.")
    best = [found for rank, found in ranked if rank == ranked[0][0]]
    if len(best) > 1:
        raise BadInput(f"Say which table {file.path.name} follows: {named(each.tables[0].name for each in best)}.")
    return best[0]


def likely_successors(freshness: Freshness, file: OpenedFile, among: list[int]) -> list[Successor]:
    """What a dropped file may follow, of these tables, the likeliest first."""
    tables = [table for table in freshness.from_files() if table.id in among]
    return [found for _, found in _ranked(freshness, file, tables) if found.likeness >= OFFERED_LIKENESS]


def _ranked(
    freshness: Freshness, file: OpenedFile, tables: list[Dataset]
) -> list[tuple[tuple[float, bool], Successor]]:
    ranked: list[tuple[tuple[float, bool], Successor]] = []
    by_file = {freshness.source(table.id).latest_file.sha256: table for table in reversed(tables)}
    # A table whose sheet was once missing belongs with the later file, which is therefore tried first.
    for table in sorted(by_file.values(), key=lambda table: -freshness.current(table.id).source):
        found = _matched(freshness, file, table)
        if found.pairs and not any(table in earlier.tables for _, earlier in ranked):
            fit = sum(pair.likeness for pair in found.pairs) / (
                len(found.pairs) + len(found.missing) + len(found.unused)
            )
            is_named_alike = _undated(freshness.source(table.id).latest_file.file) == _undated(file.path.name)
            ranked.append(((round(fit, 2), is_named_alike), found))
    return sorted(ranked, key=lambda each: each[0], reverse=True)


def _matched(freshness: Freshness, file: OpenedFile, dataset: Dataset) -> Successor:
    needed, optional = _family(freshness, dataset)
    sources = {table.id: freshness.source(table.id) for table in (*needed, *optional)}
    taken = _sheets_taken(list(sources.values()), file.sheets)
    pairs: dict[int, Pair] = {}
    found = Successor(file)
    for table in sorted((*needed, *optional), key=lambda table: table.id):
        source = sources[table.id]
        if match := taken.get(_sheet_of(source)):
            sheet, names = like_before(match, source.latest_file, source.receipt.readings)
            likeness = _shared(source, names) / len({*names, *source.receipt.readings})
            pairs.setdefault(source.id, Pair([], source, sheet, likeness)).tables.append(table)
        elif table in needed:
            found.missing.append(table)
    found.pairs = list(pairs.values()) if len(found.missing) < len(needed) else []
    found.unused = [file_and_sheet(each.file_name)[1] for each in file.sheets if each not in taken.values()]
    return found


def _family(freshness: Freshness, dataset: Dataset) -> tuple[list[Dataset], list[Dataset]]:
    """The tables that hold the same file, and those that once did."""
    own = freshness.source(dataset.id).latest_file.sha256
    held = freshness.files_of(dataset).keys()
    needed: list[Dataset] = []
    optional: list[Dataset] = []
    for table in (dataset, *(each for each in freshness.from_files() if each != dataset)):
        source = freshness.source(table.id)
        is_taken = _sheet_of(source) in (_sheet_of(freshness.source(each.id)) for each in (*needed, *optional))
        if source.latest_file.sha256 == own:
            # A pivot that was shared without its steps names its parent's file, and cannot be made from it.
            if source.text or not is_taken:
                needed.append(table)
        elif _sheet_of(source) and not is_taken and held & freshness.files_of(table).keys():
            optional.append(table)
    return needed, optional


def _sheets_taken(sources: list[Source], sheets: list[Sheet]) -> dict[str, Sheet]:
    """The new sheet for each old one's name. Under another name, it has to be the only one with those columns."""
    old = {_sheet_of(source): source for source in reversed(sources)}
    new = {file_and_sheet(sheet.file_name)[1]: sheet for sheet in sheets}
    fits = {}
    for before, source in old.items():
        for now, sheet in new.items():
            names = like_before(sheet, source.latest_file, source.receipt.readings)[1]
            if (share := _shared(source, names) / len(source.receipt.readings)) >= LEAST_LIKENESS:
                fits[before, now] = share

    def is_sure(before: str, now: str) -> bool:
        rivals = [
            pair
            for pair, share in fits.items()
            if (pair[0] == before) != (pair[1] == now) and share >= fits[before, now]
        ]
        return _undated(before) == _undated(now) or not before or not rivals

    def rank(pair: tuple[str, str]) -> tuple[bool, float, float]:
        return pair[0].casefold() == pair[1].casefold(), fits[pair], SequenceMatcher(None, *pair).ratio()

    taken: dict[str, Sheet] = {}
    for before, now in sorted(fits, key=rank, reverse=True):
        if before not in taken and new[now] not in taken.values() and is_sure(before, now):
            taken[before] = new[now]
    return taken


def _shared(source: Source, names: list[str]) -> int:
    return sum(matching_name(name, names) is not None for name in source.receipt.readings)


def _sheet_of(source: Source) -> str:
    return file_and_sheet(source.latest_file.file_name)[1]


def _undated(name: str) -> list[str]:
    """Its words, without those that change from month to month."""
    words = ("".join(letter for letter in word if not letter.isdigit()) for word in words_of(name))
    return [word for word in words if word not in MONTHS]
