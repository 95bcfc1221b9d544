"""Loads the guards' words, which are kept as data beside them."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

_LETTER = "[A-Za-z]"


@cache
def _load(package: str, file: str) -> dict[str, Any]:
    return tomllib.loads((files(package) / file).read_text("utf-8"))


@cache
def patterns(section: str) -> dict[str, re.Pattern[str]]:
    """One section of prose/words.toml, or of claims.toml if it is "claims"."""
    home = "tagtalk.analyst.guards"
    place = (home, "claims.toml") if section == "claims" else (f"{home}.prose", "words.toml")
    return {name: _either(*entry) for name, entry in _load(*place)[section].items()}


def _either(english: str, korean: str) -> re.Pattern[str]:
    # Not \b, which would find no end to the RMS of "RMS는", and no start to the s of "5s".
    edge = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"
    return re.compile(f"{edge}(?:{english}){edge}|{korean}", re.IGNORECASE)
