"""What part each column can play in a model, judged without the target."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.api.types import infer_dtype, is_datetime64_any_dtype, is_numeric_dtype

from stillroom.core.identifiers import names_an_identifier
from stillroom.core.wording import words_of
from stillroom.tables.profile import in_seconds
from stillroom.tables.records import LINE

ENTITY_WORDS = {"id", "patient", "subject", "customer", "client", "user", "person", "participant", "account", "site"}
PERSONAL_WORDS = {"sex", "gender", "race", "ethnicity", "ethnic", "religion", "nationality", "disability", "marital"}
FEW_VALUES = 50
NUMBER_IN_TEXT = r"(-?\d[\d,]*(?:\.\d+)?)"


def load_table(path: str | Path) -> pd.DataFrame:
    """Durations are in seconds, and times of day in seconds since midnight."""
    table = in_seconds(pq.read_table(path).drop_columns(LINE))
    return table.to_pandas(date_as_object=False, types_mapper={pa.bool_(): pd.BooleanDtype()}.get)


def describe_columns(rows: pd.DataFrame) -> pd.DataFrame:
    """Each column's role: number, category, date, text, identifier, constant or empty."""
    return pd.DataFrame([_describe(name, rows[name]) for name in rows]).set_index("column")


def _describe(name: str, column: pd.Series) -> dict[str, object]:
    values = column.dropna()
    words = words_of(name)
    distinct = values.nunique()
    role = _role(words, values, distinct, len(column))
    repeats = role in ("number", "category") and max(30, len(column) / 50) <= distinct <= len(values) / 1.5
    traits = {
        "groups": repeats and bool(ENTITY_WORDS & set(words[-1:])),
        "in order": role == "date" and distinct >= 20 and _is_ordered(values),
        "personal": bool(PERSONAL_WORDS & set(words)),
        "wordy": role == "category" and distinct > FEW_VALUES and not is_numeric_dtype(values),
        "has numbers": role in ("category", "text") and distinct > 10 and _starts_with_numbers(values),
    }
    return {
        "column": name,
        "role": role,
        "missing": len(column) - len(values),
        "distinct": distinct,
        "traits": ", ".join(trait for trait, holds in traits.items() if holds),
    }


def _role(words: list[str], values: pd.Series, distinct: int, rows: int) -> str:
    if distinct == 0:
        return "empty"
    if distinct == 1:  # One value and gaps is a tick box.
        return "constant" if len(values) == rows else "category"
    if is_datetime64_any_dtype(values):
        return "date"
    unique = distinct > 0.95 * len(values) and distinct > 20
    is_key = names_an_identifier(words, unique)
    if is_numeric_dtype(values):
        numbers = values.to_numpy(float)
        counts_rows = unique and np.mean(np.abs(np.diff(numbers)) == 1) > 0.5
        return "identifier" if counts_rows or (unique and is_key and not np.any(numbers % 1)) else "number"
    spaces = values.head(2000).astype("str").str.count(r"\s+").mean()
    length = values.head(2000).astype("str").str.len().mean()
    written_without_spaces = length > 8 and not values.head(50).astype("str").str.isascii().any()
    if unique and (is_key or (spaces < 0.5 and not written_without_spaces)):
        return "identifier"
    return (
        "text"
        if distinct > 0.5 * len(values) and distinct > 20 and (spaces >= 1 or written_without_spaces)
        else "category"
    )


def _is_ordered(values: pd.Series) -> bool:
    steps = np.sign(np.diff(values.to_numpy()).astype("int64"))
    return bool(max(np.sum(steps > 0), np.sum(steps < 0)) >= 0.98 * np.count_nonzero(steps))


def _starts_with_numbers(values: pd.Series) -> bool:
    return infer_dtype(values) == "string" and values.head(2000).str.match(r"\W{0,2}\d").mean() > 0.7
