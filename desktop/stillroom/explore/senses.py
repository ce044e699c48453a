"""What a span means in the catalogue's terms, and the likeliest meanings of a word that no reader could place."""

from dataclasses import replace
from difflib import SequenceMatcher

from stillroom.core.catalogue import Catalogue, Sense, TableMeaning
from stillroom.core.query import Name
from stillroom.core.wording import quoted
from stillroom.queries.inferring.vocabulary import singular
from stillroom.questions.spans.finding import SURE_NAME, Spanned
from stillroom.questions.spans.lexicon import rows_of
from stillroom.questions.spans.span import Flag, Noun, Span, Values
from stillroom.questions.spans.tokens import words_in

ARTICLES = {"the", "our", "my", "all", "a", "an", "their", "its"}
RANKING = {"highest", "lowest", "best", "worst", "sort"}
SUMMARISING = {"SUMMARY", "how_much", "running", "moving", "EVERY", "more", "less"}
BY_CHANCE = 0.35
"""Words that are less alike than this say nothing of each other."""
MAIN_AMOUNT, MONEY = 0.2, 0.25
"""These are asked about more than other columns."""
MOST_TABLES = 2
MOST_OF_A_SORT = 4


def sense_of(span: Span, question: Spanned, catalogue: Catalogue) -> Sense | None:
    """None for a span that the catalogue has no place for, such as a number or several values."""
    word = question.said(span.start, span.end).lower()
    meant = span.value
    if isinstance(meant, Name):
        return Sense(word=word, kind="name", table=meant.table, name=meant.name)
    if isinstance(meant, Flag):
        return Sense(word=word, kind="yes" if meant.is_yes else "no", table=meant.column.table, name=meant.column.name)
    if isinstance(meant, Values) and len({value.casefold() for value in meant.values}) == 1:
        return Sense(word=word, kind="value", table=meant.column.table, name=meant.column.name, value=meant.values[0])
    if isinstance(meant, Noun):
        *before, last = word.split()
        word = " ".join([*before, singular(last)])
        for thing in catalogue.table(meant.table).things:
            if thing.key == meant.key:
                return Sense(word=word, kind="thing", table=meant.table, name=thing.name)
        return None if meant.key else Sense(word=word, kind="row", table=meant.table)
    return None


def sense_text(sense: Sense, name_the_table: bool = False) -> str:
    """As it follows "do you mean"."""
    name = quoted(sense.name)
    place = f" in {quoted(sense.table)}" if name_the_table else ""
    texts = {
        "name": f"{name}{place}",
        "row": f"a row of {quoted(sense.table)}",
        "thing": f"{name}{place}",
        "value": f"{quoted(sense.value)} in {name}{place}",
        "yes": f"a yes in {name}{place}",
        "no": f"a no in {name}{place}",
    }
    return texts[sense.kind]


def possible_spans(question: Spanned, words: range, catalogue: Catalogue, shown: str) -> list[Span]:
    """What these words may name, going by where they stand. There is nothing where no name would stand."""
    named = [span for span in question.spans if span.cost <= SURE_NAME and not span.is_a_guess]
    # In "total rides", a column that is also called "total" has not been named yet.
    operators = {span.start for span in named if not _is_of_a_table(span)}
    taken = [span.value for span in named if span.start not in operators]
    said = question.said(words.start, words.stop).lower()
    found = []
    for sort in _sorts(question, words, named, catalogue):
        for table in _tables(named, catalogue, shown):
            spans = [span for span in _spans_of(sort, table) if span.value not in taken or sort == "rows"]
            if len(spans) > 1:
                spans.sort(key=lambda span: -_likeliness(said, span, table))
            found += [replace(span, start=words.start, end=words.stop) for span in spans[:MOST_OF_A_SORT]]
    return found


def spans_naming(name: Name, words: range, question: Spanned, catalogue: Catalogue) -> list[Span]:
    """The ways in which these words could stand for a column or a measure: itself, a value, its yes or its things."""
    start, end = words.start, words.stop
    guessed = []
    for span in question.spans:
        if getattr(span.value, "column", span.value) != name:
            continue
        if span.start < words.stop and span.end > words.start:
            if (span.start, span.end) == (words.start, words.stop):
                guessed.append(replace(span, cost=0, note="", is_a_guess=False))
        elif span.value == name and span.cost <= SURE_NAME and not span.is_a_guess:
            if span.end != words.start and span.start != words.stop:
                return []  # Other words name it already.
            start, end = min(start, span.start), max(end, span.end)  # As in "call duration".
    table = catalogue.table(name.table)
    column = table.column(name.name)
    spans = [Span(start, end, "COLUMN" if column else "MEASURE", name)]
    if column and column.role == "flag":
        spans.insert(0, Span(start, end, "FLAG", Flag(name)))
    if name.name == table.key:
        spans = [Span(start, end, "NOUN", rows_of(table))]
    things = [thing for thing in table.things if name.name in (thing.key, thing.label)]
    nouns = [Span(start, end, "NOUN", Noun(table.name, thing.key, thing.label)) for thing in things]
    return [*guessed, *nouns, *spans]


