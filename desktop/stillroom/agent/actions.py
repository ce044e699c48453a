"""One typed action, however the language model says it: as bound JSON, as a native tool call, or as ReAct text."""

import ast
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from stillroom.agent.gateway import Tool
from stillroom.agent.schemas import signature
from stillroom.inference.interface import Messages, Request, ToolCall

ANSWER = "answer"
CONFIDENCE = {"type": "string", "enum": ["high", "low"]}
THINKING = re.compile(r"^.*</think>|<think>.*", re.DOTALL)
LABEL = re.compile(
    r"(?im)^[\s*#>-]*(thought|action input|action|confidence|final answer|answer|observation)\**\s*:\**[ \t]*"
)


@dataclass
class Action:
    """A tool call, or with no tool the answer."""

    tool: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    confident: bool = True
    answer: str = ""


def object_of(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def partial_json(text: str, whole: bool = False) -> dict[str, Any]:
    """As much of the first JSON object in the text as has been written. `whole` leaves out a string that was cut."""
    text = text[max(text.find("{"), 0) :]
    for read in (
        lambda: json.JSONDecoder(strict=False).raw_decode(text)[0],
        lambda: from_json(text, allow_partial="on" if whole else "trailing-strings"),
    ):
        with suppress(ValueError, RecursionError):
            if isinstance(found := read(), dict):
                return found
    return {}


class Dialect:
    """ReAct text. It is read leniently, as nothing binds the model to it."""

    form = (
        "To use a tool, write:\nAction: its name\nAction Input: its arguments as JSON\nConfidence: high or low\n"
        "When you have the result, write:\nFinal Answer: your reply"
    )

    def __init__(self, tools: dict[str, Tool]) -> None:
        self.tools = tools

    def instructions(self) -> str:
        lines = [f"- {name}({signature(tool.schema())}): {tool.description}" for name, tool in self.tools.items()]
        return "\n".join(["Tools:", *lines, self.form]) if lines else ""

    def request(self, messages: Messages, may_act: bool = True) -> Request:
        return Request(messages=messages, stop=["\nObservation:"])

    def acting(self, request: Request, tool: str = "") -> Request:
        """The request with no way to answer yet, and no other tool than `tool`, where the dialect can bind that."""
        return request

    def without(self, request: Request, tools: set[str]) -> Request:
        """A small model reaches for any tool that its grammar allows. The prompt is kept, to save rereading it."""
        return request

    def read(self, text: str, call: ToolCall | None = None) -> Action:
        """It also reads a reply that is still being written."""
        before, *rest = LABEL.split(THINKING.sub("", text))
        parts: dict[str, str] = {}
        for label, value in zip(rest[::2], rest[1::2], strict=True):
            parts.setdefault(label.lower(), value.strip())
        if "action" in parts:
            name, _, inline = parts["action"].strip("`*\"' ").partition("(")
            name = name.split()[0].strip("`*\"'") if name.split() else "?"
            given = self._arguments(name, parts.get("action input", inline.removesuffix(")")))
            return Action(name, given, not parts.get("confidence", "").lower().startswith("low"))
        if re.match(r"\s*(<tool_call>|```json|\{)", before):
            written = partial_json(before)
            name = str(written.get("name") or written.get("tool") or "?")
            return Action(
                name, self._arguments(name, json.dumps(written.get("arguments", written.get("parameters", {}))))
            )
        unlabelled = "" if parts or _may_become_a_label(before) else before
        return Action(answer=parts.get("final answer") or parts.get(ANSWER) or unlabelled.strip())

    def _arguments(self, tool: str, text: str) -> dict[str, Any]:
        text = re.sub(r"^```\w*\s*|\s*```$", "", text.strip())
        for read in (json.JSONDecoder(strict=False).decode, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError):
                if isinstance(found := read(text), dict):
                    return dict(json.loads(json.dumps(found)))
                text = found if isinstance(found, str) else text
        names = list(self.tools[tool].schema()["properties"]) if tool in self.tools else []
        return {names[0]: text} if names and text and not text.startswith("{") else {}

    def said(self, answer: str) -> str:
        """An earlier answer, in the form that the next should take."""
        return f"Final Answer: {answer}" if self.tools else answer

    def exchange(self, number: int, action: Action, observation: str) -> Messages:
        """A call and its result. They enter the prompt together or not at all."""
        call = f"Action: {action.tool}\nAction Input: {json.dumps(action.arguments, ensure_ascii=False)}"
        return [{"role": "assistant", "content": call}, {"role": "user", "content": f"Observation: {observation}"}]

    def failure(self, number: int, action: Action, observation: str) -> Messages:
        return self.exchange(number, action, observation)


def _may_become_a_label(text: str) -> bool:
    start = text.strip(" \n*#>-").lower()
    return any(
        label.startswith(start) for label in ("thought:", "action input:", "final answer:", "<think>", "<tool_call>")
    )


class Grammar(Dialect):
    """JSON that the sampler holds to a schema, so the tool exists and its arguments have the right types."""

    form = (
        'Reply in JSON. To use a tool: {"tool": "its name", "arguments": {...}, "confidence": "high" or "low"}\n'
        'When you have the result: {"answer": "your reply"}'
    )

    def without(self, request: Request, tools: set[str]) -> Request:
        *calls, answer = (request.shape or {})["anyOf"]
        kept = [call for call in calls if call["properties"]["tool"]["const"] not in tools]
        return request.changed(shape={"anyOf": [*kept, answer]})

    def request(self, messages: Messages, may_act: bool = True) -> Request:
        calls = [
            object_of({"tool": {"const": name}, "arguments": tool.schema(), "confidence": CONFIDENCE})
            for name, tool in self.tools.items()
        ]
        return Request(
            messages=messages, shape={"anyOf": [*(calls if may_act else []), object_of({ANSWER: {"type": "string"}})]}
        )

    def acting(self, request: Request, tool: str = "") -> Request:
        calls = (request.shape or {}).get("anyOf", [])[:-1]
        calls = [call for call in calls if tool in ("", call["properties"]["tool"]["const"])]
        return request.changed(shape={"anyOf": calls}) if calls else request

    def read(self, text: str, call: ToolCall | None = None) -> Action:
        written = partial_json(text)
        if "tool" not in written:
            return Action(answer=str(written.get(ANSWER, "")))
        # Confidence comes last. Without it the call was cut short, and half a query is another query.
        given = written.get("arguments") if "confidence" in written else {}
        return Action(
            str(written["tool"]), given if isinstance(given, dict) else {}, written.get("confidence") != "low"
        )

    def said(self, answer: str) -> str:
        return json.dumps({ANSWER: answer}, ensure_ascii=False)

    def exchange(self, number: int, action: Action, observation: str) -> Messages:
        call = {"tool": action.tool, "arguments": action.arguments, "confidence": "high" if action.confident else "low"}
        return [
            {"role": "assistant", "content": json.dumps(call, ensure_ascii=False)},
            {"role": "user", "content": observation},
        ]

    def failure(self, number: int, action: Action, observation: str) -> Messages:
        """Shown its failed call, a small model writes it out again."""
        return [
            {"role": "assistant", "content": f"(A call of {action.tool})"},
            {"role": "user", "content": f"{observation}\nStart afresh, with the listed names, and answer all of it."},
        ]


class NativeCalls(Dialect):
    def instructions(self) -> str:
        return ""

    def request(self, messages: Messages, may_act: bool = True) -> Request:
        def declared(tool: Tool) -> dict[str, Any]:
            schema = tool.schema()
            schema["properties"]["confidence"] = CONFIDENCE
            return {"name": tool.name, "description": tool.description, "parameters": schema}

        return Request(messages=messages, tools=list(map(declared, self.tools.values())) if may_act else [])

    def acting(self, request: Request, tool: str = "") -> Request:
        return request.changed(tools=[each for each in request.tools if tool in ("", each["name"])])

    def read(self, text: str, call: ToolCall | None = None) -> Action:
        if not call:
            return super().read(text)
        given = self._arguments(call.name, call.arguments)
        return Action(call.name or "?", given, given.pop("confidence", "") != "low")

    def said(self, answer: str) -> str:
        return answer

    def exchange(self, number: int, action: Action, observation: str) -> Messages:
        id = f"call{number:05}"  # Some chat templates insist on nine characters.
        function = {"name": action.tool, "arguments": json.dumps(action.arguments, ensure_ascii=False)}
        return [
            {"role": "assistant", "content": "", "tool_calls": [{"id": id, "type": "function", "function": function}]},
            {"role": "tool", "tool_call_id": id, "content": observation},
        ]


DIALECTS: dict[str, type[Dialect]] = {"grammar": Grammar, "tools": NativeCalls, "text": Dialect}
