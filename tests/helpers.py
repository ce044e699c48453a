import asyncio

from stillroom.core.runs import Answer
from stillroom.workspace.framing import frame


def rows_of(workspace, dataset):
    version = workspace.project.versions[workspace.project.datasets[dataset.id].version]
    table = workspace.tables.pages(version).read(0, version.rows)
    return [version.names, *map(list, zip(*(table[name].to_pylist() for name in version.names), strict=True))]


async def approve_all(gate):
    return Answer(action="stop" if gate.restart else "approve")


def analyse(workspace, dataset, target, approver=approve_all, seconds=5, **options):
    framing = frame(dataset, workspace.project.versions[dataset.version], target, seconds=seconds, **options)
    return workspace.analyses.start(workspace.chats.open("test").id, framing, approver)


class ScriptedModel:
    name = "scripted"

    def __init__(self, *replies):
        self.replies, self.prompts = list(replies), []

    async def stream(self, messages, most_tokens=300):
        self.prompts.append(messages)
        reply = self.replies.pop(0)
        for start in range(0, len(reply), 3):
            await asyncio.sleep(0)
            yield reply[start : start + 3]

    def close(self):
        pass
