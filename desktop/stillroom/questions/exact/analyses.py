"""Statistical tests: which one a question's clauses ask for, and of which columns."""

from dataclasses import replace
from itertools import pairwise

from stillroom.core.query import (
    Expression,
    Item,
    Name,
    Query,
    Statement,
    Summary,
    Tested,
    TestMethod,
    call,
    query_of,
    with_query,
)
from stillroom.queries.formats import format_of
from stillroom.queries.kinds import kind_of
from stillroom.queries.scales import scale_of
from stillroom.questions.exact import filtering
from stillroom.questions.exact.cleaning import clean_as_asked
from stillroom.questions.exact.draft import Clause, Draft
from stillroom.questions.exact.knowing import column_in, is_a_number, is_a_quantity, role_of
from stillroom.questions.exact.meanings import (
    THE_ROWS,
    Figure,
    Groups,
    Mention,
    Operation,
    Subject,
    Unreadable,
)
from stillroom.questions.exact.parts import Parts

OF_GROUPS: tuple[TestMethod, ...] = ("t_test", "anova", "ranks")
LINKED = ("relationship", "association", "effect")
DESCRIBED = ("avg", "median", "deviation", "min", "max")
JOINING = {"and", ",", "&", "with", "vs", "versus", "against", "to", "on", "affect", "affects", "of", "from"}
MOST_GROUPS = 60
MOST_FOR_SHAPIRO = 5000


def tested(draft: Draft) -> Tested | Query | None:
    """None where no test is asked for. Raises Unreadable."""
    clean_as_asked(draft)
    _settle_the_summaries(draft)
    if draft.takes("skewed"):
        return _shape(draft)
    asks_a_test = draft.operations(
        *OF_GROUPS, "chi_square", "normality", "outliers", "regression", "logistic", "significant", "describe",
        "quartiles", "iqr", "correlation", "spearman",
    )  # fmt: skip
    asks_whether = draft.asks_yes_or_no and draft.operations(*LINKED, "differ")
    if not (asks_a_test or asks_whether or draft.operations("association")) or draft.operations("point"):
        return None
    if _is_a_chart_of_a_link(draft):
        return None
    draft.choose_table()
    if not draft.can_reach(draft.tables_named()):
        raise Unreadable
    draft.takes("between")
    if draft.operations("outliers"):
        return _outliers(draft)
    if draft.operations("describe", "quartiles", "iqr"):
        return _summary(draft)
    draft.takes("significant")
    if draft.operations("regression", "logistic"):
        return _regression(draft)
    level = draft.takes("threshold")
    return replace(_with_a_verdict(draft), threshold=level.size if level else None)


def _is_a_chart_of_a_link(draft: Draft) -> bool:
    """ "Plot the correlation of price and weight" asks to see the points."""
    is_of_a_pair = len({clause.value for clause in draft.all(Mention)}) == 2
    return is_of_a_pair and bool(draft.operations("chart") and draft.operations("correlation", "relationship"))


def _settle_the_summaries(draft: Draft) -> None:
    """Where the summaries that are wanted are named, there is no need of them all. A range shares their column."""
    figures = [clause.value.expression for clause in draft.all(Figure)]
    are_named = any(getattr(each, "function", "") in DESCRIBED for each in figures) or draft.operations("summary")
    is_of_a_number = not draft.all(Groups) and not any(clause.value.counted for clause in draft.all(Figure))
    if are_named and is_of_a_number and draft.operations("histogram") and not draft.operations("normality"):
        draft.operations("histogram")[0].value = Operation("describe")  # A summary is drawn as a histogram.
    elif (figures or draft.operations("summary")) and not draft.operations("quartiles", "iqr"):
        draft.takes("describe")
    columns = {figure.of for figure in figures if isinstance(figure, Summary) and figure.function in DESCRIBED}
    columns |= {clause.value.expression for clause in draft.all(Mention)}
    for clause in draft.operations("range"):
        if len(columns) != 1:
            raise Unreadable
        (column,) = columns
        clause.value = Figure(call("-", Summary("max", column), Summary("min", column)))


def _shape(draft: Draft) -> Query:
    """ "Is price skewed? Give its skewness." The figure is the answer."""
    functions = [clause.value.unit for clause in draft.operations("summary")]
    functions += [getattr(clause.value.expression, "function", "") for clause in draft.all(Figure)]
    if not functions or not all(function.endswith(("skewness", "kurtosis")) for function in functions):
        raise Unreadable
    draft.choose_table()
    draft.takes("distribution")
    _take_summaries(draft, tuple(functions))
    query = _of_numbers(draft)
    figures = [Summary(function, item.expression) for item in query.items for function in dict.fromkeys(functions)]
    return replace(query, kind="show", items=tuple(map(Item, figures)))


def _with_a_verdict(draft: Draft) -> Tested:
    if draft.operations("normality"):
        return _normality(draft)
    if draft.operations("correlation", "spearman", "chi_square", *LINKED) and not draft.operations(*OF_GROUPS):
        return _link(draft)
    return _difference(draft)


