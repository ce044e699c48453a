"""SPSS, Stata and SAS files: labels, codes, order, missing values, dates and digits, from the file to an answer."""

from datetime import date, datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from helpers import rows_of
from stillroom.core.errors import BadInput
from stillroom.core.progress import Progress
from stillroom.core.views import PivotView, ViewValue
from stillroom.sharing.choices import Sharing
from stillroom.tables import steps
from stillroom.tables.reading.value_labels import understand
from stillroom.workspace import Workspace

POINTS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
AGREEMENT = dict(enumerate(POINTS, 1)) | {8: "Don't know", 9: "Refused"}
REGIONS = {1: "South", 2: "North", 3: "East"}
ANSWERS = {"id": [1, 2, 3, 4, 5, 6, 7], "view": [5, 4, 1, 8, 9, 2, 4], "region": [1, 1, 2, 2, 3, 3, 2]}


@pytest.fixture
def spss(tmp_path):
    def writing(columns, labels=None, name="poll.sav", **more):
        pyreadstat.write_sav(pd.DataFrame(columns), str(tmp_path / name), variable_value_labels=labels, **more)
        return tmp_path / name

    return writing


@pytest.fixture
def poll(workspace, spss):
    path = spss(ANSWERS, {"view": AGREEMENT, "region": REGIONS}, missing_ranges={"view": [9]})
    return workspace.imports.add([path])[0]


def cells(workspace, dataset):
    return {name: values for name, *values in zip(*rows_of(workspace, dataset), strict=True)}


def result(workspace, line):
    return workspace.questions.run(line).outcome.rows


def notes(workspace, dataset):
    return " ".join(workspace.imports.source(workspace.dataset(dataset.name)).receipt.notes)


def test_a_scale_shows_its_labels_and_counts_by_its_codes(workspace, poll):
    shown = ["Strongly agree", "Agree", "Strongly disagree", "Don't know", None, "Disagree", "Agree"]
    assert cells(workspace, poll)["view"] == shown
    assert "“Refused” in “view” (1 cell)" in notes(workspace, poll)
    reply = workspace.questions.run("show avg(view), median(view), min(view), max(view)")
    assert reply.outcome.rows == [[3.2, 4, "Strongly disagree", "Strongly agree"]]
    told = reply.model_dump_json()
    assert "from 1 for “Strongly disagree” to 5 for “Strongly agree”" in told
    assert "1 poll whose “view” is no point of its scale" in told


@pytest.mark.parametrize(
    ("condition", "count"),
    [
        ("view >= 'Agree'", 3),
        ("view >= 'Neutral'", 3),
        ("view > 3", 3),
        ("view > '3'", 3),
        ("view in (1, 2)", 2),
        ("view between 2 and 4", 3),
        ("view = 'Don''t know'", 1),
        ("region = 2", 3),
    ],
)
def test_values_are_picked_by_label_or_by_code(workspace, poll, condition, count):
    assert result(workspace, f"show count() where {condition}") == [[count]]


def test_answers_and_pivots_keep_the_order_of_the_codes(workspace, poll):
    in_order = ["Strongly disagree", "Disagree", "Agree", "Strongly agree", "Don't know", None]
    assert [row[0] for row in result(workspace, "show count() by view")] == in_order
    assert result(workspace, "list id top 1 by view")[0][0] == 1
    view = PivotView(table="poll", rows=["region"], values=[ViewValue(line="avg(view)")])
    assert workspace.views.run(view).grid.rows[:3] == [["South", 4.5], ["North", 2.5], ["East", 2]]


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("Average view", [[3.2]]),
        ("What is the mean view for South?", [[4.5]]),
        ("How many have a view of at least 4?", [[3]]),
        ("Which region has the highest average view?", [["South", 4.5]]),
    ],
)
def test_a_scale_is_asked_about(workspace, poll, question, rows):
    assert workspace.questions.ask(question).reply.outcome.rows == rows


