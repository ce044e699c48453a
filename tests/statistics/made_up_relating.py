"""A made-up table for the Relate family, and a way to run an analysis on its columns."""

import numpy as np

from stillroom.statistics.forms import FORMS
from stillroom.statistics.running import findings_of
from stillroom.statistics.sample import Sample, Variable

TERMS = {"references": ["kind=b"], "interactions": ["first*kind"]}
OUTCOMES = {"regression": "y", "logistic": "yes", "ordinal": "rating", "poisson": "count", "mixed": "y"}


def made_up(rows=150):
    random = np.random.RandomState(3)
    first, second = random.normal(5, 2, rows), random.gamma(4, 1, rows)
    kind, group = random.choice(list("abc"), rows), random.randint(0, 18, rows)
    exposure = random.uniform(0.5, 3, rows)
    linear = 0.3 * (first - 5) - 0.15 * (second - 4) + 0.5 * (kind == "b")
    table = {
        "y": linear + random.normal(0, 0.7, 18)[group] + random.normal(0, 1, rows),
        "yes": (linear + random.logistic(size=rows) > 0).astype(float),
        "rating": np.digitize(linear + random.logistic(size=rows), [-1, 0, 1.2]) + 1.0,
        "count": random.poisson(exposure * np.exp(linear) * random.gamma(2, 0.5, rows)).astype(float),
        "first": first,
        "second": second,
        "kind": kind,
        "group": group.astype(float),
        "exposure": exposure,
        "weight": random.uniform(0.5, 4, rows),
    }
    table["y"][:6] = np.nan
    table["first"][4:13] = np.nan
    return table


def variable(name, values):
    values = np.asarray(values)
    if values.dtype.kind != "U":
        return Variable(name, values.astype(float))
    levels, places = np.unique(values, return_inverse=True)
    return Variable(name, places=places, levels=levels.tolist(), is_category=True)


def run(analysis, table, columns=("first", "second", "kind"), is_weighted=False, outcome=None, **options):
    names = {"outcome": [outcome or OUTCOMES.get(analysis)], "columns": columns, "by": ["group"]}
    names["exposure"] = ["exposure"] if "exposure" in table else []
    form = FORMS[analysis]
    slots = {slot.name: [variable(name, table[name]) for name in names[slot.name]] for slot in form.slots}
    sample = Sample(slots, len(table[columns[0]]), table["weight"] if is_weighted else None)
    return findings_of(form, sample, options)


def figures(findings, title, column):
    """Without gaps, or the rows that repeat a coefficient for a round amount."""
    table = next(table for table in findings.tables if table.title == title)
    place = table.columns.index(column)
    return [row[place] for row in table.rows if row[place] is not None and ", per " not in row[0]]


def run_case(case, table):
    """A case is an analysis and how it is run, such as "poisson weighted" or "correlations spearman"."""
    analysis, *ways = case.split()
    if analysis == "correlations":
        return run(analysis, table, ("y", "first", "rating"), "weighted" in ways, method=ways[0])
    return run(analysis, table, is_weighted="weighted" in ways, robust="robust" in ways, **TERMS)
