"""The choices that the network makes for each node, and the plan that they add up to."""

from collections.abc import Iterator
from typing import Any, get_args

from stillroom.core.errors import BadInput
from stillroom.questions.graph import MOSTLY, USES, WHOLLY, Graph
from stillroom.questions.mentions import Mention
from stillroom.questions.periods import year_period
from stillroom.questions.plans import Condition, Function, Kind, Method, Operator, Part, Plan, PlanMark, Term
from stillroom.questions.survey import Field, Schema

FUNCTIONS: tuple[Function, ...] = get_args(Function)
RANKINGS = FUNCTIONS[:8]
FEW = 10
NO_YES = (False, True)
COMPARISONS = [f"{test} {what}" for what in ("average", "maximum", "minimum", "other") for test in "><"] + [
    "= other",
    "= maximum",
    "!= maximum",
]
OF_THE_WHOLE: dict[str, tuple[Any, ...]] = {
    "kind": (*get_args(Kind), "beyond", "lacking"),
    "method": get_args(Method),
    "mark": get_args(PlanMark),
    "joiner": ("and", "or", "both"),
    "limit": (None, 1, FEW, "as before"),
    "operator": get_args(Operator),
    **dict.fromkeys(("descending", "distinct", "stacked", "change"), NO_YES),
}
OF_A_WORD: dict[str, tuple[Any, ...]] = {"loose": NO_YES}
OF_A_MENTION: dict[str, tuple[Any, ...]] = {
    "use": (None, *USES, "limit", "nth", "threshold"),
    "test": ("=", "!=", ">", "<", ">=", "<=", "contains", "lacks", "starts", "ends"),
    "function": RANKINGS,
}
OF_A_FIELD: dict[str, tuple[Any, ...]] = {
    **{f"select {function}": NO_YES for function in FUNCTIONS},
    "group": (None, "group", "panel"),
    "order": (None, *RANKINGS),
    "flag": (None, "true", "false", "missing", "present", *COMPARISONS),
    "flag use": ("where", "claim"),
    "part": get_args(Part),
    "operand": (None, "left", "right"),
    "match": (None, "needed", "absent"),
}
HEADS = OF_THE_WHOLE | OF_A_WORD | OF_A_MENTION | OF_A_FIELD
OF_A_TABLE = ("select ", "select count", "order", "match")
ACTING = [*(f"select {function}" for function in FUNCTIONS), "group", "order", "flag"]
COLUMN = "column"
"""The head by which a mention points at a column. Its choices are the graph's fields."""
Roles = dict[tuple[int, str], Any]
"""By node and head. What is left out has its head's first choice."""


class Unplanned(BadInput):
    """The choices do not add up to a plan."""


def choices_made(graph: Graph, roles: Roles) -> Iterator[tuple[int, str]]:
    """The nodes and heads that bear on the plan. The others are neither learned nor doubted."""
    kind = roles.get((0, "kind"))
    acting = {node for (node, head), role in roles.items() if head in ACTING and role is not HEADS[head][0]}
    yield 0, "kind"
    if kind in ("beyond", "lacking"):
        return
    is_ordered = any(head == "order" and role is not None for (_, head), role in roles.items())
    idle = {
        "kind": True,
        "method": kind != "statistic",
        "descending": not is_ordered and kind != "versus",
        "stacked": roles.get((0, "mark")) != "bar",
    }
    yield from ((0, head) for head in OF_THE_WHOLE if not idle.get(head))
    for node, mention in enumerate(graph.mentions, graph.first_mention):
        is_tested = roles.get((node, "use")) in USES and not mention.carried
        yield from ((node, head) for head in ("use", COLUMN, "test", "function")[: 4 if is_tested else 1])
    tested = [roles.get((node, COLUMN)) for (node, head), use in roles.items() if head == "use" and use in USES]
    for node, each in enumerate(graph.fields, graph.first_field):
        heads = [
            *ACTING,
            "operand",
            *(["flag use"] if roles.get((node, "flag")) else []),
            *(["part"] if node in acting or each in tested else []),
        ]
        yield from ((node, head) for head in (heads if each.column.name else OF_A_TABLE))


