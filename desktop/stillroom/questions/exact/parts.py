"""Sorting what a question names into its figures, its groups and the things that it is about."""

import math
from dataclasses import dataclass, field, replace
from itertools import pairwise

from stillroom.core.query import Expression, Name, Rows, Summary, Value, call, walk
from stillroom.queries.expanding import definition_of
from stillroom.queries.kinds import is_a_measure
from stillroom.queries.links import tables_above
from stillroom.questions.exact.draft import Clause as Clause
from stillroom.questions.exact.draft import Draft, as_a_figure, tables_in
from stillroom.questions.exact.knowing import (
    adds_up,
    column_in,
    count_of,
    in_a_unit,
    is_a_date,
    is_a_number,
    is_a_quantity,
    quantity_of,
    role_of,
)
from stillroom.questions.exact.meanings import (
    THE_AMOUNT,
    THE_DATE,
    THE_ROWS,
    Bands,
    Condition,
    Figure,
    Groups,
    Mention,
    Order,
    Rank,
    Subject,
    Target,
    Unreadable,
)
from stillroom.questions.spans.lexicon import rows_of
from stillroom.questions.spans.span import Noun
from stillroom.questions.spans.tokens import root_of, words_in
from stillroom.questions.spans.vocabulary import cue, spelled_out
from stillroom.tables.things import HOLDERS

FEW_NUMBERS = 31
"""A number with more values than this is put in bins to group by."""


@dataclass
class Parts:
    figures: list[Expression] = field(default_factory=list)
    figure_clauses: list[Clause] = field(default_factory=list)
    keys: list[Expression] = field(default_factory=list)
    each_keys: list[Expression] = field(default_factory=list)
    """The keys that were named with "each" or "per"."""
    mentions: list[Clause] = field(default_factory=list)
    subjects: list[Clause] = field(default_factory=list)
    by_figures: list[Target] = field(default_factory=list)
    """What follows "by" and is no group, as in "top products by sales"."""
    about: Noun | None = None
    """The things that are counted or listed."""
    each_row: Noun | None = None
    """For "each employee", where a row is one."""
    ranked_tables: list[str] = field(default_factory=list)
    last_mention: Clause | None = None
    has_panels: bool = False
    has_bands: bool = False
    sides: list[Expression] = field(default_factory=list)
    """Two conditions whose figures are set against each other."""


def gathered(draft: Draft) -> Parts:
    found = Parts()
    figures = draft.all(Figure)
    found.mentions, found.subjects = draft.all(Mention), draft.all(Subject)
    _choose_the_table(draft, figures, found)
    draft.take(*figures, *found.mentions, *found.subjects)
    found.last_mention = found.mentions[-1] if found.mentions else None
    found.figure_clauses = figures
    found.about = next((clause.value.counted for clause in figures if clause.value.counted), None)
    _count_units(draft, found)
    _spread_summaries(draft, found)
    _take_bands(draft, found)
    for clause in draft.all(Groups):
        _take_groups(draft, found, clause)
    _group_what_is_ordered(draft, found)
    found.figures = list(dict.fromkeys(clause.value.expression for clause in found.figure_clauses))
    is_asked_twice = len({clause.value for clause in figures}) < len(figures)
    if is_asked_twice and draft.all(Condition) and draft.says("all", "overall", "everyone"):
        raise Unreadable  # Once of some rows, and once of all.
    return found


def _group_what_is_ordered(draft: Draft, found: Parts) -> None:
    """ "Customers by revenue" is the revenue of each, highest first."""
    named = [*found.subjects, *found.mentions]
    if len(found.by_figures) != 1 or len(named) != 1 or found.figure_clauses or draft.all(Rank):
        return
    target = named[0].value
    if isinstance(target, Subject) and draft.noun(target.noun).table == draft.table and not target.noun.key:
        figure_tables = tables_in(found.by_figures[0])
        if not figure_tables or figure_tables[0] == draft.table:
            return
    if isinstance(target, Mention) and is_a_quantity(target.expression, draft.catalogue):
        return
    found.keys += draft.keys_of(target)
    figure = figure_of(found.by_figures.pop(), draft)
    draft.table = next(iter(tables_in(figure)), draft.table)
    found.figure_clauses, found.subjects, found.mentions = [Clause(Figure(figure), 0, 1)], [], []


