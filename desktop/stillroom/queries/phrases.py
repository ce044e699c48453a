"""Expressions and conditions in English. Titles, readings and sentences are all made of these."""

import re
from dataclasses import dataclass

from stillroom.core.catalogue import Catalogue
from stillroom.core.clock import SECONDS_IN
from stillroom.core.english import WEEKDAYS
from stillroom.core.formatting import CLOCK_STYLES, day_text, written
from stillroom.core.query import Call, Expression, Has, Name, Rows, Summary, Value, Window, conjuncts
from stillroom.core.wording import listed, quoted
from stillroom.queries.calendar import spelled_period
from stillroom.queries.clocks import as_written, clock_of
from stillroom.queries.formats import format_of
from stillroom.queries.functions import ARITHMETIC
from stillroom.queries.kinds import column_of, is_a_flag, kind_of
from stillroom.queries.periods import during, kept_by, period_name

SUMMARY_NAMES = {
    "sum": "total {}",
    "avg": "average {}",
    "median": "median {}",
    "min": "lowest {}",
    "max": "highest {}",
    "mode": "commonest {}",
    "percentile": "{1} percentile of {0}",
    "deviation": "standard deviation of {}",
    "population_deviation": "population standard deviation of {}",
    "variance": "variance of {}",
    "population_variance": "population variance of {}",
    "skewness": "skewness of {}",
    "population_skewness": "population skewness of {}",
    "population_kurtosis": "population kurtosis of {}",
    "kurtosis": "kurtosis of {}",
    "correlation": "correlation of {} and {}",
    "first": "first {} by {}",
    "latest": "latest {} by {}",
}
WINDOW_NAMES = {
    "running": "running {}",
    "moving": "{1}-period moving average of {0}",
    "previous": "previous {}",
    "change": "change in {}",
    "growth": "growth in {}",
    "year_before": "{} a year before",
    "year_change": "change in {} on a year before",
    "year_growth": "growth in {} on a year before",
    "year_to_date": "year-to-date {}",
    "percent_of_total": "share of {}",
    "rank": "rank by {}",
}
PART_NAMES = {
    "year": "year",
    "quarter": "quarter",
    "month": "month",
    "week": "week",
    "day": "day",
    "fiscal_year": "fiscal year",
    "fiscal_quarter": "fiscal quarter",
    "iso_year": "ISO year",
    "month_number": "month of year",
    "quarter_number": "quarter of year",
    "week_number": "week of year",
    "day_number": "day of month",
    "weekday": "weekday",
    "hour": "hour",
}
CALL_NAMES = {
    **{function: f"{name} of {{}}" for function, name in PART_NAMES.items()},
    **{unit: f"{unit} from {{}} to {{}}" for unit in ("days", "months", "years", "hours", "minutes", "seconds")},
    "abs": "absolute {}",
    "round": "{} to {} decimals",
    "length": "length of {}",
    "words": "number of words in {}",
    "coalesce": "{} or else {}",
    "choose": "{1} if {0}, or else {2}",
    "items": "{}",
    "item_count": "number of items in {}",
    "time": "time of day of {}",
    "bands": "{} band",
    "bins": "{} in steps of {}",
    "reporting_date": "the reporting date",
}
SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷"}
TEST_NAMES = {
    "=": ("is", "is not"),
    "in": ("is", "is not"),
    "!=": ("is not", "is"),
    ">": ("is more than", "is not more than"),
    "<": ("is less than", "is not less than"),
    ">=": ("is at least", "is not at least"),
    "<=": ("is at most", "is not at most"),
    "between": ("is from", "is not from"),
    "during": ("is in", "is not in"),
    "contains": ("contains", "does not contain"),
    "includes": ("includes", "does not include"),
    "starts": ("starts with", "does not start with"),
    "ends": ("ends with", "does not end with"),
    "missing": ("is missing", "is not missing"),
    "present": ("is not missing", "is missing"),
}
"""What each test is called, and its opposite."""
DATE_TEST_NAMES = {
    ">": ("is after", "is not after"),
    "<": ("is before", "is not before"),
    ">=": ("is no earlier than", "is missing or before"),
    "<=": ("is no later than", "is missing or after"),
}
CLOCK_ENDS = {"duration": ("shortest", "longest"), "time": ("earliest", "latest")}
IRREGULAR = {"person": "people", "child": "children", "staff": "staff", "salesperson": "salespeople"}


def plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    *before, last = head.split(" ")
    if last in IRREGULAR:
        last = IRREGULAR[last]
    elif re.search(r"[^aeiou]y$", last):
        last = last[:-1] + "ies"
    elif re.search(r"(ss|us|x|ch|sh)$", last):
        last += "es"
    elif not last.endswith("s"):
        last += "s"
    return " ".join([*before, last]) + of + rest


def ordinal(number: float) -> str:
    is_a_teen = 11 <= number % 100 <= 13
    return f"{number:g}" + ("th" if is_a_teen else {1.0: "st", 2.0: "nd", 3.0: "rd"}.get(number % 10, "th"))


@dataclass(frozen=True)
class Phrases:
    """Columns go by their exact names."""

    catalogue: Catalogue

    def name(self, name: str) -> str:
        return name

    def of(self, node: Expression) -> str:
        match node:
            case Name():
                return self.name(node.name)
            case Value(value=str()):
                return quoted(node.value)
            case Value(value=bool()):
                return "yes" if node.value else "no"
            case Value():
                return f"{node.value:,.10f}".rstrip("0").rstrip(".") if node.value % 1 else f"{int(node.value):,}"
            case Rows():
                return plural(self.catalogue.table(node.table).row)
            case Summary():
                return self._summary(node)
            case Window():
                return self._window(node)
            case Call() if kind_of(node, self.catalogue) != "condition":
                return self._call(node)
        return f"whether {self.condition(node)}"

    def all(self, nodes: tuple[Expression, ...]) -> str:
        return listed(map(self.of, nodes), len(nodes))

    def thing(self, node: Expression) -> str:
        """What the catalogue calls the things that a column tells apart, or ""."""
        if not isinstance(node, Name):
            return ""
        things = self.catalogue.table(node.table).things
        return next((thing.name for thing in things if node.name in (thing.key, thing.label)), "")

    def counted(self, node: Expression) -> str:
        """What a count counts, in the singular, or "" for any other figure."""
        if not isinstance(node, Summary) or node.function not in ("count", "distinct") or node.within:
            return ""
        if node.per:
            return self.group(node.per) if node.of is None else ""
        if isinstance(node.of, Rows):
            row = self.catalogue.table(node.of.table).row
            is_unclear = sum(table.row == row for table in self.catalogue.tables) > 1
            return f"{row} of {self.name(node.of.table)}" if is_unclear else row
        if node.function == "distinct" and isinstance(node.of, Name):
            table = self.catalogue.table(node.of.table)
            keyed = [thing.name for thing in table.things if thing.key == node.of.name]
            return keyed[0] if keyed else ""
        return ""

    def group(self, keys: tuple[Expression, ...]) -> str:
        """What one group is, in the singular."""
        names = dict.fromkeys(self.thing(key) or self.of(key) for key in keys)
        return f"combination of {listed(names)}" if len(names) > 1 else next(iter(names))

    def groups(self, keys: tuple[Expression, ...]) -> str:
        return plural(self.group(keys))

    def narrowing(self, condition: Expression) -> str:
        return f"where {self.condition(condition)}"

    def _summary(self, node: Summary) -> str:
        parts = [f"unweighted {self.figure(node)}" if node.unweighted else self.figure(node)]
        if node.per and node.of is not None:
            parts.append(f"per {self.group(node.per)}")
        if node.having:
            parts.append(f"whose {self.condition(node.having)}")
        if node.only:
            parts.append(self.narrowing(node.only))
        if node.within:
            parts.append(f"for the same {self.all(node.within)}")
        return " ".join(parts)

    def figure(self, node: Summary) -> str:
        """A summary, without the rows that it takes."""
        if node.of is None:
            return f"number of {self.groups(node.per)}"
        if noun := self.counted(node):
            return f"number of {plural(noun)}"
        if isinstance(node.of, Rows):
            return f"number of {self.of(node.of)}"
        if node.function == "share":
            is_a_rate = is_a_flag(node.of, self.catalogue)
            return f"{self.of(node.of)} rate" if is_a_rate else f"share where {self.condition(node.of)}"
        of = self._operand(node.of)
        if node.function in ("count", "distinct"):
            return f"number of {'different ' if node.function == 'distinct' else ''}{of} values"
        if node.function in ("min", "max") and kind_of(node.of, self.catalogue) == "date":
            return f"{'earliest' if node.function == 'min' else 'latest'} {of}"
        if node.function in ("min", "max") and (clock := clock_of(node.of, self.catalogue)):
            return f"{CLOCK_ENDS[clock][node.function == 'max']} {of}"
        using = self.of(node.using) if node.using else ""
        if node.function == "percentile" and isinstance(node.using, Value):
            using = ordinal(float(node.using.value))
        text = SUMMARY_NAMES[node.function].format(of, using)
        if node.per:
            return re.sub(r"^total (?=total )", "combined ", text)
        return re.sub(r"^(total|average) (?=\1 )", "", text, flags=re.IGNORECASE)

    def _window(self, node: Window) -> str:
        of = self._operand(node.of)
        if node.function in ("percent_of_total", "growth", "year_growth"):
            of = of.removeprefix("number of ")
        text = WINDOW_NAMES[node.function].format(of, node.size)
        if node.function != "moving" and (node.size or 1) > 1:
            if "a year before" in text:
                text = text.replace("a year before", f"{node.size} years before")
            else:
                text += f" against {node.size} periods before"
        return f"{text} within {self.all(node.within)}" if node.within else text

    def _call(self, node: Call) -> str:
        function, arguments = node.function, node.arguments
        if function in ARITHMETIC:
            return f" {SIGNS[function]} ".join(map(self._operand, arguments))
        if function == "only":
            return f"{self._operand(arguments[0])} {self.narrowing(arguments[1])}"
        if function == "formula" and isinstance(arguments[0], Value):
            return str(arguments[0].value)
        if function == "choose":
            return CALL_NAMES[function].format(self.condition(arguments[0]), *map(self.of, arguments[1:]))
        if function.removesuffix("s") in SECONDS_IN and function.endswith("s") and len(arguments) == 1:
            return f"{self._operand(arguments[0])} in {function}"
        if function == "bins" and isinstance(arguments[1], Value) and clock_of(arguments[0], self.catalogue):
            return CALL_NAMES[function].format(self._operand(arguments[0]), as_written(arguments[1].value, "duration"))
        if function in CALL_NAMES:
            return CALL_NAMES[function].format(*map(self._operand, arguments))
        return f"{function.replace('_', ' ')} from {self.all(arguments)}"

    def _operand(self, node: Expression) -> str:
        is_loose = isinstance(node, Call) and node.function in ARITHMETIC
        return f"({self.of(node)})" if is_loose else self.of(node)

    def condition(self, node: Expression, negated: bool = False) -> str:
        if isinstance(node, Has):
            match = f"there is {'no' if negated else 'a'} match in {quoted(node.table)}"
            return f"{match} (where {self.condition(node.where)})" if node.where else match
        if not isinstance(node, Call) or node.function not in (*TEST_NAMES, "and", "or", "not"):
            return f"{self.of(node)} is {'not yes' if negated else 'yes'}"
        if node.function == "not":
            return self.condition(node.arguments[0], not negated)
        if node.function in ("and", "or"):
            text = f" {node.function} ".join(map(self._clause, node.arguments))
            return f"it is not so that ({text})" if negated else text
        return self._test(node, negated)

    def _clause(self, node: Expression) -> str:
        is_loose = isinstance(node, Call) and node.function in ("and", "or")
        return f"({self.condition(node)})" if is_loose else self.condition(node)

    def _test(self, node: Call, negated: bool) -> str:
        left, *others = node.arguments
        if kept := kept_by(node, self.catalogue):
            days = during(kept.period, self.catalogue)
            return f"{self.of(kept.day)} is {'not ' if negated else ''}{days}"
        is_a_moment = kind_of(left, self.catalogue) == "date" or clock_of(left, self.catalogue) == "time"
        names = TEST_NAMES | (DATE_TEST_NAMES if is_a_moment else {})
        values = [self.compared(other, left) for other in others]
        joined = " to ".join(values) if node.function == "between" else " or ".join(values)
        return f"{self.of(left)} {names[node.function][negated]} {joined}".strip()

    def compared(self, node: Expression, left: Expression) -> str:
        """The right side of a comparison. A number is given in full, as it was asked for."""
        if not isinstance(node, Value):
            return f"the {self.of(node)}" if isinstance(node, Summary) else self.of(node)
        if kind_of(left, self.catalogue) == "date":
            period = spelled_period(str(node.value))
            return period_name(period, self.catalogue) if period else str(node.value)
        format = format_of(left, self.catalogue)
        if format.period == "weekday" and node.value in range(1, 8):
            return WEEKDAYS[int(node.value) - 1].title()
        if isinstance(node.value, str):
            return node.value if format.style in CLOCK_STYLES else self.of(node)
        is_round = round(node.value, 2) == node.value and (node.value % 1 == 0 or abs(node.value) < 99)
        is_exact = format.style == "plain" or (is_round and format.style != "percent")
        return written(node.value, format) if is_exact else self.of(node)


