"""Rules for the clauses of statistical tests and of charts."""

from stillroom.core.query import Expression, Summary, Value, call
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import is_a_date, is_a_quantity, role_of
from stillroom.questions.exact.meanings import Figure, Groups, Mention, Operation, Subject, Target
from stillroom.questions.spans.remarks import CHARTS
from stillroom.questions.spans.span import Noun, Number

OF_TESTS = (
    "t_test", "anova", "ranks", "chi_square", "normality", "outliers", "z_scores", "iqr", "quartiles", "describe",
    "regression", "logistic", "significant", "association", "effect", "differ",
)  # fmt: skip


def _has(match: Match, *kinds: str) -> bool:
    return any(span.kind in kinds for span in match.question.spans)


def _is_a_label(target: Target, match: Match) -> bool:
    return isinstance(target, Mention) and not is_a_quantity(target.expression, match.catalogue)


# Tests.


@rule("Operation", "|".join(OF_TESTS), cost=-0.2)
@rule("Operation", "predictor", cost=-0.5)
def _test(match: Match) -> Operation:
    return Operation(match.parts[0].kind)


@rule("Operation", "between|than", cost=-0.8)
def _between(match: Match) -> Operation | None:
    """It only introduces what a test or a chart sets side by side."""
    return (
        Operation("between")
        if _has(match, *OF_TESTS, *CHARTS, "correlation", "spearman", "relationship", "versus")
        else None
    )


@rule("Operation", "'normal'")
def _normal(match: Match) -> Operation | None:
    """ "Is the distribution of age normal?" """
    return Operation("normality") if _has(match, "distribution", "normality") else None


@rule("Operation", "'skewed'")
def _skewed(match: Match) -> Operation | None:
    """The test of normality gives the skewness."""
    return None if _has(match, "SUMMARY") else Operation("normality")


@rule("Operation", "'range'", cost=0.4)
def _range_apart(match: Match) -> Operation | None:
    """It is of the column of the summaries beside it: "the mean and range of age"."""
    after = match.question.words(match.parts[0].end, match.parts[0].end + 1)
    return Operation("range") if {"and", ","} & {*match.before(), *after} else None


@rule("Operation", "THRESHOLD")
def _threshold(match: Match, size: float) -> Operation:
    return Operation("threshold", size)


@rule("Operation", "predicting Attribute", "Attribute outcome", "outcome Attribute")
def _outcome(match: Match, node: Expression) -> Operation | None:
    is_named_after = match.parts[0].kind == "outcome"
    if not _has(match, "regression", "logistic") or (is_named_after and "with" in match.gap(1)):
        return None
    return Operation("outcome", operand=node)


def _quartile(node: Expression, is_upper: bool) -> Summary:
    return Summary("percentile", node, Value(75 if is_upper else 25))


@rule("Figure", "lower_quartile|upper_quartile Attribute")
def _one_quartile(match: Match, node: Expression) -> Figure | None:
    if "of" not in match.gap(1) or not is_a_quantity(node, match.catalogue):
        return None
    return Figure(_quartile(node, match.parts[0].kind == "upper_quartile"))


@rule("Figure", "iqr Attribute", cost=0.2)
def _interquartile_range(match: Match, node: Expression) -> Figure | None:
    if _has(match, "outliers") or not is_a_quantity(node, match.catalogue):
        return None
    return Figure(call("-", _quartile(node, True), _quartile(node, False)))


@rule("Target", "'paid'|'earned'|'spent' ~'by' Noun", cost=0.1)
def _payers(match: Match, noun: Noun) -> Subject | None:
    """ "The fare paid by the passengers" is just the fare."""
    is_all_of_them = match.gap(2) == ["the"] or (not match.gap(2) and match.words(2)[-1].endswith("s"))
    return Subject(noun) if is_all_of_them and not noun.key and not _has_a_span_at(match, "VALUE", "FLAG") else None


