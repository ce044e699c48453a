"""A reply in the chat: its sentences with each number linked, its table or chart, and the steps behind it."""

import html
import re
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QVBoxLayout, QWidget

from stillroom.core.apa import grid_of
from stillroom.core.chats import Marked, NumberSource, Outcome, Reply, TracedStep, outputs_of
from stillroom.core.citing import page_links
from stillroom.core.formatting import written
from stillroom.core.runs import Output
from stillroom.core.statistics import ResultTable
from stillroom.core.wording import counted, shortened
from stillroom.ui.apa.table import apa_table
from stillroom.ui.chat.editor import QueryEditor
from stillroom.ui.chat.results import Results
from stillroom.ui.chat.sources import answers_by_document, as_one, source_buttons, text_above_sources, titles_in
from stillroom.ui.flow import WordyButton
from stillroom.ui.marking import marking_buttons
from stillroom.ui.outputs import SmallTable, code_box, output_widget, result_table
from stillroom.ui.theme import theme
from stillroom.ui.widgets import Dialog, Fold, Page, add, button, clear, column, label, notice, panel, picture, row

SYMBOLS = {"done": "good", "failed": "warning", "refused": "outdated"}
MOST_HEADLINE_ROWS = 8
USUAL_WIDTH = 300
TO_A_PAGE = "page:"
Mark = tuple[int, int, str, str]
"""Where it starts and ends in a text, and the tags that go there."""


