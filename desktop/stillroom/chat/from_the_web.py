"""A search of the web, which leaves the computer only once the analyst approves it."""

from stillroom.agent.approval import answered_in_time, reason_to_ask
from stillroom.chat.turns import Turn
from stillroom.core.chats import Permission, Reply, TracedStep
from stillroom.core.settings import Settings
from stillroom.inference.web import search_the_web


async def search_with_approval(query: str, turn: Turn, settings: Settings) -> Reply:
    why = f"{reason_to_ask('leaves')} It goes to {settings.search_address}."
    permission = Permission(asker="Stillroom", what="Search the web", why=why, code=query, language="text")
    call = TracedStep(tool="search_web", arguments={"query": query})
    if not await answered_in_time(turn.ask(permission), settings.gate_seconds):
        text = "The search was not approved, so nothing was sent."
        return Reply(status="unsure", text=text, steps=[call.changed(status="refused")], ending="refused")
    outcome = await search_the_web(query, settings)
    return Reply(status="answered", text=outcome.text, outcome=outcome.changed(text=""), steps=[call], engine="web")
