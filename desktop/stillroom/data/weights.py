"""Which tables the analyst has had weighted, for the work that takes no weight and has to say so."""

import json
from collections.abc import Iterable

from stillroom.core.chats import Reply
from stillroom.core.wording import named
from stillroom.data.lessons import present_names
from stillroom.project.project import Project
from stillroom.project.records import Lesson


def weight_in(lesson: Lesson) -> str:
    """The column that it names as its table's weight, if that is what it teaches."""
    return str(json.loads(lesson.value).get("weight", "")) if lesson.kind == "meaning" else ""


def weights_named(project: Project) -> dict[str, str]:
    """Map each table to the column that was last named as its weight, whether or not that lesson applies now."""
    return {lesson.table: weight for lesson in project.lessons.all() if (weight := weight_in(lesson))}


def not_weighted(project: Project, versions: Iterable[int]) -> str:
    """A sentence for what was made from these versions, or "" if none of their tables has a weight."""
    weights = weights_named(project)
    if not weights:
        return ""
    read = {project.versions[id].table for id in set(versions).intersection(project.versions.ids())}
    tables = [table for table in project.datasets.all() if table.id in read and table.name in weights]
    names = [present_names(project.current(table)).get(weights[table.name]) for table in tables]
    found = dict.fromkeys(name for name in names if name)
    return f"The catalogue’s weight, {named(found)}, is not applied here." if found else ""


def saying_not_weighted(project: Project, reply: Reply) -> Reply:
    sentence = not_weighted(project, reply.outcome.versions) if reply.outcome else ""
    return reply.changed(text=f"{reply.text} {sentence}") if sentence else reply
