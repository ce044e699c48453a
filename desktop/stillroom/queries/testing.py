"""A `test` line, as analyses of the Statistics menu. It loads NumPy, so import it only when needed."""

from dataclasses import replace
from itertools import combinations

from stillroom.core.catalogue import Format
from stillroom.core.chats import Outcome
from stillroom.core.errors import BadInput
from stillroom.core.query import Tested, TestMethod
from stillroom.core.statistics import OptionValue, Slot
from stillroom.core.studies import StatisticsStudy
from stillroom.core.wording import counted, named
from stillroom.queries.kinds import column_of, kind_of
from stillroom.queries.printing import text_of
from stillroom.queries.provenance import Versions, read_by
from stillroom.queries.running import Runner
from stillroom.queries.sampling.fetching import Fetched, fetch
from stillroom.queries.sampling.outcomes import outcome_of
from stillroom.statistics.checking import checked
from stillroom.statistics.forms import FORMS
from stillroom.statistics.sample import Variable
from stillroom.statistics.wording import LEVEL

ANALYSES: dict[TestMethod, tuple[str, dict[str, OptionValue]]] = {
    "summary": ("descriptives", {}),
    "correlation": ("correlations", {}),
    "spearman": ("correlations", {"method": "spearman"}),
    "compare": ("anova", {}),
    "t_test": ("t-test", {}),
    "anova": ("anova", {"test": "classic"}),
    "ranks": ("anova", {"test": "ranks"}),
    "chi_square": ("crosstab", {}),
    "normality": ("normality", {}),
    "outliers": ("outliers", {}),
    "z_scores": ("outliers", {"rule": "z"}),
    "regression": ("regression", {}),
}
OF_PAIRS = ("correlation", "spearman", "chi_square")
OF_GROUPS = ("compare", "t_test", "anova", "ranks")
THRESHOLDS = ("reach", "threshold")
"""What the forms call the number after a line's method."""
APART = Slot("by", "Groups", "categories", fewest=0)
MOST_GROUPS = 60
MOST_TOLD = 3


def run_test(tested: Tested, runner: Runner, versions: Versions) -> tuple[str, Outcome]:
    """What it found in words, and its headline. Only where one analysis was run does the outcome have findings."""
    _check(tested)
    runs = [_with_its_sample(study, tested, runner) for study in _studies(tested, runner)]
    study, fetched = runs[0]
    if study.analysis == "correlations" and tested.query.by:
        text, outcome = _in_each_group(study, fetched, versions)
    elif len(runs) == 1:
        outcome = outcome_of(study, fetched, versions)
        text = _text_of(outcome)
    else:
        names = [" and ".join(each.name for each in _tested_in(study, fetched)) for study, fetched in runs]
        outcomes = [outcome_of(study, fetched, versions) for study, fetched in runs]
        text, outcome = _together(dict(zip(names, outcomes, strict=True)), "Variable", list(map(_text_of, outcomes)))
        outcome = outcome.changed(read=read_by([name for _, each in runs for name in each.compiled.columns], versions))
    if tested.threshold and not any(name in study.options for name in THRESHOLDS):
        text += _at_the_level(outcome, tested.threshold)
    return text, _rounded(outcome, tested.decimals)


def _check(tested: Tested) -> None:
    query, method = tested.query, tested.method
    if query.kind != "list":
        raise BadInput("A test takes a list, as in: test compare: list amount by branch.")
    if query.ranking or query.limit or query.having or query.distinct:
        raise BadInput("A test takes all the rows that “where” keeps. To test others, save them as a table first.")
    if method in OF_PAIRS and len({item.expression for item in query.items}) < 2:
        raise BadInput("That test needs two columns.")
    if len(query.by) > 1 or (method in (*OF_GROUPS, "regression") and not query.by):
        what = "to explain" if method == "regression" else "of groups"
        raise BadInput(f"That test takes one column {what}, after “by”.")


def _studies(tested: Tested, runner: Runner) -> list[StatisticsStudy]:
    """One for each column or pair, where the analysis takes no more."""
    query, method = tested.query, tested.method
    analysis, options = ANALYSES[method]
    columns = list(dict.fromkeys(text_of(item.expression, query.table) for item in query.items))
    by = [text_of(key, query.table) for key in query.by]
    if method == "regression":
        column = column_of(query.by[0], runner.catalogue)
        is_of_two_values = column and column.distinct == 2 and (column.role == "flag" or column.type == "text")
        if is_of_two_values or kind_of(query.by[0], runner.catalogue) == "condition":
            analysis = "logistic"
        each = [{"outcome": by, "columns": columns}]
    elif method in OF_GROUPS:
        each = [{"outcome": [column], "by": by} for column in columns]
    elif method == "chi_square":
        each = [{"columns": list(pair), "by": by} for pair in combinations(columns, 2)]
    else:
        each = [{"columns": columns, "by": by}]
    numbers = [setting.name for setting in FORMS[analysis].settings if setting.kind == "number"]
    if tested.threshold:
        options = options | {name: abs(tested.threshold) for name in THRESHOLDS if name in numbers}
    where = text_of(query.where, query.table) if query.where else ""
    weight = "" if query.unweighted else None
    return [
        StatisticsStudy(
            analysis=analysis, table=query.table, variables=variables, options=options, where=where, weight=weight
        )
        for variables in each
    ]


