"""Columns that give the target away, and would make a good score worthless."""

import numpy as np
import pandas as pd

from stillroom.analysis.columns import PERSONAL_WORDS
from stillroom.analysis.explore import lone_predictions, quick_sample
from stillroom.analysis.scoring import score, skill
from stillroom.analysis.task import Task
from stillroom.analysis.validation import Validation, plain_features
from stillroom.core.wording import named, percent, quoted, words_of

EXACT = 0.99
NEARLY = 0.95
MOST_TERMS = 4
Verdicts = dict[str, tuple[str, str]]


def find_leaks(train: pd.DataFrame, task: Task, columns: list[str]) -> pd.DataFrame:
    """A `leak` restates the target almost exactly. A `suspect` may only be known afterwards, which data cannot show."""
    task = Task(task.target, task.problem, task.measure, task.classes)
    rows = quick_sample(train, task)
    truth = task.truth(rows)
    lone = lone_predictions(rows, task, columns, [])
    verdicts: Verdicts = {}
    for name, predicted in lone.items():
        fit = score("accuracy" if task.classes else "r2", truth, predicted)
        # Where one class is rare, always naming the other is nearly always right.
        beyond_guessing = 1 - (1 - fit) / (1 - np.bincount(truth).max() / len(truth)) if task.classes else fit
        how = f"is right in {percent(fit)} of rows" if task.classes else f"explains {percent(fit)} of its variation"
        if fit >= EXACT and beyond_guessing >= NEARLY:
            verdicts[name] = "leak", f"It restates {quoted(task.target)}: alone, it {how}."
        elif fit >= NEARLY and beyond_guessing >= 0.85:
            verdicts[name] = "suspect", f"Alone, it nearly gives {quoted(task.target)}: it {how}."
    rest = [name for name in columns if verdicts.get(name, ("",))[0] != "leak"]
    if not task.classes:
        verdicts |= _sums(rows, task, rest)
    rest = [name for name in columns if name not in verdicts]
    verdicts |= _recodings(rows, list(verdicts), rest)
    strengths = {name: skill(task, score(task.standard, truth, lone[name])) for name in rest if name not in verdicts}
    verdicts |= _dominant(rows, task, strengths)
    return pd.DataFrame([(name, *verdict) for name, verdict in verdicts.items()], columns=["column", "verdict", "why"])


def _sums(rows: pd.DataFrame, task: Task, columns: list[str]) -> Verdicts:
    """A few columns whose sum or product is the target."""
    numbers = rows[columns].select_dtypes("number").astype(float)
    numbers = numbers.loc[:, numbers.notna().mean() > 0.9].fillna(0)
    truth = task.truth(rows)
    attempts = [("add up to", numbers, truth)]
    if truth.min() > 0:
        attempts.append(("multiply to", np.log(numbers.loc[:, (numbers > 0).all()]), np.log(truth)))
    for how, values, outcome in attempts if len(rows) >= 30 else []:
        terms: list[str] = []
        left = outcome - outcome.mean()
        others = values - values.mean()
        while len(terms) < min(MOST_TERMS, values.shape[1]):
            # Take the column that explains most of what is left, and remove its part from all.
            sizes = (others**2).sum()
            terms.append((others.T.dot(left) ** 2 / sizes.where(sizes > 1e-9 * values.var(), np.inf)).idxmax())
            direction = others[terms[-1]].to_numpy() / (np.sqrt(sizes[terms[-1]]) or np.inf)
            left = left - direction * (direction @ left)
            others = others - np.outer(direction, direction @ others)
            # Exactly: a sound model of a tidy process can reach 99%, and must keep its columns.
            if left.var() < 1e-4 * outcome.var():
                why = f"{named(terms)} {how} {quoted(task.target)}, give or take a factor."
                return dict.fromkeys(terms, ("leak", why))
    return {}


def _recodings(rows: pd.DataFrame, flagged: list[str], columns: list[str]) -> Verdicts:
    """Columns that are another spelling of a flagged category, such as its tick boxes."""
    verdicts: Verdicts = {}
    for source in flagged:
        if 2 < rows[source].nunique() <= min(30, len(rows) / 10):
            fixed = rows[columns].groupby(pd.factorize(rows[source])[0]).nunique().max() <= 1
            why = f"It follows from {quoted(source)}, which may give the target away."
            verdicts |= {name: ("suspect", why) for name in fixed.index[fixed] if rows[name].nunique() > 1}
    return verdicts


def _dominant(rows: pd.DataFrame, task: Task, strengths: dict[str, float]) -> Verdicts:
    """The strongest column, if all the others together cannot make up for it."""
    if len(strengths) < 3 or len(rows) < 100:
        return {}
    top = max(strengths, key=lambda name: strengths[name])

    if PERSONAL_WORDS & set(words_of(top)):  # Who someone is, is known beforehand.
        return {}

    def standard(columns: list[str]) -> float:
        validation = Validation(rows, plain_features(task, rows, columns), 2)
        return validation.standard(validation.quick(rounds=40, learning_rate=0.25))

    whole = standard(list(strengths))
    without = standard([name for name in strengths if name != top])
    if strengths[top] < 0.6 * skill(task, whole) or 1 - without < max(2 * (1 - whole), 1 - whole + 0.1):
        return {}
    return {
        top: (
            "suspect",
            f"It carries most of the signal: a quick model scores {whole:.2f} with it and {without:.2f} without.",
        )
    }
