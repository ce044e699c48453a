"""What holds for every analysis, from a project's table to its tables in APA style."""

import json

import pytest

from stillroom.core.apa import cell_texts
from stillroom.core.chats import Reply
from stillroom.core.errors import BadInput
from stillroom.statistics.forms import FORMS
from surveying import study_of, survey

ROWS = 200


@pytest.fixture
def surveyed(workspace, write):
    workspace.add([write(survey(ROWS), "survey.csv")])
    return workspace


@pytest.mark.parametrize("analysis", FORMS)
def test_an_analysis_counts_its_rows_takes_or_declines_a_weight_and_refuses_unknown_names(surveyed, analysis):
    form = FORMS[analysis]
    study = study_of(surveyed, analysis, weight="")
    plain, weighted = (surveyed.statistics.run(each) for each in (study, study.changed(weight="pull")))
    for reply in (plain, weighted):
        findings = reply.outcome.findings
        assert findings.used + findings.left_out == ROWS
        assert Reply.model_validate_json(reply.model_dump_json()).outcome.findings == findings
        json.dumps(findings.model_dump(), allow_nan=False)
        for table in (findings.headline, *findings.tables):
            assert {len(row) for row in (table.kinds, *cell_texts(table))} == {len(table.columns)}
    is_unchanged = weighted.outcome.findings.tables == plain.outcome.findings.tables
    assert is_unchanged == ("cannot take the weight" in weighted.text) == (not form.takes_weights)
    for setting in (setting for setting in form.settings if setting.of):
        with pytest.raises(BadInput):
            surveyed.statistics.run(study_of(surveyed, analysis, {setting.name: "nonesuch"}))
