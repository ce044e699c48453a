"""Fitting by maximum likelihood, where some rows may be separated: their outcome follows from a predictor.

Such a predictor's coefficient has no finite estimate. The others tend to those of a fit without these rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from stillroom.core.errors import BadInput
from stillroom.core.wording import counted, listed, named, quoted
from stillroom.statistics.relating.model import Model, basis_of
from stillroom.statistics.terms import Column, Design

MOST_STEPS = 60
MOST_HALVINGS = 40
STILL = 1e-6
"""A row's linear predictor has settled once a step moves it by less."""
RUNNING_AWAY = 0.01
FLAT = 1e-13


class Likelihood(Protocol):
    """A model of statsmodels that also says where to start, and what a step does to each row."""

    def start(self) -> np.ndarray: ...
    def loglike(self, params: np.ndarray) -> float: ...
    def score(self, params: np.ndarray) -> np.ndarray: ...
    def hessian(self, params: np.ndarray) -> np.ndarray: ...

    def gains(self, step: np.ndarray) -> np.ndarray:
        """How far the step moves each row towards its own outcome. Below zero, going on for ever would harm it."""

    def slopes(self, params: np.ndarray) -> np.ndarray:
        """The coefficients of the basis, less its intercept."""


Kind = TypeVar("Kind", bound=Likelihood)


@dataclass(frozen=True)
class Maximum(Generic[Kind]):
    model: Model
    """A reference level whose rows are all separated has given way to another."""
    rows: np.ndarray
    """Whether each row was fitted. The others are separated."""
    design: Design
    basis: np.ndarray
    back: np.ndarray
    likelihood: Kind
    params: np.ndarray

    @property
    def estimable(self) -> list[Column]:
        """A column that stands in for one that was lost with the separated rows has no estimate of its own."""
        whole = self.model.design
        lost = [place for place, column in enumerate(whole.columns) if column not in self.design.columns]
        if not lost:
            return self.design.columns
        shares = self.back @ self.basis.T @ whole.matrix[self.rows][:, lost] / len(self.basis)
        sizes = dict(zip(whole.columns, np.abs(whole.matrix).max(axis=0), strict=True))
        lost_sizes = np.array([sizes[whole.columns[place]] for place in lost])
        return [
            column
            for column, own in zip(self.design.columns, shares, strict=True)
            if (np.abs(own) * sizes[column] < STILL * lost_sizes).all()
        ]

    def separation(self, ratio: str, outcome_of: Callable[[np.ndarray], str]) -> str:
        """A sentence on the separated rows, if any. `outcome_of` has words for the outcome of some rows."""
        if self.rows.all():
            return ""
        estimable = self.estimable
        blank = [column.name for column in self.model.design.columns[1:] if column not in estimable]
        causes = [
            f"{outcome_of(rows)} in {_all_of(int(rows.sum()))} where {where}"
            for where, rows in _separated_levels(self.model, self.rows).items()
        ]
        apart = ~self.rows
        cause = listed(causes, 3) or f"{outcome_of(apart)} in {_all_of(int(apart.sum()))} at one end of a predictor"
        if not blank:
            return f"{cause}."
        others = " The other terms are estimated from the remaining rows." if len(estimable) > 1 else ""
        return f"{cause}, so no {ratio} can be estimated for {named(blank)}.{others}"


def maximum_of(model: Model, likelihood_of: Callable[[np.ndarray, np.ndarray], Kind]) -> Maximum[Kind]:
    """`likelihood_of` is given which rows to take, and their basis."""
    rows = np.ones(model.sample.rows, dtype=bool)
    design = model.design
    while True:
        basis, back = basis_of(design)
        likelihood = likelihood_of(rows, basis)
        params, separated = _climb(likelihood, design)
        if separated is not None and not separated.any():
            return Maximum(model, rows, design, basis, back, likelihood, params)
        if separated is None or separated.all():
            raise _unbounded(model, design, back[1:, 1:] @ likelihood.slopes(params))
        rows[np.flatnonzero(rows)[separated]] = False
        model = _with_fitted_references(model, rows)
        design = model.design.at(rows)


