"""Running an analysis from its form."""

from importlib import import_module

from stillroom.core.statistics import Findings, Form, OptionValue
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample


def findings_of(form: Form, sample: Sample, options: dict[str, OptionValue]) -> Findings:
    module, function = form.function.split(":")
    findings: Findings = getattr(import_module(f"stillroom.statistics.{module}"), function)(
        sample, Options(form, options)
    )
    return findings
