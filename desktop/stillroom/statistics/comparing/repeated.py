"""Several measurements of the same rows: repeated-measures analysis of variance and Friedman's test."""

from typing import Any

import numpy as np
from scipy import stats

from stillroom.core.chart import Chart
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption, Findings, ResultTable
from stillroom.core.wording import measured, named, quoted
from stillroom.statistics.comparing import checks, pairs
from stillroom.statistics.comparing.groups import (
    Group,
    check_levels,
    descriptives,
    estimates_of,
    means_chart,
    rows_of_each,
    without_lone_rows,
)
from stillroom.statistics.comparing.ranks import friedman
from stillroom.statistics.comparing.results import (
    ETA_SIZES,
    MEAN,
    PARTIAL_ETA,
    SQUARES,
    TERM_TEST,
    TEST,
    Effect,
    Headline,
    Test,
    differs,
    size_text,
)
from stillroom.statistics.comparing.within import Measurements, Source
from stillroom.statistics.describing.summaries import ROUNDING
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample
from stillroom.statistics.tables import BOUNDED_INTERVAL, INTERVAL, Heading, table
from stillroom.statistics.wording import LEVEL, p_text

WITHIN = "Measurement"
CORRECTIONS = {
    "uncorrected": "Sphericity assumed",
    "greenhouse-geisser": "Greenhouse-Geisser",
    "huynh-feldt": "Huynh-Feldt",
}
W_SIZES = (0.1, 0.3, 0.5)
KENDALL: list[Heading] = [*TEST, ("Kendall’s W", "bounded"), *BOUNDED_INTERVAL]


def repeated(sample: Sample, options: Options) -> Findings:
    kept, notes = sample.complete(), list[str]()
    test, threshold = options.text("test"), options.number("threshold")
    by, labels, places = "", [""], np.zeros(kept.rows, dtype=int)
    if kept.slots["by"]:
        if test == "ranks":
            raise BadInput("Friedman’s test takes no groups. Take them out, or choose another test.")
        check_levels(kept.one("by"))
        kept, notes = without_lone_rows(kept)
        by, labels, places = kept.one("by").name, kept.one("by").levels, kept.one("by").groups
    names = [variable.name for variable in kept.slots["columns"]]
    values = np.column_stack([variable.values for variable in kept.slots["columns"]])
    if kept.rows < 2:
        raise BadInput(f"That needs at least 2 rows with a value in each of {named(names)}, and there is 1.")
    parts = [values[rows] for rows in rows_of_each(places, len(labels))]
    model = Measurements(parts)
    sources = model.within(WITHIN, by)
    noise = values.size * (ROUNDING * np.abs(values).max()) ** 2
    if sources[0].error_squares <= noise:
        raise BadInput(f"The gaps between {named(names)} are the same in every row, so there is no spread to test by.")
    between = model.between(by) if by else None
    if between and between.error_squares <= ROUNDING * sources[0].error_squares:
        between = None
        notes.append(f"The rows’ totals do not vary within the groups of {quoted(by)}, so those are not compared.")
    epsilons = dict(zip(CORRECTIONS, (1, model.greenhouse_geisser, model.huynh_feldt), strict=True))
    cells = [
        Group(f"{name} / {label}" if by else name, part[:, place])
        for place, name in enumerate(names)
        for label, part in zip(labels, parts, strict=True)
    ]
    sphericity, sphericity_table = _sphericity(model)
    changes = [Group(name, each) for name, each in zip(names, model.changes.T, strict=True)]
    assumptions = [sphericity, checks.normality(changes)]
    tables = [descriptives(cells, f"{WITHIN} / {by}" if by else WITHIN), _within_table(sources, epsilons)]
    tables.append(sphericity_table)
    if between:
        averages = [Group(label, part.mean(axis=1)) for label, part in zip(labels, parts, strict=True)]
        assumptions.append(checks.equal_spread(averages, "The p-values are unsure if the groups’ sizes differ.")[0])
        tables += [_between_table(between), _means_table(model, names)]
    if options.is_on("pairs"):
        tables.append(pairs.t_tests("t-tests of pairs", names, model.measurement_means(), model.error_df))
        if between:
            tables.append(pairs.tukey(f"Tukey’s tests of pairs of {by}", labels, model.group_means(), model.error_df))
    if test != "ranks":
        headline = _of_means(model, names, sources, between, test, epsilons[test], threshold)
    if not by:
        ranks = stats.rankdata(values, axis=1)
        rank_test, w = friedman(ranks)
        tables.append(table("Friedman test", KENDALL, [[*rank_test.cells, w.value, *w.interval]]))
        if test == "ranks":
            headline = _of_ranks(names, ranks.mean(axis=0), rank_test, w, threshold)
            if options.is_on("pairs"):
                variance = ranks.var(axis=1, ddof=1).mean() / kept.rows
                tables.append(pairs.dunn(names, ranks.mean(axis=0), np.full(len(names), variance)))
    return Findings(
        text=headline.text,
        used=kept.rows,
        left_out=kept.left_out,
        headline=headline.table,
        tables=tables,
        assumptions=assumptions,
        charts=[_chart(model, names, labels, by)],
        notes=notes,
        smallest_group=int(model.counts.min()),
    )


