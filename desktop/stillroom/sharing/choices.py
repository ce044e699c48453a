"""What the analyst chose to leave out of a copy, and the account of what that comes to."""

from dataclasses import dataclass, field
from typing import Literal

from stillroom.project.project import Project
from stillroom.project.records import Dataset

Treatment = Literal["drop", "pseudonymise"]


@dataclass
class Sharing:
    chats: bool = True
    documents: bool = True
    rows: bool = True
    columns: dict[str, dict[str, Treatment]] = field(default_factory=dict)
    """By table and column."""
    passphrase: str = ""


@dataclass
class Manifest:
    """In sentences for the analyst."""

    goes_along: list[str] = field(default_factory=list)
    stays_behind: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    def sections(self) -> dict[str, list[str]]:
        """Those that have something to say, by heading."""
        sections = {"Goes along": self.goes_along, "Stays behind": self.stays_behind, "Bear in mind": self.cautions}
        return {heading: lines for heading, lines in sections.items() if lines}


def removed_columns(project: Project, dataset: Dataset) -> list[str]:
    """Those that the table once had. They stay behind anyway, and dropping one also drops what was computed from it."""
    current = project.current(dataset)
    earlier = [column.name for column in project.sources[current.source].columns]
    earlier += [name for id in dataset.history for name in project.versions[id].names]
    renamed = {getattr(step, "column", "") for step in current.steps if step.kind == "rename"}
    return [name for name in dict.fromkeys(earlier) if name not in current.names and name not in renamed]
