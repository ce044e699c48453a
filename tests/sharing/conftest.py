import pandas as pd
import pytest

from stillroom.core.progress import Progress
from stillroom.project.integrity import faults_in
from stillroom.sharing.choices import Sharing
from stillroom.workspace import Workspace

NAMES = [f"{first} {last}" for first in ("Orla", "Kafi", "Susi", "Temu") for last in ("Quenby", "Vantor", "Zepo")]


@pytest.fixture
def payroll(workspace, write):
    """Twelve people over two years: nine in Sales and three in Legal."""
    rows = [
        (
            name,
            "Sales" if person < 9 else "Legal",
            f"{2023 + month // 12}-{month % 12 + 1:02}-01",
            3137 + 211 * person + month,
        )
        for month in range(24)
        for person, name in enumerate(NAMES)
    ]
    workspace.add([write(pd.DataFrame(rows, columns=["employee", "team", "paid", "pay"]), "pay.csv")])
    return workspace


@pytest.fixture
async def shared(tmp_path):
    copies = []

    def sharing(workspace, **choices):
        path, manifest = workspace.sharing.share(tmp_path / f"copy {len(copies)}", Sharing(**choices), Progress())
        assert manifest == workspace.sharing.what_goes_along(Sharing(**choices), Progress())
        copies.append(Workspace(path))
        copies[-1].manifest = manifest
        assert faults_in(copies[-1].project) == []
        return copies[-1]

    yield sharing
    for copy in copies:
        await copy.close()
