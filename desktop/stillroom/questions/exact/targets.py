"""What a request for a chart names: its numbers, labels, times and counts."""

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Expression, Rows, Summary
from stillroom.questions.exact.draft import Clause, Draft
from stillroom.questions.exact.groups import FEW_NUMBERS
from stillroom.questions.exact.knowing import column_in, is_a_date, is_a_quantity, role_of
from stillroom.questions.exact.meanings import Figure, Groups, Mention, Operation, Subject, Target

OF_SUMMARIES = ("bar", "line", "heatmap", "stacked")
DRAWING = (*OF_SUMMARIES, "chart", "point", "histogram", "box")


def targets_in(draft: Draft) -> list[Target]:
    """All that is named, alone or as groups, in the question's order."""
    found: list[Target] = []
    for clause in sorted(draft.all(Figure, Mention, Subject, Groups), key=lambda clause: clause.start):
        found += clause.value.targets if isinstance(clause.value, Groups) else [clause.value]
    return list(dict.fromkeys(found))


def keys_in(draft: Draft) -> list[Target]:
    return [target for clause in draft.all(Groups) for target in clause.value.targets]


def numbers_in(draft: Draft) -> list[Expression]:
    """A number that is grouped by is a group, unless the chart would lack a number without it."""
    numbers = [each.expression for each in targets_in(draft) if isinstance(each, Mention) and is_a_number(each, draft)]
    alone = [clause.value.expression for clause in draft.all(Mention) if clause.value.expression in numbers]
    is_enough = len(set(alone)) == (1 if draft.operations("box", "histogram") else 2)
    return list(dict.fromkeys(alone)) if is_enough else numbers


def counts_in(draft: Draft) -> list[Clause]:
    """The figures that count rows."""
    figures = draft.all(Figure)
    return [c for c in figures if isinstance(c.value.expression, Summary) and isinstance(c.value.expression.of, Rows)]


def imply(draft: Draft, operation: str) -> None:
    """Add an operation that no one word asks for."""
    draft.clauses.append(Clause(Operation(operation), 0, 1))


def is_a_number(target: Target, draft: Draft) -> bool:
    return isinstance(target, Mention) and is_a_quantity(target.expression, draft.catalogue)


def has_many_values(node: Expression, draft: Draft, few: int = FEW_NUMBERS) -> bool:
    column = column_in(node, draft.catalogue)
    return column is None or not column.distinct or column.distinct > few


def is_a_time(target: Target, draft: Draft) -> bool:
    if not isinstance(target, Mention):
        return False
    node = target.expression
    return is_a_date(node, draft.catalogue) or role_of(node, draft.catalogue) in ("year", "period")


def is_of_each_row(target: Target, draft: Draft) -> bool:
    """ "For each film", or its title: a point is one of them anyway."""
    if isinstance(target, Subject):
        return not target.noun.key
    return names_each_row(target.expression, draft.catalogue)


def names_each_row(node: Expression, catalogue: Catalogue) -> bool:
    column = column_in(node, catalogue)
    if column is None or column.role not in ("name", "identifier"):
        return False
    return (column.distinct or 0) > 0.9 * catalogue.table(getattr(node, "table", "")).rows
