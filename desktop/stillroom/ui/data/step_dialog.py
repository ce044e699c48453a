"""Adding or editing a step, with a live preview."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from stillroom.core.errors import BadInput
from stillroom.core.wording import counted
from stillroom.project.records import Dataset, Version
from stillroom.tables.apply import Preview
from stillroom.tables.keys import sample_keys, suggest_keys
from stillroom.tables.records import NUMERIC, Column
from stillroom.tables.steps import Group, Pivot, Rename, Retype
from stillroom.tables.steps.base import BaseStep
from stillroom.tables.steps.shapes import OF_QUANTITIES
from stillroom.ui.data.fields import Field, field_for
from stillroom.ui.jobs import Latest
from stillroom.ui.outputs import SmallTable, code_box
from stillroom.ui.session import Session
from stillroom.ui.suiting import numbers_that_name, starting_values
from stillroom.ui.widgets import Choice, Dialog, Fold, Page, add, button, clear, column, having, label, row


def open_step(
    session: Session, parent: QWidget, kind: type[BaseStep], values: dict[str, Any], position: int | None = None
) -> None:
    """Open the dialog for a new step, or with `position` for the step that is there."""

    async def opening() -> None:
        dataset = session.dataset
        version = session.version
        assert dataset and version
        columns = version.columns
        if position is not None:
            columns = await session.jobs.on_thread(lambda _: session.workspace.tables.columns_before(version, position))
        start, labels = values, set[str]()
        if kind in (Group, Pivot):
            catalogue = await session.feature(lambda workspace: workspace.catalogues.current())
            start = starting_values(kind, catalogue.table(dataset.name)) | values
            labels = numbers_that_name(catalogue, dataset.name)
        StepDialog(session, parent, dataset, version, columns, kind, start, position, labels).open()

    session.jobs.start(opening())


class StepDialog(Dialog):
    def __init__(
        self,
        session: Session,
        parent: QWidget,
        dataset: Dataset,
        version: Version,
        columns: list[Column],
        kind: type[BaseStep],
        values: dict[str, Any],
        position: int | None,
        labels: set[str],
    ) -> None:
        """`labels` are the columns that have no total, though they may hold numbers."""
        super().__init__(parent, kind.menu or "Fix", 1040, 620)
        self._session = session
        self._dataset = dataset
        self._version = version
        self._columns = columns
        self._kind = kind
        self._values = values
        self._labels = labels
        self._is_new = position is None
        self._position = len(version.steps) if position is None else position
        self._previewing = Latest(session.jobs, self)
        self._suggesting = Latest(session.jobs, self)
        self.fields: dict[str, Field] = {}
        form = Page(gap=6, margin=0)
        form.setFixedWidth(320)
        for name, info in kind.model_fields.items():
            if info.title:
                value = values.get(name, None if info.is_required() else info.default)
                maker = {"other": self._other_table, "keys": self._keys}.get(name)
                self.fields[name] = maker(value) if maker else field_for(info, value, columns)
                self.fields[name].changed.connect(self._preview)
                add(form.box, label(info.title, "muted"), self.fields[name])
        self.as_new = having(
            QCheckBox("Keep this table, and make a new one named"), checked=kind.makes_table and position is None
        )
        self.new_name = having(
            QLineEdit(f"{dataset.name} {kind.model_fields['kind'].default.replace('_', ' ')}"),
            accessibleName="Name of the new table",
            minimumWidth=240,
        )
        self.new_name.setEnabled(self.as_new.isChecked())
        self.as_new.toggled.connect(self.new_name.setEnabled)
        self.outcome = label()
        self.rows = SmallTable("Preview")
        self._code = column()
        self.apply = button("Apply", self._apply, "primary")
        self.lay_out(
            column(
                label(kind.menu or kind.model_validate(values).title(), "title"),
                label(kind.explanation, "muted"),
                gap=2,
            ),
            row(form, column(self.outcome, self.rows, self._code), gap=20),
            buttons=[self.as_new, self.new_name, None, button("Cancel", self.reject), self.apply],
        )
        if "other" in self.fields:
            self.fields["other"].changed.connect(self._suggest_keys)
            self._suggest_keys(values.get("keys"))
        if kind in (Group, Pivot):
            self.fields["how"].changed.connect(self._offer_what_suits)
            self._offer_what_suits()
        self._preview()

    def _offer_what_suits(self) -> None:
        """A step that is being edited keeps the columns that it has."""
        kept = [] if self._is_new else self._values["of"]
        kept = [kept] if isinstance(kept, str) else kept
        takes_any = self.fields["how"].value() not in OF_QUANTITIES
        quantities = [
            each.name for each in self._columns if each.type in (*NUMERIC, "duration") and each.name not in self._labels
        ]
        self.fields["of"].offer_only(
            [each.name for each in self._columns if takes_any or each.name in quantities + kept]
        )
        self._preview()

    def _other_table(self, value: int | None) -> Field:
        others = {
            other.version: other.name for other in self._session.project.datasets.all() if other.id != self._dataset.id
        }
        options = ({value: "As it was when this step was made"} if value and value not in others else {}) | others
        choice = Choice("Other table", options, value)
        return Field().hold(choice, choice.currentIndexChanged, choice.value)

    def _keys(self, _: object) -> Field:
        field = Field()
        self._pairs = []
        rows = column()
        for number in range(3):
            pair = Choice(f"Key {number + 1} here", {}), Choice(f"Key {number + 1} there", {})
            self._pairs.append(pair)
            add(rows, row(pair[0], label("=", wrap=False), pair[1]))
            for choice in pair:
                choice.currentIndexChanged.connect(field.changed)
        field.setLayout(rows)
        field.value = lambda: [
            (here.value(), there.value()) for here, there in self._pairs if here.value() and there.value()
        ]
        return field

    def _suggest_keys(self, known: list[tuple[str, str]] | None = None) -> None:
        if "keys" not in self.fields or not self.fields["other"].value():
            return
        other = self._session.project.versions[self.fields["other"].value()]
        tables = self._session.workspace.tables

        def offer(pairs: list[tuple[str, str]]) -> None:
            for choices, pair in zip(self._pairs, [*pairs, *[("", "")] * 3], strict=False):
                for choice, columns, name in zip(choices, (self._columns, other.columns), pair, strict=True):
                    choice.offer({"": ""} | {each.name: each.name for each in columns}, name)
            self._preview()

        def suggest(_: object) -> list[tuple[str, str]]:
            here: Path = tables.rows(self._version, self._version.steps[: self._position])
            there = sample_keys(tables.engine, "", tables.rows(other), other.columns)
            return suggest_keys(sample_keys(tables.engine, "", here, self._columns), there)[:1]

        offer(known or [])
        if not known:
            self._suggesting.request(suggest, offer)

    def _step(self) -> Any:
        values = {name: field.value() for name, field in self.fields.items()}
        if values.get("other", 1) is None:
            raise BadInput("This needs a second table. Add one to the project first.")
        if values.get("of", "") is None:
            raise BadInput("No column holds an amount. Choose a count.")
        if self._kind is Pivot and self._is_new:
            across = self._version.column(values["across"])
            if across.type == "boolean":
                values["headings"] = dict(zip(("false", "true"), across.spelling, strict=True))
        try:
            return self._kind.model_validate(self._values | values).for_columns(self._columns)
        except ValidationError as error:
            raise BadInput("Fill in the fields on the left.") from error

    def _preview(self) -> None:
        self.apply.setEnabled(False)
        try:
            step = self._step()
            tables = self._session.workspace.tables
        except BadInput as error:
            self._previewing.cancel()
            return self._object(str(error))
        return self._previewing.request(
            lambda _: tables.preview(self._version, step, self._position), self._show, self._object, delay=0.2
        )

    def _object(self, text: str) -> None:
        self.outcome.setText(text)
        self.rows.fill([], [])
        clear(self._code)

    def _show(self, preview: Preview) -> None:
        self.outcome.setText(
            " ".join([f"Gives {counted(preview.count, 'row')}, from {preview.before:,}.", *preview.effects])
        )
        self.rows.fill_from(preview.rows, self._spellings())
        names = list(self.rows.content.columns)
        known = {each.name for each in self._columns}
        subject = [name for name in names if name not in known or name == getattr(self._step(), "column", None)]
        if subject and preview.count and not self._kind.reshapes:
            self.rows.doItemsLayout()  # Or it scrolls by the columns' old widths.
            self.rows.scrollTo(self.rows.content.index(0, names.index(subject[-1] if len(subject) < 4 else subject[0])))
        clear(self._code)
        add(self._code, Fold("Code", lambda: code_box(preview.code, "sql")))
        self.apply.setEnabled(True)

    def _spellings(self) -> list[Column]:
        """The columns, with the yes and no that they will have after the step."""
        step = self._step()
        source = self._session.project.sources[self._version.source]
        known = {each.name: each for each in (*source.columns, *self._version.columns)}
        if isinstance(step, Rename) and step.column in known:
            known[step.name] = known[step.column].changed(name=step.name)
        if isinstance(step, Retype):
            known[step.column] = Column(name=step.column, type=step.reading.type, spelling=step.reading.spelling)
        return list(known.values())

    def _apply(self) -> None:
        step = self._step()
        steps = list(self._version.steps)
        dataset = self._dataset
        tables = self._session.workspace.tables
        steps[self._position : self._position + 1] = [step]
        name = (self.new_name.text().strip() or dataset.name) if self.as_new.isChecked() else ""
        self._session.change_table(step.title(), lambda _: tables.set_steps(dataset, steps, step.title(), name))
        self.accept()
