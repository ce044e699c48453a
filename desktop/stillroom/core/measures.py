"""Kinds of problem, and the measures that a model is judged by."""

from dataclasses import dataclass
from typing import Literal

from stillroom.core.wording import figure

Problem = Literal["binary", "multiclass", "regression"]
Split = Literal["auto", "random", "time", "group"]
FEWEST_ROWS = 20
FEWEST_OF_A_CLASS = 5
PROBLEM_NAMES: dict[Problem, str] = {
    "binary": "One of two outcomes",
    "multiclass": "One of several classes",
    "regression": "A number",
}


@dataclass(frozen=True)
class Measure:
    name: str
    meaning: str
    higher_is_better: bool = True
    in_target_units: bool = False

    def shown(self, value: float) -> str:
        return figure(value) if self.in_target_units else f"{value:.3f}".replace("-0.000", "0.000")

    def beats(self, value: float, other: float) -> bool:
        return value > other if self.higher_is_better else value < other


MEASURES = {
    "auc": Measure("AUC", "how well it ranks cases"),
    "balanced_accuracy": Measure("Balanced accuracy", "how often it is right, with each class counting equally"),
    "accuracy": Measure("Accuracy", "how often it is right"),
    "log_loss": Measure("Log loss", "how good its probabilities are", higher_is_better=False),
    "r2": Measure("R²", "how much of the variation it explains"),
    "rmse": Measure("RMSE", "its usual error, with large ones counting more", False, in_target_units=True),
    "mae": Measure("MAE", "its average error", False, in_target_units=True),
}
MEASURES_FOR: dict[Problem, list[str]] = {
    "binary": ["auc", "balanced_accuracy", "accuracy", "log_loss"],
    "multiclass": ["balanced_accuracy", "accuracy", "log_loss"],
    "regression": ["r2", "rmse", "mae"],
}
"""The first is the suggested one, and the one that the orchestrator's thresholds apply to."""
