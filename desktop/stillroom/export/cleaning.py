"""A page without the characters and numbers that a file format may be unable to hold."""

import re
from dataclasses import fields, is_dataclass, replace
from datetime import date
from typing import Any

from stillroom.charts.channels import is_finite
from stillroom.core.chart import Chart
from stillroom.core.pages import Grid
from stillroom.core.record import Record
from stillroom.core.values import plain

LINE_ENDS = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def cleaned(part: Any) -> Any:
    """A copy of a page, or of any part of one."""
    if isinstance(part, list | tuple):
        return [cleaned(each) for each in part]
    if isinstance(part, dict):
        return {key: cleaned(each) for key, each in part.items()}
    if isinstance(part, Grid):
        return replace(_with_clean_fields(replace(part, rows=[])), rows=[list(map(_value, row)) for row in part.rows])
    if isinstance(part, Chart):
        part = part.model_copy(update={"rows": list(filter(is_finite, part.rows))})
    if isinstance(part, Record):
        return part.model_copy(update={name: cleaned(each) for name, each in part})
    return _with_clean_fields(part) if is_dataclass(part) else _value(part)


def _with_clean_fields(part: Any) -> Any:
    return replace(part, **{field.name: cleaned(getattr(part, field.name)) for field in fields(part)})


def _value(value: Any) -> Any:
    if not isinstance(value, str | date):
        value = plain(value)
    if isinstance(value, str) and not value.isprintable():
        return CONTROLS.sub("", LINE_ENDS.sub("\n", value))
    return value
