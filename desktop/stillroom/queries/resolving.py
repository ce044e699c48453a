"""Tying a parsed line to the catalogue: each name gets its table, and each part is checked to suit its place."""

import re
from dataclasses import replace
from datetime import datetime

from stillroom.core.catalogue import Catalogue, ColumnMeaning
from stillroom.core.english import MONTH_NUMBERS, WEEKDAYS
from stillroom.core.query import (
    Call,
    Expression,
    Has,
    Item,
    Name,
    Query,
    Rows,
    Statement,
    Summary,
    Value,
    Window,
    all_of,
    call,
    children,
    query_of,
    walk,
    with_children,
    with_query,
)
from stillroom.core.wording import counted, matching_name, named, quoted
from stillroom.queries.calendar import UNITS, spelled_period
from stillroom.queries.clocks import as_written, check_rate, check_total, clock_of, in_seconds, takes_clocks
from stillroom.queries.functions import COMPARISONS, FUNCTIONS, RELATIVE_PERIODS, SUMMARIES, Function, Kind
from stillroom.queries.kinds import (
    column_of,
    function_of,
    is_a_figure,
    is_a_flag,
    is_a_measure,
    is_the_hour_of_a_clock,
    kind_of,
)
from stillroom.queries.links import tables_above, ways_from
from stillroom.queries.parsing import WrongLine, parse_expression, suggestion
from stillroom.queries.printing import text_of
from stillroom.queries.scales import scale_of

KIND_NAMES = {"number": "a number", "text": "text", "date": "a date", "condition": "a yes or no", "period": "a period"}
YES_AND_NO = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}


def resolve(statement: Statement, catalogue: Catalogue, shown: str = "") -> Statement:
    """`shown` is the table to take where the line would suit several. Raises WrongLine."""
    query = query_of(statement)
    if not catalogue.tables:
        raise WrongLine("There is no table yet. Add one first.")
    table = table_named(query.table, catalogue) if query.table else _own_table(query, catalogue, shown)
    resolver = _Resolver(catalogue, table)
    query = replace(with_children(query, resolver.resolved), table=table)
    for condition in (query.where, query.having):
        resolver.check_kind(condition, "condition")
    for part in children(query):
        resolver.check_kind(part, "any")
    resolver.check_places(query)
    return with_query(statement, resolver.completed(query))


def resolve_line(line: str, catalogue: Catalogue, table: str) -> Expression:
    """An expression of the catalogue's own: a measure, or the main date."""
    return _Resolver(catalogue, table).resolved(parse_expression(line))


def table_named(name: str, catalogue: Catalogue, at: int = -1) -> str:
    names = [table.name for table in catalogue.tables]
    if not (found := matching_name(name, names)):
        raise WrongLine(f"There is no table {quoted(name)}.{suggestion(name, names)}", at)
    return found


def _names_in(table: str, catalogue: Catalogue) -> list[str]:
    meaning = catalogue.table(table)
    return [column.name for column in meaning.columns] + [measure.name for measure in meaning.measures]


def _own_table(query: Query, catalogue: Catalogue, shown: str) -> str:
    """The one from which most names are reached without repeating a row, and then the one that has most itself."""
    names = [node for node in walk(query) if isinstance(node, Name)]
    others = [node.table for node in walk(query) if isinstance(node, Has)]
    tables = [table.name for table in catalogue.tables]

    def holders(name: Name) -> set[str]:
        if name.table:
            return {table_named(name.table, catalogue, name.at)}
        found = {each for each in tables if matching_name(name.name, _names_in(each, catalogue))}
        return found or {each for each in tables if matching_name(name.name, [each])}

    inside = {id(node) for has in walk(query) if isinstance(has, Has) for node in walk(has)}
    held = [holders(name) for name in names if id(name) not in inside]

    def appeal(table: str) -> tuple[bool, int, int, bool]:
        above = set(tables_above(catalogue, table))
        reached = sum(bool(above & each) for each in held)
        return not matching_name(table, others), reached, sum(table in each for each in held), table == shown

    best = max(map(appeal, tables))
    fitting = [table for table in tables if appeal(table) == best]
    counts_rows = any(isinstance(node, Summary) and node.of is None and not node.per for node in walk(query))
    if len(fitting) > 1 and (counts_rows or not held) and (not held or any(held)):
        raise WrongLine(f"That suits {named(fitting)}. Say which table is meant, with “from”.")
    return fitting[0]


