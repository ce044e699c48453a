"""One figure over several periods: its change, its growth, its sum or its mean."""

import re
from dataclasses import replace

from stillroom.documents.figures.arithmetic import Worked, in_unit, rounded
from stillroom.documents.figures.cells import Cell
from stillroom.documents.figures.lookup import Wanted, fits, look_up
from stillroom.documents.figures.measures import measure, worked_on
from stillroom.documents.figures.periods import Period, period_in, quarters_in, without_period, years_in
from stillroom.documents.figures.tables import Tables

MOST_PERIODS = 6
CHANGE = re.compile(
    r"\b(?:chang(?:e|ed|es)|grow(?:th|n)?|grew|(?:in|de)creas\w+|rise|rose|risen|fall|fell|fallen|drop(?:ped)?|"
    r"declin\w+|shr[iau]nk|jump(?:ed)?|climb(?:ed)?|improv\w+|move[d]?|go (?:up|down)|went (?:up|down)|up or down|"
    r"differ\w*|more|less|fewer|higher|lower|bigger|smaller|larger|swing|widen\w*|narrow\w*|expand\w*|cagr)\b",
    re.IGNORECASE,
)
YEAR_BEFORE = re.compile(
    r"\b(?:(?:year|12 months) (?:before|earlier|ago)|(?:prior|previous|preceding|last) (?:fiscal )?year|"
    r"year[ -]o(?:ver|n)[ -]year|yoy)\b",
    re.IGNORECASE,
)
COMPARING = re.compile(r"\b(?:between|compared?|versus|vs|against|relative|since|terms|fast|absolute)\b", re.I)
AS_A_RATE = re.compile(
    r"\b(?:(?:by )?what|in|as a|the) (?:percent(?:age)?|per cent|%)(?! of)(?: points?)?|"
    r"(?:percent(?:age)?|%)(?= (?:change|growth|increase|decrease))|(?<=growth) rate",
    re.IGNORECASE,
)
COMPOUND = re.compile(r"\bcagr\b|compound(?:ed)? annual", re.IGNORECASE)
SUM = re.compile(r"\b(?:sum|combined|together|altogether|in total|cumulative|total)\b", re.IGNORECASE)
MEAN = re.compile(r"\b(?:average|mean)\b", re.IGNORECASE)
THROUGH = re.compile(r"\d{4} ?(?:to|through|-|–) ?\w* ?\d{4}|between", re.IGNORECASE)


def periods_in(text: str) -> list[Period]:
    """List the periods that a question names, earliest first."""
    years, quarters = years_in(text), quarters_in(text)
    common = period_in(text)
    if len(years) > 1 and len(quarters) > 1:
        found = [Period(year, quarter) for year, quarter in zip(years, quarters, strict=False)]
    elif len(quarters) > 1:
        found = [Period(common.year, quarter) for quarter in quarters]
    else:
        found = [replace(common, year=year) for year in years] or [common]
    return sorted(found, key=lambda period: (period.year or 0, period.part))


def over_time(question: str, shelf: list[Tables]) -> Worked | None:
    periods = periods_in(question)
    if not CHANGE.search(question):
        return _gathered(question, periods, shelf) if len(periods) > 1 else None
    if len(periods) > 2 or (len(periods) == 1 and " than " in question and not YEAR_BEFORE.search(question)):
        return None
    text = question
    for pattern in (AS_A_RATE, COMPOUND, YEAR_BEFORE, CHANGE, COMPARING):
        text = pattern.sub(" ", text)
    text = without_period(text)
    if len(periods) == 1:
        if re.search(r"\b(?:since|from) (?:fiscal |FY ?)?\d{4}", question, re.IGNORECASE):
            periods.append(replace(periods[0], year=_latest_year(text, periods[0].part, shelf)))
        else:
            year = periods[0].year or _latest_year(text, periods[0].part, shelf)
            periods = [replace(periods[0], year=year and year - 1), replace(periods[0], year=year)]
    if periods[0] == periods[1]:
        return None
    if cells := series(text, periods, shelf):
        return _change(question, *cells)
    then, now = (measure(text, period, shelf) for period in periods)
    return _change_of_measure(then, now) if then and now else None


