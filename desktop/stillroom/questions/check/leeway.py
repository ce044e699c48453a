"""Words that no span places, and that a query may still account for."""

from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from stillroom.core.catalogue import TableMeaning
from stillroom.core.query import Drawn, Has, Name, Rows
from stillroom.core.wording import quoted
from stillroom.core.words import words_file
from stillroom.queries.inferring.vocabulary import kind
from stillroom.questions.check.contents import Contents
from stillroom.questions.spans.finding import OF_THE_DATA, Spanned
from stillroom.questions.spans.lexicon import HEAD_ALONE
from stillroom.questions.spans.span import Span, Values
from stillroom.questions.spans.tokens import bare, root_of, words_in
from stillroom.questions.spans.vocabulary import vocabulary

SHORTEST_SHARED = 4
"""Two words that start with so many of the same letters, and most of the shorter one's, are forms of one word."""
ENDINGS_OF_A_VALUE = ("", "i", "ian", "ese", "s", "ing", "ed")
"""A value that is merely like the word, as Marlo is like Marla, is another value."""
BEFORE_A_NOUN = {
    "the",
    "these",
    "those",
    "all",
    "any",
    "every",
    "each",
    "many",
    "of",
    "a",
    "an",
    "which",
    "among",
    "for",
}
OF_MANY_NAMES = ("kind_of", "party")
"""Such words as "type", "code" and "office"."""
OF_AN_END = ("highest", "lowest", "SUPERLATIVE", "commonest", "first", "latest")


@cache
def harmless(name: str) -> frozenset[str]:
    """The roots of one of the lists in harmless.toml."""
    return frozenset(map(root_of, words_file("harmless")[name].split()))


