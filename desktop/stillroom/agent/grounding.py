"""Keeping a language model's invented numbers from the analyst, also while it streams."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from stillroom.core.chats import NumberSource, Outcome, TracedStep
from stillroom.core.english import NUMBER_WORDS, SCALES
from stillroom.core.wording import counted, listed, measured, words_of

NUMBER = re.compile(
    r"(?P<minus>(?<![\w)%])[-−][$£€]?)?"
    rf"(?:(?<![^\W_])(?<!\d\.)(?P<digits>(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?(?:e[-+]?\d{{1,2}})?|\.\d+)"
    rf"|\b(?P<word>(?:{'|'.join(NUMBER_WORDS)})(?:[- ](?:one|{'|'.join(list(NUMBER_WORDS)[:8])}))?"
    r"|(?:one|a)(?= (?:hundred|thousand|million|billion)))\b)"
    rf"(?: ?(?P<scale>{'|'.join(SCALES)})\b)?(?P<percent> ?(?:%|per ?cent\b))?",
    re.IGNORECASE,
)
SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?])\s+|(?<=\d\d[.!?])\s+|(?<=[ .]\d[.!?])\s+|\n+")
LIST_MARK = re.compile(r"\s*\d{1,2}[.)]\s")
LEANS_BACK = re.compile(r"(?i)\s*(?:this|that|these|so|therefore|thus)\b")
"""It opens a conclusion from the sentence before."""
HIGHEST = {"highest", "most", "largest", "biggest", "greatest", "top", "leads"}
LOWEST = {"lowest", "least", "smallest", "fewest", "bottom"}
PLAIN_WORDS = {"the", "and", "with", "that", "for", "are", "has", "its", "this", "from", "there", "where", "was"}


@dataclass(frozen=True)
class Number:
    start: int
    end: int
    value: float
    slack: float
    """How far rounding may have moved it."""
    is_percent: bool

    def matches(self, fact: float) -> bool:
        """A fall may be told without its sign, and a share as a percentage."""
        fact = fact if self.value < 0 else abs(fact)
        scales = (1, 100) if self.is_percent else (1,)
        return any(abs(self.value - fact * scale) <= self.slack * 1.000001 for scale in scales)


def numbers_in(text: str) -> Iterator[Number]:
    for found in NUMBER.finditer(text):
        digits = (found["digits"] or str(sum(NUMBER_WORDS.get(w, 1) for w in words_of(found["word"])))).replace(",", "")
        plain, _, exponent = digits.lower().partition("e")
        places = len(plain.partition(".")[2]) - int(exponent or 0)
        if "," in (found["digits"] or "") and not places:  # 1,200 may be 1,234. Two digits always count.
            places = max(len(digits.rstrip("0")), 2) - len(digits)
        scale = SCALES.get((found["scale"] or "").lower(), 1)
        value = float(digits) * scale * (-1 if found["minus"] else 1)
        yield Number(found.start(), found.end(), value, 0.5 * 10.0**-places * scale, bool(found["percent"]))


def values_in(cell: object) -> list[float]:
    if isinstance(cell, int | float):
        return [] if isinstance(cell, bool) else [cell]
    return [number.value for number in numbers_in(cell)] if isinstance(cell, str) else []


def _spoken(text: object) -> str:
    return f" {' '.join(words_of(str(text)))} "


@dataclass
class Grounded:
    text: str = ""
    links: list[NumberSource] = field(default_factory=list)
    left_out: int = 0


class Evidence:
    """The outcomes of one turn, and the lines of the ledger."""

    def __init__(self, steps: list[TracedStep], ledger: list[str]) -> None:
        self._outcomes = {number: step.outcome for number, step in reversed(list(enumerate(steps))) if step.outcome}
        self._ledger = ledger
        self._judged: dict[str, list[NumberSource] | None] = {}

    def ground(self, text: str, finished: bool = True) -> Grounded:
        """The sentences that hold. Until the text is finished, its last sentence waits."""
        ends = [end.end() for end in SENTENCE_END.finditer(text)] + ([len(text)] if finished else [])
        grounded = Grounded()
        follows_a_gap = False
        for sentence in (text[start:end] for start, end in zip([0, *ends], ends, strict=False)):
            if sentence not in self._judged:
                self._judged[sentence] = self._links(sentence)
            links = None if follows_a_gap and LEANS_BACK.match(sentence) else self._judged[sentence]
            follows_a_gap = links is None
            if links is None:
                grounded.left_out += 1
            elif grounded.text or sentence.strip():
                shift = len(grounded.text)
                grounded.links += [link.changed(start=link.start + shift, end=link.end + shift) for link in links]
                grounded.text += sentence
        grounded.text = grounded.text.rstrip()
        return grounded

    def _links(self, sentence: str) -> list[NumberSource] | None:
        mark = LIST_MARK.match(sentence)
        spoken = _spoken(sentence)
        named = {number: _rows_named(outcome, spoken) for number, outcome in self._outcomes.items()}
        if any(_contradicts(self._outcomes[number], rows, sentence) for number, rows in named.items()):
            return None
        numbers = [number for number in numbers_in(sentence) if number.start >= (mark.end() if mark else 0)]
        links = [self._in_outcomes(number, named) or self._in_ledger(number, spoken) for number in numbers]
        return [link for link in links if link] if all(links) else None

    def _in_outcomes(self, number: Number, named: dict[int, list[int]]) -> NumberSource | None:
        for step, outcome in self._outcomes.items():
            link = NumberSource(start=number.start, end=number.end, step=step)
            # Where the sentence names rows, another row's number does not back it.
            for row in named[step] or range(len(outcome.rows)):
                if any(number.matches(value) for cell in outcome.rows[row] for value in values_in(cell)):
                    return link.changed(row=row) if _was_computed(number, outcome) else None
            stated = values_in(f"{outcome.conditions} {' '.join(outcome.columns)}")
            if outcome.columns:
                stated.append(outcome.count)
            if _was_computed(number, outcome):
                stated += values_in(outcome.text)
            if any(map(number.matches, stated)):
                return link
        return None

    def _in_ledger(self, number: Number, spoken: str) -> NumberSource | None:
        """Among so many numbers one may agree by chance, so the line has to be about the same thing."""
        subject = {word[:5] for word in spoken.split() if len(word) > 2 and word.isalpha() and word not in PLAIN_WORDS}
        for line in self._ledger:
            if subject & {word[:5] for word in words_of(line)} and any(map(number.matches, values_in(line))):
                return NumberSource(start=number.start, end=number.end, line=line)
        return None


def _was_computed(number: Number, outcome: Outcome) -> bool:
    """Whether the number was worked out, and not just spelled in Python code that printed it.

    Small whole numbers are too common in code to tell, so they count as worked out.
    """
    spelled = [value for value in values_in(outcome.code) if abs(value) > 10 or value % 1]
    return outcome.language != "python" or not any(map(number.matches, spelled))


def _rows_named(outcome: Outcome, spoken: str) -> list[int]:
    return [
        number
        for number, row in enumerate(outcome.rows)
        if any(isinstance(cell, str) and len(cell) > 1 and cell.strip() and _spoken(cell) in spoken for cell in row)
    ]


def _contradicts(outcome: Outcome, named: list[int], sentence: str) -> bool:
    """Whether the sentence calls a row the highest or the lowest where the result says otherwise."""
    words = set(_spoken(sentence).replace(" at least ", " ").replace(" at most ", " ").split())
    wanted = [pick for pick, marks in ((max, HIGHEST), (min, LOWEST)) if words & marks]
    if len(named) != 1 or len(wanted) != 1 or words & {"second", "next", "third"}:
        return False
    columns = [values for values in zip(*outcome.rows, strict=True) if all(isinstance(v, int | float) for v in values)]
    # The first figure that it quotes from the row says which column it means.
    quoted = ([values for values in columns if number.matches(values[named[0]])] for number in numbers_in(sentence))
    columns = next(filter(None, quoted), columns)
    return bool(columns) and not any(values[named[0]] == wanted[0](values) for values in columns)


def told(outcome: Outcome) -> str:
    """An outcome in Stillroom's own words, for when none of the language model's can stand."""

    def shown(value: object) -> str:
        if value is None:
            return "missing"
        return measured(value) if isinstance(value, float) else str(value)

    if outcome.count == 1 and len(outcome.columns) <= 6:
        cells = zip(outcome.columns, outcome.rows[0], strict=True)
        return f"The result: {listed(f'{name} is {shown(value)}' for name, value in cells)}."
    return f"The result has {counted(outcome.count, 'row')}." if outcome.columns else "The result is below."
