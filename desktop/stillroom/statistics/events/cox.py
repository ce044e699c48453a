"""Cox's regression of the hazard of an event."""

from dataclasses import replace
from math import floor, log10

import numpy as np

from stillroom.core.apa import figure_text
from stillroom.core.digits import in_full
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption, Findings, ResultTable
from stillroom.core.wording import counted, find_name, listed, named, quoted
from stillroom.statistics.events.concordance import concordance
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
from stillroom.statistics.sample import Sample, Variable
from stillroom.statistics.terms import Design, design_of, interactions_in, references_in
from stillroom.statistics.wording import LEVEL, p_text

EVENTS_FOR_EACH = 10
ERROR_NOTES = {"model": "", "robust": " Errors are robust.", "design": " Errors are design-based."}


def cox(sample: Sample, options: Options) -> Findings:
    sample, level = rows_and_event(_with_categories(sample, options.texts("categories")), options)
    durations = durations_of(sample, level)
    is_kept, notes = _rows_of_levels_with_events(sample.slots["columns"], durations.is_event)
    if notes:
        sample = sample.at(is_kept)
        durations = durations_of(sample, level)
    predictors = sample.slots["columns"]
    interactions = interactions_in(options.texts("interactions"), predictors)
    design = design_of(predictors, interactions, references_in(options.texts("references"), predictors))
    notes += design.notes
    errors: Errors = "design" if sample.weights is not None else "robust" if options.is_on("robust") else "model"
    model = _fitted(durations, design, errors, notes)

    names = design.names[1:]  # The baseline hazard takes the place of the intercept.
    terms = {name: [place - 1 for place in places] for name, places in design.terms.items()}
    wholes = {"Wald": model.wald(range(len(names)))}
    if errors != "design":
        wholes = {"Likelihood ratio": model.likelihood_ratio} | wholes
    thin = _resting_on_few(design, durations.is_event)
    if thin:
        notes.append(f"Fewer than {FEW_EVENTS} events lie on one side of {named(thin)}, so do not rely on that ratio.")
    references = listed((f"{quoted(base)} for {name}" for name, base in design.references.items()), len(predictors))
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
        text=_sentence(model, design, whole, thin, proportional),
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
        smallest_group=min([events, *(int(np.bincount(each.groups).min()) for each in predictors if each.is_category)]),
    )


def _with_categories(sample: Sample, chosen: list[str]) -> Sample:
    predictors = sample.slots["columns"]
    names = [find_name(name, [each.name for each in predictors], "predictor") for name in chosen]
    if too_many := [each.name for each in predictors if each.name in names and each.places is None]:
        raise BadInput(f"{named(too_many)} has too many values to be taken as categories.")
    predictors = [replace(each, is_category=True) if each.name in names else each for each in predictors]
    return replace(sample, slots=sample.slots | {"columns": predictors})


def _rows_of_levels_with_events(predictors: list[Variable], is_event: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """A level with no event has a hazard ratio of 0. The other ratios are then just as without its rows."""
    is_kept = np.ones(len(is_event), bool)
    notes = []
    for variable in predictors:
        if variable.places is None or not (variable.is_category or len(variable.levels) == 2):
            continue
        has_events = np.bincount(variable.groups, is_event) > 0
        if not has_events.all():
            rows = has_events[variable.groups]
            is_kept &= rows
            notes.append(
                f"Nobody had the event where {quoted(variable.name)} is {named(np.array(variable.levels)[~has_events])}"
                f", which gives no hazard ratio. That leaves out {counted(int((~rows).sum()), 'row')}."
            )
    return is_kept, notes


def _fitted(durations: Durations, design: Design, errors: Errors, notes: list[str]) -> CoxModel:
    names, events = design.names[1:], int(durations.is_event.sum())
    if not names:
        raise BadInput(" ".join(["No predictor is left.", *notes, "Kaplan-Meier can compare such groups."]))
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
        columns = design.matrix[is_event][:, places]
        if np.isin(columns, (0, 1)).all() and np.isin(design.matrix[:, places], (0, 1)).all():
            counts = np.minimum(columns.sum(axis=0), len(columns) - columns.sum())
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
    model: CoxModel, design: Design, whole: ChiSquare | None, thin: list[str], proportional: Assumption
) -> str:
    if whole is None:
        return "There are too few events to test the predictors together."
    subject = f"{quoted(next(iter(design.terms)))} is" if len(design.terms) == 1 else "Together, the predictors are"
    figures = f"χ²({whole.df}) = {figure_text(whole.value, 'number')}, {p_text(whole.p)}"
    text = f"{subject} {'' if whole.p < LEVEL else 'not clearly '}related to how soon the event comes ({figures})."
    # A variable in an interaction has no one ratio.
    crossed = {part.variable for column in design.columns if len(column.parts) > 1 for part in column.parts}
    plain = [
        place
        for place, column in enumerate(design.columns[1:])
        if column.parts[0].variable not in crossed and column.name not in thin
    ]
    if not plain or (whole.p >= LEVEL and whole.df > 1):
        return text
    clearest = max(plain, key=lambda place: abs(model.coefficients[place] / model.errors[place]))
    average = ", on average over time" if proportional.holds is False else ""
    return f"{text} {_ratio_in_words(model, design, clearest)}{average}."


def _ratio_in_words(model: CoxModel, design: Design, place: int) -> str:
    """A number's ratio is given for a round step of about its own spread, so that a salary's is not 1.00."""
    (part,) = design.columns[place + 1].parts
    step = 1.0
    if part.level is None and not 0.1 <= model.spreads[place] < 10:
        step = 10.0 ** floor(log10(model.spreads[place]))
    ratio, low, high = (figure_text(figure, "number") for figure in model.ratio(place, step))
    if part.level is None:
        change = f"{ratio} times as high for each {in_full(step)} more of {quoted(part.variable)}"
    else:
        reference = design.references[part.variable]
        change = f"{ratio} times as high where {quoted(part.variable)} is {quoted(part.level)} as for {quoted(reference)}"
    start = "With the others held equal, the" if len(design.terms) > 1 else "The"
    return f"{start} rate of the event is {change}" + (f" (95% CI {low} to {high})" if low != high else "")
