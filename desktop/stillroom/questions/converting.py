"""From a plan to its query. Each of these raises BadInput if the plan does not suit the tables."""

from dataclasses import replace

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Call, Expression, Has, Name, Rows, Statement, Summary, walk, with_children
from stillroom.project.migrations.plan_lines import line_of_plan, own_table
from stillroom.queries.parsing import parse
from stillroom.queries.resolving import resolve
from stillroom.questions.non_responders import without_non_responders
from stillroom.questions.plans import Plan
from stillroom.questions.survey import Schema


def line_for(plan: Plan, schema: Schema) -> str:
    tables_joined(plan, schema)
    return line_of_plan(plan.model_dump(), schema.known, schema.first_month)


def statement_of(plan: Plan, schema: Schema, catalogue: Catalogue) -> Statement:
    statement = resolve(parse(line_for(plan, schema)), catalogue)
    return without_non_responders(with_children(statement, _as_a_share), catalogue)


def _as_a_share(node: Expression) -> Expression:
    """A plan divides a count by that of all rows. A share leaves out those for which its condition is unknown."""
    match node:
        case Call(function="/", arguments=(Summary(function="count", of=Rows() as rows, only=test) as part, whole)):
            is_of_its_rows = all(each.table == rows.table for each in walk(test) if isinstance(each, Name | Has))
            if test and is_of_its_rows and whole == Summary("count", rows) == replace(part, only=None):
                return Summary("share", test)
    return node


def tables_joined(plan: Plan, schema: Schema) -> list[str]:
    """Its own table, then those that it names and those on the way to them."""
    root = own_table(plan.model_dump())
    joins = schema.joins(root, [*plan.tables, *filter(None, [plan.absent])])
    return [root, *(table for table, _ in joins)]
