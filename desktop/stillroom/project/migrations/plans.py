"""Format 1 stored a question as a plan, and a share in percent. They become a line of the notation, and a fraction."""

import re
import sqlite3
from contextlib import suppress

from stillroom.core.errors import BadInput
from stillroom.project.migrations.plan_lines import Known, Place, line_of_plan, name_text
from stillroom.project.migrations.stored import Body, bodies, rewrite

OVER_A_COLUMN = re.compile(r'/\s*(?:nullif)?[(\s]*"', re.IGNORECASE)
MOST_VALUES_OF_A_FLAG = 5
WHOLE_PLAN: Body = {
    **{part: [] for part in ("select", "where", "group", "having", "claim", "benchmark", "through")},
    **dict.fromkeys(("panel", "order", "limit", "threshold")),
    **dict.fromkeys(("descending", "distinct", "change", "stacked"), False),
    **{"kind": "list", "joiner": "and", "skip": 0, "absent": "", "method": "", "mark": ""},
}


def convert(connection: sqlite3.Connection) -> None:
    """It reads the lessons as format 1 had them, and what a result read as format 2 has it."""
    versions = bodies(connection, "versions")
    datasets = bodies(connection, "datasets")
    lessons = list(bodies(connection, "lessons").values())
    fiscal_starts = [int(lesson["value"]) for lesson in lessons if lesson.get("kind") == "fiscal year"]
    fiscal_start = fiscal_starts[-1] if fiscal_starts else 1

    def known_in(read: list[int]) -> dict[Place, Known]:
        """The columns of these versions, and of the latest version of each other table."""
        chosen = {dataset["name"]: versions[dataset["history"][-1]] for dataset in datasets.values()}
        for version in (versions[id] for id in read if id in versions):
            if version["table"] in datasets:
                chosen[datasets[version["table"]]["name"]] = version
        known = {(name, each["name"]): _known(each) for name, version in chosen.items() for each in version["columns"]}
        for lesson in (lesson for lesson in lessons if lesson["kind"] == "measure"):
            is_ratio = bool(OVER_A_COLUMN.search(lesson["value"]))
            known.setdefault((lesson["table"], lesson["name"]), Known("number", is_measure=True, is_ratio=is_ratio))
        return known

    def convert_outcome(outcome: Body) -> None:
        if study := outcome.get("study"):
            _convert_study(study)
        if plan := outcome.pop("plan", None):
            plan = WHOLE_PLAN | plan
            _in_fractions(outcome, plan)
            read = [table["version"] for table in outcome["read"]["tables"]]
            with suppress(BadInput):  # The answer stays, and cannot be worked out again.
                outcome["line"] = line_of_plan(plan, known_in(read), fiscal_start, with_counts=True)

    def convert_option(option: Body) -> bool:
        """False for a reading that could never have run."""
        if plan := option.pop("plan", None):
            try:
                option["line"] = line_of_plan(WHOLE_PLAN | plan, known_in([]), fiscal_start)
            except BadInput:
                return False
        return True

    def convert_message(message: Body) -> None:
        if not (reply := message.get("reply")):
            return
        for outcome in filter(None, [reply.get("outcome"), *(step.get("outcome") for step in reply.get("steps", []))]):
            convert_outcome(outcome)
        reply["options"] = [option for option in reply.get("options", []) if convert_option(option)]

    rewrite(connection, "messages", convert_message)


def _known(column: Body) -> Known:
    values = [value for value, _ in column.get("common", [])] if column["type"] == "text" else []
    is_a_flag = len(values) <= MOST_VALUES_OF_A_FLAG
    return Known(
        type=column["type"],
        low=column.get("low") or 0,
        high=column.get("high") or 0,
        has_gaps=bool(column.get("missing")),
        is_list=bool(values) and all(value.startswith("[") and value.endswith("]") for value in values),
        yes=[value for value in values if is_a_flag and value.lower() in ("yes", "y", "true")],
    )


def _in_fractions(outcome: Body, plan: Body) -> None:
    columns = outcome["columns"]
    if plan["kind"] == "share":
        places = [len(plan["group"]) + bool(plan["panel"])]
    else:
        places = [place for place, name in enumerate(columns) if name.startswith("percentage of missing ")]
        places = places if any(term["function"] == "missing share" for term in plan["select"]) else []
    if plan["change"] and columns[-1:] == ["change in percent"]:
        places.append(len(columns) - 1)
    places = [place for place in places if place < len(columns)]
    for place in places:
        columns[place] = re.sub("^percent(age)?", "share", columns[place]).replace("change in percent", "growth")
        for row in outcome["rows"]:
            row[place] = None if row[place] is None else row[place] / 100
    if places:
        outcome["formats"] = [{"style": "fraction" if place in places else "number"} for place in range(len(columns))]


def _convert_study(study: Body) -> None:
    if "value" not in study:
        return
    study["table"] = study["value"]["table"]
    for part in ("value", "time", "group"):
        term = study.get(part)
        if term and term["column"]:
            study[part] = f"{name_text(term['table'])}.{name_text(term['column'])}"
        elif part in study:
            study[part] = ""
