"""From lines of text to paragraphs."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from stillroom.documents.grids.cells import MARK
from stillroom.documents.layout import BROKEN, UNSPACED, Piece, space_between

STOPS = (".", ":", "?", "!")
CAPTION = re.compile(r"(?i:table|fig(?:ure|\.)|chart|exhibit) ?[\dIVX]+(?:[.-]\d+)*(?:[.:] |$)")
ITEM_NUMBER = re.compile(r"(\d{1,3})[.)] ")
SENTENCE = re.compile(r"(?:\b[^\W\d_]+[,.]? ){6}")
NEIGHBOURS = 12
"""So many lines before and after a line show how wide its column is."""


def paragraphs_of(lines: list[Piece]) -> list[Piece]:
    paragraphs = list[Piece]()
    for stack in _stacks(lines):
        edge = _right_edge(lines, stack)
        paragraphs.append(lines[stack[0]].copy())
        for before, line in pairwise(lines[number] for number in stack):
            if not _is_an_item(line, before, paragraphs[-1]) and _goes_on(before, line, edge):
                paragraphs[-1].take_line(line)
            else:
                paragraphs.append(line.copy())
    return paragraphs


def is_alike(one: Piece, other: Piece) -> bool:
    return abs(one.height - other.height) < 0.15 * other.height


def starts_mid_sentence(line: Piece) -> bool:
    return line.text[:1].islower() and not MARK.fullmatch(line.text.split(" ")[0])


def _stacks(lines: list[Piece]) -> Iterator[range]:
    """Part the lines where there is more space than inside the sentences, which may be double-spaced."""
    spaces = [space_between([before], [line]) for before, line in pairwise(lines)]
    inside = [
        space
        for space, (before, line) in zip(spaces, pairwise(lines), strict=True)
        if starts_mid_sentence(line) or (before.text[-1].isalpha() and UNSPACED.match(before.text[-1]))
    ]
    widest = max(0.6, min(median(inside) + 0.2, 2)) if len(inside) > 2 else 0.6
    start = 0
    for number, space in enumerate(spaces, 1):
        if not -0.5 < space < widest:
            yield range(start, number)
            start = number
    yield range(start, len(lines))


def _right_edge(lines: list[Piece], stack: range) -> float:
    """Prose shows its own width. Lines that all start anew may be a list, in a wider column."""
    own = lines[stack.start : stack.stop]
    if any(map(starts_mid_sentence, own[1:])):
        return max(line.right for line in own)
    around = lines[max(stack.start - NEIGHBOURS, 0) : stack.stop + NEIGHBOURS]
    under = sorted(line.right for line in around if abs(line.left - own[0].left) < 3 * line.height)
    return max(under[len(under) * 3 // 4] if under else 0, *(line.right for line in own))


def _is_an_item(line: Piece, before: Piece, paragraph: Piece) -> bool:
    """Say whether a line starts with a list's mark, and not with a number that ends a sentence."""
    first_word = line.text.split(" ")[0]
    if not MARK.fullmatch(first_word):
        return False
    this, last = ITEM_NUMBER.match(line.text), ITEM_NUMBER.match(paragraph.text)
    if this and last and int(this[1]) == int(last[1]) + 1:
        return True
    is_in_a_sentence = len(before.text) > 25 and before.text[-1:].islower() and abs(line.left - before.left) < 1
    return not (is_in_a_sentence and re.fullmatch(r"\d+\.\d+|\w\w[.)]", first_word))


def _goes_on(before: Piece, line: Piece, edge: float) -> bool:
    """A line was wrapped only if the next word had no room on it."""
    if before.text.endswith(BROKEN) or (UNSPACED.match(before.text[-1]) and edge - before.right < 2 * line.height):
        return True
    if before.is_bold != line.is_bold and before.right < line.right - 4 * line.height:
        return False
    if before.is_bold and (before.text.endswith("?") or line.text.startswith("(")):
        return False
    if before.is_code and line.is_code and not SENTENCE.search(before.text):
        return False
    if starts_mid_sentence(line) and not before.text.endswith("."):
        return before.width > 0.4 * line.width or len(before.words) > 3
    if before.text.endswith(STOPS) and (before.right < line.right - 2 * line.height or line.is_bold):
        return False
    word = (line.words or [line])[0]
    word_width = word.width * len(word.text.split(" ")[0]) / len(word.text)
    is_centred = abs(before.middle - line.middle) < 2 < abs(before.left - line.left)
    is_full = is_centred or edge - before.right < word_width + line.height + 0.08 * (edge - before.left)
    return is_full and len(before.text) > 25 and is_alike(before, line)


def is_cut_short(paragraph: Piece, rest: Piece) -> bool:
    """Say whether a paragraph goes on in another, as at the end of a column or around a picture."""
    if paragraph.text.endswith((*STOPS, ";")) or paragraph.is_code or rest.is_code or paragraph.is_bold:
        return False
    is_prose = len(paragraph.text) > 40 or paragraph.text.endswith(BROKEN)
    is_a_term = len(paragraph.text) < 100 and rest.top > paragraph.top and rest.left > paragraph.left + rest.height
    return is_prose and not is_a_term and starts_mid_sentence(rest) and is_alike(paragraph, rest)


def is_an_aside(paragraph: Piece, body: Piece) -> bool:
    """Say whether it is a caption or a footnote, which may stand in the middle of a sentence."""
    return paragraph.height < 0.92 * body.height or bool(CAPTION.match(paragraph.text))
