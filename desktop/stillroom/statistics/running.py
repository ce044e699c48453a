"""Running an analysis from its form."""

from collections.abc import Callable
from importlib import import_module

from stillroom.core.statistics import Findings, Form, OptionValue
from stillroom.statistics.checking import with_variables_found
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample


def function_of(form: Form) -> Callable[[Sample, Options], Findings]:
    """The first call imports its libraries, which may take a second."""
    module, name = form.function.split(":")
    function: Callable[[Sample, Options], Findings] = getattr(import_module(f"stillroom.statistics.{module}"), name)
    return function


def findings_of(form: Form, sample: Sample, options: dict[str, OptionValue]) -> Findings:
    names = {slot: [variable.name for variable in variables] for slot, variables in sample.slots.items()}
    return function_of(form)(sample, Options(form, with_variables_found(form, options, names)))
