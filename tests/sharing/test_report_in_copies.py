"""What a shared copy keeps of the report, and what a removal leaves of it."""

import pandas as pd
import pytest

from holding import holds
from stillroom.core.tiles import ReportingPeriod
from stillroom.core.views import PivotView, ViewValue
from stillroom.tables import steps

PAY = PivotView(table="pay", values=[ViewValue(line="sum(pay)")])
ORLA = "Orla Zepo"
PSEUDONYMS = {"pay": {"employee": "pseudonymise"}}


def grids_of(workspace):
    return [grid.rows for block in workspace.reports.page().blocks for grid in block.grids]


def test_a_whole_copy_has_the_same_page(payroll, shared):
    reports = payroll.reports
    reports.first_dashboard("pay")
    reports.add_note(reports.add_text(f"{ORLA} joins Legal.", "News").subject, "Checked.")
    reports.choose(reports.add_slicer("pay", "employee"), [ORLA])
    reports.freeze(reports.tiles()[0])
    copy = shared(payroll)
    assert (copy.reports.tiles(), copy.reports.report()) == (reports.tiles(), reports.report())
    assert copy.reports.page().blocks == reports.page().blocks


def test_filters_and_slicers_go_by_pseudonyms(payroll, shared):
    reports = payroll.reports
    reports.pin_view(PAY.changed(rows=["team"], filters=[f"employee != '{ORLA}'"]), title=f"Without {ORLA}")
    reports.choose(reports.add_slicer("pay", "employee"), [ORLA, "Kafi Zepo"])
    wanted = grids_of(payroll)
    reports.set_title(f"For {ORLA}")
    reports.add_text("Vantor earns too little.")
    reports.pin_view(PAY.changed(filters=["employee starts 'O'"]))
    reports.freeze(reports.pin_view(PAY.changed(rows=["employee"])))
    copy = shared(payroll, columns=PSEUDONYMS)
    assert grids_of(copy) == wanted and len(copy.reports.tiles()) == 1
    assert not any(holds(copy, word) for word in ("Orla", "Kafi", "Zepo", "Vantor"))
    assert sum(line.startswith(("The tile", "The title")) for line in copy.manifest.stays_behind) == 5


def test_a_dropped_column_takes_its_tiles_and_slicer_along(payroll, shared, write):
    payroll.add([write("team,desks\nOther,3\n", "rooms.csv")])  # Its column must not stand in for the dropped one.
    reports = payroll.reports
    kept = reports.pin_view(PAY)
    reports.pin_view(PAY.changed(rows=["team"]))
    reports.choose(reports.add_slicer("pay", "team"), ["Legal"])
    reports.freeze(reports.pin_view(PAY))
    copy = shared(payroll, columns={"pay": {"team": "drop"}})
    assert (copy.reports.tiles(), copy.reports.report().slicers, holds(copy, "Legal")) == ([kept], [], False)


def test_a_slicer_loses_a_value_whose_rows_stay_behind(payroll, shared):
    payroll.reports.choose(payroll.reports.add_slicer("pay", "employee"), [ORLA, "Temu Quenby"])
    payroll.tables.add_step(payroll.dataset(), steps.Filter(condition="team = 'Legal'"))
    copy = shared(payroll)
    assert copy.reports.report().slicers[0].values == ["Temu Quenby"]
    assert not holds(copy, "Orla") and "1 chosen value of the slicer “employee”." in copy.manifest.stays_behind


def test_a_copy_without_rows_has_only_the_figures_of_large_groups(payroll, shared, write):
    payroll.add([write(pd.DataFrame({"badge_id": range(40), "hours": range(40)}), "badges.csv")])
    reports = payroll.reports
    message = payroll.chats.record(payroll.chats.open().id, "All", payroll.questions.run("show sum(pay)"))
    kept = [reports.pin(message), reports.freeze(reports.pin_view(PAY)), reports.pin_view(PAY.changed(rows=["team"]))]
    reports.freeze(reports.pin_view(PAY.changed(rows=["team"])))  # Legal has three people.
    reports.pin_view(PivotView(table="badges", values=[ViewValue(line="sum(hours)")], filters=["badge_id = 7"]))
    reports.choose(reports.add_slicer("pay", "employee"), [ORLA])
    reports.freeze(reports.pin_view(PAY))
    reports.set_period(ReportingPeriod(unit="month"))
    copy = shared(payroll, rows=False)
    answer, frozen, live = copy.reports.page().blocks
    assert copy.reports.tiles() == kept and not holds(copy, "Orla") and not holds(copy, "Legal")
    assert answer.headline.value == frozen.grids[0].rows[0][0] == message.reply.outcome.rows[0][0]
    assert "does not apply" in answer.small[0] and "no rows" in live.warning and not live.grids


def test_an_answer_of_an_earlier_table_goes_along_as_its_query(payroll, shared):
    reply = payroll.questions.run("show sum(pay) by employee")
    payroll.reports.pin(payroll.chats.record(payroll.chats.open().id, "Pay by employee", reply))
    payroll.tables.add_step(payroll.dataset(), steps.Filter(condition="team = 'Legal'"))
    copy = shared(payroll)
    assert grids_of(copy) == grids_of(payroll) and not holds(copy, "Orla")
    assert shared(payroll, chats=False).reports.tiles() == []


@pytest.mark.parametrize("removed", ["pay", "teams"])
async def test_a_removal_takes_what_read_the_table_and_undo_brings_none_of_it_back(payroll, write, removed):
    payroll.add(
        [write("team,site\nSales,Brindlow\nLegal,Harkmoor\n", "teams.csv"), write("units\n1\n2\n", "stock.csv")]
    )
    reports = payroll.reports
    secret = {"pay": ORLA, "teams": "Harkmoor"}[removed]
    units = PivotView(table="stock", values=[ViewValue(line="sum(units)")])
    kept = [reports.freeze(reports.pin_view(units)), reports.pin_view(units, f"For {secret}")]
    reports.freeze(reports.pin_view(PAY.changed(rows=["site", "employee"])))
    reports.add_note(reports.pin_view(PAY.changed(rows=["site"])).subject, "The second is the dearer.")
    reports.add_text(f"About {secret}")
    reports.set_title(secret)
    reports.choose(reports.add_slicer("pay", {"pay": "employee", "teams": "site"}[removed]), [secret])
    removal = payroll.plan_removal(payroll.dataset(removed))
    assert {"3 tiles of the report.", "1 slicer of the report."} <= set(removal.consequences())
    await payroll.remove(removal)
    reports.undo()
    assert reports.tiles() == [kept[0], kept[1].changed(title="")] and not payroll.project.notes.all()
    assert not holds(payroll, secret) and secret not in repr(reports.page())


def test_a_weighted_tile_goes_only_with_its_weight(workspace, shared, write):
    workspace.add([write(pd.DataFrame({"score": [1, 5] * 20, "wt": [3.5, 0.5] * 20}), "survey.csv")])
    workspace.catalogues.set_weight("survey", "wt")
    workspace.reports.pin_view(PivotView(table="survey", values=[ViewValue(line="avg(score)")]))
    assert shared(workspace).reports.page().blocks[0].grids[0].rows == [[1.5]]
    assert shared(workspace, columns={"survey": {"wt": "drop"}}).reports.tiles() == []
