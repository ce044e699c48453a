"""The index of past work."""

import shutil

from places import FORMAT_1
from stillroom.core.settings import load_settings, save_settings
from stillroom.project.removal import Removal
from stillroom.routines.memories import Memories, clear_index
from stillroom.workspace import Workspace


async def test_other_projects_are_searched_only_once_switched_on_and_forget(workspace, write, tmp_path):
    def like():
        memory = Memories(workspace.project).like_table(workspace.project.versions[1], load_settings())
        return memory and memory.target

    path = shutil.copy(FORMAT_1, tmp_path / "old.stillroom")
    workspace.add([write("ID,Zone,Amount,Late\n1,N,5,no\n2,S,6,yes\n")])
    await Workspace(path).close()
    assert like() is None
    save_settings(remember_projects=True)
    (old := Workspace(path)).remember()
    assert like() == "late"
    clear_index()
    assert like() is None
    old.remember()
    await old.remove(Removal.of(old.project, old.dataset()))
    assert like() is None
    await old.close()
