"""Rules for the clauses that a question is a row of, in any order."""

from typing import Any

from stillroom.core.query import Expression, Name, call
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import (
    column_in,
    is_a_date,
    is_a_quantity,
    role_of,
    unit_of,
    usual_figure,
)
from stillroom.questions.exact.meanings import (
    THE_DATE,
    Condition,
    Figure,
    Groups,
    Mention,
    Operation,
    Subject,
    Target,
)
from stillroom.questions.spans.span import OF_THE_DATA, SURE_NAME, Noun, Number

MARKS = ("bar", "line", "point", "histogram", "box", "heatmap")
OF_THE_ANSWER = (
    *MARKS, "chart", "stacked", "distribution", "correlation", "relationship", "spearman", "running", "growth",
    "change", "difference", "yoy", "mom", "qoq", "wow", "over_time", "share", "of_total", "versus", "distinct",
    "how_much", "label", "identifier", "repeat",
)  # fmt: skip
OF_THE_ASKING = ("who", "when", "listing", "also", "further", "instead")


@rule("Clause", "Target|Condition|GroupCondition|Without|Groups|Rank|Order|Operation|Bands")
def _clause(match: Match, value: Any) -> Any:
    return value


@rule("Operation", "|".join(OF_THE_ANSWER), cost=-0.2)
@rule("Operation", "|".join(OF_THE_ASKING), cost=-1)
def _operation(match: Match) -> Operation:
    return Operation(match.parts[0].kind)


@rule("Operation", "SUMMARY", cost=0.3)
def _summary_apart(match: Match, summary: str) -> Operation | None:
    """It is for a column that is named elsewhere: "min and max price", "how long did it take on average"."""
    following = {span.kind for span in match.question.spans if span.start == match.parts[0].end}
    return None if following & {"more", "less", "at_least", "at_most"} else Operation("summary", unit=summary)


@rule("Operation", "ORDINAL ~percentile?", cost=0.3)
def _percentile_apart(match: Match, percent: int) -> Operation | None:
    has_the_word = any(span.kind == "percentile" for span in match.question.spans)
    return Operation("summary", percent, "percentile") if has_the_word else None


@rule("Operation", "weighted Attribute", cost=0.2)
def _weight_apart(match: Match, weight: Expression) -> Operation:
    return Operation("weighted", operand=weight)


@rule(
    "Operation",
    "rolling? NUMBER UNIT ~moving",
    "rolling NUMBER UNIT ~'average'|'avg'|'mean'",
    "moving 'over'? NUMBER UNIT",
)
def _moving(match: Match, count: Number, unit: str) -> Operation | None:
    return Operation("moving", count.value, unit) if count.is_a_count else None


@rule("Operation", "by|'use'|'using'|'on' COLUMN", cost=0.2)
def _by_which_date(match: Match, column: Name) -> Operation | None:
    """ "Going by the order date" says which date a period is of."""
    has_a_time = any(
        span.kind in ("WHEN", "EVERY") or (span.kind == "UNIT" and span.value != "day") for span in match.question.spans
    )
    is_set_apart = match.before() in ([","], ["("], ["going"]) and match.parts[0].kind != "COLUMN"
    match.cost -= 0.8 if is_set_apart else 0
    return Operation("date", operand=column) if has_a_time and is_a_date(column, match.catalogue) else None


@rule("Operation", "COLUMN", cost=0.3)
def _by_which_event(match: Match, column: Name) -> Operation | None:
    """ "Hired per year"."""
    is_a_verb = match.words(0)[-1].endswith("ed") or not {"date", "time", "at", "on"} & set(match.words(0))
    return _by_which_date(match, column) if is_a_verb else None


# Groups.


@rule("Targets", "Target")
def _one(match: Match, target: Target) -> tuple[Target, ...]:
    return (target,)


@rule("Targets", "Targets and|','|'/'|'then' Target", "Targets ',' ~and Target", cost=0.4)
def _several(match: Match, targets: tuple[Target, ...], target: Target) -> tuple[Target, ...] | None:
    is_alike = (usual_figure(target, match.catalogue) is None) == (usual_figure(targets[0], match.catalogue) is None)
    if match.parts[-1].carried or not set(match.gap(len(match.parts) - 1)) <= {"the", "their", "then", "its"}:
        return None  # "By category, delivered orders only".
    is_a_figure = any(isinstance(each, Figure) for each in (*targets, target))
    has_a_thing = any(isinstance(each, Subject) for each in (*targets, target))
    return (*targets, target) if (is_alike or has_a_thing) and not is_a_figure and target not in targets else None