def _outliers(draft: Draft) -> Tested:
    """The reply counts them and gives their limits. It does not say which rows they are."""
    draft.takes("outliers")
    draft.takes("distribution")
    by_z, by_quartiles = draft.takes("z_scores"), draft.takes("iqr")
    if (by_z and by_quartiles) or draft.operations("listing", "who") or draft.says("which"):
        raise Unreadable
    draft.take(*(clause for clause in draft.all(Figure) if clause.value.counted == THE_ROWS))
    threshold = draft.takes("threshold")
    return Tested("z_scores" if by_z else "outliers", _of_numbers(draft), threshold.size if threshold else None)


def _normality(draft: Draft) -> Tested:
    draft.takes("normality", "distribution", "histogram")
    if "shapiro" in draft.question.text.lower() and draft.catalogue.table(draft.table).rows > MOST_FOR_SHAPIRO:
        raise Unreadable  # Another test would be run.
    _take_summaries(draft, ("skewness", "kurtosis"))
    return Tested("normality", _of_numbers(draft))


def _summary(draft: Draft) -> Tested:
    draft.takes("describe", "quartiles", "iqr", "distribution")
    _take_summaries(draft, DESCRIBED)
    return Tested("summary", _of_numbers(draft))


def _take_summaries(draft: Draft, given: tuple[str, ...]) -> None:
    """Those that the test gives, or is a test of. Each leaves its column behind."""
    draft.take(*(clause for clause in draft.operations("summary") if clause.value.unit in given))
    for clause in draft.all(Figure):
        figure = clause.value.expression
        if isinstance(figure, Summary) and figure.of and figure in (Summary(each, figure.of) for each in given):
            clause.value = Mention(figure.of)


def _of_numbers(draft: Draft) -> Query:
    """For a test of each column by itself."""
    numbers = [clause for clause in _mentions(draft) if is_a_quantity(clause.value.expression, draft.catalogue)]
    if not numbers:
        raise Unreadable
    return _listing(draft, _joined(draft, numbers), _take_groups(draft))


def _link(draft: Draft) -> Tested:
    """A correlation of numbers, a chi-square test of labels, or a number's difference between a label's groups."""
    catalogue = draft.catalogue
    named = draft.takes("chi_square") or draft.takes("spearman") or draft.takes("correlation")
    if named and named.name == "spearman" and draft.says("pearson"):
        raise Unreadable
    draft.takes("correlation", "versus", *LINKED)
    columns = _joined(draft, _mentions(draft))
    groups = _take_groups(draft)
    if len(columns) == 1 and len(groups) == 1 and named and named.name == "chi_square":
        columns, groups = columns + groups, []
    numbers = [node for node in columns if is_a_quantity(node, catalogue)]
    labels = [node for node in columns if node not in numbers and _makes_groups(node, draft)]
    can_be_numbers = all(is_a_number(node, catalogue) or role_of(node, catalogue) == "flag" for node in columns)
    if len(columns) < 2 or (len(columns) > 2 and not named):
        raise Unreadable
    if named and named.name == "chi_square":
        if len(columns) != 2 or not all(_makes_groups(node, draft) for node in columns):
            raise Unreadable
        return Tested("chi_square", _listing(draft, columns, groups))
    if len(numbers) == len(columns) or (named and can_be_numbers):
        method: TestMethod = "spearman" if named and named.name == "spearman" else "correlation"
        return Tested(method, _listing(draft, columns, groups))
    if named or groups:
        raise Unreadable
    if len(labels) == 2:
        return Tested("chi_square", _listing(draft, labels, []))
    if not labels or not numbers:
        raise Unreadable
    return Tested("compare", _listing(draft, numbers, labels))


def _difference(draft: Draft) -> Tested:
    """Of a number between groups. For a yes or no, that is a chi-square test."""
    catalogue = draft.catalogue
    methods = [method for method in OF_GROUPS if draft.takes(method)]
    is_asked = draft.takes("difference", "differ", "versus", "distinct", *LINKED) or draft.says("significantly")
    if len(methods) > 1 or not (methods or is_asked or draft.says("different")):
        raise Unreadable
    _take_summaries(draft, ("avg", "median") if methods == ["ranks"] else ("avg", "share"))
    draft.take(*draft.operations("distribution") if methods == ["ranks"] else ())
    groups = _take_groups(draft)
    mentions = _mentions(draft)
    values = [clause for clause in mentions if is_a_quantity(clause.value.expression, catalogue)] or mentions[:1]
    labels = [clause for clause in mentions if clause not in values]
    draft.take(*labels)
    groups += [clause.value.expression for clause in labels if clause.value.expression not in groups]
    query = _listing(draft, _joined(draft, values), groups)
    if len(query.by) != 1 or not values or not _makes_groups(query.by[0], draft):
        raise Unreadable
    first = query.items[0].expression
    if is_a_quantity(first, catalogue) or scale_of(first, catalogue):
        return Tested(methods[0] if methods else "compare", query)
    if methods or role_of(first, catalogue) != "flag":
        raise Unreadable
    return Tested("chi_square", replace(query, items=(Item(first), Item(query.by[0])), by=()))


