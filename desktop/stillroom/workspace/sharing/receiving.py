"""What the receiver of a project is told."""

from typing import TYPE_CHECKING

from stillroom.core.wording import counted, listed

if TYPE_CHECKING:
    from stillroom.workspace.workspace import Workspace


def waiting_for_acceptance(workspace: "Workspace") -> str:
    """A sentence on the lessons and jobs that do nothing on this computer yet, if there are any."""
    project = workspace.project
    lessons = [each for each in project.lessons.all() if not each.retired and not workspace.lessons.is_accepted(each)]
    jobs = [job for job in project.jobs.all() if not workspace.schedules.here(job)]
    waiting = {}
    if lessons:
        waiting["Project > Lessons"] = counted(len(lessons), "lesson")
    if jobs:
        waiting["Project > Jobs"] = counted(len(jobs), "job")
    if not waiting:
        return ""
    return f"This project has {listed(waiting.values())} that will do nothing until you agree, in {listed(waiting)}."
