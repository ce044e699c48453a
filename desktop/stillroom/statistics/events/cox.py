"""Cox's regression of the hazard of an event."""

from dataclasses import replace

import numpy as np

from stillroom.core.apa import figure_text
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption, Findings, ResultTable
from stillroom.core.wording import counted, listed, measured, named, quoted
from stillroom.statistics.events.concordance import concordance
from stillroom.statistics.events.curves import REACH
from stillroom.statistics.events.durations import FEW_EVENTS, Durations, censoring_note, durations_of, rows_and_event
from stillroom.statistics.events.hazards import (
    INDEPENDENT_CENSORING,
    WHOLE_MODEL,
    ChiSquare,
    CoxModel,
    Errors,
    chi_square_table,
    proportional_hazards,
    ratio_table,
)
from stillroom.statistics.events.likelihood import NoEstimate
from stillroom.statistics.options import Options
from stillroom.statistics.relating.model import Model, as_category, is_flag, model_of
from stillroom.statistics.relating.telling import amount_text, round_amount
from stillroom.statistics.sample import Sample
from stillroom.statistics.terms import Design
from stillroom.statistics.wording import LEVEL, p_text

EVENTS_FOR_EACH = 10
ERROR_NOTES = {"model": "", "robust": " Errors are robust.", "design": " Errors are design-based."}


def cox(sample: Sample, options: Options) -> Findings:
    sample, level = rows_and_event(sample, options)
    regression, left_out = _among_levels_with_events(sample, level, options)
    sample, design = regression.sample, regression.design
    durations = durations_of(sample, level)
    notes = design.notes
    errors: Errors = "design" if regression.is_weighted else "robust" if regression.is_robust else "model"
    model = _fitted(durations, design, errors)

    names = design.names[1:]  # The baseline hazard takes the place of the intercept.
    terms = {name: [place - 1 for place in places] for name, places in design.terms.items()}
    wholes = {"Wald": model.wald(range(len(names)))}
    if errors != "design":
        wholes = {"Likelihood ratio": model.likelihood_ratio} | wholes
    thin = _resting_on_few(design, durations.is_event)
    if thin:
        notes.append(f"Fewer than {FEW_EVENTS} events lie on one side of {named(thin)}, so do not rely on that ratio.")
    references = listed((f"{quoted(base)} for {name}" for name, base in design.references.items()), len(names))
    note = "Ties are by Efron’s rule." + ERROR_NOTES[errors] + (f" References: {references}." if references else "")
    ratios = ratio_table(model, names, note)
    drifts = model.drifts(terms)
    proportional = proportional_hazards(drifts)
    events = int(durations.is_event.sum())
    tables = [ratios, chi_square_table("Tests of the model", "Test", wholes), _fit_table(model, events, errors)]
    if len(terms) < len(names):
        tests = {name: model.wald(places) for name, places in terms.items()}
        tables.append(chi_square_table("Wald tests of the terms", "Term", tests))
    note = f"A small p says that the hazard ratio changes over time. “{WHOLE_MODEL}” tests them together."
    tables.append(chi_square_table("Proportional hazards", "Term", drifts, note if len(terms) > 1 else ""))

    whole = wholes["Likelihood ratio" if errors == "model" else "Wald"]
    return Findings(
        text=" ".join([_sentence(model, regression, whole, thin, proportional), *left_out]),
        used=sample.rows,
        left_out=sample.left_out,
        headline=ResultTable(
            title=ratios.title,
            columns=["Term", "Hazard ratio", "95% CI low", "95% CI high", "p"],
            kinds=["text", "number", "number", "number", "p"],
            rows=[[row[0], *row[5:], row[4]] for row in ratios.rows],
        ),
        tables=[table for table in tables if table.rows],
        assumptions=[proportional, _enough_events(events, len(names)), INDEPENDENT_CENSORING],
        notes=[censoring_note(sample, level, durations), *notes],
        smallest_group=min(events, regression.smallest_group),
    )


def _among_levels_with_events(sample: Sample, level: str, options: Options) -> tuple[Model, list[str]]:
    """A level with no event has a hazard ratio of 0. The other ratios are then just as without its rows."""
    regression = model_of(replace(sample, slots=sample.slots | {"outcome": sample.slots["time"]}), options)
    is_event = durations_of(sample, level).is_event
    is_kept = np.ones(sample.rows, bool)
    notes = []
    for variable in regression.predictors.values():
        if not variable.is_category and not is_flag(variable.values):
            continue
        category = as_category(variable)
        has_events = np.bincount(category.groups, is_event) > 0
        if not has_events.all():
            rows = has_events[category.groups]
            is_kept &= rows
            notes.append(
                f"Nobody had the event where {quoted(variable.name)} is {named(np.array(category.levels)[~has_events])}"
                f", so that has no hazard ratio and the model is without it ({counted(int((~rows).sum()), 'row')})."
            )
    if not notes:
        return regression, []
    try:
        return model_of(regression.sample.at(is_kept), options), notes
    except BadInput as error:
        raise BadInput(" ".join([*notes, str(error), "Kaplan-Meier can compare such groups."])) from error


