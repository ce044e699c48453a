"""query."""

import time
from typing import Annotated

import typer

from stillroom.cli.opening import opened
from stillroom.cli.replies import print_reply, reply_as_json
from stillroom.cli.terminal import Json, ModelName, ProjectFile, Quiet, json_lines, print_json


def query(
    project: ProjectFile,
    line: Annotated[str, typer.Argument(help="Or - to read JSON lines of {line} from standard input.")],
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    with opened(project, model=model) as workspace:
        for asked in json_lines("line") if line == "-" else [{"line": line}]:
            start = time.monotonic()
            reply = workspace.questions.reply_to(str(asked["line"]))
            if json:
                print_json(reply_as_json(reply.changed(seconds=time.monotonic() - start)))
            else:
                print_reply(reply)
