"""Sentences that set rows against each other: rankings, groups and series."""

from stillroom.core.query import Expression, Name, Window
from stillroom.core.wording import capitalised, listed
from stillroom.queries.kinds import column_of
from stillroom.queries.notes import incomplete_periods
from stillroom.queries.phrases import plural
from stillroom.queries.running import SPARE
from stillroom.queries.telling import Row, Telling, are_level, how_many, is_a_number, is_a_time

MOST_NAMED = 5
MOST_TIED = 3
FEW_GROUPS = 4
LABEL_ROLES = ("name", "identifier", "text", "date")
CUMULATIVE = ("running", "year_to_date")
CHANGES = ("growth", "change", "year_growth", "year_change")


class _Compared:
    """Rows by their labels, each with one figure."""

    def __init__(self, telling: Telling, figure: Expression, labels: list[int]) -> None:
        self.telling = telling
        self.figure = figure
        self.place = telling.result.shown.index(figure)
        self.labels = labels

    def label(self, row: Row) -> str:
        return self.telling.label(row, self.labels)

    def value(self, row: Row) -> str:
        return self.telling.cell(row, self.place)

    def names(self, rows: list[Row], most: int = MOST_TIED) -> str:
        return listed(map(self.label, rows), most if len(rows) > most + 1 else len(rows))

    def with_values(self, rows: list[Row], most: int = MOST_NAMED) -> str:
        if not self.labels:
            return listed(map(self.value, rows), most)
        return listed((f"{self.label(row)} ({self.value(row)})" for row in rows), most)

    def level_with(self, row: Row, rows: list[Row]) -> list[Row]:
        return [other for other in rows if are_level(other[self.place], row[self.place])]

    def sentence(self, text: str, row: Row) -> str:
        """A value keeps its own spelling at the start of a sentence, as "iPhone" does."""
        first = self.labels[0]
        is_a_bare_value = self.telling.label(row, [first]) == row[first]
        return text if is_a_bare_value else capitalised(text)


# Rankings.


def told_ranking(telling: Telling) -> str:
    query, shown = telling.query, telling.result.shown
    ranking = query.ranking
    assert ranking
    figure = ranking.by or query.items[0].expression
    if figure not in shown:
        return f"The table has the {'top' if ranking.highest else 'bottom'} {ranking.count} by {telling.name(figure)}."
    ranked = _Compared(telling, figure, _label_places(telling, figure))
    rows = telling.rows
    if query.sort and query.limit:
        return f"The table has the first {len(rows):,} of the ranking by {telling.name(figure)}{telling.scope}."
    if ranking.per:
        return _ranking_in_each(ranked)
    if query.sort and all(is_a_number(row[ranked.place]) for row in rows):
        rows = sorted(rows, key=lambda row: row[ranked.place], reverse=ranking.highest)
    if ranking.count == 1 and not ranking.skip:
        return _winner(ranked, rows[0])
    among = f"{telling.scope}{telling.kept.replace(' whose', ' among those whose', 1)}"
    by = f"by {telling.name(figure)}{among}"
    last = ranking.skip + telling.result.count
    if ranking.skip:
        places = f"number {last}" if len(rows) == 1 else f"numbers {ranking.skip + 1} to {last}"
        opening = f"{places} {by}{'' if ranking.highest else ', from the bottom,'}"
    else:
        some = how_many(last, _ranked_noun(telling, ranked.labels)).removeprefix("1 ")
        opening = f"the {'top' if ranking.highest else 'bottom'} {some} {by}"
    text = f"{opening} {telling.be(len(rows) > 1)} {ranked.with_values(rows)}."
    return capitalised(text + (_tie_at_the_cut(ranked) or _tie_among(ranked, rows)))


def _label_places(telling: Telling, figure: Expression) -> list[int]:
    """The columns that a ranked row is called by. A wide list goes by a name or an identifier."""
    query, shown = telling.query, telling.result.shown
    assert query.ranking
    keys = [node for node in (shown if query.kind == "list" else query.by) if node not in (figure, *query.ranking.per)]
    if query.kind == "list" and len(keys) > 2:
        roles = {node: column.role for node in keys if (column := column_of(node, telling.catalogue))}
        keys = [node for role in LABEL_ROLES for node in keys if roles.get(node) == role][:1]
    return [shown.index(key) for key in keys]


def _ranked_noun(telling: Telling, labels: list[int]) -> str:
    if telling.query.kind == "list" or not labels:
        return telling.row_noun
    return telling.prose.group(tuple(telling.result.shown[place] for place in labels))


def _winner(ranked: _Compared, row: Row) -> str:
    telling, tied = ranked.telling, ranked.telling.result.tied
    assert telling.query.ranking
    best = telling.extreme(ranked.figure, telling.query.ranking.highest)
    best += telling.scope + telling.kept.replace(" whose", " among those whose", 1)
    if not ranked.labels:
        shared = f", which more than one {telling.row_noun} has" if tied else ""
        return capitalised(f"{best} {telling.be(False)} {ranked.value(row)}{shared}.")
    if not tied:
        return ranked.sentence(f"{ranked.label(row)} {telling.has} {best}: {ranked.value(row)}.", row)
    return ranked.sentence(f"{_some_of(ranked, [row, *tied], tied)} tie for {best}, at {ranked.value(row)} each.", row)


