"""Takes out what the user says they do not mean: "the median, not the mean", "4월 말고 9월"."""

from tagtalk.reading.tokens import Token, any_has, silence

_CONTRASTED = ("month", "part=month", "literal", "zone", "unit")
_NEVER_A_FILTER = ("stat", "direction", "view", "noun", "zone")
_FILTERS = ("state", "cmp", "post", "weekday", "shift", "daypart", "season", "test")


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
