"""A plan as DuckDB SQL. Tables go by their names, and each has `__row`, its rows' positions."""

import math
from collections import defaultdict
from typing import Any

from stillroom.core.errors import BadInput
from stillroom.core.plans import Condition, Plan, Term
from stillroom.core.wording import quoted, unused_name
from stillroom.questions.survey import Link, Place, Schema, items_sql
from stillroom.questions.wording import title_of
from stillroom.tables.sql import ROW, name_sql, text_sql

SUMMARIES = {
    "count": "count({})",
    "distinct": "count(DISTINCT {})",
    "minimum": "min({})",
    "maximum": "max({})",
    "mode": "mode({})",
    "missing": "count(*) - count({})",
    "missing share": "100 * (count(*) - count({})) / count(*)",
}
OF_NUMBERS = {
    "sum": "sum({})",
    "average": "avg({})",
    "median": "median({})",
    "range": "max({0}) - min({0})",
    "deviation": "stddev_samp({})",
    "population deviation": "stddev_pop({})",
    "variance": "var_samp({})",
    "skewness": "skewness({})",
    "kurtosis": "kurtosis({})",
}
PARTS = {
    **{unit: f"CAST(date_trunc('{unit}', {{}}) AS DATE)" for unit in ("month", "week", "day")},
    "year": "year({})",
    "hour": "hour({})",
    "weekday": "isodow({})",
    "month of year": "month({})",
    "length": "length({})",
}
TEXT_TESTS = {
    "contains": "contains({}, {})",
    "lacks": "NOT contains({}, {})",
    "starts": "starts_with({}, {})",
    "ends": "ends_with({}, {})",
}


def literal(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, int | float) and not isinstance(value, bool) else text_sql(value)


