"""What cells import. Everything here takes values, never a project.

Stored models name the classes of `features`, `learners` and `model` by their import paths, which are therefore part
of the file format.
"""

from stillroom.analysis.columns import describe_columns, load_table
from stillroom.analysis.evaluate import evaluate, importance
from stillroom.analysis.explore import (
    column_strength,
    effect_chart,
    find_interactions,
    ranking_chart,
    similar_columns,
    target_chart,
)
from stillroom.analysis.features import Features, rows_where
from stillroom.analysis.leaks import find_leaks
from stillroom.analysis.model import fit_side_by_side
from stillroom.analysis.search import search_models
from stillroom.analysis.selection import screen_formulas, try_features
from stillroom.analysis.storage import load, save
from stillroom.analysis.task import Task, as_labels, hold_out

__all__ = [
    "Features",
    "Task",
    "as_labels",
    "column_strength",
    "describe_columns",
    "effect_chart",
    "evaluate",
    "find_interactions",
    "find_leaks",
    "fit_side_by_side",
    "hold_out",
    "importance",
    "load",
    "load_table",
    "ranking_chart",
    "rows_where",
    "save",
    "screen_formulas",
    "search_models",
    "similar_columns",
    "target_chart",
    "try_features",
]
