"""What a language model's code has to pass before it runs. Confinement guards the computer; these guard the answer."""

import ast
import re
from collections.abc import Collection
from dataclasses import dataclass

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import traverse_scope

from stillroom.core.errors import BadInput
from stillroom.core.wording import find_name, listed

MADE_UP = "That makes up data. Use the project's own tables."
CHANCE = {"random", "uuid", "gen_random_uuid", "uuidv4"}
HONEST_CHANCE = {"seed", "default_rng", "RandomState", "permutation", "shuffle", "choice", "sample"}
DRAWS = {"rand", "randn", "randint", "normal", "uniform", "integers", "poisson", "binomial", "gauss", "rvs"}
OTHER_DATA = re.compile(
    r"make_(classification|regression|blobs|moons)|load_(iris|wine|digits|diabetes|dataset)|fetch_\w+|StringIO"
)


@dataclass
class Select:
    sql: str
    tables: list[str]
    conditions: str


def check_select(text: str, tables: list[str]) -> Select:
    """One SELECT over the project's tables, written afresh from its tree."""
    try:
        trees = [tree for tree in sqlglot.parse(text, read="duckdb") if tree and not isinstance(tree, exp.Semicolon)]
        if len(trees) != 1 or not isinstance(tree := trees[0], exp.Query) or tree.find(exp.DML, exp.DDL, exp.Into):
            raise BadInput("Send exactly one SELECT.")
        used = []
        for scope in traverse_scope(tree):
            for table in scope.tables:
                if not isinstance(table.this, exp.Identifier):
                    raise BadInput(f"Read only these tables: {listed(tables, 20)}.")
                if table.name.casefold() not in map(str.casefold, scope.cte_sources):
                    used.append(find_name(".".join(part.name for part in table.parts), tables, "table"))
                    table.set("db", None)
                    table.set("this", exp.to_identifier(used[-1], quoted=True))
        functions = {getattr(f, "name", "").lower() for f in tree.find_all(exp.Anonymous)}
        if not used or tree.find(exp.Values, exp.Rand, exp.Uuid) or functions & CHANCE or _states_a_number(tree):
            raise BadInput(MADE_UP)
        conditions = " ".join(part.sql("duckdb") for part in tree.find_all(exp.Where, exp.Having, exp.Limit))
        return Select(tree.sql("duckdb", pretty=True, comments=False), list(dict.fromkeys(used)), conditions)
    except (SqlglotError, RecursionError) as error:
        reason = re.sub(r"\x1b\[\d+m", "", str(error)).split("\n")[0]
        raise BadInput(f"That is not valid SQL: {reason}") from error


def _states_a_number(tree: exp.Query) -> bool:
    """A column with digits that depends on no row would pass an invented figure off as a result."""
    return any(
        not value.find(exp.Column, exp.Star, exp.Count, exp.Query, exp.Window)
        and any(
            re.search(r"\d", str(literal.this)) and literal.this not in ("0", "1")
            for literal in value.find_all(exp.Literal)
        )
        for select in tree.find_all(exp.Select)
        for value in select.expressions
    )


def check_python(code: str, variables: Collection[str]) -> None:
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError) as error:
        raise BadInput(f"That is not valid Python: {error}") from error
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        *owners, name = ast.unparse(call.func).split(".")
        draws = name in DRAWS or ("random" in owners and name not in HONEST_CHANCE)
        given = [*call.args[:1], *(word.value for word in call.keywords if word.arg == "data")]
        spelled_out = name in ("DataFrame", "Series", "from_dict", "from_records") and any(
            _is_spelled_out(value, nodes) for value in given
        )
        if owners in (["pd"], ["pandas"]) and name.startswith("read_") and "StringIO" not in ast.unparse(call):
            raise BadInput("There are no files to read. Start from tables['name'].")
        if draws or spelled_out or OTHER_DATA.fullmatch(name):
            raise BadInput(MADE_UP)
    if not any(isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load) and n.id in variables for n in nodes):
        raise BadInput("That reads none of the project's data. Start from tables['name'] or a variable in the ledger.")


def showing_its_result(code: str) -> str:
    """Code that ends by naming its result would show nothing."""
    match ast.parse(code).body[-1:]:
        case [ast.Assign(targets=[ast.Name(id=name)])]:
            return f"{code.rstrip()}\n{name}"
    return code


def _is_spelled_out(value: ast.expr, nodes: list[ast.AST]) -> bool:
    """Numbers written out in the code, here or in the variable that is named here."""
    if isinstance(value, ast.Name):
        made = [n.value for n in nodes if isinstance(n, ast.Assign) and value.id in map(ast.unparse, n.targets)]
        return any(_is_spelled_out(each, []) for each in made)
    parts = list(ast.walk(value))
    has_numbers = any(isinstance(part, ast.Constant) and isinstance(part.value, int | float) for part in parts)
    return has_numbers and not any(isinstance(part, ast.Name) for part in parts)
