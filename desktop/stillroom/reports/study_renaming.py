"""A statistical study whose columns or tables have other names. Its options know a variable by name, and follow."""

import re
from collections.abc import Callable

from stillroom.core.query import Name, walk
from stillroom.core.statistics import OptionValue
from stillroom.core.studies import StatisticsStudy
from stillroom.queries.parsing import parse_expression
from stillroom.queries.sampling.fields import title_of_column
from stillroom.statistics.forms import FORMS


def changed_study(study: StatisticsStudy, change: Callable[[str], str]) -> StatisticsStudy:
    """With `change` applied to each of its expressions."""
    changed = study.changed(
        variables={slot: list(map(change, lines)) for slot, lines in study.variables.items()},
        where=change(study.where),
        weight=study.weight and change(study.weight),
    )
    if changed.variables == study.variables or study.analysis not in FORMS:
        return changed
    names = _Names(study, changed)
    kinds = {setting.name: setting.kind for setting in FORMS[study.analysis].settings}
    options = {name: names.option(value, kinds.get(name, "")) for name, value in study.options.items()}
    return changed.changed(options=options)


class _Names:
    def __init__(self, before: StatisticsStudy, after: StatisticsStudy) -> None:
        self._columns: dict[str, str] = {}
        """The name of each variable that is a column, and what it becomes."""
        self._words: dict[str, str] = {}
        """The same for what may be only a part of a variable's name."""
        for old_line, new_line in zip(before.variable_lines, after.variable_lines, strict=True):
            old, new = parse_expression(old_line), parse_expression(new_line)
            if isinstance(old, Name) and isinstance(new, Name):
                self._columns[title_of_column(old, before.table)] = title_of_column(new, after.table)
            for was, now in zip(walk(old), walk(new), strict=False):
                if isinstance(was, Name) and isinstance(now, Name) and was.name != now.name:
                    self._words[was.name] = now.name

    def option(self, value: OptionValue, kind: str) -> OptionValue:
        change = {"variables": self._variable, "references": self._reference, "interactions": self._interaction}
        return list(map(change[kind], value)) if kind in change and isinstance(value, list) else value

    def _variable(self, name: str) -> str:
        if name in self._columns or not self._words:
            return self._columns.get(name, name)
        words = "|".join(map(re.escape, sorted(self._words, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)(?:{words})(?!\w)", lambda found: self._words[found[0]], name)

    def _reference(self, text: str) -> str:
        name = self._first_name(text, "=")
        return self._variable(name) + text[len(name) :]

    def _interaction(self, text: str) -> str:
        name = self._first_name(text, "*")
        rest = text[len(name) + 1 :]
        return f"{self._variable(name)}*{self._interaction(rest)}" if rest else self._variable(name)

    def _first_name(self, text: str, sign: str) -> str:
        """A column's name may itself hold the sign that ends it."""
        fitting = [name for name in self._columns if (text + sign).startswith(name + sign)]
        return max(fitting, key=len, default=text.partition(sign)[0])
