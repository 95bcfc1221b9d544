"""What the model is shown, what it may write, and what its reply says."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from importlib.resources import files

from tagtalk.analyst.local.gaps import Gap
from tagtalk.embedded.engine import Completion, Piece
from tagtalk.reading.slots import Slots

# Plain text with examples, not a chat, so that it suits any model. It names no data.
PREFIX = (files("tagtalk.analyst.local") / "examples.txt").read_text("utf-8").rstrip() + "\n\nQ:"
MOST_TOKENS = 200
WORDS_AROUND = 12
_NOT_PLAIN = re.compile(r"[^\w\s.,;?'%/-]")


def tail_for(slots: Slots, gaps: Sequence[Gap]) -> str:
    """The question around the gaps, with X for each name, and then the first gap."""
    start, end = gaps[0].phrase.first.start, gaps[-1].phrase.last.end
    before = _masked(slots, 0, start).split(" ")[-WORDS_AROUND:]
    after = _masked(slots, end, len(slots.text)).split(" ")[:WORDS_AROUND]
    question = " ".join(before) + _masked(slots, start, end) + " ".join(after)
    return f" {_plain(question)}{_asking(gaps[0])}"


def grammar_for(gaps: Sequence[Gap]) -> str:
    """One of its options for each gap, on a line each."""
    parts: list[str] = []
    for gap in gaps:
        parts += [_literal(_asking(gap))] if parts else []
        parts.append(f"({' | '.join(_literal(f' {option}') for option in gap.options)})")
    return f"root ::= {' '.join(parts)}"


def odds_of(reply: Completion, gaps: Sequence[Gap]) -> list[dict[str, float]]:
    """For each gap, how likely the model found each option, going by the option's first token.

    The odds are those from before the grammar, so they add up to less than one when the model
    would rather have said something that is not on the list.
    """
    pieces = reply.pieces
    starts = pieces[:1] + [pieces[n + 1] for n, p in enumerate(pieces[:-1]) if p.text.endswith(":")]
    chosen = [line.rpartition(" ")[2] for line in reply.text.split("\n")]
    if not len(starts) == len(chosen) == len(gaps):
        return [{} for _ in gaps]
    return list(map(_odds, starts, chosen, gaps))


def _odds(first: Piece, chosen: str, gap: Gap) -> dict[str, float]:
    odds: dict[str, float] = defaultdict(float)
    for token, chance in first.odds.items():
        fitting = [word for word in gap.options if len(token) > 3 and f" {word}".startswith(token)]
        if token[1:] in fitting:
            odds[token[1:]] += chance
        elif chosen in fitting or len(fitting) == 1:
            odds[chosen if chosen in fitting else fitting[0]] += chance
    return odds


def _asking(gap: Gap) -> str:
    return f'\n"{_plain(gap.phrase.written)}" {gap.asks}:'


def _masked(slots: Slots, start: int, end: int) -> str:
    text = slots.text[:end]
    for token in reversed(slots.tokens):
        if start <= token.start < end and token.used and (token.tags or token.exact):
            text = f"{text[: token.start]}\0{text[token.end :]}"
    return re.sub(r"\0(?:[ ._-]*\0)*", "X", text[start:])


def _plain(text: str) -> str:
    """On one line and without markup, so that it cannot pass for an example or a special token."""
    return " ".join(_NOT_PLAIN.sub(" ", text).split())


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
