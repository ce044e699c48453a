"""A column's profile in a few words."""

from datetime import UTC, datetime, timedelta

from stillroom.core.clock import duration_text, time_text
from stillroom.core.digits import readable
from stillroom.core.wording import counted, shortened
from stillroom.tables.records import NUMERIC, TEMPORAL, Column


def column_gist(column: Column, rows: int) -> str:
    if column.low is None or column.high is None:
        words = {"false": column.spelling[0], "true": column.spelling[1]} if column.type == "boolean" else {}
        common = [
            f"{shortened(words.get(value, value), 24)} ({count:,})" for value, count in column.common[:3] if count > 1
        ]
        if common:
            return f"commonest: {', '.join(common)}"
        if column.missing == rows:
            return "empty"
        if column.distinct and not column.common:  # It was shared without its values.
            return counted(column.distinct, "different value")
        return "mostly different values"
    if column.type in TEMPORAL:
        low, high = (datetime.fromtimestamp(0, UTC) + timedelta(seconds=value) for value in (column.low, column.high))
        return f"from {low.date()} to {high.date()}"
    if column.type == "time":
        return f"from {time_text(column.low)} to {time_text(column.high)}"
    if column.type == "duration":
        average = f", average {duration_text(column.total / (rows - column.missing), 0)}" if column.total else ""
        return f"from {duration_text(column.low)} to {duration_text(column.high)}{average}"
    average = (
        f", average {column.total / (rows - column.missing):,.2f}" if column.type in NUMERIC and column.total else ""
    )
    return f"from {readable(column.low)} to {readable(column.high)}{average}"
