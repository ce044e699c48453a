"""What a language model is told. The stock part comes first and the tables next, so that both are read only once."""

import tomllib
from functools import cache
from typing import Any

from stillroom.core.paths import bundled
from stillroom.core.query import Name, Value
from stillroom.queries.printing import text_of
from stillroom.questions.spans.finding import Spanned
from stillroom.questions.spans.span import SURE_NAME, Values
from stillroom.questions.spans.tokens import root_of, words_in
from stillroom.questions.written.schema import Schema

Message = dict[str, str]
MOST_SIMILAR, MOST_HINTS = 2, 6


@cache
def wording() -> dict[str, Any]:
    return tomllib.loads(bundled("resources", "words", "lines.toml").read_text("utf-8"))


def opening(schema: Schema) -> list[Message]:
    """The same for every question on these tables."""
    examples = [f"Q: {question}\n`{line}`" for question, line in wording()["examples"].items()]
    return [
        {"role": "system", "content": "\n".join([wording()["instructions"], *examples])},
        {"role": "user", "content": f"Now these are the tables.\n{schema.text}"},
        {"role": "assistant", "content": "Ready."},
    ]


def asking(question: Spanned, schema: Schema, last_line: str) -> Message:
    lines = [f"Like “{example}”: `{line}`" for example, line in _similar_to(question.text)]
    lines += _hints(question, schema)
    if last_line:
        lines.append(f"The last query was: `{last_line}`")
    return {"role": "user", "content": "\n".join([*lines, f"Q: {' '.join(question.text.split())}"])}


def _similar_to(text: str) -> list[tuple[str, str]]:
    """Further examples, each of which is shown only to a question that has one of its telling phrases."""
    said = f" {' '.join(map(root_of, words_in(text)))} "
    found = []
    for example in wording()["similar"]:
        phrases = [" ".join(map(root_of, words_in(phrase))) for phrase in example["when"].split(",")]
        if any(f" {phrase} " in said for phrase in phrases):
            found.append((example["question"], example["line"]))
    return found[:MOST_SIMILAR]


def _hints(question: Spanned, schema: Schema) -> list[str]:
    """The values that its words match, and the columns that they name by another word."""
    hints = []
    for span in sorted(question.spans, key=lambda span: span.cost):
        said = question.said(span.start, span.end)
        if span.cost > SURE_NAME or span.is_a_guess:
            continue
        if span.kind == "VALUE" and isinstance(span.value, Values):
            hints.append(f"“{said}”: {schema.spelled(span.value.column)} = {text_of(Value(span.value.values[0]))}")
        elif span.kind in ("COLUMN", "MEASURE") and isinstance(span.value, Name) and not _is_spelled(said, span.value):
            hints.append(f"“{said}”: {schema.spelled(span.value)}")
    return list(dict.fromkeys(hints))[:MOST_HINTS]


def _is_spelled(said: str, name: Name) -> bool:
    return set(map(root_of, words_in(said))) <= set(map(root_of, words_in(name.name)))
