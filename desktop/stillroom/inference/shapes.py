"""A JSON schema as a grammar in llama.cpp's notation, GBNF.

llama-cpp-python's converter misquotes names, and finds `$defs` only at the top. This one also allows just one spacing,
that of `json.dumps`, so that the punctuation is forced and need not be written token by token.
Patterns, formats and bounds on numbers are left to whoever reads the reply.
"""

import json
from typing import Any

Schema = dict[str, Any]

PLAIN_RULES = {
    "character": r'[^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})',
    "string": r'"\"" character* "\""',
    "integer": '"-"? ("0" | [1-9] [0-9]{0,15})',
    "number": 'integer ("." [0-9]{1,16})? ([eE] [-+]? [0-9]{1,3})?',
    "boolean": '"true" | "false"',
    "null": '"null"',
    "array": '"[" (anything (", " anything)*)? "]"',
    "object": '"{" (string ": " anything (", " string ": " anything)*)? "}"',
    "anything": "string | number | boolean | null | array | object",
}
MOST_REPEATS = 500
"""llama.cpp refuses to spell out a repetition that is much longer, so a higher limit is taken as none."""


def grammar_of(shape: Schema) -> str:
    """Raises ValueError if nothing could match the schema, or if it refers to what it does not define."""
    rules = Rules()
    root = rules.of(shape, {"#": shape})
    return "\n".join(f"{name} ::= {body}" for name, body in (rules.bodies | {"root": root}).items())


def literal(text: str) -> str:
    """The grammar that matches just this text."""
    escaped = (f"\\x{ord(letter):02X}" if letter in '"\\' or letter < " " else letter for letter in text)
    return f'"{"".join(escaped)}"'


def _json(value: Any) -> str:
    return literal(json.dumps(value, ensure_ascii=False))


def _either(choices: list[str]) -> str:
    if not choices:
        raise ValueError("the form of the reply leaves nothing to choose from")
    return " | ".join(choices)


def _times(least: int, most: int | None) -> str:
    return f"{{{least},{'' if most is None or most > MOST_REPEATS else most}}}"


class Rules:
    def __init__(self) -> None:
        self.bodies = dict(PLAIN_RULES)
        self._names: dict[int, str] = {}

    def of(self, schema: Schema | bool, definitions: dict[str, Schema]) -> str:
        """The name of a schema's rule. It is named before it is written, as a schema may hold itself."""
        if isinstance(schema, bool):
            return "anything"
        if id(schema) not in self._names:
            name = self._names[id(schema)] = f"part{len(self._names)}"
            own = {f"#/{key}/{n}": part for key in ("$defs", "definitions") for n, part in schema.get(key, {}).items()}
            self.bodies[name] = self._body(schema, definitions | own)
        return self._names[id(schema)]

    def _body(self, schema: Schema, definitions: dict[str, Schema]) -> str:
        if "$ref" in schema:
            if schema["$ref"] not in definitions:
                raise ValueError(f"the form of the reply does not define {schema['$ref']}")
            return self.of(definitions[schema["$ref"]], definitions)
        if "const" in schema:
            return _json(schema["const"])
        if "enum" in schema:
            return _either([_json(value) for value in schema["enum"]])
        for key in ("anyOf", "oneOf", "allOf"):
            if key in schema:
                return _either([self.of(part, definitions) for part in schema[key]])
        kinds = schema.get("type", "object" if "properties" in schema else "anything")
        kinds = kinds if isinstance(kinds, list) else [kinds]
        return _either([self._typed(kind, schema, definitions) for kind in kinds])

    def _typed(self, kind: str, schema: Schema, definitions: dict[str, Schema]) -> str:
        if kind == "object":
            return f'"{{" {self._members(schema, definitions)} "}}"'
        if kind == "array":
            return f'"[" {self._items(schema, definitions)} "]"'
        if kind == "string":
            return rf'"\"" character{_times(schema.get("minLength", 0), schema.get("maxLength"))} "\""'
        return kind if kind in PLAIN_RULES else "anything"

    def _members(self, schema: Schema, definitions: dict[str, Schema]) -> str:
        if "properties" not in schema:
            pair = f'string ": " {self.of(schema.get("additionalProperties", True), definitions)}'
            return f'({pair} (", " {pair})*)?'
        pairs = {
            name: f'{_json(name)} ": " {self.of(part, definitions)}' for name, part in schema["properties"].items()
        }
        needed = [pair for name, pair in pairs.items() if name in schema.get("required", [])]
        optional = [pair for name, pair in pairs.items() if name not in schema.get("required", [])]
        after_a_comma = [f'(", " {pair})?' for pair in optional]
        if needed or not optional:
            return " ".join([' ", " '.join(needed), *after_a_comma])
        # Whichever comes first has no comma.
        starts = [" ".join([pair, *after_a_comma[place + 1 :]]) for place, pair in enumerate(optional)]
        return f"({_either(starts)})?"

    def _items(self, schema: Schema, definitions: dict[str, Schema]) -> str:
        if "prefixItems" in schema:
            return ' ", " '.join(self.of(part, definitions) for part in schema["prefixItems"])
        least = schema.get("minItems", 0)
        most = schema.get("maxItems")
        if most == 0:
            return ""
        item = self.of(schema.get("items", True), definitions)
        more = _times(max(least - 1, 0), None if most is None else most - 1)
        items = f'{item} (", " {item}){more}'
        return items if least else f"({items})?"
