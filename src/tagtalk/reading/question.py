"""Reads one question. Each step claims its words, so the order of the steps is their priority."""

from tagtalk.domain import units
from tagtalk.domain.catalog import Table
from tagtalk.domain.request import Condition, Period
from tagtalk.domain.result import Message
from tagtalk.domain.times import to_datetime, zone_named
from tagtalk.reading import conditions, dates, intent, leftovers, options, states
from tagtalk.reading.conditions import Threshold
from tagtalk.reading.context import Context
from tagtalk.reading.lexer import tokenize
from tagtalk.reading.name_index import Entity, NameIndex
from tagtalk.reading.names import Names, read_names, which_of
from tagtalk.reading.periods import read_when
from tagtalk.reading.recurring import negation_of
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token, unused, use
from tagtalk.reading.vocabulary import for_question, language_of, tidy


def read(question: str, context: Context) -> Slots:
    text, index = tidy(question), context.index
    language = language_of(text) or context.language
    tokens = tokenize(text, for_question(language), index)
    slots = Slots(text, language, tokens)
    if all(token.exact or token.has("mark") or token.number is not None for token in tokens):
        slots.language = context.language  # a bare name is in no language
    names = read_names(tokens, text, context)
    tables = names.homes(index)
    dates.mark_lengths(tokens)
    intent.read_percentiles(tokens, slots.intent)
    options.read_early(tokens, slots.options)
    slots.intent.lasting = conditions.read_lasting(tokens)
    years = _years_of(tables, context)
    thresholds = conditions.read_comparisons(tokens, years) + conditions.read_ranges(tokens, years)
    zone = zone_named(str(slots.options["zone"])) if "zone" in slots.options else context.zone
    when = read_when(tokens, tables, context, zone)
    slots.periods, slots.notes, slots.doubt = when.periods, when.notes, names.doubt or when.doubt
    slots.intent.cues |= {"moment"} if when.is_moment else set()
    slots.intent.cues |= {"points_back"} if when.points_back else set()
    if not any(token.has("premise") for token in tokens):
        thresholds += conditions.read_equalities(tokens)
    for threshold in thresholds:
        conditions.attach(threshold, tokens)
        threshold.tag = threshold.tag or _tag_by_unit(threshold, names, index)
    thresholds += states.read_states(tokens, names, {t.tag for t in thresholds}, index)
    _fill_subject(slots, names, thresholds, index)
    _fill_conditions(slots, thresholds, index)
    intent.read_intent(tokens, slots.intent)
    if not slots.subject.tags:
        _imply_tags(slots, tables, context)
    asked = [entity.tag for name in slots.subject.tags if (entity := index.named(name))]
    options.read_units(tokens, asked, slots.options)
    leftovers.account(slots, names, index)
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


def _tag_by_unit(threshold: Threshold, names: Names, index: NameIndex) -> str | None:
    """ "Above 100 km/h" is about the speed, whatever else the question names."""
    unit = units.unit_named(threshold.unit)
    if unit is None:
        return None
    fitting = [index.entities[place] for place in index.matching((f"@{unit.dimension}",))]
    if any(entity in fitting for mention in names.series for entity in mention.found):
        return None
    return fitting[0].name if len(fitting) == 1 else None


def _fill_subject(
    slots: Slots, names: Names, thresholds: list[Threshold], index: NameIndex
) -> None:
    subject = slots.subject
    tested = [threshold.tag for threshold in thresholds]
    series = [entity for mention in names.series for entity in mention.found]
    asked = list(series)
    for name in tested:  # a tag that is named only to be tested is not what is asked about
        if entity := next((entity for entity in asked if entity.name == name), None):
            asked.remove(entity)
    if not asked and not any(
        token.has("stat", "direction") and not token.used for token in slots.tokens
    ):
        slots.intent.cues.add("only_tested")
    flags = {
        entity
        for entity in series
        if entity.kind == "tag" and entity.tag.is_state and entity.name in tested
    }
    asked = [entity for entity in asked if entity not in flags]
    subject.tags = list(dict.fromkeys(e.tag.name for e in asked))
    for mention in names.tables:
        if (
            len(mention.found) > 1 and mention.tokens[0].near(-1, "which", "per", "all")
        ) or mention.tokens[-1].near(1, "per", past=()):
            slots.intent.nouns.add("table")
    narrowest = [
        m for m in names.tables if not any(set(o.found) < set(m.found) for o in names.tables)
    ]
    named_tables = [entity for mention in narrowest for entity in mention.found]
    tables = [entity.tables[0] for entity in (*named_tables, *series) if entity.kind == "table"]
    if tables:  # a tag that none of the named tables has brings its own
        tables += [t for e in asked if not set(e.tables) & set(tables) for t in e.tables]
    subject.tables = list(dict.fromkeys(table.name for table in tables))
    for threshold in thresholds:
        if (entity := index.named(threshold.tag or "")) and entity.kind == "table":
            threshold.tag = (
                None if not asked or asked == [entity] else f"{entity.name}.{entity.tag.name}"
            )
    negation = None
    for mention in names.values:
        is_listed = negation and mention.tokens[0].near(-1, "and")
        negation = negation_of(mention.tokens[0], mention.tokens[-1]) or (
            negation if is_listed else None
        )
        use(negation)
        for entity in mention.found:
            values = (subject.excluded if negation else subject.labels).setdefault(
                entity.column, []
            )
            values += [entity.name] * (entity.name not in values)
    for mention in names.columns:
        column = mention.found[0].name
        if len(subject.labels.get(column, ())) != 1:
            slots.intent.column = column
            is_per = mention.tokens[0].near(-1, "per", "all") or mention.tokens[-1].near(
                1, "per", past=()
            )
            if (
                is_per
                and (is_per.has("per") or not any(t.has("pooled") for t in slots.tokens))
                and (is_per.has("per") or is_per.text in ("각", "각각"))
            ):
                slots.intent.groups.append("label")


