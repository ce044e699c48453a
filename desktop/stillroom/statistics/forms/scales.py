"""The forms of the Scales family."""

from stillroom.core.statistics import Form, Setting, Slot

MOST_ITEMS = 100

ROTATIONS = {"none": "None", "varimax": "Varimax", "oblimin": "Oblimin", "promax": "Promax"}
HOW_MANY = (
    Setting(
        "keep",
        "How many to keep",
        "choice",
        "parallel",
        {"parallel": "By parallel analysis", "eigenvalue": "Eigenvalues above 1"},
    ),
    Setting("number", "Or keep exactly (0 for the rule above)", "number", 0, bounds=(0, MOST_ITEMS)),
)

FORMS: list[Form] = [
    Form(
        "reliability",
        "Reliability",
        "Scales",
        "Whether several items measure one thing well enough to be added up, by Cronbach’s alpha.",
        "scales.reliability:reliability",
        (Slot("columns", "Items", "numbers", 2, MOST_ITEMS),),
        (
            Setting("reversed", "Reversed items", "variables", [], of=("columns",)),
            Setting("lowest", "Lowest possible answer, for items without labels", "number", 0),
            Setting("highest", "Highest possible answer, for items without labels", "number", 0),
        ),
        takes_weights=True,
    ),
    Form(
        "components",
        "Principal Components",
        "Scales",
        "Sum up many related variables in a few components.",
        "scales.components:components",
        (Slot("columns", "Variables", "numbers", 2, MOST_ITEMS),),
        (*HOW_MANY, Setting("rotation", "Rotation", "choice", "varimax", ROTATIONS)),
    ),
    Form(
        "factors",
        "Factor Analysis",
        "Scales",
        "Find which items share an underlying factor.",
        "scales.factors:factors",
        (Slot("columns", "Variables", "numbers", 3, MOST_ITEMS),),
        (
            Setting("method", "Method", "choice", "axis", {"axis": "Principal axis", "ml": "Maximum likelihood"}),
            *HOW_MANY,
            Setting("rotation", "Rotation", "choice", "oblimin", ROTATIONS),
        ),
    ),
]
