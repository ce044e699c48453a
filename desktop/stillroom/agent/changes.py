"""What the analyst wrote under Modify, as typed changes to decisions."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from stillroom.agent.actions import object_of
from stillroom.agent.consult import Consultant
from stillroom.agent.grounding import values_in
from stillroom.core.errors import BadInput
from stillroom.core.runs import Decision
from stillroom.core.wording import shortened, words_of
from stillroom.tables.expressions import check_expression

MOST_DECISIONS = 30


@dataclass
class Wishes:
    changes: dict[str, str] = field(default_factory=dict)
    shown: list[str] = field(default_factory=list)
    other: str = ""
    """The part of the request that no decision expresses."""


async def read_wishes(consultant: Consultant, text: str, decisions: list[Decision], columns: list[str]) -> Wishes:
    """Read the changes that the text asks for, without applying them.

    A column can be changed only if the text names it, and a number only to one in the text.
    """
    spoken = f" {' '.join(words_of(text))} "
    offered = {
        _sayable(shortened(d.what, 80)): d
        for d in reversed(decisions)
        if (len(d.options) > 1 or d.accepts) and (d.what not in columns or f" {' '.join(words_of(d.what))} " in spoken)
    }
    offered = dict(sorted(offered.items(), key=lambda item: item[1].what not in columns)[:MOST_DECISIONS])

    def values(decision: Decision) -> dict[str, Any]:
        free = {"number": {"type": "number"}, "condition": {"type": "string"}}
        return free.get(decision.accepts) or {
            "enum": [_sayable(v) for k, v in decision.options.items() if k != decision.value][:20]
        }

    kinds = {"number": "a number", "condition": "a SQL condition on columns"}
    facts = [f"{name}: {kinds.get(d.accepts) or ' | '.join(values(d)['enum'])}" for name, d in offered.items()]
    choices = [object_of({"decision": {"const": name}, "value": values(d)}) for name, d in offered.items()]
    shape = {"changes": {"type": "array", "items": {"anyOf": choices}, "maxItems": 8}, "other": {"type": "string"}}
    found = await consultant.ask("changes", facts, f"Request: {text}", shape)

    wishes = Wishes(other=shortened(str(found.get("other") or ""), 300))
    for item in found["changes"] if isinstance(found.get("changes"), list) else []:
        decision = offered.get(str(item.get("decision"))) if isinstance(item, dict) else None
        value = _value(decision, item.get("value"), text, columns) if decision else None
        if decision and value is not None and value != decision.value and decision.key not in wishes.changes:
            wishes.changes[decision.key] = value
            wishes.shown.append(f"{decision.what}: {decision.options.get(value, value)}")
    # A part that the analyst never wrote is not theirs. With no change at all, the whole request is left.
    is_theirs = len(set(words_of(wishes.other)) & set(spoken.split())) > len(set(words_of(wishes.other))) / 2
    if not wishes.changes:
        wishes.other = text
    elif not is_theirs:
        wishes.other = ""
    return wishes


def _value(decision: Decision, given: Any, text: str, columns: list[str]) -> str | None:
    if decision.accepts == "number":
        stated = values_in(text.lower().replace("twice", "2").replace("double", "2"))
        return next((f"{n:g}" for n in values_in(given) if 0 < n <= 1e6 and n in stated), None)
    if decision.accepts == "condition":
        with suppress(BadInput):
            condition = check_expression(str(given), columns)
            return condition.sql[1:-1] if condition.columns and condition.is_test else None
        return None
    return next((key for key, label in decision.options.items() if _sayable(label) == given), None)


def _sayable(name: str) -> str:
    """A name needs no escape in JSON this way. Models and their grammars both get those wrong."""
    return " ".join(name.replace('"', "”").replace("\\", "\N{SET MINUS}").split())
