"""A made-up survey, and the figures of the Describe family that were compared with R's."""

import numpy as np

from stillroom.statistics.forms import FORMS
from stillroom.statistics.running import findings_of
from stillroom.statistics.sample import Sample, Variable


def survey(rows=90):
    random = np.random.RandomState(5)
    arm = random.randint(0, 2, rows)
    site = random.randint(0, 3, rows)
    mood = random.normal(size=rows) + 0.6 * arm
    gaps = np.where(np.arange(rows) % 13 == 0, np.nan, 0)
    job = np.array(["clerk", "nurse", "smith"], dtype=object)[np.digitize(mood + random.normal(size=rows), [-0.4, 1])]
    job[4::17] = None
    return {
        "age": np.round(40 + 8 * mood + 3 * site, 1) + gaps,
        "pay": np.round(np.exp(3 + 0.4 * mood + 0.4 * random.normal(size=rows))),
        "arm": np.array(["control", "drug"])[arm],
        "site": np.array(["east", "north", "west"])[site],
        "job": job,
        "bus": (mood + random.normal(size=rows) > 0) * 1.0,
        "car": (random.uniform(size=rows) < 0.3 + 0.1 * site) * 1.0,
        "ease": np.digitize(mood, [-1, -0.3, 0.4, 1.2]) + 1.0 + gaps,
        "w": np.round(random.uniform(0.4, 3, rows), 2),
    }


def variable(name, values, as_category):
    values = list(values)
    levels = sorted({value for value in values if value is not None and value == value})
    place_of = {level: place for place, level in enumerate(levels)}
    places = np.array([place_of.get(value, -1) for value in values])
    if any(isinstance(level, str) for level in levels):
        return Variable(name, places=places, levels=list(map(str, levels)), is_category=True)
    return Variable(name, np.array(values, float), places, [f"{level:g}" for level in levels], as_category, True)


def analyse(analysis, data, columns, by="", weight="", **options):
    """The names of a slot have spaces between them. A column of `data` may be a ready variable."""
    form = FORMS[analysis]
    names = {"columns": columns.split(), "by": by.split()}
    slots = {
        slot.name: [
            data[name] if isinstance(data[name], Variable) else variable(name, data[name], slot.takes == "categories")
            for name in names[slot.name]
        ]
        for slot in form.slots
    }
    weights = np.array(data[weight], float) if weight else None
    return findings_of(form, Sample(slots, len(slots["columns"][0].groups), weights), options)


def figures(findings, title, columns, only=""):
    """The filled cells of the table whose title starts so, row after row. `only` is a label that the rows have."""
    table = next(table for table in findings.tables if table.title.startswith(title))
    names = columns.split("; ")
    places = [
        place for place, name in enumerate(table.columns) if name in names or (not columns and place >= table.labels)
    ]
    rows = [row for row in table.rows if not only or only in row[: table.labels]]
    return [row[place] for row in rows for place in places if row[place] is not None]


def compared_with_r(data):
    found = {}
    for weight in ("", "w"):
        found |= {f"{name}, weighted" if weight else name: each for name, each in _either_way(data, weight).items()}
    shape = analyse("descriptives", data, "pay", quartiles="spss")
    return found | {
        "shape": figures(shape, "Sum", ""),
        "quartiles of SPSS": figures(shape, "Quartiles", "Lower quartile; Upper quartile"),
        "normality": figures(analyse("normality", data, "age"), "Tests", "Statistic; p; Skewness; Kurtosis"),
        "outliers": figures(analyse("outliers", data, "pay"), "Outliers", "Outliers; Lower limit; Upper limit"),
    }


def _either_way(data, weight):
    means = analyse("descriptives", data, "age", "arm", weight)
    small = analyse("crosstab", data, "arm bus", "", weight)
    large = analyse("crosstab", data, "arm job", "", weight, residuals=True)
    two = analyse("baseline", data, "age pay job", "arm", weight, medians=["pay"])
    three = analyse("baseline", data, "age pay", "site", weight, medians=["pay"])
    several = analyse("multiple", data, "bus car", "arm", weight)
    scale = analyse("likert", data, "ease", "", weight)
    test = "Value; df; Error df; p"
    return {
        "frequencies": figures(analyse("frequencies", data, "job", "", weight), "Freq", "Valid percent; Lower; Upper"),
        "means": figures(means, "Descriptives", "Mean; SD; SE; Lower; Upper"),
        "quartiles": figures(means, "Quartiles", "Lower quartile; Median; Upper quartile"),
        "2 by 2 tests": figures(small, "Tests", test),
        "odds ratio": figures(small, "Effect", "", "Odds ratio"),
        "2 by 3 tests": figures(large, "Tests", test),
        "V": figures(large, "Effect", ""),
        "row percents": figures(large, "arm by", "", "% of row")[:8],
        "residuals": figures(large, "arm by", "", "Adjusted residual"),
        "two groups": figures(two, "Differences", "p; SMD"),
        "three groups": figures(three, "Differences", "df; Error df; p; SMD"),
        "answers": figures(several, "Answers", "% of respondents; Lower; Upper; % of answers", "bus"),
        "answers by group": figures(several, "Differences", "p; Holm’s p", "bus"),
        "scale": figures(scale, "Sides", "Lower side; Upper side; Lower; Upper; Mean; SE"),
    }
