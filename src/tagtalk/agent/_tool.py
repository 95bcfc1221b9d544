"""A tool: a typed function that carries its own rules."""

import inspect
import re
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar, get_origin, get_type_hints, overload

import pydantic

from ._errors import InvalidOutput, UsageError
from ._messages import Call
from ._model import ToolSpec
from ._record import Context, Fix
from ._schema import Schema, inline

Arguments = dict[str, Any]
# The shape of both fixers and call guards: None passes, a Fix mends, and a Failure refuses.
CallRule = Callable[[Context[Any], Call], Fix | Awaitable[Fix | None] | None]
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True, slots=True)
class Output:
    """A tool's result in two parts: `text` for the model, and `value` for the run's record.

    With `final`, the text is the run's answer, and neither the model nor a guard sees it first.
    """

    text: str
    value: Any = None
    final: bool = False


class Hook:
    """A user's function, to be called with the context and whichever arguments it names."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        parameters = list(inspect.signature(function).parameters.values())
        self._takes_context = bool(parameters) and _is_context(parameters[0])
        rest = parameters[self._takes_context :]
        if any(p.kind in (p.POSITIONAL_ONLY, p.VAR_POSITIONAL) for p in rest):
            raise UsageError(f"The parameters of {name_of(function)} must be passable by name.")
        self.parameters = {p.name: p for p in rest if p.kind is not p.VAR_KEYWORD}
        self.takes_any = len(rest) > len(self.parameters)

    def __call__(self, context: Context[Any], arguments: Arguments) -> Any:
        if not self.takes_any:
            arguments = {
                name: arguments.get(name)
                for name, parameter in self.parameters.items()
                if name in arguments or parameter.default is parameter.empty
            }
        return self.function(*[context] * self._takes_context, **arguments)


class Tool:
    """Made by `tool`, or by mounting an MCP server. It is not callable: only the wall runs it."""

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        description: str | None = None,
        schema: Schema | None = None,
        writes: bool = False,
        approval: bool = False,
        timeout: float | None = None,
        lock: Callable[[Context[Any]], Hashable] | None = None,
    ) -> None:
        self.name = name or name_of(function)
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", self.name):
            raise UsageError(
                f"Providers refuse the tool name {self.name!r}. "
                "Give it a name= of up to 64 ASCII letters, digits, _ and -."
            )
        self.writes, self.approval, self.timeout, self.lock = writes, approval, timeout, lock
        self._body = Hook(function)
        self._validators: list[Hook] = []
        self._check: Hook | None = None
        self._fixers: list[CallRule] = []
        self._arguments = _TypedArguments(self._body) if schema is None else _JsonArguments(schema)
        parameters = {"type": "object", "properties": {}, **inline(self._arguments.schema)}
        parameters.pop("description", None)
        self.spec = ToolSpec(self.name, description or inspect.getdoc(function) or "", parameters)

    def __repr__(self) -> str:
        return f"<Tool {self.name}>"

    def validator(self, function: Function) -> Function:
        """Add a rule that raises Rejected. It takes the context and any of the tool's arguments."""
        self._validators.append(self._hook(function))
        return function

    def check(self, function: Function) -> Function:
        """Say how to learn whether an interrupted write took effect.

        The function reads the real state. It returns the write's result, or None if there was none.
        """
        if not self.writes:
            raise UsageError(f"Only a write has a check. Declare {self.name} with writes=True.")
        self._check = self._hook(function)
        return function

    def fixer(self, function: CallRule) -> CallRule:
        """Add a fixer for this tool's calls alone."""
        self._fixers.append(function)
        return function

    def _hook(self, function: Callable[..., Any]) -> Hook:
        hook = Hook(function)
        if strangers := hook.parameters.keys() - self._arguments.names:
            raise UsageError(
                f"{name_of(function)} takes {', '.join(sorted(strangers))}, but {self.name} has "
                f"only these arguments: {', '.join(self._arguments.names) or 'none'}."
            )
        return hook


