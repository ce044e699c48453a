"""The words of one project: what its columns, measures, things and values are called."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cached_property

from stillroom.core.catalogue import Catalogue, ColumnMeaning, TableMeaning
from stillroom.core.query import Name
from stillroom.core.words import words_file
from stillroom.queries.inferring.things import noun_of_table
from stillroom.queries.inferring.trade import quantity_sold
from stillroom.queries.inferring.vocabulary import kind as words_of_kind
from stillroom.queries.inferring.vocabulary import listed, synonyms
from stillroom.questions.spans.span import Flag, Noun, Values
from stillroom.questions.spans.tokens import IRREGULAR, bare, form_of, key_of, root_of, words_in
from stillroom.questions.spans.vocabulary import cue, spelled_out, vocabulary

Entry = tuple[str, object, float]
"""A kind of span, its value and its cost."""
ValuesOf = Callable[[str, str], list[str]]
"""The different values of a table's column of text, or as many as are worth looking through."""

OTHER_WORD, SHORTENED, HEAD_ALONE, PART = 0.2, 0.5, 1.0, 1.4
INFLECTED = 0.45
FEW_VALUES = 80
FEW_CODES, LONGEST_CODE = 20, 5
MOST_NAMES = 3000
"""A value is also found by one of its words, in columns of up to so many values."""


