"""Sorts a question's names into what is asked about and what is only tested."""

from tagtalk.domain import units
from tagtalk.domain.catalog import Table
from tagtalk.domain.request import Condition, Period
from tagtalk.reading.conditions import Threshold
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.name_index import Entity, NameIndex
from tagtalk.reading.names import SECONDARY, Names, which_of
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token, any_unused, between, governor, negation_of, unused, use


def tag_by_unit(threshold: Threshold, names: Names, index: NameIndex) -> str | None:
    """ "Above 100 km/h" is about the speed, whatever else the question names."""
    unit = units.unit_named(threshold.unit)
    fitting = [index.entities[i] for i in index.matching((f"@{unit.dimension}",))] if unit else []
    is_named = any(entity in fitting for mention in names.series for entity in mention.found)
    return fitting[0].name if len(fitting) == 1 and not is_named else None


def fill_tags(slots: Slots, names: Names, thresholds: list[Threshold], index: NameIndex) -> None:
    series = [entity for mention in names.series for entity in mention.found]
    asked = list(series)
    for threshold in thresholds:  # a tag that is named only to be tested is not asked about
        same = [entity for entity in asked if entity.name == threshold.tag]
        for tested in same if same and same[0].tag.is_state else same[:1]:
            asked.remove(tested)
    if thresholds and not asked and not any_unused(slots.tokens, "stat", "direction"):
        slots.intent.cues.add("only_tested")
    slots.subject.tags = list(dict.fromkeys(entity.tag.name for entity in asked))
    said = [token for mention in names.series for token in mention.tokens]
    slots.subject.is_implied = bool(said) and all(map(_is_only_a_verb, said))
    _fill_tables(slots, names, series, asked)
    for threshold in thresholds:
        if (entity := index.named(threshold.tag or "")) and entity.kind == "table":
            threshold.tag = None if asked in ([], [entity]) else f"{entity.name}.{entity.tag.name}"


def _is_only_a_verb(token: Token) -> bool:
    """The "used" of "which day used the most", which points at Gas_Used without naming it."""
    return token.has("additive") and not (token.exact or token.has("quantity", "plain", "unwanted"))


def _fill_tables(slots: Slots, names: Names, series: list[Entity], asked: list[Entity]) -> None:
    for mention in (*names.tables, *names.series):
        is_chosen = mention.near(-1, "which", "per", "all") or mention.tokens[-1].precedes("per")
        if mention.found[1:] and mention.found[0].kind == "table" and is_chosen:
            slots.intent.nouns.add("table")  # "which inverter"
    narrowest = (
        m for m in names.tables if not any(set(o.found) < set(m.found) for o in names.tables)
    )
    named = (*(entity for mention in narrowest for entity in mention.found), *series)
    tables = [entity.tables[0] for entity in named if entity.kind == "table"]
    if tables:  # a tag that none of the named tables has brings its own
        tables += [
            t for entity in asked if set(entity.tables).isdisjoint(tables) for t in entity.tables
        ]
    slots.subject.tables = list(dict.fromkeys(table.name for table in tables))


def fill_labels(slots: Slots, names: Names, index: NameIndex) -> None:
    subject, mentions = slots.subject, names.values
    words = [negation_of(mention.tokens[0], mention.tokens[-1]) for mention in mentions]
    use(*words)
    for place in range(len(mentions) - 1):  # "except A and B", "A와 B 제외"
        joints = between(mentions[place].tokens[-1], mentions[place + 1].tokens[0])
        if all(token.has("and", "mark=,") for token in joints) and joints:
            before, after = words[place], next(filter(None, words[place + 1 :]), None)
            words[place + 1] = words[place + 1] or (
                before if before and not before.comes_last else None
            )
            words[place] = before or (after if after and after.comes_last else None)
    for mention, negation in zip(mentions, words, strict=True):
        for entity in mention.found:
            values = (subject.excluded if negation else subject.labels).setdefault(
                entity.column, []
            )
            values += [entity.name] * (entity.name not in values)
            if not entity.tables[0].labels_by_name[entity.column].splits_series:
                subject.states.add(entity.column)
    _group_by_crew(slots, index)
    for mention in names.columns:
        column = mention.found[0].name
        is_waived = governor(mention.tokens[0], mention.tokens[-1], "regardless")
        if (
            len(subject.labels.get(column, ())) != 1
            and column not in subject.excluded
            and not is_waived
        ):
            slots.intent.column = column
            if governor(mention.tokens[0], mention.tokens[-1], "per") or mention.near(-1, "each"):
                slots.intent.groups.append("label")


