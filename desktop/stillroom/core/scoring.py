"""Numbers for answers that have an order and no codes, such as "Disagree" and "Agree" in a CSV."""

import re

from stillroom.core.words import in_known_order, plain, words_file

NUMBER = re.compile(r"-?[0-9]{1,9}(?:\.[0-9]+)?")


def scores_for(orders: list[list[str]]) -> list[dict[str, float]]:
    """From each item's answers, lowest first, to its whole scale. Items of one scale score an answer alike."""
    scores = []
    for order, scale in zip(orders, scales_of(orders), strict=True):
        numbers = _own_numbers(scale) or range(1, len(scale) + 1)
        by_words = dict(zip(map(_words, scale), numbers, strict=True))
        unchosen = [answer for answer in scale if _words(answer) not in map(_words, order)]
        pairs = [(answer, float(by_words[_words(answer)])) for answer in (*order, *unchosen)]
        scores.append(dict(sorted(pairs, key=lambda pair: pair[1])))
    return scores


def scales_of(orders: list[list[str]]) -> list[list[str]]:
    """Each item's whole scale. It takes in the answers that nobody gave to it, where the words tell of them."""
    wholes = [_with_opposites(_each_once(order)) for order in orders]
    scales: list[list[str]] = []
    places = {}
    for item, whole in sorted(enumerate(wholes), key=lambda each: -len(each[1])):
        joined = [*(_joined(scale, whole) for scale in scales), whole]  # The last starts a scale of its own.
        place = places[item] = next(place for place, scale in enumerate(joined) if scale)
        scales[place : place + 1] = [joined[place]]
    return [scales[places[item]] for item in range(len(wholes))]


def is_neutral(answer: str) -> bool:
    words = [word for word in plain(answer).split() if not word.isdigit()]
    return words[:1] == ["neither"] or " ".join(words) in words_file("scales")["neutral"].split(", ")


def _words(answer: str) -> str:
    """The same for two spellings of one answer. Its marks count, as in "<5" and "5+"."""
    return " ".join(answer.casefold().split())


def _each_once(answers: list[str]) -> list[str]:
    return list({_words(answer): answer for answer in answers}.values())


def _is_within(order: list[str], scale: list[str]) -> bool:
    ahead = map(_words, scale)
    return all(_words(answer) in ahead for answer in order)


def _joined(scale: list[str], order: list[str]) -> list[str]:
    """Nothing if they are different scales."""
    if _is_within(order, scale):
        return [] if _is_coarser(order, scale) else scale
    both = in_known_order(_each_once([*order, *scale]))
    keeps_orders = _is_within(order, both) and _is_within(scale, both)
    return both if keeps_orders and sum(map(is_neutral, both)) <= 1 else []


def _is_coarser(order: list[str], scale: list[str]) -> bool:
    """As five points are than seven: it has the same ends and middle, and as many points on each side."""
    has_a_middle = len(order) % 2 == 1 and is_neutral(order[len(order) // 2])
    return has_a_middle and len(order) < len(scale) and _is_within([scale[0], scale[-1]], order)


def _with_opposites(order: list[str]) -> list[str]:
    """A scale with "Strongly agree" has "Strongly disagree" too, even if nobody chose it."""
    for low, high in words_file("scales")["opposites"]:
        lower, higher = (_saying(word, order) for word in (low, high))
        if len(lower) < len(higher):
            opposites = [plain(answer).replace(high, low) for answer in higher]
        elif len(higher) < len(lower):
            opposites = [plain(answer).replace(low, high) for answer in lower]
        else:
            continue
        whole = in_known_order(_each_once([*map(str.capitalize, opposites), *order]))
        has_even_sides = 2 * len(opposites) + sum(map(is_neutral, whole)) == len(whole)
        if has_even_sides and _is_within(order, whole):
            return whole
    return order


def _saying(word: str, answers: list[str]) -> list[str]:
    return [answer for answer in answers if word in plain(answer).split() and not is_neutral(answer)]


def _own_numbers(scale: list[str]) -> list[float]:
    """Where each answer states one, as "1 - Never" and "4 stars" do, and they rise."""
    found = [NUMBER.findall(answer) for answer in scale]
    if any(len(numbers) != 1 for numbers in found):
        return []
    numbers = [float(number) for (number,) in found]
    return numbers if numbers == sorted(set(numbers)) else []
