"""A model's test, in the analyst's words."""

from stillroom.core.facts import Figures
from stillroom.core.measures import MEASURES
from stillroom.core.runs import Finding, Framing, Result
from stillroom.core.wording import figure

FEW_TEST_ROWS = 30
FEW_OF_A_CLASS = 5


def has_learned(framing: Framing, figures: Figures) -> bool:
    """Whether even the worse end of the score's interval beats a naive guess."""
    measure = MEASURES[framing.measure]
    low, high = figures.interval
    return measure.beats(low if measure.higher_is_better else high, figures.baseline)


def result_of(framing: Framing, figures: Figures) -> Result:
    return Result(
        headline=_headline(framing, figures),
        score=figures.score,
        interval=figures.interval,
        baseline=figures.baseline,
        test_rows=figures.rows,
    )


def score_finding(framing: Framing, figures: Figures) -> Finding:
    text = score_in_words(framing, result_of(framing, figures))
    return Finding(text=text, tone="good" if has_learned(framing, figures) else "warning")


def score_in_words(framing: Framing, result: Result) -> str:
    measure = MEASURES[framing.measure]
    low, high = result.interval
    return (
        f"{measure.name} ({measure.meaning}) is {measure.shown(result.score)} on {result.test_rows:,} test "
        f"rows, with a 95% interval from {measure.shown(low)} to {measure.shown(high)}. "
        f"A naive guess gives {measure.shown(result.baseline)}."
    )


def _headline(framing: Framing, figures: Figures) -> str:
    few = figures.rows < FEW_TEST_ROWS or (framing.problem == "binary" and figures.smallest_class < FEW_OF_A_CLASS)
    caution = " The test rows are too few to rely on this." if few else ""
    if not has_learned(framing, figures):
        return f"Nothing was learned: on the test rows the model is not clearly better than guessing.{caution}"
    if rare := figures.rare:
        return (
            f"Review the top {rare.review:,} of {figures.rows:,} rows and find {rare.found:,} of the "
            f"{rare.cases:,} cases; a random pick finds "
            f"{rare.cases * rare.review / figures.rows:.0f}.{caution}"
        )
    plain = figures.plain
    naive = figures.plain_baseline
    if framing.problem == "regression":
        return f"Off by {figure(plain)} on average; a naive guess is off by {figure(naive)}.{caution}"
    times = f"{plain * 100:.1f}" if 0.99 < plain < 1 else f"{plain * 100:.0f}"
    return f"Right {times} times in 100; guessing gives {naive * 100:.0f}.{caution}"