class Query:
    def __init__(self, plan: Plan, schema: Schema) -> None:
        self.plan, self._schema = plan, schema
        summarised = [
            term
            for term in (*plan.select, plan.order, *(c.term for c in (*plan.having, *plan.claim)))
            if term and term.function
        ]
        # Only these would change if a row were repeated by a join.
        counted = list(
            dict.fromkeys(t.table for t in summarised if t.function not in ("minimum", "maximum", "distinct"))
        )
        self.is_summary = bool(summarised)
        # To group by a column of lists, a row counts once for each of its items.
        keys = [
            *plan.group,
            plan.panel,
            *(t for t in plan.select if t.function in ("distinct", "mode") or plan.distinct),
        ]
        self._spread = [t for t in keys if t and not t.part and schema.fields[t.place].is_list]
        if any(t.function for t in self._spread) and len(summarised) > 1:
            raise BadInput("Ask about the items of a list apart from other figures.")
        self.root = (counted or [table for table in plan.tables if table != plan.absent] or plan.tables)[0]
        if self.root == plan.absent or any(term.table == plan.absent for term in (*plan.select, *plan.group)):
            raise BadInput("That asks for rows of the table in which there is to be no match.")
        self._joins = schema.joins(self.root, [table for table in plan.tables if table != plan.absent])
        self._is_joined = bool(self._joins or plan.absent)
        repeats = any(_repeats(table, link) for table, link in self._joins)
        if len(counted) > 1 and any(not link.is_one_to_one for _, link in self._joins):
            raise BadInput(
                f"Summaries of {quoted(counted[0])} and {quoted(counted[1])} together would count rows "
                "twice. Ask for one at a time."
            )
        shown = [term.table for term in (*plan.select, *plan.group) if not self.is_summary]
        self._once_each = (
            list(dict.fromkeys([self.root, *shown])) if repeats and (counted or not self.is_summary) else []
        )

    @property
    def tables(self) -> list[str]:
        absent = self._schema.joins(self.root, [self.plan.absent]) if self.plan.absent else []
        return list(dict.fromkeys([self.root, *(table for table, _ in (*self._joins, *absent))]))

    @property
    def places(self) -> list[Place]:
        """Every column that it reads: those that it names or lists, and the keys of its joins."""
        absent = self._schema.joins(self.root, [self.plan.absent]) if self.plan.absent else []
        keys = [place for _, link in (*self._joins, *absent) for place in (link.child, link.parent)]
        return [*self.plan.places, *(term.place for term in self.shown), *keys]

    def column(self, place: Place) -> str:
        return (f"{name_sql(place[0])}." if self._is_joined else "") + name_sql(place[1])

    def value(self, term: Term) -> str:
        """Of one row."""
        each = self._schema.fields[term.place]
        sql = self.column(term.place)
        if term.other:
            other = self._schema.fields[term.other]
            if each.is_date and other.is_date and term.operator == "-":
                return f"date_diff('day', {self.column(term.other)}, {sql})"
            a, b = (self.number(Term(table=table, column=column)) for table, column in (term.place, term.other))
            return f"({a} / nullif({b}, 0))" if term.operator == "/" else f"({a} {term.operator} {b})"
        if each.is_list and term in self._spread:
            return name_sql(f"one of {term.column}")
        if term.part == "bands":
            width = literal(self.band_width(term))
            return f"floor({sql} / {width}) * {width}"
        first_month = self._schema.first_month
        if term.part == "quarter":
            return f"CAST(time_bucket(INTERVAL 3 MONTH, {sql}, DATE '2000-{first_month:02}-01') AS DATE)"
        if term.part == "year" and first_month > 1:
            return f"year({sql} + INTERVAL {13 - first_month} MONTH)"
        return PARTS[term.part].format(sql) if term.part else sql

    def band_width(self, term: Term) -> float:
        column = self._schema.fields[term.place].column
        rough = ((column.high or 0) - (column.low or 0)) / 10 or 1
        unit = 10 ** math.floor(math.log10(rough))
        return self.plan.threshold or next(step * unit for step in (1, 2, 5, 10) if step * unit >= rough)

    def number(self, term: Term) -> str:
        each = self._schema.fields[term.place]
        if each.is_number or term.part or term.other:
            return self.value(term)
        if each.is_flag:
            return f"CAST({self._is_true(term)} AS INTEGER)"
        raise BadInput(f"{quoted(term.column or term.table)} does not hold numbers.")

    def term(self, term: Term) -> str:
        if not term.column:
            if term.function not in ("count", "distinct"):
                raise BadInput("That needs a column.")
            return "count(*)"
        if term.function in OF_NUMBERS:
            return OF_NUMBERS[term.function].format(self.number(term))
        return SUMMARIES[term.function].format(self.value(term)) if term.function else self.value(term)

    def _is_true(self, term: Term) -> str:
        each = self._schema.fields[term.place]
        sql = self.column(term.place)
        if each.yes:
            return f"({sql} IN ({', '.join(map(text_sql, each.yes))}))"
        if each.column.type != "boolean" and not each.is_number:
            raise BadInput(f"{quoted(term.column)} does not hold yes or no.")
        return f"({sql} > 0)" if each.is_number else sql

    def test(self, condition: Condition) -> str:
        term = condition.term
        test = str(condition.test)
        values = condition.values
        if test in ("true", "false"):
            return ("NOT " if test == "false" else "") + self._is_true(term)
        if self._schema.fields[term.place].is_list and not term.function and not term.part:
            items = f"coalesce({items_sql(self.column(term.place))}, [])"
            if test in ("missing", "present"):
                return f"len({items}) {'=' if test == 'missing' else '>'} 0"
            if test in ("=", "!=") and values:
                return f"{'NOT ' if test == '!=' else ''}list_has_any({items}, [{', '.join(map(text_sql, values))}])"
        sql, test = self.term(term), test.replace("!=", "<>")
        if test in ("missing", "present"):
            return f"{sql} IS {'NOT ' if test == 'present' else ''}NULL"
        if against := condition.against:
            benchmark = Plan(select=[against], where=self.plan.benchmark)
            return f"{sql} {test} " + (
                f"({' '.join(Query(benchmark, self._schema)._lines())})" if against.function else self.term(against)
            )
        if condition.until:
            first, until = (f"DATE {text_sql(day)}" for day in (values[0], condition.until))
            within = f"({sql} >= {first} AND {sql} < {until})"
            edges = {">": f">= {until}", ">=": f">= {first}", "<": f"< {first}", "<=": f"< {until}"}
            return f"{sql} {edges[test]}" if test in edges else ("NOT " if test in ("<>", "lacks") else "") + within
        if test in TEXT_TESTS:
            return TEXT_TESTS[test].format(f"lower(CAST({sql} AS VARCHAR))", text_sql(str(values[0]).lower()))
        if len(values) > 1 and test in ("=", "<>"):
            return f"{sql} {'NOT ' if test == '<>' else ''}IN ({', '.join(map(literal, values))})"
        return f"{sql} {test} {literal(values[0])}"

    def tests(self, conditions: list[Condition], joiner: str = "and") -> list[str]:
        """To be joined by AND. Two values of one column are alternatives, as no row has both."""
        alternatives = defaultdict(list)
        for number, condition in enumerate(conditions):
            is_choice = condition.test == "=" and condition.values
            alternatives[condition.term.model_dump_json() if is_choice else number].append(self.test(condition))
        if joiner == "or" and all(len(tests) == 1 for tests in alternatives.values()):
            alternatives = defaultdict(list, {0: list(map(self.test, conditions))} if conditions else {})
        return [tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})" for tests in alternatives.values()]

    def _source(self) -> str:
        joins = (f"JOIN {name_sql(table)} ON {self._on(link)}" for table, link in self._joins)
        items = (
            f"CROSS JOIN (SELECT unnest({items_sql(self.column(term.place))}) AS {self.value(term)})"
            for term in {term.place: term for term in self._spread}.values()
        )
        return " ".join([f"FROM {name_sql(self.root)}", *joins, *items])

    def _on(self, link: Link) -> str:
        types = {self._schema.fields[place].column.type for place in (link.child, link.parent)}
        return " = ".join(
            self.column(place) + ("::VARCHAR" if len(types) > 1 else "") for place in (link.child, link.parent)
        )

    def _filters(self) -> list[str]:
        plan = self.plan
        tests = self.tests([c for c in plan.where if c.term.table != plan.absent], plan.joiner)
        if plan.absent:
            steps = self._schema.joins(self.root, [plan.absent])
            inner = [self._on(link) for _, link in steps] + self.tests(
                [c for c in plan.where if c.term.table == plan.absent], plan.joiner
            )
            tests.append(
                f"NOT EXISTS (SELECT 1 FROM {', '.join(name_sql(table) for table, _ in steps)} WHERE "
                f"{' AND '.join(inner)})"
            )
        return tests

    def rows_clause(self, *more: str) -> list[str]:
        """FROM and WHERE. Where a join would repeat a row within its group, only its first match counts."""
        tests = [*self._filters(), *more]
        if self._once_each and self.plan.joiner != "both":
            rows = [self.column((table, ROW)) for table in (self.root, *(table for table, _ in self._joins))]
            units = [*(self.column((table, ROW)) for table in self._once_each), *map(self.value, self.keys)]
            units += [self.test(c) for c in self.plan.claim if not c.term.function]
            firsts = f"SELECT DISTINCT ON ({', '.join(units)}) [{', '.join(rows)}] {self._source()}"
            tests.append(f"[{', '.join(rows)}] IN ({firsts}{' WHERE ' if tests else ''}{' AND '.join(tests)})")
        return [self._source(), *([f"WHERE {' AND '.join(tests)}"] if tests else [])]

    @property
    def keys(self) -> list[Term]:
        return [*self.plan.group, *filter(None, [self.plan.panel])]

    @property
    def shown(self) -> list[Term]:
        """What is asked for, and what it is ranked by."""
        plan, terms = self.plan, []
        for term in (*self.keys, *plan.select):
            is_all = not term.column and not term.function
            terms += (
                [Term(table=f.table, column=f.column.name) for f in self._schema.columns(term.table) if not f.formula]
                if is_all
                else [term]
            )
        return terms + ([plan.order] if plan.order and plan.order not in terms and not plan.distinct else [])

    @property
    def needed(self) -> list[Term]:
        """A row that lacks one of these takes no part."""
        ranked = [self.plan.order] if self.plan.order and self.plan.limit and not self.plan.order.function else []
        return [term for term in (*self.keys, *ranked) if term.column]

    def _lines(self, shown: list[str] | None = None, limit: int | None = None) -> list[str]:
        plan, names = self.plan, list[str]()
        columns = []
        for term in self.shown if shown is None else []:
            names.append(unused_name(title_of(term), names))
            sql = self.term(term)
            columns.append(sql if sql == name_sql(names[-1]) else f"{sql} AS {name_sql(names[-1])}")
        keys = list(map(self.value, self.keys)) if self.is_summary else []
        having = self.tests(plan.having)
        if plan.joiner == "both":
            if self.is_summary:
                raise BadInput("No plan summarises things that have both values.")
            keys = list(map(self.value, self.shown))
            having = [f"bool_or({self.test(c)})" for c in plan.where]
        present = [f"{self.value(term)} IS NOT NULL" for term in self.needed]
        source = Query(plan.changed(where=[], through=plan.tables), self._schema) if plan.joiner == "both" else self
        select = "SELECT DISTINCT" if plan.distinct and not keys and shown is None else "SELECT"
        lines = [f"{select} {', '.join(shown or columns)}", *source.rows_clause(*present)]
        if keys:
            lines.append(f"GROUP BY {', '.join(keys)}")
        if having:
            lines.append(f"HAVING {' AND '.join(having)}")
        order = [f"{self.term(plan.order)}{' DESC' if plan.descending else ''}"] if plan.order else []
        row = self.column((self.root, ROW))
        order += (
            [f"min({row})"]
            if keys and order and plan.limit
            else keys or ([row] if not self.is_summary and not plan.distinct else [])
        )
        limit = limit or plan.limit
        if order:
            lines.append(f"ORDER BY {', '.join(order)}")
        if limit:
            lines.append(f"LIMIT {limit} OFFSET {plan.skip}" if plan.skip else f"LIMIT {limit}")
        return lines

    def sql(self, limit: int | None = None) -> str:
        return "\n".join(self._answer_lines(limit))

    def _answer_lines(self, limit: int | None) -> list[str]:
        plan, kind = self.plan, self.plan.kind
        if kind in ("list", "statistic"):
            if not self.shown or plan.claim:
                raise BadInput("That asks for nothing.")
            return self._lines(limit=limit)
        if kind in ("any", "none"):
            inner = Query(
                plan.changed(where=[*plan.where, *plan.claim], claim=[], select=[], through=plan.tables), self._schema
            )
            return [f"SELECT count(*) {'>' if kind == 'any' else '='} 0 AS answer FROM (", *inner._lines(["1"]), ")"]
        if kind == "unique" and (values := [self.value(term) for term in plan.select if term.column]):
            return [f"SELECT count(DISTINCT {values[0]}) = count({values[0]}) AS answer", *self.rows_clause()]
        if not plan.claim:
            raise BadInput("That claims nothing.")
        holds = " AND ".join(self.tests(plan.claim, plan.joiner))
        if kind == "claim":
            return ["SELECT bool_and(holds) AS answer FROM (", *self._lines([f"{holds} AS holds"]), ")"]
        measure = next((term for term in plan.select if term.function), Term(table=self.root, function="count"))
        if kind == "share":
            whole = self.term(measure)
            share = f"100 * coalesce({whole} FILTER ({holds}), 0) / {whole}"
            parts = [f"{share} AS percent", f"{whole} FILTER ({holds}) AS part", f'{whole} AS "of"']
            keys = [f"{self.value(term)} AS {name_sql(title_of(term))}" for term in self.keys]
            order = f"percent{' DESC' if plan.descending else ''}" if plan.order else "ALL"
            lines = [
                f"SELECT {', '.join(keys + parts[: 2 if keys else 3])}",
                *self.rows_clause(*(f"{self.value(t)} IS NOT NULL" for t in self.keys)),
            ]
            if keys:
                lines += ["GROUP BY ALL", f"ORDER BY {order}"]
            if keys and plan.limit:
                lines.append(f"LIMIT {limit or plan.limit}")
            return lines
        a, b = self.sides()
        return [
            f"SELECT {a} {'-' if kind == 'gap' else '>' if plan.descending else '<'} {b} AS "
            f"{'difference' if kind == 'gap' else 'answer'}",
            *self.rows_clause(),
        ]

    def sides(self) -> tuple[str, str]:
        """The measure for each of two groups. With one condition, the other group is the rest."""
        tests = list(map(self.test, self.plan.claim))
        measures = [term for term in self.plan.select if term.function]
        if len(tests) > 2 or len(measures) != 1 or self.keys:
            raise BadInput("That does not compare one measure between two groups.")
        first, second = (f"{self.term(measures[0])} FILTER ({test})" for test in [*tests, f"NOT ({tests[0]})"][:2])
        return first, second

    def behind(self, row: list[Any] | None = None) -> str:
        """The rows that make up the answer, or one row of it."""
        keyed = [
            self.test(Condition(term=term, values=[value]))
            if term in self._spread
            else f"{self.value(term)} = {literal(value)}"
            for term, value in zip(self.keys, row or [], strict=False)
            if value is not None
        ]
        inner = Query(
            self.plan.changed(
                select=[Term(table=self.root)],
                group=[],
                panel=None,
                having=[],
                claim=[],
                order=None,
                limit=None,
                distinct=False,
                through=self.plan.tables,
                joiner=self.plan.joiner.replace("both", "or"),
            ),
            self._schema,
        )
        columns = ", ".join(inner.column(term.place) for term in inner.shown)
        if not self.is_summary and self.plan.kind == "list" and self.plan.joiner != "both":
            return "\n".join(self._lines([columns]))
        return "\n".join([f"SELECT {columns}", *inner.rows_clause(*keyed)])

    def left_out(self) -> str:
        """Counts the rows of the first table that take no part, for a gap in a column that the plan needs."""
        plan, fields = self.plan, self._schema.fields
        terms = [
            *self.needed,
            *(t for t in (*plan.select, plan.order) if t and t.function and "missing" not in t.function),
        ]
        tested = [c.term for c in plan.where if c.test not in ("missing", "present") and c.term.table != plan.absent]

        def gaps(terms: list[Term]) -> str:
            places = dict.fromkeys(
                p for term in terms for p in (term.place, term.other) if p and fields[p].column.missing
            )
            return " OR ".join(f"{self.column(place)} IS NULL" for place in places)

        chosen = " AND ".join(self._filters()) or "true"
        tests = [f"({chosen} AND ({gaps(terms)}))"] if gaps(terms) else []
        if gaps(tested):
            tests.append(f"({chosen}) IS NULL")
        return (
            f"SELECT count(DISTINCT {self.column((self.root, ROW))}) {self._source()} WHERE {' OR '.join(tests)}"
            if tests
            else ""
        )

    def unmatched(self) -> str:
        """Counts the rows of the first table that a lookup in another loses."""
        if not self.is_summary or not self._joins or any(_repeats(*join) for join in self._joins):
            return ""
        return f"SELECT (SELECT count(*) FROM {name_sql(self.root)}) - count(*) {self._source()}"


def _repeats(table: str, link: Link) -> bool:
    return link.child[0] == table and not link.is_one_to_one