class ReplyCard(QFrame):
    """With `results`, the reply is finished."""

    def __init__(self, reply: Reply, results: Results | None = None) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.reply = reply
        self.results = results
        self.text = label()
        self._plan = column(gap=4)
        self._small = label(role="small")
        self.text.setTextFormat(Qt.TextFormat.RichText)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.text.linkActivated.connect(self._follow)
        self.setLayout(box := column(self._plan, self.text, gap=6, margin=10))
        add(box, *self._result(results) if results and reply.outcome else [], self._small)
        self.show_so_far(reply, first=True)
        theme.changed.connect(self._colour_the_links)
        if not results:
            return
        add(box, *source_buttons(reply, results.session.citation_wanted.emit))
        if reply.noted:
            box.insertLayout(2, row(picture("good"), label(reply.noted, "small"), gap=6))
        if reply.unplaced:
            box.insertWidget(1, MarkedQuestion(reply.unplaced))
        for option in reply.options:
            reading = [label(option.reading, "small")] if option.reading else []
            add(box, WordyButton(option.text, partial(results.choose, option), *reading))
        self._outdated = column()
        add(box, self._outdated)
        self.check_date()
        self._add_tools(box, results)

    def _colour_the_links(self) -> None:
        """A label takes their colour from the theme only as its text is set."""
        text = self.text.text()
        self.text.clear()
        self.text.setText(text)

    def check_date(self) -> None:
        if self.results and (outcome := self.reply.outcome):
            clear(self._outdated)
            if not self.results.session.project.is_current(outcome.versions):
                add(self._outdated, notice("Out of date: the table has changed since."))

    def _result(self, results: Results) -> list[QWidget]:
        outcome = self.reply.outcome
        assert outcome
        if outcome.cell_citations:
            return [answers_by_document(outcome, results.session.citation_wanted.emit)]
        widgets: list[QWidget] = []
        for output in outputs_of(outcome):
            if output.kind != "table":
                widgets.append(self._output(output, results))
            elif outcome.findings:
                widgets.append(_headline(outcome.findings.headline))
            elif outcome.chart and (outcome.line or outcome.chart.mark in ("band", "network")):
                widgets.append(Fold("Table", partial(self._output, output, results)))
            elif not _is_all_in_the_sentence(outcome):
                widgets.append(self._output(output, results))
        widgets += [label(f"{title}\n{address}", "small") for address, title in outcome.addresses]
        if outcome.line:
            self.editor = QueryEditor(results.session, results.message.chat, outcome)
            widgets.append(self.editor)
        return widgets

    def _output(self, output: Output, results: Results) -> QWidget:
        widget: Any = output_widget(output, self.reply.outcome.formats if self.reply.outcome else ())
        if output.chart:
            widget.picked.connect(results.show_rows_of_mark)
        for table in (table for table in (widget, *widget.findChildren(SmallTable)) if isinstance(table, SmallTable)):
            table.activated.connect(lambda index: results.show_rows(output.rows[index.row()]))
        return widget

    def _add_tools(self, box: QVBoxLayout, results: Results) -> None:
        reply, tools = self.reply, row(None, gap=0)
        if reply.status == "answered" or reply.outcome:
            more = button("", None, "quiet", "more", "Copy, save or see the rows")
            more.setMenu(results.menu(more))
            if results.can_be_explored:
                opening = button("Explore", results.explore, "quiet", "explore", "Open it in Explore, at full size")
                tools.insertWidget(0, opening)
            if results.has_findings:
                hint = "Open its tables, checks and options in Statistics"
                tools.insertWidget(0, button("Full Results", results.open_statistics, "quiet", "explore", hint))
            add(tools, *marking_buttons(results.session, self, results.message), more)
            add(box, tools)
        if reply.steps:
            box.insertWidget(
                box.count() - (tools.count() > 1),
                Fold(
                    shortened(
                        f"{counted(len(reply.steps), 'step')}: "
                        f"{', '.join(dict.fromkeys(map(_name, reply.steps))).lower()}",
                        36,
                    ),
                    lambda: panel(column(*map(_step, reply.steps))),
                ),
            )
        elif (outcome := reply.outcome) and outcome.code:
            box.insertWidget(
                box.count() - 1,
                Fold("SQL" if outcome.language == "sql" else "Code", lambda: code_box(outcome.code, outcome.language)),
            )

    def _follow(self, link: str) -> None:
        if link.isdigit():
            SourceDialog(self, self.reply, self.reply.links[int(link)]).open()
        elif self.results and link.startswith(TO_A_PAGE):
            links = page_links(self.reply.text, self.reply.citations)
            self.results.session.citation_wanted.emit(as_one(links[int(link.removeprefix(TO_A_PAGE))]))
        elif self.results:
            self.results.show_rows()

    def show_so_far(self, reply: Reply, first: bool = False) -> None:
        if first or reply.plan != self.reply.plan:
            clear(self._plan)
            add(
                self._plan, *(row(picture("good" if t.done else "pending"), label(t.text, "small")) for t in reply.plan)
            )
        self.reply = reply
        working = f"Working on step {len(reply.steps) + 1}…" if reply.steps else "Thinking…"
        text = text_above_sources(reply) if self.results else reply.text
        self.text.setText(_linked(reply.changed(text=text or working)))
        doubt = (
            "Not sure: check the steps before you rely on this."
            if reply.status == "unsure" and reply.outcome and not reply.outcome.cell_citations
            else ""
        )
        self._small.setText(f"{doubt} {reply.reading}".strip())
        self._small.setVisible(bool(self._small.text()))


class MarkedQuestion(QLabel):
    """A question, with the words marked that were not placed. All of its text is escaped."""

    def __init__(self, marked: Marked) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setProperty("role", "muted")
        self.setMinimumWidth(40)
        self._marked = marked
        self._draw()
        theme.changed.connect(self._draw)

    def _draw(self) -> None:
        colours = theme.colours
        opening = f'<u style="color: {colours["warning"]}; background: {colours["warning_soft"]}">'
        self.setText(_with_marks(self._marked.text, [(*place, opening, "</u>") for place in self._marked.places]))


def _headline(table: ResultTable) -> QWidget:
    if len(table.rows) > MOST_HEADLINE_ROWS:
        some = f"The first {MOST_HEADLINE_ROWS} of {len(table.rows):,} rows. {table.note}"
        rows, row_kinds = table.rows[:MOST_HEADLINE_ROWS], table.row_kinds[:MOST_HEADLINE_ROWS]
        table = table.changed(rows=rows, row_kinds=row_kinds, note=some.strip())
    shown = apa_table()
    shown.show_grid(grid_of(table), USUAL_WIDTH)
    return shown


