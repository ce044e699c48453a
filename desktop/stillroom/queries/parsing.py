"""From a line of the query notation to its tree. It needs no catalogue."""

import difflib
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar, get_args

from stillroom.core.errors import BadInput
from stillroom.core.query import (
    Call,
    ChartMark,
    Drawn,
    Expression,
    Has,
    Item,
    Name,
    Query,
    Ranking,
    Sort,
    Statement,
    Summary,
    Tested,
    TestMethod,
    Value,
    Window,
    children,
)
from stillroom.core.wording import listed, quoted
from stillroom.queries.functions import COMPARISONS, FUNCTIONS, SUMMARIES, TEXT_TESTS, WINDOWS

T = TypeVar("T")
MOST_CHARACTERS = 20_000
DEEPEST = 40
MOST_DIGITS = 30
CLAUSES = ("from", "by", "where", "having", "top", "bottom", "sort", "limit")
JOINING_WORDS = ("and", "or", "not", "in", "is", "if", "per", "within", "as", "between", "by", "where", "having")
RESERVED = {*CLAUSES, *JOINING_WORDS, *TEXT_TESTS, "true", "false", "distinct", "skip", "asc", "desc"}
WORD = r"[^\W\d]\w*"
TOKEN = re.compile(
    rf"""\s*(?:(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)|(?P<word>{WORD})|"(?P<name>(?:[^"]|"")*)"|"""
    r"""'(?P<text>(?:[^']|'')*)'|(?P<sign><=|>=|!=|<>|[-+*/=<>(),.:])|(?P<end>$)|(?P<stray>.))""",
    re.DOTALL,
)


class WrongLine(BadInput):
    """A line that cannot be run. `at` is where in it the fault starts, or -1."""

    def __init__(self, problem: str, at: int = -1) -> None:
        super().__init__(problem if at < 0 else f"At character {at + 1}: {problem}")
        self.problem = problem
        self.at = at


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    at: int


def parse(line: str) -> Statement:
    return _Parser(line).whole(_Parser.statement)


def parse_expression(line: str) -> Expression:
    return _Parser(line).whole(_Parser.expression)


def suggestion(wanted: str, names: list[str]) -> str:
    folded = {name.casefold(): name for name in names}
    close = difflib.get_close_matches(wanted.casefold(), list(folded), n=1)
    close = close or [name for name in folded if wanted.casefold() in name][:1]
    return f" Did you mean {quoted(folded[close[0]])}?" if close else ""


def _tokens(line: str) -> list[Token]:
    tokens = []
    for found in TOKEN.finditer(line):
        kind = str(found.lastgroup)
        text = found[kind]
        at = found.end() - len(found[0].lstrip())
        if kind == "stray":
            raise WrongLine(
                "A quotation mark is not closed." if text in "\"'" else f"{quoted(text)} has no meaning.", at
            )
        if kind in ("name", "text"):
            mark = '"' if kind == "name" else "'"
            text = text.replace(mark * 2, mark)
        tokens.append(Token(kind, "!=" if kind == "sign" and text == "<>" else text, at))
    return tokens


