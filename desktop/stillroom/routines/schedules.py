"""Saved jobs: running one, and running them on time or on a new file while the project is open."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from stillroom.core.diagnostics import note_unexpected
from stillroom.core.errors import BadInput, Busy, StillroomError
from stillroom.core.record import Record
from stillroom.core.wording import find_name, quoted
from stillroom.data.lessons import Lessons
from stillroom.project.project import Project
from stillroom.project.records import Job
from stillroom.routines.acceptance import Here, forget_job, job_here, keep_job
from stillroom.routines.running import JobRunner, Parked
from stillroom.tables.reading.formats import is_table_file

WATCH_SECONDS = 2.0
SETTLE_SECONDS = 2.0
RUNS_ON: dict[str, Callable[[date], bool]] = {
    "day": lambda day: True,
    "weekday": lambda day: day.weekday() < 5,
    "week": lambda day: day.weekday() == 0,
    "month": lambda day: day.day == 1,
}


class Ran(Record):
    status: Literal["done", "parked", "failed"]
    files: list[str] = []
    message: str = ""


def next_due(job: Job, after: float) -> float:
    """The job's first time after that moment, both in seconds since 1970. A day has one such time at most.

    A time that comes twice as the clocks go back counts the first time. One that they skip comes an hour later.
    """
    hour, minute = map(int, job.at.split(":"))
    day = date.fromtimestamp(after)
    while True:
        due = datetime(day.year, day.month, day.day, hour, minute).timestamp()
        if due > after and RUNS_ON[job.every](day):
            return due
        day += timedelta(days=1)


def _stamp(path: Path) -> str:
    about = path.stat()
    return f"{path.name} {about.st_size} {about.st_mtime_ns}"


def _tables_at(source: Path) -> list[Path]:
    """List the table files in a folder, oldest first. A source that is one file gives that file."""
    if source.is_dir():
        files = [path for path in source.iterdir() if path.is_file() and is_table_file(path)]
    elif source.exists():
        files = [source]
    else:
        files = []
    return sorted(files, key=lambda path: path.stat().st_mtime)


async def _settled(file: Path) -> str:
    """Waits while the file is still being copied, and returns its stamp."""
    while True:
        before = _stamp(file)
        await asyncio.sleep(SETTLE_SECONDS)
        if _stamp(file) == before:
            return before


class Schedules:
    def __init__(self, project: Project, lessons: Lessons, runner: JobRunner) -> None:
        self._project = project
        self._lessons = lessons
        self._runner = runner
        self._scheduler: Any = None
        self._running: dict[int, Any] = {}
        self._tell: Callable[[str], Any] = lambda text: None

    def here(self, job: Job) -> Here | None:
        return job_here(self._project.path, job)

    def named(self, name: str) -> Job:
        jobs = {job.name: job for job in self._project.jobs.all()}
        return jobs[find_name(name, list(jobs), "job")]

    def save(self, job: Job, source: Path, out: Path) -> Job:
        """Store the job, replacing one of its name, and switch it on. Files already there do not count as new."""
        source = source.resolve()
        out = out.resolve()
        if not job.name.strip() or not source.exists() or not out.is_dir() or out == source:
            raise BadInput("A job needs a name, a file or folder to read, and another folder to write to.")
        job = job.changed(table=self._project.dataset(job.table).name)
        with self._project.transaction():
            for old in (old for old in self._project.jobs.all() if old.name == job.name or old.id == job.id):
                self.delete(old)
            job = self._project.jobs.add(job)
        keep_job(
            self._project.path,
            job,
            Here(source=source, out=out, last_run=time.time(), seen=list(map(_stamp, _tables_at(source)))),
        )
        self._plan()
        return job

    def switch_off(self, job: Job) -> None:
        forget_job(self._project.path, job)
        self._plan()

    def delete(self, job: Job) -> None:
        self.switch_off(job)
        self._project.jobs.remove(job)

    def start(self, tell: Callable[[str], Any]) -> None:
        """`tell` hears of a job that parked, failed or left something out of date. Call it on the event loop."""
        # However many times were missed in sleep, a job runs once.
        defaults = {"coalesce": True, "misfire_grace_time": None, "max_instances": 1}
        self._tell = tell
        self._scheduler = AsyncIOScheduler(job_defaults=defaults, event_loop=asyncio.get_running_loop())
        self._scheduler.start()
        self._plan()

    def _plan(self) -> None:
        if not (scheduler := self._scheduler):
            return
        scheduler.remove_all_jobs()
        scheduler.add_job(self._lessons.refresh, "cron", hour=3)
        jobs = [job for job in self._project.jobs.all() if self.here(job)]
        if jobs:  # A timer stands still while the computer sleeps, so the clock is looked at often.
            scheduler.add_job(self._look, "interval", seconds=WATCH_SECONDS)

    async def _look(self) -> None:
        for job in (job for job in self._project.jobs.all() if job.id not in self._running):
            with suppress(OSError):  # Such as a drive that is away.
                if here := self.here(job):
                    self._start_if_due(job, here)

    def _start_if_due(self, job: Job, here: Here) -> None:
        file = None
        if job.every == "new file":
            file = next((path for path in _tables_at(here.source) if _stamp(path) not in here.seen), None)
            is_due = file is not None
        else:
            is_due = next_due(job, here.last_run) <= time.time()
        if is_due:
            self._running[job.id] = asyncio.ensure_future(self._run_and_tell(job, file))

    async def _run_and_tell(self, job: Job, file: Path | None) -> None:
        if (ran := await self.run(job, file)).message:
            ending = "is done" if ran.status == "done" else ran.status
            self._tell(f"The job {quoted(job.name)} {ending}. {ran.message}")

    async def run(self, job: Job, file: Path | None = None) -> Ran:
        if not (here := self.here(job)):
            raise BadInput(
                f"The job {quoted(job.name)} is not switched on for this computer. Open it in Project > Jobs."
            )
        if self._running.setdefault(job.id, asyncio.current_task()) is not asyncio.current_task():
            raise Busy(f"The job {quoted(job.name)} is still running.")
        seen = here.seen
        try:
            if not file:
                tables = _tables_at(here.source)
                if not tables:
                    raise StillroomError(f"There is no table in {here.source.name}.")
                file = tables[-1]
            stamp = await _settled(file)
            seen = [*(set(seen) & set(map(_stamp, _tables_at(here.source)))), stamp]
            written, failed = await self._runner.run(job, file, here.out)
            ran = Ran(status="done", files=list(map(str, written)), message=" ".join(each.sentence for each in failed))
        except (StillroomError, OSError) as error:
            ran = Ran(
                status="parked" if isinstance(error, Parked) else "failed",
                message=getattr(error, "strerror", None) or str(error),
            )
        except Exception as error:  # It would otherwise be tried again at every look, with no word.
            ran = Ran(status="failed", message=note_unexpected(error))
        finally:
            del self._running[job.id]
        if self.here(job):
            keep_job(self._project.path, job, here.changed(last_run=time.time(), seen=seen))
            with self._project.transaction():
                self._project.jobs.update(
                    job.id, outcome=f"{datetime.now():%Y-%m-%d %H:%M}: {ran.status}. {ran.message}".strip()
                )
                self._project.log(f"The job {job.name}: {ran.status}")
        return ran

    async def close(self) -> None:
        if self._scheduler:
            self._scheduler.shutdown(wait=False)
            self._scheduler = None
        tasks = [task for task in self._running.values() if task is not asyncio.current_task()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
