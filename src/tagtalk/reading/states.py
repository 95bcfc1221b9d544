"""Reads conditions that have no number: "while running", "door closed", "days with no rain"."""

import re

from tagtalk.domain.catalog import Tag
from tagtalk.domain.result import MOST_CHOICES, Message
from tagtalk.reading.conditions import Threshold
from tagtalk.reading.context import Context, Doubt
from tagtalk.reading.flags import can_mean, flag_beside, is_flag
from tagtalk.reading.mentions import Mention
from tagtalk.reading.name_index import Entity, NameIndex
from tagtalk.reading.names import Names
from tagtalk.reading.tokens import Token, any_has, governor, use
from tagtalk.reading.vocabulary import for_names, key_of

_LINKING = ("glue", "is", "yesno", "not", "skip", "thing", "continuous")
_TIMING = ("ask=share", "ask=howlong", "ask=howmany", "ask=howoften")
_NOT_ABOUT_RUNNING = frozenset({"~open", "~occupancy", "~fault"})
# A word with only these roles has no job in a question, so after "the pump is" it names a state.
_JOBLESS = frozenset(
    {"skip", "plain", "concept", "counted_thing", "inflected", "state", "thing", "sense", "switch",
     "journey"}
)  # fmt: skip


def read_states(
    tokens: list[Token], names: Names, tested: set[str | None], context: Context
) -> list[Threshold]:
    """`tested` are the tags that already have a test with a number.

    A state that the data does not have becomes the doubt of `names`.
    """
    index = context.index
    named = [m for m in names.series if len(m.found) == 1 and is_flag(m.found[0])]
    found: list[Threshold] = []
    for token in tokens:
        is_state = token.has("state") or any(key.startswith("=") for key in token.keys)
        if is_state and not token.tags and _is_in_a_name(token, names):
            use(token)
        elif is_state and (token.tags or not token.used):
            flag = _flag_of(token, [mention.found[0] for mention in named], found, names, context)
            if not flag and token.has("silent"):  # with no flag, "offline" is a gap
                token.roles = {"run": "gap"}
            elif flag:
                use(token)
                if flag.name not in tested and (value := _value(token, flag.tag)) is not None:
                    found.append(_test(token, flag, value))
                elif flag.name not in tested and token.has("state") and not token.tags:
                    names.doubt = names.doubt or _no_such(token, flag.tag.states or ("0", "1"))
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
            names.doubt = names.doubt or _doubt_that_it_is_set(mention)
    names.doubt = names.doubt or _doubt_about_a_column(names) or _doubt_of_a_rival(found, index)
    amounts = (m for m in names.series if m not in named and m.found[0].name not in tested)
    return found + [test for mention in amounts for test in _presence(mention, tokens)]


def _is_in_a_name(word: Token, names: Names) -> bool:
    """ "How many starts did pump 2 have?" is about its StartCount."""
    measured = (e for mention in names.series for e in mention.found if not is_flag(e))
    spellings = {key for entity in measured for own in entity.words for key in own.spellings}
    return word.has("plural") and not spellings.isdisjoint(word.keys)


def _flag_of(
    token: Token, named: list[Entity], earlier: list[Threshold], names: Names, context: Context
) -> Entity | None:
    index = context.index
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
    flags = [entity for entity in index.series if is_flag(entity) and homes & set(entity.tables)]
    alike = [index.entities[place] for place in index.matching(token.keys)]
    could_be = [f for f in flags if not any(word.keys & _NOT_ABOUT_RUNNING for word in f.words)]
    about = [entity.name for mention in names.series for entity in mention.found] or context.tags
    its_own = {flag_beside(name, index) for name in about}
    pools = (
        named,
        [flag for flag in could_be if flag in its_own and token.has("concept=running")],
        [flag for flag in flags if flag in alike and flag in its_own],
        [flag for flag in flags if flag in alike],
        could_be * token.has("concept=running"),
    )
    return next((pool[0] for pool in pools if len(pool) == 1), None)


def _test(token: Token, flag: Entity, value: float) -> Threshold:
    threshold = _negated(Threshold("=", value, token, token, tag=flag.name))
    if threshold.op == "!=" and len(flag.tag.states) <= 2:
        threshold.op, threshold.value = "=", 1 - value
    return threshold


