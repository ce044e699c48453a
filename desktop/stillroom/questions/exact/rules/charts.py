"""Rules for the clauses of charts: marks, axes, colours, panels and bins."""

from dataclasses import replace

from stillroom.core.query import Expression, Name
from stillroom.queries.charting import FEW_BARS
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import column_in, count_of, is_a_date, is_a_quantity, named_with, role_of
from stillroom.questions.exact.meanings import THE_ROWS, Figure, Groups, Mention, Operation, Order, Subject, Target
from stillroom.questions.exact.rules.analyses import has
from stillroom.questions.exact.targets import names_each_row
from stillroom.questions.spans.remarks import CHARTS
from stillroom.questions.spans.span import OF_THE_DATA, Noun, Number


def _is_a_label(target: Target, match: Match) -> bool:
    return isinstance(target, Mention) and not is_a_quantity(target.expression, match.catalogue)


@rule("Groups", "'of'|'for' Target", cost=1)
def _of_a_plural(match: Match, target: Target) -> Groups | None:
    """ "The sales of the regions over time"."""
    is_drawn = has(match, *CHARTS, "over_time")
    return _across(match, target) if is_drawn else None


@rule("Groups", "'of' 'different'|'various' Target", cost=0.7)
@rule("Groups", "'across'|'among' distinct? Target", "'in'|'for'|'by' distinct Target", cost=0.1)
def _across(match: Match, target: Target) -> Groups | None:
    """ "Across regions", "in different years"."""
    is_a_thing = isinstance(target, Subject) and bool(target.noun.key) and len(match.parts) == 3
    is_plural = match.words(-1)[-1].endswith("s")
    if match.parts[-1].carried or "all" in match.gap(1) or not is_plural:
        return None
    return Groups((target,)) if _is_a_label(target, match) or is_a_thing else None


@rule("Groups", "'over'|'along' each? Target", cost=0.2)
def _over_a_time(match: Match, target: Target) -> Groups | None:
    if not isinstance(target, Mention) or set(match.gap(1)) - {"the"}:
        return None
    node = target.expression
    is_a_time = is_a_date(node, match.catalogue) or role_of(node, match.catalogue) in ("year", "period")
    return Groups((target,)) if is_a_time else None


@rule("Operation", "'over'")
def _over_an_axis(match: Match) -> Operation | None:
    return Operation("versus") if has(match, "point") else None


@rule("Groups", "by ~each Targets")
def _by_each(match: Match, targets: tuple[Target, ...]) -> Groups:
    return Groups(targets)


@rule("Groups", "'divided' ~'by' Target", cost=0.3)
def _divided_by(match: Match, target: Target) -> Groups | None:
    return Groups((target,)) if _is_a_label(target, match) else None


@rule("Painted", "each? Noun", "bar|'lines'|'line'|'it'|'them'", "each ~'point'|'dot'")
def _painted(match: Match, noun: Noun | None = None) -> bool | None:
    """What is coloured or stacked."""
    return True if noun is None or not noun.key else None


@rule(
    "Groups", "distinct? colouring Painted? by|each|'='? Target", "Target 'as'|'in'|'for'|'using' colouring", cost=0.1
)
@rule("Groups", "colouring Target 'by'|'with'|'using' distinct? colouring", cost=0.1)
def _coloured(match: Match, *values: Target) -> Groups | None:
    target = values[-1]
    return Groups((target,), "colour") if _is_a_label(target, match) else None


@rule("Operation", "stacking ~bar")
def _stacked_bars(match: Match) -> Operation:
    return Operation("stacked")


@rule("Operation", "stacking Painted by Target", "stacking ~'on' Target", "Target 'as' stacking")
def _stacked(match: Match, *values: Target) -> Operation | None:
    target = values[-1]
    return Operation("stacked_by", operand=target.expression) if isinstance(target, Mention) else None


@rule("Groups", "distinct? 'line'|'lines' each|per Target", cost=0.1)
def _a_line_each(match: Match, target: Target) -> Groups | None:
    return Groups((target,), "colour") if has(match, *CHARTS) and _is_a_label(target, match) else None


@rule("Groups", "'one'|distinct chart|panels each|per|by Target", "panels each|per|by|'='? Target")
def _a_panel_each(match: Match, target: Target) -> Groups | None:
    return Groups((target,), "panel") if _is_a_label(target, match) else None