def _choose_the_table(draft: Draft, figures: list[Clause], found: Parts) -> None:
    catalogue = draft.catalogue
    of_figures = [table for clause in figures for table in tables_in(clause.value)]
    numbers = [c for c in found.mentions if is_a_quantity(c.value.expression, catalogue)]
    of_the_rest = [table for clause in (*numbers, *found.subjects) for table in tables_in(clause.value)]
    draft.choose_table(*of_figures, *of_the_rest)
    if not draft.can_reach(draft.tables_named()):
        raise Unreadable
    draft.cost += 0.45 * max(len(draft.tables_named()) - 1, 0)
    for mention in found.mentions:  # "The name and budget of departments" are the departments' own.
        owner = next((each for each in found.subjects if each.start > mention.end), None)
        link = draft.question.words(mention.end, owner.start) if owner else []
        if (
            owner
            and owner.value.noun.table
            and {"of", "for"} & set(link[-3:])
            and owner.value.noun.table not in tables_in(mention.value)
        ):
            draft.cost += 0.8
    # A value that several tables hold is likeliest of the thing that was named just before it.
    nouns = [(clause.end, clause.value.counted) for clause in figures if clause.value.counted]
    nouns += [(clause.end, clause.value.noun) for clause in found.subjects]
    for condition in draft.all(Condition):
        earlier = sorted((each for each in nouns if each[0] <= condition.start), key=lambda each: each[0])
        if earlier and earlier[-1][1].table and set(tables_in(condition.value)) - {earlier[-1][1].table}:
            draft.cost += 0.4


def _spread_summaries(draft: Draft, found: Parts) -> None:
    """ "Min, max and average price" shares one column, and "average age and pay" one summary."""
    catalogue = draft.catalogue
    for clause in list(found.mentions):
        before = [
            each
            for each in found.figure_clauses
            if draft.question.words(each.end, clause.start) in (["and"], [","], [",", "and"])
        ]
        shared = before[0].value.expression if before else None
        node = clause.value.expression
        if (
            isinstance(shared, Summary)
            and shared.function not in ("count", "distinct", "share")
            and not shared.per
            and is_a_quantity(node, catalogue)
        ):
            is_usual = shared.function == "sum" and role_of(node, catalogue) != "amount"
            found.mentions.remove(clause)
            found.figure_clauses.append(
                Clause(
                    Figure(as_a_figure(node, draft) if is_usual else replace(shared, of=node)), clause.start, clause.end
                )
            )
    apart = draft.operations("summary")
    for clause in apart:
        summary = clause.value
        using = Value(int(summary.size)) if summary.unit == "percentile" else None
        numbers = [c for c in found.mentions if is_a_quantity(c.value.expression, catalogue)]
        following = [
            c for c in found.figure_clauses if c.start >= clause.end and isinstance(c.value.expression, Summary)
        ]
        if numbers:
            _check_that_they_are_joined(draft, numbers)
            made = [Summary(summary.unit, each.value.expression, using) for each in numbers]
        elif (
            following
            and following[0].value.expression.function not in ("count", "distinct", "share")
            and _are_joined(draft, clause, following[0])
        ):
            first = following[0].value.expression
            alike = [c.value.expression for c in following if replace(c.value.expression, of=first.of) == first]
            made = [replace(each, function=summary.unit, using=using) for each in alike]
        else:
            continue
        if summary.unit == "sum" and any(role_of(each.of or each, catalogue) != "amount" for each in made):
            raise Unreadable
        found.figure_clauses += [Clause(Figure(each), clause.start, clause.end) for each in made]
        draft.take(clause)
    if len(draft.operations("summary")) < len(apart):
        found.mentions = [c for c in found.mentions if not is_a_quantity(c.value.expression, catalogue)]
    _summarise_what_is_left(draft, found)
    found.figure_clauses.sort(key=lambda clause: clause.start)


def _are_joined(draft: Draft, first: Clause, second: Clause) -> bool:
    return bool({",", "and", "/"} & set(draft.question.words(first.end, second.start)))


