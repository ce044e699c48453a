"""Naming a table's weight, or turning it off, by saying so. These calls block."""

from stillroom.chat.intents import SetWeight
from stillroom.core.catalogue import TableMeaning
from stillroom.core.chats import Reply
from stillroom.core.errors import BadInput
from stillroom.core.provenance import NO_ROWS, Provenance
from stillroom.core.wording import matching_name, named, quoted, words_of
from stillroom.data.catalogues import Catalogues

WEIGHT_WORDS = ("weight", "wt", "wgt", "wght")


def weighting_reply(intent: SetWeight, shown: str, catalogues: Catalogues, origin: str) -> Reply | None:
    """None where the words are better taken as a question."""
    tables = sorted(catalogues.current().tables, key=lambda table: table.name != shown)
    if not intent.column:
        weighted = [table.name for table in tables if table.weight or table.lost_weight]
        for name in weighted:
            catalogues.set_weight(name, "", origin)
        if not weighted:
            return _noted("No table is weighted, so each row already counts once.")
        return _noted(f"Weighting is off for {named(weighted)}: each row counts once.")
    if intent.may_be_a_question and not _sounds_like_a_weight(intent.column) and any(map(_has_a_weight_word, tables)):
        return None
    holders = [table for table in tables if matching_name(intent.column, [each.name for each in table.columns])]
    name = (holders or tables)[0].name
    try:
        catalogues.set_weight(name, intent.column, origin)
    except BadInput as error:
        return Reply(status="unanswerable", text=str(error), engine="lessons")
    weight = catalogues.current().table(name).weight
    return _noted(
        f"Answers from {quoted(name)} are weighted by {quoted(weight)} from now on. "
        "Add “unweighted” to a question to do without, or say “turn weighting off”."
    )


def _sounds_like_a_weight(name: str) -> bool:
    return any(part in word for word in words_of(name) for part in WEIGHT_WORDS)


def _has_a_weight_word(table: TableMeaning) -> bool:
    """Whether "weight" could name something of the table's own."""
    names = [name for column in table.columns for name in (column.name, *column.words)]
    names += [measure.name for measure in table.measures]
    return any(map(_sounds_like_a_weight, names))


def _noted(text: str) -> Reply:
    return Reply(status="answered", text=text, read=Provenance(smallest_group=NO_ROWS), engine="lessons")
