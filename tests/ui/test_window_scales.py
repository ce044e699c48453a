"""From a reliability result to a scale's score, in the real window."""

import pandas as pd
import pyreadstat
from test_window_statistics import tick

from analysing import analysis
from driving import dialog, drop, press, table_shown, until
from helpers import rows_of
from stillroom.ui.data.step_dialog import StepDialog

AGREEMENT = dict(enumerate(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"], 1))


def test_a_labelled_scale_is_checked_reversed_and_scored(in_window, tmp_path):
    frame = pd.DataFrame({"calm": [5, 2, 1, 4], "glad": [4, 3, 2, 4], "tense": [1, 3, 3, 2]})
    pyreadstat.write_sav(frame, str(tmp_path / "poll.sav"), variable_value_labels=dict.fromkeys(frame, AGREEMENT))

    async def scenario(window):
        drop(window, tmp_path / "poll.sav")
        await table_shown(window, 4)
        tab = await analysis(window, "reliability", *frame)
        assert "“tense” runs against the other items" in tab.results.findings.text
        assert "runs against" not in (await tick(tab, "reversed", "tense")).text
        press(tab, "Add Scale Score…")
        opened = await dialog(window, StepDialog)
        await until(opened.apply.isEnabled)
        press(opened, "Apply")
        session = tab.analysing.session
        await until(lambda: "score" in session.version.names)
        assert [row[-1] for row in rows_of(session.workspace, session.dataset)[1:]] == [14 / 3, 8 / 3, 2, 4]

    in_window(scenario)
