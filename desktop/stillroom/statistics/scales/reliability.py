"""Whether items hang together as one scale."""

from dataclasses import astuple

import numpy as np

from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption, Cell, Findings, ResultTable
from stillroom.core.wording import counted, find_name, named, quoted
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample, Variable
from stillroom.statistics.scales.alpha import FEW_ROWS, NEXT_TO_NOTHING, Alpha, alpha_of, by_feldt, raw_and_standardised
from stillroom.statistics.scales.items import bounded_text, correlations_from, items_of, names_where

GRADES = {0.9: "excellent", 0.8: "good", 0.7: "acceptable", 0.6: "questionable", 0.5: "poor"}
LOADING_AGAINST = -0.1
"""An item runs against the others if its loading on their first component is below this."""
SMALL_SECOND_COMPONENT = 1 / 3
"""As a share of the first."""
MOST_UNEVEN_SPREADS = 3


def reliability(sample: Sample, options: Options) -> Findings:
    given = [variable.name for variable in sample.variables]
    to_reverse = [find_name(name, given, "item") for name in options.texts("reversed")]
    items = items_of(sample, fewest=2)
    sample, names = items.sample, items.names
    weights = np.ones(sample.rows) if sample.weights is None else sample.weights
    shares = weights / weights.sum()
    ends = [_ends_of(variable, options) for variable in items.variables]

    centred = items.matrix()
    as_answered = shares @ centred
    centred -= as_answered
    centred[:, np.isin(names, to_reverse)] *= -1  # The ends of a scale move the mean alone.
    covariance = (centred.T * shares) @ centred
    means = [
        _reversed_mean(mean, its_ends) if name in to_reverse else mean
        for name, mean, its_ends in zip(names, as_answered.tolist(), ends, strict=True)
    ]

    against = _running_against(names, correlations_from(covariance))
    raw, standardised = raw_and_standardised(centred, shares, covariance)
    if raw.value is None:
        raise BadInput(f"The items add up to the same total in every row, so there is no alpha. {_advice(against)}")
    estimates = {"Cronbach’s α": raw, "Standardised α": standardised}
    if sample.weights is None:
        estimates["Cronbach’s α, with Feldt’s interval"] = by_feldt(raw.value, sample.rows, len(names))

    covariance *= sample.rows / (sample.rows - 1)
    titles = [f"{name} (reversed)" if name in to_reverse else name for name in names]
    return Findings(
        text=_sentence(raw, len(names), against),
        used=sample.rows,
        left_out=sample.left_out,
        headline=ResultTable(
            title="Reliability",
            columns=["Items", "Cronbach’s α", "95% CI low", "95% CI high"],
            kinds=["count", "bounded", "bounded", "bounded"],
            rows=[[len(names), raw.value, raw.low, raw.high]],
            labels=0,
        ),
        tables=[
            _alpha_table(estimates),
            _scale_table(sample.rows, means, covariance),
            _item_table(titles, means, covariance),
        ],
        assumptions=_assumptions(names, against, covariance),
        notes=items.notes + _notes_on_ends(items.variables, means, ends),
        smallest_group=sample.rows,
    )


def _ends_of(variable: Variable, options: Options) -> tuple[float, float] | None:
    """Never taken from the answers, as nobody may have chosen an end."""
    lowest, highest = options.number("lowest"), options.number("highest")
    if variable.ends or lowest == highest == 0:
        return variable.ends
    if lowest >= highest:
        raise BadInput("The lowest possible answer must be below the highest.")
    if variable.values.min() < lowest or variable.values.max() > highest:
        raise BadInput(
            f"{quoted(variable.name)} has answers outside {lowest:g} to {highest:g}. "
            "If they stand for no answer, make them missing first."
        )
    return lowest, highest


def _reversed_mean(mean: float, ends: tuple[float, float] | None) -> float | None:
    return sum(ends) - mean if ends else None


def _notes_on_ends(
    variables: list[Variable], means: list[float | None], ends: list[tuple[float, float] | None]
) -> list[str]:
    notes = []
    if unknown := [variable.name for variable, mean in zip(variables, means, strict=True) if mean is None]:
        notes.append(f"For the reversed mean of {named(unknown)}, give the lowest and highest possible answer.")
    if len(set(ends) - {None}) > 1:
        notes.append("The items are not all answered on the same scale.")
    return notes


