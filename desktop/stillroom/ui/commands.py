"""Every command of the menus, declared once, with the condition that enables it."""

from functools import partial

from stillroom.statistics.forms import FORMS
from stillroom.tables.steps import STEP_TYPES
from stillroom.tables.steps.base import BaseStep
from stillroom.ui.files import choose_files, choose_to_save
from stillroom.ui.menus import Command, Menus
from stillroom.ui.widgets import menu_text
from stillroom.ui.window import Window


def _project(window: Window) -> bool:
    return window.is_open


def _table(window: Window) -> bool:
    return window.is_open and bool(window.panes.session.dataset_id)


def _chat(window: Window) -> bool:
    return window.is_open and bool(window.panes.session.chat_id)


def _document(window: Window) -> bool:
    return window.is_open and bool(window.panes.session.document_id)


def _add_step(kind: type[BaseStep], window: Window) -> None:
    window.panes.data.add_step(kind)


def _copy_cells(window: Window) -> None:
    panes = window.panes
    if panes.tab == "Statistics":
        panes.statistics.copy()
    else:
        (panes.explore if panes.tab == "Explore" else panes.data.grid).copy()


def _write_sql(window: Window) -> None:
    window.panes.show_tab("Explore")
    window.panes.explore.show_sql()


def _explore(window: Window) -> None:
    window.panes.show_tab("Explore")
    window.panes.explore.search.setFocus()


def _statistics(window: Window) -> None:
    window.panes.show_tab("Statistics")
    window.panes.statistics.setFocus()


def _analyse(name: str, window: Window) -> None:
    window.panes.show_tab("Statistics")
    window.panes.statistics.choose(name)


def _find(window: Window) -> None:
    panes = window.panes
    if panes.tab == "Explore":
        panes.explore.search.setFocus()
    elif panes.tab == "Statistics":
        panes.statistics.setFocus()
    elif panes.catalogue.search.isVisible():
        panes.catalogue.search.setFocus()
    elif panes.document.isVisible() or not panes.session.dataset_id:
        panes.show_tab("Document")
        panes.document.search.setFocus()
    else:
        panes.show_tab("Data")
        panes.data.search.setFocus()


