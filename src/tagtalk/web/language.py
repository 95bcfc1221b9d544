"""The language in which a client wants errors and notes: `?language=ko` on any address."""

from starlette.requests import HTTPConnection

from tagtalk.chat import translated


def worded(connection: HTTPConnection, text: str) -> str:
    is_korean = connection.query_params.get("language") == "ko"
    return translated(text, "ko") if is_korean else text
