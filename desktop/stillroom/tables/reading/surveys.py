"""SPSS, Stata and SAS files, with their labels, dates and missing values. Each column is handled whole."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pacsv

from stillroom.core.errors import BadInput
from stillroom.core.wording import counted, listed, named, quoted
from stillroom.tables.reading import limits
from stillroom.tables.reading.convert import MOST_DIGITS, YES_NO
from stillroom.tables.reading.survey_dates import count_of, date_texts
from stillroom.tables.reading.value_labels import NUMBER, code_text, understand
from stillroom.tables.reading.written import DECLARED, Found, new_file
from stillroom.tables.records import Coding, Reading

READERS = {
    ".sav": ("spss", "read_sav"),
    ".zsav": ("spss", "read_sav"),
    ".dta": ("stata", "read_dta"),
    ".sas7bdat": ("sas", "read_sas7bdat"),
    ".xpt": ("sas", "read_xport"),
}


@dataclass
class _Variable:
    """What the file says of a column."""

    package: str
    storage: str
    display_format: str
    measure: str
    labels: dict[Any, str]
    missing_ranges: list[dict[str, Any]]
    missing_letters: list[str]
    """Stata and SAS have the missing values .a to .z."""

    def name_of(self, code: float | str) -> str:
        if code in self.labels:
            return self.labels[code]
        if code in self.missing_letters:
            return f".{code}"
        return code if isinstance(code, str) else code_text(code)


@dataclass
class _Written:
    texts: pa.Array
    is_text: bool = False
    coding: Coding | None = None
    declared: dict[str, int] = field(default_factory=dict)
    """How many cells held each value that the file declares missing."""
    undeclared: dict[str, int] = field(default_factory=dict)
    """The same for the codes among numbers that are no answer."""


def read_survey(path: Path, folder: Path) -> Found:
    limits.check_size(path.name, path.stat().st_size, limits.MOST_BYTES_IN_MEMORY)
    cells, variables, titles = _opened(path)
    limits.check_width(path.name, len(variables))
    columns = {
        name: (_of_text if variable.storage == "string" else _of_numbers)(cells.pop(name), variable)
        for name, variable in variables.items()
    }
    text = new_file(folder)
    # With no quotation marks, a gap in a table's only column would be an empty line.
    texts = {name: each.texts.fill_null("") if len(columns) == 1 else each.texts for name, each in columns.items()}
    pacsv.write_csv(pa.table(texts), text)
    options = DECLARED.changed(
        readings={name: Reading() for name, column in columns.items() if column.is_text},
        labels={name: title for name, title in titles.items() if title},
        codings={name: column.coding for name, column in columns.items() if column.coding},
        notes=_notes(columns),
    )
    yield path.stem, text, options


def _opened(path: Path) -> tuple[dict[str, list[Any]], dict[str, _Variable], dict[str, str | None]]:
    """Each column's cells, what is said of it, and its own label."""
    import pyreadstat

    package, reader = READERS[path.suffix.lower()]
    wanted = {} if reader == "read_xport" else {"user_missing": True}
    try:
        read = getattr(pyreadstat, reader)
        cells, about = read(str(path), output_format="dict", disable_datetime_conversion=True, **wanted)
        value_labels = about.variable_value_labels
        if package == "sas" and (catalogue := path.with_suffix(".sas7bcat")).exists():
            formats = pyreadstat.read_sas7bcat(str(catalogue))[1].value_labels
            value_labels = {name: formats.get(key, {}) for name, key in about.variable_to_label.items()}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise BadInput(f"{path.name} cannot be read: {error}.") from error
    variables = {
        name: _Variable(
            package=package,
            storage=about.readstat_variable_types[name],
            display_format=about.original_variable_types.get(name) or "",
            measure=about.variable_measure.get(name, "unknown"),
            labels={code: label.strip() for code, label in value_labels.get(name, {}).items() if label.strip()},
            missing_ranges=about.missing_ranges.get(name, []),
            missing_letters=about.missing_user_values.get(name, []),
        )
        for name in cells
    }
    return cells, variables, about.column_names_to_labels


def _of_text(cells: list[Any], variable: _Variable) -> _Written:
    texts = pa.array(cells, pa.string())
    missing = [span["lo"] for span in variable.missing_ranges]
    is_missing = pc.is_in(texts, pa.array(missing, pa.string()))
    written = _Written(pc.if_else(is_missing, None, texts), True, declared=_counts(texts.filter(is_missing), variable))
    labels = {code: label for code, label in variable.labels.items() if isinstance(code, str) and code not in missing}
    if labels:
        written.texts = pc.coalesce(_looked_up(written.texts, labels), written.texts)
        written.coding = Coding(levels=list(dict.fromkeys(labels.values())))
    return written


