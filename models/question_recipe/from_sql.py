"""Spider's and CoSQL's SQL as plans, where a plan can say the same."""

import re

import sqlglot
from sqlglot import exp

from stillroom.questions.plans import Condition, Plan, Term
from stillroom.questions.survey import Schema

FUNCTIONS = {exp.Count: "count", exp.Sum: "sum", exp.Avg: "average", exp.Min: "minimum", exp.Max: "maximum"}
TESTS = {exp.EQ: "=", exp.NEQ: "!=", exp.GT: ">", exp.LT: "<", exp.GTE: ">=", exp.LTE: "<="}
OPERATORS = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}


class Beyond(Exception):
    """No plan expresses it."""


def plan_of(sql: str, schema: Schema) -> Plan:
    try:
        return _plan(sqlglot.parse_one(sql, read="sqlite"), schema)
    except (sqlglot.errors.SqlglotError, LookupError, AttributeError, ValueError) as error:
        raise Beyond from error


def _plan(tree, schema: Schema) -> Plan:
    if isinstance(tree, exp.Subquery):
        return _plan(tree.this, schema)
    if isinstance(tree, exp.Select):
        return Select(tree, schema).plan()
    a, b = _plan(tree.left, schema), _plan(tree.right, schema)
    if any(
        p.group or p.having or p.order or p.absent or p.joiner != "and" or any(t.function for t in p.select)
        for p in (a, b)
    ):
        raise Beyond
    if isinstance(tree, exp.Except):
        others = [table for table in b.tables if table not in a.tables]
        if others:
            return a.changed(
                absent=next((c.term.table for c in b.where if c.term.table in others), others[-1]),
                where=a.where + b.where,
            )
        if len(b.where) == 1 and b.where[0].test == "=" and len(a.tables) == 1:
            return a.changed(where=[*a.where, b.where[0].changed(test="!=")])
        raise Beyond
    if a.select != b.select or not len(a.where) == len(b.where) == 1:
        raise Beyond
    alike = a.where[0].term == b.where[0].term or a.where[0].term.table not in [term.table for term in a.select]
    return a.changed(
        where=a.where + b.where, joiner="or" if isinstance(tree, exp.Union) else "both" if alike else "and"
    )