def _regression(draft: Draft) -> Tested:
    """The outcome is called so, is the first of "Y on X", or is the last of "the effect of X on Y"."""
    is_logistic = bool(draft.takes("logistic"))
    draft.takes("regression", "predictor", "versus", "relationship")
    is_an_effect = bool(draft.takes("effect"))
    mentions = _mentions(draft)
    draft.take(*mentions)
    inputs = list(dict.fromkeys(clause.value.expression for clause in mentions))
    gaps = [set(draft.question.words(first.end, second.start)) for first, second in pairwise(mentions)]
    if named := draft.takes("outcome"):
        outcome = named.operand
    elif gaps and is_an_effect and "on" in gaps[-1]:
        outcome = inputs.pop()
    elif gaps and not is_an_effect and gaps[0] & {"on", "against", "vs", "versus"}:
        outcome = inputs.pop(0)
    else:
        raise Unreadable
    if outcome is None or not inputs or outcome in inputs:
        raise Unreadable
    roles = [role_of(node, draft.catalogue) for node in (outcome, *inputs)]
    is_linear = draft.says("linear", "ols", "squares")
    is_of_a_flag = roles[0] == "flag"
    numbers = {"amount", "level", "flag", "year"}
    are_suited = roles[0] in numbers and set(roles) <= {*numbers, "category"}
    if not are_suited or (is_linear if is_of_a_flag else is_logistic):
        raise Unreadable
    query = _listing(draft, inputs, [])
    if query.by:
        raise Unreadable
    return Tested("regression", replace(query, by=(outcome,)))


def _mentions(draft: Draft) -> list[Clause]:
    return sorted(draft.all(Mention), key=lambda clause: clause.start)


def _joined(draft: Draft, mentions: list[Clause]) -> list[Expression]:
    """Their columns. One that is named apart from the rest is there for some other reason."""
    columns = [clause.value.expression for clause in mentions[:1]]
    for first, second in pairwise(mentions):
        if second.value.expression in columns:
            continue
        between = draft.question.words(first.end, second.start)
        is_a_verb = len(mentions) == 2 and bool({"depend", "influence", "impact", "predict", "predicts"} & set(between))
        if (JOINING.isdisjoint(between) and not is_a_verb) or {"for", "among", "across"} & set(between):
            raise Unreadable
        if len(columns) > 1 and {"and", ",", "&"}.isdisjoint(between):
            raise Unreadable
        columns.append(second.value.expression)
    draft.take(*mentions)
    return columns


def _makes_groups(node: Expression, draft: Draft) -> bool:
    column = column_in(node, draft.catalogue)
    if column is None:
        return role_of(node, draft.catalogue) == "period"
    return column.role != "date" and (column.distinct or MOST_GROUPS + 1) <= MOST_GROUPS


def _take_groups(draft: Draft) -> list[Expression]:
    """Not "monthly" or "per day", which would make it a test of totals."""
    keys: list[Expression] = []
    for clause in draft.all(Groups):
        for target in clause.value.targets:
            if not isinstance(target, Mention) or not _makes_groups(target.expression, draft):
                raise Unreadable
            if role_of(target.expression, draft.catalogue) == "period" and clause.value.word in ("every", "per"):
                raise Unreadable
            keys.append(target.expression)
        draft.take(clause)
    return list(dict.fromkeys(keys))


def _listing(draft: Draft, columns: list[Expression], groups: list[Expression]) -> Query:
    """Of the rows themselves, so not of things that each have several. Values that are set side by side are groups."""
    subjects = draft.all(Subject)
    if any(clause.value.noun.key for clause in subjects):
        raise Unreadable
    draft.take(*subjects)
    found = Parts(figures=list(columns), keys=list(groups), subjects=subjects)
    where = filtering.plain_where(draft, found)
    if len(found.keys) > 1 or set(found.keys) & set(columns):
        raise Unreadable
    return Query("list", tuple(map(Item, columns)), draft.table, tuple(found.keys), where)


def rounded(draft: Draft, statement: Statement) -> Statement:
    """With its figures to as many decimals as a remark asks for. A share has them as a percentage."""
    asked = [span.value for span in draft.question.spans if span.kind == "DECIMALS"]
    query = query_of(statement)
    if not asked:
        return statement
    if isinstance(statement, Tested):
        return replace(statement, decimals=max(asked))

    def to_decimals(node: Expression) -> Expression:
        is_whole = isinstance(node, Summary) and node.function in ("count", "distinct")
        column = column_in(node, draft.catalogue) if isinstance(node, Name) else None
        if is_whole or kind_of(node, draft.catalogue) != "number" or (column and column.type != "number"):
            return node
        is_a_share = format_of(node, draft.catalogue).style == "fraction"
        return call("round", node, max(asked) + (2 if is_a_share else 0))

    items = tuple(replace(item, expression=to_decimals(item.expression)) for item in query.items)
    return with_query(statement, replace(query, items=items))
