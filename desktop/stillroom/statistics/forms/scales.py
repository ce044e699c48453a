"""The forms of the Scales family."""

from stillroom.core.statistics import Form

FORMS: list[Form] = []
