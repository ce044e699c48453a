"""How the linker does on questions that it was not trained on, and the thresholds that follow from that."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from network import Batch, Tensors, log_chances, vectors_of
from stillroom.questions.spans.linking.candidates import MERE_TALK
from stillroom.questions.spans.linking.linker import may_be_sure

SURE_PRECISION = 0.95
PLAUSIBLE_PRECISION = 0.75
"""Of all links that are made or offered."""
FEWEST_LINKS = 20


@dataclass
class Verdict:
    """On the best candidate for one phrase."""

    chance: float
    is_right: bool
    may_be_sure: bool
    kind: str
    has_a_meaning: bool


@torch.no_grad()
def verdicts_on(batches: list[Batch], layers: Tensors, head: Tensors) -> list[Verdict]:
    return [verdict for batch in batches for verdict in _of_a_table(batch, layers, head)]


def _of_a_table(batch: Batch, layers: Tensors, head: Tensors) -> Iterator[Verdict]:
    chances = log_chances(batch, vectors_of(batch, layers), head).exp().mean(0)[:, :-1]
    for example, likely in zip(batch.examples, chances, strict=True):
        if example.is_scored:
            best = int(likely.argmax())
            candidate = example.candidates[best]
            is_trusted = may_be_sure(example.phrase, example.question, candidate)
            has_a_meaning = any(example.candidates[place] != MERE_TALK for place in example.right)
            yield Verdict(float(likely[best]), best in example.right, is_trusted, candidate.kind, has_a_meaning)


def _threshold(verdicts: list[Verdict], precision: float) -> float:
    """The lowest chance above which links are that precise, or infinity if too few ever are."""
    ranked = sorted(verdicts, key=lambda verdict: -verdict.chance)
    counts = np.arange(1, len(ranked) + 1)
    precisions = np.cumsum([verdict.is_right for verdict in ranked]) / counts
    good = np.flatnonzero((precisions >= precision) & (counts >= FEWEST_LINKS))
    return ranked[good[-1]].chance if len(good) else np.inf


def thresholds_of(verdicts: list[Verdict]) -> dict[str, float]:
    links = [verdict for verdict in verdicts if verdict.kind != MERE_TALK.kind]
    trusted = [link for link in links if link.may_be_sure]
    return {"plausible": _threshold(links, PLAUSIBLE_PRECISION), "sure": _threshold(trusted, SURE_PRECISION)}


def report(title: str, verdicts: list[Verdict]) -> None:
    thresholds = thresholds_of(verdicts)
    meaningful = sum(verdict.has_a_meaning for verdict in verdicts)
    print(f"{title}: {len(verdicts)} phrases, of which {meaningful} mean something in their table. {thresholds}")
    links = [verdict for verdict in verdicts if verdict.kind != MERE_TALK.kind]
    sure = [link for link in links if link.may_be_sure and link.chance >= thresholds["sure"]]
    offered = [link for link in links if link.chance >= thresholds["plausible"]]
    for name, made in {"Sure": sure, "Sure or offered": offered}.items():
        right = sum(link.is_right for link in made)
        print(f"  {name}: {len(made)} links, precision {right / len(made):.3f}, recall {right / meaningful:.3f}")
    talk = [each.is_right for each in verdicts if each.kind == MERE_TALK.kind and each.chance >= thresholds["sure"]]
    print(f"  As sure that a word asks nothing: {sum(talk)} of {len(talk)} right")
