"""All that the words of a question could stand for. Nothing is chosen here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, pairwise, product

from stillroom.core.query import Name
from stillroom.core.wording import quoted
from stillroom.queries.inferring.vocabulary import singular
from stillroom.questions.spans.lexicon import HEAD_ALONE, OTHER_WORD, PART, SHORTENED, Entry, Lexicon
from stillroom.questions.spans.linking.phrases import phrases_to_link
from stillroom.questions.spans.numbers import number_spans, time_spans
from stillroom.questions.spans.remarks import with_remarks
from stillroom.questions.spans.span import Flag, Span, Values
from stillroom.questions.spans.spelling import corrected, shortened
from stillroom.questions.spans.tokens import Token, bare, form_of, root_of, tokens_of
from stillroom.questions.spans.vocabulary import cue, vocabulary
from stillroom.questions.words import is_english

LONGEST_NAME = 12
LONGEST_HEADING = 4
OF_THE_DATA = ("COLUMN", "MEASURE", "NOUN", "VALUE", "FLAG", "RATE")
MISSPELLED = 0.5
GLUE, TALK, TALK_THAT_NAMES = 0.1, 0.6, 2.2
"""What it costs to pass over a word. One that also names something in the tables is seldom just talk."""
SURE_NAME = 0.65
SENTENCE_ENDS = (".", "?", "!", ";")
QUOTED = re.compile(r"""(?<!\w)(?:"([^"]+)"|'([^']+)'|“([^”]+)”|‘([^’]+)’)(?!\w)""")
ASIDE = re.compile(
    r"\b(?:i|my|me|we're|we are|need|needs|wants?|asking|asked|boss|meeting|deck|thanks|planning|preparing|prepping|"
    r"working on|trying|curious|worried|doing a|putting together)\b",
    re.IGNORECASE,
)
NARROWING = {"not", "by", "each", "more", "less", "highest", "lowest", "count", "how_much", "which", "SUMMARY", "share"}


@dataclass
class Spanned:
    """A question, with its spans."""

    text: str
    tokens: list[Token]
    spans: list[Span]
    asides: list[range] = field(default_factory=list)
    """The tokens of sentences that ask nothing, such as why the analyst wants to know."""

    @cached_property
    def talk(self) -> list[Span]:
        """The runs of words that may be passed over, each with what that costs."""
        naming = {
            place
            for span in self.spans
            if span.kind in OF_THE_DATA and span.cost <= SURE_NAME
            for place in range(span.start, span.end)
        }
        narrowing = {(s.start, s.end) for s in self.spans if s.kind in ("VALUE", "FLAG") and s.cost <= SURE_NAME}
        found = [Span(aside.start, aside.stop, "talk", "aside") for aside in self.asides]
        found += [
            Span(n, n + 1, "talk", "mark") for n, token in enumerate(self.tokens) if token.word in ".?!;:,()[]-&$"
        ]
        for span in (span for span in self.spans if span.kind == "talk"):
            if span.start == 0 and self.tokens[0].word in ("who", "when", "where"):
                continue  # It says what kind of answer is wanted.
            if self._is_a_code(span):
                continue
            if span.value != "glue" and span.start > 0 and (span.start, span.end) in narrowing:
                continue
            names_something = span.value != "glue" and not naming.isdisjoint(range(span.start, span.end))
            is_a_bidding = span.value == "asking" and span.start == 0
            cost = GLUE if span.value == "glue" or is_a_bidding else TALK_THAT_NAMES if names_something else TALK
            found.append(replace(span, cost=span.cost + cost))
        return found

    def _is_a_code(self, span: Span) -> bool:
        """ "US" and "IT" are no small talk, unless all is in capitals."""
        text = self.tokens[span.start].text
        is_a_letter = len(text) == 1 and (text == "I" or span.start == 0 or self.tokens[span.start - 1].is_a_mark)
        return span.value == "glue" and text.isupper() and not is_a_letter and not self.text.isupper()

    @cached_property
    def asked(self) -> dict[int, str]:
        """The words that stand in no aside, by their places."""
        aside = {place for places in self.asides for place in places}
        return {place: token.word for place, token in enumerate(self.tokens) if place not in aside}

    def words(self, start: int, end: int) -> list[str]:
        return [token.word for token in self.tokens[start:end]]

    def said(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]


