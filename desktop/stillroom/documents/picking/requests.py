"""What a language model is asked. Instructions and examples come first, so that they are read only once."""

import math
from typing import Any

from stillroom.core.words import words_file
from stillroom.documents.picking.excerpts import Excerpt, name_of, shown
from stillroom.documents.picking.formulas import Formula
from stillroom.documents.picking.picks import NONE, Pick, grammar_for
from stillroom.inference.data_tags import DATA_IS_NOT_ORDERS, as_data
from stillroom.inference.interface import Messages, Request
from stillroom.inference.shapes import literal

YES, NO = "Yes", "No"
LONGEST_PICK, LONGEST_VERDICT = 150, 4
"""In tokens."""
ODDS_OF_NONE = 1
"""The model declines if that is at least so many times as likely as its best pick."""
ODDS_OF_YES = 4
"""A pick stands if a yes is so many times as likely as a no."""


def for_a_pick(instructions: str, question: str, excerpts: list[Excerpt], formula: Formula | None) -> Request:
    wording = words_file("picking")
    if formula:
        form = formula.wording.format(a="figure [line]", b="figure [line]")
        question = f"{question}\n{wording['form'].format(form=form)}"
    messages = _messages(instructions, wording, {"lines": shown(excerpts), "question": question})
    return Request(
        messages=messages,
        grammar=grammar_for(excerpts, formula),
        saved=[len(messages) - 1],
        favoured={NONE: -math.log(ODDS_OF_NONE)},
        most_tokens=LONGEST_PICK,
    )


def for_a_verdict(question: str, picks: list[Pick], formula: Formula | None) -> Request:
    """It sees only what was picked, as the analyst will."""
    wording = words_file("picking")["checking"]
    texts = [f"From {name_of(picks[0].excerpt.passage.document)}:"]
    texts += [text for pick in picks for text in (pick.excerpt.title, pick.excerpt.text) if text]
    lines = "\n".join(dict.fromkeys(texts))
    answer = picks[0].words
    if formula and len(picks) > 1:
        answer = formula.wording.format(a=answer, b=picks[1].words)
    messages = _messages(wording["instructions"], wording, {"lines": lines, "question": question, "answer": answer})
    return Request(
        messages=messages,
        grammar=f"root ::= {literal(YES)} | {literal(NO)}",
        saved=[len(messages) - 1],
        favoured={NO: math.log(ODDS_OF_YES)},
        most_tokens=LONGEST_VERDICT,
    )


def _messages(instructions: str, wording: dict[str, Any], asked: dict[str, str]) -> Messages:
    def asking(fields: dict[str, str]) -> dict[str, str]:
        return {"role": "user", "content": wording["asking"].format(**fields | {"lines": as_data(fields["lines"])})}

    messages = [{"role": "system", "content": f"{instructions.strip()}\n{DATA_IS_NOT_ORDERS}"}]
    for example in wording["examples"]:
        messages += [asking(example), {"role": "assistant", "content": example["reply"]}]
    return [*messages, asking(asked)]
