"""A tool's JSON schema, in the forms that a language model needs."""

from typing import Any

SCHEMAS_BY_NAME = ("properties", "patternProperties")
HOLDS_SCHEMAS = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not")
DEEPEST = 4
"""References inside references. Without a limit, a few definitions can be written out into millions."""


def self_contained(root: dict[str, Any]) -> dict[str, Any]:
    """With each reference written out. A reference starts from the root, so it breaks once the schema is nested."""

    def written_out(part: Any, inside: tuple[str, ...]) -> Any:
        if isinstance(part, list):
            return [written_out(each, inside) for each in part]
        if not isinstance(part, dict):
            return part
        whole = {key: value for key, value in part.items() if key not in ("$ref", "$defs", "definitions", "title")}
        for key, value in whole.items():
            if key in SCHEMAS_BY_NAME and isinstance(value, dict):
                whole[key] = {name: written_out(each, inside) for name, each in value.items()}
            elif key in HOLDS_SCHEMAS:
                whole[key] = written_out(value, inside)
        if not isinstance(reference := part.get("$ref"), str):
            return whole
        if reference in inside or len(inside) == DEEPEST:
            return {"type": "object"}
        return written_out(_found(reference, root), (*inside, reference)) | whole

    return dict(written_out(root, ()))


def _found(reference: str, root: dict[str, Any]) -> dict[str, Any]:
    """A reference to another document is never fetched."""
    start, *path = reference.split("/")
    part: Any = root if start == "#" else None
    for name in path:
        part = part.get(name.replace("~1", "/").replace("~0", "~")) if isinstance(part, dict) else None
    return part if isinstance(part, dict) else {"type": "object"}


def signature(schema: dict[str, Any]) -> str:
    """The fields' names, with their choices and their own fields: `unit: kg|lb, box: {width, depth}`."""
    forms = {name: _form(part) for name, part in schema["properties"].items()}
    return ", ".join(f"{name}: {form}" if form else name for name, form in forms.items())


def _form(schema: Any) -> str:
    if not isinstance(schema, dict):
        return ""
    if "enum" in schema:
        return "|".join(map(str, schema["enum"]))
    if schema.get("properties"):
        return f"{{{signature(schema)}}}"
    if "items" in schema:
        return f"[{_form(schema['items']) or '...'}]"
    return "|".join(filter(None, map(_form, schema.get("anyOf", []))))
