"""Charts: what their wording makes of a question's clauses, and those that are drawn from the rows themselves."""

from stillroom.core.query import ChartMark, Drawn, Expression, Item, Query, Rows, Summary
from stillroom.questions.exact import comparing, filtering
from stillroom.questions.exact.draft import Clause, Draft
from stillroom.questions.exact.groups import FEW_NUMBERS
from stillroom.questions.exact.knowing import column_in, is_a_date, is_a_quantity, role_of
from stillroom.questions.exact.meanings import (
    Bands,
    Condition,
    Figure,
    GroupCondition,
    Groups,
    Mention,
    Operation,
    Rank,
    Subject,
    Target,
    Unreadable,
)
from stillroom.questions.exact.parts import Parts
from stillroom.questions.spans.tokens import words_in

OF_SUMMARIES = ("bar", "line", "heatmap", "stacked")
DRAWING = (*OF_SUMMARIES, "chart", "point", "histogram", "box")


def of_rows(draft: Draft) -> Drawn | None:
    """Points, a histogram or boxes, if one is asked for. Otherwise it readies the clauses for a chart of a summary."""
    axes = _take_axes(draft)
    if axes and not draft.operations(*DRAWING):
        are_points = len(_numbers(draft)) == 2 and set(axes.values()) == set(_numbers(draft))
        draft.clauses.append(Clause(Operation("point" if are_points else "chart"), 0, 1))
    for clause in draft.operations("stacked_by"):
        draft.clauses.append(Clause(Operation("stacked"), clause.start, clause.end))
        clause.value = Groups((Mention(clause.value.operand),), "colour")
    mark = _mark_of_rows(draft)
    if mark is None:
        _make_groups_of_labels(draft)
        return None
    numbers = _numbers(draft)
    if len(numbers) != (2 if mark == "point" else 1):
        raise Unreadable
    if mark == "point":
        numbers = _x_then_y(draft, numbers, axes)
        draft.takes("versus", "relationship", "correlation", "between", "effect", "change", "differ")
    else:
        draft.take(*_counts(draft))
        draft.takes("versus")
    draft.takes(mark, "distribution", "distinct")
    width = _take_the_width(draft, numbers[0]) if mark == "histogram" else None
    query, has_panels = _listing(draft, numbers)
    return Drawn(mark, query, panels=has_panels, width=width)


def _take_axes(draft: Draft) -> dict[str, Expression]:
    """What is put on an axis is named, like anything else."""
    axes = {}
    for clause in draft.operations("x_axis", "y_axis"):
        axis = clause.value
        axes[axis.name] = axis.operand
        target = Figure(axis.operand) if axis.unit == "figure" else Mention(axis.operand)
        if target in _targets(draft):
            draft.take(clause)
        else:
            clause.value = target
    return axes


def _targets(draft: Draft) -> list[Target]:
    """All that is named, alone or as groups, in the question's order."""
    found: list[Target] = []
    for clause in sorted(draft.all(Figure, Mention, Subject, Groups), key=lambda clause: clause.start):
        found += clause.value.targets if isinstance(clause.value, Groups) else [clause.value]
    return list(dict.fromkeys(found))


def _is_a_number(target: Target, draft: Draft) -> bool:
    return isinstance(target, Mention) and is_a_quantity(target.expression, draft.catalogue)


def _numbers(draft: Draft) -> list[Expression]:
    """With boxes and histograms, a number that is grouped by is a group, unless there is no other."""
    numbers = [each.expression for each in _targets(draft) if isinstance(each, Mention) and _is_a_number(each, draft)]
    alone = [clause.value.expression for clause in draft.all(Mention) if clause.value.expression in numbers]
    is_enough = len(set(alone)) == (1 if draft.operations("box", "histogram") else 2)
    return list(dict.fromkeys(alone)) if is_enough else numbers


def _counts(draft: Draft) -> list[Clause]:
    figures = draft.all(Figure)
    return [c for c in figures if isinstance(c.value.expression, Summary) and isinstance(c.value.expression.of, Rows)]


def _has_many_values(node: Expression, draft: Draft) -> bool:
    column = column_in(node, draft.catalogue)
    return column is None or (column.distinct or FEW_NUMBERS + 1) > FEW_NUMBERS