def test_a_labelled_category_is_never_added_or_averaged(workspace, poll):
    offered = {field.title: [each.title for each in field.summaries] for field in workspace.views.fields("poll")}
    assert ("Average" in offered["view"], "Total" in offered["view"]) == (True, False)
    assert not {"Average", "Total"} & set(offered["region"])
    assert workspace.questions.ask("Average region").reply.status != "answered"
    with pytest.raises(BadInput, match="needs a number"):
        workspace.questions.run("show avg(region)")
    workspace.catalogues.correct_column("poll", "region", is_a_scale=True)
    assert result(workspace, "show avg(region)") == [[2]]
    with pytest.raises(BadInput, match="no labels with codes"):
        workspace.catalogues.correct_column("poll", "id", is_a_scale=True)


ZERO_TO_TEN = list(range(11))
ENDS = {0: "Not at all", 10: "Completely"}


@pytest.mark.parametrize(
    ("labels", "values", "no_answers"),
    [
        ({89: "89 or older"}, [18, 40, 89], set()),
        ({99: "99 or older"}, [18, 19, 20, 99], set()),
        ({89: "89 OR OLDER", 98: "DK", 99: "NA"}, [18, 40, 89, 98, 99], {98, 99}),
        ({0: "None", 8: "Eight or more"}, [0, 1, 2, 3, 8], set()),
        ({0: "None", 1: "One", 2: "Two", 3: "Three or more"}, [0, 1, 2, 3], set()),
        ({88: "None", 77: "Don't know/Not sure"}, [1, 2, 3, 4, 30, 77, 88], {77, 88}),
        ({-1: "[-1] keine Angabe", -2: "[-2] trifft nicht zu"}, [-2, -1, 900, 1500], {-1, -2}),
        (ENDS | {88: "Ne vem"}, [*ZERO_TO_TEN, 88], {88}),
        (ENDS, [*ZERO_TO_TEN, 99], {99}),
        (ENDS | {n: str(n) for n in range(1, 10)}, ZERO_TO_TEN, set()),
        (ENDS | {5: "Not sure"}, ZERO_TO_TEN, set()),
        (ENDS, [0, 10], set()),
        ({1: "Low", 9: "High"}, [1, 2, 3, 9], set()),
        ({1: "Left", 5: "Right"}, [1, 2, 3, 4, 5, 9], {9}),
        ({1: "Bad", 3: "Fair", 5: "Good"}, [1, 2, 3, 4, 5], set()),
        ({-3: "Cold", 3: "Hot"}, [-3, -2, 0, 1, 3], set()),
    ],
)
def test_a_partly_labelled_number_stays_a_number(labels, values, no_answers):
    found = understand(labels, values, "unknown")
    assert (found.shown, found.no_answers) == ({}, no_answers)


@pytest.mark.parametrize(
    ("labels", "measure", "is_a_scale", "codes"),
    [
        (REGIONS, "nominal", False, [1, 2, 3]),
        (REGIONS, "unknown", False, [1, 2, 3]),
        ({1: "Male", 2: "Female"}, "scale", False, [1, 2]),
        ({1: "18-24", 2: "25-34", 3: "35+"}, "ordinal", False, [1, 2, 3]),
        ({1: "Bronze", 2: "Silver", 3: "Gold"}, "ordinal", True, [1, 2, 3]),
        (AGREEMENT, "nominal", True, [1, 2, 3, 4, 5]),
        ({1: "sehr gut", 2: "gut", 3: "schlecht", 4: "Weiß nicht"}, "unknown", True, [1, 2, 3]),
        ({1: "Jó", 2: "Közepes", 3: "Rossz", 8: "Nem tudja", 9: "Nem válaszol"}, "scale", True, [1, 2, 3]),
        ({-1: "Against", 0: "Between", 1: "For"}, "ordinal", True, [-1, 0, 1]),
        ({1: "Agree", 2: "Not sure", 3: "Disagree"}, "ordinal", True, [1, 2, 3]),
        ({0: "Unticked", 1: "Don't know"}, "nominal", False, [0, 1]),
        ({1: "Refused", 2: "Skipped"}, "nominal", False, []),
    ],
)
def test_labels_make_a_scale_or_a_category(labels, measure, is_a_scale, codes):
    coding = understand(labels, list(labels), measure).coding
    assert (coding.levels, coding.is_a_scale, [*coding.codes.values()]) == ([*labels.values()], is_a_scale, codes)