def _summarise_what_is_left(draft: Draft, found: Parts) -> None:
    """A summary with no column of its own: "in total" of a count, or the average of what something sold for."""
    for clause in draft.operations("summary"):
        summary = clause.value.unit
        figures = [each.value.expression for each in found.figure_clauses]
        is_said_twice = any(getattr(figure, "function", "") == summary for figure in figures)
        if is_said_twice or (summary == "sum" and figures and all(adds_up(each, draft.catalogue) for each in figures)):
            draft.take(clause)
        elif not figures and summary in ("sum", "avg", "median") and speaks_of_money(draft):
            draft.take(clause)
            draft.takes("how_much")
            found.figure_clauses.append(Clause(Figure(Summary(summary, THE_AMOUNT)), clause.start, clause.end))
    has_no_figure = not found.figure_clauses and not any(
        is_a_quantity(c.value.expression, draft.catalogue) for c in found.mentions
    )
    for clause in draft.operations("how_much"):
        if has_no_figure and not draft.all(Rank) and speaks_of_money(draft):
            found.figure_clauses.append(Clause(Figure(as_a_figure(THE_AMOUNT, draft)), clause.start, clause.end))
        draft.take(clause)
    for clause in draft.operations("unit"):
        _convert(draft, found, clause)
    if weight := draft.takes("weighted"):
        _weigh(found, weight.operand)


def speaks_of_money(draft: Draft) -> bool:
    """ "How much did we sell" is of the main amount, if that is money."""
    table = draft.catalogue.table(draft.facts_table())
    amount = table.column(table.main_amount) or table.measure(table.main_amount)
    verbs = cue("money")
    others = [
        each for each in table.columns if each is not amount and each.role == "amount" and each.format.style == "money"
    ]
    said = {root_of(word) for word in draft.words()}
    names_another = any(root_of(word) in said for each in others for word in words_in(each.name)[:1])
    return amount is not None and amount.format.style == "money" and not names_another and draft.says(*verbs)


def _weigh(found: Parts, weight: Expression | None) -> None:
    averages = [c for c in found.figure_clauses if getattr(c.value.expression, "function", "") == "avg"]
    if len(averages) != 1 or weight is None or averages[0].value.expression.per:
        raise Unreadable
    value = averages[0].value.expression.of
    averages[0].value = Figure(
        call("/", Summary("sum", call("*", value, weight)), Summary("sum", weight, only=call("present", value)))
    )


def _take_bands(draft: Draft, found: Parts) -> None:
    for clause in draft.all(Bands):
        bands = clause.value
        of = bands.of
        if of is None:
            named = [
                c for c in found.mentions if is_a_number(c.value.expression, draft.catalogue) and c.end <= clause.start
            ]
            if not named:
                raise Unreadable
            of = named[-1].value.expression
            found.mentions.remove(named[-1])
        found.keys.append(call("bands", of, *bands.edges))
        found.has_bands = True
        draft.take(clause)


def _take_groups(draft: Draft, found: Parts, clause: Clause) -> None:
    groups = clause.value
    draft.take(clause)
    if groups.word == "every" and _is_a_word_of_the_figure(draft, found, clause):
        return
    ranks_without_a_figure = [c for c in draft.all(Rank) if not _has_its_figure(c.value, draft)]
    ranks_without_a_figure += [c for c in draft.all(Order) if c.value.target is None and not found.figure_clauses]
    for target in groups.targets:
        is_numeric = isinstance(target, Mention) and is_a_quantity(target.expression, draft.catalogue)
        is_counted = isinstance(target, Subject) and draft.is_plural(clause) and bool(ranks_without_a_figure)
        has_a_figure = bool(found.figure_clauses) or any(
            is_a_quantity(c.value.expression, draft.catalogue) for c in found.mentions
        )
        is_ranked_by = bool(ranks_without_a_figure) or not (has_a_figure or _is_few(target, draft))
        if groups.word == "by" and (
            isinstance(target, Figure)
            or is_counted
            or (is_numeric and is_ranked_by and not (found.subjects and not draft.all(Rank) and _are_rows(found)))
        ):
            found.by_figures.append(target)
            continue
        if (
            isinstance(target, Subject)
            and groups.word == "per"
            and draft.noun(target.noun).table == draft.table
            and not target.noun.key
        ):
            if not found.figure_clauses or any(
                getattr(c.value.expression, "function", "") not in ("avg", "median") for c in found.figure_clauses
            ):
                raise Unreadable
            continue  # An average is of rows already.
        if target == Subject(THE_ROWS) and found.figure_clauses:
            raise Unreadable
        keys = draft.keys_of(target)
        if is_numeric and not _is_few(target, draft) and not draft.operations("point", "relationship", "correlation"):
            keys = [_in_bins(keys[0], draft)]
        if isinstance(target, Subject) and not target.noun.key and groups.word == "each":
            found.each_row = draft.noun(target.noun)
        found.keys += [key for key in keys if key not in found.keys]
        found.each_keys += keys if groups.word in ("each", "per") else []
        found.has_panels |= groups.word == "panel"