def _doubt_that_it_is_set(mention: Mention) -> Doubt | None:
    """ "While the pump is TRIP" is not "while it runs", and of AUTO and HAND neither is set."""
    flag, last = mention.found[0], mention.tokens[-1]
    states, word = flag.tag.states or ("0", "1"), _said_of(mention)
    is_worded = states not in (("0", "1"), ("false", "true"))
    is_an_alarm = any("~fault" in own.keys for own in flag.words)
    if word and not is_an_alarm and _is_a_state_of_its_own(word):
        return _no_such(word, states)
    if word and is_worded and (word.follows("is", "not", "in") or word.precedes("restrict")):
        return _no_such(word, states)
    if is_worded and list(map(_state_of, states[1:2])) != ["1"]:
        choices = {state: f" is {state}" for state in states[:MOST_CHOICES]}
        return Doubt(Message("clarify.which", choices=list(choices)), choices, last.end, last.end)
    return None


def _doubt_about_a_column(names: Names) -> Doubt | None:
    """ "While the status is TRIP", where no row's is."""
    given = {mention.found[0].column for mention in names.values}
    for mention in names.columns:
        column, word = mention.found[0], _said_of(mention)
        if word and column.name not in given and governor(mention.tokens[0], word, "restrict"):
            return _no_such(word, column.tables[0].labels_by_name[column.name].values)
    return None


def _doubt_of_a_rival(found: list[Threshold], index: NameIndex) -> Doubt | None:
    """ "RUN or TRIP"."""
    for threshold in found:
        joint, flag = threshold.last.touches(1, "or", "compare"), index.named(threshold.tag or "")
        word = joint.after if joint else None
        if flag and flag.tag.states and word and not word.used and _is_a_state_of_its_own(word):
            return _no_such(word, flag.tag.states)
    return None


def _said_of(mention: Mention) -> Token | None:
    """The word after a name and its "is", if nothing else has a use for it."""
    word = mention.tokens[-1].neighbour(1, past=("glue", "is", "not", "cmp"))
    if word is None or word.used or not word.text.isalpha():
        return None
    is_spelt_as_a_state = word.text.isupper() and word.follows("is", "not", "cmp")
    return word if is_spelt_as_a_state or word.roles.keys() <= _JOBLESS else None


def _no_such(word: Token, states: tuple[str, ...]) -> Doubt:
    use(word)
    choices = {state: state for state in states[:MOST_CHOICES]}
    question = Message("clarify.unknown_value", name=word.text, choices=list(choices))
    return Doubt(question, choices, word.start, word.end)


def _stems(word: Token) -> list[str]:
    """Its key, and what that may be a form of: "tripped" of "trip", "faulty" of "fault"."""
    key = key_of(word.text)
    return [key, *(key[:size] for size in range(4, len(key)))]


def _is_a_fault(word: Token) -> bool:
    return any(for_names().words.get(stem, {}).get("concept") == "fault" for stem in _stems(word))


def _is_a_state_of_its_own(word: Token) -> bool:
    """ "Off" may stand for STOP. "Tripped" may not, nor IDLE when it is spelt as states are."""
    return _is_a_fault(word) or (word.text.isupper() and word.text not in ("ON", "OFF"))


def _state_of(word: str) -> str | None:
    return for_names().roles(key_of(word)).get("state")


def _negated(threshold: Threshold) -> Threshold:
    past = (*_LINKING, "restrict", "noun", "data")
    if word := governor(threshold.first, threshold.last, "not", "exclude", past=past):
        use(word)
        threshold.negate()
    return threshold


def _value(token: Token, flag: Tag) -> float | None:
    """The stored value that the word stands for."""
    spelt, wanted = [key_of(state) for state in flag.states], token.get("state")
    if named := [stem for stem in _stems(token) if stem in spelt]:
        return spelt.index(named[0])
    if wanted is None:
        return None
    if spelt:
        alike = [place for place, state in enumerate(spelt) if _state_of(state) == wanted]
        if len(alike) != 1:
            return None
        is_its_name = token.tags or spelt == ["false", "true"]
        is_alike = can_mean(token, spelt[alike[0]]) and not _is_a_state_of_its_own(token)
        return alike[0] if is_its_name or is_alike else None
    if token.has("sense=fault") and not token.tags:  # not every stop is a trip
        return None
    own = set(map(_state_of, re.split(r"[\W_]+", flag.name)))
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
