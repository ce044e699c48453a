"""Rules for the clauses of statistical tests."""

from stillroom.core.query import Expression, Name, Summary, call
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.cleaning import quartile
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import is_a_quantity
from stillroom.questions.exact.meanings import Figure, Operation, Subject
from stillroom.questions.spans.remarks import CHARTS
from stillroom.questions.spans.span import Noun, Number

OF_TESTS = (
    "t_test", "anova", "ranks", "chi_square", "normality", "outliers", "z_scores", "iqr", "quartiles", "describe",
    "regression", "logistic", "significant", "association", "effect", "differ",
)  # fmt: skip


def has(match: Match, *kinds: str) -> bool:
    """Whether the question has such a span anywhere."""
    return any(span.kind in kinds for span in match.question.spans)


@rule("Operation", "|".join(OF_TESTS), cost=-0.2)
@rule("Operation", "predictor", cost=-0.5)
def _test(match: Match) -> Operation:
    return Operation(match.parts[0].kind)


@rule("Operation", "between|than", cost=-0.8)
def _between(match: Match) -> Operation | None:
    """It only introduces what a test or a chart sets side by side."""
    return (
        Operation("between")
        if has(match, *OF_TESTS, *CHARTS, "correlation", "spearman", "relationship", "versus")
        else None
    )


@rule("Operation", "'normal'")
def _normal(match: Match) -> Operation | None:
    """ "Is the distribution of age normal?" """
    return Operation("normality") if has(match, "distribution", "normality") else None


@rule("Operation", "'skewed'")
def _skewed(match: Match) -> Operation | None:
    """The test of normality gives the skewness, unless that is asked for by name."""
    return Operation("skewed" if has(match, "SUMMARY") else "normality")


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
    if not has(match, "regression", "logistic") or (is_named_after and "with" in match.gap(1)):
        return None
    return Operation("outcome", operand=node)


@rule("Figure", "lower_quartile|upper_quartile Attribute")
def _one_quartile(match: Match, node: Expression) -> Figure | None:
    if "of" not in match.gap(1) or not is_a_quantity(node, match.catalogue):
        return None
    return Figure(quartile(node, match.parts[0].kind == "upper_quartile"))


@rule("Figure", "iqr Attribute", cost=0.2)
def _interquartile_range(match: Match, node: Expression) -> Figure | None:
    if has(match, "outliers") or not is_a_quantity(node, match.catalogue):
        return None
    return Figure(call("-", quartile(node, True), quartile(node, False)))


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


@rule("Operation", "without_outliers", cost=-0.2)
def _without_outliers(match: Match) -> Operation:
    return Operation("without_outliers")


@rule("Operation", "'test' ~'whether'|'if'", cost=-1.3)
def _test_whether(match: Match) -> Operation:
    """It is cheaper than talk, so that the plain averages are no rival."""
    return Operation("significant")


@rule("Operation", "filling missing COLUMN? 'with'|'by'|'using'|'as' SUMMARY|NUMBER COLUMN?", cost=-0.2)
def _filled(match: Match, column: Name | None, filling: str | Number, source: Name | None) -> Operation | None:
    """ "Fill the missing ages with the median age"."""
    is_of_the_source = match.parts[-1].kind != "COLUMN" or set(match.gap(len(match.parts) - 1)) <= {"of", "the"}
    if (column and source and column != source) or not is_of_the_source:
        return None
    if isinstance(filling, Number):
        return None if filling.unit or source else Operation("filled", filling.value, operand=column)
    return Operation("filled", unit=filling, operand=column or source) if filling in ("avg", "median") else None


@rule("Attribute", "DEFINED")
def _defined(match: Match, formula: Expression) -> Expression:
    return formula


@rule("Operation", "'predict'|'predicts'")
def _does_it_predict(match: Match) -> Operation | None:
    """ "Does height predict price?" """
    return Operation("effect") if match.question.words(0, 1) in (["do"], ["does"]) else None
