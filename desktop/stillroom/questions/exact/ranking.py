"""Questions about which things are the highest and the lowest."""

import math
from dataclasses import replace

from stillroom.core.query import Expression, Item, Name, Query, Ranking, Summary, call
from stillroom.queries.inferring.vocabulary import kind
from stillroom.queries.links import tables_above
from stillroom.questions.exact import filtering, parts, shares
from stillroom.questions.exact.draft import Clause, Draft, as_a_figure, tables_in
from stillroom.questions.exact.extremes import are_extremes, extremes, is_measurable, is_of_time
from stillroom.questions.exact.knowing import (
    column_in,
    count_of,
    is_a_quantity,
    is_an_unjudged_rate,
    is_unwanted,
    role_of,
    unit_of,
)
from stillroom.questions.exact.meanings import (
    THE_AMOUNT,
    THE_DATE,
    THE_ROWS,
    THE_TRAFFIC,
    Condition,
    Figure,
    Mention,
    Rank,
    Subject,
    Target,
    Unreadable,
)
from stillroom.questions.exact.parts import Parts
from stillroom.questions.spans.vocabulary import spelled_out

USUAL_TOP = 10


def ranked(draft: Draft, found: Parts) -> Query:
    clauses = draft.all(Rank)
    draft.take(*clauses)
    if are_extremes(draft, found, clauses):
        return extremes(draft, found, clauses)
    clause = _one_rank(draft, clauses)
    rank = clause.value
    draft.rank_at = clause.start
    measure, subjects = _what_by_what(draft, found, clause)
    found.ranked_tables = tables_in(measure) or [draft.facts_table()]
    so_many = draft.takes("how_many")
    if so_many and rank.count:
        raise Unreadable
    count = rank.count or (int(so_many.size) if so_many else 0) or _usual_count(draft, clause, subjects)
    highest = rank.highest
    if rank.is_a_judgement and is_unwanted(parts.figure_of(measure, draft)):
        highest = not highest
    elif rank.is_a_judgement and is_an_unjudged_rate(parts.figure_of(measure, draft), draft.catalogue):
        raise Unreadable
    ranking = Ranking(count, highest, per=tuple(found.keys), skip=rank.skip)
    if any(is_a_quantity(key, draft.catalogue) and key not in found.each_keys for key in found.keys):
        raise Unreadable
    if _ranks_rows(draft, measure, subjects):
        return _top_rows(draft, found, ranking, measure, subjects)
    return _top_groups(draft, found, ranking, measure, subjects)


def _one_rank(draft: Draft, clauses: list[Clause]) -> Clause:
    """ "Top 5 states with the highest sales" says one thing twice."""
    if len(clauses) == 1:
        return clauses[0]
    first, second = clauses[0].value, clauses[-1].value
    if len(clauses) == 2 and second == Rank(count=second.count) and second.count and not first.count:
        return Clause(replace(first, count=second.count), clauses[0].start, clauses[0].end)  # "Who owes most? Top 5."
    is_general = draft.words(clauses[0])[0] == "top"
    if (
        len(clauses) > 2
        or (first.highest != second.highest and not is_general)
        or first.by
        or second.count
        or (first.is_a_judgement and not first.highest == second.highest)
    ):
        raise Unreadable
    by = second.by or second.target
    if second.by and second.target:
        if first.target:
            raise Unreadable
        first = replace(first, target=second.target)
    return Clause(
        replace(first, highest=second.highest, by=by, is_a_judgement=second.is_a_judgement),
        clauses[0].start,
        clauses[0].end,
    )


