"""Checks "higher than", "rose" and "보다 낮다" against the two figures that they compare."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tagtalk.analyst.guards import timing
from tagtalk.analyst.guards.binding import About, about
from tagtalk.analyst.guards.figures import Figure
from tagtalk.analyst.guards.matching import has_the_names, has_the_value
from tagtalk.analyst.guards.prose.dates import Date
from tagtalk.analyst.guards.prose.names import Name
from tagtalk.analyst.guards.prose.numerals import Numeral
from tagtalk.analyst.guards.prose.sentences import Clause, Item, Sentence, Word
from tagtalk.analyst.turn import Asked
from tagtalk.domain.result import Fact

MOST_PAIRS = 6  # with more, almost any number would be some pair's difference
_NOT_LEVELS = {"change", "threshold"}
_ASIDES = ("length", "groups", "score")
_NOUN = re.compile(r" (?!(?:of|in|on|at|by|for|during|over|and|but|as|to|when|that|one)\b)([a-z]+)")
_ENGLISH_OTHER_SIDE = re.compile(r"(?:\bfrom|(?<=%) (?:on|over)) (.*?)(?= to |,(?!\d)|$)")
_KOREAN_OTHER_SIDE = re.compile(
    r"(?<=[\d)A-Za-z%월일년 ])에서| →|[을를](?=[^을를]{0,16}(?:웃|밑|상회|하회))"
)
_APPOSED = re.compile(r"(?:[,(—]| -) ?(?:an? (?:\w+ )?)?")
_NEW_SUBJECT = re.compile(r"so |which |(?<=, )and ")
Pair = tuple[Figure, Figure]


@dataclass(frozen=True)
class Comparison:
    part: Clause
    sign: int  # of the subject less the other side; 0 if only a difference is spoken of
    fault: str | None = None
    amounts: tuple[Figure, ...] = ()  # the differences, percentages and ratios that it allows


def comparisons_in(
    sentence: Sentence, figures: list[Figure], found: dict[Numeral, list[Figure]], asked: Asked
) -> Iterator[Comparison]:
    words = [w for w in sentence.whole.of(Word) if w.role.startswith(("up", "down", "change"))]
    words = [word for word in words if not _is_a_limit(word, sentence, found)]
    words = [word for word in words if not _is_of_something_else(word, sentence)]
    words = [w for w in words if w.role != "change"] or words[:1]
    levels = [
        one for one in figures if not one.kinds & _NOT_LEVELS and one.fact.statistic != "groups"
    ]
    pairs: list[Pair] = []
    for word in words if not sentence.is_question else ():
        part = _part(word, words, sentence)
        sign = 0 if word.role == "change" else 1 if word.role.startswith("up") else -1
        own = sentence.clause_of(word)
        if own.has("not"):
            sign = -sign
        subject, other, is_explicit = _sides(word, part, sentence)
        has_own_subject = any(isinstance(x, Name | Date) and x in subject for x in own.items)
        is_dated = any(isinstance(x, Date) or _is_a_label(x) for x in own.items if x in subject)
        is_alone = is_dated and not other and not own.of(Numeral)
        if is_alone or (has_own_subject and _NEW_SUBJECT.match(sentence.text, own.start)):
            subject = [x for x in subject if x in own.items]  # "..., so March was lower"
        ours, theirs = (_stated(side, found) for side in (subject, other))
        theirs = theirs or ([] if is_explicit else _usual_around(ours, figures))
        if ours and theirs:
            pairs = [(a, b) for a in ours[:2] for b in theirs[:2]]
        elif not (pairs and _sums_up(word, own, sentence)):
            pairs = _pairs(word, sentence, (subject, other), (ours, theirs), levels, asked)
        if _is_over_time(word, sentence):
            pairs = [(b, a) if _is_before(a, b) else (a, b) for a, b in pairs]
        right = [(a, b) for a, b in pairs if sign * (a.fact.value - b.fact.value) > 0 or not sign]
        if own.has("not"):
            right += [(a, b) for a, b in pairs if a.fact.value == b.fact.value]
        fault = None
        if pairs and not right:
            fault = "The figures compare the other way round."
        elif is_explicit and not pairs and any(isinstance(x, Name | Date) for x in other):
            fault = "No tool gave both of the figures that this compares."
        amounts = [one for pair in right for one in _amounts(*pair)]
        yield Comparison(part, sign, fault, tuple(amounts if _are_few(right) else ()))


def ratios_for(ratio: Numeral, found: dict[Numeral, list[Figure]]) -> list[Figure]:
    """In "6.9, three times the usual 2.1", it is of the figures on its two sides."""
    before: list[Item] = [numeral for numeral in found if numeral.start < ratio.start]
    after: list[Item] = [numeral for numeral in found if numeral.start > ratio.start]
    ours, theirs = _stated(before, found), _stated(after[:1], found)
    pairs = [(a, b) for a in ours for b in theirs if a.fact.unit == b.fact.unit]
    amounts = (amount for pair in pairs for amount in _amounts(*pair))
    return [one for one in amounts if one.fact.unit == "ratio" and has_the_value(ratio, one.fact)]


def changes_over_time(figures: list[Figure]) -> Iterator[Figure]:
    """For each series that has figures of just two periods: the later less the earlier."""
    series: dict[object, dict[int, Figure]] = {}
    for one in figures:
        if one.fact.period and not one.kinds & {*_NOT_LEVELS, "count"}:
            key = one.finding, one.tags, one.labels, one.fact.statistic
            series.setdefault(key, {}).setdefault(one.fact.period.start, one)
    for pair in (pair for pair in series.values() if len(pair) == 2):
        earlier, later = (pair[start] for start in sorted(pair))
        sign = -1 if later.fact.value < earlier.fact.value else 1
        for amount in _amounts(later, earlier):
            if amount.fact.unit != "ratio":
                yield replace(amount, fact=replace(amount.fact, value=sign * amount.fact.value))


def _usual_around(readings: list[Figure], figures: list[Figure]) -> list[Figure]:
    """An anomaly rises or falls from the level around it, and not from another anomaly."""
    settings = [one.setting for one in readings if one.finding.job.request.op == "anomaly"]
    return [one for one in figures if one.fact.statistic == "usual" and one.setting in settings]


def _sums_up(word: Word, own: Clause, sentence: Sentence) -> bool:
    """In "it fell from 48 to 41, a decline of 15%", the decline is of the same two figures."""
    is_apposed = _APPOSED.fullmatch(sentence.text, own.start, word.start)
    is_placed = any(isinstance(item, Name | Date) for item in own.items)
    is_bare = not (is_placed or own.has("stat:", "end:", "when", "than"))
    return bool(is_apposed) and is_bare and all("amount" in n.marks for n in own.of(Numeral))


def _is_over_time(word: Word, sentence: Sentence) -> bool:
    """In "a clear rise: 118 in March versus 147 in April", time gives the direction."""
    rest = sentence.text[word.end :]
    is_a_noun = re.search(r"(?i)\b(?:an?|the) (?:\w+ ){0,2}$", sentence.text[: word.start])
    is_comparative = re.search(r"er$|more|less", sentence.text[word.start : word.end])
    return bool(is_a_noun and not is_comparative and re.match(r"[^\d]*[:(].* (?:versus|vs)", rest))


def _is_a_label(item: Item) -> bool:
    return isinstance(item, Name) and item.kind.startswith("label")


def _is_before(a: Figure, b: Figure) -> bool:
    return bool(a.fact.period and b.fact.period and a.fact.period.start < b.fact.period.start)


def _are_few(pairs: list[Pair]) -> bool:
    return len({(a.fact.value, b.fact.value) for a, b in pairs}) <= MOST_PAIRS


def _is_a_limit(word: Word, sentence: Sentence, found: dict[Numeral, list[Figure]]) -> bool:
    """In "above 80" and "fell to 3", nothing is compared with another figure."""
    rest = sentence.text[word.end :]
    if word.role.endswith(":than") and word.end <= len(sentence.text) and rest[:1] == " ":
        following = next((x for x in sentence.whole.items if x.start >= word.end), None)
        if not isinstance(following, Numeral):
            return following is None
        earlier = [x for x in sentence.part_around(word.start).items if x.end <= word.start]
        ours, theirs = _stated(earlier, found), _stated([following], found)
        # But "6.8, below the 7.5 of May 5" sets two of a kind side by side.
        return not {f.fact.statistic for f in ours} & {f.fact.statistic for f in theirs}
    return re.match(r" (?:below|above|under|over|outside)\b", rest) is not None


def _is_of_something_else(word: Word, sentence: Sentence) -> bool:
    """ "Higher demand" is not in the data, and what only might be so is no finding."""
    own = sentence.clause_of(word)
    if own.of(Numeral) or sentence.part_around(word.start).has("than", "up:", "down:"):
        return False
    noun = _NOUN.match(sentence.text, word.end)
    is_known = noun and any(x.start <= noun.start(1) < x.end for x in own.items)
    is_comparative = re.search("er$|more|less", sentence.text[word.start : word.end])
    return bool(noun and is_comparative and not is_known) or own.has("hedge")


def _part(word: Word, words: list[Word], sentence: Sentence) -> Clause:
    """Where there are several comparisons, each has the clauses from its own to the next one's."""
    part = sentence.part_around(word.start)
    starts = [
        sentence.clause_of(w).start if sentence.text[w.start].isascii()
        else sentence.clause_of(w).end
        for w in words if w in part.items
    ]  # fmt: skip
    place = [w for w in words if w in part.items].index(word)
    is_english = sentence.text[word.start].isascii()
    edges = [part.start, *(starts[1:] if is_english else starts[:-1]), part.end]
    start, end = edges[place], edges[place + 1]
    return Clause(start, end, [item for item in part.items if start <= item.start < end])