@overload
def tool(function: Callable[..., Any], /) -> Tool: ...
@overload
def tool(
    *,
    name: str | None = None,
    description: str | None = None,
    writes: bool = False,
    approval: bool = False,
    timeout: float | None = None,
    lock: Callable[[Context[Any]], Hashable] | None = None,
) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Turn a typed function, plain or async, into a tool. Its docstring describes it.

    A first parameter `ctx` gets the Context. If the only other one is a pydantic model, the
    model's fields are the tool's arguments.

    writes: journal each call, and never repeat one blindly.
    approval: pause the run until a person agrees.
    timeout: seconds for one try; by default `Limits.tool_seconds`.
    lock: names what a write changes, if that is more than the run's state object.
    """
    if function is None:
        return lambda function: Tool(function, **options)
    return Tool(function, **options)


class _TypedArguments:
    """Arguments described by a function's annotations."""

    def __init__(self, hook: Hook) -> None:
        self.names = list(hook.parameters)
        hints = _hints(hook)
        only: Any = next(iter(hints.values())) if len(hints) == 1 else None
        self._flat = isinstance(only, type) and issubclass(only, pydantic.BaseModel)
        # Aliases let a parameter be called "json" or "schema", which BaseModel itself uses.
        fields: dict[str, Any] = {
            f"field_{name}": (
                Annotated[hints[name], pydantic.Field(alias=name)],
                ... if parameter.default is parameter.empty else parameter.default,
            )
            for name, parameter in hook.parameters.items()
        }
        try:
            self._model: Any = only if self._flat else pydantic.create_model("Arguments", **fields)
            self.schema: Schema = self._model.model_json_schema()
        except pydantic.PydanticUserError as error:
            raise UsageError(
                f"The parameters of {name_of(hook.function)} have no JSON form. Pass other "
                f"objects through ctx.state. {error.message}"
            ) from error

    def parse(self, arguments: Arguments) -> Arguments:
        try:
            parsed = self._model.model_validate(arguments, extra="forbid")
        except pydantic.ValidationError as error:
            raise InvalidOutput(explain(error)) from None
        if self._flat:
            return {self.names[0]: parsed}
        return {name: getattr(parsed, f"field_{name}") for name in self.names}


class _JsonArguments:
    """Arguments described by someone else's JSON schema."""

    def __init__(self, schema: Schema) -> None:
        from jsonschema.validators import validator_for
        from referencing import Registry

        self.schema = schema
        self._properties = inline(schema).get("properties", {})
        self.names = list(self._properties)
        # An empty registry keeps a schema from making us fetch a URL.
        self._validator = validator_for(schema)(schema, registry=Registry())

    def parse(self, arguments: Arguments) -> Arguments:
        problems = [
            f"{'.'.join(map(str, error.path)) or 'arguments'}: {error.message[:200]}"
            for error in self._validator.iter_errors(arguments)
        ]
        # A server would drop an unknown argument in silence, and its meaning with it.
        if self.names and not self.schema.keys() & {"additionalProperties", "patternProperties"}:
            problems += [f"{name}: no such argument" for name in arguments.keys() - self.names]
        if problems:
            raise InvalidOutput("; ".join(problems[:8]))
        defaults = {
            name: schema["default"]
            for name, schema in self._properties.items()
            if isinstance(schema, dict) and schema.get("default") is not None
        }
        return defaults | arguments


def explain(error: "pydantic.ValidationError") -> str:
    """A validation error in one line that a model can act on."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc'])) or 'value'}: "
        + ("no such argument" if problem["type"] == "extra_forbidden" else problem["msg"])
        for problem in error.errors(include_url=False)[:8]
    )


def name_of(rule: object) -> str:
    return str(getattr(rule, "name", None) or getattr(rule, "__name__", type(rule).__name__))


def _is_context(parameter: inspect.Parameter) -> bool:
    annotation = parameter.annotation
    if isinstance(annotation, str) and re.match(r"(\w+\.)*Context(\[|$)", annotation):
        return True
    return parameter.name == "ctx" or (get_origin(annotation) or annotation) is Context


def _hints(hook: Hook) -> dict[str, Any]:
    name = name_of(hook.function)
    if hook.takes_any:
        raise UsageError(f"{name} takes **keywords. A tool must name each of its parameters.")
    annotations = {key: parameter.annotation for key, parameter in hook.parameters.items()}
    if untyped := [key for key, hint in annotations.items() if hint is inspect.Parameter.empty]:
        raise UsageError(f"Give a type to these parameters of {name}: {', '.join(untyped)}.")
    # The context's annotation is left out: it may name a type that exists only for type checkers.
    holder = type("Parameters", (), {"__annotations__": annotations})
    names = getattr(inspect.unwrap(hook.function), "__globals__", {})
    try:
        return get_type_hints(holder, names, include_extras=True)
    except NameError as error:
        raise UsageError(f"In the types of {name}, {error}. Define it at module level.") from error
