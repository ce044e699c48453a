"""From a question's clauses to its query. Whatever does not fit a known shape of question is refused."""

from dataclasses import replace

from stillroom.core.catalogue import ColumnMeaning
from stillroom.core.query import (
    Call,
    Drawn,
    Expression,
    Item,
    Name,
    Query,
    Statement,
    Summary,
    all_of,
    call,
    conjuncts,
    query_of,
    walk,
    with_query,
)
from stillroom.queries.expanding import definition_of
from stillroom.queries.inferring.vocabulary import kind
from stillroom.queries.kinds import is_a_measure, is_a_period
from stillroom.queries.links import finest_of
from stillroom.questions.exact import analyses, comparing, drawing, filtering, parts, ranking, shares, verdicts
from stillroom.questions.exact.draft import Draft, as_a_figure, tables_in
from stillroom.questions.exact.events import date_of_an_event, with_weeks_as_dated
from stillroom.questions.exact.gathering import gathered
from stillroom.questions.exact.knowing import column_in, is_a_quantity, role_of
from stillroom.questions.exact.meanings import (
    THE_DATE,
    THE_DAY,
    Condition,
    GroupCondition,
    Operation,
    Order,
    Rank,
    Subject,
    Unreadable,
    Without,
)
from stillroom.questions.exact.ordering import in_order
from stillroom.questions.exact.parts import Parts
from stillroom.questions.spans.span import SURE_NAME, Noun
from stillroom.questions.spans.vocabulary import cue, spelled_out, vocabulary

HARMLESS = ("left_in", "listing", "also", "further", "instead", "each", "chart", "stacked", "who")
"""These ask for nothing by themselves."""


def assembled(draft: Draft) -> Statement:
    """Raises Unreadable."""
    if of_rows := analyses.tested(draft) or drawing.of_rows(draft):
        return finished(draft, of_rows, Parts())
    found = gathered(draft)
    return finished(draft, _summary(draft, found), found)


def finished(draft: Draft, statement: Statement, found: Parts) -> Statement:
    stacked = bool(draft.operations("stacked"))
    mark = draft.takes("bar", "line", "heatmap")
    if isinstance(statement, Query) and (mark or stacked or found.has_panels):
        if statement.kind != "show" or not statement.by:
            raise Unreadable
        name = mark.name if mark else "bar"
        if name == "line" and any((span.kind, span.value) == ("line", "area") for span in draft.question.spans):
            name = "area"
        statement = Drawn(name, statement, stacked, found.has_panels)  # type: ignore[arg-type]
    values = {
        (span.start, span.end) for span in draft.question.spans if span.kind == "VALUE" and span.cost <= SURE_NAME
    }
    if any((clause.start, clause.end) in values for clause in draft.operations("further", "also", "listing", "chart")):
        raise Unreadable  # A "breakdown" may be a value, and then asks for more than groups.
    draft.takes(*HARMLESS)
    named_date = draft.takes("date")
    if THE_DAY in walk(statement) and (as_of := draft.takes("as_of")) and as_of.operand:
        draft.today = as_of.operand
        query = query_of(statement)
        statement = with_query(statement, replace(query, where=all_of(query.where, call("<=", THE_DATE, draft.today))))
    qualifiers = draft.operations("net_of", "gross_of")
    draft.take(*qualifiers)
    if draft.clauses:
        raise Unreadable
    tables = [table for figure in found.figures for table in tables_in(figure)] + found.ranked_tables + [draft.table]
    date = named_date.operand if named_date else date_of_an_event(statement, draft) or draft.date_near(tables)
    settled = draft.settled(statement, date)
    if named_date and named_date.operand not in list(walk(settled)):
        raise Unreadable
    query = query_of(settled)
    periods = [key.arguments[0] for key in query.by if isinstance(key, Call) and is_a_period(key)]
    flags = [test.arguments[0] for test in conjuncts(query.where) if isinstance(test, Call) and test.function == "not"]
    flags = [node for node in (*flags, *conjuncts(query.where)) if isinstance(node, Name)]
    if not {*periods, *flags}.isdisjoint(query.by) or (query.having is not None and not query.by):
        raise Unreadable
    shown = [column_in(node, draft.catalogue) for node in (*query.by, *(item.expression for item in query.items))]
    if draft.words()[0] == "who" and shown and not any(each and _tells_who(each, draft) for each in shown):
        raise Unreadable
    if any(
        isinstance(node, Summary) and node.function == "distinct" and node.of in query.by for node in walk(query.items)
    ):
        raise Unreadable  # Each group would count as one.
    counts_values = any(isinstance(node, Summary) and node.function == "distinct" for node in walk(query.items))
    is_a_list = draft.says("names", "list") or draft.says("alphabetical", "alphabetically")
    if counts_values and is_a_list and not draft.says(*cue("counting")):
        raise Unreadable  # The values were asked for, and not how many there are.
    for qualifier in qualifiers:
        _check_how_it_is_worked_out(qualifier.value, settled, draft)
    return analyses.rounded(draft, with_weeks_as_dated(settled))


