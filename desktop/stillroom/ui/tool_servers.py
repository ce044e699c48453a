"""The part of Settings that lists MCP servers."""

from functools import partial

from pydantic import ValidationError
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from stillroom.chat.outside_tools import MCP_CLIENT
from stillroom.core.settings import ToolServer
from stillroom.ui.jobs import Jobs
from stillroom.ui.widgets import Page, add, button, column, having, label, panel, row


class ToolServers(QWidget):
    def __init__(self, servers: list[ToolServer], jobs: Jobs) -> None:
        super().__init__()
        self.servers = {server.name: server for server in servers}
        self._jobs = jobs
        self.page = Page(gap=8, margin=0)
        self._tools: dict[str, list[str]] = {}
        self.name = having(QLineEdit(), accessibleName="The server’s name", placeholderText="Name", maximumWidth=120)
        self.address = having(
            QLineEdit(), accessibleName="Its address or command", placeholderText="http://host/mcp, or a command"
        )
        self.result = label("Each tool waits for your approval, until you tick it after a test.", "small")
        self.setLayout(
            column(row(self.name, self.address, button("Add", self._add)), self.result, self.page, margin=12)
        )
        self._show()

    def _add(self) -> None:
        try:
            server = ToolServer(name=self.name.text().strip(), address=self.address.text().strip())
        except ValidationError:
            return self.result.setText("Give it a name of one word, and an address or a command.")
        self.servers[server.name] = server
        return self._show()

    def _show(self) -> None:
        self.page.show_only()
        for name, server in self.servers.items():
            remove = button("Remove", partial(self._remove, name))
            box = column(
                row(label(f"{name}: {server.address}"), button("Test", partial(self._test, server)), remove),
                gap=4,
                margin=10,
            )
            for tool in self._tools.get(name, server.safe):
                add(box, tick := having(QCheckBox(f"{tool} may run unasked"), checked=tool in server.safe))
                tick.toggled.connect(partial(self._rate, name, tool))
            add(self.page.box, panel(box, "card"))

    def _remove(self, name: str) -> None:
        del self.servers[name]
        self._show()

    def _rate(self, name: str, tool: str, is_safe: bool) -> None:
        server = self.servers[name]
        self.servers[name] = server.changed(safe=sorted(set(server.safe) - {tool}) + ([tool] if is_safe else []))

    def _test(self, server: ToolServer) -> None:
        async def testing() -> None:
            tools_of = await MCP_CLIENT.opened()
            self._tools[server.name] = [tool.name for tool in await tools_of(server, None)]
            self.result.setText(f"{server.name} answers, with {len(self._tools[server.name])} tools.")
            self._show()

        self.result.setText("Testing…")
        task = self._jobs.start(testing(), on_error=self.result.setText)
        self.destroyed.connect(lambda: task.cancel())
