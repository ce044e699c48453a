"""Made-up questionnaires and follow-ups, and a way to run an analysis on them."""

import numpy as np

from stillroom.statistics.forms import FORMS
from stillroom.statistics.running import findings_of
from stillroom.statistics.sample import Sample, Variable


def questionnaire(rows=240):
    """Two related factors with four items each, answered from 1 to 5. `q3` is worded the other way round."""
    random = np.random.RandomState(7)
    first = random.normal(size=rows)
    second = 0.4 * first + 0.9 * random.normal(size=rows)
    parts = [0.8 * first, 0.7 * first, -0.7 * first, 0.6 * first, 0.8 * second, 0.7 * second, 0.6 * second, second / 2]
    answers = [np.digitize(part + 0.65 * random.normal(size=rows), [-1.4, -0.6, 0.2, 1]) + 1.0 for part in parts]
    return {f"q{number}": each for number, each in enumerate(answers, 1)} | {"w": random.uniform(0.5, 3, rows)}


def follow_up(rows=180):
    """Its whole months make many ties."""
    random = np.random.RandomState(11)
    arm = np.arange(rows) % 3
    age = np.round(random.normal(60, 9, rows))
    until_event = random.exponential(20 / np.exp(0.4 * arm + 0.03 * (age - 60)))
    until_lost = random.uniform(5, 50, rows)
    return {
        "months": np.ceil(np.minimum(until_event, until_lost)),
        "died": (until_event <= until_lost) * 1.0,
        "arm": np.array(["a", "b", "c"])[arm],
        "age": age,
        "w": random.uniform(0.5, 3, rows),
    }


def variable(name, values):
    values = np.asarray(values)
    if values.dtype.kind in "UO":
        levels, places = np.unique(values, return_inverse=True)
        return Variable(name, places=places, levels=levels.tolist(), is_category=True)
    levels = np.unique(values[~np.isnan(values)])
    places = np.where(np.isnan(values), -1, np.searchsorted(levels, values))
    return Variable(name, values.astype(float), places, [f"{level:g}" for level in levels])


def analyse(analysis, data, weight=None, options=None, **slots):
    """Each slot is given as names with spaces between them."""
    form = FORMS[analysis]
    filled = {
        slot.name: [variable(name, data[name]) for name in slots.get(slot.name, "").split()] for slot in form.slots
    }
    sample = Sample(filled, len(next(iter(data.values()))), data[weight] if weight else None)
    return findings_of(form, sample, options or {})


def figures(findings, title, *columns):
    """Those columns of the table whose title starts so, row after row."""
    table = next(table for table in findings.tables if table.title.startswith(title))
    return [row[table.columns.index(column)] for row in table.rows for column in columns]