def _running_against(names: list[str], correlations: np.ndarray) -> list[str]:
    """By the first component. Item-total correlations cannot tell where half of the items run each way."""
    sizes, directions = np.linalg.eigh(correlations)
    loadings = directions[:, -1] * np.sqrt(sizes[-1])
    majority = np.sign(loadings[abs(loadings) > -LOADING_AGAINST]).sum() or loadings[0]
    return names_where(names, loadings * np.sign(majority) < LOADING_AGAINST)


def _advice(against: list[str]) -> str:
    verb, pronoun = ("runs", "it is") if len(against) == 1 else ("run", "they are")
    return f"{named(against)} {verb} against the other items: check whether {pronoun} to be reversed."


def _sentence(alpha: Alpha, count: int, against: list[str]) -> str:
    assert alpha.value is not None
    figures = f"Cronbach’s α = {bounded_text(alpha.value)}"
    if alpha.low is not None and alpha.high is not None and bounded_text(alpha.low) != bounded_text(alpha.high):
        figures += f", 95% interval {bounded_text(alpha.low)} to {bounded_text(alpha.high)}"
    grade = next((word for least, word in GRADES.items() if round(alpha.value, 2) >= least), "very poor")
    if against:
        return f"As they are scored, the {count} items have {grade} consistency ({figures}). {_advice(against)}"
    return f"The {count} items have {grade} consistency as one scale ({figures})."


def _alpha_table(estimates: dict[str, Alpha]) -> ResultTable:
    return ResultTable(
        title="Reliability",
        columns=["Coefficient", "Estimate", "SE", "Lower", "Upper"],
        kinds=["text", "bounded", "bounded", "bounded", "bounded"],
        spanners=["", "", "", "95% CI", "95% CI"],
        rows=[[name, *astuple(alpha)] for name, alpha in estimates.items()],
        note="Errors and intervals are by the jackknife, which also holds for skewed items. "
        f"With fewer than {FEW_ROWS} rows, an interval is widened to take in Feldt’s.",
    )


def _scale_table(rows: int, means: list[float | None], covariance: np.ndarray) -> ResultTable:
    count = len(means)
    total = None if None in means else sum(filter(None, means))
    between = (correlations_from(covariance).sum() - count) / (count * (count - 1))
    return ResultTable(
        title="The scale",
        columns=["N", "Items", "Mean of the sum", "SD of the sum", "Mean inter-item r"],
        kinds=["count", "count", "number", "number", "bounded"],
        rows=[[rows, count, total, float(np.sqrt(covariance.sum())), float(between)]],
        labels=0,
    )


def _item_table(titles: list[str], means: list[float | None], covariance: np.ndarray) -> ResultTable:
    rows: list[list[Cell]] = []
    for place, title in enumerate(titles):
        is_other = np.arange(len(titles)) != place
        rest = covariance[np.ix_(is_other, is_other)]
        spread = float(np.sqrt(covariance[place, place]))
        with_rest = None
        if rest.sum() > NEXT_TO_NOTHING * np.trace(rest):
            with_rest = float(covariance[place, is_other].sum() / spread / np.sqrt(rest.sum()))
        rows.append([title, means[place], spread, with_rest, alpha_of(rest)])
    return ResultTable(
        title="Items",
        columns=["Item", "Mean", "SD", "Corrected item-total r", "α if dropped"],
        kinds=["text", "number", "number", "bounded", "bounded"],
        rows=rows,
    )


def _assumptions(names: list[str], against: list[str], covariance: np.ndarray) -> list[Assumption]:
    second, first = np.linalg.eigvalsh(correlations_from(covariance))[-2:].clip(0)
    is_one = bool(second < 1 or second < SMALL_SECOND_COMPONENT * first)
    sizes = f"The first two eigenvalues of the {counted(len(names), 'item')} are {first:.2f} and {second:.2f}."
    spreads = np.sqrt(np.diag(covariance))
    is_even = bool(spreads.max() <= MOST_UNEVEN_SPREADS * spreads.min())
    uneven = f"{quoted(names[spreads.argmax()])} varies far more than {quoted(names[spreads.argmin()])}"
    return [
        Assumption(
            name="One direction",
            holds=not against,
            text=_advice(against) if against else "No item runs against the others.",
        ),
        Assumption(
            name="One dimension",
            holds=is_one,
            text=sizes if is_one else f"{sizes} They may measure more than one thing: see Factor Analysis.",
        ),
        Assumption(
            name="Similar spreads",
            holds=is_even,
            text="No item outweighs the others." if is_even else f"{uneven}, so go by the standardised α.",
        ),
    ]
