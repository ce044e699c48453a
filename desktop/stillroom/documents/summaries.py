"""A document's key sentences, section by section."""

import math
from collections import Counter

from stillroom.core.chats import Reply
from stillroom.core.documents import CELL_GAP, Citation
from stillroom.core.english import stems_of
from stillroom.core.wording import named
from stillroom.documents.passages import Passage, sentence_spans

ENGINE = "extract"


def key_sentences(passages: list[Passage], count: int) -> list[Citation]:
    """From each section, the sentence that best stands for it and for the whole, and that repeats no earlier pick."""
    sentences = [
        (p, text, stems_of(text))
        for p in passages
        for a, b in sentence_spans(p.text)
        if CELL_GAP not in (text := p.text[a:b])
    ]
    whole = [
        each
        for each in sentences
        if 40 < len(each[1]) < 400 and each[1].rstrip('"”’)').endswith((".", "。")) and not each[1][0].islower()
    ]
    sentences = list({text: (p, text, stems) for p, text, stems in reversed(whole or sentences)}.values())[::-1]
    everywhere = Counter(word for _, _, stems in sentences for word in stems if not word.isdigit())
    rarity = {word: math.log(1 + len(sentences) / n) for word, n in everywhere.items()}
    picked: list[Citation] = []
    used: set[str] = set()
    size = max(-(-len(sentences) // count), 1)
    for section in (sentences[start : start + size] for start in range(0, len(sentences), size)):
        here = Counter(word for _, _, stems in section for word in stems)
        weights = {
            word: math.log(here[word]) * rarity.get(word, 0) + 0.5 * math.log(everywhere[word] or 1) for word in here
        }
        scores = [
            sum(weights[word] for word in stems - used) / (len(stems) + 8) * (1.25 if p.text.startswith(text) else 1)
            for p, text, stems in section
        ]
        # A short document's opening mostly says what it is. That of a long one is a cover or a form.
        passage, text, stems = section[scores.index(max(scores)) if picked or len(sentences) > 1000 else 0]
        picked.append(passage.cite(text))
        used = stems
    return picked


def extract(documents: list[list[Passage]]) -> Reply:
    each = max(min(3 + max(map(len, documents)) // 12, 10) // len(documents), 1)
    citations = [citation for passages in documents for citation in key_sentences(passages, each)]
    lines = [f"• {c.quote} ({f'{c.document}, ' if len(documents) > 1 else ''}page {c.page})" for c in citations]
    reading = f"These are key sentences of {named(dict.fromkeys(c.document for c in citations))}, word for word."
    return Reply(
        status="answered" if lines else "unanswerable",
        text="\n\n".join(lines) or "There are no sentences to summarise.",
        citations=citations,
        reading=reading,
        engine=ENGINE,
    )