def _with_its_sample(study: StatisticsStudy, tested: Tested, runner: Runner) -> tuple[StatisticsStudy, Fetched]:
    """The study as it is run, with its sample."""
    form = FORMS[study.analysis]
    if study.analysis == "correlations":
        fetched = fetch(study, replace(form, slots=(*form.slots, APART)), runner)
        return checked(study.changed(variables={"columns": study.variables["columns"]})), fetched
    study = checked(study)
    fetched = fetch(study, form, runner)
    if tested.method == "ranks" and len(fetched.sample.complete().one("by").levels) == 2:
        study = study.changed(analysis="t-test")  # Its panel is the one for the Mann-Whitney test.
    return study, fetched


def _tested_in(study: StatisticsStudy, fetched: Fetched) -> list[Variable]:
    return fetched.sample.slots[FORMS[study.analysis].slots[0].name]


def _in_each_group(study: StatisticsStudy, fetched: Fetched, versions: Versions) -> tuple[str, Outcome]:
    groups = fetched.sample.one("by").without_empty_levels()
    if len(groups.levels) > MOST_GROUPS:
        raise BadInput(f"That takes up to {MOST_GROUPS} groups, and there are {len(groups.levels):,}.")
    outcomes, too_small = {}, []
    for place, level in enumerate(groups.levels):
        rows = fetched.sample.at(groups.groups == place)
        sample = replace(rows, slots={"columns": rows.slots["columns"]}, left_out=0)
        try:
            outcomes[level] = outcome_of(study, replace(fetched, sample=sample, weightless=0), versions)
        except BadInput:
            too_small.append(level)
    if not outcomes:
        raise BadInput("No group has enough rows with different values.")
    texts = [f"For {level}: {_text_of(outcome)}" for level, outcome in outcomes.items()]
    text, outcome = _together(outcomes, groups.name, texts)
    if too_small:
        text += f" Too few rows to say: {named(too_small)}."
    if left_out := int((groups.groups < 0).sum()) + fetched.weightless:
        text += f" That leaves out {counted(left_out, 'row')} in no group."
    return text, outcome.changed(read=read_by(fetched.compiled.columns, versions))


def _text_of(outcome: Outcome) -> str:
    assert outcome.findings
    return outcome.findings.with_notes


def _together(outcomes: dict[str, Outcome], heading: str, texts: list[str]) -> tuple[str, Outcome]:
    """The headlines in one table, each row after the name of its run."""
    formats = {
        name: format for each in outcomes.values() for name, format in zip(each.columns, each.formats, strict=True)
    }
    rows = [
        [label, *map(dict(zip(outcome.columns, row, strict=True)).get, formats)]
        for label, outcome in outcomes.items()
        for row in outcome.rows
    ]
    code = ";\n".join(dict.fromkeys(outcome.code for outcome in outcomes.values()))
    outcome = Outcome(
        code=code, columns=[heading, *formats], rows=rows, count=len(rows), formats=[Format(), *formats.values()]
    )
    return " ".join(texts[:MOST_TOLD]) + (" The table has the rest." if len(texts) > MOST_TOLD else ""), outcome


def _at_the_level(outcome: Outcome, level: float) -> str:
    """For an analysis whose own sentence goes by the usual level."""
    cells = [
        cell for row in outcome.rows for cell, format in zip(row, outcome.formats, strict=True) if format.is_a_p_value
    ]
    clear = [cell < level for cell in cells if isinstance(cell, float)]
    if level == LEVEL or not clear:
        return ""
    if len(clear) == 1:
        return f" At your level of {level:g}, it is {'' if clear[0] else 'not '}significant."
    return f" Significant at your level of {level:g}: {sum(clear)} of the {len(clear)} p-values."


def _rounded(outcome: Outcome, decimals: int | None) -> Outcome:
    """A small p-value would be rounded to nothing, so it stays as it is."""
    if decimals is None:
        return outcome
    rows = [
        [
            round(cell, decimals) if isinstance(cell, float) and not format.is_a_p_value else cell
            for cell, format in zip(row, outcome.formats, strict=True)
        ]
        for row in outcome.rows
    ]
    return outcome.changed(rows=rows)
