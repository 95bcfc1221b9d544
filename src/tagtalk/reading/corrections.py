"""Takes out what the user says they do not mean: "the median, not the mean", "4월 말고 9월"."""

from itertools import takewhile

from tagtalk.reading.tokens import Token, any_has, between, silence

_CONTRASTED = ("month", "part=month", "literal", "zone", "unit")
_NEVER_A_FILTER = ("stat", "direction", "view", "noun", "zone")
_HOURS = ("daypart", "shift")
_FILTERS = ("state", "cmp", "post", "weekday", "shift", "daypart", "season", "test")


def mark_lifted(tokens: list[Token]) -> None:
    """ "Drop the night filter" asks for all hours, where "drop the nights" asks for the days."""
    for word in tokens:  # "put Sundays back" would be read as Sundays alone
        if word.roles.keys() == {"back"} and word.follows(*_HOURS, "weekday"):
            word.roles = {"unread": ""}
    noun = next((token for token in tokens if token.has("filter") and not token.is_name), None)
    if noun is None:
        return
    if noun.comes_last:
        verb = noun.near(1, "exclude", "lift")
        phrase = list(takewhile(lambda token: token.has(*_HOURS, "weekday"), noun.walk(-1)))
    else:
        verb = next((token for token in noun.walk(-1) if token.has("exclude", "not")), None)
        phrase = between(verb, noun) if verb else []
    if verb is None or verb.clause != noun.clause:
        return
    named = [token for token in phrase if not token.has("glue", "that", "all", "hyphen", "only")]
    if not all(token.has(*_HOURS, "weekday", "span=hour", "noun=time") for token in named):
        silence(verb)  # or the opposite of that filter would be applied
        noun.roles = {"unread": ""}
        return
    what = "weekdays" if any_has(named, "weekday") else "hours" if named else "all"
    silence(verb, noun, *phrase)
    noun.roles |= {"lifted": what, "follow": ""}


def drop_retracted(tokens: list[Token]) -> None:
    """ "Not running" and "not weekends" are filters, and stay."""
    for word in [token for token in tokens if token.has("instead")]:
        phrase = _phrase(word)
        rest = [token for token in tokens if token not in phrase and token is not word]
        is_contrasted = any(any_has(phrase, role) and any_has(rest, role) for role in _CONTRASTED)
        is_named = any(token.is_name and not token.has("stat") for token in phrase)
        is_no_filter = any_has(phrase, *_NEVER_A_FILTER) or all(
            t.is_unknown or t.has("glue", "skip") for t in phrase
        )
        if is_contrasted or (is_named and any_has(rest, "stat=count")):
            silence(word, *phrase)
        elif phrase and is_no_filter and not (is_named or any_has(phrase, *_FILTERS)):
            # Its date still holds in "not the coldest of January but the warmest".
            silence(word, *(t for t in phrase if t.is_unknown or t.has(*_NEVER_A_FILTER)))


def _phrase(word: Token) -> list[Token]:
    """The rest of its clause in English. In Korean, the word before it."""
    if not word.comes_last:
        clause = [t for t in word.walk(1) if t.clause == word.clause and not t.has("stop")]
        return clause if word.before is None or word.follows("stop") or " " in word.text else []
    found: list[Token] = []
    for token in word.walk(-1):
        if token.has("stop"):
            break
        found.append(token)
        if not (token.is_attached or token.has("skip", "glue", "restrict")):
            break
    return found