def _group_by_crew(slots: Slots, index: NameIndex) -> None:
    """ "Per shift" and "the best crew" need a label that holds the shift. No other will do."""
    columns = (index.entities[place] for place in sorted(index.matching(("~shift", "crew"))))
    column = next((entity.name for entity in columns if entity.kind == "column"), None)
    for token in unused(slots.tokens, "crew"):
        if governor(token, token, "per", past=()):
            use(token)
            slots.intent.column = column
            slots.intent.groups.append("label")
            slots.unread += [] if column else [token.text]
        elif column and token.follows("that"):  # the last answer's is not remembered
            slots.unread.append(token.text)
        elif column and any_unused(slots.tokens, "direction", "which"):
            use(token)
            slots.intent.column = column


def fill_conditions(slots: Slots, thresholds: list[Threshold], index: NameIndex) -> None:
    thresholds = sorted(thresholds, key=lambda threshold: threshold.first.start)
    found = list(dict.fromkeys(_condition(threshold, slots, index) for threshold in thresholds))
    for threshold in thresholds:
        clause = (t for t in threshold.first.walk(-1) if t.clause == threshold.first.clause)
        if threshold.last.comes_last and any_unused(clause, "stat"):
            slots.intent.cues.add("tests_the_statistic")  # 평균이 50 넘어?
    pair = [c for c in found if sum(other.tag == c.tag for other in found) == 2]
    rest = [condition for condition in found if condition not in pair]
    is_compared = any_unused(slots.tokens, "compare") or all(c.op == "=" for c in pair)
    low, high = sorted(pair, key=lambda c: c.value) if len(pair) == 2 else (None, None)
    if low and high and low.tag and is_compared:  # "open vs closed"
        periods = slots.periods or [Period()]
        slots.periods = [period.model_copy(update={"when": c}) for period in periods for c in pair]
        found = rest
    elif low and high and (low.op, high.op) == ("<", ">"):  # "below 2 or above 8"
        found = [*rest, low.model_copy(update={"op": "outside", "upper": high.value})]
    elif found[1:]:  # a request's conditions must all hold
        joints = between(thresholds[0].first, thresholds[-1].last)
        slots.unread += [token.text for token in unused(joints, "or")]
    slots.conditions = found


def _condition(threshold: Threshold, slots: Slots, index: NameIndex) -> Condition:
    tested = index.named(threshold.tag or next(iter(slots.subject.tags), ""))
    stored = units.unit_named(units.unit_of(tested.tag)) if tested else None
    unit = threshold.unit
    if stored and stored.dimension == "won" and threshold.first.has("magnitude"):
        unit = unit or "KRW"  # 1억 is won, although the tag counts in 만원
    return Condition(
        tag=threshold.tag, op=threshold.op, value=threshold.value, upper=threshold.upper, unit=unit
    )


def imply_tags(slots: Slots, tables: list[Table], context: Context) -> None:
    """With no tag named, "hottest" means the temperature and "how many kWh" the energy."""
    index, tested = context.index, {condition.tag for condition in slots.conditions}
    said = {token.text.lower() for token in slots.tokens}
    unnamed = [t.name for t in tables if t.has_unnamed_tag and t.tags[0].name.lower() in said]
    if unnamed and not (slots.subject.tables or tested - {None}) and len(unnamed) < len(tables):
        slots.subject.tables = unnamed  # "value" is all the name that their tag has
        return
    for token in unused(slots.tokens, "hint", "unit"):
        for key in _implied_keys(token):
            found = [index.entities[place] for place in sorted(index.postings.get(key, ()))]
            found = [
                e
                for e in found
                if e.kind == "tag" and e.name not in tested and set(e.tables) & set(tables)
            ]
            if not (found := _likeliest(found, token, context)):
                continue
            slots.subject.tags, slots.subject.is_implied = [entity.name for entity in found], True
            if found[1:] and not slots.intent.nouns & {"tag", "owner"} and not slots.doubt:
                doubt = which_of(found, slots.text, token.start, token.end)
                slots.doubt = Doubt(doubt.question, doubt.choices, token.end, token.end)
            return


def _implied_keys(token: Token) -> list[str]:
    if unit := units.unit_named(token.get("unit")):
        return (
            []
            if token.has("ask")
            else [
                f"@{unit.symbol}",
                f"@{unit.dimension}",
                f"~{unit.dimension}",
                *["@power"] * (unit.dimension == "energy"),
            ]
        )
    return [f"{sign}{hint}" for hint in (token.get("hint") or "").split(",") for sign in "~@"]


def _likeliest(found: list[Entity], token: Token, context: Context) -> list[Entity]:
    def having(key: str) -> list[Entity]:
        return [entity for entity in found if any(key in word.keys for word in entity.words)]

    earlier = [entity for entity in found if entity.name in context.tags]
    bare = [e for e in found if sum(not word.is_plain for word in e.words) == 1]
    measured = [e for e in found if not any(word.keys & SECONDARY for word in e.words)]
    return earlier or having(f"~{token.get('concept')}") or bare or measured or found
