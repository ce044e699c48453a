"""The tables that the regressions share."""

from math import inf

from stillroom.core.statistics import Cell, ResultTable
from stillroom.core.wording import listed, quoted
from stillroom.statistics.relating.estimates import Coefficient, Fit, Test
from stillroom.statistics.relating.model import Model
from stillroom.statistics.relating.telling import amount_text, ratio_of, round_amount
from stillroom.statistics.tables import INTERVAL, Heading, interval_fields, table
from stillroom.statistics.terms import Column


def row_table(title: str, cells: list[tuple[Heading, Cell]], note: str = "") -> ResultTable:
    return table(title, [heading for heading, _ in cells], [[cell for _, cell in cells]], note=note)


def headline(model: Model, fit: Fit, measure: str, value: float, has_intercept: bool = True) -> ResultTable:
    """The coefficients, and under them a measure of fit."""
    coefficients = fit.coefficients
    rows: list[list[Cell]] = []
    for column in model.design.columns if has_intercept else model.design.columns[1:]:
        found = coefficients.get(column)
        rows.append([column.name] if found is None else [column.name, found.value, *found.interval, found.p])
    headings: list[Heading] = [("Term", "text"), ("Coefficient", "number"), *INTERVAL, ("p", "p")]
    return table("Coefficients", headings, [*rows, [measure, value]], note=references_note(model))


def references_note(model: Model) -> str:
    references = [f"{quoted(level)} for {quoted(name)}" for name, level in model.design.references.items()]
    note = f"Reference levels: {listed(references, most=len(references))}." if references else ""
    if model.interactions:
        note += " A term within an interaction holds where the other variable is 0 or at its reference level."
    return note.strip()


def test_headings(fit: Fit) -> list[Heading]:
    middle: list[Heading] = [("z", "number")] if fit.df == inf else [("t", "number"), ("df", "df")]
    return [("Term", "text"), ("B", "number"), ("SE", "number"), *middle, ("p", "p")]


def test_cells(name: str, coefficient: Coefficient) -> list[Cell]:
    df = [] if coefficient.df == inf else [coefficient.df]
    return [name, coefficient.value, coefficient.error, coefficient.statistic, *df, coefficient.p]


def coefficient_rows(fit: Fit) -> list[list[Cell]]:
    return [[*test_cells(column.name, found), *found.interval] for column, found in fit.coefficients.items()]


def ratios_table(model: Model, fit: Fit, ratio: str, meaning: str, has_intercept: bool = True) -> ResultTable:
    """A predictor on a very large or small scale has a second row, for a round amount of it."""
    coefficients = fit.coefficients
    rows: list[list[Cell]] = []
    for column in model.design.columns if has_intercept else model.design.columns[1:]:
        if column not in coefficients:
            rows.append([column.name])
            continue
        for name, amount in _amounts_of(model, column).items():
            scaled = coefficients[column].times(amount)
            rows.append([*test_cells(name, scaled), *map(ratio_of, (scaled.value, *scaled.interval))])
    note = f"{meaning} The intervals are Wald’s, of the {ratio.lower()}. {fit.method} {references_note(model)}"
    interval = interval_fields(spanner=f"95% CI of the {ratio.lower()}")
    return table("Coefficients", [*test_headings(fit), (ratio, "number"), *interval], rows, note=note)


def _amounts_of(model: Model, column: Column) -> dict[str, float]:
    amount = round_amount(model, column)
    return {column.name: 1} | ({} if amount == 1 else {f"{column.name}, per {amount_text(amount)}": amount})


def tests_table(title: str, heading: str, tests: dict[str, Test], note: str = "") -> ResultTable:
    """The tests are all of one kind."""
    if all(test.error_df == inf for test in tests.values()):
        headings: list[Heading] = [(heading, "text"), ("χ²", "number"), ("df", "df"), ("p", "p")]
        return table(
            title, headings, [[name, test.statistic, test.df, test.p] for name, test in tests.items()], note=note
        )
    headings = [(heading, "text"), ("F", "number"), ("df", "df"), ("Error df", "df"), ("p", "p")]
    rows: list[list[Cell]] = [[name, test.statistic, test.df, test.error_df, test.p] for name, test in tests.items()]
    return table(title, headings, rows, note=note)


def terms_tables(fit: Fit) -> list[ResultTable]:
    tests = fit.term_tests
    note = "Type II Wald tests: each term after all the others, except interactions that hold it."
    return [tests_table("Tests of whole terms", "Term", tests, note)] if tests else []
