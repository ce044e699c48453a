"""ask."""

import sys
from typing import Annotated, Any, Literal

import typer

from stillroom.chat.turns import Turn, nobody_to_ask
from stillroom.cli.gates import ask_permission
from stillroom.cli.opening import opened, wait_for
from stillroom.cli.replies import carry_on, print_reply, reply_as_json
from stillroom.cli.terminal import Json, ModelName, ProjectFile, Quiet, json_lines, print_json, say, showing_progress
from stillroom.core.chats import Reply
from stillroom.core.events import Event, Replying


def ask(
    project: ProjectFile,
    question: Annotated[str, typer.Argument(help="Or - to read JSON lines of {question, chat} from standard input.")],
    chat: Annotated[str | None, typer.Option(help="The chat to carry on.")] = None,
    documents: Annotated[list[str] | None, typer.Option(help="Look only in these, such as a.pdf,b.pdf.")] = None,
    agent: Annotated[bool, typer.Option("--agent", help="Go straight to the language model.")] = False,
    pin: Annotated[bool, typer.Option("--pin", help="Also pin the answer to the report.")] = False,
    plan: Annotated[bool, typer.Option("--plan", help="Split the question into steps first.")] = False,
    tools: Annotated[str | None, typer.Option(help="Only these tools, such as query,draw_chart.")] = None,
    mode: Annotated[
        Literal["auto", "grammar", "tools", "text"] | None, typer.Option(help="How tools are called.")
    ] = None,
    max_steps: Annotated[int | None, typer.Option(help="The most tool calls.")] = None,
    max_tool_errors: Annotated[int | None, typer.Option(help="The most that may fail.")] = None,
    server: Annotated[str | None, typer.Option(help="An OpenAI-compatible server’s address.")] = None,
    server_model: Annotated[str | None, typer.Option(help="The model on that server.")] = None,
    persona: Annotated[Literal["plain", "technical"] | None, typer.Option(help="The wording of replies.")] = None,
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    shown = Reply(status="unsure", text="")

    def stream(event: Event) -> None:
        nonlocal shown
        if isinstance(event, Replying):
            if not quiet:
                for step in event.reply.steps[len(shown.steps) :]:
                    say(f"{step.tool}: {step.status}. {step.problem}".strip(), aside=True)
                if event.reply.outcome and event.reply.outcome.cell_citations:
                    say(event.reply.reading, aside=True)
            if not json:
                carry_on(shown.text, event.reply.text)
            shown = event.reply

    async def converse() -> None:
        nonlocal shown
        asker = nobody_to_ask if question == "-" or not sys.stdin.isatty() else ask_permission
        names = None if tools is None else tools.replace(",", " ").split()
        turn = Turn(
            ask=asker,
            plan=plan,
            tools=names,
            agent=agent,
            documents=[name.strip() for each in documents or [] for name in each.split(",")] or None,
        )
        lines = json_lines("question") if question == "-" else [{"question": question}]
        for line in lines:
            shown = Reply(status="unsure", text="")
            text = str(line["question"])
            id = workspace.chats.open(chat if line.get("chat") is None else str(line["chat"])).id
            reply = await workspace.chats.send(id, text, turn)
            if not isinstance(reply, Reply):
                how = f"run analyze with --table “{reply.dataset.name}” --target “{reply.target}”"
                reply = Reply(status="unsure", text=f"That asks for a model. To build it, {how}.", engine="router")
            if pin and not (reply.status == "answered" and workspace.reports.pin_answer_of(id)):
                say("Nothing was pinned, as there is no answer.", aside=True)
            if json:
                print_json(reply_as_json(reply))
            else:
                print_reply(reply, shown.text)

    settings: dict[str, Any] = {
        "mode": mode,
        "max_steps": max_steps,
        "max_tool_errors": max_tool_errors,
        "persona": persona,
    }
    with opened(project, model=model, server=server, server_model=server_model, **settings) as workspace:
        if waiting := workspace.waiting_for_acceptance():
            say(waiting, aside=True)
        if any(document.is_to_be_read_again for document in workspace.project.documents.all()):
            with showing_progress(quiet) as progress:
                workspace.documents.embed(progress)
        workspace.project.events.listeners.append(stream)
        wait_for(workspace, converse)
