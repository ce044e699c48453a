"""A request to prepare a table, as a step with the fields that the words fill. Its dialog previews and applies it."""

import re
from typing import Any

from stillroom.core.chats import Option, Reply, Request
from stillroom.core.wording import matching_name, quoted
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Version
from stillroom.questions.measures import as_formula
from stillroom.tables import steps
from stillroom.workspace.chat.router import POLITE

DROP = "(?:remove|drop|delete)(?: all)?(?: the)?"
COLUMN = "(?:the )?(?:column )?(?P<column>.+?)(?: column)?"
COMMANDS: dict[type[steps.BaseStep], str] = {
    steps.Rename: f"rename {COLUMN}(?: (?:to|as) (?P<name>.+))?",
    steps.Retype: f"(?:change the type of|retype|convert) {COLUMN}(?: (?:to|into|as) .+)?",
    steps.Compute: r"(?:add|create|make) an? (?:new |computed )?column(?: called| named)?"
    r"(?: (?P<name>.+?)(?: as | that is | ?= ?)(?P<formula>.+))?",
    steps.Fill: (
        f"fill(?: in)?(?: the)? (?:gaps|blanks|missing)(?: values)?(?: in| of)? {COLUMN}(?: with (?P<value>.+))?"
    ),
    steps.Replace: f"replace (?P<old>.+?) (?:with|by) (?P<new>.+?) in {COLUMN}",
    steps.Split: f"split {COLUMN} (?:at|on) (?:the |each )?(?P<at>.+)",
    steps.Deduplicate: f"(?:{DROP} duplicate(?:s|d? rows)|deduplicate)(?: (?:by|on|in) (?P<columns>.+))?",
    steps.FindDuplicates: "(?:find|look for|check for) duplicate(?:s|d? rows)(?: (?:by|on|in) (?P<same>.+))?",
    steps.Drop: f"{DROP} columns? (?P<columns>.+)",
    steps.Filter: "keep(?: only)?(?: the)? rows (?:where|with|in which) (?P<condition>.+)",
    steps.Group: "group (?:the|this) table by (?P<by>.+)",
    steps.Sample: (
        r"(?:draw|take) a (?:random |stratified )?sample(?: of (?P<rows>\d{1,8})(?: rows)?)?(?: by (?P<by>.+))?"
    ),
    steps.Pivot: r"pivot\b.*",
    steps.Unpivot: r"unpivot\b(?: (?P<columns>.+))?",
    steps.Append: "append .+",
    steps.Join: "(?:join|merge) .*(?:with|to) .+",
    steps.Reconcile: "reconcile .+",
}


def step_meant(text: str, project: Project, likeliest: Dataset) -> Reply | None:
    """On the first table that has the column."""
    datasets = (likeliest, *project.datasets.all())
    return next(filter(None, (_step(text, each, project.versions[each.version]) for each in datasets)), None)


def _step(text: str, dataset: Dataset, version: Version) -> Reply | None:
    for kind, command in COMMANDS.items():
        if found := re.fullmatch(POLITE + command, text.strip().rstrip(".?!"), re.IGNORECASE):
            values = {name: _value(name, said, version.names) for name, said in found.groupdict().items() if said}
            if values.get("column", "") is not None:
                request = Request(table=dataset.id, kind=kind.model_fields["kind"].default, values=values)
                text = f"That changes {quoted(dataset.name)}. Look at it in the window before you apply it."
                return Reply(
                    status="unsure", text=text, options=[Option(text=f"{kind.menu}…", step=request)], engine="router"
                )
    return None


def _value(field: str, said: str, columns: list[str]) -> Any:
    if field in ("formula", "condition"):
        return as_formula(said, columns)
    if field in ("columns", "same", "by"):
        return list(filter(None, (_value("column", part, columns) for part in re.split(",| and ", said))))
    said = said.strip().strip("\"'“”")
    named = {"space": " ", "comma": ",", "dash": "-"} if field == "at" else {}
    return (
        matching_name(said, columns) if field == "column" else int(said) if field == "rows" else named.get(said, said)
    )
