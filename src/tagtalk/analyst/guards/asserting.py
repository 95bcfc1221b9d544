"""Finds the sentences that make a claim, and takes them out."""

import re
from dataclasses import dataclass

from tagtalk.agent import FalseReport
from tagtalk.analyst.guards import backed
from tagtalk.analyst.guards.prose.sentences import plain, spans_of_sentences
from tagtalk.analyst.guards.prose.words import patterns
from tagtalk.analyst.turn import Turn

_CLAUSE_BREAK = re.compile(
    r"(?i)[;:!—]|,|\b(?:but|so|however|and (?=I|the|it))|지만|으나|(?<=는데)"
)

_ITEM = re.compile(r"\s*(?:[-*+•]|\d+[.)]) ")


@dataclass(frozen=True)
class Claim:
    start: int
    end: int
    text: str


def says(text: str, claim: str) -> bool:
    return patterns("claims")[claim].search(text) is not None


def sentences_with(answer: str, claim: str, turn: Turn) -> list[Claim]:
    """A tag, table or label that is called "Forecast" or "plot" claims nothing."""
    found = []
    words = patterns("claims")[claim]
    answer = backed.blanked(answer, turn)
    # A manual may speak of charts, outages and deleting. Only "I did" is then the model's claim.
    is_retelling = claim not in ("link", "tql") and any(f.passages for f in turn.findings)
    for start, end, _ in spans_of_sentences(answer):
        text, _ = plain(answer, start, end)
        if is_retelling and not says(text, "did"):
            continue
        if words.search(text) and words.search(text := _without_names(text, words, turn)):
            found.append(Claim(start, end, text))
    return found


def _without_names(text: str, words: re.Pattern[str], turn: Turn) -> str:
    for entity in turn.question.context.index.entities:
        if entity.name.lower() in text.lower() and words.search(entity.name):
            text = re.sub(re.escape(entity.name), "#", text, flags=re.IGNORECASE)
    return text


def asserted(answer: str, claim: str, turn: Turn, may_offer: bool = False) -> list[Claim]:
    """The sentences that speak of it, other than to deny it or, if it can be done, to offer it."""

    def asserts(found: Claim) -> bool:
        sentence = found.text
        is_offer = may_offer and (sentence.endswith("?") or says(sentence, "offer"))
        is_offer |= may_offer and _is_among_offers(answer, found)
        # A word by itself, in a list of what could be done.
        is_offer |= may_offer and len(sentence.split()) == 1 and says(answer, "offer")
        clauses = _CLAUSE_BREAK.split(sentence)
        for clause in clauses:
            # In "I cannot make dashboards, reports or files", one denial covers the whole list.
            is_listed = len(clause.split()) <= 3 and not says(sentence, "done")
            scope = " ".join(clauses) if is_listed else clause
            is_denied = says(scope, "refusal") and says(scope, "making")
            is_excused = is_denied or (is_offer and not says(clause, "done"))
            if says(clause, claim) and not is_excused:
                return True
        return False

    return [found for found in sentences_with(answer, claim, turn) if asserts(found)]


def _is_among_offers(answer: str, found: Claim) -> bool:
    """An item of the list under "I can:"."""
    *above, own = answer[: found.end].split("\n")
    lead = next((line for line in reversed(above) if line.strip() and not _ITEM.match(line)), "")
    return bool(_ITEM.match(own)) and says(lead, "offer") and not says(lead, "done")


def rest_of(turn: Turn, rest: str, reason: str) -> str:
    """What is left stands alone only if it gives figures. Else it was about the false claim."""
    is_delivered = any(finding.errand for finding in turn.answered)
    if not (rest and turn.findings and (is_delivered or re.search(r"\d", rest))):
        raise FalseReport(reason)
    return rest


def without(answer: str, claims: list[Claim]) -> str:
    for claim in sorted(claims, key=lambda claim: -claim.start):
        answer = answer[: claim.start] + answer[claim.end :].lstrip(" ")
    answer = re.sub(r"(?m)^\s*(?:[-*+•>]|#+|\d+[.)]) *$|[ \t]+$", "", answer)
    return re.sub(r"\n{3,}", "\n\n", answer).strip()
