"""The forms of the Relate family."""

from stillroom.core.statistics import Form, Setting, Slot

METHODS = {"pearson": "Pearson’s r", "spearman": "Spearman’s rho", "kendall": "Kendall’s tau-b"}

PREDICTORS = Slot("columns", "Predictors", "either", most=50)
TERMS = (
    Setting("categories", "Treat as categories", "variables", [], of=("columns",)),
    Setting("numbers", "Treat as numbers", "variables", [], of=("columns",)),
    Setting("references", "Reference levels", "references", [], of=("columns",)),
    Setting("interactions", "Interactions", "interactions", [], of=("columns",)),
)
ROBUST = Setting("robust", "Robust standard errors", "tick", False)
PLOTS = Setting("plots", "Diagnostic plots", "tick", False)

FORMS: list[Form] = [
    Form(
        "correlations",
        "Correlations",
        "Relate",
        "How closely each pair of numbers rises or falls together.",
        "relating.correlations:correlations",
        (Slot("columns", "Variables", "numbers", fewest=2, most=40),),
        (
            Setting("method", "Coefficient", "choice", "pearson", METHODS),
            Setting("listwise", "Use only rows that have every variable", "tick", False),
            Setting("plots", "Plot", "tick", True),
        ),
        takes_weights=True,
    ),
    Form(
        "regression",
        "Linear Regression",
        "Relate",
        "How a number goes with each predictor, among rows that are alike in the others.",
        "relating.regression:regression",
        (Slot("outcome", "Outcome", "numbers"), PREDICTORS),
        (*TERMS, ROBUST, PLOTS),
        takes_weights=True,
    ),
    Form(
        "logistic",
        "Logistic Regression",
        "Relate",
        "How the odds of a yes or no outcome go with each predictor.",
        "relating.logistic:logistic",
        (Slot("outcome", "Outcome", "either"), PREDICTORS),
        (Setting("event", "Level to predict", "level", "", of=("outcome",)), *TERMS, ROBUST, PLOTS),
        takes_weights=True,
    ),
    Form(
        "ordinal",
        "Ordinal Regression",
        "Relate",
        "How an outcome of ordered levels, such as a rating, goes with each predictor.",
        "relating.ordinal:ordinal",
        (Slot("outcome", "Outcome", "either"), PREDICTORS),
        (*TERMS, ROBUST, PLOTS),
        takes_weights=True,
    ),
    Form(
        "poisson",
        "Poisson Regression",
        "Relate",
        "How a count, or a count for each unit of time or size, goes with each predictor.",
        "relating.poisson:poisson",
        (Slot("outcome", "Count", "numbers"), PREDICTORS, Slot("exposure", "Exposure", "numbers", fewest=0)),
        (*TERMS, Setting(ROBUST.name, ROBUST.title, "tick", True), PLOTS),
        takes_weights=True,
    ),
    Form(
        "mixed",
        "Random-Intercept Model",
        "Relate",
        "A linear regression for rows that come in groups, such as pupils in schools or visits of one patient.",
        "relating.mixed:mixed",
        (Slot("outcome", "Outcome", "numbers"), PREDICTORS, Slot("by", "Groups", "either")),
        (*TERMS, ROBUST, PLOTS),
    ),
]
