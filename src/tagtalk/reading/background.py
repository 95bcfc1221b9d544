"""Tells the question from the story around it.

In "We are reviewing the winter budget. What was the average flow?" the first sentence asks for
nothing. Such a sentence lends the question what it lacks (a tag, a station, a date, a limit), and
the rest of it is made harmless.
"""

import re

from tagtalk.reading.name_index import NameIndex
from tagtalk.reading.tokens import Token, any_has, link, silence
from tagtalk.reading.vocabulary import Vocabulary

_ASKING = ("stat", "direction", "ask", "view", "op", "run", "measure", "cmp", "post", "compare")
_TIME = (
    "month",
    "literal",
    "part",
    "rel",
    "clock",
    "meridiem",
    "half",
    "letter",
    "weekday",
    "shift",
)
_WITH_TIME = ("to", "from", "between", "and", "first", "last", "ordinal", "span", "this", "until")
_BOUNDS = ("before", "after", "since")
_TEST = ("cmp", "post", "test", "between", "outside", "limit", "and", "to")
_ALWAYS_KEPT = ("glue", "stop", "premise", "zone", "stored", "is", "follow", "bearing")
FEWEST_WORDS = 3


def quieten(tokens: list[Token], text: str, vocabulary: Vocabulary, index: NameIndex) -> None:
    if any_has(tokens, "teach") and not any_has(tokens, "mark=?"):
        return  # every word of a lesson counts
    _quieten_purposes(tokens)
    sentences = _sentences(tokens, text, vocabulary)
    story = [s for s in sentences if _is_story(s, sentences, text, vocabulary)]
    told = [token for sentence in story for token in sentence]
    asked = [token for token in tokens if token not in told]
    if not (any_has(asked, *_ASKING, "which", "write") or any(t.is_name for t in asked)):
        return
    _resolve_that_figure(asked, told, tokens)
    lent = _lent(asked, told, index)
    for token in told:
        if token in lent:
            token.roles["aside"] = ""
        elif token.has(*_ALWAYS_KEPT):
            token.keys, token.exact = (), frozenset()
            token.roles = {
                role: value for role, value in token.roles.items() if role in _ALWAYS_KEPT
            }
        else:
            could_matter = token.is_name or token.has(
                *_ASKING, *_TIME, "state", "season", "daypart"
            )
            silence(token)
            token.roles |= {"set_aside": ""} if could_matter else {}


def _quieten_purposes(tokens: list[Token]) -> None:
    """ "For the tariff review" says why, whatever words it has before "review"."""
    for token in tokens:
        if not token.has("purpose") or token.is_name:
            continue
        words = []
        for word in token.walk(-1):
            if word.has("glue", "stop", "with") or word.is_name or word.has("number", *_TIME):
                break
            words.append(word)
        is_phrase = token.comes_last or (words[-1] if words else token).follows("glue", "with")
        if is_phrase and not any_has(words, "stat", "view", "ask"):
            silence(*words)


def _sentences(tokens: list[Token], text: str, vocabulary: Vocabulary) -> list[list[Token]]:
    sentences: list[list[Token]] = [[]]
    for token in tokens:
        sentences[-1].append(token)
        after_a_verb = token.follows("glue", "skip", "stop") and _ends_in_verb(
            text[: token.start], vocabulary
        )
        if token.has("stop") and (not token.has("stop=comma") or after_a_verb):
            sentences.append([])
    return [sentence for sentence in sentences if not all(t.has("glue", "stop") for t in sentence)]


def _ends_in_verb(text: str, vocabulary: Vocabulary) -> bool:
    return bool(vocabulary.predicate and re.search(vocabulary.predicate, text.rstrip(" .,!")))


def _restricts(sentence: list[Token]) -> bool:
    """ "Only weekends" does; "I have just inherited this file" does not."""
    return any(token.has("only") and not token.follows("yesno") for token in sentence)


def _is_story(
    sentence: list[Token], sentences: list[list[Token]], text: str, vocabulary: Vocabulary
) -> bool:
    words = [token for token in sentence if not token.has("mark")]
    others = [token for other in sentences if other is not sentence for token in other]
    if (
        not others
        or "?" in sentence[-1].text
        or any_has(sentence, "exclude", "write=sure")
        or _restricts(sentence)
    ):
        return False
    if len(words) < FEWEST_WORDS:  # "Interesting." But "Weekends." is part of the question.
        return (
            all(t.is_unknown or t.has("skip", "glue", "stop") for t in words)
            and sentence is sentences[0]
        )
    is_prose = any_has(words, "speaker") or any_has(words[1:], "yesno")
    is_prose |= any(token.is_unknown for token in words) and any_has(words, "the", "article")
    is_prose |= words[0].has("glue") and any_has(others, "mark=?")
    is_prose |= _ends_in_verb(text[: sentence[-1].end], vocabulary)
    is_request = (
        any_has(words, "request")
        or any_has(words[:2], "ask", "which")
        or (words[-1].comes_last and any_has(words, "ask", "which"))
    )
    is_request &= any_has(words, *_ASKING, "which")
    later = [token for token in others if token.start > sentence[-1].start]
    is_superseded = any_has(later, "stat", "view", "ask") and any(token.is_name for token in later)
    is_superseded &= not any_has(words, "most", "superlative") or not any_has(words, "ask", "which")
    is_only_ask = any_has(words, *_ASKING) and not any_has(others, *_ASKING, "which")
    return is_prose and not is_only_ask and (is_superseded or not is_request)