def _are_rows(found: Parts) -> bool:
    return all(not clause.value.noun.key for clause in found.subjects) and not found.mentions


def _has_its_figure(rank: Rank, draft: Draft) -> bool:
    if rank.by and not (isinstance(rank.by, Mention) and not getattr(rank.by.expression, "table", "x")):
        return True
    return isinstance(rank.target, Figure) or (
        isinstance(rank.target, Mention) and is_a_quantity(rank.target.expression, draft.catalogue)
    )


def _is_few(target: Target, draft: Draft) -> bool:
    column = column_in(target.expression, draft.catalogue) if isinstance(target, Mention) else None
    return column is not None and (column.distinct or FEW_NUMBERS + 1) <= FEW_NUMBERS


def _in_bins(node: Expression, draft: Draft) -> Expression:
    """Each value has its own group, unless the answer is to be drawn."""
    column = column_in(node, draft.catalogue)
    if column and column.type == "integer" and (column.distinct or math.inf) <= 100:
        return node
    raise Unreadable


def make_figures(draft: Draft, found: Parts) -> None:
    """Beside groups or other figures, a number that is named stands for its usual figure, and a label for a group."""
    catalogue = draft.catalogue
    placed = [(clause.start, clause.value.expression) for clause in found.figure_clauses]
    labels = []
    for clause in found.mentions:
        node = clause.value.expression
        if is_a_quantity(node, catalogue):
            placed.append((clause.start, as_a_figure(node, draft)))
        elif node not in found.keys:
            labels.append(clause)
    numbers = [clause for clause in found.mentions if is_a_quantity(clause.value.expression, catalogue)]
    _check_that_they_are_joined(draft, [*found.figure_clauses, *numbers])
    found.mentions = []
    found.figures = list(dict.fromkeys(figure for _, figure in sorted(placed, key=lambda pair: pair[0])))
    found.figures += [figure_of(target, draft) for target in found.by_figures]
    found.by_figures = []
    for clause in labels:
        is_a_flag = role_of(clause.value.expression, catalogue) == "flag" and bool(found.keys)
        if not (
            _may_be_a_group(draft, clause)
            if found.figures or found.subjects or is_a_flag
            else is_asked_for(draft, clause)
        ):
            raise Unreadable
        found.keys += [key for key in draft.keys_of(clause.value) if key not in found.keys]
        draft.cost += 0.3
    if not found.figures:
        subject = found.subjects.pop(0) if found.subjects else None
        if subject is None and not (labels or draft.operations("distribution", "share", "of_total", "versus", "bar")):
            raise Unreadable
        found.about = subject.value.noun if subject else THE_ROWS
        found.figures = [count_of(found.about)]
    draft.takes("distribution", "histogram")
    _take_names(draft, found)


def _may_be_a_group(draft: Draft, clause: Clause) -> bool:
    """A label that is named beside a figure groups it, if it is asked for and not just spoken of."""
    node = clause.value.expression
    role = role_of(node, draft.catalogue)
    if role == "flag" and not draft.operations("distribution", "versus"):
        return False
    if (role == "period" or is_a_date(node, draft.catalogue)) and not draft.says("which", "what", "chart", "plot"):
        return False
    return is_asked_for(draft, clause)


def is_asked_for(draft: Draft, clause: Clause) -> bool:
    """By the word before it, and its not being a verb."""
    node = clause.value.expression
    if draft.words(clause)[-1].endswith("ed") and not getattr(node, "name", "").lower().endswith("ed"):
        return False
    before = [word for word in draft.question.words(0, clause.start) if word not in cue("articles")]
    if before[-1:] == ["of"]:
        return len(before) == 1 or before[-2] in cue("wholes")
    return not before or before[-1] in cue("joining") | cue("leading")


def _take_names(draft: Draft, found: Parts) -> None:
    """ "With their names" asks for nothing more where the groups are named already."""
    if any(role_of(key, draft.catalogue) in ("name", "category") for key in found.keys):
        draft.takes("label")
    if any(getattr(figure, "function", "") in ("distinct", "count") for figure in found.figures):
        draft.takes("distinct")


