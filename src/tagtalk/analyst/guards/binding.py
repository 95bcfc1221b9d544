"""Works out what a sentence says of each numeral: of which tag, statistic, label and date it is."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from tagtalk.analyst.guards.prose.dates import Date
from tagtalk.analyst.guards.prose.names import Name
from tagtalk.analyst.guards.prose.numerals import SECONDS_IN, Numeral
from tagtalk.analyst.guards.prose.sentences import Clause, Item, Sentence, Word

_STATISTIC = ("stat:", "end:", "reading")
_POINTS_BACK = re.compile(r"(?:It|That) was|값은")
_EXPLAINS = re.compile(r"(?:That|This|It)(?:'s| is| was) the|이는|이 값은|[^,]*의 \w+입니다")
_EXPLAINS_AT_ONCE = re.compile(r"(?:—|,| - )? ?(?:that's|that is|which is) the (?!same)")
# Words that add nothing to a clause, so that it still means what the one before it said.
_GLUE = re.compile(
    r"(?i)\b(?:and|with|while|whereas|but|then|the|an?|its|their|that|it|for|of|on|in|at|to|by|is"
    r"|was|were|are|has|had|came|stood|sat|about|around|roughly|only|just|line|tag|s)\b|[^a-z]"
)
_PLURAL = re.compile(
    r"(?i)\b(?:peaks|maxima|maximums|minima|minimums|highs|lows) (?:were|are|of)|각각|→|->"
    r"|\bfrom \d\S* (?:\S+ )?to \d|\d(?: ?[^\s가-힣]+)?에서 \d"
)
_VERSUS = re.compile(r" (?:vs\.?|versus) ")
_SAMPLES = re.compile(
    r"(?i)sample|reading|row|point|hours(?! in| above)\b(?<!\d hours)|missing"
    r"|샘플|표본|측정|행|누락|빠[졌진]"
)
_RUNNER_UP = re.compile(r"[,()] ?(?:(?:closely )?followed|그 ?다음)")
_KOREAN_TURN = re.compile(r"으?로 ")
_Test = Callable[[Item], bool]


@dataclass
class About:
    """Each set of names holds alternatives. Words that were only `inherited` bind loosely."""

    names: dict[str, set[str]] = field(default_factory=dict)
    dates: list[Date] = field(default_factory=list)
    words: list[str] = field(default_factory=list)  # of statistics, the nearest last
    is_inherited: bool = False
    is_plural: bool = False
    is_of_samples: bool = False
    has_other_time: bool = False  # that is not spelt out, such as "the day before"
    is_under_a_heading: bool = False  # whose date may be wider than its items' own
    nearby_dates: list[Date] = field(default_factory=list)  # that it may or may not go with
    own_dates: list[Date] = field(default_factory=list)  # those of them in its own sentence

    def name(self, names: Sequence[Name]) -> None:
        for name in names:
            self.names.setdefault(name.kind, set()).update(name.names)


def is_figure(item: Item) -> bool:
    """As against a limit or a setting, such as the 80 of "above 80" or the 3 of "top 3"."""
    if isinstance(item, Numeral) and item.unit in SECONDS_IN and "over" in item.marks:
        return False  # "over the 31 days"
    return isinstance(item, Numeral) and not (
        "setting" in item.marks and (item.unit != "%" or item.value in (80, 90, 95, 99))
    )


def about(item: Item, sentence: Sentence) -> About:
    place = next(n for n, clause in enumerate(sentence.clauses) if item in clause.items)
    found = About()
    everything = [sentence, *list(sentence.earlier())[:6]]
    around = [*everything, *filter(None, [sentence.following])]
    for kind in {name.kind for one in around for name in one.whole.of(Name)} | _headed(sentence):
        names, _ = _bound(
            item, sentence, place, _is_name(kind), reaches_back=kind in ("tag", "table")
        )
        found.name([name for name in names if isinstance(name, Name)])
    words, found.is_inherited = _bound(item, sentence, place, _is_statistic, reaches_back=False)
    if found.is_inherited and isinstance(item, Numeral) and item.marks & {"over", "under"}:
        words = []  # "it averaged 6, never falling below 2"
    if found.is_inherited and _has_a_verb_of_its_own(item, sentence, place, words):
        words = []  # "it sits at 6 on average, and tops out at 9"
    words = [word for word in words if not _is_past_a_name(item, word, sentence.clauses[place])]
    if nearest := _right_before(item, words, sentence):
        words = [
            w for w in words if w.start <= nearest.start or getattr(w, "role", "") != "reading"
        ]
    if isinstance(item, Numeral) and "spread" in item.marks:
        words, found.is_inherited = [Word(item.start, item.start, "stat:std")], False
    if not words and _is_an_end_of_a_range(item, sentence):
        words = [Word(item.start, item.start, "reading")]
    before = [word for word in words if word.start < item.start]
    found.words = [w.role for w in (*words[len(before) :], *before) if isinstance(w, Word)]
    dates, is_inherited = _bound(item, sentence, place, _is_date, reaches_back=False)
    is_first = not any(
        is_figure(other) and other.start < item.start for other in sentence.whole.items
    )
    found.has_other_time = sentence.clauses[place].has("when")
    if not is_inherited or (is_first and not found.has_other_time):
        found.dates = [date for date in dates if isinstance(date, Date)]
    found.is_under_a_heading = is_inherited and sentence.is_listed
    found.nearby_dates = [date for one in everything[:3] for date in one.whole.of(Date)]
    found.is_plural = bool(_PLURAL.search(sentence.text))
    found.is_of_samples = bool(_SAMPLES.search(sentence.text))
    found.own_dates = sentence.whole.of(Date)
    return found


def _has_a_verb_of_its_own(item: Item, sentence: Sentence, place: int, words: list[Item]) -> bool:
    """Words that another figure has taken carry on only into a clause that says nothing else."""
    own = sentence.clauses[place]
    holders = [c for c in sentence.clauses[:place] if any(word in c.items for word in words)]
    if own.header or not any(is_figure(x) for clause in holders for x in clause.items):
        return False
    is_a_range = all(isinstance(word, Word) and word.role == "reading" for word in words)
    lead = Clause(own.start, item.start, [x for x in own.items if x.end <= item.start])
    is_moving = lead.has("up", "down")  # "it peaked at 9 and dipped to 2"
    return (
        is_moving
        or (is_a_range and holders[-1].is_bracketed)
        or bool(_GLUE.sub("", _rest(sentence, lead)))
    )


def _is_an_end_of_a_range(item: Item, sentence: Sentence) -> bool:
    return any(
        item in (a, b) and sentence.text[a.end : b.start].strip() in ("-", "~")
        for a, b in pairwise(sentence.whole.of(Numeral))
    )


def _is_past_a_name(item: Item, word: Item, clause: Clause) -> bool:
    """In "C 38로 B가 가장 높다", the highest is B."""
    names = [name for name in clause.of(Name) if name.kind.startswith("label")]
    is_between = any(item.start < name.start < word.start for name in names)
    return is_between and any(name.start < item.start for name in names)


def _right_before(item: Item, words: list[Item], sentence: Sentence) -> Item | None:
    """In 최소 2에서 최대 7까지 분포, the word before each figure outranks the verb at the end."""
    earlier = [word for word in words if word.end <= item.start]
    is_tight = earlier and not sentence.text[earlier[-1].end : item.start].strip(" :=은는이가")
    return earlier[-1] if is_tight and isinstance(item, Numeral) else None


def _headed(sentence: Sentence) -> set[str]:
    return {name.kind for c in sentence.clauses if c.header for name in c.header.of(Name)}


def _is_name(kind: str) -> _Test:
    return lambda item: isinstance(item, Name) and item.kind == kind


def _is_statistic(item: Item) -> bool:
    return isinstance(item, Word) and item.role.startswith(_STATISTIC)


def _is_date(item: Item) -> bool:
    return isinstance(item, Date)


def _bound(
    item: Item, sentence: Sentence, place: int, test: _Test, reaches_back: bool
) -> tuple[list[Item], bool]:
    """The items of one kind that go with it, and whether they come from further away."""
    clauses, own = sentence.clauses, sentence.clauses[place]
    if paired := _in_order(item, sentence, test):
        return [paired], False
    previous = next((x for x in reversed(sentence.whole.items) if x.end <= item.start), None)
    if previous and test(previous) and _has_its_own_figure(previous, sentence):
        return [previous], False
    near = _share(item, own, sentence, test) or [
        x for x in (own.header.items if own.header else ()) if test(x)
    ]
    for clause in clauses[place + 1 :] if not near or test is _is_date else ():
        # "9 bar (March 5, 14:00)": what trails, with no figure of its own, is about the last one.
        opener = sentence.text[clause.start : clause.end].lstrip()[:1]
        is_trailing = opener in "(,)" and len(_rest(sentence, clause).split()) <= 3
        is_trailing |= sentence.text.startswith(", the ", clause.start) and clause.has(
            "end:", "stat:"
        )
        is_trailing &= not re.search(r"recently|last|first|latest", _rest(sentence, clause))
        is_trailing &= not _RUNNER_UP.match(sentence.text, clause.start)
        is_trailing |= _EXPLAINS_AT_ONCE.match(sentence.text, clause.start) is not None
        # After a bracket, a Korean particle starts the next phrase.
        is_trailing &= not re.match(r"\)[가-힣]", sentence.text[clause.start : clause.end])
        if clause.of(Numeral) or clause.has("up", "down", "than") or not is_trailing:
            break
        is_last = not any(is_figure(x) and x.start > item.start for x in own.items)
        near += [x for x in clause.items if test(x) and is_last and _may_trail(clause, sentence)]
    if near:
        return near, False
    is_opening = not any(c.of(Name) for c in clauses[: place + 1]) and test is not _is_date
    if is_opening and re.match(r"(?:At|With) ", sentence.text):  # "At 38, line C is the lowest"
        ahead = next((c for c in clauses[place + 1 :] if not c.of(Numeral)), None)
        if ahead and (found := [x for x in ahead.items if test(x)]):
            return found, False
    part = sentence.part_around(item.start)
    for clause in reversed(clauses[:place]):
        found = [x for x in clause.items if test(x)]
        is_other_side = clause.has("than") and not clause.of(Numeral) and test is not _is_statistic
        is_other_side &= not (clause is clauses[place - 1] and _is_bare(item, own, sentence))
        is_own_business = test is _is_date and any(map(is_figure, clause.items))
        if test is _is_date and clause.start < part.start:
            break
        if found and not is_other_side and not is_own_business:
            # A figure that stands by itself, as in "April 5 (12 kWh)", belongs to the words before.
            is_apposed = clause is clauses[place - 1] and not any(map(is_figure, clause.items))
            is_apposed &= _is_bare(item, own, sentence)
            return _with_its_list(found, clause, clauses, test), not (own.header or is_apposed)
    after = sentence.following
    if after and _EXPLAINS.match(after.text) and not any(map(is_figure, after.whole.items)):
        is_only = sum(map(is_figure, sentence.whole.items)) == 1
        is_plain = not after.whole.has("up", "down", "than", "not", "when")
        if is_only and is_plain and (found := [x for x in after.whole.items if test(x)]):
            return found, True
    points_back = bool(_POINTS_BACK.match(sentence.text))
    for earlier in list(sentence.earlier())[
        : 6 if reaches_back else 3 if sentence.is_listed else int(points_back)
    ]:
        if found := [x for x in earlier.whole.items if test(x)]:
            is_compared = earlier.whole.has("than", "up", "down", "when") or earlier.whole.of(
                Numeral
            )
            is_one_time = len(found) == 1 or all(isinstance(x, Date) and x.edge for x in found)
            is_heading = sentence.is_listed and is_one_time and not is_compared
            return (found if test is not _is_date or is_heading else []), True
    return [], True


def _is_bare(item: Item, clause: Clause, sentence: Sentence) -> bool:
    return isinstance(item, Numeral) and not sentence.text[clause.start : item.start].strip(
        " ,("
    ).removeprefix("at")


def _rest(sentence: Sentence, clause: Clause) -> str:
    """The clause without what has been understood of it."""
    text = sentence.text[clause.start : clause.end]
    for item in reversed(clause.items):
        text = text[: item.start - clause.start] + text[item.end - clause.start :]
    return text.strip(" ,().")


def _may_trail(clause: Clause, sentence: Sentence) -> bool:
    """Not if it opens the next item of a list, as in "A 5, B (2024-03) 7"."""
    following = sentence.clauses[sentence.clauses.index(clause) + 1 :]
    is_last = not any(later.of(Numeral) for later in following)
    return (
        clause.is_bracketed
        or is_last
        or "(" in sentence.text[: clause.start + 1].rpartition(")")[2]
    )


def _with_its_list(
    found: list[Item], last: Clause, clauses: list[Clause], test: _Test
) -> list[Item]:
    """Both of "A and B", in "for A and B, the correlation is 0.9"."""
    if test is _is_date and (place := clauses.index(last)) and last.is_bracketed:
        outer = clauses[place - 1]  # "in March (the 1st to the 31st)"
        return found if outer.of(Numeral) else [*outer.of(Date), *found]
    for clause in reversed(clauses[: clauses.index(last)]) if test is not _is_date else ():
        if clause.of(Numeral) or last.of(Numeral) or clause.has("than"):
            break
        found = [*(x for x in clause.items if test(x)), *found]
    return found


def _share(item: Item, clause: Clause, sentence: Sentence, test: _Test) -> list[Item]:
    """In a clause with several figures, each takes what precedes it, or each what follows it."""
    found = [x for x in clause.items if test(x)]
    if found and found[-1].start > item.start and _has_its_own_figure(found[-1], sentence):
        found.pop()
    if found and (turn := _KOREAN_TURN.match(sentence.text, getattr(item, "unit_end", item.end))):
        # In "3월은 118로 4월이 높다", what follows 로 is the next subject.
        earlier: list[Item] = [x for x in found if x.start < turn.end() and not isinstance(x, Word)]
        found = earlier or found
    figures = [x for x in clause.items if x is item or _counts(x, item)]
    if len(figures) < 2 or not found:
        return found
    place = figures.index(item)
    start = figures[place - 1].end if place else clause.start
    end = figures[place + 1].start if place + 1 < len(figures) else clause.end
    before = [x for x in found if start <= x.start < item.start]
    after = [x for x in found if item.start < x.start < end]
    if place and before and not after and _trails(before[0], figures[place - 1], sentence):
        return []  # "the low of 2 on May 5 is far below the average of 6"
    if after and _trails(after[0], item, sentence):
        return after
    leading = [x for x in found if x.start < figures[0].start]
    is_led = bool(before) and getattr(found[-1], "role", "") == "reading"  # 최소 2에서 최대 7 사이
    if found[-1].start > figures[-1].start and not is_led:  # "from 4 in March to 5 in April"
        ranges: list[Item] = [x for x in found if isinstance(x, Word) and x.role == "reading"]
        return after or before or leading or ranges
    return before or ([] if test is _is_date and len(found) > len(leading) else leading)


def _has_its_own_figure(item: Item, sentence: Sentence) -> bool:
    """As March has, in "147 against March (118)"."""
    following = next((x for x in sentence.whole.items if x.start >= item.end), None)
    return (
        isinstance(item, Date | Name)
        and isinstance(following, Numeral)
        and following.unit not in (*SECONDS_IN, "samples", "%")
        and sentence.text[item.end : following.start].strip() == "("
    )


def _trails(date: Item, figure: Item, sentence: Sentence) -> bool:
    between = sentence.text[getattr(figure, "unit_end", figure.end) : date.start]
    return isinstance(date, Date) and between in (" on ", " at ", " in ", " for ", " during ")


def _counts(other: Item, item: Item) -> bool:
    """A limit, a count of samples or a length does not come between a figure and its name."""
    if not (isinstance(other, Numeral) and is_figure(other)):
        return False
    is_aside = other.marks & {"over", "under", "amount"} or other.unit in ("samples", "day", "hour")
    return isinstance(item, Numeral) and not is_aside


def _in_order(item: Item, sentence: Sentence, test: _Test) -> Item | None:
    """ "A and B were 1 and 2, respectively", where the word itself may be left out."""
    figures = [x for x in sentence.whole.items if is_figure(x)]
    found = [x for x in sentence.whole.items if test(x)]
    if item not in figures or len(figures) < 2:
        return None
    for a, b in pairwise(figures):
        named = [x for x in found if x.end < a.start]
        is_a_pair = _VERSUS.fullmatch(sentence.text, getattr(a, "unit_end", 0), b.start)
        if is_a_pair and item in (a, b) and len(named) == 2 and test is not _is_statistic:
            return named[item is b]  # "A beat B (7 vs 5)"
    run = _run_of(item, figures, sentence)
    start = max((x.end for x in figures if x.start < run[0].start), default=0)
    leading = [x for x in found if start <= x.start < run[0].start]
    return _paired(item, found, figures, sentence) or _paired(item, leading, run, sentence)


def _run_of(item: Item, figures: list[Item], sentence: Sentence) -> list[Item]:
    """The figures that are listed with it, with nothing else between them."""
    runs = [[figures[0]]]
    for a, b in pairwise(figures):
        if not _are_listed(a, b, sentence):
            runs.append([])
        runs[-1].append(b)
    return next(run for run in runs if item in run)


def _paired(item: Item, found: list[Item], figures: list[Item], sentence: Sentence) -> Item | None:
    if not 1 < len(figures) <= len(found):
        return None
    if found[-1].start > figures[0].start and found[0].start < figures[-1].start:
        return None
    found = found[-len(figures) :]
    is_two_lists = all(
        _are_listed(a, b, sentence) for row in (found, figures) for a, b in pairwise(row)
    ) and all(sentence.text[a.end : b.start] != " " for a, b in pairwise(found))
    return (
        found[figures.index(item)] if is_two_lists or sentence.whole.has("respectively") else None
    )


def _are_listed(a: Item, b: Item, sentence: Sentence) -> bool:
    gap = sentence.text[getattr(a, "unit_end", a.end) : b.start].strip(" ,")
    return gap in ("", "and", "and the", "와", "과", "및", "/", "·", "±")
