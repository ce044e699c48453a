"""The tables of a rotated solution, of components or of factors."""

import numpy as np

from stillroom.core.statistics import Findings, ResultTable
from stillroom.core.wording import counted, named, percent
from stillroom.statistics.scales.items import bounded_text, names_where
from stillroom.statistics.scales.rotating import Solution
from stillroom.statistics.scales.structure import (
    Adequacy,
    Structure,
    adequacy_of,
    adequacy_table,
    assumptions_of,
    eigenvalue_table,
    scree_plot,
)

WEAK_LOADING = 0.3


def findings_from(structure: Structure, solution: Solution, noun: str, method: str, how_chosen: str) -> Findings:
    names = structure.items.names
    count = solution.pattern.shape[1]
    titles = [f"{noun.capitalize()} {number}" for number in range(1, count + 1)]
    adequacy = adequacy_of(structure)
    variance = _variance_table(titles, solution, noun)
    tables = [_loading_table(names, titles, solution, adequacy, method), variance]
    if solution.is_oblique:
        tables.append(_matrix_table("Structure matrix", "Variable", names, titles, solution.structure))
        title = f"Correlations of the {noun}s"
        tables.append(_matrix_table(title, noun.capitalize(), titles, titles, solution.correlations))
    tables.append(eigenvalue_table(structure))
    if adequacy:
        tables.append(adequacy_table(adequacy))

    notes = list(structure.items.notes)
    if weak := names_where(names, abs(solution.pattern).max(axis=1) < WEAK_LOADING):
        notes.append(f"No loading reaches {bounded_text(WEAK_LOADING)} for {named(weak)}.")
    share = percent(round(solution.communalities.mean(), 9))
    verb = "accounts" if count == 1 else "account"
    return Findings(
        text=f"{counted(count, noun)} {verb} for {share} of the variance of the {len(names)} variables. {how_chosen}",
        used=structure.rows,
        left_out=structure.items.sample.left_out,
        headline=variance,
        tables=tables,
        assumptions=assumptions_of(structure, adequacy),
        charts=[scree_plot(structure)],
        notes=notes,
        smallest_group=structure.rows,
    )


def _loading_table(
    names: list[str], titles: list[str], solution: Solution, adequacy: Adequacy | None, method: str
) -> ResultTable:
    figures = np.column_stack([solution.pattern, solution.communalities, 1 - solution.communalities]).tolist()
    kmos = adequacy.kmo_of_each if adequacy else [None] * len(names)
    rotation = "not rotated" if solution.rotation == "none" else f"{solution.rotation} with Kaiser normalisation"
    return ResultTable(
        title="Loadings (pattern matrix)" if solution.is_oblique else "Loadings",
        columns=["Variable", *titles, "Communality", "Uniqueness", "KMO"],
        kinds=["text", *["bounded"] * (len(titles) + 3)],
        rows=[[name, *row, kmo] for name, row, kmo in zip(names, figures, kmos, strict=True)],
        note=f"{method} of the correlations, {rotation}.",
    )


def _variance_table(titles: list[str], solution: Solution, noun: str) -> ResultTable:
    percents = 100 * solution.variances / len(solution.pattern)
    figures = np.column_stack([solution.variances, percents, percents.cumsum()]).tolist()
    return ResultTable(
        title="Variance explained",
        columns=[noun.capitalize(), "Sum of squared loadings", "% of variance", "Cumulative %"],
        kinds=["text", "number", "percent", "percent"],
        rows=[[title, *row] for title, row in zip(titles, figures, strict=True)],
        note=f"What the {noun}s share is divided between them." if solution.is_oblique else "",
    )


def _matrix_table(title: str, corner: str, down: list[str], across: list[str], figures: np.ndarray) -> ResultTable:
    return ResultTable(
        title=title,
        columns=[corner, *across],
        kinds=["text", *["bounded"] * len(across)],
        rows=[[name, *row] for name, row in zip(down, figures.tolist(), strict=True)],
    )
