"""What cells import. Everything here takes values, never a project.

Stored models name the classes of `features`, `learners` and `model` by their import paths, which are therefore part
of the file format.
"""

from importlib import import_module
from typing import Any

# Each is loaded on first use, so that a statistical test does not wait for scikit-learn.
_MODULES = {
    "columns": "describe_columns load_table",
    "evaluation": "evaluate",
    "explaining": "direction_charts importance worst_groups",
    "explore": "column_strength effect_chart find_interactions ranking_chart similar_columns target_chart",
    "features": "Features rows_where",
    "leaks": "find_leaks",
    "model": "fit_side_by_side from_recipe",
    "search": "search_models",
    "selection": "screen_formulas try_features",
    "shareable": "fit_shareable",
    "storage": "load save",
    "task": "Task as_labels hold_out",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
