"""What a shared copy keeps, and what a removal leaves."""

import shutil

import pytest

from helpers import analyse, rows_of
from holding import holds
from places import FORMAT_1
from stillroom.core.chats import Option
from stillroom.core.errors import NeedsPassword
from stillroom.core.progress import Progress
from stillroom.core.provenance import TableRead
from stillroom.core.studies import ForecastStudy
from stillroom.project.integrity import faults_in
from stillroom.sharing.choices import Sharing
from stillroom.sharing.locking import unlock
from stillroom.tables import steps
from stillroom.workspace import Workspace

TOTAL = "show sum(pay)"
BY_TEAM = "show sum(pay) by team"
PSEUDONYMS = {"pay": {"employee": "pseudonymise"}}


def answer(workspace, text, line, chat=None):
    return workspace.chats.record(workspace.chats.open(chat).id, text, workspace.questions.run(line))


def questions_in(workspace):
    return [message.text for message in workspace.project.messages.all() if message.role == "analyst"]


async def test_a_reply_records_its_columns_with_measures_expanded_and_its_smallest_group(payroll):
    await payroll.chats.send(payroll.chats.open().id, "bonus is pay * 0.1")
    read = answer(payroll, "?", "show bonus by team").read
    assert (read.tables, read.smallest_group) == ([TableRead(version=1, columns=["team", "pay"])], 3)


async def test_without_rows_nothing_describes_fewer_than_five_people(payroll, shared):
    answer(payroll, "All", TOTAL)
    answer(payroll, "Sales alone", "show sum(pay) where team = 'Sales'")
    answer(payroll, "Legal has 72 rows, of three people", BY_TEAM)
    answer(payroll, "Highest", "show max(pay)")
    answer(payroll, "Share", "show sum(pay if pay > 5400) / sum(pay)")
    copy = shared(payroll, rows=False)
    assert questions_in(copy) == ["All", "Sales alone"]
    pay = copy.project.versions[copy.dataset().version].column("pay")
    assert (pay.low, pay.high, pay.total, pay.common) == (3000, 6000, None, [])
    assert not any(holds(copy, text) for text in ("Quenby", "Legal", "5481"))


async def test_people_are_counted_after_their_names_were_removed(payroll, shared):
    payroll.tables.add_step(payroll.dataset(), steps.Drop(columns=["employee"]))
    answer(payroll, "All", TOTAL)
    answer(payroll, "Legal has 72 rows, of three people", BY_TEAM)
    assert questions_in(shared(payroll, rows=False)) == ["All"]


async def test_pseudonymising_keeps_what_did_not_read_the_column_and_runs_the_rest_again(payroll, shared):
    cleaning = steps.Replace(column="team", old="Legal", new="Law")
    payroll.tables.add_step(payroll.dataset(), cleaning)
    kept = answer(payroll, "Pay by team", BY_TEAM)
    by_name = answer(payroll, "Pay by employee", "show sum(pay) by employee", "Review")
    one = answer(payroll, "Pay of Orla Zepo", "show sum(pay) where employee = 'Orla Zepo'")
    payroll.reports.pin(by_name)
    for text, group in {"Forecast": "", "Forecast each": "employee"}.items():
        reply = payroll.studies.run(ForecastStudy(table="pay", time="paid", value="pay", group=group, ahead=1))
        payroll.chats.record(payroll.chats.open().id, text, reply)

    copy = shared(payroll, columns=PSEUDONYMS)
    messages = copy.project.messages
    pseudonyms = {row[0] for row in rows_of(copy, copy.dataset())[1:]}
    assert copy.project.versions[copy.dataset().version].steps == [cleaning]
    assert messages[kept.id] == kept and copy.project.is_current(kept.read.versions)
    again = messages[by_name.id]
    assert (
        copy.reports.tile_of(again)
        and {name for name, _ in again.reply.outcome.rows} == pseudonyms
        and len(pseudonyms) == 12
    )
    assert sorted(total for _, total in again.reply.outcome.rows) == sorted(t for _, t in by_name.reply.outcome.rows)
    assert messages[one.id].reply.outcome.rows == one.reply.outcome.rows
    assert {row[0] for row in messages.all()[-1].reply.outcome.rows} == pseudonyms
    names = [chat.name for chat in copy.project.chats.all()]
    assert names[:2] + names[3:] == ["Pay by team", "Review", "Forecast", "Forecast each"]
    assert not any(holds(copy, word) for word in ("Orla", "Zepo"))


async def test_what_cannot_be_seen_in_the_table_stays_behind(payroll, shared, stillroom, tmp_path):
    for step in (
        steps.Compute(name="bonus", formula="pay * 2"),
        steps.Filter(condition="employee <> 'Temu Zepo'"),
        steps.Filter(condition="team = 'Sales'"),
        steps.Drop(columns=["employee", "pay"]),
    ):
        payroll.tables.add_step(payroll.dataset(), step)
    copy = shared(payroll)
    assert rows_of(copy, copy.dataset()) == rows_of(payroll, payroll.dataset())
    assert not any(holds(copy, text) for text in ("Temu", "Quenby", "Legal", "pay * 2"))
    assert "“pay”: the columns “employee” and “pay”." in copy.manifest.stays_behind

    stillroom("share", payroll.project.path, "less", "--drop", "pay.pay")
    assert [column["name"] for column in stillroom("show", "less.stillroom", "pay", "--json")["columns"]] == [
        "team",
        "paid",
    ]