class Prose(Phrases):
    """Shorter, for a sentence: "sales for West in 2017". The reading beside it names the columns."""

    def name(self, name: str) -> str:
        words = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", name)
        return re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower(), " ".join(words.split())) or name

    def of(self, node: Expression) -> str:
        if isinstance(node, Call) and node.function in PART_NAMES and self._is_the_main_date(node.arguments[0]):
            return PART_NAMES[node.function]
        return super().of(node)

    def group(self, keys: tuple[Expression, ...]) -> str:
        if len(keys) == 1 and isinstance(keys[0], Call) and keys[0].function in PART_NAMES:
            return PART_NAMES[keys[0].function].removesuffix(" of year")
        return super().group(keys)

    def figure(self, node: Summary) -> str:
        column = column_of(node.of, self.catalogue)
        if column and node.function == column.summary == "sum" and not node.within:
            return self.name(column.name)
        return super().figure(node)

    def _window(self, node: Window) -> str:
        if node.function == "running":
            return re.sub("^running (number of |total )?", "running total of ", super()._window(node))
        return super()._window(node)

    def narrowing(self, condition: Expression) -> str:
        """Named values come first, then periods, and then any other condition."""
        values, periods, others = [], [], []
        for part in conjuncts(condition):
            if period := self._period(part):
                periods.append(period)
            elif value := self._named_value(part):
                values.append(value)
            else:
                others.append(part)
        parts = [f"for {', '.join(values)}" if values else "", " ".join(periods)]
        if others:
            parts.append(f"where {self.condition(Call('and', tuple(others)) if others[1:] else others[0])}")
        return " ".join(part for part in parts if part)

    def names_a_period(self, condition: Expression | None) -> bool:
        return any(self._period(part) for part in conjuncts(condition))

    def _is_the_main_date(self, day: Expression) -> bool:
        """Whether it goes without saying: it is its table's main date, or made of parts."""
        if not isinstance(day, Name):
            return isinstance(day, Call) and day.function == "date"
        return self.catalogue.table(day.table).main_date.strip('"') == day.name

    def _is_the_main_year(self, node: Expression) -> bool:
        column = column_of(node, self.catalogue)
        if not isinstance(node, Name) or not column:
            return False
        return column.role == "year" and node.name in self.catalogue.table(node.table).main_date

    def _period(self, test: Expression) -> str:
        if (kept := kept_by(test, self.catalogue)) and self._is_the_main_date(kept.day):
            return during(kept.period, self.catalogue)
        if not isinstance(test, Call) or test.function not in (">", "<", ">=", "="):
            return ""
        day, value = test.arguments
        if test.function == "=":
            return f"in {value.value}" if self._is_the_main_year(day) and isinstance(value, Value) else ""
        period = spelled_period(str(value.value)) if isinstance(value, Value) else None
        if not period or not self._is_the_main_date(day):
            return ""
        words = {">": f"after {day_text(period.last)}", "<": f"before {day_text(period.first)}"}
        return words.get(test.function, f"since {day_text(period.first)}")

    def _named_value(self, test: Expression) -> str:
        if not isinstance(test, Call) or test.function not in ("=", "in") or len(test.arguments) > 4:
            return ""
        column, *others = test.arguments
        values = [other.value for other in others if isinstance(other, Value)]
        if len(values) == len(others) and all(self.speaks_for_itself(value, column) for value in values):
            return " or ".join(map(str, values))
        return ""

    def speaks_for_itself(self, value: object, column: Expression) -> bool:
        """ "West" can stand without its column's name, and "No" or "3" cannot."""
        if not isinstance(value, str) or not isinstance(column, Name) or is_a_flag(column, self.catalogue):
            return False
        is_vague = value.casefold() in ("yes", "none", "other", "true", "false", "high", "medium", "low", "unknown")
        is_a_word = len(value) > 2 and any(letter.isalpha() for letter in value)
        return is_a_word and not is_vague and kind_of(column, self.catalogue) == "text"
