"""What the language model is told: a prompt from `resources`, then facts that Stillroom computed."""

from stillroom.core.paths import bundled
from stillroom.core.runs import STAGE_NAMES, Run, Visit
from stillroom.core.wording import quoted, shortened
from stillroom.project.records import Version
from stillroom.tables.gist import column_gist
from stillroom.tables.records import TYPE_NAMES

MOST_FACT_CHARACTERS = 4000


def instructions(name: str, facts: str) -> str:
    prompt = bundled("resources", "prompts", f"{name}.txt").read_text("utf-8")
    return f"{prompt}\n<facts>\n{facts}\n</facts>" if facts else prompt


def table_facts(name: str, version: Version) -> str:
    lines = [f"The table {quoted(name)} has {version.rows:,} rows and {len(version.columns):,} columns."]
    for column in version.columns:
        gaps = f"; missing in {column.missing:,} rows" if column.missing else ""
        lines.append(
            f"{quoted(column.name)} ({TYPE_NAMES[column.type].lower()}): {column_gist(column, version.rows)}{gaps}."
        )
    return _fitted(lines)


def stage_facts(run: Run, visits: list[Visit]) -> str:
    lines = [f"The analyst is predicting {quoted(run.framing.target)}."]
    lines += [f"Their goal: {shortened(run.framing.goal, 300)}"] * bool(run.framing.goal)
    for visit in reversed(visits):
        lines += [
            f"Stage {STAGE_NAMES[visit.stage]}: {visit.summary}",
            *(f.text for f in (*visit.findings, *visit.remarks)),
        ]
    return _fitted(lines)


def _fitted(lines: list[str]) -> str:
    """Whole lines only, as half a number would be another number."""
    text = "\n".join(lines).replace("<", "‹") + "\n"
    return text[: text.rfind("\n", 0, MOST_FACT_CHARACTERS)]
