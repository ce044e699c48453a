"""What principal components and factor analysis share: the correlations, how many to keep, and their checks."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from stillroom.core.chart import Chart
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption, ResultTable
from stillroom.core.wording import counted, named
from stillroom.statistics.options import Options
from stillroom.statistics.scales.items import Items, bounded_text, names_where
from stillroom.statistics.wording import LEVEL, p_text

RANDOM_TABLES = 200
LEAST_EIGENVALUE = 1e-9
LEAST_KMO = 0.6
ROWS_WANTED = 100
ROWS_WANTED_FOR_EACH = 5


@dataclass(frozen=True)
class Structure:
    items: Items
    correlations: np.ndarray
    eigenvalues: np.ndarray
    """From the largest down."""
    directions: np.ndarray
    """A column for each eigenvalue."""
    by_chance: np.ndarray
    """What each eigenvalue stays under in 95% of tables of unrelated variables."""

    @property
    def size(self) -> int:
        return len(self.correlations)

    @property
    def rows(self) -> int:
        return self.items.sample.rows

    @property
    def rank(self) -> int:
        return int((self.eigenvalues > LEAST_EIGENVALUE).sum())

    @property
    def above_chance(self) -> int:
        """Counted up to the first that is not."""
        return int(np.logical_and.accumulate(self.eigenvalues > self.by_chance).sum())

    @property
    def dependence(self) -> str:
        """Empty unless some variables follow exactly from each other."""
        if self.rank == self.size:
            return ""
        involved = names_where(self.items.names, abs(self.directions[:, self.rank :]).max(axis=1) > 1e-4)
        return f"Among {named(involved)}, one follows exactly from the others, as a copy or a total does."


def structure_of(items: Items) -> Structure:
    rows, size = items.sample.rows, len(items.variables)
    if rows <= size:
        raise BadInput(f"This needs more rows than variables, and only {rows:,} have all {size} of them.")
    correlations = np.corrcoef(items.matrix(), rowvar=False)
    eigenvalues, directions = np.linalg.eigh(correlations)
    return Structure(items, correlations, eigenvalues[::-1].clip(0), directions[:, ::-1], _by_chance(rows, size))


def _by_chance(rows: int, size: int) -> np.ndarray:
    """Bartlett's decomposition draws the correlations of normal variables without drawing their rows."""
    generator = np.random.default_rng(0)
    roots = np.tril(generator.normal(size=(RANDOM_TABLES, size, size)), -1)
    places = np.arange(size)
    roots[:, places, places] = np.sqrt(generator.chisquare(rows - 1 - places, (RANDOM_TABLES, size)))
    roots /= np.linalg.norm(roots, axis=2, keepdims=True)
    return np.asarray(np.quantile(np.linalg.eigvalsh(roots @ roots.mT), 1 - LEVEL, axis=0)[::-1])


def number_to_keep(structure: Structure, options: Options, most: int, noun: str) -> tuple[int, str]:
    """The number, and a sentence on how it was chosen."""
    limit = f"These {structure.size} variables allow at most {counted(most, noun)}."
    if chosen := options.number("number"):
        if chosen != int(chosen) or not 1 <= chosen <= most:
            raise BadInput(f"Keep a whole number of {noun}s. {limit}")
        return int(chosen), f"The number was chosen; parallel analysis suggests {structure.above_chance}."
    if options.text("keep") == "parallel":
        found, rule = structure.above_chance, "parallel analysis"
    else:
        found, rule = int((structure.eigenvalues > 1).sum()), "the rule of eigenvalues above 1"
    if found == 0:
        return 1, f"By {rule} no {noun} stands out, so the one that is shown may be chance."
    if found > most:
        return most, f"By {rule} there would be {found}. {limit}"
    return found, f"The number is by {rule}."


@dataclass(frozen=True)
class Adequacy:
    """Whether the variables are related enough to be summed up."""

    kmo: float
    kmo_of_each: list[float]
    chi_square: float
    df: int

    @property
    def p(self) -> float:
        return float(special.chdtrc(self.df, self.chi_square))


def adequacy_of(structure: Structure) -> Adequacy | None:
    """There is none where the correlations have no inverse, or where a variable has no correlation at all."""
    size = structure.size
    is_pair = ~np.eye(size, dtype=bool)
    plain = (structure.correlations**2 * is_pair).sum(axis=0)
    if structure.dependence or not plain.all():
        return None
    inverse = np.linalg.inv(structure.correlations)
    partial = (inverse**2 / np.outer(np.diag(inverse), np.diag(inverse)) * is_pair).sum(axis=0)
    chi_square = -(structure.rows - 1 - (2 * size + 5) / 6) * np.log(structure.eigenvalues).sum()
    return Adequacy(
        float(plain.sum() / (plain + partial).sum()),
        (plain / (plain + partial)).tolist(),
        max(float(chi_square), 0),
        size * (size - 1) // 2,
    )


def adequacy_table(adequacy: Adequacy) -> ResultTable:
    return ResultTable(
        title="KMO and Bartlett’s test of sphericity",
        columns=["KMO", "χ²", "df", "p"],
        kinds=["bounded", "number", "df", "p"],
        rows=[[adequacy.kmo, adequacy.chi_square, adequacy.df, adequacy.p]],
        labels=0,
    )


def assumptions_of(structure: Structure, adequacy: Adequacy | None) -> list[Assumption]:
    wanted = max(ROWS_WANTED, ROWS_WANTED_FOR_EACH * structure.size)
    enough = Assumption(
        name="Enough rows",
        holds=structure.rows >= wanted,
        text=f"There are {structure.rows:,} rows, and steady loadings usually take {wanted:,} or more.",
    )
    if adequacy is None:
        cause = structure.dependence or "A variable is unrelated to all the others."
        return [Assumption(name="Sampling adequacy", holds=None, text=f"{cause} So there is no KMO."), enough]
    return [
        Assumption(
            name="Sampling adequacy",
            holds=adequacy.kmo >= LEAST_KMO,
            text=f"KMO is {bounded_text(adequacy.kmo)}, and should be {bounded_text(LEAST_KMO)} or more.",
        ),
        Assumption(
            name="Related variables",
            holds=adequacy.p < LEVEL,
            text=f"Bartlett’s test {'finds' if adequacy.p < LEVEL else 'does not find'} more correlation than chance "
            f"would give ({p_text(adequacy.p)}).",
        ),
        enough,
    ]


def eigenvalue_table(structure: Structure) -> ResultTable:
    percents = 100 * structure.eigenvalues / structure.size
    figures = np.column_stack([structure.eigenvalues, percents, percents.cumsum(), structure.by_chance])
    return ResultTable(
        title="Eigenvalues",
        columns=["Number", "Eigenvalue", "% of variance", "Cumulative %", "By chance"],
        kinds=["count", "number", "percent", "percent", "number"],
        rows=[[number, *row] for number, row in enumerate(figures.tolist(), 1)],
        note=f"By chance is the 95th percentile in {RANDOM_TABLES} random tables of this size.",
    )


def scree_plot(structure: Structure) -> Chart:
    series = {"These variables": structure.eigenvalues, "By chance": structure.by_chance}
    return Chart(
        mark="line",
        title="Scree plot",
        x="Number",
        y="Eigenvalue",
        color="Eigenvalues",
        rows=[[number, size, name] for name, sizes in series.items() for number, size in enumerate(sizes.tolist(), 1)],
    )
