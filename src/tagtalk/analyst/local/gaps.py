"""What to ask about each unread phrase, and which replies code would act on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from tagtalk.analyst.local import meanings
from tagtalk.analyst.local.phrases import Phrase, unread_phrases
from tagtalk.analyst.local.positions import position_of
from tagtalk.analyst.local.rereading import Rereader

LANGUAGES = ("en", "ko")  # of the examples
MOST_GAPS = 3
LONGEST_PHRASE = 40  # characters


@dataclass(frozen=True)
class Gap:
    """A small model does far better with one narrow question than with every option at once."""

    phrase: Phrase
    asks: Literal["is", "means", "is short for"]  # its kind, a synonym, or its full spelling
    replacements: Mapping[str, str]  # by reply: the words to put in its place, or "" for none

    @property
    def options(self) -> list[str]:
        """Those that code would refuse are there too, so that the model is never forced."""
        return [*self.replacements, *meanings.QUALIFYING, *meanings.UNSURE]


def gaps_in(rereader: Rereader) -> list[Gap]:
    """There are none if some word would stay unread whatever the model said."""
    slots = rereader.slots
    phrases = unread_phrases(slots)
    if slots.language not in LANGUAGES or not 0 < len(phrases) <= MOST_GAPS:
        return []
    # If it stands without them, a synonym could only turn a whole question into another one.
    is_whole = rereader.plan_with(dict.fromkeys(phrases, "")) is not None
    gaps = [gap for phrase in phrases if (gap := _gap(phrase, is_whole, rereader))]
    could_be_whole = is_whole or any(gap.asks != "is" for gap in gaps)
    return gaps if len(gaps) == len(phrases) and could_be_whole else []


def _gap(phrase: Phrase, is_whole: bool, rereader: Rereader) -> Gap | None:
    if len(phrase.written) > LONGEST_PHRASE:
        return None
    position = position_of(phrase, rereader.slots, rereader.context.index)
    if position != "aside" and (spellings := meanings.longer_spellings(phrase)):
        return Gap(phrase, "is short for", {word: word for word in spellings})
    if position == "aside" or (position == "free" and is_whole):
        return Gap(phrase, "is", dict.fromkeys(meanings.HARMLESS, ""))
    if position != "filter" and not is_whole:
        synonyms = {word: said[phrase.language] for word, said in meanings.SYNONYMS.items()}
        if rereader.slots.intent.asks or rereader.slots.intent.cues & {"yesno", "which"}:
            del synonyms["plot"]  # a chart does not answer "does it ...?" or "when ...?"
        return Gap(phrase, "means", synonyms)
    return None
