"""What the notation's operators and functions take and give, with their SQL."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["number", "text", "date", "condition", "period", "any"]


@dataclass(frozen=True)
class Function:
    takes: tuple[Kind, ...]
    gives: Kind
    sql: str = ""
    """With :a, :b and :c for its arguments. The compiler has its own rule for one without."""
    optional: int = 0
    """So many of the last arguments may be left out."""
    repeats: bool = False
    """The last argument may be given many times."""


def _of_a_date(gives: Kind, sql: str = "") -> Function:
    return Function(("date",), gives, sql)


def _between_dates(seconds: int) -> Function:
    return Function(("date", "date"), "number", f"(epoch(:b) - epoch(:a)) / {seconds}")


COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
ARITHMETIC = ("+", "-", "*", "/")
TEXT_TESTS = ("contains", "starts", "ends", "includes")
PERIODS = ("year", "quarter", "month", "week", "day", "fiscal_year", "fiscal_quarter", "iso_year")
"""Each value is one stretch of the calendar."""
CYCLES = ("month_number", "quarter_number", "week_number", "day_number", "weekday", "hour")
"""Each value comes round again."""
RELATIVE_PERIODS = ("this", "last", "to_date")

FUNCTIONS: dict[str, Function] = {
    "and": Function(("condition", "condition"), "condition", repeats=True),
    "or": Function(("condition", "condition"), "condition", repeats=True),
    "not": Function(("condition",), "condition", "NOT coalesce(:a, FALSE)"),
    **dict.fromkeys(COMPARISONS, Function(("any", "any"), "condition")),
    "in": Function(("any", "any"), "condition", repeats=True),
    "between": Function(("any", "any", "any"), "condition"),
    "during": Function(("date", "period"), "condition"),
    "missing": Function(("any",), "condition", ":a IS NULL"),
    "present": Function(("any",), "condition", ":a IS NOT NULL"),
    "contains": Function(("any", "text"), "condition", "contains(lower(CAST(:a AS TEXT)), lower(:b))"),
    "starts": Function(("any", "text"), "condition", "starts_with(lower(CAST(:a AS TEXT)), lower(:b))"),
    "ends": Function(("any", "text"), "condition", "ends_with(lower(CAST(:a AS TEXT)), lower(:b))"),
    "includes": Function(("text", "text"), "condition"),
    "+": Function(("number", "number"), "number", ":a + :b"),
    "-": Function(("number", "number"), "number", ":a - :b"),
    "*": Function(("number", "number"), "number", ":a * :b"),
    "/": Function(("number", "number"), "number", ":a / nullif(:b, 0)"),
    "abs": Function(("number",), "number", "abs(:a)"),
    "round": Function(("number", "number"), "number", "round(:a, CAST(:b AS INT))"),
    "length": Function(("any",), "number", "length(CAST(:a AS TEXT))"),
    "words": Function(("text",), "number", r"length(regexp_extract_all(:a, '\S+'))"),
    "coalesce": Function(("any", "any"), "any", "coalesce(:a, :b)"),
    "choose": Function(("condition", "any", "any"), "any", "CASE WHEN :a THEN :b ELSE :c END"),
    "only": Function(("any", "condition"), "any"),
    "formula": Function(("text",), "number"),
    "items": Function(("text",), "text"),
    "item_count": Function(("text",), "number"),
    "bands": Function(("number", "number"), "text", repeats=True),
    "bins": Function(("number", "number"), "number", "floor(:a / :b) * :b"),
    "year": _of_a_date("number", "year(:a)"),
    "iso_year": _of_a_date("number", "isoyear(:a)"),
    "fiscal_year": _of_a_date("number"),
    "fiscal_quarter": _of_a_date("date"),
    **{unit: _of_a_date("date", f"CAST(date_trunc('{unit}', :a) AS DATE)") for unit in ("quarter", "month", "week")},
    "day": _of_a_date("date", "CAST(:a AS DATE)"),
    "month_number": _of_a_date("number", "month(:a)"),
    "quarter_number": _of_a_date("number", "quarter(:a)"),
    "week_number": _of_a_date("number", "weekofyear(:a)"),
    "day_number": _of_a_date("number", "day(:a)"),
    "weekday": _of_a_date("number", "isodow(:a)"),
    "hour": _of_a_date("number", "hour(CAST(:a AS TIMESTAMP))"),
    "time": _of_a_date("number", "epoch(CAST(CAST(:a AS TIMESTAMP) AS TIME))"),
    "date": Function(("number", "any", "number"), "date", optional=2),
    "days": Function(("date", "date"), "number", "date_diff('day', :a, :b)"),
    "months": Function(("date", "date"), "number", "date_sub('month', :a, :b)"),
    "years": Function(("date", "date"), "number", "date_sub('year', :a, :b)"),
    "hours": _between_dates(3600),
    "minutes": _between_dates(60),
    "seconds": _between_dates(1),
    "reporting_date": Function((), "date"),
    "this": Function(("text",), "period"),
    "last": Function(("any", "text"), "period", optional=1),
    "to_date": Function(("text",), "period"),
}

MOVES: dict[str, Function] = {
    "years_on": Function(("date", "number"), "date", ":a + to_years(:b)"),
    "weeks_on": Function(("date", "number"), "date", ":a + to_weeks(:b)"),
    "same_day_years_on": Function(
        ("date", "number"), "date", "CASE WHEN day(:a + to_years(:b)) = day(:a) THEN :a + to_years(:b) END"
    ),
}
"""No line has these. They move the dates of a year before, and the last one leaves out 29 February."""
COMPILED_FUNCTIONS = FUNCTIONS | MOVES

SUMMARIES: dict[str, Function] = {
    "count": Function(("any",), "number", "count(:a)"),
    "distinct": Function(("any",), "number", "count(DISTINCT :a)"),
    "sum": Function(("number",), "number", "sum(:a)"),
    "avg": Function(("number",), "number", "avg(:a)"),
    "median": Function(("number",), "number", "median(:a)"),
    "min": Function(("any",), "any", "min(:a)"),
    "max": Function(("any",), "any", "max(:a)"),
    "mode": Function(("any",), "any", "mode(:a)"),
    "share": Function(("condition",), "number", "avg(CAST(:a AS INT))"),
    "percentile": Function(("number", "number"), "number", "quantile_cont(:a, :b / 100)"),
    "deviation": Function(("number",), "number", "stddev_samp(:a)"),
    "population_deviation": Function(("number",), "number", "stddev_pop(:a)"),
    "variance": Function(("number",), "number", "var_samp(:a)"),
    "population_variance": Function(("number",), "number", "var_pop(:a)"),
    "skewness": Function(("number",), "number", "skewness(:a)"),
    "population_skewness": Function(
        ("number",), "number", "skewness(:a) * (count(:a) - 2) / sqrt(count(:a)) / sqrt(greatest(count(:a) - 1, 1))"
    ),
    "population_kurtosis": Function(("number",), "number", "kurtosis_pop(:a)"),
    "kurtosis": Function(("number",), "number", "kurtosis(:a)"),
    "correlation": Function(("number", "number"), "number", "corr(:a, :b)"),
    "first": Function(("any", "any"), "any", "arg_min(:a, :b)"),
    "latest": Function(("any", "any"), "any", "arg_max(:a, :b)"),
}
ADDITIVE = ("sum", "count")
ZERO_FOR_NO_ROWS = ("sum", "count", "distinct")
OF_ONE_ROW = ("min", "max", "mode", "first", "latest")
"""These show a value that one row holds."""

OVER_TIME = ("running", "moving", "previous", "change", "growth")
AGAINST_LAST_YEAR = ("year_before", "year_change", "year_growth")
WINDOWS = (*OVER_TIME, *AGAINST_LAST_YEAR, "year_to_date", "percent_of_total", "rank")
