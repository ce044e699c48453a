"""Numbers and times as people type them: "4+", "200k", "$1.5m", "Q4", "FY24", "2023/24", "week 2", "last 3 months"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from stillroom.core.clock import HOUR, MINUTE
from stillroom.core.english import MONTH_NUMBERS, NUMBER_WORDS, SCALES, WEEKDAYS
from stillroom.core.query import call
from stillroom.queries.calendar import Period
from stillroom.questions.spans.span import Number, Span, When
from stillroom.questions.spans.tokens import Token
from stillroom.tables.reading.clocks import seconds_in

CURRENCIES = "$£€¥₹"
SMALL_NUMBERS = {"zero": 0, "one": 1, "single": 1, "dozen": 12, **NUMBER_WORDS}
NTHS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
ORDINALS = {word: n for n, word in enumerate(NTHS, 1)}
ENDINGS = ("st", "nd", "rd", "th")
YEARS = range(1800, 2101)
COUNT = rf"(?P<count>\d{{1,4}}|{'|'.join(SMALL_NUMBERS)})"
UNIT = r"(?P<fiscal>fiscal |financial )?(?P<unit>day|week|month|quarter|year)s?"
NTH = r"(?P<nth>first|second|third|fourth|last|1st|2nd|3rd|4th)"
CLOCKS = re.compile(
    r"(?<![\w:.])(?:\d+:\d\d(?::\d\d)?(?: ?[ap]m)?|noon|midday|\d+(?:\.\d+)?h"
    r"|\d+ ?(?:hours?|hrs?|h) ?(?:and )?\d+ ?(?:minutes?|mins?|m)"
    r"|\d+ ?(?:minutes?|mins?|m) ?(?:and )?\d+ ?(?:seconds?|secs?|s))(?![\w:])(?! ?\d)",
    re.IGNORECASE,
)
TIMES = [
    re.compile(rf"(?<![^\W_])(?:{form})(?![^\W_])", re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})-(?P<month>\d\d?)(?:-(?P<day>\d\d?))?",
        r"(?P<year>\d{4})/(?P<month>\d\d?)/(?P<day>\d\d?)",
        r"(?P<one>\d\d?)[/.](?P<other>\d\d?)[/.](?P<year>\d{4})",
        r"q(?P<quarter>[1-4])(?: ?['’](?P<short>\d\d))?|(?P<quarter_first>[1-4])q",
        rf"quarter (?P<quarter>[1-4])|{NTH} quarter",
        rf"h(?P<half>[12])|{NTH} (?P<halved>half)",
        r"(?:iso )?(?:week|wk|w) ?(?:number |no\.? ?)?(?P<week>\d\d?)",
        r"(?P<fiscal>fy|fiscal(?: year)?|financial year) ?['’]?"
        r"(?:(?:\d\d)?\d\d[/-])?(?:(?P<year>\d{4})|(?P<short>\d\d))",
        r"(?P<from_year>(?:19|20)\d\d)[/-](?P<to_year>\d\d)",
        r"(?P<decade>(?:19|20)\d0)['’]?s",
        rf"(?P<which>last|past|previous|prior|this|current|trailing|most recent) (?:{COUNT} )?{UNIT}",
        r"(?P<which>yesterday|today|ytd|mtd|qtd|fytd|ttm|ltm)|(?P<unit>year|month|quarter)[ -](?P<which_>to[ -]date)",
    )
]


def number_spans(tokens: list[Token]) -> Iterator[Span]:
    words = [token.word for token in tokens] + ["", ""]
    for place, token in enumerate(tokens):
        if token.word in ORDINALS:
            yield Span(place, place + 1, "ORDINAL", ORDINALS[token.word])
        if token.word in ("a", "an") and words[place + 1] in ("minute", "hour", "day", "week", "month", "year"):
            if words[place - 1] == "half":
                yield Span(place - 1, place + 1, "NUMBER", Number(0.5))
            elif words[place - 1] in ("than", "over", "under", "within", "least"):
                yield Span(place, place + 1, "NUMBER", Number(1))
        if token.word == "once" and words[place - 1] in ("least", "than"):
            yield Span(place, place + 1, "NUMBER", Number(1), 0.3)
        if token.word == "twice":
            yield Span(place, place + 1, "NUMBER", Number(2))
        value = _plain_number(token.word)
        if value is None:
            continue
        following = words[place + 1]
        if following in ENDINGS and isinstance(value, int):
            yield Span(place, place + 2, "ORDINAL", value)
            continue
        if following in ("am", "pm") and isinstance(value, int) and value <= 12:
            yield Span(place, place + 2, "HOUR", value % 12 + (12 if following == "pm" else 0))
            continue
        start, end, unit = place, place + 1, ""
        if following in SCALES and (len(following) > 2 or tokens[place + 1].start == token.end):
            value, end = int(value * SCALES[following]), end + 1
        if place and tokens[place - 1].word in CURRENCIES:
            start, unit = place - 1, "money"
        if words[end] in ("%", "percent", "pct"):
            end, unit = end + 1, "%"
        elif words[end] in ("dollars", "usd", "euros", "eur", "gbp", "bucks", "quid"):
            end, unit = end + 1, "money"
        yield Span(start, end, "NUMBER", Number(value, unit), 0.3 if token.word in ("one", "single") else 0)
        is_signed = start and words[start - 1] == "-" and tokens[start - 1].end == tokens[start].start
        if is_signed and (start < 2 or tokens[start - 2].end < tokens[start - 1].start):
            yield Span(start - 1, end, "NUMBER", Number(-value, unit))
        if token.word.isdecimal() and value in YEARS and (start, end) == (place, place + 1):
            yield Span(start, end, "WHEN", When(year=int(value)))


def _plain_number(word: str) -> float | None:
    if word in SMALL_NUMBERS:
        return SMALL_NUMBERS[word]
    if not re.fullmatch(r"[\d,]*\.?\d+", word):
        return None
    digits = word.replace(",", "")
    return float(digits) if "." in digits else int(digits)


def time_spans(text: str, tokens: list[Token], today: date) -> Iterator[Span]:
    for place, token in enumerate(tokens):
        if token.word in MONTH_NUMBERS:
            yield Span(place, place + 1, "WHEN", When(month=MONTH_NUMBERS[token.word]))
        for number, name in enumerate(WEEKDAYS, 1):
            if token.word in (name, f"{name}s") or (token.word == name[:3] and token.text.istitle()):
                yield Span(place, place + 1, "WEEKDAYS", (number,))
        if token.word in ("weekend", "weekends"):
            yield Span(place, place + 1, "WEEKDAYS", (6, 7), 0.3)
        if token.word in ("weekday", "weekdays"):
            yield Span(place, place + 1, "WEEKDAYS", (1, 2, 3, 4, 5), 0.3 if token.word == "weekdays" else 0.8)
    starts = {token.start: place for place, token in enumerate(tokens)}
    ends = {token.end: place + 1 for place, token in enumerate(tokens)}
    for found in CLOCKS.finditer(text):
        if found.start() in starts and found.end() in ends:
            yield from _clock_spans(found[0], starts[found.start()], ends[found.end()])
    for form in TIMES:
        for found in form.finditer(text):
            parts = {name: value.lower() for name, value in found.groupdict().items() if value}
            if found.start() in starts and found.end() in ends:
                with suppress(ValueError):
                    for when in _whens(parts, today):
                        yield Span(starts[found.start()], ends[found.end()], "WHEN", when)


def _clock_spans(text: str, start: int, end: int) -> Iterator[Span]:
    """17:30 may be a time of day or a duration, and as a duration it may start with hours or with minutes."""
    time = 12 * HOUR if text.lower() in ("noon", "midday") else seconds_in(text, "time")
    if time is not None and "h" not in text:
        yield Span(start, end, "HOUR", time / HOUR if time % HOUR else int(time // HOUR), 0.1)
    length = seconds_in(text, "duration")
    if length and re.fullmatch(r"\d+:\d\d", text):
        yield from (Span(start, end, "NUMBER", Number(each, "clock"), 0.1) for each in (length, length / MINUTE))
    elif length is not None:
        yield Span(start, end, "NUMBER", Number(length, "duration"), 0.1)


def _whens(parts: dict[str, str], today: date) -> list[When]:
    """More than one where the day and the month could be either way round."""
    if "which" in parts or "which_" in parts:
        return [_relative(parts, today)]
    numbers = {name: int(value) for name, value in parts.items() if value.isdecimal()}
    year = numbers.get("year") or (2000 + numbers["short"] if "short" in numbers else 0)
    if "one" in numbers:
        orders = dict.fromkeys([(numbers["one"], numbers["other"]), (numbers["other"], numbers["one"])])
        return [When(year=year, month=month, day=day) for month, day in orders if month <= 12]
    if "decade" in numbers:
        return [When(period=Period(date(numbers["decade"], 1, 1), date(numbers["decade"] + 10, 1, 1)))]
    if "from_year" in numbers:
        follows = (numbers["from_year"] + 1) % 100 == numbers["to_year"]
        return [When(year=numbers["from_year"] + 1, is_fiscal=True)] if follows else []
    if parts.get("nth") == "last":
        return []
    nth = (ORDINALS.get(parts["nth"]) or int(parts["nth"][0])) if "nth" in parts else 0
    if "halved" in parts or "half" in parts:
        return [When(half=nth or numbers["half"])] if nth <= 2 else []
    if numbers.get("month", 1) > 12:
        return []
    quarter = nth or numbers.get("quarter") or numbers.get("quarter_first", 0)
    month, week, day = (numbers.get(name, 0) for name in ("month", "week", "day"))
    return [When(year=year, quarter=quarter, month=month, week=week, day=day, is_fiscal="fiscal" in parts)]


def _relative(parts: dict[str, str], today: date) -> When:
    which = parts.get("which", "to date")
    unit = parts.get("unit", "")
    if "fiscal" in parts and unit in ("year", "quarter"):
        unit = f"fiscal_{unit}"
    if which in ("today", "yesterday"):
        day = today - timedelta(which == "yesterday")
        return When(
            relative=call("this" if which == "today" else "last", "day"), period=Period(day, day + timedelta(1))
        )
    if which in ("ttm", "ltm"):
        return When(relative=call("last", 12, "month"))
    if which.endswith("td") or which == "to date":
        return When(
            relative=call("to_date", unit or {"y": "year", "m": "month", "q": "quarter", "f": "fiscal_year"}[which[0]])
        )
    if "count" in parts:
        return When(relative=call("last", SMALL_NUMBERS.get(parts["count"]) or int(parts["count"]), unit))
    if which in ("past", "trailing"):
        return When(relative=call("last", 1, unit))
    return When(relative=call("this" if which in ("this", "current", "most recent") else "last", unit))