@rule("Groups", "by|each|per|colour|panel Targets")
def _groups(match: Match, targets: tuple[Target, ...]) -> Groups | None:
    if match.words(0) == ["a"] or not set(match.gap(1)) <= {
        "the",
        "their",
        "its",
        "our",
        "of",
        "a",
        "all",
        "which",
        "what",
    }:
        return None
    is_of_all = match.words(0) == ["across"] and "all" in match.gap(1)
    if is_of_all or match.before() == ["going"] or (isinstance(targets[0], Subject) and _is_a_doer(match)):
        return None
    word: Any = match.parts[0].kind
    match.cost += 0.5 if match.words(0) in (["across"], ["/"]) else 0
    return Groups(targets, word)


@rule("Groups", "Target ~'wise'|'breakdown'|'split'|'mix'", cost=0.3)
def _wise(match: Match, target: Target) -> Groups | None:
    return Groups((target,)) if isinstance(target, Mention) and usual_figure(target, match.catalogue) is None else None


@rule("Groups", "EVERY", cost=0.1)
def _every(match: Match, unit: str) -> Groups:
    return Groups((Mention(call(unit, THE_DATE)),), "every")


@rule("Operation", "each", cost=-0.8)
def _each_alone(match: Match) -> Operation | None:
    """ "How many in each?" Before a name, it asks for groups."""
    following = [span for span in match.question.spans if span.start == match.parts[0].end]
    return None if any(span.kind in ("NOUN", "COLUMN", "UNIT") for span in following) else Operation("each")


@rule("Operation", "COLUMN", cost=-0.4)
def _what_all_rows_did(match: Match, column: Name) -> Operation | None:
    """ "Orders placed" are all of them."""
    table = match.catalogue.table(column.table)
    meaning = table.column(column.name)
    is_of_all = meaning is not None and meaning.role == "date" and not meaning.missing
    if match.before(2) in (["who", "have"], ["that", "have"]) and match.after() in ([], [","], ["?"]):
        return None  # "Customers who have ordered" are not all of them.
    is_the_main_date = table.main_date.strip('"') == column.name
    has_a_time = any(span.kind in ("WHEN", "EVERY", "UNIT") for span in match.question.spans)
    return (
        Operation("each")
        if is_of_all and (is_the_main_date or not has_a_time) and match.words(0)[-1].endswith("ed")
        else None
    )


@rule("Operation", "net_of|gross_of COLUMN", cost=-0.2)
def _net_or_gross(match: Match, column: Name) -> Operation | None:
    """ "After discounts" and "not counting freight" say how a figure is worked out."""
    return Operation(match.parts[0].kind, operand=column) if is_a_quantity(column, match.catalogue) else None


@rule("Operation", "'by' ~label", cost=-0.5)
def _by_name(match: Match) -> Operation:
    return Operation("label")


@rule("Operation", "'over'|'on'|'than'", cost=-0.2)
def _against_a_time(match: Match) -> Operation | None:
    """ "2025 over 2024"."""
    spans = [span for span in match.question.spans if span.kind == "WHEN"]
    is_between = match.parts[0].start in (span.end for span in spans) and match.parts[0].end in (
        span.start for span in spans
    )
    return Operation("versus") if is_between and match.words(0) != ["than"] else None


@rule("Operation", "'than'", cost=-0.2)
def _than(match: Match) -> Operation:
    return Operation("than")


@rule("Operation", "greater|smaller", cost=-0.2)
def _comparative(match: Match) -> Operation:
    return Operation("comparative", unit=">" if match.parts[0].kind == "greater" else "<")


