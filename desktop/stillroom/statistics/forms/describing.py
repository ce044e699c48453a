"""The forms of the Describe family."""

from stillroom.core.statistics import Form, Setting, Slot
from stillroom.statistics.forms.comparing import FITTING, THRESHOLD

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
            Setting(
                "test",
                "Headline test",
                "choice",
                "fitting",
                FITTING | {"chi-square": "Chi-square", "fisher": "Fisher’s"},
            ),
            THRESHOLD,
            CHARTS,
        ),
        takes_weights=True,
    ),
    Form(
        "baseline",
        "Baseline Table",
        "Describe",
        "A paper’s Table 1: several variables side by side for each group.",
        "describing.baseline:baseline",
        (Slot("columns", "Variables", "either", most=MOST_VARIABLES), GROUPS),
        (
            Setting("medians", "Median and quartiles for", "variables", [], of=("columns",)),
            Setting("tests", "Tests", "tick", True),
            Setting("differences", "Standardised differences", "tick", True),
        ),
        takes_weights=True,
    ),
    Form(
        "multiple",
        "Several Answers",
        "Describe",
        "A “tick all that apply” question, from a column for each answer or from one column of lists.",
        "describing.multiple:multiple",
        (Slot("columns", "Answers", "categories", most=MOST_VARIABLES), GROUPS),
        (
            Setting(
                "layout",
                "A column holds",
                "choice",
                "found",
                {"found": "As found", "ticks": "Yes or no for one answer", "lists": "The answers that were chosen"},
            ),
            Setting("chosen", "The value that means chosen", "level", "", of=("columns",)),
            Setting(
                "separator",
                "Lists are parted by",
                "choice",
                "found",
                {
                    "found": "As found",
                    "semicolon": ";",
                    "bar": "|",
                    "line": "A new line",
                    "comma": ",",
                    "space": "A space",
                },
            ),
            Setting("choosers_only", "Leave out those who chose nothing", "tick", False),
            CHARTS,
        ),
        takes_weights=True,
    ),
    Form(
        "likert",
        "Likert Chart",
        "Describe",
        "Several questions with one scale of answers, drawn to each side of its middle.",
        "describing.likert:likert",
        (Slot("columns", "Items", "categories", most=MOST_VARIABLES),),
        (
            Setting("apart", "Answers that are not on the scale", "levels", [], of=("columns",)),
            Setting("neutral", "The neutral answer", "level", "", of=("columns",)),
            Setting("top", "Highest point of a numbered scale (0: as found)", "number", 0, bounds=(0, 11)),
            Setting("order", "Order", "choice", "given", {"given": "As given", "high": "Highest first"}),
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
        (THRESHOLD, CHARTS),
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
