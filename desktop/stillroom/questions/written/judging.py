"""Short questions to a language model about single words, which a small one answers far better than it writes."""

import math
from dataclasses import dataclass
from functools import cached_property

from stillroom.core.query import Name
from stillroom.inference.interface import Request
from stillroom.inference.shapes import literal
from stillroom.questions.written.grammar import one_of
from stillroom.questions.written.prompt import Message, wording
from stillroom.questions.written.schema import Schema

WORDING: dict[str, str] = wording()["judging"]
YES, NO = "Yes", "No"
LONGEST_MEANING, LONGEST_VERDICT = 120, 4
"""In tokens."""
FIRM_ODDS = 19
"""Where the tables lack what a word asks for, the model is usually far surer of its no than this."""


def opening(schema: Schema) -> list[Message]:
    """It is without the examples of lines, which a small model would copy from."""
    return [{"role": "system", "content": f"{WORDING['opening']}\n{schema.text}"}]


@dataclass
class Judging:
    schema: Schema
    question: str

    def meaning_of(self, words: str) -> Request:
        """It has to name a column. Whether any column fits is asked afterwards, of the reading."""
        lead = literal(WORDING["lead"].format(words=words))
        asked = WORDING["meaning"].format(question=self.question, words=words)
        return self._request(asked, f'{lead} ({one_of(self._names)}) "`" "."?', LONGEST_MEANING)

    def name_in(self, reply: str) -> Name | None:
        """A server may ignore the grammar."""
        named = (self._names.get(part.strip(' ."\n')) for part in reply.split("`"))
        return next(filter(None, named), None)

    def verdicts_on(self, reading: str, words: list[str], is_seconded: bool = False) -> list[tuple[Request, bool]]:
        """What to ask of a reading, each with the answer that lets it stand. The last finds out a mere flatterer.

        A reading is seconded if the model wrote the same by itself. Then it falls only to a firm no.
        """
        proposal = WORDING["proposal"].format(question=self.question, reading=reading)

        def asking(text: str) -> Request:
            return self._request(proposal + text, one_of([YES, NO]), LONGEST_VERDICT)

        accounts = asking(WORDING["accounts"].format(words="” and “".join(words)))
        decoy = asking(WORDING["accounts"].format(words=WORDING["decoy"]))
        if is_seconded:
            return [(accounts.changed(favoured={YES: math.log(FIRM_ODDS)}), True), (decoy, False)]
        return [(accounts, True), (asking(WORDING["whole"]), True), (decoy, False)]

    @cached_property
    def _names(self) -> dict[str, Name]:
        names = (*self.schema.columns, *self.schema.measures)
        return {self.schema.spelled(name).replace('"', "").replace("`", ""): name for name in names}

    def _request(self, text: str, rule: str, most_tokens: int) -> Request:
        messages = [*opening(self.schema), {"role": "user", "content": text}]
        return Request(messages=messages, grammar=f"root ::= {rule}", saved=[1], most_tokens=most_tokens)


def says(reply: str, is_yes: bool) -> bool:
    words = reply.replace("*", "").replace(",", " ").replace(".", " ").casefold().split()
    return words[:1] == [(YES if is_yes else NO).casefold()]
