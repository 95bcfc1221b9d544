"""The closed lists of things that the model may say about an unread phrase."""

from tagtalk.analyst.local.phrases import Phrase
from tagtalk.reading.vocabulary import for_question

# The phrase changes nothing about what is computed.
HARMLESS = ("background", "filler", "verb")
# It does, in a way that Tagtalk has no word for.
QUALIFYING = ("name", "place", "time", "condition", "math")
# The model may always say one of these.
UNSURE = ("unknown", "unclear")
# It is another word for one of these. Each has the words that stand in for it in a question.
# None is a quantity, and the model never sees the data's names, so it has no way to offer a
# neighbour for a tag that is missing.
SYNONYMS = {
    "highest": {"en": "highest", "ko": "가장 높은"},
    "lowest": {"en": "lowest", "ko": "가장 낮은"},
    "average": {"en": "average", "ko": "평균"},
    "total": {"en": "total", "ko": "합계"},
    "latest": {"en": "latest", "ko": "최신"},
    "above": {"en": "above", "ko": "초과"},
    "below": {"en": "below", "ko": "미만"},
    "plot": {"en": "plot", "ko": "그래프"},
    "compare": {"en": "compare", "ko": "비교"},
    "correlation": {"en": "correlation", "ko": "상관관계"},
    "anomalies": {"en": "anomalies", "ko": "이상치"},
    "forecast": {"en": "forecast", "ko": "예측"},
    "stuck": {"en": "stuck", "ko": "고착"},
    "missing": {"en": "missing", "ko": "결측"},
}
_SHORTEST_ABBREVIATION = 3
_NEVER_GUESSED = frozenset({"concept", "write", "teach", "forget", "skip", "stop", "unit"})


def longer_spellings(phrase: Phrase) -> list[str]:
    """The rules' own words that it could be short for: "weekday" for "wkday". Never a name."""
    short = phrase.written
    if not (short.isascii() and short.isalpha() and short.islower()):
        return []
    words = [
        word
        for word, roles in for_question("en").words.items()
        if word.isalpha() and not roles.keys() & _NEVER_GUESSED
    ]
    forms = [*words, *(f"{word}s" for word in words if short[-1] == "s" != word[-1])]
    return sorted({form for form in forms if _shortens(short, form)})


def _shortens(short: str, word: str) -> bool:
    """Its start ("correl"), or its letters with few of the vowels ("btwn")."""
    if not _SHORTEST_ABBREVIATION <= len(short) < len(word) or short[0] != word[0]:
        return False
    if word == f"{short}ed":
        return False  # "link" is a word of its own
    letters, vowels = iter(word), sum(letter in "aeiou" for letter in short[1:])
    return word.startswith(short) or (4 * vowels <= len(short) and all(c in letters for c in short))