def _is_all_in_the_sentence(outcome: Outcome) -> bool:
    is_of_a_query = bool(outcome.line) and not outcome.line.startswith("test ")
    return is_of_a_query and outcome.count < 2 and len(outcome.columns) < 4


def _place_of_the_figure(text: str, outcome: Outcome) -> tuple[int, int] | None:
    """Where the text states the figure of a result that has one row."""
    if not (_is_all_in_the_sentence(outcome) and outcome.rows and outcome.formats):
        return None
    figure = written(outcome.rows[0][-1], outcome.formats[-1])
    found = re.search(rf"(?<![\w.,]){re.escape(figure)}(?!\w|[.,]\d)", text)
    return found.span() if found else None


def _linked(reply: Reply) -> str:
    marks = [(link.start, link.end, f'<a href="{number}">', "</a>") for number, link in enumerate(reply.links)]
    if reply.marked:
        marks = [(*reply.marked, "<b>", "</b>")]
    elif reply.outcome and (figure := _place_of_the_figure(reply.text, reply.outcome)):
        marks = [(*figure, '<a href="rows">', "</a>")]
    return _with_marks(reply.text, sorted(marks + _page_marks(reply, marks)))


def _page_marks(reply: Reply, taken: list[Mark]) -> list[Mark]:
    """The pages that the text names and the titles of a summary, where no other mark stands."""
    links = page_links(reply.text, reply.citations)
    marks = [(link.start, link.end, f'<a href="{TO_A_PAGE}{number}">', "</a>") for number, link in enumerate(links)]
    titles = [(*place, "<b>", "</b>") for place in titles_in(reply.text)] if links and not taken else []
    return _apart_from(taken, marks) + _apart_from(marks, titles)


def _apart_from(taken: list[Mark], marks: list[Mark]) -> list[Mark]:
    return [mark for mark in marks if all(mark[1] <= start or end <= mark[0] for start, end, *_ in taken)]


def _with_marks(text: str, marks: list[Mark]) -> str:
    """All of the text is escaped, and the only markup is ours."""
    parts = []
    done = 0
    for start, end, opening, closing in marks:
        parts += [html.escape(text[done:start]), opening, html.escape(text[start:end]), closing]
        done = end
    return f'<span style="white-space: pre-wrap">{"".join(parts)}{html.escape(text[done:])}</span>'


def _name(step: TracedStep) -> str:
    return step.tool.replace("_", " ").capitalize()


def _step(step: TracedStep) -> QWidget:
    title = f"{_name(step)} · {step.seconds:.1f} s"
    code = (step.outcome and step.outcome.code) or "\n".join(map(str, step.arguments.values()))
    box = column(row(picture(SYMBOLS[step.status]), label(title, "small")), gap=4)
    add(box, code_box(code, "python" if "code" in step.arguments else "sql" if "sql" in step.arguments else "text"))
    if step.problem:
        add(box, label(step.problem, "warning"))
    return panel(box)


class SourceDialog(Dialog):
    def __init__(self, parent: QWidget, reply: Reply, link: NumberSource) -> None:
        outcome = None if link.step is None else reply.steps[link.step].outcome
        super().__init__(parent, "Source", 720, 520 if outcome else 200)
        page = Page(margin=0)
        if outcome:
            add(page.box, code_box(outcome.code, outcome.language), label(outcome.text.strip(), "small"))
        else:
            add(page.box, label("Stillroom worked it out earlier:", "muted"), label(link.line))
        if outcome and outcome.columns:
            self.table = result_table(outcome.columns, outcome.rows, 10, outcome.formats)
            add(page.box, self.table)
            if link.row is not None:
                self.table.selectRow(link.row)
        title = label(f"Where {reply.text[link.start : link.end]} comes from", "title")
        self.lay_out(title, page, buttons=[None, button("Close", self.reject)])