def _mark_of_rows(draft: Draft) -> ChartMark | None:
    marks: tuple[ChartMark, ...] = ("point", "box")
    for mark in marks:
        if draft.operations(mark):
            return mark
    if draft.all(Rank, GroupCondition, Bands) or draft.operations("share", "summary"):
        return None
    numbers, figures = _numbers(draft), draft.all(Figure)
    if len(numbers) == 1 and figures == _counts(draft) and _is_a_histogram(draft, numbers[0], bool(figures)):
        return "histogram"
    if len(numbers) == 2 and not figures and not draft.operations(*OF_SUMMARIES) and _are_points(draft, numbers):
        return "point"
    return None


def _is_a_histogram(draft: Draft, number: Expression, is_counted: bool) -> bool:
    if draft.operations("histogram", "width"):
        return True
    if draft.operations(*OF_SUMMARIES):
        return False
    if is_counted:
        is_grouped_by = any(Mention(number) in clause.value.targets for clause in draft.all(Groups))
        column = column_in(number, draft.catalogue)
        has_fractions = column is not None and column.type == "number"
        is_to_be_binned = has_fractions or draft.operations("chart") or draft.says("binned", "bucketed")
        is_against = bool(draft.operations("versus")) and not comparing.has_sides(draft)
        return is_against or (is_grouped_by and bool(is_to_be_binned) and _has_many_values(number, draft))
    is_named_alone = any(clause.value.expression == number for clause in draft.all(Mention))
    is_shared_out = role_of(number, draft.catalogue) == "amount" and draft.says("across", "among")
    is_spread = draft.says("distribution", "distributions", "distributed", "frequency")
    return is_named_alone and is_spread and not is_shared_out


def _are_points(draft: Draft, numbers: list[Expression]) -> bool:
    """Two amounts with "vs" could as well be two totals, so more has to say that they are drawn."""
    catalogue = draft.catalogue
    groups = draft.all(Groups)
    if draft.operations("relationship"):
        return True
    is_drawn = bool(draft.operations("chart")) or any(clause.value.word in ("colour", "panel") for clause in groups)
    are_levels = all(role_of(node, catalogue) == "level" for node in numbers)
    keys = [target for clause in groups for target in clause.value.targets if not _is_of_each_row(target, draft)]
    if Mention(numbers[1]) in keys:  # "Price by weight".
        column = column_in(numbers[1], catalogue)
        is_whole = column is not None and column.type == "integer" and (column.distinct or 0) <= 100
        by_words = {clause.value.word for clause in groups if Mention(numbers[1]) in clause.value.targets}
        return by_words == {"by"} and _has_many_values(numbers[1], draft) and (is_drawn or are_levels or not is_whole)
    has_a_time = any(_is_a_time(target, draft) for target in _targets(draft)) or draft.operations("over_time")
    if has_a_time:
        return False
    if draft.operations("change", "differ"):  # "How does price vary with weight?"
        return draft.says("how") and draft.says("with", "as") and len(draft.all(Mention)) == 2
    if draft.operations("versus"):
        return is_drawn or (are_levels and not keys)
    return is_drawn and not keys


def _is_a_time(target: Target, draft: Draft) -> bool:
    if not isinstance(target, Mention):
        return False
    node = target.expression
    return is_a_date(node, draft.catalogue) or role_of(node, draft.catalogue) in ("year", "period")


def _is_of_each_row(target: Target, draft: Draft) -> bool:
    """ "For each film", or its title: a point is one of them anyway."""
    if isinstance(target, Subject):
        return not target.noun.key
    column = column_in(target.expression, draft.catalogue)
    if column is None or column.role not in ("name", "identifier"):
        return False
    return (column.distinct or 0) > 0.9 * draft.catalogue.table(getattr(target.expression, "table", "")).rows


def _x_then_y(draft: Draft, numbers: list[Expression], axes: dict[str, Expression]) -> list[Expression]:
    """ "Y against X" and "Y by X", but "X and Y"."""
    if not set(axes.values()) <= set(numbers):
        raise Unreadable
    if axes:
        is_y_first = axes.get("y_axis") == numbers[0] or axes.get("x_axis") == numbers[1]
    else:
        is_named_alone = Mention(numbers[1]) in [clause.value for clause in draft.all(Mention)]
        is_y_first = (
            draft.says("vs", "versus", "v", "against", "over", "change", "changes", "vary") or not is_named_alone
        )
    return numbers[::-1] if is_y_first else numbers


