"""Variables as a person types them: names of columns with commas between them, or expressions."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from stillroom.core.query import Name
from stillroom.core.wording import find_name, matching_name
from stillroom.queries.parsing import WrongLine, parse_expression
from stillroom.queries.sampling.fields import field_of, fields_for
from stillroom.studies.subject import Subject

SIGNS = re.compile(r"[-+*/(<>=.\"]")


def first_named(typed: Mapping[str, Sequence[str]]) -> str:
    """It tells which table is meant."""
    return next((texts[0].split(",")[0] for texts in typed.values() if texts), "")


class TypedVariables:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._lines = {field.name: field.line for field in fields_for(None, subject.table, subject.catalogue)}

    def lines(self, text: str) -> list[str]:
        """Raises BadInput. A comma within a name or within brackets parts nothing."""
        parts = text.split(",")
        lines = []
        while parts:
            count = self._parts_in_the_first(parts)
            if typed := ",".join(parts[:count]).strip():
                lines.append(self.line(typed))
            parts = parts[count:]
        return lines

    def line(self, typed: str) -> str:
        subject = self._subject
        if name := matching_name(typed, list(self._lines)):
            return self._lines[name]
        with suppress(WrongLine):
            if isinstance(parse_expression(typed), Name) or SIGNS.search(typed):
                return field_of(subject.expression(typed), subject.table, subject.catalogue).line
        return self._lines[find_name(typed, list(self._lines), "column")]

    def _parts_in_the_first(self, parts: list[str]) -> int:
        most_in_a_name = 1 + max((name.count(",") for name in self._lines), default=0)
        for count in range(min(most_in_a_name, len(parts)), 0, -1):
            if matching_name(",".join(parts[:count]), list(self._lines)):
                return count
        open_brackets = 0
        for count, part in enumerate(parts, 1):
            open_brackets += part.count("(") - part.count(")")
            if open_brackets <= 0:
                return count
        return 1
