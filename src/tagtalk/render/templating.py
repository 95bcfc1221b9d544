"""Fills the HTML templates beside this file, escaping every value."""

from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment


def fill(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def text_of(name: str) -> str:
    """A file beside the templates, as it is."""
    return (files("tagtalk.render") / "templates" / name).read_text("utf-8")


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader("tagtalk.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
