"""SPSS, Stata and SAS files."""

from pathlib import Path
from typing import Any

from stillroom.core.errors import BadInput
from stillroom.tables.reading import limits
from stillroom.tables.reading.written import DECLARED, Found, write_rows
from stillroom.tables.records import Reading


def read_survey(path: Path, folder: Path) -> Found:
    import pyreadstat

    limits.check_size(path.name, path.stat().st_size, limits.MOST_BYTES_IN_MEMORY)
    suffix = path.suffix.lower()
    read = getattr(pyreadstat, "read_" + {".zsav": "sav", ".xpt": "xport"}.get(suffix, suffix[1:]))
    try:
        columns, about = read(str(path), output_format="dict")
        value_labels = about.variable_value_labels
        if (catalogue := path.with_suffix(".sas7bcat")).exists():
            formats = pyreadstat.read_sas7bcat(str(catalogue))[1].value_labels
            value_labels = {name: formats.get(key, {}) for name, key in about.variable_to_label.items()}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise BadInput(f"{path.name} cannot be read: {error}.") from error

    def shown(name: str, value: Any) -> Any:
        if value is None or value != value:
            return None
        single = about.readstat_variable_types[name] == "float" and isinstance(value, float)
        return value_labels.get(name, {}).get(value, float(f"{value:.7g}") if single else value)

    rows = zip(*([shown(name, value) for value in values] for name, values in columns.items()), strict=True)
    options = DECLARED.changed(
        readings={name: Reading() for name, kind in about.readstat_variable_types.items() if kind == "string"},
        labels={name: label for name, label in about.column_names_to_labels.items() if label},
    )
    yield path.stem, write_rows([list(columns), *rows], folder), options
