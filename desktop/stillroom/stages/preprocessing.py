"""Prepare: which rows and columns to learn from, and which rows to set aside for the test."""

from typing import Any

from stillroom.core.errors import BadInput
from stillroom.core.facts import Exclusion, PrepareFacts, Suspect
from stillroom.core.measures import FEWEST_OF_A_CLASS, FEWEST_ROWS
from stillroom.core.wording import counted, listed, named, percent, quoted
from stillroom.stages.recovery import TABLE_FILE
from stillroom.stages.work import Work, first_chart, listing

LEAVE_OUT = "out"
ROLES = {"number": "Use as a number", "category": "Use as a category", "date": "Use as a date", "text": "Read as text"}
UNUSABLE = {
    "identifier": "It is different in nearly every row, so it names rows and says nothing about new ones.",
    "constant": "It has the same value in every row.",
    "empty": "It has no values.",
}
About = dict[str, dict[str, Any]]


async def prepare(work: Work) -> None:
    framing = work.run.framing
    classes = await _load(work)
    await work.cell(
        "See what each column holds", f"about = describe_columns(data.drop(columns={framing.target!r}))", "about"
    )
    about = {row["column"]: row for row in await work.records("about")}
    split, by = _choose_split(work, about)
    cost = _choose_cost(work, classes)
    cell = await work.cell(
        "Set the test rows aside, before anything is learned",
        f"task = Task(\n    target={framing.target!r}, problem={framing.problem!r}, measure={framing.measure!r},",
        f"    classes={listing(classes, 4)}," if classes else "",
        f"    miss_cost={cost}," if cost else "",
        f"    split={split!r}, by={by!r},\n)",
        "train, test = hold_out(data, task)",
        "target_chart(train, task)",
    )
    work.key_chart = first_chart(cell)
    train, test = await work.kernel.value("[len(train), len(test)]")

    candidates = [name for name, column in about.items() if column["role"] in ROLES]
    await work.cell(
        "Look for columns that give the target away",
        f"leaks = find_leaks(train, task, {listing(candidates)})",
        "leaks",
        store=("leaks",),
    )
    leaks = {row["column"]: row for row in await work.records("leaks")}
    roles, excluded, suspects = _choose_columns(work, about, leaks, by if split == "group" else None, train + test)
    if not roles:
        left_out = listed(f"{quoted(item.column)} ({item.reason})" for item in excluded)
        raise BadInput(f"No column is left to predict {quoted(framing.target)} from. Left out: {left_out}.")
    await work.cell("The columns to learn from", f"columns = {listing(list(roles))}")

    gappy = sorted((name for name in roles if about[name]["missing"]), key=lambda name: -about[name]["missing"])
    if gappy:
        shares = (f"{quoted(name)} ({percent(about[name]['missing'] / (train + test))})" for name in gappy)
        work.find(f"There are gaps in {listed(shares, 4)}. The rows stay, and the model learns what a gap means.")
    is_cleaning = work.visit.move.focus == "clean"
    why = "Holds each number within the range of 99 in 100 training rows, so that a few wild ones cannot mislead."
    clip = work.decide_whether("clip", "Rein in extreme numbers", why, is_cleaning, routine=not is_cleaning)
    work.facts = PrepareFacts(
        roles=roles,
        traits={name: about[name]["traits"].split(", ") for name in roles},
        excluded=excluded,
        suspects=suspects,
        clip=clip,
        classes=classes,
        train_rows=train,
    )
    work.summary = (
        f"{counted(train, 'row')} and {counted(len(roles), 'column')} to learn from. "
        f"{counted(test, 'row')} are set aside for the final test."
    )


async def _load(work: Work) -> list[str]:
    """Load the rows to learn from. Returns the classes, the one looked for last, or none for a number."""
    framing = work.run.framing
    version = work.project.versions[work.run.framing.version]
    target = f"data[{framing.target!r}]"
    column = version.column(framing.target)
    labels = (
        f"{target}.map({dict(zip((False, True), column.spelling, strict=True))!r})"
        if column.type == "boolean"
        else target
    )
    await work.cell(
        "Load the table",
        "from stillroom.analysis import *\n",
        f"data = load_table({TABLE_FILE!r})",
        f"data = data.dropna(subset=[{framing.target!r}])" if column.missing else "",
        f"{target} = as_labels({labels})" if framing.problem != "regression" else "",
        "data.head()",
    )
    why = "To learn from some of them only, say which in your own words."
    if condition := work.decide("rows", "Rows to use", why, {"": "All of them"}, "", routine=True, accepts="condition"):
        await work.cell("Keep the rows that you chose", f"data = rows_where(data, {condition!r})")
        if (left := await work.kernel.value("len(data)")) < FEWEST_ROWS:
            raise BadInput(f"Only {counted(left, 'row')} have {condition}, which is too few to learn from.")
    if column.missing:
        work.find(
            f"Left out: {counted(column.missing, 'row')} with no {quoted(framing.target)} to learn from.", "warning"
        )
    for doubt in work.project.sources[version.source].receipt.doubts:
        work.find(f"Unanswered on import: {doubt.question} Taken as: {doubt.chosen}.", "warning")

    if copies := await work.kernel.value("int(data.duplicated().sum())"):
        why = f"{counted(copies, 'row')} repeat an earlier one exactly, which real records also do."
        if (
            work.decide("copies", "Repeated rows", why, {"keep": "Keep them", "drop": "Keep one of each"}, "keep")
            == "drop"
        ):
            await work.cell("Remove repeated rows", "data = data.drop_duplicates()")
    if framing.problem == "regression":
        return []

    counts: dict[str, int] = await work.kernel.value(f"{target}.value_counts().to_dict()")
    if rare := [label for label, count in counts.items() if count < FEWEST_OF_A_CLASS]:
        why = f"Fewer than {FEWEST_OF_A_CLASS} rows each, too few to learn or to test well: {named(rare)}."
        if (
            work.decide("rare", "Very rare classes", why, {"keep": "Keep them", "drop": "Leave their rows out"}, "keep")
            == "drop"
        ):
            await work.cell("Leave out very rare classes", f"data = data[~{target}.isin({listing(rare)})]")
            counts = {label: count for label, count in counts.items() if label not in rare}
    if framing.problem == "multiclass":
        return sorted(counts, key=lambda label: (len(label) if label.isdigit() else 0, label))
    if column.type == "boolean":
        usual = column.spelling[1]
    elif set(counts) == {"0", "1"}:
        usual = "1"
    else:
        usual = list(counts)[-1]  # The rarer of the two.
    share = percent(counts[usual] / sum(counts.values()))
    why = f"{quoted(usual)} is the outcome in {share} of rows. Charts and findings speak of this one."
    sought = work.decide("sought", "The outcome to look for", why, {label: label for label in counts}, usual)
    return sorted(counts, key=lambda label: label == sought)


