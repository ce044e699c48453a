"""The forms of the Describe family."""

from stillroom.core.statistics import Form

FORMS: list[Form] = []
