"""The stand-in's TQL: its own reader of the grammar, and the few statements that tests run."""

import math
import operator
import re
from dataclasses import dataclass

import numpy as np

TOKEN = re.compile(
    r"""(?x) [ \t]+ | //[^\n]* | `[^`]*` | '(?:[^'\\\n]|\\.)*' | "(?:[^"\\\n]|\\.)*"
    | \d+\.?\d* | \w+ | \?\? | [<>=]= | [-+*/<>(),{\n]"""
)
OPERATORS = [
    {"??": lambda given, otherwise: otherwise if given is None else given},
    {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge, "==": operator.eq},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": operator.truediv},
]
OPTIONS = {"precision", "tz", "timeformat", "header", "size", "theme", "chartOption"}
OPTIONS |= {"minHz", "maxHz"}
SINKS = {"JSON", "CSV", "CHART"}


class ParseError(Exception):
    pass


@dataclass
class Output:
    sink: str
    options: dict
    columns: list
    types: list
    rows: list


def run(script, query, parameters=None):
    """`query` takes SQL and its parameters, and gives columns, types and rows."""
    statements = _Reader(script, parameters or {}).statements()
    if len(statements) < 2 or statements[0][0] != "SQL" or statements[-1][0] not in SINKS:
        raise ParseError("the stand-in runs only scripts from SQL to JSON, CSV or CHART")
    sql, *values = (argument(()) for argument in statements[0][1])
    columns, types, rows = query(sql, values)
    is_grouped = False
    for name, arguments in statements[1:-1]:
        if name == "TAKE":
            rows = rows[: int(arguments[0](()))]
        elif name == "FILTER":
            rows = [row for row in rows if arguments[0](row)]
        elif name == "MAPVALUE":
            place = int(arguments[0](()))
            rows = [[*row[:place], arguments[1](row), *row[place + 1 :]] for row in rows]
        elif name in ("MAPKEY", "GROUPBYKEY"):
            is_grouped = name == "GROUPBYKEY"
        elif name == "FFT" and is_grouped:
            band = dict(argument(()) for argument in arguments)
            columns, types, rows = ["Hz", "Amplitude"], ["double"] * 2, _spectrum(rows, band)
        else:
            raise ParseError(f"{name} is not applicable here")
    sink, arguments = statements[-1]
    return Output(sink, dict(argument(()) for argument in arguments), columns, types, rows)


def _spectrum(rows, band):
    if len(rows) < 16:
        return []
    step = (rows[-1][0] - rows[0][0]) / (len(rows) - 1) / 1e9
    amplitudes = 2 * abs(np.fft.rfft([row[1] for row in rows])) / len(rows)
    lines = zip(np.fft.rfftfreq(len(rows), step).tolist(), amplitudes.tolist(), strict=True)
    low, high = band.get("minHz", 0), band.get("maxHz", math.inf)
    return [[hertz, amplitude] for hertz, amplitude in lines if hertz and low <= hertz <= high]


class _Reader:
    """Each expression becomes a function of the record."""

    def __init__(self, script, parameters):
        self._parameters = parameters
        self._words = list(self._cut(re.sub(r"(?m)^\s*(#|//).*", "", script)))[::-1]

    @staticmethod
    def _cut(script):
        position = depth = 0
        while position < len(script):
            if not (found := TOKEN.match(script, position)):
                raise ParseError(f"invalid token at {script[position:][:20]!r}")
            end = found.end()
            while found[0] == "{" and script.count("{", position, end) > script.count(
                "}", position, end
            ):
                if not (end := script.find("}", end) + 1):
                    raise ParseError("unbalanced braces")
            word, position = script[position:end], end
            depth += {"(": 1, ")": -1}.get(word, 0)
            if (word == "\n" and not depth) or (word.strip() and not word.startswith("//")):
                yield word

    def statements(self):
        found = []
        while self._words:
            if (name := self._words.pop()) != "\n":
                found.append((name, self._arguments()))
                if self._words:
                    self._take("\n")
        return found

    def _take(self, wanted=None):
        if not self._words or (wanted and self._words[-1] != wanted):
            raise ParseError(f"expected {wanted!r} before {self._words[-1:]}")
        return self._words.pop()

    def _arguments(self):
        self._take("(")
        found = []
        while self._words[-1:] != [")"]:
            if found:
                self._take(",")
            found.append(self._expression())
        self._take()
        return found

    def _expression(self, level=0):
        if level == len(OPERATORS):
            return self._operand()
        left = self._expression(level + 1)
        while self._words and self._words[-1] in OPERATORS[level]:
            apply = OPERATORS[level][self._take()]
            left = _applied(apply, [left, self._expression(level + 1)])
        return left

    def _operand(self):
        if self._words[-1:] == ["("]:
            return self._arguments()[0]
        word = self._take()
        if word[0] in "`{":
            return lambda row: word[1:-1]
        if word[0] in "'\"":
            escapes = {"n": "\n", "t": "\t"}
            return lambda row: re.sub(r"\\(.)", lambda m: escapes.get(m[1], m[1]), word[1:-1])
        if word[0].isdigit() or word in ("true", "false"):
            return lambda row: float(word) if word[0].isdigit() else word == "true"
        arguments = self._arguments()
        if word == "value":
            return lambda row: row[int(arguments[0](row))]
        if word in OPTIONS:
            return _applied(lambda first, *_: (word, first), arguments)
        known = {"list": lambda *items: list(items), "param": self._parameters.get}
        known["sqrt"] = lambda value: None if value is None else math.sqrt(value)
        if word not in known:
            raise ParseError(f"undefined function {word}")
        return _applied(known[word], arguments)


def _applied(function, arguments):
    return lambda row: function(*(argument(row) for argument in arguments))
