"""Charts and statistical tests that are made from the rows themselves."""

from dataclasses import replace

from stillroom.core.query import Drawn, Item, Query, Statement, Tested
from stillroom.questions.exact import filtering, parts
from stillroom.questions.exact.draft import Draft
from stillroom.questions.exact.knowing import is_a_quantity, role_of
from stillroom.questions.exact.meanings import GroupCondition, Rank, Unreadable
from stillroom.questions.exact.parts import Parts


def of_rows(draft: Draft, found: Parts) -> Statement | None:
    """A chart or a test that is made from the rows themselves."""
    catalogue = draft.catalogue
    numbers = [clause for clause in found.mentions if is_a_quantity(clause.value.expression, catalogue)]
    columns = [clause.value.expression for clause in numbers]
    if found.figures or draft.all(Rank, GroupCondition):
        return None
    are_levels = all(role_of(each, catalogue) == "level" for each in columns)
    is_against = (
        len(columns) == 2
        and draft.operations("versus")
        and (draft.operations("chart") or (are_levels and not found.keys))
    )
    if len(columns) == 2 and (test := draft.takes("correlation", "spearman")):
        draft.takes("relationship", "versus")
        is_drawn = draft.takes("point")
        query = _listing(draft, found, numbers)
        return Drawn("point", query, panels=found.has_panels) if is_drawn else Tested(test.name, query)  # type: ignore[arg-type]
    if draft.operations("point") or (len(columns) == 2 and (draft.operations("relationship") or is_against)):
        columns += [key for key in found.keys if is_a_quantity(key, catalogue)]
        if len(columns) != 2 or draft.operations("bar", "line"):
            raise Unreadable
        is_y_first = bool(draft.takes("versus")) or len(numbers) == 1
        draft.takes("point", "relationship", "distribution")
        found.keys = [key for key in found.keys if key not in columns]
        query = _listing(draft, found, numbers)
        return Drawn(
            "point",
            replace(query, items=tuple(map(Item, columns[::-1] if is_y_first else columns))),
            panels=found.has_panels,
        )
    if len(columns) == 1 and len(found.mentions) == 1 and not found.has_bands and not draft.operations("share"):
        is_spread = draft.says("distribution", "distributed") and not draft.operations("bar", "line")
        if draft.operations("histogram", "box") or is_spread:
            mark = "box" if draft.takes("box") else "histogram"
            draft.takes("histogram", "distribution")
            return Drawn(mark, _listing(draft, found, numbers), panels=found.has_panels)  # type: ignore[arg-type]
    return None


def _listing(draft: Draft, found: Parts, numbers: list[parts.Clause]) -> Query:
    others = [clause for clause in found.mentions if clause not in numbers]
    keys = [*found.keys, *(clause.value.expression for clause in others)]
    found.mentions = []
    filtering.take_the_context(draft, found)
    items = tuple(Item(clause.value.expression) for clause in numbers)
    return Query("list", items, draft.table, tuple(keys), filtering.plain_where(draft, found))
