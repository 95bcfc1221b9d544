"""Decides which tags, labels and tables a question names. A tie or a miss becomes a question."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from tagtalk.domain import units
from tagtalk.domain.catalog import Table
from tagtalk.domain.result import MOST_CHOICES, Message
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.flags import is_flag
from tagtalk.reading.mentions import Mention, find_mentions
from tagtalk.reading.name_index import Entity, NameIndex
from tagtalk.reading.tokens import Token, any_has, between, governor, use

# Unless it is said, "the flow" is not its setpoint, nor "the wind" its direction.
SECONDARY = {"~setpoint", "~direction", "~reactive", "~theory"}
_SEVERAL_AT_ONCE = ("op=describe", "op=anomaly", "op=dashboard", "op=report", "op=quality")


@dataclass
class Names:
    series: list[Mention] = field(default_factory=list)  # tags, and tables that are one tag
    values: list[Mention] = field(default_factory=list)
    columns: list[Mention] = field(default_factory=list)
    tables: list[Mention] = field(default_factory=list)
    doubt: Doubt | None = None

    def homes(self, index: NameIndex) -> list[Table]:
        """The tables that the question can be about."""
        for mentions in (self.series, self.values, self.tables):
            if tables := [table for m in mentions for e in m.found for table in e.tables]:
                return list(dict.fromkeys(tables))
        return list(index.catalog.tables)


def read_names(tokens: list[Token], text: str, context: Context) -> Names:
    index, names = context.index, Names()
    mentions = find_mentions(tokens, index)
    for mention in mentions:
        mention.found = _of_one_kind(mention, mentions, index)
    mentions = [mention for mention in mentions if mention.found]
    for mention in mentions:
        mention.found = _narrowed(mention, mentions, tokens, context)
    by_kind = {"value": names.values, "column": names.columns, "table": names.tables}
    for mention in _without_passing_words(_without_retracted(mentions)):
        entity = mention.found[0]
        (names.series if entity.is_series else by_kind[entity.kind]).append(mention)
        for token in (*mention.tokens, *between(mention.tokens[0], mention.tokens[-1])):
            use(token)
            token.tags = tuple(found.name for found in mention.found) if entity.is_series else ()
    for mention in mentions:  # one that named nothing new is accounted for, but keeps other jobs
        use(*(t for t in mention.tokens if not t.has("state", "additive", "stat", "unit")))
    if not _wants_all(tokens, mentions):
        # Files that each hold one "cpu" are compared, as files that share a tag's name are.
        ties = (
            m for m in (*names.series, *names.values) if m.found[1:] and m.found[0].kind != "table"
        )
        if tie := next(ties, None):
            names.doubt = which_of(tie.found, text, tie.tokens[0].start, tie.tokens[-1].end)
    return names


def which_of(found: Iterable[Entity], text: str, start: int, end: int) -> Doubt:
    names = [entity.name for entity in found]
    shown = names[:MOST_CHOICES]
    question = Message("clarify.tie", name=text[start:end], count=len(names), choices=shown)
    return Doubt(question, {name: name for name in shown}, start, end)


def _of_one_kind(mention: Mention, mentions: list[Mention], index: NameIndex) -> list[Entity]:
    """A word can be in a tag's name, a label's and a table's. This picks which is meant."""
    named = [index.entities[place] for place in sorted(mention.exact)]
    found = [index.entities[place] for place in sorted(mention.places)]
    found = [entity for entity in found if entity in named or _can_be_meant(entity, mention)]
    named = (
        []
        if all(entity.kind == "column" for entity in named)
        and all(e.kind in ("column", "value") for e in found)
        else named
    )
    complete = named or [entity for entity in found if entity.words and not mention.unsaid(entity)]
    others = (other for other in mentions if other is not mention and not other.is_weak)
    has_other_tag = any(index.entities[i].kind == "tag" for other in others for i in other.places)
    series = [entity for entity in found if entity.is_series]
    # "Total rain" is the rainfall, but in "temperature on rain days" rain is the weather.
    is_a_state = has_other_tag and any(entity.kind == "value" for entity in complete)
    if series and any_has(mention.tokens, "quantity") and not is_a_state:
        return [entity for entity in named if entity.is_series] or series
    if mention.is_weak and not any_has(mention.tokens, "noun=tag"):
        order = ("column", "value", "table", "tag")
    elif has_other_tag and not named:
        order = ("value", "tag", "table", "column")
    else:
        order = ("tag", "value", "column", "table")
    for pool in (complete, found):
        for kind in order:
            if any(entity.kind == kind for entity in pool):
                is_loose_tag = kind == "tag" and not named  # "all temperatures" may want the rest
                return [
                    entity for entity in (found if is_loose_tag else pool) if entity.kind == kind
                ]
    return []


