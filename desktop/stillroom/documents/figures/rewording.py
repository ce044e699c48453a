"""A question put in its tables' words, for a second try."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stillroom.core.documents import CELL_GAP
from stillroom.core.wording import quoted
from stillroom.documents.figures.cells import Cell, Table
from stillroom.documents.figures.lookup import said_in
from stillroom.documents.figures.tables import Tables
from stillroom.documents.figures.terms import name_of, root, roots, telling_terms
from stillroom.inference.encoders import embedder

LONGEST_CODE = 12
LONGEST_LABEL = 5
MOST_LABELS = 40
OWN_WORD = 3
"""A word that a document uses this often means something of its own there, and stands for no other."""
ALIKE = 0.58
AHEAD = 0.08
"""The least cosine between a word and the label that it stands for, and the least lead over the next label."""


@dataclass(frozen=True)
class Rewording:
    text: str
    remark: str
    via: Cell | None = None
    """The cell that says that the two are the same."""


def rewordings(question: str, shelf: list[Tables]) -> Iterator[Rewording]:
    for tables in shelf:
        yield from _by_code(question, tables)
    if spelt_out := _by_initials(question, shelf):
        yield spelt_out
    if nearest := _by_meaning(question, shelf):
        yield nearest


def _by_code(question: str, tables: Tables) -> Iterator[Rewording]:
    """One table gives a position its grade, and another lists by grade."""
    labelled = {(row[0].line.split(CELL_GAP)[0], row[0].table) for row in tables.rows}
    codes = {label for label, _ in labelled if len(label) <= LONGEST_CODE and not label.islower()}
    found = []
    for cell in tables.cells:
        is_a_code = cell.text in codes and cell.column and (cell.text, cell.table) not in labelled
        if not is_a_code or len(cell.label) <= 3:
            continue
        if said := re.search(rf"\b{re.escape(cell.label)}s?\b", question, re.IGNORECASE):
            found.append((said, cell))
    longest = max((len(said[0]) for said, _ in found), default=0)
    for said, cell in found[:MOST_LABELS]:
        if len(said[0]) == longest:
            text = question[: said.start()] + cell.text + question[said.end() :]
            yield Rewording(text, f"{cell.described}.", cell)


def _by_initials(question: str, shelf: list[Tables]) -> Rewording | None:
    """Take capitals that no table has for the one label that begins with words of those initials."""
    for letters in re.findall(r"\b[A-Z]{2,5}\b", question):
        if any(telling_terms(letters) & tables.by_term.keys() for tables in shelf):
            continue
        words = re.compile(
            r"[ -](?:(?:and|of|&) )?".join(rf"{letter}[a-z]+" for letter in letters) + r"(?=$|,| \()", re.I
        )
        headers = {text for tables in shelf for cell in tables.cells for text in (cell.label, cell.column)}
        names = {found[0].capitalize() for found in map(words.match, headers) if found}
        if len(names) == 1:
            (name,) = names
            text = re.sub(rf"\b{letters}\b", name.lower(), question)
            return Rewording(text, f"I took {quoted(letters)} to mean {quoted(name)}.")
    return None


def _by_meaning(question: str, shelf: list[Tables]) -> Rewording | None:
    """Take the one word that the documents do not use for the label that is nearest to it in meaning."""
    required = said_in(question).required
    unknown = [term for term in required if not any(term in tables.by_term for tables in shelf)]
    words = [word for word in re.findall(r"\b[a-z]{4,}\b", question) if root(word) in unknown]
    encoder = embedder()
    if len(unknown) != 1 or len(words) != 1 or not encoder:
        return None
    (word,) = words
    shared: Counter[Table] = Counter()
    for tables in shelf:
        if tables.words[root(word)] < OWN_WORD:
            for term in required:
                shared.update({cell.table for cell in tables.by_term.get(term, [])})
    cells = [cell for tables in shelf for cell in tables.cells if cell.table in shared]
    cells.sort(key=lambda cell: (-shared[cell.table], -len(cell.table.about & required)))
    headers = (re.sub(r" ?\(.*", "", text) for cell in cells for text in (cell.label, cell.column))
    labels = [
        text
        for text in dict.fromkeys(headers)
        if 0 < len(roots(text)) <= LONGEST_LABEL and name_of(text).needed - required and text[0].isalpha()
    ][:MOST_LABELS]
    if len(labels) < 2:
        return None
    vectors = encoder.vectors([word, *labels])
    cosines = vectors[1:] @ vectors[0]
    best, *others = np.argsort(-cosines)
    own = name_of(labels[best]).needed - required
    rivals = [cosines[other] for other in others if name_of(labels[other]).needed - required != own]
    if cosines[best] < ALIKE or cosines[best] - max(rivals, default=0) < AHEAD:
        return None
    text = re.sub(rf"\b{word}\b", lambda _: labels[best], question)
    return Rewording(text, f"I took {quoted(word)} to mean {quoted(labels[best])}.")
