"""What removing a table or a document would take along. It blocks."""

from contextlib import suppress
from functools import partial

from stillroom.core.catalogue import Catalogue
from stillroom.core.documents import Document
from stillroom.core.errors import BadInput
from stillroom.core.query import Expression, Has, Name, Rows, walk
from stillroom.core.views import PivotView
from stillroom.data.catalogues import Catalogues
from stillroom.data.tables import Tables
from stillroom.project.project import Project
from stillroom.project.records import Dataset
from stillroom.project.removal import Removal
from stillroom.project.typed import typed_texts
from stillroom.queries.printing import text_of
from stillroom.queries.resolving import resolve_line
from stillroom.reports.renaming import changed_view
from stillroom.reports.scope import check_table
from stillroom.sharing.mentions import Mentions, Values, values_of


def plan_removal(project: Project, tables: Tables, catalogues: Catalogues, item: Dataset | Document) -> Removal:
    """Beside what the records name, any typed text that holds a value which no remaining table has."""
    removal = Removal.of(project, item)
    remaining = {each.name: project.current(each) for each in project.datasets.all() if each not in removal.tables}
    names = [name for table, version in remaining.items() for name in (table, *version.names)]
    with suppress(BadInput):  # A table whose rows are damaged can still be removed.
        hidden = values_of(project, tables, removal.versions)
        readable = [version for version in remaining.values() if hidden and project.has_rows(version)]
        shown = [Values(tables.rows(version), version.names) for version in readable]
        removal.mentions = Mentions(tables.engine, typed_texts(project), hidden, shown, names)
        if project.report().slicers or any(tile.shelves for tile in project.tiles.all()):
            gone = {dataset.name for dataset in removal.tables}
            removal.reads_what_goes = partial(_reads, gone, catalogues.current())
    return removal


def _reads(tables: set[str], catalogue: Catalogue, view: PivotView) -> bool:
    read: set[str] = set()

    def note(node: Expression) -> Expression:
        with suppress(BadInput):
            resolved = resolve_line(text_of(node), catalogue, view.table)
            read.update(part.table for part in walk(resolved) if isinstance(part, Name | Rows | Has))
        return node

    with suppress(BadInput):
        check_table(view.table, catalogue)
        changed_view(view, note)
    return bool(read & tables)
