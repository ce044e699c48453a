"""Which of a project's jobs are switched on for this computer, and what still waits for the analyst to agree."""

import hashlib
from pathlib import Path

from stillroom.core.paths import user_folder, written_whole
from stillroom.core.record import Record
from stillroom.core.wording import counted, listed
from stillroom.data.lessons import Lessons
from stillroom.project.project import Project
from stillroom.project.records import Job


class Here(Record):
    """A job on this computer. While there is none, the job does nothing."""

    source: Path
    """A file, or a folder whose newest table is taken."""
    out: Path
    last_run: float = 0
    seen: list[str] = []


def _file(project_path: Path, job: Job) -> Path:
    """A job that someone else has changed is another job."""
    # A job that was switched on before jobs could append stays on.
    unnamed = {"outcome", "id"} if job.appends else {"outcome", "id", "appends"}
    identity = f"{project_path.resolve()}{job.model_dump_json(exclude=unnamed)}"
    return user_folder("jobs") / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.json"


def job_here(project_path: Path, job: Job) -> Here | None:
    file = _file(project_path, job)
    return Here.model_validate_json(file.read_bytes()) if file.exists() else None


def keep_job(project_path: Path, job: Job, here: Here) -> None:
    with written_whole(_file(project_path, job)) as partial:
        partial.write_text(here.model_dump_json(), "utf-8")


def forget_job(project_path: Path, job: Job) -> None:
    _file(project_path, job).unlink(missing_ok=True)


def carry_jobs_over(project: Project, old_path: Path, keep_there: bool) -> None:
    """After the project was saved under a new name, switch on the jobs that were on under the old one."""
    for job in project.jobs.all():
        if here := job_here(old_path, job):
            keep_job(project.path, job, here)
            if not keep_there:
                forget_job(old_path, job)


def waiting_for_acceptance(project: Project, lessons: Lessons) -> str:
    """A sentence on the lessons and jobs that do nothing on this computer yet, if there are any."""
    unaccepted = [each for each in project.lessons.all() if not each.retired and not lessons.is_accepted(each)]
    switched_off = [job for job in project.jobs.all() if not job_here(project.path, job)]
    waiting = {}
    if unaccepted:
        waiting["Project > Lessons"] = counted(len(unaccepted), "lesson")
    if switched_off:
        waiting["Project > Jobs"] = counted(len(switched_off), "job")
    if not waiting:
        return ""
    return f"This project has {listed(waiting.values())} that will do nothing until you agree, in {listed(waiting)}."
