"""The reply to a question that cannot be answered as it stands: one short question, with choices."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from stillroom.core.catalogue import Catalogue, Sense
from stillroom.core.chats import Marked, Option, Reply
from stillroom.core.english import FILLERS
from stillroom.core.query import Name, Statement
from stillroom.core.wording import capitalised, named, quoted
from stillroom.explore.senses import possible_spans, sense_of, sense_text, spans_naming
from stillroom.explore.unplaced import places_of, unknown_in, unplaced_in
from stillroom.explore.weight_words import all_as_worded
from stillroom.queries.answering import ENGINE
from stillroom.queries.printing import line_of
from stillroom.queries.reading import reading_of
from stillroom.questions.asking import MARGIN, Understanding
from stillroom.questions.exact.reader import Reading, read_exactly
from stillroom.questions.spans.finding import OF_THE_DATA, Spanned
from stillroom.questions.spans.lexicon import OTHER_WORD
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.tokens import words_in
from stillroom.questions.spans.vocabulary import vocabulary

MOST_CHOICES = 4
MOST_TRIED = 8
LONGEST_NAME = 3


@dataclass(frozen=True)
class Doubts:
    understood: Understanding
    catalogue: Catalogue
    shown: str
    last: Statement | None
    """What a follow-up builds on."""
    can_be_answered: Callable[[Statement], bool]
    """Nothing is offered that fails this."""

    @property
    def _question(self) -> Spanned:
        return self.understood.question

    @property
    def _lacking(self) -> str:
        """The words for which the tables seem to hold nothing, unless each of them has some meaning."""
        unknown = {self._question.tokens[place].text.casefold() for place in unknown_in(self._question)}
        lacking = self.understood.lacking
        return " ".join(lacking) if any(word.casefold() in unknown for word in lacking) else ""

    @cached_property
    def _readings(self) -> list[Reading]:
        return [each for each in self.understood.readings if self.can_be_answered(each.statement)]

    @cached_property
    def _unplaced(self) -> list[range]:
        return unplaced_in(self._question, self._readings[0] if self._readings else None)

    @property
    def _guesses(self) -> list[Span]:
        return [span for reading in self._readings[:1] for span in reading.spans if span.is_a_guess]

    @property
    def words(self) -> list[range]:
        """The runs of words that the doubt is about. There are none where it is about the whole question."""
        if self._unplaced or self._lacking:
            return [*self._unplaced, *(range(span.start, span.end) for span in self._guesses)]
        pair = _only_difference(*self._readings[:2]) if self._readings[1:] else None
        return [range(span.start, span.end) for span in self._guesses or (pair[:1] if pair else ())]

    def with_meaning(self, words: range, name: Name) -> Option | None:
        """The choice in which these words stand for that column or measure, if all is then settled."""
        found = [(span, self._read_with(span)) for span in spans_naming(name, words, self._question, self.catalogue)]
        found = [(span, readings) for span, readings in found if readings]
        if not found:
            return None
        span, (best, *rivals) = min(found, key=lambda pair: pair[1][0].cost)
        sense = sense_of(span, self._question, self.catalogue)
        if not sense or not _is_settled(best, rivals) or not self.can_be_answered(best.statement):
            return None
        return self._choice(_title(sense, [sense]), best, [sense])

    def reply(self) -> Reply:
        readings, unplaced = self._readings, self._unplaced
        if unplaced or self._lacking:
            reply = self._about_unplaced_words(unplaced, readings)
        elif self._guesses:
            reply = self._about_a_guess(self._guesses[0], readings)
        else:
            reply = self._about_one_phrase(readings) or self._about_the_whole(readings)
        if not unplaced:
            return reply
        return reply.changed(unplaced=Marked(text=self._question.text, places=places_of(self._question, unplaced)))

    def _about_a_guess(self, guess: Span, readings: list[Reading]) -> Reply:
        """Any other guess of the best reading is asked about next."""
        best = readings[0]
        sense = sense_of(guess, self._question, self.catalogue)
        if not sense:
            return self._about_the_whole(readings)
        rivals = [each for each in readings[1:] if guess in each.spans]
        is_settled = _stands_out(best, rivals) and sum(span.is_a_guess for span in best.spans) == 1
        agreed = self._choice("Yes", best, [sense], is_settled)
        others = [each for each in self._meanings(range(guess.start, guess.end)) if not _are_alike(each, agreed)]
        others = others[: MOST_CHOICES - 1]
        said = quoted(self._said(guess))
        # In "how many homes", a row is likelier than a column with a similar name.
        if sense.kind == "name" and any(each.kind == "row" for option in others[:1] for each in option.teaches):
            return _asking(f"What do you mean by {said}?", [others[0], agreed.changed(text=sense.name), *others[1:]])
        options = [agreed, *(each.changed(text=f"No: {each.text}") for each in others)]
        return _asking(f"By {said}, do you mean {sense_text(sense)}?", options)

    def _about_one_phrase(self, readings: list[Reading]) -> Reply | None:
        """For readings that differ only in what one phrase stands for."""
        if not readings:
            return None
        best = readings[0]
        rivals = [(reading, pair) for reading in readings[1:] if (pair := _only_difference(best, reading))]
        if not rivals or rivals[0][0] is not readings[1]:
            return None
        phrase = rivals[0][1][0]
        spans = [(best, phrase), *((reading, theirs) for reading, (ours, theirs) in rivals if ours == phrase)]
        senses = [sense for _, span in spans if (sense := sense_of(span, self._question, self.catalogue))]
        if len(senses) < len(spans):
            return None
        # A value, or a name in full, means one column in this question and another in the next.
        is_worth_keeping = all(
            sense.kind == "name" and span.cost > OTHER_WORD for sense, (_, span) in zip(senses, spans, strict=True)
        )
        options = [
            self._choice(_title(sense, senses), reading, [sense] if is_worth_keeping else [])
            for sense, (reading, _) in zip(senses, spans, strict=True)
        ]
        return _asking(f"Which do you mean by {quoted(self._said(phrase))}?", options)

    def _about_unplaced_words(self, unplaced: list[range], readings: list[Reading]) -> Reply:
        said = [self._question.said(run.start, run.stop) for run in unplaced]
        words = named(said)
        may_be_a_name = len(unplaced) == 1 and not _is_an_operator(said[0])
        meanings = self._meanings(unplaced[0]) if may_be_a_name else []
        if self._lacking:
            words = words if meanings else quoted(self._lacking)
            tables = named([table.name for table in self.catalogue.tables], 3)
            then = f"Do you mean {_these(meanings)}?" if meanings else "If a column holds it, use that column’s name."
            text = f"I found no column or value for {words} in {tables}. {then}"
            return Reply(status="unanswerable", text=text, options=meanings, engine=ENGINE)
        lines = [option.line for option in meanings]
        nearest = [self._whole(reading) for reading in readings if line_of(reading.statement) not in lines]
        if len(meanings) == 1 and meanings[0].teaches and not nearest:
            meant = sense_text(meanings[0].teaches[0])
            return _asking(f"By {words}, do you mean {meant}?", [meanings[0].changed(text="Yes")])
        if meanings:
            for reading in (reading for reading in readings if line_of(reading.statement) not in lines):
                if reading.unplaced == list(unplaced[0]):
                    meanings.append(self._choice(f"Leave {words} out", reading, []))
                    break
            return _asking(f"What do you mean by {words}?", meanings)
        if nearest:
            return _asking(f"I could not place {words}. Did you mean {_these(nearest)}?", nearest)
        return _asking(f"I could not place {words}. Try the name of a column or a value.", [])

    def _about_the_whole(self, readings: list[Reading]) -> Reply:
        if not readings:
            return _asking("I could not read that as a question about the tables.", [])
        options = [self._whole(reading) for reading in readings]
        return _asking("Which of these do you mean?" if options[1:] else "Do you mean this?", options)

    def _meanings(self, words: range) -> list[Option]:
        """The things that these words could name so that the whole question is read."""
        question = self._question
        said = question.words(words.start, words.stop)
        if len(said) > LONGEST_NAME or not all(word.isalpha() and word not in FILLERS for word in said):
            return []
        there = [span for span in question.spans if (span.start, span.end) == (words.start, words.stop)]
        guessed = sorted((span for span in there if span.is_a_guess), key=lambda span: span.cost)
        guessed = [replace(span, cost=0, note="", is_a_guess=False) for span in guessed]
        by_place = possible_spans(question, words, self.catalogue, self.shown)
        rows = [span for span in by_place[:1] if span.kind == "NOUN" and not span.value.key]
        possible = [*rows, *guessed, *by_place]
        found: dict[Statement, tuple[Sense, list[Reading]]] = {}
        for span in list(dict.fromkeys(possible))[:MOST_TRIED]:
            sense = sense_of(span, question, self.catalogue)
            readings = self._read_with(span)
            if (
                sense
                and readings
                and readings[0].statement not in found
                and self.can_be_answered(readings[0].statement)
            ):
                found[readings[0].statement] = (sense, readings)
            if len(found) == MOST_CHOICES:
                break
        senses = [sense for sense, _ in found.values()]
        options = []
        for sense, (best, *rivals) in found.values():
            options.append(self._choice(_title(sense, senses), best, [sense], _is_settled(best, rivals)))
        return options

    def _read_with(self, span: Span) -> list[Reading]:
        """The question's readings if the words of this span meant that, or none if the best is not whole."""
        question = self._question
        others = [each for each in question.spans if each.end <= span.start or each.start >= span.end]
        readings = read_exactly(replace(question, spans=[*others, span]), self.catalogue, self.shown, self.last)
        readings = all_as_worded(readings, question.text, self.catalogue)
        return readings if readings and span in readings[0].spans and not readings[0].unplaced else []

    def _said(self, span: Span) -> str:
        return self._question.said(span.start, span.end)

    def _whole(self, reading: Reading) -> Option:
        return Option(text=reading_of(reading.statement, self.catalogue), line=line_of(reading.statement))

    def _choice(self, title: str, reading: Reading, senses: list[Sense], is_settled: bool = True) -> Option:
        """Where the senses leave another doubt, the choice has no line, and the question is read again."""
        # To make "above" or "first" a name would spoil other questions.
        senses = [sense for sense in senses if not _is_an_operator(sense.word)]
        if senses and not is_settled:
            return Option(text=title, teaches=senses, then_ask=self._question.text)
        whole = self._whole(reading)
        return whole.changed(text=title, reading=whole.text, teaches=senses, then_ask=self._question.text)


