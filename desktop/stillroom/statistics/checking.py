"""Holding a request to its form. Each of these raises BadInput with the cause."""

import math
from collections.abc import Mapping, Sequence

from stillroom.core.errors import BadInput
from stillroom.core.statistics import Form, OptionValue, Setting
from stillroom.core.studies import StatisticsStudy
from stillroom.core.wording import counted, find_name, named, quoted
from stillroom.statistics.forms import FORMS

YES_AND_NO = {"yes": True, "true": True, "on": True, "1": True, "no": False, "false": False, "off": False, "0": False}


def form_named(name: str) -> Form:
    return FORMS[find_name(name, list(FORMS), "analysis")]


def checked(study: StatisticsStudy) -> StatisticsStudy:
    """With each option in its setting's type. A value may come as text, as it is typed in a terminal."""
    form = form_named(study.analysis)
    _check_slots(form, study.variables)
    settings = {setting.name: setting for setting in form.settings}
    options = {}
    for name, value in study.options.items():
        setting = settings[find_name(name, list(settings), "option")]
        options[setting.name] = _checked(setting, value)
    return study.changed(analysis=form.name, options=options)


def with_variables_found(
    form: Form, options: dict[str, OptionValue], names: Mapping[str, list[str]]
) -> dict[str, OptionValue]:
    """An option that picks some of the variables must name them, or it would do nothing and not say so."""
    found = dict(options)
    for setting in form.settings:
        if setting.kind == "variables" and isinstance(texts := options.get(setting.name), list):
            among = [name for slot in setting.of for name in names[slot]]
            picked = [part for text in texts for part in ([text] if text in among else text.split(","))]
            found[setting.name] = [find_name(name, among, "variable of this analysis") for name in picked]
    return found


def names_levels(study: StatisticsStudy) -> bool:
    settings = form_named(study.analysis).settings
    return any(study.options.get(each.name) for each in settings if each.kind in ("level", "levels", "references"))


def _check_slots(form: Form, variables: Mapping[str, Sequence[str]]) -> None:
    names = [slot.name for slot in form.slots]
    for name, lines in variables.items():
        if lines and name not in names:
            raise BadInput(f"{quoted(form.title)} takes no {quoted(name)}. It takes {named(names)}.")
    for slot in form.slots:
        given = len(variables.get(slot.name, []))
        place = quoted(slot.title) + ("" if slot.title.casefold() == slot.name else f" ({slot.name})")
        if given < slot.fewest:
            least = "" if slot.most == slot.fewest else "at least "
            raise BadInput(f"{quoted(form.title)} needs {least}{counted(slot.fewest, 'variable')} in {place}.")
        if slot.most is not None and given > slot.most:
            raise BadInput(f"{quoted(form.title)} takes at most {counted(slot.most, 'variable')} in {place}.")
    if not any(variables.values()):
        raise BadInput(f"{quoted(form.title)} needs a variable.")


def _checked(setting: Setting, value: OptionValue) -> OptionValue:
    if setting.kind == "tick":
        ticked = YES_AND_NO.get(str(value).casefold())
        if ticked is None:
            raise BadInput(f"The option {quoted(setting.name)} is yes or no, not {quoted(value)}.")
        return ticked
    if setting.kind == "choice":
        if str(value) not in setting.choices:
            raise BadInput(f"The option {quoted(setting.name)} has the choices {named(setting.choices, 12)}.")
        return str(value)
    if setting.kind == "number":
        return _number(setting, value)
    if setting.kind == "level":
        return str(value)
    return list(map(str, value)) if isinstance(value, list) else [str(value)]


def _number(setting: Setting, value: OptionValue) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise BadInput(f"The option {quoted(setting.name)} is a number, not {quoted(value)}.")
    if setting.bounds and not setting.bounds[0] <= number <= setting.bounds[1]:
        raise BadInput(f"The option {quoted(setting.name)} is from {setting.bounds[0]:g} to {setting.bounds[1]:g}.")
    return int(number) if number.is_integer() and isinstance(setting.default, int) else number
