"""A bottom-up chart parser over spans. Rules join phrases across words that are only talk."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from stillroom.core.catalogue import Catalogue
from stillroom.questions.spans.finding import TALK_THAT_NAMES, Spanned
from stillroom.questions.spans.span import Span

KEPT_OF_A_KIND = 6
MOST_PHRASES = 6000
LONGEST_GAP = 5
GUESS = 1.0
"""What it adds to a span's cost that it is a guess."""


@dataclass(frozen=True, slots=True)
class Phrase:
    start: int
    end: int
    kind: str
    value: Any
    cost: float
    carried: tuple["Phrase", ...] = ()
    """Conditions that stand inside it, as "married" does in "how many married clients"."""
    spans: tuple[Span, ...] = ()


@dataclass
class Match:
    """The phrases that a rule is tried on."""

    question: Spanned
    catalogue: Catalogue
    parts: list[Phrase]
    cost: float = 0
    """A rule adds to it where its result is less likely."""
    confirms: bool = False
    """A rule sets it where the parts bear each other out, so that none of them is a guess any more."""

    def words(self, part: int) -> list[str]:
        return self.question.words(self.parts[part].start, self.parts[part].end)

    def before(self, count: int = 1) -> list[str]:
        """The words in front of the first part."""
        start = self.parts[0].start
        return self.question.words(max(start - count, 0), start)

    def after(self, count: int = 1) -> list[str]:
        end = self.parts[-1].end
        return self.question.words(end, end + count)

    def gap(self, before: int) -> list[str]:
        """The words that were passed over in front of a part."""
        return self.question.words(self.parts[before - 1].end, self.parts[before].start)


class Place(NamedTuple):
    """One word of a pattern."""

    symbols: tuple[str, ...]
    """The kinds of phrase that may stand there. One in quotes is that word."""
    follows_directly: bool
    is_optional: bool
    is_an_argument: bool


Filling = list[Phrase | None]
"""The phrase in each place of a pattern, or None where it is left out."""


@dataclass(frozen=True)
class Rule:
    kind: str
    places: tuple[Place, ...]
    action: Callable[..., Any]
    cost: float
    carries: bool

    def choices_in(self, filling: Filling) -> list[int]:
        """Which symbol of each place was taken. Leaving a place out is its last choice."""
        pairs = zip(self.places, filling, strict=True)
        return [place.symbols.index(part.kind) if part else len(place.symbols) for place, part in pairs]


@dataclass
class Grammar:
    by_last_symbol: dict[str, list[Rule]] = field(default_factory=lambda: defaultdict(list))

    def rule(self, kind: str, *patterns: str, cost: float = 0, carries: bool = False) -> Callable[[Any], Any]:
        """The action is given the match, and the value of each symbol that has a capital. It returns None to refuse.

        In a pattern, `a|b` is either, `a?` may be left out and `~a` follows the part before it directly. With
        `carries`, the first part is a condition that is carried along.
        """

        def register(action: Callable[..., Any]) -> Callable[..., Any]:
            for pattern in patterns:
                rule = Rule(kind, tuple(map(_place, pattern.split())), action, cost, carries)
                for symbol in {each for number in _last_places(rule.places) for each in rule.places[number].symbols}:
                    self.by_last_symbol[symbol].append(rule)
            return action

        return register


def _place(word: str) -> Place:
    symbols = word.lstrip("~").rstrip("?")
    return Place(tuple(symbols.split("|")), word.startswith("~"), word.endswith("?"), symbols[0].isupper())


def _last_places(places: tuple[Place, ...]) -> range:
    """Those that a match may end in, as all after them are optional."""
    last_needed = max((number for number, place in enumerate(places) if not place.is_optional), default=0)
    return range(last_needed, len(places))


