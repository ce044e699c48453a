"""Guessing what one table means."""

from stillroom.core.catalogue import ColumnMeaning, Role, TableMeaning
from stillroom.queries.inferring.corrections import USUAL_SUMMARIES
from stillroom.queries.inferring.evidence import Evidence
from stillroom.queries.printing import name_text

ROLES: dict[str, Role] = {"text": "category", "boolean": "flag", "date": "date", "datetime": "date"}


def guess_table(evidence: Evidence) -> TableMeaning:
    columns = []
    for column in evidence.columns:
        role = ROLES.get(column.type, "amount")
        profile = column.model_dump(include={"name", "type", "missing", "distinct", "low", "high"})
        columns.append(ColumnMeaning(role=role, summary=USUAL_SUMMARIES.get(role, ""), **profile))
    main_date = next((name_text(column.name) for column in columns if column.role == "date"), "")
    return TableMeaning(name=evidence.name, rows=evidence.rows, columns=columns, main_date=main_date)
