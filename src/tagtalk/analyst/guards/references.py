"""Prints the figure for each {f3} in a model's prose."""

import re

from tagtalk.agent import FalseReport
from tagtalk.analyst.turn import Turn

_REFERENCE = re.compile(r"\{\{?\s*([fF]\d+)\s*(?:[=:][^{}\n]*)?\}\}?")
_STRAY = re.compile(r"\{\s*[A-Za-z_][\w.]*\s*\}|[\[(]f\d+[\])]")


def printed(text: str, turn: Turn) -> str:
    """A model may also write out the figure or its unit beside the reference. Each is said once."""
    done, position = "", 0
    for found in _REFERENCE.finditer(text):
        fact = turn.references.facts.get(found[1].lower())
        if fact is None:
            raise FalseReport(f"No tool gave {{{found[1]}}}.")
        done, position = done + text[position : found.start()], found.end()
        figure = turn.voice.markdown(fact)
        number = re.match(r"[-+\d,.e]*", figure)
        unit = re.escape(figure[number.end() if number else 0 :].strip())
        if twice := re.search(rf"(?<![\d.]){re.escape(figure)}\**( ?\(?)$", done):
            done = done[: twice.start(1)]
            position += "(" in twice[1] and text[position:].startswith(")")
            continue
        done += figure
        if unit and (again := re.match(rf"(\**) ?{unit}(?![A-Za-z/])", text[position:])):
            done, position = done + again[1], position + again.end()
    done += text[position:]
    if stray := _STRAY.search(done):
        raise FalseReport(f"{stray[0]} is no reference. Write one as {{f3}}.")
    return done
