"""The dialogs for lessons and for jobs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from stillroom.core.errors import BadInput
from stillroom.core.events import Event, Removed, Saved
from stillroom.data.catalogues import KINDS as CATALOGUE_KINDS
from stillroom.data.lessons import lesson_text
from stillroom.project.records import Job, Lesson
from stillroom.ui.files import choose_folder
from stillroom.ui.session import Session
from stillroom.ui.widgets import Choice, Dialog, Page, ask_for_text, button, column, having, label, panel, row

EVERY = {
    "new file": "When a new file arrives",
    "day": "Every day",
    "weekday": "Monday to Friday",
    "week": "Every Monday",
    "month": "On the first of the month",
}
REPORTS = {
    ".pdf": "PDF",
    ".docx": "Word",
    ".html": "Web page",
    ".xlsx": "Excel workbook",
    ".pptx": "PowerPoint",
    "": "None",
}
TAKING = {
    "replace": "Replace the table’s rows, and refresh",
    "append": "Append to the table, and refresh",
    "": "Leave the table as it is",
}


class ListDialog(Dialog):
    """Cards for the records of one type, which follow their changes."""

    def __init__(
        self, session: Session, parent: QWidget, title: str, about: str, kind: type, *buttons: QWidget
    ) -> None:
        super().__init__(parent, title, 760, 500)
        self.session = session
        self._kind = kind
        self.page = Page(gap=8, margin=0)
        self.objection = label(role="warning")
        self.lay_out(
            label(title, "title"),
            label(about, "muted"),
            self.page,
            buttons=[*buttons, self.objection, button("Close", self.reject)],
        )
        session.happened.connect(self._on_event)
        self.refresh()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Saved | Removed) and isinstance(event.record, self._kind):
            self.refresh()

    def cards(self) -> list[tuple[str, str, dict[str, Callable[[], Any]]]]:
        raise NotImplementedError

    def attempt(self, action: Callable[..., Any], *arguments: Any) -> None:
        self.objection.clear()
        try:
            action(*arguments)
        except BadInput as error:
            self.objection.setText(str(error))
        self.refresh()

    def refresh(self) -> None:
        cards = [
            panel(
                row(
                    column(label(text), label(small, "small"), gap=2),
                    *(button(name, partial(self.attempt, do)) for name, do in actions.items()),
                    margin=10,
                ),
                "card",
            )
            for text, small, actions in self.cards()
        ]
        self.page.show_only(*cards or [label("There are none yet.", "muted")])


class LessonsDialog(ListDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        about = (
            "Stillroom keeps what you correct, such as the order of dates or a column to leave out of a model. "
            "Measures and other words are on the Catalogue tab."
        )
        super().__init__(session, parent, "Lessons", about, Lesson)

    def cards(self) -> list[tuple[str, str, dict[str, Callable[[], Any]]]]:
        lessons = self.session.workspace.lessons
        cards = []
        for lesson in self.session.project.lessons.all():
            is_theirs = not lessons.is_accepted(lesson)
            is_for_the_catalogue = lesson.kind in CATALOGUE_KINDS
            if is_for_the_catalogue and not (is_theirs or lesson.retired):
                continue
            if lesson.retired:
                state = "Retired, as its column is gone."
            elif is_theirs:
                state = "It came with the file, and does nothing until you accept it."
            else:
                state = ""
            actions: dict[str, Callable[[], Any]] = {"Accept": partial(lessons.accept, lesson)} if is_theirs else {}
            if not is_for_the_catalogue:
                actions["Edit…"] = partial(self._edit, lesson)
            actions["Delete"] = partial(lessons.forget, lesson)
            origin = f"{lesson.origin}, for {lesson.table}" if lesson.table else lesson.origin
            cards.append((lesson_text(lesson), f"{origin}. {state}", actions))
        return cards

    def _edit(self, lesson: Lesson) -> None:
        teach = self.session.workspace.lessons.teach
        ask_for_text(
            self,
            lesson.name,
            lesson.value,
            lambda text: self.attempt(teach, lesson.changed(value=text.strip(), retired=False)),
        )


class JobsDialog(ListDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        about = (
            "A job reads a new file, scores it or refreshes your pinned answers, and writes the report, while "
            "Stillroom is open."
        )
        super().__init__(session, parent, "Jobs", about, Job, button("New Job…", lambda: self._edit(None), "primary"))

    def cards(self) -> list[tuple[str, str, dict[str, Callable[[], Any]]]]:
        schedules = self.session.workspace.schedules
        cards = []
        for job in self.session.project.jobs.all():
            actions: dict[str, Callable[[], Any]] = {"Switch On…": partial(self._edit, job)}
            if here := schedules.here(job):
                actions = {
                    "Run Now": partial(self._run, job),
                    "Edit…": partial(self._edit, job),
                    "Switch Off": partial(schedules.switch_off, job),
                }
            if not here:
                when = "Off on this computer"
            elif job.every == "new file":
                when = EVERY[job.every]
            else:
                when = f"{EVERY[job.every]} at {job.at}"
            cards.append((job.name, f"{when}. {job.outcome}", actions | {"Delete": partial(self._delete, job)}))
        return cards

    def _run(self, job: Job) -> None:
        self.session.jobs.start(self.session.workspace.schedules.run(job), f"Running {job.name}")

    def _delete(self, job: Job) -> None:
        self.session.workspace.schedules.delete(job)

    def _edit(self, job: Job | None) -> None:
        JobDialog(
            self.session, self, job or Job(name="", table=self.session.dataset.name if self.session.dataset else "")
        ).open()


class JobDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget, job: Job) -> None:
        super().__init__(parent, "Job", 600)
        self._session = session
        self._job = job
        here = session.workspace.schedules.here(job)
        texts = {
            "Name": job.name,
            "Read from": str(here.source) if here else "",
            "Write to": str(here.out) if here else "",
            "At": job.at,
        }
        self.name, self.source, self.out, self.at = (
            having(QLineEdit(text), accessibleName=name) for name, text in texts.items()
        )
        self.table = Choice(
            "Files like the table", {name: name for name in session.project.current_versions()}, job.table
        )
        self.every = Choice("When", EVERY, job.every)
        self.report = Choice("Report", REPORTS, job.report)
        self.taking = Choice("With the file", TAKING, ("append" if job.appends else "replace") if job.replaces else "")
        self.scores = having(QCheckBox("Score it with the table’s latest model"), checked=job.scores)
        self.every.currentIndexChanged.connect(lambda: self.at.setEnabled(self.every.value() != "new file"))
        self.at.setEnabled(job.every != "new file")
        form = QFormLayout(horizontalSpacing=16, verticalSpacing=8)
        self.objection = label(role="warning")
        for control in (
            self.name,
            self.table,
            self.source,
            self.out,
            self.every,
            self.at,
            self.taking,
            self.scores,
            self.report,
        ):
            browse = (
                [button("Folder…", partial(choose_folder, self, control.setText))]
                if control in (self.source, self.out)
                else []
            )
            form.addRow(control.accessibleName(), row(control, *browse))
        self.lay_out(
            form,
            buttons=[
                self.objection,
                button("Cancel", self.reject),
                button("Save and Switch On", self._save, "primary"),
            ],
        )

    def _save(self) -> None:
        fields = {name: getattr(self, name).value() for name in ("table", "every", "report")} | {
            "name": self.name.text().strip(),
            "at": self.at.text().strip(),
        }
        try:
            taking = self.taking.value()
            job = Job(
                id=self._job.id,
                replaces=bool(taking),
                appends=taking == "append",
                scores=self.scores.isChecked(),
                **fields,
            )
            self._session.workspace.schedules.save(
                job, *(Path(entry.text() or "?") for entry in (self.source, self.out))
            )
            self.accept()
        except (BadInput, ValidationError) as error:
            self.objection.setText(
                str(error) if isinstance(error, BadInput) else "Choose a table, and give a time such as 07:30."
            )
