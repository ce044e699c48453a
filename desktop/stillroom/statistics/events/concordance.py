"""Harrell's concordance: how often, of two cases, the one with the higher risk had the event first."""

import numpy as np
from scipy import special

from stillroom.statistics.events.curves import REACH
from stillroom.statistics.events.durations import Durations, sums_from


def concordance(durations: Durations, risks: np.ndarray) -> tuple[float, float, float | None, float | None] | None:
    """With its linearised error, and an interval made on the logit scale. None if no pair can be compared."""
    weights, is_event = durations.weights, durations.is_event
    event_weights = weights * is_event
    # A row that is censored at the time of an event outlasts it. Events at one time are not compared.
    times_reached = np.searchsorted(np.unique(durations.times[is_event]), durations.times, side="right")
    stages = 2 * times_reached - is_event
    outlasting = np.append(sums_from(np.bincount(stages, weights)), 0)[stages + 1]
    earlier = np.append(0, np.cumsum(np.bincount(stages, event_weights)))[stages]
    pairs = is_event * outlasting + earlier
    all_pairs = weights @ pairs
    if not all_pairs:
        return None

    ranks = np.unique(risks.round(10), return_inverse=True)[1]
    net = _net_agreement(stages, ranks, weights, event_weights)
    somers_d = weights @ net / all_pairs
    value = float((1 + somers_d) / 2)
    error = float(np.linalg.norm(weights * (net - somers_d * pairs)) / all_pairs)
    if not 1e-9 < value < 1 - 1e-9:
        return value, error, None, None
    reach = REACH * error / (value * (1 - value))
    low, high = special.expit(special.logit(value) + np.array([-reach, reach]))
    return value, error, float(low), float(high)


def _net_agreement(stages: np.ndarray, ranks: np.ndarray, weights: np.ndarray, event_weights: np.ndarray) -> np.ndarray:
    """For each row, the weight of its concordant partners less that of its discordant ones.

    As in a merge sort, neighbouring blocks of stages are joined again and again, and each pair meets in one join.
    """
    net = np.zeros(len(stages))
    rank_bits = int(ranks.max()).bit_length()
    order = np.lexsort((ranks, stages))
    for bit in range(int(stages.max()).bit_length()):
        keys = (stages[order] >> (bit + 1) << rank_bits) | ranks[order]
        merged = np.argsort(keys, kind="stable")
        order, keys = order[merged], keys[merged]
        is_later = (stages[order] >> bit & 1).astype(bool)
        block, tie = _run_around(keys >> rank_bits), _run_around(keys)
        as_earlier = _below_less_above(weights[order] * is_later, block, tie) * (event_weights[order] > 0)
        as_later = -_below_less_above(event_weights[order] * ~is_later, block, tie)
        net[order] += np.where(is_later, as_later, as_earlier)
    return net


def _run_around(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each place, where its run of equal keys starts and stops."""
    edges = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))
    lengths = np.diff(edges)
    return np.repeat(edges[:-1], lengths), np.repeat(edges[1:], lengths)


def _below_less_above(
    weights: np.ndarray, block: tuple[np.ndarray, np.ndarray], tie: tuple[np.ndarray, np.ndarray]
) -> np.ndarray:
    running = np.append(0, np.cumsum(weights))
    return np.asarray((running[tie[0]] - running[block[0]]) - (running[block[1]] - running[tie[1]]))