class _Parser:
    def __init__(self, line: str) -> None:
        if len(line) > MOST_CHARACTERS:
            raise WrongLine(f"A line may have up to {MOST_CHARACTERS:,} characters.")
        if broken := re.search("[\\ud800-\\udfff]", line):
            raise WrongLine("This is not a whole character.", broken.start())
        self._tokens = _tokens(line)
        self._place = 0
        self._depth = 0

    def whole(self, rule: Callable[["_Parser"], T]) -> T:
        found = rule(self)
        if self._next.kind != "end":
            hint = " A name with a space goes in double quotes." if self._next.kind == "word" else ""
            raise WrongLine(f"{quoted(self._next.text)} was not expected here.{hint}", self._next.at)
        level = list(children(found))
        for _ in range(DEEPEST + 10):  # A long sum is deep too, though it has no brackets.
            level = [child for node in level for child in children(node)]
        if level:
            raise WrongLine(f"A line may nest {DEEPEST} deep.", getattr(level[0], "at", -1))
        return found

    @property
    def _next(self) -> Token:
        return self._tokens[self._place]

    def _take(self) -> Token:
        token = self._next
        self._place = min(self._place + 1, len(self._tokens) - 1)
        return token

    def _sees(self, *words: str) -> bool:
        return self._next.kind in ("word", "sign") and self._next.text.lower() in words

    def _takes(self, *words: str) -> str:
        return self._take().text.lower() if self._sees(*words) else ""

    def _needs(self, *words: str) -> str:
        if not self._sees(*words):
            raise self._lacking(listed(map(quoted, words), 20).replace(" and ", " or "))
        return self._takes(*words)

    def _lacking(self, wanted: str) -> WrongLine:
        found = "the line ends" if self._next.kind == "end" else f"there is {quoted(self._next.text)}"
        return WrongLine(f"This needs {wanted}, but {found}.", self._next.at)

    def _several(self, rule: Callable[[], T]) -> tuple[T, ...]:
        found = [rule()]
        while self._takes(","):
            found.append(rule())
        return tuple(found)

    def _number(self) -> int | float:
        if self._next.kind != "number":
            raise self._lacking("a number")
        token = self._take()
        if not math.isfinite(float(token.text)):
            raise WrongLine("That number is too large.", token.at)
        return int(token.text) if token.text.isdecimal() and len(token.text) <= MOST_DIGITS else float(token.text)

    def _whole_number(self) -> int:
        if not self._next.text.isdecimal() or not 0 < float(self._next.text) < 10**9:
            raise self._lacking("a whole number above 0")
        return int(self._number())

    def _identifier(self) -> str:
        if self._next.kind not in ("word", "name"):
            raise self._lacking("a name")
        return self._take().text

    def statement(self) -> Statement:
        if self._takes("chart"):
            mark: Any = self._needs(*get_args(ChartMark))
            stacked, panels = bool(self._takes("stacked")), bool(self._takes("panels"))
            trend = bool(self._takes("trend"))
            bins = int(self._number()) if self._takes("bins") else None
            width = self._setting()
            return Drawn(mark, self._query(), stacked, panels, width, bins, trend)
        if self._takes("test"):
            method: Any = self._needs(*get_args(TestMethod))
            threshold = self._number() if self._next.kind == "number" else None
            decimals = int(self._number()) if self._takes("round") else None
            self._needs(":")
            return Tested(method, self._query(), threshold, decimals)
        return self._query()

    def _setting(self) -> float | None:
        number = self._number() if self._next.kind == "number" else None
        self._needs(":")
        return number

    def _query(self) -> Query:
        kind: Any = self._needs("show", "list", "any")
        query = Query(kind, distinct=kind == "list" and self._takes_distinct())
        if kind != "any" and not (self._sees(*CLAUSES) or self._next.kind == "end" or self._takes("*")):
            query = replace(query, items=self._several(self._item))
        seen = set()
        while self._sees(*CLAUSES):
            token = self._take()
            clause = token.text.lower()
            if clause.replace("bottom", "top") in seen:
                raise WrongLine(f"A line has {quoted(clause)} only once.", token.at)
            seen.add(clause.replace("bottom", "top"))
            query = replace(query, **self._clause(clause))
        return replace(query, unweighted=bool(self._takes("unweighted")))

    def _takes_distinct(self) -> bool:
        """With a bracket right after it, it is the summary."""
        if not self._sees("distinct"):
            return False
        after = self._tokens[self._place + 1]
        is_a_summary = (after.kind, after.text, after.at) == ("sign", "(", self._next.at + len("distinct"))
        return not is_a_summary and bool(self._take())

    def _clause(self, clause: str) -> dict[str, Any]:
        if clause == "from":
            return {"table": self._identifier()}
        if clause == "by":
            return {"by": self._several(self.expression)}
        if clause == "sort":
            self._takes("by")
            return {"sort": self._several(lambda: Sort(self.expression(), self._takes("asc", "desc") == "desc"))}
        if clause == "limit":
            return {"limit": self._whole_number()}
        if clause in ("where", "having"):
            return {clause: self.expression()}
        count = self._whole_number()
        skip = self._whole_number() if self._takes("skip") else 0
        by = self.expression() if self._takes("by") else None
        per = self._several(self.expression) if self._takes("per") else ()
        return {"ranking": Ranking(count, clause == "top", by, per, skip)}

    def _item(self) -> Item:
        expression = self.expression()
        return Item(expression, self._identifier() if self._takes("as") else "")

    def expression(self) -> Expression:
        return self._deeper(lambda: self._joined("or", lambda: self._joined("and", self._negation)))

    def _deeper(self, rule: Callable[[], Expression]) -> Expression:
        self._depth += 1
        if self._depth > DEEPEST:
            raise WrongLine(f"A line may nest {DEEPEST} deep.", self._next.at)
        found = rule()
        self._depth -= 1
        return found

    def _joined(self, word: str, rule: Callable[[], Expression]) -> Expression:
        at = self._next.at
        parts = [rule()]
        while self._takes(word):
            parts.append(rule())
        return Call(word, tuple(parts), at) if len(parts) > 1 else parts[0]

    def _negation(self) -> Expression:
        at = self._next.at
        return Call("not", (self._deeper(self._negation),), at) if self._takes("not") else self._comparison()

    def _comparison(self) -> Expression:
        at = self._next.at
        left = self._sum()
        if sign := self._takes(*COMPARISONS):
            return Call(sign, (left, self._sum()), at)
        if self._takes("is"):
            is_negated = bool(self._takes("not"))
            is_missing = self._needs("missing", "present") == "missing"
            return Call("missing" if is_missing != is_negated else "present", (left,), at)
        if self._takes("not"):
            return Call("not", (self._test(self._needs("in", "between", *TEXT_TESTS), left, at),), at)
        word = self._takes("in", "between", *TEXT_TESTS)
        return self._test(word, left, at) if word else left

    def _test(self, word: str, left: Expression, at: int) -> Expression:
        if word == "between":
            low = self._sum()
            self._needs("and")
            return Call(word, (left, low, self._sum()), at)
        if word != "in":
            return Call(word, (left, self._sum()), at)
        if not self._takes("("):
            return Call("during", (left, self._sum()), at)
        values = self._several(self._sum)
        self._needs(")")
        return Call(word, (left, *values), at)

    def _sum(self) -> Expression:
        return self._chain(("+", "-"), lambda: self._chain(("*", "/"), self._primary))

    def _chain(self, signs: tuple[str, str], rule: Callable[[], Expression]) -> Expression:
        at = self._next.at
        found = rule()
        for _ in range(DEEPEST):
            if not (sign := self._takes(*signs)):
                return found
            found = Call(sign, (found, rule()), at)
        raise WrongLine(f"A line may have up to {DEEPEST} terms in a row.", at)

    def _primary(self) -> Expression:
        token = self._next
        if token.kind == "number":
            return Value(self._number())
        if token.kind == "text":
            return Value(self._take().text)
        if self._takes("-"):
            if self._next.kind == "number":
                return Value(-self._number())
            return Call("-", (Value(0), self._deeper(self._primary)), token.at)
        if self._takes("("):
            inner = self.expression()
            if self._takes("if"):
                inner = Call("only", (inner, self.expression()), token.at)
            self._needs(")")
            return inner
        if word := self._takes("true", "false"):
            return Value(word == "true")
        if token.kind not in ("word", "name") or self._sees(*JOINING_WORDS):
            raise self._lacking("a column, a value or a function")
        name = self._identifier()
        if token.kind == "word" and self._takes("("):
            found = self._function(name.lower(), token.at)
            self._needs(")")
            return found
        return Name(self._identifier(), name, token.at) if self._takes(".") else Name(name, at=token.at)

    def _function(self, name: str, at: int) -> Expression:
        if name in SUMMARIES:
            return self._summary(name, at)
        if name in WINDOWS:
            of = self.expression()
            size = self._whole_number() if self._takes(",") else None
            return Window(name, of, size, self._after("within"), at)
        if name == "unweighted":
            summary = self.expression()
            if not isinstance(summary, Summary):
                raise WrongLine("This takes one summary, as in unweighted(count()). Or end the line with the word.", at)
            return replace(summary, unweighted=True)
        if name == "has":
            table = self._identifier()
            return Has(table, self.expression() if self._takes("where") else None, at)
        if name not in FUNCTIONS or name in ("during", "only", "missing", "present"):
            names = [each for each in (*SUMMARIES, *WINDOWS, *FUNCTIONS, "has") if each.isidentifier()]
            usual = {"average": "avg", "mean": "avg", "total": "sum"}.get(name, name)
            raise WrongLine(f"There is no function {quoted(name)}.{suggestion(usual, names)}", at)
        return Call(name, () if self._sees(")") else self._several(self.expression), at)

    def _summary(self, name: str, at: int) -> Summary:
        of = None if self._sees(")", "if", "per", "within") else self.expression()
        using = self.expression() if self._takes(",", "by") else None
        only = self.expression() if self._takes("if") else None
        within = self._after("within")
        per = self._after("per")
        having = self.expression() if per and self._takes("having") else None
        if self._takes(","):  # As in `percentile(sum(amount) per client, 90)`, where the number was taken for a group.
            using = self.expression()
        elif len(per) > 1 and isinstance(per[-1], Value):
            per, using = per[:-1], per[-1]
        return Summary(name, of, using, only, within, per, having, at=at)

    def _after(self, word: str) -> tuple[Expression, ...]:
        return self._several(self.expression) if self._takes(word) else ()
