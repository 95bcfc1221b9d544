"""Reads one question. Each step claims its words, so the order of the steps is their priority."""

from tagtalk.domain.catalog import Table
from tagtalk.domain.result import Message
from tagtalk.domain.times import to_datetime, zone_named
from tagtalk.reading import (
    arithmetic,
    background,
    conditions,
    corrections,
    intent,
    leftovers,
    lengths,
    occasions,
    options,
    pointing,
    recurring,
    states,
    subject,
)
from tagtalk.reading.conditions import Threshold
from tagtalk.reading.context import Context
from tagtalk.reading.lexer import tokenize
from tagtalk.reading.names import Names, read_names
from tagtalk.reading.periods import read_when
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import any_has
from tagtalk.reading.vocabulary import for_question, language_of, tidy


def read(question: str, context: Context) -> Slots:
    text, index = tidy(question), context.index
    language = language_of(text) or context.language
    tokens = tokenize(text, for_question(language), index)
    is_bare = all(token.exact or token.has("mark", "number", "literal") for token in tokens)
    slots = Slots(text, context.language if is_bare else language, tokens)  # a name has no language
    recurring.mark_taught_shifts(tokens, context.glossary)
    corrections.mark_lifted(tokens)
    corrections.drop_retracted(tokens)
    pointing.mark_then(tokens, context.focus is not None)
    pointing.mark_meanwhile(tokens, context.focus_lasted)
    pointing.mark_now(tokens)
    conditions.mark_taught_limit(tokens, context.glossary)
    background.quieten(tokens, text, for_question(language), index)

    names = read_names(tokens, text, context)
    tables = names.homes(index)
    recurring.mark_named_shifts(tokens)
    lengths.mark_week_numbers(tokens)
    lengths.mark_lengths(tokens)
    intent.read_percentiles(tokens, slots.intent)
    options.read_early(tokens, slots.options, _reaches_today(tables, context))
    slots.intent.lasting = conditions.read_lasting(tokens)
    years = _years_of(tables, context)
    thresholds = conditions.read_comparisons(tokens, years) + conditions.read_ranges(tokens, years)

    zone = zone_named(str(slots.options.get("zone", context.zone.key)))
    when = read_when(tokens, tables, context, zone)
    slots.periods, slots.notes, slots.doubt = when.periods, when.notes, names.doubt or when.doubt
    slots.intent.cues |= when.cues
    occasion = occasions.doubt_about(slots)

    thresholds = _with_their_tags(thresholds, slots, names, context)
    slots.doubt = slots.doubt or names.doubt
    subject.fill_tags(slots, names, thresholds, index)
    subject.fill_labels(slots, names, index)
    subject.fill_conditions(slots, thresholds, index)
    intent.read_intent(tokens, slots.intent, has_tests=bool(thresholds or slots.subject.states))
    if not slots.subject.tags:
        subject.imply_tags(slots, tables, context)
    asked = [entity.tag for name in slots.subject.tags if (entity := index.named(name))]
    options.read_units(tokens, asked, slots.options)
    options.read_wishes(slots)

    leftovers.account(slots, names, index)
    slots.doubt = arithmetic.refusal(slots, names) or occasion or slots.doubt
    slots.notes += [
        Message("assume.spelling", said=token.text, meant=token.roles["mended"])
        for token in tokens
        if token.has("mended") and not token.has("skip")
    ]
    return slots


def _years_of(tables: list[Table], context: Context) -> range:
    ends = [time for table in tables for time in (table.first, table.last) if time is not None]
    years = [to_datetime(time, context.zone).year for time in ends] or [context.now.year]
    return range(min(years) - 1, max(years) + 2)


def _reaches_today(tables: list[Table], context: Context) -> bool:
    ends = (to_datetime(table.last, context.zone) for table in tables if table.last is not None)
    return any(end.date() == context.now.date() for end in ends)


def _with_their_tags(
    thresholds: list[Threshold], slots: Slots, names: Names, context: Context
) -> list[Threshold]:
    """Add the tests that have no comparing word, and tell what each is a test of."""
    if not any_has(slots.tokens, "premise"):  # there, "the total is 0" is a claim
        thresholds = thresholds + conditions.read_equalities(slots.tokens)
    for earlier, threshold in zip([None, *thresholds], thresholds, strict=False):
        conditions.attach(threshold)
        if earlier and threshold.first.neighbour(-1, past=("and", "stop", "skip")) is earlier.last:
            threshold.tag = earlier.tag  # "above 2 and below 8"
        threshold.tag = threshold.tag or subject.tag_by_unit(threshold, names, context.index)
    tested = {threshold.tag for threshold in thresholds}
    return thresholds + states.read_states(slots.tokens, names, tested, context)
