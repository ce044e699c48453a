"""What the words of a question may name in the tables."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from stillroom.core.query import Name
from stillroom.core.wording import quoted
from stillroom.queries.inferring.vocabulary import singular
from stillroom.questions.spans.lexicon import HEAD_ALONE, INFLECTED, OTHER_WORD, PART, SHORTENED, Entry, Lexicon
from stillroom.questions.spans.span import OF_THE_DATA, SURE_NAME, Flag, Noun, Span, Values
from stillroom.questions.spans.tokens import Token, bare, form_of, root_of, words_in
from stillroom.questions.spans.vocabulary import Superlative, cue, spelled_out, vocabulary

NEAR = 4
TIME_UNITS = {"hours", "minutes", "seconds"}


def of_the_data(tokens: list[Token], start: int, end: int, key: str, lexicon: Lexicon) -> Iterator[Span]:
    """What this run of words may name in the tables. `key` is their roots."""
    words = [token.word for token in tokens[start:end]]
    entries = _entries_for(tokens[start:end], key, lexicon)
    tags = {tag for tag, _ in vocabulary().phrases.get(tuple(words), [])}
    is_an_operator = bool(
        tags - {"talk", "party", "kind_of", "UNIT", "bands", "REMARK", "TALK_ON", "UNIT_OF_MEASURE"}
    ) and words[0] not in cue("also_names")
    for kind, value, cost in entries:
        if isinstance(value, Values):
            if not _may_be_the_value(tokens[start:end], value):
                continue
            is_a_noun = any(isinstance(each, Noun) and not each.key and at == 0 for _, each, at in entries) and cost > 0
            is_a_noun |= "everyone" in tags and tokens[start].text.islower()
            is_a_noun |= cost > 0 and not tags.isdisjoint({"highest", "lowest"})  # "Top" is not Tops.
            if is_a_noun or _needs_its_column(tokens, start, end, value, cost):
                yield Span(start, end, "WEAK_VALUE", value, cost)
                continue
        elif "," in words or (_are_everyday(words) and cost > 0):
            continue
        if is_an_operator and cost >= SHORTENED:
            continue
        if kind == "COLUMN" and _is_rather_the_rows(words, value, cost, entries, lexicon):
            continue
        if isinstance(value, Values):
            cost += _against_its_direction(tokens, start, value)
        if kind == "COLUMN" and cost >= SHORTENED and _counts_what_it_describes(words, value, lexicon):
            yield Span(start, end, kind, value, PART, "", is_a_guess=True)
            continue
        if kind == "VALUE" and _is_the_main_event(tokens, start, entries, lexicon):
            continue
        is_a_guess = cost >= PART and _is_in_doubt(kind, value, words[-1], entries, lexicon)
        is_a_guess |= cost > OTHER_WORD and _is_a_shared_unit(words, value, lexicon)
        cost += _against_a_period(words, kind, value, lexicon)
        yield Span(start, end, kind, value, cost, _as_taught(words, value, lexicon), is_a_guess)


def _entries_for(run: list[Token], key: str, lexicon: Lexicon) -> list[Entry]:
    words = [token.word for token in run]
    said = bare("".join(words))
    plain = [token.word for token in run if not token.is_a_mark or token.word in "%#"]
    entries = list(lexicon.by_form.get(form_of(plain), []))
    if not all(word in vocabulary().glue or word == "not" for word in words):
        entries += lexicon.by_key.get(key, [])
    if words[-1] != "%":  # As one word: "sub category" is "subcategory".
        entries += lexicon.by_form.get(form_of([said]), [])
        entries += lexicon.by_key.get(root_of(said), []) if len(words) > 1 and not _are_everyday(words[-1:]) else []
    entries += [("VALUE", Values(name, tuple(values)), 0) for name, values in lexicon.by_value.get(said, {}).items()]
    return entries


def _is_rather_the_rows(words: list[str], name: Any, cost: float, entries: list[Entry], lexicon: Lexicon) -> bool:
    """ "Flights" are not the column Flight, nor "staff" their names."""
    nouns = [
        (noun, noun_cost) for kind, noun, noun_cost in entries if isinstance(noun, Noun) and noun.table == name.table
    ]
    role = _role_of(name, lexicon)
    if (
        cost > OTHER_WORD
        and role in ("name", "identifier", "code", "category")
        and _is_a_thing_too(name, entries, lexicon)
    ):
        return True
    is_made_plural = singular(words[-1]) != words[-1] and words[-1] not in words_in(name.name)
    is_a_number = role in ("level", "identifier", "code") and singular(words[-1]) not in cue("sums")
    return is_made_plural and is_a_number and any(not noun.key and noun_cost == 0 for noun, noun_cost in nouns)


def _is_a_thing_too(name: Name, entries: list[Entry], lexicon: Lexicon) -> bool:
    """The same words name the thing that this column tells apart, or refers to."""
    parents = {link.parent for link in lexicon.catalogue.links if Name(link.column, link.child) == name}
    keys = {Name(table.key, table.name): table.name for table in lexicon.catalogue.tables}
    nouns = [noun for _, noun, cost in entries if isinstance(noun, Noun) and cost <= SURE_NAME]
    return any(name in noun.columns or (not noun.key and noun.table in {*parents, keys.get(name)}) for noun in nouns)


def _are_everyday(words: list[str]) -> bool:
    return all(word in vocabulary().glue or word in ("no", "yes", "not", "and", "or", "by", "per") for word in words)


def _may_be_the_value(run: list[Token], value: Values) -> bool:
    words = [token.word for token in run]
    if "," in words and "," not in value.values[0]:
        return False
    if words[-1].endswith("ed") and value.values[0].lower().endswith("ing"):
        return False  # What was "billed" is not about Billing.
    # "Spa in" is not Spain.
    is_split = len(words) > 1 and len(words_in(value.values[0])) == 1
    is_split = is_split and " ".join(words) not in cue("current")
    return not (is_split and (_are_everyday(words[:1]) or _are_everyday(words[-1:])))


def _needs_its_column(tokens: list[Token], start: int, end: int, value: Values, cost: float) -> bool:
    """A letter, a small number or an everyday word is a value only where its column is named beside it."""
    run = tokens[start:end]
    words = [token.word for token in run]
    length = len(bare("".join(words)))
    if words == ["table"] or (len(run) == 1 and not run[0].is_a_word and length < 5):
        return True
    is_as_written = run[0].text.isupper() and (cost > 0 or "".join(token.text for token in run) in value.values)
    is_the_month = words == ["may"] and start > 0 and tokens[start - 1].word in ("in", "of", "for")
    return (_are_everyday(words) or length < 3) and not ((is_as_written and length > 1) or is_the_month)


def _is_in_doubt(kind: str, value: object, word: str, entries: list[Entry], lexicon: Lexicon) -> bool:
    """Of a word that is only a part of a name. It is plain enough where it fits one column alone."""
    if word == "names":
        return False
    if kind != "COLUMN" or not isinstance(value, Name) or {each for _, each, _ in entries} != {value}:
        return True
    column = lexicon.catalogue.table(value.table).column(value.name)
    # "Houses" are not the values of House Style.
    return column is None or (
        column.role not in ("amount", "level") and singular(word) != word and word not in words_in(column.name)
    )


def _is_a_shared_unit(words: list[str], value: object, lexicon: Lexicon) -> bool:
    """ "Hours" may as well be of another column, which is held in minutes."""
    if len(words) > 1 or words[0] not in TIME_UNITS or not isinstance(value, Name):
        return False
    columns = lexicon.catalogue.table(value.table).columns
    return sum(not TIME_UNITS.isdisjoint(spelled_out(column.name)) for column in columns) > 1


def _against_a_period(words: list[str], kind: str, value: object, lexicon: Lexicon) -> float:
    """Where a table has dates, "month" is a month of those, and not a column that repeats in every year."""
    if kind != "COLUMN" or not isinstance(value, Name):
        return 0
    units = [unit for kind, unit in vocabulary().phrases.get(tuple(words), []) if kind == "UNIT"]
    table = lexicon.catalogue.table(value.table)
    column = table.column(value.name)
    is_a_period = bool(units) and units[0] in ("year", "quarter", "month", "week", "day")
    return 1.0 if is_a_period and table.main_date and column and column.role not in ("year", "amount", "level") else 0


def sharing_a_head(tokens: list[Token], spans: list[Span], lexicon: Lexicon) -> Iterator[Span]:
    """In "first and last name" and "start and end dates", the first word is a heading with the last."""
    for whole in [span for span in spans if span.kind == "COLUMN" and span.end - span.start > 1 and span.start > 1]:
        if whole.cost <= OTHER_WORD and tokens[whole.start - 1].word in ("and", ",", "&"):
            place = whole.start - 2
            for kind, name, cost in lexicon.by_form.get(form_of([tokens[place].word, tokens[whole.end - 1].word]), []):
                if kind == "COLUMN" and cost <= OTHER_WORD and name != whole.value:
                    yield Span(place, place + 1, kind, name, cost)


def superlatives(tokens: list[Token], lexicon: Lexicon) -> Iterator[Span]:
    """The "windiest" has the most wind, and the "sunniest" the most sun."""
    for place, token in enumerate(tokens):
        if token.word.endswith("iest") and token.word not in vocabulary().words:
            start = token.word.removesuffix("iest")
            for word in lexicon.heading_words.intersection([start, start[:-1], f"{start}e"]):
                yield Span(place, place + 1, "SUPERLATIVE", Superlative((word,), highest=True))


def negated(tokens: list[Token], spans: list[Span], lexicon: Lexicon) -> Iterator[Span]:
    """ "Unassigned" rows have no assignee, and "unverified" ones no yes under Verified."""
    covered = {span.start for span in spans if span.kind in OF_THE_DATA}
    for place, token in enumerate(tokens):
        if place in covered or not token.word.startswith(("un", "non")) or not token.word.endswith("ed"):
            continue
        for kind, name, _ in lexicon.by_key.get(root_of(re.sub("^(un|non)", "", token.word)), []):
            column = lexicon.catalogue.table(name.table).column(name.name) if isinstance(name, Name) else None
            if column and isinstance(name, Name) and kind == "COLUMN" and (column.role == "flag" or column.missing):
                yield Span(place, place + 1, "FLAG", Flag(name, False, column.role != "flag"), OTHER_WORD)


def guessed_values(tokens: list[Token], spans: list[Span], lexicon: Lexicon) -> list[Span]:
    """For a word that is nothing else: the one value that starts with it, or the one name that has it."""
    covered = {place for span in spans for place in range(span.start, span.end)}
    found = []
    for place, token in enumerate(tokens):
        if place in covered or not token.is_a_word or len(token.word) < 3:
            continue
        starting = {
            value
            for key, entries in lexicon.by_form.items()
            if len(token.word) > 3 and key.startswith(token.word)
            for kind, value, cost in entries
            if kind == "VALUE" and cost < HEAD_ALONE
        }
        holders = list(starting) or (
            lexicon.by_part_of_a_name.get(bare(token.word), []) if token.text.istitle() else []
        )
        if len(holders) == 1 and isinstance(holders[0], Values):
            note = f"{quoted(token.text)} is taken as {quoted(holders[0].values[0])}."
            found.append(Span(place, place + 1, "VALUE", holders[0], HEAD_ALONE, note))
    return found


def without_the_far_fetched(tokens: list[Token], spans: list[Span], lexicon: Lexicon) -> list[Span]:
    """A word that surely names one thing is not also a scrap of another's name."""
    sure = [span for span in spans if span.kind in OF_THE_DATA and span.cost <= SURE_NAME]
    named = {(span.start, span.end) for span in sure}
    nouns = {(span.start, span.end) for span in sure if span.kind == "NOUN" and span.cost == 0}
    amounts = {(span.start, span.end) for span in sure if span.kind in ("COLUMN", "MEASURE")}
    columns = {(span.start, span.end) for span in spans if span.kind == "COLUMN" and span.cost <= HEAD_ALONE + 0.1}
    best = {(span.start, span.end) for span in sure if span.kind == "COLUMN" and span.cost < SHORTENED}
    numbers = {
        (span.start, span.end) for span in sure if span.kind == "COLUMN" and _role_of(span.value, lexicon) == "amount"
    }
    wholes = [span for span in sure if span.kind in ("COLUMN", "MEASURE") and span.cost < OTHER_WORD]
    kept = []
    for span in spans:
        place = (span.start, span.end)
        if span.kind in OF_THE_DATA and span.cost > OTHER_WORD and any(_is_inside(span, whole) for whole in wholes):
            continue  # The "segment" of "market segment" is no other column.
        if span.kind == "COLUMN" and span.cost > OTHER_WORD and any(_is_its_name(span, whole) for whole in wholes):
            continue
        if span.kind == "COLUMN" and _is_followed_by_its_value(span, spans):
            kept.append(span)  # "The pickup is at the airport".
            continue
        is_a_sum = singular(tokens[span.start].word) in cue("sums")
        if (
            span.kind == "COLUMN"
            and span.start
            and tokens[span.start - 1].word in ("from", "to")
            and _role_of(span.value, lexicon) == "date"
        ):
            kept.append(span)  # "From order to shipment".
            continue
        if span.kind in OF_THE_DATA and span.kind != "NOUN" and span.cost >= HEAD_ALONE and place in named:
            continue
        if (
            span.kind == "COLUMN"
            and span.cost >= SHORTENED
            and place in nouns
            and not is_a_sum
            and not tokens[span.start].word.endswith("ed")
        ):
            continue
        if span.kind == "COLUMN" and span.cost >= SHORTENED and place in best and is_a_sum:
            continue
        if (
            span.kind == "NOUN"
            and span.cost >= INFLECTED
            and place in numbers
            and tokens[span.start].word.endswith("ed")
        ):
            continue  # What was "claimed" is an amount.
        if span.kind == "FLAG" and span.value.is_by_presence and _has_a_plainer_sense(span, tokens, sure):
            continue
        if span.kind == "rows" and place in columns:
            continue
        if span.kind == "NOUN" and is_a_sum and place in amounts:
            span = replace(span, cost=_cost_as_rows(tokens, span.start))
        kept.append(span)
    return kept