def _can_be_meant(entity: Entity, mention: Mention) -> bool:
    """A label value needs a word of its own, and STOP is neither "running" nor "idle"."""
    keys = {key for word in entity.words for key in word.keys}
    is_spelt = any(not key.startswith("~") for key in keys & mention.keys)
    if entity.kind != "value":
        return is_spelt or entity.kind != "column" or not any_has(mention.tokens, "sense")
    opposites = {f"+state{1 - int(t.roles['state'])}" for t in mention.tokens if t.has("state")}
    senses = {f"+sense{token.get('sense')}" for token in mention.tokens if token.has("sense")}
    is_alike = is_spelt or senses == {key for key in keys if key.startswith("+sense")}
    return bool(keys & mention.keys) and is_alike and not keys & opposites


def _narrowed(
    mention: Mention, mentions: list[Mention], tokens: list[Token], context: Context
) -> list[Entity]:
    """Break a tie by what else was said, and by the question before."""
    found, index = mention.found, context.index
    if found[0].kind == "column":  # of a station's code and its name, the name
        return [
            min(
                found,
                key=lambda e: "".join(e.tables[0].labels_by_name[e.name].values[:5]).isdecimal(),
            )
        ]
    if len(found) == 1:
        return found
    others = [other for other in mentions if other is not mention]
    place_of = {index.entities[place]: place for place in mention.places}
    owners = (other for other in others if other.found[0].kind in ("table", "value"))
    tables = {table for owner in owners for entity in owner.found for table in entity.tables}
    asides = {key for token in tokens if not token.has("glue") for key in token.keys}
    asides |= {f"~{hint}" for token in tokens for hint in (token.get("hint") or "").split(",")}
    earlier = list(filter(None, map(index.named, context.tags)))
    words = [word for entity in earlier for word in entity.words]
    if any_has(tokens, "op=dashboard", "op=report") and not any_has(mention.tokens, "quantity"):
        # After pump 2's flow, "the pump" is still pump 2, but all of its tags.
        words = [word for word in words if not word.is_quantity]
    earlier_keys = {key for word in words for key in word.keys}
    is_state = (
        any_has(tokens if mention.is_weak else mention.tokens, "state")
        or _has_state_word(mention)
        or (not others and _is_about_a_machines_state(mention, tokens, earlier))
    )
    dimensions = _dimensions_asked(tokens)
    is_one, is_quantity = not _is_plural(mention), any_has(mention.tokens, "quantity")

    def words_among(entity: Entity, keys: set[str]) -> int:
        return sum(bool(word.keys & keys) for word in mention.unsaid(entity))

    preferences: list[Callable[[Entity], int]] = [
        lambda e: not tables.isdisjoint(e.tables),
        lambda e: e.kind == "tag" and e.tag.is_state == is_state,
        lambda e: is_one and not mention.unsaid(e),
        lambda e: sum(place_of[e] in term for other in others for term in other.terms),
        lambda e: words_among(e, asides),
        lambda e: place_of[e] in index.matching(dimensions),
        lambda e: is_quantity and not words_among(e, SECONDARY),
        lambda e: is_one and words_among(e, earlier_keys),
    ]
    for preference in preferences:
        scores = [preference(entity) for entity in found]
        best = max(scores)
        found = [entity for entity, score in zip(found, scores, strict=True) if score == best]
    return found


def _is_about_a_machines_state(
    mention: Mention, tokens: list[Token], earlier: list[Entity]
) -> bool:
    """ "The longest stop of pump 2"; or "and pump 3?" after that."""
    if any_has(tokens, "quantity", "unit", "cmp", "post"):
        return False
    rest = [token for token in tokens if token not in mention.tokens]
    if any(key[0] not in "=~" for token in rest if token.has("state") for key in token.keys):
        return False  # the "starts" of StartCounter
    is_said = any(
        (token.has("state", "concept=fault") and not token.has("quiet"))
        or any(key.startswith("=") for key in token.keys)
        for token in rest
    )
    return is_said or (bool(earlier) and all(map(is_flag, earlier)) and not any_has(rest, "stat"))


