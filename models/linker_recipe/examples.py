"""The labelled questions, each on its made-up table as Stillroom's own import understands it."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import pandas as pd

from stillroom.core.query import Name
from stillroom.questions.spans.finding import OF_THE_DATA, spans_in
from stillroom.questions.spans.lexicon import Lexicon
from stillroom.questions.spans.linking.candidates import MERE_TALK, OF_ROWS, Candidate, candidates_of
from stillroom.questions.spans.linking.phrases import phrases_to_link
from stillroom.questions.spans.linking.signs import Question, Signs, signs_of
from stillroom.questions.spans.linking.vectors import EncodedCandidates
from stillroom.questions.spans.span import Flag, Noun, Values
from stillroom.questions.spans.tokens import key_of, words_in
from stillroom.workspace import Workspace

QUESTIONS = Path(__file__).parent / "questions"
MARKED = re.compile(r"\[([^=\]]+)=([^\]]+)\]")
ROWS, NOTHING, TALK = "*", "-", "~"
TABLE_LENGTH = 240
OF_MANY_TABLES = re.compile(
    "people|person|individual|customer|client|user|member|patient|employee|staff|worker|item|product|unit|entr|record|"
    "case|job|transaction|payment|purchase|order|sale|event|visit|trip|journey|sample|subject|participant"
)
"""Words for the rows that might suit a second table by chance."""


@dataclass
class Example:
    trade: str
    question: Question
    phrase: range
    candidates: list[Candidate]
    signs: Signs
    right: list[int]
    """The places of the candidates that it means. There are none if it means nothing in the table."""
    is_scored: bool
    """It is no variation, and the catalogue lacks the phrase, so that the linker would be asked about it."""


def examples_by_table(work: Path) -> Iterator[list[Example]]:
    for file in sorted(QUESTIONS.glob("*.txt")):
        tables = []
        for block in re.split(r"(?m)^# (?=\w+: )", file.read_text("utf-8"))[1:]:
            heading, *lines = block.strip().splitlines()
            name, columns = heading.split(": ", 1)
            tables.append((_lexicon(name, _table(columns.split(", ")), work / file.stem), lines))
        for place, (lexicon, lines) in enumerate(tables):
            other_rows = candidates_of(tables[place - 1][0])[0]
            yield [example for line in lines for example in _examples(file.stem, line, lexicon, other_rows)]


def _table(columns: list[str]) -> pd.DataFrame:
    chance = random.Random(0)
    makers = {
        "#": lambda row: f"K{1000 + row}",
        "@": lambda row: date(2019, 1, 1) + timedelta(days=chance.randrange(1800)),
        "$": lambda row: f"${chance.uniform(5, 900):.2f}",
        "+": lambda row: chance.randrange(400),
        "~": lambda row: round(chance.uniform(18, 80), 1),
        "?": lambda row: chance.choice(["Yes", "No"]),
        "!": lambda row: f"Xq{chance.randrange(70)} Zv",
    }
    made = {}
    for column in columns:
        if ": " in column:
            name, values = column.split(": ")
            made[name] = chance.choices(values.split("/"), k=TABLE_LENGTH)
        else:
            made[column[:-1]] = [makers[column[-1]](row) for row in range(TABLE_LENGTH)]
    return pd.DataFrame(made)


def _lexicon(name: str, table: pd.DataFrame, folder: Path) -> Lexicon:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.stillroom"
    is_new = not path.exists()
    workspace = Workspace(path, create=True)
    if is_new:
        table.to_csv(folder / f"{name}.csv", index=False)
        workspace.add([folder / f"{name}.csv"])
    catalogue = workspace.catalogues.current()
    workspace.close_files()
    return Lexicon(catalogue, lambda _, column: sorted(set(map(str, table[column]))))


def _examples(trade: str, line: str, lexicon: Lexicon, other_rows: Candidate) -> Iterator[Example]:
    text = MARKED.sub(r"\1", line)
    spanned = spans_in(text, lexicon, link=False)
    candidates = candidates_of(lexicon)
    labels = {}
    for mark in MARKED.finditer(line):
        start = len(MARKED.sub(r"\1", line[: mark.start()]))
        places = [n for n, token in enumerate(spanned.tokens) if start <= token.start < start + len(mark[1])]
        labels[range(places[0], places[-1] + 1)] = mark[2]
    marked = set(labels)
    # A phrase that runs over the edge of a marked one is cut wrongly. Other unmarked words may go either way.
    unknown = phrases_to_link(spanned.tokens, spanned.spans)
    for phrase in unknown:
        if any(set(phrase) & set(other) and set(phrase) - set(other) for other in marked):
            labels.setdefault(phrase, NOTHING)
    for phrase, label in labels.items():
        others = [span for span in spanned.spans if not (span.kind in OF_THE_DATA and span.start in phrase)]
        question = Question(text, spanned.tokens, others)
        said = question.said(phrase)
        if label != NOTHING and not any(_is_meant(label, each) for each in candidates):
            print(f"Left out, as the catalogue has no {label}: {line}")
            continue
        as_written = [_without_word(said, each) for each in candidates]
        for meaning, offered in [(label, as_written), *_variations(label, said, as_written, other_rows)]:
            right = [place for place, each in enumerate(offered) if _is_meant(meaning, each)]
            signs = signs_of(phrase, question, EncodedCandidates(offered))
            yield Example(trade, question, phrase, offered, signs, right, offered is as_written and phrase in unknown)


def _variations(
    label: str, said: str, candidates: list[Candidate], other_rows: Candidate
) -> Iterator[tuple[str, list[Candidate]]]:
    """Other tables, with the phrase's label in each, so that the question alone never settles what it means."""
    if label == ROWS and not OF_MANY_TABLES.match(said.lower()):
        yield NOTHING, [other_rows, *candidates[1:]]
        yield NOTHING, [_in_a_nameless_table(other_rows), *candidates[1:]]
    if label in (ROWS, NOTHING, TALK):
        yield label, list(map(_in_a_nameless_table, candidates))
    else:
        column = label.split(":")[0]
        yield NOTHING, [each for each in candidates if not _is_of(column, each) and not _is_meant(label, each)]


def _in_a_nameless_table(candidate: Candidate) -> Candidate:
    if candidate.sort not in OF_ROWS:
        return candidate
    _name, _key, *columns = candidate.setting.split(", ")
    return replace(candidate, wordings=("data",), setting=", ".join(["data", "id", *columns]))


def _without_word(said: str, candidate: Candidate) -> Candidate:
    """The linker only meets words that the catalogue lacks, so it must not learn to look them up."""
    own, *others = candidate.wordings
    key = key_of(words_in(said))
    return replace(candidate, wordings=(own, *(other for other in others if key_of(words_in(other)) != key)))


def _is_of(column: str, candidate: Candidate) -> bool:
    return isinstance(candidate.value, Values | Flag) and candidate.value.column.name == column


def _is_meant(label: str, candidate: Candidate) -> bool:
    if candidate == MERE_TALK:
        return label == TALK
    match candidate.value:
        case Noun() if candidate.sort in OF_ROWS:
            return label == ROWS
        case Noun(key=key):
            return label == key
        case Name(name=name):
            return label == name
        case Values(values=values):
            return label in values
        case Flag(column=column, is_yes=is_yes):
            return label == f"{column.name}:{'y' if is_yes else 'n'}"
    return False