def _sides(word: Word, part: Clause, sentence: Sentence) -> tuple[list[Item], list[Item], bool]:
    """What is said to be higher or lower, what it is compared with, and whether "than" says so."""
    text = sentence.text
    pivot = next((w for w in part.of(Word) if w.role == "than" and w.start > word.start), None)
    pivot = pivot or next((w for w in part.of(Word) if w.role == "than"), None)
    pivot = word if word.role.endswith(":than") and text[word.start].isascii() else pivot
    start = end = part.start
    if pivot and text[pivot.start].isascii():
        start = pivot.end
        stop = re.compile(r"(?i),(?!\d| \d{4})|:\s|\b(?:by|with|at|and)\b|$").search(
            text, start, part.end
        )
        end = stop.start() if stop else part.end
    elif text[word.start].isascii():
        found = _ENGLISH_OTHER_SIDE.search(text, part.start, part.end)
        is_dated = any(date.start < word.start for date in part.of(Date))
        if found and (is_dated or found[0].startswith("from")):  # "April is up 5% on March"
            start, end = found.span(1)
    elif found := _KOREAN_OTHER_SIDE.search(text, part.start, word.end):
        end = pivot.start if pivot else found.start()
        start = _after_the_subject(text, part.start, end)
    elif pivot:
        start, end = _after_the_subject(text, part.start, pivot.start), pivot.start
    other = [item for item in part.items if start <= item.start < end]
    # What follows "higher than B" goes on about B, or lists others like it.
    last = start if pivot and pivot.start >= word.start else part.end
    if not pivot and other and start > word.start:  # "down 2 from 6, and at its lowest 3"
        going_on = re.compile(r",? and |$").search(text, end, part.end)
        last = going_on.start() if going_on and text.startswith(" to ", end) else start
    if not text[word.start].isascii():
        last = word.start  # a Korean clause ends in its verb
    subject = [item for item in part.items if item not in other and item.start < last]
    turns = [found.end() for found in re.finditer("로 ", text[: word.start])]
    latest = [item for item in subject if turns and item.start >= turns[-1]]
    if not other and any(isinstance(x, Date) or _is_a_label(x) for x in latest):
        subject = latest  # "3월은 118로 4월이 높다"
    return subject, other, pivot is not None