def test_every_cell_is_kept_or_accounted_for(workspace, spss):
    columns = {
        "age": [30, 89, 99, 41],
        "pay": [100.5, -9, -7, 300],
        "site": [1, 2, 3, 7],
        "sex": ["m", "f", "x", "?"],
        "member": [1, 2, 2, 1],
    }
    labels = {
        "age": {89: "89 or older", 99: "No answer"},
        "site": {1: "Farm", 2: "Mill", 3: "Mill"},
        "sex": {"m": "Male", "f": "Female"},
        "member": {1: "Yes", 2: "No"},
    }
    path = spss(columns, labels, missing_ranges={"pay": [{"lo": -9, "hi": -1}], "sex": ["?"]})
    (dataset,) = workspace.imports.add([path])
    read = {
        "age": [30, 89, None, 41],
        "pay": [100.5, None, None, 300],
        "site": ["Farm", "Mill (2)", "Mill (3)", "7"],
        "sex": ["Male", "Female", "x", None],
        "member": [True, False, False, True],
    }
    assert cells(workspace, dataset) == read
    assert "“-9” and “-7” in “pay” (2 cells)" in notes(workspace, dataset)
    assert "no answer, so they count as missing: “No answer” in “age” (1 cell)" in notes(workspace, dataset)
    assert result(workspace, "show count() where age = '89 or older'") == [[1]]
    before = workspace.project.current(dataset).columns
    dataset = workspace.imports.accept(
        workspace.imports.reread(dataset, workspace.imports.source(dataset).receipt.options)
    )
    assert (cells(workspace, dataset), workspace.project.current(dataset).columns) == (read, before)


def test_statas_missing_letters_are_missing_even_in_the_only_column(workspace, tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"hours": [10, "a", 20, "b"]}),
        str(tmp_path / "t.dta"),
        missing_user_values={"hours": ["a", "b"]},
        variable_value_labels={"hours": {"a": "On leave"}},
    )
    (dataset,) = workspace.imports.add([tmp_path / "t.dta"])
    assert cells(workspace, dataset) == {"hours": [10, None, 20, None]}
    assert "“On leave” and “.b” in “hours” (2 cells)" in notes(workspace, dataset)


def test_stata_floats_keep_their_digits(workspace, tmp_path):
    columns = {"whole": [12345678, 16777216, 123456792], "part": [0.1, 1234567.5, 3.1415927]}
    frame = pd.DataFrame(columns, dtype=np.float32).assign(wide=[0.1 + 0.2, 123456789012.5, 1e-7])
    frame.to_stata(tmp_path / "t.dta", write_index=False)
    (dataset,) = workspace.imports.add([tmp_path / "t.dta"])
    assert cells(workspace, dataset) == columns | {"wide": [0.1 + 0.2, 123456789012.5, 1e-7]}


@pytest.mark.parametrize(
    ("suffix", "shown_as", "number", "meant"),
    [
        ("dta", "%tm", 731, date(2020, 12, 1)),
        ("dta", "%-tmMon_CCYY", -1, date(1959, 12, 1)),
        ("dta", "%tq", 245, date(2021, 4, 1)),
        ("dta", "%th", 121, date(2020, 7, 1)),
        ("dta", "%tw", 3171, date(2020, 12, 23)),
        ("dta", "%ty", 2020, date(2020, 1, 1)),
        ("dta", "%tdnn/dd/CCYY", 21915, date(2020, 1, 1)),
        ("dta", "%tc", 1893501000000, datetime(2020, 1, 1, 12, 30)),
        ("dta", "%9.0g", 731, 731),
        ("sav", "QYR8", 13797216000, date(2020, 1, 1)),
        ("sav", "DATETIME20", 13797216060, datetime(2020, 1, 1, 0, 1)),
        ("sav", "ADATE10", 13797216000, date(2020, 1, 1)),
        ("sav", "DTIME11", 45_000, 45_000),
        ("sav", "DTIME11", -90, -90),
        ("xpt", "MONYY7.", 21915, date(2020, 1, 1)),
    ],
)
def test_counts_of_periods_arrive_as_dates(workspace, tmp_path, suffix, shown_as, number, meant):
    save = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}[suffix]
    path = tmp_path / f"t.{suffix}"
    save(pd.DataFrame({"t": [number, None], "n": [1, 2]}), str(path), variable_format={"t": shown_as})
    assert cells(workspace, workspace.imports.add([path])[0])["t"] == [meant, None]


