"""A follow-up is an edit of the last query: "only corporate", "make that cumulative", "and in 2016?"."""

from dataclasses import replace

from stillroom.core.query import (
    Call,
    Expression,
    Item,
    Name,
    Query,
    Ranking,
    Rows,
    Statement,
    Summary,
    all_of,
    call,
    conjuncts,
    query_of,
    walk,
    with_query,
)
from stillroom.questions.exact import assembling, comparing, parts, shares
from stillroom.questions.exact.draft import Clause, Draft, tables_in
from stillroom.questions.exact.gathering import gathered
from stillroom.questions.exact.knowing import count_of, is_a_quantity
from stillroom.questions.exact.meanings import THE_AMOUNT, THE_ROWS, Condition, Mention, Rank, Unreadable
from stillroom.questions.exact.ordering import in_order
from stillroom.questions.exact.parts import Parts
from stillroom.questions.pointers import DEMONSTRATIVES, edits_the_last, pointing_back
from stillroom.questions.spans.span import Noun


def edited(draft: Draft, last: Statement) -> Statement:
    """Raises Unreadable."""
    query = query_of(last)
    found = gathered(draft)
    if not set(draft.tables_named()) <= {
        *parts.tables_that_see(draft, Rows(query.table)),
        query.table,
    } and not draft.can_reach([query.table]):
        raise Unreadable
    draft.table = query.table
    _drop_what_is_pointed_at(draft, query, found)
    _drop_what_it_is_ranked_by(draft, query, found)
    adds = bool(draft.takes("also"))
    if (adds and draft.all(Rank)) or (draft.asks_yes_or_no and query.kind != "any"):
        raise Unreadable
    if draft.takes("without"):
        return with_query(last, _turned_round(query, draft))
    date = draft.date_near([*tables_in(query.items), query.table])
    if draft.operations("share") and shares.has_a_part(draft):
        part = shares.share_of_a_part(draft, found)
        query = replace(part, by=part.by or query.by, where=all_of(query.where, part.where))
    else:
        query = _of_the_ranked(draft, query, found) or _with_figures(draft, query, found, adds)
        query = _with_conditions(draft, query, found, date)
        query = _with_groups(draft, query, found, adds)
        query = _with_a_ranking(draft, query, found)
        query = shares.as_shares(draft, query, found)
    found.figures = [item.expression for item in query.items]
    query = in_order(draft, comparing.over_time(draft, query, found))
    is_the_same_kind = query.kind == query_of(last).kind and not draft.operations("bar", "line", "heatmap")
    statement = assembling.finished(draft, with_query(last, query) if is_the_same_kind else query, found)
    if statement == last:
        raise Unreadable
    return statement


def _drop_what_is_pointed_at(draft: Draft, query: Query, found: Parts) -> None:
    """ "That state" and "those customers" only say again what the last answer was of."""
    starts = {
        place + 1 for place in pointing_back(draft.question) if draft.question.tokens[place].word in DEMONSTRATIVES
    }
    shown = {*query.by, *(item.expression for item in query.items)}

    def was_shown(noun: Noun) -> bool:
        return not shown.isdisjoint(noun.columns) or (not noun.key and noun.table == query.table)

    if len([*found.mentions, *found.subjects, *found.figure_clauses, *draft.operations("label", "identifier")]) > 1:
        found.mentions = [c for c in found.mentions if c.start not in starts or c.value.expression not in shown]
        found.subjects = [c for c in found.subjects if c.start not in starts or not was_shown(c.value.noun)]


def _drop_what_it_is_ranked_by(draft: Draft, query: Query, found: Parts) -> None:
    """ "And the lowest price?" asks for the same of the other end, and not for the price alone."""
    for clause in draft.all(Rank) if query.ranking else []:
        ranked_by = Mention(query.ranking.by) if query.ranking and query.ranking.by else None
        if ranked_by and clause.value.target == ranked_by:
            clause.value = replace(clause.value, target=None)
        found.mentions = [each for each in found.mentions if each.value != ranked_by]


