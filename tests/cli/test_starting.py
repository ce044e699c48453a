"""A plain question in a new process imports only what it needs."""

import subprocess
import sys

from stillroom.cli.app import run
from stillroom.cli.terminal import print_table

SLOW_TO_IMPORT = {"pandas", "scipy", "sklearn", "matplotlib", "PySide6", "langgraph", "rich", "stillroom.chat.limits"}


def test_a_plain_question_imports_no_library_of_other_features(tmp_path, write):
    project = str(tmp_path / "q.stillroom")
    rows = "".join(f"C{number % 7},2024-01-{number:02},{number}\n" for number in range(1, 29))
    assert run(["add", project, str(write(f"customer_id,day,amount\n{rows}", "sales.csv"))]) == 0
    command = [sys.executable, "-X", "importtime", "-m", "stillroom", "ask", project, "total amount", "--model", "none"]
    ended = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert "406" in ended.stdout and "duckdb" in imported
    assert not imported & SLOW_TO_IMPORT


def test_a_plain_table_is_laid_out_like_one_that_needs_rich(capsys):
    print_table(["name", "n"], [["Zoe", 1200], [None, 3]])
    plain = capsys.readouterr().out
    print_table(["name", "n"], [["Zoë", 1200], [None, 3]])
    assert capsys.readouterr().out == plain.replace("Zoe", "Zoë")
