"""Users' own report templates: sandboxed Jinja, in a process whose time and memory are capped.

The sandbox keeps a template from Python's objects, but not from a loop that never ends.
"""

import json
import subprocess
import sys
from contextlib import suppress
from typing import Any

from markupsafe import Markup

from tagtalk.domain.errors import UsageError

MOST_SOURCE_BYTES = 500_000
MOST_OUTPUT_CHARACTERS = 10_000_000
MOST_MEMORY = 500_000_000
MOST_SECONDS = 10
_HTML = "\0html"  # marks a value that is HTML already, on its way through JSON


class BadTemplate(UsageError):
    """A template cannot be filled. The message gives the line and the cause."""


def render(source: str, values: dict[str, Any]) -> str:
    order = json.dumps({"source": source, "values": _packed(values)}).encode()
    # -P, so that no file in the working folder is taken for a module.
    command = [sys.executable, "-P", "-m", __name__]
    try:
        done = subprocess.run(command, input=order, capture_output=True, timeout=MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise BadTemplate(
            f"The template took over {MOST_SECONDS} seconds. Check its loops."
        ) from None
    found = json.loads(done.stdout) if done.returncode == 0 else {}
    if "html" not in found:
        raise BadTemplate(found.get("error", "The template ran out of time or memory."))
    return str(found["html"])


def _packed(value: Any) -> Any:
    if isinstance(value, Markup):
        return {_HTML: str(value)}
    if isinstance(value, dict):
        return {key: _packed(item) for key, item in value.items()}
    return list(map(_packed, value)) if isinstance(value, list | tuple) else value


def _fill(source: str, values: dict[str, Any]) -> dict[str, str]:
    import traceback

    from jinja2 import DictLoader, StrictUndefined, TemplateSyntaxError
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    environment = ImmutableSandboxedEnvironment(
        loader=DictLoader({}), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    parts, room = [], MOST_OUTPUT_CHARACTERS
    try:
        for part in environment.from_string(source).generate(values):
            parts.append(part)
            if (room := room - len(part)) < 0:
                return {"error": f"The template writes over {MOST_OUTPUT_CHARACTERS:,} characters."}
    except MemoryError:
        return {"error": f"The template needs over {MOST_MEMORY // 10**6} MB. Check its loops."}
    except Exception as error:  # whatever its expressions raise is the template's own mistake
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == "<template>"]
        line = error.lineno if isinstance(error, TemplateSyntaxError) else (lines or [1])[-1]
        cause = str(getattr(error, "message", None) or error)[:300].rstrip(".")
        return {"error": f"Line {line} of the template cannot be filled: {cause}."}
    return {"html": "".join(parts).encode(errors="replace").decode()}


def _main() -> None:
    if sys.platform != "win32":
        import resource

        caps = {resource.RLIMIT_DATA: MOST_MEMORY, resource.RLIMIT_CPU: MOST_SECONDS + 1}
        for kind, most in (caps | {resource.RLIMIT_CORE: 0}).items():
            with suppress(ValueError, OSError):  # there is a lower one already
                resource.setrlimit(kind, (most, most))
    order = json.load(sys.stdin, object_hook=lambda x: Markup(x[_HTML]) if _HTML in x else x)
    json.dump(_fill(order["source"], order["values"]), sys.stdout)


if __name__ == "__main__":
    _main()