def _dimensions_asked(tokens: list[Token]) -> tuple[str, ...]:
    """The keys of tags that can be given in a unit that was said. Power adds up to kWh."""
    said = (units.unit_named(token.get("unit")) for token in tokens if not token.has("ask"))
    found = {unit.dimension for unit in said if unit}
    return tuple(f"@{name}" for name in (*found, *["power"] * ("energy" in found)))


def _has_state_word(mention: Mention) -> bool:
    word = mention.tokens[-1].near(1, "state", past=("glue", "is", "not"))
    return word is not None and (not word.has("in") or word.follows("yesno"))


def _is_plural(mention: Mention) -> bool:
    last, before = (
        mention.tokens[-1],
        mention.tokens[0].near(-1, "all", "which", "per", past=("glue", "number", "pronoun")),
    )
    is_counted = last.precedes("per", "noun=tag")
    is_plural = last.has("plural") and not last.has("unit", "additive")
    return (before is not None and not before.has("vague")) or is_counted or is_plural


def _without_retracted(mentions: list[Mention]) -> list[Mention]:
    """Of "the pressure, not the flow", only the pressure is wanted."""
    kept = list(mentions)
    for mention in mentions:
        kind = mention.found[0].kind
        word = (
            None
            if _is_flag(mention)
            else governor(mention.tokens[0], mention.tokens[-1], "instead")
        )
        if word and word.has("not") and word.before and not word.follows("stop"):
            continue  # "when the mode is not AUTO" filters
        if word and any(
            other.found[0].kind == kind and not other.is_weak
            for other in kept
            if other is not mention
        ):
            use(word)
            kept.remove(mention)
    return kept


def _without_passing_words(mentions: list[Mention]) -> list[Mention]:
    """Drop what only qualifies another mention, and weak words when a tag is properly named."""
    series = [mention for mention in mentions if mention.found[0].is_series]
    has_strong = any(not mention.is_weak and not _is_flag(mention) for mention in series)

    def is_passing(mention: Mention) -> bool:
        own = set(mention.found)
        is_qualifier = any(set(other.found) < own for other in mentions)
        if is_qualifier and (mention in series or mention.found[0].kind != "table"):
            return True
        if mention not in series:
            return mention.is_weak and len(own) > 1 and mention.found[0].kind == "value"
        if series[1:] and _is_what_went_on(mention, mentions):
            use(*mention.tokens)
            return True
        is_listed = len(own) == 1 and any(mention.near(step, "and", "compare") for step in (1, -1))
        is_condition = _is_flag(mention) and any_has(mention.tokens[-1].walk(1), "state")
        is_repeat = any(set(other.found) == own and not other.is_weak for other in series)
        return mention.is_weak and (is_repeat or (has_strong and not (is_listed or is_condition)))

    return [mention for mention in mentions if not is_passing(mention)]


def _is_what_went_on(mention: Mention, mentions: list[Mention]) -> bool:
    """The 생산 of "기어 생산할 때" is a verb, and does not ask for the output."""
    first, last = mention.tokens[0], mention.tokens[-1]
    products = [other.tokens[-1] for other in mentions if other.found[0].kind == "value"]
    is_a_verb = last.comes_last and not mention.exact and last.near(1, "during") is not None
    return is_a_verb and first.neighbour(-1) in products


def _is_flag(mention: Mention) -> bool:
    return all(map(is_flag, mention.found))


def _wants_all(tokens: list[Token], mentions: list[Mention]) -> bool:
    """Whether several matches are the point: "each pump", "which zone", "all temperatures"."""
    is_ranking = any_has(tokens, "direction", "rank")
    among = ("top", "rank", "ask=where", "noun=tag", "noun=owner")
    are_many = any(
        token.has("plural") or token.near(-1, "which", "all", "per") or token.near(1, "per")
        for token in tokens
        if token.has("noun=tag")
    )
    is_plural = any(mention.found[1:] and _is_plural(mention) for mention in mentions)
    return (
        any_has(tokens, *_SEVERAL_AT_ONCE)
        or (is_ranking and any_has(tokens, *among))
        or are_many
        or is_plural
    )