MENUS: Menus[Window] = {
    "&File": [
        Command("&New Project", lambda w: w.close_project(), "Ctrl+N", _project),
        Command(
            "&Open Project…",
            lambda w: choose_files(w, "Open Project", w.open_files, "Stillroom projects (*.stillroom)"),
            "Ctrl+O",
        ),
        Command(
            "Save &As…",
            lambda w: choose_to_save(
                w, "Save Project As", w.panes.session.project.path.stem, {"Stillroom project": ".stillroom"}, w.save_as
            ),
            "Ctrl+S",
            _project,
        ),
        Command("S&hare a Copy…", lambda w: w.panes.upkeep.share(), "", _project),
        None,
        Command("Add &Files…", lambda w: choose_files(w, "Add Files", w.open_files, several=True), "Ctrl+I"),
        Command(
            "&Replace Source…",
            lambda w: choose_files(w, "Replace Source", lambda paths: w.panes.data.replace_source(paths[0])),
            "",
            _table,
        ),
        Command(
            "Appen&d File…",
            lambda w: choose_files(w, "Append File", lambda paths: w.panes.data.replace_source(paths[0], append=True)),
            "",
            _table,
        ),
        Command(
            "&Bring In from a Project…",
            lambda w: choose_files(
                w,
                "Bring In",
                lambda paths: w.panes.upkeep.bring_in(paths[0]),
                "Stillroom projects (*.stillroom)",
            ),
            "",
            _project,
        ),
        Command("Export Re&port…", lambda w: w.panes.report.choose_file(), "Ctrl+P", _project),
        Command("&Export Table…", lambda w: w.panes.data.choose_export(), "Ctrl+E", _table),
        None,
        Command("&Settings…", lambda w: w.open_settings(), "Ctrl+,"),
        Command("&Quit", lambda w: w.close(), "Ctrl+Q"),
    ],
    "&Edit": [
        Command("&Undo", lambda w: w.panes.undo(), "Ctrl+Z", lambda w: w.is_open and w.panes.can_undo),
        Command("&Redo", lambda w: w.panes.redo(), "Ctrl+Shift+Z", lambda w: w.is_open and w.panes.can_redo),
        None,
        Command("&Copy Cells", _copy_cells, "", _table),
        Command("&Paste as a Table", lambda w: w.paste(), "Ctrl+V"),
        Command("&Find", _find, "Ctrl+F", _project),
    ],
    "&Project": [
        Command("&History…", lambda w: w.panes.upkeep.show_history(), "Ctrl+H", _project),
        Command("&Lessons…", lambda w: w.panes.upkeep.show_lessons(), "", _project),
        Command("&Jobs…", lambda w: w.panes.upkeep.show_jobs(), "", _project),
        Command("&Check the File", lambda w: w.panes.upkeep.check(rerun=False), "", _project),
        Command("&Repeat and Compare", lambda w: w.panes.upkeep.check(rerun=True), "", _project),
        None,
        Command("Remove &Table…", lambda w: w.panes.upkeep.remove_table(), "", _table),
        Command("Remove &Document…", lambda w: w.panes.upkeep.remove_document(), "", _document),
    ],
    "&Table": [
        Command("Import &Receipt…", lambda w: w.panes.data.open_receipt(), "Ctrl+R", _table),
        Command("Data &Quality…", lambda w: w.panes.data.open_quality(), "", _table),
        Command("This &Column", lambda w: w.panes.data.open_column_menu(), "Alt+Down", _table),
        Command("Correct This C&ell", lambda w: w.panes.data.correct_cell(), "", _table),
        Command("Re&name Table…", lambda w: w.panes.data.rename(), "", _table),
        None,
        *(Command(f"{kind.menu}…", partial(_add_step, kind), "", _table) for kind in STEP_TYPES if kind.menu),
    ],
    "&Statistics": [
        Command(menu_text(form.title, 60), partial(_analyse, form.name), "", _table, within=form.family)
        for form in FORMS.values()
    ],
    "&Analysis": [
        Command("&Build a Model…", lambda w: w.panes.runs.propose(), "Ctrl+B", _table),
        Command("&Forecast…", lambda w: w.panes.studies.forecast(), "", _table),
        Command("Find &Drivers…", lambda w: w.panes.studies.drivers(), "", _table),
        Command("Who Is Falling or &Rising…", lambda w: w.panes.studies.movers(), "", _table),
        Command("Find Se&gments", lambda w: w.panes.studies.patterns(unusual=False), "", _table),
        Command("Find &Unusual Rows", lambda w: w.panes.studies.patterns(unusual=True), "", _table),
        Command("&Network…", lambda w: w.panes.studies.network(), "", _table),
        None,
        Command("Go to the &Waiting Stage", lambda w: w.panes.runs.raise_gates(), "Ctrl+G", _project),
        Command("&Stop", lambda w: w.jobs.stop(), "Ctrl+.", lambda w: w.jobs.busy),
    ],
    "&Chat": [
        Command("&New Chat", lambda w: w.panes.session.show_chat(0), "Ctrl+T", _project),
        Command("&Rename Chat…", lambda w: w.panes.chat.rename(), "", _chat),
        Command("&Delete Chat…", lambda w: w.panes.chat.delete(), "", _chat),
    ],
    "&View": [
        Command("&Data", lambda w: w.panes.show_tab("Data"), "Ctrl+1", _project),
        Command("&Explore", _explore, "Ctrl+2", _project),
        Command("&Statistics", _statistics, "Ctrl+3", _project),
        Command("Catalo&gue", lambda w: w.panes.show_tab("Catalogue"), "Ctrl+4", _project),
        Command("&Analysis", lambda w: w.panes.show_tab("Analysis"), "Ctrl+5", _project),
        Command("&Model", lambda w: w.panes.show_tab("Model"), "Ctrl+6", _project),
        Command("D&ocument", lambda w: w.panes.show_tab("Document"), "Ctrl+7", _project),
        Command("&Report", lambda w: w.panes.show_tab("Report"), "Ctrl+8", _project),
        Command("S&QL Editor", _write_sql, "", _table),
        Command("Bro&wser", lambda w: w.panes.focus_browser(), "Ctrl+0", _project),
        Command("&Chat", lambda w: w.panes.focus_chat(), "Ctrl+L", _project),
        None,
        Command("Show or Hide the &Browser", lambda w: w.panes.browser_dock.toggleViewAction().trigger(), "", _project),
        Command("Show or &Hide the Chat", lambda w: w.panes.chat_dock.toggleViewAction().trigger(), "", _project),
        Command("Switch &Light and Dark", lambda w: w.switch_theme()),
    ],
    "&Help": [
        Command("&Manual", lambda w: w.open_manual(), "F1"),
        Command("Save a &Diagnostic File…", lambda w: w.save_diagnostics()),
    ],
}
