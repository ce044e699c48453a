"""The rows and the items that an analysis of a scale works on."""

from dataclasses import dataclass

import numpy as np

from stillroom.core.apa import figure_text
from stillroom.core.errors import BadInput
from stillroom.core.wording import counted, named
from stillroom.statistics.sample import Sample, Variable

FEWEST_ROWS = 3


@dataclass(frozen=True)
class Items:
    sample: Sample
    """The rows that have every item."""
    variables: list[Variable]
    """The items that vary."""
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    def matrix(self) -> np.ndarray:
        return np.array([variable.values for variable in self.variables]).T


def items_of(sample: Sample, fewest: int) -> Items:
    sample = sample.complete()
    if sample.rows < FEWEST_ROWS:
        raise BadInput(f"Only {counted(sample.rows, 'row')} answered every item, and this needs {FEWEST_ROWS}.")
    constant = [variable.name for variable in sample.variables if np.ptp(variable.values) == 0]
    varying = [variable for variable in sample.variables if variable.name not in constant]
    notes = [f"Left out for being the same in every row: {named(constant)}."] if constant else []
    if len(varying) < fewest:
        raise BadInput(" ".join([f"This needs {fewest} items that vary.", *notes]))
    return Items(sample, varying, notes)


def correlations_from(covariance: np.ndarray) -> np.ndarray:
    spreads = np.sqrt(np.diag(covariance))
    return np.asarray(covariance / np.outer(spreads, spreads))


def names_where(names: list[str], is_chosen: np.ndarray) -> list[str]:
    return [name for name, chosen in zip(names, is_chosen, strict=True) if chosen]


def bounded_text(value: float) -> str:
    return figure_text(value, "bounded")