def _of_the_ranked(draft: Draft, query: Query, found: Parts) -> Query | None:
    """ "Their profit" is of the few that were ranked, and still by what ranked them."""
    is_pointed_at = any(not edits_the_last(draft.question, place) for place in pointing_back(draft.question))
    if not (query.ranking and is_pointed_at and (found.figure_clauses or found.mentions)) or draft.operations(
        "instead"
    ):
        return None
    if found.keys or found.subjects or draft.all(Condition, Rank):
        raise Unreadable  # They would change which are ranked.
    if query.kind == "list":
        figures = [clause.value.expression for clause in found.figure_clauses]
        totals = [each.of for each in figures if isinstance(each, Summary) and each.function == "sum" and not each.only]
        if figures and (query.ranking.count > 1 or len(totals) < len(figures)):
            raise Unreadable
        found.mentions += [Clause(Mention(column), 0, 1) for column in totals if column]
        found.figure_clauses = []
        return _listing(draft, query, found, adds=query.ranking.count > 1)
    if query.ranking.count > 1 and draft.says("total", "combined", "altogether", "together", "average", "many"):
        raise Unreadable  # One figure for them all, or one for each, could be meant.
    labels = [each for each in found.mentions if not is_a_quantity(each.value.expression, draft.catalogue)]
    found.mentions = [each for each in found.mentions if each not in labels]
    if found.figure_clauses or found.mentions:
        parts.make_figures(draft, found)
    ranking = replace(query.ranking, by=query.ranking.by or query.items[0].expression)
    items = tuple(map(Item, found.figures)) or query.items
    return replace(query, items=items, by=_with_labels(draft, query, labels), ranking=ranking, sort=())


def _with_labels(draft: Draft, query: Query, labels: list[Clause]) -> tuple[Expression, ...]:
    """The groups with more said of each. A column that might split a group would change the answer."""
    one_each = [
        table.name
        for table in draft.catalogue.tables
        if any(Name(column.name, table.name) in query.by and column.distinct == table.rows for column in table.columns)
    ]
    columns = [each.value.expression for each in labels]
    if any(set(one_each).isdisjoint(parts.tables_that_see(draft, column)) for column in columns):
        raise Unreadable
    return tuple(dict.fromkeys([*query.by, *columns]))


def _with_figures(draft: Draft, query: Query, found: Parts, adds: bool) -> Query:
    catalogue = draft.catalogue
    shown = [item.expression for item in query.items]
    if _asks_for_the_whole(draft, query, found):
        draft.takes("summary")
        return replace(query, by=(), sort=())
    for clause in draft.operations("summary"):  # "And the median?"
        if len(shown) == 1 and (
            (isinstance(shown[0], Summary) and shown[0].function not in ("count", "distinct", "share"))
            or (query.kind == "list" and is_a_quantity(shown[0], catalogue))
        ):
            found.figure_clauses.append(
                Clause(
                    parts.Figure(Summary(clause.value.unit, getattr(shown[0], "of", shown[0]))),
                    clause.start,
                    clause.end,
                )
            )
            draft.take(clause)
    if not (found.figure_clauses or found.mentions or draft.operations("label", "identifier")):
        return query
    are_labels = all(not is_a_quantity(each.value.expression, catalogue) for each in found.mentions)
    if not found.figure_clauses and (query.kind == "list" or (are_labels and not query.by)):
        if query.kind != "list" and draft.says("about") and not draft.says("their", "its"):
            raise Unreadable  # "What about agency candidates?" asks for the same figure.
        if query.ranking and not are_labels and draft.says("about") and not draft.says("their", "its"):
            raise Unreadable  # "What about profit?" may be of the same rows, or of those that lead in it.
        return _listing(draft, query, found, adds)
    if not found.figure_clauses and are_labels and query.having is not None and pointing_back(draft.question):
        labels, found.mentions = found.mentions, []
        return replace(query, by=_with_labels(draft, query, labels))
    if not found.figure_clauses and are_labels:
        raise Unreadable
    if query.ranking and (query.kind == "list" or (not adds and not draft.says("instead", "now", "same"))):
        raise Unreadable  # It could be of the same few, or of others that lead in it.
    if not found.figure_clauses and draft.all(Condition) and draft.says("just", "only"):
        raise Unreadable  # In "just 2024 arrivals", the arrivals are no new figure.
    keys, found.keys = found.keys, []
    is_bare = (
        not found.figure_clauses
        and len(shown) == 1
        and isinstance(shown[0], Summary)
        and shown[0].function in ("avg", "median", "min", "max")
    )
    columns = [each.value.expression for each in found.mentions]
    parts.make_figures(draft, found)
    figures = (
        [replace(shown[0], of=column) for column in columns]
        if is_bare and isinstance(shown[0], Summary)
        else found.figures
    )
    found.keys += keys
    if figures == [count_of(THE_ROWS)]:
        figures = [_those(query)]
    kept = shown if adds and query.kind == "show" else []
    table = query.table if query.where or query.by or kept else next(iter(tables_in(tuple(figures))), query.table)
    changed = Query("show", tuple(map(Item, dict.fromkeys([*kept, *figures]))), table, where=query.where)
    if query.kind != "show":
        return changed
    if not query.items or (query.having is not None and figures == [_those(query)]):
        if len(query.by) != 1 or figures != [_those(query)]:
            raise Unreadable
        return replace(changed, items=(Item(Summary("count", per=query.by, having=query.having)),))
    top = query.ranking if adds or not query.ranking else replace(query.ranking, by=figures[0])
    return replace(changed, by=query.by, having=query.having, ranking=top, sort=query.sort if adds else ())


