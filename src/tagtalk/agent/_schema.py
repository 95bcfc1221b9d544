"""JSON schemas in the self-contained form that every provider reads."""

from typing import Any

from ._errors import UsageError

Schema = dict[str, Any]

_DROPPED = {"title", "$defs", "definitions", "$schema", "$id", "discriminator"}
_NAMED_SCHEMAS = {"properties", "patternProperties", "dependentSchemas"}
_DATA = {"default", "const", "enum", "examples"}


def inline(schema: Schema) -> Schema:
    """Replace references by their targets. A recursive one is cut to "any value"."""

    def expand(node: Any, within: tuple[str, ...]) -> Any:
        if isinstance(node, list):
            return [expand(item, within) for item in node]
        if not isinstance(node, dict):
            return node
        expanded: Schema = {}
        if (reference := node.get("$ref")) and reference not in within:
            target = expand(_target(schema, reference), (*within, reference))
            expanded.update(target if isinstance(target, dict) else {})
        for key, value in node.items():
            if key in _NAMED_SCHEMAS:
                expanded[key] = {name: expand(child, within) for name, child in value.items()}
            elif key in _DATA:
                expanded[key] = value
            elif key not in _DROPPED and key != "$ref":
                expanded[key] = expand(value, within)
        return expanded

    return dict(expand(schema, ()))


def alternatives(schema: Any) -> list[Schema]:
    """The branches of a union, or the schema itself."""
    if not isinstance(schema, dict):
        return [{}]
    branches = schema.get("anyOf") or schema.get("oneOf")
    if branches and "type" not in schema:
        return [leaf for branch in branches for leaf in alternatives(branch)]
    if isinstance(schema.get("type"), list):
        return [{**schema, "type": name} for name in schema["type"]]
    return [schema]


def _target(root: Schema, reference: str) -> Any:
    node: Any = root
    try:
        anchor, *path = reference.split("/")
        if anchor != "#":
            raise KeyError(anchor)
        for part in path:
            key = part.replace("~1", "/").replace("~0", "~")
            node = node[int(key)] if isinstance(node, list) else node[key]
    except (LookupError, TypeError, ValueError):
        raise UsageError(f"The schema refers to {reference!r}, which is not inside it.") from None
    return node
