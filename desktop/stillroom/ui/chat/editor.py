"""The two ways to change an answer's query: its chips and its formula bar. Either gives a new answer."""

from PySide6.QtWidgets import QWidget

from stillroom.core.catalogue import Catalogue
from stillroom.core.chats import Option, Outcome
from stillroom.core.query import Name, query_of
from stillroom.queries.offers import Offers
from stillroom.queries.parsing import WrongLine, parse
from stillroom.queries.printing import line_of
from stillroom.queries.reading import reading_of
from stillroom.queries.resolving import resolve
from stillroom.ui.chat.chips import Chips, Making
from stillroom.ui.formula import FormulaBar
from stillroom.ui.jobs import Latest
from stillroom.ui.session import Session
from stillroom.ui.widgets import add, column

HINT = "Change the formula, and press Enter for a new answer. Esc puts it back."


class QueryEditor(QWidget):
    def __init__(self, session: Session, chat: int, outcome: Outcome) -> None:
        super().__init__()
        self._session = session
        self._chat = chat
        self._outcome = outcome
        self._table = ""
        self.chips: Chips | None = None
        self.bar = FormulaBar(self._shown_line(), HINT)
        self.bar.box.submitted.connect(self._run_the_line)
        self._chips_place = column()
        self.setLayout(column(self._chips_place, self.bar, gap=6))
        self._loading = Latest(session.jobs, self)
        self._loading.request(self._read_offers, self._show_offers, self.bar.show_problem)

    def _shown_line(self) -> str:
        """Where the project has one table, the line need not name it."""
        try:
            statement = parse(self._outcome.line)
        except WrongLine:
            return self._outcome.line
        self._table = query_of(statement).table
        tables = [dataset.name for dataset in self._session.project.datasets.all()]
        return line_of(statement, name_the_table=tables != [self._table])

    def _read_offers(self, _: object) -> tuple[Catalogue, Offers | None]:
        catalogue = self._session.workspace.catalogues.current()
        versions = self._session.project.current_versions()

        def values(name: Name) -> list[str]:
            columns = [each for each in versions[name.table].columns if each.name == name.name]
            return sorted(value for each in columns for value, _ in each.common)

        try:
            return catalogue, Offers(resolve(parse(self._outcome.line), catalogue), catalogue, values)
        except WrongLine:  # A column has gone since. The formula bar says which, when the line is run.
            return catalogue, None

    def _show_offers(self, found: tuple[Catalogue, Offers | None]) -> None:
        catalogue, offers = found
        self.bar.complete_from(catalogue)
        if offers:
            chart = self._outcome.chart
            self.chips = Chips(offers, chart.mark if chart else "", self._run_an_edit)
            add(self._chips_place, self.chips)

    def _run_an_edit(self, make: Making) -> None:
        workspace = self._session.workspace

        def as_an_option(_: object) -> Option:
            catalogue = workspace.catalogues.current()
            statement = resolve(make(), catalogue)
            text = reading_of(statement, catalogue)
            return Option(text=text, line=line_of(statement), citations=self._outcome.citations)

        async def running() -> None:
            await workspace.chats.choose(self._chat, await self._session.jobs.on_thread(as_an_option))

        self._session.jobs.start(running(), "Replying")

    def _run_the_line(self) -> None:
        workspace = self._session.workspace
        line = self.bar.line()

        def check(_: object) -> None:
            """A wrong line is mended where it stands, so it must not reach the chat."""
            runner = workspace.questions.runner()
            runner.compiled(query_of(resolve(parse(line), runner.catalogue, self._table)))

        async def running() -> None:
            try:
                await self._session.jobs.on_thread(check)
            except WrongLine as error:
                self.bar.show_wrong(error)
                return
            self.bar.box.restore()
            replying = workspace.chats.run_line(self._chat, line, self._table, self._outcome.citations)
            self._session.jobs.start(replying, "Replying")

        task = self._session.jobs.start(running(), "Checking the formula", self.bar.show_problem)
        self.destroyed.connect(task.cancel)
