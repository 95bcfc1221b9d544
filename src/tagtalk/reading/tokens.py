"""The pieces that a question is cut into, and ways to look around among them."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(eq=False)
class Token:
    text: str
    start: int
    end: int
    roles: dict[str, str] = field(default_factory=dict)
    number: float | None = None
    keys: tuple[str, ...] = ()  # what it matches in the index of names
    exact: frozenset[int] = frozenset()  # the things whose whole name it is
    clause: int = 0
    used: bool = False
    tags: tuple[str, ...] = ()  # set on the tokens of a name once it is resolved
    before: "Token | None" = field(default=None, repr=False)
    after: "Token | None" = field(default=None, repr=False)

    def has(self, *roles: str) -> bool:
        return any(role in self.roles for role in roles)

    def get(self, role: str) -> str | None:
        return self.roles.get(role)

    @property
    def is_attached(self) -> bool:
        """Whether it follows the token before it with no space."""
        return self.before is not None and self.before.end == self.start

    @property
    def is_unknown(self) -> bool:
        return not (self.roles or self.keys or self.exact) and self.number is None

    @property
    def is_whole(self) -> bool:
        return self.number is not None and self.number.is_integer() and "." not in self.text

    def walk(self, step: int) -> "Iterator[Token]":
        """The tokens after it (1) or before it (-1), nearest first."""
        token = self.after if step > 0 else self.before
        while token:
            yield token
            token = token.after if step > 0 else token.before

    def near(self, step: int, *roles: str, past: tuple[str, ...] = ("glue",)) -> "Token | None":
        """The unused neighbour with one of the roles, looking past words such as "the".

        The role "number" means any number. With no roles, any neighbour will do, used or not.
        """
        for token in self.walk(step):
            is_wanted = token.has(*roles) or ("number" in roles and token.number is not None)
            if is_wanted and not token.used:
                return token
            if not token.has(*past) or token.tags:
                return None if roles else token
        return None


def use(*tokens: Token | None) -> None:
    for token in filter(None, tokens):
        token.used = True


def unused(tokens: list[Token], *roles: str) -> Iterator[Token]:
    """Checked as each is reached, so a token that the loop has used meanwhile is left out."""
    return (token for token in tokens if not token.used and (not roles or token.has(*roles)))


def absorb(first: Token, last: Token, tokens: list[Token]) -> None:
    """Make one token of everything from `first` to `last`."""
    for token in (*between(first, last), last):
        first.text += " " * (token.start - first.end) + token.text
        first.end = token.end
        tokens.remove(token)
    first.after = last.after
    if last.after:
        last.after.before = first


def between(first: Token, last: Token) -> list[Token]:
    found: list[Token] = []
    for token in first.walk(1):
        if token is last:
            return found
        found.append(token)
    return []