def _after_the_subject(text: str, start: int, end: int) -> int:
    particles = re.compile(r"(?:[은는이가로며고]|,) ").finditer(text, start, end - 1)
    return max((found.end() for found in particles), default=start)


def _stated(side: list[Item], found: dict[Numeral, list[Figure]]) -> list[Figure]:
    """The figures of the last numeral on this side that is a level, as against a difference."""
    for item in reversed(side):
        if isinstance(item, Numeral) and "amount" not in item.marks:
            levels = [f for f in found.get(item, ()) if "change" not in f.kinds]
            levels = [f for f in levels if not (item.unit and f.kinds & {"count", "threshold"})]
            if levels := [f for f in levels if f.fact.statistic not in _ASIDES]:
                return levels
    return []


def _pairs(
    word: Word,
    sentence: Sentence,
    sides: tuple[list[Item], list[Item]],
    stated: tuple[list[Figure], list[Figure]],
    levels: list[Figure],
    asked: Asked,
) -> list[Pair]:
    context = about(word, sentence)
    ours, theirs = (_said(side, word, sentence) for side in sides)
    if not theirs.names and not theirs.dates and not stated[1]:
        ours, theirs = _implied(ours, sides[0])
    for kind, names in context.names.items():
        if kind not in ours.names and kind not in theirs.names:
            ours.names[kind] = names
    spoken = [w.role[5:] for w in sentence.whole.of(Word) if w.role.startswith("stat:")]
    spoken += [
        w.role[4:]
        for w in (*sides[0], *sides[1])
        if isinstance(w, Word) and w.role.startswith("end:")
    ]
    spoken = spoken or asked.plan.slots.intent.stats
    chosen = [one for one in levels if one.kinds & set(spoken)]
    chosen = chosen or [one for one in levels if "count" not in one.kinds] or levels
    firsts = stated[0] or [one for one in chosen if _fits(one, ours, asked)]
    seconds = stated[1] or [
        one for one in (levels if stated[0] else chosen) if _fits(one, theirs, asked)
    ]
    statistics = {one.fact.statistic for one in firsts}
    seconds = [one for one in seconds if one.fact.statistic in statistics]
    is_open = not (theirs.names or theirs.dates or stated[1])
    if (
        is_open
        and _periods(seconds, firsts) != 2
        and len({(f.tags, f.labels) for f in seconds}) != 2
    ):
        return []  # "pressure dropped", of a series with many points
    return [
        (a, b)
        for a in firsts[:200]
        for b in seconds[:200]
        if _are_rivals(a, b, ours, theirs, is_open, bool(stated[1]))
    ]