def _has_a_span_at(match: Match, *kinds: str) -> bool:
    return any(span.kind in kinds and span.start == match.parts[0].start for span in match.question.spans)


@rule("Figure", "range ~'of' Attribute", cost=0.2)
def _range(match: Match, node: Expression) -> Figure | None:
    """Not "the spread", which could be any measure of it."""
    if match.words(0) != ["range"] or not is_a_quantity(node, match.catalogue):
        return None
    return Figure(call("-", Summary("max", node), Summary("min", node)))


@rule("Attribute", "Attribute ~'(' ~COLUMN ~')'")
def _named_twice(match: Match, node: Expression, column: Expression) -> Expression | None:
    return node if node == column else None


# Charts.


@rule("Groups", "'of'|'for' Target", cost=1)
def _of_a_plural(match: Match, target: Target) -> Groups | None:
    """ "The sales of the regions over time"."""
    is_drawn = _has(match, *CHARTS, "over_time")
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
    return Operation("versus") if _has(match, "point") else None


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


@rule("Groups", "distinct? colouring Painted? by|each|'='? Target", "Target 'as'|'in'|'for' colouring", cost=0.1)
@rule("Groups", "colouring Target 'by'|'with'|'using' distinct? colouring", cost=0.1)
def _coloured(match: Match, *values: Target) -> Groups | None:
    target = values[-1]
    return Groups((target,), "colour") if _is_a_label(target, match) else None


@rule("Operation", "stacking Painted by Target", "stacking ~'on' Target", "Target 'as' stacking")
def _stacked(match: Match, *values: Target) -> Operation | None:
    target = values[-1]
    return Operation("stacked_by", operand=target.expression) if isinstance(target, Mention) else None


@rule("Groups", "distinct? 'line'|'lines' each|per Target", cost=0.1)
def _a_line_each(match: Match, target: Target) -> Groups | None:
    return Groups((target,), "colour") if _has(match, *CHARTS) and _is_a_label(target, match) else None


@rule("Groups", "'one'|distinct chart|panels each|per|by Target", "panels each|per|by|'='? Target")
def _a_panel_each(match: Match, target: Target) -> Groups | None:
    return Groups((target,), "panel") if _is_a_label(target, match) else None


@rule("Operation", "Target x_axis|y_axis", cost=0.1)
@rule("Operation", "x_axis|y_axis '='? Target")
def _on_an_axis(match: Match, target: Target) -> Operation | None:
    is_axis_first = match.parts[0].kind in ("x_axis", "y_axis")
    axis = match.parts[0 if is_axis_first else -1]
    gap = set(match.gap(1))
    fits = (
        gap <= {"is", "as", "the", ":", "-", "shows"} if is_axis_first else bool(gap & {"on", "in", "as", "along", "("})
    )
    is_drawn = _has(match, *CHARTS) or (_has(match, "x_axis") and _has(match, "y_axis"))
    if isinstance(target, Subject) or not fits or not is_drawn:
        return None
    return Operation(axis.kind, unit="figure" if isinstance(target, Figure) else "", operand=target.expression)


@rule("Width", "NUMBER ~UNIT? ~'wide'? ~bins", "bins 'width'|'size'? NUMBER ~UNIT?")
def _width(match: Match, size: Number, unit: str | None) -> Operation | None:
    """Not "20 bins", which says how many there are."""
    is_a_count = match.parts[0].kind == "NUMBER" and len(match.parts) == 2 and not size.unit
    return None if is_a_count or size.value <= 0 or size.unit == "%" else Operation("width", size.value, unit or "")


@rule("Operation", "Width")
def _in_bins_of(match: Match, width: Operation) -> Operation:
    return width


@rule("Attribute", "binned ~COLUMN", cost=0.1)
def _binned(match: Match, column: Expression) -> Expression | None:
    """It is drawn in bins anyway, where it is counted by."""
    return column if _has(match, "count", "histogram") and is_a_quantity(column, match.catalogue) else None
