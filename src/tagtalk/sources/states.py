"""Words in a database's column of text, such as RUN and STOP, as the states of a tag."""

from collections.abc import Mapping, Sequence

from tagtalk.domain.layout import Column, States
from tagtalk.ingest import vocabulary
from tagtalk.ingest.cells.text import tidy

# By tag: each word as it is stored, in order of first appearance. None stands for any number.
Words = Mapping[str, Sequence[str | None]]

_MOST_STATES = 30


def found_in(words: Words) -> tuple[tuple[str, States], ...]:
    """For `Column.states`. As in a file, a new word leaves the earlier ones their codes."""
    return tuple((tag, states) for tag, own in words.items() if (states := _states(own)))


def names(column: Column, tag: str) -> tuple[str, ...]:
    states = next((states for owner, states in column.states if owner == tag), ())
    return tuple(tidy(spellings[0]) for spellings in states)


def cover(states: States, words: Sequence[str | None]) -> bool:
    """Whether these are still the states of a tag that has had these words since."""
    known = {spelt for spellings in states for spelt in spellings}
    return all(w is not None and (w in known or not vocabulary.could_be_state(w)) for w in words)


def _states(words: Sequence[str | None]) -> States:
    own = [word for word in words if word and vocabulary.could_be_state(word)]
    if None in words or all(map(vocabulary.says_no_value, own)):
        return ()
    pair = {state.casefold(): state for state in vocabulary.state_pair(tidy(own[0]))}
    spellings: dict[str, list[str]] = {state: [] for state in pair}
    for word in own:
        spellings.setdefault(tidy(word).casefold(), []).append(word)
    states = tuple(tuple(seen or [pair[state]]) for state, seen in spellings.items())
    return states if len(states) <= _MOST_STATES else ()
