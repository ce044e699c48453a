"""How far to trust a reading. A word that the plan does not account for counts against it."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from stillroom.core.english import FILLERS
from stillroom.core.errors import BadInput
from stillroom.core.query import query_of
from stillroom.queries.running import Runner
from stillroom.questions.converting import statement_of, tables_joined
from stillroom.questions.graph import MOST_WORDS, MOSTLY, NEARLY, PARTLY, WHOLLY, Graph
from stillroom.questions.parser import Candidate, Parse, about
from stillroom.questions.plans import Plan

COMPARED, SMALL = 4, 200_000
"""So many readings are run, on tables up to so many rows, to see whether they give the same result anyway."""
WORTH_OFFERING, PASSING_OVER = 0.02, 0.1
OPPOSITES = {">": "<", "<": ">", ">=": "<=", "<=": ">="}
MORE_IS_BETTER = {"rating", "score", "stars", "points", "sales", "revenue", "profit", "quality", "accuracy", "wins"}
PERIODS = {"year", "quarter", "month", "week"}
BOUNDS = {"more", "less", "fewer", "above", "below", "over", "under", "higher", "lower", "equal", "later", "earlier"}
DENIALS = {"not", "no", "non", "never", "without", "except", "excluding"}
NAMED_SUMMARIES = {
    "average": "average",
    "mean": "average",
    "avg": "average",
    "median": "median",
    "sum": "sum",
    "variance": "variance",
    "skewness": "skewness",
    "kurtosis": "kurtosis",
}


@dataclass
class Judgement:
    readings: list[Plan]
    """Those that differ in their result, likeliest first."""
    chances: list[float]
    """Of each reading. One that a rule put forward has that of the likeliest."""
    signs: dict[str, float]
    unaccounted: list[str]
    is_open: bool = False
    """The question leaves something open that no confidence can make up for."""

    @property
    def confidence(self) -> float:
        weights = about()["doubt"]
        odds = weights[""] + sum(weights[name] * value for name, value in self.signs.items())
        return 1 / (1 + math.exp(-odds))


def judge(parse: Parse, runner: Runner) -> Judgement | None:
    """None if no reading runs."""
    schema = parse.graph.schema
    groups: dict[str, list[Candidate]] = {}
    empty: set[str] = set()
    for candidate in _reweighed(parse)[:COMPARED]:
        plan = candidate.plan
        with suppress(BadInput):
            query = query_of(statement_of(plan, schema, runner.catalogue))
            result = repr(query)
            if plan.kind != "statistic" and all(schema.fields[table, ""].rows <= SMALL for table in plan.tables):
                found = runner.run(query, 200)
                rows = found.rows
                result = repr(
                    (found.count, sorted(map(repr, rows)), plan.mark in ("point", "histogram", "box") and plan.mark)
                )
                empty |= {result} if not rows or (rows[0] in ([None], [0]) and rows[0][0] is not False) else set()
                if result in empty or (found.count == 1 and isinstance(rows[0][0], bool)):
                    result += plan.model_dump_json()
            groups.setdefault(result + plan.method, []).append(candidate)
    if not groups:
        return None
    ranked = sorted(groups, key=lambda key: -sum(c.probability for c in groups[key]))
    best, *rivals = (groups[key] for key in ranked)
    mass, rival = (sum(c.probability for c in group) for group in (best, rivals[0] if rivals else []))
    signs, unaccounted = _accounted(parse, best[0])
    signs |= {
        "mass": max(math.log(mass + 1e-9), -6),
        "odds": math.log(min(mass, 0.995) / (1 - min(mass, 0.995)) + 1e-3),
        "lead": mass / (mass + rival + 1e-9),
        "empty": any(ranked[0].startswith(result) for result in empty),
        "tables": min(len(tables_joined(best[0].plan, schema)) - 1, 3),
        "follows": parse.graph.earlier is not None,
    }
    rivals = [group for group in rivals if sum(c.probability for c in group) > mass * WORTH_OFFERING]
    readings = [group[0].plan for group in (best, *rivals)]
    if other_way := _other_way_up(parse.graph, readings[0]):
        readings = [readings[0], other_way, *(plan for plan in readings[1:] if plan != other_way)]
    if either := _with_or(parse.graph, readings[0]):
        readings = [either, *(plan for plan in readings if plan != either)]
    is_open = (
        signs.pop("cut short") or signs["guessed"] or other_way or either or _compares_nothing(parse.graph, readings[0])
    )
    masses = {group[0].plan.model_dump_json(): sum(each.probability for each in group) for group in (best, *rivals)}
    chances = [masses.get(plan.model_dump_json(), mass) for plan in readings]
    return Judgement(readings, chances, signs, unaccounted, bool(is_open))


def _reweighed(parse: Parse) -> list[Candidate]:
    """A reading that passes over a column which the question names gives way to one that uses it."""
    graph, weights = parse.graph, []
    inside = [
        n for mention in graph.mentions if mention.kind == "value" for n in range(mention.first, mention.last + 1)
    ]
    links = np.delete(graph.links[: _first_sentence(graph)], [n for n in inside if n < _first_sentence(graph)], axis=0)
    is_named = links[:, [bool(each.column.name) for each in graph.fields]].max(axis=1, initial=0) >= PARTLY
    # In "total by category" or "per month", one figure for all rows cannot be what is meant.
    is_table = [not each.column.name for each in graph.fields]
    asks_for_groups = (
        any(
            word.lower in ("by", "per") and (after.lower in PERIODS or graph.links[n, is_table].max() == WHOLLY)
            for n, (word, after) in enumerate(pairwise(graph.words[-3:]), max(len(graph.words) - 3, 0) + 1)
        )
        and not graph.earlier
    )
    names_a_table = links[:, is_table].max(axis=1) == WHOLLY
    for candidate in parse.candidates:
        plan = candidate.plan
        is_used = [each.place in plan.places or not each.column.name for each in graph.fields]
        passed_over = is_named & (links[:, is_used].max(axis=1, initial=0) < NEARLY)
        is_flat = bool(asks_for_groups and not (plan.group or plan.order or plan.mark or plan.method)) and any(
            t.function for t in plan.select
        )
        # In "top 5 customers", that table is joined, or has a column stand for it.
        tables = tables_joined(plan, graph.schema)
        is_joined = [
            each.place in plan.places or (not each.column.name and each.table in tables) for each in graph.fields
        ]
        passed_over |= names_a_table & (links[:, is_joined].max(axis=1, initial=0) < NEARLY) & bool(plan.limit)
        weights.append(candidate.probability * PASSING_OVER ** min(passed_over.sum() + 2 * is_flat, 2))
    scale = sum(candidate.probability for candidate in parse.candidates) / (sum(weights) or 1)
    weighed = (replace(c, probability=weight * scale) for c, weight in zip(parse.candidates, weights, strict=True))
    return sorted(weighed, key=lambda candidate: -candidate.probability)


def _first_sentence(graph: Graph) -> int:
    """Its number of words. Later sentences mostly speak of method and form, in words of their own."""
    return next((n for n, word in enumerate(graph.words) if word.text in ".?" and n > 3), len(graph.words))


def _other_way_up(graph: Graph, plan: Plan) -> Plan | None:
    """The worst score is the lowest, and the worst death rate the highest. Unless more is plainly better, ask."""
    ranked = [
        term for term in (plan.order, *(c.term for c in plan.conditions if c.test in OPPOSITES)) if term and term.column
    ]
    said = {word.lower for word in graph.words}
    names = [set(graph.schema.fields[t.place].names[0]) for t in ranked]
    is_judged = said & {"best", "better", "worst", "worse"} and not all(MORE_IS_BETTER & name for name in names)
    if not is_judged and not (said & {"top", "bottom"} and {"rank"} in names):
        return None
    turned = {
        use: [c.changed(test=OPPOSITES.get(c.test, c.test)) for c in getattr(plan, use)]
        for use in ("where", "claim", "having")
    }
    return plan.changed(descending=not plan.descending) if plan.order else plan.changed(**turned)


def _with_or(graph: Graph, plan: Plan) -> Plan | None:
    """Where "or" stands between the values of two columns, and the plan wants both."""
    named = [mention for mention in graph.mentions if not mention.carried]
    if plan.joiner != "and" or len(named) != 2 or len({condition.term.place for condition in plan.where}) != 2:
        return None
    between = [word.lower for word in graph.words[named[0].last + 1 : named[1].first + 1]]
    is_a_choice = any(word == "or" and after not in BOUNDS for word, after in pairwise(between))
    return plan.changed(joiner="or") if is_a_choice else None


def _compares_nothing(graph: Graph, plan: Plan) -> bool:
    """The question says "than", and the plan has only values that have to be equal."""
    says_than = any(word.lower == "than" for word in graph.words[: _first_sentence(graph)])
    return says_than and plan.kind == "list" and not plan.order and all(c.test == "=" for c in plan.conditions)


def _accounted(parse: Parse, candidate: Candidate) -> tuple[dict[str, float], list[str]]:
    graph = parse.graph
    plan = candidate.plan
    roles = candidate.roles
    tables = [*plan.tables, plan.absent]
    is_used = np.array(
        [each.place in plan.places or (not each.column.name and each.table in tables) for each in graph.fields]
    )
    to_used, to_others = (graph.links[:, which].max(axis=1, initial=0) for which in (is_used, ~is_used))
    is_column = np.array([bool(each.column.name) for each in graph.fields])
    to_other_columns = graph.links[:, ~is_used & is_column].max(axis=1, initial=0)
    mentions = [
        (m, roles.get((node, "use"))) for node, m in enumerate(graph.mentions, graph.first_mention) if not m.carried
    ]
    taken = {n for mention, use in mentions if use for n in range(mention.first, mention.last + 1)}
    end = _first_sentence(graph)
    free = [
        n for n, word in enumerate(graph.words) if n not in taken and word.text.isalpha() and word.lower not in FILLERS
    ]
    is_flag = np.array([each.is_flag for each in graph.fields])
    to_other_flags = graph.links[:, ~is_used & is_flag].max(axis=1, initial=0)
    passed_over = [
        n for n in free if (to_other_columns[n] >= MOSTLY or to_other_flags[n] >= NEARLY) and to_used[n] < NEARLY
    ]
    summaries = {term.function for term in plan.terms}
    idle = [
        n
        for n in free
        if NAMED_SUMMARIES.get(graph.words[n].lower, "") not in {"", *summaries}
        and to_used[n] < NEARLY
        and n < end
        and not plan.method
    ]
    passed_over += idle
    denies = (
        plan.absent
        or plan.kind not in ("list", "share", "any", "claim")
        or any(c.test not in ("=", "true", "contains") or c.values in ([0], ["No"]) for c in plan.conditions)
    )
    denied = [
        n
        for n in range(end)
        if graph.words[n].lower in DENIALS and n not in taken and to_used[n] < NEARLY and not denies
    ]
    numbers_used = [t.place for t in (*plan.select, plan.order) if t and graph.schema.fields[t.place].is_number]
    unknown = [n for n in free if n < end and to_used[n] < 2 and graph.words[n].lower not in about()["vocabulary"]]
    loose = [n for n in free if parse.looseness[n] > 0.5]
    ignored = [
        m
        for m, use in mentions
        if not use and m.kind in ("value", "period", "month") and to_used[m.first : m.last + 1].min() < NEARLY
    ]
    numbers = [
        m
        for m, use in mentions
        if not use and m.kind in ("number", "text") and m.first < end and to_used[m.first] < NEARLY
    ]
    evidence = {each.place: graph.links[:, n].max() for n, each in enumerate(graph.fields)}
    earlier = graph.earlier.places if graph.earlier else []
    shown = [t.place for t in (*plan.select, *plan.group, plan.order) if t and t.column and t.place not in earlier]
    tested = [
        (m, roles[node, "column"])
        for node, m in enumerate(graph.mentions, graph.first_mention)
        if not m.carried and roles.get((node, "use")) in ("where", "claim")
    ]
    signs: dict[str, float] = {
        "passed over": min(len({graph.words[n].lower for n in passed_over}), 3),
        "better linked": min(sum(PARTLY <= to_others[n] > to_used[n] for n in free if n < end), 3),
        "unknown": min(len(unknown), 4),
        "loose": float(parse.looseness[free].max(initial=0)),
        "ignored values": min(len(ignored) + len(denied), 2),
        "ignored numbers": min(len(numbers), 2),
        "unnamed": min(sum(evidence.get(place, 0) < NEARLY for place in shown), 2),
        "guessed": any(evidence.get(place, 0) < 2 and place in shown for place in numbers_used),
        "half named": min(sum(NEARLY <= evidence.get(place, 0) < WHOLLY for place in shown), 2),
        "not held": min(sum(m.kind in ("text", "value") and m.fit(each) == "type" for m, each in tested), 2),
        "alike": any(m.kind == "alike" for m, _ in tested),
        "conditions": min(len(plan.conditions), 4),
        "cut short": len(graph.words) >= MOST_WORDS
        or any(m.period and ":" in graph.words[m.last].text for m, _ in tested),
    }
    words = [graph.words[n].text for n in sorted({*passed_over, *loose, *denied})] + [m.text for m in ignored]
    return signs, list(dict.fromkeys(words))
