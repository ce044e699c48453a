"""Row-wise DuckDB SQL: the one language of filters, computed columns and model features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.tokens import TokenType

from stillroom.core.errors import BadInput
from stillroom.core.wording import find_name, quoted
from stillroom.tables.clock_formulas import with_clocks
from stillroom.tables.records import CLOCKED, ColumnType

MOST_CHARACTERS = 20_000
# Each depends on its own row alone, and gives the same result every time. The manual lists them.
FUNCTIONS = frozenset(
    """abs acos asin atan atan2 ceil cos exp floor greatest least ln log log10 log2 pi pow power radians round sign sin
    sqrt tan trunc cast try_cast coalesce if nullif concat concat_ws contains ends_with left length levenshtein lower
    ltrim regexp_extract regexp_full_match regexp_matches regexp_replace replace right rtrim split_part starts_with
    strip_accents strpos substring trim upper date_diff date_part date_trunc day dayname dayofweek dayofyear epoch
    extract hour isodow last_day make_date minute month monthname quarter strftime strptime to_timestamp try_strptime
    week weekofyear year decimal""".split()  # noqa: SIM905
)
NOT_ROW_WISE = (
    *(exp.Query, exp.Table, exp.AggFunc, exp.Window, exp.Star, exp.Lambda, exp.Placeholder, exp.Parameter, exp.Dot),
    *(exp.Alias, exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp, exp.PositionalColumn),
)
ORDERINGS = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.Greatest, exp.Least)
BEFORE_A_BRACKET = {"and", "or", "not", "in", "when", "then", "else", "case", "between", "like", "ilike", "from", "is"}


@dataclass(frozen=True)
class Expression:
    sql: str
    columns: frozenset[str]
    is_test: bool
    """It compares, or joins comparisons."""
    ordered: frozenset[str]
    """The columns that it tests, as they are, for being more or less than something."""


def check_expression(text: str, columns: Sequence[str], types: Mapping[str, ColumnType] | None = None) -> Expression:
    """SQL written afresh from the parsed text, so nothing unparsed can ride along. Raises BadInput.

    With the columns' `types`, durations and times of day may be written as they are shown.
    """
    if len(text) > MOST_CHARACTERS:
        raise BadInput(f"A formula may have up to {MOST_CHARACTERS:,} characters.")
    try:
        trees = sqlglot.parse(text, read="duckdb")
        tree = trees[0] if len(trees) == 1 else None
        if not isinstance(tree, exp.Condition | exp.Interval) or tree.find(*NOT_ROW_WISE):
            raise BadInput("A formula works on one row at a time, such as price * quantity. For totals, use Group.")
        used = set()
        for column in tree.find_all(exp.Column):
            name = find_name(".".join(part.name for part in column.parts), columns, "column")
            column.args.clear()
            column.set("this", exp.to_identifier(name, quoted=True))
            used.add(name)
        sql = tree.sql(dialect="duckdb", comments=False)
    except (SqlglotError, RecursionError) as error:
        raise BadInput(
            f"The formula {quoted(text)} is incomplete or misspelled. "
            "Put text in 'single quotes', and column names with spaces in \"double quotes\"."
        ) from error
    for token, following in pairwise(sqlglot.tokenize(sql, read="duckdb")):
        word = token.text.lower()
        is_call = following.token_type == TokenType.L_PAREN and any(map(str.isalpha, word))
        if is_call and word not in FUNCTIONS | BEFORE_A_BRACKET:
            raise BadInput(f"Formulas have no function {quoted(word)}. The manual lists those that they have.")
    ordered = {column.name for column in tree.find_all(exp.Column) if isinstance(column.parent, ORDERINGS)}
    is_test = isinstance(tree.unnest(), exp.Predicate | exp.Connector | exp.Not)
    if types and any(types[name] in CLOCKED for name in used):
        sql = with_clocks(tree, types).sql(dialect="duckdb", comments=False)
    return Expression(f"({sql})", frozenset(used), is_test, frozenset(ordered))
