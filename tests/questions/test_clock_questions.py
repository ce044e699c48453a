"""Questions and lines about durations and times of day."""

import pytest

from stillroom.charts.scales import numbers
from stillroom.cli.replies import reply_as_json
from stillroom.core.catalogue import Format
from stillroom.core.errors import BadInput
from stillroom.explore.filtering import between, typed_duration
from stillroom.export.number_formats import Column
from stillroom.queries.parsing import parse
from stillroom.queries.resolving import resolve
from stillroom.questions.check.checking import check
from stillroom.questions.exact.reader import read_exactly
from stillroom.questions.spans.finding import spans_in
from stillroom.questions.spans.lexicon import Lexicon
from stillroom.tables.profile import column_type
from stillroom.tables.view import Pages
from stillroom.workspace import Workspace

JOBS = """Job,Date,Machine,Start Time,End Time,Downtime,Pace,Cost
J1,2024-01-05,Lathe,9:30 PM,05:30,104:30:00,4:10,$100
J2,2024-01-06,Lathe,5:00 PM,18:00,9:00:00,5:21,$200
J3,2024-02-07,Press,5:45 PM,17:40,1:15:00,6:02,$300
J4,2024-02-08,Press,8:00 AM,09:00,0:45:00,4:55,$555
"""
HOUR = 3600


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clocks")
    (folder / "jobs.csv").write_text(JOBS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STILLROOM_HOME", str(folder / "home"))
        workspace = Workspace(folder / "jobs.stillroom", create=True)
        workspace.add([folder / "jobs.csv"])
        yield workspace
        workspace.close_files()


def read(workspace, question):
    """The rows of the likeliest reading, or None unless it places every word."""
    runner = workspace.questions.runner()
    lexicon = Lexicon(runner.catalogue, runner.values_of)
    readings = read_exactly(spans_in(question, lexicon, link=False), runner.catalogue)
    return runner.run(readings[0].statement).rows if readings and not readings[0].unplaced else None


ANSWERS = {
    "What is the longest downtime?": [[104.5 * HOUR]],
    "total downtime": [[115.5 * HOUR]],
    "average downtime by machine": [["Lathe", 56.75 * HOUR], ["Press", HOUR]],
    "which job took the longest": [["J1", 104.5 * HOUR]],
    "how many jobs had downtime over 2 hours": [[2]],
    "how many jobs over 60 minutes": [[3]],
    "how many jobs had downtime under 1 hour 10 minutes": [[1]],
    "how many jobs had a pace under 5:00": [[2]],
    "how many jobs had downtime over 2": None,
    "machines with total downtime over 110 hours": [["Lathe", 113.5 * HOUR]],
    "total downtime in hours": [[115.5]],
    "cost per hour of downtime": [[10]],
    "how many jobs started after 17:00": [[2]],
    "how many jobs ended before 9:30 am": [[2]],
    "total cost between 17:00 and 17:30": [[200]],
    "jobs by hour": [[8, 1], [17, 2], [21, 1]],
    "total cost by start time": [[8, 555], [17, 500], [21, 100]],
    "latest end time": [[18 * HOUR]],
    "total minutes from start time to end time": [[480 + 60 - 5 + 60]],
    "total start time": None,
}


@pytest.mark.parametrize("question", ANSWERS)
def test_a_question(jobs, question):
    rows = read(jobs, question)
    assert (rows and sorted(rows)) == ANSWERS[question]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("show max(Downtime)", "The longest downtime is 104:30:00."),
        ('show min("Start Time")', "The earliest start time is 08:00."),
        ("show count() where Downtime > '2 hours'", "There are 2 jobs where downtime is more than 2:00:00."),
        ("show count() by bands(Downtime, '1:00')", "1:00:00 and over"),
    ],
)
def test_an_answer_is_worded_as_a_clock_shows_it(jobs, line, said):
    assert said in jobs.questions.run(line).text


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('show sum("Start Time")', "do not add up"),
        ("show sum(Cost) / sum(Downtime)", "in which unit"),
        ("show sum(Cost * Downtime)", "in which unit"),
        ("list Job where \"Start Time\" > '25:00'", "not a time of day"),
    ],
)
def test_a_line_that_would_mislead_is_refused(jobs, line, problem):
    with pytest.raises(BadInput, match=problem):
        resolve(parse(line), jobs.catalogues.current())


def test_a_result_keeps_its_types_when_it_is_saved_and_in_json(jobs):
    reply = jobs.questions.run('show min("Start Time"), sum(Downtime)')
    saved = Pages(jobs.questions.written(reply.outcome)).read(0, 1)
    assert [column_type(field.type) for field in saved.schema] == ["time", "duration"]
    assert reply_as_json(reply)["rows"] == [["08:00", 115.5 * HOUR]]


def test_billed_hours_earn_their_rate_by_the_hour(workspace, write):
    workspace.add([write("Employee,Billable Hours,Hourly Rate\nAna,7:30,80\nBo,2:15,100\n", "timesheet.csv")])
    assert workspace.questions.run("show revenue").outcome.rows == [[825]]


def test_an_axis_and_a_worksheet_count_in_hours():
    duration = Format(style="duration")
    ticks = numbers([0, 5.5 * HOUR], duration, from_zero=True).ticks(4)
    assert [text for _, text in ticks] == ["0:00:00", "2:00:00", "4:00:00"]
    assert Column([36 * HOUR], duration).held(36 * HOUR) == (1.5, "[h]:mm:ss")


@pytest.mark.parametrize(("bound", "passes"), [("'2:00:00'", True), ("7200", True), ("2", False), ("120", False)])
def test_another_reader_s_bound_is_held_to_the_question_s_unit(jobs, bound, passes):
    runner = jobs.questions.runner()
    question = spans_in(
        "how many jobs had downtime over 2 hours", Lexicon(runner.catalogue, runner.values_of), link=False
    )
    line = resolve(parse(f"show count() where Downtime > {bound}"), runner.catalogue)
    assert (not check(line, question, runner.catalogue).unplaced) == passes


def test_a_range_in_explore_is_typed_as_durations(jobs):
    condition = between("Downtime", typed_duration("60 min"), typed_duration("10:00"))
    assert jobs.questions.run(f"show count() where {condition}").outcome.rows == [[2]]
    with pytest.raises(BadInput, match="lies after"):
        between("Downtime", typed_duration("10:00"), typed_duration("9:00"))


def test_a_statistic_names_the_seconds_that_it_shows(jobs):
    assert "“Downtime in seconds” averages 103,950" in jobs.questions.run("test summary: list Downtime").text
