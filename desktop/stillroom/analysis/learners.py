"""The kinds of model, behind one interface: floats and categories in, probabilities or numbers out."""

import time
import warnings
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

from stillroom.analysis.task import SEED

warnings.filterwarnings("ignore", category=ConvergenceWarning)  # Cross-validation judges a fit that stopped early.
warnings.filterwarnings("ignore", message="The number of unique classes is greater")
Check = tuple[pd.DataFrame, np.ndarray]


class Learner(BaseEstimator):
    """`kind` is linear, curves, kernel, forest or boosting. `classes` is 0 for a number."""

    def __init__(self, kind: str, settings: dict[str, Any], classes: int, logarithm: bool = False) -> None:
        self.kind, self.settings, self.classes, self.logarithm = kind, settings, classes, logarithm

    def fit(
        self,
        features: pd.DataFrame,
        truth: np.ndarray,
        check: Check | None = None,
        deadline: float = np.inf,
        threads: int = 1,
    ) -> "Learner":
        """With `check`, boosting stops when those rows no longer improve, or at the deadline."""
        if not self.classes:
            scaled = np.log1p(truth) if self.logarithm else truth
            self.centre_, self.spread_ = scaled.mean(), scaled.std() or 1.0
            self.range_ = self._scaled(truth).min(), self._scaled(truth).max()
        if self.kind == "boosting":
            self.booster_ = self._boost(features, truth, check, deadline, threads)
            self._loaded: Any = None
        else:
            self.inputs_ = Inputs({"forest": "plain", "curves": "curves"}.get(self.kind, "scaled")).fit(features)
            self.model_ = self._estimator(len(truth), threads).fit(
                self.inputs_.transform(features), self._scaled(truth)
            )
        return self

    def predict(self, features: pd.DataFrame) -> np.ndarray:
        if self.kind == "boosting":
            self._loaded = getattr(self, "_loaded", None) or lightgbm.Booster(model_str=self.booster_)
            raw = self._loaded.predict(_codes(features), num_threads=1)
            raw = np.column_stack([1 - raw, raw]) if self.classes == 2 else raw
        elif self.classes:
            raw = np.zeros((len(features), self.classes))  # A very rare class may be absent from a fold.
            raw[:, self.model_.classes_] = self.model_.predict_proba(self.inputs_.transform(features))
        else:
            raw = self.model_.predict(self.inputs_.transform(features))
        if self.classes:
            return raw
        # A straight line through logarithms can run off to absurd amounts.
        raw = (raw.clip(*self.range_) if self.logarithm else raw).astype(float) * self.spread_ + self.centre_
        return (np.expm1(raw) if self.logarithm else raw)[:, None]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_loaded"}

    def _scaled(self, truth: np.ndarray) -> np.ndarray:
        return truth if self.classes else ((np.log1p(truth) if self.logarithm else truth) - self.centre_) / self.spread_

    def _estimator(self, rows: int, threads: int) -> Any:
        if self.kind == "forest":
            forest = ExtraTreesClassifier if self.classes else ExtraTreesRegressor
            # Leaves are what a forest's size grows with, and the model has to fit in a project.
            leaf = max(self.settings["leaf"], rows * max(self.classes, 2) // 12_000)
            return forest(
                self.settings["trees"],
                min_samples_leaf=leaf,
                max_features=self.settings["columns"],
                n_jobs=threads,
                random_state=SEED,
            )
        strength = self.settings["penalty"]
        line = (
            LogisticRegression(C=1 / strength, max_iter=150, tol=1e-3 if rows < 2000 else 1e-4)
            if self.classes
            else Ridge(alpha=strength * 3)
        )
        if self.kind != "kernel":
            return line
        gamma = self.settings["reach"] / self.inputs_.variance_
        return make_pipeline(
            Nystroem(gamma=gamma, n_components=min(self.settings["points"], rows), random_state=SEED), line
        )

    def _boost(
        self, features: pd.DataFrame, truth: np.ndarray, check: Check | None, deadline: float, threads: int
    ) -> str:
        objective = {0: "regression", 2: "binary"}.get(self.classes, "multiclass")
        settings: dict[str, Any] = {
            "objective": objective,
            "num_class": self.classes if self.classes > 2 else 1,
            "seed": SEED,
        }
        settings |= {"verbose": -1, "num_threads": threads, "force_col_wise": True, "deterministic": True}
        settings |= {"min_data_per_group": 20, "cat_smooth": 20} | self.settings
        settings["min_data_in_leaf"] = min(self.settings.get("min_data_in_leaf", 20), max(len(truth) // 20, 2))
        rounds = settings.pop("rounds")
        categories = [i for i, kind in enumerate(features.dtypes) if kind == "category"]
        data = lightgbm.Dataset(_codes(features), self._scaled(truth), categorical_feature=categories, params=settings)
        booster = lightgbm.Booster(settings, data)
        if check:
            booster.add_valid(data.create_valid(_codes(check[0]), self._scaled(check[1]), params=settings), "check")
        patience, best, self.rounds_ = int(10 + 1.5 / self.settings["learning_rate"]), np.inf, 1
        for done in range(1, rounds + 1):
            booster.update()
            error = booster.eval_valid()[0][2] if check else -done
            if error < best:
                best, self.rounds_ = error, done
            if done - self.rounds_ > patience or time.monotonic() > deadline:
                break
        return booster.model_to_string(self.rounds_)


def _codes(features: pd.DataFrame) -> np.ndarray:
    return np.column_stack(
        [column.cat.codes if column.dtype == "category" else column for _, column in features.items()]
    ).astype(float)


class Inputs(BaseEstimator):
    """Numbers without gaps, and a column for each category. `scaled` evens out skew; `curves` also bends."""

    def __init__(self, style: str) -> None:
        self.style = style

    def fit(self, features: pd.DataFrame) -> "Inputs":
        numbers = features.select_dtypes("number")
        self.medians_ = numbers.median().fillna(0).to_numpy()
        self.gappy_ = np.flatnonzero(numbers.isna().any())
        filled = self._filled(numbers.to_numpy())
        self.spreads_ = np.where(filled.std(axis=0) > 0, filled.std(axis=0), np.inf)
        quartile_range = np.subtract(*np.quantile(filled, [0.75, 0.25], axis=0))
        self.spreads_ = np.where(quartile_range > 0, np.minimum(quartile_range, self.spreads_), self.spreads_)
        self.knots_ = [np.unique(np.quantile(column, np.linspace(0.01, 0.99, 7))) for column in filled.T]
        self.variance_ = float(self.transform(features[:5000]).var(axis=0).sum()) or 1.0
        return self

    def _filled(self, numbers: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(numbers), self.medians_, numbers)

    def transform(self, features: pd.DataFrame) -> np.ndarray:
        numbers = features.select_dtypes("number").to_numpy(float)
        filled = self._filled(numbers)
        scaled = (filled - self.medians_) / self.spreads_
        blocks = [scaled if self.style == "plain" else 2 * np.arcsinh(scaled / 2), np.isnan(numbers[:, self.gappy_])]
        if self.style == "curves":  # A ramp between each pair of knots, so that a penalty favours smooth curves.
            ramps = [
                (column[:, None] - k[:-1]) / np.diff(k)
                for column, k in zip(filled.T, self.knots_, strict=True)
                if len(k) > 2
            ]
            blocks += [ramp.clip(0, 1) - 0.5 for ramp in ramps]
        for _, column in features.select_dtypes("category").items():
            blocks.append(column.cat.codes.to_numpy()[:, None] == np.arange(len(column.cat.categories)))
        return np.hstack(blocks, dtype=np.float32, casting="unsafe")