class Select:
    def __init__(self, tree: exp.Select, schema: Schema) -> None:
        self.tree, self.schema, self.more = tree, schema, {}
        sources = [tree.find(exp.From).this, *(join.this for join in tree.args.get("joins") or [])]
        names = {table.lower(): table for table in schema.tables}
        self.aliases = {source.alias_or_name.lower(): names[source.name.lower()] for source in sources}
        self.tables = list(self.aliases.values())
        if len(set(self.tables)) < len(sources):
            raise Beyond
        parents = {link.parent[0] for link in schema.links if link.child[0] in self.tables}
        self.finest = next((table for table in self.tables if table not in parents), self.tables[0])

    def place(self, column: exp.Column):
        tables = [self.aliases[column.table.lower()]] if column.table else self.tables
        return next(
            (
                f.place
                for table in tables
                for f in self.schema.columns(table)
                if f.column.name.lower() == column.name.lower()
            ),
            None,
        )

    def term(self, node) -> Term:
        node = node.unalias().unnest()
        if isinstance(node, exp.Star) or (isinstance(node, exp.Column) and node.is_star):
            return Term(table=self.aliases[node.table.lower()] if isinstance(node, exp.Column) else self.finest)
        if type(node) in FUNCTIONS:
            is_distinct = isinstance(node.this, exp.Distinct)
            inner = self.term(node.this.expressions[0] if is_distinct else node.this)
            if isinstance(node, exp.Count) and not is_distinct:
                return Term(table=self.finest, function="count")
            if inner.function or (is_distinct and not isinstance(node, exp.Count)):
                raise Beyond
            return inner.changed(function="distinct" if is_distinct else FUNCTIONS[type(node)])
        if type(node) in OPERATORS:
            a, b = self.term(node.left), self.term(node.right)
            if (a.function, b.function) == ("maximum", "minimum") and a.place == b.place:
                return a.changed(function="range")
            if a.function or b.function:
                raise Beyond
            return a.changed(operator=OPERATORS[type(node)], other=b.place)
        if not isinstance(node, exp.Column) or not (place := self.place(node)):
            raise Beyond
        return Term(table=place[0], column=place[1])

    def value(self, node):
        """SQLite takes a name in double quotes for text where there is no such column."""
        if isinstance(node, exp.Neg):
            return -self.value(node.this)
        if isinstance(node, exp.Literal) or (
            isinstance(node, exp.Column) and node.this.quoted and not self.place(node)
        ):
            return float(node.name) if re.fullmatch(r"-?\d+(\.\d+)?", node.name) else node.name
        return None

    def conditions(self, node) -> list[Condition]:
        node = node.unnest() if isinstance(node, exp.Paren) else node
        if isinstance(node, exp.And | exp.Or):
            made = self.conditions(node.left) + self.conditions(node.right)
            if (
                isinstance(node, exp.Or)
                and len({(c.term.place, c.test) for c in made} | {(made[0].term.place, "=")}) > 1
            ):
                if self.tree.args["where"].find(exp.And, exp.Between):
                    raise Beyond
                self.more["joiner"] = "or"
            return made
        negated = isinstance(node, exp.Not) or bool(node.args.get("negate"))
        node = node.this.unnest() if isinstance(node, exp.Not) else node
        term = self.term(node.this)
        if isinstance(node, exp.Between) and not negated:
            return [
                Condition(term=term, test=test, values=[self.value(node.args[side])])
                for test, side in ((">=", "low"), ("<=", "high"))
            ]
        if isinstance(node, exp.Like):
            pattern = str(node.expression.name)
            test = {(True, True): "contains", (False, True): "starts", (True, False): "ends"}.get(
                (pattern[:1] == "%", pattern[-1:] == "%"), "="
            )
            return [Condition(term=term, test="lacks" if negated else test, values=[pattern.strip("%")])]
        if isinstance(node, exp.Is):
            return [Condition(term=term, test="present" if negated else "missing")]
        if isinstance(node, exp.In) and node.args.get("query"):
            inner = _plan(node.args["query"], self.schema)
            other = next((c.term.table for c in inner.where if c.term.table not in self.tables), inner.select[0].table)
            if other in self.tables or inner.having or inner.order or inner.absent or inner.joiner == "both":
                raise Beyond
            self.more |= {"absent": other} if negated else {"through": [other]}
            return inner.where
        if isinstance(node, exp.In):
            return [
                Condition(term=term, test="!=" if negated else "=", values=[self.value(value)])
                for value in node.expressions
            ]
        test, other = TESTS[type(node)], node.expression
        if not isinstance(other, exp.Subquery):
            value = self.value(other)
            if self.schema.fields[term.place].is_flag and test == "=" and not term.function:
                return [
                    Condition(
                        term=term, test="true" if str(value).lower() in ("1.0", "y", "yes", "t", "true") else "false"
                    )
                ]
            return [
                Condition(
                    term=term, test=test, **{"against": self.term(other)} if value is None else {"values": [value]}
                )
            ]
        inner = _plan(other, self.schema)
        if len(inner.select) != 1 or inner.select[0].place != term.place or inner.order or inner.group or term.function:
            raise Beyond
        function = inner.select[0].function or ("maximum" if test in (">", "=") else "minimum")
        if test == "=" and inner.select[0].function in ("maximum", "minimum"):
            self.more |= {"order": term, "descending": function == "maximum", "limit": 1}
            return inner.where * (not self.tree.args["where"].find(exp.And))
        self.more["benchmark"] = inner.where
        return [Condition(term=term, test=test, against=term.changed(function=function))]

    def plan(self) -> Plan:
        parts = self.tree.args
        fields = {name: self.conditions(parts[name].this) for name in ("where", "having") if parts.get(name)}
        select = list(map(self.term, self.tree.expressions))
        if order := parts.get("order"):
            if len(order.expressions) > 1:
                raise Beyond
            fields |= {
                "order": self.term(order.expressions[0].this),
                "descending": bool(order.expressions[0].args.get("desc")),
            }
        fields |= {"limit": int(parts["limit"].expression.name)} if parts.get("limit") else {}
        plan = Plan(select=select, distinct=bool(parts.get("distinct")), **fields | self.more)
        keys, plain = (
            list(map(self.term, parts["group"].expressions)) if parts.get("group") else [],
            [t for t in select if not t.function],
        )
        if any(term.function for term in (*select, plan.order or select[0], *(c.term for c in plan.having))):
            if (plain and not keys) or any(not term.column for term in plain):
                raise Beyond
            plan = plan.changed(select=[t for t in select if t.function], group=plain or keys, distinct=False)
        elif keys:
            plan = plan.changed(distinct=True)
        reached = [*plan.tables, *(table for table, _ in self._joins(plan))]
        return plan.changed(through=[*plan.through, *(table for table in self.tables if table not in reached)])

    def _joins(self, plan: Plan):
        from stillroom.core.errors import BadInput

        try:
            return self.schema.joins(plan.tables[0], plan.tables)
        except BadInput:
            return []
