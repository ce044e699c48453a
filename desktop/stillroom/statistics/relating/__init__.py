"""The Relate family: correlations and regressions."""
