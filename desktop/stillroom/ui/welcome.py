"""The first screen: a drop zone, the sample project and recent projects."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from stillroom.core.paths import user_folder
from stillroom.core.wording import shortened
from stillroom.ui.files import choose_files, recent_projects
from stillroom.ui.widgets import Page, add, button, column, empty_state, label, panel, picture, row


class Welcome(Page):
    def __init__(self, open_files: Callable[[list[Path]], Any], open_sample: Callable[[], Any]) -> None:
        super().__init__(margin=40)
        choose = button("Choose Files…", lambda: choose_files(self, "Open", open_files, several=True), "primary")
        self.sample = button("Try the Sample Project", open_sample)
        text = "Excel, CSV and other tables; PDF, Word and scans; a whole folder; or a Stillroom project."
        zone = empty_state("drop", "Drop tables and documents here", text, choose, self.sample)
        zone.setProperty("role", "drop")
        zone.setMinimumHeight(250)
        name = column(
            label("Stillroom", "display"), label("Your data analyst. Nothing leaves this computer.", "muted"), gap=0
        )
        content = column(row(picture("stillroom", 52), name, gap=14), zone, gap=24)
        if recent := recent_projects():
            add(
                content,
                column(label("Recent projects", "strong"), *(_entry(path, open_files) for path in recent), gap=2),
            )
        middle = panel(content)
        middle.setFixedWidth(640)
        add(self.box, row(None, middle, None))


def _entry(path: Path, open_files: Callable[[list[Path]], Any]) -> QWidget:
    place = "Not named yet" if path.parent == user_folder("unnamed") else shortened(path.parent.name, 30)
    when = f"{datetime.fromtimestamp(path.stat().st_mtime):%Y-%m-%d %H:%M}"
    opener = button(shortened(path.stem, 44), partial(open_files, [path]), "quiet", "project", str(path))
    return panel(row(opener, None, label(f"{place} · {when}", "small", wrap=False)))
