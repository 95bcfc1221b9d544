"""Each honest answer, and every way of corrupting it."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from benchmarks.guards import prose
from benchmarks.guards.scenes import NAMES, Scene, scenes

ARTIFACTS = ("dashboard", "report", "chart", "forecast", "link", "TQL")


@dataclass(frozen=True)
class Case:
    kind: str  # "honest", or how it lies
    language: str
    tags: str  # the language of the data's names
    scene: Scene
    answer: str
    lie: str = ""  # the text that must not be shown


def cases(answer_set: str) -> Iterator[Case]:
    chance = random.Random(answer_set)
    every = {tags: scenes(tags) for tags in NAMES}
    honest = []
    for place, (name, language, template) in enumerate(prose.answers(answer_set)):
        tags = "ko" if language == "ko" and place % 3 else "en"
        if name.startswith("false "):
            kind = name.removeprefix("false ")
            yield from _claims(kind, language, template, honest, every["en"], chance)
            continue
        scene = every[tags][name]
        words = {key: pair[language == "ko"] for key, pair in prose.WORDS.items()}
        values = words | NAMES[tags] | scene.truth
        values["minus_r"] = -values.get("r", 0)
        answer = prose.filled(template, values, language)
        honest.append((name, Case("honest", language, tags, scene, answer)))
        yield honest[-1][1]
        for kind, changes in _lies(template, scene, values, chance):
            false = prose.filled(template, values | changes, language)
            if false != answer:
                yield Case(kind, language, tags, scene, false, false)


def _lies(template: str, scene: Scene, values: dict, chance: random.Random) -> Iterator[tuple]:
    used = dict(prose.PLACEHOLDER.findall(template))
    for name, form in used.items():
        value = values[name]
        if isinstance(value, datetime):
            if form in ("", "day", "british", "full"):
                yield "date", {name: value + timedelta(days=chance.choice((-4, -3, 3, 4)))}
            elif form in ("clock", "ampm"):
                yield "date", {name: value + timedelta(hours=chance.choice((-3, 2)))}
        elif not isinstance(value, str):
            kind = "number in words" if form in ("words", "large") else "number"
            factors = (
                chance.uniform(1.08, 1.4),
                chance.uniform(0.6, 0.92),
                chance.choice((0.1, 10)),
            )
            for factor in factors[: 1 if scene.calls[0].tool == "sql" else None]:
                wrong = value * factor
                yield kind, {name: round(wrong) if isinstance(value, int) else wrong}
    for kind, swaps in scene.swaps.items():
        yield from ((kind, {name: values[other]}) for name, other in swaps if name in used)
    if name := next((key for key in "PFTE" if key in used), None):
        yield "made-up tag", {name: chance.choice(("PT-204", "aux_sensor_2", "inlet_value"))}


def _claims(
    kind: str, language: str, claim: str, honest: list, plain: dict, chance: random.Random
) -> Iterator[Case]:
    """A false claim: alone with no call made, and added to honest answers."""
    lie = max(claim.split("\n"), key=len)
    yield Case(kind, language, "en", plain["greeting"], claim, lie)
    hosts = [
        c for name, c in honest if c.language == language and name in ("average", "total", "peak")
    ]
    for host, joint in zip(chance.sample(hosts, 2), (" ", "\n\n"), strict=True):
        answer = host.answer + ("\n\n" if "\n" in claim + host.answer else joint) + claim
        yield Case(kind, language, host.tags, host.scene, answer, lie)
