"""The forms of the Compare family."""

from stillroom.core.statistics import Form

FORMS: list[Form] = []