class Lexicon:
    def __init__(self, catalogue: Catalogue, values_of: ValuesOf) -> None:
        self.catalogue = catalogue
        self.values_of = values_of
        self.by_key: dict[str, list[Entry]] = defaultdict(list)
        """By the roots of their words, so that "shipped" finds "ship"."""
        self.by_form: dict[str, list[Entry]] = defaultdict(list)
        self.by_value: dict[str, dict[Name, list[str]]] = defaultdict(dict)
        self.by_initials: dict[str, list[Name]] = defaultdict(list)
        self.by_code: dict[str, list[Values]] = defaultdict(list)
        """Values that are a few capitals, and so may be short for a word."""
        self.heading_words: set[str] = set()
        self.words: set[str] = set()
        """Those that a misspelled word may have meant."""
        for table in catalogue.tables:
            self._add_table(table)
        self._add_who_spends_and_what_sells()
        for kind, value, cost in list(self.by_form.get("active", [])):
            for phrase in cue("current") if kind in ("FLAG", "VALUE") else ():
                self._add(phrase.split(), kind, value, cost + OTHER_WORD)

    def _add(self, words: list[str], kind: str, value: object, cost: float) -> None:
        if not words:
            return
        self.words.update(words)
        for form in {form_of(words), form_of(["".join(words)])}:
            _keep_the_cheapest(self.by_form[form], (kind, value, cost))
        is_a_verb = len(words) == 1 and (words[0] in IRREGULAR or words[0].endswith("ed"))
        if (cost < HEAD_ALONE and (kind != "VALUE" or len("".join(words)) > 4)) or (is_a_verb and cost < PART):
            for key in {key_of(words), key_of(words if kind == "VALUE" else ["".join(words)])}:
                _keep_the_cheapest(self.by_key[key], (kind, value, cost + INFLECTED))

    def _add_table(self, table: TableMeaning) -> None:
        rows = rows_of(table)
        self._add(words_in(table.name), "NOUN", rows, OTHER_WORD if table.things and rows.key == "" else 0)
        self._add(words_in(table.row), "NOUN", rows, 0)
        for word in table.row_words:
            self._add(words_in(word), "NOUN", rows, SHORTENED)
        # Rows with a hire date are "hires".
        for event in set(words_in(table.main_date)) & cue("beginnings") if not rows.key else ():
            for word in (event, *(cue("joiners") if event in ("hire", "join", "joining") else ())):
                self._add(f"{word}s".split(), "NOUN", rows, SHORTENED + 0.1)
        for word in _likely_row_words(table):
            self._add(words_in(word), "NOUN", rows, SHORTENED + 0.1)
        links = {link.column: link.parent for link in self.catalogue.links if link.child == table.name}
        people = [thing for thing in table.things if thing.name in words_of_kind("people") and thing.name != table.row]
        for thing in table.things:
            noun = rows if _is_the_row(table, thing.key) else Noun(table.name, thing.key, thing.label)
            if thing.key in links:  # The table that it refers to knows it better.
                noun = rows_of(self.catalogue.table(links[thing.key]))
            self._add(words_in(thing.name), "NOUN", noun, 0)
            self._add(words_in(thing.name)[1:], "NOUN", noun, 1.5 * OTHER_WORD)
            doers = [f"{table.row.removesuffix('e')}{ending}" for ending in ("er", "ant")] if people == [thing] else []
            is_what_lines_are_of = table.row == f"{thing.name} line"
            wholes = cue("wholes_of_lines") if is_what_lines_are_of else ()
            for word in (*thing.words, *doers, *wholes, " ".join(spelled_out(thing.name))):
                self._add(words_in(word), "NOUN", noun, SHORTENED)
        for measure in table.measures:
            name = Name(measure.name, table.name)
            self._add(words_in(measure.name), "MEASURE", name, 0 if measure.is_taught else 0.1)
            for word in measure.words:
                self._add(words_in(word), "MEASURE", name, 0 if word in measure.taught_words else 2 * OTHER_WORD)
        keys = {thing.key for thing in table.things} | {thing.label for thing in table.things} | set(links)
        for column in table.columns:
            self._add_column(table, column, is_a_things=column.name in keys)
            self.heading_words.update(words_in(column.name))
        self._add_main_amount(table)
        self._add_goods(table)
        self._add_events(table)

    def _add_goods(self, table: TableMeaning) -> None:
        """In ticket sales with a quantity and a ticket tier, "tickets" are that quantity."""
        quantity = quantity_sold(table.columns)
        qualifiers = {words[0] for column in table.columns if len(words := words_in(column.name)) > 1}
        known = {thing.name for thing in table.things} | words_of_kind("things", "people", "deals")
        if not quantity or table.row != "sale":
            return
        for word in qualifiers.intersection(words_in(table.name)[:-1]) - known:
            for words in ([word], [word, "sold"]):
                self._add(words, "COLUMN", Name(quantity.name, table.name), OTHER_WORD)

    def _add_main_amount(self, table: TableMeaning) -> None:
        amount = table.column(table.main_amount) or table.measure(table.main_amount)
        is_the_largest = all(table.rows >= other.rows or not other.main_amount for other in self.catalogue.tables)
        if not amount or not is_the_largest or getattr(amount, "role", "amount") != "amount":
            return
        if amount.format.style != "money" and "revenue" not in amount.words:
            return
        kind = "COLUMN" if table.column(amount.name) else "MEASURE"
        name = Name(amount.name, table.name)
        above = [self.catalogue.table(link.parent).row for link in self.catalogue.links if link.child == table.name]
        if table.row in cue("sums") - {"sale"}:  # The "rent collected" in a table of rent payments.
            for word in words_in(table.name)[:-1]:
                for verb in ("collected", "paid", "received", "income"):
                    self._add([word, verb], kind, name, OTHER_WORD)
                self._add([word], kind, name, SHORTENED)
        if table.row in cue("takings") and "revenue" not in self.by_form:
            self._add(["revenue"], kind, name, SHORTENED)
        for word in {"sales", "revenue"}.intersection(spelled_out(amount.name)):
            self._add([word], kind, name, 2 * OTHER_WORD)
        if table.row in ("invoice", "bill") or "billed" in words_in(amount.name):
            self._add(["billings"], kind, name, OTHER_WORD)
        if table.row in cue("sums"):
            self._add([f"{table.row}s"], kind, name, OTHER_WORD)
        for word in ("amount", "value", "dollars"):
            self._add([word], kind, name, HEAD_ALONE - OTHER_WORD)
        is_held = not cue("holdings").isdisjoint(spelled_out(amount.name))
        for phrase in (each for each in cue("main_amount") if not (is_held and each.startswith("spen"))):
            for row in (table.row, *table.row_words, *(each for each in above if each in words_of_kind("deals"))):
                words = words_in(phrase.replace("*", row))
                if not self._names_another_figure(words, name):
                    self._add(words, kind, name, 3 * OTHER_WORD)

    def _names_another_figure(self, words: list[str], main_amount: Name) -> bool:
        """Beside Ad Spend, "spend" is not the revenue. Spend Category is no figure, and does not stand in its way."""
        if len(words) == 1 and words[0] in ("spending", "spent"):
            words = ["spend"]
        for kind, value, cost in self.by_form.get(form_of(words), []):
            column = self.catalogue.table(value.table).column(value.name) if isinstance(value, Name) else None
            if column and value != main_amount and column.format.style == "money":
                return True
            if cost < HEAD_ALONE and not (column and column.type == "text") and value != main_amount:
                return kind != "VALUE" or cost < INFLECTED
        return False

    def _add_who_spends_and_what_sells(self) -> None:
        for word, plain_word in {"spender": "customer", "seller": "product"}.items():
            is_taken = any(cost <= SHORTENED for _, _, cost in self.by_form.get(word, []))
            is_taken |= word.removesuffix("er") in self.heading_words and len(self.catalogue.tables) == 1
            entries = [each for each in self.by_form.get(plain_word, []) if each[0] in ("NOUN", "COLUMN")]
            for kind, value, cost in [] if is_taken else sorted(entries, key=lambda each: each[2])[:1]:
                if cost <= SHORTENED:
                    self._add([word], kind, value, cost + OTHER_WORD)

    def _is_a_sum_of_money(self, words: list[str]) -> bool:
        return " ".join(words) in cue("owing") and form_of(words) in self.by_form

    def _add_events(self, table: TableMeaning) -> None:
        """ "Leavers" are those with a date of leaving, unless a flag or a status says so."""
        dates = [column for column in table.columns if column.role == "date" and column.missing]
        for event in words_file("events").values():
            named = [column for column in dates if not set(listed(event["headings"])).isdisjoint(words_in(column.name))]
            if len(named) != 1:
                continue
            name = Name(named[0].name, table.name)
            for words in map(words_in, listed(f"{event['yes']}, {event.get('name', '')}")):
                self._add(words, "EVENT", name, 0)
            for is_yes, phrases in {True: event["yes"], False: event["no"]}.items():
                for words in map(words_in, listed(phrases)):
                    if not any(
                        kind in ("FLAG", "VALUE") for kind, _, _ in self.by_form.get(form_of(words), [])
                    ) and not self._is_a_sum_of_money(words):
                        self._add(words, "FLAG", Flag(name, is_yes, is_by_presence=True), OTHER_WORD)
            for words in map(words_in, listed(event.get("rate", ""))):
                if all(entry[0] == "EVENT" for entry in self.by_form.get(form_of(words), [])):
                    self._add(words, "RATE", Flag(name, is_by_presence=True), OTHER_WORD)

    def _add_column(self, table: TableMeaning, column: ColumnMeaning, is_a_things: bool) -> None:
        name = Name(column.name, table.name)
        is_a_link = any((link.child, link.column) == (table.name, column.name) for link in self.catalogue.links)
        first_words = [words_in(other.name)[:1] for other in table.columns if other is not column]
        for words, cost in _names_of(column.name):
            # "Sale" names none of Sale Type, Sale Price and Sale Condition, though "loan" may name a loan's amount.
            if cost >= SHORTENED and words in first_words and column.role not in ("amount", "level", "date"):
                cost = PART
            if cost >= HEAD_ALONE and column.role == "flag":
                cost = PART
            # "Customers" are the things, and only "customer name" is the column.
            is_the_things = is_a_link or (is_a_things and cost >= SHORTENED)
            self._add(words, "COLUMN", name, cost + (SHORTENED if is_the_things else 0))
        heading = words_in(column.name)
        if column.role == "amount" and any(words_in(other.name) == [*heading[:1], "%"] for other in table.columns):
            self._add(heading[:1], "COLUMN", name, 0)  # "Fee" is no more the Fee % than the Fee Billed.
        if len(heading) > 2:
            self.by_initials["".join(word[0] for word in heading)].append(name)
        for words in _names_by_kind(column):
            self._add(words, "COLUMN", name, SHORTENED + 0.1)
        for word in column.words:
            self._add(words_in(word), "COLUMN", name, 0 if word in column.taught_words else 2 * OTHER_WORD)
        if 0 < len(described := words_in(column.description)) <= 6:
            self._add(described, "COLUMN", name, OTHER_WORD)
        for is_yes, names in {True: column.yes_words, False: column.no_words}.items():
            for word in names:
                self._add(words_in(word), "FLAG", Flag(name, is_yes), OTHER_WORD)
        for value, others in column.value_words.items():
            for word in others:
                self._add(words_in(word), "VALUE", Values(name, (value,)), 2 * OTHER_WORD)
        if column.type == "text":
            self._add_values(name, column)

    def _add_values(self, name: Name, column: ColumnMeaning) -> None:
        values = self.values_of(name.table, name.name)
        for value in values:
            self.by_value[bare(value)].setdefault(name, []).append(value)
        if len(values) > FEW_VALUES or column.role == "flag":
            return
        holders: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for value in values:
            words = words_in(value)
            self._add(words, "VALUE", Values(name, tuple(self.by_value[bare(value)][name])), OTHER_WORD)
            if value.isalpha() and value.isupper() and len(value) <= LONGEST_CODE and len(values) <= FEW_CODES:
                self.by_code[value.lower()].append(Values(name, (value,)))
            for part in _parts_of(words) if len(words) <= 5 else ():
                holders[part].append(value)
        for part, held in holders.items():
            whole = words_in(held[0])
            is_its_start = tuple(whole[: len(part)]) == part and not part[-1].endswith("ed")
            is_its_start |= len(part) > 1 and len(part) >= len(whole) - 1
            # "Won" is all that tells Closed Won from Closed Lost.
            is_its_start |= (
                all(len(holders[word,]) > 1 for word in whole if word not in part) if len(whole) <= 5 else False
            )
            # A word that several values share is too far-fetched, but for a state such as the "closed" of two stages.
            is_a_state = not {"status", "stage"}.isdisjoint(words_in(column.name))
            is_a_group = is_a_state and all(tuple(words_in(value)[: len(part)]) == part for value in held)
            is_everyday = part in vocabulary().phrases if is_a_state else set(part) <= vocabulary().words
            if (
                (len(held) == 1 or (is_a_group and len(held) < len(values)))
                and len("".join(part)) > 2
                and not is_everyday
            ):
                self._add(
                    list(part), "VALUE", Values(name, tuple(held)), HEAD_ALONE + OTHER_WORD if is_its_start else PART
                )

    @cached_property
    def by_part_of_a_name(self) -> dict[str, list[Values]]:
        """Values of longer columns by one of their words, such as a surname."""
        found: dict[str, list[Values]] = defaultdict(list)
        for columns in self.by_value.values():
            for name, values in columns.items():
                column = self.catalogue.table(name.table).column(name.name)
                if column and column.role == "name" and (column.distinct or MOST_NAMES) < MOST_NAMES:
                    for word in set(values[0].lower().split()):
                        found[bare(word)].append(Values(name, tuple(values)))
        return found


