"""Whether a script is TQL, and whether running it could do anything but read."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tagtalk.domain.result import Message
from tagtalk.render.tql import names
from tagtalk.render.tql.parsing import Call, Expression, Malformed, line_of, parse
from tagtalk.render.tql.tokens import Token
from tagtalk.sources.machbase.read_only import only_reads

_COMMENT_LINE = re.compile(r"(?m)^[^\S\n]*(?:#|//)[^\n]*")


@dataclass(frozen=True)
class Checked:
    text: str
    statements: tuple[Call, ...] = ()
    problems: tuple[Message, ...] = ()  # why it is not TQL
    effects: tuple[Message, ...] = ()  # what it may do besides reading

    @property
    def is_valid(self) -> bool:
        return not self.problems

    @property
    def may_run(self) -> bool:
        return not (self.problems or self.effects)

    @property
    def queries(self) -> list[str]:
        """The SQL that is written out in it."""
        found = (_written_sql(call) for call in self.statements if call.name == "SQL")
        return [sql for sql in found if sql is not None]

    @property
    def shows_all_its_sql(self) -> bool:
        """Whether `queries` is just what any version of Neo would run."""
        is_assembled = any(call.name in names.ASSEMBLE_SQL for call in self.statements)
        return not is_assembled and check(_COMMENT_LINE.sub("", self.text)).queries == self.queries

    def for_rows(self, most: int | None = None) -> "Checked":
        """The same pipeline, ending in JSON: a chart's reply does not show whether it has rows."""
        last = self.statements[-1]
        kept = self.text[: last.end if last.name == "SQL" else last.start].rstrip()
        return check(f"{kept}\nTAKE({most})\nJSON(precision(17))" if most else f"{kept}\nJSON()")


def check(script: str) -> Checked:
    try:
        statements = parse(script)
        # Some versions of Neo drop what looks like a comment line even inside a string, and others
        # keep it. The script must be harmless either way.
        without_comments = parse(_COMMENT_LINE.sub("", script))
    except Malformed as fault:
        return Checked(script, problems=(fault.problem,))
    problems = _once([*_misplaced(script, statements), *_misnamed(script, statements)])
    effects = _once(_effects([*statements, *without_comments]))
    return Checked(script, tuple(statements), problems, effects)


def _misplaced(script: str, statements: list[Call]) -> Iterator[Message]:
    if not statements:
        yield Message("tql.problem.empty")
        return
    for place, call in enumerate(statements):
        if call.name not in names.STATEMENTS:
            kind = "unknown"
        elif place == 0:
            kind = "" if call.name in names.SOURCES else "no_source"
        elif place < len(statements) - 1:
            kind = "" if call.name in names.MAPS else "no_map"
        else:
            continue
        if kind:
            yield _problem(kind, script, call)
    last = statements[-1]
    if last.name in names.STATEMENTS and (len(statements) == 1 or last.name not in names.SINKS):
        yield _problem("no_sink", script, last)


def _misnamed(script: str, statements: list[Call]) -> Iterator[Message]:
    for statement in statements:
        if statement.name == "SQL" and not statement.arguments:
            yield _problem("no_argument", script, statement)
        for call in list(statement.calls())[1:]:
            if call.name in names.STATEMENTS:
                yield _problem("nested", script, call)
            elif not call.name[0].islower():
                yield _problem("unknown", script, call)


def _effects(statements: list[Call]) -> Iterator[Message]:
    for statement in statements:
        for call in statement.calls():
            if kind := names.EFFECTS.get(call.name):
                yield Message(f"tql.effect.{kind}", name=call.name)
            elif call.name not in names.HARMLESS and call.name not in names.STATEMENTS:
                yield Message("tql.effect.unknown", name=call.name[:40])
        if statement.name == "SQL" or statement.name in names.ASSEMBLE_SQL:
            sql = _written_sql(statement) if statement.name == "SQL" else _assembled(statement)
            if sql is None:
                yield Message("tql.effect.computed", name=statement.name)
            elif not only_reads(sql):
                yield Message("tql.effect.sql", name=statement.name)


def _written_sql(call: Call) -> str | None:
    """None if the text is worked out as the script runs. A bridge may be named before it."""
    for argument in call.arguments:
        if not (isinstance(argument[0], Call) and argument[0].name == "bridge"):
            return _constant(argument)
    return None


def _constant(expression: Expression) -> str | None:
    """A string, or strings joined with +."""
    parts = [part for part in expression if isinstance(part, Token)]
    is_joined = all(part.text == "+" for part in parts[1::2])
    if len(parts) == len(expression) and is_joined and all(p.kind == "string" for p in parts[::2]):
        return "".join(part.content for part in parts[::2])
    return None


def _assembled(statement: Call) -> str | None:
    """Stands for the SELECT that Neo makes of these fragments, if they are all written out."""
    fragments = []
    for call in statement.calls():
        for argument in call.arguments:
            if (fragment := _constant(argument)) is not None:
                fragments.append(fragment)
            elif len(argument) > 1 or not _is_fixed(argument[0]):
                return None
    # A fragment may land inside quotes, so each must be harmless alone and unable to close them.
    if any(re.search(r""";|--|/\*""", fragment) for fragment in fragments):
        return ""
    return "SELECT " + " ".join(fragments).replace("'", " ").replace('"', " ")


def _is_fixed(part: Token | Call) -> bool:
    if isinstance(part, Call):
        return part.name in ("from", "between", "limit", "dump", "time", "parseTime", "tz")
    return part.kind != "variable"


def _problem(kind: str, script: str, call: Call) -> Message:
    return Message(f"tql.problem.{kind}", line=line_of(script, call.start), name=call.name[:40])


def _once(messages: Iterable[Message]) -> tuple[Message, ...]:
    return tuple({repr(message): message for message in messages}.values())
