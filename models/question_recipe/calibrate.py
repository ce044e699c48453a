"""Fit how far to trust a reading, on tables that training held back: python calibrate.py DATA WORK

Spider's and CoSQL's questions are judged by their results, and so are WikiTableQuestions', most of which no plan
expresses. Generated questions add the charts and statistics that those lack.
"""

import json
import random
import sys
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from corpus import cases, databases, examples_of, is_held_back
from generate import Example, generate
from stillroom.core.errors import BadInput
from stillroom.core.paths import bundled
from stillroom.core.query import query_of
from stillroom.queries.running import Runner
from stillroom.questions.converting import statement_of
from stillroom.questions.doubt import judge
from stillroom.questions.graph import build_graph
from stillroom.questions.parser import parse
from stillroom.questions.survey import Schema
from stillroom.tables.engine import Engine

MOST = {"spider": 800, "cosql": 500, "wtq": 150, "generated": 500}


@dataclass
class Source:
    schema: Schema
    runner: Runner

    def rows(self, plan) -> list:
        with suppress(BadInput):
            return self.runner.run(query_of(statement_of(plan, self.schema, self.runner.catalogue))).rows
        return []


def spelled(value) -> str:
    with suppress(TypeError, ValueError):
        return f"{float(value):.2f}"
    return str(value).casefold().replace("t", " ").removesuffix(" 00:00:00")


def agree(rows: list, answer) -> bool:
    """Some of the result's columns hold the answer's rows."""
    wanted = {
        tuple(map(spelled, row if isinstance(row, list) else [row]))
        for row in (answer if isinstance(answer, list) else [answer])
    }
    width = len(next(iter(wanted), ()))
    if not rows or not wanted or not width <= len(rows[0]) <= width + 2:
        return not rows and not wanted
    choices = permutations(range(len(rows[0])), width) if width < 5 else [range(width)]
    return any({tuple(spelled(row[n]) for n in choice) for row in rows} == wanted for choice in choices)


def trials(data: Path, work: Path):
    found, chance, engine = databases(data, work), random.Random(0), Engine(work)
    sources = {
        name: Source(schema, Runner(engine, catalogue, files))
        for name, (schema, files, catalogue) in found.items()
        if is_held_back(name)
    }
    for name in ("spider", "cosql", "wtq"):
        usable = [case for case in cases(data, name) if case["database"] in sources]
        for case in chance.sample(usable, min(len(usable), MOST[name])):
            source = sources[case["database"]]
            for example in (
                examples_of(case, source.schema)[:1]
                if "sql" in case
                else [Example(case["question"], source.schema, None)]
            ):
                yield name, example, source, case["answer"]
    by_schema = {id(source.schema): source for source in sources.values()}
    for _ in range(MOST["generated"] * 3):
        example = generate(chance, [source.schema for source in sources.values()])
        if source := by_schema.get(id(example.schema)):
            with suppress(BadInput):
                yield (
                    "generated",
                    example,
                    source,
                    source.rows(example.plan) if example.plan else "none",
                )


def main(data: Path, work: Path) -> None:
    names, signs, right, asked = [], [], [], []
    for name, example, source, answer in trials(data, work):
        asked.append(name)
        if judged := judge(parse(build_graph(example.question, source.schema, example.earlier)), source.runner):
            plan = judged.readings[0]
            names.append(name)
            signs.append(judged.signs)
            right.append(agree(source.rows(plan), answer) and plan.method == (example.plan or plan).method)
    table, right, names = np.array([list(each.values()) for each in signs], float), np.array(right), np.array(names)
    fit = LogisticRegression(C=0.5, max_iter=1000).fit(table, right)
    confidence = fit.predict_proba(table)[:, 1]
    for name in MOST:
        figures = (
            f"at {t}: {right[kept].sum() / asked.count(name):.2f} right, precision {right[kept].mean():.2f}"
            for t in (0, 0.5, 0.6, 0.7, 0.8)
            for kept in [(names == name) & (confidence >= t)]
        )
        print(f"{name} ({asked.count(name)}): {'; '.join(figures)}")
    weights = {"": fit.intercept_[0], **dict(zip(signs[0], fit.coef_[0], strict=True))}
    path = bundled("models", "questions", "about.json")
    path.write_text(
        json.dumps(json.loads(path.read_bytes()) | {"doubt": {k: round(v, 3) for k, v in weights.items()}}) + "\n"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve())