def _resolve_that_figure(asked: list[Token], told: list[Token], tokens: list[Token]) -> None:
    """In "The limit is 80. How often was it above that?", "that" is 80."""
    figures = [
        t for t in told if t.number is not None and not (t.precedes(*_TIME) or t.follows(*_TIME))
    ]
    for token in asked if len(figures) == 1 else ():
        test = token.near(-1, "cmp") or token.near(
            1, "post", past=("glue", "noun", "plain", "limit")
        )
        if test and token.has("pronoun"):
            noun = token.touches(1, "noun", "plain", "limit", "skip")
            token.roles, token.number, token.text = {}, figures[0].number, figures[0].text
            if noun and not noun.has("glue"):
                tokens.remove(noun)
                link(tokens)
            return


def _lent(asked: list[Token], told: list[Token], index: NameIndex) -> set[Token]:
    def kinds(token: Token) -> set[str]:
        if (
            token.has("glue", "skip", "thing", "plain", "stat", "noun")
            and not token.exact
            and not token.has("quantity")
        ):
            return set()
        found = (index.entities[place] for place in token.exact or index.matching(token.keys))
        return {
            "tag" if entity.kind == "tag" else "owner"
            for entity in found
            if entity.kind != "column"
        }

    named = {kind for token in asked for kind in kinds(token)}
    lent = {token for token in told if kinds(token) - named}
    lent |= {
        token
        for token in told
        if token.has("quantity")
        and not token.is_name
        and "tag" not in named
        and not token.precedes("purpose", "skip")
    }
    for name in list(lent):  # a name keeps its number, and the word that may make it another
        lent |= {
            t
            for t in (name.before, name.after)
            if t in told
            and t
            and (
                t.has("number", "thing", "concept")
                or (t.is_unknown and t is name.before and not t.comes_last)
            )
        }
    if not any(_is_time(token) for token in asked) and not any_has(asked, "ever"):
        times = [
            t
            for t in told
            if _is_time(t)
            and not (
                t.has("once") or (t.after and t.after.is_unknown and t.has("weekday", "shift"))
            )
        ]
        roles = (*_WITH_TIME, *(() if any_has(asked, *_BOUNDS) else _BOUNDS), "number")
        lent |= {
            t
            for t in told
            if times
            and (t in times or t.has(*roles))
            and not t.is_name
            and _is_beside_time(t, told)
        }
    has_test = any(
        t.has("test")
        or (
            t.has("number")
            and (t.follows("cmp") or t.near(1, "post", past=("unit", "counter", "glue")))
        )
        for t in asked
    )
    is_counting = any_has(
        asked, "ask=howmany", "ask=howlong", "ask=howoften", "ask=share", "ask=when", "pronoun"
    )
    if (
        is_counting
        and not has_test
        and not any_has(asked, "stat", "direction", "run")
        and any_has(told, "cmp", "post", "limit")
    ):
        lent |= {
            token
            for token in told
            if token.has(*_TEST, "number", "counter") or kinds(token) == {"tag"}
        }
    if not any_has(asked, "stat", "op", "run", "cmp", "post", "ask=howmany", "ask=howlong"):
        lent |= {t for t in told if t.has("stat", "every", "per") and not t.has("first", "last")}
    if not any_has(asked, "stat", "direction", "view", "op", "run", "cmp", "post"):
        lent |= {token for token in told if token.has("run")}  # "There is a hole in it. Where?"
    lent |= {t for t in told if t.has("unit") and (t.near(-1, "stored", "in") or t.before in lent)}
    if any_has(asked, "premise"):
        lent |= {token for token in told if token.has("lean", "compare", "direction")}
    return lent


def _is_time(token: Token) -> bool:
    is_year = token.is_whole and re.fullmatch(r"(19|20)\d\d", token.text) is not None
    if token.has("part", "letter"):
        return token.follows("number") or (token.has("letter") and token.precedes("number"))
    is_nth = token.has("span") and token.follows("first", "last", "ordinal", "this")
    return (token.has(*_TIME) and not token.has("daypart")) or is_year or is_nth


def _is_beside_time(token: Token, told: list[Token]) -> bool:
    around = (
        token,
        token.neighbour(1),
        token.neighbour(-1),
        token.after and token.after.neighbour(1),
    )
    return any(other is not None and other in told and _is_time(other) for other in around)
