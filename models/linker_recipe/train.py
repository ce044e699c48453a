"""Train the linker: python models/linker_recipe/train.py WORK

It prints how the linker does on trades that were held out, with the encoder tuned and as it was published, and writes
head.npz and layers.onnx in models/linker.
"""

import sys
from pathlib import Path

import numpy as np
import torch

from examples import examples_by_table
from fitting import fitted_head, published_layers, tuned
from network import HEADS, TUNED_LAYERS, Batch, Tensors, batch_of
from stillroom.inference.graphs import convert_layers
from verdicts import Verdict, report, thresholds_of, verdicts_on

OUT = Path(__file__).parents[1] / "linker"
FOLDS = 3


def held_out_verdicts(batches: list[Batch]) -> tuple[list[Verdict], list[Verdict]]:
    """Judge each phrase by weights that saw nothing of its trade: without tuning, and with it."""
    trades = sorted({batch.trade for batch in batches})
    before, after = [], []
    for fold in range(FOLDS):
        held_out = [batch for batch in batches if batch.trade in trades[fold::FOLDS]]
        others = [batch for batch in batches if batch.trade not in trades[fold::FOLDS]]
        head = fitted_head(others)
        before += verdicts_on(held_out, published_layers(), head)
        after += verdicts_on(held_out, *tuned(others, head))
    return before, after


def as_arrays(weights: Tensors) -> dict[str, np.ndarray]:
    return {name: values.detach().numpy() for name, values in weights.items()}


def main(work: Path) -> None:
    torch.set_num_threads(1)
    batches = list(map(batch_of, examples_by_table(work)))
    before, after = held_out_verdicts(batches)
    report("The encoder as it was published", before)
    report("Tuned", after)
    layers, head = tuned(batches, fitted_head(batches))
    convert_layers(as_arrays(layers), TUNED_LAYERS, HEADS, OUT / "layers.onnx")
    np.savez(OUT / "head.npz", **as_arrays(head), **thresholds_of(after))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
