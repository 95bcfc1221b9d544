"""OpenTelemetry spans, named after its GenAI conventions. They hold no prompt and no argument."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

Attributes = dict[str, str | int]


@contextmanager
def span(operation: str, subject: str = "") -> Iterator[Attributes]:
    """Trace a block, with the attributes that it puts in the dictionary."""
    attributes: Attributes = {"gen_ai.operation.name": operation}
    # Whoever collects spans has imported the module. Nobody else should pay for it.
    trace = sys.modules.get("opentelemetry.trace")
    if trace is None:
        yield attributes
        return
    tracer = trace.get_tracer("tagtalk.agent")
    with tracer.start_as_current_span(
        f"{operation} {subject}".strip(), record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield attributes
        except Exception as error:
            attributes["error.type"] = getattr(error, "kind", type(error).__name__)
            raise
        finally:
            current.set_attributes(attributes)
            if "error.type" in attributes:
                current.set_status(trace.StatusCode.ERROR)
