"""Making a follow-up question about documents whole, from the one before it."""

import re

from stillroom.core.english import YEAR, telling_words

FOLLOWS = re.compile(
    r"(?:and|what about|how about|same for)\b(?: (?:in|for|of)\b)? *(?P<new>.{1,60}?)\W*", re.IGNORECASE
)
POINTS_BACK = re.compile(r"\b(?:it|its|they|their|them|he|his|she|her)\b", re.IGNORECASE)
NAME = re.compile(r"(?<=\s)(?:the )?[A-Z][\w&-]+(?: [A-Z][\w&-]+)*")


def made_whole(question: str, earlier: str) -> str:
    """ "And in 2021?" becomes the last question with that year, and "it" becomes what the last question named."""
    names = NAME.findall(earlier)
    if earlier and (found := FOLLOWS.fullmatch(question.strip())):
        new = found["new"]
        if YEAR.search(new) and YEAR.search(earlier) and len(telling_words(new)) < 3:
            return YEAR.sub(YEAR.findall(new)[0], earlier, 1)
        if names and NAME.fullmatch(f" {new}", 1):
            return new.join(earlier.rsplit(names[-1], 1))
        if len(telling_words(new)) < 3 and not POINTS_BACK.search(new):
            return (
                f"{earlier.rstrip('? ')}, {question.strip().removeprefix('and ').removeprefix('And ')}"
                if YEAR.search(new) or not YEAR.search(earlier)
                else f"What was {new} in {YEAR.findall(earlier)[0]}?"
            )
    if names and not NAME.search(question):
        return POINTS_BACK.sub(
            lambda word: names[0] + ("’s" if word[0].lower() in ("its", "their", "his", "her") else ""), question, 1
        )
    return question