def plan_from(graph: Graph, roles: Roles) -> Plan:
    def chosen(node: int, head: str) -> Any:
        return roles.get((node, head), HEADS[head][0])

    if chosen(0, "kind") in ("beyond", "lacking"):
        raise Unplanned("No plan expresses that.")
    nodes = {each: graph.first_field + number for number, each in enumerate(graph.fields)}
    left, right = (next((f for f in nodes if chosen(nodes[f], "operand") == side), None) for side in ("left", "right"))

    def term(each: Field, function: Function = "", whole: bool = False) -> Term:
        made = Term(table=each.table, column=each.column.name, function=function)
        if each is left and right and chosen(0, "operator"):
            return made.changed(operator=chosen(0, "operator"), other=right.place)
        part = chosen(nodes[each], "part")
        is_wording = each.column.type == "text" and not each.column.coding
        suits = is_wording if part == "length" else each.is_number if part == "bands" else each.is_date
        return made.changed(part=part) if suits and (not whole or part in ("length", "hour")) else made

    def first_said(each: Field) -> int:
        return int(graph.links[:, nodes[each] - graph.first_field].argmax())

    plan: dict[str, Any] = {name: chosen(0, name) for name in OF_THE_WHOLE if name != "operator"}
    plan |= {name: [] for name in (*USES, "select", "group", "through")}
    if plan["limit"] == "as before":
        plan["limit"] = graph.earlier and graph.earlier.limit
    for each in sorted(nodes, key=first_said):
        node = nodes[each]
        plan["select"] += [term(each, function) for function in FUNCTIONS if chosen(node, f"select {function}")]
        if (group := chosen(node, "group")) and each.column.name:
            plan |= {"panel": term(each)} if group == "panel" else {}
            if group == "group":
                plan["group"].append(term(each))
        if chosen(node, "order") is not None:
            if "order" in plan:
                raise Unplanned("It has two orders.")
            plan["order"] = term(each, chosen(node, "order"))
        if (flag := chosen(node, "flag")) and each.column.name:
            test, _, what = flag.partition(" ")
            if what == "other" and not right:
                raise Unplanned("It compares with no column.")
            against = None if not what else term(right) if right and what == "other" else term(each, what)
            made = Condition(term=term(each, whole=True), test=test, against=against)
            if test in ("true", "false") and each.is_number and not each.is_flag:  # "With children".
                made = made.changed(test=">" if test == "true" else "=", values=[0])
            # With no gaps in it, "no contract" is the category that says so.
            nones = [value for key in ("no", "none") for value in each.by_key.get(key, [])]
            if nones and not each.column.missing and test in ("missing", "present"):
                made = made.changed(test="=" if test == "missing" else "!=", values=nones)
            plan[chosen(node, "flag use")].append(made)
        if match := chosen(node, "match") if not each.column.name else None:
            plan |= {"absent": each.table} if match == "absent" else {"through": [*plan["through"], each.table]}
    for node, mention in enumerate(graph.mentions, graph.first_mention):
        use = chosen(node, "use")
        if use in USES and mention.carried:
            plan[use].append(mention.carried[1])
        elif use in USES:
            each = roles[node, COLUMN]
            plan[use].append(
                condition_of(mention, each, term(each, chosen(node, "function"), whole=True), chosen(node, "test"))
            )
        elif use and (mention.number is None or mention.number <= 0 or (use != "threshold" and mention.number % 1)):
            raise Unplanned("That is no number of rows.")
        elif use and mention.number:
            number = mention.number
            plan |= {"limit": 1, "skip": int(number) - 1} if use == "nth" else {use: number}
    return _identified(_checked(_completed(_by_name(_by_age(Plan(**plan), graph), graph)), graph.schema), graph)


def condition_of(mention: Mention, column: Field, term: Term, test: Any) -> Condition:
    made = Condition(term=term, test=test)
    if mention.kind == "number" and mention.number is not None:
        is_measure = column.is_number or term.function in ("count", "distinct") or term.part or term.operator
        if is_measure and test not in ("contains", "lacks", "starts", "ends"):
            is_share = mention.is_percent and column.is_number and (column.column.high or 0) <= 1
            return made.changed(values=[mention.number / 100 if is_share else mention.number])
    is_year = mention.kind == "number" and mention.number in range(1000, 2200)
    if column.is_date and (period := year_period(int(mention.number or 0)) if is_year else mention.period):
        return made.changed(values=[period.first.isoformat()], until=period.until.isoformat())
    if column.is_date and mention.kind in ("month", "weekday"):
        return made.changed(
            term=term.changed(part="weekday" if mention.kind == "weekday" else "month of year"), values=[mention.number]
        )
    if column.is_year and mention.period and mention.period.is_a_calendar_year:
        return made.changed(values=[mention.period.first.year])
    if test in ("contains", "lacks", "starts", "ends") and column.column.name:
        return made.changed(values=[mention.text.strip("%")])
    if column.column.type != "text" or not column.column.name or term.function:
        raise Unplanned(f"{mention.text} does not suit its column.")
    if mention.fit(column) == "partly" and test in ("=", "!="):
        return made.changed(values=[mention.text], test="contains" if test == "=" else "lacks")
    return made.changed(values=mention.values.get(column.place) or [mention.text])


def _by_age(plan: Plan, graph: Graph) -> Plan:
    """The oldest has the highest age, and the lowest date."""
    said = {word.lower for word in graph.words} & {"oldest", "newest", "youngest"}
    if not plan.order or plan.order.function or len(said) != 1:
        return plan
    ordered = graph.schema.fields[plan.order.place]
    return plan.changed(descending="oldest" not in said) if ordered.is_date or ordered.is_year else plan


