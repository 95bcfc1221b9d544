"""Which kind of report suits the data, and which of the tags it is then about."""

import re
from dataclasses import dataclass, field

from tagtalk.analysis import driving, finance, phrases
from tagtalk.analysis.job import Job
from tagtalk.domain import units
from tagtalk.domain.catalog import Table, Tag
from tagtalk.domain.report import ReportKind, ReportRequest
from tagtalk.domain.result import MOST_CHOICES, CannotAnswer, Message
from tagtalk.domain.times import SECOND

WAVEFORM_STEP = SECOND // 500
_SHAKING = re.compile(r"vib|accel|(?<![a-z])acc(?![a-z])|진동|가속도", re.IGNORECASE)
_FEW = 3  # with no more tags than this, a kind that is asked for needs no telling names


@dataclass(frozen=True)
class Choice:
    kind: ReportKind
    job: Job
    notes: list[Message] = field(default_factory=list)


def choose(wanted: ReportRequest, job: Job) -> Choice:
    shapes = {table: _shape(table, tags) for table, tags in job.tags.items() if tags}
    if not shapes:
        raise job.no_data(job.first_series)
    if wanted.kind == "general":
        return Choice("general", job)
    if wanted.kind:
        return Choice(wanted.kind, _narrowed(job, wanted.kind))
    kinds = set(shapes.values())
    if len(kinds) == 1:
        kind = kinds.pop()
        return Choice(kind, job if kind == "general" else _narrowed(job, kind))
    if wanted.tags or wanted.tables or "general" not in kinds:
        return Choice("general", job)
    # Prices or a waveform beside a plant's readings: each is better served by its own report.
    notes = [
        Message("report.left_out", table=table.name, kind=Message(f"report.kind.{kind}"))
        for table, kind in shapes.items()
        if kind != "general"
    ]
    plain = tuple(table.name for table, kind in shapes.items() if kind == "general")
    return Choice("general", job.amended(tables=plain), notes[:_FEW])


def is_waveform(tag: Tag) -> bool:
    return bool(tag.step and tag.step <= WAVEFORM_STEP) and not tag.is_state


def _is_vibration(table: Table, tag: Tag) -> bool:
    unit = units.unit_named(units.unit_of(tag))
    if unit:
        is_velocity = unit.symbol in ("mm/s", "in/s")
        is_named = unit.dimension in ("length", "acceleration") and _SHAKING.search(tag.name)
        return (
            is_velocity or bool(is_named) or (unit.dimension == "acceleration" and is_waveform(tag))
        )
    name = table.name if table.has_unnamed_tag else tag.name
    return not tag.is_state and bool(_SHAKING.search(name) or is_waveform(tag))


def _shape(table: Table, tags: tuple[Tag, ...]) -> ReportKind:
    quoted = {tag for parts in finance.quotes(table).values() for tag in parts.values()}
    if 2 * len(quoted.intersection(tags)) >= len(tags):
        return "finance"
    roles = {driving.role_of(tag) for tag in tags if (tag.step or 0) <= driving.LONGEST_STEP}
    # Three axes alone may as well be on a machine.
    has_axes = {"x", "y"} <= roles and roles & {"yaw", "speed", "position"}
    if has_axes or ("speed" in roles and roles & {"x", "y", "yaw", "heading", "position"}):
        return "driving"
    measured = [tag for tag in tags if not tag.is_state]
    shaking = [tag for tag in measured if _is_vibration(table, tag)]
    return "vibration" if measured and len(shaking) == len(measured) else "general"


def _narrowed(job: Job, kind: ReportKind) -> Job:
    """To the tags that this kind is about. Those that the user named are taken as they are."""
    if job.request.tags and kind != "driving":
        return job
    found = {table: own for table, tags in job.tags.items() if (own := _suited(kind, table, tags))}
    if kind == "driving":  # it finds its own sensors, also beside those that were named
        found = {table: own for table in job.tags if (own := _suited(kind, table, table.tags))}
    shaped = {table: tags for table, tags in found.items() if _shape(table, table.tags) == kind}
    measured = [tag.name for tags in job.tags.values() for tag in tags if not tag.is_state]
    if not found and (kind == "driving" or not 0 < len(measured) <= _FEW):
        choices = list(dict.fromkeys(measured))[:MOST_CHOICES]
        every = [tag.name for tags in job.tags.values() for tag in tags]
        question = Message(f"report.unsuited.{kind}", names=phrases.some(every))
        raise CannotAnswer("clarify", question, choices=choices * (kind != "driving"))
    if not found:
        return job.amended(tags=tuple(measured))
    found = found if kind == "vibration" else shaped or found
    names = dict.fromkeys(tag.name for tags in found.values() for tag in tags)
    return job.amended(tables=tuple(table.name for table in found), tags=tuple(names))


def _suited(kind: ReportKind, table: Table, tags: tuple[Tag, ...]) -> list[Tag]:
    if kind == "vibration":
        return [tag for tag in tags if _is_vibration(table, tag)]
    if kind == "driving":
        roles = {tag: role for tag in tags if (role := driving.role_of(tag))}
        return list(roles) if {"speed", "x", "y"} & set(roles.values()) else []
    quoted = [tag for parts in finance.quotes(table).values() for tag in parts.values()]
    priced = re.compile("price|close|가격|종가|주가|시세|환율", re.IGNORECASE)
    return quoted or [tag for tag in tags if priced.search(tag.name) and not tag.is_state]
