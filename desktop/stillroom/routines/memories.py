"""Finding past work that resembles a new table or question: in this project, and if the user wishes in their others."""

import hashlib
import itertools
from pathlib import Path
from typing import Literal

from stillroom.core.paths import user_folder, written_whole
from stillroom.core.record import Record
from stillroom.core.settings import Settings
from stillroom.core.wording import words_of
from stillroom.project.project import Project
from stillroom.project.records import Version
from stillroom.tables.steps import Step
from stillroom.tables.steps.two_tables import TwoTables

ALIKE = {"analysis": 0.85, "question": 0.9}


class Memory(Record):
    kind: Literal["analysis", "question"]
    text: str
    """What is embedded: a table's column names, or a question."""
    title: str
    id: int
    """Of its run, or of its chat."""
    project: str = ""
    table: int = 0
    steps: list[Step] = []
    target: str = ""
    choices: dict[str, str] = {}


class Remembered(Record):
    memories: list[Memory]


def _columns(project: Project, version: Version) -> str:
    return " ".join(word for column in project.sources[version.source].columns for word in words_of(column.name))


def memories_of(project: Project) -> list[Memory]:
    memories = []
    for run in (run for run in project.runs.all() if run.status == "done"):
        version = project.versions[run.framing.version]
        framing = run.framing
        steps = [step for step in version.steps if not isinstance(step, TwoTables)]
        title = f"Predict {framing.target} from {framing.table}"
        memories.append(
            Memory(
                kind="analysis",
                text=_columns(project, version),
                title=title,
                id=run.id,
                table=version.table,
                steps=steps,
                target=framing.target,
                choices=run.taught | run.choices,
            )
        )
    for chat in project.chats.ids():
        messages = project.messages.of(chat)
        asked = (
            a.text
            for a, b in itertools.pairwise(messages)
            if a.role == "analyst" and b.reply and b.reply.status == "answered"
        )
        memories += [
            Memory(kind="question", text=text, title=text, id=chat)
            for text in dict.fromkeys(asked)
            if len(text.split()) > 3
        ]
    return memories


def _file(path: Path) -> Path:
    return user_folder("memories") / f"{hashlib.sha256(bytes(path.resolve())).hexdigest()[:24]}.json"


def update_index(project: Project, settings: Settings) -> None:
    """One file for each project, written afresh, so that what was removed is forgotten."""
    _forget_lost_projects()
    if not settings.remember_projects:
        return _file(project.path).unlink(missing_ok=True)
    with written_whole(_file(project.path)) as partial:
        memories = [memory.changed(project=str(project.path.resolve())) for memory in memories_of(project)]
        partial.write_text(Remembered(memories=memories).model_dump_json(), "utf-8")
    return None


def _forget_lost_projects() -> None:
    """Delete the entries of projects that were moved or deleted, which no removal could reach."""
    for file in user_folder("memories").glob("*.json"):
        if not _remembered_in(file):
            file.unlink(missing_ok=True)


def _remembered_in(file: Path) -> list[Memory]:
    """The memories in an index file, or none if their project is not there."""
    try:
        memories = Remembered.model_validate_json(file.read_bytes()).memories
    except (ValueError, FileNotFoundError):
        return []
    return memories if memories and Path(memories[0].project).exists() else []


def clear_index() -> None:
    for file in user_folder("memories").iterdir():
        file.unlink()


class Memories:
    """Its calls block."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._vectors: dict[str, object] = {}

    def like_table(self, version: Version, settings: Settings) -> Memory | None:
        memories = [m for m in self._all(settings) if m.kind == "analysis" and (m.project or m.table != version.table)]
        return self._nearest(_columns(self._project, version), memories)

    def like_question(self, text: str, chat: int, settings: Settings) -> Memory | None:
        return self._nearest(
            text, [m for m in self._all(settings) if m.kind == "question" and (m.project or m.id != chat)]
        )

    def _all(self, settings: Settings) -> list[Memory]:
        memories = memories_of(self._project)
        for file in user_folder("memories").glob("*.json") if settings.remember_projects else ():
            if file != _file(self._project.path):
                memories += _remembered_in(file)
        return memories

    def _nearest(self, text: str, memories: list[Memory]) -> Memory | None:
        if not memories:
            return None
        # Every command imports this module, and only this search needs these libraries.
        import faiss
        import numpy as np

        from stillroom.inference.encoders import embedder

        if not (encoder := embedder()):
            return None
        if new := [each for each in {text, *(memory.text for memory in memories)} if each not in self._vectors]:
            self._vectors |= zip(new, encoder.vectors(new), strict=True)
        known = np.array([self._vectors[memory.text] for memory in reversed(memories)])
        cosines, places = faiss.knn(np.array([self._vectors[text]]), known, 1, faiss.METRIC_INNER_PRODUCT)
        return memories[-1 - places[0, 0]] if cosines[0, 0] >= ALIKE[memories[0].kind] else None
