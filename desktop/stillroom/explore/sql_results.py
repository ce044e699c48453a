"""The results of the analyst's own SQL, as the project records them."""

from stillroom.core.chats import Message, Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.wording import counted
from stillroom.project.project import Project

ENGINE = "own SQL"
CHAT = "Pinned SQL"


def check_whole(outcome: Outcome) -> None:
    if outcome.count > len(outcome.rows):
        raise BadInput(
            f"This result has {outcome.count:,} rows, and up to {len(outcome.rows):,} can be copied or pinned. "
            "Narrow it, or save it as a table."
        )


def reply_of(outcome: Outcome) -> Reply:
    check_whole(outcome)
    text = f"{counted(outcome.count, 'row')}, from a query in SQL."
    return Reply(status="answered", text=text, outcome=outcome, read=outcome.read, engine=ENGINE)


def outdated_pins(project: Project) -> list[Message]:
    """Those on the report whose tables have changed, and that are not frozen."""
    messages = [project.messages[tile.message] for tile in project.tiles.all() if tile.message and not tile.frozen]
    own = [message for message in messages if message.reply and message.reply.engine == ENGINE]
    return [message for message in own if not project.is_current(message.read.versions)]
