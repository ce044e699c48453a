"""How the chart parser fills the places of a pattern."""

from types import SimpleNamespace

import pytest

from stillroom.questions.exact.chart import Chart, Grammar
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.tokens import tokens_of


def wholes(pattern, text):
    """The arguments of each match of the whole text. A single letter is a span of its kind, and "um" is talk."""
    grammar = Grammar()
    grammar.rule("Whole", pattern)(lambda match, *values: values)
    tokens = tokens_of(text)
    spans = [Span(n, n + 1, each.word.upper(), each.word) for n, each in enumerate(tokens) if len(each.word) == 1]
    talk = [Span(n, n + 1, "talk", "glue") for n, each in enumerate(tokens) if each.word == "um"]
    chart = Chart(grammar, SimpleNamespace(tokens=tokens, spans=spans, talk=talk), None)
    return [phrase.value for phrase in chart.ending[len(tokens)]["Whole"] if phrase.start == 0]


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("A B|C 'of' D", "a c of d", [("a", "c", "d")]),
        ("A? B C? D?", "b d", [(None, "b", None, "d")]),
        ("A B? C?", "a", [("a", None, None)]),
        ("A B? B?", "a b", [("a", "b", None), ("a", None, "b")]),
        ("A B", "a um b", [("a", "b")]),
        ("A ~B", "a um b", []),
        ("A B? ~C", "a um c", []),
        ("A ~B? C", "a um c", [("a", None, "c")]),
        ("A B C", "a c", []),
    ],
)
def test_the_places_of_a_pattern(pattern, text, expected):
    assert wholes(pattern, text) == expected
