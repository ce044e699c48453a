"""The forms of the Relate family."""

from stillroom.core.statistics import Form

FORMS: list[Form] = []
