"""Values to files and back, without pickle."""

import zipfile
from pathlib import Path
from typing import Any

import pandas as pd

# Fixed: a file never gets to say what else may be built.
TRUSTED = [
    "numpy.dtype",
    "sklearn.tree._tree.Tree",
    "stillroom.analysis.encoders.CategoryMeans",
    "stillroom.analysis.encoders.MeaningScores",
    "stillroom.analysis.encoders.NeighbourMeans",
    "stillroom.analysis.encoders.TextScores",
    "stillroom.analysis.evaluation.Evaluation",
    "stillroom.analysis.features.Features",
    "stillroom.analysis.learners.Inputs",
    "stillroom.analysis.learners.Learner",
    "stillroom.analysis.model.Blend",
    "stillroom.analysis.search.Search",
    "stillroom.analysis.similarity.Similarity",
    "stillroom.analysis.task.Task",
    "stillroom.analysis.validation.Trial",
]


def save(value: Any, path: str | Path) -> None:
    """A frame as Parquet, and anything else with skops."""
    if isinstance(value, pd.DataFrame):
        value.to_parquet(path)
    else:
        import skops.io

        skops.io.dump(value, path, compression=zipfile.ZIP_DEFLATED, compresslevel=1)


def load(path: str | Path) -> Any:
    with Path(path).open("rb") as file:
        if file.read(4) == b"PAR1":
            return pd.read_parquet(path)
    import skops.io

    return skops.io.load(path, trusted=TRUSTED)
