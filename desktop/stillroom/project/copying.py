"""Bringing tables, documents and models in from another project."""

from pathlib import Path
from typing import Any

from stillroom.core.chats import Chat
from stillroom.core.documents import Document
from stillroom.core.provenance import Provenance
from stillroom.core.recipes import Recipe
from stillroom.core.runs import Model
from stillroom.core.wording import unused_name
from stillroom.project.project import Project
from stillroom.project.records import Dataset


def _of_version(read: Provenance, version: int) -> Provenance:
    """A model reads one version, which has another id here."""
    return read.changed(tables=[table.changed(version=version) for table in read.tables])


class Copier:
    def __init__(self, theirs: Project, ours: Project, scratch: Path) -> None:
        self._theirs = theirs
        self._ours = ours
        self._scratch = scratch
        self._made: dict[tuple[str, Any], Any] = {}

    def bring(self, items: list[Dataset | Document | Model]) -> None:
        """All or none. A model brings its analysis and its table, and a table those that it is joined to."""
        with self._ours.transaction():
            for item in items:
                if isinstance(item, Dataset):
                    self._table(item.id)
                elif isinstance(item, Model):
                    self._model(item)
                else:
                    self._document(item)

    def _blob(self, blob: str) -> str:
        if blob and ("blob", blob) not in self._made:
            self._made["blob", blob] = self._ours.blobs.put_file(
                self._theirs.blobs.unpack(blob, self._scratch / "blob")
            )
            self._ours.blobs.publish(self._made["blob", blob])
        return self._made.get(("blob", blob), "")

    def _table(self, id: int) -> int:
        if ("table", id) not in self._made:
            dataset = self._theirs.datasets[id]
            name = unused_name(dataset.name, (each.name for each in self._ours.datasets.all()))
            new = self._made["table", id] = self._ours.datasets.add(Dataset(name=name, history=[0])).id
            self._ours.datasets.update(new, history=[self._version(dataset.version)])
            self._ours.log(f"Brought in {name} from {self._theirs.path.name}", f"table {new}")
        return int(self._made["table", id])

    def _version(self, id: int) -> int:
        version = self._theirs.versions[id]
        table = self._table(version.table)
        if ("version", id) not in self._made:
            steps = []
            for step in version.steps:
                other = getattr(step, "other", 0)
                steps.append(step.changed(other=self._version(other)) if other else step)
            if ("source", version.source) not in self._made:
                source = self._theirs.sources[version.source]
                blobs = {part: self._blob(getattr(source, part)) for part in ("text", "rows", "misfits")}
                recipe = None if source.is_a_file else Recipe(is_final=True)  # What it was made from stays there.
                self._made["source", source.id] = self._ours.sources.add(
                    source.changed(made_from=Provenance(), recipe=recipe, **blobs)
                ).id
            self._made["version", id] = self._ours.versions.add(
                version.changed(
                    source=self._made["source", version.source], table=table, steps=steps, parent=0, inherited=None
                )
            ).id
        return int(self._made["version", id])

    def _document(self, document: Document) -> None:
        ours = self._ours.documents.all()
        if document.sha256 not in {each.sha256 for each in ours}:
            name = (
                unused_name(Path(document.name).stem, (Path(each.name).stem for each in ours))
                + Path(document.name).suffix
            )
            id = self._ours.documents.add(
                document.changed(name=name, file=self._blob(document.file), vectors=self._blob(document.vectors))
            ).id
            self._ours.contents.add(self._theirs.contents.of(document.id)[0].changed(document=id))
            self._ours.log(f"Brought in {name} from {self._theirs.path.name}", f"document {id}")

    def _model(self, model: Model) -> None:
        theirs = self._theirs
        ours = self._ours
        run = self._theirs.runs[model.run]
        version = self._version(run.framing.version)
        chat = ours.chats.add(Chat(name=f"Predict {run.framing.target}"))
        framing = run.framing.changed(version=version, table=ours.datasets[ours.versions[version].table].name)
        new = ours.runs.add(run.changed(chat=chat.id, framing=framing, status="done", first_visit=0)).id
        for visit in theirs.visits_behind(model).values():
            id = ours.visits.add(visit.changed(run=new, status="done" if visit.id == model.visit else "approved")).id
            for cell in theirs.cells.of(visit.id):
                ours.cells.add(
                    cell.changed(visit=id, stored={name: self._blob(blob) for name, blob in cell.stored.items()})
                )
            for part in ("experiments", "approvals"):
                for record in getattr(theirs, part).of(visit.id):
                    getattr(ours, part).add(record.changed(visit=id))
        name = unused_name(model.name, (each.name for each in ours.models.all()))
        shareable = model.shareable and model.shareable.changed(read=_of_version(model.shareable.read, version))
        read = _of_version(model.read, version)
        brought = ours.models.add(
            model.changed(run=new, visit=id, name=name, blob=self._blob(model.blob), read=read, shareable=shareable)
        )
        for tile in (tile for tile in theirs.tiles.all() if tile.model == model.id):
            ours.add_tile(tile.changed(model=brought.id, frozen=None))  # What was frozen names versions of theirs.
        ours.log(f"Brought in {name} from {theirs.path.name}", f"run {new}")
