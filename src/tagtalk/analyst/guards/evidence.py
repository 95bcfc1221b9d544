"""The evidence guard: every figure, date, comparison and tag name is one that the record backs."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import replace

from tagtalk.agent import Context, FalseReport
from tagtalk.analyst import citing
from tagtalk.analyst.citing import Citation, Cited
from tagtalk.analyst.guards import backed, references, timing
from tagtalk.analyst.guards.asserting import says
from tagtalk.analyst.guards.binding import About, about, is_figure
from tagtalk.analyst.guards.comparisons import (
    Comparison,
    changes_over_time,
    comparisons_in,
    ratios_for,
)
from tagtalk.analyst.guards.contests import contests_of
from tagtalk.analyst.guards.figures import WEEK_PARTS, Figure, figures_of, rank
from tagtalk.analyst.guards.matching import (
    has_the_names,
    has_the_value,
    is_a_change_of_it,
    mismatch,
)
from tagtalk.analyst.guards.misuse import Misuse
from tagtalk.analyst.guards.prose.dates import Date, dates_in
from tagtalk.analyst.guards.prose.names import Name
from tagtalk.analyst.guards.prose.numerals import SECONDS_IN, Numeral, numerals_in
from tagtalk.analyst.guards.prose.sentences import (
    Clause,
    Sentence,
    plain,
    sentences_of,
    spans_of_sentences,
)
from tagtalk.analyst.guards.relations import relations
from tagtalk.analyst.guards.second_reading import other_readings
from tagtalk.analyst.guards.settings import Settings
from tagtalk.analyst.guards.strays import Strays
from tagtalk.analyst.guards.superlatives import superlatives
from tagtalk.analyst.guards.table_claims import table_claims
from tagtalk.analyst.tool_text import rows_shown
from tagtalk.analyst.turn import Turn
from tagtalk.domain.result import MOST_ROWS, Fact
from tagtalk.reading.name_index import whole_key

LONGEST_ANSWER = 12_000
MOST_FAULTS_TOLD = 4
_IDENTIFIER = re.compile(
    r"(?<![\w.-])(?:[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+|[A-Z]{2,}-?\d+[A-Z]?)"
)
_PART_OF_THE_DAY = re.compile(r"(?: (?:or|and|to) \d\d?)? in the (morning|afternoon|evening)")
_WORDS_OF_THE_TRADE = re.compile(r"(?i)iso\d*|utc|gmt|co2|no2|so2|pm\d+|find_tags")


async def evidence(ctx: Context[Turn], text: str) -> None:
    await asyncio.to_thread(_check, ctx, text)  # other chats share the event loop


def _check(ctx: Context[Turn], text: str) -> None:
    turn = ctx.state
    turn.passed = None
    if len(text) > LONGEST_ANSWER:
        raise FalseReport("The answer is too long to check. The user sees the tables; be brief.")
    answer = references.printed(text, turn)
    audit = _Audit(turn, " ".join([ctx.prompt, *(step.text for step in ctx.record.steps)]))
    if faults := list(dict.fromkeys(audit.faults_in(answer))):
        advice = "State only what the tools gave, or call a tool for the rest."
        raise FalseReport(" ".join([*faults[:MOST_FAULTS_TOLD], advice]))
    turn.passed = Cited(answer, tuple(audit.citations))


class _Audit:
    def __init__(self, turn: Turn, shown: str) -> None:
        self.citations: list[Citation] = []
        self._turn, self._asked, self._shown = turn, turn.question, shown
        findings = [*turn.findings, *reversed(turn.earlier)]
        self._figures = [figure for finding in findings for figure in figures_of(finding)]
        singles = [
            f for f in self._figures if f.finding in turn.findings and not f.finding.result.tables
        ]
        rank(singles, ("max", "min"))
        self._contests = contests_of(self._figures)
        self._timeline = timing.Timeline(turn, findings)
        self._settings = Settings(turn, findings, self._figures)
        self._strays = Strays(self._figures, turn)
        self._previews = {MOST_ROWS} | {
            count
            for finding in findings
            for table in finding.result.tables
            for count in (len(rows_shown(table, finding.voice)), len(table.rows))
        }
        self._passages = [
            plain(f"{one.document}. {one.section}. {one.text}")[0] for one in backed.passages(turn)
        ]
        self._quotable = [numeral for text in self._passages for numeral in numerals_in(text)]
        self._own_words = _own_words(turn)
        self._is_first = True

    def faults_in(self, answer: str) -> Iterator[str]:
        checked = backed.blanked(answer, self._turn)
        for query in (q for f in (*self._turn.findings, *self._turn.earlier) for q in f.queries):
            checked = checked.replace(query, re.sub(r"\S", " ", query))
        self._misuse = Misuse(self._figures, self._asked, checked)
        by_week = any(figure.labels & WEEK_PARTS.keys() for figure in self._figures)
        for sentence in sentences_of(checked, self._asked.context, by_week):
            faults = [*self._numerals(sentence), *self._dates(sentence), *self._names(sentence)]
            faults += superlatives(sentence, self._figures, self._asked)
            faults += relations(sentence, self._contests)
            faults += table_claims(sentence, self._turn)
            if _key(sentence.text) not in self._own_words:
                yield from (f'In "{sentence.text[:100]}": {fault}' for fault in faults[:2])

    def _numerals(self, sentence: Sentence) -> Iterator[str]:
        numerals = sentence.whole.of(Numeral)
        said = {numeral: self._about(numeral, sentence) for numeral in numerals}
        valued = {numeral: self._equal_to(numeral, sentence) for numeral in numerals}
        tried = {n: list(self._tried(n, said[n], sentence, valued)) for n in numerals}
        found = {n: [figure for figure, fault in tried[n] if not fault] for n in numerals}
        comparisons = list(comparisons_in(sentence, self._figures, found, self._asked))
        for numeral in (numeral for numeral in numerals if numeral.unit == "ratio"):
            found[numeral] += ratios_for(numeral, found)
        yield from (one.fault for one in comparisons if one.fault)
        for numeral in numerals:
            figures = self._with_amounts(numeral, said[numeral], found[numeral], comparisons)
            clause = sentence.clause_of(numeral)
            text = sentence.text[numeral.start : numeral.unit_end]
            if figures:
                self._cite(numeral, figures, sentence)
            elif self._is_no_figure(numeral, sentence):
                continue
            elif self._settings.allow(numeral, said[numeral], clause, self._previews):
                yield from self._limit_passed(numeral, sentence, clause)
            elif wrong := next(((f, fault) for f, fault in tried[numeral] if fault), None):
                fact = wrong[0].fact
                owner = ", ".join([*sorted(wrong[0].tags)[:3], *fact.labels])
                when = f" for {wrong[0].finding.voice.plain(fact.period)}" * bool(fact.period)
                yield f"{text} is the {fact.statistic} of {owner}{when}; the {wrong[1]} differs."
            else:
                yield f"no tool gave {text} in this role."

    def _is_no_figure(self, numeral: Numeral, sentence: Sentence) -> bool:
        tests = (self._is_a_time, self._is_quoted, _is_an_offered_period)
        return any(test(numeral, sentence) for test in tests)

    def _is_quoted(self, numeral: Numeral, sentence: Sentence) -> bool:
        """A manual's figure passes as the manual's, and not as a result of the data."""
        is_of_data = self._asked.plan.request or any(not f.errand for f in self._turn.findings)
        is_credited = says(sentence.text, "manual") or sentence.whole.has("limit")
        return (is_credited or not is_of_data) and any(
            numeral.value == quoted.value and numeral.unit in (quoted.unit, None)
            for quoted in self._quotable
        )

    def _is_a_time(self, numeral: Numeral, sentence: Sentence) -> bool:
        """A year by itself, or the 9 and the 10 of "at 9 or 10 in the morning"."""
        if re.fullmatch(r"(19|20)\d\d", sentence.text[numeral.start : numeral.unit_end]):
            own = sentence.clause_of(numeral)
            is_known = self._timeline.knows(Date(0, 0, {"year": int(numeral.value)}))
            return is_known and not (own.of(Name) or own.has("stat:", "end:", "reading"))
        after = _PART_OF_THE_DAY.match(sentence.text, numeral.end)
        hour = int(numeral.value) % 12 + 12 * bool(after and after[1] != "morning")
        return bool(after) and self._timeline.knows(Date(0, 0, {"hour": hour}))

    def _about(self, numeral: Numeral, sentence: Sentence) -> About:
        """What the answer leaves unsaid, a reader takes from the question."""
        said, plan = about(numeral, sentence), self._asked.plan
        request = plan.request
        if request and request.tags and "tag" not in said.names and self._is_about_one_thing():
            said.names["tag"] = {*request.tags, *(c.tag for c in request.conditions if c.tag)}
        if self._is_first and is_figure(numeral) and not said.words and request:
            named = plan.slots.intent.stats or [plan.slots.intent.direction or ""]
            is_single = len(request.stats) == 1 and named == list(request.stats)
            if is_single and not (request.by or request.every or request.conditions):
                stat = request.stats[0]
                words = {"max": "end:max", "min": "end:min", "mean": "stat:mean"}
                said.words, said.is_inherited = [words[stat]] if stat in words else [], True
        self._is_first &= not is_figure(numeral)
        return said

    def _is_about_one_thing(self) -> bool:
        request = self._asked.plan.request
        return bool(request and request.op == "stat" and request.stats)

    def _equal_to(self, numeral: Numeral, sentence: Sentence) -> list[Figure]:
        is_signless = sentence.part_around(numeral.start).has("down", "change")
        return [
            figure
            for figure in self._figures
            if "threshold" not in figure.kinds
            and has_the_value(
                numeral,
                figure.fact,
                is_count="count" in figure.kinds,
                signless="change" in figure.kinds and is_signless,
            )
        ]

    def _tried(
        self, numeral: Numeral, said: About, sentence: Sentence, valued: dict[Numeral, list[Figure]]
    ) -> Iterator[tuple[Figure, str | None]]:
        """Each figure with this value, and what the sentence gets wrong about it."""

        def fault_in(reading: About, figure: Figure) -> str | None:
            wrong = mismatch(figure, reading, self._asked, numeral)
            wrong = wrong or self._misuse.of(figure, numeral, reading, sentence)
            return wrong or self._strays.of(figure, reading, sentence)

        for figure in valued[numeral]:
            fault = fault_in(said, figure)
            others = other_readings(numeral, figure, said, sentence, valued) if fault else ()
            yield figure, fault if all(fault_in(other, figure) for other in others) else None
        yield from ((figure, None) for figure in self._signed_changes(numeral, said))

    def _signed_changes(self, numeral: Numeral, said: About) -> list[Figure]:
        """In "6.2 → 3.8, -39%", the sign says which way the two periods differ."""
        if numeral.value >= 0 and "signed" not in numeral.marks:
            return []
        return [
            figure
            for figure in changes_over_time(self._figures)
            if has_the_names(figure, said, self._asked) and is_a_change_of_it(figure, said)
            if _is_signed(numeral, figure.fact)
        ]

    def _with_amounts(
        self, numeral: Numeral, said: About, figures: list[Figure], comparisons: list[Comparison]
    ) -> list[Figure]:
        """A difference or a percentage must be that of the two things compared, in their order."""
        own = [one for one in comparisons if numeral in one.part.items and one.amounts]
        if not own:
            return figures
        is_over_time = any(changes_over_time(self._figures))

        def may_be_negative(one: Comparison) -> bool:
            """With no word for its direction, a change over time has its own sign."""
            return numeral.value < 0 and (one.sign < 0 or not (one.sign or is_over_time))

        amounts = [
            amount
            for one in own
            for amount in one.amounts
            if has_the_value(numeral, amount.fact, signless=True)
            or (may_be_negative(one) and _is_its_negative(numeral, amount))
        ]
        amounts = [a for a in amounts if is_a_change_of_it(a, said)]
        amounts = [a for a in amounts if (a.fact.unit == "ratio") == (numeral.unit == "ratio")]
        amounts = [a for a in amounts if a.fact.statistic != "percent change" or numeral.unit]
        is_directed = any(one.sign for one in own)
        others = [f for f in figures if f.fact.statistic != "percent change" or not is_directed]
        return (figures if amounts else others) + amounts

    def _cite(self, numeral: Numeral, figures: list[Figure], sentence: Sentence) -> None:
        fact = min(
            figures, key=lambda f: (abs(abs(f.fact.value) - abs(numeral.value)), f.is_cell)
        ).fact
        end = numeral.end if numeral.unit in ("samples", "events", "items") else numeral.unit_end
        start, stop = sentence.places[numeral.start], sentence.places[end - 1] + 1
        if stop - start != len(set(sentence.places[numeral.start : end])):  # emphasis ends inside
            stop = sentence.places[numeral.end - 1] + 1
        self.citations.append(Citation(start, stop, fact))

    def _limit_passed(self, numeral: Numeral, sentence: Sentence, clause: Clause) -> Iterator[str]:
        """ "It never exceeded 80" gives no figure, but a count or an extreme can settle it."""
        is_over = "over" in numeral.marks
        is_bare = len(sentence.whole.of(Numeral)) == 1 and not sentence.is_question
        if not (is_bare and numeral.marks & {"over", "under"}) or sentence.whole.has(
            "stat:", "end:"
        ):
            return
        verdicts = set()
        for figure in (f for f in self._figures if f.finding in self._turn.findings):
            fact, request = figure.fact, figure.finding.job.request
            if mismatch(figure, about(numeral, sentence), self._asked):
                continue
            tests = [c for c in request.conditions if c.value == numeral.value]
            if (
                tests
                and fact.statistic in ("count", "cond count")
                and (">" in tests[0].op) == is_over
            ):
                verdicts.add(fact.value > 0)
            elif not request.conditions and fact.statistic == ("max" if is_over else "min"):
                verdicts.add(fact.value > numeral.value if is_over else fact.value < numeral.value)
        if verdicts and sentence.part_around(numeral.start).has("not") == any(verdicts):
            yield "the tools' figures say the opposite."

    def _dates(self, sentence: Sentence) -> Iterator[str]:
        texts = (plain(self._asked.plan.slots.text)[0], *self._passages)
        quoted = [date.fields for text in texts for date in dates_in(text)]
        drawn = [f for f in self._figures if f.finding.result.charts or f.finding.artifacts]
        is_of_a_chart = drawn and says(sentence.text, "chart") and not says(sentence.text, "offer")
        is_a_caption = self._figures and says(sentence.text, "caption")
        is_aside = says(sentence.text, "offer") or says(sentence.text, "of_the_data")
        is_a_statement = self._figures and not (is_aside or sentence.whole.has("hedge", "not"))
        for date in sentence.whole.of(Date) if not sentence.is_question else ():
            if is_of_a_chart and not any(timing.fit(date, figure) for figure in drawn):
                yield f"no chart is of {sentence.text[date.start : date.end]}."
            elif (is_a_caption or (is_a_statement and date.unit == "month")) and not (
                date.fields in quoted or any(timing.fit(date, one) for one in self._figures)
            ):
                yield f"no result is of {sentence.text[date.start : date.end]}."
            if date.fields not in quoted and not self._timeline.knows(date):
                yield f"no tool gave the date {sentence.text[date.start : date.end]}."

    def _names(self, sentence: Sentence) -> Iterator[str]:
        index, known = self._asked.context.index, sentence.whole.of(Name)
        for found in _IDENTIFIER.finditer(sentence.text):
            is_inside = any(
                n.is_whole and n.start <= found.start() and found.end() <= n.end for n in known
            )
            is_known = is_inside or whole_key(found[0]) in index.whole or found[0] in self._shown
            if not is_known and not _WORDS_OF_THE_TRADE.fullmatch(found[0]):
                yield f"the data has no {found[0]}."


def _is_an_offered_period(numeral: Numeral, sentence: Sentence) -> bool:
    """ "Shall I forecast the next 24 hours?" """
    lead = next((one for one in sentence.earlier() if not one.is_listed), None)
    texts = [sentence.text, *([lead.text] if lead and sentence.is_listed else [])]
    is_offer = sentence.is_question or any(says(text, "offer") for text in texts)
    return is_offer and numeral.unit in SECONDS_IN and "setting" in numeral.marks


def _is_signed(numeral: Numeral, change: Fact) -> bool:
    is_in_its_unit = (numeral.unit == "%") == (change.statistic == "percent change")
    rounded = abs(numeral.value - change.value) <= numeral.step / 2 and change.unit == numeral.unit
    return is_in_its_unit and (rounded or has_the_value(numeral, change))


def _is_its_negative(numeral: Numeral, amount: Figure) -> bool:
    return has_the_value(replace(numeral, value=-numeral.value), amount.fact)


def _own_words(turn: Turn) -> set[str]:
    """Sentences that code wrote are true as they stand. An item of a list needs its heading."""
    texts = [citing.said(finding.result, finding.voice).text for finding in turn.findings]
    texts += [
        finding.voice.plain(note)
        for finding in turn.findings
        for note in (*finding.result.assumptions, *finding.result.warnings, *finding.adjustments)
    ]
    if reply := turn.question.plan.reply:
        texts.append(turn.voice.answer(reply))
    return {
        _key(plain(text, start, end)[0])
        for text in texts
        for start, end, marker in spans_of_sentences(text)
        if not marker or not turn.findings
    }


def _key(text: str) -> str:
    return "".join(text.split())
