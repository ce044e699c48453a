"""The forms of the Describe family."""

from stillroom.core.statistics import Form, Setting, Slot

MOST_VARIABLES = 50
CATEGORIES = Slot("columns", "Variables", "categories", most=MOST_VARIABLES)
NUMBERS = Slot("columns", "Variables", "numbers", most=MOST_VARIABLES)
GROUPS = Slot("by", "Groups", "categories", fewest=0)
CHARTS = Setting("charts", "Charts", "tick", True)

FORMS = [
    Form(
        "frequencies",
        "Frequencies",
        "Describe",
        "How many rows have each value, and what percent they are.",
        "describing.frequencies:frequencies",
        (CATEGORIES,),
        (Setting("order", "Order", "choice", "values", {"values": "By value", "counts": "Most common first"}), CHARTS),
        takes_weights=True,
    ),
    Form(
        "descriptives",
        "Descriptives",
        "Describe",
        "The mean, spread and shape of numbers, in all or for each group.",
        "describing.descriptives:descriptives",
        (NUMBERS, Slot("by", "Groups", "categories", fewest=0, most=3)),
        (
            Setting("quartiles", "Quartiles", "choice", "usual", {"usual": "As in R and Excel", "spss": "As in SPSS"}),
            CHARTS,
        ),
        takes_weights=True,
    ),
    Form(
        "crosstab",
        "Cross-tab",
        "Describe",
        "Counts and percents of one category against another, and whether the two are linked.",
        "describing.crosstab:crosstab",
        (Slot("columns", "Rows, then columns", "categories", 2, 2), Slot("by", "Layer", "categories", fewest=0)),
        (
            Setting("row_percent", "Percent of the row", "tick", True),
            Setting("column_percent", "Percent of the column", "tick", True),
            Setting("total_percent", "Percent of the total", "tick", True),
            Setting("expected", "Expected counts", "tick", True),
            Setting("residuals", "Adjusted residuals", "tick", False),
            CHARTS,
        ),
        takes_weights=True,
    ),
    Form(
        "normality",
        "Normality",
        "Describe",
        "Whether numbers could have come from a normal distribution.",
        "describing.normality:normality",
        (NUMBERS, GROUPS),
        (Setting("level", "Significance level", "number", 0.05, bounds=(0.0001, 0.5)), CHARTS),
    ),
    Form(
        "outliers",
        "Outliers",
        "Describe",
        "How many values lie far from the rest.",
        "describing.outliers:outliers",
        (NUMBERS, GROUPS),
        (
            Setting(
                "rule",
                "Measured in",
                "choice",
                "quartiles",
                {"quartiles": "Interquartile ranges beyond a quartile", "z": "Standard deviations from the mean"},
            ),
            Setting("reach", "How many (0: the usual 1.5 or 3)", "number", 0.0, bounds=(0, 100)),
            CHARTS,
        ),
    ),
]