def _fitted(durations: Durations, design: Design, errors: Errors) -> CoxModel:
    names, events = design.names[1:], int(durations.is_event.sum())
    if events <= len(names):
        raise BadInput(f"{counted(len(names), 'coefficient')} cannot be estimated from {counted(events, 'event')}.")
    try:
        return CoxModel(durations, design.matrix[:, 1:], errors)
    except NoEstimate as error:
        raise BadInput(
            f"There is no finite hazard ratio for {named(np.array(names)[error.is_involved])}: the events all fall on "
            "one side of it, or it does not vary among those at risk. Leave it out, or join its rare values."
        ) from error


def _resting_on_few(design: Design, is_event: np.ndarray) -> list[str]:
    """The columns of levels and of flags that have few events, themselves or in their reference."""
    thin = []
    for places in design.terms.values():
        columns = design.matrix[:, places]
        if all(map(is_flag, columns.T)):
            events = (columns == columns.max(axis=0))[is_event]
            counts = np.minimum(events.sum(axis=0), (~events.any(axis=1)).sum())
            thin += [design.names[place] for place, count in zip(places, counts, strict=True) if count < FEW_EVENTS]
    return thin


def _fit_table(model: CoxModel, events: int, errors: Errors) -> ResultTable:
    figures = concordance(model.durations, model.log_risks) or (None,) * 4
    return ResultTable(
        title="Fit of the model",
        columns=["N", "Events", "Concordance", "SE", "Lower", "Upper"],
        kinds=["count", "count", "bounded", "bounded", "bounded", "bounded"],
        spanners=["", "", "", "", "95% CI", "95% CI"],
        rows=[[len(model.log_risks), events, *figures]],
        labels=0,
        note="Concordance is how often, of two cases, the one at higher risk had the event first. Chance gives .50."
        + (" The counts are of rows." if errors == "design" else ""),
    )


def _enough_events(events: int, coefficients: int) -> Assumption:
    return Assumption(
        name="Enough events",
        holds=events >= EVENTS_FOR_EACH * coefficients,
        text=f"There are {events:,} events for {counted(coefficients, 'coefficient')}, "
        f"and {EVENTS_FOR_EACH} for each are usually wanted.",
    )


def _sentence(
    model: CoxModel, regression: Model, whole: ChiSquare | None, thin: list[str], proportional: Assumption
) -> str:
    design = regression.design
    if whole is None:
        return "There are too few events to test the predictors together."
    subject = f"{quoted(next(iter(design.terms)))} is" if len(design.terms) == 1 else "Together, the predictors are"
    figures = f"χ²({whole.df}) = {figure_text(whole.value, 'number')}, {p_text(whole.p)}"
    text = f"{subject} {'' if whole.p < LEVEL else 'not clearly '}related to how soon the event comes ({figures})"
    text += f", though the test is rough with so few events for {named(thin)}." if thin else "."
    # A variable in an interaction has no one ratio.
    crossed = {part.variable for column in design.columns if len(column.parts) > 1 for part in column.parts}
    plain = [
        place
        for place, column in enumerate(design.columns[1:])
        if column.parts[0].variable not in crossed and column.name not in thin
    ]
    if not plain or model.durations.is_event.sum() < FEW_EVENTS:
        return text
    sizes = abs(model.coefficients / model.errors)
    clearest = max(plain, key=lambda place: sizes[place])
    if None in model.ratio(clearest, round_amount(regression, design.columns[clearest + 1])):
        return text
    if whole.df > 1 and (whole.p >= LEVEL or sizes[clearest] < REACH):
        return text
    average = ", on average over time" if proportional.holds is False else ""
    return f"{text} {_ratio_in_words(model, regression, clearest)}{average}."


def _ratio_in_words(model: CoxModel, regression: Model, place: int) -> str:
    design = regression.design
    column = design.columns[place + 1]
    (part,) = column.parts
    name, amount = quoted(part.variable), round_amount(regression, column)
    ratio, low, high = (figure_text(figure, "number") for figure in model.ratio(place, amount))
    if part.level is not None:
        change = f"where {name} is {quoted(part.level)} as where it is {quoted(design.references[part.variable])}"
    elif is_flag(values := regression.predictors[part.variable].values):
        change = f"where {name} is {measured(values.max())} as where it is {measured(values.min())}"
    else:
        change = f"for each {amount_text(amount)} more of {name}"
    start = "With the others held equal, the" if len(design.terms) > 1 else "The"
    interval = f" (95% interval {low} to {high})" if low != high else ""
    return f"{start} rate of the event is {ratio} times as high {change}{interval}"
