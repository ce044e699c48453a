"""What reading a table's stored text again would change in its values. These calls block."""

from pathlib import Path

from stillroom.core.digits import text_for_reading
from stillroom.core.wording import counted, named, quoted
from stillroom.project.records import Source
from stillroom.tables.engine import Engine
from stillroom.tables.reading.reader import ReadTable
from stillroom.tables.records import LINE, NUMERIC, TYPE_NAMES, Column
from stillroom.tables.sql import name_sql, text_sql

ONLY_IN_THE_ORIGINAL = {
    (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"): "the workbook’s formats, formulas, merged cells or hidden rows",
    (".sav", ".zsav", ".dta", ".sas7bdat", ".xpt"): "the survey file’s codes, their order or its kinds of date",
    (".parquet",): "which of the Parquet file’s text columns could be amounts",
}


def needs_the_original(source: Source) -> str:
    """What no reading of a format 1 table's stored text can bring back, if there is any such thing."""
    for receipt in source.files if source.is_a_file else ():
        for suffixes, lost in ONLY_IN_THE_ORIGINAL.items():
            if receipt.is_of_format_1 and receipt.suffix in suffixes:
                return (
                    f"The version of Stillroom that stored this table did not keep {lost}. "
                    f"Only adding {receipt.file} again brings that in."
                )
    return ""


def may_read_otherwise(source: Source) -> bool:
    return bool(source.text) and source.is_a_file and any(receipt.is_of_format_1 for receipt in source.files)


def differences(engine: Engine, old_rows: Path, old_columns: list[Column], new: ReadTable) -> list[str]:
    """A sentence for each change. Rows are matched by their lines in the file."""
    old, fresh = (f"read_parquet({text_sql(path)})" for path in (old_rows, new.rows))
    found = []
    for first, second, outcome in ((old, fresh, "would be set aside"), (fresh, old, "would come in")):
        ((count,),) = engine.rows(f"SELECT count(*) FROM {first} ANTI JOIN {second} USING ({LINE})")
        if count:
            found.append(f"{counted(count, 'row')} {outcome}.")
    before = {column.name: column for column in old_columns}
    after = {column.name: column for column in new.columns}
    if added := [name for name in after if name not in before]:
        found.append(f"The table would gain {named(added)}.")
    if gone := [name for name in before if name not in after]:
        found.append(f"The table would lose {named(gone)}.")
    both = f"{old} old JOIN {fresh} new USING ({LINE})"
    changes = [_change(engine, both, before[name], column) for name, column in after.items() if name in before]
    return found + [change for change in changes if change]


def _change(engine: Engine, both: str, before: Column, after: Column) -> str:
    was, now = (f"{side}.{name_sql(after.name)}" for side in ("old", "new"))
    are_comparable = before.type == after.type or {before.type, after.type} <= set(NUMERIC)
    cast = "" if are_comparable else "::TEXT"
    examples = f"arg_min_null({was}, {LINE}), arg_min_null({now}, {LINE})"
    ((count, *example),) = engine.rows(
        f"SELECT count(*), {examples} FROM {both} WHERE {was}{cast} IS DISTINCT FROM {now}{cast}"
    )
    sentences = []
    if before.type != after.type:
        kinds = [TYPE_NAMES[column.type].lower() for column in (before, after)]
        sentences.append(f"The type of {quoted(after.name)} would change from {kinds[0]} to {kinds[1]}.")
    if count:
        first, second = ("a gap" if value is None else quoted(text_for_reading(value)) for value in example)
        sentences.append(f"{counted(count, 'cell')} of {quoted(after.name)} would change, such as {first} to {second}.")
    return " ".join(sentences)
