"""A new file as it would be in place of its tables' sources, or below them. These calls block, and store nothing."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from stillroom.core.errors import BadInput
from stillroom.core.progress import Progress
from stillroom.core.runs import Finding
from stillroom.core.wording import counted, measured, named, quoted
from stillroom.data.catalogues import Catalogues
from stillroom.data.correcting import lapsed_on
from stillroom.data.imports import Draft, Imports
from stillroom.data.successors import Pair, Successor
from stillroom.data.tables import Tables
from stillroom.project.records import Version
from stillroom.tables.reading.later_currencies import changes_of_currency, in_other_currencies
from stillroom.tables.reading.reader import ReadTable
from stillroom.tables.reading.stacking import DAY, Overlap, mismatches, news
from stillroom.tables.records import TYPE_NAMES

Way = Literal["replace", "append", "append new rows", "append over its dates"]
MOST = 0.5
HAVING_NO_TOTAL = ("code", "identifier", "name", "year", "date")


@dataclass
class SheetRead:
    pair: Pair
    read: ReadTable
    imports: Imports

    @cached_property
    def overlap(self) -> Overlap:
        return self.imports.overlap(self.pair.source, self.read)

    @property
    def name(self) -> str:
        return self.pair.tables[0].name

    @property
    def is_there(self) -> bool:
        return self.read.receipt.sha256 in (file.sha256 for file in self.pair.source.files)

    @property
    def repeats(self) -> int:
        return self.overlap.repeats if self.pair.source.rows else 0

    @property
    def may_correct(self) -> bool:
        return bool(self.pair.source.rows and self.overlap.among_the_old)

    def left_out(self, way: Way) -> Overlap | None:
        if way == "append":
            return None
        return replace(self.overlap, takes_dates=way == "append over its dates" and self.may_correct)

    @property
    def lacking(self) -> list[str]:
        return [name for name in self.pair.source.latest_file.readings if name not in self.read.receipt.readings]


class Drop:
    def __init__(
        self, tables: Tables, catalogues: Catalogues, imports: Imports, successor: Successor, progress: Progress
    ) -> None:
        self._tables = tables
        self._catalogues = catalogues
        self._imports = imports
        self.successor = successor
        self.file_name = successor.file.path.name
        self.sheets = [SheetRead(pair, imports.read(pair.sheet, progress), imports) for pair in successor.pairs]
        self._drafts: dict[Way, list[Draft]] = {}

    def drafts(self, way: Way) -> list[Draft]:
        """Raises BadInput if a table's steps fail on it."""
        if way not in self._drafts:
            self._drafts[way] = [self._draft(sheet, way) for sheet in self.sheets]
        return self._drafts[way]

    def _draft(self, sheet: SheetRead, way: Way) -> Draft:
        tables = sheet.pair.tables
        try:
            if way == "replace":
                return self._imports.draft(tables, sheet.read, f"Replace the source with {self.file_name}")
            return self._imports.appended(tables, sheet.read, sheet.left_out(way))
        except BadInput as error:
            raise BadInput(f"{quoted(sheet.name)} cannot take {self.file_name}. {error}") from error

    def repeats(self) -> str:
        """What appending all of it would count twice, if anything."""
        if any(sheet.is_there for sheet in self.sheets):
            return f"{self.file_name} is a file that {quoted(self.sheets[0].name)} already holds."
        return " ".join(_repeats_of(sheet) for sheet in self.sheets if sheet.repeats)

    def same_dates(self) -> str:
        """Which rows may be corrections of the old ones, if any. Only the analyst knows."""
        return " ".join(_same_dates_of(sheet) for sheet in self.sheets if sheet.may_correct)

    def likeliest(self) -> tuple[Literal["replace", "append", "add"], str]:
        """With the reason. It goes by the largest table that has dates, since the others are often lists of things."""
        with_rows = [sheet for sheet in self.sheets if sheet.pair.source.rows]
        if not with_rows:
            return "replace", "The table was shared without its rows."
        if any(sheet.is_there for sheet in self.sheets):
            return "replace", self.repeats()
        sheet = max(with_rows, key=lambda each: (bool(each.overlap.spans), each.read.receipt.rows_kept))
        overlap = sheet.overlap
        if overlap.repeats > MOST * sheet.pair.source.receipt.rows_kept:
            return "replace", _repeats_of(sheet)
        dates = ""
        if overlap.spans:
            dates = (
                f"{quoted(overlap.date)} covers {overlap.spans[1]} in the file, and {overlap.spans[0]} in the table."
            )
            if overlap.share_of_old_dates < MOST:
                return "append", dates
        if sheet.lacking:
            return "add", f"It lacks {named(sheet.lacking)}."
        if overlap.key and not overlap.repeats:
            return "append", f"None of its values of {quoted(overlap.key[0])} is in the table yet."
        return "replace", dates or "It has the same columns, and no dates or keys that carry on from the table’s."

    def changes(self, way: Way) -> dict[str, list[Finding]]:
        """What would change in each table, by its name."""
        changes = {}
        for sheet, draft in zip(self.sheets, self.drafts(way), strict=True):
            warnings = [Finding(text=text, tone="warning") for text in self._warnings(sheet, draft, way)]
            for change in draft.changes:
                meanings = self._catalogues.current().table(change.dataset.name).columns
                labels = [each.name for each in meanings if each.role in HAVING_NO_TOTAL or each.mixes_currencies]
                labels += in_other_currencies(sheet.pair.source.receipt, sheet.read.receipt)
                lines = differences(change.before, change.version, labels)
                changes[change.dataset.name] = [
                    Finding(text=lines[0]),
                    *warnings,
                    *(Finding(text=each) for each in lines[1:]),
                ]
        return changes

    def notes(self, way: Way) -> list[str]:
        drafts = zip(self.sheets, self.drafts(way), strict=True)
        notes = [(sheet.name, text) for sheet, draft in drafts for text in self._warnings(sheet, draft, way)]
        return self.successor.notes() + [f"{name}: {text}" if self.sheets[1:] else text for name, text in notes]

    def _warnings(self, sheet: SheetRead, draft: Draft, way: Way) -> list[str]:
        receipt = sheet.read.receipt
        warnings = [*(doubt.as_taken for doubt in receipt.doubts), *news(sheet.pair.source.latest_file, receipt)]
        for steps in (change.version.steps for change in draft.changes):
            for position in lapsed_on(self._tables, draft.read.rows, steps):
                warnings.append(f"Step {position + 1}, {quoted(steps[position].title())}, no longer finds its row.")
        if way == "replace":
            warnings += changes_of_currency(sheet.pair.source.latest_file, receipt)
            return [f"{self.file_name} lacks {named(sheet.lacking, 12)}.", *warnings] if sheet.lacking else warnings
        overlap = sheet.overlap
        if sheet.may_correct and way == "append over its dates":
            going = f"The file’s rows take the place of {counted(overlap.of_its_dates, 'old row')} of their dates."
            return [going, *warnings, *mismatches(sheet.pair.source.receipt, receipt)]
        if overlap.repeats:
            fate = "Each will be counted twice." if way == "append" else "They are left out."
            warnings.insert(0, f"{_repeats_of(sheet)} {fate}")
        if sheet.may_correct:
            warnings.append(
                f"Dated among the table’s rows, and equal to none of them: {counted(overlap.among_the_old, 'row')}. "
                "They are kept as further rows, and not as corrections."
            )
        return warnings + mismatches(sheet.pair.source.receipt, receipt)


