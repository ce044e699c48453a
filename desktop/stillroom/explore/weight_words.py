"""The words of a question that turn its table's weight off, or on again. The readers of English never see them."""

import re
from dataclasses import replace

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Statement, query_of, with_query
from stillroom.core.wording import words_of
from stillroom.queries.compiling.weights import has_weights
from stillroom.questions.exact.reader import Reading
from stillroom.questions.spans.finding import Spanned, spans_in
from stillroom.questions.spans.lexicon import Lexicon

OFF = r"(?:un|non|not)[- ]?weighted|(?:without|with no|ignoring|before) (?:the |any )?(?:survey )?weight(?:s|ing)"
ON = r"weighted|(?:with|using) (?:the )?(?:survey )?weight(?:s|ing)"
ASKS_THE_SAME = re.compile(r"and|but|now|what|how|about|is|show|give|me|it|that|this|the|same|again|please")


def _found(text: str, catalogue: Catalogue) -> tuple[list[re.Match[str]], bool]:
    """Those words, and whether they turn it off. Words of a column's own name, as in “Weighted GPA”, do neither."""
    if not has_weights(catalogue):
        return [], False
    names = [column.name for table in catalogue.tables for column in table.columns]
    names += [measure.name for table in catalogue.tables for measure in table.measures]
    weights = [table.weight for table in catalogue.tables if table.weight]
    named = {word for name in names if name not in weights for word in words_of(name)}

    def matches(pattern: str) -> list[re.Match[str]]:
        found = re.finditer(rf"(?:, *|\()?\b(?:{pattern})(?!\w)\)?", text, re.IGNORECASE)
        return [each for each in found if not {"weighted", "unweighted"} & named & set(words_of(each[0]))]

    if off := matches(OFF):
        return off, True
    spellings = "|".join(re.escape(each) for name in weights for each in (name, name.replace("_", " ")))
    if by_its_name := matches(rf"weighted (?:by|using|with|on) (?:the )?(?:{spellings})"):
        return by_its_name, False
    names_another = re.search(r"\bweighted (?:by|on)\b|\bweighted\b.*\busing\b", text, re.IGNORECASE)
    return [] if names_another else matches(ON), False


def without_weight_words(text: str, catalogue: Catalogue) -> str:
    """With spaces in their place, so that every other word stays where it is."""
    for found in _found(text, catalogue)[0]:
        text = text[: found.start()] + " " * len(found[0]) + text[found.end() :]
    return text


def spanned(text: str, lexicon: Lexicon, link: bool = True) -> Spanned:
    return replace(spans_in(without_weight_words(text, lexicon.catalogue), lexicon, link=link), text=text)


def says_nothing_else(text: str, catalogue: Catalogue) -> bool:
    """Such as "and unweighted?"."""
    rest = without_weight_words(text, catalogue)
    return rest != text and all(map(ASKS_THE_SAME.fullmatch, words_of(rest)))


def as_worded(statement: Statement, text: str, catalogue: Catalogue) -> Statement:
    found, is_off = _found(text, catalogue)
    return with_query(statement, replace(query_of(statement), unweighted=is_off)) if found else statement


def all_as_worded(readings: list[Reading], text: str, catalogue: Catalogue) -> list[Reading]:
    return [replace(each, statement=as_worded(each.statement, text, catalogue)) for each in readings]