def _asks_for_the_whole(draft: Draft, query: Query, found: Parts) -> bool:
    """ "And the total?", after a sum or a count for each group."""
    says_total = [clause.value.unit for clause in draft.operations("summary")] == ["sum"]
    adds_up = all(getattr(item.expression, "function", "") in ("sum", "count") for item in query.items)
    has_all_groups = bool(query.by) and not query.ranking and query.having is None
    return says_total and adds_up and has_all_groups and not (found.figure_clauses or found.mentions or found.keys)


def _those(query: Query) -> Expression:
    """What "how many of those" counts."""
    first = query.items[0].expression if query.items else None
    if isinstance(first, Summary) and first.function in ("count", "distinct"):
        return first
    if query.kind == "list" and query.distinct and len(query.items) == 1:
        return Summary("distinct", first)
    return Summary("count", Rows(query.table))


def _listing(draft: Draft, query: Query, found: Parts, adds: bool) -> Query:
    columns = [*parts.naming_columns(draft, None, wanted=False), *(each.value.expression for each in found.mentions)]
    found.mentions = []
    kept = [item.expression for item in query.items] if query.kind == "list" and (adds or draft.says("each")) else []
    items = tuple(map(Item, dict.fromkeys([*kept, *columns])))
    is_distinct = bool(draft.takes("distinct"))
    if query.kind == "list":
        return replace(query, items=items, distinct=is_distinct)
    return Query("list", items, query.table, where=query.where, distinct=is_distinct)


def _with_conditions(draft: Draft, query: Query, found: Parts, date: Expression | None) -> Query:
    """A new condition takes the place of one on the same column, unless it narrows "those"."""
    if comparing.has_sides(draft):
        found.figures = [item.expression for item in query.items]
        comparing.sides_as_groups(draft, found)
    query = _with_bounds_on_groups(draft, query)
    clauses = draft.all(Condition)
    draft.take(*clauses)
    new = [draft.settled(Item(clause.value.test), date).expression for clause in clauses]
    columns = {part for test in new for part in walk(test) if isinstance(part, Name)}
    narrows = draft.says("those", "them", "these") and not draft.says("about")
    kept = []
    for old in conjuncts(query.where):
        is_a_rival = not columns.isdisjoint(walk(old))
        if is_a_rival and not narrows and any(_is_a_part_of_a_year(clause.value) for clause in clauses):
            raise Unreadable  # "And March?" may be of the same year.
        is_left_out = any(
            isinstance(test, Call) and test.function == "not" and test.arguments[0] != old for test in new
        )
        if not is_a_rival or narrows or is_left_out:
            kept.append(old)
        else:
            draft.cost -= 0.5  # A value of a column that was tested already is the likelier.
    if kept and not narrows and any(_picks_one_row(test, draft) for test in new):
        raise Unreadable  # The earlier conditions would most likely leave that row out.
    if query.having is not None and not columns.isdisjoint(walk(query.having)):
        raise Unreadable
    if any(
        part in columns for item in query.items for each in walk(item) for part in walk(getattr(each, "only", None))
    ):
        raise Unreadable
    for clause in found.subjects:
        if not draft.can_reach([draft.noun(clause.value.noun).table]) or not (clauses or found.figures):
            raise Unreadable
    found.subjects = []
    return replace(query, where=all_of(*kept, *new))


