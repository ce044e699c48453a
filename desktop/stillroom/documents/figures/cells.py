"""A table's cell, with all that says what it is."""

import re
from dataclasses import dataclass, field

from stillroom.core.documents import Citation
from stillroom.core.english import SCALES
from stillroom.documents.figures.periods import Period
from stillroom.documents.figures.terms import Name, name_of
from stillroom.documents.pages import RAISED

AMOUNT = re.compile(r"(\(?)[-−]?[$£€]? ?(\(?)(\d[\d,]*(?:\.\d+)?)")
ONE_AMOUNT = re.compile(
    rf"(?:approximately |about |~)?[-−+(£€ ]*(?:[A-Z]{{0,2}}\$)?[-−( ]*\d[\d,]*(?:\.\d+)?[ )%]*"
    rf"(?P<scale>thousand|million|billion|bn)?(?: ?\(\w{{1,2}}\)|[ *†‡{RAISED}])*"
)
UNIT = re.compile(r"\bin (thousand|million|billion)s\b|[($£€]\s?['’]?(000)['’]?s?\b|[$£€] ?(m|bn|million)s?\b", re.I)
CURRENCY = re.compile("[$£€]")
KIND_COSTS = {"statement": 0.0, "cash flows": 0.1, "tied": 0.4, "": 0.8}
"""How unlikely a kind of table is to be meant. A "tied" one repeats figures of the statements, so is of the whole."""
RESULT = re.compile(
    r"income(?! tax)|loss|profit|earnings|margin|equity|deficit|gain|benefit|net cash|cash flow|change|increase", re.I
)


def amount_in(text: str) -> float | None:
    """Brackets make it negative, as in accounts."""
    if not (found := AMOUNT.search(text)):
        return None
    return float(found[3].replace(",", "")) * (-1 if re.search("[-−(]", found[0]) else 1)


def scale_in(text: str) -> str:
    """The word for the scale that a caption or a header declares, such as "million"."""
    if not (found := UNIT.search(text)):
        return ""
    word = (found[1] or found[2] or found[3]).lower()
    return {"000": "thousand", "m": "million", "bn": "billion"}.get(word, word)


@dataclass(eq=False)
class Table:
    document: str
    caption: str
    kind: str
    """A key of `KIND_COSTS`."""
    about: frozenset[str]
    """The terms of its caption and of the header over its labels."""
    title: frozenset[str]
    """The terms of its caption alone."""
    context: str = ""
    """The heading that it stands under, its caption and the header over its labels."""
    notes: dict[str, str] = field(default_factory=dict)
    """What the lines below it say that its abbreviations and footnote letters stand for."""

    @property
    def is_a_statement(self) -> bool:
        return self.kind in ("statement", "cash flows")


@dataclass(eq=False, slots=True)
class Cell:
    table: Table
    page: int
    scanned: bool
    line: str
    text: str
    value: float | None
    label: str
    section: str
    column: str
    """Its header, without the period."""
    period: Period
    when: str
    """The period as it is printed."""
    scale: str
    """The scale that its table declares for it."""
    keys: tuple[Name, ...]
    """What its row is known by: the label, then the row's other words."""
    is_alone: bool
    """Whether its row has no other cell for this period, so that its header need not be named."""
    summed_as: frozenset[str] = frozenset()
    """The terms of the total that its row is a part of."""

    @property
    def around(self) -> frozenset[str]:
        """The terms of what it stands under, other than its row and its column."""
        return name_of(self.section).terms | self.summed_as | self.table.about

    @property
    def terms(self) -> frozenset[str]:
        return name_of(self.column).terms.union(*(key.terms for key in self.keys))

    @property
    def caption(self) -> str:
        return self.table.caption

    @property
    def is_percent(self) -> bool:
        return "%" in self.text or "%" in self.column

    @property
    def is_of_accounts(self) -> bool:
        """In accounts, a word more or less in a label makes it another figure."""
        return bool(self.period.year or self.scale or self.table.kind)

    @property
    def factor(self) -> float:
        own = ONE_AMOUNT.fullmatch(self.text)
        return SCALES.get((own and own["scale"]) or self.scale, 1)

    @property
    def is_an_outlay(self) -> bool:
        """Accounts print money paid out in brackets, which there do not mean less than nothing."""
        is_a_result = RESULT.search(self.label if self.keys[0].needed else self.caption)
        return "(" in self.text and bool(self.period.year) and not self.is_percent and not is_a_result

    @property
    def citation(self) -> Citation:
        return Citation(document=self.table.document, page=self.page, quote=self.line, scanned=self.scanned)

    @property
    def name(self) -> str:
        names = [self.label, self.column]
        if self.section.endswith(":") and len(self.label.split()) == 1:
            names.insert(0, self.section)
        return ", ".join(name.strip(" :") for name in names if name.strip(" :")) or self.caption

    @property
    def amount(self) -> str:
        return self.text + (f" (in {self.scale}s)" if self.scale else "")

    @property
    def described(self) -> str:
        return f"{self.name}{f' for {self.when}' if self.when else ''}: {self.amount}"

    def agrees_with(self, other: "Cell") -> bool:
        """Whether both print one figure, though rounded, scaled or signed differently."""
        if self.value is None or other.value is None:
            return self.text == other.text
        if abs(self.value) == abs(other.value):
            return True
        gap = abs(abs(self.value) * self.factor - abs(other.value) * other.factor)
        return self.factor != other.factor and gap <= max(self.step, other.step) / 2

    @property
    def step(self) -> float:
        """What its last digit is worth."""
        decimals = re.search(r"\.(\d+)", self.text)
        return self.factor / 10 ** (len(decimals[1]) if decimals else 0)
