"""Another way to pair a sentence's figures with its names and dates, where the nearest will not do.

In "higher in April than in March: 147 against 118", the date nearest to 147 is March. But March has
a figure of its own there, April has none, and both pairs keep their order. A swap would cross them.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from tagtalk.analyst.guards import timing
from tagtalk.analyst.guards.binding import About
from tagtalk.analyst.guards.figures import Figure
from tagtalk.analyst.guards.matching import COUNTED
from tagtalk.analyst.guards.prose.dates import Date
from tagtalk.analyst.guards.prose.names import Name
from tagtalk.analyst.guards.prose.numerals import SECONDS_IN, Numeral
from tagtalk.analyst.guards.prose.sentences import Sentence, Word

_AFTER_THE_FIRST = re.compile(r"\d\S*(?: \S+)? (?:vs\.?|versus) $|각각 [^가-힣]+[,와과] $")
_Qualifier = Date | Name | Word


def other_readings(
    numeral: Numeral,
    figure: Figure,
    said: About,
    sentence: Sentence,
    valued: Mapping[Numeral, list[Figure]],
) -> Iterator[About]:
    """`valued` has the figures that each numeral of the sentence equals."""
    whole = sentence.whole
    unspelt: list[_Qualifier] = [word for word in whole.of(Word) if word.role == "when"]
    kinds: list[tuple[list[_Qualifier], list[_Qualifier]]] = [([*whole.of(Date)], [*said.dates])]
    for kind, names in said.names.items():
        same = [name for name in whole.of(Name) if name.kind == kind]
        kinds.append(([*same], [name for name in same if name.names <= names]))
    for every, bound in kinds:
        wrong = [one for one in bound if not _fits(one, figure)]
        right = [one for one in every if _fits(one, figure)]
        if len(wrong) != 1 or sum(_is_the_same(one, wrong[0]) for one in every) != 1:
            continue
        right = right or (unspelt if isinstance(wrong[0], Date) else [])
        takers = [
            other
            for other, figures in valued.items()
            if other is not numeral
            and other.value != numeral.value
            and any(_fits(wrong[0], one) and one.kinds & figure.kinds for one in figures)
        ]
        if len(right) == 1 and takers:
            is_first = wrong[0].start < right[0].start
            if all((other.start < numeral.start) == is_first for other in takers):
                yield _with(said, right[0])
    yield from _by_its_unit(numeral, figure, said, sentence)
    if _is_the_other_of_two(numeral, figure, sentence):
        yield replace(said, names=said.names | {"tag": set(figure.tags)})


def _is_the_other_of_two(numeral: Numeral, figure: Figure, sentence: Sentence) -> bool:
    """In "supply was the steadier (0.41 vs 0.75)", the second is that of the tag not named."""
    request = figure.finding.job.request
    tags = [name for name in sentence.whole.of(Name) if name.kind == "tag"]
    is_named = len(tags) > 1 or any(_fits(name, figure) for name in tags)
    is_of_two = len(request.tags) == 2 and len(request.periods) < 2 and not figure.is_one_of_many
    is_second = _AFTER_THE_FIRST.search(sentence.text[: numeral.start])
    return is_of_two and not is_named and bool(is_second)


def _by_its_unit(
    numeral: Numeral, figure: Figure, said: About, sentence: Sentence
) -> Iterator[About]:
    """In "pressure was 6 bar and flow 118 m³/h, and only the 2 bar stands out", bar says which."""
    own = sentence.clause_of(numeral)
    if own.of(Name) or not numeral.unit or numeral.unit in (*COUNTED, *SECONDS_IN, "%"):
        return
    shown_in = {
        name: {other.unit for other in clause.of(Numeral) if other.unit}
        for clause in sentence.clauses
        for name in clause.of(Name)
        if name.kind == "tag"
    }
    alike = [name for name, units in shown_in.items() if not units or numeral.unit in units]
    if len(alike) == 1 and shown_in[alike[0]] and _fits(alike[0], figure):
        yield _with(said, alike[0])


def _fits(item: _Qualifier, figure: Figure) -> bool:
    if isinstance(item, Date):
        return timing.fit(item, figure) == "exact"
    return isinstance(item, Name) and bool(item.names & (figure.tags | figure.labels))


def _is_the_same(a: _Qualifier, b: _Qualifier) -> bool:
    return all(getattr(a, field, None) == getattr(b, field, None) for field in ("fields", "names"))


def _with(said: About, item: _Qualifier) -> About:
    if isinstance(item, Name):
        return replace(said, names=said.names | {item.kind: set(item.names)})
    return replace(said, dates=[item] if isinstance(item, Date) else [])
