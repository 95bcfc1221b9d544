"""What is said of several figures at once: their order, their likeness, a trend, or the best."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import correlation, fmean

from tagtalk.analyst.guards.asserting import says
from tagtalk.analyst.guards.contests import Contest, Place, spoken_of
from tagtalk.analyst.guards.figures import Figure
from tagtalk.analyst.guards.matching import has_the_value
from tagtalk.analyst.guards.prose.dates import Date
from tagtalk.analyst.guards.prose.names import Name, week_parts_in
from tagtalk.analyst.guards.prose.numerals import Numeral
from tagtalk.analyst.guards.prose.sentences import Clause, Sentence, Word
from tagtalk.analyst.guards.prose.words import patterns
from tagtalk.domain.times import to_datetime

ALIKE = 0.1  # of the larger figure
SLIGHT = 0.25  # of the range of all the figures
_LEADS_TO_IT = re.compile(
    r"(?i)\b(?:than|to|with|versus|vs\.?|against|from|below|above|of|after|before)(?: \w+){0,2} $"
)
_FOLLOWS_IT = re.compile(r"\S*(?: 평균\S*?)? ?(?:보다|대비|비해|비교|의 )")
_Found = re.Match[str]
_Verdict = bool | None  # None if the words are not about that contest


def relations(sentence: Sentence, contests: list[Contest]) -> Iterator[str]:
    """A claim passes if it holds of any of the contests that it may be about."""
    if sentence.is_question or says(sentence.text, "offer"):
        return
    for words, holds, fault in _CLAIMS:
        for found in (found for pattern in words for found in pattern.finditer(sentence.text)):
            part = sentence.part_around(found.start())
            verdicts = {holds(c, found, sentence) for c in spoken_of(contests, part, sentence)}
            if False in verdicts and True not in verdicts and not part.has("hedge"):
                yield fault


def _has(kind: str, sentence: Sentence, clause: Clause | None = None) -> _Found | None:
    clause = clause or sentence.whole
    return patterns("relations")[kind].search(sentence.text, clause.start, clause.end)


def _own(found: _Found, sentence: Sentence) -> Clause:
    return next(clause for clause in sentence.clauses if clause.end > found.start())


def _good_end(contest: Contest) -> int:
    """1 if more is better, -1 if less is, and 0 if the tag's name does not say."""
    name = " ".join(contest.figures[0].tags)
    is_level = contest.varies != "tag" and not contest.figures[0].kinds & {"std", "var", "count"}
    is_good, is_bad = (patterns("relations")[kind].search(name) for kind in ("good", "bad"))
    return (-1 if is_bad else 1 if is_good else 0) if is_level else 0


def _is_in_order(contest: Contest, found: _Found, sentence: Sentence) -> _Verdict:
    part = sentence.part_around(found.start())
    places = [place for place in contest.places(part.items) if len(contest.at(place)) == 1]
    values = list(dict.fromkeys(contest.at(place)[0] for place in places))
    if len(values) < 2 or part.has("respectively", "not"):
        return None
    ends = {"falling": 1, "rising": -1, "best": _good_end(contest), "worst": -_good_end(contest)}
    said = sorted(
        (at.start(), sign) for kind, sign in ends.items() if (at := _has(kind, sentence, part))
    )
    is_a_sequence = contest.varies == "time" or "then" in found[0]
    if not said and is_a_sequence and found[0][0] not in ">순":
        return None  # one thing came after another
    is_listed = any(0 <= place.start - found.end() <= len(" line ") for place in places)
    if "then" in found[0] and (part.has("up", "down") or not is_listed):
        return None
    ranked = sorted(set(contest.values), reverse=True)
    turns = [ranked.index(value) for value in values]
    signs = [said[0][1]] if said and said[0][1] else [1, -1] if said else [1]
    # "Followed by" leaves nobody out, though the last of all may be named after it.
    is_next = places[0].start < found.start() < places[1].start and found[0] != ">"
    return any(
        all(sign * (b - a) > 0 for a, b in pairwise(turns))
        and not (is_next and abs(turns[1] - turns[0]) > 1)
        for sign in signs
    )


