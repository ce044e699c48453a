"""Which of the vocabulary's operators a query carries out."""

from stillroom.core.query import Call, Drawn, Tested
from stillroom.queries.functions import AGAINST_LAST_YEAR, CYCLES, PERIODS
from stillroom.questions.check.contents import Contents, Test

ALWAYS = {"which", "who", "listing", "and", "rows", "from", "again", "also", "how_much", "how_long", "everyone"}
"""These ask for nothing that a query could leave out."""
BY_FUNCTION = {
    "count": "count distinct",
    "distinct": "count distinct",
    "percentile": "percentile",
    "or": "or",
    "in": "or",
    "missing": "missing",
    "present": "missing not",
    "between": "between to",
    "contains": "contains",
    "includes": "contains",
    "starts": "starts contains since",
    "ends": "ends contains",
    "share": "share rate of_total ratio",
    "percent_of_total": "share of_total distribution",
    "/": "share rate of_total ratio divided per weighted",
    "*": "times weighted",
    "-": "minus difference range change versus between",
    "+": "plus",
    "days": "difference between",
    "running": "running",
    "year_to_date": "running",
    "moving": "moving rolling",
    "change": "change difference growth mom qoq wow yoy",
    "growth": "change growth mom qoq wow yoy",
    **dict.fromkeys(AGAINST_LAST_YEAR, "yoy change growth versus"),
    "length": "length",
    "bands": "bands",
    "bins": "bands",
    "mode": "commonest",
    "correlation": "correlation relationship between",
    **dict.fromkeys((*PERIODS, *CYCLES), "over_time when"),
}
BY_SIGN = {
    ">": "greater more than after age positive gain repeat multiple",
    "<": "smaller less than before age negative loss",
    ">=": "at_least or_more since age repeat multiple",
    "<=": "at_most or_less until as_of age",
    "=": "equals age once",
    "between": "age",
}
OPPOSITES = {">": "<=", "<": ">=", ">=": "<", "<=": ">", "=": "!=", "!=": "!="}
BY_END = {
    "highest": "highest best latest descending",
    "lowest": "lowest worst first ascending alphabetical",
}
BY_END_OF_A_COUNT = {"highest": "commonest busiest", "lowest": "rarest quietest"}
OF_GROUPS = "by each per colour panel distribution further versus"
BY_MARK = {"histogram": "count bands", "point": "correlation", "line": "over_time", "area": "line over_time"}
OF_ANY_TEST = "between versus distribution by"
BY_METHOD = {
    "summary": "describe",
    "correlation": "correlation relationship association significant",
    "spearman": "spearman correlation relationship association significant",
    "compare": "difference differ significant effect",
    "t_test": "t_test difference differ significant",
    "anova": "anova difference differ significant effect",
    "ranks": "ranks difference differ significant",
    "chi_square": "chi_square relationship association significant",
    "normality": "normality",
    "outliers": "outliers iqr count",
    "z_scores": "outliers z_scores count",
    "regression": "regression predicting effect relationship",
}


def carried_out(contents: Contents) -> set[str]:
    """As the tags of their spans."""
    query, statement = contents.query, contents.statement
    listings = [BY_FUNCTION.get(function, "") for function in contents.functions]
    listings += [_of_a_test(test) for test in contents.tests]
    listings += [BY_END[end] for end in contents.ends]
    if contents.functions & {"count", "distinct", "sum"}:
        listings += [BY_END_OF_A_COUNT[end] for end in contents.ends]
    if {">=", "<="} <= contents.functions or {">", "<"} <= contents.functions:
        listings.append("between to")
    if "not" in contents.functions or _says_none(contents):
        listings.append("not")
    if query.sort or query.ranking:
        listings.append("sort by alphabetical")
    if query.ranking or query.distinct:
        listings.append("distinct")
    if query.limit:
        listings.append("first")
    if contents.groups:
        listings.append(f"{OF_GROUPS} distinct")
    if query.kind != "show":
        listings.append("each")
    if any(contents.is_a_time(name) for name in contents.names):
        listings.append("when")
    if isinstance(statement, Drawn):
        listings.append(f"chart {statement.mark} {OF_GROUPS} between relationship stacked")
        listings.append(BY_MARK.get(statement.mark, ""))
    elif isinstance(statement, Tested):
        listings += [OF_ANY_TEST, BY_METHOD[statement.method]]
    elif query.by:
        listings.append("chart relationship between")
    tags = ALWAYS | set(" ".join(listings).split())
    if query.ranking and not query.ranking.per:
        tags.discard("each")  # One ranking of all groups is not a ranking in each.
    return tags


def _of_a_test(test: Test) -> str:
    if not test.is_negated:
        return BY_SIGN.get(test.sign, "")
    return f"not unequal {BY_SIGN.get(OPPOSITES.get(test.sign, ''), '')}"


def _says_none(contents: Contents) -> bool:
    """A test for a blank or for nought is how a query says "no"."""
    is_nought = any(test.sign in ("=", "<=") and test.values in ((0,), (False,)) for test in contents.tests)
    return is_nought or any(isinstance(node, Call) and node.function == "missing" for node in contents.nodes)
