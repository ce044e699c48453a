"""Typed steps. A table is its source and a list of these. One that is added to `AnyStep` appears in the window."""

from typing import Annotated, get_args

from pydantic import Field

from stillroom.tables.steps.base import BaseStep
from stillroom.tables.steps.cells import Correct
from stillroom.tables.steps.columns import Blank, Compute, Drop, Fill, Rename, Replace, Retype, Split, Unify
from stillroom.tables.steps.rows import Deduplicate, Filter, FindDuplicates, Sample
from stillroom.tables.steps.scores import ScaleScore
from stillroom.tables.steps.shapes import Group, Pivot, Unpivot
from stillroom.tables.steps.two_tables import Append, Join, Reconcile

AnyStep = (
    (Rename | Retype | Compute | ScaleScore | Split | Drop | Fill | Replace | Blank | Unify | Correct)
    | (Filter | Deduplicate | Group | Pivot | Unpivot | Append | Join)
    | (FindDuplicates | Reconcile | Sample)
)
Step = Annotated[AnyStep, Field(discriminator="kind")]
STEP_TYPES: tuple[type[BaseStep], ...] = get_args(AnyStep)