def _is_the_end(contest: Contest, found: _Found, sentence: Sentence) -> _Verdict:
    """Of "best" and "worst". Where the good end is not known, either end will do."""
    own, part = _own(found, sentence), sentence.part_around(found.start())
    before = [item for item in part.items if item.start < found.start()]
    places = contest.places(own.items) or contest.places(before)[-1:]
    is_ranked = re.search(r"(?i)(?:second|next|번째로)[ -]?$", sentence.text[: found.start()])
    if not places or own.has("not") or is_ranked or _has("except", sentence, own):
        return None
    nearest = min(places, key=lambda place: abs(place.start - found.start()))
    if len(values := contest.at(nearest)) != 1 or re.search(
        " to ", sentence.text[own.start : own.end]
    ):
        return None
    sign = _good_end(contest) * (1 if found.re is patterns("relations")["best"] else -1)
    ends = {1: max(contest.values), -1: min(contest.values)}
    return values[0] == ends[sign] if sign else values[0] in ends.values()


def _is_second(contest: Contest, found: _Found, sentence: Sentence) -> _Verdict:
    own = _own(found, sentence)
    places = contest.places(own.items)
    if len(places) != 1 or len(values := contest.at(places[0])) != 1 or own.has("not"):
        return None
    is_from_the_top = not re.search("(?i)lowest|smallest|[낮적작]", found[0])
    return sorted(contest.values, reverse=is_from_the_top)[1] == values[0]


def _is_better(contest: Contest, found: _Found, sentence: Sentence) -> _Verdict:
    """Of "better" and "worse". In both languages, the subject is named first."""
    part = sentence.part_around(found.start())
    values = [contest.at(place) for place in contest.places(part.items)]
    sign = _good_end(contest) * (1 if found.re is patterns("relations")["better"] else -1)
    if list(map(len, values)) != [1, 1] or not sign or part.has("not"):
        return None
    return sign * (values[0][0] - values[1][0]) > 0


def _is_alike(contest: Contest, found: _Found, sentence: Sentence) -> _Verdict:
    own, part = _own(found, sentence), sentence.part_around(found.start())
    if any(w.role == "not" and w.end <= found.start() for w in own.of(Word)):
        return None
    if _has("except", sentence) or part.has("up", "down", "end:"):
        return None
    weeks = [name for name in week_parts_in(sentence.text) if part.start <= name.start < part.end]
    places = contest.places([*part.items, *weeks])
    named = [fmean(values) for place in places if (values := contest.at(_bare(place)))]
    stated = [
        one.fact.value
        for one in contest.figures
        if any(has_the_value(numeral, one.fact) for numeral in part.of(Numeral))
    ]
    is_of_all = len(contest.figures) == 2 or _has("all", sentence, part)
    values = next((one for one in (named, stated) if len(set(one)) > 1), [])
    is_pinned = any(isinstance(item, Date) for item in part.items) or part.has("when")
    if not values and is_of_all and not (places or is_pinned or contest.varies == "tag"):
        values = contest.values
    if not values:
        return None
    gap, whole = max(values) - min(values), max(contest.values) - min(contest.values)
    return gap <= max(ALIKE * max(map(abs, values)), SLIGHT * whole)


def _bare(place: Place) -> Place:
    return replace(place, edge=None) if isinstance(place, Date) else place


