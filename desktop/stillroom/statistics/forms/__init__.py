"""The form of each analysis. These load no mathematics, so that the menu and the command's help cost nothing."""

from stillroom.core.statistics import Form
from stillroom.statistics.forms import comparing, describing, events, relating, scales

FORMS: dict[str, Form] = {
    form.name: form for family in (describing, comparing, relating, scales, events) for form in family.FORMS
}