async def test_an_untouched_project_goes_along_whole(payroll, shared):
    payroll.tables.add_step(payroll.dataset(), steps.Compute(name="bonus", formula="pay * 2"))
    payroll.tables.add_step(payroll.dataset(), steps.Group(by=["team"], of=["bonus"]), "teams")
    await payroll.chats.send(payroll.chats.open().id, "Who is Orla Quenby?")
    copy = shared(payroll)
    for shelf in ("datasets", "versions", "chats", "messages"):
        assert getattr(copy.project, shelf).all() == getattr(payroll.project, shelf).all()
    assert copy.manifest.stays_behind == []


async def test_a_model_that_left_a_column_out_scores_in_a_copy_without_it(workspace, write, customers, shared):
    (dataset,) = workspace.add(
        [table := write(customers.assign(months=customers.tenure).drop(columns="tenure"))]
    ).tables
    dataset = workspace.tables.add_step(dataset, steps.Rename(column="months", name="tenure"))
    await analyse(workspace, dataset, "left")
    for choices in ({"rows": False, "chats": False}, {"columns": {"table": {"customer_id": "pseudonymise"}}}):
        copy = shared(workspace, **choices)
        assert (holds(workspace, "C0002"), holds(copy, "C0002")) == (True, False)
        assert (await copy.predictions.score(copy.project.models.all()[0], table)).count == 300
    assert shared(workspace, columns={"table": {"plan": "drop"}}).project.models.all() == []


async def test_a_format_1_record_has_no_proof(shared, tmp_path):
    old = Workspace(shutil.copy(FORMAT_1, tmp_path / "p.stillroom"))
    assert len(shared(old).project.messages.all()) == len(old.project.messages.all())
    bare = shared(old, rows=False).project
    assert (bare.messages.all(), bare.models.all(), bare.lessons.all()) == ([], [], [])
    await old.close()


async def test_a_passphrase(payroll, tmp_path):
    locked, _ = payroll.sharing.share(tmp_path / "copy", Sharing(passphrase="long words"), Progress())
    assert locked.read_bytes().startswith(b"age-encryption.org/v1")
    with pytest.raises(NeedsPassword):
        unlock(locked, "wrong", tmp_path / "open.stillroom")
    copy = Workspace(unlock(locked, "long words", tmp_path / "open.stillroom"))
    assert rows_of(copy, copy.dataset()) == rows_of(payroll, payroll.dataset())
    await copy.close()


async def test_sharing_adds_nothing_to_the_index_of_past_work(payroll, tmp_path):
    payroll.settings = payroll.settings.changed(remember_projects=True)
    answer(payroll, "What is all the pay together?", TOTAL)
    payroll.remember()
    payroll.sharing.share(tmp_path / "copy", Sharing(), Progress())
    await payroll.remove(payroll.plan_removal(payroll.dataset()))
    assert not any("together" in file.read_text() for file in (tmp_path / "home" / "memories").iterdir())


async def test_the_receiver_is_told_what_waits(payroll, monkeypatch, tmp_path):
    await payroll.chats.send(payroll.chats.open().id, "bonus is pay * 0.1")
    assert payroll.waiting_for_acceptance() == ""
    monkeypatch.setenv("STILLROOM_HOME", str(tmp_path / "their home"))
    assert "1 lesson that will do nothing until you agree, in Project > Lessons" in payroll.waiting_for_acceptance()


async def test_removing_a_lookup_whose_join_was_undone_leaves_the_main_table(payroll, write):
    (lookup,) = payroll.add([write("team,site\nSales,Zq7leeds\nLegal,Zq7york\n", "teams.csv")]).tables
    before = rows_of(payroll, payroll.dataset("pay"))
    joined = payroll.tables.add_step(payroll.dataset("pay"), steps.Join(other=lookup.version, keys=[("team", "team")]))
    answer(payroll, "By site", "show sum(pay) by site")
    await payroll.chats.send(payroll.chats.open().id, "bonus is pay * 0.1")
    assert payroll.plan_removal(lookup).names == ["pay", "teams"]

    payroll.tables.undo(joined)
    await payroll.remove(payroll.plan_removal(lookup))
    assert (rows_of(payroll, payroll.dataset()), payroll.dataset().undone) == (before, [])
    assert (holds(payroll, "Zq7"), faults_in(payroll.project)) == (False, [])
    assert [lesson.name for lesson in payroll.lessons.applying("measure")] == ["bonus"]


async def test_with_no_terminal_a_removal_takes_other_tables_only_with_yes(payroll, stillroom):
    payroll.tables.add_step(payroll.dataset(), steps.Group(by=["team"]), "teams")
    shutil.copy(payroll.project.path, payroll.project.path.with_name("p.stillroom"))
    assert "--yes" in stillroom("remove", "p.stillroom", "pay", code=2)
    assert stillroom("remove", "p.stillroom", "pay", "--yes", "--json") == {"removed": ["pay", "teams"]}


async def test_an_answer_keeps_to_the_version_that_gave_it(payroll, monkeypatch):
    old = answer(payroll, "By team", BY_TEAM).reply.outcome
    versions = payroll.questions.versions()
    payroll.tables.add_step(payroll.dataset(), steps.Filter(condition="pay < 4000"))
    assert payroll.questions.behind(old, ["Legal"]).count == 72

    monkeypatch.setattr(payroll.questions, "versions", lambda earlier=(): versions)  # The step lands during the answer.
    assert not payroll.project.is_current(payroll.questions.run(TOTAL).outcome.versions)


async def test_confirming_an_older_formula_asks_its_own_question_again(workspace, write):
    workspace.add([write("price,quantity\n2,3\n4,5\n")])
    chat = workspace.chats.open().id
    formula = Option(text="Yes", message="haul is price * quantity", then_ask="What is the total haul?")
    await workspace.chats.send(chat, "What is the total quantity?")
    assert (await workspace.chats.choose(chat, formula)).outcome.rows == [[26]]