@rule("Operation", "Modifier ~Noun? ~'included'", "'including'|'include'|'incl'|'counting' Modifier ~Noun?", cost=-0.9)
def _left_in(match: Match, condition: Condition, noun: Noun | None) -> Operation | None:
    """ "Leavers included" asks that none be left out."""
    is_denied = match.before() in (["not"], ["only"], ["just"]) or match.after() == ["only"]
    last = match.parts[-1]
    has_an_object = any(span.start == last.end and span.kind in OF_THE_DATA for span in match.question.spans)
    is_a_verb = match.words(-1) == ["included"] and has_an_object  # "Orders from Leeds included tea".
    return None if is_denied or is_a_verb or condition.times else Operation("left_in")


@rule("Operation", "'in' ~UNIT", cost=-0.3)
def _unit_apart(match: Match, unit: str) -> Operation | None:
    return Operation("unit", unit=unit) if match.words(1)[0].endswith("s") else None


@rule("Operation", "'all'|'any' ~COLUMN", cost=-0.6)
def _of_every_kind(match: Match, column: Name) -> Operation | None:
    """ "…, all statuses" asks that none be left out."""
    is_an_aside = match.before() in ([","], ["("], ["across"], ["over"])
    return Operation("left_in") if is_an_aside and role_of(column, match.catalogue) == "category" else None


def _is_a_doer(match: Match) -> bool:
    """ "Orders placed by customers in Leeds" asks for no groups."""
    verb = "".join(match.before())
    is_a_plural = match.words(-1)[-1].endswith(("s", "one", "body"))
    return (
        match.words(0) == ["by"]
        and is_a_plural
        and (verb in ("were", "are", "was", "made", "taught") or verb.endswith("ed"))
    )


@rule("Clause", "'by' Noun")
def _doer(match: Match, noun: Noun) -> Subject | None:
    is_described = match.words(1)[-1].endswith("s") and match.after() in (
        ["under"],
        ["over"],
        ["who"],
        ["aged"],
        ["with"],
    )
    return Subject(noun) if _is_a_doer(match) or is_described else None


@rule("Clause", "'by' ~Modifier")
def _doers_of_a_kind(match: Match, condition: Condition) -> Condition | None:
    return condition if _is_a_doer(match) else None


@rule("Operation", "'how'", cost=-0.7)
def _how(match: Match) -> Operation | None:
    """ "How did sales change?" """
    kinds = {span.kind for span in match.question.spans}
    is_of_a_change = bool(kinds & {"change", "growth", "versus", "over_time", "yoy", "distribution", "further"})
    return Operation("each") if is_of_a_change and match.after()[:1] not in (["many"], ["much"], ["long"]) else None


@rule("Operation", "how_long", cost=-0.6)
def _how_long_apart(match: Match) -> Operation | None:
    """The length of time is named further on."""
    columns = [
        column_in(span.value, match.catalogue)
        for span in match.question.spans
        if span.kind == "COLUMN" and span.cost <= SURE_NAME
    ]
    return Operation("each") if any(column and unit_of(column) for column in columns) else None


@rule("Groups", "between ~COLUMN|NOUN")
def _between_groups(match: Match, named: Name | Noun) -> Groups | None:
    """ "Compare fees between plans"."""
    is_a_plural = match.words(1)[-1].endswith("s") and match.after() != ["and"]
    return Groups((Subject(named) if isinstance(named, Noun) else Mention(named),)) if is_a_plural else None


@rule("Groups", "Modifier ~versus|or ~'not'|'no'|'non'|'without'|the_rest")
def _with_and_without(match: Match, condition: Condition) -> Groups | None:
    """ "Prebooked vs not"."""
    is_all = not match.after() or match.question.tokens[match.parts[-1].end].is_a_mark
    return Groups((Mention(condition.test),)) if is_all and isinstance(condition.test, Name) else None


@rule("Operation", "'first'? more|at_least|'hit'|'reach'|'reached' NUMBER", cost=-0.5)
def _passing(match: Match, number: Number) -> Operation | None:
    """ "When did the running total pass 500k?" """
    kinds = {span.kind for span in match.question.spans}
    sign = ">" if match.parts[-2].kind == "more" else ">="
    return Operation("passing", number.value, sign) if {"running", "when"} <= kinds else None


@rule("Operation", "'without'")
def _without_it(match: Match) -> Operation | None:
    return Operation("without") if len(match.question.tokens) <= 5 and match.after() in ([], ["?"]) else None