def _sphericity(model: Measurements) -> tuple[Assumption, ResultTable]:
    figures: list[Any] = [None] * 4
    holds, text = None, "It cannot be tested, as the rows are too few or a measurement follows from the others."
    if model.columns == 2:
        holds, text = True, "It always holds for two measurements."
    elif found := model.mauchly():
        w, test = found
        figures = [w, test.statistic, test.df, test.p]
        holds = bool(test.p >= LEVEL)
        text = f"The gaps between measurements do not clearly differ in spread {test.cited}."
        if not holds:
            text = f"The gaps between measurements differ in spread {test.cited}, so go by a corrected test."
    headings: list[Heading] = [("Source", "text"), ("Mauchly’s W", "bounded"), ("χ²", "number"), ("df", "df")]
    headings += [("p", "p"), ("Greenhouse-Geisser ε", "bounded"), ("Huynh-Feldt ε", "bounded")]
    row = [WITHIN, *figures, model.greenhouse_geisser, model.huynh_feldt]
    return Assumption(name="Sphericity", holds=holds, text=text), table("Sphericity", headings, [row])


def _effect_cells(source: Source, epsilon: float = 1) -> list[Any]:
    df, effect = source.df * epsilon, source.effect(epsilon)
    return [source.squares, df, source.squares / df, source.f, source.test("", epsilon).p, *effect.cells[1:]]


def _error_cells(source: Source, epsilon: float = 1) -> list[Any]:
    return [source.error_squares, source.error_df * epsilon, source.error_squares / (source.error_df * epsilon)]


def _within_table(sources: list[Source], epsilons: dict[str, float]) -> ResultTable:
    rows = [
        [source.name, CORRECTIONS[key], *_effect_cells(source, epsilon)]
        for source in sources
        for key, epsilon in epsilons.items()
    ]
    rows += [["Error", CORRECTIONS[key], *_error_cells(sources[0], epsilon)] for key, epsilon in epsilons.items()]
    headings: list[Heading] = [SQUARES[0], ("Correction", "text"), *SQUARES[1:], *PARTIAL_ETA]
    return table("Within-subjects effects", headings, rows, labels=2, note="Type III sums of squares.")


def _between_table(source: Source) -> ResultTable:
    rows = [[source.name, *_effect_cells(source)], ["Error", *_error_cells(source)]]
    return table("Between-subjects effects", [*SQUARES, *PARTIAL_ETA], rows)


def _means_table(model: Measurements, names: list[str]) -> ResultTable:
    means = estimates_of(model.measurement_means(), model.error_df)
    rows = [[name, *mean.cells] for name, mean in zip(names, means, strict=True)]
    return table("Marginal means", [(WITHIN, "text"), *MEAN, *INTERVAL], rows, note="The groups count equally.")


def _of_means(
    model: Measurements,
    names: list[str],
    sources: list[Source],
    between: Source | None,
    correction: str,
    epsilon: float,
    threshold: float,
) -> Headline:
    corrected = [(source, epsilon) for source in sources] + ([(between, 1.0)] if between else [])
    tests = [source.test(source.name, each) for source, each in corrected]
    effects = [source.effect(each) for source, each in corrected]
    means = model.measurement_means().values
    text = (
        f"The average {differs(tests[0], threshold)} between the {len(names)} measurements (repeated-measures analysis "
        f"of variance, {p_text(tests[0].p)}). {'With the groups counted equally, it' if len(sources) > 1 else 'It'} "
        f"runs from {measured(means.min())} for {quoted(names[means.argmin()])} to {measured(means.max())} for "
        f"{quoted(names[means.argmax()])}{size_text(effects[0].value, ETA_SIZES, tests[0], threshold)}."
    )
    if between:
        text += (
            f" By {quoted(between.name)}, the overall average {differs(tests[2], threshold)} ({p_text(tests[2].p)}) "
            f"and the pattern of change {differs(tests[1], threshold)} ({p_text(tests[1].p)})."
        )
    rows = [[*test.f_cells, *effect.cells[1:]] for test, effect in zip(tests, effects, strict=True)]
    title = "Repeated-measures analysis of variance"
    return Headline(text, table(title, [*TERM_TEST, *PARTIAL_ETA], rows, note=f"{CORRECTIONS[correction]}."))


def _of_ranks(names: list[str], mean_ranks: np.ndarray, test: Test, w: Effect, threshold: float) -> Headline:
    order = np.argsort(mean_ranks)
    text = (
        f"The ranking within each row {differs(test, threshold)} between the {len(names)} measurements {test.cited}. "
        f"{quoted(names[order[-1]])} ranks highest here and {quoted(names[order[0]])} lowest"
        f"{size_text(w.value, W_SIZES, test, threshold)}."
    )
    return Headline(text, table(test.name, KENDALL, [[*test.cells, w.value, *w.interval]]))


def _chart(model: Measurements, names: list[str], labels: list[str], by: str) -> Chart:
    if not by:
        means = estimates_of(model.measurement_means(), model.error_df)
        return means_chart(dict(zip(names, means, strict=True)), "measurement", "value")
    rows: list[list[str | float]] = [
        [name, float(mean), label]
        for label, means_of_group in zip(labels, model.means, strict=True)
        for name, mean in zip(names, means_of_group, strict=True)
    ]
    return Chart(mark="line", title=f"Averages by {by}", x=WITHIN, y="Average", color=by, rows=rows)
