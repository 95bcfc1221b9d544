"""The pieces that a question is cut into, and ways to look around among them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tagtalk.reading.vocabulary import is_cjk

GLUE = ("glue",)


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
        """Whether it has any of the roles. "ask=when" asks for the role with that value."""
        for role in roles:
            name, has_value, value = role.partition("=")
            if name in self.roles and (not has_value or self.roles[name] == value):
                return True
        return "number" in roles and self.number is not None

    def get(self, role: str) -> str | None:
        return self.roles.get(role)

    @property
    def is_attached(self) -> bool:
        """Whether it follows the token before it with no space."""
        return self.before is not None and self.before.end == self.start

    @property
    def is_unknown(self) -> bool:
        return not (self.roles or self.is_name) and self.number is None

    @property
    def is_name(self) -> bool:
        return bool(self.keys or self.exact)

    @property
    def is_whole(self) -> bool:
        return self.number is not None and self.number.is_integer() and "." not in self.text

    @property
    def comes_last(self) -> bool:
        """Whether such a word follows what it is about, as in Korean and Japanese."""
        return is_cjk(self.text[-1]) or self.has("postfix")

    def walk(self, step: int) -> "Iterator[Token]":
        """The tokens after it (1) or before it (-1), nearest first."""
        token = self.after if step > 0 else self.before
        while token:
            yield token
            token = token.after if step > 0 else token.before

    def neighbour(self, step: int, past: tuple[str, ...] = GLUE) -> "Token | None":
        """The next token in that direction, looking past words such as "the"."""
        return next((t for t in self.walk(step) if t.tags or not t.has(*past)), None)

    def near(self, step: int, *roles: str, past: tuple[str, ...] = GLUE) -> "Token | None":
        """That neighbour, if it is unused and has one of the roles."""
        for token in self.walk(step):
            if token.has(*roles) and not token.used:
                return token
            if token.tags or not token.has(*past):
                break
        return None

    def touches(self, step: int, *roles: str) -> "Token | None":
        """The very next token, if it is unused and has one of the roles."""
        return self.near(step, *roles, past=())

    def follows(self, *roles: str) -> bool:
        return self.before is not None and self.before.has(*roles)

    def precedes(self, *roles: str) -> bool:
        return self.after is not None and self.after.has(*roles)


def link(tokens: list[Token]) -> None:
    clause = 0
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        token.before, token.after, token.clause = before, after, clause
        clause += token.has("stop")


def use(*tokens: Token | None) -> None:
    for token in filter(None, tokens):
        token.used = True


def silence(*tokens: Token) -> None:
    """Make them words that mean nothing."""
    for token in tokens:
        token.roles, token.number, token.keys, token.exact = {"skip": ""}, None, (), frozenset()


def unused(tokens: Iterable[Token], *roles: str) -> Iterator[Token]:
    """Checked as each is reached, so a token that the loop has used meanwhile is left out."""
    return (token for token in tokens if not token.used and (not roles or token.has(*roles)))


def any_has(tokens: Iterable[Token], *roles: str) -> bool:
    return any(token.has(*roles) for token in tokens)


def any_unused(tokens: Iterable[Token], *roles: str) -> bool:
    return next(unused(tokens, *roles), None) is not None


def between(first: Token, last: Token) -> list[Token]:
    return [token for token in first.walk(1) if token.start < last.start]


def absorb(first: Token, last: Token, tokens: list[Token]) -> None:
    """Make one token of everything from `first` to `last`."""
    for token in (*between(first, last), last) if last is not first else ():
        first.text += " " * (token.start - first.end) + token.text
        first.end = token.end
        tokens.remove(token)
    link(tokens)


def governor(first: Token, last: Token, *roles: str, past: tuple[str, ...] = GLUE) -> Token | None:
    """The word that governs a phrase: before it as in English, or after it as in Korean."""
    after, before = last.near(1, *roles, past=past), first.near(-1, *roles, past=past)
    if after and after.comes_last:
        return after
    return before if before and not before.comes_last else None


def negation_of(first: Token, last: Token) -> Token | None:
    """The "except" before a phrase, or the 제외 or "aside" after it."""
    past = ("glue", "noun", "data", "hyphen", "only")
    return governor(first, last, "exclude", "not", past=past) or first.near(-1, "outside")
