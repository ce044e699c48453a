"""A made-up survey, and what each statistical analysis is given of it."""

import numpy as np
import pandas as pd

from stillroom.statistics.forms import FORMS

ITEMS = "q1,q2,q3,q4,q5,q6"
PREDICTORS = "age,income,region,sex"
SLOTS = {
    "frequencies": {"columns": "region,q1"},
    "descriptives": {"columns": "stress,income", "by": "region"},
    "crosstab": {"columns": "region,sex"},
    "baseline": {"columns": "age,income,region", "by": "sex"},
    "multiple": {"columns": "smokes,drinks", "by": "sex"},
    "likert": {"columns": ITEMS},
    "normality": {"columns": "stress"},
    "outliers": {"columns": "income"},
    "one-sample": {"outcome": "stress"},
    "t-test": {"outcome": "stress", "by": "sex"},
    "paired": {"columns": "stress,later"},
    "proportions": {"outcome": "smokes", "by": "sex"},
    "mcnemar": {"columns": "smokes,drinks"},
    "anova": {"outcome": "stress", "by": "region"},
    "ancova": {"outcome": "stress", "by": "region,sex", "covariates": "age"},
    "repeated": {"columns": "stress,later,last"},
    "correlations": {"columns": "stress,age,income"},
    "regression": {"outcome": "stress", "columns": PREDICTORS},
    "logistic": {"outcome": "smokes", "columns": PREDICTORS},
    "ordinal": {"outcome": "q1", "columns": PREDICTORS},
    "poisson": {"outcome": "visits", "columns": PREDICTORS},
    "mixed": {"outcome": "stress", "columns": "age,sex", "by": "clinic"},
    "reliability": {"columns": ITEMS},
    "components": {"columns": ITEMS},
    "factors": {"columns": ITEMS},
    "kaplan-meier": {"time": "days", "event": "drinks", "by": "sex"},
    "cox": {"time": "days", "event": "drinks", "columns": PREDICTORS},
}


def survey(rows):
    random = np.random.default_rng(0)
    age, sex = random.integers(18, 80, rows), random.choice(["F", "M"], rows)
    clinic, mood = random.integers(0, 20, rows), random.normal(size=rows)
    stress = 30 - 0.1 * age + 2 * (sex == "F") + clinic / 10 + random.normal(0, 5, rows)
    items = {name: np.clip(np.round(3 + mood + random.normal(size=rows)), 1, 5) for name in ITEMS.split(",")}
    return pd.DataFrame(
        {
            "age": age,
            "sex": sex,
            "region": random.choice(["North", "South", "East", "West"], rows),
            "clinic": [f"Clinic {number}" for number in clinic],
            "income": np.where(random.random(rows) < 0.05, np.nan, random.lognormal(10, 0.5, rows).round()),
            "stress": stress.round(2),
            "later": (stress + random.normal(1, 3, rows)).round(2),
            "last": (stress + random.normal(2, 3, rows)).round(2),
            "smokes": random.random(rows) < age / 150,
            "drinks": random.random(rows) < 0.6,
            "visits": random.poisson(age / 20),
            "days": random.exponential(300, rows).round() + 1,
            "pull": random.uniform(0.5, 2, rows).round(3),
            **items,
        }
    )


def study_of(workspace, analysis, options=None, weight=None):
    typed = {slot: [text] for slot, text in SLOTS[analysis].items()}
    return workspace.statistics.study(analysis, "survey", typed, options, weight=weight)


def changes_of(analysis):
    """Each tick and each choice by itself, and then all the ticks together."""
    settings = FORMS[analysis].settings
    ticks = [setting for setting in settings if setting.kind == "tick"]
    choices = [{setting.name: choice} for setting in settings for choice in setting.choices]
    return [*choices, *({each.name: not each.default} for each in ticks), {each.name: True for each in ticks}]
