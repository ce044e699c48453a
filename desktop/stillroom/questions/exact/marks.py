"""Whether a request is for a chart of the rows themselves: points, a histogram or boxes."""

from stillroom.core.query import ChartMark, Expression
from stillroom.queries.charting import FEW_BARS
from stillroom.questions.exact import comparing
from stillroom.questions.exact.draft import Draft, tables_in
from stillroom.questions.exact.knowing import column_in, is_a_time_of_day, role_of
from stillroom.questions.exact.meanings import Bands, Condition, Figure, GroupCondition, Groups, Mention, Rank
from stillroom.questions.exact.targets import (
    OF_SUMMARIES,
    counts_in,
    has_many_values,
    is_a_time,
    is_of_each_row,
    keys_in,
    numbers_in,
    targets_in,
)
from stillroom.questions.spans.wording import words_for

MOST_WHOLE_GROUPS = 100


def mark_of_rows(draft: Draft) -> ChartMark | None:
    if draft.operations("point", "fitted"):
        return "point"
    if draft.operations("box"):
        return "box"
    if draft.all(Rank, GroupCondition, Bands) or draft.operations("share", "summary"):
        return None
    numbers, figures = numbers_in(draft), draft.all(Figure)
    if len(numbers) == 1 and figures == counts_in(draft) and _is_a_histogram(draft, numbers[0]):
        return "histogram"
    if len(numbers) == 2 and not figures and not draft.operations(*OF_SUMMARIES) and _are_points(draft, numbers):
        return "point"
    return None


def _is_a_histogram(draft: Draft, number: Expression) -> bool:
    """Bars that count the rows along a number of many values are a histogram, whatever they are called."""
    if draft.operations("histogram", "width", "bin_count"):
        return True
    if draft.operations("line", "heatmap", "stacked"):
        return False
    if counts_in(draft):
        return _is_counted_along(draft, number)
    is_named_alone = Mention(number) in [clause.value for clause in draft.all(Mention)]
    is_shared_out = role_of(number, draft.catalogue) == "amount" and draft.says("across", "among")
    if draft.operations("bar") and (keys_in(draft) or not has_many_values(number, draft, FEW_BARS)):
        return False
    return is_named_alone and draft.says(*words_for("spread")) and not is_shared_out


def _is_counted_along(draft: Draft, number: Expression) -> bool:
    if not has_many_values(number, draft, FEW_BARS) or is_a_time_of_day(number, draft.catalogue):
        return False
    if draft.operations("versus") and not comparing.has_sides(draft):
        return True
    is_the_only_column = not any(isinstance(each, Mention) and each != Mention(number) for each in targets_in(draft))
    if draft.operations("bar", "chart", "distribution") and is_the_only_column:
        return True
    column = column_in(number, draft.catalogue)
    is_fine_grained = column is not None and (column.type == "number" or (column.distinct or 0) > MOST_WHOLE_GROUPS)
    is_to_be_binned = is_fine_grained or draft.says(*words_for("binning"))
    return Mention(number) in keys_in(draft) and is_to_be_binned


def _are_points(draft: Draft, numbers: list[Expression]) -> bool:
    if draft.operations("relationship", "correlation"):
        return True
    keys = [target for target in keys_in(draft) if not is_of_each_row(target, draft)]
    if Mention(numbers[1]) in keys:
        return _is_along_a_number(draft, numbers)
    if any(is_a_time(target, draft) for target in targets_in(draft)):
        return False
    if draft.operations("over_time"):  # "The trend between price and weight".
        return bool(draft.operations("between"))
    if draft.operations("change", "differ", "effect"):  # "How does price vary with weight?"
        is_of_a_pair = bool(draft.operations("effect")) or draft.says("with", "as")
        return draft.says("how") and is_of_a_pair
    if draft.operations("versus"):
        return _is_drawn(draft) or not _could_be_totals(draft, numbers, has_groups=bool(keys))
    return bool(draft.operations("distribution") and not keys) or (_is_drawn(draft) and not _has_plain_groups(draft))


def _is_drawn(draft: Draft) -> bool:
    is_coloured = any(clause.value.word in ("colour", "panel") for clause in draft.all(Groups))
    return bool(draft.operations("chart")) or is_coloured


def _has_plain_groups(draft: Draft) -> bool:
    plain = [clause for clause in draft.all(Groups) if clause.value.word not in ("colour", "panel")]
    return any(not is_of_each_row(target, draft) for clause in plain for target in clause.value.targets)


def _are_levels(draft: Draft, numbers: list[Expression]) -> bool:
    return all(role_of(node, draft.catalogue) == "level" for node in numbers)


def _is_along_a_number(draft: Draft, numbers: list[Expression]) -> bool:
    """ "Price by weight", where the weights are too many to be groups."""
    along = numbers[1]
    column = column_in(along, draft.catalogue)
    is_whole = column is not None and column.type == "integer" and (column.distinct or 0) <= MOST_WHOLE_GROUPS
    words = {clause.value.word for clause in draft.all(Groups) if Mention(along) in clause.value.targets}
    if words != {"by"} or is_a_time_of_day(along, draft.catalogue) or not has_many_values(along, draft):
        return False
    return _is_drawn(draft) or _are_levels(draft, numbers) or not is_whole


def _could_be_totals(draft: Draft, numbers: list[Expression], has_groups: bool) -> bool:
    """ "Budget vs actual" sets two totals side by side. So does "income vs cost by branch" in a table of dealings."""
    if any(set(draft.words(clause)) <= words_for("plans") for clause in draft.all(Mention)):
        return True
    if has_groups and draft.says(*words_for("comparing")):
        return True
    if _are_levels(draft, numbers):
        return False
    if draft.all(Condition) or len(set(tables_in(tuple(numbers)))) > 1:
        return True
    tables = [draft.catalogue.table(name) for name in tables_in(tuple(numbers))]
    is_of_dealings = any(column.role == "date" for table in tables for column in table.columns)
    return has_groups and is_of_dealings and not draft.says("against")
