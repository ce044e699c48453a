"""The few sentences and cells that a language model is shown. Reading is what takes its time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath

from stillroom.core.documents import CELL_GAP
from stillroom.core.wording import shortened
from stillroom.documents.answers import Library
from stillroom.documents.figures import Cell, Tables, best_cells
from stillroom.documents.figures.changes import periods_in
from stillroom.documents.figures.periods import SOME_QUARTER, Period
from stillroom.documents.paraphrases import reworded
from stillroom.documents.passages import Passage, sentence_spans
from stillroom.documents.summaries import LEANS_BACK
from stillroom.inference.encoders import embedder, reranker
from stillroom.inference.tokens import tokens_in

HITS = 20
JUDGED = 40
"""So many of the hits' excerpts are reranked."""
ROOM = 460
"""In tokens, by an estimate that errs high."""
MOST_EXCERPTS = 10
MOST_OF_A_ROW = 4
CELLS_FOR_A_FIGURE, CELLS_FOR_A_FORMULA = 2, 5
"""So many of the cells that share most words with the question are shown, whatever search finds."""
LONGEST, LONGEST_ITEM, LONGEST_TITLE = 560, 200, 90
"""In characters."""
FEWEST_WORDS = 3
MEANING = 30
"""The weight of an excerpt's cosine, beside the reranker's log odds for it and for its passage."""
FURTHEST_BEHIND = 22


@dataclass(frozen=True)
class Excerpt:
    """A sentence, a list with its lead, a table's row of words, or a cell with a figure."""

    passage: Passage
    quote: str
    title: str
    """Its heading, or its table's caption."""
    text: str
    cell: Cell | None = None


def excerpts_for(library: Library, question: str, is_for_a_formula: bool) -> list[Excerpt]:
    """The best that fit the room. Those under one title stay together."""
    hits = library.search(question, HITS, HITS)
    shelf = library.tables()
    periods = periods_in(question)
    if is_for_a_formula and len(periods) == 1 and periods[0].year:
        periods.append(Period(periods[0].year - 1, periods[0].part))
    relevance: dict[Excerpt, float] = {}
    for hit in hits:
        for excerpt in (*_sentences(hit.passage), *_rows(hit.passage, shelf, periods)):
            relevance.setdefault(excerpt, hit.score if hit.relevance is None else hit.relevance)
    nearest = best_cells(question, shelf, CELLS_FOR_A_FORMULA if is_for_a_formula else CELLS_FOR_A_FIGURE)
    ranked = _ranked(question, relevance)
    chosen: list[Excerpt] = []
    for excerpt in [*ranked[:1], *map(_of_a_cell, nearest), *ranked[1:]]:
        is_new = not any(excerpt.text in other.text or other.text in excerpt.text for other in chosen)
        has_room = len(chosen) < MOST_EXCERPTS and tokens_in(shown(_grouped([*chosen, excerpt]))) <= ROOM
        if is_new and has_room and sum(other.quote == excerpt.quote for other in chosen) < MOST_OF_A_ROW:
            chosen.append(excerpt)
    return _grouped(chosen)


def shown(excerpts: list[Excerpt]) -> str:
    lines = []
    document = title = ""
    for number, excerpt in enumerate(excerpts, 1):
        if excerpt.passage.document != document:
            document = excerpt.passage.document
            lines.append(f"From {name_of(document)}:")
        if excerpt.title != title:
            title = excerpt.title
            lines.append(f"# {title}")
        lines.append(f"[{number}] {excerpt.text}")
    return "\n".join(lines)


def name_of(document: str) -> str:
    return shortened(PurePath(document).stem.replace("_", " "), LONGEST_TITLE)


def _ranked(question: str, relevance: dict[Excerpt, float]) -> list[Excerpt]:
    scores = dict(relevance)
    if scores and (encoder := embedder()):
        vectors = encoder.vectors([question, *(each.text for each in relevance)])
        for excerpt, cosine in zip(relevance, vectors[1:] @ vectors[0], strict=True):
            scores[excerpt] += MEANING * float(cosine)
    likely = sorted(scores, key=lambda each: -scores[each])[:JUDGED]
    if judge := reranker():
        texts = [f"{each.title}\n{each.text}" for each in likely]
        odds = judge.run((reworded(question, text), text) for text in texts)
        for excerpt, (_, own) in zip(likely, odds, strict=True):
            scores[excerpt] += float(own[0])
    least = max((scores[each] for each in likely), default=0) - FURTHEST_BEHIND
    return sorted((each for each in likely if scores[each] > least), key=lambda each: -scores[each])


def _grouped(excerpts: list[Excerpt]) -> list[Excerpt]:
    documents = [excerpt.passage.document for excerpt in excerpts]
    titles = [excerpt.title for excerpt in excerpts]
    return sorted(excerpts, key=lambda each: (documents.index(each.passage.document), titles.index(each.title)))


def _sentences(passage: Passage) -> Iterator[Excerpt]:
    """A sentence that leans on the one before comes with it, and one that leads a list with its items."""
    text = passage.text
    heading = passage.heading.partition("\n")[0]
    spans = list(sentence_spans(text))
    for place, (start, end) in enumerate(spans):
        if CELL_GAP in text[start:end] or text[start:end] in heading:
            continue
        before = spans[place - 1][0]
        if place and LEANS_BACK.match(text, start) and end - before <= LONGEST and CELL_GAP not in text[before:end]:
            start = before
        if not text[start:end].rstrip('"”’)').endswith((".", ";")):
            for item_start, item_end in spans[place + 1 :]:
                item = text[item_start:item_end]
                if item_end - start > LONGEST or len(item) > LONGEST_ITEM or CELL_GAP in item:
                    break
                end = item_end
        quote = text[start:end]
        if len(quote.split()) >= FEWEST_WORDS and len(quote) <= LONGEST:
            yield Excerpt(passage, quote, shortened(heading, LONGEST_TITLE), " ".join(quote.split()))


def _rows(passage: Passage, shelf: list[Tables], periods: list[Period]) -> Iterator[Excerpt]:
    """A row of figures gives its cells for the periods that are asked about. A row of words stays whole."""
    lines = set(passage.text.split("\n"))
    cells = (cell for tables in shelf if tables.document == passage.document for cell in tables.cells)
    for line, group in groupby((c for c in cells if c.page == passage.page and c.line in lines), lambda c: c.line):
        row = list(group)
        if 2 * sum(cell.value is not None for cell in row) > len(row):
            yield from (_of_a_cell(cell) for cell in row if any(_is_in(cell.period, each) for each in periods))
        elif len(line) <= LONGEST:
            named = [f"{head}: {c.text}" if (head := f"{c.column} {c.when}".strip()) else c.text for c in row]
            text = CELL_GAP.join([row[0].label, *named])
            yield Excerpt(passage, line, shortened(row[0].caption, LONGEST_TITLE), text)


def _is_in(period: Period, asked: Period) -> bool:
    is_that_year = not asked.year or period.year in (asked.year, None)
    return is_that_year and (period.part == asked.part or (period.part == SOME_QUARTER and asked.part != ""))


def _of_a_cell(cell: Cell) -> Excerpt:
    passage = Passage(cell.table.document, cell.page, cell.caption, cell.described, cell.scanned)
    return Excerpt(passage, cell.line, shortened(cell.caption, LONGEST_TITLE), cell.described, cell)
