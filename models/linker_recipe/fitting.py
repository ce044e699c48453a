"""Training: first the head alone, then the head and the encoder's top layers together."""

import random
from collections.abc import Callable
from functools import cache

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from network import TUNED_LAYERS, Batch, Tensors, loss_of, new_head, vectors_of
from stillroom.inference.catalogue import find_entry
from stillroom.questions.spans.linking.vectors import ENCODER

HEAD_ROUNDS, HEAD_RATE, HEAD_DECAY, TABLES_FOR_THE_HEAD = 10, 0.03, 0.05, 3
ROUNDS, RATE, HEAD_RATE_IN_TUNING, TABLES_IN_TUNING = 3, 7e-4, 0.006, 2
WARMING_UP = 0.1


@cache
def published_layers() -> Tensors:
    entry = find_entry(ENCODER)
    weights = load_file(hf_hub_download(entry.repository, entry.file))
    top = tuple(f"encoder.layer.{layer}." for layer in TUNED_LAYERS)
    return {name: values for name, values in weights.items() if name.startswith(top)}


def fitted_head(batches: list[Batch]) -> Tensors:
    untuned = [vectors_of(batch, published_layers()) for batch in batches]
    torch.manual_seed(0)
    head = new_head(batches[0])
    optimiser = torch.optim.AdamW(head.values(), HEAD_RATE, weight_decay=HEAD_DECAY, fused=True)
    _descend(lambda n: loss_of(batches[n], untuned[n], head), len(batches), TABLES_FOR_THE_HEAD, HEAD_ROUNDS, optimiser)
    return head


def tuned(batches: list[Batch], first_head: Tensors) -> tuple[Tensors, Tensors]:
    """The layers and their head."""
    layers, head = (
        {name: values.detach().clone().requires_grad_() for name, values in weights.items()}
        for weights in (published_layers(), first_head)
    )
    groups = [
        {"params": layers.values(), "lr": RATE},
        {"params": head.values(), "lr": HEAD_RATE_IN_TUNING, "weight_decay": HEAD_DECAY},
    ]

    def loss(place: int) -> torch.Tensor:
        return loss_of(batches[place], vectors_of(batches[place], layers, is_training=True), head)

    _descend(loss, len(batches), TABLES_IN_TUNING, ROUNDS, torch.optim.AdamW(groups, fused=True))
    return layers, head


def _descend(
    loss: Callable[[int], torch.Tensor], tables: int, at_once: int, rounds: int, optimiser: torch.optim.Optimizer
) -> None:
    chance = random.Random(0)
    order = [place for _ in range(rounds) for place in chance.sample(range(tables), tables)]
    steps = [order[start : start + at_once] for start in range(0, len(order), at_once)]
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARMING_UP * len(steps)), 1 - step / len(steps))
    )
    for places in steps:
        optimiser.zero_grad()
        sum(map(loss, places)).backward()
        optimiser.step()
        schedule.step()