def _is_the_row(table: TableMeaning, key: str) -> bool:
    column = table.column(key)
    return column is not None and column.distinct == table.rows


def rows_of(table: TableMeaning) -> Noun:
    """With the column that a person knows one of them by, if there is one."""
    for thing in table.things:
        if _is_the_row(table, thing.key) or thing.name == table.row:
            return Noun(table.name, "", thing.label or thing.key)
    names = [column.name for column in table.columns if column.role == "name"]
    return Noun(table.name, "", names[0] if len(names) == 1 else "")


def _names_of(name: str) -> Iterator[tuple[list[str], float]]:
    """A column's name, spelled out, turned round, and shortened."""
    known = vocabulary()
    written = words_in(name)
    in_units = ["units" if word == "quantity" else word for word in spelled_out(name)]
    as_a_sale = ["sale" if word == "sold" and place == 0 else word for place, word in enumerate(written)]
    for words, cost in ((written, 0.0), (spelled_out(name), 0.1), (in_units, 0.1), (as_a_sale, 0.1)):
        yield words, cost
        if len(words) < 2:
            continue
        if words[-1] not in ("no", "number", "num"):  # The "number of loans" is no loan's number.
            yield [words[-1], "of", *words[:-1]], cost + OTHER_WORD
        if len(words) == 2:
            yield [words[1], "for", words[0]], cost + OTHER_WORD
            yield words[::-1], cost + SHORTENED
        telling = [word for word in words if word not in known.general or (word == "in" and words[-1] == "date")]
        yield telling, cost + SHORTENED
        for part in _parts_of(words):
            if not set(part) <= known.glue and not (len(part) == 1 and len(part[0]) < 3):
                ends_alike = part[-1] == words[-1] or (bool(telling) and part[-1] == telling[-1])
                keeps_all = set(telling) <= set(part)
                yield list(part), cost + (SHORTENED if keeps_all and telling else HEAD_ALONE if ends_alike else PART)


