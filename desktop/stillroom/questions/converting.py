"""From a plan to its query. Each of these raises BadInput if the plan does not suit the tables."""

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Statement
from stillroom.project.migrations.plan_lines import line_of_plan, own_table
from stillroom.queries.parsing import parse
from stillroom.queries.resolving import resolve
from stillroom.questions.plans import Plan
from stillroom.questions.survey import Schema


def line_for(plan: Plan, schema: Schema) -> str:
    tables_joined(plan, schema)
    return line_of_plan(plan.model_dump(), schema.known, schema.first_month)


def statement_of(plan: Plan, schema: Schema, catalogue: Catalogue) -> Statement:
    return resolve(parse(line_for(plan, schema)), catalogue)


def tables_joined(plan: Plan, schema: Schema) -> list[str]:
    """Its own table, then those that it names and those on the way to them."""
    root = own_table(plan.model_dump())
    joins = schema.joins(root, [*plan.tables, *filter(None, [plan.absent])])
    return [root, *(table for table, _ in joins)]
