"""The design matrix of a model: a column for each number, for each level of a category, and for their products."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from math import prod
from typing import Literal

import numpy as np

from stillroom.core.errors import BadInput
from stillroom.core.wording import named
from stillroom.statistics.sample import Variable

Coding = Literal["treatment", "sum"]
"""Treatment coding sets each level against the reference. Sum coding is what type III tests need."""

MOST_COLUMNS = 200
INTERCEPT = "(Intercept)"
LEAST_OWN_VARIANCE = 1e-11
"""A column is aliased if those before it leave less than this share of its variance."""


@dataclass(frozen=True)
class Part:
    """A number, or one level of a category."""

    variable: str
    level: str | None = None

    @property
    def name(self) -> str:
        return self.variable if self.level is None else f"{self.variable}: {self.level}"


@dataclass(frozen=True)
class Column:
    """The product of its parts. The intercept has none."""

    parts: tuple[Part, ...] = ()

    @property
    def name(self) -> str:
        return " × ".join(part.name for part in self.parts) or INTERCEPT

    @property
    def term(self) -> str:
        return " × ".join(part.variable for part in self.parts) or INTERCEPT


@dataclass(frozen=True)
class Design:
    matrix: np.ndarray
    """Of full rank. Its first column is the intercept."""
    columns: list[Column]
    references: dict[str, str]
    """For each category, the level that has no column."""
    aliased: list[Column]
    """Left out of the matrix, as they are constant or follow from earlier columns."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def terms(self) -> dict[str, list[int]]:
        """The places of each term's columns, by the term's name. The intercept is not a term."""
        places: dict[str, list[int]] = {}
        for place, column in enumerate(self.columns):
            if column.parts:
                places.setdefault(column.term, []).append(place)
        return places

    @property
    def notes(self) -> list[str]:
        if not self.aliased:
            return []
        names = named(column.name for column in self.aliased)
        return [f"Left out for being constant, or for following from the other terms: {names}."]

    def at(self, rows: np.ndarray) -> "Design":
        """The design of some rows, less the columns that are aliased among them."""
        return _without_aliased(replace(self, matrix=self.matrix[rows]))


def design_of(
    variables: Sequence[Variable],
    interactions: Sequence[Sequence[str]] = (),
    references: Mapping[str, str] | None = None,
    coding: Coding = "treatment",
) -> Design:
    """The variables have no gaps or empty levels, as after `Sample.complete`. `is_category` says how each enters.

    A category's reference is its first level unless one is given. An interaction brings in the smaller ones within it.
    """
    by_name = {variable.name: variable for variable in variables}
    bases = {variable.name: _reference_of(variable, references or {}) for variable in variables if variable.is_category}
    terms = [(name,) for name in by_name] + _with_smaller_ones(interactions, list(by_name))
    _check_width(terms, by_name)

    parts = {name: _parts_of(variable, bases.get(name)) for name, variable in by_name.items()}
    columns = [Column(chosen) for term in terms for chosen in product(*(parts[name] for name in term))]
    matrix = np.ones((len(variables[0].present), 1 + len(columns)), order="F")
    for place, column in enumerate(columns, start=1):
        for part in column.parts:
            matrix[:, place] *= _values_of(part, by_name[part.variable], bases, coding)

    constants = [Column((Part(name),)) for name in by_name if not parts[name]]
    return _without_aliased(Design(matrix, [Column(), *columns], bases, constants))


def references_in(texts: Sequence[str], variables: Sequence[Variable]) -> dict[str, str]:
    """Reads an option whose texts are "variable=level"."""
    references = {}
    for text in texts:
        owners = [variable.name for variable in variables if text.startswith(f"{variable.name}=")]
        if not owners:
            raise BadInput(f'The reference "{text}" must be one of the predictors, an equals sign and a level.')
        owner = max(owners, key=len)
        references[owner] = text[len(owner) + 1 :]
    return references


def interactions_in(texts: Sequence[str], variables: Sequence[Variable]) -> list[tuple[str, ...]]:
    """Reads an option whose texts are "first*second"."""
    interactions = []
    for text in texts:
        names = _names_in(text, [variable.name for variable in variables])
        if names is None or len(set(names)) < 2:
            raise BadInput(f'The interaction "{text}" must be two or more of the predictors, with * between them.')
        interactions.append(names)
    return interactions


def _names_in(text: str, names: list[str]) -> tuple[str, ...] | None:
    """A name may itself hold a star."""
    if text.strip() in names:
        return (text.strip(),)
    for place, letter in enumerate(text):
        first = text[:place].strip()
        if letter == "*" and first in names and (rest := _names_in(text[place + 1 :], names)):
            return (first, *rest)
    return None


def _reference_of(variable: Variable, references: Mapping[str, str]) -> str:
    reference = references.get(variable.name, variable.levels[0])
    if reference not in variable.levels:
        raise BadInput(f'None of the rows used has "{reference}" for {variable.name}, so it cannot be the reference.')
    return reference


def _with_smaller_ones(interactions: Sequence[Sequence[str]], order: list[str]) -> list[tuple[str, ...]]:
    terms: set[tuple[str, ...]] = set()
    for interaction in interactions:
        names = sorted(set(interaction), key=order.index)
        if 2 ** len(names) > MOST_COLUMNS:
            raise BadInput(f"An interaction of {len(names)} variables has too many parts to estimate.")
        for size in range(2, len(names) + 1):
            terms.update(combinations(names, size))
    return sorted(terms, key=lambda term: (len(term), [order.index(name) for name in term]))


def _check_width(terms: list[tuple[str, ...]], by_name: dict[str, Variable]) -> None:
    widths = {name: len(variable.levels) - 1 if variable.is_category else 1 for name, variable in by_name.items()}
    sizes = {" × ".join(term): prod(widths[name] for name in term) for term in terms}
    if sum(sizes.values()) > MOST_COLUMNS:
        widest = max(sizes, key=lambda name: sizes[name])
        raise BadInput(
            f"A model can have {MOST_COLUMNS} coefficients. This one needs {sum(sizes.values()):,}, "
            f"of which {widest} takes {sizes[widest]:,}."
        )


def _parts_of(variable: Variable, reference: str | None) -> list[Part]:
    if not variable.is_category:
        return [Part(variable.name)]
    return [Part(variable.name, level) for level in variable.levels if level != reference]


def _values_of(part: Part, variable: Variable, references: dict[str, str], coding: Coding) -> np.ndarray:
    if part.level is None:
        return variable.values
    values = (variable.groups == variable.levels.index(part.level)).astype(float)
    if coding == "sum":
        values -= variable.groups == variable.levels.index(references[variable.name])
    return np.asarray(values)


def _without_aliased(design: Design) -> Design:
    """Sweeps the columns' covariances in order, so that of two columns that say the same the later one goes."""
    matrix = design.matrix
    varies = np.ptp(matrix, axis=0) > 0
    centred = matrix - matrix.mean(axis=0)
    left = centred.T @ centred
    whole = np.diag(left).copy()
    kept, aliased = [0], list(design.aliased)
    for place in range(1, matrix.shape[1]):
        if varies[place] and left[place, place] > LEAST_OWN_VARIANCE * whole[place]:
            left = left - np.outer(left[place], left[place] / left[place, place])
            kept.append(place)
        else:
            aliased.append(design.columns[place])
    if len(kept) == matrix.shape[1]:
        return design
    return Design(matrix[:, kept], [design.columns[place] for place in kept], design.references, aliased)
