"""The built-in fixers. They change spelling, never meaning; in doubt the model is asked again."""

import difflib
import json
import re
from collections.abc import Collection
from typing import Any

from ._errors import InvalidOutput
from ._messages import Call, strict_json
from ._record import Fix
from ._schema import Schema, alternatives

_FENCE = re.compile(r"```(?:\w*\n|json)?(.*?)```", re.DOTALL)
_CALL_TAGS = re.compile(r"</?tool_(?:calls?|response)>|\[TOOL_CALLS\]|<\|python_tag\|>")
_CALL_NAME = re.compile(r"""["'](?:name|tool)["']\s*:\s*["']([^"'\n]{1,80})["']""")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
_LONGEST_REPAIR = 20_000  # characters; repair takes more than linear time


def fix_tool_name(call: Call, names: Collection[str]) -> Fix | None:
    if call.tool in names:
        return None
    if meant := _respell(re.sub(r"^(functions|tools|default_api)[.:]", "", call.tool), names):
        return Fix(f"Read the tool {call.tool!r} as {meant!r}.", call.arguments, meant, "tool_name")
    nearest = difflib.get_close_matches(call.tool[:80], names, n=20, cutoff=0)
    raise InvalidOutput(
        f"There is no tool {call.tool[:80]!r}. Tools: {', '.join(nearest) or 'none'}."
    )


def fix_json(call: Call) -> Fix | None:
    if call.unparsed is None:
        return None
    arguments = loose_json(call.unparsed)
    if isinstance(arguments, str):  # encoded twice
        arguments = loose_json(arguments)
    if not isinstance(arguments, dict):
        raise InvalidOutput("The arguments are not one complete JSON object.")
    return Fix("Repaired the arguments' JSON.", arguments, by="broken_json")


def fix_arguments(call: Call, schema: Schema) -> Fix | None:
    notes: list[str] = []
    arguments = _fix_object(call.arguments, schema, "", notes)
    return Fix(" ".join(notes), arguments, by="arguments") if notes else None


def loose_json(text: str) -> Any:
    """Read JSON with slips in its punctuation. None if a repair would take a guess."""
    text = text.strip()
    if fenced := _FENCE.fullmatch(text):
        text = fenced[1].strip()
    try:
        return strict_json(text)
    except ValueError:
        pass
    # After `"quantity": 1` or `"tags": ["a"`, more may have been meant.
    if len(text) > _LONGEST_REPAIR or not (text.startswith(("{", "[")) and text[-1] in "}]"):
        return None
    import json_repair

    try:
        repaired = json.dumps(json_repair.loads(text), ensure_ascii=False)
        invented = repaired.count('""') > text.count('""') + text.count("''")
        return None if invented or _content(repaired) != _content(text) else strict_json(repaired)
    except (ValueError, RecursionError):
        return None


def calls_in_text(text: str, names: Collection[str]) -> tuple[Call, ...]:
    """Calls that a small model printed in place of making them."""
    tagged = _CALL_TAGS.search(text)
    named = _CALL_NAME.findall(text)
    has_arguments = any(re.search(f"[\"']{key}[\"']\\s*:", text) for key in _ARGUMENT_KEYS)
    if not (tagged or (named and has_arguments) or any(name in names for name in named)):
        return ()
    parts = [loose_json(part) for part in _CALL_TAGS.split(text) if part.strip()]
    items = [item for part in parts for item in (part if isinstance(part, list) else [part])]
    calls = [call for item in items if (call := _as_call(item))]
    if calls and len(calls) == len(items):
        return tuple(calls)
    if tagged or any(_respell(name, names) for name in named):
        # Amid prose it may be an example, or a wish. Running it would be a guess.
        raise InvalidOutput("You wrote a tool call as text. Call the tool, or answer in words.")
    return ()


def _as_call(item: Any) -> Call | None:
    if isinstance(item, dict) and isinstance(item.get("function"), dict):
        item = item["function"]
    if not isinstance(item, dict) or not isinstance(
        name := item.get("name", item.get("tool")), str
    ):
        return None
    rest = item.keys() - {"name", "tool", "type", "id"}
    if len(rest) > 1 or not rest <= set(_ARGUMENT_KEYS):
        return None
    return Call.parse(name, item[rest.pop()] if rest else None)