def _sorts(question: Spanned, words: range, named: list[Span], catalogue: Catalogue) -> list[str]:
    """The sorts of name that could stand there, the likeliest first."""
    first = question.tokens[words.start]
    if words.start > 0 and first.text.istitle():  # The name of a person or a place.
        return []
    start = words.start
    while start > 0 and question.tokens[start - 1].word in ARTICLES:
        start -= 1
    last_word = question.tokens[start - 1].word if start else ""
    before = {span.kind for span in named if span.end == start}
    after = {span.kind for span in named if span.start == words.stop}
    ranks = any(span.kind in RANKING for span in named)
    has_a_figure = any(_is_a_figure(span, catalogue) for span in named)
    if "count" in before:
        return ["flags"] if "NOUN" in after else ["rows", "counts", "things", "yeses"]
    if "SUPERLATIVE" in before:
        return ["rows", "things"]
    if before & {"by", "each", "per", "sort"}:
        return ["figures"] if ranks and not has_a_figure else ["groups", "things"]
    if before & SUMMARISING:
        return ["figures"]
    if "NOUN" in before or (start > 1 and last_word in ("who", "that", "have", "has")):
        return ["flags"]
    if before & RANKING or "NUMBER" in before or (last_word == "which" and ranks):
        ranks_the_word = has_a_figure or "by" in after or last_word == "which"
        return ["things", "groups", "rows"] if ranks_the_word else ["figures"]
    if last_word in ("of", "for"):
        return ["rows", "things", "yeses"] if has_a_figure or "share" in before else ["figures", "rows"]
    if last_word not in ("in", "at", "from", "on") and not has_a_figure and before <= {"talk", "which", "listing"}:
        return ["figures", "rows"] if first.word.endswith("s") else ["figures"]
    return []


def _is_a_figure(span: Span, catalogue: Catalogue) -> bool:
    if span.kind == "COLUMN" and isinstance(span.value, Name):
        column = catalogue.table(span.value.table).column(span.value.name)
        return column is not None and column.role in ("amount", "level")
    return span.kind in ("MEASURE", "count")


def _tables(named: list[Span], catalogue: Catalogue, shown: str) -> list[TableMeaning]:
    """Those that the other words name, then those that refer to them, then the one that is shown."""
    names = [getattr(span.value, "column", span.value).table for span in named if _is_of_a_table(span)]
    names += [link.child for link in catalogue.links if link.parent in names]
    names = names or [shown, *(table.name for table in sorted(catalogue.tables, key=lambda table: -table.rows))]
    tables = {table.name: table for table in catalogue.tables}
    return [tables[name] for name in dict.fromkeys(names) if name in tables][:MOST_TABLES]


def _is_of_a_table(span: Span) -> bool:
    return isinstance(span.value, Name | Noun | Values | Flag)


def _spans_of(sort: str, table: TableMeaning) -> list[Span]:
    def columns(*roles: str) -> list[Name]:
        return [Name(column.name, table.name) for role in roles for column in table.columns if column.role == role]

    if sort == "rows":
        return [Span(0, 0, "NOUN", rows_of(table))]
    if sort == "things":
        things = [thing for thing in table.things if thing.key != table.key and thing.name != table.row]
        things = [thing for thing in things if thing.key not in _unique_columns(table)]
        things.sort(key=lambda thing: not thing.label)  # Those with names are asked about more.
        return [Span(0, 0, "NOUN", Noun(table.name, thing.key, thing.label)) for thing in things]
    if sort == "counts":
        main = table.column(table.main_amount)
        is_a_count = main and main.type == "integer" and main.role == "amount" and main.format.style != "money"
        return [Span(0, 0, "COLUMN", Name(table.main_amount, table.name))] if is_a_count else []
    if sort == "yeses":
        return [Span(0, 0, "FLAG", Flag(name)) for name in columns("flag")]
    if sort == "flags":
        return [Span(0, 0, "FLAG", Flag(name, is_yes)) for is_yes in (True, False) for name in columns("flag")]
    if sort == "groups":
        return [Span(0, 0, "COLUMN", name) for name in columns("category")]
    figures = [Span(0, 0, "COLUMN", name) for name in columns("amount", "level")]
    figures += [Span(0, 0, "MEASURE", Name(measure.name, table.name)) for measure in table.measures]
    return figures


def _unique_columns(table: TableMeaning) -> list[str]:
    return [column.name for column in table.columns if column.distinct == table.rows]


def _likeliness(said: str, span: Span, table: TableMeaning) -> float:
    """By meaning where the encoder is installed, and otherwise by spelling."""
    from stillroom.questions.spans.linking.vectors import has_an_encoder, vector_of  # It needs onnxruntime.

    meant = span.value.column if isinstance(span.value, Flag) else span.value
    name = meant.key if isinstance(meant, Noun) else meant.name
    wording = " ".join(words_in(name)) or name
    if has_an_encoder():
        likeness = float(vector_of(said) @ vector_of(wording))
    else:
        likeness = SequenceMatcher(None, said, wording).ratio()
    column = table.column(name)
    is_money = column is not None and column.format.style == "money"
    return max(likeness, BY_CHANCE) + MAIN_AMOUNT * (name == table.main_amount) + MONEY * is_money