def _some_of(ranked: _Compared, rows: list[Row], tied: list[Row]) -> str:
    """Only a few rows past the cut were looked at, so a long tie has no count."""
    if len(tied) >= SPARE or len(rows) > MOST_NAMED:
        return f"{', '.join(map(ranked.label, rows[:MOST_TIED]))} and others"
    return ranked.names(rows, MOST_NAMED)


def _tie_among(ranked: _Compared, rows: list[Row]) -> str:
    """The first tie that one of the named rows is in."""
    for row in rows[:MOST_NAMED] if ranked.labels else ():
        if len(level := ranked.level_with(row, rows)) > 1:
            return f" There is a tie between {ranked.names(level)}."
    return ""


def _tie_at_the_cut(ranked: _Compared) -> str:
    if not (tied := ranked.telling.result.tied):
        return ""
    values = listed(dict.fromkeys(map(ranked.value, tied)))
    if not ranked.labels:
        return f" There is a tie at {values}, and not all of it is shown."
    return f" There is a tie at {values} with {_some_of(ranked, tied, tied)}, which the cut leaves out."


def _ranking_in_each(ranked: _Compared) -> str:
    telling = ranked.telling
    ranking = telling.query.ranking
    assert ranking
    places = [telling.result.shown.index(key) for key in ranking.per]
    groups: dict[tuple[object, ...], list[Row]] = {}
    for row in telling.rows:
        groups.setdefault(tuple(row[place] for place in places), []).append(row)
    some = how_many(ranking.count, _ranked_noun(telling, ranked.labels)).removeprefix("1 ")
    skipped = f" after the first {ranking.skip}" if ranking.skip else ""
    text = (
        f"The {'top' if ranking.highest else 'bottom'} {some}{skipped} by {telling.name(ranked.figure)} "
        f"for each {telling.prose.group(ranking.per)}{telling.scope}"
    )
    if len(telling.rows) <= 2 * FEW_GROUPS:
        parts = [f"{ranked.with_values(rows)} for {telling.label(rows[0], places)}" for rows in groups.values()]
        text += f": {'; '.join(parts)}."
    else:
        text += f" {'is' if ranking.count == 1 else 'are'} in the table."
    if tied := dict.fromkeys(telling.label(row, places) for row in telling.result.tied):
        text += f" There is a tie for {listed(tied)}, and not all of it is shown."
    return text


# Groups.


def told_groups(telling: Telling) -> str:
    query, result = telling.query, telling.result
    keys = list(range(len(query.by)))
    figures = result.shown[len(keys) :]
    is_whole = result.count == len(result.rows) and query.limit != result.count
    if not figures or query.having or not is_whole:
        return _groups_kept(telling)
    compared = _Compared(telling, figures[0], keys)
    rows = [row for row in telling.rows if is_a_number(row[compared.place])]
    if len(telling.rows) == 1 and telling.rows[0][compared.place] is not None:
        row = telling.rows[0]
        subject, is_plural = telling.subject(figures[0])
        only = f"{compared.label(row)}, the only {telling.prose.group(query.by)}{telling.scope}"
        return capitalised(f"{subject} {telling.be(is_plural)} {compared.value(row)} for {only}.")
    is_cumulative = isinstance(figures[0], Window) and figures[0].function in CUMULATIVE
    is_a_series = len(keys) == 1 and is_a_time(query.by[0], telling.catalogue)
    blanks = [row for row in rows if None in row[: len(keys)]]
    rows = [row for row in rows if None not in row[: len(keys)]]
    if not rows or (is_cumulative and not is_a_series):
        names = listed(telling.subject(figure)[0] for figure in figures)
        return f"The table has {names} for {how_many(result.count, telling.prose.group(query.by))}{telling.scope}."
    aside = _blanks(compared, blanks)
    if len(rows) > 1 and not is_cumulative and len(compared.level_with(rows[0], rows)) == len(rows):
        every = f"all {len(rows):,} {telling.prose.groups(query.by)}" if len(rows) > 2 else compared.names(rows)
        subject, is_plural = telling.subject(figures[0])
        figure = f"{subject} {telling.be(is_plural)} {compared.value(rows[0])}"
        return f"It is a tie: {figure} for {every}{telling.scope}.{aside}"
    if is_a_series:
        return _series(compared, sorted(rows, key=lambda row: row[0]))
    return _highest_and_lowest(compared, sorted(rows, key=lambda row: -row[compared.place])) + aside


def _blanks(compared: _Compared, rows: list[Row]) -> str:
    """A group without a name is not called the highest or the lowest, but it is not passed over."""
    if not rows:
        return ""
    if len(compared.labels) > 1:
        return " Groups with a blank are in the table too."
    key = compared.telling.prose.of(compared.telling.query.by[0])
    return f" For those with no {key}, it is {compared.value(rows[0])}."


