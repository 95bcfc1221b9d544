"""Tells the question from the story around it.

In "We are reviewing the winter budget. What was the average flow?" the first sentence asks for
nothing. Such a sentence lends the question what it lacks, and the rest of it is set aside.
"""

import re
from itertools import takewhile

from tagtalk.reading.lending import TIME, lent_tokens, resolve_that_figure
from tagtalk.reading.name_index import NameIndex
from tagtalk.reading.tokens import Token, any_has, silence
from tagtalk.reading.vocabulary import Vocabulary

_ASKING = ("stat", "direction", "ask", "view", "op", "run", "measure", "cmp", "post", "compare")
_ALWAYS_KEPT = ("glue", "stop", "premise", "zone", "stored", "is", "follow", "bearing")
_OF_A_TIME_TO_COME = (
    *("rel=day:1", "rel=day:2", "next", "in", "number"),
    *("span", "length", "weekday", "month", "daypart"),
)
FEWEST_WORDS = 3


def quieten(tokens: list[Token], text: str, vocabulary: Vocabulary, index: NameIndex) -> None:
    if any_has(tokens, "teach") and not any_has(tokens, "mark=?"):
        return  # every word of a lesson counts
    _quieten_purposes(tokens)

    def ends_in_verb(end: int) -> bool:
        pattern = vocabulary.predicate
        return bool(pattern and re.search(pattern, text[:end].rstrip(" .,!")))

    sentences: list[list[Token]] = [[]]
    for token in tokens:
        sentences[-1].append(token)
        is_after_a_verb = token.follows("glue", "skip", "stop") and ends_in_verb(token.start)
        if token.has("stop") and (is_after_a_verb or not token.has("stop=comma")):
            sentences.append([])
    sentences = [s for s in sentences if not all(token.has("glue", "stop") for token in s)]
    story = (s for s in sentences if _is_story(s, sentences, ends_in_verb(s[-1].end)))
    told = [token for sentence in story for token in sentence]
    asked = [token for token in tokens if token not in told]
    if any_has(asked, *_ASKING, "which", "write") or any(token.is_name for token in asked):
        resolve_that_figure(asked, told, tokens)
        _set_aside(told, lent_tokens(asked, told, index))


def _set_aside(told: list[Token], lent: set[Token]) -> None:
    for token in told:
        if token in lent:
            token.roles["aside"] = ""
        elif token.has(*_ALWAYS_KEPT):
            token.keys, token.exact = (), frozenset()
            token.roles = {role: token.roles[role] for role in token.roles.keys() & _ALWAYS_KEPT}
        else:
            could_matter = token.is_name or token.has(*_ASKING, *TIME, "state", "season", "daypart")
            silence(token)
            token.roles |= {"set_aside": ""} if could_matter else {}


def _quieten_purposes(tokens: list[Token]) -> None:
    """ "For the tariff review" says why, whatever words it has before "review"."""
    for token in (token for token in tokens if token.has("purpose") and not token.is_name):
        # "Customer audit tomorrow" is an appointment: it names neither a tag nor a period.
        due = _time_to_come(token)
        words = list(due)
        for word in token.walk(-1):
            is_its_name = word is token.before and word.has("daypart")  # the morning meeting
            is_other = word.has("glue", "stop", "with", "number", *TIME) and not is_its_name
            if is_other or (word.exact if due else word.is_name):
                break
            words.append(word)
        is_phrase = token.comes_last or (words[-1] if words else token).follows("glue", "with")
        if (is_phrase or due) and not any_has(words, "stat", "view", "ask"):
            silence(*words)


def _time_to_come(purpose: Token) -> list[Token]:
    """The "tomorrow", "next week" or "in two days" right after it; in Korean, right before it."""
    step = -1 if purpose.comes_last else 1
    near = list(takewhile(lambda token: token.has(*_OF_A_TIME_TO_COME), purpose.walk(step)))
    while near and near[-1].has("in", "glue", "number"):
        near.pop()
    is_a_wait = near and near[0].text.lower() == "in" and near[-1].has("span", "length")
    is_next = len(near) > 1 and any_has(near, "next")
    is_later = any(int(t.roles["rel"].partition(":")[2]) > 0 for t in near if t.has("rel"))
    return near if is_next or is_later or (is_a_wait and near[1].has("number")) else []


def _is_story(sentence: list[Token], sentences: list[list[Token]], ends_in_verb: bool) -> bool:
    words = [token for token in sentence if not token.has("mark")]
    others = [token for other in sentences if other is not sentence for token in other]
    # "Only weekends" restricts the question; "I have just inherited this file" does not.
    restricts = any(token.has("only") and not token.follows("yesno") for token in words)
    is_a_question = "?" in sentence[-1].text
    if not others or is_a_question or restricts or any_has(words, "exclude", "write=sure"):
        return False
    if len(words) < FEWEST_WORDS:  # "Interesting." But "Weekends." is part of the question.
        is_chatter = all(token.is_unknown or token.has("skip", "glue", "stop") for token in words)
        return is_chatter and sentence is sentences[0]
    holds_the_only_ask = any_has(words, *_ASKING) and not any_has(others, *_ASKING, "which")
    is_prose = ends_in_verb or _is_prose(words, others)
    return is_prose and not holds_the_only_ask and not _is_request(words, others)


def _is_prose(words: list[Token], others: list[Token]) -> bool:
    """As against a string of keywords."""
    has_subject_or_verb = any_has(words, "speaker") or any_has(words[1:], "yesno")
    has_other_matter = any(word.is_unknown for word in words) and any_has(words, "the", "article")
    leads_to_a_question = words[0].has("glue") and any_has(others, "mark=?")
    return has_subject_or_verb or has_other_matter or leads_to_a_question


def _is_request(words: list[Token], others: list[Token]) -> bool:
    """ "I want to see how it varies" is one, unless a sentence follows that says it exactly."""
    opening = words if words[-1].comes_last else words[:2]
    is_asking = any_has(words, "request") or any_has(opening, "ask", "which")
    later = [token for token in others if token.start > words[-1].start]

    def is_exact(tokens: list[Token], *roles: str) -> bool:
        return any_has(tokens, *roles) and any(token.is_name for token in tokens)

    is_vague = not is_exact(words, "stat", "most", "superlative")
    is_superseded = is_vague and is_exact(later, "stat", "view", "ask")
    return is_asking and any_has(words, *_ASKING, "which") and not is_superseded