def _with_bounds_on_groups(draft: Draft, query: Query) -> Query:
    """After a figure for each group, "only those above 100" is of that figure, and not of single rows."""
    figures = [item.expression for item in query.items]
    for clause in draft.all(Condition) if query.by else []:
        test = clause.value.test
        if not isinstance(test, Call) or test.function not in (">", "<", ">=", "<=", "between"):
            continue
        is_bare = test.arguments[0] == THE_AMOUNT
        bounded = [each for each in figures if is_bare or test.arguments[0] == getattr(each, "of", None)]
        if not bounded or clause.value.times:
            continue
        if len(bounded) > 1 or query.having is not None or not (is_bare or draft.says("those", "ones")):
            raise Unreadable
        draft.take(clause)
        query = replace(query, having=replace(test, arguments=(bounded[0], *test.arguments[1:])))
    return query


def _picks_one_row(test: Expression, draft: Draft) -> bool:
    name = test.arguments[0] if isinstance(test, Call) and test.function == "=" else None
    if not isinstance(name, Name) or name.table != draft.table:
        return False
    table = draft.catalogue.table(name.table)
    return getattr(table.column(name.name), "distinct", None) == table.rows


def _is_a_part_of_a_year(condition: Condition) -> bool:
    return any(not (time.when.year or time.when.relative or time.when.period) for time in condition.times)


def _with_groups(draft: Draft, query: Query, found: Parts, adds: bool) -> Query:
    if not found.keys:
        return query
    if query.kind != "show" or (query.ranking and not draft.says("instead", "about")):
        raise Unreadable
    goes_further = (bool(draft.takes("further")) or adds) and not draft.says("instead")
    kept = query.by if goes_further else ()
    return replace(query, by=tuple(dict.fromkeys([*kept, *found.keys])), sort=())


def _with_a_ranking(draft: Draft, query: Query, found: Parts) -> Query:
    for clause in draft.all(Rank):
        rank = clause.value
        if (
            rank.target is not None
            or rank.by is not None
            or rank.is_a_judgement
            or not ((query.by and query.items) or query.ranking)
        ):
            raise Unreadable
        draft.take(clause)
        old = query.ranking or Ranking(1, by=query.items[0].expression)
        by = parts.figure_of(found.by_figures.pop(), draft) if found.by_figures and query.kind == "show" else old.by
        query = replace(
            query,
            ranking=replace(old, count=rank.count or old.count, highest=rank.highest, by=by, skip=rank.skip),
            sort=(),
        )
    if found.by_figures:
        if not query.ranking or query.kind != "show":
            raise Unreadable
        figure = parts.figure_of(found.by_figures.pop(), draft)
        query = replace(query, items=(Item(figure),), ranking=replace(query.ranking, by=figure))
    return query


def _turned_round(query: Query, draft: Draft) -> Query:
    """ "And without?" asks the same of the rows that fail its one yes or no."""
    flags = [test for test in conjuncts(query.where) if isinstance(test, Name)]
    if len(flags) != 1 or draft.clauses:
        raise Unreadable
    return replace(
        query, where=all_of(*(call("not", test) if test in flags else test for test in conjuncts(query.where)))
    )