def _moves_so(contest: Contest, found: _Found, sentence: Sentence) -> _Verdict:
    """ "Every month" allows no step back, "steadily" a slight one, and "a trend" any."""
    own, part = _own(found, sentence), sentence.part_around(found.start())
    rises, falls = (
        own.has(way) or bool(_has(f"{way}ward", sentence, own)) for way in ("up", "down")
    )
    is_of_levels = part.has("than", "up:", "down:") or re.search(
        r"\b(?:high|low)er\b|[높낮][았습은게]", sentence.text[own.start : own.end]
    )
    if rises == falls or is_of_levels or own.has("not", "when") or _has("except", sentence):
        return None
    values, sign = _over_time(contest, part.of(Date)), 1 if rises else -1
    if len(values) < 3 or len(set(values)) < 2:
        return None
    steps = [sign * (b - a) for a, b in pairwise(values)]
    if found.re is patterns("relations")["every"]:
        is_qualified = re.search(r"\bbut\b|지만|으나", sentence.text[found.end() :])
        return min(steps) > 0 or (bool(is_qualified) and sum(steps) > 0)
    if found.re is patterns("relations")["steadily"]:
        return sum(steps) > 0 and -min(steps) <= SLIGHT * (max(values) - min(values))
    return sign * correlation(range(len(values)), values) > -0.5


def _over_time(contest: Contest, dates: list[Date]) -> list[float]:
    """Its values in the order of time, between the dates that are given."""
    timed = {one.fact.period.start: one for one in contest.figures if one.fact.period}
    series = [timed[start] for start in sorted(timed)]
    spots = [[n for n, one in enumerate(series) if _starts_in(one, date)] for date in dates]
    if not all(spots):
        return []
    if len(dates) > 1:
        series = series[min(map(min, spots)) : max(map(max, spots)) + 1]
    elif dates:
        first = 0 if dates[0].edge == "end" else spots[0][0]
        series = series[first : None if dates[0].edge == "start" else spots[0][-1] + 1]
    return [one.fact.value for one in series]


def _starts_in(figure: Figure, date: Date) -> bool:
    period = figure.fact.period
    return bool(period and date.holds(to_datetime(period.start, figure.finding.job.zone)))


def _suits_the_days(contest: Contest, found: _Found, sentence: Sentence) -> _Verdict:
    """Of weekends and weekdays, where the result has a figure for each day of the week."""
    own, part = _own(found, sentence), sentence.part_around(found.start())
    named = [name for name in week_parts_in(sentence.text) if part.start <= name.start < part.end]
    this = next(name for name in named if name.start == found.start())
    if found[0].lower() == "weekday" and len(named) < 2:
        return None  # it may mean any day of the week
    ours = contest.at(this)
    theirs = [value for value in contest.values if value not in ours]
    if not (ours and theirs) or contest.varies != "time" or own.of(Date) or own.has("not"):
        return None
    subjects = [name for name in named if not _is_the_other_side(name, sentence)]
    if [name for name in subjects if own.start <= name.start < own.end] != [this]:
        return None
    for numeral in own.of(Numeral):
        equal = [one.fact.value for one in contest.figures if has_the_value(numeral, one.fact)]
        if equal and not own.has("up", "down"):
            return bool(set(equal) & set(ours))
    scope = part if len(subjects) == 1 and part.has("than") else own
    rises, falls = scope.has("up", "end:max"), scope.has("down", "end:min")
    if rises == falls or _has("except", sentence):
        return None
    return (fmean(ours) > fmean(theirs)) == rises


def _is_the_other_side(name: Name, sentence: Sentence) -> bool:
    before, after = sentence.text[: name.start], sentence.text[name.end :]
    return bool(_LEADS_TO_IT.search(before) or _FOLLOWS_IT.match(after))


def _words(*kinds: str) -> list[re.Pattern[str]]:
    return [patterns("relations")[kind] for kind in kinds]


_CLAIMS = (
    (_words("order"), _is_in_order, "the figures stand in another order."),
    (_words("best", "worst"), _is_the_end, "the figures have another as the best or the worst."),
    (_words("second"), _is_second, "the figures have another in that place."),
    (_words("better", "worse"), _is_better, "the figures compare the other way round."),
    (_words("same"), _is_alike, "the figures differ too much to be called alike."),
    (_words("every", "steadily", "trend"), _moves_so, "the figures do not move that way."),
    (list(patterns("week").values()), _suits_the_days, "weekends and weekdays are mixed up."),
)
