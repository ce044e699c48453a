"""What a playbook works with: the kernel, the earlier stages, and a place for its findings and decisions."""

import ast
import asyncio
import time
from dataclasses import dataclass, field
from typing import Any, Literal

from stillroom.core.chart import Chart
from stillroom.core.consent import set_accepted
from stillroom.core.events import CellOutput
from stillroom.core.facts import Facts
from stillroom.core.runs import Case, Cell, Decision, Experiment, Finding, Model, Output, Run, Variable, Visit
from stillroom.kernel.outputs import gather
from stillroom.kernel.process import Kernel
from stillroom.project.project import Project
from stillroom.stages.history import History

YES_NO = {"yes": "Yes", "no": "No"}
LINE_WIDTH = 88


def listing(values: list[Any], indent: int = 0) -> str:
    """A list as Python. Users' text enters a cell only through repr, here or with !r, and never in a comment."""
    if len(repr(values)) < LINE_WIDTH - 24:
        return repr(values)
    lines = [""]
    for item in map(repr, values):
        if lines[-1] and len(lines[-1]) + len(item) > LINE_WIDTH - indent - 6:
            lines.append("")
        lines[-1] += f" {item},"
    return "[\n" + "".join(f"{' ' * (indent + 3)}{line}\n" for line in lines) + " " * indent + "]"


def assigned_names(code: str) -> list[str]:
    """The variables that a cell makes or changes."""
    targets = [target for node in ast.parse(code).body if isinstance(node, ast.Assign) for target in node.targets]
    parts = [part for target in targets for part in (target.elts if isinstance(target, ast.Tuple) else [target])]
    roots = [part.value if isinstance(part, ast.Subscript) else part for part in parts]
    return list(dict.fromkeys(root.id for root in roots if isinstance(root, ast.Name)))


@dataclass
class Work:
    project: Project
    kernel: Kernel
    run: Run
    visit: Visit
    history: History
    started: float
    summary: str = ""
    key_chart: Chart | None = None
    findings: list[Finding] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    facts: Facts | None = None
    experiments: list[Experiment] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    model: Model | None = None

    @property
    def seconds_left(self) -> float:
        return self.history.seconds_left - (time.monotonic() - self.started)

    async def cell(
        self, title: str, *lines: str, store: tuple[str, ...] = (), timed: bool = False, replay_code: str = ""
    ) -> Cell:
        """Run and record a cell. Variables in `store` go into the project, so that recovery need not run it again."""
        code = "\n".join(line for line in lines if line)
        outputs: list[Output] = []
        cell = Cell(visit=self.visit.id, title=title, code=code, timed=timed, replay_code=replay_code)
        cell = self.project.cells.add(cell)
        set_accepted("cell", code)

        def collect(output: Output) -> None:
            self.project.events.publish(CellOutput(cell.id, output))
            gather(outputs, output)

        variables = []
        stored = {}
        try:
            await self.kernel.run(code, collect)
            variables = [Variable(**found) for found in await self.kernel.call("describe", assigned_names(code))]
            for name in store:
                await self.kernel.call("store", name, "stored")
                stored[name] = await asyncio.to_thread(self.project.blobs.put_file, self.kernel.folder / "stored")
        finally:
            with self.project.transaction():
                self.project.blobs.publish(*stored.values())
                cell = self.project.cells.update(cell.id, outputs=outputs, variables=variables, stored=stored)
        return cell

    async def records(self, frame: str) -> list[dict[str, Any]]:
        return await self.kernel.value(f"{frame}.reset_index().to_dict('records')")

    def find(self, text: str, tone: Literal["plain", "good", "warning"] = "plain") -> None:
        self.findings.append(Finding(text=text, tone=tone))

    def decide(
        self,
        key: str,
        what: str,
        why: str,
        options: dict[str, str],
        suggested: str,
        routine: bool = False,
        accepts: Literal["", "number", "condition"] = "",
    ) -> str:
        """The analyst's choice if they have made one, and otherwise `suggested`."""
        key = f"{self.visit.stage}:{key}"
        if accepts and (own := self.run.choices.get(key)) and own not in options:
            options = options | {own: own}
        if (taught := self.run.taught.get(key)) in options and taught and taught != suggested:
            suggested = taught
            why = f"As you decided before. {why}"
            routine = False
        value = self.run.choices[key] if self.run.choices.get(key) in options else suggested
        if value != suggested:
            why = f"Your choice. Stillroom suggested “{options[suggested]}”. {why}"
            routine = False
        self.decisions.append(
            Decision(key=key, what=what, why=why, options=options, value=value, routine=routine, accepts=accepts)
        )
        return value

    def decide_whether(self, key: str, what: str, why: str, suggested: bool, routine: bool = False) -> bool:
        return self.decide(key, what, why, YES_NO, "yes" if suggested else "no", routine) == "yes"


def first_chart(cell: Cell) -> Chart | None:
    return next((output.chart for output in cell.outputs if output.chart), None)
