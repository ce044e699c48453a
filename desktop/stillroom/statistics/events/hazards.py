"""A fitted Cox model: its coefficients, its tests, and its check of proportional hazards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from stillroom.core.statistics import Assumption, Cell, ResultTable
from stillroom.core.wording import named
from stillroom.statistics.design import covariance_of_totals, sandwich
from stillroom.statistics.events.curves import REACH, curve_of
from stillroom.statistics.events.durations import Durations
from stillroom.statistics.events.likelihood import Likelihood, NoEstimate, RiskSets, maximised
from stillroom.statistics.wording import LEVEL, p_text

Errors = Literal["model", "robust", "design"]
WHOLE_MODEL = "All terms"
LARGEST_LOG_RATIO = 700


@dataclass(frozen=True)
class ChiSquare:
    value: float
    df: int

    @property
    def p(self) -> float:
        return float(special.chdtrc(self.df, self.value))


def chi_square_of(estimates: np.ndarray, covariance: np.ndarray, places: Sequence[int]) -> ChiSquare | None:
    """That the estimates in these places are all 0. There is none if they cannot vary apart from each other."""
    sizes, directions = np.linalg.eigh(covariance[np.ix_(places, places)])
    if sizes[0] <= 1e-12 * max(sizes[-1], 1e-3):
        return None
    return ChiSquare(float(((estimates[list(places)] @ directions) ** 2 / sizes).sum()), len(places))


def chi_square_table(title: str, heading: str, tests: dict[str, ChiSquare | None], note: str = "") -> ResultTable:
    return ResultTable(
        title=title,
        columns=[heading, "χ²", "df", "p"],
        kinds=["text", "number", "df", "p"],
        rows=[[name, test.value, test.df, test.p] for name, test in tests.items() if test],
        note=note,
    )


class CoxModel:
    """Raises `NoEstimate` where a coefficient is infinite or cannot be told."""

    def __init__(self, durations: Durations, predictors: np.ndarray, errors: Errors) -> None:
        order = np.argsort(durations.times, kind="stable")
        self.durations = durations.at(order)
        self.spreads = predictors.std(axis=0)
        matrix = (predictors[order] - predictors.mean(axis=0)) / self.spreads
        self._kind = errors
        start = Likelihood(RiskSets(self.durations), matrix, np.zeros(len(self.spreads)))
        self._top = top = maximised(start)
        self.log_risks = top.log_risks
        self.likelihood_ratio = ChiSquare(max(2 * (top.value - start.value), 0), len(self.spreads))
        self._inverse = np.linalg.inv(top.information())
        self._covariance = self._inverse
        if errors != "model":
            self._row_scores = top.row_scores()
            self._covariance = sandwich(self._row_scores, self._inverse)
        if errors == "robust":  # Lin and Wei's has no correction for the number of rows.
            self._covariance *= 1 - 1 / len(order)
        has_no_spread = np.diag(self._covariance) < 1e-9 * np.diag(self._inverse)
        if has_no_spread.any():  # The scores of a very few rows can cancel.
            raise NoEstimate(has_no_spread)
        self.coefficients = top.coefficients / self.spreads
        self.errors = np.sqrt(np.diag(self._covariance)) / self.spreads

    def ratio(self, place: int, step: float = 1) -> tuple[float | None, ...]:
        """The hazard ratio and its interval. One that is too large to be held is None."""
        logs = step * (self.coefficients[place] + self.errors[place] * np.array([0, -REACH, REACH]))
        return tuple(float(np.exp(log)) if abs(log) < LARGEST_LOG_RATIO else None for log in logs)

    def wald(self, places: Sequence[int]) -> ChiSquare | None:
        return chi_square_of(self._top.coefficients, self._covariance, places)

    def drifts(self, terms: dict[str, list[int]]) -> dict[str, ChiSquare | None]:
        """Grambsch and Therneau's score test that a term's coefficients drift with Kaplan-Meier time."""
        top = self._top
        curve = curve_of(self.durations)
        just_before = np.append(1, curve.survival)[np.searchsorted(curve.times, self.durations.times[top.sets.events])]
        trend = (just_before.mean() - just_before)[:, None]
        crossed = top.information(trend)
        explained = self._inverse @ crossed
        if self._kind == "design":
            covariance = covariance_of_totals(top.row_scores(trend) - self._row_scores @ explained)
        else:
            covariance = top.information(trend**2) - crossed @ explained
        score = top.score(trend)
        whole = {WHOLE_MODEL: list(range(len(score)))} if len(terms) > 1 else {}
        return {name: chi_square_of(score, covariance, places) for name, places in (terms | whole).items()}


def ratio_table(model: CoxModel, names: list[str], note: str) -> ResultTable:
    rows: list[list[Cell]] = []
    for place, name in enumerate(names):
        coefficient, error = float(model.coefficients[place]), float(model.errors[place])
        z = coefficient / error
        rows.append([name, coefficient, error, z, float(2 * special.ndtr(-abs(z))), *model.ratio(place)])
    return ResultTable(
        title="Hazard ratios",
        columns=["Term", "B", "SE", "z", "p", "Hazard ratio", "Lower", "Upper"],
        kinds=["text", "number", "number", "number", "p", "number", "number", "number"],
        spanners=["", "", "", "", "", "", "95% CI", "95% CI"],
        rows=rows,
        note=note,
    )


def proportional_hazards(drifts: dict[str, ChiSquare | None]) -> Assumption:
    """Goes by the last test, which is of the whole model."""
    name = "Proportional hazards"
    *_, whole = drifts.values()
    if whole is None:
        return Assumption(name=name, holds=None, text="The events come at too few times to check this.")
    drifting = [term for term, test in drifts.items() if test and test.p < LEVEL and term != WHOLE_MODEL]
    if whole.p >= LEVEL:
        doubt = f", though that of {named(drifting)} may" if drifting else ""
        text = f"There is no clear sign that the hazard ratios change over time ({p_text(whole.p)}){doubt}."
        return Assumption(name=name, holds=True, text=text)
    which = f" for {named(drifting)}" if drifting else ""
    text = f"The hazard ratio changes over time{which} ({p_text(whole.p)}), so what is given is an average."
    return Assumption(name=name, holds=False, text=text)


INDEPENDENT_CENSORING = Assumption(
    name="Independent censoring",
    holds=None,
    text="Cases that were censored are taken to be as likely to have the event later as those still followed.",
)