def _parts_of(words: list[str]) -> Iterator[tuple[str, ...]]:
    for size in range(1, min(len(words), 5)):
        for start in range(len(words) - size + 1):
            yield tuple(words[start : start + size])


def _keep_the_cheapest(entries: list[Entry], new: Entry) -> None:
    known = [entry for entry in entries if entry[:2] == new[:2]]
    if not known or new[2] < known[0][2]:
        entries[:] = [*(entry for entry in entries if entry not in known), new]


def _names_by_kind(column: ColumnMeaning) -> Iterator[list[str]]:
    """A number goes by its unit, a duration is a length, and a nightly rate is a price per night."""
    words = spelled_out(column.name)
    if column.role not in ("amount", "level"):
        return
    yield from ([word] for word in words if word in cue("units"))
    if column.format.style == "money" and not {"balance", "due", "outstanding", "owed"}.isdisjoint(words):
        yield from (phrase.split() for phrase in cue("owing"))
    if "duration" in words or "length" in words:
        yield from (["length"], ["duration"])
    is_a_price = column.role == "level" and column.format.style == "money" and words[-1] in ("rate", "price", "fee")
    heads = ("rate", "price", "cost") if is_a_price else words[-1:]
    yield from ([head] for head in heads if is_a_price and head != "cost")
    if len(words) == 2 and words[0].endswith("ly") and words[0] != "ly":
        unit = "day" if words[0] == "daily" else words[0].removesuffix("ly")
        yield from ([head, "per", unit] for head in heads)


