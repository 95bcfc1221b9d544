"""Reads conditions on flags: "while running", "with the door closed", "비가동"."""

from tagtalk.domain.catalog import Tag
from tagtalk.reading.conditions import Threshold
from tagtalk.reading.name_index import Entity, NameIndex
from tagtalk.reading.names import Names
from tagtalk.reading.tokens import Token, use
from tagtalk.reading.vocabulary import for_names, key_of

_LINKING = ("glue", "is", "yesno", "not", "skip", "thing", "continuous")


def read_states(
    tokens: list[Token], names: Names, tested: set[str | None], index: NameIndex
) -> list[Threshold]:
    """A test for each word of state. `tested` are the tags that already have one with a number."""
    named = [m for m in names.series if len(m.found) == 1 and _is_flag(m.found[0])]
    homes = set(names.homes(index))
    flags = [e for e in index.series if _is_flag(e) and homes & set(e.tables)]
    found: list[Threshold] = []
    for token in tokens:
        is_state_name = any(key.startswith("=") for key in token.keys)
        if not (token.has("state") or is_state_name) or (token.used and not token.tags):
            continue
        flag = _flag_of(token, [m.found[0] for m in named], flags, found, index)
        if flag is None:
            continue
        use(token)
        is_part_of_name = bool(token.exact) and key_of(token.text) not in for_names().words
        if flag.name in tested or is_part_of_name or (value := _value(token, flag.tag)) is None:
            continue
        threshold = Threshold("=", value, token, token, tag=flag.name)
        before = token.near(-1, "not", "exclude", past=(*_LINKING, "restrict", "noun"))
        after = token.near(1, "not", "exclude", past=("glue", "skip", "restrict", "noun", "data"))
        for word in (
            before if before and not before.has("postfix") else None,
            after if after and not after.text.isascii() else None,
        ):
            if word:
                use(word)
                threshold.negate()
        if threshold.op == "!=" and len(flag.tag.states) in (0, 2):
            threshold.op, threshold.value = "=", 1 - value
        found.append(threshold)
    is_filter = len(names.series) > len(named) and any(t.has("restrict", "with") for t in tokens)
    is_timed = any(t.get("ask") in ("share", "howlong", "howmany", "howoften") for t in tokens)
    for mention in named if is_filter or is_timed else ():  # "how long was Door_Open"
        is_first_of_two = mention.tokens[-1].near(1, "compare") and not any(t.has("state") for t in mention.tokens)
        if is_first_of_two or mention.found[0].name not in tested | {threshold.tag for threshold in found}:
            found.append(
                Threshold("=", 1, mention.tokens[0], mention.tokens[-1], tag=mention.found[0].name)
            )
    return found


def _is_flag(entity: Entity) -> bool:
    return entity.kind == "tag" and entity.tag.is_state


def _flag_of(
    token: Token,
    named: list[Entity],
    flags: list[Entity],
    earlier: list[Threshold],
    index: NameIndex,
) -> Entity | None:
    beside = (
        token
        if token.tags
        else next((t for t in token.walk(-1) if t.tags or not t.has(*_LINKING)), None)
    )
    if beside and (own := [flag for flag in named if flag.name in beside.tags]):
        is_preposition = (
            token.has("glue")
            and token.after is not None
            and not token.after.has("stop", "compare", "and", "in")
        )
        return (
            None if is_preposition and not token.near(-1, "is", "yesno", past=("not",)) else own[0]
        )
    if earlier and token.near(-1, "compare", "and"):  # "open vs closed"
        return index.named(earlier[-1].tag or "")
    if token.has("quiet") or token.tags:
        return None
    matching = index.matching(token.keys)
    alike = [index.entities[place] for place in matching if index.entities[place] in flags]
    is_about_running = token.get("concept") == "running"
    sole = (
        [
            f
            for f in flags
            if not any(
                w.keys & {"~open", "~occupancy", "anomaly", "alarm", "fault"} for w in f.words
            )
        ]
        if is_about_running
        else []
    )
    return next((pool[0] for pool in (named, alike, sole) if len(pool) == 1), None)


def _value(token: Token, flag: Tag) -> float | None:
    """The stored value that the word stands for."""
    spelt = [key_of(state) for state in flag.states]
    if key_of(token.text) in spelt:
        return spelt.index(key_of(token.text))
    wanted = token.get("state")
    if not spelt:
        # A flag that is itself called "stopped" is 1 when stopped.
        own = [
            for_names().roles(key_of(part)).get("state")
            for part in flag.name.replace("_", " ").replace(".", " ").split()
        ]
        is_inverted = "0" in own and "1" not in own
        return None if wanted is None else float((wanted == "1") != is_inverted)
    alike = [i for i, state in enumerate(spelt) if for_names().roles(state).get("state") == wanted]
    return alike[0] if len(alike) == 1 else None
