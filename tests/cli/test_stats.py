import pytest

from stillroom.api import Project
from stillroom.statistics.forms import FORMS


@pytest.fixture
def project(tmp_path, write, customers):
    with Project(tmp_path / "p.stillroom", model="none") as opened:
        opened.workspace.add([write(customers, "customers.csv")])
    return tmp_path / "p.stillroom"


def test_the_command_gives_unrounded_tables_and_saves_and_pins_them(project, stillroom, customers, tmp_path):
    asked = ["stats", project, "descriptives", "--columns", "tenure", "--slot", "by=plan", "--where", "tenure > 9"]
    found = stillroom(*asked, "--option", "charts=no", "--pin", "--out", "table.docx", "--json")
    rows = customers[customers.tenure > 9]
    means = [cell for table in found["tables"] for row in table["rows"] if "max" in row for cell in row]
    assert found["n"] == len(rows) and pytest.approx(rows.tenure[rows.plan == "max"].mean(), rel=1e-12) in means
    with Project(project, model="none") as opened:
        (tile,) = opened.report.tiles()
        findings = opened.stats("descriptives", where="tenure > 9", columns=["tenure"], by="plan")
    assert (tile.study.options, findings.with_notes) == ({"charts": False}, found["text"])
    assert (tmp_path / "table.docx").exists()


def test_the_command_prints_for_a_person_and_explains_itself(project, stillroom):
    assert "It uses 300 rows." in stillroom("stats", project, "frequencies", "--columns", "plan")
    assert "NAME=VALUE" in stillroom("stats", project, "frequencies", "--columns", "plan", "--option", "x", code=2)
    help = stillroom("stats", "--help")
    assert [name for name in FORMS if f"\n  {name} " not in help] == []
