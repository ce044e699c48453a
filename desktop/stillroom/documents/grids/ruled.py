"""Tables whose cells have rules on all sides."""

from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise, product

from stillroom.documents.grids.values import is_amount
from stillroom.documents.layout import Box, Piece, rows_across

NEAR = 3
MOST_RULES = 400
"""A page with more in one direction holds a drawing."""
Place = tuple[int, int]


@dataclass
class Rule:
    at: float
    start: float
    end: float

    def reaches(self, point: float) -> bool:
        return self.start - NEAR <= point <= self.end + NEAR


def with_ruled_tables(words: list[Piece], boxes: list[Box]) -> list[Piece]:
    """Put one piece, which holds their cells, in the place of each ruled table's words."""
    upright = _joined([Rule((a + c) / 2, b, d) for a, b, c, d in boxes if d - b > c - a])
    level = _joined([Rule((b + d) / 2, a, c) for a, b, c, d in boxes if d - b <= c - a]) if upright else []
    if max(len(upright), len(level)) > MOST_RULES:
        return words
    for lattice in _lattices(level, upright):
        if table := lattice.table(words):
            taken = set(map(id, table.words))
            words = [*(word for word in words if id(word) not in taken), table]
    return words


def _joined(rules: list[Rule]) -> list[Rule]:
    """Join the rules that continue or double one another."""
    at = -1e9
    for rule in sorted(rules, key=lambda rule: rule.at):
        at = rule.at if rule.at > at + NEAR else at
        rule.at = at
    joined = list[Rule]()
    for rule in sorted(rules, key=lambda rule: (rule.at, rule.start)):
        if joined and joined[-1].at == rule.at and joined[-1].reaches(rule.start):
            joined[-1].end = max(joined[-1].end, rule.end)
        else:
            joined.append(rule)
    return joined


class Lattice:
    """Rules that touch one another."""

    def __init__(self, level: list[Rule], upright: list[Rule]) -> None:
        self.level = level
        self.upright = upright

    def table(self, words: list[Piece]) -> Piece | None:
        xs = _edges(self.upright, self.level)
        ys = _edges(self.level, self.upright)
        if len(xs) < 3 or len(ys) < 2:
            return None
        anchors = self._anchors(xs, ys)
        held = defaultdict[Place, list[Piece]](list)
        for word in words:
            place = (bisect(ys, (word.top + word.bottom) / 2) - 1, bisect(xs, word.middle) - 1)
            if place in anchors and not word.cells:
                held[anchors[place]].append(word)
        is_mostly_empty = len(held) < max(0.3 * len(set(anchors.values())), 2)
        if is_mostly_empty or any(map(_holds_several_figures, held.values())):
            return None
        rows = sorted({row for row, _ in held})
        columns = sorted({column for _, column in held})
        inside = [word for cell in held.values() for word in cell]
        starts_with_figures = any(is_amount(cell[0].text) for (row, _), cell in held.items() if row == rows[0])
        if starts_with_figures and _is_in_a_larger_table((xs[0], ys[0], xs[-1], ys[-1]), inside, words):
            return None
        text = " ".join(word.text for word in inside)
        cells = [[held.get(anchors[row, column], []) for column in columns] for row in rows]
        return Piece(text, xs[0], ys[0], xs[-1], ys[0] + inside[0].height, inside, order=inside[0].order, cells=cells)

    def _anchors(self, xs: list[float], ys: list[float]) -> dict[Place, Place]:
        """Find for each place the top left one of its cell, which is another where cells are merged."""
        rules_at = [defaultdict[float, list[Rule]](list) for _ in range(2)]
        for rules, found in zip((self.level, self.upright), rules_at, strict=True):
            for rule in rules:
                found[rule.at].append(rule)
        level, upright = rules_at
        anchors: dict[Place, Place] = {}
        for (row, (top, bottom)), (column, (left, right)) in product(enumerate(pairwise(ys)), enumerate(pairwise(xs))):
            if column and not any(rule.reaches((top + bottom) / 2) for rule in upright[left]):
                anchors[row, column] = anchors[row, column - 1]
            elif row and not any(rule.reaches((left + right) / 2) for rule in level[top]):
                anchors[row, column] = anchors[row - 1, column]
            else:
                anchors[row, column] = (row, column)
        return anchors


def _lattices(level: list[Rule], upright: list[Rule]) -> list[Lattice]:
    lattices = list[Lattice]()
    for rule in upright:
        whole = Lattice([other for other in level if other.reaches(rule.at) and rule.reaches(other.at)], [rule])
        crossed = set(map(id, whole.level))
        for lattice in [each for each in lattices if not crossed.isdisjoint(map(id, each.level))]:
            lattices.remove(lattice)
            whole.level += [other for other in lattice.level if id(other) not in crossed]
            whole.upright += lattice.upright
        if whole.level:
            lattices.append(whole)
    return lattices


def _edges(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """List where the rules are, and where those that cross them end if the table has no frame."""
    edges = sorted({rule.at for rule in rules})
    start = min(rule.start for rule in crossing)
    end = max(rule.end for rule in crossing)
    if start < edges[0] - 2 * NEAR:
        edges.insert(0, start)
    if end > edges[-1] + 2 * NEAR:
        edges.append(end)
    return edges


def _holds_several_figures(words: list[Piece]) -> bool:
    """Where a cell does, or has one far from its label, the rules part only groups of rows or of columns."""
    if len(words) < 2:
        return False
    rows = rows_across(words)
    has_a_label = any(is_amount(row[-1].text) and row[0].gap_to(row[-1]) > 3 * row[0].height for row in rows)
    return has_a_label or sum(is_amount(run.text) for row in rows for run in row) > 1


def _is_in_a_larger_table(box: Box, inside: list[Piece], words: list[Piece]) -> bool:
    """Say whether cells stand just above or beside the rules, which may frame only a total or one year's figures."""
    left, top, right, bottom = box
    reach = 3 * inside[0].height
    taken = set(inside)
    others = [word for word in words if word not in taken and top - reach < word.top < bottom]
    is_beside = any(word.top > top and word.right < left for word in others)
    above = rows_across([word for word in others if word.top <= top and left < word.middle < right])
    return is_beside or any(len(row) > 1 for row in above)
