"""Saved jobs, run on time or on a new file."""

import shutil
import time
from datetime import datetime

import pandas as pd
import pytest

import make_fixture
from driving import until
from helpers import rows_of
from places import FORMAT_1
from stillroom.project.records import Job
from stillroom.routines.acceptance import keep_job
from stillroom.routines.schedules import next_due
from stillroom.workspace import Workspace


@pytest.fixture
async def watching(tmp_path, monkeypatch):
    monkeypatch.setattr("stillroom.routines.schedules.WATCH_SECONDS", 0.1)
    monkeypatch.setattr("stillroom.routines.schedules.SETTLE_SECONDS", 0.3)
    opened = Workspace(shutil.copy(FORMAT_1, tmp_path / "p.stillroom"))
    for name in ("in", "out"):
        (tmp_path / name).mkdir()
    opened.schedules.start(print)
    yield opened
    await opened.close()


async def test_a_file_in_a_watched_folder_is_scored_and_reported(watching, tmp_path):
    def outcome():
        return watching.schedules.named("New").outcome

    watching.schedules.save(
        Job(name="New", table="orders", scores=True, report=".html"), tmp_path / "in", tmp_path / "out"
    )
    with (tmp_path / "in" / "may.csv").open("w") as file:  # It is still being copied when it is first seen.
        print("id,zone,amount,late\n1,N,7000,no", file=file, flush=True)
        await until(lambda: watching.schedules._running)
        print("2,N,777,no\n3,S,12,yes", file=file)
    assert "done" in await until(outcome)
    scored, report = sorted((tmp_path / "out").iterdir())
    assert pd.read_csv(scored).prediction.notna().sum() == 3 and "7,777" in report.read_text("utf-8")

    (tmp_path / "in" / "june.csv").write_text("id,zone,late\n1,N,no\n")
    await until(lambda: "parked" in outcome())
    assert len(rows_of(watching, watching.dataset())) == 4


async def test_a_job_that_breaks_unexpectedly_says_so_and_leaves_the_file(watching, tmp_path, monkeypatch):
    async def breaking(*_):
        raise ZeroDivisionError

    monkeypatch.setattr("stillroom.routines.running.JobRunner.run", breaking)
    job = watching.schedules.save(Job(name="New", table="orders"), tmp_path / "in", tmp_path / "out")
    make_fixture.write_table(tmp_path / "in" / "a.csv")
    assert "failed. Something unexpected" in await until(lambda: watching.schedules.named("New").outcome)
    assert len(watching.schedules.here(job).seen) == 1


async def test_after_a_long_sleep_a_job_runs_once(watching, tmp_path, monkeypatch):
    looks = []

    def noting_each_look(job, after):
        looks.append(after)
        return next_due(job, after)

    monkeypatch.setattr("stillroom.routines.schedules.next_due", noting_each_look)
    schedules, source = watching.schedules, make_fixture.write_table(tmp_path / "in" / "a.csv")
    job = schedules.save(Job(name="Daily", table="orders", every="day", report=""), source, tmp_path / "out")
    here = schedules.here(job)
    keep_job(watching.project.path, job, here.changed(last_run=here.last_run - 9 * 86_400))
    await until(lambda: schedules.named("Daily").outcome)
    # A running job is not looked at, so a second run would be over by the second look from now.
    looks.clear()
    await until(lambda: len(looks) >= 2)
    assert [entry.what for entry in watching.project.history.all()].count("The job Daily: done") == 1


async def test_a_job_stays_on_after_save_as(watching, tmp_path):
    schedules, source = watching.schedules, make_fixture.write_table(tmp_path / "in" / "a.csv")
    job = schedules.save(Job(name="Daily", table="orders", every="day", report=""), source, tmp_path / "out")
    here = schedules.here(job)
    watching.save_as(tmp_path / "renamed.stillroom")
    assert (schedules.here(job), schedules.here(schedules.named("Monthly"))) == (here, None)
    assert (await schedules.run(job)).status == "done"


@pytest.fixture
def in_berlin():
    if not hasattr(time, "tzset"):
        pytest.skip("The time zone cannot be changed here.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("every", "last_run", "due"),
    [
        ("day", "2026-10-24 02:31+02:00", "2026-10-25 02:30+02:00"),  # The clocks go back.
        ("day", "2026-10-25 02:31+02:00", "2026-10-26 02:30+01:00"),
        ("day", "2026-10-25 02:10+01:00", "2026-10-26 02:30+01:00"),
        ("day", "2026-03-28 02:31+01:00", "2026-03-29 03:30+02:00"),  # They go forward.
        ("day", "2026-03-29 03:31+02:00", "2026-03-30 02:30+02:00"),
        ("weekday", "2026-10-23 02:31+02:00", "2026-10-26 02:30+01:00"),
        ("week", "2026-10-26 02:30+01:00", "2026-11-02 02:30+01:00"),
        ("month", "2026-12-01 02:31+01:00", "2027-01-01 02:30+01:00"),
    ],
)
def test_a_job_is_due_once_on_each_of_its_days(in_berlin, every, last_run, due):
    job = Job(name="Nightly", table="orders", every=every, at="02:30")
    assert next_due(job, datetime.fromisoformat(last_run).timestamp()) == datetime.fromisoformat(due).timestamp()