@rule("Operation", "Target x_axis|y_axis", cost=0.1)
@rule("Operation", "x_axis|y_axis '='? Target")
def _on_an_axis(match: Match, target: Target) -> Operation | None:
    is_axis_first = match.parts[0].kind in ("x_axis", "y_axis")
    axis = match.parts[0 if is_axis_first else -1]
    gap = set(match.gap(1))
    has_both = has(match, "x_axis") and has(match, "y_axis")
    if is_axis_first:
        fits = gap <= {"is", "as", "the", ":", "-", "shows"}
    else:
        fits = bool(gap & {"on", "in", "as", "along", "("}) or (has_both and gap <= {")"})
    if isinstance(target, Subject) or not fits or not (has_both or has(match, *CHARTS)):
        return None
    if has_both and any(span.kind == "times" for part in match.parts for span in part.spans if part is not axis):
        return None  # Beside a "y", an "x" is no sign for multiplying.
    return Operation(axis.kind, unit="figure" if isinstance(target, Figure) else "", operand=target.expression)


@rule("Width", "NUMBER ~UNIT? ~'wide'? ~bins", "bins 'width'|'size'? NUMBER ~UNIT?")
def _width(match: Match, size: Number, unit: str | None) -> Operation | None:
    """Not "20 bins", which says how many there are."""
    is_a_count = match.parts[0].kind == "NUMBER" and len(match.parts) == 2 and not size.unit
    return None if is_a_count or size.value <= 0 or size.unit == "%" else Operation("width", size.value, unit or "")


@rule("Operation", "NUMBER ~'bins'|'buckets'|'bars'|'intervals'")
def _so_many_bins(match: Match, count: Number) -> Operation | None:
    is_of_a_spread = has(match, "histogram", "distribution")
    return Operation("bin_count", count.value) if count.is_a_count and is_of_a_spread else None


@rule("Operation", "Width")
def _in_bins_of(match: Match, width: Operation) -> Operation:
    return width


@rule("Operation", "binned", cost=0.3)
def _binned_apart(match: Match) -> Operation | None:
    """ "Binned by weight". It asks for a histogram where rows are counted."""
    return Operation("histogram") if has(match, "count", "histogram") and not has(match, "SUMMARY") else None


@rule("Attribute", "binned ~COLUMN", "COLUMN ~'bin'|'bins'|'bucket'|'buckets'|'range'|'ranges'", cost=0.05)
def _binned(match: Match, column: Expression) -> Expression | None:
    """It is drawn in bins anyway, where it is counted by."""
    is_counted = has(match, "count", "histogram") and not has(match, "SUMMARY", "share", "NUMBER")
    return column if is_counted and is_a_quantity(column, match.catalogue) else None


@rule("Attribute", "duration", "Noun ~duration", cost=0.6)
def _duration(match: Match, noun: Noun | None = None) -> Expression | None:
    """ "Length" and "runtime" name the one number that is a time, where no column goes by the word."""
    found = named_with(("time",), match.catalogue)
    if len(found) != 1 or not isinstance(found[0], Mention) or (noun and noun.key):
        return None
    word = match.parts[-1]
    is_a_name = any(span.kind == "COLUMN" and span.start <= word.start < span.end for span in match.question.spans)
    return found[0].expression if has(match, "count", "distribution", *CHARTS) and not is_a_name else None


@rule("SmallNumber", "count|'numbers' COLUMN", "COLUMN ~'count'")
def _small_number(match: Match, column: Expression) -> Mention | None:
    """ "The number of bedrooms" is each row's own, where a few such numbers make the groups."""
    meaning = column_in(column, match.catalogue)
    if not meaning or meaning.type != "integer" or not is_a_quantity(column, match.catalogue):
        return None
    is_ranked = has(match, "highest", "lowest", "best", "worst", "sort", "which")
    has_a_figure = any(
        span.kind in ("SUMMARY", "count") and not match.parts[0].start <= span.start < match.parts[-1].end
        for span in match.question.spans
    )
    is_small = (meaning.distinct or FEW_BARS + 1) <= FEW_BARS
    return Mention(column) if is_small and has_a_figure and not (is_ranked and not has(match, "each")) else None


@rule("Groups", "by|each|per|'different' SmallNumber", cost=-0.6)
def _by_a_small_number(match: Match, number: Mention) -> Groups:
    return Groups((number,))


@rule("Groups", "versus SmallNumber", "SmallNumber effect", cost=-0.6)
def _against_a_small_number(match: Match, number: Mention) -> Groups | None:
    is_of_averages = any(span.kind == "SUMMARY" and span.value != "sum" for span in match.question.spans)
    return Groups((number,)) if is_of_averages and not has(match, "by", "each", "per") else None


@rule("Operation", "panels", "distinct ~panels", "'separate' ~chart", cost=-0.5)
def _in_panels(match: Match) -> Operation:
    """ "Small multiples of…" leaves it to the groups to say what each panel is of."""
    return Operation("panels")