def _fill_conditions(slots: Slots, thresholds: list[Threshold], index: NameIndex) -> None:
    found = []
    for threshold in sorted(thresholds, key=lambda threshold: threshold.first.start):
        unit = threshold.unit
        tested = index.named(threshold.tag or next(iter(slots.subject.tags), ""))
        stored = units.unit_named(units.unit_of(tested.tag)) if tested else None
        if stored and stored.dimension == "won" and not unit and threshold.first.has("magnitude"):
            unit = "원"  # 1억 is won, although the tag counts in 만원
        found.append(
            Condition(
                tag=threshold.tag,
                op=threshold.op,
                value=threshold.value,
                upper=threshold.upper,
                unit=unit,
            )
        )
        stat = threshold.first.near(
            -1, "stat", past=("glue", "is", "yesno", "skip", "lean", "concept", "plain")
        ) or next(
            (
                t
                for t in threshold.first.walk(-1)
                if t.has("stat") and not t.tags and t.clause == threshold.first.clause
            ),
            None,
        )
        if stat and not threshold.last.text.isascii():
            slots.intent.cues.add("tests_the_statistic")  # 평균이 50 넘어?
    alternatives = [
        c for c in found if found.count(c) == 1 and sum(o.tag == c.tag for o in found) == 2
    ]
    is_compared = any(token.has("compare") for token in slots.tokens) or all(
        c.op == "=" for c in alternatives
    )
    if len(alternatives) == 2 and is_compared and alternatives[0].tag:  # "open vs closed"
        slots.periods = [
            p.model_copy(update={"when": c})
            for p in slots.periods or [Period()]
            for c in alternatives
        ]
        found = [condition for condition in found if condition not in alternatives]
    elif len(alternatives) == 2 and _is_either_side(*alternatives):
        low, high = sorted(condition.value for condition in alternatives)
        found = [c for c in found if c not in alternatives]
        found.append(
            alternatives[0].model_copy(update={"op": "outside", "value": low, "upper": high})
        )
    elif (
        any(
            token.text.lower() in ("or", "또는", "이거나") and not token.used
            for token in slots.tokens
        )
        and len(found) > 1
    ):
        slots.unread.append("or")
    slots.conditions = list(dict.fromkeys(found))


def _is_either_side(a: Condition, b: Condition) -> bool:
    """ "Below 2 or above 8", which no value could pass if both had to hold."""
    low, high = sorted((a, b), key=lambda condition: condition.value)
    return (low.op, high.op) == ("<", ">")


def _imply_tags(slots: Slots, tables: list[Table], context: Context) -> None:
    """With no tag named, "hottest" means the temperature and "how many kWh" the energy."""
    index = context.index
    tested = {condition.tag for condition in slots.conditions}
    for token in unused(slots.tokens, "hint", "unit"):
        unit = units.unit_named(token.get("unit"))
        keys = [f"@{unit.symbol}", f"@{unit.dimension}", f"~{unit.dimension}"] if unit else []
        keys = keys or [
            f"{sign}{hint}" for hint in (token.get("hint") or "").split(",") for sign in "~@"
        ]
        for key in keys if not (token.has("ask") and token.has("unit")) else ():
            found = [index.entities[place] for place in sorted(index.postings.get(key, ()))]
            found = [
                e
                for e in found
                if e.kind == "tag" and set(e.tables) & set(tables) and e.name not in tested
            ]
            if found := _likeliest(found, token, context):
                slots.subject.tags, slots.subject.is_implied = [e.name for e in found], True
                if len(found) > 1 and not slots.intent.nouns & {"tag", "owner"}:
                    slots.doubt = slots.doubt or which_of(
                        found, slots.text, [token], replaces=False
                    )
                return


def _likeliest(found: list[Entity], token: Token, context: Context) -> list[Entity]:
    earlier = [entity for entity in found if entity.name in context.tags]
    same_end = [
        e for e in found if any(f"~{token.get('concept')}" in word.keys for word in e.words)
    ]
    bare = [e for e in found if sum(not word.is_plain for word in e.words) == 1]
    measured = [e for e in found if not any("~setpoint" in word.keys for word in e.words)]
    return earlier or same_end or bare or measured or found
