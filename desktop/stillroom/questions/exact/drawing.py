"""Charts: what their wording makes of a question's clauses, and those that are drawn from the rows themselves."""

from dataclasses import replace

from stillroom.core.clock import SECONDS_IN
from stillroom.core.query import Drawn, Expression, Item, Query
from stillroom.questions.exact import filtering
from stillroom.questions.exact.chart_groups import settle_the_groups
from stillroom.questions.exact.draft import Clause, Draft, tables_in
from stillroom.questions.exact.knowing import column_in
from stillroom.questions.exact.marks import mark_of_rows
from stillroom.questions.exact.meanings import Figure, Groups, Mention, Operation, Order, Subject, Unreadable
from stillroom.questions.exact.parts import Parts, figure_of
from stillroom.questions.exact.targets import (
    DRAWING,
    OF_SUMMARIES,
    counts_in,
    has_many_values,
    imply,
    is_a_number,
    is_of_each_row,
    keys_in,
    numbers_in,
    targets_in,
)
from stillroom.questions.spans.wording import words_for

Axes = dict[str, Expression]
SAID_OF_POINTS = (
    "versus", "relationship", "correlation", "between", "effect", "change", "differ", "distribution", "distinct",
)  # fmt: skip


def of_rows(draft: Draft) -> Drawn | None:
    """Points, a histogram or boxes, if one is asked for. Otherwise it readies the clauses for a chart of a summary."""
    axes = _take_axes(draft)
    for clause in draft.operations("stacked_by"):
        draft.clauses.append(Clause(Operation("stacked"), clause.start, clause.end))
        clause.value = Groups((Mention(clause.value.operand),), "colour")
    if draft.takes("panels"):
        _put_a_group_in_panels(draft)
    mark = mark_of_rows(draft)
    if mark is None:
        settle_the_groups(draft)
        return None
    if mark == "point" and _is_a_point_for_each_group(draft):
        return _points_of_groups(draft, axes)
    numbers = numbers_in(draft)
    if len(numbers) != (2 if mark == "point" else 1):
        raise Unreadable
    if mark == "point":
        return _points(draft, numbers, axes)
    draft.take(*counts_in(draft))
    draft.takes(mark, "versus", "distribution", "distinct")
    return _histogram(draft, numbers[0]) if mark == "histogram" else _listed(Drawn("box", Query()), draft, numbers)


def _take_axes(draft: Draft) -> Axes:
    """What is put on an axis is named, like anything else. Axes alone ask for a chart."""
    axes = {}
    for clause in draft.operations("x_axis", "y_axis"):
        axis = clause.value
        axes[axis.name] = axis.operand
        target = Figure(axis.operand) if axis.unit == "figure" else Mention(axis.operand)
        if target in targets_in(draft):
            draft.take(clause)
        else:
            clause.value = target
    if axes and not draft.operations(*DRAWING):
        numbers = {*numbers_in(draft), *(clause.value.expression for clause in draft.all(Figure))}
        are_points = len(numbers) == 2 and set(axes.values()) == numbers and not counts_in(draft)
        imply(draft, "point" if are_points else "chart")
    return axes


def _put_a_group_in_panels(draft: Draft) -> None:
    """The last that is not said to be a colour, unless another is named for the panels."""
    imply(draft, "chart")
    groups = [clause for clause in draft.all(Groups) if clause.value.word not in ("colour", "every")]
    if not groups:
        raise Unreadable
    if all(clause.value.word != "panel" for clause in groups):
        *others, last = groups[-1].value.targets
        draft.clauses.append(Clause(Groups((last,), "panel"), groups[-1].start, groups[-1].end))
        groups[-1].value = replace(groups[-1].value, targets=tuple(others))
        draft.take(*([] if others else groups[-1:]))


def _is_a_point_for_each_group(draft: Draft) -> bool:
    """ "Total sales against total profit by region", or "for each customer" where a customer has many rows."""
    things = [key for key in keys_in(draft) if isinstance(key, Subject) and not is_of_each_row(key, draft)]
    return bool(things or (draft.all(Figure) and keys_in(draft)))


