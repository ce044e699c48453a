import numpy as np
import pandas as pd
import pytest

from holding import holds

PSEUDONYMS = {"pay": {"employee": "pseudonymise"}}


def asked(workspace, table, analysis, options=None, where="", **slots):
    study = workspace.statistics.study(analysis, table, {slot: [text] for slot, text in slots.items()}, options, where)
    reply = workspace.statistics.run(study)
    workspace.chats.record(workspace.chats.open().id, "An analysis", reply)
    return study


def findings_in(workspace):
    replies = [message.reply for message in workspace.project.messages.all() if message.reply]
    return [reply.outcome.findings for reply in replies]


@pytest.fixture
def survey(workspace, write):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"site": ["Harbour", "Meadow"] * 40, "faith": ["Zoran"] * 2 + ["Usual"] * 78})
    workspace.add([write(frame.assign(stress=random.normal(50, 9, 80), sleep=random.normal(7, 1, 80)), "survey.csv")])
    return workspace


def test_without_rows_only_findings_of_large_groups_go_along(survey, shared):
    kept = asked(survey, "survey", "frequencies", columns="site")
    for analysis, slots in [
        ("frequencies", {"columns": "faith"}),
        ("crosstab", {"columns": "site,faith"}),
        ("descriptives", {"columns": "stress"}),  # Its minimum is one person's.
        ("correlations", {"columns": "stress,sleep"}),  # So is each point of its plot.
        ("regression", {"outcome": "stress", "columns": "faith"}),
    ]:
        survey.reports.freeze(survey.reports.pin_study(asked(survey, "survey", analysis, **slots)))
    asked(survey, "survey", "frequencies", where="stress > 65", columns="site")
    frozen = survey.reports.freeze(survey.reports.pin_study(kept))
    copy = shared(survey, rows=False)
    assert (findings_in(copy), copy.reports.tiles()) == (findings_in(survey)[:1], [frozen])
    assert not holds(copy, "Zoran")


def test_many_rows_of_few_people_are_a_small_group(payroll, shared):
    asked(payroll, "pay", "frequencies", columns="team")  # Legal has 72 rows of three people.
    assert findings_in(shared(payroll, rows=False)) == []


def test_a_condition_goes_by_pseudonyms_and_a_hidden_level_stays_behind(payroll, shared):
    reports = payroll.reports
    tile = reports.pin_study(asked(payroll, "pay", "descriptives", where="employee != 'Orla Zepo'", columns="pay"))
    named = {"references": ["employee=Kafi Zepo"]}
    reports.pin_study(asked(payroll, "pay", "regression", named, outcome="pay", columns="employee"))
    copy = shared(payroll, columns=PSEUDONYMS)
    assert [copy.reports.block_of(each).grids for each in copy.reports.tiles()] == [reports.block_of(tile).grids]
    assert findings_in(copy) == findings_in(payroll)[:1] and not holds(copy, "Zepo")


def test_a_tile_stays_behind_with_its_weight(survey, shared):
    survey.catalogues.correct_table("survey", weight="sleep")
    survey.reports.pin_study(survey.statistics.study("frequencies", "survey", {"columns": ["site"]}))
    assert shared(survey, columns={"survey": {"sleep": "drop"}}).reports.tiles() == []
