"""The encoder's top layers and the head, in torch, with a table's examples packed as tensors."""

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from examples import Example
from stillroom.inference.graphs import EPSILON
from stillroom.questions.spans.linking.scoring import log_odds
from stillroom.questions.spans.linking.vectors import LOWER_LAYERS, encoder

TUNED_LAYERS, HEADS, WIDTH = range(LOWER_LAYERS, 6), 12, 384
NETWORKS, NARROW, HIDDEN = 5, 16, 32
DROPOUT, VECTOR_DROPOUT = 0.1, 0.4
FIRST_LEANING, FIRST_OFFSET = 1, -7
NEVER = -1e4

Tensors = dict[str, torch.Tensor]


@dataclass
class Batch:
    """One table's examples. Its texts lie end to end in rows, so that little time goes on padding."""

    examples: list[Example]
    lower: torch.Tensor
    sees: torch.Tensor
    """Whether two pieces of a row are of one text."""
    pooling: torch.Tensor
    """For each vector that is wanted, the pieces that are added up to make it."""
    phrases: torch.Tensor
    candidates: torch.Tensor
    """These two are places among those vectors."""
    of_the_phrase: torch.Tensor
    of_each: torch.Tensor
    is_offered: torch.Tensor
    is_right: torch.Tensor
    """In these two, the place after the last candidate stands for "nothing"."""

    @property
    def trade(self) -> str:
        return self.examples[0].trade


def batch_of(examples: list[Example]) -> Batch:
    wanted: dict[tuple[str, tuple[int, int] | None], int] = {}

    def place_of(text: str, characters: tuple[int, int] | None = None) -> int:
        return wanted.setdefault((text, characters), len(wanted))

    phrases, candidates = [], []
    for example in examples:
        question, phrase = example.question, example.phrase
        phrases.append([place_of(question.said(phrase).lower()), place_of(question.text, question.characters(phrase))])
        candidates.append(torch.tensor([place_of(candidate.in_its_setting) for candidate in example.candidates]))
    states = {text: encoder().states(text) for text in dict.fromkeys(text for text, _ in wanted)}
    starts, rows, length = _packed({text: len(each.lower) for text, each in states.items()})
    lower, owner = torch.zeros(rows * length, WIDTH), torch.full((rows * length,), -1)
    for number, (text, each) in enumerate(states.items()):
        pieces = slice(starts[text], starts[text] + len(each.lower))
        lower[pieces], owner[pieces] = torch.tensor(each.lower), number
    pooling = torch.zeros(len(wanted), rows * length, dtype=torch.bool)
    for (text, characters), place in wanted.items():
        inside = states[text].pieces_between(*characters) if characters else range(len(states[text].lower))
        pooling[place, [starts[text] + piece for piece in inside]] = True
    nothing = max(map(len, candidates))
    is_offered = torch.zeros(len(examples), nothing + 1, dtype=torch.bool)
    is_right = torch.zeros_like(is_offered)
    for row, example in enumerate(examples):
        is_offered[row, [*range(len(example.candidates)), nothing]] = True
        is_right[row, example.right or [nothing]] = True
    return Batch(
        examples,
        lower.view(rows, length, WIDTH),
        owner.view(rows, 1, length, 1) == owner.view(rows, 1, 1, length),
        pooling,
        torch.tensor(phrases),
        pad_sequence(candidates, batch_first=True),
        torch.tensor(np.array([example.signs.of_the_phrase for example in examples])).float(),
        pad_sequence([torch.tensor(example.signs.of_each).float() for example in examples], batch_first=True),
        is_offered,
        is_right,
    )


def _packed(lengths: dict[str, int]) -> tuple[dict[str, int], int, int]:
    """Where each text starts, the number of rows, and their length."""
    longest = max(lengths.values())
    starts, filled = {}, []
    for text in sorted(lengths, key=lengths.get, reverse=True):
        row = next((row for row, taken in enumerate(filled) if taken + lengths[text] <= longest), len(filled))
        if row == len(filled):
            filled.append(0)
        starts[text] = row * longest + filled[row]
        filled[row] += lengths[text]
    return starts, len(filled), longest


def vectors_of(batch: Batch, layers: Tensors, is_training: bool = False) -> torch.Tensor:
    states = batch.lower
    with torch.autocast("cpu", torch.bfloat16):
        for layer in TUNED_LAYERS:
            states = _layer(states, batch.sees, layers, f"encoder.layer.{layer}", is_training)
    return functional.normalize(batch.pooling.float() @ states.flatten(0, 1).float())


def _layer(states: torch.Tensor, sees: torch.Tensor, layers: Tensors, name: str, is_training: bool) -> torch.Tensor:
    def linear(values: torch.Tensor, part: str) -> torch.Tensor:
        return functional.linear(values, layers[f"{name}.{part}.weight"], layers[f"{name}.{part}.bias"])

    def added(values: torch.Tensor, skipped: torch.Tensor, part: str) -> torch.Tensor:
        together = functional.dropout(linear(values, f"{part}.dense"), DROPOUT, is_training) + skipped
        scale, bias = (layers[f"{name}.{part}.LayerNorm.{each}"] for each in ("weight", "bias"))
        return functional.layer_norm(together, [WIDTH], scale, bias, EPSILON)

    parts = [linear(states, f"attention.self.{part}") for part in ("query", "key", "value")]
    by_head = [part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in parts]
    attended = functional.scaled_dot_product_attention(*by_head, sees).transpose(1, 2).flatten(2)
    states = added(attended, states, "attention.output")
    return added(functional.gelu(linear(states, "intermediate.dense")), states, "output")


def new_head(batch: Batch) -> Tensors:
    shapes = {
        "narrowing": (2 * WIDTH, NARROW),
        "meaning": (NARROW, HIDDEN),
        "phrase": (batch.of_the_phrase.shape[1], HIDDEN),
        "each": (batch.of_each.shape[2], HIDDEN),
        "cosines": (2, HIDDEN),
        "bias": (1, HIDDEN),
        "output": (HIDDEN, 1),
        "direct": (batch.of_each.shape[2], 1),
        "direct_cosines": (2, 1),
        "offset": (1, 1),
    }
    head = {name: 0.1 * torch.randn(NETWORKS, *shape) for name, shape in shapes.items()}
    # The head leans on the tuned vectors from the start, or the layers would have nothing to learn from.
    head["direct_cosines"] += FIRST_LEANING
    head["offset"] += FIRST_OFFSET
    return {name: values.requires_grad_() for name, values in head.items()}


def log_chances(batch: Batch, vectors: torch.Tensor, head: Tensors, is_training: bool = False) -> torch.Tensor:
    """By network, example and candidate."""
    phrases = vectors[batch.phrases]
    cosines = (phrases @ vectors.T).transpose(1, 2).gather(1, batch.candidates[..., None].expand(-1, -1, 2))
    thinned = functional.dropout(phrases.flatten(1), VECTOR_DROPOUT, is_training)
    scores = functional.pad(log_odds(head, thinned, cosines, batch.of_the_phrase, batch.of_each), (0, 1))
    return scores.masked_fill(~batch.is_offered, NEVER).log_softmax(-1)


def loss_of(batch: Batch, vectors: torch.Tensor, head: Tensors) -> torch.Tensor:
    chances = log_chances(batch, vectors, head, is_training=True)
    return -chances.masked_fill(~batch.is_right, NEVER).logsumexp(-1).mean()