def spans_in(text: str, lexicon: Lexicon, link: bool = True) -> Spanned:
    """Without `link`, the learned reader is not asked about unknown words."""
    tokens = tokens_of(text)
    spans = _all_spans(text, tokens, lexicon)
    spans = _without_the_far_fetched(
        tokens, [*spans, *_abbreviated(tokens, spans, lexicon), *_negated(tokens, spans, lexicon)]
    )
    covered = {place for span in spans for place in range(span.start, span.end)}
    respelled = {
        place: word
        for place, token in enumerate(tokens)
        if place not in covered and (word := corrected(token, lexicon.words, is_first=place == 0))
    }
    if respelled:
        again = [replace(token, word=respelled.get(place, token.word)) for place, token in enumerate(tokens)]
        for span in _all_spans(text, again, lexicon):
            if places := [place for place in respelled if span.start <= place < span.end]:
                note = f"{quoted(tokens[places[0]].text)} is taken as {quoted(respelled[places[0]])}."
                spans.append(replace(span, cost=span.cost + MISSPELLED, note=note if span.kind in OF_THE_DATA else ""))
        tokens = again
    remarked = with_remarks(text, tokens, spans, lexicon.catalogue)
    spans = remarked.spans
    remarks = [Span(aside.start, aside.stop, "talk", "aside") for aside in remarked.asides]
    spans += _guessed_values(tokens, spans + remarks, lexicon)
    if link and (phrases := phrases_to_link(tokens, spans + remarks)):
        # Imported here, so that a question whose words are all known does not wait for the encoder.
        from stillroom.questions.spans.linking.linker import linked_spans

        spans += linked_spans(text, tokens, spans, phrases, lexicon)
    return Spanned(text, tokens, spans, [*remarked.asides, *_asides(text, tokens, spans)])


def _all_spans(text: str, tokens: list[Token], lexicon: Lexicon) -> list[Span]:
    spans = [
        *number_spans(tokens),
        *time_spans(text, tokens, lexicon.catalogue.reporting_date),
        *_quotations(text, tokens),
    ]
    words = [token.word for token in tokens]
    roots = ["" if token.is_a_mark and token.word not in "%#" else root_of(token.word) for token in tokens]
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + LONGEST_NAME, len(tokens)) + 1):
            phrase = vocabulary().phrases.get(tuple(words[start:end]), [])
            spans += [Span(start, end, kind, value) for kind, value in phrase]
            if roots[start] and (roots[end - 1] or words[end - 1] in "+)"):
                spans += _of_the_data(tokens, start, end, "".join(roots[start:end]), lexicon)
    cheapest: dict[tuple[object, ...], Span] = {}
    for span in sorted(spans, key=lambda span: span.cost):
        cheapest.setdefault((span.start, span.end, span.kind, span.value), span)
    return _without_the_far_fetched(tokens, list(cheapest.values()))


def _without_the_far_fetched(tokens: list[Token], spans: list[Span]) -> list[Span]:
    """A word that surely names one thing is not also a scrap of another's name."""
    sure = [span for span in spans if span.kind in OF_THE_DATA and span.cost <= SURE_NAME]
    named = {(span.start, span.end) for span in sure}
    nouns = {(span.start, span.end) for span in sure if span.kind == "NOUN" and span.cost == 0}
    amounts = {(span.start, span.end) for span in sure if span.kind in ("COLUMN", "MEASURE")}
    columns = {(span.start, span.end) for span in spans if span.kind == "COLUMN" and span.cost <= HEAD_ALONE + 0.1}
    kept = []
    for span in spans:
        place = (span.start, span.end)
        is_a_sum = singular(tokens[span.start].word) in cue("sums")
        if span.kind in OF_THE_DATA and span.cost >= HEAD_ALONE and place in named:
            continue
        if (
            span.kind == "COLUMN"
            and span.cost >= SHORTENED
            and place in nouns
            and not is_a_sum
            and not tokens[span.start].word.endswith("ed")
        ):
            continue
        if span.kind == "rows" and place in columns:
            continue
        if span.kind == "NOUN" and is_a_sum and place in amounts:
            span = replace(span, cost=_cost_as_rows(tokens, span.start))
        kept.append(span)
    return kept


