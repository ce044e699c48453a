"""Running an analysis from its form."""

from collections.abc import Callable
from importlib import import_module

from stillroom.core.statistics import Findings, Form, OptionValue
from stillroom.statistics.checking import with_variables_found
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample, Variable
from stillroom.statistics.wording import scoring_notes

AS_NUMBERS = ("numbers", "medians")
"""The options that pick categories to be taken as numbers."""


def function_of(form: Form) -> Callable[[Sample, Options], Findings]:
    """The first call imports its libraries, which may take a second."""
    module, name = form.function.split(":")
    function: Callable[[Sample, Options], Findings] = getattr(import_module(f"stillroom.statistics.{module}"), name)
    return function


def findings_of(form: Form, sample: Sample, options: dict[str, OptionValue]) -> Findings:
    names = {slot: [variable.name for variable in variables] for slot, variables in sample.slots.items()}
    options = with_variables_found(form, options, names)
    findings = function_of(form)(sample, Options(form, options))
    return findings.changed(notes=[*findings.notes, *scoring_notes(_taken_as_numbers(form, sample, options))])


def _taken_as_numbers(form: Form, sample: Sample, options: dict[str, OptionValue]) -> list[Variable]:
    chosen = [name for option in AS_NUMBERS if isinstance(names := options.get(option), list) for name in names]
    return [
        variable
        for slot in form.slots
        for variable in sample.slots[slot.name]
        if slot.takes == "numbers" or variable.name in chosen
    ]