def test_labels_follow_the_steps(workspace, poll, write):
    (people,) = workspace.imports.add([write("id,view\n1,a\n2,b\n3,c\n", "people.csv")])
    for step in (
        steps.Replace(column="view", old="Strongly agree", new="Fully"),
        steps.Filter(condition="id < 7"),
        steps.Rename(column="region", name="area"),
    ):
        poll = workspace.tables.add_step(poll, step)
    assert result(workspace, "show avg(view) from poll by area") == [["South", 4.5], ["North", 1], ["East", 2]]
    workspace.tables.add_step(people, steps.Join(other=poll.version, keys=[("id", "id")]))
    assert result(workspace, "show avg(view_2), max(view_2) from people") == [[pytest.approx(10 / 3), "Fully"]]


def test_a_battery_of_questions_is_still_a_scale_when_unpivoted(workspace, spss):
    (dataset,) = workspace.imports.add([spss({"a": [1, 2], "b": [5, 8]}, {"a": AGREEMENT, "b": AGREEMENT})])
    workspace.tables.add_step(dataset, steps.Unpivot(columns=["a", "b"]))
    assert result(workspace, "show avg(value) by name") == [["a", 1.5], ["b", 5]]


@pytest.mark.parametrize("way", ["step", "file"])
@pytest.mark.parametrize(
    ("labels", "average"),
    [
        (AGREEMENT, 22 / 7),
        (dict(enumerate(reversed(POINTS), 1)), 22 / 7),
        (AGREEMENT | {5: "Agree very much"}, 22 / 7),
        ({1: "Disagree", 5: "Agree a lot", 3: "Agree"}, None),
    ],
)
def test_appended_rows_with_other_labels(workspace, poll, spss, way, labels, average):
    later = spss({"id": [8, 9], "view": [1, 5], "region": [1, 1]}, {"view": labels, "region": REGIONS}, "later.sav")
    if way == "file":
        workspace.refreshing.replace(later, append=True)
        assert ("labels the values of “view” in another way" in notes(workspace, poll)) == (labels != AGREEMENT)
    else:
        workspace.tables.add_step(poll, steps.Append(other=workspace.imports.add([later])[0].version))
    assert cells(workspace, poll)["view"][-2:] == [labels[1], labels[5]]
    if average:
        assert result(workspace, "show avg(view) from poll") == [[pytest.approx(average)]]
    else:
        with pytest.raises(BadInput, match="needs a number"):
            workspace.questions.run("show avg(view) from poll")


def test_next_months_file_brings_its_own_labels(workspace, poll, spss):
    labels = {"view": {1: "Poor", 2: "Fair", 3: "Good", 7: "No opinion"}, "region": REGIONS}
    workspace.refreshing.replace(spss({"id": [1, 2, 3], "view": [3, 2, 7], "region": [1, 1, 2]}, labels, "next.sav"))
    assert result(workspace, "show avg(view), min(view)") == [[2.5, "Fair"]]


@pytest.mark.parametrize("with_rows", [True, False])
async def test_labels_go_along_only_with_the_rows_that_have_them(workspace, poll, tmp_path, with_rows):
    choices = Sharing(rows=with_rows, columns={"poll": {"region": "drop"}})
    path, _ = workspace.sharing.share(tmp_path / "copy", choices, Progress())
    copy = Workspace(path)
    try:
        stored = repr((copy.project.sources.all(), copy.project.versions.all(), copy.catalogues.current()))
        found = {label for label in ("Strongly agree", "Neutral", "Refused", "South") if label in stored}
        assert found == ({"Strongly agree"} if with_rows else set())
        assert not with_rows or result(copy, "show avg(view)") == [[3.2]]
    finally:
        await copy.close()


def test_a_scale_in_plain_text_has_its_order(workspace, write):
    workspace.imports.add([write("view\nAgree\nDon't know\nStrongly disagree\nTend to agree\nStrongly agree\n")])
    assert result(workspace, "show count(if view >= 'Agree'), max(view)") == [[3, "Strongly agree"]]
