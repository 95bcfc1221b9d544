"""The three modes. A question's keywords choose one, and it says what must exist by the end."""

import re
from typing import Literal

from tagtalk.reading.slots import Slots

Mode = Literal["basic", "advanced", "report"]


def _words(english: str, korean: str) -> re.Pattern[str]:
    # A Korean word may be followed by a particle, and so may a Latin one, as in FFT를.
    return re.compile(rf"(?<![a-z\d_])(?:{english})(?![a-z\d_])|{korean}", re.IGNORECASE)


_KEYWORDS: dict[Mode, re.Pattern[str]] = {
    "report": _words("reports?", "리포트|레포트|보고서"),
    "advanced": _words(
        "fft|rms|advanced|spectrum|spectra|envelopes?|anomaly|anomalies|vibration analysis"
        "|frequency|frequencies|crest[ -]factors?|peak[ -]to[ -]peak",
        r"심층|다각도|(?<![가-힣])고급|스펙트럼|엔벨로프|진동\s*분석|이상치(?!고|지)|이상\s*탐지",
    ),
}


def mode_of(slots: Slots) -> Mode:
    """A tag's own name chooses nothing, even if it is "RMS" or "Frequency"."""
    text = slots.text
    for token in slots.tokens:
        if token.tags or (token.exact and token.used):
            text = text[: token.start] + "#" * (token.end - token.start) + text[token.end :]
    for mode, words in _KEYWORDS.items():
        # "Vibration analysis" is a keyword even where its first word is a tag.
        if any(text[found.end() - 1] != "#" for found in words.finditer(slots.text)):
            return mode
    return "basic"
