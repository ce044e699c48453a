"""What a request does to one column before its figures are taken: leaving outliers out, or filling blanks."""

from dataclasses import replace

from stillroom.core.query import Expression, Item, Name, Summary, Value, call, walk
from stillroom.questions.exact.draft import Draft, swapped
from stillroom.questions.exact.knowing import is_a_quantity
from stillroom.questions.exact.meanings import Condition, Figure, Groups, Mention, Rank, Unreadable
from stillroom.questions.spans.remarking import USUAL_THRESHOLDS

WHOSE = (["in"], ["from"], ["of"])


def clean_as_asked(draft: Draft) -> None:
    """Raises Unreadable beside groups or conditions, since each could have its own limits or its own average."""
    steps = draft.operations("without_outliers", "filled")
    if not steps:
        return
    if len({step.value for step in steps}) > 1 or draft.all(Groups, Condition, Rank):
        raise Unreadable
    draft.take(*steps)
    step = steps[0].value
    column = step.operand or _the_one_column(draft)
    if step.name == "without_outliers" and draft.all(Figure):
        # "Remove the outliers in price, and find its mean" asks for no list of prices.
        after = steps[0].end
        draft.take(*(each for each in draft.all(Mention) if draft.question.words(after, each.start)[:1] in WHOSE))
    if not is_a_quantity(column, draft.catalogue):
        raise Unreadable
    if step.name == "filled":
        _fill(draft, column, Summary(step.unit, column) if step.unit else Value(step.size))
    else:
        condition = Condition(_is_no_outlier(draft, column))
        draft.clauses.append(replace(steps[0], value=condition))


def quartile(node: Expression, is_upper: bool) -> Summary:
    return Summary("percentile", node, Value(75 if is_upper else 25))


def _columns_in(draft: Draft) -> set[Name]:
    named = tuple(clause.value.expression for clause in draft.all(Figure, Mention))
    return {node for node in walk(named) if isinstance(node, Name)}


def _the_one_column(draft: Draft) -> Name:
    columns = _columns_in(draft)
    if len(columns) != 1:
        raise Unreadable
    return columns.pop()


def _fill(draft: Draft, column: Expression, filling: Expression) -> None:
    if column not in _columns_in(draft):
        raise Unreadable
    for clause in draft.all(Figure, Mention):
        filled = swapped(Item(clause.value.expression), column, call("coalesce", column, filling))
        clause.value = replace(clause.value, expression=filled.expression)


def _is_no_outlier(draft: Draft, column: Expression) -> Expression:
    by_z, by_quartiles, threshold = draft.takes("z_scores"), draft.takes("iqr"), draft.takes("threshold")
    if (by_z and by_quartiles) or draft.operations("outliers"):
        raise Unreadable
    reach = threshold.size if threshold else USUAL_THRESHOLDS["z_scores" if by_z else "iqr"]
    low, high = (Summary("avg", column),) * 2 if by_z else (quartile(column, False), quartile(column, True))
    margin = call("*", Value(reach), Summary("population_deviation", column) if by_z else call("-", high, low))
    return call("and", call(">=", column, call("-", low, margin)), call("<=", column, call("+", high, margin)))
