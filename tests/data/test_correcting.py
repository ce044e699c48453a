"""A corrected cell, in this month's file and in later ones."""

import pytest

from holding import all_held
from stillroom.core.errors import BadInput
from stillroom.core.progress import Progress
from stillroom.data.correcting import correction, lapsed
from stillroom.sharing.choices import Sharing
from stillroom.tables.records import View

DATED = "day,shop,qty\n2024-01-01,N,5\n2024-01-02,S,70\n2024-01-03,W,9\n"
BARE = "shop,qty\nN,5\nS,70\nS,70\n"


def corrected(workspace, path, position, column, text, view=None):
    (dataset,) = workspace.add([path]).tables
    version, tables = workspace.project.current(dataset), workspace.tables
    return tables.add_step(
        dataset, correction(tables, version, tables.pages(version, view).path, position, column, text)
    )


def quantities(workspace, version):
    return workspace.tables.pages(version).read(0, 100)["qty"].to_pylist()


@pytest.mark.parametrize(
    ("first", "later", "expected", "is_lapsed"),
    [
        (DATED, "day,shop,qty\n2024-02-01,N,5\n2024-02-02,S,70\n", [5, 70], True),
        (DATED, "day,shop,qty\n2024-01-02,S,70\n2024-02-02,S,70\n2024-02-03,S,1.5\n", [7, 70, 1.5], False),
        (DATED, "day,shop,qty\n2024-01-01,N,5\n2024-01-02,S,71\n", [5, 71], True),
        (BARE, "shop,qty\nS,70\nN,70\nS,70\n", [70, 70, 70], True),
        (BARE, BARE + "S,70\n", [5, 7, 70, 70], False),
    ],
)
def test_a_later_file_is_corrected_only_in_the_same_row(workspace, write, first, later, expected, is_lapsed):
    steps = workspace.project.current(corrected(workspace, write(first), 1, "qty", "7")).steps
    (other,) = workspace.add([write(later, "later.csv")]).tables
    version = workspace.project.current(workspace.tables.set_steps(other, steps, "The same steps"))

    assert quantities(workspace, version) == expected
    assert bool(lapsed(workspace.tables, version)) == is_lapsed


@pytest.mark.parametrize(
    ("content", "position", "text", "view", "expected"),
    [
        (BARE, 2, "7", None, [5, 70, 7]),
        (DATED, 0, "2.5", View(sort="qty", descending=True), [5, 2.5, 9]),
        (DATED, 0, "", View(find="W"), [5, 70, None]),
    ],
)
def test_it_is_the_row_that_was_showing(workspace, write, content, position, text, view, expected):
    dataset = corrected(workspace, write(content), position, "qty", text, view)

    assert quantities(workspace, workspace.project.current(dataset)) == expected


def test_what_does_not_suit_changes_nothing(workspace, write):
    with pytest.raises(BadInput, match="does not suit “qty”"):
        corrected(workspace, write(DATED), 0, "qty", "'; many")

    assert not workspace.project.current(workspace.dataset()).steps


@pytest.mark.parametrize("choices", [{"rows": False}, {"columns": {"table": {"secret": "drop"}}}])
def test_a_copy_holds_nothing_of_a_corrected_cell_that_it_hides(workspace, write, tmp_path, choices):
    rows = "".join(f"2024-01-{n + 1:02},zq{n}xv{n},{n % 3}\n" for n in range(25))
    corrected(workspace, write(f"day,secret,qty\n{rows}"), 7, "secret", "wombat9")
    path, _ = workspace.sharing.share(tmp_path / "copy.stillroom", Sharing(**choices), Progress())

    assert "zq7xv7" not in all_held(path) and "wombat9" not in all_held(path)