@rule("Operation", "NUMBER ~point|bar|line|histogram|box|chart", cost=0.2)
def _so_many_charts(match: Match, count: Number) -> Operation | None:
    """ "Three scatter plots, one for each region"."""
    is_one_each = has(match, "each", "per", "panel") and match.words(1)[-1].endswith("s")
    is_of_charts = match.words(1) != ["bars"] and match.before() not in (["top"], ["bottom"])
    return Operation(match.parts[1].kind) if count.is_a_count and is_one_each and is_of_charts else None


@rule("Operation", "'increases'|'grows'|'rises'|'decreases'", cost=0.2)
def _as_it_grows(match: Match) -> Operation | None:
    """ "How does price change as weight increases?" """
    return Operation("differ") if "as" in match.before(4) else None


@rule("Direction", "highest|lowest Target ~'to' highest|lowest")
def _from_end_to_end(match: Match, target: Target) -> Order | None:
    """ "Highest count to lowest"."""
    first, last = match.parts[0].kind, match.parts[-1].kind
    return Order(first == "highest", target) if first != last else None


@rule("Order", "'order'|'arrange'|sort Painted from? Direction")
def _marks_in_an_order(match: Match, painted: bool, order: Order) -> Order | None:
    """ "Order the bars from largest to smallest"."""
    return order if has(match, *CHARTS) else None


@rule("Order", "'order'|'arrange'|sort Painted by Target ','? from? Direction?")
def _marks_in_order_of(match: Match, painted: bool, target: Target, order: Order | None) -> Order | None:
    return replace(order or Order(), target=target) if has(match, *CHARTS) else None


@rule("Operation", "fitted", cost=-0.2)
def _with_a_trend(match: Match) -> Operation:
    return Operation("fitted")


@rule("Operation", "'as'|'in'|'with'|'using' ~'columns'", cost=-0.5)
def _as_columns(match: Match) -> Operation | None:
    return Operation("bar") if has(match, "chart") else None


@rule("Operation", "each? COLUMN", cost=-0.2)
def _each_is_a_point(match: Match, column: Name) -> Operation | None:
    """ "Plot all titles by budget and gross"."""
    is_of_rows = has(match, "point") and names_each_row(column, match.catalogue)
    return Operation("each") if is_of_rows else None


@rule("Groups", "regarding Target", cost=0.6)
def _regarding(match: Match, target: Target) -> Groups | None:
    """ "Sales across regions, in terms of segment"."""
    is_a_category = isinstance(target, Mention) and role_of(target.expression, match.catalogue) == "category"
    return Groups((target,)) if is_a_category and has(match, *CHARTS, "by", "each") else None


@rule("Figure", "'total' ~'count'", cost=0.7)
@rule("Figure", "'number'", cost=0.9)
def _count_of_each(match: Match) -> Figure | None:
    """ "Total count by genre", "the number of each genre"."""
    is_of_each = match.after(2) == ["of", "each"]
    return Figure(count_of(THE_ROWS), THE_ROWS) if is_of_each or len(match.parts) == 2 else None


@rule("Attribute", "COLUMN ~'earnings'|'revenue'|'income'|'takings'|'receipts'", cost=0.3)
def _gross_takings(match: Match, column: Name) -> Name | None:
    """ "Gross earnings" are the column Gross, where nothing else goes by the second word."""
    start = match.parts[1].start
    is_another = any(
        span.kind in OF_THE_DATA and span.start == start and not span.is_a_guess for span in match.question.spans
    )
    return column if match.words(0)[-1] in ("gross", "net") and not is_another else None


@rule("Operation", "'line'", cost=0.2)
def _line_alone(match: Match) -> Operation | None:
    """It opens or ends a request in keywords, "line sales month", and names nothing in the tables."""
    place = match.parts[0].start
    is_a_name = any(span.kind in OF_THE_DATA and span.start <= place < span.end for span in match.question.spans)
    is_at_an_end = not match.before() or (not match.after() and match.before() not in (["per"], ["each"], ["by"]))
    return Operation("line") if is_at_an_end and not is_a_name and has(match, "UNIT", "EVERY", "over_time") else None


@rule("Groups", "'into' Target", cost=0.1)
def _into(match: Match, target: Target) -> Groups | None:
    """ "The breakdown of deals into stages"."""
    is_a_thing = isinstance(target, Subject) and bool(target.noun.key)
    return Groups((target,)) if has(match, "distribution") and (is_a_thing or _is_a_label(target, match)) else None
