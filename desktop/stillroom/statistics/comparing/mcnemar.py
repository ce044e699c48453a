"""The share with one answer, in two questions put to the same rows."""

import numpy as np
from scipy import stats

from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption, Findings
from stillroom.core.wording import named, quoted
from stillroom.statistics.comparing.groups import Group
from stillroom.statistics.comparing.proportions import (
    DIFFERENCE,
    counted_level,
    percents_of,
    share_of,
    shares_chart,
    shares_table,
)
from stillroom.statistics.comparing.results import TEST, Effect, Test, differs, effects_table, points_text
from stillroom.statistics.describing.shares import NORMAL_REACH, wilson
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample
from stillroom.statistics.tables import Heading, table

EXACT_BELOW = 25


def mcnemar(sample: Sample, options: Options) -> Findings:
    one, other = sample.slots["columns"]
    answers = list(dict.fromkeys([*max(one.levels, other.levels, key=len), *one.levels, *other.levels]))
    shared = [answer for answer in answers if answer in one.levels and answer in other.levels]
    if len(answers) > 2 and not shared:
        raise BadInput(
            f"McNemar’s test needs two questions with the same answers. {quoted(one.name)} has {named(one.levels)}, "
            f"and {quoted(other.name)} has {named(other.levels)}."
        )
    kept = sample.complete()
    wanted = options.text("level")
    level = counted_level(wanted, answers if wanted or len(answers) <= 2 else shared, [*one.unranked, *other.unranked])
    first, second = (np.array([each == level for each in v.levels])[v.groups] for v in kept.slots["columns"])
    (both, first_only), (second_only, neither) = counts = np.bincount(2 * ~first + ~second, minlength=4).reshape(2, 2)
    changed = int(first_only + second_only)
    if not changed:
        raise BadInput(
            f"{quoted(one.name)} and {quoted(other.name)} agree on {quoted(level)} in every row, so there is no "
            "change to test."
        )
    tests = _tests(first_only, second_only)
    test = tests[0] if changed < EXACT_BELOW else tests[1]
    gap = paired_difference(first_only, second_only, kept.rows)
    shares = [share_of(Group(name, has_it.astype(float))) for name, has_it in ((one.name, first), (other.name, second))]
    threshold = options.number("threshold")
    headings, cells = test.headed
    crossed: list[Heading] = [
        (one.name, "text"),
        (f"{other.name}: {level}", "count"),
        (f"{other.name}: other", "count"),
    ]
    enough = f"The answers differ in {changed:,} of the rows."
    if changed < EXACT_BELOW:
        enough += " That is few, so the exact test is used."
    return Findings(
        text=(
            f"Of the rows that answer both, the share with {quoted(level)} {differs(test, threshold)} between "
            f"{quoted(one.name)} and {quoted(other.name)} {test.cited}. It is {shares[0].value:.1%} and "
            f"{shares[1].value:.1%}, a gap of {points_text(gap)}."
        ),
        used=kept.rows,
        left_out=kept.left_out,
        headline=table(test.name, [*headings, *DIFFERENCE], [[*cells, *percents_of(gap)]]),
        tables=[
            table("Counts", crossed, [[level, both, first_only], ["Other", second_only, neither]]),
            shares_table(shares, "Variable", level),
            table("Tests", TEST, [each.cells for each in tests]),
            effects_table(
                [gap, *paired_odds(first_only, second_only)], f"{quoted(one.name)} against {quoted(other.name)}."
            ),
        ],
        assumptions=[Assumption(name="Enough changes", holds=changed >= EXACT_BELOW, text=enough)],
        charts=[shares_chart(shares, "Question", level)],
        smallest_group=int(counts[counts > 0].min()),
    )


def _tests(first_only: int, second_only: int) -> list[Test]:
    changed, gap = first_only + second_only, abs(first_only - second_only)
    fewer = min(first_only, second_only)
    tests = [Test("McNemar’s exact test", fewer, min(2 * stats.binom.cdf(fewer, changed, 0.5), 1), is_a_count=True)]
    for name, size in (("McNemar’s test", gap), ("With continuity correction", max(gap - 1, 0))):
        tests.append(Test(name, size**2 / changed, stats.chi2.sf(size**2 / changed, 1), 1))
    return tests


def paired_difference(first_only: int, second_only: int, rows: int) -> Effect:
    """Agresti and Min's interval, which adds half a row to each cell."""
    gap, padded = first_only - second_only, rows + 2
    reach = NORMAL_REACH * np.sqrt(first_only + second_only + 1 - gap**2 / padded)
    return Effect("Difference in shares", gap / rows, (max((gap - reach) / padded, -1), min((gap + reach) / padded, 1)))


def paired_odds(first_only: int, second_only: int) -> list[Effect]:
    """There is no ratio where every change is one way."""
    if not (first_only and second_only):
        return []
    low, high = wilson(np.array(first_only / (first_only + second_only)), first_only + second_only)
    return [Effect("Odds ratio", first_only / second_only, (float(low / (1 - low)), float(high / (1 - high))))]
