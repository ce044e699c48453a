"""What an installed app relies on. `installer/trials` tries the installers themselves."""

import json
import os
import subprocess
import sys
from importlib.metadata import PathDistribution, distribution
from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog

from driving import dialog, drop, press, texts, until
from places import TESTS
from stillroom.core.errors import BadInput
from stillroom.core.settings import load_settings
from stillroom.inference import catalogue
from stillroom.inference.delivery import join_parts

ROOT = TESTS.parent


@pytest.fixture(autouse=True)
def installer_modules(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "installer")


def test_a_model_travels_in_parts_and_a_bad_or_missing_one_is_named(write, tmp_path):
    from pack_windows import split

    model, out = write(b"GGUF" + os.urandom(2500), "big.gguf"), tmp_path / "models" / "big.gguf"
    parts, sha256 = split(model, tmp_path, part_bytes=1000)
    assert [part.stat().st_size for part in parts] == [1000, 1000, 504]
    with pytest.raises(BadInput, match="damaged"):
        join_parts(out, sha256, parts[::-1])
    assert not list(out.parent.iterdir())
    command = [sys.executable, "-m", "stillroom", "--as-child", "stillroom.inference.delivery", out, sha256, *parts]
    subprocess.run(command, check=True)
    assert out.read_bytes() == model.read_bytes()
    parts[1].unlink()
    assert "big.gguf.part2 was not found" in subprocess.run(command, capture_output=True, text=True).stderr


def test_the_installers_model_is_found_beside_the_app(monkeypatch, tmp_path):
    (tmp_path / "app" / "models").mkdir(parents=True)
    (shipped := tmp_path / "app" / "models" / "shipped.gguf").write_bytes(b"GGUF")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "app" / "_internal"))
    assert catalogue.chosen_model("auto") is None
    monkeypatch.setattr(catalogue, "IS_FROZEN", True)
    assert catalogue.chosen_model("auto") == shipped


def test_the_bill_of_materials_has_licences_and_refuses_the_gpl(tmp_path):
    from notices import python_part

    part = python_part(distribution("filelock"))
    assert part.component()["purl"].startswith("pkg:pypi/filelock@") and len(part.text) > 500
    assert "LGPL" in python_part(distribution("PySide6_Essentials")).licence
    (tmp_path / "METADATA").write_text("Name: strict\nVersion: 1\nLicense-Expression: AGPL-3.0-only\n")
    with pytest.raises(SystemExit, match="strict is under AGPL"):
        python_part(PathDistribution(tmp_path))


def test_a_dropped_model_is_used_and_a_diagnostic_file_holds_no_data(in_window, write, tmp_path):
    async def failing():
        raise KeyError("Ingrid " + "Solheim")

    async def scenario(window):
        drop(window, write(b"GGUF....", "from a stick.gguf"))
        await until(lambda: "Language model: from a stick" in texts(window))
        assert load_settings().model == "from a stick" and not window.is_open
        window.jobs.start(failing())
        await until(lambda: "Something unexpected went wrong (KeyError)" in texts(window))
        press(window, "Save a Diagnostic File…")
        (await dialog(window, QFileDialog)).fileSelected.emit(str(out := tmp_path / "for help.txt"))
        await until(lambda: out.exists() and not window.jobs.busy)
        return out.read_text()

    saved = in_window(scenario, errors=1)
    assert "KeyError" in saved and "in failing" in saved and "numpy" in saved
    assert "Solheim" not in saved and str(ROOT) not in saved


def test_a_wheel_has_its_resources_and_weights_away_from_the_checkout(tmp_path, write, customers):
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--target", tmp_path / "site", ROOT], check=True)
    code = (
        "import json, sys, stillroom; from stillroom.api import Project\n"
        "with Project('p.stillroom') as project:\n"
        "    project.add(sys.argv[1])\n"
        "    print(json.dumps([stillroom.__file__, project.ask('How many rows have plan basic?').outcome.rows]))"
    )
    variables = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    shown = subprocess.check_output([sys.executable, "-c", code, write(customers)], cwd=tmp_path, env=variables)
    place, rows = json.loads(shown)
    assert Path(place).is_relative_to(tmp_path) and rows == [[(customers["plan"] == "basic").sum()]]