def _periods(figures: list[Figure], like: list[Figure]) -> int:
    tags = {one.tags for one in like}
    return len({one.fact.period for one in figures if one.tags in tags and one.fact.period})


def _said(side: list[Item], word: Word, sentence: Sentence) -> About:
    """The names and dates of one side. Of several, those in the word's own clause count."""
    own = sentence.clause_of(word)
    found = About()
    names = [
        item for item in side if isinstance(item, Name) and item.kind not in ("quantity", "verb")
    ]
    for kind in {name.kind for name in names}:
        same = [name for name in names if name.kind == kind]
        found.name([name for name in same if name in own.items] or same)
    dates = [item for item in side if isinstance(item, Date)]
    found.dates = [date for date in dates if date in own.items] or dates
    return found


def _implied(ours: About, side: list[Item]) -> tuple[About, About]:
    """With two dates and no "than", it is the later that rose or fell."""
    if len(ours.dates) != 2 or ours.dates[0].fields == ours.dates[1].fields:
        return ours, About()
    earlier, later = (replace(date, edge=None) for date in ours.dates)
    return replace(ours, dates=[later]), About(dates=[earlier])


def _fits(figure: Figure, said: About, asked: Asked) -> bool:
    dates = [replace(d, edge=None) for d in said.dates] if len(said.dates) == 1 else said.dates
    return has_the_names(figure, said, asked) and all(
        timing.fit(d, figure) == "exact" for d in dates
    )


def _are_rivals(
    a: Figure, b: Figure, ours: About, theirs: About, is_open: bool, is_stated: bool
) -> bool:
    """They are the same statistic, and differ only in what the sentence says they do."""
    if (a.fact.statistic, a.fact.unit) != (b.fact.statistic, b.fact.unit):
        return False
    other_series = (a.tags, a.labels, a.fact.table) != (b.tags, b.labels, b.fact.table)
    other_time = (a.fact.period, a.setting.cycles) != (b.fact.period, b.setting.cycles)
    if is_stated:
        return other_series or other_time
    if is_open:
        if other_series:  # "A was higher"
            return (
                not other_time
                and a.fact.unit == b.fact.unit
                and bool(ours.names)
                and (a.tags == b.tags)
            )
        is_later = a.fact.period and b.fact.period and a.fact.period.start > b.fact.period.start
        return other_time and bool(ours.dates or is_later)
    names_a_tag = "tag" in theirs.names or "table" in theirs.names
    if not names_a_tag and a.tags != b.tags:
        return False
    if not theirs.names:
        return other_time and not other_series
    return (other_series and not other_time) or (bool(theirs.dates) and other_time)


def _amounts(a: Figure, b: Figure) -> Iterator[Figure]:
    def figure(value: float, statistic: str, unit: str | None) -> Figure:
        queries = dict.fromkeys(filter(None, (a.fact.query, b.fact.query)))
        fact: Fact = replace(
            a.fact,
            value=value,
            statistic=statistic,
            unit=unit,
            time=None,
            query=";\n".join(queries),
        )
        setting = replace(a.setting, statistics=frozenset({a.fact.statistic}))
        return replace(a, fact=fact, kinds=frozenset({"change"}), setting=setting)

    change = abs(a.fact.value - b.fact.value)
    yield figure(change, "difference", "%p" if a.fact.unit == "%" else a.fact.unit)
    if min(a.fact.value, b.fact.value) > 0:
        yield figure(100 * change / b.fact.value, "percent change", "%")
        yield figure(a.fact.value / b.fact.value, "ratio", "ratio")
