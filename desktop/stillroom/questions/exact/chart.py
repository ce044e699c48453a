"""A bottom-up chart parser over spans. Rules join phrases across words that are only talk."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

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


@dataclass(frozen=True)
class Rule:
    kind: str
    symbols: tuple[str, ...]
    """A symbol that starts with ~ follows the one before it directly. One in quotes is that word."""
    slots: tuple[int | None, ...]
    """For each argument of the action, the part that gives it. It is None for a part that was left out."""
    action: Callable[..., Any]
    cost: float
    carries: bool


@dataclass
class Grammar:
    by_last_symbol: dict[str, list[Rule]] = field(default_factory=lambda: defaultdict(list))

    def rule(self, kind: str, *patterns: str, cost: float = 0, carries: bool = False) -> Callable[[Any], Any]:
        """The action is given the match, and the value of each symbol that has a capital. It returns None to refuse.

        In a pattern, `a|b` is either and `a?` may be left out. With `carries`, the first part is a condition that is
        carried along.
        """

        def register(action: Callable[..., Any]) -> Callable[..., Any]:
            for pattern in patterns:
                for symbols, slots in _expansions(pattern):
                    self.by_last_symbol[symbols[-1].lstrip("~")].append(
                        Rule(kind, symbols, slots, action, cost, carries)
                    )
            return action

        return register


def _expansions(pattern: str) -> Iterator[tuple[tuple[str, ...], tuple[int | None, ...]]]:
    places = pattern.split()
    choices = []
    for place in places:
        prefix = "~" if place.startswith("~") else ""
        options = [prefix + option for option in place.lstrip("~").rstrip("?").split("|")]
        choices.append([*options, ""] if place.endswith("?") else options)
    for chosen in product(*choices):
        positions = [sum(map(bool, chosen[:n])) if symbol else None for n, symbol in enumerate(chosen)]
        slots = [position for position, place in zip(positions, places, strict=True) if place.lstrip("~")[0].isupper()]
        yield tuple(filter(None, chosen)), tuple(slots)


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
            for parts, gap_cost in self._matches(rule.symbols, len(rule.symbols) - 1, last):
                match = Match(self._question, self._catalogue, parts)
                value = rule.action(match, *(None if slot is None else parts[slot].value for slot in rule.slots))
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

    def _matches(self, symbols: tuple[str, ...], place: int, phrase: Phrase) -> Iterator[tuple[list[Phrase], float]]:
        if place == 0:
            yield [phrase], 0
            return
        wanted = symbols[place - 1].lstrip("~")
        gaps = {phrase.start: 0.0} if symbols[place].startswith("~") else self._gaps[phrase.start]
        for end, cost in gaps.items():
            for before in self.ending[end].get(wanted, ()):
                for parts, earlier_cost in self._matches(symbols, place - 1, before):
                    yield [*parts, phrase], earlier_cost + cost


def _confirmed(span: Span) -> Span:
    return replace(span, is_a_guess=False)
