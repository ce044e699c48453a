"""Replying to a question from tables' cells."""

import re

from stillroom.core.chats import Reply
from stillroom.core.wording import shortened
from stillroom.documents.figures.arithmetic import Worked
from stillroom.documents.figures.cells import Cell
from stillroom.documents.figures.changes import CHANGE, over_time, periods_in, series
from stillroom.documents.figures.extremes import HIGHEST, extreme
from stillroom.documents.figures.kinds import FOR_A_NUMBER, is_of_the_kind
from stillroom.documents.figures.listings import sums
from stillroom.documents.figures.listings.charges import charge
from stillroom.documents.figures.listings.readings import best_of, readings
from stillroom.documents.figures.listings.words import question_of
from stillroom.documents.figures.lookup import Wanted, contenders, fits
from stillroom.documents.figures.measures import measure
from stillroom.documents.figures.periods import Period
from stillroom.documents.figures.rewording import rewordings
from stillroom.documents.figures.tables import Tables
from stillroom.documents.figures.terms import roots, telling_terms

LONGEST_QUESTION = 400
MOST_RIVALS = 3
NOT_A_FIGURE = re.compile(
    r"^(?:why|how (?:do|does|did|is|are|was|were|can|should)\b(?!.*\b(?:change|compare|grow|move|score|perform))|"
    r"(?:is|are|was|were|do|does|did|has|have|can|may|must|should)\b(?!.* or ))|"
    r"\b(?:why|what (?:drove|held|led|hurt|made|kept|(?!\w*eed\b)\w+ed (?:the|its|up|down|to))|reasons?|explain)\b|"
    r"^what (?:is|are)\b.* for\W*$",
    re.IGNORECASE,
)
FOR_A_CAUSE = re.compile(r"\b(?:drove|caused?|defin\w+)\b", re.IGNORECASE)
FOR_A_MEANING = re.compile(r"what(?: is| are|['’]s) (?!the |its |our |their |my |total |net )[a-z &-]+", re.IGNORECASE)
FOR_A_SHARE = re.compile(
    r"\b(?:what|which|a) (?:percent(?:age)?|per cent|%|share|proportion|fraction|portion) of\b", re.I
)
COMPARES = re.compile(r"\bhow (?:much|many) (?:\w+ )?(?:more|less|\w+er)\b.*\bthan\b", re.IGNORECASE)
ADDS = re.compile(r"\b(?:add(?:ing)? (?:up|together)|sum of) .* and\b", re.IGNORECASE)
"""One cell answers neither of these."""
DEFINED = re.compile(r"\([^)]*\b(?:minus|less|plus|divided by|over)\b[^)]*\)")
SET_ASIDE = re.compile(
    r",? \b(?:rather than|as opposed to) \w+|,? \b(?:leaving out|not counting|ignoring) [\w ]+(?:,|$)|"
    r"\b(?:prior|previous|last) year(?= \(\d{4}\))",
    re.IGNORECASE,
)


def figure_reply(question: str, shelf: list[Tables]) -> Reply | None:
    """Answer from these documents' tables. Rival cells give an unsure reply, and none that fits gives nothing."""
    if len(question) > LONGEST_QUESTION or NOT_A_FIGURE.search(question):
        return None
    text = SET_ASIDE.sub(" ", question).strip(" ?.")
    if reply := _reply(text, shelf):
        return reply
    if charged := charge(text, [rate for tables in shelf for rate in tables.rates]):
        return charged
    for rewording in rewordings(text, shelf):
        reply = _reply(rewording.text, shelf)
        if reply and reply.status == "answered":
            citations = reply.citations + ([rewording.via.citation] if rewording.via else [])
            return reply.changed(text=f"{reply.text.removesuffix('.')}. {rewording.remark}", citations=citations)
    return None


def _reply(text: str, shelf: list[Tables]) -> Reply | None:
    is_for_prose = FOR_A_CAUSE.search(text) or FOR_A_MEANING.fullmatch(text)
    exact = None if is_for_prose else _from_accounts(text, shelf)
    if exact and exact.status == "answered":
        return exact
    listed = _from_listings(text, shelf)
    return listed if listed and listed.status == "answered" else exact or listed


