"""What a summary is drawn by, where the request does not say "by"."""

from dataclasses import replace
from itertools import pairwise

from stillroom.core.query import Summary
from stillroom.queries.charting import FEW_BARS
from stillroom.questions.exact import comparing
from stillroom.questions.exact.draft import Clause, Draft
from stillroom.questions.exact.knowing import column_in, count_of, is_a_date, role_of
from stillroom.questions.exact.meanings import (
    THE_ROWS,
    Bands,
    Condition,
    Figure,
    Groups,
    Mention,
    Operation,
    Order,
    Rank,
    Target,
    Unreadable,
)
from stillroom.questions.exact.targets import (
    DRAWING,
    OF_SUMMARIES,
    has_many_values,
    imply,
    is_a_number,
    is_a_time,
    keys_in,
    targets_in,
)
from stillroom.questions.spans.tokens import words_in
from stillroom.questions.spans.wording import words_for


def settle_the_groups(draft: Draft) -> None:
    """In a chart, or after "vs", a label that is only named is what the figure is drawn by."""
    is_drawn = bool(draft.operations(*DRAWING))
    if is_drawn:
        _check_that_there_is_more_than_one_figure(draft)
        _count_a_label_in_bars(draft)
        _sort_by_what_is_counted(draft)
    if not draft.all(Rank) and (is_drawn or draft.operations("versus", "effect", "relationship")):
        _group_by_a_small_number(draft)
    figures = _figures_in(draft)
    is_related = bool(draft.all(Figure) and draft.operations("relationship"))
    is_against = len(figures) == 1 and bool(draft.operations("versus") or is_related) and not comparing.has_sides(draft)
    if is_drawn or is_against:
        draft.takes("between")
    if draft.all(Rank):
        return
    if draft.all(Groups) and len(figures) == 1:
        draft.takes("differ", "effect")  # "How does pay vary by grade?"
    if not (is_drawn or is_against or _is_in_keywords(draft)):
        return
    if figures:
        _group_by_the_labels(draft, with_flags=is_against)
    if is_against and draft.all(Groups):
        draft.takes("versus", "relationship")
    has_a_choice = any(clause.value.is_a_choice for clause in draft.all(Condition))
    if is_drawn and has_a_choice and not draft.says(*words_for("together")):
        imply(draft, "versus")  # Each of the values is drawn apart.
    _drop_the_date_of_a_period(draft)
    if draft.operations("line") and len(figures) == 1:
        _draw_lines_over_time(draft)
    if is_drawn and len(figures) > 1:
        _draw_each_figure(draft)


def _check_that_there_is_more_than_one_figure(draft: Draft) -> None:
    """ "Plot the average price each year" is not the one figure for an average year."""
    is_of_totals = any(getattr(clause.value.expression, "per", ()) for clause in draft.all(Figure))
    if is_of_totals and not (draft.all(Groups, Mention, Condition, Bands, Rank) or draft.operations("over_time")):
        raise Unreadable


def _count_a_label_in_bars(draft: Draft) -> None:
    """A "histogram" or "bar chart" of nothing but labels counts their rows."""
    targets = targets_in(draft)
    labels = [each for each in targets if isinstance(each, Mention) and not is_a_number(each, draft)]
    if targets and labels == targets and draft.operations("histogram", "bar") and not draft.all(Rank):
        draft.clauses.append(Clause(Figure(count_of(THE_ROWS), THE_ROWS), 0, 1))


def _sort_by_what_is_counted(draft: Draft) -> None:
    """Where orders are counted, "by count" is by theirs and not by that of the rows."""
    counts = [clause.value for clause in draft.all(Figure) if clause.value.counted]
    for clause in draft.all(Order):
        if len(counts) == 1 and getattr(clause.value.target, "counted", None) == THE_ROWS:
            clause.value = replace(clause.value, target=counts[0])


def _is_in_keywords(draft: Draft) -> bool:
    """ "Average price soil nursery": one total or average, and then nothing but categories."""
    labels = draft.clauses[1:]
    if not labels or labels != draft.all(Mention) or not isinstance(draft.clauses[0].value, Figure):
        return False
    figure = draft.clauses[0]
    are_categories = all(role_of(each.value.expression, draft.catalogue) == "category" for each in labels)
    has_no_other_word = all(set(draft.question.words(a.end, b.start)) <= {","} for a, b in pairwise(draft.clauses))
    return are_categories and has_no_other_word and getattr(figure.value.expression, "function", "") in ("sum", "avg")


def _figures_in(draft: Draft) -> list[Target]:
    """With the numbers that stand for their usual figures. Beside those, a number of few values may be a group."""
    named = [each for each in targets_in(draft) if isinstance(each, Figure) or is_a_number(each, draft)]
    keys = keys_in(draft)
    small = [each for each in named if isinstance(each, Mention) and each in keys and _is_small(each, draft)]
    return [each for each in named if each not in small] or named


def _is_small(number: Mention, draft: Draft) -> bool:
    return not has_many_values(number.expression, draft, FEW_BARS)


def _group_by_a_small_number(draft: Draft) -> None:
    """ "Average price vs bedrooms" is a price for each number of bedrooms, and no total of them."""
    summaries = [clause.value.expression for clause in draft.all(Figure)]
    if len(summaries) != 1 or not isinstance(summaries[0], Summary) or keys_in(draft):
        return
    for clause in draft.all(Mention):
        if is_a_number(clause.value, draft) and _is_small(clause.value, draft):
            clause.value = Groups((clause.value,))


def _group_by_the_labels(draft: Draft, with_flags: bool) -> None:
    for clause in draft.all(Mention):
        node = clause.value.expression
        if is_a_number(clause.value, draft) or (role_of(node, draft.catalogue) == "flag" and not with_flags):
            continue
        if is_a_date(node, draft.catalogue) and not _is_written_out(clause, draft):
            raise Unreadable  # "Order" is not asked for as the order date.
        clause.value = Groups((clause.value,))
        draft.cost += 0.3


def _is_written_out(clause: Clause, draft: Draft) -> bool:
    name = getattr(clause.value.expression, "name", "")
    return len(draft.words(clause)) >= len(words_in(name)) or "date" in draft.words(clause)


def _drop_the_date_of_a_period(draft: Draft) -> None:
    """ "Monthly sales by order date" says which date the months are of."""
    if not any(clause.value.word == "every" for clause in draft.all(Groups)):
        return
    for clause in draft.all(Groups):
        target, *others = clause.value.targets
        if not others and isinstance(target, Mention) and is_a_date(target.expression, draft.catalogue):
            clause.value = Operation("date", operand=target.expression)


def _draw_lines_over_time(draft: Draft) -> None:
    """A line needs something to run along. Names in no order each get a line of their own, over time."""
    keys = keys_in(draft)
    if len(keys) != 1 or not isinstance(keys[0], Mention) or draft.operations("over_time"):
        return
    column = column_in(keys[0].expression, draft.catalogue)
    has_no_order = column is not None and column.role == "category" and column.type == "text" and not column.levels
    if has_no_order and draft.catalogue.table(getattr(keys[0].expression, "table", "")).main_date:
        imply(draft, "over_time")


def _draw_each_figure(draft: Draft) -> None:
    """Each has a colour, so there is none left for a second group."""
    keys = keys_in(draft)
    is_over_time = bool(draft.operations("over_time"))
    if len(keys) > 1 or (is_over_time and not all(is_a_time(key, draft) for key in keys)):
        raise Unreadable
    if (keys or is_over_time) and not draft.operations(*OF_SUMMARIES):
        imply(draft, "line" if is_over_time or is_a_time(keys[0], draft) else "bar")