def _what_by_what(draft: Draft, found: Parts, clause: Clause) -> tuple[Target, list[Clause]]:
    """What to rank by, and the things and labels that are ranked."""
    rank = clause.value
    catalogue = draft.catalogue
    numbers = [each for each in found.mentions if is_a_quantity(each.value.expression, catalogue)]
    subjects = sorted(
        [*found.subjects, *(each for each in found.mentions if each not in numbers)], key=lambda each: each.start
    )
    found.subjects, found.mentions = [], numbers
    measure = rank.by
    ranked_noun = draft.noun(rank.target.noun) if isinstance(rank.target, Subject) else None
    is_of_the_rows = ranked_noun is not None and not ranked_noun.key and ranked_noun.table == draft.facts_table()
    if measure == Mention(THE_TRAFFIC) and is_of_the_rows:
        raise Unreadable  # The "slowest runners" are rows, which have no traffic.
    is_a_stand_in = measure in (Mention(THE_TRAFFIC), Figure(count_of(THE_ROWS), THE_ROWS))
    is_most = draft.words(clause)[0] in ("most", "fewest", "least") or bool(
        {"most", "fewest", "least"} & set(draft.words(clause)[:2])
    )
    asks_who = bool(draft.operations("who", "when"))
    if is_most and isinstance(rank.target, Subject) and measure is None and not (subjects or asks_who):
        raise Unreadable
    is_a_level = isinstance(rank.target, Mention) and role_of(rank.target.expression, catalogue) == "level"
    if is_most and is_a_level and draft.is_plural(clause) and not _is_named_in_the_plural(rank.target):
        raise Unreadable  # "The most offers" are not the highest offer.
    if rank.target is not None:
        if is_measurable(rank.target, draft) and (measure is None or measure == rank.target):
            measure = rank.target
        elif measure is None and is_most and (subjects or asks_who):
            measure = rank.target if isinstance(rank.target, Subject) or draft.is_plural(clause) else None
            if measure is None:
                raise Unreadable
        else:
            subjects = sorted([*subjects, Clause(rank.target, clause.start, clause.end)], key=lambda each: each.start)
    if measure is None or is_a_stand_in or measure == Mention(THE_AMOUNT):
        measure = _measure_named_apart(draft, found, subjects, measure, is_most)
    elif found.by_figures:
        if [parts.figure_of(each, draft) for each in found.by_figures] != [parts.figure_of(measure, draft)]:
            raise Unreadable
        found.by_figures = []
    if measure is None and is_most and parts.speaks_of_money(draft):
        measure = Mention(THE_AMOUNT)
    if measure is None and draft.operations("share") and shares.has_a_part(draft):
        measure = Figure(count_of(THE_ROWS), THE_ROWS)
    if measure is None and is_most and [each for each in draft.all(Condition) if each.start == clause.end]:
        measure = Figure(count_of(THE_ROWS), THE_ROWS)  # "The most cancellations".
    if measure is None:
        if is_most or not draft.says("top", "best", "worst", "biggest", "largest", "smallest", "bottom", "leading"):
            raise Unreadable
        amount = column_in(draft.main_amount(), catalogue)
        if amount and amount.format.style != "money" and not draft.says("top", "spender", "spenders"):
            raise Unreadable
        measure = Mention(THE_AMOUNT)
    are_rows = all(isinstance(each.value, Subject) and not each.value.noun.key for each in subjects)
    nouns = [draft.noun(each.value.noun) for each in subjects if isinstance(each.value, Subject)]
    are_people = any(catalogue.table(noun.table).row in kind("people") for noun in nouns)
    if (
        subjects
        and are_rows
        and not are_people
        and draft.words()[0] == "who"
        and (people := parts.the_people(draft)) not in [each.value for each in subjects]
    ):
        subjects.insert(0, Clause(people, 0, 1))  # "Who handled the biggest claim?"
    scale = column_in(measure.expression, catalogue) if isinstance(measure, Mention) else None
    if isinstance(measure, Mention) and scale and scale.is_a_scale and not are_rows:
        measure = Figure(Summary("avg", measure.expression))
    return measure, subjects or _subjects_implied(draft, found, measure)


def _measure_named_apart(
    draft: Draft, found: Parts, subjects: list[Clause], default: Target | None, is_most: bool
) -> Target | None:
    if found.by_figures:
        if len(found.by_figures) > 1:
            raise Unreadable
        return found.by_figures.pop()
    if len(found.figures) == 1:
        link = draft.question.words(found.figure_clauses[0].end, draft.rank_at) if found.figure_clauses else []
        if {"for", "did", "does", "do", "of"} & set(link) and draft.words()[draft.rank_at] in (
            "top",
            "best",
            "biggest",
            "largest",
        ):
            raise Unreadable  # "The top customer" is not the top one in what is then asked about it.
        found.figure_clauses = []
        return Figure(found.figures.pop())
    if len(found.mentions) == 1 and not found.figures and default != Figure(count_of(THE_ROWS), THE_ROWS):
        return found.mentions.pop().value
    if found.mentions and not subjects and default == Figure(count_of(THE_ROWS), THE_ROWS):
        subjects.append(found.mentions.pop(0))  # "The most common age".
    nouns = [each for each in subjects[1:] if isinstance(each.value, Subject)]
    if (
        nouns
        and (is_most or default is not None or draft.says("for") or draft.operations("growth", "change"))
        and default != Mention(THE_AMOUNT)
        and not found.figures
    ):
        subjects.remove(nouns[-1])  # "Which customer orders most".
        return nouns[-1].value
    return default


