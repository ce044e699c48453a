"""The clauses of one reading of a question, sorted by what they are, and the stand-ins that they leave open."""

from dataclasses import dataclass, field, replace
from typing import Any

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Call, Expression, Name, Rows, Summary, T, call, walk, with_children
from stillroom.queries.kinds import is_a_measure
from stillroom.queries.links import finest_of, tables_above, ways_from
from stillroom.queries.resolving import resolve_line
from stillroom.questions.exact.chart import Phrase
from stillroom.questions.exact.knowing import HOUR_HEADINGS, column_in, count_of, main_time, role_of
from stillroom.questions.exact.meanings import (
    THE_AMOUNT,
    THE_DATE,
    THE_DAY,
    THE_TRAFFIC,
    Bands,
    Condition,
    Figure,
    GroupCondition,
    Groups,
    Mention,
    Operation,
    Order,
    Rank,
    Subject,
    Target,
    Unreadable,
    Without,
)
from stillroom.questions.spans.finding import Spanned
from stillroom.questions.spans.lexicon import rows_of
from stillroom.questions.spans.span import Noun
from stillroom.questions.spans.vocabulary import cue, spelled_out

YES_OR_NO = {"is", "are", "was", "were", "do", "does", "did", "has", "have", "had"}


@dataclass(eq=False)
class Clause:
    value: Any
    start: int
    end: int
    owner: "Clause | None" = None
    """For a condition that stands inside another clause, that clause."""


@dataclass
class Draft:
    question: Spanned
    catalogue: Catalogue
    shown: str
    clauses: list[Clause] = field(default_factory=list)
    cost: float = 0
    """Of the guesses that were made to put the clauses together."""
    table: str = ""
    is_of_dealings: bool = False
    """It speaks of what the table's things did, which is in another table."""
    rank_at: int = 0
    """Where the clause that ranks starts."""
    expects_one_row: bool = False
    """The reading fits the question only if its result turns out to be one row."""
    doubts: list[tuple[Expression, Expression]] = field(default_factory=list)
    """Parts of the query, each with another that could as well be meant."""
    today: Expression = field(default_factory=lambda: call("reporting_date"))
    may_mean_one_row: Expression | None = None
    """A level that groups are ranked by. Their average could be meant, or the one highest row."""

    @classmethod
    def of(cls, phrases: list[Phrase], question: Spanned, catalogue: Catalogue, shown: str) -> "Draft":
        draft = cls(question, catalogue, shown)
        for phrase in phrases:
            clause = Clause(phrase.value, phrase.start, phrase.end)
            draft.clauses += [clause, *(Clause(each.value, each.start, each.end, clause) for each in phrase.carried)]
        return draft

    def all(self, *kinds: type) -> list[Clause]:
        return [clause for clause in self.clauses if isinstance(clause.value, kinds)]

    def take(self, *clauses: Clause) -> None:
        """Mark them as used. A reading that leaves any clause unused is no reading."""
        self.clauses = [clause for clause in self.clauses if clause not in clauses]

    def operations(self, *names: str) -> list[Clause]:
        return [clause for clause in self.all(Operation) if clause.value.name in names]

    def takes(self, *names: str) -> Operation | None:
        found = self.operations(*names)
        self.take(*found)
        return found[0].value if found else None

    def words(self, clause: Clause | None = None) -> list[str]:
        return self.question.words(clause.start, clause.end) if clause else list(self.question.asked.values())

    def says(self, *words: str) -> bool:
        return not set(words).isdisjoint(self.words())

    def is_plural(self, clause: Clause) -> bool:
        last = self.words(clause)[-1]
        return (last.endswith("s") and not last.endswith(("ss", "us"))) or last in ("people", "staff", "children")

    @property
    def asks_yes_or_no(self) -> bool:
        aside = {place for sentence in self.question.asides for place in sentence}
        words = [token.word for place, token in enumerate(self.question.tokens) if place not in aside]
        is_a_request = words[1:2] == ["you"] or self.says("which", "what", "how", "list")
        return bool(words) and (words[0] in YES_OR_NO or words[0] == "any") and not is_a_request

    def tables_named(self) -> list[str]:
        return list(dict.fromkeys(table for clause in self.clauses for table in tables_in(clause.value)))

    def choose_table(self, *preferred: str) -> None:
        """The first of these; or else the one that all the others can be looked up from."""
        named = self.tables_named()
        tables = [table.name for table in self.catalogue.tables]
        if any(preferred):
            self.table = next(filter(None, preferred))
        elif named:
            self.table = finest_of(self.catalogue, named) or named[0]
        else:
            self.table = self.shown if self.shown in tables else tables[0]
            self.cost += 0 if len(tables) == 1 else 0.2

    def facts_table(self) -> str:
        """The largest table of which each row belongs to one of this question's table."""
        below = [each for each in self.catalogue.tables if self.table in tables_above(self.catalogue, each.name)]
        return max(below, key=lambda each: (bool(each.main_amount), each.rows)).name

    def main_amount(self) -> Expression:
        """As a row has it, or as a measure."""
        table = self.catalogue.table(self.facts_table())
        if not table.main_amount:
            raise Unreadable
        return Name(table.main_amount, table.name)

    def traffic(self) -> Expression:
        amount = self.catalogue.table(self.facts_table()).main_amount and self.main_amount()
        column = column_in(amount, self.catalogue) if amount else None
        is_a_count = column is not None and column.type == "integer" and column.format.style != "money"
        if column and is_a_count and not column.format.unit and cue("lengths").isdisjoint(spelled_out(column.name)):
            assert amount
            return Summary("sum", amount)
        table = self.catalogue.table(self.facts_table())
        if len([thing for thing in table.things if thing.name != table.row]) > 1 and table.row.endswith("line"):
            raise Unreadable  # Lines, orders or takings could all be meant.
        return count_of(Noun(table.name))

    def date_near(self, tables: list[str]) -> Expression | None:
        """The main date of the first of these tables that has or can look one up, or else of the table of facts."""
        nearest = [each for table in tables for each in tables_above(self.catalogue, table)]
        facts = tables_above(self.catalogue, self.facts_table())
        is_undated = not self.catalogue.table(self.table).main_date
        if (self.is_of_dealings or is_undated) and tables[:1] == [self.table]:
            nearest = [*facts, *nearest]  # Customers who bought in 2025 need not have joined then.
        dates = [(self.catalogue.table(table).main_date, table) for table in (*nearest, *facts)]
        found = [resolve_line(line, self.catalogue, table) for line, table in dates if line]
        # A lone year, such as that of building, says less about when things happened than a date does.
        whole = [date for date in found if not (isinstance(date, Call) and len(date.arguments) == 1)]
        return next(iter(whole or found), None)

    def keys_of(self, target: Target) -> list[Expression]:
        """What tells its groups apart, and names them."""
        if isinstance(target, Figure):
            raise Unreadable
        if isinstance(target, Mention):
            column = column_in(target.expression, self.catalogue)
            if column and column.clock == "time":
                return [call("hour", target.expression)]
            if column and column.type == "datetime":
                return [call("day", target.expression)]
            return [call("items", target.expression) if column and column.is_list else target.expression]
        noun = self.noun(target.noun)
        table = self.catalogue.table(noun.table)
        key = self.key_of(noun)
        label = table.column(noun.label or key.name)
        assert label
        is_enough = label.distinct is not None and label.distinct >= (
            getattr(table.column(key.name), "distinct", 0) or table.rows
        )
        return list(dict.fromkeys([Name(label.name, table.name), *([] if is_enough else [key])]))

    def key_of(self, noun: Noun) -> Name:
        table = self.catalogue.table(noun.table)
        keys = [thing.key for thing in table.things if noun.label and noun.label in (thing.label, thing.key)]
        if not (key := noun.key or (keys[0] if keys else noun.label)):
            raise Unreadable
        return Name(key, noun.table)

    def noun(self, noun: Noun) -> Noun:
        return noun if noun.table else rows_of(self.catalogue.table(self.table))

    def settled(self, whole: T, date: Expression | None) -> T:
        """With the main date, the main amount and the table's rows in place of their stand-ins."""

        def settle(node: Expression) -> Expression:
            is_of_the_date = isinstance(node, Call) and THE_DATE in node.arguments[:1]
            if is_of_the_date and (column := self._column_for(getattr(node, "function", ""), date)):
                return column
            if node == THE_DATE:
                if date is None:
                    raise Unreadable
                return date
            if node == THE_DAY:
                return self.today
            if node == THE_AMOUNT:
                return self.main_amount()
            if node == THE_TRAFFIC:
                return self.traffic()
            if node == Rows(""):
                return Rows(self.table)
            return with_children(node, settle)

        return with_children(whole, settle)

    def _column_for(self, part: str, date: Expression | None) -> Expression | None:
        """The column that holds a part of the date, where the main date lacks it."""
        table = self.catalogue.table(self.table)
        if part == "year" and isinstance(date, Call) and date.function == "date":
            return date.arguments[0] if isinstance(date.arguments[0], Name) else None
        if part == "year" and date is None:
            found = [column for column in table.columns if column.role == "year"]
        elif part in ("hour", "time") and getattr(date and column_in(date, self.catalogue), "type", "") != "datetime":
            if time := main_time(table):
                return time if part == "time" else call("hour", time)
            found = [each for each in table.columns if part == "hour" and each.name.lower() in HOUR_HEADINGS]
        else:
            return None
        if len(found) != 1:
            raise Unreadable
        return Name(found[0].name, table.name)

    def can_reach(self, tables: list[str]) -> bool:
        return set(tables) <= set(ways_from(self.catalogue, self.table))


