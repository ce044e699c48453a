"""The words of a question that point to something outside it, such as "their" in "what is their profit"."""

from stillroom.core.query import Query, Rows, Summary, walk
from stillroom.questions.spans.finding import OF_THE_DATA, Spanned
from stillroom.questions.spans.span import SURE_NAME
from stillroom.questions.spans.tokens import root_of
from stillroom.questions.spans.vocabulary import cue

PRONOUNS = {"he", "she", "his", "her", "him", "it", "its", "they", "their", "them", "those", "these"}
DEMONSTRATIVES = {"that", "this", "those", "these"}
AUXILIARIES = {"is", "are", "was", "were", "do", "does", "did", "has", "have", "had"}
BEFORE_A_THING = {"", "of", "for", "in", "on", "at", "to", "from", "by", "with", "about", "and", "me", ","}
ASKING = {"which", "what", "how", "when", "where", "who"}
EDITING = {"split", "break", "sort", "order", "rank", "filter", "limit", "group", "make", "plot", "chart", "show"}
AFTER_AN_EMPTY_IT = {"true", "false", "possible", "correct", "take", "takes", "took", "cost", "costs", "the"}
"""In "is it true" and "how long does it take", it stands for nothing."""
AFTER_ANY_WHO = {"who", "whose", "that", "which", "with", "without", "where", "having", "aged"}
"""As in "the age of those who left", which needs no earlier question."""
FILLING = {"ok", "okay", "now", "great", "thanks", ","}


def pointing_back(question: Spanned) -> set[int]:
    """Their places."""
    return {place for place in question.asked if _points_back(question, place)}


def lacks_its_start(question: Spanned) -> bool:
    """Whether it makes no sense as a first question."""
    words = question.words(0, len(question.tokens))
    start = next((place for place, word in enumerate(words) if word not in FILLING), 0)
    opens_so = any(words[start : start + len(each.split())] == each.split() for each in cue("follow_ups"))
    pointers = [place for place in pointing_back(question) if not _is_anyone_who(question, place)]
    return question.is_a_follow_up or (opens_so and "now" in words[:start]) or bool(pointers)


def edits_the_last(question: Spanned, place: int) -> bool:
    """As "that" does in "break that down"."""
    return _word(question, place) in ("that", "this", "it") and _word(question, place - 1) in EDITING


def _word(question: Spanned, place: int) -> str:
    return question.tokens[place].word if 0 <= place < len(question.tokens) else ""


def _is_anyone_who(question: Spanned, place: int) -> bool:
    nouns = [span for span in question.spans if span.kind == "NOUN" and span.start == place + 1]
    after = max((span.end for span in nouns), default=place + 1)
    return _word(question, place) == "those" and _word(question, after) in AFTER_ANY_WHO


def _points_back(question: Spanned, place: int) -> bool:
    word, after = _word(question, place), _word(question, place + 1)
    if word not in PRONOUNS | DEMONSTRATIVES or question.tokens[place].text == "IT":
        return False
    if any(span.start <= place < span.end and span.kind in (*OF_THE_DATA, "TEXT", "WHEN") for span in question.spans):
        return False
    if word in ("that", "this") and (after == "one" or _name_starts_at(question, place + 1)):
        joins_a_clause = _word(question, place - 1) not in {*BEFORE_A_THING, *AUXILIARIES, *EDITING}
        was_said = root_of(after) in map(root_of, question.words(0, place))
        return not (joins_a_clause or was_said)
    if word in ("that", "this") and not (edits_the_last(question, place) and after in ("down", "by", "up", "into")):
        return False
    return not (word == "it" and after in AFTER_AN_EMPTY_IT) and not _has_its_own_start(question, place)


def _name_starts_at(question: Spanned, place: int) -> bool:
    return any(span.start == place and span.kind in ("NOUN", "COLUMN") for span in question.spans)


def _is_unknown(question: Spanned, place: int) -> bool:
    is_known = any(span.start <= place < span.end for span in question.spans)
    return place >= 0 and question.tokens[place].is_a_word and not is_known


def _has_its_own_start(question: Spanned, place: int) -> bool:
    """Whether the question itself has named something for the word to stand for."""
    end = place
    if _word(question, place - 1) in AUXILIARIES:  # In "which segment are they in", they are not the segment.
        end = max((each for each in range(place) if _word(question, each) in ASKING), default=place)
    is_of_some = _word(question, place) in ("those", "these")  # "The sales of those" are not of the sales.
    kinds = ("NOUN",) if is_of_some else (*OF_THE_DATA, "TEXT")
    if any(span.end <= end and span.kind in kinds and not span.is_a_guess for span in question.spans):
        return not (is_of_some and _word(question, place - 1) in ("of", "for") and place < 7)
    return not is_of_some and any(_is_unknown(question, each) for each in range(1, end))


def may_be_cut_short(question: Spanned, query: Query, last: Query) -> bool:
    """Whether a query of all rows may be meant only of those that the last one picked out.

    So it is with "how many are enrolled?", "the school's nickname", and the lowest of what was last the highest.
    """
    has_its_own = query.where or query.by or query.ranking or query.having
    if has_its_own or not (last.where or last.ranking) or not cue("everything").isdisjoint(question.asked.values()):
        return False
    nouns = [span for span in question.spans if span.kind == "NOUN" and span.cost <= SURE_NAME]
    is_of_one = any(_word(question, span.start - 1) == "the" and _word(question, span.end) == "s" for span in nouns)
    summarised = {node.of for node in walk(query.items) if isinstance(node, Summary)}
    is_of_the_same = not summarised.isdisjoint(node.of for node in walk(last.items) if isinstance(node, Summary))
    is_a_bare_count = any(isinstance(each, Rows) for each in summarised)
    return is_of_one or (not nouns and (is_of_the_same or is_a_bare_count))
