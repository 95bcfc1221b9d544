"""Decides which tags, labels and tables a question names. A tie or a miss becomes a question."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from tagtalk.domain.catalog import Table
from tagtalk.domain.result import Message
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.mentions import Mention, find_mentions
from tagtalk.reading.name_index import Entity, NameIndex
from tagtalk.reading.tokens import Token, between, use

MOST_CHOICES = 8
_KINDS = ("tag", "value", "column", "table")
_SEVERAL_AT_ONCE = ("describe", "anomaly", "dashboard", "report", "quality")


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
    index = context.index
    mentions = find_mentions(tokens, index)
    for mention in mentions:
        mention.found = _of_one_kind(mention, mentions, index)
    mentions = [mention for mention in mentions if mention.found]
    for mention in mentions:
        mention.found = _narrowed(mention, mentions, tokens, context)
    names = Names()
    for mention in _without_passing_words(mentions):
        entity = mention.found[0]
        kind = "series" if entity.is_series else f"{entity.kind}s"
        getattr(names, kind).append(mention)
        first, last = mention.tokens[0], mention.tokens[-1]
        for token in (*mention.tokens, *between(first, last)):
            use(token)
            if entity.is_series:
                token.tags = tuple(found.name for found in mention.found)
    for mention in mentions:  # even a mention that named nothing new is accounted for
        use(
            *(
                token
                for token in mention.tokens
                if not token.has("state", "additive", "stat", "unit")
            )
        )
    wants_all = _wants_all(tokens, mentions)
    for mention in (*names.series, *names.values):
        if len(mention.found) > 1 and not wants_all and not _is_everything(mention, index):
            names.doubt = names.doubt or which_of(mention.found, text, mention.tokens)
    return names


def which_of(
    found: Iterable[Entity], text: str, tokens: list[Token], replaces: bool = True
) -> Doubt:
    names = [entity.name for entity in found]
    start, end = tokens[0].start, tokens[-1].end
    shown = names[:MOST_CHOICES]
    question = Message("clarify.tie", name=text[start:end], count=len(names), choices=shown)
    return Doubt(question, {name: name for name in shown}, start if replaces else end, end)


def _is_everything(mention: Mention, index: NameIndex) -> bool:
    """ "cpu", of four files that each hold a cpu: they are compared, as files with one tag name are."""
    return all(entity.kind == "table" for entity in mention.found)


def _of_one_kind(mention: Mention, mentions: list[Mention], index: NameIndex) -> list[Entity]:
    """A word can be in a tag's name, a label's and a table's. This picks which is meant."""
    places = mention.places
    exact = {place for token in mention.tokens for place in token.exact} & places
    found = [index.entities[place] for place in sorted(places)]
    named = [index.entities[place] for place in sorted(exact)]
    found = [
        e
        for e in found
        if e.kind != "value" or e in named or any(w.keys & mention.keys for w in e.words)
    ]
    complete = named or [e for e in found if e.words and not mention.unsaid(e)]
    series = [entity for entity in found if entity.is_series]
    is_quantity = any(token.has("quantity") for token in mention.tokens)
    others_name_tags = any(
        other is not mention
        and not other.is_weak
        and any(index.entities[i].kind == "tag" for i in other.places)
        for other in mentions
    )
    if (
        series
        and is_quantity
        and not (others_name_tags and any(e.kind == "value" for e in complete))
    ):
        return [entity for entity in complete if entity.is_series] or series
    order = _KINDS
    if mention.is_weak or (others_name_tags and not named):
        order = (
            ("column", "value", "table", "tag")
            if mention.is_weak
            else ("value", "tag", "table", "column")
        )
    for pool in (complete, found):
        for kind in order:
            if of_kind := [entity for entity in pool if entity.kind == kind]:
                return (
                    of_kind
                    if pool is found or named or kind != "tag"
                    else [e for e in found if e.kind == "tag"]
                )
    return []