def _climb(likelihood: Likelihood, design: Design) -> tuple[np.ndarray, np.ndarray | None]:
    """Newton's method, which stops at a step that helps some rows and moves no others. It gives those rows.

    It gives None for them if the coefficients never settle.
    """
    params = likelihood.start()
    height = likelihood.loglike(params)
    for _ in range(MOST_STEPS):
        with np.errstate(all="ignore"):
            curvature, slope = likelihood.hessian(params), likelihood.score(params)
        if not (np.isfinite(curvature).all() and np.isfinite(slope).all()):
            break
        step, _, rank, _ = np.linalg.lstsq(-curvature, slope, rcond=FLAT)
        if rank < len(params):
            break
        gains = likelihood.gains(step)
        separated = gains > RUNNING_AWAY
        if np.abs(gains).max() < STILL and np.abs(step).max() < RUNNING_AWAY:
            return params + step, separated
        if gains.min() > -STILL and separated.any() and _frees_a_column(design, separated):
            return params + step, separated
        params, height = _no_lower(likelihood, params, step, height)
    return params, None


def _no_lower(likelihood: Likelihood, params: np.ndarray, step: np.ndarray, height: float) -> tuple[np.ndarray, float]:
    for _ in range(MOST_HALVINGS):
        with np.errstate(all="ignore"):  # A step too far gives NaN, and is halved.
            reached = likelihood.loglike(params + step)
        if reached >= height - 1e-10 * (1 + abs(height)):
            return params + step, reached
        step = step / 2
    return params, height


def _frees_a_column(design: Design, separated: np.ndarray) -> bool:
    """Otherwise they are only far out, and the other rows will hold the coefficients back."""
    return bool(separated.all()) or len(design.at(~separated).columns) < len(design.columns)


def _unbounded(model: Model, design: Design, slopes: np.ndarray) -> BadInput:
    parts = design.matrix[:, 1:] * slopes
    pulls = {term: parts[:, np.array(places) - 1].sum(axis=1).std() for term, places in design.terms.items()}
    # A predictor whose columns went with the first separated rows is the likelier cause.
    gone = [term for term in model.design.terms if term not in pulls]
    causes = gone + sorted(pulls, key=lambda term: -pulls[term])[:1]
    company = ", alone or with the other predictors," if len(model.design.terms) > len(causes) else ""
    return BadInput(
        f"Going by {named(causes)}{company} the rows line up in order of {quoted(model.outcome.name)}, "
        "so the ratios have no finite estimate. Leave out a predictor, merge rare levels, or use more rows."
    )


def _with_fitted_references(model: Model, rows: np.ndarray) -> Model:
    references = dict(model.design.references)
    for name, reference in references.items():
        fitted = model.predictors[name].at(rows).without_empty_levels().levels
        if reference not in fitted and len(fitted) > 1:
            references[name] = fitted[0]
    return model if references == model.design.references else model.with_references(references)


def _separated_levels(model: Model, rows: np.ndarray) -> dict[str, np.ndarray]:
    """The levels, or else the pairs of levels in an interaction, of which no row was fitted."""
    categories = model.categories
    found = {}
    is_explained = rows.copy()
    for names in [*((name,) for name in categories), *model.interactions]:
        if not set(names) <= set(categories):
            continue
        shape = [len(categories[name].levels) for name in names]
        cells = np.ravel_multi_index([categories[name].groups for name in names], shape)
        for cell in np.setdiff1d(cells[~is_explained], cells[rows]):
            places = zip(names, np.unravel_index(cell, shape), strict=True)
            where = listed(f"{quoted(name)} is {quoted(categories[name].levels[place])}" for name, place in places)
            found[where] = cells == cell
            is_explained |= found[where]
    return found


def _all_of(rows: int) -> str:
    return {1: "the one row", 2: "both rows"}.get(rows, f"all {counted(rows, 'row')}")
