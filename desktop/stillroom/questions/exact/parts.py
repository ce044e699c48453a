"""The parts of a question, and the figures and columns that they stand for."""

from dataclasses import dataclass, field
from itertools import pairwise

from stillroom.core.query import Expression, Name, Rows, Summary
from stillroom.queries.inferring.vocabulary import kind
from stillroom.queries.links import tables_above
from stillroom.questions.exact.draft import Clause as Clause
from stillroom.questions.exact.draft import Draft, as_a_figure, tables_in
from stillroom.questions.exact.knowing import (
    column_in,
    count_of,
    is_a_date,
    is_a_quantity,
    names_people,
    role_of,
)
from stillroom.questions.exact.meanings import (
    THE_DATE,
    THE_ROWS,
    Figure,
    Mention,
    Subject,
    Target,
    Unreadable,
)
from stillroom.questions.spans.lexicon import rows_of
from stillroom.questions.spans.span import Noun
from stillroom.questions.spans.tokens import root_of, words_in
from stillroom.questions.spans.vocabulary import cue, spelled_out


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
    if amount is None or amount.format.style != "money" or names_another:
        return False
    is_the_whole = not {"revenue", "amount", "total"}.isdisjoint([*spelled_out(amount.name), *amount.words])
    return (is_the_whole or not others) and draft.says(*verbs)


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
    check_that_they_are_joined(draft, [*found.figure_clauses, *numbers])
    if any(draft.question.words(0, clause.start)[-1:] in (["a"], ["an"], ["any"]) for clause in numbers):
        raise Unreadable  # "With a discount" asks for no total.
    said = {tuple(draft.words(clause)) for clause in numbers}
    if len({clause.value for clause in numbers}) < len(said) and found.keys:
        raise Unreadable  # Two words for one column ask for two figures, so one of them means something else.
    found.mentions = []
    found.figures = list(dict.fromkeys(figure for _, figure in sorted(placed, key=lambda pair: pair[0])))
    found.figures += [figure_of(target, draft) for target in found.by_figures]
    found.by_figures = []
    for clause in labels:
        is_spoken_of = role_of(clause.value.expression, catalogue) in ("flag", "date") and bool(found.keys)
        if not (
            _may_be_a_group(draft, clause)
            if found.figures or found.subjects or is_spoken_of
            else is_asked_for(draft, clause)
        ):
            raise Unreadable
        found.keys += [key for key in draft.keys_of(clause.value) if key not in found.keys]
        draft.cost += 0.3
    if not found.figures:
        subject = found.subjects.pop(0) if found.subjects else None
        is_a_split = draft.says("split", "breakdown", "mix")
        if subject is None and not (
            is_a_split or labels or draft.operations("distribution", "share", "of_total", "versus", "bar")
        ):
            raise Unreadable
        if subject is None and draft.says(*cue("of_money")):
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
    column = column_in(node, draft.catalogue)
    is_cut_short = column is not None and len(draft.words(clause)) < len(words_in(column.name))
    is_called_so = draft.says("date", "dates", "time", "times") and draft.question.words(0, clause.start)[-1:] != ["to"]
    if column and column.role == "date" and is_cut_short and not is_called_so:
        return False  # The "work" is not the work date.
    before = [word for word in draft.question.words(0, clause.start) if word not in cue("articles")]
    if before[-1:] == ["of"]:
        return len(before) == 1 or before[-2] in cue("wholes")
    return not before or before[-1] in cue("joining") | cue("leading")


def _take_names(draft: Draft, found: Parts) -> None:
    take_the_label(draft, found.keys)
    counts_bare_rows = found.about == THE_ROWS and draft.says("values")  # Nothing says whose values they are.
    if not counts_bare_rows and any(
        getattr(figure, "function", "") in ("distinct", "count") for figure in found.figures
    ):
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


def the_people(draft: Draft) -> Target:
    """Whom "who" asks for: the one kind of person that the table knows, or its own rows."""
    table = draft.catalogue.table(draft.table)
    rows = rows_of(table)
    named = [column.name for column in table.columns if names_people(column)]
    if not named and table.row in kind("people") and rows.label:
        return Subject(rows)
    if rows.label in named or (not named and rows.label and role_of(rows.columns[0], draft.catalogue) == "name"):
        return Subject(rows)
    parents = [draft.catalogue.table(link.parent) for link in draft.catalogue.links if link.child == table.name]
    people = [each for each in parents if each.row in kind("people") | cue("doers")]
    if not named and len(people) == 1:
        return Subject(rows_of(people[0]))
    if len(named) != 1:
        raise Unreadable
    things = [thing for thing in table.things if named[0] in (thing.key, thing.label)]
    return Subject(Noun(table.name, things[0].key, things[0].label)) if things else Mention(Name(named[0], table.name))


def tables_that_see(draft: Draft, node: Expression) -> list[str]:
    """The tables of which each row has one value of this."""
    needed = set(tables_in(node))
    return [table.name for table in draft.catalogue.tables if needed <= set(tables_above(draft.catalogue, table.name))]


def check_that_they_are_joined(draft: Draft, figures: list[Clause]) -> None:
    """Two figures are both asked for only if a word joins them. "How many houses have a pool" asks for one."""
    for first, second in pairwise(sorted(figures, key=lambda clause: clause.start)):
        between = set(draft.question.words(first.end, second.start))
        has_an_article = between & {"with"} and between & {"a", "an"}
        is_joined = not between.isdisjoint(cue("joining")) and not has_an_article
        if first.start != second.start and first.value != second.value and not is_joined:
            raise Unreadable


def take_the_label(draft: Draft, keys: list[Expression]) -> None:
    """ "With their names" asks for nothing more where the groups are named already. "Name and address" does."""
    roles = [role_of(key, draft.catalogue) for key in keys]
    is_one_of_several = any(
        draft.question.words(each.end, each.end + 1) in (["and"], [","]) for each in draft.operations("label")
    )
    if "name" in roles or ("category" in roles and not is_one_of_several):
        draft.takes("label")
