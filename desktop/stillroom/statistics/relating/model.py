"""What every regression starts from: the complete rows, and the design that the options ask for."""

from dataclasses import dataclass, replace

import numpy as np

from stillroom.core.digits import in_full
from stillroom.core.errors import BadInput
from stillroom.core.wording import counted, listed, named, quoted
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample, Variable
from stillroom.statistics.terms import MOST_COLUMNS, Column, Design, design_of, interactions_in, references_in

FEW_ROWS = 5


@dataclass(frozen=True)
class Model:
    sample: Sample
    predictors: dict[str, Variable]
    interactions: list[tuple[str, ...]]
    design: Design
    is_robust: bool
    unranked: list[str]
    """Answers of the outcome, such as "Don't know", that count as gaps."""

    @property
    def outcome(self) -> Variable:
        return self.sample.one("outcome")

    @property
    def is_weighted(self) -> bool:
        return self.sample.weights is not None

    @property
    def weights(self) -> np.ndarray:
        """They average 1."""
        weights = self.sample.weights
        return np.ones(self.sample.rows) if weights is None else weights / weights.mean()

    @property
    def error_df(self) -> int:
        return self.sample.rows - len(self.design.columns)

    def with_references(self, references: dict[str, str]) -> "Model":
        return replace(self, design=design_of(list(self.predictors.values()), self.interactions, references))

    def rows_behind(self, column: Column) -> int:
        """For a column of two values, the rows that have the rarer one."""
        values = self.design.matrix[:, self.design.columns.index(column)]
        if not column.parts or not is_flag(values):
            return self.sample.rows
        highs = int((values == values.max()).sum())
        return min(highs, len(values) - highs)

    @property
    def categories(self) -> dict[str, Variable]:
        """With the numbers that have only two values."""
        return {
            name: as_category(variable)
            for name, variable in self.predictors.items()
            if variable.is_category or is_flag(variable.values)
        }

    @property
    def level_counts(self) -> dict[str, int]:
        return {
            f"{name}: {level}": int(count)
            for name, variable in self.predictors.items()
            if variable.is_category
            for level, count in zip(variable.levels, np.bincount(variable.groups), strict=True)
        }

    @property
    def is_rare(self) -> np.ndarray:
        """Whether each row is one of the few in a level of a category or a flag."""
        is_rare = np.zeros(self.sample.rows, dtype=bool)
        for variable in self.categories.values():
            is_rare |= (np.bincount(variable.groups) < FEW_ROWS)[variable.groups]
        return is_rare

    @property
    def smallest_group(self) -> int:
        return min([*map(self.rows_behind, self.design.columns), *self.level_counts.values()])

    @property
    def notes(self) -> list[str]:
        counts = {column.name: self.rows_behind(column) for column in self.design.columns[1:]} | self.level_counts
        thin = [f"{quoted(name)} ({counted(count, 'row')})" for name, count in counts.items() if count < FEW_ROWS]
        thin_note = [f"Too few rows for a firm estimate: {listed(thin)}."] if thin else []
        gaps = f"Rows where {quoted(self.outcome.name)} is {' or '.join(map(quoted, self.unranked))} are left out."
        return self.design.notes + thin_note + ([gaps] if self.unranked else [])


def model_of(sample: Sample, options: Options) -> Model:
    for setting in ("categories", "numbers"):
        for name in options.texts(setting):
            if name not in [variable.name for variable in sample.slots["columns"]]:
                raise BadInput(f"{quoted(name)} is to be treated as {setting}, but is not one of the predictors.")
    unranked = sample.one("outcome").unranked
    columns = [_as_number(each) if each.name in options.texts("numbers") else each for each in sample.slots["columns"]]
    sample = replace(sample, slots=sample.slots | {"outcome": [sample.one("outcome").ranked()], "columns": columns})
    sample = sample.complete()
    outcome = sample.one("outcome")
    if np.ptp(outcome.groups if outcome.numbers is None else outcome.values) == 0:
        raise BadInput(f"{quoted(outcome.name)} is the same in all the rows used, so there is nothing to account for.")

    chosen = options.texts("categories")
    predictors = [as_category(each) if each.name in chosen else each for each in sample.slots["columns"]]
    interactions = interactions_in(options.texts("interactions"), predictors)
    references = references_in(options.texts("references"), predictors)
    predictors = [as_category(each) if each.name in references else each for each in predictors]
    design = design_of(predictors, interactions, references)
    if sample.rows <= len(design.columns):
        raise BadInput(
            f"With {counted(sample.rows, 'complete row')}, there are too few to estimate this model. "
            "It needs more rows than coefficients."
        )
    if len(design.columns) == 1:
        raise BadInput(f"No predictor varies among the rows used: {named(each.name for each in predictors)}.")
    by_name = {each.name: each for each in predictors}
    return Model(sample, by_name, interactions, design, options.is_on("robust"), unranked)


def _as_number(variable: Variable) -> Variable:
    if variable.numbers is None:
        raise BadInput(f"{quoted(variable.name)} has no numbers, so it can only be a category.")
    return replace(variable.ranked(), is_category=False)


def as_category(variable: Variable, most: int = MOST_COLUMNS) -> Variable:
    if variable.places is not None:
        return replace(variable, is_category=True)
    values, places = np.unique(variable.values, return_inverse=True)
    if len(values) > most:
        raise BadInput(f"{quoted(variable.name)} has {len(values):,} different values, too many to treat as levels.")
    return replace(variable, places=places, levels=list(map(in_full, values)), is_category=True, is_ordered=True)


def is_flag(values: np.ndarray) -> bool:
    """It has two values at most."""
    return bool(((values == values.min()) | (values == values.max())).all())


def basis_of(design: Design) -> tuple[np.ndarray, np.ndarray]:
    """Uncorrelated columns of unit variance that span the design, and what turns their coefficients into its own.

    Fitting on these keeps the figures exact whatever the predictors' scales. The first is still the intercept.
    """
    means = design.matrix[:, 1:].mean(axis=0)
    centred = design.matrix[:, 1:] - means
    unmixing = np.linalg.inv(np.linalg.cholesky(centred.T @ centred / len(centred))).T
    back = np.eye(len(design.columns))
    back[1:, 1:] = unmixing
    back[0, 1:] = -means @ unmixing
    basis = np.ones(design.matrix.shape, order="F")
    basis[:, 1:] = centred @ unmixing
    return basis, back
