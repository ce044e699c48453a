"""Choosing the few excerpts that a language model is shown. Reading is what takes its time."""

from stillroom.core.english import stems_of, telling_words
from stillroom.documents.answers import Library
from stillroom.documents.checks import fault_in
from stillroom.documents.figures import best_cells
from stillroom.documents.figures.changes import periods_in
from stillroom.documents.figures.periods import Period
from stillroom.documents.paraphrases import reworded
from stillroom.documents.picking.excerpts import Excerpt, excerpts_of, of_a_cell, shown
from stillroom.inference.encoders import embedder, reader, reranker
from stillroom.inference.tokens import tokens_in

HITS = 20
JUDGED = 20
"""So many of the hits' excerpts are given to the reranker and the reader."""
ROOM = 400
"""In tokens, by an estimate that errs high."""
MOST_EXCERPTS, MOST_FOR_A_FORMULA = 6, 9
MOST_OF_A_ROW = 4
CELLS, CELLS_FOR_A_FORMULA = 3, 4
"""So many of the cells that share most words with the question take part, whatever search finds."""
WORDS, MEANING, PASSAGE, JUDGEMENT, CLEARNESS = 8, 7, 0.15, 0.15, 0.12
"""The weights of an excerpt's share of the question's words, its cosine, the reranker's log odds for its passage and
for itself, and the reader's margin."""
FURTHEST_BEHIND = 6


def excerpts_for(library: Library, question: str, is_for_a_formula: bool) -> list[Excerpt]:
    """The best that fit the room. Those under one title stay together."""
    hits = library.search(question, HITS, HITS)
    shelf = library.tables()
    periods = periods_in(question)
    if is_for_a_formula and len(periods) == 1 and periods[0].year:
        periods.append(Period(periods[0].year - 1, periods[0].part))
    relevance: dict[Excerpt, float] = {}
    for hit in hits:
        for excerpt in excerpts_of(hit.passage, shelf, periods):
            relevance.setdefault(excerpt, hit.relevance or 0)
    cells = list(map(of_a_cell, best_cells(question, shelf, CELLS_FOR_A_FORMULA if is_for_a_formula else CELLS)))
    least = min(relevance.values(), default=0)
    ranked = _ranked(library, question, dict.fromkeys(cells, least) | relevance)
    if is_for_a_formula:  # Each of its figures has only a part of the question's words.
        return _fitting([*ranked[:2], *cells, *ranked[2:]], MOST_FOR_A_FORMULA)
    return _fitting([each for each in ranked if _could_answer(question, each)], MOST_EXCERPTS)


def _could_answer(question: str, excerpt: Excerpt) -> bool:
    """A small model would pick one for another year or subject. A sentence's kind shows only in the words picked."""
    fault = fault_in(question, excerpt.to_copy, excerpt.text, excerpt.passage)
    return not fault or (fault == "kind" and not excerpt.cell)


def _ranked(library: Library, question: str, relevance: dict[Excerpt, float]) -> list[Excerpt]:
    if not relevance:
        return []
    rarities = {word: library.index.rarity(word, library.among) for word in telling_words(question)}
    scores = {
        excerpt: PASSAGE * odds + WORDS * _share_said(question, rarities, excerpt.with_title)
        for excerpt, odds in relevance.items()
    }
    if encoder := embedder():
        vectors = encoder.vectors([question, *(each.text for each in relevance)])
        for excerpt, cosine in zip(relevance, vectors[1:] @ vectors[0], strict=True):
            scores[excerpt] += MEANING * float(cosine)
    likely = sorted(scores, key=lambda each: -scores[each])[:JUDGED]
    asked = [reworded(question, each.with_title) for each in likely]
    if judge := reranker():
        odds = judge.scores_of(zip(asked, (each.with_title for each in likely), strict=True))
        for excerpt, own in zip(likely, odds, strict=True):
            scores[excerpt] += JUDGEMENT * float(own)
    if model := reader():
        for excerpt, wording in zip(likely, asked, strict=True):
            scores[excerpt] += CLEARNESS * model.spans(wording, [excerpt.text])[0].margin
    least = max(scores[each] for each in likely) - FURTHEST_BEHIND
    return sorted((each for each in likely if scores[each] > least), key=lambda each: -scores[each])


def _share_said(question: str, rarities: dict[str, float], text: str) -> float:
    """How much of the question a text has, in its words or in others. Rare words count most."""
    lacking = stems_of(reworded(question, text)) - stems_of(text)
    said = sum(rarity for word, rarity in rarities.items() if not stems_of(word) & lacking)
    return said / (sum(rarities.values()) or 1)


def _fitting(excerpts: list[Excerpt], most: int) -> list[Excerpt]:
    chosen: list[Excerpt] = []
    for excerpt in excerpts:
        is_new = not any(_repeats(excerpt, other) for other in chosen)
        has_room = len(chosen) < most and tokens_in(shown(_grouped([*chosen, excerpt]))) <= ROOM
        if is_new and has_room and sum(other.quote == excerpt.quote for other in chosen) < MOST_OF_A_ROW:
            chosen.append(excerpt)
    return _grouped(chosen)


def _repeats(excerpt: Excerpt, other: Excerpt) -> bool:
    if excerpt.cell:
        return excerpt.text == other.text
    return set(telling_words(excerpt.text)) <= set(telling_words(other.text))


def _grouped(excerpts: list[Excerpt]) -> list[Excerpt]:
    documents = [excerpt.passage.document for excerpt in excerpts]
    titles = [excerpt.title for excerpt in excerpts]
    return sorted(excerpts, key=lambda each: (documents.index(each.passage.document), titles.index(each.title)))