def _latest_year(text: str, part: str, shelf: list[Tables]) -> int | None:
    fit = look_up(Wanted(text, Period(part=part)), shelf)
    return fit.cell.period.year if fit else None


def series(text: str, periods: list[Period], shelf: list[Tables]) -> list[Cell]:
    """Find one figure for each period, in one row or column if that has them all."""
    latest = look_up(Wanted(text, periods[-1]), shelf)
    if not latest:
        return []
    last = latest.cell
    cells = []
    for period in periods[:-1]:
        wanted = Wanted(text, period, is_number=True, is_rate=last.is_percent)
        alike = [
            fit.cell
            for fit in fits(wanted, shelf)
            if fit.cell.table is last.table
            and (fit.cell.keys[0].needed, fit.cell.section, fit.cell.column)
            == (last.keys[0].needed, last.section, last.column)
        ]
        if alike:
            cells.append(alike[0])
        elif (fit := look_up(wanted, shelf)) and fit.cell.keys[0].needed == last.keys[0].needed:
            cells.append(fit.cell)
        else:
            return []
    return [] if last in cells else [*cells, last]


def _change(question: str, then: Cell, now: Cell) -> Worked | None:
    """Give the change as an amount and as a percentage, with the one that was asked for first."""
    cells = {"a": now, "b": then}
    amount = worked_on("a - b", cells)
    ratio = worked_on("a / b", cells)
    is_below_nothing = (then.value or 0) < 0 and not then.is_an_outlay
    if not amount or not ratio or now.is_percent or ratio.value < 0:
        return amount
    if COMPOUND.search(question):
        years = (now.period.year or 0) - (then.period.year or 0)
        if years < 1 or is_below_nothing:
            return None
        rate = (ratio.value ** (1 / years) - 1) * 100
        return Worked(rate, f"{rounded(rate, 1)}% a year", f"({ratio.working}) ^ (1 / {years}) - 1", ratio.cells)
    growth = worked_on("(a - b) / -b * 100" if is_below_nothing else "(a - b) / b * 100", cells)
    if not growth:
        return amount
    if AS_A_RATE.search(question) or "growth" in question.lower():
        return replace(growth, working=f"{growth.working}, a change of {amount.result}")
    return replace(amount, working=f"{amount.working}, a change of {growth.result}")


def _change_of_measure(then: Worked, now: Worked) -> Worked | None:
    if then.factor != now.factor:
        return None
    change = now.value - then.value
    if now.result.endswith("%"):
        result = f"{rounded(change, 1 if abs(change) >= 1 else 2)} percentage points"
    elif "/" in now.working:
        result = rounded(change, 2)
    else:
        result = in_unit(change, now.factor, now.cells)
    return Worked(change, result, f"{now.result} - {then.result}", now.cells + then.cells)


def _gathered(question: str, periods: list[Period], shelf: list[Tables]) -> Worked | None:
    """Add a figure up over periods, or take its mean."""
    is_mean = MEAN.search(question)
    if not is_mean and not SUM.search(re.sub(r"(?i)(?<!in )total (?!of|for|over|across)", "", question)):
        return None
    first, last = periods[0], periods[-1]
    if THROUGH.search(question) and first.year and last.year and first.part == last.part:
        periods = [replace(first, year=year) for year in range(first.year, last.year + 1)]
    elif THROUGH.search(question) or re.search(r"(?i)\bthrough\b", question):
        return None
    text = without_period(COMPARING.sub(" ", SUM.sub(" ", MEAN.sub(" ", question))))
    if len(periods) > MOST_PERIODS or not (cells := series(text, periods, shelf)):
        return None
    named = dict(zip("abcdef", cells, strict=False))
    formula = " + ".join(named)
    return worked_on(f"({formula}) / {len(cells)}" if is_mean else formula, named)