def _subjects_implied(draft: Draft, found: Parts, measure: Target) -> list[Clause]:
    if draft.operations("when") and draft.says("date") and isinstance(measure, Figure):
        draft.takes("when")
        return [Clause(Mention(call("day", THE_DATE)), 0, 1)]
    if draft.operations("who"):
        return [Clause(parts.the_people(draft), 0, 1)]
    if draft.operations("label", "identifier"):
        return [Clause(Subject(THE_ROWS), 0, 1)]
    is_of_groups = isinstance(measure, Figure) or any(role_of(key, draft.catalogue) == "period" for key in found.keys)
    if found.keys and is_of_groups and not found.each_keys:
        subjects = [Clause(Mention(key), 0, 1) for key in found.keys]
        found.keys = []
        return subjects
    if (
        isinstance(measure, Mention)
        and is_a_quantity(measure.expression, draft.catalogue)
        and not draft.operations("when")
    ):
        return []
    raise Unreadable


def _usual_count(draft: Draft, clause: Clause, subjects: list[Clause]) -> int:
    own = [each for each in subjects if each.start == clause.start]
    is_plural = any(draft.is_plural(each) for each in (own or subjects)[:1] if each.end > 1 or each.start)
    says_several = draft.words(clause)[0] in ("top", "bottom") or bool(own)
    if {"is", "was", "has", "s"} & set(draft.words()[:3]):
        return 1
    return USUAL_TOP if is_plural and says_several else 1


def _ranks_rows(draft: Draft, measure: Target, subjects: list[Clause]) -> bool:
    """Whether each thing that is ranked is one row, with its own value."""
    catalogue = draft.catalogue
    if not isinstance(measure, Mention) or measure.expression == THE_TRAFFIC:
        return False
    nouns = [draft.noun(each.value.noun) for each in subjects if isinstance(each.value, Subject)]
    node = draft.main_amount() if measure.expression == THE_AMOUNT else measure.expression
    if node == THE_DATE:
        return True
    if not is_a_quantity(node, catalogue) and not is_of_time(measure, draft):
        return False
    if isinstance(node, Name) and column_in(node, catalogue) is None:
        return bool(nouns) and not nouns[-1].key and nouns[-1].table == node.table
    is_of_periods = any(role_of(getattr(each.value, "expression", node), catalogue) == "period" for each in subjects)
    if draft.says("single", "individual") and column_in(node, catalogue) and not is_of_periods:
        return True
    if any(
        isinstance(each.value, Subject) and draft.is_plural(each) and each.start != draft.rank_at
        for each in subjects[1:]
    ):
        return False  # "Which adjuster closes claims fastest" is about many of them.
    if nouns:
        return any(not noun.key and set(tables_in(node)) <= set(tables_above(catalogue, noun.table)) for noun in nouns)
    labels = [column_in(each.value.expression, catalogue) for each in subjects]
    rows = catalogue.table(next(iter(tables_in(node)), draft.table)).rows
    return not subjects or any(label is not None and label.distinct in (rows, None) for label in labels)


def _top_rows(draft: Draft, found: Parts, ranking: Ranking, measure: Target, subjects: list[Clause]) -> Query:
    assert isinstance(measure, Mention)
    if found.figures:
        raise Unreadable
    # "The 3 lowest prices among…" asks for the prices.
    ranks_values = (
        bool(subjects) and all(each.start > draft.rank_at for each in subjects) and measure.expression != THE_DATE
    )
    nouns = [draft.noun(each.value.noun) for each in subjects if isinstance(each.value, Subject)]
    own = next(
        (
            noun
            for noun in nouns
            if not noun.key
            and draft.table in (noun.table, draft.table)
            and set(tables_in(measure)) <= set(tables_above(draft.catalogue, noun.table))
        ),
        None,
    )
    if measure.expression == THE_DATE:
        dated = [noun for noun in nouns if not noun.key and draft.catalogue.table(noun.table).main_date]
        own = dated[-1] if dated else None
        if (nouns and not own) or (not nouns and not found.mentions and not subjects):
            raise Unreadable
    draft.table = own.table if own else next(iter(tables_in(measure)), draft.table)
    found.ranked_tables = [draft.table]
    named = [
        each.value.expression
        for each in sorted([*subjects, *found.mentions], key=lambda each: each.start)
        if isinstance(each.value, Mention)
    ]
    others = [key for noun in nouns if noun != own for key in draft.keys_of(Subject(noun))]
    naming = parts.naming_columns(draft, own, wanted=not others) if own or not others else []
    draft.takes("label") if others else None
    is_dated = draft.date_near([draft.table]) in named
    dates = [THE_DATE] if draft.takes("when") and not is_dated else []
    shown = list(dict.fromkeys([*others, *dates, *named, *naming]))
    found.mentions = []
    where = filtering.plain_where(draft, found)
    by = measure.expression
    if ranks_values:
        shown = [*shown, by]
    items = () if own and not shown else tuple(map(Item, shown or [by]))
    return Query(
        "list", items, draft.table, where=where, ranking=replace(ranking, by=by), distinct=bool(draft.takes("distinct"))
    )