def _by_name(plan: Plan, graph: Graph) -> Plan:
    """For a named measure and the things of another table: it is added up, and the things go by their names."""
    schema = graph.schema
    amount = plan.order or next((term for term in plan.select if term.function), None)
    if not amount or not schema.fields[amount.place].is_measure or plan.kind != "list":
        return plan
    if amount.function and any(
        term.place == amount.place and not term.function for term in (*plan.select, *plan.group)
    ):
        raise Unplanned("It adds a measure up for each of its own values.")
    above = schema.above(amount.table)[1:]
    parents = {link.child: link.parent for link in schema.links}

    def named(term: Term) -> Term:
        table = parents.get(term.place, term.place)[0]
        is_key = not term.column or term.place in (*parents, *parents.values())
        is_said = any(
            each.place == term.place and graph.links[:, n].max() == WHOLLY for n, each in enumerate(graph.fields)
        )
        if term.function or not is_key or table not in above or (is_said and term.column):
            return term
        label = schema.label(table)
        return label.term if label.column.type == "text" and label.column.distinct == label.rows else term

    select, group = (
        list({term.model_dump_json(): term for term in map(named, terms)}.values())
        for terms in (plan.select, plan.group)
    )
    ranks_things = plan.order and not amount.function and select and all(term.table in above for term in select)
    order = amount.changed(function="sum") if ranks_things else plan.order
    return plan.changed(select=select, group=group, order=order)


def _completed(plan: Plan) -> Plan:
    """What goes without saying: a plain column beside a summary is a group, and a group with no summary is counted."""
    plan = plan.changed(
        method=plan.method if plan.kind == "statistic" else "",
        through=[t for t in plan.through if t not in dict(plan.places)],
    )
    if not plan.terms:
        raise Unplanned("It names nothing.")
    if plan.kind == "statistic" or plan.mark in ("point", "histogram", "box"):
        return plan
    summaries = [term for term in (*plan.select, plan.order, *(c.term for c in plan.having)) if term and term.function]
    if summaries or plan.group:
        plain = [term for term in plan.select if not term.function and term.column]
        group = [*(term for term in plain if term.place not in [other.place for other in plan.group]), *plan.group]
        select = [term for term in plan.select if term.function]
        if not summaries:
            select = [Term(table=group[0].table, function="count")]
        return plan.changed(group=group, select=select)
    return plan


def _identified(plan: Plan, graph: Graph) -> Plan:
    """ "Which customers" names no column, so it gets both the identifier and the name."""
    if plan.kind != "list" or plan.group or len(plan.select) != 1 or plan.select[0].function or graph.earlier:
        return plan
    asked = graph.schema.fields[plan.select[0].place]
    links = graph.links.max(axis=0)
    labels = [each for each in graph.schema.columns(asked.table)[:3] if (each.column.distinct or 0) > 0.9 * each.rows]
    labels = [each for each in labels if each.column.type == "text" or each.names[0][-1] == "id"]
    if asked not in labels or links[graph.fields.index(asked)] >= MOSTLY or plan.select[0].part:
        return plan
    return plan.changed(select=[Term(table=each.table, column=each.column.name) for each in labels])


def _checked(plan: Plan, schema: Schema) -> Plan:
    """Raises Unplanned where the parts are each possible, and together mean nothing."""
    amounts = [term for term in plan.group if schema.fields[term.place].is_amount and not term.part]
    if (
        len(amounts) == 2
        and plan.kind == "list"
        and not (plan.having or plan.order or any(t.column for t in plan.select))
    ):
        plan = plan.changed(mark="point", select=amounts, group=[t for t in plan.group if t not in amounts], limit=None)
    if plan.mark in ("point", "histogram", "box") and plan.kind != "statistic":
        numbers = [term for term in plan.select if schema.fields[term.place].is_number and not term.function]
        if len(numbers) != len(plan.select) or len(numbers) != 1 + (plan.mark == "point") or len(plan.group) > 1:
            raise Unplanned("Those columns do not make that chart.")
    elif plan.mark and plan.kind != "statistic" and not plan.group:
        raise Unplanned("That chart has no groups.")
    elif plan.order and plan.order.function and not plan.group:
        raise Unplanned("It ranks a single figure.")
    summed = [term.place for term in plan.select if term.function in ("sum", "average", "median")]
    if plan.kind == "list" and any(term.place in summed and not term.part for term in plan.group):
        raise Unplanned("It summarises a column for each of its own values.")
    if plan.distinct and plan.limit and plan.order and not plan.group and plan.order not in plan.select:
        raise Unplanned("A value that several rows have has no one place in their order.")
    if plan.change and not plan.group:
        raise Unplanned("A change needs something to change over.")
    equal = [c.term for c in plan.where if c.test == "=" and not c.until]
    if plan.joiner == "and" and any(c.term in equal for c in plan.where if c.test in ("<", ">", "<=", ">=")):
        raise Unplanned("A column has both a value and a range.")
    # Series over time that are named one by one are each drawn.
    named = [c.term for c in plan.where if c.test == "=" and c.values and not c.until]
    if len(plan.group) == 1 and plan.group[0].part in ("year", "quarter", "month", "week", "day") and not plan.order:
        return plan.changed(
            group=plan.group + [t for t in named[:1] if named.count(t) > 1 and t.place != plan.group[0].place]
        )
    return plan