def _groups_kept(telling: Telling) -> str:
    """Not all groups are in the result, so none is called the highest."""
    query, result = telling.query, telling.result
    keys = list(range(len(query.by)))
    some = how_many(result.count, telling.prose.group(query.by))
    if len(keys) == 1 and any(row[0] is None for row in telling.rows):
        some += ", counting the blank as one,"
    if query.limit == result.count:
        orders = [f"{telling.name(each.expression)}{' from the highest' * each.descending}" for each in query.sort]
        order = f", by {listed(orders)}," if orders else ""
        text = (
            f"The first {some.removeprefix('1 ')}{telling.kept}{telling.scope}{order} {telling.be(result.count > 1)} "
        )
    else:
        text = f"There {telling.be(result.count > 1)} {some}{telling.kept}{telling.scope}"
        text = text.removesuffix(",")
        if result.count > MOST_NAMED:
            return f"{text}."
        text += ": "
    if len(result.shown) == len(keys):
        return f"{text}{listed((telling.label(row, keys) for row in telling.rows), MOST_NAMED)}."
    return f"{text}{_Compared(telling, result.shown[len(keys)], keys).with_values(telling.rows)}."


def _highest_and_lowest(compared: _Compared, rows: list[Row]) -> str:
    """`rows` come with the highest first."""
    telling = compared.telling
    top, bottom = compared.level_with(rows[0], rows), compared.level_with(rows[-1], rows)
    best = telling.extreme(compared.figure, highest=True) + telling.scope
    verb = telling.has if len(top) == 1 else "tie for"
    text = f"{compared.names(top)} {verb} {best} ({compared.value(top[0])}{' each' * (len(top) > 1)})"
    if len(rows) == 1:
        return compared.sentence(f"{text}, and no other has a figure.", top[0])
    middle = rows[len(top) : -len(bottom)]
    following = middle[:2]
    while following and len(compared.level_with(following[-1], middle)) > len(
        compared.level_with(following[-1], following)
    ):
        following.pop()  # Naming one of several that are level would put it ahead of them.
    if following:
        text += f", followed by {compared.with_values(following)}"
    least = "the fewest" if best.startswith("the most") else f"the {telling.end(compared.figure, highest=False)}"
    verb = telling.has if len(bottom) == 1 else "tie for"
    ending = f"{compared.names(bottom)} {verb} {least} ({compared.value(bottom[0])}{' each' * (len(bottom) > 1)})."
    if following:
        return f"{compared.sentence(text, top[0])}. {compared.sentence(ending, bottom[0])}"
    return compared.sentence(f"{text}, and {ending}", top[0])


# Series.


def _series(compared: _Compared, rows: list[Row]) -> str:
    """`rows` come with the earliest first."""
    telling, figure = compared.telling, compared.figure
    partial = incomplete_periods(telling.result, telling.catalogue)

    def point(row: Row, place: int = compared.place) -> str:
        return f"{telling.cell(row, place)} {_when(telling, row)}{' (incomplete)' if row[0] in partial else ''}"

    subject, is_plural = telling.subject(figure)
    first, last = rows[0], rows[-1]
    function = figure.function if isinstance(figure, Window) else ""
    if function in CUMULATIVE:
        text = f"{subject}{telling.scope} stood at {point(last)}."
    elif function in CHANGES or len(rows) == 1:
        text = f"{subject}{telling.scope} {telling.be(is_plural, is_past=True)} {point(last)}."
    else:
        verb = "rose" if last[compared.place] > first[compared.place] else "fell"
        if first[0] in partial or last[0] in partial or compared.value(first) == compared.value(last):
            verb = "went"
        text = f"{subject}{telling.scope} {verb} from {point(first)} to {point(last)}."
    if function not in CUMULATIVE:
        text += _peaks(compared, rows, named=[last] if function in CHANGES else [first, last])
    for place, other in enumerate(telling.result.shown):
        if isinstance(other, Window) and other != figure and last[place] is not None:
            return capitalised(f"{text} The {telling.name(other)} was {point(last, place)}.")
    return capitalised(text)


def _peaks(compared: _Compared, rows: list[Row], named: list[Row]) -> str:
    """The high and the low, unless the sentence has them already."""
    partial = incomplete_periods(compared.telling.result, compared.telling.catalogue)
    parts = []
    for word, pick in (("high", max), ("low", min)):
        level = compared.level_with(pick(rows, key=lambda row: row[compared.place]), rows)
        if any(row in named or row[0] in partial for row in level):
            continue
        when = _when(compared.telling, level[0])
        if len(level) > 1:
            when = f"in {len(level):,} {plural(compared.telling.prose.group(compared.telling.query.by))}, a tie"
        parts.append(f"the {word} was {compared.value(level[0])} {when}")
    return f" {capitalised(', and '.join(parts))}." if parts else ""


def _when(telling: Telling, row: Row) -> str:
    key = telling.result.shown[0]
    is_a_day = getattr(key, "function", "") == "day" or (isinstance(key, Name) and isinstance(row[0], str))
    word = "in the" if getattr(key, "function", "") == "week" else "on" if is_a_day else "in"
    return f"{word} {telling.cell(row, 0)}"
