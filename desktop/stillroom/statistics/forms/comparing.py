"""The forms of the Compare family."""

from stillroom.core.statistics import Form, Setting, Slot

MOST_GROUPS = 60
OUTCOME = Slot("outcome", "Outcome", "numbers")
FACTORS = Slot("by", "Groups", "categories", most=4)
FITTING = {"fitting": "The one that fits the data"}
THRESHOLD = Setting("threshold", "Significance level", "number", 0.05, bounds=(0.0001, 0.5))
INTERACTIONS = Setting("interactions", "Interactions between the groupings", "tick", True)
T_OR_RANKS = Setting("test", "Headline test", "choice", "t", {"t": "t-test", "ranks": "Wilcoxon"} | FITTING)

FORMS: list[Form] = [
    Form(
        "one-sample",
        "One-Sample t-Test",
        "Compare",
        "Whether an average differs from a value that you name, with Wilcoxon’s test of ranks.",
        "comparing.one_sample:one_sample",
        (OUTCOME,),
        (Setting("value", "Test value", "number", 0), T_OR_RANKS, THRESHOLD),
        takes_weights=True,
    ),
    Form(
        "t-test",
        "Independent-Samples t-Test",
        "Compare",
        "Whether the averages of two groups differ, by Welch’s and Student’s t-tests and the Mann-Whitney test.",
        "comparing.two_groups:t_test",
        (OUTCOME, Slot("by", "Groups", "categories")),
        (
            Setting("levels", "The two groups to compare", "levels", [], of=("by",)),
            Setting(
                "test",
                "Headline test",
                "choice",
                "welch",
                {"welch": "Welch", "student": "Student", "ranks": "Mann-Whitney"} | FITTING,
            ),
            THRESHOLD,
        ),
        takes_weights=True,
    ),
    Form(
        "paired",
        "Paired t-Test",
        "Compare",
        "Whether two measurements of the same rows differ, such as before and after, with Wilcoxon’s test of ranks.",
        "comparing.one_sample:paired",
        (Slot("columns", "Two measurements", "numbers", fewest=2, most=2),),
        (T_OR_RANKS, THRESHOLD),
        takes_weights=True,
    ),
    Form(
        "proportions",
        "Proportions",
        "Compare",
        "Whether the share with one answer differs from a value that you name, or between groups.",
        "comparing.proportions:proportions",
        (Slot("outcome", "Outcome", "categories"), Slot("by", "Groups", "categories", fewest=0)),
        (
            Setting("level", "Answer to count", "level", "", of=("outcome",)),
            Setting("value", "Test share, where there are no groups", "number", 0.5, bounds=(0.000001, 0.999999)),
            Setting("levels", "Only these groups", "levels", [], of=("by",)),
            THRESHOLD,
        ),
        takes_weights=True,
    ),
    Form(
        "mcnemar",
        "McNemar’s Test",
        "Compare",
        "Whether the share with one answer differs between two questions put to the same rows.",
        "comparing.mcnemar:mcnemar",
        (Slot("columns", "Two questions", "categories", fewest=2, most=2),),
        (Setting("level", "Answer to count", "level", "", of=("columns",)), THRESHOLD),
    ),
    Form(
        "anova",
        "Analysis of Variance",
        "Compare",
        "Whether averages differ between several groups, by one grouping or more, and which pairs differ.",
        "comparing.one_way:anova",
        (OUTCOME, FACTORS, Slot("covariates", "Covariates", "numbers", fewest=0, most=10)),
        (
            Setting(
                "test",
                "Headline test, for one grouping",
                "choice",
                "fitting",
                FITTING | {"classic": "Classic F", "welch": "Welch", "ranks": "Kruskal-Wallis"},
            ),
            Setting(
                "pairs",
                "Tests of pairs",
                "choice",
                "fitting",
                {
                    "fitting": "Tukey, and the one that fits the headline",
                    "tukey": "Tukey",
                    "games-howell": "Games-Howell",
                    "dunn": "Dunn",
                    "none": "None",
                },
            ),
            INTERACTIONS,
            THRESHOLD,
        ),
        takes_weights=True,
    ),
    Form(
        "ancova",
        "Analysis of Covariance",
        "Compare",
        "Whether averages differ between groups after allowing for other numbers, such as a score at the start.",
        "comparing.factorial:factorial",
        (OUTCOME, FACTORS, Slot("covariates", "Covariates", "numbers", most=10)),
        (
            Setting("pairs", "Tests of pairs", "choice", "tukey", {"tukey": "Tukey", "none": "None"}),
            INTERACTIONS,
            THRESHOLD,
        ),
        takes_weights=True,
    ),
    Form(
        "repeated",
        "Repeated-Measures ANOVA",
        "Compare",
        "Whether several measurements of the same rows differ, such as three visits, with Friedman’s test of ranks.",
        "comparing.repeated:repeated",
        (
            Slot("columns", "Measurements", "numbers", fewest=2, most=20),
            Slot("by", "Groups", "categories", fewest=0),
        ),
        (
            Setting(
                "test",
                "Headline test",
                "choice",
                "greenhouse-geisser",
                {
                    "greenhouse-geisser": "Greenhouse-Geisser",
                    "huynh-feldt": "Huynh-Feldt",
                    "uncorrected": "Sphericity assumed",
                    "ranks": "Friedman",
                },
            ),
            Setting("pairs", "Tests of pairs", "tick", True),
            THRESHOLD,
        ),
    ),
]
