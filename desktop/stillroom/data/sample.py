"""The sample project: made-up customers of a subscription business."""

from stillroom.core.paths import bundled

SAMPLE_TABLE = bundled("resources", "samples", "customers.csv")
SAMPLE_TARGET = "churned"