def _is_inside(span: Span, whole: Span) -> bool:
    return whole.start <= span.start and span.end <= whole.end and span.end - span.start < whole.end - whole.start


def _has_a_plainer_sense(flag: Span, tokens: list[Token], sure: list[Span]) -> bool:
    """A status says what is "still open" better than a blank date does, and an "opening deposit" is not open."""
    holds_a_value = any(span.kind == "VALUE" and _is_inside(span, flag) for span in sure)
    return holds_a_value or (flag.cost >= INFLECTED and tokens[flag.end - 1].word.endswith("ing"))


def _is_its_name(span: Span, whole: Span) -> bool:
    """The words are the very name of another column of the same table."""
    return (span.start, span.end, span.value.table) == (
        whole.start,
        whole.end,
        whole.value.table,
    ) and whole.kind == "COLUMN"


def _is_followed_by_its_value(column: Span, spans: list[Span]) -> bool:
    near = range(column.end, column.end + NEAR)
    return any(span.kind == "VALUE" and span.start in near and span.value.column == column.value for span in spans)


def _cost_as_rows(tokens: list[Token], place: int) -> float:
    """ "Expenses" are an amount before they are rows, but "12 expenses" are rows, and "most expenses" may be either."""
    word, before = tokens[place].word, tokens[place - 1].word if place else ""
    if not word.endswith("s") or (before.isdecimal() and int(before) < 100):
        return 0
    return OTHER_WORD if word != "sales" and before in ("of", "most", "fewest") else HEAD_ALONE + OTHER_WORD


