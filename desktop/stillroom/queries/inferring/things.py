"""Guessing the things in a table, and what one of its rows is."""

from stillroom.core.catalogue import ColumnMeaning, Thing
from stillroom.core.words import words_file
from stillroom.queries.inferring.evidence import Evidence
from stillroom.queries.inferring.headings import Heading, heading_of
from stillroom.queries.inferring.vocabulary import kind, synonyms

FILLERS = {"data", "dataset", "table", "tbl", "dim", "fact", "export", "list", "raw", "clean", "final", "master", "ref"}
FILLERS |= {"sheet", "report", "info", "all", "copy", "v", "q", "lookup", "sample", "record"}
LINE_WORDS = ("line", "detail", "item")
OWN_LABELS = ("name", "full name", "title", "company name", "display name", "label", "last name", "surname")
PARTS_OF_NAMES = ("first", "middle", "last", "given", "family", "surname", "forename", "short")
"""A column of names with one of these words names no thing of its own."""


def noun_of_table(name: str) -> str:
    """Give "order detail" for `tblOrderDetails_2024`."""
    return " ".join(word for word in heading_of(name).words if word not in FILLERS and not word.isdigit())


def own_key(columns: list[ColumnMeaning], evidence: Evidence) -> ColumnMeaning | None:
    """The column that tells the rows apart: one that is named for the table, or else one of the first."""
    noun = noun_of_table(evidence.name)
    names = {noun, *noun.split()[-1:], "", "row"}
    unique = [
        column
        for column in columns
        if (column.role in ("identifier", "name") or (column.role in ("category", "code") and column is columns[0]))
        and not column.missing
        and evidence.seems_unique(column.name)
    ]
    identifiers = [column for column in unique if column.role == "identifier"]
    named = [column for column in identifiers if heading_of(column.name).noun in names]
    leading = [column for column in unique if column is columns[0]]
    # In a short table any column may be free of repeats by chance.
    others = identifiers if evidence.rows >= 100 else []
    by_name = [column for column in unique if heading_of(column.name).noun in names]
    return next(iter(named + leading + others + by_name), None)


def guess_things(columns: list[ColumnMeaning], key: ColumnMeaning | None, evidence: Evidence) -> list[Thing]:
    things: dict[str, Thing] = {}
    labels = set()
    flags = _flag_names(columns)
    for column in sorted(columns, key=lambda column: (column is not key, column.role != "identifier")):
        heading = heading_of(column.name)
        is_named = column.role == "name" and not heading.has(*PARTS_OF_NAMES)
        is_a_noun = column.role == "category" and heading.head in kind("things") and column.type == "text"
        if column.name in labels or not (column is key or column.role == "identifier" or is_named or is_a_noun):
            continue
        name = heading.noun
        if column is key and (name in ("", "row", "title", "index") or _only_counts_rows(column)):
            name = _last_noun(evidence.name)
        elif column is key and (listed := _last_noun(evidence.name)).startswith(name):
            name = listed  # The heading is cut short, as RES_NO is in a table of reservations.
        elif not name and _numbers_orders(column, columns, evidence):
            name = _last_noun(evidence.name).replace("sale", "order")
        if not name or name in things or name in flags:
            continue
        if name.split()[-1] == "line" and not evidence.seems_unique(column.name):
            continue  # Each order numbers its lines from 1.
        may_have_a_label = column.role != "name" or (column is key and not heading.has("name", "title"))
        label = _label(column, name, column is key, columns, evidence) if may_have_a_label else ""
        labels.add(label)
        words = synonyms("nouns", name) or synonyms("nouns", name.split()[-1]) * (column is key)
        things[name] = Thing(name=name, key=column.name, label=label, words=words)
    return list(things.values())


def _numbers_orders(column: ColumnMeaning, columns: list[ColumnMeaning], evidence: Evidence) -> bool:
    """In a table of sales, a bare "id" that several rows of one day share is their order's."""
    dates = [each for each in columns if each.role == "date"]
    if not dates or _last_noun(evidence.name) not in kind("deals") or evidence.repeats_in_sample(column.name) < 20:
        return False
    return evidence.settles(column.name, dates[0].name)


def _flag_names(columns: list[ColumnMeaning]) -> set[str]:
    """A table may be named for what only some of its rows are, such as fraud."""
    flags = [heading_of(column.name) for column in columns if column.role == "flag"]
    return {heading.head for heading in flags if len(heading.words) <= 2} - kind("people", "things")


def _only_counts_rows(column: ColumnMeaning) -> bool:
    """A counter such as "index" or "order" says nothing of what a row is, unless it is called an identifier."""
    heading = heading_of(column.name)
    is_a_counter = column.low in (0, 1) and column.type == "integer"
    return is_a_counter and heading.noun == heading.phrase and heading.noun not in kind("people", "things")


