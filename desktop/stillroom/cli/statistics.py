"""stats."""

from pathlib import Path
from typing import Annotated, Any

import typer

from stillroom.cli.opening import opened
from stillroom.cli.terminal import Json, ModelName, ProjectFile, Quiet, print_json, print_table, say
from stillroom.core.apa import cell_texts
from stillroom.core.chats import Reply
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Findings, Form, OptionValue, Setting
from stillroom.core.wording import quoted
from stillroom.statistics.checking import form_named
from stillroom.statistics.forms import FORMS
from stillroom.studies.typed_variables import first_named

Names = list[str] | None
USUAL_SLOTS = ("columns", "outcome", "by")
VALUES = {
    "tick": "yes|no",
    "number": "N",
    "level": "LEVEL",
    "levels": "LEVEL",
    "variables": "COLUMN",
    "references": "COLUMN=LEVEL",
    "interactions": "A*B",
}


def _usage(form: Form) -> str:
    slots = []
    for slot in form.slots:
        start = f"--{slot.name} " if slot.name in USUAL_SLOTS else f"--slot {slot.name}="
        text = start + ("A" if slot.most == 1 else "A,B")
        slots.append(text if slot.fewest else f"[{text}]")
    lines = ["\b", f"{form.name} {' '.join(slots)}", f"    {form.about}"]  # The first keeps the lines as they are.
    return "\n".join([*lines, *(f"      {_option_usage(setting)}" for setting in form.settings)])


def _option_usage(setting: Setting) -> str:
    return f"{setting.name}={'|'.join(setting.choices) or VALUES[setting.kind]}  {setting.title}"


ANALYSES = "\n\n".join(["The analyses, each with what --option can set:", *map(_usage, FORMS.values())])


def stats(
    project: ProjectFile,
    analysis: Annotated[str, typer.Argument(help="One of those below.")],
    table: Annotated[str | None, typer.Option(help="Needed if several tables have the columns.")] = None,
    columns: Annotated[Names, typer.Option(metavar="A,B", help="Variables, or predictors.")] = None,
    outcome: Annotated[Names, typer.Option(metavar="A", help="What is compared or explained.")] = None,
    by: Annotated[Names, typer.Option(metavar="A,B", help="Groups.")] = None,
    slot: Annotated[Names, typer.Option(metavar="NAME=A,B", help="Variables with another part to play.")] = None,
    option: Annotated[Names, typer.Option(metavar="NAME=VALUE", help="Give it again for each value.")] = None,
    where: Annotated[str, typer.Option(help="A condition on the rows, in the query notation.")] = "",
    weight: Annotated[str | None, typer.Option(help="A column of sampling weights, if not the catalogue's.")] = None,
    unweighted: Annotated[bool, typer.Option("--unweighted", help="Leave the catalogue's weight out.")] = False,
    pin: Annotated[bool, typer.Option("--pin", help="Pin it to the report.")] = False,
    out: Annotated[Path | None, typer.Option(help="Also save it: .docx, .pdf, .html, .xlsx or .pptx.")] = None,
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    form = form_named(analysis)
    if weight and unweighted:
        raise BadInput("Give either --weight or --unweighted.")
    typed = {"columns": columns or [], "outcome": outcome or [], "by": by or []}
    for name, texts in _by_name(slot, "--slot").items():
        typed[name] = [*typed.get(name, []), *texts]
    options: dict[str, OptionValue] = {
        name: values if len(values) > 1 else values[0] for name, values in _by_name(option, "--option").items()
    }
    with opened(project, model=model) as workspace:
        statistics = workspace.statistics
        dataset = workspace.dataset(table, having=first_named(typed))
        study = statistics.study(form.name, dataset.name, typed, options, where, "" if unweighted else weight)
        reply = statistics.run(study)
        assert reply.outcome and reply.outcome.findings
        if out:
            workspace.reports.export_findings(reply, out)
        if pin:
            workspace.reports.pin_study(study)
    if json:
        print_json(_as_json(reply, reply.outcome.findings))
    else:
        _print(reply, reply.outcome.findings)


def _by_name(pairs: Names, flag: str) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for pair in pairs or []:
        name, sign, value = pair.partition("=")
        if not sign:
            raise BadInput(f"{flag} takes NAME=VALUE, and {quoted(pair)} has no “=”.")
        values.setdefault(name.strip(), []).append(value)
    return values


def _as_json(reply: Reply, findings: Findings) -> dict[str, Any]:
    fields = {"title", "columns", "rows", "spanners", "note"}
    return {
        "n": findings.used,
        "left_out": findings.left_out,
        "text": reply.text,
        "reading": reply.reading,
        "tables": [table.model_dump(include=fields) for table in findings.tables],
        "assumptions": [assumption.model_dump() for assumption in findings.assumptions],
    }


def _print(reply: Reply, findings: Findings) -> None:
    say(reply.text)
    for table in findings.tables:
        say(f"\n{table.title}")
        spanners = table.spanners or [""] * len(table.columns)
        print_table([" ".join(pair).strip() for pair in zip(spanners, table.columns, strict=True)], cell_texts(table))
        if table.note:
            say(f"Note. {table.note}")
    say()
    for assumption in findings.assumptions:
        say(assumption.in_words)
    say(reply.reading)