def _take_the_width(draft: Draft, number: Expression) -> float | None:
    width = draft.takes("width")
    if width is None:
        return None
    column = column_in(number, draft.catalogue)
    held = column.format.unit.removesuffix("s") if column else ""
    if width.unit and held and width.unit != held:
        raise Unreadable
    return width.size


def _listing(draft: Draft, numbers: list[Expression]) -> tuple[Query, bool]:
    """The rows to draw, with the colour and then the panel as groups; and whether the last is a panel."""
    draft.choose_table()
    if draft.all(Figure) or not draft.can_reach(draft.tables_named()):
        raise Unreadable
    panels = [target for c in draft.all(Groups) if c.value.word == "panel" for target in c.value.targets]
    targets = [target for target in _targets(draft) if target not in [Mention(node) for node in numbers]]
    keys = []
    for target in sorted(targets, key=lambda target: target in panels):
        if _is_of_each_row(target, draft):
            continue
        if isinstance(target, Subject) or (_is_a_number(target, draft) and _has_many_values(target.expression, draft)):
            raise Unreadable  # A total for each thing could be meant.
        keys += draft.keys_of(target)
    if any(clause.value.word == "every" for clause in draft.all(Groups)):
        raise Unreadable
    subjects = draft.all(Subject)
    draft.take(*draft.all(Mention, Groups, Subject))
    found = Parts(figures=list(numbers), keys=keys, subjects=subjects)
    where = filtering.plain_where(draft, found)
    if len(found.keys) > 2:
        raise Unreadable
    return Query("list", tuple(map(Item, numbers)), draft.table, tuple(found.keys), where), bool(panels)


def _make_groups_of_labels(draft: Draft) -> None:
    """In a chart, or after "vs", a label that is only named is what the figure is drawn by."""
    targets = _targets(draft)
    figures = [target for target in targets if isinstance(target, Figure) or _is_a_number(target, draft)]
    is_drawn = bool(draft.operations(*DRAWING))
    is_related = bool(draft.all(Figure) and draft.operations("relationship"))
    is_against = len(figures) == 1 and bool(draft.operations("versus") or is_related) and not comparing.has_sides(draft)
    if is_drawn or is_against:
        draft.takes("between")
    if draft.all(Rank):
        return
    if draft.all(Groups) and len(figures) == 1:
        draft.takes("differ", "effect")  # "How does pay vary by grade?"
    if not (is_drawn or is_against):
        return
    labels = [clause for clause in draft.all(Mention) if not _is_a_number(clause.value, draft)]
    labels = [clause for clause in labels if role_of(clause.value.expression, draft.catalogue) != "flag" or is_against]
    for clause in labels if figures else ():
        if is_a_date(clause.value.expression, draft.catalogue) and not _is_written_out(clause, draft):
            raise Unreadable  # "Order" is not asked for as the order date.
        clause.value = Groups((clause.value,))
        draft.cost += 0.3
    if is_against and draft.all(Groups):
        draft.takes("versus", "relationship")
    has_a_choice = any(clause.value.is_a_choice for clause in draft.all(Condition))
    if is_drawn and has_a_choice and not draft.says("combined", "together", "altogether"):
        draft.clauses.append(Clause(Operation("versus"), 0, 1))  # Each of the values is drawn apart.
    _drop_the_date_of_a_period(draft)
    if is_drawn and len(figures) > 1:
        _draw_each_figure(draft)


def _draw_each_figure(draft: Draft) -> None:
    """Each has a colour, so there is none left for a second group."""
    keys = [target for clause in draft.all(Groups) for target in clause.value.targets]
    is_over_time = bool(draft.operations("over_time"))
    if len(keys) > 1 or (is_over_time and not all(_is_a_time(key, draft) for key in keys)):
        raise Unreadable
    if (keys or is_over_time) and not draft.operations(*OF_SUMMARIES):
        draft.clauses.append(Clause(Operation("line" if is_over_time or _is_a_time(keys[0], draft) else "bar"), 0, 1))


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
