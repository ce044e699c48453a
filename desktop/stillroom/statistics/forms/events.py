"""The forms of the Time to event family."""

from stillroom.core.statistics import Form

FORMS: list[Form] = []
