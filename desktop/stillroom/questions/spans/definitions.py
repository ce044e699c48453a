"""A column that a request makes up for itself: "Add a column called area, the product of height and width"."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Expression, Value, call
from stillroom.core.wording import quoted
from stillroom.questions.spans.passages import SURE, Passage, longest, places_of, sentences_of
from stillroom.questions.spans.span import OF_THE_DATA, SURE_NAME, Span
from stillroom.questions.spans.tokens import Token
from stillroom.questions.spans.wording import words_for

SIGNS = {"adding": "+", "subtracting": "-", "multiplying": "*", "dividing": "/"}
LONGEST_NAME = 5
MARKS = set(".;:,()[]{}=")


@dataclass
class Defined:
    spans: list[Span]
    """With a DEFINED span wherever the column is spoken of."""
    asides: list[range] = field(default_factory=list)
    """The tokens that only say how it is worked out."""


def with_a_definition(text: str, tokens: list[Token], spans: list[Span], catalogue: Catalogue) -> Defined:
    """Nothing changes unless a new name is given, with one formula that takes one kind of arithmetic."""
    name = _new_name(Passage(range(len(tokens)), tokens, spans, is_a_sentence=False))
    if name is None:
        return Defined(spans)
    words = [token.word for token in tokens]
    starts = [n for n in range(len(words)) if words[n : n + len(name)] == words[name.start : name.stop]]
    uses = [Span(start, start + len(name), "DEFINED", None) for start in starts]
    rest = [*_apart_from(uses, spans), *uses]
    parts = [Passage(places, tokens, rest, is_a_sentence=True) for places in _parts_of(text, tokens, rest)]
    formulas = {part.places: formula for part in parts if (formula := _formula_in(part, catalogue))}
    if len(set(formulas.values())) != 1:
        names_something = any(span.kind in OF_THE_DATA and range(span.start, span.end) == name for span in spans)
        # A name such as "gap" must not be read as an ordinary word.
        return Defined(spans if names_something else _apart_from(uses, spans))
    asides = [part.places for part in parts if part.places in formulas or _only_announces(part)]
    asked = [span for span in rest if not any(span.start in aside for aside in asides)]
    uses = _uses_among(asked)
    if not uses:
        return Defined(spans)
    formula = next(iter(formulas.values()))
    said = text[tokens[name.start].start : tokens[name.stop - 1].end]
    note = f"{quoted(said)} is worked out for this answer, and is not added to the table."
    talk = [Span(span.start, span.end, "talk", "data") for span in _on(asked, "new", "a_column")]
    defined = [Span(use.start, use.end, "DEFINED", formula, note=note) for use in uses]
    return Defined([*_apart_from(uses, [*asked, *talk]), *defined], asides)


def _on(spans: list[Span], *topics: str) -> list[Span]:
    return [span for span in spans if span.kind == "REMARK" and span.value in topics]


def _apart_from(others: list[Span], spans: list[Span]) -> list[Span]:
    taken = places_of(others)
    return [span for span in spans if taken.isdisjoint(range(span.start, span.end))]


def _new_name(whole: Passage) -> range | None:
    """What is quoted beside a word such as "column", or follows "a column called". No real column has it."""
    if not whole.on("creating"):
        return None
    nouns = whole.on("a_column")
    called = {span.end for span in whole.on("calling") if any(noun.end == span.start for noun in nouns)}
    before = called | {span.end for span in (*nouns, *whole.on("creating"))}
    before |= {place + 1 for place in before if whole.words[place : place + 1] in ([","], [":"])}
    after = {noun.start for noun in nouns}
    names = [range(span.start, span.end) for span in whole.of_kind("TEXT") if span.start in before or span.end in after]
    for start in sorted(called):
        ends = [n for n in whole.places[start:] if whole.tokens[n].is_a_mark or whole.words[n] in words_for("linking")]
        names += [range(start, end) for end in ends[:1] if 0 < end - start <= LONGEST_NAME]
    real = {range(span.start, span.end) for span in whole.of_kind("COLUMN", "MEASURE") if span.cost == 0}
    return next((name for name in names if name not in real), None)


def _parts_of(text: str, tokens: list[Token], spans: list[Span]) -> Iterator[range]:
    """Sentences, parted where they go on to ask for something: "…, then find its mean"."""
    going_on = [span.start + 1 for span in _on(spans, "going_on")]
    for sentence in sentences_of(text, tokens, spans):
        starts = [sentence.start, *(place for place in going_on if place in sentence[1:])]
        yield from (range(start, end) for start, end in zip(starts, [*starts[1:], sentence.stop], strict=True))


def _formula_in(part: Passage, catalogue: Catalogue) -> Expression | None:
    idle = _idle_in(part)
    operators = longest(_apart_from(part.on("creating"), part.on(*SIGNS)))
    names = _columns_in(part)
    numbers = [span for span in part.of_kind("NUMBER") if part.tokens[span.start].word[0].isdecimal()]
    named = sorted([*names, *_apart_from(names, longest(numbers))], key=lambda span: span.start)
    operators = sorted(_apart_from(named, operators), key=lambda span: span.start)
    signs = {SIGNS[span.value] for span in operators}
    if len(signs) != 1 or len({span.start for span in named}) < len(named):
        return None
    if not _is_all_of(part, [*idle, *operators, *named]) or not part.of_kind("DEFINED") + part.on(
        "it", "a_column", "the_new_column"
    ):
        return None
    operands = _operands_of(operators[0], named, part)
    sign = signs.pop()
    if len(operands) < 2 or (sign in "-/" and len(operands) > 2) or not all(_is_a_number(o, catalogue) for o in named):
        return None
    if {span.value for span in named} != {span.value for span in operands}:
        return None
    between = [token.word for token in part.tokens[operands[0].end : operands[1].start]]
    if (sign == "-" and "from" in between) or (sign == "/" and "into" in between):
        operands.reverse()
    nodes = [span.value if span.kind == "COLUMN" else Value(span.value.value) for span in operands]
    return reduce(lambda first, second: call(sign, first, second), nodes)


def _columns_in(part: Passage) -> list[Span]:
    """The likeliest for each run of words. A name takes in no sign that its heading lacks."""

    def hides_a_sign(name: Span) -> bool:
        words = {token.word for token in part.tokens[name.start : name.end]}
        return any(sign in words and sign not in name.value.name for sign in SIGNS.values())

    sure = longest([span for span in part.of_kind("COLUMN") if span.cost <= SURE_NAME and not hides_a_sign(span)])
    return [span for span in sure if not any(each.start == span.start and each.cost < span.cost for each in sure)]


def _operands_of(operator: Span, named: list[Span], part: Passage) -> list[Span]:
    """Those after it, and one that stands right before it, as in "height times width"."""
    nouns = {span.start for span in part.on("a_column") if span.end == operator.start}
    return [span for span in named if span.start >= operator.end or span.end in {operator.start, *nouns}]


def _is_a_number(operand: Span, catalogue: Catalogue) -> bool:
    if operand.kind == "NUMBER":
        return not operand.value.unit
    column = catalogue.table(operand.value.table).column(operand.value.name)
    return column is not None and column.type in ("integer", "number")


def _idle_in(part: Passage) -> list[Span]:
    """What adds nothing to a formula. That includes what the column is said to stand for."""
    idle = part.of_kind("talk", "DEFINED") + part.on("defining", "creating", "calling", "new", "a_column", "general")
    rows = [span for span in part.of_kind("NOUN") if not span.value.key] + part.of_kind("rows")
    idle += [span for span in part.of_kind("each") if any(row.start == span.end for row in rows)] + rows
    for opening in part.on("standing_for"):
        ends = [place for place in part.places if place > opening.end and part.tokens[place].word in (",", "by")]
        gloss = Passage(range(opening.start, min([*ends, part.places.stop])), part.tokens, part.all_spans, False)
        names = [span for span in gloss.of_kind("COLUMN", "VALUE", "FLAG", "WHEN") if span.cost <= SURE]
        if not (names or gloss.on(*SIGNS) or gloss.says(words_for("narrowing"))):
            idle.append(Span(gloss.places.start, gloss.places.stop, "talk", "aside"))
    return idle


def _is_all_of(part: Passage, spans: list[Span]) -> bool:
    accounted = places_of(spans)
    is_whole = all(place in accounted or part.tokens[place].word in MARKS for place in part.places)
    return is_whole and not part.says(words_for("narrowing"))


def _only_announces(part: Passage) -> bool:
    """ "Create a column called area", where another sentence has the formula."""
    is_of_the_column = bool(part.on("creating", "the_new_column") or part.of_kind("DEFINED"))
    return is_of_the_column and not part.of_kind("describe", "chart") and _is_all_of(part, _idle_in(part))


def _uses_among(spans: list[Span]) -> list[Span]:
    """Its name, and "the new column". Failing those, "it"."""
    uses = [span for span in spans if span.kind == "DEFINED"]
    beside = {place for use in uses for place in (use.start, use.start - 1)}
    uses += [span for span in longest(_on(spans, "the_new_column")) if span.end not in beside]
    return uses or _on(spans, "it")