def _tells_who(column: ColumnMeaning, draft: Draft) -> bool:
    things = [thing for table in draft.catalogue.tables for thing in table.things if thing.key == column.name]
    return column.role in ("name", "category") or any(thing.name in kind("people") for thing in things)


def _check_how_it_is_worked_out(qualifier: Operation, statement: Statement, draft: Draft) -> None:
    """Only a measure's formula shows that a figure is net of a column, or leaves it out."""
    catalogue = draft.catalogue
    names = [node for node in walk(statement) if isinstance(node, Name) and node.table]
    formulas = [definition_of(name, catalogue) for name in names if is_a_measure(name, catalogue)]
    are_levels = all(role_of(name, catalogue) != "amount" for name in names if not is_a_measure(name, catalogue))
    is_used = qualifier.operand in list(walk(tuple(formulas)))
    words = {word for name in names for word in spelled_out(name.name)}
    is_apart = not draft.says("before", "gross") and words.isdisjoint({"total", "gross", "grand", "incl"})
    if is_used != (qualifier.name == "net_of") or not (formulas or are_levels or is_apart):
        raise Unreadable


def _summary(draft: Draft, found: Parts) -> Query:
    comparing.note_a_range_to_compare(draft, found)
    if draft.operations("likely"):
        return shares.more_likely(draft, found)
    if draft.operations("than"):
        return comparing.one_than_the_other(draft, found, _figures)
    if draft.asks_yes_or_no and not draft.operations("growth", "change"):
        return verdicts.yes_or_no(draft, found)
    if draft.all(Rank):
        query = shares.of_the_top(draft, ranking.ranked(draft, found))
    elif draft.operations("share") and shares.has_a_part(draft):
        query = shares.share_of_a_part(draft, found)
    elif found.figures or _wants_figures(draft, found):
        query = _figures(draft, found)
    else:
        query = _things(draft, found)
    query = shares.as_shares(draft, query, found)
    query = comparing.over_time(draft, query, found)
    return in_order(draft, query)


def _wants_figures(draft: Draft, found: Parts) -> bool:
    """Whether columns and things that are only named stand for their usual figures."""
    catalogue = draft.catalogue
    has_groups = bool(found.keys) and not _is_only_for_each(draft, found)
    if has_groups or draft.operations(*comparing.OVER_TIME, "share", "of_total", "distribution", "bar", "histogram"):
        return True
    are_averages = [draft.words(clause)[0] in ("average", "avg", "mean") for clause in found.mentions]
    if are_averages and all(are_averages) and not found.subjects and not draft.operations("listing"):
        return True  # The "average humidity" of a month, where a column holds that of each day.
    amounts = [clause for clause in found.mentions if role_of(clause.value.expression, catalogue) == "amount"]
    if comparing.has_sides(draft) and draft.operations("versus"):
        return True
    if not amounts or len(amounts) < len(found.mentions):
        return False
    if draft.operations("listing") or draft.all(Order):
        return False
    if any(draft.question.words(0, clause.start)[-1:] in (["which"], ["what"]) for clause in found.subjects):
        return False
    if draft.says("much"):
        return True
    names_the_rows = any(not c.value.noun.key and draft.noun(c.value.noun).table == draft.table for c in found.subjects)
    is_pluralised = any(
        draft.is_plural(c) and not getattr(c.value.expression, "name", "s").lower().endswith("s") for c in amounts
    )
    return not (names_the_rows and is_pluralised)


def _is_only_for_each(draft: Draft, found: Parts) -> bool:
    """ "The name and city of each store" lists them."""
    return (
        found.each_row is not None
        and all(
            found.each_row.table in parts.tables_that_see(draft, clause.value.expression) for clause in found.mentions
        )
        and bool(found.mentions)
        and len(found.keys) <= 2
    )


def _figures(draft: Draft, found: Parts) -> Query:
    _check_that_no_verb_picks_some(draft, found)
    parts.make_figures(draft, found)
    where, having = filtering.split_conditions(draft, found)
    return Query("show", tuple(map(Item, found.figures)), draft.table, tuple(found.keys), where, having)


def _check_that_no_verb_picks_some(draft: Draft, found: Parts) -> None:
    """ "How many members attended?" is not all of them, though "attended" is mostly mere talk."""
    if len(found.figure_clauses) != 1 or not found.figure_clauses[0].value.counted or found.subjects:
        return
    end = found.figure_clauses[0].end
    if any(not clause.value.times for clause in draft.all(Condition) if clause.start >= end) or draft.all(
        GroupCondition, Without
    ):
        return
    rest = [
        place
        for place, word in enumerate(draft.words())
        if place >= end and word not in ("have", "has", "were", "are", "been", "got")
    ]
    verbs = [span for span in draft.question.talk if rest and span.start == rest[0] and span.value == "verbs"]
    is_named = any(span.kind in ("COLUMN", "NOUN") and span.start == rest[0] for span in draft.question.spans if rest)
    if verbs and not is_named and draft.words()[rest[0]] not in cue("own_doings") | vocabulary().glue:
        raise Unreadable