def _choose_cost(work: Work, classes: list[str]) -> float | None:
    if work.run.framing.problem != "binary":
        return None
    why = (
        f"How many false alarms one missed {quoted(classes[1])} is worth. It sets the cut between the two predictions."
    )
    options = {"": "Not known", "1": "The same", **{str(times): f"{times} times" for times in (2, 5, 10)}}
    cost = work.decide("cost", "Cost of a miss", why, options, "", routine=True, accepts="number")
    return float(cost) if cost else None


def _choose_split(work: Work, about: About) -> tuple[str, str | None]:
    dates = sorted((n for n in about if about[n]["role"] == "date"), key=lambda n: "in order" not in about[n]["traits"])
    groups = [name for name in about if "groups" in about[name]["traits"]]
    wanted = work.run.framing.split
    others = [n for n in about if about[n]["role"] == "category" and about[n]["distinct"] >= 10 and n not in groups]
    groups += sorted(others, key=lambda name: -about[name]["distinct"])
    options = {"random:": "At random", **{f"time:{name}": f"The latest by {name}" for name in dates}}
    options |= {"time:": "The last in the file", **{f"group:{name}": f"Whole groups of {name}" for name in groups}}

    if wanted == "auto" and dates and "in order" in about[dates[0]]["traits"]:
        suggested = f"time:{dates[0]}"
        why = "The rows run in time order, and the model will meet later ones."
    elif wanted == "auto" and groups and "groups" in about[groups[0]]["traits"]:
        suggested = f"group:{groups[0]}"
        why = f"Each {quoted(groups[0])} has several rows, and the model will meet new ones."
    elif wanted == "auto":
        suggested = "random:"
        why = "Nothing suggests an order in time, or people who appear several times."
    else:
        suggested = next((key for key in options if key.startswith(wanted)), "")
        why = "As you asked."
        if not suggested:
            raise BadInput("A split by group needs a column in which ten or more groups repeat, and there is none.")
    split, _, by = work.decide("split", "Which fifth to test on", why, options, suggested).partition(":")
    return split, by or None


def _choose_columns(
    work: Work, about: About, leaks: About, groups: str | None, rows: int
) -> tuple[dict[str, str], list[Exclusion], list[Suspect]]:
    """The role of each column to learn from, the columns left out, and those kept under suspicion."""
    version = work.project.versions[work.run.framing.version]
    roles = {}
    excluded = []
    suspects = []
    for name, column in about.items():
        role = column["role"]
        kind = version.column(name).type
        leak = leaks.get(name)
        possible = {"text": ["category", "text"], "boolean": ["category"], "date": ["date"], "datetime": ["date"]}
        uses = possible.get(kind, ["number", "category"]) if role not in ("constant", "empty") else []
        reason = ""
        why = f"{counted(column['distinct'], 'different value')}."
        routine = True
        if role in UNUSABLE:
            reason = role
            why = UNUSABLE[role]
        elif leak and leak["verdict"] == "leak":
            reason = "leak"
            why = leak["why"]
        elif name == groups:
            reason = "identifier"
            why = "It names the groups, and the model is to be tested on new ones."
        elif leak:
            why = f"{leak['why']} Is it known before the outcome? If not, leave it out."
            routine = False
        elif work.visit.move.focus == "clean" and column["missing"] > 0.6 * rows:
            reason = "sparse"
            why = "It is missing in most rows, and may only add noise."
        elif "personal" in column["traits"]:
            why = "It is a personal trait. Is it fair and lawful to predict with it here?"
            routine = False
        options = {use: ROLES[use] for use in uses} | {LEAVE_OUT: "Leave out"}
        if reason:
            suggested = LEAVE_OUT
        elif role in uses:
            suggested = role
        else:
            suggested = uses[0]
        use = work.decide(f"column:{name}", name, why, options, suggested, routine and not reason)
        if use == LEAVE_OUT:
            excluded.append(Exclusion(column=name, reason=reason or "chosen"))
        else:
            roles[name] = use
            if leak:
                suspects.append(Suspect(column=name, why=leak["why"]))
    if leaked := [item.column for item in excluded if item.reason == "leak"]:
        work.find(f"Left out for giving the target away: {named(leaked)}.", "warning")
    if suspects:
        work.find(
            f"Kept, but may be known only after the outcome: {named(item.column for item in suspects)}.", "warning"
        )
    if not leaks:
        work.find("No column restates the target.", "good")
    return roles, excluded, suspects
