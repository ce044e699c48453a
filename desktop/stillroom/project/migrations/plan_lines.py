"""A plan, as format 1 stored a question, written as a line of the query notation.

Every name is put in quotes, so a line stays right whichever words the notation comes to reserve.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from stillroom.core.errors import BadInput

Body = dict[str, Any]
Place = tuple[str, str]

SUMMARIES = {
    "average": "avg",
    "minimum": "min",
    "maximum": "max",
    "population deviation": "population_deviation",
}
OF_NUMBERS = ("sum", "average", "median", "deviation", "population deviation", "variance", "skewness", "kurtosis")
UNCHANGED_BY_REPEATS = ("minimum", "maximum", "distinct")
DRAWN_FROM_ROWS = ("point", "histogram", "box")
PERIODS = ("year", "quarter", "month", "week", "day")


@dataclass(frozen=True)
class Known:
    """What has to be known of a column or measure to write about it."""

    type: str = "text"
    low: float = 0
    high: float = 0
    has_gaps: bool = False
    is_list: bool = False
    is_flag: bool = False
    """The catalogue lets it stand as a condition."""
    yes: list[str] = field(default_factory=list)
    is_measure: bool = False
    is_ratio: bool = False
    """A measure that is one total over another."""


def line_of_plan(plan: Body, known: Mapping[Place, Known], fiscal_start: int = 1, with_counts: bool = False) -> str:
    """`with_counts` shows a share's part and whole beside it. Raises BadInput for a plan that means nothing."""
    return _Writer(plan, known, fiscal_start, with_counts).statement()


def own_table(plan: Body) -> str:
    """The table whose rows the plan counts or lists."""
    counted = [term["table"] for term in _summaries(plan) if term["function"] not in UNCHANGED_BY_REPEATS]
    named = [table for table in _tables(plan) if table != plan["absent"]]
    if not (counted or named) or plan["absent"] in counted[:1]:
        raise BadInput("That asks for rows of the table in which there is to be no match.")
    return str((counted or named)[0])


