"""A small neural network, for smooth effects that trees only approach in steps.

scikit-learn's own does not average its weights, which is most of what makes this one good within seconds.
"""

from collections.abc import Iterator
from itertools import count, pairwise

import numpy as np
from scipy.special import softmax

Layers = list[tuple[np.ndarray, np.ndarray]]
BATCH = 128
STEPS = 25
WIDTH = 96
GATE_PACE = 3
"""Each input has a gate, which learns so many times as fast as the weights, and shuts out useless columns."""


def outputs(layers: Layers, inputs: np.ndarray) -> np.ndarray:
    for weights, bias in layers[:-1]:
        inputs = np.maximum(inputs @ weights + bias, 0)
    last = inputs @ layers[-1][0] + layers[-1][1]
    return softmax(last, axis=1) if last.shape[1] > 1 else last


def train(
    inputs: np.ndarray, outcome: np.ndarray, seed: int, depth: int, rate: float, decay: float
) -> Iterator[Layers]:
    """AdamW, without end. After each round of steps it gives the average of the recent weights."""
    random = np.random.default_rng(seed)
    sizes = [inputs.shape[1], *[WIDTH] * depth, outcome.shape[1]]
    shapes = [(sizes[0],), *(shape for pair in pairwise(sizes) for shape in (pair, pair[1:]))]
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    values, slopes, mean, drift, spread = np.zeros((5, ends[-1]), np.float32)

    def parts(flat: np.ndarray) -> tuple[np.ndarray, Layers]:
        """Views of one flat array, so that a step is a few long operations."""
        gates, *rest = (part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True))
        return gates, list(zip(rest[::2], rest[1::2], strict=True))

    gates, layers = parts(values)
    gate_slopes, layer_slopes = parts(slopes)
    gates[:] = 1 / GATE_PACE
    for weights, _ in layers[:-1]:
        weights[:] = random.normal(0, len(weights) ** -0.5, weights.shape)
    for step in count(1):
        rows = random.integers(len(inputs), size=BATCH)
        given = inputs[rows] * GATE_PACE
        seen = [given * gates]
        for weights, bias in layers[:-1]:
            seen.append(np.maximum(seen[-1] @ weights + bias, 0))
        error = outputs(layers[-1:], seen[-1]) - outcome[rows]
        for number in reversed(range(len(layers))):
            np.matmul(seen[number].T, error, out=layer_slopes[number][0])
            error.sum(axis=0, out=layer_slopes[number][1])
            error = error @ layers[number][0].T * (seen[number] > 0 if number else given)
        error.sum(axis=0, out=gate_slopes)
        slopes += 1e-12  # Numbers that fade to nothing are very slow to work with.
        drift += 0.1 * (slopes - drift)
        spread += max(0.02, 1 / step) * (slopes * slopes - spread)
        values *= 1 - rate * decay
        values -= rate * drift / (np.sqrt(spread) + 1e-4)
        if step % 5 == 0:
            mean += min(35 / step, 1) * (values - mean)
        if step % STEPS == 0:
            kept_gates, ((weights, bias), *others) = parts(mean.copy())
            yield [(weights * kept_gates[:, None] * GATE_PACE, bias), *others]