def _role_of(name: Name, lexicon: Lexicon) -> str:
    column = lexicon.catalogue.table(name.table).column(name.name)
    return column.role if column else ""


def _against_its_direction(tokens: list[Token], start: int, value: Values) -> float:
    """ "From Leeds" is no destination, and "to Leeds" no origin."""
    before = [token.word for token in tokens[:start] if token.word != "the"][-1:]
    opposite = "destinations" if before in (["from"], ["of"]) else "origins" if before in (["to"], ["into"]) else ""
    return HEAD_ALONE if opposite and not cue(opposite).isdisjoint(words_in(value.column.name)) else 0


def _counts_what_it_describes(words: list[str], name: Any, lexicon: Lexicon) -> bool:
    """ "Jobs" are not the values of Job Type, nor "tickets" those of Ticket Revenue. "Defects" are a Defect Count."""
    heading = spelled_out(name.name)
    is_its_plural = len(words) == 1 and words[0] != heading[0] and singular(words[0]) == heading[0]
    if not is_its_plural or len(heading) < 2:
        return False
    if _role_of(name, lexicon) in ("amount", "level"):
        return heading[-1] not in vocabulary().general | {"quantity", "paid"}
    return heading[-1] in ("type", "status", "category", "class", "code")


def _is_the_main_event(tokens: list[Token], start: int, entries: list[Entry], lexicon: Lexicon) -> bool:
    """The jobs that "we open" are those with a date of opening, and not those that are still open."""
    main_dates = {Name(table.main_date.strip('"'), table.name) for table in lexicon.catalogue.tables}
    return start > 0 and tokens[start - 1].word == "we" and any(value in main_dates for _, value, _ in entries)


def _as_taught(words: list[str], value: object, lexicon: Lexicon) -> str:
    """The reading says where it goes by a word that the analyst taught."""
    column = lexicon.catalogue.table(value.table).column(value.name) if isinstance(value, Name) else None
    if not column or form_of(words) not in (form_of(words_in(word)) for word in column.taught_words):
        return ""
    return f"{quoted(' '.join(words))} is {quoted(column.name)}, as you said."
