"""While the language model reads and writes, the window says so, and Stop ends it."""

import asyncio

from driving import drop, press, say, table_shown, texts, until
from stillroom.inference.standins import ScriptedModel


def test_progress_and_stop(in_window, write):
    async def scenario(window):
        has_read, was_closed = asyncio.Event(), asyncio.Event()

        class Slow(ScriptedModel):
            async def stream(self, request):
                if request.shape:
                    yield '{"steps": ["Look"]}'
                    return
                try:
                    await has_read.wait()
                    yield "Action: query"
                    await asyncio.Event().wait()
                finally:
                    was_closed.set()

        drop(window, write("day,amount\n2024-01-01,5\n2024-02-01,70\n", "sales.csv"))
        await table_shown(window)
        window.panes.session.workspace.chats.use(Slow())
        window.panes.session.settings_changed.emit()
        chat = window.panes.chat
        press(chat, "Plan")
        say(window, "How did it go?")
        await until(lambda: "Reading the question…" in texts(chat))
        has_read.set()
        await until(lambda: "Writing: 2 words so far…" in texts(chat))
        press(window.statusBar(), "Stop")
        await until(lambda: was_closed.is_set() and "Stopped." in texts(chat) and "Writing" not in texts(chat))

    in_window(scenario)