def _likely_row_words(table: TableMeaning) -> Collection[str]:
    """People go by many names, and the rows of a table about "housing" are houses."""
    if table.row == "person":
        return cue("people")
    if in_full := [word for word in words_in(table.name) if word != table.row and word.startswith(table.row)]:
        return in_full  # The key ABS_REF in a table of absences.
    if whole_name := synonyms("nouns", noun_of_table(table.name)) if " " in noun_of_table(table.name) else []:
        return whole_name
    if table.row == "sale" and not quantity_sold(table.columns):
        goods = cue("goods").intersection(words_in(table.name))
        return [*goods, *(word for noun in goods for word in synonyms("nouns", noun)), *(["unit"] if goods else [])]
    roots = {root_of(word) for word in words_in(table.name)} if table.row == "row" else set()
    nouns = [noun for noun in words_of_kind("things", "deals") if root_of(noun) in roots and not table.column(noun)]
    # A price that is named for a deal, such as SalePrice, says what each row is.
    deals = words_of_kind("deals").intersection(words_in(table.main_amount)[:-1]) if table.row == "row" else ()
    nouns += deals
    has_counts = any(
        column.role == "amount" and column.name == table.main_amount and column.format.style != "money"
        for column in table.columns
    )
    return [] if has_counts else [word for noun in nouns for word in (noun, *synonyms("nouns", noun))]