def _from_listings(text: str, shelf: list[Tables]) -> Reply | None:
    question = question_of(text)
    found = [reading for tables in shelf for reading in readings(question, tables)]
    if extreme := sums.ranked(question, found):
        cell, end, count = extreme
        return _stated([cell], f", the {end} of {count}")
    worked = sums.compared(question, found) or sums.added_up(question, found) or sums.multiplied(question, found)
    if worked:
        return _worked(worked)
    if COMPARES.search(text) or ADDS.search(text):
        return None
    rivals: list[Cell] = []
    for reading in best_of(question, found):
        if not any(map(reading.cell.agrees_with, rivals)):
            rivals.append(reading.cell)
    if len(rivals) == 1:
        return _stated(rivals)
    return _unsure(rivals[:MOST_RIVALS]) if rivals else None


def _from_accounts(text: str, shelf: list[Tables]) -> Reply | None:
    if found := extreme(text, shelf):
        cell, compared = found
        word = "highest" if HIGHEST.search(text) else "lowest"
        return _stated([cell], f", the {word} of {len(compared)}")
    periods = periods_in(text)
    if defined := DEFINED.search(text):
        worked = measure(text[: defined.start()] + text[defined.end() :], periods[0], shelf)
        has_its_parts = worked and telling_terms(re.sub("minus|less|plus|divided|over", "", defined[0])) <= {
            term for cell in worked.cells for term in cell.keys[0].terms
        }
        return _worked(worked) if worked and has_its_parts and len(periods) == 1 else None
    if len(periods) > 1:
        if worked := over_time(text, shelf):
            return _worked(worked)
        cells = series(re.sub(r"(?i)\b(?:compared?|versus|vs)\b", " ", text), periods, shelf)
        return _stated(cells) if cells and not re.search(r"\d{4} ?(?:to|through|-|–)", text) else None

    # In "current assets to total assets", one label has all the words, and is only half of what is meant.
    words = roots(text)
    if len(set(words)) < len(words) and (worked := measure(text, periods[0], shelf)):
        return _worked(worked)

    is_a_share = FOR_A_SHARE.search(text)
    is_a_margin = re.search(r"(?i)\bmargins?\b", text) and not FOR_A_NUMBER.search(text)
    wanted = Wanted(FOR_A_SHARE.sub(" ", text), periods[0], is_rate=True if is_a_share or is_a_margin else None)
    fitting = [fit for fit in fits(wanted, shelf) if is_of_the_kind(fit.cell, text)]
    if periods[0] == Period() and not FOR_A_NUMBER.search(text):
        # With nothing to say that a figure is wanted, the fine print of the accounts is not what is meant.
        fitting = [fit for fit in fitting if fit.cell.table.kind or not fit.cell.is_of_accounts]
    rivals = [fit.cell for fit in contenders(fitting, wanted)]
    is_a_change = CHANGE.search(text)
    if is_a_change and (worked := over_time(text, shelf)):
        return _worked(worked)
    if len(rivals) == 1:
        is_latest = not periods[0].year and any(fit.cell.period.year != rivals[0].period.year for fit in fitting)
        return _stated(rivals, ". That is the latest period given." if is_latest and rivals[0].when else "")
    if worked := measure(text, periods[0], shelf):
        return _worked(worked)
    return _unsure(rivals[:MOST_RIVALS]) if rivals else None


def _stated(cells: list[Cell], remark: str = "") -> Reply:
    first = cells[0]
    text = "; ".join(cell.described for cell in cells)
    start = len(first.described) - len(first.amount)
    if first.caption and not first.table.is_a_statement and first.name != first.caption:
        text += f", under “{shortened(first.caption.rstrip(':'), 110)}”"
    citations = list(dict.fromkeys(cell.citation for cell in cells))
    return Reply(status="answered", text=text + remark, citations=citations, marked=(start, len(first.described)))


def _worked(worked: Worked) -> Reply:
    return Reply(status="answered", text=worked.text, citations=worked.citations, marked=(0, len(worked.result)))


def _unsure(rivals: list[Cell]) -> Reply:
    lines = [f"• {cell.described} ({cell.citation.place})" for cell in rivals]
    text = "\n".join(["More than one figure fits. Say which you mean:", *lines])
    return Reply(status="unsure", text=text, citations=list(dict.fromkeys(cell.citation for cell in rivals)))
