"""The plain sentence of a regression, and the round amounts that it is told in."""

from collections.abc import Callable
from math import exp, floor, log10

import numpy as np

from stillroom.core.digits import to_digits
from stillroom.core.wording import measured, named, quoted
from stillroom.statistics.relating.estimates import Coefficient, Fit, variables_of
from stillroom.statistics.relating.model import FEW_ROWS, Model, is_flag
from stillroom.statistics.terms import Column
from stillroom.statistics.wording import LEVEL, p_text

Effect = Callable[[Coefficient], str]
"""Words for what goes with a predictor, up to the p-value: "a rise of 2 in “y” (95% interval 1 to 3"."""

WIDE_SPREAD = 20
"""From this spread on, one more of a number is too little to tell."""
LARGEST_LOG = 700


def round_amount(model: Model, column: Column) -> float:
    """1, or a power of ten near the predictor's spread where that is far from 1."""
    if len(column.parts) != 1 or column.parts[0].level is not None:
        return 1
    values = model.predictors[column.parts[0].variable].values
    if is_flag(values):
        return float(np.ptp(values))
    lower, upper = np.quantile(values, [0.25, 0.75])
    spread = min(values.std(), upper - lower or np.inf)  # A few far values must not set the amount.
    if spread >= WIDE_SPREAD or (spread < 0.5 and (values != values.round()).any()):
        return float(10.0 ** floor(log10(spread)))
    return 1


def amount_text(amount: float) -> str:
    return to_digits(amount, 10, grouped=True)


def ratio_of(log: float) -> float:
    return exp(min(log, LARGEST_LOG))


def change_in(outcome: str) -> Effect:
    def effect(coefficient: Coefficient) -> str:
        value, low, high = _told_apart([coefficient.value, *coefficient.interval], 0, 4)
        return f"a difference of {value} in {quoted(outcome)} (95% interval {low} to {high}"

    return effect


def times(what: str) -> Effect:
    def effect(coefficient: Coefficient) -> str:
        value, low, high = _told_apart([ratio_of(log) for log in (coefficient.value, *coefficient.interval)], 1, 3)
        return f"{value} times {what} (95% interval {low} to {high}"

    return effect


def _told_apart(values: list[float], nothing: float, fewest_digits: int) -> list[str]:
    """With enough digits that none reads as another, or as the value that stands for no link."""
    for digits in range(fewest_digits, 10):
        if len({to_digits(value, digits) for value in {*values, nothing}}) == len({*values, nothing}):
            break
    return [to_digits(value, digits, grouped=True) for value in values]


def sentence(link: str, more: str) -> str:
    return " ".join(part for part in (link, more, "This shows links, not causes.") if part)


def clearest_link(model: Model, fit: Fit, effect: Effect) -> str:
    """A term within an interaction is passed over, as its coefficient holds at only one value of the others."""
    whole = [variables_of(column) for column in model.design.columns]
    columns = [column for column in fit.columns if column.parts]
    columns = [column for column in columns if not any(variables_of(column) < others for others in whole)]
    columns = [column for column in columns if model.rows_behind(column) >= FEW_ROWS] or columns
    if not columns:
        return ""
    tests, coefficients = fit.term_tests, fit.coefficients
    column = min(
        columns,
        key=lambda each: (tests[each.term].p, -tests[each.term].statistic, -abs(coefficients[each].statistic)),
    )
    test = tests[column.term]
    outcome = quoted(model.outcome.name)
    if len(column.parts) > 1:
        first, *others = [part.variable for part in column.parts]
        verdict = "depends" if test.p < LEVEL else "does not clearly depend"
        return f"How {outcome} goes with {quoted(first)} {verdict} on {named(others)} ({p_text(test.p)})."

    coefficient = coefficients[column].times(round_amount(model, column))
    link = f"{_step_in(model, column)} goes with {effect(coefficient)}, {p_text(coefficient.p)})"
    is_alone = len(model.design.terms) == 1
    if test.p < LEVEL:
        if coefficient.p >= LEVEL:  # Its levels differ from each other, though none does clearly from the reference.
            link = f"{outcome} differs by {quoted(column.term)} ({p_text(test.p)}); at the clearest, {link}"
        return f"{link}." if is_alone else f"With the other predictors held equal, {link}."
    if test.df > 1 or is_alone:
        opening = f"{quoted(column.term)} shows no clear link with {outcome}"
        if test.df > 1:
            return f"{opening} ({p_text(test.p)}){'' if is_alone else ', though it comes nearest of the predictors'}."
        return f"{opening}: {link}."
    return f"With the others held equal, no predictor shows a clear link with {outcome}. At the nearest, {link}."


def _step_in(model: Model, column: Column) -> str:
    (part,) = column.parts
    name = quoted(part.variable)
    if part.level is not None:
        reference = model.design.references[part.variable]
        return f"{name} being {quoted(part.level)} rather than {quoted(reference)}"
    values = model.predictors[part.variable].values
    if is_flag(values):
        return f"{name} being {measured(values.max())} rather than {measured(values.min())}"
    return f"{name} being {amount_text(round_amount(model, column))} higher"
