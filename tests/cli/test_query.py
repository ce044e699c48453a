"""`stillroom query`, and the same from Python."""

import io
import json

from stillroom.api import Project
from stillroom.cli.app import run

INVOICES = "branch,amount\nLeeds,10\nYork,5\nLeeds,30\n"


def test_a_wrong_line_names_its_place_and_the_batch_goes_on(tmp_path, write, capsys, monkeypatch):
    project = str(tmp_path / "q.stillroom")
    assert run(["add", project, str(write(INVOICES, "invoices.csv"))]) == 0
    capsys.readouterr()
    lines = ["show sum(amont) by branch", "show sum(amount) by branch"]
    batch = "".join(json.dumps({"line": line}) + "\n" for line in lines)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(batch.encode())))
    assert run(["query", project, "-", "--json"]) == 0
    wrong, right = map(json.loads, capsys.readouterr().out.splitlines())
    assert wrong["status"] == "unanswerable" and "character 10" in wrong["text"] and "“amount”" in wrong["text"]
    assert (right["rows"], right["line"]) == ([["Leeds", 40], ["York", 5]], "show sum(amount) from invoices by branch")


def test_a_stored_line_means_the_same_after_another_table_is_added(tmp_path, write):
    with Project(tmp_path / "q.stillroom", model="none") as project:
        project.add(write(INVOICES, "invoices.csv"))
        line = project.query("show count(), sum(amount)").outcome.line
        project.add(write("branch,amount\nHull,1\n", "credits.csv"))
        assert project.query(line).outcome.rows == [[3, 45]]
