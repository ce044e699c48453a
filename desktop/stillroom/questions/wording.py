"""A plan in plain words."""

from datetime import date, timedelta
from typing import Any

from stillroom.core.english import MONTH_NUMBERS, WEEKDAYS
from stillroom.core.plans import Condition, Plan, Term
from stillroom.core.wording import listed, measured, quoted

MONTHS = {number: name.title() for name, number in MONTH_NUMBERS.items()}
FUNCTION_NAMES = {
    "": "{}",
    "count": "number of {}",
    "distinct": "number of different {}",
    "sum": "total {}",
    "average": "average {}",
    "minimum": "lowest {}",
    "maximum": "highest {}",
    "median": "median {}",
    "mode": "commonest {}",
    "range": "range of {}",
    "deviation": "standard deviation of {}",
    "population deviation": "population standard deviation of {}",
    "variance": "variance of {}",
    "skewness": "skewness of {}",
    "kurtosis": "kurtosis of {}",
    "missing": "number of missing {}",
    "missing share": "percentage of missing {}",
}
TEST_NAMES = {
    "=": "is",
    "!=": "is not",
    ">": "is more than",
    "<": "is less than",
    ">=": "is at least",
    "<=": "is at most",
    "contains": "contains",
    "lacks": "does not contain",
    "starts": "starts with",
    "ends": "ends with",
    "true": "is yes",
    "false": "is no",
    "missing": "is missing",
    "present": "is not missing",
}
METHOD_NAMES = {
    "summary": "a summary of",
    "correlation": "the Pearson correlation of",
    "spearman": "the Spearman correlation of",
    "compare": "a suitable test for a difference in",
    "t-test": "a t-test of",
    "anova": "an analysis of variance of",
    "ranks": "a rank test of",
    "chi-square": "a chi-square test of",
    "normality": "a test of normality of",
    "outliers": "outliers by the interquartile range in",
    "z-scores": "outliers by z-score in",
    "regression": "a regression on",
}


def title_of(term: Term) -> str:
    name = term.column or ("rows" if term.function else f"rows of {term.table}")
    if term.other:
        name = f"{name} {term.operator.replace('*', '×').replace('-', '−')} {term.other[1]}"
    elif term.part:
        name = f"{name} band" if term.part == "bands" else f"{term.part} of {name}"
    return FUNCTION_NAMES[term.function].format(name)


def shown(value: Any, term: Term | None = None) -> str:
    if term and term.part in ("weekday", "month of year") and not term.function and isinstance(value, int | float):
        return WEEKDAYS[int(value) - 1].title() if term.part == "weekday" else MONTHS[int(value)]
    if term and term.part in ("month", "quarter") and not term.function and isinstance(value, str):
        return f"{'quarter from ' if term.part == 'quarter' else ''}{MONTHS[int(value[5:7])][:3]} {value[:4]}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):  # A year or a code takes no thousands mark.
        is_label = value % 1 == 0 and not (term and term.function in ("count", "distinct", "sum", "average"))
        return (
            f"{value:.0f}"
            if is_label and abs(value) < 10_000
            else f"{value:,.0f}"
            if value % 1 == 0
            else measured(value)
        )
    return "missing" if value is None else str(value)


def said(condition: Condition) -> str:
    name, test = title_of(condition.term), condition.test
    if condition.against:
        return f"{name} {TEST_NAMES[test]} {'the ' if condition.against.function else ''}{title_of(condition.against)}"
    if condition.until:
        first = condition.values[0]
        last = date.fromisoformat(condition.until) - timedelta(1)
        within = f"{first}" if first == last.isoformat() else f"from {first} to {last}"
        edges = {">": f"after {last}", ">=": f"{first} or later", "<": f"before {first}", "<=": f"{last} or earlier"}
        return f"{name} is {edges.get(test, ('not ' if test in ('!=', 'lacks') else '') + within)}"
    values = (
        quoted(v) if isinstance(v, str) else shown(v, condition.term) if condition.term.part else f"{v:.15g}"
        for v in condition.values
    )
    return f"{name} {TEST_NAMES[test]} {' or '.join(values)}".strip()


def all_said(conditions: list[Condition], joiner: str = "and") -> str:
    """As `Query.tests` joins them."""
    choices = [c.term for c in conditions if c.test == "=" and c.values]
    parts: dict[Any, list[str]] = {}
    for number, condition in enumerate(conditions):
        is_choice = condition.test == "=" and choices.count(condition.term) > 1
        parts.setdefault(title_of(condition.term) if is_choice else number, []).append(said(condition))
    inner = ", and in another row " if joiner == "both" else " or "
    outer = " or " if joiner == "or" and all(len(each) == 1 for each in parts.values()) else ", and "
    return outer.join(inner.join(each) for each in parts.values())


def reading_of(plan: Plan, tables: list[str]) -> str:
    subject = listed(map(title_of, plan.select), 8)
    if plan.kind == "list" and plan.mark in ("histogram", "box"):
        subject = f"distribution of {subject}"
    groups = listed(map(title_of, filter(None, [*plan.group, plan.panel])))
    claim = all_said(plan.claim, plan.joiner)
    sides = " and where ".join(map(said, plan.claim)) + (" and the rest" if len(plan.claim) == 1 else "")
    opening = {
        "list": f"the {'different ' if plan.distinct else ''}{subject or groups or 'rows'}",
        "any": "whether there is any row",
        "none": "whether there is no row",
        "claim": f"whether {claim}",
        "share": f"the share of the {subject.removeprefix('number of ') or 'rows'} in which {claim}",
        "versus": f"whether the {subject} is {'higher' if plan.descending else 'lower'} in the first of: where {sides}",
        "gap": f"the difference in the {subject} between where {sides}",
        "unique": f"whether each {subject} occurs once",
        "statistic": f"{METHOD_NAMES.get(plan.method)} {subject}",
    }[plan.kind]
    where = plan.where + (plan.claim if plan.kind in ("any", "none") else [])
    parts = [
        f"{opening}{' with its change' if plan.change else ''}",
        f"{'to explain' if plan.method == 'regression' else 'for each'} {groups}"
        if groups and (subject or plan.kind != "list")
        else "",
        f"in {listed(map(quoted, (table for table in tables if table != plan.absent)))}",
        f"with no match in {quoted(plan.absent)}" if plan.absent else "",
        f"where {all_said(where, plan.joiner)}" if where else "",
        f"(of the rows where {all_said(plan.benchmark)})" if plan.benchmark else "",
        f"keeping groups whose {all_said(plan.having)}" if plan.having else "",
    ]
    order = ""
    if plan.order:
        ranked = "share" if plan.kind == "share" else title_of(plan.order)
        order = f", by {ranked} from {'highest' if plan.descending else 'lowest'}"
    limit = f", number {plan.skip + 1}" if plan.skip else (f", the first {plan.limit}" if plan.limit else "")
    text = " ".join(filter(None, parts))
    return f"{text[0].upper()}{text[1:]}{order}{limit}."