def _narrowed(
    mention: Mention, mentions: list[Mention], tokens: list[Token], context: Context
) -> list[Entity]:
    """Break a tie by what else was said, and by the question before."""
    found = mention.found
    if len(found) == 1 or mention.found[0].kind == "column":
        return found[:1]
    index = context.index
    elsewhere = [term for other in mentions if other is not mention for term in other.terms]
    place_of = {index.entities[place]: place for place in mention.places}
    tables = {
        t
        for m in mentions
        if m.found[0].kind in ("table", "value") and m is not mention
        for e in m.found
        for t in e.tables
    }
    asides = {key for token in tokens if not token.has("glue") for key in token.keys}
    asides |= {f"~{hint}" for token in tokens for hint in (token.get("hint") or "").split(",")}
    earlier = [entity for name in context.tags if (entity := index.named(name))]
    earlier_keys = {key for entity in earlier for word in entity.words for key in word.keys}
    is_state = any(token.has("state") for token in mention.tokens) or bool(
        mention.tokens[-1].near(1, "state", past=("glue", "is"))
    )

    def shared(entity: Entity, keys: set[str]) -> int:
        return sum(bool(word.keys & keys) for word in entity.words if not word.keys & mention.keys)

    preferences: list[Callable[[Entity], float]] = [
        lambda e: not tables or bool(tables & set(e.tables)),
        lambda e: e.kind == "tag" and e.tag.is_state == is_state,
        lambda e: not mention.unsaid(e) and not _is_plural(mention),
        lambda e: sum(place_of[e] in term for term in elsewhere),
        lambda e: shared(e, asides),
        lambda e: (
            not any("~setpoint" in w.keys for w in mention.unsaid(e))
            or not any(t.has("quantity") for t in mention.tokens)
        ),
        lambda e: shared(e, earlier_keys) if not _is_plural(mention) else 0,
    ]
    for preference in preferences:
        scores = [preference(entity) for entity in found]
        best = max(scores)
        found = [entity for entity, score in zip(found, scores, strict=True) if score == best]
    return found


def _is_plural(mention: Mention) -> bool:
    before = mention.tokens[0].near(-1, "all", "which", "per")
    after = mention.tokens[-1].after
    is_counted = after is not None and (after.has("per", "plural") or after.get("noun") == "tag")
    is_word_plural = mention.tokens[-1].has("plural") and not mention.tokens[-1].has(
        "unit", "additive"
    )
    return bool(before and before.text.lower() != "what") or is_counted or is_word_plural


def _without_passing_words(mentions: list[Mention]) -> list[Mention]:
    """Drop what only qualifies another mention, and weak words when a tag is properly named."""
    series = [mention for mention in mentions if mention.found[0].is_series]
    has_strong = any(not m.is_weak and not _is_flag(m) for m in series)
    kept: list[Mention] = []
    for mention in mentions:
        own = set(mention.found)
        if mention in series:
            is_listed = bool(
                mention.tokens[0].near(-1, "and", "compare")
                or mention.tokens[-1].near(1, "and", "compare")
            )
            is_state = _is_flag(mention) and any(t.has("state") for t in mention.tokens[-1].walk(1))
            if (
                mention.is_weak
                and has_strong
                and not is_state
                and not (is_listed and len(own) == 1)
            ):
                continue
            inside = {e for other in series if other is not mention for e in other.found}
            if len(own) > 1 and any(set(other.found) < own for other in series):
                continue
            if mention.is_weak and own <= inside and any(set(m.found) == own for m in kept):
                continue
        elif len(own) > 1 and mention.found[0].kind == "value":
            if any(set(other.found) < own for other in mentions) or mention.is_weak:
                continue
        kept.append(mention)
    return kept


def _is_flag(mention: Mention) -> bool:
    return all(entity.kind == "tag" and entity.tag.is_state for entity in mention.found)


def _wants_all(tokens: list[Token], mentions: list[Mention]) -> bool:
    """Whether several matches are the point: "each pump", "which zone", "all temperatures"."""
    for token in tokens:
        if token.get("op") in _SEVERAL_AT_ONCE or (
            token.get("noun") == "tag"
            and (
                token.has("plural") or token.near(-1, "which", "all", "per") or token.near(1, "per")
            )
        ):
            return True
    is_ranking = any(token.has("direction", "rank") for token in tokens)
    is_ranking &= any(
        token.has("top", "rank")
        or token.get("ask") == "where"
        or token.get("noun") in ("tag", "owner")
        for token in tokens
    )
    return is_ranking or any(len(m.found) > 1 and _is_plural(m) for m in mentions)
