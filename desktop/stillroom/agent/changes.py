"""What the analyst wrote under Modify, as typed changes to decisions."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from stillroom.agent.actions import object_of
from stillroom.agent.consult import Consultant
from stillroom.agent.grounding import values_in
from stillroom.agent.quoting import with_names_quoted
from stillroom.core.english import stem, stems_of
from stillroom.core.errors import BadInput
from stillroom.core.paths import bundled
from stillroom.core.runs import Decision
from stillroom.core.wording import shortened, words_of
from stillroom.stages.preprocessing import LEAVE_OUT
from stillroom.tables.expressions import check_expression
from stillroom.tables.sql import name_sql

MOST_DECISIONS = 30
UP_TO_WHERE = re.compile(r"(?is)^\s*(?:select\b.*?)?\bwhere\b")
"""Asked for a condition, a model may write the whole query."""


@dataclass
class Wishes:
    changes: dict[str, str] = field(default_factory=dict)
    shown: list[str] = field(default_factory=list)
    other: str = ""
    """The part of the request that no decision expresses."""


async def read_wishes(consultant: Consultant, text: str, decisions: list[Decision], columns: list[str]) -> Wishes:
    """Read the changes that the text asks for, without applying them."""
    by_column = {decision.what: decision for decision in decisions if LEAVE_OUT in decision.options}
    left_out, rest = _left_out_in(text, list(by_column))
    if not left_out:
        return await _read_by_the_model(consultant, text, decisions, columns)
    others = [decision for decision in decisions if decision.what not in left_out]
    wishes = await _read_by_the_model(consultant, rest, others, columns)
    if not wishes.changes:
        wishes.other = _without_reasons(wishes.other)
    for name in reversed(left_out):
        if by_column[name].value == LEAVE_OUT:
            wishes.shown.insert(0, _is_so_already(by_column[name]))
        else:
            wishes.changes[by_column[name].key] = LEAVE_OUT
            wishes.shown.insert(0, f"{name}: {by_column[name].options[LEAVE_OUT]}")
    return wishes


def _left_out_in(text: str, columns: list[str]) -> tuple[list[str], str]:
    """The columns of "drop A and B", and the rest of the text. A small model misses this commonest request."""
    spellings = {"[ _]?".join(map(re.escape, re.split("[ _]", name))): name for name in columns}
    name = rf"(?:{'|'.join(sorted(spellings, key=len, reverse=True))})(?!\w)"
    item = rf"(?:the )?(?:columns? )?{name}(?: columns?)?"
    verb, then = ("|".join(_words()[key]) for key in ("leaving_out", "after_columns"))
    request = rf"(?<!n't )(?<!n’t )(?<!not )(?<!never )\b(?:{verb}) ({item}(?:(?:,? and|,| or) {item})*)"
    found = re.search(rf"{request}(?=\s*(?:$|[,.;:!(]|(?:{then})\b))", text, re.IGNORECASE) if columns else None
    if not found:
        return [], text
    said = re.findall(rf"(?<!\w){name}", found[1], re.IGNORECASE)
    names = [
        column for spelling, column in spellings.items() if any(re.fullmatch(spelling, each, re.I) for each in said)
    ]
    return names, f"{text[: found.start()]} {text[found.end() :]}"


def _without_reasons(text: str) -> str:
    """What is still asked for, once "because it comes later" and "please" are taken out."""
    reason, asking, joining = ("|".join(_words()[key]) for key in ("giving_a_reason", "asking", "joining"))
    between = rf"(?:[\s,.;:!()]|\b(?:{joining})\b)"
    clauses = re.split(rf"(?i)[.;!](?:\s|$)|(?:,|\band|\bbut|\bthen) (?=(?:{asking})\b)", " ".join(text.split()))
    bare = [re.sub(rf"(?i)^{between}+|,? ?\b(?:and|then|please)?,? ?$", "", clause) for clause in clauses]
    return "; ".join(clause for clause in bare if clause and not re.match(rf"(?i)(?:{reason})\b", clause))


def _is_so_already(decision: Decision) -> str:
    return f"{decision.what}: {decision.options[decision.value]} (it is so already)"


async def _read_by_the_model(
    consultant: Consultant, text: str, decisions: list[Decision], columns: list[str]
) -> Wishes:
    """The model is offered only the changes that the text has a word for, as a small one makes any that it is offered.
    A number can be changed only to one in the text.
    """
    said = _said_in(text)
    named = [name for name in columns if _stems(name) <= _stems(text)]
    offered: dict[str, Decision] = {}
    values: dict[str, dict[str, Any]] = {}
    already = []
    for decision in reversed(decisions):
        name = _sayable(shortened(decision.what, 80))
        if _asks_for_its_value(decision, said, named):
            already.append(_is_so_already(decision))
        elif len(offered) < MOST_DECISIONS and (shape := _asked_of(decision, said, named, columns)):
            offered[name] = decision
            values[name] = shape
    if not offered:
        return Wishes(shown=already, other="" if already else text)
    kinds = {"number": "a number", "condition": f"a SQL condition on {', '.join(map(name_sql, named))}"}
    facts = [f"{name}: {kinds.get(d.accepts) or ' | '.join(values[name]['enum'])}" for name, d in offered.items()]
    choices = [object_of({"decision": {"const": name}, "value": values[name]}) for name in offered]
    changes = {"type": "array", "items": {"anyOf": choices}, "maxItems": len(offered)}
    other = {"type": "string", "maxLength": min(len(text), 300)}
    found = await consultant.ask("changes", facts, f"Request: {text}", {"changes": changes, "other": other})

    wishes = Wishes(other=shortened(str(found.get("other") or ""), 300))
    for item in found["changes"] if isinstance(found.get("changes"), list) else []:
        if not isinstance(item, dict) or (name := str(item.get("decision"))) not in offered:
            continue
        decision = offered[name]
        is_offered = decision.accepts or item.get("value") in values[name]["enum"]
        value = _value(decision, item.get("value"), text, columns) if is_offered else None
        if value is not None and value != decision.value and decision.key not in wishes.changes:
            wishes.changes[decision.key] = value
            wishes.shown.append(f"{decision.what}: {decision.options.get(value, value)}")
    # A part that the analyst never wrote is not theirs. With no change at all, the whole request is left.
    is_theirs = len(set(words_of(wishes.other)) & set(words_of(text))) > len(set(words_of(wishes.other))) / 2
    is_covered = _said_in(wishes.other) & stems_of(" ".join(wishes.shown)) - _stems(" ".join([*named, "rows"]))
    if not wishes.changes:
        wishes.other = text
    elif is_covered or not is_theirs:
        wishes.other = ""
    return wishes


@cache
def _words() -> dict[str, Any]:
    return tomllib.loads(bundled("resources", "words", "changes.toml").read_text(encoding="utf-8"))


def _stems(text: str) -> set[str]:
    return set(map(stem, words_of(text)))


def _said_in(text: str) -> set[str]:
    """The stems of its telling words, and of the words that they stand for."""
    meant = [word for word, others in _words()["said_for"].items() if set(others) & set(words_of(text))]
    return stems_of(" ".join([text, *meant])) - _stems(" ".join(_words()["plain"]))


def _asks_for_its_value(decision: Decision, said: set[str], named: list[str]) -> bool:
    """Offered only the other values, a model would choose the opposite of what was asked."""
    about = stems_of(decision.what)
    is_meant = decision.what in named if LEAVE_OUT in decision.options else bool(said & about)
    pointed_to = [key for key, label in decision.options.items() if said & stems_of(label) - about]
    is_turned_down = not said.isdisjoint(stems_of("leave")) and decision.value != LEAVE_OUT
    return is_meant and pointed_to == [decision.value] and not is_turned_down


def _asked_of(decision: Decision, said: set[str], named: list[str], columns: list[str]) -> dict[str, Any] | None:
    """The schema of the values that the request may be asking this decision to take."""
    is_a_column = decision.what in columns
    about = [decision.what] if is_a_column else [name for name in columns if f" {name} " in f" {decision.what} "]
    is_meant = bool(said & stems_of(decision.what))
    if decision.accepts == "number":
        return {"type": "number"} if is_meant else None
    if decision.accepts == "condition":
        return {"type": "string"} if is_meant and named else None
    if not set(about) <= set(named):
        return None
    takes_any = decision.value == LEAVE_OUT if is_a_column else is_meant
    others = [label for key, label in decision.options.items() if key != decision.value]
    labels = [_sayable(label) for label in others if takes_any or said & stems_of(label)]
    return {"enum": labels[:20]} if labels else None


def _value(decision: Decision, given: Any, text: str, columns: list[str]) -> str | None:
    if decision.accepts == "number":
        stated = values_in(text.lower().replace("twice", "2").replace("double", "2"))
        return next((f"{n:g}" for n in values_in(given) if 0 < n <= 1e6 and n in stated), None)
    if decision.accepts == "condition":
        with suppress(BadInput):
            condition = check_expression(with_names_quoted(UP_TO_WHERE.sub("", str(given)), columns), columns)
            return condition.sql[1:-1] if condition.columns and condition.is_test else None
        return None
    return next((key for key, label in decision.options.items() if _sayable(label) == given), None)


def _sayable(name: str) -> str:
    """A name needs no escape in JSON this way. Models and their grammars both get those wrong."""
    return " ".join(name.replace('"', "”").replace("\\", "\N{SET MINUS}").split())