def _of_numbers(cells: list[Any], variable: _Variable) -> _Written:
    numbers, declared = _without_declared(cells, variable)
    labels = {float(code): label for code, label in variable.labels.items() if _is_an_ordinary_code(code, variable)}
    count = count_of(variable.package, variable.display_format)
    written = _Written(pa.nulls(0), declared=declared)
    if labels:
        values = pc.unique(pa.array(numbers, from_pandas=True)).drop_null().to_pylist()
        labelled = understand(labels, values, variable.measure)
        if labelled.shown and not count:
            written.texts = _looked_up(pa.array(numbers), labelled.shown)
            written.is_text = not _are_typed(labelled.coding.levels)
            written.coding = labelled.coding if written.is_text else None
            return written
        written.coding = None if count else labelled.coding
        written.undeclared = _blank(numbers, labelled.no_answers, variable)
    written.texts = _number_texts(numbers, variable)
    if count:  # A count that is no date stays as it is, for the receipt to list.
        written.texts = pc.coalesce(date_texts(numbers, variable.package, count), written.texts)
    return written


def _is_an_ordinary_code(code: float | str | None, variable: _Variable) -> bool:
    if not isinstance(code, int | float) or not np.isfinite(code):
        return False
    return not any(span["lo"] <= code <= span["hi"] for span in variable.missing_ranges)


def _without_declared(cells: list[Any], variable: _Variable) -> tuple[np.ndarray, dict[str, int]]:
    """The numbers, with NaN for what the file declares missing, and how often it does."""
    declared = {}
    if variable.missing_letters:
        mixed = np.array(cells, dtype=object)
        for letter in variable.missing_letters:
            is_the_letter = mixed == letter
            declared[variable.name_of(letter)] = int(is_the_letter.sum())
            mixed[is_the_letter] = None
        cells = mixed.tolist()
    numbers = pa.array(cells, pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    for span in variable.missing_ranges:
        within = numbers[(numbers >= span["lo"]) & (numbers <= span["hi"])]
        declared |= _blank(numbers, set(np.unique(within).tolist()), variable)
    return numbers, declared


def _blank(numbers: np.ndarray, codes: set[float], variable: _Variable) -> dict[str, int]:
    """Make these codes NaN in place, and count the cells of each."""
    is_meant = np.isin(numbers, list(codes))
    counts = _counts(pa.array(numbers[is_meant]).sort(), variable)
    numbers[is_meant] = np.nan
    return counts


def _counts(codes: pa.Array, variable: _Variable) -> dict[str, int]:
    counts: dict[str, int] = {}
    for each in pc.value_counts(codes).to_pylist():
        name = variable.name_of(each["values"])
        counts[name] = counts.get(name, 0) + each["counts"]
    return counts


def _looked_up(codes: pa.Array, labels: dict[Any, str]) -> pa.Array:
    return pa.array(labels.values(), pa.string()).take(pc.index_in(codes, pa.array(labels.keys(), codes.type)))


def _are_typed(labels: list[str]) -> bool:
    """Labels that are just yes and no, or all numbers, such as the years of a survey's waves, are read as those."""
    return tuple(sorted(map(str.lower, labels))) in YES_NO or all(map(NUMBER.fullmatch, labels))


def _number_texts(numbers: np.ndarray, variable: _Variable) -> pa.Array:
    """A whole number keeps every digit. A short float's fraction is the shortest that gives it back: 0.1."""
    is_whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < 10**MOST_DIGITS)
    wholes = pa.array(np.where(is_whole, numbers, 0).astype(np.int64), mask=~is_whole)
    others = pa.array(
        numbers.astype(np.float32) if variable.storage == "float" else numbers, mask=is_whole | np.isnan(numbers)
    )
    return pc.coalesce(wholes.cast(pa.string()), others.cast(pa.string()))


def _notes(columns: dict[str, _Written]) -> list[str]:
    def account(counts: dict[str, dict[str, int]]) -> str:
        return listed(
            f"{named(cells, 3)} in {quoted(name)} ({counted(sum(cells.values()), 'cell')})"
            for name, cells in counts.items()
        )

    notes = []
    if declared := {name: column.declared for name, column in columns.items() if column.declared}:
        notes.append(f"The file declares these values missing, so they count as missing: {account(declared)}.")
    if undeclared := {name: column.undeclared for name, column in columns.items() if column.undeclared}:
        notes.append(f"These codes stand for no answer, so they count as missing: {account(undeclared)}.")
    return notes
