"""Putting variables in a form's slots and taking them out. Each edit gives a new study."""

from itertools import permutations

from stillroom.core.errors import BadInput
from stillroom.core.query import all_of
from stillroom.core.statistics import Form, OptionValue, Setting, Slot
from stillroom.core.studies import StatisticsStudy
from stillroom.core.wording import counted, listed, quoted
from stillroom.queries.parsing import parse_expression
from stillroom.queries.printing import text_of
from stillroom.statistics.forms import FORMS
from stillroom.ui.statistics.offer import Offer, Offered

NOUNS = {
    "numbers": ("number", "numbers"),
    "categories": ("category", "categories"),
    "either": ("variable", "variables"),
}


def lines_in(study: StatisticsStudy, slot: Slot) -> list[str]:
    return study.variables.get(slot.name, [])


def all_lines(study: StatisticsStudy) -> list[str]:
    return [line for lines in study.variables.values() for line in lines]


def has_room(study: StatisticsStudy, slot: Slot) -> bool:
    return slot.most is None or len(lines_in(study, slot)) < slot.most


def what_is_missing(study: StatisticsStudy) -> str:
    """Nothing, once it can be worked out."""
    wanted = []
    for slot in FORMS[study.analysis].slots:
        held = len(lines_in(study, slot))
        if (short := slot.fewest - held) > 0:
            one, several = NOUNS[slot.takes]
            amount = counted(short, one, several) if short > 1 else f"{'another' if held else 'a'} {one}"
            if short > 1 and slot.most != slot.fewest:
                amount = f"at least {amount}"
            wanted.append(f"{amount} in {quoted(slot.title)}")
    if not wanted and not all_lines(study):
        wanted = ["a variable in the form"]
    return f"Put {listed(wanted)}." if wanted else ""


def placed_as_usual(study: StatisticsStudy, offer: Offer, line: str) -> StatisticsStudy:
    """A scale that was taken for the outcome gives way to a number, if there are no groups yet."""
    variable = offer.variable(line)
    slots = {slot.name: slot for slot in FORMS[study.analysis].slots}
    groups, outcome = slots.get("by"), study.variables.get("outcome")
    lacks_groups = groups and groups.takes == "categories" and len(lines_in(study, groups)) < groups.fewest
    if groups and lacks_groups and outcome and variable.kind == "number" and offer.variable(outcome[0]).kind == "scale":
        study = placed(study, offer, groups, outcome[0])
    return placed(study, offer, _usual_slot(study, variable), line)


def _usual_slot(study: StatisticsStudy, variable: Offered) -> Slot:
    """The first that still needs one of its kind, or else has room for it, or else holds one that it can replace."""
    form = FORMS[study.analysis]
    suited = [slot for slot in form.slots if variable.suits & {slot.takes}]
    if not suited:
        raise _unsuited(variable, form.title, form.slots[0])
    other_kind = {"number": "categories", "scale": ""}.get(variable.kind, "numbers")
    open_slots = [slot for slot in suited if has_room(study, slot) or slot.most == 1] or suited

    def drawbacks(slot: Slot) -> tuple[bool, ...]:
        is_needy = len(lines_in(study, slot)) < slot.fewest
        return not has_room(study, slot), slot.takes == other_kind, not is_needy

    return min(open_slots, key=drawbacks)


def _unsuited(variable: Offered, place: str, slot: Slot) -> BadInput:
    why = "does not hold amounts" if slot.takes == "numbers" else "has too many different values to make groups"
    return BadInput(f"{quoted(variable.name)} does not suit {quoted(place)}, as it {why}.")


def placed(study: StatisticsStudy, offer: Offer, slot: Slot, line: str, index: int | None = None) -> StatisticsStudy:
    """It leaves the slot that it was in. In a slot for one, it takes the place of what was there."""
    if slot.takes not in offer.variable(line).suits:
        raise _unsuited(offer.variable(line), slot.title, slot)
    held = lines_in(study, slot)
    before, after = (held, []) if index is None else (held[:index], held[index:])
    lines = [*_without(before, line), line, *_without(after, line)]
    if slot.most == 1:
        lines = [line]
    elif slot.most is not None and len(lines) > slot.most:
        raise BadInput(f"{quoted(slot.title)} holds up to {counted(slot.most, 'variable')}. Take one out first.")
    others = {name: _without(each, line) for name, each in study.variables.items()}
    return _holding(study, offer, others | {slot.name: lines})


def removed(study: StatisticsStudy, offer: Offer, line: str) -> StatisticsStudy:
    return _holding(study, offer, {name: _without(lines, line) for name, lines in study.variables.items()})


def _without(lines: list[str], line: str) -> list[str]:
    return [each for each in lines if each != line]


def _holding(study: StatisticsStudy, offer: Offer, variables: dict[str, list[str]]) -> StatisticsStudy:
    """An option loses what it said of a variable that has gone."""
    changed = study.changed(variables={name: lines for name, lines in variables.items() if lines})
    for setting in FORMS[study.analysis].settings:
        if setting.of and setting.name in study.options:
            earlier = names_for(setting, study, offer)
            kept = [name for name in names_for(setting, changed, offer) if name in earlier]
            if len(kept) < len(earlier):
                changed = with_option(changed, setting, _about(setting, study.options[setting.name], kept))
    return changed


def names_for(setting: Setting, study: StatisticsStudy, offer: Offer) -> list[str]:
    return [offer.variable(line).name for slot in setting.of for line in study.variables.get(slot, [])]


def _about(setting: Setting, value: OptionValue, names: list[str]) -> OptionValue:
    """What an option's value says of these variables."""
    if not names:
        return setting.default
    if not isinstance(value, list) or setting.kind == "levels":
        return value
    if setting.kind == "references":
        return [text for text in value if text.startswith(tuple(f"{name}=" for name in names))]
    possible = set(map("*".join, permutations(names, 2)) if setting.kind == "interactions" else names)
    return [text for text in value if text in possible]


def with_option(study: StatisticsStudy, setting: Setting, value: OptionValue) -> StatisticsStudy:
    options = study.options | {setting.name: value}
    if value == setting.default:
        del options[setting.name]
    return study.changed(options=options)


def with_conditions(study: StatisticsStudy, conditions: list[str]) -> StatisticsStudy:
    whole = all_of(*map(parse_expression, conditions))
    return study.changed(where=text_of(whole, study.table) if whole else "")


def carried_over(study: StatisticsStudy, offer: Offer, form: Form) -> StatisticsStudy:
    """Another analysis of the same rows. It keeps the variables for which it has a slot of the same name."""
    if form.name == study.analysis:
        return study
    variables = {}
    for slot in form.slots:
        suited = [line for line in lines_in(study, slot) if slot.takes in offer.variable(line).suits]
        if suited:
            variables[slot.name] = suited[: slot.most]
    return study.changed(analysis=form.name, variables=variables, options={})
