"""What removing a table or a document would take along. It blocks."""

from contextlib import suppress

from stillroom.core.documents import Document
from stillroom.core.errors import BadInput
from stillroom.data.tables import Tables
from stillroom.project.project import Project
from stillroom.project.records import Dataset
from stillroom.project.removal import Removal
from stillroom.project.typed import typed_texts
from stillroom.sharing.mentions import Mentions, Values, values_of


def plan_removal(project: Project, tables: Tables, item: Dataset | Document) -> Removal:
    """Beside what the records name, any typed text that holds a value which no remaining table has."""
    removal = Removal.of(project, item)
    remaining = {each.name: project.current(each) for each in project.datasets.all() if each not in removal.tables}
    names = [name for table, version in remaining.items() for name in (table, *version.names)]
    with suppress(BadInput):  # A table whose rows are damaged can still be removed.
        hidden = values_of(project, tables, removal.versions)
        readable = [version for version in remaining.values() if hidden and project.has_rows(version)]
        shown = [Values(tables.rows(version), version.names) for version in readable]
        removal.mentions = Mentions(tables.engine, typed_texts(project), hidden, shown, names)
    return removal
