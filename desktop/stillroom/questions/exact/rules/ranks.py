"""Rules for rankings and orders."""

from dataclasses import replace
from typing import Any

from stillroom.core.query import Name, Summary
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import (
    count_of,
    flag_test,
    named_with,
    names_a_doer,
    usual_figure,
)
from stillroom.questions.exact.meanings import (
    THE_AMOUNT,
    THE_DATE,
    THE_ROWS,
    THE_TRAFFIC,
    Figure,
    Mention,
    Operation,
    Order,
    Rank,
    Subject,
    Target,
)
from stillroom.questions.spans.lexicon import rows_of
from stillroom.questions.spans.span import Flag, Number
from stillroom.questions.spans.tokens import words_in
from stillroom.questions.spans.vocabulary import Superlative, cue


@rule("Extreme", "highest|lowest")
def _extreme(match: Match) -> Rank | None:
    if match.before() == ["at"] and match.words(0) in (["least"], ["most"]):
        return None
    return Rank(match.parts[0].kind == "highest")


@rule("Extreme", "best|worst")
def _judgement(match: Match) -> Rank:
    return Rank(match.parts[0].kind == "best", is_a_judgement=True)


@rule("Extreme", "commonest|rarest")
def _commonest(match: Match) -> Rank:
    return Rank(match.parts[0].kind == "commonest", by=Figure(count_of(THE_ROWS), THE_ROWS))


@rule("Extreme", "busiest|quietest")
def _busiest(match: Match) -> Rank:
    return Rank(match.parts[0].kind == "busiest", by=Mention(THE_TRAFFIC))


@rule("Extreme", "first|latest", cost=0.5)
def _by_time(match: Match) -> Rank:
    return Rank(match.parts[0].kind == "latest", by=Mention(THE_DATE))


@rule("Extreme", "most_senior")
def _most_senior(match: Match) -> Rank | None:
    """With no column of tenure, the one who joined first."""
    dates = [words_in(table.main_date) for table in match.catalogue.tables]
    has_joined = any(not cue("beginnings").isdisjoint(words) for words in dates)
    return Rank(False, by=Mention(THE_DATE)) if has_joined and not named_with(("tenure",), match.catalogue) else None


def _superlative(place: int) -> Any:
    def action(match: Match, superlative: Superlative) -> Rank | None:
        found = named_with(superlative.of, match.catalogue)
        return Rank(superlative.highest, by=found[place]) if place < len(found) else None

    return action


for _place in range(3):  # One reading for each column that it could be of.
    rule("Extreme", "SUPERLATIVE")(_superlative(_place))


@rule("Extreme", "'top'|'bottom' ~NUMBER? ~Extreme")
def _doubled(match: Match, count: Number | None, rank: Rank) -> Rank | None:
    """ "Top 3 cheapest"."""
    if rank.count or (count and not count.is_a_count) or (match.words(0) == ["bottom"] and rank.highest):
        return None
    return replace(rank, count=int(count.value) if count else None)


@rule("Extreme", "Extreme ~NUMBER")
def _count_after(match: Match, rank: Rank, count: Number) -> Rank | None:
    is_a_year = 1800 < count.value < 2101
    return replace(rank, count=int(count.value)) if count.is_a_count and not rank.count and not is_a_year else None


@rule("Extreme", "NUMBER ~Extreme")
def _count_before(match: Match, count: Number, rank: Rank) -> Rank | None:
    return _count_after(match, rank, count)


@rule("Extreme", "ORDINAL ~Extreme")
def _nth(match: Match, nth: int, rank: Rank) -> Rank | None:
    return replace(rank, count=1, skip=nth - 1) if nth > 1 and not rank.count else None


@rule("Rank", "Extreme", cost=0.3)
def _rank_alone(match: Match, rank: Rank) -> Rank:
    return rank


@rule("Rank", "Extreme 'single'? Target")
def _rank_of(match: Match, rank: Rank, target: Target) -> Rank | None:
    gap = set(match.gap(len(match.parts) - 1))
    if not gap <= {
        "of",
        "the",
        "in",
        "on",
        "value",
        "values",
        "amount",
        "overall",
        "selling",
        "performing",
        "our",
        "for",
        "recorded",
    }:
        return None
    return replace(rank, target=target)


