"""The values that an analysis is given."""

from dataclasses import dataclass, field, replace

import numpy as np

from stillroom.core.errors import BadInput
from stillroom.core.wording import named


@dataclass(frozen=True)
class Variable:
    """One column. It has numbers, categories or both."""

    name: str
    numbers: np.ndarray | None = None
    """Floats, with NaN for a gap. A labelled scale has its codes here, and yes and no are 1 and 0."""
    places: np.ndarray | None = None
    """For each row, the place of its value in `levels`, or -1 for a gap."""
    levels: list[str] = field(default_factory=list)
    """In their order. Some may have no rows."""
    is_category: bool = False
    """How an analysis that takes either should treat it."""
    is_ordered: bool = False
    """The order of its levels means something."""
    label: str = ""
    """What a survey file says of it, such as the question that was asked."""
    ends: tuple[float, float] | None = None
    """The lowest and highest code of a labelled scale, whether or not any row has them."""
    unranked: list[str] = field(default_factory=list)
    """Those of its levels, such as "Don't know", that stand outside the order. They have no number."""
    scores: dict[str, float] = field(default_factory=dict)
    """For words that came with no codes: the number that was given to each."""

    @property
    def present(self) -> np.ndarray:
        if self.numbers is None or (self.unranked and self.is_category):
            return self.groups >= 0
        return ~np.isnan(self.numbers)

    @property
    def values(self) -> np.ndarray:
        assert self.numbers is not None
        return self.numbers

    @property
    def groups(self) -> np.ndarray:
        assert self.places is not None
        return self.places

    def at(self, rows: np.ndarray) -> "Variable":
        numbers = None if self.numbers is None else self.numbers[rows]
        places = None if self.places is None else self.places[rows]
        return replace(self, numbers=numbers, places=places)

    def ranked(self) -> "Variable":
        """With a gap for each unranked level. Whatever goes by the order or the numbers of categories needs this."""
        if not self.unranked:
            return self
        is_ranked = np.array([level not in self.unranked for level in self.levels], dtype=bool)
        return replace(self._with_levels(is_ranked), unranked=[])

    def without_empty_levels(self) -> "Variable":
        if self.places is None:
            return self
        return self._with_levels(np.bincount(self.places[self.places >= 0], minlength=len(self.levels)) > 0)

    def _with_levels(self, is_kept: np.ndarray) -> "Variable":
        kept_places = np.where(is_kept, np.cumsum(is_kept) - 1, -1)
        new_places = np.append(kept_places, -1)  # A gap's place, -1, finds the last of these.
        levels = [level for level, kept in zip(self.levels, is_kept, strict=True) if kept]
        return replace(self, places=new_places[self.groups], levels=levels)


@dataclass(frozen=True)
class Sample:
    slots: dict[str, list[Variable]]
    """Every slot of the form is there, with no variables if it was left empty."""
    rows: int
    weights: np.ndarray | None = None
    """Sampling weights, all above zero."""
    left_out: int = 0

    def one(self, slot: str) -> Variable:
        return self.slots[slot][0]

    @property
    def variables(self) -> list[Variable]:
        return [variable for variables in self.slots.values() for variable in variables]

    def at(self, is_kept: np.ndarray) -> "Sample":
        """The other rows count as left out, and so do the levels that only they had."""
        slots = {
            slot: [variable.at(is_kept).without_empty_levels() for variable in variables]
            for slot, variables in self.slots.items()
        }
        rows = int(is_kept.sum())
        weights = None if self.weights is None else self.weights[is_kept]
        return Sample(slots, rows, weights, self.left_out + self.rows - rows)

    def complete(self) -> "Sample":
        """The rows that have a value of every variable."""
        is_whole = np.logical_and.reduce([variable.present for variable in self.variables])
        if not is_whole.any():
            raise BadInput(f"No row has a value in each of {named(variable.name for variable in self.variables)}.")
        return self.at(is_whole)
