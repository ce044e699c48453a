"""The trained network, and the likeliest plans for a question."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from stillroom.core.errors import BadInput
from stillroom.core.paths import bundled
from stillroom.inference.encoders import open_session
from stillroom.questions.converting import line_for
from stillroom.questions.graph import Graph
from stillroom.questions.plans import Plan
from stillroom.questions.roles import (
    COLUMN,
    HEADS,
    OF_A_FIELD,
    OF_A_MENTION,
    OF_A_TABLE,
    OF_THE_WHOLE,
    Roles,
    choices_made,
    plan_from,
)

SLICES = {
    head: slice(end - len(HEADS[head]), end)
    for head, end in zip(HEADS, accumulate(map(len, HEADS.values())), strict=True)
}
CLOSE_CALLS, MOST_TRIED = 7, 40


@dataclass
class Candidate:
    plan: Plan
    roles: Roles
    probability: float
    weakest: float
    """The probability of its least likely choice."""


@dataclass
class Parse:
    graph: Graph
    candidates: list[Candidate]
    """Best first."""
    looseness: np.ndarray
    """For each word, the probability that it asks for something that the tables do not hold."""
    lacking: float


@cache
def about() -> dict[str, Any]:
    return dict(json.loads(bundled("models", "questions", "about.json").read_bytes()))


@cache
def _session() -> Any:
    return open_session(bundled("models", "questions", "parser.onnx"))


def _softmax(scores: np.ndarray) -> np.ndarray:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def parse(graph: Graph) -> Parse:
    scores, pointers = _session().run(
        None, {name: values[None] for name, values in graph.arrays(about()["vocabulary"]).items()}
    )
    chances = {head: _softmax(scores[0][:, part]) for head, part in SLICES.items()} | {
        COLUMN: _softmax(pointers[0][:, graph.first_field :])
    }
    options: dict[str, Any] = HEADS | {COLUMN: graph.fields}
    ranks = {head: np.argsort(-values, axis=1)[:, :2].tolist() for head, values in chances.items()}
    best = {key: options[key[1]][ranks[key[1]][key[0]][0]] for key in _every_choice(graph)}

    def chance(key: tuple[int, str], role: Any) -> float:
        return float(chances[key[1]][key[0], options[key[1]].index(role)])

    # The best choices, then each way to settle the closest calls otherwise, likeliest first.
    others = {key: options[key[1]][ranks[key[1]][key[0]][-1]] for key in choices_made(graph, best)}
    odds = {key: chance(key, others[key]) / chance(key, best[key]) for key in others}
    variants: list[tuple[float, Roles]] = [(1, {})]
    for key in sorted(odds, key=lambda key: -odds[key])[:CLOSE_CALLS]:
        variants += [(p * odds[key], flips | {key: others[key]}) for p, flips in variants if p * odds[key] > 0.003]
    found: dict[str, Candidate] = {}
    for _, flips in sorted(variants, key=lambda variant: -variant[0])[:MOST_TRIED]:
        roles = best | flips
        with suppress(BadInput):
            plan = plan_from(graph, roles)
            line = line_for(plan.changed(mark="", stacked=False, change=False, threshold=None), graph.schema)
            made = [chance(key, roles[key]) for key in choices_made(graph, roles)]
            if line in found:
                found[line].probability += math.prod(made)
            else:
                found[line] = Candidate(plan, roles, math.prod(made), min(made))
    candidates = sorted(found.values(), key=lambda candidate: -candidate.probability)
    return Parse(graph, candidates, chances["loose"][1 : graph.first_mention, 1], chance((0, "kind"), "lacking"))


def _every_choice(graph: Graph) -> list[tuple[int, str]]:
    mentions = range(graph.first_mention, graph.first_field)
    fields = list(enumerate(graph.fields, graph.first_field))
    return [
        *((0, head) for head in OF_THE_WHOLE),
        *((node, head) for node in mentions for head in (*OF_A_MENTION, COLUMN)),
        *((node, head) for node, each in fields for head in (OF_A_FIELD if each.column.name else OF_A_TABLE)),
    ]
