"""Whether two pieces of code, written apart, gave the same result."""

import math
import re
from typing import Any

from stillroom.core.chats import Outcome, Reply

WARNING = re.compile(r"(?m)^.*:\d+: \w*Warning: .*\n(?:  .*\n)?")
MIDNIGHT = re.compile(r"[ T]00:00:00$")


def agree(one: Outcome, other: Outcome) -> bool:
    """The same rows, in any order. Headings differ between two tries, so a column is known by its values."""
    ours, theirs = _rows(one), _rows(other)
    if not ours or len(ours) != len(theirs) or len(ours[0]) != len(theirs[0]):
        return False
    if all(cell in (None, 0) for row in ours for cell in row):  # Two filters that match nothing prove nothing.
        return False
    columns = list(zip(*theirs, strict=True))
    matched = []
    for column in zip(*ours, strict=True):
        twins = [each for each in columns if _same(sorted(each, key=_order), sorted(column, key=_order))]
        if not twins:
            return False
        columns.remove(twins[0])
        matched.append(twins[0])
    pairs = zip(_sorted(ours), _sorted(list(zip(*matched, strict=True))), strict=True)
    return all(_same(a, b) for a, b in pairs)


def can_vouch_for(reply: Reply, outcome: Outcome) -> bool:
    """Whether agreeing on the result would back the reply. An opinion that quotes nothing of it stays an opinion."""
    names = [cell for row in _rows(outcome) for cell in row if isinstance(cell, str) and cell]
    return bool(reply.links or outcome.chart) or any(name.casefold() in reply.text.casefold() for name in names)


def _rows(outcome: Outcome) -> list[list[Any]]:
    """None of a result that was cut, as the rest may differ."""
    if outcome.columns:
        return [list(map(_plain, row)) for row in outcome.rows] if outcome.count <= len(outcome.rows) else []
    text = WARNING.sub("", outcome.text).strip()
    try:
        return [[_plain(float(text))]]
    except ValueError:
        return [[_plain(text.strip("'\""))]] if text else []


def _plain(cell: Any) -> float | str | None:
    if isinstance(cell, int | float):
        return float(cell) if math.isfinite(cell) else None
    return None if cell is None else MIDNIGHT.sub("", str(cell))


def _order(cell: Any) -> tuple[str, Any]:
    return type(cell).__name__, float(f"{cell:.8g}") if isinstance(cell, float) else cell or ""


def _sorted(rows: list[Any]) -> list[Any]:
    return sorted(rows, key=lambda row: list(map(_order, row)))


def _same(ours: Any, theirs: Any) -> bool:
    return all(
        _is_close(a, b) if isinstance(a, float) and isinstance(b, float) else a == b
        for a, b in zip(ours, theirs, strict=True)
    )


def _is_close(a: float, b: float) -> bool:
    """Sums taken in another order differ in their last digits, and one try may round to two places."""
    is_rounded = (a == round(b, 2) or b == round(a, 2)) and math.isclose(a, b, rel_tol=1e-3)
    return is_rounded or math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9)
