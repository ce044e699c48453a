"""The options of one analysis, with its form's defaults for those that were not given."""

from dataclasses import dataclass, field

from stillroom.core.statistics import Form, OptionValue


@dataclass(frozen=True)
class Options:
    form: Form
    given: dict[str, OptionValue] = field(default_factory=dict)

    def _value(self, name: str) -> OptionValue:
        default = next(setting.default for setting in self.form.settings if setting.name == name)
        return self.given.get(name, default)

    def is_on(self, name: str) -> bool:
        return bool(self._value(name))

    def number(self, name: str) -> float:
        value = self._value(name)
        assert isinstance(value, int | float)
        return value

    def text(self, name: str) -> str:
        return str(self._value(name))

    def texts(self, name: str) -> list[str]:
        value = self._value(name)
        assert isinstance(value, list)
        return value
