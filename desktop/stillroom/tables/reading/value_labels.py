"""What a survey's value labels make of a column: a category, a scale, or a number with a few named values."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from stillroom.core.words import words_file
from stillroom.tables.records import Coding

Labels = dict[float, str]

USUAL_FOR_NO_ANSWER = {
    *range(6, 10),
    *range(95, 100),
    *(10**digits - less for digits in range(3, 11) for less in range(1, 11)),
    *(int(digit * digits) for digit in "678" for digits in range(2, 11)),
}
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
LONGEST_SCALE = 11
"""In points, as from 0 to 10."""
FEWEST_POINTS = 3


@dataclass
class Labelled:
    coding: Coding
    shown: Labels
    """The text of each code, if the column is to hold labels and not numbers."""
    no_answers: set[float]
    """Codes such as 9 for "Don't know"."""


def understand(labels: Labels, values: list[float], measure: str) -> Labelled:
    """`values` are the column's different ones. `measure` is SPSS's word: nominal, ordinal, scale or unknown."""
    labels = told_apart(labels)
    no_answers = _no_answers(labels, values)
    answers = {code: labels[code] for code in sorted(labels) if code not in no_answers}
    worded = {code: label for code, label in answers.items() if not _is_just_its_code(code, label)}
    bare = [value for value in values if value not in no_answers and value not in worded]
    if _holds_numbers(worded, bare, measure):
        is_a_scale = _is_anchored(answers, bare)
        return Labelled(Coding(codes=_by_label(worded), is_a_scale=is_a_scale), {}, no_answers)
    # A code without a label is a point of the scale only if it lies between those that have one.
    points = answers | {value: code_text(value) for value in _between(answers, bare)}
    shown = {value: code_text(value) for value in values} | labels
    levels = [shown[code] for code in sorted(shown, key=lambda code: (code not in points, code))]
    coding = Coding(
        levels=levels, codes=_by_label(dict(sorted(points.items()))), is_a_scale=_is_a_scale(answers, measure)
    )
    return Labelled(coding, shown, no_answers)


def code_text(code: float) -> str:
    return f"{code:.15g}"


def told_apart(labels: Labels) -> Labels:
    """Two codes with one label stay two values."""
    uses = Counter(labels.values())
    return {code: label if uses[label] == 1 else f"{label} ({code_text(code)})" for code, label in labels.items()}


def _by_label(labels: Labels) -> dict[str, float]:
    return {label: code for code, label in labels.items()}


def _words(label: str) -> list[str]:
    unaccented = re.sub(r"[\u0300-\u036f'’`´]", "", unicodedata.normalize("NFKD", label.casefold()))
    return re.findall(r"[^\W\d_]+", unaccented)


def _is_just_its_code(code: float, label: str) -> bool:
    spelled = dict(enumerate(words_file("labels")["numbers"].split()))
    return label == code_text(code) or (code in spelled and label.casefold() == spelled[int(code)])


def _has_a_word(label: str, kind: str) -> bool:
    return not set(_words(label)).isdisjoint(words_file("labels")[kind].split())


def _says_no_answer(label: str) -> bool:
    known = words_file("labels")
    said = " ".join(_words(label))
    return said in known["no_answer_alone"] or any(f" {phrase} " in f" {said} " for phrase in known["no_answer"])


def _states_a_size(code: float, label: str) -> bool:
    """Such as "18 to 24". A label may also begin with its own code, as "1. Agree" does."""
    return any(float(number) != code for number in NUMBER.findall(label))


def _no_answers(labels: Labels, values: list[float]) -> set[float]:
    said = {code for code, label in labels.items() if _says_no_answer(label)}
    if labels.keys() | values <= {0, 1}:  # A box to tick may itself be "Don't know".
        return set()
    found = said | _far_from_the_rest({code: labels[code] for code in labels.keys() - said}, set(values) - said)
    answers = labels.keys() - found
    if len(answers) < 2:
        return found
    return found - {(min(answers) + max(answers)) / 2}  # "Not sure" may be the middle of a scale.


def _far_from_the_rest(labels: Labels, values: set[float]) -> set[float]:
    """Codes such as 99 or -1 that stand apart, whatever the language of their labels."""
    codes = sorted(values | labels.keys())
    usual = [code for code in codes if code < 0 or code in USUAL_FOR_NO_ANSWER]
    others = sorted(set(codes) - set(usual))
    if len(others) < 2:
        return set()
    step = max(high - low for low, high in pairwise(others))
    top = others[-1]
    for code in usual:  # As 6 and 7 do in a scale from 1 to 7, these may simply carry on.
        if top < code <= top + step:
            top = code
    apart = {code for code in usual if code > top}
    below = [code for code in usual if code < 0]
    carry_on_below = others[0] == 0 and _are_graded({code: labels.get(code, "") for code in below})
    if below and below[0] != -top and not carry_on_below and all(code in labels for code in below):
        apart |= set(below)
    is_a_labelled_range = others[0] in labels and top in labels and top - others[0] < LONGEST_SCALE
    return {code for code in apart if (not _is_an_end(code, labels[code]) if code in labels else is_a_labelled_range)}


def _is_an_end(code: float, label: str) -> bool:
    """Whether a label speaks of a size or a degree, as "99 or older" and "Extremely" do."""
    has_a_number = bool(NUMBER.search(label)) and (not _words(label) or _states_a_size(code, label))
    is_a_degree = 0 < code < LONGEST_SCALE and _has_a_word(label, "graded")
    return has_a_number or is_a_degree or _has_a_word(label, "open_ends")


def _holds_numbers(worded: Labels, bare: list[float], measure: str) -> bool:
    if not worded:
        return bool(bare)
    if not bare:
        # Another file may well have the values between the ends, or below "85 or older".
        is_only_ends = len(worded) == 2 and max(worded) - min(worded) > 1 and _are_graded(worded)
        only = min(worded)
        return is_only_ends or (len(worded) == 1 and code_text(only) in NUMBER.findall(worded[only]))
    if measure == "nominal" and len(worded) > FEWEST_POINTS and not _are_graded(worded):
        return False
    if _between(worded, bare) == bare:  # Every other point may have a label.
        return len(bare) >= len(worded) - 1
    return len(bare) >= len(worded)


def _is_anchored(answers: Labels, bare: list[float]) -> bool:
    """Whether it is a scale with a label at each end."""
    return len(answers) > 1 and _between(answers, bare) == bare


def _between(labels: Labels, values: list[float]) -> list[float]:
    low, high = min(labels, default=0), max(labels, default=0)
    return [value for value in values if low <= value <= high]


def _are_graded(labels: Labels) -> bool:
    return sum(_has_a_word(label, "graded") for label in labels.values()) > len(labels) * 2 / 3


def _is_a_scale(answers: Labels, measure: str) -> bool:
    """The codes of bands such as "18 to 24" are no sizes, so their average would mislead."""
    if len(answers) < FEWEST_POINTS:
        return False
    if _are_graded(answers):
        return True
    are_bands = sum(_states_a_size(code, label) for code, label in answers.items()) > len(answers) / 2
    return measure in ("ordinal", "scale") and not are_bands
