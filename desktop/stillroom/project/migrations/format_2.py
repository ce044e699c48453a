"""What turns the records of format 1 into those of format 2."""

import sqlite3
from collections.abc import Callable

from stillroom.project.migrations import documents, plans, provenance, receipts, stage_facts, tiles

# They run in this order, in one transaction, and on the empty tables of a new project too. Each has a module of its
# own in this package, and uses `bodies` and `rewrite`. None may commit, or import a record class: those move on.
CONVERSIONS: list[Callable[[sqlite3.Connection], None]] = [
    provenance.convert,
    plans.convert,
    stage_facts.convert,
    tiles.convert,
    receipts.convert,
    documents.convert,
]
