"""The kinds of model, behind one interface: floats and categories in, probabilities or numbers out."""

import warnings
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge

from stillroom.analysis import neural
from stillroom.analysis.features import MEANS, RESIDUALS
from stillroom.analysis.similarity import Similarity
from stillroom.analysis.task import SEED

warnings.filterwarnings("ignore", category=ConvergenceWarning)  # Cross-validation judges a fit that stopped early.
warnings.filterwarnings("ignore", message="The number of unique classes is greater")
Check = tuple[pd.DataFrame, np.ndarray]
MOST_ROWS = {"kernel": 30_000, "forest": 60_000, "curves": 150_000, "linear": 300_000, "neural": 150_000}
"""Beyond so many, more rows would cost a kind much time or memory and teach it little."""
TREES_AT_ONCE = 20
INPUT_STYLES = {"forest": "plain", "curves": "curves"}


class Learner(BaseEstimator):
    """`kind` is linear, curves, kernel, neural, forest or boosting. `classes` is 0 for a number.

    With `residuals` it reads a category of many values by what other columns leave unexplained, and not by its mean.
    """

    def __init__(
        self,
        kind: str,
        settings: dict[str, Any],
        classes: int,
        logarithm: bool = False,
        residuals: bool = False,
        seed: int = SEED,
    ) -> None:
        self.kind = kind
        self.settings = settings
        self.classes = classes
        self.logarithm = logarithm
        self.residuals = residuals
        self.seed = seed

    def fit(
        self,
        features: pd.DataFrame,
        truth: np.ndarray,
        check: Check | None = None,
        is_late: Callable[[], bool] = bool,
        fewest_rows: int = 1,
    ) -> "Learner":
        """A kind that learns in rounds stops when the `check` rows no longer improve, or once it is late.

        No leaf of a tree, and no landmark, has fewer than `fewest_rows`.
        """
        if len(truth) > (most := MOST_ROWS.get(self.kind, len(truth))):
            some = np.random.default_rng(self.seed).permutation(len(truth))[:most]
            features, truth = features.iloc[some], truth[some]
        features = self._seen(features)
        check = check and (self._seen(check[0]), check[1])
        if not self.classes:
            scaled = np.log1p(truth) if self.logarithm else truth
            self.centre_, self.spread_ = scaled.mean(), scaled.std() or 1.0
            self.range_ = self._scaled(truth).min(), self._scaled(truth).max()
        if self.kind == "boosting":
            self.booster_ = self._boost(features, truth, check, is_late, fewest_rows)
            self._loaded: Any = None
            return self
        self.inputs_ = Inputs(self.settings.get("inputs") or INPUT_STYLES.get(self.kind, "scaled"), self.logarithm).fit(
            features
        )
        inputs = self.inputs_.transform(features)
        if self.kind == "neural":
            self.layers_ = self._train(inputs, truth, check, is_late)
        elif self.kind == "kernel":
            self.model_ = Similarity(**self.settings).fit(inputs, self._matrix(truth), is_late, fewest_rows)
        elif self.kind == "forest":
            self.model_ = self._estimator(len(truth), fewest_rows).set_params(warm_start=True)
            for trees in (*range(TREES_AT_ONCE, self.settings["trees"], TREES_AT_ONCE), self.settings["trees"]):
                is_late()  # It raises on Stop. Being late alone must not thin the forest.
                self.model_.set_params(n_estimators=trees).fit(inputs, self._scaled(truth))
        else:
            self.model_ = self._estimator(len(truth), fewest_rows).fit(inputs, self._scaled(truth))
        return self

    def predict(self, features: pd.DataFrame) -> np.ndarray:
        raw = self._raw(self._seen(features))
        if self.classes:
            return raw
        # A straight line through logarithms can run off to absurd amounts.
        raw = (raw.clip(*self.range_) if self.logarithm else raw).astype(float) * self.spread_ + self.centre_
        return (np.expm1(raw) if self.logarithm else raw).reshape(-1, 1)

    def _raw(self, features: pd.DataFrame) -> np.ndarray:
        if self.kind == "boosting":
            self._loaded = getattr(self, "_loaded", None) or lightgbm.Booster(model_str=self.booster_)
            raw = self._loaded.predict(_codes(features), num_threads=1)
            return np.column_stack([1 - raw, raw]) if self.classes == 2 else raw
        inputs = self.inputs_.transform(features)
        if self.kind == "neural":
            return neural.outputs(self.layers_, inputs)
        if self.kind == "kernel" or not self.classes:
            return self.model_.predict(inputs)
        raw = np.zeros((len(features), self.classes))  # A very rare class may be absent from a fold.
        raw[:, self.model_.classes_] = self.model_.predict_proba(inputs)
        return raw

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_loaded"}

    def _seen(self, features: pd.DataFrame) -> pd.DataFrame:
        return features.loc[:, ~features.columns.str.startswith(MEANS if self.residuals else RESIDUALS)]

    def _scaled(self, truth: np.ndarray) -> np.ndarray:
        return truth if self.classes else ((np.log1p(truth) if self.logarithm else truth) - self.centre_) / self.spread_

    def _matrix(self, truth: np.ndarray) -> np.ndarray:
        return (np.eye(self.classes)[truth] if self.classes else self._scaled(truth)[:, None]).astype(np.float32)

    def _estimator(self, rows: int, fewest_rows: int) -> Any:
        if self.kind == "forest":
            forest = ExtraTreesClassifier if self.classes else ExtraTreesRegressor
            # Leaves are what a forest's size grows with, and the model has to fit in a project.
            leaf = max(self.settings["leaf"], fewest_rows, rows * max(self.classes, 2) // 12_000)
            return forest(
                self.settings["trees"],
                min_samples_leaf=leaf,
                max_features=self.settings["columns"],
                random_state=self.seed,
            )
        if self.classes:
            return LogisticRegression(C=1 / self.settings["penalty"], max_iter=150, tol=1e-3 if rows < 2000 else 1e-4)
        return Ridge(alpha=self.settings["penalty"] * 3)

    def _best_round(
        self, rounds: Iterator[tuple[float | None, Any]], patience: int, is_late: Callable[[], bool]
    ) -> Any:
        """Each round gives its error, or None where there are no rows to check on, and what to keep of it."""
        best = np.inf
        kept = None
        self.rounds_ = 1
        for done, (error, state) in enumerate(islice(rounds, self.settings["rounds"]), 1):
            if error is None or error < best or done == 1:
                best = error or 0
                kept = state
                self.rounds_ = done
            if done > 1.1 * self.rounds_ + patience or is_late():
                break
        return kept

    def _train(self, inputs: np.ndarray, truth: np.ndarray, check: Check | None, is_late: Callable[[], bool]) -> Any:
        checked = check and (self.inputs_.transform(check[0][:3000]), self._matrix(check[1][:3000]))

        def error(layers: neural.Layers) -> float | None:
            if not checked:
                return None
            found = neural.outputs(layers, checked[0])
            return float(np.sum(-checked[1] * np.log(found + 1e-7) if self.classes else (found - checked[1]) ** 2))

        shape = {name: self.settings[name] for name in ("depth", "rate", "decay")}
        rounds = neural.train(inputs, self._matrix(truth), self.seed, **shape)
        return self._best_round(((error(layers), layers) for layers in rounds), 8, is_late)

    def _boost(
        self,
        features: pd.DataFrame,
        truth: np.ndarray,
        check: Check | None,
        is_late: Callable[[], bool],
        fewest_rows: int,
    ) -> str:
        objective = {0: "regression", 2: "binary"}.get(self.classes, "multiclass")
        settings: dict[str, Any] = {"objective": objective, "num_class": self.classes if self.classes > 2 else 1}
        settings |= {"seed": self.seed, "verbose": -1, "num_threads": 1, "force_col_wise": True, "deterministic": True}
        settings |= {"min_data_per_group": 20, "cat_smooth": 20} | self.settings
        leaf = min(self.settings.get("min_data_in_leaf", 20), max(len(truth) // 20, 2))
        settings["min_data_in_leaf"] = max(leaf, fewest_rows)
        del settings["rounds"]
        categories = [i for i, kind in enumerate(features.dtypes) if kind == "category"]
        data = lightgbm.Dataset(_codes(features), self._scaled(truth), categorical_feature=categories, params=settings)
        booster = lightgbm.Booster(settings, data)
        if check:
            booster.add_valid(data.create_valid(_codes(check[0]), self._scaled(check[1]), params=settings), "check")

        def rounds() -> Iterator[tuple[float | None, None]]:
            while True:
                booster.update()
                yield booster.eval_valid()[0][2] if check else None, None

        self._best_round(rounds(), int(10 + 1.5 / self.settings["learning_rate"]), is_late)
        return booster.model_to_string(self.rounds_)


def _codes(features: pd.DataFrame) -> np.ndarray:
    return np.column_stack(
        [column.cat.codes if column.dtype == "category" else column for _, column in features.items()]
    ).astype(float, copy=False)


class Inputs(BaseEstimator):
    """Numbers without gaps, and a column for each category. `scaled` evens out skew; `curves` also bends.

    `reined` holds numbers within the range of nearly all rows: in logarithms, an extreme one would be multiplied up.
    """

    def __init__(self, style: str, reined: bool) -> None:
        self.style, self.reined = style, reined

    def fit(self, features: pd.DataFrame) -> "Inputs":
        numbers = features.select_dtypes("number")
        self.medians_ = numbers.median().fillna(0).to_numpy()
        self.gappy_ = np.flatnonzero(numbers.isna().any())
        filled = self._filled(numbers.to_numpy())
        self.spreads_ = np.where(filled.std(axis=0) > 0, filled.std(axis=0), np.inf)
        quartile_range = np.subtract(*np.quantile(filled, [0.75, 0.25], axis=0))
        self.spreads_ = np.where(quartile_range > 0, np.minimum(quartile_range, self.spreads_), self.spreads_)
        self.limits_ = np.quantile(filled, [0.005, 0.995], axis=0) if self.reined else (-np.inf, np.inf)
        self.knots_ = [np.unique(np.quantile(column, np.linspace(0.01, 0.99, 7))) for column in filled.T]
        return self

    def _filled(self, numbers: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(numbers), self.medians_, numbers)

    def transform(self, features: pd.DataFrame) -> np.ndarray:
        numbers = features.select_dtypes("number").to_numpy(float)
        filled = self._filled(numbers)
        scaled = (filled.clip(*self.limits_) - self.medians_) / self.spreads_
        blocks = [scaled if self.style == "plain" else 2 * np.arcsinh(scaled / 2), np.isnan(numbers[:, self.gappy_])]
        if self.style == "curves":  # A ramp between each pair of knots, so that a penalty favours smooth curves.
            for column, knots in zip(filled.T, self.knots_, strict=True):
                if len(knots) > 2:
                    blocks.append(((column[:, None] - knots[:-1]) / np.diff(knots)).clip(0, 1).astype(np.float32) - 0.5)
        for _, column in features.select_dtypes("category").items():
            blocks.append(column.cat.codes.to_numpy()[:, None] == np.arange(len(column.cat.categories)))
        return np.hstack(blocks, dtype=np.float32, casting="unsafe")
