"""Putting a request's variables into the slots of one form, and its other words into that form's options."""

from dataclasses import dataclass, field

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Expression, Name, all_of, call
from stillroom.core.statistics import Form, OptionValue, Setting
from stillroom.core.studies import StatisticsStudy
from stillroom.core.wording import counted, named, quoted
from stillroom.queries.kinds import column_of
from stillroom.queries.printing import text_of
from stillroom.queries.sampling.fields import Field, field_of, fields_for
from stillroom.questions.analyses.gathering import PLAIN, Gathered, Mention
from stillroom.questions.analyses.wording import Analysis, kinds_in

LISTED = (PLAIN, "on", "between", "differs")
PREDICTING = ("on", "predictor", "covariate", "interaction")
GROUPING = ("by", "each")
SETTINGS_OF_NUMBERS = {"number": "number", "level": "threshold", "on": "value", "to": "value", "differs": "value"}
"""By the role that a number has."""
TAKEN = {"numbers": "numbers", "categories": "a few categories", "either": "numbers or categories"}


@dataclass
class Cast:
    study: StatisticsStudy
    """With what is known, which may be too little to run."""
    problems: list[str] = field(default_factory=list)


def cast(
    form: Form, found: Gathered, names: list[Analysis], where: Expression | None, catalogue: Catalogue,
    last: StatisticsStudy | None = None,
) -> Cast:  # fmt: skip
    """A follow-up adds to the `last` study."""
    return _Casting(form, found, catalogue, last).cast(names, where)