def _last_noun(table: str) -> str:
    """What the table's name says that it lists, if it says so."""
    words = noun_of_table(table).split()
    if len(words) > 1 and words[-1] in kind("containers") and words[-2] in kind("people", "deals", "events"):
        words.pop()
    if len(words) > 1 and words[-1] in LINE_WORDS and words[-2] in kind("deals"):
        return f"{words[-2]} line"
    if words and (words[-1] in kind("people", "things", "deals", "events") or heading_of(table).is_plural(words[-1])):
        return words[-1]
    return words[0] if len(words) == 1 else ""


def _label(key: ColumnMeaning, noun: str, is_own: bool, columns: list[ColumnMeaning], evidence: Evidence) -> str:
    wanted = [f"{noun} name", f"name of {noun}", noun, f"{noun} title", f"{noun} full name"]
    if is_own and noun not in kind("deals"):
        wanted += [*OWN_LABELS, *(f"{other} name" for other in synonyms("nouns", noun))]
    if noun not in kind("deals", "events"):
        wanted += [f"{noun} description", *(["description"] if noun in ("stock", "sku", "product", "item") else [])]
    texts = {
        heading_of(column.name).phrase: column
        for column in columns
        if column.type == "text" and column is not key and column.role != "flag"
    }
    for phrase in wanted:
        label = texts.get(phrase)
        if not label:
            continue
        # A job title is shared by many people, so it names none of them.
        is_shared = label.distinct is not None and label.distinct < 0.9 * (key.distinct or evidence.rows)
        if phrase == "title" and (is_shared or noun in kind("people")):
            continue
        if is_own or evidence.settles(key.name, label.name):
            return label.name
    return ""


def guess_row(
    columns: list[ColumnMeaning], key: ColumnMeaning | None, things: list[Thing], evidence: Evidence
) -> tuple[str, list[str]]:
    """What a row is, and the other nouns that count rows. A noun that several rows share is never one of them."""
    repeating = [thing for thing in things if not evidence.seems_unique(thing.key)]
    own = next((thing.name for thing in things if key and thing.key == key.name), "")
    listed = _last_noun(evidence.name)
    headings = [heading_of(column.name) for column in columns]
    is_itemised = any(heading.has("quantity", "product", "item", "sku", "line") for heading in headings)
    deal = next((thing.name for thing in repeating if thing.name.split()[-1] in kind("deals")), "")
    is_its_own = own and own != listed and own.split()[-1] not in LINE_WORDS
    is_something_else = is_its_own or listed in kind("events", "deals") - {"sale", "line", deal}
    if deal and (listed == deal or (is_itemised and not is_something_else)):
        return f"{deal} line", ["line", "line item", f"{deal} item", f"{deal} detail"]
    taken = {word for thing in repeating for word in (thing.name, *thing.words[:2])}
    # Where a column counts visits, a row is not one visit.
    taken |= {
        heading.noun.removesuffix(" count").removeprefix("total ")
        for heading, column in zip(headings, columns, strict=True)
        if column.role == "amount" and column.format.style != "money"
    }
    taken = (taken - {own}) | _flag_names(columns)
    is_known = listed in kind("people", "things", "deals", "events") or heading_of(evidence.name).is_plural(listed)
    is_measured = listed in kind("level", "money_level")
    nouns = [own] if own and (own != listed or is_known or key is columns[0] or _is_named_id(key)) else []
    if (is_known and not is_measured) or listed.endswith(" line"):
        nouns.insert(0, listed)
    if "survey" in nouns:
        nouns = ["respondent", *nouns]
    counts = [column for column in columns if column.role == "amount" and column.format.style != "money"]
    if counts and not things and any(each.type == "date" and each.distinct == evidence.rows for each in columns):
        return "row", []  # Each row sums up a period.
    if not key and listed == "sale" and heading_of(evidence.name).has("daily", "weekly", "monthly", "quarterly"):
        return "record", []  # It holds many sales.
    nouns = [noun for noun in dict.fromkeys(nouns) if noun not in taken]
    if not nouns and any(heading.head in ("age", "gender", "sex") and len(heading.words) == 1 for heading in headings):
        is_of_people = not repeating and not any(heading.has("count", "population") for heading in headings)
        nouns = ["person"] * is_of_people
    counts_goods = any(heading.has("quantity", "unit", "count") for heading in headings)
    if nouns in ([], ["listing"]) and not counts_goods:
        nouns += _nouns_by_headings(headings)
    if not nouns:
        return "row", []
    words = [word for noun in nouns for word in (noun, noun.split()[-1], *synonyms("nouns", noun))]
    if nouns[0] in kind("people"):
        words += ["person", "people"]
    others = {thing.name for thing in repeating}
    return nouns[0], [word for word in dict.fromkeys(words) if word != nouns[0] and word not in taken | others]


def _is_named_id(key: ColumnMeaning | None) -> bool:
    return key is not None and key.role == "identifier" and heading_of(key.name).has("id")


def _nouns_by_headings(headings: list[Heading]) -> list[str]:
    """Rows with a make and a model are cars."""
    phrases = {heading.phrase for heading in headings}
    signs = words_file("synonyms")["rows_with"]
    return [noun for needed, nouns in signs.items() if set(needed.split(", ")) <= phrases for noun in nouns.split(", ")]
