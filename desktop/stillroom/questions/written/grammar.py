"""A grammar in llama.cpp's GBNF, by which a model can only write lines about the columns and values that there are."""

import re
from collections.abc import Iterable

from stillroom.core.query import Name, Value
from stillroom.inference.shapes import literal
from stillroom.queries.printing import name_text, text_of
from stillroom.questions.spans.span import Span, Values
from stillroom.questions.written.prompt import wording
from stillroom.questions.written.schema import Schema

FEW_VALUES = 30
NAME, TEXT = re.compile(r"[a-z]+"), re.compile(r'"[^"]*"|\[[^]]*\]')
NOTATION: dict[str, str] = wording()["grammar"]


def grammar_for(schema: Schema, spans: list[Span]) -> str:
    """A column with many values offers only those that the question's `spans` name."""
    columns = schema.columns

    def named(names: Iterable[Name]) -> str:
        return one_of(spelling for name in names for spelling in _spellings(name, schema))

    rules = {
        "column": named(columns),
        "quantity": named(
            name for name, each in columns.items() if each.type in ("integer", "number") or each.is_a_scale
        ),
        "date": named(name for name, each in columns.items() if each.type in ("date", "datetime")),
        "flag": named(name for name, each in columns.items() if each.role == "flag"),
        "words": named(name for name, each in columns.items() if each.type == "text"),
        "identifier": named(name for name, each in columns.items() if each.role == "identifier"),
        "measure": named(schema.measures),
        "table": one_of(name_text(table.name) for table in schema.tables),
        "linked": one_of(name_text(link.child) for link in schema.lexicon.catalogue.links),
    }
    choices = []
    for number, name in enumerate(name for name, each in columns.items() if each.type == "text"):
        if values := _values_on_offer(name, schema, spans):
            value = f"value{number}"
            rules[value] = one_of(text_of(Value(each)) for each in values)
            tests = f'(" = " | " != ") {value} | " in (" {value} (", " {value}){{1,6}} ")"'
            choices.append(f"({named([name])}) ({tests})")
    rules["choice"] = " | ".join(choices)
    return "".join(f"{name} ::= {rule}\n" for name, rule in _without_dead_ends(NOTATION | rules).items())


def _spellings(name: Name, schema: Schema) -> list[str]:
    """A model that may not write the name as it wants to goes on with some other name."""
    plain = name_text(name.name)
    with_its_table = [f"{name_text(name.table)}.{plain}"] if len(schema.tables) > 1 else []
    return [plain, *with_its_table]


def _values_on_offer(name: Name, schema: Schema, spans: list[Span]) -> list[str]:
    values = schema.lexicon.values_of(name.table, name.name)
    matched = [span.value for span in spans if isinstance(span.value, Values) and span.value.column == name]
    return values if len(values) <= FEW_VALUES else list(dict.fromkeys(v for each in matched for v in each.values))


def one_of(texts: Iterable[str]) -> str:
    return " | ".join(map(literal, dict.fromkeys(texts)))


def _without_dead_ends(rules: dict[str, str]) -> dict[str, str]:
    """Where the tables have no date, say, all that needs one is taken out. A model would otherwise start on it."""
    while empty := {name for name, rule in rules.items() if not rule}:
        rules = {name: rule for name, rule in rules.items() if name not in empty}
        for name in NOTATION.keys() & rules.keys():
            kept = [each for each in rules[name].split(" | ") if empty.isdisjoint(NAME.findall(TEXT.sub("", each)))]
            rules[name] = " | ".join(kept)
    return rules