def _of_the_data(tokens: list[Token], start: int, end: int, key: str, lexicon: Lexicon) -> Iterator[Span]:
    run = tokens[start:end]
    words = [token.word for token in run]
    said = bare("".join(words))
    plain = [token.word for token in run if not token.is_a_mark or token.word in "%#"]
    entries = list(lexicon.by_form.get(form_of(plain), []))
    if words[-1] == "%":
        said += "%"
    entries += lexicon.by_form.get(form_of([said]), []) if words[-1] != "%" else []
    if not all(word in vocabulary().glue or word == "not" for word in words):
        entries += [*lexicon.by_key.get(key, []), *lexicon.by_key.get(root_of(said) if said.isalnum() else key, [])]
    entries += [("VALUE", Values(name, tuple(values)), 0) for name, values in lexicon.by_value.get(said, {}).items()]
    is_everyday = all(
        word in vocabulary().glue or word in ("no", "yes", "not", "and", "or", "by", "per") for word in words
    )
    crosses_a_comma = "," in words
    for kind, value, cost in entries:
        if isinstance(value, Values):
            if crosses_a_comma and "," not in value.values[0]:
                continue
            is_as_written = run[0].text.isupper() and (cost > 0 or "".join(token.text for token in run) in value.values)
            if (
                len(said) == 3
                and cost > 0
                and not is_as_written
                and not run[0].text.istitle()
                and said not in cue("short_names")
            ):
                continue  # A code of three letters may be a word too.
            is_as_written = is_as_written or (
                words == ["may"] and start > 0 and tokens[start - 1].word in ("in", "of", "for")
            )
            is_a_plain_number = not any(token.is_a_word for token in run) and len(run) == 1
            if ((is_everyday or len(said) < 3) and not (is_as_written and len(said) > 1)) or (
                is_a_plain_number and len(said) < 5
            ):
                # It is a value only where its column is named beside it.
                yield Span(start, end, "WEAK_VALUE", value, cost)
                continue
        elif crosses_a_comma or (is_everyday and cost > 0):
            continue
        is_an_operator = any(
            tag not in ("talk", "party", "kind_of", "UNIT") for tag, _ in vocabulary().phrases.get(tuple(words), [])
        )
        if is_an_operator and cost >= SHORTENED and words[0] not in cue("also_names"):
            continue
        is_a_guess = cost >= PART and _is_in_doubt(kind, value, words[-1], entries, lexicon)
        yield Span(start, end, kind, value, cost + _against_a_period(words, kind, value, lexicon), "", is_a_guess)


def _against_a_period(words: list[str], kind: str, value: object, lexicon: Lexicon) -> float:
    """Where a table has dates, "month" is a month of those, and not a column that repeats in every year."""
    if kind != "COLUMN" or not isinstance(value, Name):
        return 0
    units = [unit for kind, unit in vocabulary().phrases.get(tuple(words), []) if kind == "UNIT"]
    table = lexicon.catalogue.table(value.table)
    column = table.column(value.name)
    is_a_period = bool(units) and units[0] in ("year", "quarter", "month", "week", "day")
    return 0.8 if is_a_period and table.main_date and column and column.role not in ("year", "amount", "level") else 0


def _quotations(text: str, tokens: list[Token]) -> Iterator[Span]:
    for found in QUOTED.finditer(text):
        inside = [place for place, token in enumerate(tokens) if found.start() < token.start < found.end()]
        if inside:
            yield Span(inside[0], inside[-1] + 1, "TEXT", next(filter(None, found.groups())))


def _guessed_values(tokens: list[Token], spans: list[Span], lexicon: Lexicon) -> list[Span]:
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


