""" "It peaked on March 5" and "line B was the lowest" are claims, though of no figure."""

import re
from collections.abc import Iterator

from tagtalk.analyst.guards.asserting import says
from tagtalk.analyst.guards.binding import About, about, is_figure
from tagtalk.analyst.guards.figures import Figure
from tagtalk.analyst.guards.matching import mismatch
from tagtalk.analyst.guards.prose.dates import Date
from tagtalk.analyst.guards.prose.names import Name
from tagtalk.analyst.guards.prose.numerals import Numeral
from tagtalk.analyst.guards.prose.sentences import Clause, Sentence, Word
from tagtalk.analyst.turn import Asked

# From a Korean subject to its verb, with a figure only in brackets; and that verb's ending.
_SUBJECT_TO_VERB = re.compile(r"(?:[^\d,()]|\([^()]*\))*[이가은는] [^\d,()]*")
_ENDS_A_CLAUSE = re.compile("[습았었고다]|으며")


def superlatives(sentence: Sentence, figures: list[Figure], asked: Asked) -> Iterator[str]:
    whole = sentence.whole
    is_claim = not (sentence.is_question or whole.has("not") or sentence.text.endswith(":"))
    if not is_claim or says(sentence.text, "offer"):
        return
    for word in (word for word in whole.of(Word) if word.role.startswith("end:")):
        said = _place_of(word, sentence)
        if not said or not (said.dates or any(kind.startswith("label") for kind in said.names)):
            continue
        end = word.role.removeprefix("end:")
        best = [f for f in figures if end in f.ends or (end in f.kinds and not f.is_beaten)]
        best = [f for f in best if f.fact.statistic not in ("samples", "usual")]
        said.words, said.is_inherited = ["reading"], False
        if all(mismatch(one, said, asked) in ("period", "tag or label") for one in best):
            yield "no tool's result has its extreme there."


def _place_of(word: Word, sentence: Sentence) -> About | None:
    """None if it goes with a figure, with which it has been checked."""
    said, own = about(word, sentence), sentence.clause_of(word)
    if not any(map(is_figure, sentence.whole.items)):
        return said
    if label := _korean_subject(word, sentence):
        said.names[label.kind] = set(label.names)
        return said
    return said if not own.of(Numeral) and _is_placed(own, sentence) else None


def _korean_subject(word: Word, sentence: Sentence) -> Name | None:
    """The C of "B(71)가 A보다 높고, C(38)가 가장 낮다"."""
    names = [name for name in sentence.whole.of(Name) if name.end <= word.start]
    label = next((name for name in reversed(names) if name.kind.startswith("label")), None)
    is_its_verb = label and _SUBJECT_TO_VERB.fullmatch(sentence.text, label.end, word.start)
    return label if is_its_verb and _ENDS_A_CLAUSE.match(sentence.text, word.end) else None


def _is_placed(clause: Clause, sentence: Sentence) -> bool:
    """Whether it says where or when, with no figure in brackets after it to go by."""
    # In "B made the most, and its defects are the lowest", the label carries on to another tag.
    holder = sentence.whole if clause.of(Name) else clause
    is_labelled = any(name.kind.startswith("label") for name in holder.of(Name))
    return bool(clause.of(Date)) or (is_labelled and sentence.text[clause.end :][:1] != "(")