def _repeats_of(sheet: SheetRead) -> str:
    by = f", going by {named(sheet.overlap.key)}" if sheet.overlap.key else ""
    rows = counted(sheet.read.receipt.rows_kept, "row")
    return f"{quoted(sheet.name)} already has {sheet.repeats:,} of the file’s {rows}{by}."


def _same_dates_of(sheet: SheetRead) -> str:
    overlap = sheet.overlap
    is_last_day = overlap.spans and overlap.spans[1].first // DAY == overlap.spans[0].last // DAY
    when = "on the last day of" if is_last_day else "among the rows of"
    further = "the rest of that day" if is_last_day else "further rows, such as late ones or another branch’s"
    return (
        f"Going by {quoted(overlap.date)}, the file has {counted(overlap.among_the_old, 'row')} dated {when} "
        f"{quoted(sheet.name)}, and equal to none there. "
        f"With no identifier, corrections cannot be told from {further}."
    )


def differences(old: Version, new: Version, labels: list[str]) -> list[str]:
    """What changed in rows, columns and totals. The numbers of `labels` are not added up."""
    lines = [f"Rows: {old.rows:,} before, {new.rows:,} now."]
    for label, names in (
        ("New columns", set(new.names) - set(old.names)),
        ("Columns gone", set(old.names) - set(new.names)),
    ):
        if names:
            lines.append(f"{label}: {named(sorted(names), 12)}.")
    for before, now in ((old.column(name), new.column(name)) for name in new.names if name in old.names):
        if before.total is not None and now.total is not None:
            if before.total != now.total and now.name not in labels:
                lines.append(
                    f"Total of {quoted(now.name)}: {measured(before.total)} before, {measured(now.total)} now."
                )
        elif before.type != now.type:
            lines.append(
                f"{quoted(now.name)}: {TYPE_NAMES[before.type].lower()} before, {TYPE_NAMES[now.type].lower()} now."
            )
    return lines