def _content(text: str) -> list[str]:
    """What is left of JSON without its punctuation."""
    literals = {"True": "true", "False": "false", "None": "null"}
    tokens = re.findall(r"""[^\s{}\[\]:,"'\\]+""", text.replace("\n", " ").replace("\\n", " "))
    return [literals.get(token, token) for token in tokens]


def _respell(word: str, names: Collection[str]) -> str | None:
    """The one name that differs by case, separators or a single slip of the finger."""
    from rapidfuzz.distance import OSA

    def plain(name: str) -> str:
        return re.sub(r"[\s_.-]", "", name).lower()

    def is_slip(a: str, b: str) -> bool:
        # get/set, tag1/tag2 and limit_a/limit_b are other words, and so are lock/unlock.
        return (
            min(len(a), len(b)) >= 3
            and a[0] == b[0]
            and re.findall(r"\d+", a) == re.findall(r"\d+", b)
            and (len(a) != len(b) or (len(a) > 4 and a[:-1] != b[:-1]))
            and OSA.distance(a, b, score_cutoff=1) == 1
        )

    matches = [name for name in names if plain(name) == plain(word)]
    matches = matches or [name for name in names if is_slip(plain(word), plain(name))]
    return matches[0] if len(matches) == 1 else None


def _fix_object(
    given: dict[str, Any], schema: Schema, path: str, notes: list[str]
) -> dict[str, Any]:
    properties = schema.get("properties", {})
    others = schema.get("additionalProperties")
    fixed: dict[str, Any] = {}
    for name, value in given.items():
        if name not in properties and not others:
            meant = _respell(name, properties)
            if meant and meant not in given and meant not in fixed:
                notes.append(f"Read {path + name!r} as {path + meant!r}.")
                name = meant
        branches = alternatives(properties.get(name, others))
        optional = name in properties and name not in schema.get("required", ())
        if value is None and optional and not {None, "null"} & {b.get("type") for b in branches}:
            notes.append(f"Left out {path + name!r}, which was null.")
        else:
            fixed[name] = _fix_value(value, branches, path + name, notes)
    return fixed


def _fix_value(value: Any, branches: list[Schema], path: str, notes: list[str]) -> Any:
    wanted = {branch.get("type") for branch in branches}
    if None in wanted:  # any value may be right
        return value
    if "number" in wanted:
        wanted.add("integer")
    if isinstance(value, str) and "string" not in wanted:
        try:
            parsed = strict_json(value)
        except ValueError:
            parsed = loose_json(value) if "array" in wanted or "object" in wanted else None
        if (kind := _JSON_TYPES.get(type(parsed))) and kind in wanted:
            notes.append(f"Read the text in {path!r} as JSON.")
            value = parsed
        elif wanted & {"integer", "array", "object"} and value.lstrip()[:1] in ("[", "{"):
            return value
        elif "integer" in wanted:  # pydantic would take "nan" and "1_0" for numbers
            raise InvalidOutput(f"{path}: expected a number, not the text {value[:80]!r}")
    if isinstance(value, bool) and "integer" in wanted and "boolean" not in wanted:
        raise InvalidOutput(f"{path}: expected a number, not {json.dumps(value)}")
    if isinstance(value, str) and wanted <= {"array", "null"} and "," not in value and value:
        notes.append(f"Read {path!r} as a list of one.")
        value = [value]
    fitting = [branch for branch in branches if branch["type"] == _JSON_TYPES.get(type(value))]
    if len(fitting) == 1 and isinstance(value, dict):
        return _fix_object(value, fitting[0], f"{path}.", notes)
    if len(fitting) == 1 and isinstance(value, list):
        items = alternatives(fitting[0].get("items"))
        return [_fix_value(item, items, f"{path}.{n}", notes) for n, item in enumerate(value)]
    return value
