"""Reads conditions that have no number: "while running", "door closed", "days with no rain"."""

import re

from tagtalk.domain.catalog import Tag
from tagtalk.reading.conditions import Threshold
from tagtalk.reading.mentions import Mention
from tagtalk.reading.name_index import Entity, NameIndex
from tagtalk.reading.names import Names
from tagtalk.reading.tokens import Token, any_has, governor, use
from tagtalk.reading.vocabulary import for_names, key_of

_LINKING = ("glue", "is", "yesno", "not", "skip", "thing", "continuous")
_TIMING = ("ask=share", "ask=howlong", "ask=howmany", "ask=howoften")
_NOT_ABOUT_RUNNING = frozenset({"~open", "~occupancy", "~fault"})


def read_states(
    tokens: list[Token], names: Names, tested: set[str | None], index: NameIndex
) -> list[Threshold]:
    """`tested` are the tags that already have a test with a number."""
    named = [m for m in names.series if len(m.found) == 1 and _is_flag(m.found[0])]
    found: list[Threshold] = []
    for token in tokens:
        is_state = token.has("state") or any(key.startswith("=") for key in token.keys)
        if is_state and (token.tags or not token.used):
            flag = _flag_of(token, [mention.found[0] for mention in named], found, names, index)
            if not flag and token.has("silent"):  # with no flag, "offline" is a gap
                token.roles = {"run": "gap"}
            elif flag:
                use(token)
                found += _test(token, flag) if flag.name not in tested else []
    is_beside = any_has(tokens, "op", "view", "compare")  # "plot the flow with Running"
    joining = ("restrict",) if is_beside else ("restrict", "with")
    is_filter = len(names.series) > len(named) and any_has(tokens, *joining)
    # A flag that is only named is taken to be set: "how long was Door_Open".
    for mention in named if is_filter or found or any_has(tokens, *_TIMING) else ():
        name = mention.found[0].name
        is_first_of_two = mention.near(1, "compare") and not any_has(mention.tokens, "state")
        if is_first_of_two or name not in tested | {threshold.tag for threshold in found}:
            found.append(
                _negated(Threshold("=", 1, mention.tokens[0], mention.tokens[-1], tag=name))
            )
    amounts = (m for m in names.series if m not in named and m.found[0].name not in tested)
    return found + [test for mention in amounts for test in _presence(mention, tokens)]


def _is_flag(entity: Entity) -> bool:
    return entity.kind == "tag" and entity.tag.is_state


def _flag_of(
    token: Token, named: list[Entity], earlier: list[Threshold], names: Names, index: NameIndex
) -> Entity | None:
    beside = token if token.tags else token.neighbour(-1, past=_LINKING)
    if beside and (own := [flag for flag in named if flag.name in beside.tags]):
        ends_phrase = token.after is None or token.precedes("stop", "compare", "and", "in")
        is_preposition = token.has("in") and not (ends_phrase or token.follows("yesno", "not"))
        return None if is_preposition else own[0]
    if earlier and token.near(-1, "compare", "and"):  # "open vs closed"
        return index.named(earlier[-1].tag or "")
    is_verb = (
        token.has("concept=running") and not token.has("in") and token.follows("thing", "pronoun")
    )
    if token.tags or (token.has("quiet") and not is_verb):
        return None
    homes = set(names.homes(index))
    flags = [entity for entity in index.series if _is_flag(entity) and homes & set(entity.tables)]
    alike = [index.entities[place] for place in index.matching(token.keys)]
    could_be = [f for f in flags if not any(word.keys & _NOT_ABOUT_RUNNING for word in f.words)]
    pools = (
        named,
        [flag for flag in flags if flag in alike],
        could_be * token.has("concept=running"),
    )
    return next((pool[0] for pool in pools if len(pool) == 1), None)


def _test(token: Token, flag: Entity) -> list[Threshold]:
    value = _value(token, flag.tag)
    if value is None:
        return []
    threshold = _negated(Threshold("=", value, token, token, tag=flag.name))
    if threshold.op == "!=" and len(flag.tag.states) <= 2:
        threshold.op, threshold.value = "=", 1 - value
    return [threshold]


def _negated(threshold: Threshold) -> Threshold:
    past = (*_LINKING, "restrict", "noun", "data")
    if word := governor(threshold.first, threshold.last, "not", "exclude", past=past):
        use(word)
        threshold.negate()
    return threshold


def _value(token: Token, flag: Tag) -> float | None:
    """The stored value that the word stands for."""

    def state_of(word: str) -> str | None:
        return for_names().roles(key_of(word)).get("state")

    spelt, wanted = [key_of(state) for state in flag.states], token.get("state")
    if key_of(token.text) in spelt:
        return spelt.index(key_of(token.text))
    if wanted is None:
        return None
    if spelt:
        alike = [place for place, state in enumerate(spelt) if state_of(state) == wanted]
        return alike[0] if len(alike) == 1 else None
    own = set(map(state_of, re.split(r"[\W_]+", flag.name)))
    is_inverted = "0" in own and "1" not in own  # a flag called "stopped" is 1 when stopped
    return float((wanted == "1") != is_inverted)


def _presence(mention: Mention, tokens: list[Token]) -> list[Threshold]:
    """ "Days with no production" and "when it rained" test an amount against zero."""
    first, last, entity = mention.tokens[0], mention.tokens[-1], mention.found[0]
    is_amount = any("+additive" in word.keys for word in entity.words) and len(mention.found) == 1
    if not is_amount or any_has(tokens, "premise"):
        return []
    verb = last.near(1, "occurs", past=("glue", "skip"))
    lacking = governor(first, verb or last, "not", "exclude", "none", past=("glue", "skip"))
    lacking = lacking or (verb and verb.touches(-1, "not"))
    is_day = last.precedes("span") and last.has("occurs")  # "rainy days"
    opener = first.near(-1, "while", "with", past=("glue", "pronoun", "yesno"))
    is_filter = opener is not None and opener.follows("span", "noun")  # "days with rain"
    is_filter |= opener is not None and last.has("occurs")  # "when it rained"
    is_counted = last.has("occurs") and any_has(tokens, *_TIMING)
    if not (lacking or verb or is_day or is_counted or is_filter):
        return []
    use(lacking, verb)
    return [Threshold("=" if lacking else ">", 0, first, last, tag=entity.name)]
