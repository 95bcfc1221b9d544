"""The words of each language, loaded from `languages/*.toml`."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

Roles = Mapping[str, str]
BASE_LANGUAGE = "en"
CJK = "가-힣ぁ-ヿ一-鿿"
# A run of letters, a run of digits, or any one other character.
ATOM = re.compile(rf"[^\W\d_{CJK}]+|\d+|\S")
_IS_CJK = re.compile(f"[{CJK}]")
_JAMO = re.compile("[ㄱ-ㅣ]+")
_PLAIN_MARKS = str.maketrans("’‘`“”−–〜。、", "'''\"\"--~.,")
# Most of the thousands of phrases that are loaded at each start are their own keys.
_OWN_KEY = re.compile("[a-z]+(?: [a-z]+)*")
_HANGUL_WORDS = re.compile("[가-힣 ]+")


def is_cjk(text: str) -> bool:
    return _IS_CJK.match(text) is not None


@cache
def fold(atom: str) -> str:
    """Without case or accents."""
    if atom.isascii() or is_cjk(atom):
        return atom.lower()
    parts = unicodedata.normalize("NFKD", atom.casefold())
    return "".join(c for c in parts if not unicodedata.combining(c)) or atom


def tidy(text: str) -> str:
    """One spelling for full-width forms, quotes and dashes."""
    text = _JAMO.sub(" ", text)  # ㅋㅋ and ㅠㅠ
    text = unicodedata.normalize("NFKC", text.replace("º", "°").replace("\n", ";"))
    return text.translate(_PLAIN_MARKS)


def extend_key(key: str, atom: str) -> str:
    """Spaces count only between two words of letters, since Korean spacing varies by writer."""
    is_word = atom[0].isalpha() and not is_cjk(atom)
    follows_word = key[-1:].isalpha() and not is_cjk(key[-1])
    return f"{key} {atom}" if is_word and follows_word else key + atom


def key_of(phrase: str) -> str:
    if _OWN_KEY.fullmatch(phrase):
        return phrase
    if _HANGUL_WORDS.fullmatch(phrase):
        return phrase.replace(" ", "")
    key = ""
    for atom in ATOM.findall(tidy(phrase)):
        key = extend_key(key, fold(atom))
    return key


@dataclass
class Vocabulary:
    words: dict[str, dict[str, str]] = field(default_factory=dict)
    suffixes: dict[str, dict[str, str]] = field(default_factory=dict)  # only after another word
    stems: dict[str, dict[str, str]] = field(default_factory=dict)  # take any conjugation
    suffix_stems: dict[str, dict[str, str]] = field(default_factory=dict)
    in_names: dict[str, dict[str, str]] = field(default_factory=dict)
    inflections: list[tuple[str, str]] = field(default_factory=list)  # ending, and what it hides
    script: str = ""
    script_is_borrowed: bool = False
    predicate: str = ""
    conjugation: str = ""

    def uninflected(self, word: str) -> list[str]:
        """What the word might be a form of: days, day; varies, vary."""
        return [
            word.removesuffix(ending) + hidden
            for ending, hidden in self.inflections
            if word.endswith(ending) and len(word) - len(ending) >= 3
        ]

    def roles(self, word: str) -> Roles:
        forms = (self.words.get(form) for form in (word, *self.uninflected(word)))
        roles = next(filter(None, forms), {})
        is_only_alike = word not in self.words and not word.endswith("s")  # mining, min
        return {} if is_only_alike and roles.keys() & {"span", "month", "weekday"} else roles


@cache
def language_codes() -> tuple[str, ...]:
    names = (file.name for file in (files("tagtalk.reading") / "languages").iterdir())
    return tuple(sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml")))


def _entries(table: dict[str, str]) -> Iterator[tuple[str, dict[str, str]]]:
    for meaning, listed in table.items():
        roles = {name: value for name, _, value in (r.partition("=") for r in meaning.split())}
        for phrase in filter(None, map(str.strip, re.split(r",\s", listed))):
            yield phrase, roles


@cache
def _load(language: str) -> Vocabulary:
    source = files("tagtalk.reading") / "languages" / f"{language}.toml"
    data = tomllib.loads(source.read_text("utf-8"))
    found = Vocabulary(script=data.get("script", ""), predicate=data.get("predicate", ""))
    found.script_is_borrowed = data.get("script_is_borrowed", False)
    found.conjugation = data.get("conjugation", "")
    for rule in data.get("inflections", ()):
        ending, _, hidden = rule.partition("=")
        found.inflections.append((ending, hidden))
    for phrase, roles in _entries(data["words"]):
        is_suffix = phrase[0] == "-" and is_cjk(phrase[1:])
        tables = (found.suffixes, found.suffix_stems) if is_suffix else (found.words, found.stems)
        table, key = tables[phrase.endswith("*")], key_of(phrase[is_suffix:].removesuffix("*"))
        table[key] = roles | table.get(key, {})
    found.in_names = dict(_entries(data.get("in_names", {})))
    return found


@cache
def vocabulary(*languages: str) -> Vocabulary:
    """Several languages as one. Where they share a word, the last one named wins."""
    merged = Vocabulary()
    for part in map(_load, languages):
        merged.words |= part.words
        merged.suffixes |= part.suffixes
        merged.in_names |= part.in_names
        merged.stems |= part.stems
        merged.suffix_stems |= part.suffix_stems
        merged.inflections += part.inflections
        merged.conjugation += part.conjugation
        merged.predicate = part.predicate or merged.predicate
    return merged


def for_question(language: str) -> Vocabulary:
    return vocabulary(*dict.fromkeys((BASE_LANGUAGE, language)))


def for_names() -> Vocabulary:
    """Tag names come in any language."""
    return vocabulary(*sorted(language_codes(), key=lambda code: code == BASE_LANGUAGE))


def language_of(text: str) -> str | None:
    """By script where that settles it, else by whose words these are. None if it has no words."""
    for code in sorted(language_codes(), key=lambda code: _load(code).script_is_borrowed):
        if (script := _load(code).script) and re.search(script, text):
            return code
    words = [fold(atom) for atom in ATOM.findall(text) if atom.isalpha()]
    spelt = [code for code in language_codes() if not _load(code).script]
    scores = {code: sum(bool(_load(code).roles(word)) for word in words) for code in spelt}
    best = max(spelt, key=lambda code: (scores[code], code == BASE_LANGUAGE))
    return best if scores[best] else None