def tables_in(value: Any) -> list[str]:
    """Those that a clause or an expression names."""
    match value:
        case Subject() | Without():
            found = [value.noun.table]
        case Figure() | Mention():
            found = tables_in(value.expression)
        case Condition() | GroupCondition():
            found = tables_in(value.test)
        case Groups():
            found = [table for target in value.targets for table in tables_in(target)]
        case Rank():
            found = [*tables_in(value.by), *tables_in(value.target)]
        case Order():
            found = tables_in(value.target)
        case Operation():
            found = tables_in(value.operand)
        case Bands():
            found = tables_in(value.of)
        case _:
            found = [node.table for node in walk(value) if isinstance(node, Name | Rows)]
    return [table for table in found if table]


def as_a_figure(node: Expression, draft: Draft) -> Expression:
    """The total of the main amount, or of any other."""
    if node == THE_TRAFFIC:
        return draft.traffic()
    node = draft.main_amount() if node == THE_AMOUNT else node
    if isinstance(node, Name) and is_a_measure(node, draft.catalogue):
        return node
    column = column_in(node, draft.catalogue)
    usual = (column.summary if column else "") or ("sum" if role_of(node, draft.catalogue) == "amount" else "avg")
    return Summary(usual, node)


def narrowed(figure: Expression, test: Expression | None) -> Expression:
    """The figure of just the rows that pass."""
    if test is None:
        return figure
    if isinstance(figure, Summary) and figure.only is None:
        return replace(figure, only=test)
    return call("only", figure, test)


def swapped(whole: T, old: Expression, new: Expression) -> T:
    """With one expression in place of another, wherever it stands inside."""
    return with_children(whole, lambda node: new if node == old else swapped(node, old, new))
