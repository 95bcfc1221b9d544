"""TQL's grammar: statements, each a call on a line of its own, with expressions as arguments."""

from collections.abc import Iterator
from dataclasses import dataclass

from tagtalk.domain.result import Message, Value
from tagtalk.render.tql.names import CONSTANTS
from tagtalk.render.tql.tokens import Token, tokens

MOST_CHARACTERS = 50_000
MOST_NESTING = 32
_PREFIXES = ("-", "!", "~")


class Malformed(Exception):
    def __init__(self, problem: Message) -> None:
        super().__init__(problem.key)
        self.problem = problem


@dataclass(frozen=True)
class Call:
    name: str
    arguments: "tuple[Expression, ...]"
    start: int
    end: int

    def calls(self) -> "Iterator[Call]":
        """Itself, and every call within it."""
        yield self
        for argument in self.arguments:
            for part in argument:
                if isinstance(part, Call):
                    yield from part.calls()


# Operands and operators in the order written. Nothing is evaluated, so precedence does not matter.
Expression = tuple[Token | Call, ...]


def parse(script: str) -> list[Call]:
    """The statements. Raises Malformed at the first fault."""
    if len(script) > MOST_CHARACTERS:
        raise Malformed(Message("tql.problem.long", most=MOST_CHARACTERS))
    return _Parser(script).statements()


def line_of(script: str, position: int) -> str:
    return str(script.count("\n", 0, position) + 1)


class _Parser:
    def __init__(self, script: str) -> None:
        self._script = script
        self._tokens = tokens(script)
        self._depth = 0
        self._ahead = self._read()

    def statements(self) -> list[Call]:
        found: list[Call] = []
        while self._ahead.kind != "end":
            if self._ahead.kind == "newline":
                self._take()
                continue
            found.append(self._call(self._expect("name")))
            if self._ahead.kind == "name":
                raise self._fault("one_line", self._ahead, name=self._ahead.text)
            if self._ahead.kind != "end":
                self._expect("newline")
        return found

    def _call(self, name: Token) -> Call:
        arguments, end = self._group()
        return Call(name.text, arguments, name.start, end)

    def _group(self) -> tuple[tuple[Expression, ...], int]:
        """What stands between two parentheses, and where they end."""
        if self._ahead.kind != "(":
            raise self._unexpected()
        self._depth += 1
        if self._depth > MOST_NESTING:
            raise self._fault("deep", self._ahead, most=MOST_NESTING)
        self._take()
        items = [] if self._ahead.kind == ")" else [self._expression()]
        while self._ahead.kind == ",":
            self._take()
            items.append(self._expression())
        self._depth -= 1
        return tuple(items), self._expect(")").end

    def _expression(self) -> Expression:
        parts = self._operand()
        while self._ahead.text in ("in", "IN") or (
            self._ahead.kind == "operator" and self._ahead.text not in ("!", "~")
        ):
            parts.append(self._take())
            parts += self._operand()
        return tuple(parts)

    def _operand(self) -> list[Token | Call]:
        parts: list[Token | Call] = [self._take()] if self._ahead.text in _PREFIXES else []
        if self._ahead.kind == "(":
            opening = self._ahead
            items, _ = self._group()
            if not items:
                raise self._fault("unexpected", opening, text="()")
            return [*parts, opening, *(part for item in items for part in item)]
        if self._ahead.kind in ("number", "string", "variable") or self._ahead.text in CONSTANTS:
            return [*parts, self._take()]
        name = self._expect("name")
        if self._ahead.kind != "(":
            raise self._fault("bare_word", name, name=name.text[:40])
        return [*parts, self._call(name)]

    def _read(self) -> Token:
        """A statement goes on over the end of a line while a parenthesis is open."""
        wanted = (token for token in self._tokens if token.kind != "newline" or not self._depth)
        return next(wanted, Token("end", "", len(self._script.rstrip())))

    def _take(self) -> Token:
        taken, self._ahead = self._ahead, self._read()
        return taken

    def _expect(self, kind: str) -> Token:
        if self._ahead.kind != kind:
            raise self._unexpected()
        return self._take()

    def _unexpected(self) -> Malformed:
        token = self._ahead
        if token.kind in ("end", "newline"):
            return self._fault("unfinished", token)
        kind = "unclosed" if token.kind == "unclosed" else "unexpected"
        return self._fault(kind, token, text=token.text[:40])

    def _fault(self, kind: str, token: Token, **values: Value) -> Malformed:
        line = line_of(self._script, token.start)
        return Malformed(Message(f"tql.problem.{kind}", line=line, **values))
