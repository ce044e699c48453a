"""Train the linker's head: python models/linker_recipe/train.py WORK

It prints how the head and the untuned encoder do on trades that were held out, and writes models/linker/head.npz.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from examples import Example, all_examples
from stillroom.questions.spans.linking.scoring import Weights, chances, log_odds

OUT = Path(__file__).parents[1] / "linker" / "head.npz"
FOLDS, NETWORKS, NARROW, HIDDEN = 5, 5, 8, 32
ROUNDS, BATCH, RATE, DECAY, DROPOUT = 25, 64, 0.01, 0.2, 0.5
SURE_PRECISION = 0.94
PLAUSIBLE_PRECISION = 0.65
"""Of all links that are made or offered."""
FEWEST_LINKS = 20


@dataclass
class Verdict:
    """On the best candidate for one phrase."""

    score: float
    is_right: bool
    may_be_sure: bool
    is_a_noun: bool

    @classmethod
    def of(cls, example: Example, scores: np.ndarray) -> "Verdict":
        best = int(scores.argmax())
        is_a_noun = example.candidates[best].kind == "NOUN"
        return cls(float(scores[best]), best in example.right, example.may_be_sure[best], is_a_noun)


def trained(examples: list[Example]) -> Weights:
    torch.manual_seed(0)
    vectors = torch.tensor(np.array([each.signs.vectors for each in examples])).float()
    of_the_phrase = torch.tensor(np.array([each.signs.of_the_phrase for each in examples])).float()
    of_each = torch.nn.utils.rnn.pad_sequence([torch.tensor(each.signs.of_each).float() for each in examples], True)
    # The place after the last candidate stands for "nothing".
    nothing = of_each.shape[1]
    is_offered = torch.zeros(len(examples), nothing + 1, dtype=torch.bool)
    is_right = torch.zeros_like(is_offered)
    for row, example in enumerate(examples):
        is_offered[row, [*range(len(example.candidates)), nothing]] = True
        is_right[row, example.right or [nothing]] = True
    shapes = {
        "narrowing": (vectors.shape[1], NARROW),
        "meaning": (NARROW, HIDDEN),
        "phrase": (of_the_phrase.shape[1], HIDDEN),
        "each": (of_each.shape[2], HIDDEN),
        "bias": (1, HIDDEN),
        "output": (HIDDEN, 1),
        "direct": (of_each.shape[2], 1),
    }
    weights = {name: (0.1 * torch.randn(NETWORKS, *shape)).requires_grad_() for name, shape in shapes.items()}
    optimiser = torch.optim.AdamW(weights.values(), RATE, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.01, ROUNDS)
    for _ in range(ROUNDS):
        for rows in torch.randperm(len(examples)).split(BATCH):
            thinned = torch.nn.functional.dropout(vectors[rows], DROPOUT)
            scores = torch.nn.functional.pad(log_odds(weights, thinned, of_the_phrase[rows], of_each[rows]), (0, 1))
            log_chances = scores.masked_fill(~is_offered[rows], -1e4).log_softmax(-1)
            loss = -log_chances.masked_fill(~is_right[rows], -1e4).logsumexp(-1).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        schedule.step()
    return {name: values.detach().numpy() for name, values in weights.items()}


def held_out_verdicts(examples: list[Example]) -> list[Verdict]:
    """Judge each phrase by a head that saw nothing of its trade."""
    trades = sorted({example.trade for example in examples})
    verdicts = []
    for fold in range(FOLDS):
        held_out = trades[fold::FOLDS]
        weights = trained([example for example in examples if example.trade not in held_out])
        scored = [example for example in examples if example.trade in held_out and example.is_as_written]
        verdicts += [Verdict.of(example, chances(example.signs, weights)) for example in scored]
    return verdicts


def threshold(verdicts: list[Verdict], precision: float) -> float:
    """The lowest score above which links are that precise, or infinity if too few ever are."""
    ranked = sorted(verdicts, key=lambda verdict: -verdict.score)
    counts = np.arange(1, len(ranked) + 1)
    precisions = np.cumsum([verdict.is_right for verdict in ranked]) / counts
    good = np.flatnonzero((precisions >= precision) & (counts >= FEWEST_LINKS))
    return ranked[good[-1]].score if len(good) else np.inf


def above(verdicts: list[Verdict], lowest: float) -> list[Verdict]:
    return [verdict for verdict in verdicts if verdict.score >= lowest]


def report(name: str, links: list[Verdict], meaningful: int) -> None:
    right = sum(link.is_right for link in links)
    print(f"{name}: {len(links)} links, precision {right / len(links):.2f}, recall {right / meaningful:.2f}")


def main(work: Path) -> None:
    torch.set_num_threads(1)
    examples = list(all_examples(work))
    written = [example for example in examples if example.is_as_written]
    meaningful = sum(bool(example.right) for example in written)
    print(f"{len(written)} phrases, of which {meaningful} mean something in their table")

    tuned = held_out_verdicts(examples)
    # Any plural after "how many" looks like a word for the rows, so nouns need a threshold of their own.
    nouns = [verdict for verdict in tuned if verdict.may_be_sure and verdict.is_a_noun]
    others = [verdict for verdict in tuned if verdict.may_be_sure and not verdict.is_a_noun]
    thresholds = {
        "sure_of_a_noun": threshold(nouns, SURE_PRECISION),
        "sure": threshold(others, SURE_PRECISION),
        "plausible": threshold(tuned, PLAUSIBLE_PRECISION),
    }
    sure = above(nouns, thresholds["sure_of_a_noun"]) + above(others, thresholds["sure"])
    offered = above(tuned, thresholds["plausible"])
    print(thresholds)
    report("Tuned, sure", sure, meaningful)
    report("Tuned, sure or offered", offered, meaningful)

    # A candidate's first sign is its cosine. The untuned encoder may make as many links as the head did.
    untuned = [Verdict.of(example, example.signs.of_each[:, 0]) for example in written]
    untuned.sort(key=lambda verdict: -verdict.score)
    report("Untuned, sure", [verdict for verdict in untuned if verdict.may_be_sure][: len(sure)], meaningful)
    report("Untuned, sure or offered", untuned[: len(offered)], meaningful)

    OUT.parent.mkdir(exist_ok=True)
    np.savez(OUT, **trained(examples), **thresholds)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
