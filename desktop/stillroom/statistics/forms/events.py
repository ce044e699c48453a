"""The forms of the Time to event family."""

from stillroom.core.statistics import Form, Setting, Slot
from stillroom.statistics.forms.relating import PREDICTORS, ROBUST, TERMS

TIME = Slot("time", "Time until the event, or until last seen", "numbers")
EVENT = Slot("event", "Status at that time", "categories")
EVENT_LEVEL = Setting("event_level", "Status that means the event", "level", "", of=("event",))

FORMS: list[Form] = [
    Form(
        "kaplan-meier",
        "Kaplan-Meier",
        "Time to event",
        "How long it takes until an event, when some cases have not had it yet, and whether groups differ.",
        "events.kaplan_meier:kaplan_meier",
        (TIME, EVENT, Slot("by", "Groups", "categories", 0)),
        (
            EVENT_LEVEL,
            Setting("every", "Give survival every (0 for round times)", "number", 0, bounds=(0, 1e12)),
            Setting("each_event", "Survival at each event", "tick", False),
        ),
        takes_weights=True,
    ),
    Form(
        "cox",
        "Cox Regression",
        "Time to event",
        "How several variables go with an earlier or later event, as hazard ratios.",
        "events.cox:cox",
        (TIME, EVENT, PREDICTORS),
        (EVENT_LEVEL, *TERMS, ROBUST),
        takes_weights=True,
    ),
]