def figure_of(target: Target, draft: Draft) -> Expression:
    if isinstance(target, Figure):
        return target.expression
    if isinstance(target, Subject):
        return count_of(target.noun)
    node = target.expression
    is_a_stand_in = isinstance(node, Name) and not node.table and node != THE_DATE
    if is_a_stand_in or is_a_quantity(node, draft.catalogue):
        return as_a_figure(node, draft)
    if role_of(node, draft.catalogue) == "flag":
        return Summary("count", Rows(getattr(node, "table", "")), only=node)
    return Summary("distinct", node)


def naming_columns(draft: Draft, noun: Noun | None, wanted: bool) -> list[Expression]:
    """What says which thing each row of the result is: what was asked for by "name" and "id", or else its label."""
    asks_a_name, asks_an_id = bool(draft.operations("label")), bool(draft.operations("identifier"))
    if noun is None:
        if not (asks_a_name or asks_an_id):
            return []
        noun = rows_of(draft.catalogue.table(draft.table))
    found: list[Expression] = []
    if draft.takes("label"):
        if not noun.label or role_of(noun.columns[0], draft.catalogue) == "identifier":
            raise Unreadable
        found.append(noun.columns[0])
    if draft.takes("identifier"):
        found.append(draft.key_of(noun))
    if found or not wanted or not noun.columns:
        return found
    return draft.keys_of(Subject(noun))


def the_people(draft: Draft) -> Noun:
    """Whom "who" asks for: the one kind of person that the tables know, or the table's own rows."""
    people = {
        rows_of(table) if thing.name == table.row else Noun(table.name, thing.key, thing.label)
        for table in draft.catalogue.tables
        for thing in table.things
        if root_of(thing.name.split()[-1]) in map(root_of, HOLDERS) and len(draft.catalogue.tables) == 1
    }
    if len(people) == 1:
        return people.pop()
    rows = rows_of(draft.catalogue.table(draft.table))
    if people or not rows.label or role_of(rows.columns[0], draft.catalogue) != "name":
        raise Unreadable
    return rows


def tables_that_see(draft: Draft, node: Expression) -> list[str]:
    """The tables of which each row has one value of this."""
    needed = set(tables_in(node))
    return [table.name for table in draft.catalogue.tables if needed <= set(tables_above(draft.catalogue, table.name))]


def _check_that_they_are_joined(draft: Draft, figures: list[Clause]) -> None:
    """Two figures are both asked for only if a word joins them. "How many houses have a pool" asks for one."""
    for first, second in pairwise(sorted(figures, key=lambda clause: clause.start)):
        between = set(draft.question.words(first.end, second.start))
        has_an_article = between & {"with"} and between & {"a", "an"}
        is_joined = not between.isdisjoint(cue("joining")) and not has_an_article
        if first.start != second.start and first.value != second.value and not is_joined:
            raise Unreadable


def _is_a_word_of_the_figure(draft: Draft, found: Parts, clause: Clause) -> bool:
    """An "annual payroll" is a total of annual salaries, and not one for each year."""
    catalogue = draft.catalogue
    following = [each for each in (*found.figure_clauses, *found.mentions) if each.start == clause.end]
    names = [
        node for each in following for node in walk(each.value.expression) if isinstance(node, Name) and node.table
    ]
    formulas = tuple(definition_of(name, catalogue) for name in names if is_a_measure(name, catalogue))
    names += [node for node in walk(formulas) if isinstance(node, Name)]
    return any(draft.words(clause)[0] in spelled_out(name.name) for name in names)


def _count_units(draft: Draft, found: Parts) -> None:
    """ "How many kettles did we sell" are units, where a row may be for several."""
    counts = [clause for clause in found.figure_clauses if clause.value.counted == THE_ROWS]
    quantity = quantity_of(draft.catalogue.table(draft.facts_table()))
    is_of_a_kind = any(each.owner in counts or each.start == counts[0].end for each in draft.all(Condition) if counts)
    if (
        not is_of_a_kind
        or not quantity
        or not draft.says(*cue("selling"))
        or draft.says("times", "often", "rows", "lines")
    ):
        return
    counts[0].value = Figure(Summary("sum", quantity))
    draft.table = quantity.table
    found.about = None


def _convert(draft: Draft, found: Parts, clause: Clause) -> None:
    """ "…, in hours", said apart from the figure that it is for."""
    if len(found.figure_clauses) != 1:
        return
    figure = found.figure_clauses[0].value.expression
    if not isinstance(figure, Summary) or not figure.of or figure.per:
        return
    if converted := in_a_unit(figure.of, clause.value.unit, draft.catalogue):
        found.figure_clauses[0].value = Figure(replace(figure, of=converted))
        draft.take(clause)
