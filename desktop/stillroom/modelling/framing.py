"""What to predict and how to judge it: suggestions from a table's profile, and checks before anything is stored."""

from typing import Any

from stillroom.core.errors import BadInput
from stillroom.core.measures import FEWEST_OF_A_CLASS, FEWEST_ROWS, MEASURES_FOR, Problem
from stillroom.core.runs import Framing
from stillroom.core.wording import counted, find_name, quoted, words_of
from stillroom.project.records import Dataset, Version
from stillroom.tables.records import CLOCKED, NUMERIC, TEMPORAL, Column

MOST_CLASSES = 100
OUTCOME_WORDS = {
    "target",
    "label",
    "class",
    "outcome",
    "churn",
    "churned",
    "default",
    "fraud",
    "result",
    "response",
    "y",
}


def mentioned_column(text: str, names: list[str]) -> str | None:
    """The column that the text names first, allowing for endings: "churn" finds `churned`."""
    words = words_of(text)

    def same(word: str, part: str) -> bool:
        shorter, longer = sorted((word, part), key=len)
        return shorter == longer or (
            len(shorter) >= 5 and len(longer) - len(shorter) <= 3 and longer.startswith(shorter[:-1])
        )

    places = []
    for name in names:
        parts = words_of(name)
        for start in range(len(words) if parts else 0):
            run = words[start : start + len(parts)]
            if words[start] == "".join(parts) or (len(run) == len(parts) and all(map(same, run, parts))):
                places.append((start, -len(parts), run != parts, name))
    return min(places)[-1] if places else None


def suggest_target(version: Version, goal: str = "") -> str:
    if mentioned := mentioned_column(goal, version.names):
        return mentioned
    usable = [c for c in version.columns if not _objection(c, version, suggest_problem(c))] or version.columns

    def appeal(column: Column) -> tuple[bool, bool, int]:
        """An outcome is often named as one, or is the last column; if that is free text, a flag is likelier."""
        flag = (
            usable[-1].type == "text"
            and (usable[-1].distinct or MOST_CLASSES) > 10
            and column.distinct == 2
            and column.type != "text"
        )
        return bool(OUTCOME_WORDS & set(words_of(column.name))), flag, version.columns.index(column)

    return max(usable, key=appeal).name


def suggest_problem(column: Column) -> Problem:
    if column.distinct == 2:
        return "binary"
    few_codes = column.type == "integer" and (column.distinct or MOST_CLASSES) <= 6
    return "regression" if column.type in (*NUMERIC, *CLOCKED) and not few_codes else "multiclass"


def frame(
    dataset: Dataset,
    version: Version,
    target: str,
    problem: Problem | None = None,
    measure: str | None = None,
    **rest: Any,
) -> Framing:
    """A framing that can be learned from, or BadInput that says why not. What is left out is suggested."""
    column = version.column(find_name(target, version.names, "column"))
    problem = problem or suggest_problem(column)
    if objection := _objection(column, version, problem):
        raise BadInput(objection)
    measure = (
        find_name(measure, MEASURES_FOR[problem], f"measure for a {problem} problem")
        if measure
        else MEASURES_FOR[problem][0]
    )
    return Framing(table=dataset.name, version=version.id, target=column.name, problem=problem, measure=measure, **rest)


def _objection(column: Column, version: Version, problem: Problem) -> str:
    name = quoted(column.name)
    filled = version.rows - column.missing
    if len(version.columns) == 1:
        return f"{name} is the only column, so there is nothing to predict it from."
    if filled < FEWEST_ROWS:
        return (
            f"{name} has a value in only {counted(filled, 'row')}. That is too few to learn from: "
            f"it takes at least {FEWEST_ROWS}."
        )
    if column.distinct == 1:
        return (
            f"{name} is constant: it has the same value in every row, so there is nothing to predict. "
            "Choose another column."
        )
    if column.type in TEMPORAL:
        return f"{name} holds dates. Compute a number from it, such as days until then, and predict that."
    if problem == "regression":
        return (
            ""
            if column.type in (*NUMERIC, *CLOCKED)
            else f"{name} does not hold numbers, so it cannot be predicted as one."
        )
    if column.distinct is None or column.distinct > min(MOST_CLASSES, filled / 2):
        return (
            f"{name} has too many different values to be classes. The limit is {MOST_CLASSES}, "
            "with most of them repeating."
        )
    if (problem == "binary") != (column.distinct == 2):
        return f"{name} has {column.distinct} different values, so it is not a {problem} problem."
    if column.common and column.common[1][1] < FEWEST_OF_A_CLASS:
        return (
            f"Only one value of {name} occurs in {FEWEST_OF_A_CLASS} rows or more. "
            "The others are too few to learn from."
        )
    return ""