@rule("Operation", "NUMBER", cost=0.2)
def _so_many(match: Match, count: Number) -> Operation | None:
    """ "Which 3 states have the most…" """
    following = [span for span in match.question.spans if span.start == match.parts[0].end]
    is_before_a_name = any(span.kind in ("NOUN", "COLUMN", "UNIT") for span in following)
    if match.before(2) in (["of", "the"], ["of", "those"], ["of", "these"]):
        return None  # "The commonest of the 3" is one.
    return Operation("how_many", count.value) if count.is_a_count and count.value <= 1000 and is_before_a_name else None


@rule("Rank", "Extreme ~'money'", cost=0.3)
def _most_money(match: Match, rank: Rank) -> Rank:
    return replace(rank, target=Mention(THE_AMOUNT))


@rule("Rank", "ORDINAL ~'in'|'by'|'on'|'for' Target", cost=0.2)
def _placed(match: Match, nth: int, target: Target) -> Rank | None:
    """ "Second in sales"."""
    return Rank(count=1, skip=nth - 1, by=target) if nth > 1 and usual_figure(target, match.catalogue) else None


@rule("Direction", "descending|ascending|alphabetical")
def _direction(match: Match) -> Order:
    kind = match.parts[0].kind
    return Order(kind == "descending", is_alphabetical=kind == "alphabetical")


@rule("Direction", "descending|ascending ~alphabetical", "'reverse'|'reversed' ~alphabetical", cost=-0.1)
def _alphabetical_direction(match: Match) -> Order:
    return Order(match.parts[0].kind != "ascending", is_alphabetical=True)


@rule("Direction", "Extreme ~'first'")
def _extreme_first(match: Match, rank: Rank) -> Order | None:
    return Order(rank.highest) if match.before() in ([","], ["-"], ["("]) and not rank.is_a_judgement else None


@rule("Order", "sort? from? Direction")
def _in_an_order(match: Match, order: Order) -> Order:
    return order


@rule("Order", "sort", cost=0.2)
def _sorted(match: Match) -> Order:
    return Order(True if match.words(0)[0].startswith("rank") else None)


@rule("Order", "sort by? Target ','? from? Direction?")
def _sorted_by(match: Match, target: Target, order: Order | None) -> Order | None:
    if match.words(0)[-1] not in ("by", "of") and match.parts[1].kind != "by":
        return None
    return replace(order or Order(True if match.words(0)[0].startswith("rank") else None), target=target)


@rule("Order", "sort? Direction by|'of' Target")
def _in_order_of(match: Match, order: Order, target: Target) -> Order:
    return replace(order, target=target)


@rule("Order", "by Target Direction", cost=0.6)
def _by_in_an_order(match: Match, target: Target, order: Order) -> Order | None:
    return (
        replace(order, target=target)
        if not isinstance(target, Subject) and usual_figure(target, match.catalogue)
        else None
    )


@rule("Rank", "Extreme ~FLAG", cost=0.5)
def _by_a_rate(match: Match, rank: Rank, flag: Flag) -> Rank | None:
    """ "The highest churn" is a rate, where "the most leavers" are a count."""
    is_a_rate = match.words(0)[0] in ("highest", "lowest", "worst") and not match.words(1)[-1].endswith(("s", "ed"))
    return replace(rank, by=Figure(Summary("share", flag_test(flag)))) if is_a_rate and not rank.by else None


@rule("Rank", "Extreme ~COLUMN", cost=0.2)
def _greatest_doer(match: Match, rank: Rank, column: Name) -> Rank | None:
    """ "The biggest spenders", where each row is one of them."""
    match.confirms = True
    if (
        rank.by
        or match.catalogue.table(column.table).main_date
        or not names_a_doer(match.words(1), column, match.catalogue)
    ):
        return None
    return replace(rank, by=Mention(column), target=Subject(rows_of(match.catalogue.table(column.table))))


@rule("Rank", "Extreme ~earners")
def _greatest_earner(match: Match, rank: Rank) -> Rank | None:
    pay = named_with(("salary", "pay", "wage", "income", "earnings"), match.catalogue)
    column = pay[0].expression if len(pay) == 1 and isinstance(pay[0], Mention) else None
    if rank.by or not isinstance(column, Name):
        return None
    return replace(rank, by=pay[0], target=Subject(rows_of(match.catalogue.table(column.table))))
