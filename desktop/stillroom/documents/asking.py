"""A question as it is typed, tidied for the encoders, which learned from whole questions."""

import re

ON_SOURCE = re.compile(
    r"(?:according to|based on) (?:the|this|these|our) (?:document|report|file|text|paper|pdf)s?\b,? ?", re.IGNORECASE
)
RUN_TOGETHER = re.compile(r"\b(what|who|where|when|how)['’]?s\b", re.IGNORECASE)
ASKS = re.compile(
    r"\b(?:what|which|who|whom|whose|when|where|why|how)\b|(?:^|[,.] )(?:is|are|am|was|were|do|does|did|has|have|can"
    r"|could|may|must|should|will|would|name|list|give|tell|show|find|explain|describe|define|compare)\b",
    re.IGNORECASE,
)


def first_question(message: str) -> str:
    """What follows a question mark is most often on how to answer."""
    first = ON_SOURCE.sub("", re.split(r"(?<=\?)\s*", message.strip())[0]) or message
    first = re.sub(r"\bFY ?(?=\d{4})", "fiscal ", first.capitalize() if first.isupper() else first)
    first = re.sub(r"\b([QqHh][1-4]) ['’]?([23]\d)\b", r"\1 20\2", first)
    return RUN_TOGETHER.sub(r"\1 is", first)


def in_full(question: str) -> str:
    """Make "notice period" into "What is the notice period?"."""
    words = question.strip(" ?.")
    if not ASKS.search(words):
        words = f"what is the {re.sub('(?i)^the ', '', words)}"
    return f"{words[:1].upper()}{words[1:]}?"
