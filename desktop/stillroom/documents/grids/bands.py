"""Which of a page's lines belong to which table."""

from itertools import pairwise

from stillroom.documents.grids.values import YEAR, is_amount, is_figure
from stillroom.documents.layout import Row, space_between

MOST_LINES_INSIDE = 5
"""So many lines of one cell may stand between two of a table's rows, as labels and their second lines."""
WIDEST_SPACE = 3.5


def has_amounts(line: Row) -> bool:
    return any(is_amount(cell.text) for cell in line[1:])


def table_bands(lines: list[Row]) -> list[range]:
    groups = list[list[int]]()
    for number, line in enumerate(lines):
        if len(line) < 2:
            continue
        if groups and _is_one_table(lines, groups[-1], number):
            groups[-1].append(number)
        else:
            groups.append([number])
    bands = list[range]()
    for place, group in enumerate(groups):
        rows = [lines[number] for number in group]
        start = group[0]
        while start > (bands[-1].stop if bands else 0) and _belongs_above(lines[start - 1], lines[start], rows):
            start -= 1
        stop = group[-1] + 1
        limit = groups[place + 1][0] if place + 1 < len(groups) else len(lines)
        while stop < limit and _belongs_below(lines[stop], lines[stop - 1], rows):
            stop += 1
        bands.append(range(start, stop))
    return bands


def _is_one_table(lines: list[Row], group: list[int], number: int) -> bool:
    last = lines[group[-1]]
    line = lines[number]
    between = lines[group[-1] + 1 : number]
    spaces = [space_between(*pair) for pair in pairwise([last, *between, line])]
    labels = [alone for (alone,) in between if alone.left < last[1].left - alone.height]
    labels = [label for label in labels if not last[0].order < label.order < last[-1].order]
    if len(labels) > MOST_LINES_INSIDE or max(spaces) > WIDEST_SPACE or min(spaces) < -3:
        return False
    labels_right = min(last[1].left, line[1].left)
    last_left = max(last[-1].left, line[-1].left)
    if any(alone.left < labels_right - 8 * alone.height and alone.right > last_left for (alone,) in between):
        return False  # Prose runs across the columns.
    are_under_a_cell = all(any(abs(alone.left - cell.left) < 2 * cell.height for cell in last) for (alone,) in between)
    if between and not labels and are_under_a_cell and max(spaces) < 2.5 and not has_amounts(last):
        return True  # The rest of a long cell.
    if not has_amounts(line) and last[0].order < line[0].order < last[-1].order:
        return True  # It is written before the row's end.
    is_in_figures = any(has_amounts(lines[earlier]) for earlier in group[-3:])
    if not is_in_figures:
        return max(spaces) < 2.5 and (len(between) < 3 or max(spaces) < 1 or has_amounts(line))
    if has_amounts(line):
        has_a_sentence = any(alone.text.endswith((".", ":")) and len(alone.words) > 8 for (alone,) in between)
        return not has_a_sentence or max(spaces) < 0.9
    # A line with no amounts may be the header of another table, or a row of words in this one.
    left = min(lines[earlier][0].left for earlier in group)
    is_dated = all(YEAR.search(cell.text) for cell in line[1:])
    has_a_label = line[0].left < left + 4 * line[0].height
    if max(spaces) > 0.9:
        return False
    is_a_second_line = not between and spaces[0] < 0.3 and not is_dated
    return is_a_second_line or (has_a_label and not (is_dated and (between or line[-1].is_bold)))


def _belongs_above(line: Row, below: Row, rows: list[Row]) -> bool:
    """Say whether a line of one cell is a header over the figures, or the start of the first label."""
    figured = [row for row in rows if has_amounts(row)]
    space = space_between(line, below)
    if not figured or not -1 < space < 1:
        return False
    (cell,) = line
    if below is figured[0] and below[0].text[:1].islower() and cell.right < below[1].left:
        return space < 0.4 and not cell.text.endswith((":", "."))
    figures_left = min(row[1].left for row in figured)
    is_clear_of_labels = cell.left > max(row[0].right for row in figured) and cell.right > figures_left
    overhang = (5 if is_clear_of_labels else 2) * cell.height
    return cell.left > figures_left - overhang and not is_amount(cell.text)


def _belongs_below(line: Row, above: Row, rows: list[Row]) -> bool:
    """Say whether a line of one cell is the rest of a cell in the last row, or a total with no label."""
    (cell,) = line
    last = rows[-1]
    space = space_between(above, line)
    if is_figure(cell.text):
        return space < 1 and abs(cell.right - last[-1].right) < cell.height
    if last[-1].words[-1].order > cell.order > last[0].order and -1 < space < 1.5:
        return True  # It is written before the row's end.
    under = [other for other in last if other.gap_to(cell) < 0]
    if len(under) != 1 or not -1 < space < 0.35 or abs(cell.height - under[0].height) > 0.1 * cell.height:
        return False
    return under[0] is not last[0] or cell.text[:1].islower() or space < 0.1
