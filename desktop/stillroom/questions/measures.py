"""Reading a formula that the analyst gives in words."""

import re

from stillroom.tables.sql import name_sql

IN_WORDS = {"divided by": "/", "over": "/", "multiplied by": "*", "times": "*", "minus": "-", "less": "-", "plus": "+"}


def as_formula(text: str, columns: list[str]) -> str:
    """With columns quoted and arithmetic in signs."""
    spelled = {re.sub(r"[\W_]+", " ", name).strip().lower(): name_sql(name) for name in columns}
    words = IN_WORDS | spelled | {name.lower(): name_sql(name) for name in columns}
    either = "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True)))
    pattern = rf"\"[^\"]*\"|'[^']*'|(?<!\w)(?:the )?({either})(?!\w)"
    return re.sub(pattern, lambda part: words[part[1].lower()] if part[1] else part[0], text, flags=re.IGNORECASE)
