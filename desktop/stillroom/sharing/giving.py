"""Sharing a project: what a copy would hold, and writing one. These calls block."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from stillroom.core.chats import Outcome, Reply
from stillroom.core.disk import writing_scratch
from stillroom.core.doors import Door
from stillroom.core.outputs import writing_output
from stillroom.core.progress import Progress
from stillroom.data.tables import Tables
from stillroom.project.project import SUFFIX, Project
from stillroom.sharing.choices import Manifest, Sharing
from stillroom.sharing.copying import CopyBuilder
from stillroom.sharing.locking import LOCKED, check_free, locked
from stillroom.sharing.taking_report import Meanings

if TYPE_CHECKING:
    from stillroom.data.catalogues import Catalogues
    from stillroom.explore.questions import Questions
    from stillroom.studies.studies import Studies


@dataclass
class OpenCopy:
    """A copy that is being built, with what works answers out again on its tables."""

    project: Project
    catalogues: Door[Catalogues]
    questions: Door[Questions]
    studies: Door[Studies]
    close: Callable[[], None]

    def repeat(self, asked: Outcome) -> Reply:
        if asked.line:
            return self.questions().run(asked.line, citations=asked.citations)
        assert asked.study
        return self.studies().run(asked.study)


class Giving:
    def __init__(
        self, project: Project, tables: Tables, catalogues: Door[Catalogues], open_copy: Callable[[Path], OpenCopy]
    ) -> None:
        self._project = project
        self._tables = tables
        self._catalogues = catalogues
        self._open_copy = open_copy

    def what_goes_along(self, sharing: Sharing, progress: Progress) -> Manifest:
        """The account of a copy that is really built, so it is exactly what `share` would give."""
        with self._built(sharing, progress) as (_, manifest):
            return manifest

    def share(self, out: Path, sharing: Sharing, progress: Progress) -> tuple[Path, Manifest]:
        stem = out.name.removesuffix(LOCKED).removesuffix(SUFFIX)
        out = out.with_name(stem + SUFFIX + (LOCKED if sharing.passphrase else ""))
        check_free(out)
        with self._built(sharing, progress) as (path, manifest), writing_output(out) as partial:
            if sharing.passphrase:
                partial.write_bytes(locked(path, sharing.passphrase))
            else:
                shutil.copyfile(path, partial)
        if not self._project.is_read_only:
            self._project.log("Shared a copy")
        return out, manifest

    @contextmanager
    def _built(self, sharing: Sharing, progress: Progress) -> Iterator[tuple[Path, Manifest]]:
        """A copy in scratch, closed."""
        folder = self._tables.new_folder()
        path = folder / f"copy{SUFFIX}"
        try:
            with writing_scratch():
                Project(path, create=True).database.close()
                with closing(self._open_copy(path)) as copy:
                    meanings = Meanings(
                        lambda: self._catalogues().current(),
                        lambda: copy.catalogues().current(),
                        lambda: copy.questions().runner(),
                    )
                    builder = CopyBuilder(self._project, self._tables, sharing, copy.project, copy.repeat, meanings)
                    manifest = builder.build(progress)
            yield path, manifest
        finally:
            shutil.rmtree(folder, ignore_errors=True)
