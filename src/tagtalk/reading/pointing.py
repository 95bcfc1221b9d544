"""Times that point at the last answer: "that day", "then", "two hours either side of it"."""

from collections.abc import Iterator
from datetime import timedelta

from tagtalk.domain.request import TimeUnit
from tagtalk.reading.lending import TIME
from tagtalk.reading.lengths import length_of
from tagtalk.reading.spans import Ends, Stretch, Timeline
from tagtalk.reading.tokens import Token, absorb, any_has, any_unused, silence, unused, use

_ONE_MINUTE = timedelta(minutes=1)
_EXTREMES = ("direction", "stat=max", "stat=min")


def mark_then(tokens: list[Token], has_focus: bool) -> None:
    """A question that ends in "then", "at the peak" or "at the top one" is about that moment."""
    words = [token for token in tokens if not token.has("mark")]
    if not words[1:]:
        return
    first = last = words[-1]
    end = last.before if last.has("number=1", "instant") else last
    opener = end.neighbour(-1, past=("the", "that")) if end and end.has(*_EXTREMES) else None
    if opener and opener.text.lower() == "at" and opener.after is not end:
        first = opener
    elif not last.has("then") or last.comes_last or any_has(words, "follow"):
        return
    if has_focus or last.has("number=1"):
        absorb(first, last, tokens)
        first.number, first.keys = None, ()
        first.roles = {"that": "", "then": ""} if has_focus else {"unread": ""}


def mark_meanwhile(tokens: list[Token], focus_lasted: bool) -> None:
    """ "During that" is the last answer's event, or else whenever its test held."""
    for word in [token for token in tokens if token.has("meanwhile", "during", "while", "that")]:
        phrase = _meanwhile_from(word)
        if phrase and word in tokens:
            absorb(word, phrase[-1], tokens)
            silence(word)
            word.roles = {"that": "", "then": ""} if focus_lasted else {"meanwhile": "", "skip": ""}


def _meanwhile_from(word: Token) -> list[Token]:
    if word.has("meanwhile"):
        return [] if word.precedes("mark=,") else [word]
    if word.comes_last:  # 그 구간
        noun = word.touches(1, "noun=event") if word.has("that") else None
        return [word, noun] if noun else []
    rest = [token for token in word.walk(1) if not token.has("mark")]
    is_opened = word.has("during", "while") and not word.has("ask") and word.precedes("pronoun")
    names_nothing = all(
        token.has("skip", "is", "noun=event") and not (token.is_name or token.has("state"))
        for token in rest[1:]
    )
    return [word, *rest] if is_opened and names_nothing else []


def mark_now(tokens: list[Token]) -> None:
    """ "Now plot it" goes on from the last question. "What is it now?" asks for the last value."""
    words = [token for token in tokens if not token.has("mark")]
    asks_more = any_has(words, "stat", *_EXTREMES, "view", "op", "run", "ask", "every", "per")
    is_dated = any_has(words, *TIME, "span", "length", "to", "until", "cmp", "show", "only")
    if words[1:] and words[-1].has("present") and not (asks_more or is_dated):
        words[-1].roles = {"stat": "last", "present": ""}


def pointed_at(tokens: list[Token], has_dates: bool, timeline: Timeline) -> Iterator[Stretch]:
    for word in unused(tokens, "that"):
        noun = word.touches(1, "span", "noun=time", "instant")
        unit = length_of(noun).unit if noun and noun.has("span") and not noun.has("noun") else None
        if has_dates:  # "in May of that year" takes its year anyway
            timeline.points_back |= unit in ("year", "month")
            use(*(word, noun) * (unit in ("year", "month")))
        elif (noun or word.has("then")) and not _is_about_its_own_answer(word):
            ends = focus_of(unit, timeline)
            if ends is None:
                _leave_unread(word, noun, timeline)
                continue
            is_moment = unit is None and ends[1] - ends[0] < _ONE_MINUTE
            if is_moment:  # a reading is wanted of that moment, but a statistic of its day
                is_moment = not any_unused(tokens, "stat", *_EXTREMES, "view", "op", "run", "cause")
                ends = timeline.whole(ends[0], "minute" if is_moment else "day")
            timeline.points_back = True
            use(word, noun)
            yield Stretch(*ends, word, noun or word, is_moment)


def whole_of(tokens: list[Token], timeline: Timeline) -> Iterator[Stretch]:
    """After a question about one day, "the whole week" is that day's."""
    for word in unused(tokens, "ever"):
        noun = word.touches(1, "span") if word.has("all") else None
        if noun and not noun.has("plural") and (ends := focus_of(length_of(noun).unit, timeline)):
            use(word, noun)
            yield Stretch(*ends, word, noun)


def leave_next_unread(tokens: list[Token]) -> None:
    """ "When did it next pass 70?" would otherwise be answered for all the times that it did."""
    is_of_an_event = any_has(tokens, "ask=when") and any_has(tokens, "cmp", "post", "state", "run")
    for word in unused(tokens, "next") if is_of_an_event and not any_has(tokens, "op") else ():
        if not word.precedes("span", "length", "weekday", "direction", "measure"):
            word.roles = {"unread": ""}


def _is_about_its_own_answer(word: Token) -> bool:
    """ "Which day was highest, and what was the total that day?" """
    return any_has(word.walk(-1), *_EXTREMES) and any_has(word.walk(-1), "span", "ask=when")


def _leave_unread(word: Token, noun: Token | None, timeline: Timeline) -> None:
    """With nothing to point at, it would otherwise be answered for all the data."""
    is_of_an_event = any_has(word.walk(-1), "cmp", "post", "state", "run", *_EXTREMES)
    if not is_of_an_event and (timeline.is_follow_up or noun):
        (noun or word).roles["unread"] = ""


def focus_of(unit: TimeUnit | None, timeline: Timeline) -> Ends | None:
    """The day or month that the last answer was about."""
    for ends in filter(None, (timeline.focus, timeline.earlier)):
        around = timeline.whole(ends[0], unit) if unit else ends
        if ends[1] <= around[1]:
            return around
    return None


def widened(stretches: list[Stretch], tokens: list[Token], timeline: Timeline) -> list[Stretch]:
    """A chart of "two hours either side" of a moment: this question's, or the last answer's."""
    for length in unused(tokens, "length") if any_has(tokens, "view", "show") else ():
        word = length.near(1, "around") or length.near(-1, "around")
        is_pointed_at = not stretches or stretches[0].first.has("that")
        ends = timeline.focus if is_pointed_at else stretches[0].ends
        if not (word and ends) or stretches[1:]:
            continue
        use(word, length)
        timeline.points_back |= is_pointed_at
        (start, end), size = ends, length_of(length)
        end = start if end - start <= _ONE_MINUTE else end
        since = timeline.shift(start, -size.count, size.unit)
        return [Stretch(since, timeline.shift(end, size.count, size.unit), length, word)]
    return stretches