class _Resolver:
    def __init__(self, catalogue: Catalogue, table: str) -> None:
        self._catalogue = catalogue
        self._table = table

    def resolved(self, node: Expression) -> Expression:
        match node:
            case Name():
                return self._name(node)
            case Has():
                table = table_named(node.table, self._catalogue, node.at)
                inner = _Resolver(self._catalogue, table)
                has = replace(with_children(node, inner.resolved), table=table)
                self.check_kind(has.where, "condition")
                return has
            case Summary():
                return self._summary(node)
            case Window():
                return self._window(with_children(node, self.resolved))
            case Call():
                return self._call(with_children(node, self.resolved))
        return node

    def _name(self, node: Name) -> Name:
        catalogue = self._catalogue
        tables = [*ways_from(catalogue, self._table), *(table.name for table in catalogue.tables)]
        if node.table:
            tables = [table_named(node.table, catalogue, node.at)]
        for table in tables:
            if found := matching_name(node.name, _names_in(table, catalogue)):
                return Name(found, table, node.at)
        names = [name for table in tables for name in _names_in(table, catalogue)]
        hint = suggestion(node.name, names) or " A value goes in single quotes."
        raise WrongLine(f"There is no column or measure {quoted(node.name)}.{hint}", node.at)

    def _summary(self, node: Summary) -> Expression:
        if node.function == "count" and not node.per:
            node = replace(node, of=self._counted(node.of))
        if node.function in ("first", "latest") and node.using is None:
            if not (main_date := self._catalogue.table(self._table).main_date):
                raise WrongLine(f"Say what comes first, as in {node.function}(amount by day).", node.at)
            node = replace(node, using=parse_expression(main_date))
        node = with_children(node, self.resolved)
        for condition in (node.only, node.having):
            self.check_kind(condition, "condition")
        self._check_groups(*node.per, *node.within)
        if node.function == "count" and node.of is None and node.using is None:
            return node
        if node.of is None:
            raise WrongLine(f"Say what to take {quoted(node.function)} of.", node.at)
        if isinstance(node.of, Summary) and not node.of.within and not node.per:
            raise WrongLine("Say what the inner figure is for, as in avg(sum(amount) per client).", node.at)
        arguments = [each for each in (node.of, node.using) if each is not None]
        self._check_arguments(node.function, SUMMARIES[node.function], arguments, node.at)
        check_total(node, self._catalogue)
        if node.function == "percentile" and not (
            isinstance(node.using, Value) and 0 <= float(node.using.value) <= 100
        ):
            raise WrongLine("A percentile is from 0 to 100.", node.at)
        if node.per and node.of is not None and node.of not in node.per:
            return replace(node, of=self._as_a_figure(node.of, node.per))
        if node.function == "count" and self._would_pass_for_a_table(node.of) and not node.per:
            return replace(node, of=Rows(self._table), only=all_of(call("present", node.of), node.only))
        return node

    def _would_pass_for_a_table(self, node: Expression) -> bool:
        """Once the line is printed, with no table before the names of the query's own columns."""
        tables = [each.name for each in self._catalogue.tables]
        return isinstance(node, Name) and node.table == self._table and node.name in tables

    def _counted(self, of: Expression | None) -> Expression:
        """A table's name stands for its rows, unless the query's own table has a column of that name."""
        if of is None:
            return Rows(self._table)
        if isinstance(of, Name) and not of.table:
            table = matching_name(of.name, [each.name for each in self._catalogue.tables])
            if table and (table == of.name or not matching_name(of.name, _names_in(self._table, self._catalogue))):
                return Rows(table)
        return of

    def _window(self, node: Window) -> Window:
        node = replace(node, of=self._as_a_figure(node.of, ()))
        self.check_kind(node.of, "number")
        if node.size and node.function in ("running", "year_to_date", "percent_of_total", "rank"):
            raise WrongLine(f"{quoted(node.function)} takes no number of periods.", node.at)
        if node.function == "moving" and not node.size:
            raise WrongLine("Say over how many periods, as in moving(count(), 7).", node.at)
        return node

    def _call(self, node: Call) -> Expression:
        function = node.function
        if function in (*COMPARISONS, "in", "between"):
            return self._comparison(node)
        if is_the_hour_of_a_clock(node, self._catalogue) or takes_clocks(node, self._catalogue):
            return node
        node = in_seconds(node, self._catalogue)
        if function in ("days", "months", "years", "hours", "minutes", "seconds"):
            for argument in node.arguments:
                if not self._is_a_written_date(argument):
                    self.check_kind(argument, "date")
            if len(node.arguments) == len(FUNCTIONS[function].takes):
                return node
        self._check_arguments(function, FUNCTIONS[function], list(node.arguments), node.at)
        check_rate(node, self._catalogue)
        values = [argument.value for argument in node.arguments if isinstance(argument, Value)]
        if function in RELATIVE_PERIODS:
            is_a_count = all(isinstance(value, int) and value > 0 for value in values[:-1])
            if len(values) < len(node.arguments) or values[-1] not in UNITS or not is_a_count:
                raise WrongLine(f"Write it as last(3, 'month'). The units are {named(UNITS, 9)}.", node.at)
        if function == "bands":
            edges = [edge.value for edge in node.arguments[1:] if isinstance(edge, Value)]
            if len(edges) != len(node.arguments) - 1 or edges != sorted(set(edges)):
                raise WrongLine("The edges of bands are numbers that rise, as in bands(amount, 10, 50).", node.at)
        if function in ("coalesce", "choose"):
            first, second = node.arguments[-2:]
            if kind_of(first, self._catalogue) != kind_of(second, self._catalogue):
                raise WrongLine(f"{self._said(first)} and {self._said(second)} are not of one kind.", node.at)
        if function == "only" and kind_of(node, self._catalogue) == "condition":
            raise WrongLine("“if” narrows a figure, and this is a yes or no. Join conditions with “and”.", node.at)
        if function == "formula" and not values:
            raise WrongLine("A formula is SQL in single quotes.", node.at)
        return node

    def _check_arguments(self, name: str, function: Function, arguments: list[Expression], at: int) -> None:
        wanted = len(function.takes)
        if len(arguments) < wanted - function.optional or (len(arguments) > wanted and not function.repeats):
            raise WrongLine(f"{quoted(name)} takes {counted(wanted, 'argument')}, and has {len(arguments)}.", at)
        for place, argument in enumerate(arguments):
            self.check_kind(argument, function.takes[min(place, wanted - 1)], at)

    def check_kind(self, node: Expression | None, wanted: Kind, at: int = -1) -> None:
        if node is None:
            return
        kind = kind_of(node, self._catalogue)
        is_a_flag_or_test = is_a_flag(node, self._catalogue) or kind == "condition"
        if kind == wanted or (wanted in ("condition", "number") and is_a_flag_or_test):
            return
        if wanted == "number" and scale_of(node, self._catalogue):
            return
        if wanted == "any" and kind != "period":
            return
        problem = f"{self._said(node)} is {KIND_NAMES[kind]}, and this needs {KIND_NAMES.get(wanted, 'a value')}."
        raise WrongLine(problem, getattr(node, "at", at))

    def _said(self, node: Expression) -> str:
        return quoted(text_of(node, self._table).strip('"'))

    def _comparison(self, node: Call) -> Call:
        left, *others = node.arguments
        self.check_kind(left, "any", node.at)
        if isinstance(left, Value) and node.function in COMPARISONS and not isinstance(others[0], Value):
            mirrored = node.function.translate(str.maketrans("<>", "><"))
            return self._comparison(replace(node, function=mirrored, arguments=(others[0], left)))
        return replace(node, arguments=(left, *(self._comparable(left, other, node) for other in others)))

    def _comparable(self, left: Expression, right: Expression, test: Call) -> Expression:
        """The right side, with a written value made to suit the left."""
        kind = kind_of(left, self._catalogue)
        if isinstance(right, Value) and (clock := clock_of(left, self._catalogue)):
            return Value(as_written(right.value, clock, test.at))
        if isinstance(right, Value) and (suited := self._suited(right.value, left, kind, test.function)) is not None:
            return Value(suited)
        kinds = {kind, kind_of(right, self._catalogue)}
        if all(scale_of(side, self._catalogue) or kind_of(side, self._catalogue) == "number" for side in (left, right)):
            return right
        if len(kinds) > 1 and kinds != {"number", "condition"}:
            hint = " Write a date as '2024-12-31', '2024-12' or '2024-Q4'." if kind == "date" else ""
            problem = f"{self._said(left)} is {KIND_NAMES[kind]}, so it cannot be compared with {self._said(right)}."
            raise WrongLine(problem + hint, test.at)
        return right

    def _suited(self, value: str | float, left: Expression, kind: Kind, test: str) -> str | float | None:
        text = str(value)
        part = left.function if isinstance(left, Call) else ""
        if kind == "date":
            return text if self._is_a_written_date(Value(text)) else None
        column = column_of(left, self._catalogue)
        if kind == "number" and column and isinstance(value, str) and value in column.codes:
            return column.codes[value]
        if column and column.is_a_scale and text not in column.levels and re.fullmatch(r"-?\d+", text):
            return int(text)
        if kind == "text" and not isinstance(value, str) and test in ("=", "!=", "in"):
            if scale_of(left, self._catalogue):
                return value
            codes = column.codes if column else {}
            return next((label for label, code in codes.items() if code == value), text)
        if kind == "condition" or (kind == "number" and is_a_flag(left, self._catalogue) and isinstance(value, str)):
            said = YES_AND_NO.get(text.lower())
            return said if said is None or kind == "condition" else int(said)
        if part == "weekday" and isinstance(value, str):
            days = [number for number, name in enumerate(WEEKDAYS, 1) if text.lower() in (name, name[:3])]
            return days[0] if days else None
        return MONTH_NUMBERS.get(text.lower()) if part == "month_number" else None

    def _is_a_written_date(self, node: Expression) -> bool:
        if not isinstance(node, Value) or not isinstance(node.value, str):
            return False
        try:
            return bool(spelled_period(node.value) or datetime.fromisoformat(node.value))
        except ValueError:
            return False

    def check_places(self, query: Query) -> None:
        """Refuses what would run, but could only mislead where it stands."""
        self._check_groups(*query.by, *(query.ranking.per if query.ranking else ()))
        self._check_row_condition(query.where)
        for node in _ordered_by(query):
            if not any(isinstance(part, Name | Summary | Has) for part in walk(node)):
                raise WrongLine(f"{self._said(node)} is the same everywhere. Name a column or a figure to go by.")

    def _check_groups(self, *keys: Expression) -> None:
        for key in keys:
            self.check_kind(key, "any")
            if not _differs_by_row(key):
                problem = f"{self._said(key)} is the same in every row, so it makes no groups."
                raise WrongLine(problem, getattr(key, "at", -1))

    def _check_row_condition(self, condition: Expression | None) -> None:
        if not isinstance(condition, Call):
            return
        if condition.function in ("and", "or", "not"):
            for part in condition.arguments:
                self._check_row_condition(part)
        elif is_a_figure(condition, self._catalogue) and not _differs_by_row(condition):
            raise WrongLine("That is a condition on a figure of many rows. Keep groups with “having”.", condition.at)

    def completed(self, query: Query) -> Query:
        """With each column that is shown as a figure given its usual summary, and a list's columns spelled out."""
        if query.kind == "list":
            return self._completed_list(query)
        if not query.by and (query.ranking or query.sort):
            raise WrongLine("To rank or sort figures, group them first, as in: show sum(amount) by client top 5.")
        if query.kind == "show" and not query.items and not query.by:
            raise WrongLine("Say what to show, as in: show count().")
        query = replace(query, by=tuple(dict.fromkeys(query.by)))
        whole = with_children(replace(query, by=(), where=None), lambda node: self._as_a_figure(node, query.by))
        if query.ranking:
            if not set(query.ranking.per) <= set(query.by):
                raise WrongLine("What a ranking is “per” has to be among the groups.")
            if not query.ranking.by and all(item.expression in query.by for item in query.items):
                raise WrongLine("Say what to rank by, as in: top 5 by sum(amount).")
        return replace(whole, by=query.by, where=query.where)

    def _completed_list(self, query: Query) -> Query:
        if query.having:
            raise WrongLine("A list has no groups to keep. Use “where”, or “show … by”.")
        if not query.items:
            columns = self._catalogue.table(self._table).columns
            query = replace(query, items=tuple(Item(Name(column.name, self._table)) for column in columns))
        if query.ranking and not query.ranking.by:
            numbers = [item.expression for item in query.items if kind_of(item.expression, self._catalogue) == "number"]
            if len(numbers) != 1:
                raise WrongLine("Say what to rank by, as in: top 5 by amount.")
            query = replace(query, ranking=replace(query.ranking, by=numbers[0]))
        listed = [*(item.expression for item in query.items), *query.by]
        per = query.ranking.per if query.ranking else ()
        if query.distinct and not {*_ordered_by(query), *per} <= set(listed):
            raise WrongLine("A list of distinct values can be sorted or ranked only by what it lists.")
        return query

    def _as_a_figure(self, node: Expression, groups: tuple[Expression, ...]) -> Expression:
        """Beside groups, a column stands for its usual summary."""
        if isinstance(node, Summary) and node.within and node not in groups:
            problem = "A summary “within” others has a value in each row. Use it in a condition, a group or a list."
            raise WrongLine(problem, node.at)
        if node in groups or isinstance(node, Value | Summary | Window) or is_a_measure(node, self._catalogue):
            return node
        if isinstance(node, Call) and node.function == "only":
            return replace(node, arguments=(self._as_a_figure(node.arguments[0], groups), node.arguments[1]))
        column: ColumnMeaning | None = column_of(node, self._catalogue)
        if column and column.summary:
            return Summary(column.summary, node)
        holds_a_group = any(part in groups for part in walk(node))
        if isinstance(node, Call) and (is_a_figure(node, self._catalogue) or holds_a_group or not _reads_rows(node)):
            return with_children(node, lambda child: self._as_a_figure(child, groups))
        said = text_of(node, self._table)
        problem = f"{self._said(node)} has a value in each row. Group by it, or summarise it, as in max({said})."
        raise WrongLine(problem, getattr(node, "at", -1))


def _ordered_by(query: Query) -> list[Expression]:
    ranked_by = [query.ranking.by] if query.ranking and query.ranking.by else []
    return [*ranked_by, *(each.expression for each in query.sort)]


def _differs_by_row(node: Expression) -> bool:
    if isinstance(node, Summary):
        return bool(node.within)
    if isinstance(node, Name | Has) or function_of(node) == "formula":
        return True
    return any(map(_differs_by_row, children(node)))


def _reads_rows(node: Expression) -> bool:
    return any(isinstance(part, Name | Has) for part in walk(node))