@dataclass
class Leeway:
    question: Spanned
    contents: Contents
    spans: list[Span]
    """Those that the query holds."""
    _name_for_rows: str = field(default="", init=False)

    def spans_for(self, unplaced: list[int]) -> list[Span]:
        """A span for each of these tokens that can be accounted for."""
        found: list[Span] = []
        for place in unplaced:
            if self._helps_a_neighbour(place):
                found.append(Span(place, place + 1, "talk", "harmless"))
            else:
                found += self._as_a_comparison(place) or self._as_a_form_of_a_name(place) or self._as_harmless(place)
        return found

    def _word(self, place: int) -> str:
        return self.question.tokens[place].word if 0 <= place < len(self.question.tokens) else ""

    def _held_at(self, place: int, *kinds: str) -> bool:
        return any(span.start <= place < span.end and span.kind in kinds for span in self.spans)

    def _as_a_comparison(self, place: int) -> list[Span]:
        """As "faster" is, in "faster than 3"."""
        signs = {test.sign for test in self.contents.tests}
        for tag, meant in {"greater": {">", ">="}, "smaller": {"<", "<="}}.items():
            if root_of(self._word(place)) in harmless(tag) and signs & meant:
                return [Span(place, place + 1, tag, tag)]
        return []

    def _helps_a_neighbour(self, place: int) -> bool:
        """For small words whose meaning shows only beside the words that the query holds."""
        word, before, after = self._word(place), self._word(place - 1), self._word(place + 1)
        if word == "by":  # "Directed by Varda" groups nothing.
            return before.endswith(("ed", "en")) and self._names_something_soon(place + 1)
        if word == "least":
            return before == "at" and after in ("a", "an", "one")
        if word in ("every", "each"):  # "Is every price above 3?" asks for a share of 1.
            is_unique = {"distinct", "count", "="} <= self.contents.functions
            return (is_unique or "share" in self.contents.functions) and not self.contents.query.by
        if word in ("number", "many", "how") and self._counts_with_a_column(place):
            return True
        if word == "how":  # "How old"
            return self._held_at(place + 1, "COLUMN")
        if word == "year" and (before == "what" or self._held_at(place + 1, "NUMBER", "WHEN")):
            return any(map(self.contents.is_a_time, self.contents.names))
        if word == "first" and self.question.words(place + 1, place + 3) == ["and", "last"]:
            return sum(map(is_half_a_name, self.contents.shown)) > 1
        if word == "part":  # "Who is part of the sales team"
            return after == "of" and before in ("is", "are", "a", "were", "was") and bool(self.contents.tests)
        if word == "order":  # "Order the branches by size"
            return before in ("", ".", "and") and bool(self.contents.query.sort)
        if word == "where":  # "Where is the head office of"
            return place == 0 and after in ("is", "are") and self._asks_for_a_place()
        if word == "year" and self._held_at(place - 1, "COLUMN"):  # "Founded year"
            return any(span.end == place and self._is_a_year(span) for span in self.spans)
        if root_of(word) in harmless("before_a_text") and self._held_at(place + 1, "TEXT", "NUMBER"):
            return True
        if self._is_across_a_link(place):
            return True
        if self._names_another(place):
            return False
        if root_of(word) in harmless("after_a_name") and self._ends_a_heading(place):
            return True
        return root_of(word) in harmless("drawing") and self._is_drawn

    @property
    def _is_drawn(self) -> bool:
        return isinstance(self.contents.statement, Drawn) or bool(self.contents.query.by)

    def _ends_a_heading(self, end: int) -> bool:
        """A "credit score" is not the credit limit, whose heading goes on with another word."""
        headings = [words_in(span.value.name) for span in self.spans if span.kind == "COLUMN" and span.end == end]
        said = {root_of(token.word) for token in self.question.tokens} | harmless("after_a_name")
        before = root_of(self._word(end - 1))
        return any(
            all(root_of(after) in said for word, after in pairwise(words) if root_of(word) == before)
            for words in headings
        )

    def _asks_for_a_place(self) -> bool:
        shown = [item.expression for item in self.contents.query.items]
        words = [root_of(word) for name in shown if isinstance(name, Name) for word in words_in(name.name)]
        return not harmless("places").isdisjoint(words)

    def _is_a_year(self, span: Span) -> bool:
        column = self.contents.column(span.value) if span.kind == "COLUMN" else None
        return column is not None and (column.role == "year" or span.value.name.lower().endswith("ed"))

    def _is_across_a_link(self, place: int) -> bool:
        """Each enrolment has its course, so "students with no course" and "course enrolments" need no more of it."""
        nouns = [span for span in self.question.spans if span.start <= place < span.end and span.kind == "NOUN"]
        tables = {span.value.table for span in nouns if not span.value.key} - {self.contents.query.table}
        children = {link.child for link in self.contents.catalogue.links if link.parent in tables}
        if any(isinstance(node, Has) and node.table in children for node in self.contents.nodes):
            return True
        after = root_of(self._word(place + 1))
        return any(after in map(root_of, words_in(table)) for table in children & self.contents.tables)

    def _names_something_soon(self, place: int) -> bool:
        return self._held_at(place + (self._word(place) in ("the", "a", "an")), "NOUN", "VALUE", "TEXT")

    def _counts_with_a_column(self, place: int) -> bool:
        """As in "the number of hours", where a column holds the hours."""
        if self._word(place) != "number" and self.contents.query.kind == "list" and len(self.contents.tables) > 1:
            return False  # "How many" wants one figure, and that would be a figure for each matching row.
        for span in self.spans:
            column = self.contents.column(span.value) if span.kind == "COLUMN" else None
            follows = self.question.words(place, span.start) in (["number", "of"], ["how", "many"], ["many"])
            if follows and column and column.role in ("amount", "level"):
                return True
        return False

    def _names_another(self, place: int) -> bool:
        """Whether the word plainly stands for something in the tables that the query does not hold."""
        return any(
            span.start <= place < span.end and span.kind in OF_THE_DATA and span.cost < HEAD_ALONE
            for span in self.question.spans
            if span not in self.spans and not (span.is_a_guess and span.value in self.contents.names)
        )

    def _as_a_form_of_a_name(self, place: int) -> list[Span]:
        """Such as "opened" for a column called Opening, or "Bangladeshi" for a value Bangladesh."""
        token = self.question.tokens[place]
        found = []
        for test in self.contents.tests:
            for value in (value for value in test.values if isinstance(value, str) and test.columns):
                if token.word in (bare(value) + ending for ending in ENDINGS_OF_A_VALUE):
                    note = "" if token.word == bare(value) else f"{quoted(token.text)} is taken as {quoted(value)}."
                    found.append(Span(place, place + 1, "VALUE", Values(test.columns[0], (value,)), note=note))
        is_general = not self._is_unknown(place)
        if found or self._names_another(place) or not self._is_unknown(place, OF_MANY_NAMES):
            return found
        for name in self.contents.names:
            if _is_in(token.word, name.name) and not (is_general and self._could_be_another(token.word, name)):
                found.append(Span(place, place + 1, "COLUMN", name))
        if any(_is_in(token.word, table) for table in self.contents.tables):
            found.append(Span(place, place + 1, "talk", "table"))
        return found

    def _could_be_another(self, word: str, name: Name) -> bool:
        """ "Type" names a column if it is the only type of its table, or if other words have named it already."""
        is_named = any(name in (span.value, *getattr(span.value, "columns", ())) for span in self.spans)
        is_tested = any(name in test.columns for test in self.contents.tests)
        columns = self.contents.catalogue.table(name.table).columns
        return not (is_named or is_tested) and sum(_is_in(word, column.name) for column in columns) > 1

    def _is_unknown(self, place: int, or_else: tuple[str, ...] = ()) -> bool:
        """It is a word, and no operator, number or time."""
        kinds = {span.kind for span in self.question.spans if span.start <= place < span.end}
        return self.question.tokens[place].is_a_word and kinds <= {*OF_THE_DATA, "talk", *or_else}

    def _as_harmless(self, place: int) -> list[Span]:
        word = self._word(place)
        if self._is_a_doer_of_the_table(place):
            return [self._as_the_rows(place)]
        if not self._is_unknown(place) or self._names_another(place) or self._hints_at_another(place):
            return []
        if root_of(word) in harmless("verbs") | harmless("manners") and not self._narrows_a_noun(place):
            return [Span(place, place + 1, "talk", "harmless")]
        if self._names_the_rows(place):
            self._name_for_rows = root_of(word)
            return [self._as_the_rows(place)]
        return []

    def _as_the_rows(self, place: int) -> Span:
        said, table = self.question.tokens[place].text, self.contents.query.table
        return Span(
            place, place + 1, "talk", "rows", note=f"{quoted(said)} is taken to mean the rows of {quoted(table)}."
        )

    def _is_a_doer_of_the_table(self, place: int) -> bool:
        """The rows of a table of a swim are its swimmers, unless a column says who they are."""
        table = self.contents.catalogue.table(self.contents.query.table)
        doers = {word + ending for word in words_in(table.name) for ending in ("r", "er", f"{word[-1]}er")}
        word = self._word(place).removesuffix("s")
        names = [span for span in self.question.spans if span.start <= place < span.end and not span.is_a_guess]
        is_a_heading = any(word in words_in(column.name) for column in table.columns)
        return word in doers and not (names or is_a_heading or _may_hold_totals(table))

    def _hints_at_another(self, place: int) -> bool:
        """Whether it may be a value, a yes or no, or a form of the name of a column that the query leaves out."""
        spans = [span for span in self.question.spans if span.start <= place < span.end]
        if any(span.kind in ("VALUE", "FLAG") for span in spans):
            return True
        table = self.contents.catalogue.table(self.contents.query.table)
        unused = [column for column in table.columns if Name(column.name, table.name) not in self.contents.names]
        return any(_is_in(self._word(place), column.name) for column in unused)

    def _narrows_a_noun(self, place: int) -> bool:
        """As "rented" does in "how many rented flats"."""
        return self._word(place - 1) in BEFORE_A_NOUN and self._held_at(place + 1, "NOUN", "COLUMN", "MEASURE")

    def _names_the_rows(self, place: int) -> bool:
        """Where the catalogue does not know what a row is, one noun of the question may say so."""
        word, after = self._word(place), self._word(place + 1)
        table = self.contents.catalogue.table(self.contents.query.table)
        if self._name_for_rows:
            return root_of(word) == self._name_for_rows
        if table.row in kind("people"):
            may_be_the_rows = table.row == "person" and root_of(word) in map(root_of, kind("people"))
        else:
            may_be_the_rows = table.row not in kind("things", "deals", "events") and not table.row.endswith(" line")
        counts_rows = any(isinstance(node, Rows) for node in self.contents.nodes)
        if counts_rows and table.row not in kind("people") and _may_hold_totals(table):
            return False
        is_named = any(span.kind == "NOUN" and span.value.table == table.name for span in self.spans)
        follows_an_article = self._word(place - 1) in BEFORE_A_NOUN or self._held_at(
            place - 1, "VALUE", "FLAG", *OF_AN_END
        )
        ends_its_phrase = not after.isalpha() or after in vocabulary().words or root_of(after) in harmless("verbs")
        return may_be_the_rows and not is_named and follows_an_article and ends_its_phrase and not word.endswith("ed")


def _may_hold_totals(table: TableMeaning) -> bool:
    """Where a row is a month of a city, or the main amount is a count, "how many rides" asks for a total."""
    main, roles = table.column(table.main_amount), {column.role for column in table.columns}
    if not main or not roles.isdisjoint({"name", "text"}):
        return False
    return "identifier" not in roles or (main.type == "integer" and main.format.style != "money")


def is_half_a_name(column: Name) -> bool:
    letters = "".join(words_in(column.name))
    return letters.endswith(tuple(words_file("harmless")["halves_of_a_name"].split()))


def _is_in(word: str, name: str) -> bool:
    return any(are_akin(word, each) for each in words_in(name))


def are_akin(one: str, other: str) -> bool:
    one, other = root_of(one), root_of(other)
    shared = max(SHORTEST_SHARED, min(len(one), len(other)) - 1)
    return one == other or (len(one) >= shared and one[:shared] == other[:shared])
