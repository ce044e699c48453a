"""Format 1 kept a stage's facts as a loose dictionary, and left it to a rerun to take the search out of a cell.

The facts become the stage's own record, and the cell that fits the model gains the code that repeats it.
"""

import re
import sqlite3

from stillroom.project.migrations.stored import Body, rewrite

FIT_FROM_SEARCH = re.compile(r"tested, model = fit_side_by_side\(search\.model\(bags=\d+\), \[train, data\]\)")
FIT_FROM_RECIPE = "tested, model = fit_side_by_side(chosen, [train, data])"


def convert(connection: sqlite3.Connection) -> None:
    rewrite(connection, "visits", _convert_visit)
    rewrite(connection, "cells", _convert_cell)


def _convert_visit(visit: Body) -> None:
    stage = visit["move"]["stage"]
    facts = visit.get("facts")
    if not facts:  # The visit never finished.
        visit["facts"] = None
        return
    if stage == "features":
        results = facts["results"].items()
        facts["results"] = {idea: {"gain": row["gain"], "kept": row["kept"]} for idea, row in results}
    if stage == "evaluation":
        figures = {name: value for name, value in facts.items() if name not in ("reliance", "learned")}
        facts = {"reliance": facts["reliance"], "threshold": facts["threshold"], "figures": figures}
    visit["facts"] = {"stage": stage, **facts}


def _convert_cell(cell: Body) -> None:
    if cell["author"] == "stillroom" and FIT_FROM_SEARCH.fullmatch(cell["code"]):
        cell["replay_code"] = FIT_FROM_RECIPE