def is_a_toss_up(readings: list[Reading]) -> bool:
    """Whether the two likeliest readings are whole, rest on no guess, and are as likely as each other."""
    whole = [each for each in readings[:2] if each.spans and not each.unplaced]
    rests_on_a_guess = any(span.is_a_guess for each in whole for span in each.spans)
    return len(whole) == 2 and not rests_on_a_guess and not _stands_out(whole[0], whole[1:])


def _is_an_operator(word: str) -> bool:
    return any(kind not in ("talk", "UNIT") for kind, _ in vocabulary().phrases.get(tuple(words_in(word)), []))


def _stands_out(best: Reading, rivals: list[Reading]) -> bool:
    return all(rival.cost >= best.cost + MARGIN for rival in rivals)


def _is_settled(best: Reading, rivals: list[Reading]) -> bool:
    return _stands_out(best, rivals) and not any(span.is_a_guess for span in best.spans)


def _title(sense: Sense, among: list[Sense]) -> str:
    name_the_table = any(other.table != sense.table for other in among)
    if sense.kind == "name" and not name_the_table:
        return sense.name
    if sense.kind == "thing" and not name_the_table:
        return capitalised(sense.name)
    return capitalised(sense_text(sense, name_the_table))


def _asking(text: str, options: list[Option]) -> Reply:
    return Reply(status="unsure", text=text, options=options, engine=ENGINE)


def _are_alike(one: Option, other: Option) -> bool:
    return one.teaches == other.teaches if one.teaches else one.line == other.line


def _these(options: list[Option]) -> str:
    return "one of these" if options[1:] else "this"


def _only_difference(one: Reading, other: Reading) -> tuple[Span, Span] | None:
    """The two spans, if the readings take just one phrase for different things of the tables."""
    ours = [span for span in one.spans if span.kind in OF_THE_DATA and span not in other.spans]
    theirs = [span for span in other.spans if span.kind in OF_THE_DATA and span not in one.spans]
    if len(ours) == len(theirs) == 1 and (ours[0].start, ours[0].end) == (theirs[0].start, theirs[0].end):
        return ours[0], theirs[0]
    return None
