"""Mending how a language model quotes names in SQL. Inside JSON a double quote needs an escape, and it avoids those."""

import re

from stillroom.tables.sql import name_sql

QUOTED = r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`"""
BEFORE_A_NAME = re.compile(r"(?i)(?:\b(?:sum|avg|min|max|median|count|year|quarter|month)\(|\bby|\bselect)\s*$")


def with_names_quoted(sql: str, names: list[str]) -> str:
    """Puts in double quotes a name that is in backticks, in single quotes where no text belongs, or bare with spaces.

    A heading such as `sum(a)` or `a - b` is also an expression, so it is left as it was written.
    """
    known = {name.casefold(): name for name in names}
    spaced = sorted((name for name in names if _can_only_be_a_name(name)), key=len, reverse=True)
    pattern = "|".join([QUOTED, *(rf"(?<!\w){re.escape(name)}(?!\w)" for name in spaced)])

    def mended(found: re.Match[str]) -> str:
        text = found[0]
        if text[0] == "`":
            return name_sql(text[1:-1])
        if text[0] == "'":
            is_a_label = re.match(r"(?i)\s*as\b", sql[found.end() :])
            is_a_name = text[1:-1] in names and BEFORE_A_NAME.search(sql[: found.start()]) and not is_a_label
            return name_sql(text[1:-1]) if is_a_name else text
        return name_sql(known[text.casefold()]) if text.casefold() in known else text

    return re.sub(pattern, mended, sql, flags=re.IGNORECASE)


def _can_only_be_a_name(name: str) -> bool:
    is_sql = re.search(r"(?i)^(?:order|group|partition) by$|^(?:is|not|distinct|as|and|or) | (?:desc|asc|end)$", name)
    return bool(re.fullmatch(r"[^\W\d][\w.]*(?: (?:\w+|\([\w$£€%]+\)|[%#]$))+", name)) and not is_sql