def _top_groups(draft: Draft, found: Parts, ranking: Ranking, measure: Target, subjects: list[Clause]) -> Query:
    catalogue = draft.catalogue
    if not subjects or (isinstance(measure, Mention) and is_of_time(measure, draft)):
        raise Unreadable
    figure = parts.figure_of(measure, draft)
    column = column_in(measure.expression, catalogue) if isinstance(measure, Mention) else None
    if (
        column
        and isinstance(measure, Mention)
        and unit_of(column)
        and draft.words()[draft.rank_at] in ("most", "least")
    ):
        figure = Summary("sum", measure.expression)  # "The most downtime" is in all.
        measure = Figure(figure)
    draft.table = next(
        iter(tables_in(figure)), draft.facts_table() if isinstance(subjects[0].value, Subject) else draft.table
    )
    keys: list[Expression] = []
    for place, each in enumerate(subjects):
        is_the_rows = (
            isinstance(each.value, Subject)
            and draft.noun(each.value.noun).table == draft.table
            and not each.value.noun.key
        )
        is_joined = place > 0 and bool(
            {"and", ",", "/"} & set(draft.question.words(subjects[place - 1].end, each.start))
        )
        is_a_context = isinstance(each.value, Subject) and place > 0 and (draft.is_plural(each) or not is_joined)
        if (
            isinstance(each.value, Mention)
            and place > 0
            and each.start != subjects[place - 1].end
            and not parts.is_asked_for(draft, each)
        ):
            raise Unreadable
        if (is_the_rows and len(subjects) > 1) or is_a_context:
            found.subjects.append(each)
        elif is_the_rows and isinstance(figure, Summary) and figure.function in ("count", "distinct"):
            label = draft.noun(each.value.noun).columns
            names = column_in(label[0], catalogue) if label else None
            if (
                not names
                or names.role != "name"
                or (names.distinct or math.inf) > catalogue.table(draft.table).rows / 2
            ):
                raise Unreadable
            keys.append(label[0])
        else:
            keys += draft.keys_of(each.value)
    own = [column_in(key, catalogue) for key in keys if tables_in(key) == [draft.table]]
    is_one_each = any(each and (each.distinct or math.inf) > 0.8 * catalogue.table(draft.table).rows for each in own)
    if is_one_each and getattr(figure, "function", "") == "count" and catalogue.table(draft.table).rows > 50:
        raise Unreadable  # Each would count as one.
    is_nobody = bool(draft.operations("who")) and all(role_of(key, catalogue) in ("date", "period") for key in keys)
    if not keys or is_nobody or set(keys) & set(ranking.per):
        raise Unreadable
    if (
        isinstance(measure, Mention)
        and role_of(measure.expression, catalogue) == "level"
        and measure.expression not in (THE_AMOUNT, THE_TRAFFIC)
    ):
        is_averaged = draft.says("average", "avg", "mean", "best", "worst", "rated", "fastest", "quickest", "slowest")
        draft.may_mean_one_row = None if is_averaged else measure.expression
    if any(
        each.start < subjects[0].start and not isinstance(each.value.expression, Name) for each in found.figure_clauses
    ) and found.figures != [figure]:
        raise Unreadable
    others = [*found.figures, *(as_a_figure(each.value.expression, draft) for each in found.mentions)]
    found.mentions = []
    found.keys = [*ranking.per, *dict.fromkeys(keys)]
    found.figures = list(dict.fromkeys([figure, *others]))
    found.about = None
    if draft.operations("share") and shares.has_a_part(draft):
        found.figure_clauses = [Clause(Figure(figure), 0, 1)]
        query = shares.share_of_a_part(draft, found)
        figure = query.items[0].expression
    else:
        where, having = filtering.split_conditions(draft, found)
        query = Query("show", tuple(map(Item, found.figures)), draft.table, tuple(found.keys), where, having)
    parts.take_the_label(draft, keys)
    if any(role_of(key, catalogue) == "identifier" for key in keys):
        draft.takes("identifier")
    return replace(query, ranking=replace(ranking, by=figure))


def _is_named_in_the_plural(target: Target | None) -> bool:
    name = target.expression if isinstance(target, Mention) else None
    return not isinstance(name, Name) or any(word.endswith("s") for word in spelled_out(name.name))