class Chart:
    def __init__(self, grammar: Grammar, question: Spanned, catalogue: Catalogue) -> None:
        self._grammar = grammar
        self._question = question
        self._catalogue = catalogue
        self.ending: dict[int, dict[str, list[Phrase]]] = defaultdict(lambda: defaultdict(list))
        self._gaps = self._find_gaps()
        self._count = 0
        leaves = [
            Phrase(span.start, span.end, span.kind, span.value, span.cost + GUESS * span.is_a_guess, spans=(span,))
            for span in question.spans
        ]
        leaves += [Phrase(n, n + 1, f"'{token.word}'", None, 0) for n, token in enumerate(question.tokens)]
        for end in range(1, len(question.tokens) + 1):
            waiting = [leaf for leaf in leaves if leaf.end == end and leaf.kind != "talk"]
            while waiting and self._count < MOST_PHRASES:
                phrase = min(waiting, key=lambda each: (-each.start, each.cost))
                waiting.remove(phrase)
                if self._keep(phrase):
                    waiting += self._completed_by(phrase)

    def _find_gaps(self) -> dict[int, dict[int, float]]:
        """For each place, where the phrase before it may end, and what the talk between them costs."""
        gaps: dict[int, dict[int, float]] = {}
        for place in range(len(self._question.tokens) + 1):
            gaps[place] = {place: 0}
            for span in self._question.talk:
                parts_phrases = span.value in ("mark", "aside") and self._question.tokens[span.start].word not in "(-:"
                if span.end == place and not parts_phrases and (span.cost < TALK_THAT_NAMES or span.value == "verbs"):
                    for start, cost in gaps[span.start].items():
                        if place - start <= LONGEST_GAP and cost + span.cost < gaps[place].get(start, 99):
                            gaps[place][start] = cost + span.cost
        return gaps

    def _keep(self, phrase: Phrase) -> bool:
        known = self.ending[phrase.end][phrase.kind]
        rivals = [each for each in known if each.start == phrase.start]
        carried = [each.value for each in phrase.carried]
        for rival in rivals:
            if rival.value == phrase.value and [each.value for each in rival.carried] == carried:
                if rival.cost <= phrase.cost:
                    return False
                known.remove(rival)
        if sum(rival.cost <= phrase.cost for rival in rivals) >= KEPT_OF_A_KIND:
            return False
        known.append(phrase)
        self._count += 1
        return True

    def _completed_by(self, last: Phrase) -> Iterator[Phrase]:
        for rule in self._grammar.by_last_symbol.get(last.kind, ()):
            for filling, gap_cost in self._matches(rule, last):
                parts = [part for part in filling if part]
                given = [part for place, part in zip(rule.places, filling, strict=True) if place.is_an_argument]
                match = Match(self._question, self._catalogue, parts)
                value = rule.action(match, *(part.value if part else None for part in given))
                if value is None:
                    continue
                carried = tuple(each for part in parts for each in part.carried)
                yield Phrase(
                    parts[0].start,
                    last.end,
                    rule.kind,
                    value,
                    sum(part.cost for part in parts) + gap_cost + rule.cost + match.cost,
                    (parts[0], *carried) if rule.carries else carried,
                    tuple(_confirmed(span) if match.confirms else span for part in parts for span in part.spans),
                )

    def _matches(self, rule: Rule, last: Phrase) -> list[tuple[Filling, float]]:
        """The ways to fill a rule's places, with the cost of the talk in them. A place's first symbols come first."""
        matches: list[tuple[Filling, float]] = []
        for number in _last_places(rule.places):
            if last.kind in rule.places[number].symbols:
                left_out = [None] * (len(rule.places) - number - 1)
                earlier = self._before(rule.places[:number], last.start, rule.places[number].follows_directly)
                matches += [([*filling, last, *left_out], cost) for filling, cost in earlier]
        return sorted(matches, key=lambda match: rule.choices_in(match[0])) if len(matches) > 1 else matches

    def _before(self, places: tuple[Place, ...], start: int, directly: bool) -> Iterator[tuple[Filling, float]]:
        """The ways to fill these places in front of a phrase that begins at `start`."""
        if not places:
            yield [], 0
            return
        earlier, place = places[:-1], places[-1]
        gaps = {start: 0.0} if directly else self._gaps[start]
        for end, cost in gaps.items():
            for symbol in place.symbols:
                for phrase in self.ending[end].get(symbol, ()):
                    for filling, earlier_cost in self._before(earlier, phrase.start, place.follows_directly):
                        yield [*filling, phrase], earlier_cost + cost
        if place.is_optional:
            for filling, cost in self._before(earlier, start, directly):
                yield [*filling, None], cost


def _confirmed(span: Span) -> Span:
    return replace(span, is_a_guess=False)