def name_text(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _summaries(plan: Body) -> list[Body]:
    tested = [condition["term"] for condition in (*plan["having"], *plan["claim"])]
    return [term for term in (*plan["select"], plan["order"], *tested) if term and term["function"]]


def _tables(plan: Body) -> list[str]:
    conditions = [*plan["where"], *plan["having"], *plan["claim"], *plan["benchmark"]]
    tested = [term for condition in conditions for term in (condition["term"], condition["against"])]
    terms = filter(None, (*plan["select"], *plan["group"], plan["panel"], plan["order"], *tested))
    return list(dict.fromkeys([*(term["table"] for term in terms), *plan["through"]]))


def _literal(value: str | float) -> str:
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else f"{value:.15g}"


def _spaced(*parts: str) -> str:
    return " ".join(part for part in parts if part)


def _after(word: str, text: str) -> str:
    return f"{word} {text}" if text else ""


def _joined(word: str, *tests: str) -> str:
    present = list(dict.fromkeys(test for test in tests if test))
    text = f" {word} ".join(present)
    return f"({text})" if word == "or" and len(present) > 1 else text


def _whole_period(first: date, until: date) -> str:
    """The notation's name for these days, if they are one year, quarter, month or day."""
    if until - first == timedelta(1):
        return str(first)
    months = (until.year - first.year) * 12 + until.month - first.month
    if first.day != 1 or until.day != 1 or (first.month - 1) % max(months, 1):
        return ""
    names = {12: "", 3: f"-Q{(first.month + 2) // 3}", 1: f"-{first.month:02}"}
    return f"{first.year:04}{names[months]}" if months in names else ""


class _Writer:
    def __init__(self, plan: Body, known: Mapping[Place, Known], fiscal_start: int, with_counts: bool) -> None:
        self._plan = plan
        self._known = known
        self._is_fiscal = fiscal_start > 1
        self._with_counts = with_counts
        self._table = own_table(plan)
        self._keys: list[Body] = [*plan["group"], *filter(None, [plan["panel"]])]
        self._is_summary = bool(_summaries(plan))

    # Terms.

    def _about(self, term: Body) -> Known:
        return self._known.get((term["table"], term["column"]), Known())

    def _name(self, table: str, column: str) -> str:
        is_plain = table == self._table and not self._plan["absent"]
        return name_text(column) if is_plain else f"{name_text(table)}.{name_text(column)}"

    def _value(self, term: Body) -> str:
        """Of one row."""
        if not term["column"]:
            raise BadInput("That needs a column.")
        about = self._about(term)
        name = self._name(term["table"], term["column"])
        if term["other"]:
            other = self._name(*term["other"])
            if about.type in ("date", "datetime") and term["operator"] == "-":
                return f"days({other}, {name})"
            return f"({name} {term['operator']} {other})"
        part = term["part"]
        if part == "bands":
            return f"bins({name}, {_literal(self._band_width(about))})"
        if part in ("year", "quarter") and self._is_fiscal:
            return f"fiscal_{part}({name})"
        if part:
            return f"{part.replace('month of year', 'month_number')}({name})"
        is_spread = term in self._keys or term["function"] in ("distinct", "mode") or self._plan["distinct"]
        return f"items({name})" if about.is_list and is_spread else name

    def _band_width(self, about: Known) -> float:
        rough = (about.high - about.low) / 10 or 1
        unit = 10 ** math.floor(math.log10(rough))
        return float(self._plan["threshold"] or next(step * unit for step in (1, 2, 5, 10) if step * unit >= rough))

    def _is_yes_or_no(self, term: Body) -> bool:
        about = self._about(term)
        return not (term["part"] or term["other"]) and bool(about.yes or about.is_flag or about.type == "boolean")

    def _number(self, term: Body) -> str:
        if self._is_yes_or_no(term):
            return self._flag(term, True)
        if self._about(term).type not in ("integer", "number") and not (term["part"] or term["other"]):
            raise BadInput("That column does not hold numbers.")
        return self._value(term)

    def _term(self, term: Body, only: str = "") -> str:
        """A row's value, or a summary of the rows that pass `only`."""
        function: str = term["function"]
        if not function:
            return self._value(term)

        def summary(name: str, of: str, test: str = "") -> str:
            return f"{name}({_spaced(of, _after('if', _joined('and', only, test)))})"

        rows = "" if term["table"] == self._table and not self._plan["absent"] else name_text(term["table"])
        if not term["column"] and function in ("count", "distinct"):
            return summary("count", rows)
        value = self._value(term)
        about = self._about(term)
        is_the_measure = function == "sum" or (function == "average" and about.is_ratio)
        if about.is_measure and is_the_measure and not (term["part"] or term["other"]):
            return f"({value} if {only})" if only else value
        if function == "range":
            return f"({summary('max', value)} - {summary('min', value)})"
        if function == "missing":
            return summary("count", rows, f"{value} is missing")
        if function == "missing share":
            return summary("share", f"{value} is missing")
        if function == "average" and self._is_yes_or_no(term):
            return summary("share", self._number(term))
        return summary(SUMMARIES.get(function, function), self._number(term) if function in OF_NUMBERS else value)

    def _columns(self, terms: list[Body]) -> list[str]:
        """A term with no column stands for all of its table's."""
        texts = []
        for term in terms:
            if term["column"] or term["function"]:
                texts.append(self._term(term))
            else:
                places = [place for place, about in self._known.items() if not about.is_measure]
                texts += [self._name(*place) for place in places if place[0] == term["table"]]
        return list(dict.fromkeys(texts))

    def _rows(self) -> Body:
        return {"table": self._table, "column": "", "function": "count"}

    # Conditions.

    def _flag(self, term: Body, is_yes: bool) -> str:
        about = self._about(term)
        name = self._name(term["table"], term["column"])
        if about.is_flag or about.type == "boolean":
            yes = name
        elif about.yes:
            yes = f"{name} in ({', '.join(map(_literal, about.yes))})"
        elif about.type == "text":
            raise BadInput("That column does not hold yes or no.")
        else:
            return f"{name} > 0" if is_yes else f"{name} <= 0"
        if is_yes:
            return yes
        return f"(not {yes} and {name} is present)" if about.has_gaps else f"not {yes}"  # A blank is not a no.

    def _test(self, condition: Body) -> str:
        term, test = condition["term"], condition["test"]
        values = list(map(_literal, condition["values"]))
        if test in ("true", "false"):
            return self._flag(term, test == "true")
        is_a_list = self._about(term).is_list and not (term["function"] or term["part"])
        left = self._name(term["table"], term["column"]) if is_a_list else self._term(term)
        if test in ("missing", "present"):
            return f"{left} is {test}"
        if condition["against"]:
            return f"{left} {test} {self._benchmark(condition)}"
        if not values:
            raise BadInput("A condition has no value.")
        if condition["until"]:
            return self._during(left, condition)
        if is_a_list and test in ("=", "!="):
            included = _joined("or", *(f"{left} includes {value}" for value in values))
            return included if test == "=" else f"not {included}"
        if test in ("contains", "lacks", "starts", "ends"):
            return f"{left} {test.replace('lacks', 'not contains')} {_literal(str(condition['values'][0]))}"
        if len(values) > 1 and test in ("=", "!="):
            return f"{left} {'in' if test == '=' else 'not in'} ({', '.join(values)})"
        return f"{left} {test} {values[0]}"

    def _benchmark(self, condition: Body) -> str:
        against = condition["against"]
        text = self._term(against, self._tests(self._plan["benchmark"]))
        is_of_other_rows = against["function"] and (self._keys or self._plan["where"])
        # Beside a group's figure, a summary would be of that group. As a row's value, it is of the whole table.
        return f"max({text} * 1)" if condition["term"]["function"] and is_of_other_rows else text

    def _during(self, left: str, condition: Body) -> str:
        test = condition["test"]
        first, until = date.fromisoformat(condition["values"][0]), date.fromisoformat(condition["until"])
        last = until - timedelta(1)
        whole = _whole_period(first, until)
        if test in (">", ">=", "<", "<="):
            return f"{left} {test} '{whole or (last if test in ('>', '<=') else first)}'"
        is_negated = test in ("!=", "lacks")
        if whole:
            return f"{left} {'!=' if is_negated else '='} '{whole}'"
        return f"{left} {'not between' if is_negated else 'between'} '{first}' and '{last}'"

    def _tests(self, conditions: list[Body], joiner: str = "and") -> str:
        """Two values of one column are alternatives, as no row has both."""
        if joiner == "or":
            return _joined("or", *map(self._test, conditions))
        alternatives: dict[str | int, list[str]] = {}
        for number, condition in enumerate(conditions):
            is_a_choice = condition["test"] == "=" and condition["values"]
            alternatives.setdefault(repr(condition["term"]) if is_a_choice else number, []).append(
                self._test(condition)
            )
        return _joined("and", *(_joined("or", *tests) for tests in alternatives.values()))

    def _where(self, claims: list[Body] | None = None) -> str:
        plan = self._plan
        absent = plan["absent"]
        conditions = [*plan["where"], *(claims or [])]
        tests = [self._tests([each for each in conditions if each["term"]["table"] != absent], plan["joiner"])]
        tests += [f"has({name_text(table)})" for table in plan["through"] if table not in (self._table, absent)]
        if absent:
            inner = self._tests([each for each in conditions if each["term"]["table"] == absent], plan["joiner"])
            tests.append(f"not has({_spaced(name_text(absent), _after('where', inner))})")
        return _joined("and", *tests)

    def _keys_are_present(self) -> str:
        """A plan left out the rows with a blank group. Periods, lists and rankings do so by themselves."""
        if self._plan["order"] and self._plan["limit"]:
            return ""
        keys = [key for key in self._keys if key["part"] not in PERIODS and not self._about(key).is_list]
        names = [self._name(key["table"], key["column"]) for key in keys if self._about(key).has_gaps]
        return _joined("and", *(f"{name} is present" for name in names))

    # Statements.

    def _query(self, opening: str, where: str, by: str = "", having: str = "", ending: str = "") -> str:
        clauses = [_after("by", by), _after("where", where), _after("having", having)]
        return _spaced(opening, f"from {name_text(self._table)}", *clauses, ending)

    def _by(self) -> str:
        return ", ".join(self._columns(self._keys))

    def _ending(self, order: str = "") -> str:
        plan = self._plan
        order = order or (self._term(plan["order"]) if plan["order"] else "")
        if order and plan["limit"]:
            end = "top" if plan["descending"] else "bottom"
            return _spaced(f"{end} {plan['limit']}", _after("skip", str(plan["skip"] or "")), f"by {order}")
        if order:
            return _spaced(f"sort {order}", "desc" if plan["descending"] else "")
        if plan["skip"]:
            raise BadInput("A place in a ranking needs something to rank by.")
        return _after("limit", str(plan["limit"] or ""))

    def statement(self) -> str:
        plan = self._plan
        kind = plan["kind"]
        if any(term["table"] == plan["absent"] for term in (*plan["select"], *plan["group"])):
            raise BadInput("That asks for rows of the table in which there is to be no match.")
        if kind in ("list", "statistic") and (plan["claim"] or not (plan["select"] or self._keys or plan["order"])):
            raise BadInput("That asks for nothing.")
        if kind in ("claim", "share", "versus", "gap") and not plan["claim"]:
            raise BadInput("That claims nothing.")
        if kind == "statistic":
            return self._tested()
        if kind == "list":
            return self._listed()
        if kind in ("any", "none"):
            return self._whether_any()
        if kind == "unique":
            return self._whether_unique()
        if kind == "claim":
            return self._claim()
        return self._drawn(self._share()) if kind == "share" else self._two_sides()

    def _of_rows(self) -> str:
        terms = [term | {"function": ""} for term in self._plan["select"] if term["column"]]
        if not terms:
            raise BadInput("That needs a column.")
        if self._plan["mark"] == "histogram":  # It makes its own bands.
            terms = [term | {"part": ""} if term["part"] == "bands" else term for term in terms]
        where = _joined("and", self._where(), self._keys_are_present())
        return self._query(f"list {', '.join(map(self._value, terms))}", where, self._by())

    def _setting(self) -> str:
        return _literal(self._plan["threshold"]) if self._plan["threshold"] else ""

    def _tested(self) -> str:
        if not (method := self._plan["method"].replace("-", "_")):
            raise BadInput("That names no test.")
        return f"{_spaced('test', method, self._setting())}: {self._of_rows()}"

    def _drawn(self, query: str) -> str:
        plan = self._plan
        mark = plan["mark"]
        if not mark and plan["group"] and (plan["panel"] or plan["stacked"]):
            mark = "line" if plan["group"][0]["part"] in PERIODS else "bar"
        if not mark or (plan["kind"] == "share" and (mark in DRAWN_FROM_ROWS or not self._keys)):
            return query
        options = ["stacked" if plan["stacked"] else "", "panels" if plan["panel"] else ""]
        return f"{_spaced('chart', mark, *options, self._setting() if mark == 'histogram' else '')}: {query}"

    def _listed(self) -> str:
        plan = self._plan
        if plan["mark"] in DRAWN_FROM_ROWS:
            return self._drawn(self._of_rows())
        if plan["joiner"] == "both":
            return self._with_both_values()
        ranked = [plan["order"]] if plan["order"] and not plan["distinct"] else []
        if not self._is_summary:
            columns = self._columns([*self._keys, *plan["select"], *ranked])
            opening = _spaced("list", "distinct" if plan["distinct"] else "", ", ".join(columns))
            return self._query(opening, self._where(), ending=self._ending())
        terms = [term for term in (*plan["select"], *ranked) if term not in self._keys]
        if not all(term["function"] for term in terms):
            raise BadInput("A column beside a summary has to be one of its groups.")
        figures = self._columns(terms)
        if plan["change"] and figures and len(self._keys) in (1, 2):
            figures += [f"change({figures[0]})", f"growth({figures[0]})"]
        return self._drawn(self._grouped(figures))

    def _grouped(self, figures: list[str], order: str = "") -> str:
        where = _joined("and", self._where(), self._keys_are_present())
        ending = self._ending(order) if self._keys else ""
        having = self._tests(self._plan["having"])
        return self._query(_spaced("show", ", ".join(figures)), where, self._by(), having, ending)

    def _with_both_values(self) -> str:
        """The things for which each condition holds in some row."""
        plan = self._plan
        if self._is_summary:
            raise BadInput("No plan summarises things that have both values.")
        counts = [
            self._term(self._rows() | {"table": condition["term"]["table"]}, self._test(condition))
            for condition in plan["where"]
        ]
        by = ", ".join(self._columns([*self._keys, *plan["select"], *filter(None, [plan["order"]])]))
        return self._query("show", "", by, _joined("and", *(f"{count} > 0" for count in counts)), self._ending())

    def _groups_with(self, *tests: str) -> str:
        having = _joined("and", self._tests(self._plan["having"]), *tests)
        return f"count({_spaced(f'per {self._by()}', _after('having', having))})"

    def _whether_any(self) -> str:
        plan = self._plan
        of_groups = [condition for condition in plan["claim"] if condition["term"]["function"]]
        where = self._where([condition for condition in plan["claim"] if condition not in of_groups])
        having = self._tests([*plan["having"], *of_groups])
        if plan["kind"] == "any":
            return self._query("any", where, self._by() if having else "", having)
        if having and self._keys:
            return self._query(f"show {self._groups_with(self._tests(of_groups))} = 0", where)
        return self._query(f"show not ({having})" if having else "show count() = 0", where)

    def _whether_unique(self) -> str:
        values = [self._value(term) for term in self._plan["select"] if term["column"]]
        if not values:
            raise BadInput("That needs a column.")
        return self._query(f"show distinct({values[0]}) = count({values[0]})", self._where())

    def _claim(self) -> str:
        plan = self._plan
        holds = self._tests(plan["claim"], plan["joiner"])
        where = self._where()
        order = plan["order"]
        if self._is_summary and not self._keys:
            return self._query(f"show {holds}", where)
        if not plan["limit"] and self._is_summary:
            return self._query(f"show {self._groups_with(f'not ({holds})')} = 0", where)
        if not plan["limit"]:
            return self._query(f"show share({holds}) = 1", where)
        is_of_the_first = order and plan["limit"] == 1 and not plan["skip"]
        if is_of_the_first and not self._is_summary:
            extreme = self._term(order | {"function": "maximum" if plan["descending"] else "minimum"}, where)
            return self._query("any", _joined("and", where, holds, f"{self._value(order)} = {extreme}"))
        if is_of_the_first and order["function"] and not plan["having"]:
            figure = self._term(order) if plan["descending"] else f"-{self._term(order)}"
            where = _joined("and", where, *(f"{key} is present" for key in self._columns(self._keys)))
            return self._query("any", where, self._by(), f"{holds} and rank({figure}) = 1")
        if self._is_summary:
            return self._grouped([holds])
        return self._query(f"list {holds}", where, ending=self._ending())

    def _share(self) -> str:
        plan = self._plan
        holds = self._tests(plan["claim"], plan["joiner"])
        if any(condition["term"]["function"] for condition in plan["claim"]):
            if not self._keys:
                raise BadInput("A share of groups needs groups.")
            return self._query(f"show {self._groups_with(holds)} / {self._groups_with()}", self._where())
        measure = next((term for term in plan["select"] if term["function"]), self._rows())
        part, whole = self._term(measure, holds), self._term(measure)
        tested = [condition["term"] for condition in plan["claim"]]
        # `share` leaves out the rows for which the condition is unknown, and a plan counted them.
        is_always_known = all(term["table"] == measure["table"] and not self._about(term).has_gaps for term in tested)
        share = f"share({holds})" if is_always_known and not measure["column"] else f"{part} / {whole}"
        counts = [part] if self._keys else [part, whole]
        return self._grouped([share, *counts] if self._with_counts else [share], share if plan["order"] else "")

    def _two_sides(self) -> str:
        """One measure for each of two groups. With one condition, the other group is the rest."""
        plan = self._plan
        tests = list(map(self._test, plan["claim"]))
        measures = [term for term in plan["select"] if term["function"]]
        if len(tests) > 2 or len(measures) != 1 or self._keys:
            raise BadInput("That does not compare one measure between two groups.")
        first, second = (self._term(measures[0], test) for test in [*tests, f"not ({tests[0]})"][:2])
        if plan["kind"] == "gap":
            return self._query(f"show {first} - {second}", self._where())
        return self._query(f"show {first} {'>' if plan['descending'] else '<'} {second}", self._where())