def _asides(text: str, tokens: list[Token], spans: list[Span]) -> list[range]:
    """A sentence about the analyst's own situation, which names no value, number or time and narrows nothing."""
    sentences, start = [], 0
    for place, token in enumerate(tokens):
        is_a_dash = token.word in ("-", ":") and text[token.end : token.end + 1] == " "
        if token.word in SENTENCE_ENDS or is_a_dash or place == len(tokens) - 1:
            sentences.append(range(start, place + 1))
            start = place + 1
    asides = []
    for sentence in sentences if len(sentences) > 1 else []:
        inside = [span for span in spans if span.start in sentence and span.cost <= SURE_NAME]
        says_something = any(span.kind in {"VALUE", "FLAG", "NUMBER", "WHEN", "TEXT", *NARROWING} for span in inside)
        is_a_question = tokens[sentence[-1]].word == "?" or "only" in (tokens[place].word for place in sentence)
        if (
            not says_something
            and not is_a_question
            and ASIDE.search(text[tokens[sentence[0]].start : tokens[sentence[-1]].end])
        ):
            asides.append(sentence)
    return asides if len(asides) < len(sentences) else []


def _abbreviated(tokens: list[Token], spans: list[Span], lexicon: Lexicon) -> Iterator[Span]:
    """Columns whose headings shorten the question's words. One word alone has to be no word of its own."""
    headings = lexicon.heading_words
    forms = [[token.word, *(() if token.word in headings else shortened(token, headings))] for token in tokens]
    known = {(span.start, span.end, span.value) for span in spans if span.kind == "COLUMN"}
    for start, (first, second) in enumerate(pairwise(tokens)):  # `Pclass`, `fname`: an initial, and a whole word.
        joined = first.word[0] + second.word
        if first.word not in vocabulary().words and len(second.word) > 3 and not is_english(joined):
            for kind, value, cost in lexicon.by_form.get(form_of([joined]), []):
                if kind == "COLUMN" and cost == 0:
                    yield Span(start, start + 2, kind, value, 2 * OTHER_WORD)
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + LONGEST_HEADING, len(tokens)) + 1):
            for words in islice(product(*forms[start:end]), 1, None):
                if len(words) == 1 and is_english(words[0]):
                    continue
                for kind, value, cost in lexicon.by_form.get(form_of(list(words)), []):
                    if kind == "COLUMN" and (start, end, value) not in known:
                        yield Span(
                            start, end, kind, value, cost + OTHER_WORD, is_a_guess=cost >= PART and len(words) > 1
                        )


def _negated(tokens: list[Token], spans: list[Span], lexicon: Lexicon) -> Iterator[Span]:
    """ "Unassigned" rows have no assignee, and "unverified" ones no yes under Verified."""
    covered = {span.start for span in spans if span.kind in OF_THE_DATA}
    for place, token in enumerate(tokens):
        if place in covered or not token.word.startswith(("un", "non")) or not token.word.endswith("ed"):
            continue
        for kind, name, _ in lexicon.by_key.get(root_of(re.sub("^(un|non)", "", token.word)), []):
            column = lexicon.catalogue.table(name.table).column(name.name) if isinstance(name, Name) else None
            if column and isinstance(name, Name) and kind == "COLUMN" and (column.role == "flag" or column.missing):
                yield Span(place, place + 1, "FLAG", Flag(name, False, column.role != "flag"), OTHER_WORD)


def _is_in_doubt(kind: str, value: object, word: str, entries: list[Entry], lexicon: Lexicon) -> bool:
    """Of a word that is only a part of a name. It is plain enough where it fits one column alone."""
    if kind != "COLUMN" or not isinstance(value, Name) or {each for _, each, _ in entries} != {value}:
        return True
    column = lexicon.catalogue.table(value.table).column(value.name)
    # "Houses" are not the values of House Style.
    return column is None or (column.role not in ("amount", "level", "flag") and singular(word) != word)


def _cost_as_rows(tokens: list[Token], place: int) -> float:
    """ "Expenses" are an amount before they are rows, but "12 expenses" are rows, and "most expenses" may be either."""
    word, before = tokens[place].word, tokens[place - 1].word if place else ""
    if not word.endswith("s") or (before.isdecimal() and int(before) < 100):
        return 0
    return OTHER_WORD if word != "sales" and before in ("of", "most", "fewest") else HEAD_ALONE - 0.05