class _Casting:
    def __init__(self, form: Form, found: Gathered, catalogue: Catalogue, last: StatisticsStudy | None) -> None:
        self._form = form
        self._found = found
        self._catalogue = catalogue
        self._last = last
        self._left = list(found.mentions)
        self._slots = {slot.name: list(last.variables.get(slot.name, [])) if last else [] for slot in form.slots}
        self._settings = {setting.name: setting for setting in form.settings}
        self._options: dict[str, OptionValue] = dict(last.options) if last and last.analysis == form.name else {}
        self._problems: list[str] = []

    def cast(self, names: list[Analysis], where: Expression | None) -> Cast:
        found, title = self._found, quoted(self._form.title)
        weights = self._take("weight")
        self._take_values()
        self._fill_the_slots()
        self._set_options(names)
        if covariates := self._with("covariate"):
            self._problems.insert(0, f"{title} cannot control for {named(self._names(covariates))}.")
        elif self._left:
            self._problems.insert(0, f"{title} has no place for {named(self._names(self._left))} in that role.")
        if weights[1:] or (weights and not self._form.takes_weights):
            self._problems.append(f"{title} cannot take that weight.")
        self._check_the_slots(names)
        groups = [call("in", each.column, *each.values) for each in found.mentions if len(each.values) > 1]
        condition = all_of(where, *groups)
        weight = self._field(weights[0].column).line if weights else self._last.weight if self._last else None
        study = StatisticsStudy(
            analysis=self._form.name,
            table=found.table,
            variables={slot: lines for slot, lines in self._slots.items() if lines},
            options=self._options,
            where=text_of(condition, found.table) if condition else "",
            weight="" if found.is_unweighted else weight,
        )
        return Cast(study, self._problems)

    def _field(self, column: Name) -> Field:
        return field_of(column, self._found.table, self._catalogue)

    def _names(self, mentions: list[Mention]) -> list[str]:
        return [self._field(mention.column).name for mention in mentions]

    def _with(self, *roles: str) -> list[Mention]:
        return [mention for mention in self._left if mention.role in roles]

    def _take(self, *roles: str) -> list[Mention]:
        taken = self._with(*roles)
        self._left = [mention for mention in self._left if mention.role not in roles]
        return taken

    def _put(self, slot: str, mentions: list[Mention]) -> None:
        if slot not in self._slots:
            self._left += mentions
            return
        lines = [self._field(mention.column).line for mention in mentions]
        self._slots[slot] = list(dict.fromkeys([*self._slots[slot], *lines]))

    def _take_values(self) -> None:
        """One value by itself is a reference level, or the answer that a proportion counts."""
        if "references" in self._settings and (references := self._take("reference")):
            pairs = zip(self._names(references), references, strict=True)
            self._options["references"] = [f"{name}={mention.values[0]}" for name, mention in pairs]
        if self._form.name == "proportions" and len(self._with("value")) == 1:
            (answer,) = self._take("value")
            self._put("outcome", [answer])
            self._options["level"] = answer.values[0]

    def _fill_the_slots(self) -> None:
        slots = self._slots
        self._settle_an_effect()
        if "time" in slots:
            self._fill_time_and_event()
        if "outcome" in slots and "columns" in slots:
            self._fill_a_regression()
        elif "outcome" in slots:
            self._fill_a_comparison()
        elif "time" in slots:
            groups = self._take(*GROUPING) if "by" in slots else self._take("by", *PREDICTING)
            self._put("by" if "by" in slots else "columns", groups)
        else:
            self._fill_a_list()

    def _settle_an_effect(self) -> None:
        """ "The effect of X on Y" names the outcome last."""
        if self._with("effect") and len(self._with("on")) == 1:
            self._with("on")[0].role = "outcome"
            for mention in self._with("effect"):
                mention.role = "predictor" if "columns" in self._slots else "by"

    def _fill_a_regression(self) -> None:
        if self._with("outcome") or self._last:
            self._put("outcome", self._take("outcome"))
            self._put("columns", self._take(PLAIN) if not self._last else [])
        elif len(self._with(PLAIN)) == 1:
            self._put("outcome", self._take(PLAIN))
        else:
            self._take(PLAIN, "between")
            self._problems.append("Say which is the outcome, as in “Y on A and B”.")
        # After predictors, "by" asks for a regression in each group.
        has_predictors = bool(self._with("on", "predictor") or self._slots["columns"])
        self._put("columns", self._take(*PREDICTING) if has_predictors else self._take("by", *PREDICTING))
        self._put("by", self._take("cluster", "by"))
        self._put("exposure", self._take("exposure"))

    def _fill_a_comparison(self) -> None:
        listed = self._take(*LISTED) if not self._last else []
        if len(listed) == 2 and not self._with("by", "outcome") and self._field(listed[0].column).is_category:
            listed.sort(key=lambda mention: self._field(mention.column).is_category)
        outcome = self._take("outcome") or ([] if self._slots["outcome"] else listed[:1])
        self._put("outcome", outcome)
        others = [mention for mention in listed if mention not in outcome]
        are_outcomes_too = self._with("by") and any(mention.role == PLAIN for mention in others)  # "A and B by C".
        if are_outcomes_too or not all(self._field(mention.column).is_category for mention in others):
            self._left += others
        else:
            self._put("by", others)
        self._put("by", self._take("by", "interaction", "predictor"))
        if not self._slots.get("by"):
            self._put("by", self._take("each"))
        if "covariates" in self._slots:
            covariates = self._take("covariate")
            labels = [mention for mention in covariates if self._field(mention.column).is_category]
            if labels and len(self._slots["by"]) == 1:
                self._options["interactions"] = False
            self._put("by", labels)
            self._put("covariates", [mention for mention in covariates if mention not in labels])

    def _fill_a_list(self) -> None:
        is_of_a_pair = self._form.slots[0].most == 2
        reversed_items = self._take("reversed") if "reversed" in self._settings else []
        if reversed_items:
            self._options["reversed"] = self._names(reversed_items)
        if not self._last:
            self._put("columns", self._take(*LISTED, *["to"] * is_of_a_pair))
        self._put("columns", reversed_items)
        groups = self._take("by")
        if self._form.name == "crosstab":
            lacking = max(2 - len(self._slots["columns"]), 0)
            self._put("columns", groups[:lacking])
            groups = groups[lacking:] + self._take("covariate")
        self._put("by", groups + self._take("each"))

    def _fill_time_and_event(self) -> None:
        """Those that are not named are the only columns whose headings say so. The reading names them."""
        self._put("time", self._take("time"))
        self._put("event", self._take("event"))
        for mention in self._take(PLAIN, "outcome", "to"):
            self._put("event" if self._has_two_values(mention.column) else "time", [mention])
        table = self._catalogue.table(self._found.table)
        used = [mention.column for mention in self._found.mentions]
        for slot in (slot for slot in self._form.slots[:2] if not self._slots[slot.name]):
            suited = {each.name for each in fields_for(slot, table.name, self._catalogue)}
            columns = [Name(column.name, table.name) for column in table.columns if column.name in suited]
            likely = [
                Mention(name, slot.name)
                for name in columns
                if f"{slot.name}s" in kinds_in(name.name) and self._has_two_values(name) == (slot.name == "event")
            ]
            if len(likely) == 1 and likely[0].column not in used:
                self._put(slot.name, likely)

    def _has_two_values(self, name: Name) -> bool:
        column = column_of(name, self._catalogue)
        return bool(column and column.distinct == 2)

    def _set_options(self, names: list[Analysis]) -> None:
        found = self._found
        for analysis in names:
            if not self._set(analysis.options):
                self._problems.append(f"{quoted(self._form.title)} has that test only among its tables.")
        for said, choice in found.choices:
            if not (self._set(choice.sets) if choice.sets else self._form.name in choice.forms):
                self._problems.append(f"{quoted(self._form.title)} has no option for {quoted(said)}.")
        asked = {name for _, choice in found.choices for name in choice.sets}
        cleared = {name for _, choice in found.choices for name in choice.clears} & set(self._settings)
        self._options |= dict.fromkeys(sorted(cleared - asked), False)
        self._set_numbers()
        self._set_interactions()

    def _set(self, options: dict[str, OptionValue]) -> bool:
        if not all(_can_be(self._settings.get(name), value) for name, value in options.items()):
            return False
        self._options |= options
        return True

    def _set_numbers(self) -> None:
        is_of_a_share = self._form.name == "proportions"
        for role, number in self._found.numbers:
            name = SETTINGS_OF_NUMBERS.get(role, "")
            is_a_percent = number.unit == "%" and (is_of_a_share or name == "threshold")
            is_in_place = name != "value" or not self._slots.get("by")
            value = number.value / 100 if is_a_percent else number.value
            is_plain = is_a_percent or number.unit in ("", "money")
            if not (is_in_place and is_plain and self._set({name: value})):
                self._problems.append(f"{quoted(self._form.title)} has no use for the number {number.value:g}.")
        if self._form.name == "one-sample" and "value" not in self._options:
            self._problems.append("Say which value to test the mean against.")

    def _set_interactions(self) -> None:
        """An analysis of variance has them all anyway."""
        pairs = [[self._field(name).name for name in pair] for pair in self._found.interactions]
        if not (pairs or self._found.crosses_all) or (self._form.name == "crosstab" and not self._found.crosses_all):
            return
        setting = self._settings.get("interactions")
        if self._found.crosses_all and not pairs:
            pairs = [self._names([each for each in self._found.mentions if each.role in ("on", "predictor", "by")])]
        groups = self._slots.get("by", [])
        is_of_groups = all(self._field(name).line in groups for pair in self._found.interactions for name in pair)
        if setting and setting.kind == "tick" and is_of_groups and len(groups) > 1:
            self._options["interactions"] = True
        elif setting and setting.kind != "tick" and all(len(pair) == 2 for pair in pairs):
            self._options["interactions"] = ["*".join(pair) for pair in pairs]
        else:
            self._problems.append("It is not clear which interaction is meant.")

    def _check_the_slots(self, names: list[Analysis]) -> None:
        """What does not suit its slot is taken out again, so that the panel can open."""
        for slot in self._form.slots:
            suited = {each.line for each in fields_for(slot, self._found.table, self._catalogue)}
            lines = self._slots[slot.name]
            earlier = self._last.variables.get(slot.name, []) if self._last else []
            unsuited = [line for line in lines if line not in suited and line not in earlier]
            if unsuited:
                name = unsuited[0].strip('"')
                self._problems.append(f"{quoted(slot.title)} takes {TAKEN[slot.takes]}, and so not {quoted(name)}.")
            elif len(lines) < slot.fewest:
                self._problems.append(f"It is not clear what to take for {quoted(slot.title)}.")
            elif slot.most is not None and len(lines) > slot.most:
                self._problems.append(f"It takes at most {counted(slot.most, 'variable')} for {quoted(slot.title)}.")
            self._slots[slot.name] = [line for line in lines if line not in unsuited][: slot.most]
        for promised in {analysis.groups for analysis in names} - {None, len(self._slots.get("by", []))}:
            self._problems.append(f"That test takes {counted(promised or 0, 'column')} of groups.")
        if self._slots.get("covariates") and self._options.get("test") in ("ranks", "welch"):
            self._problems.append("That test cannot control for other variables.")


def _can_be(setting: Setting | None, value: OptionValue) -> bool:
    if setting is None:
        return False
    if setting.kind == "choice":
        return str(value) in setting.choices
    return setting.kind == ("tick" if isinstance(value, bool) else "number")
