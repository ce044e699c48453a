"""The command line, in real processes."""

import os
import subprocess
import sys

import pandas as pd
import pytest

import papers
from stillroom.project.records import Job
from stillroom.workspace import Workspace


def test_the_main_job(stillroom, write, customers, tmp_path):
    added = stillroom("add", "p.stillroom", write(customers), "--json")
    assert added == {
        "tables": [{"name": "table", "rows": 300, "columns": 8, "notes": []}],
        "documents": [],
        "problems": [],
    }
    shown = stillroom("show", "p.stillroom", "TABLE", "--json")
    assert shown["rows"][0][:3] == ["C0000", str(customers["joined"][0].date()), customers["tenure"][0]]
    assert "no model yet" in stillroom("predict", "p.stillroom", "table.csv", "--out", "o.csv", code=2)

    assert stillroom("analyze", "p.stillroom", "--target", "left", "--seconds", 5, "--json")["status"] == "parked"
    report = stillroom("analyze", "p.stillroom", "--resume", "--yes", "--json")
    assert (report["status"], report["problem"], report["metric"], len(report["stages"])) == (
        "done",
        "binary",
        "auc",
        5,
    )
    assert report["baseline"] < report["interval"][0] <= report["score"] <= report["interval"][1]

    assert "overwrite" in stillroom("predict", "p.stillroom", "table.csv", "--out", "table.csv", code=2)
    assert stillroom("predict", "p.stillroom", "table.csv", "--out", "o.csv", "--json") == {"rows": 300, "notes": []}
    out, given = (pd.read_csv(tmp_path / name, dtype=str) for name in ("o.csv", "table.csv"))
    assert out[list(given)].equals(given) and list(out)[-3:] == ["prediction", "probability_No", "probability_Yes"]
    assert [model["name"] for model in stillroom("list", "p.stillroom", "--json")["models"]] == ["left model"]


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
def test_gates_in_a_terminal(stillroom, write, customers, tmp_path):
    stillroom("add", "p.stillroom", write(customers))
    ours, theirs = os.openpty()
    os.write(ours, b"2\n1\nm\na\nr\ns\n")  # Look for the other outcome, modify, approve, then reject and stop.
    command = [sys.executable, "-m", "stillroom", "analyze", "p.stillroom", "--target", "left"]
    done = subprocess.run(command, cwd=tmp_path, stdin=theirs, capture_output=True, encoding="utf-8")
    os.close(ours)
    os.close(theirs)
    assert "The outcome to look for: No. Your choice." in done.stderr
    assert "You rejected Explore" in done.stdout


def test_a_doubt_is_noted_with_the_option_that_settles_it(stillroom, write):
    path = write("day,n\n01/02/2024,1\n03/04/2024,2\n")
    assert "--dates" in stillroom("add", "p.stillroom", path, "--json")["tables"][0]["notes"][0]
    assert stillroom("add", "p.stillroom", path, "--dates", "mdy", "--json")["tables"][0]["name"] == "table_2"
    assert stillroom("show", "p.stillroom", "table_2", "--json")["rows"][0] == ["2024-01-02", 1]


def test_wrong_calls_exit_with_2_and_leave_no_file(stillroom, write, tmp_path):
    assert "empty" in stillroom("add", "p.stillroom", write(""), code=2)
    assert "no project" in stillroom("list", "p.stillroom", code=2)
    assert "not an encoding" in stillroom("add", "p.stillroom", write("a\n1\n"), "--encoding", "nope", code=2)
    assert "No such command" in stillroom("lisst", code=2)
    assert not (tmp_path / "p.stillroom").exists()
    assert "cannot be opened" in stillroom("add", "table.csv", write("a\n1\n", "other.csv"), code=2)
    assert (tmp_path / "table.csv").read_text() == "a\n1\n"


def test_ask_answers_each_line_and_text_cannot_steer_the_terminal(stillroom, write):
    stillroom("add", "p.stillroom", write("note,n\n" + "an ordinary line of text,1\n" * 20 + "[bold]\x1b[2Jx,2\n"))
    lines = '{"question": "Describe the table", "chat": "a"}\n{"question": "Predict n", "chat": "a"}\n'
    assert [reply["status"] for reply in stillroom("ask", "p.stillroom", "-", "--json", lines=lines)] == [
        "answered",
        "unsure",
    ]
    stillroom("add", "p.stillroom", write("note,n\n[bold]\x1b[2Jx,2\n" + "an ordinary line of text,1\n" * 20))
    assert "[bold]�[2Jx" in stillroom("show", "p.stillroom", "table_2")


def test_models_and_doctor(stillroom, small_model):
    def installed(*arguments):
        models = stillroom("models", *arguments, "--json")["models"]
        return [model["name"] for model in models if model["installed"] and model["role"] == "language"]

    assert (installed("list"), installed("add", small_model)) == ([], ["smollm2-135m"])
    report = stillroom("doctor", "--json")
    assert (report["ok"], report["confined"]) == (True, sys.platform == "linux")
    assert [check["name"] for check in report["checks"][:4]] == [
        "window",
        "kernel",
        "confinement",
        "model smollm2-135m",
    ]
    assert len(report["checks"]) == 7  # With the three encoders.


async def test_documents_reports_jobs_and_removal(stillroom, write, tmp_path):
    stillroom("add", "p.stillroom", source := write("kind,fee\na,1\nb,2\n"), write(papers.POLICY, "policy.txt"))
    hit = stillroom("search", "p.stillroom", "flights", "--limit", 1, "--json")["hits"][0]
    assert (hit["document"], hit["page"], "Solheim" in hit["text"]) == ("policy.txt", 1, True)
    assert stillroom("ask", "p.stillroom", "What is the total fee?", "--json")["rows"] == [[3]]
    assert stillroom("export", "p.stillroom", "r.html", "--json") == {"files": ["r.html"]}
    workspace = Workspace(tmp_path / "p.stillroom")
    workspace.schedules.save(Job(name="Daily", table="table", every="day"), source, tmp_path)
    await workspace.close()
    ran = stillroom("run", "p.stillroom", "daily", "--json")
    assert (ran["status"], ran["files"]) == ("done", list(map(str, tmp_path.glob("Daily*.pdf"))))
    assert stillroom("remove", "p.stillroom", "policy.txt", "--json") == {"removed": ["policy.txt"]}
    assert stillroom("check", "p.stillroom", "--json")["intact"]
