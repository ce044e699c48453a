"""The candidates that a search tries. They and their order come from experiments across twelve public tables."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Candidate:
    kind: str
    settings: dict[str, Any]
    logarithm: bool = False
    """Of a skewed target."""
    residuals: bool = False
    name: str = ""


NAMES = {
    "linear": "Linear",
    "curves": "Smooth curves",
    "kernel": "Kernel",
    "neural": "Neural network",
    "forest": "Extra trees",
    "boosting": "Boosted trees",
}
TREES = {
    "rounds": 3000,
    "learning_rate": 0.06,
    "feature_fraction": 0.6,
    "bagging_fraction": 0.85,
    "bagging_freq": 1,
    "max_bin": 127,
}
DEEP = TREES | {"num_leaves": 31, "min_data_in_leaf": 10, "lambda_l2": 1, "learning_rate": 0.08}
SHALLOW = TREES | {"num_leaves": 6, "min_data_in_leaf": 8, "lambda_l2": 3, "feature_fraction": 0.35}
SLOPED = TREES | {
    "num_leaves": 6,
    "linear_tree": True,
    "linear_lambda": 10,
    "feature_fraction": 0.5,
    "learning_rate": 0.08,
}
RANDOM = TREES | {"num_leaves": 48, "min_data_in_leaf": 4, "extra_trees": True, "feature_fraction": 0.8}
ONE_BY_ONE = TREES | {"min_data_in_leaf": 2, "max_cat_to_onehot": 64}
SMALL_RANDOM = ONE_BY_ONE | {
    "num_leaves": 12,
    "lambda_l2": 0.3,
    "extra_trees": True,
    "feature_fraction": 0.7,
    "learning_rate": 0.1,
    "max_delta_step": 2,
}
BY_NODE = ONE_BY_ONE | {
    "num_leaves": 16,
    "lambda_l2": 3,
    "feature_fraction": 1,
    "feature_fraction_bynode": 0.3,
    "min_sum_hessian_in_leaf": 0.05,
    "bagging_fraction": 0.7,
}
NETWORK = {"rounds": 300, "inputs": "curves", "depth": 2, "rate": 0.004, "decay": 0.1}
PORTFOLIO = [
    Candidate("boosting", DEEP),
    Candidate("curves", {"penalty": 3}, logarithm=True),
    Candidate("neural", NETWORK, logarithm=True),
    Candidate("boosting", SMALL_RANDOM, logarithm=True),
    Candidate("boosting", SLOPED, residuals=True),
    Candidate("kernel", {"power": 0.35, "mixes": False}),
    Candidate("neural", NETWORK | {"inputs": "scaled", "depth": 3, "rate": 0.005, "decay": 0.2}),
    Candidate("boosting", SHALLOW, logarithm=True),
    Candidate("boosting", SLOPED | {"feature_fraction": 0.8}, logarithm=True),
    Candidate("boosting", BY_NODE, residuals=True),
    Candidate("linear", {"penalty": 1}, logarithm=True, residuals=True),
    Candidate("boosting", RANDOM, logarithm=True),
    Candidate("kernel", {"power": 0.5, "mixes": True}, logarithm=True),
    Candidate("curves", {"penalty": 30}, logarithm=True),
    Candidate("forest", {"trees": 100, "leaf": 2, "columns": 0.4}, logarithm=True),
]
LEVELS = {"low": 0, "middle": 1, "high": 2}
FLEXIBLE: dict[str, Callable[[int], dict[str, Any]]] = {
    "linear": lambda level: {"penalty": (20, 2, 0.2)[level]},
    "curves": lambda level: {"penalty": (60, 8, 0.5)[level]},
    "kernel": lambda level: {"power": (0.2, 0.35, 0.5)[level], "mixes": level == 2},
    "neural": lambda level: NETWORK | {"depth": level + 1},
    "forest": lambda level: {"trees": 100, "leaf": (12, 4, 1)[level], "columns": 0.6},
    "boosting": lambda level: TREES | {"num_leaves": (4, 16, 64)[level], "min_data_in_leaf": 10, "lambda_l2": 2},
}
STIFFER = {"penalty": 1, "leaf": 1, "min_data_in_leaf": 1, "lambda_l2": 1, "decay": 1, "num_leaves": -1, "power": -0.3}
"""Which way, and how far, each setting moves for a stiffer model."""


def varied(kind: str, settings: dict[str, Any], random: np.random.Generator, only_stiffer: bool) -> dict[str, Any]:
    settings = dict(settings)
    for name in (name for name in STIFFER if name in settings):
        change = random.normal(0, 0.9)
        value = settings[name] * np.exp(STIFFER[name] * (abs(change) if only_stiffer else change))
        is_count = name in ("leaf", "min_data_in_leaf", "num_leaves")
        settings[name] = int(np.clip(value, 2, 200)) if is_count else float(f"{value:.2g}")
    if kind == "boosting":
        settings |= {
            "rounds": TREES["rounds"],
            "learning_rate": 0.04,
            "feature_fraction": round(random.uniform(0.2, 0.9), 2),
        }
    return settings | ({"rounds": NETWORK["rounds"]} if kind == "neural" else {})
