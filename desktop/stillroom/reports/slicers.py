"""The fields that suit a slicer."""

from stillroom.core.catalogue import Catalogue, ColumnMeaning
from stillroom.core.errors import BadInput
from stillroom.core.tiles import Slicer
from stillroom.core.wording import capitalised
from stillroom.queries.printing import name_text
from stillroom.queries.titles import title_of
from stillroom.reports.scope import key_of_slicer

MOST_VALUES = 1000


def slicer_choices(taken: list[Slicer], catalogue: Catalogue) -> list[tuple[Slicer, str]]:
    """With several tables, a label names its table."""
    fields = {(slicer.table, slicer.field) for slicer in taken}
    choices = []
    for table in catalogue.tables:
        for column in filter(_suits, table.columns):
            field = f"items({name_text(column.name)})" if column.is_list else name_text(column.name)
            label = f"{column.name} ({table.name})" if catalogue.tables[1:] else column.name
            if (table.name, field) not in fields:
                choices.append((Slicer(table=table.name, field=field), label))
    return choices


def label_of(slicer: Slicer, catalogue: Catalogue) -> str:
    try:
        return capitalised(title_of(key_of_slicer(slicer, catalogue), catalogue))
    except BadInput:
        return slicer.field.strip('"')


def _suits(column: ColumnMeaning) -> bool:
    is_a_label = column.role in ("category", "flag", "name", "code", "year", "identifier")
    return is_a_label and column.distinct is not None and 1 < column.distinct + bool(column.missing) <= MOST_VALUES