def _points_of_groups(draft: Draft, axes: Axes) -> Drawn:
    named = [each for each in targets_in(draft) if isinstance(each, Figure) or is_a_number(each, draft)]
    nodes = [each.expression for each in named if not isinstance(each, Subject)]
    labels = [each for each in targets_in(draft) if each not in named]
    if len(nodes) != 2 or not set(labels) <= set(keys_in(draft)):
        raise Unreadable
    figures = [figure_of(each, draft) for each in named]
    draft.choose_table(*tables_in(tuple(figures)))
    if not draft.can_reach(draft.tables_named()) or any(c.value.word == "panel" for c in draft.all(Groups)):
        raise Unreadable
    drawn = _as_points(draft)
    if _is_y_first(draft, nodes, axes):
        figures.reverse()
    found = Parts(figures=figures, keys=[key for label in labels for key in draft.keys_of(label)])
    draft.take(*draft.all(Figure, Mention, Groups))
    where = filtering.plain_where(draft, found)
    return replace(drawn, query=Query("show", tuple(map(Item, figures)), draft.table, tuple(found.keys), where))


def _points(draft: Draft, numbers: list[Expression], axes: Axes) -> Drawn:
    return _listed(_as_points(draft), draft, numbers[::-1] if _is_y_first(draft, numbers, axes) else numbers)


def _is_y_first(draft: Draft, numbers: list[Expression], axes: Axes) -> bool:
    """ "Y against X" and "Y by X", but "X and Y" and "X affects Y"."""
    if not set(axes.values()) <= set(numbers):
        raise Unreadable
    if axes:
        return axes.get("y_axis") == numbers[0] or axes.get("x_axis") == numbers[1]
    is_named_alone = numbers[1] in [clause.value.expression for clause in draft.all(Mention, Figure)]
    return draft.says(*words_for("y_first")) or not is_named_alone


def _as_points(draft: Draft) -> Drawn:
    """With no query yet."""
    if draft.operations(*OF_SUMMARIES):
        raise Unreadable
    if draft.operations("between"):
        draft.takes("over_time")  # "The trend between price and weight".
    draft.takes("point", *SAID_OF_POINTS)
    return Drawn("point", Query(), trend=bool(draft.takes("fitted")))


def _histogram(draft: Draft, number: Expression) -> Drawn:
    width, count = draft.takes("width"), draft.takes("bin_count")
    column = column_in(number, draft.catalogue)
    if width and column and column.clock:
        if width.unit not in SECONDS_IN:
            raise Unreadable
        width = replace(width, size=width.size * SECONDS_IN[width.unit], unit="")
    held = column.format.unit.removesuffix("s") if column else ""
    if width and (count or (width.unit and held and width.unit != held)):
        raise Unreadable
    draft.takes("bar")
    is_in_its_order = (Order(descending=False), Order(descending=False, target=Mention(number)))
    draft.take(*(clause for clause in draft.all(Order) if clause.value in is_in_its_order))
    drawn = Drawn("histogram", Query(), width=width.size if width else None, bins=int(count.size) if count else None)
    return _listed(drawn, draft, [number])


def _listed(drawn: Drawn, draft: Draft, numbers: list[Expression]) -> Drawn:
    """With the rows to draw. Their groups are the colour, and then the panel."""
    draft.choose_table()
    groups = [clause.value for clause in draft.all(Groups)]
    if draft.all(Figure) or not draft.can_reach(draft.tables_named()) or any(each.word == "every" for each in groups):
        raise Unreadable
    panels = [target for each in groups if each.word == "panel" for target in each.targets]
    targets = [target for target in targets_in(draft) if getattr(target, "expression", None) not in numbers]
    keys = []
    for target in sorted(targets, key=lambda target: target in panels):
        if is_of_each_row(target, draft):
            continue
        if isinstance(target, Subject) or (is_a_number(target, draft) and has_many_values(target.expression, draft)):
            raise Unreadable  # A total for each thing could be meant.
        keys += draft.keys_of(target)
    subjects = draft.all(Subject)
    draft.take(*draft.all(Mention, Groups, Subject))
    found = Parts(figures=list(numbers), keys=keys, subjects=subjects)
    where = filtering.plain_where(draft, found)
    if len(found.keys) > 2:
        raise Unreadable
    query = Query("list", tuple(map(Item, numbers)), draft.table, tuple(found.keys), where)
    return replace(drawn, query=query, panels=bool(panels))
