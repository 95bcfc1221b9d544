"""Tags that hold a state: which one belongs to a machine, and which word may stand for a state."""

from tagtalk.reading.name_index import Entity, NameIndex
from tagtalk.reading.tokens import Token
from tagtalk.reading.vocabulary import for_names, key_of

_SAYS_IT_IS_A_STATE = frozenset({"~status", "~running"})


def is_flag(entity: Entity) -> bool:
    return entity.kind == "tag" and entity.tag.is_state


def flag_beside(name: str, index: NameIndex) -> Entity | None:
    """Pump2.State for Pump2.Power, and for itself."""
    entity = index.named(name)
    if entity is None or is_flag(entity):
        return entity
    keys = {key for word in entity.words for key in word.spellings}

    def is_its_own(flag: Entity) -> bool:
        owner = [word for word in flag.words if not word.keys & _SAYS_IT_IS_A_STATE]
        return 0 < len(owner) < len(flag.words) and all(word.spellings & keys for word in owner)

    found = [flag for flag in index.series if is_flag(flag) and is_its_own(flag)]
    return found[0] if len(found) == 1 else None


def can_mean(word: Token, state: str) -> bool:
    """ "Off" may stand for STOP or CLOSED. "Idle" is not STOP, nor is "open" RUN."""
    roles = for_names().roles(key_of(state))
    concepts = {word.get("concept"), roles.get("concept")} - {None}
    is_of_any_kind = word.has("switch") or "switch" in roles
    return word.get("sense") == roles.get("sense") and (is_of_any_kind or len(concepts) < 2)