def _things(draft: Draft, found: Parts) -> Query:
    """Which things there are, or the values that they have."""
    catalogue = draft.catalogue
    if draft.words()[0] == "how" or (
        draft.words()[0] == "what"
        and draft.words()[1:2] in (["did"], ["have"], ["has"])
        and parts.speaks_of_money(draft)
    ):
        raise Unreadable
    if draft.says("split", "breakdown") or draft.words()[:2] == ["what", "did"]:
        raise Unreadable
    if (
        draft.says("worth")
        and all(is_a_quantity(clause.value.expression, catalogue) for clause in found.mentions)
        and len(found.mentions) > 1
    ):
        raise Unreadable
    orders = draft.all(Order)
    if orders and any(clause.start >= orders[0].end > 3 for clause in found.mentions):
        raise Unreadable  # It may be a second key to sort by.
    if found.each_row:
        found.subjects.insert(0, parts.Clause(Subject(found.each_row), 0, 1))
        found.keys = []
    if not all(parts.is_asked_for(draft, clause) for clause in found.mentions):
        raise Unreadable
    named = [clause.value.expression for clause in found.mentions]
    subject = found.subjects.pop(0) if found.subjects else None
    if draft.operations("who") and not subject and not named and not draft.operations("when"):
        people = parts.the_people(draft)
        subject = parts.Clause(people, 0, 1) if isinstance(people, Subject) else None
        named = [] if subject else draft.keys_of(people)
    if draft.takes("when") and not named and (subject is None or not subject.value.noun.key):
        named = [THE_DATE]
    if not subject and not named:
        raise Unreadable
    noun = draft.noun(subject.value.noun) if subject else None
    naming = parts.naming_columns(
        draft,
        noun,
        wanted=not named or bool(subject and subject.start < found.mentions[0].start if found.mentions else False),
    )
    keys: list[Expression] = list(dict.fromkeys([*naming, *named]))
    is_distinct = bool(draft.takes("distinct"))
    if noun and not noun.key:
        draft.table = noun.table
    elif not noun:
        draft.table = finest_of(catalogue, tables_in(tuple(keys))) or draft.table
    is_of_groups = (noun is not None and bool(noun.key)) or (
        noun is None and not any(is_a_quantity(key, catalogue) for key in keys)
    )
    found.mentions = []
    found.keys = keys if is_of_groups or draft.all(GroupCondition) else []
    found.about = noun
    if noun is None and is_of_groups and len(keys) == 1 and isinstance(keys[0], Name) and draft.says("never"):
        found.about = Noun(keys[0].table, keys[0].name)  # A city that never had snow has no such row.
    where, having = filtering.split_conditions(draft, found, lifts=is_of_groups)
    if having is not None or found.figures:
        grouped = [key for key in keys if not is_a_quantity(key, catalogue) or (noun and not noun.key)]
        grouped = list(
            dict.fromkeys(
                [
                    *grouped,
                    *([draft.key_of(noun)] if noun and not set(draft.keys_of(Subject(noun))) <= set(grouped) else []),
                ]
            )
        )
        figures = [as_a_figure(key, draft) for key in keys if key not in grouped] + filtering.figures_tested(
            having, draft
        )
        return Query("show", tuple(map(Item, dict.fromkeys(figures))), draft.table, tuple(grouped), where, having)
    if noun and noun.key and any(is_a_quantity(key, catalogue) for key in named):
        raise Unreadable  # A total for each thing, or each of its rows, could be meant.
    if not keys and where is None and not draft.operations("listing") and not draft.says("all"):
        raise Unreadable
    if len(named) == 1 and not subject and is_a_quantity(named[0], catalogue) and not draft.operations("listing"):
        draft.expects_one_row = not draft.is_plural(found.last_mention) if found.last_mention else False
    tested = [test.arguments[0] for test in conjuncts(where) if isinstance(test, Call) and test.function == "="]
    if keys and set(keys) <= set(tested):
        raise Unreadable  # It would only say again what was said.
    is_of_sets = draft.says("both", "never", "only", "but") and any(
        getattr(test, "function", "") in ("in", "not") for test in conjuncts(where)
    )
    if (is_of_sets and is_of_groups) or (
        draft.says("both") and any(getattr(test, "function", "") == "in" for test in conjuncts(where))
    ):
        raise Unreadable  # Having some such row is not the same as having only such rows.
    # A list of order numbers tells an analyst little.
    is_a_bare_number = all(role_of(key, catalogue) == "identifier" for key in keys) and not draft.says(
        "which", "id", "ids", "number", "numbers"
    )
    if (
        noun
        and not noun.key
        and not named
        and (draft.says("information", "details", "info", "everything") or is_a_bare_number)
    ):
        keys = []
    is_distinct = is_distinct or (draft.words()[0] == "which" and len(keys) == 1)
    is_distinct = is_distinct or (is_of_groups and bool(keys) and not draft.all(Order))
    return Query("list", tuple(map(Item, keys)), draft.table, where=all_of(where), distinct=is_distinct)
