"""A plan for a statistic, as a call into `analysis.statistics`."""

from itertools import combinations
from typing import Any

import numpy as np

from stillroom.analysis import statistics
from stillroom.core.chats import Outcome
from stillroom.core.errors import BadInput
from stillroom.core.plans import Plan
from stillroom.core.values import plain
from stillroom.core.wording import named
from stillroom.questions.compile import Query
from stillroom.questions.source import QueryTables
from stillroom.questions.wording import title_of


def statistic(plan: Plan, source: QueryTables) -> tuple[str, Outcome]:
    query, method = Query(plan, source.schema), plan.method
    terms = [term.changed(function="") for term in plan.select if term.column]
    is_paired = method in ("correlation", "spearman", "chi-square")
    needs_group = method in ("compare", "t-test", "anova", "ranks", "regression")
    if len(terms) < 1 + is_paired or len(query.keys) > 1 or (needs_group and not query.keys) or not method:
        raise BadInput("That test needs other columns than those that were named.")
    key = [
        query.number(term) if method == "regression" else f"CAST({query.value(term)} AS VARCHAR)" for term in query.keys
    ]
    sets = (
        list(combinations(terms, 2))
        if is_paired
        else [tuple(terms)]
        if method == "regression"
        else [(t,) for t in terms]
    )
    results = []
    queries = []
    too_small = []
    for chosen in sets:
        values = [
            f"CAST({query.value(t)} AS VARCHAR)" if method == "chi-square" else f"CAST({query.number(t)} AS DOUBLE)"
            for t in chosen
        ]
        rows = query.rows_clause(*(f"{sql} IS NOT NULL" for sql in values + key))
        queries.append("\n".join([f"SELECT {', '.join(values + key)}", *rows]))
        arrays = [column.to_numpy() for column in source.table(queries[-1]).columns]
        names = list(map(title_of, chosen))
        labels = {"column": " and ".join(names)} if len(sets) > 1 else {}
        if method == "regression":
            results.append(
                (
                    labels,
                    statistics.regression(
                        title_of(query.keys[0]), names, arrays[-1].astype(float), np.column_stack(arrays[:-1])
                    ),
                )
            )
            continue
        groups = sorted(set(arrays[-1].tolist())) if key else []
        if len(groups) > statistics.MOST_GROUPS:
            raise BadInput(f"That takes up to {statistics.MOST_GROUPS} groups, and there are {len(groups):,}.")
        if needs_group:
            results.append(
                (labels, statistics.difference(names[0], {g: arrays[0][arrays[-1] == g] for g in groups}, method))
            )
        elif key:
            for group in groups:
                try:
                    result = _test(plan, names, [a[arrays[-1] == group] for a in arrays[:-1]])
                    results.append((labels | {title_of(query.keys[0]): group}, result))
                except BadInput:
                    too_small.append(group)
        else:
            results.append((labels, _test(plan, names, arrays)))
    if not results:
        raise BadInput("No row has all the values that this needs.")
    table = [labels | row for labels, result in results for row in result.rows]
    columns = list(dict.fromkeys(name for row in table for name in row))
    texts = [
        (f"For {list(labels.values())[-1]}: " if key and not needs_group else "") + result.text
        for labels, result in results
    ]
    cells = [[plain(row.get(name)) for name in columns] for row in table]
    text = " ".join(texts[:3]) + (" The table has the rest." if len(texts) > 3 else "")
    if too_small:
        text += f" Too few rows to say: {named(too_small)}."
    return text, Outcome(code=";\n".join(queries), columns=columns, rows=cells, count=len(cells))


def _test(plan: Plan, names: list[str], arrays: list[Any]) -> statistics.Result:
    if plan.method in ("correlation", "spearman"):
        return statistics.correlation(names, arrays[0], arrays[1], plan.method == "spearman")
    if plan.method == "chi-square":
        return statistics.association(names, *arrays)
    if plan.method in ("outliers", "z-scores"):
        return statistics.outliers(names[0], arrays[0], plan.method == "z-scores", plan.threshold)
    return (statistics.normality if plan.method == "normality" else statistics.summary)(names[0], arrays[0])
