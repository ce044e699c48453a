"""A reply in the chat: its sentences with each number linked, its table or chart, and the steps behind it."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from stillroom.core.chats import Link, Reply, Step, outputs_of
from stillroom.core.wording import counted
from stillroom.ui.outputs import code_box, output_widget, result_table
from stillroom.ui.widgets import Dialog, Fold, Page, add, button, clear, column, label, notice, panel, picture, row

SYMBOLS = {"done": "good", "failed": "warning", "refused": "outdated"}


class ReplyCard(QFrame):
    def __init__(self, reply: Reply, finished: bool = True, out_of_date: bool = False) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.reply, self.text, self._plan = reply, label(), column(gap=4)
        self.text.setTextFormat(Qt.TextFormat.RichText)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.text.linkActivated.connect(
            lambda number: SourceDialog(self, self.reply, self.reply.links[int(number)]).open()
        )
        self.setLayout(box := column(self._plan, self.text, gap=6, margin=10))
        self.show_so_far(reply, first=True)
        if not finished:
            return
        add(box, *map(output_widget, outputs_of(reply.outcome) if reply.outcome else []))
        doubt = "Not sure: check the steps before you rely on this." * (
            reply.status == "unsure" and bool(reply.outcome)
        )
        if small_print := f"{doubt} {reply.reading}".strip():
            add(box, label(small_print, "small"))
        if out_of_date:
            add(box, notice("Out of date: the table has changed since."))
        if reply.steps:
            add(box, Fold(counted(len(reply.steps), "step"), lambda: panel(column(*map(_step, reply.steps)))))

    def show_so_far(self, reply: Reply, first: bool = False) -> None:
        if first or reply.plan != self.reply.plan:
            clear(self._plan)
            add(
                self._plan, *(row(picture("good" if t.done else "pending"), label(t.text, "small")) for t in reply.plan)
            )
        self.reply = reply
        working = f"Working on step {len(reply.steps) + 1}…" if reply.steps else "Thinking…"
        self.text.setText(_linked(reply.text or working, reply.links))


def _linked(text: str, links: list[Link]) -> str:
    """All of the text is escaped, and the only markup is ours."""
    parts, done = [], 0
    for number, link in enumerate(links):
        parts += [
            html.escape(text[done : link.start]),
            f'<a href="{number}">{html.escape(text[link.start : link.end])}</a>',
        ]
        done = link.end
    return f'<span style="white-space: pre-wrap">{"".join(parts)}{html.escape(text[done:])}</span>'


def _step(step: Step) -> QWidget:
    title = f"{step.tool.replace('_', ' ').capitalize()} · {step.seconds:.1f} s"
    code = (step.outcome and step.outcome.code) or "\n".join(map(str, step.arguments.values()))
    box = column(row(picture(SYMBOLS[step.status]), label(title, "small")), gap=4)
    add(box, code_box(code, "python" if "code" in step.arguments else "sql"))
    if step.problem:
        add(box, label(step.problem, "warning"))
    return panel(box)


class SourceDialog(Dialog):
    def __init__(self, parent: QWidget, reply: Reply, link: Link) -> None:
        outcome = None if link.step is None else reply.steps[link.step].outcome
        super().__init__(parent, "Source", 720, 520 if outcome else 200)
        page = Page(margin=0)
        if outcome:
            add(page.box, code_box(outcome.code, outcome.language), label(outcome.text.strip(), "small"))
        else:
            add(page.box, label("Stillroom worked it out earlier:", "muted"), label(link.line))
        if outcome and outcome.columns:
            self.table = result_table(outcome.columns, outcome.rows, most_rows=10)
            add(page.box, self.table)
            if link.row is not None:
                self.table.selectRow(link.row)
        title = label(f"Where {reply.text[link.start : link.end]} comes from", "title")
        self.lay_out(title, page, buttons=[None, button("Close", self.reject)])
