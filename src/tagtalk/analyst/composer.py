"""Builds a request from a question's slots. It knows no language, and no data set."""

from typing import Any

from tagtalk.domain import units
from tagtalk.domain.catalog import Table
from tagtalk.domain.glossary import Glossary
from tagtalk.domain.request import Condition, LabelFilter, Request
from tagtalk.domain.result import Message
from tagtalk.domain.times import DAY, HOUR, NOMINAL
from tagtalk.reading.context import Doubt
from tagtalk.reading.name_index import Entity, NameIndex
from tagtalk.reading.names import MOST_CHOICES
from tagtalk.reading.slots import Slots

MOST_TAGS_UNASKED = 12
_SPECIALISTS = ("anomaly", "forecast", "spectrum", "envelope", "vibration")
_AMOUNTS = ("energy", "mass", "won")  # dimensions whose samples add up
_MORE_IS_BETTER = {
    "~production",
    "~energy",
    "~sales",
    "~generation",
    "~efficiency",
    "~visitor",
    "~power",
}


class Unsure(Exception):
    """The slots do not add up to one request. With a doubt, the user's reply can settle it."""

    def __init__(self, doubt: Doubt | None = None) -> None:
        self.doubt = doubt


class Composer:
    def __init__(self, slots: Slots, index: NameIndex, glossary: Glossary) -> None:
        self.slots, self.index, self.glossary = slots, index, glossary
        self.intent, self.cues, self.asks = slots.intent, slots.intent.cues, slots.intent.asks
        self.notes: list[Message] = []
        self.claims = list(slots.numbers)  # figures that the question asserts
        self.tags = list(slots.subject.tags)
        self.conditions = list(slots.conditions)
        self.stats = list(slots.intent.stats)
        self.fields: dict[str, Any] = dict(slots.options)

    def request(self) -> Request:
        subject = self.slots.subject
        self._apply_taught_limits()
        self._separate_claims()
        if self.claims and not self.cues & {"premise", "yesno"}:
            raise Unsure
        self._choose_operation()
        labels = [LabelFilter(column=c, values=tuple(v)) for c, v in subject.labels.items()]
        labels += [
            LabelFilter(column=c, values=tuple(v), exclude=True)
            for c, v in subject.excluded.items()
        ]
        common = {
            "tables": subject.tables,
            "tags": self.tags,
            "labels": labels,
            "periods": self.slots.periods,
            "conditions": self.conditions,
        }
        return Request.model_validate(common | self.fields)

    # What the data is like

    @property
    def entities(self) -> list[Entity]:
        if named := [entity for name in self.tags if (entity := self.index.named(name))]:
            return named
        return [entity for entity in self.index.series if set(entity.tables) & set(self.tables)]

    @property
    def tables(self) -> list[Table]:
        subject = self.slots.subject
        return [
            table
            for table in self.index.catalog.tables
            if (table.name in subject.tables or not subject.tables)
            and (not self.tags or any(name in table.tags_by_name for name in self.tags))
            and all(column in table.labels_by_name for column in subject.labels)
        ]

    @property
    def is_additive(self) -> bool:
        """Whether its samples are amounts (kWh, visitors), rather than levels or rates."""

        def adds_up(entity: Entity) -> bool:
            unit = units.unit_named(units.unit_of(entity.tag))
            is_named_so = any("+additive" in word.keys for word in entity.words)
            if unit is None:
                is_rate = "/" in (entity.tag.unit or "") or any(
                    w.keys & {"rate", "율", "률"} for w in entity.words
                )
                return not is_rate and (
                    is_named_so
                    or ("additive" in self.cues and not any(w.is_quantity for w in entity.words))
                )
            is_amount = unit.dimension in (*_AMOUNTS, "volume", "length")
            return unit.dimension == "energy" or (is_amount and is_named_so)

        return bool(self.entities) and all(map(adds_up, self.entities))

    @property
    def step(self) -> int:
        return min((entity.tag.step or 0 for entity in self.entities), default=0)

    def is_one_sample(self, unit: str) -> bool:
        return unit in NOMINAL and self.step >= NOMINAL[unit] - HOUR * (NOMINAL[unit] >= DAY)  # type: ignore[index]

    @property
    def own(self) -> list[Condition]:
        """The conditions on the values that are asked about."""
        return [c for c in self.conditions if c.tag is None or c.tag in self.tags]

    @property
    def rivals(self) -> int:
        """How many things the question sets side by side."""
        counts = (len(values) for values in self.slots.subject.labels.values())
        return max(len(self.tags), len(self.tables), len(self.slots.periods), *counts, 1)

    def need_tag(self, most: int = 1) -> None:
        """Without a named tag, take the one that is tested, or the only one; else ask."""
        if self.tags:
            return
        tested = [
            c.tag
            for c in self.conditions
            if c.tag and (e := self.index.named(c.tag)) and e.kind == "tag"
        ]
        measured = [name for name in tested if (e := self.index.named(name)) and not e.tag.is_state]
        candidates = [e for e in self.entities if not e.tag.is_state] or self.entities
        if measured or (tested and not set(self.stats) - {"count", "share"}):
            self.tags = (measured or tested)[:1]
        elif len({e.tag.name for e in candidates}) == 1:
            self.tags = [candidates[0].tag.name] if len(self.entities) > len(candidates) else []
        elif len(self.entities) > most:
            names, end = [entity.name for entity in candidates[:MOST_CHOICES]], len(self.slots.text)
            raise Unsure(
                Doubt(Message("clarify.which_tag", choices=names), {n: n for n in names}, end, end)
            )

    # Conditions that are not what they seem

    def _apply_taught_limits(self) -> None:
        if (
            "limit" not in self.cues
            or self.conditions
            or "limit_lines" in self.fields
            or self.intent.op
        ):
            return
        taught = [e.name for e in self.entities if e.name in self.glossary.limits]
        if len(taught) != 1:
            end = len(self.slots.text)
            raise Unsure(Doubt(Message("clarify.limit"), {}, end, end))
        limits, words = self.glossary.limits[taught[0]], self.slots.tokens
        self.tags = self.tags or [
            self.entities[[e.name for e in self.entities].index(taught[0])].tag.name
        ]
        sides = {(t.get("cmp") or t.get("post") or " ")[0] for t in words} | {
            {"upper": ">", "lower": "<"}.get(t.get("bound") or "") for t in words
        }
        if "view" in self.fields:
            self.fields["limit_lines"] = [
                at for at in (limits.lower, limits.upper) if at is not None
            ]
            return
        if limits.upper is not None and (limits.lower is None or ">" in sides) and "<" not in sides:
            condition = Condition(op=">", value=limits.upper)
        elif (
            limits.lower is not None and (limits.upper is None or "<" in sides) and ">" not in sides
        ):
            condition = Condition(op="<", value=limits.lower)
        elif limits.lower is not None and limits.upper is not None:
            is_inside = any(
                t.has("between") or (t.text.lower() == "in" and t.near(1, "limit")) for t in words
            )
            condition = Condition(
                op="between" if is_inside else "outside", value=limits.lower, upper=limits.upper
            )
        else:
            raise Unsure
        self.conditions = [condition]
        self.notes.append(Message("assume.taught_limit"))

    def _separate_claims(self) -> None:
        """In "was the average above 50?" the test is on the answer, and filters nothing."""
        if (
            not (self.stats or self.intent.direction or "premise" in self.cues)
            or self.intent.counted
        ):
            return
        is_grouped = self.intent.groups or self.intent.ranked or self.intent.every
        is_asserted = (
            self.cues & {"yesno", "tests_the_statistic"}
            and not is_grouped
            and "restrict" not in self.cues
        )
        is_premise = "premise" in self.cues and (self.stats or self.intent.lean)
        if (is_asserted or is_premise) and not self.asks & {"howmany", "howlong", "share"}:
            own = self.own or (self.conditions if not self.tags else [])
            self.need_tag(MOST_TAGS_UNASKED) if own else None
            self.conditions = [condition for condition in self.conditions if condition not in own]
            if own and not self.stats and not self.intent.direction:
                self.stats = ["max" if own[0].op[0] == ">" else "min"]

    # Which operation

    def _choose_operation(self) -> None:
        intent, op = self.intent, self.fields.pop("op", None) or self.intent.op
        is_tested = bool(self.conditions)
        if op == "corr" and self.stats and len(self.tags) < 2:
            op = None  # "the average related to..."
        if intent.run and op not in ("corr",):
            self._runs(intent.run)
        elif op == "quality":
            self._runs("gap")
        elif op in _SPECIALISTS and not (op == "anomaly" and is_tested):
            self._specialist(op)
        elif op == "corr":
            self._correlation()
        elif self._is_about_the_catalog():
            self.fields = {"op": "describe", "by_label": intent.column, "time_unit": intent.counted}
        elif (is_tested or self._names_a_state()) and self._asks_about_the_test():
            self._test()
        else:
            self._statistic()

    def _names_a_state(self) -> bool:
        labels = [t.labels_by_name[c] for t in self.tables for c in self.slots.subject.labels]
        return any(not label.splits_series for label in labels)

    def _is_about_the_catalog(self) -> bool:
        intent, subject = self.intent, self.slots.subject
        is_plain = not (
            set(self.stats) - {"count", "first", "last"}
            or self.conditions
            or intent.direction
            or intent.measures
        )
        if not is_plain or "view" in self.fields or intent.groups or intent.every:
            return False
        is_narrowed = bool(self.tags or self.slots.periods or subject.labels or subject.excluded)
        is_counting_rows = "howmany" in self.asks and (is_narrowed or "sample" in intent.nouns)
        if (
            intent.column
            and not self.tags
            and not (
                intent.nouns & {"sample"}
                and "howmany" in self.asks
                and any(t.text.isascii() for t in self.slots.tokens if t.has("noun"))
            )
        ):
            return not self.stats or self.stats == ["count"]
        if intent.op == "describe" and (
            not is_counting_rows or "step" in self.cues or not is_narrowed
        ):
            return not (self.stats and self.tags) and not (self._names_a_state() and self.asks)
        if intent.nouns & {"tag", "table"} and not self.stats and not self.slots.periods:
            is_listing = (
                self.asks & {"howmany"} or self.cues & {"which", "show", "all"} or not self.tags
            )
            return bool(is_listing) and not (
                self.tags
                and is_counting_rows
                and "sample" in intent.nouns
                and "tag" not in intent.nouns
            )
        is_about_extent = self.asks & {"howoften", "howlong"} or (
            self.asks & {"when"}
            and (
                self.cues & {"edge"}
                or (
                    not self.tags
                    and (self.stats or self.cues & {"first", "last"})
                    and "sample" not in intent.nouns
                )
            )
        )
        is_about_extent = is_about_extent or (intent.counted and "data" in self.cues)
        if is_about_extent and not self._names_a_state():
            return True
        return (
            not is_narrowed
            and not self.stats
            and (is_counting_rows or {"which", "data"} <= self.cues)
            and not self.cues & {"first", "last"}
        )

    def _asks_about_the_test(self) -> bool:
        """As against a statistic of the samples that pass it."""
        intent = self.intent
        if self.asks & {"howlong", "howoften", "share"} or intent.counted or intent.measures:
            return not ("share" in self.asks and self.cues & {"compare"} and self.stats)
        if "howmany" in self.asks:
            return bool(intent.nouns & {"event"}) or not (
                self.tags and self.is_additive and not self.own and "sample" not in intent.nouns
            )
        if (
            intent.ranked
            and not intent.direction
            and (self.own or not self.tags)
            and self.conditions
        ):
            return True
        if self.stats or "view" in self.fields:
            return False
        if intent.direction:
            return bool(intent.nouns & {"event", "time"}) or not self.tags or bool(self.own)
        return bool(self.conditions) and (not self.tags or bool(self.own))

    # Each operation

    def _specialist(self, op: str) -> None:
        intent = self.intent
        if op != "anomaly":
            self.need_tag(MOST_CHOICES if "all" in self.cues else 1)
        by = [*intent.groups, *filter(None, [intent.ranked])]
        self.fields |= {
            "op": op,
            "by": [g for g in by if g in ("hour", "day", "week", "month")][:1],
            "every": intent.every,
        }
        self.fields["top"] = intent.places or (1 if intent.direction and op != "forecast" else None)
        self.fields["stats"] = (
            ["sum"] if op == "forecast" and ("sum" in self.stats or "total" in self.cues) else []
        )
        if op in ("spectrum", "envelope"):
            for c in self.conditions:
                scale = {"kHz": 1e3}.get(c.unit or "", 1)
                ends = (
                    (c.value, c.upper)
                    if c.upper
                    else (c.value, 1e9)
                    if c.op[0] == ">"
                    else (0, c.value)
                )
                self.fields["band"] = [end * scale for end in ends]
            self.conditions = []

    def _correlation(self) -> None:
        intent = self.intent
        if not self.tags and len(self.entities) > MOST_TAGS_UNASKED:
            self.need_tag()
        self.fields["op"] = "corr"
        self.fields["by"] = [
            group for group in intent.groups if group in ("hour", "day", "week", "month")
        ][:1]
        self.fields["every"] = intent.every
        if intent.column:
            self.fields |= {"by": ["label"], "by_label": intent.column}
        if intent.direction:
            self.fields["top" if intent.direction == "max" else "bottom"] = intent.places or 1
        if len(self.slots.subject.labels) == 1 and len(self.tags) == 2 and self.rivals > 2:
            raise Unsure

    def _runs(self, kind: str) -> None:
        intent = self.intent
        is_biggest = (
            intent.direction
            and not self._rivals_named()
            and not intent.ranked
            and not intent.groups
        )
        measures = list(intent.measures) + [
            cue for cue in ("first", "last") if cue in self.cues or cue in self.stats
        ]
        if "mean" in self.stats and not intent.groups:
            measures.append("average")
        if not measures and (
            is_biggest or (set(self.stats) & {"max", "min"} and "howlong" in self.asks)
        ):
            measures = ["longest" if (intent.direction or self.stats[0]) == "max" else "shortest"]
        if "share" in self.asks:
            measures.append("share")
        elif "howlong" in self.asks or (intent.counted and kind != "gap") or "time" in intent.nouns:
            measures.append("duration")
        elif (
            "event" in intent.nouns
            or "howoften" in self.asks
            or (kind == "gap" and any(t.has("run") and t.has("plural") for t in self.slots.tokens))
        ):
            measures.append("count")
        if (kind == "cond" and self.conditions) or kind == "flat":
            self.need_tag(
                MOST_TAGS_UNASKED if kind == "flat" else 1
            ) if "tag" not in intent.nouns else None
        self.fields |= {"op": "runs", "run": kind, "measures": measures, "lasting": intent.lasting}
        self.fields["time_unit"] = intent.counted
        ranked = intent.ranked if intent.direction and not intent.measures else None
        self._group(ranked)
        if self.fields["by"] or self.rivals > 1:
            end = intent.direction or next(
                ({"longest": "max", "shortest": "min"}.get(m) for m in measures), None
            )
            self._rank(
                end
                if end and (intent.direction or "which" in self.cues or self.fields["by"])
                else None
            )
            if ranked or intent.groups:
                self.fields["measures"] = [
                    m for m in measures if m in ("count", "duration", "samples")
                ]
            elif (
                "longest" in measures
                and not intent.nouns & {"event"}
                and "continuous" not in self.cues
                and kind == "cond"
                and not self.slots.text.isascii()
            ):
                self.fields["measures"] = ["duration"]  # 가장 오래: the most time in all
        elif intent.places:
            self._rank("min" if "shortest" in measures else "max")

    def _rivals_named(self) -> bool:
        return bool(
            self.intent.column
            or (self.intent.nouns & {"tag", "table", "owner"} and "which" in self.cues)
        )

    def _test(self) -> None:
        """How often, how long or when the conditions held."""
        intent = self.intent
        stats = [stat for stat in self.stats if stat != "count"]
        unit = intent.counted if "stated_in" not in self.cues else None
        unit = unit or (intent.ranked if not intent.direction else None)
        wants_one = (
            intent.measures
            or self.cues & {"first", "last", "continuous"}
            or set(stats) & {"first", "last"}
        )
        is_short = unit in ("second", "minute", "hour")
        if stats == ["sum"] and is_short and not self.tags:
            stats = []
        if unit in NOMINAL and not wants_one and (stats or not is_short):
            self._count_buckets(str(unit), stats)
        elif (
            not wants_one
            and not unit
            and not self.asks & {"howlong", "howoften", "when"}
            and not intent.nouns & {"event"}
            and (
                self.asks & {"howmany", "share"}
                or "count" in self.stats
                or "sample" in intent.nouns
            )
        ):
            if self.conditions:
                self.need_tag() if "tag" not in intent.nouns else None
            is_listing = (
                not self.asks & {"howmany", "share"} and not self.stats and not intent.direction
            )
            self.fields["stats"] = (
                [] if is_listing else ["share" if "share" in self.asks else "count"]
            )
            self._group(intent.ranked)
            self._rank(intent.direction if self.fields["by"] or self.rivals > 1 else None)
        else:
            self._runs("cond")
            self.fields["time_unit"] = intent.counted or (unit if is_short else None)

    def _count_buckets(self, unit: str, stats: list[str]) -> None:
        """ "How many days did it pass 30?" """
        if self.conditions:
            self.need_tag()
        own = self.own
        is_on_state = (
            not own
            or self.entities[0].tag.is_state
            or own[0].op in ("=", "!=", "between", "outside")
        )
        if (stats and own) or (len(self.conditions) == 1 and not is_on_state):
            having = own[0]
            self.conditions.remove(having)
            highest = self.entities[0].tag.maximum
            is_a_total = (
                self.is_additive
                and not self.is_one_sample(unit)
                and highest is not None
                and ("total" in self.cues or having.value > highest or having.op[0] == "<")
            )
            stats = stats[:1] or ["sum" if is_a_total else "max" if having.op[0] == ">" else "min"]
            self.fields |= {
                "stats": stats,
                "having": having.model_copy(update={"tag": None}),
                "percentiles": self.intent.percentiles,
            }
        else:
            self.fields |= {"stats": ["count"], "having": Condition(op=">", value=0)}
        if self.intent.direction:
            raise Unsure  # "which station had the most days above 35" is a ranking of counts
        self.fields["by"] = [unit]

    def _group(self, ranked: str | None) -> None:
        intent = self.intent
        by = [group for group in (*intent.groups, ranked) if group and group != "label"]
        if "hour" in by and ("weekday" in by or self.fields.get("view") == "heatmap"):
            by[by.index("hour")] = "clockhour"
        every = intent.every or next(
            ({"count": 1, "unit": g} for g in by if g in ("minute", "second")), None
        )
        by = [group for group in by if group not in ("minute", "second")]
        if ranked and len(by) > 1 and ranked in ("clockhour", "weekday") and by[0] in NOMINAL:
            by = by[1:]  # "the hour of the day with the highest hourly mean"
        is_asked = (
            intent.direction
            or "rank" in self.cues
            or (set(self.stats) & {"min", "max"} and "which" in self.cues)
        )
        splits = any(label.splits_series for table in self.tables for label in table.labels)
        is_owner = bool(is_asked) and (
            "owner" in intent.nouns
            or (
                "where" in self.asks
                and splits
                and self.stats != []
                and not set(self.stats) & {"min", "max"}
            )
        )
        if intent.column:
            by.append("label")
            self.fields["by_label"] = intent.column
        elif (
            "tag" in intent.nouns
            and is_asked
            and len(self.tags) != 1
            and not (len(self.tables) > 1 and len(self.entities) == 1)
        ):
            by.append("tag")
        elif ("table" in intent.nouns and len(self.tables) > 1) or (
            is_owner and (splits or len(self.tables) > 1)
        ):
            by.append("label")
        elif (
            len(self.tags) > 1
            and ("compare" in self.cues and len(self.slots.periods) < 2)
            and not by
        ):
            by.append("tag")
        if len(set(by)) > 2:
            raise Unsure
        self.fields |= {"by": list(dict.fromkeys(by)), "every": every}

    def _rank(self, direction: str | None) -> None:
        if direction is None:
            return
        if self.cues & {"best", "worst"}:
            more_is_better = any(
                word.keys & _MORE_IS_BETTER for e in self.entities for word in e.words
            )
            direction = "max" if more_is_better == ("best" in self.cues) else "min"
        places = self.intent.places or (5 if "several" in self.cues else 1)
        places = 1000 if "rank" in self.cues and not self.intent.places else places
        for end in ("max", "min") if "both_ends" in self.cues else (direction,):
            self.fields["top" if end == "max" else "bottom"] = places

    def _statistic(self) -> None:
        intent, view = self.intent, self.fields.get("view")
        stats = self.stats
        is_counting = "howmany" in self.asks and not stats and not intent.counted
        if (
            "howmany" in self.asks
            and self.tags
            and self.is_additive
            and stats in ([], ["count"])
            and not intent.nouns & {"sample", "event"}
        ):
            stats = ["sum"]  # "how many visitors"
        elif is_counting and (not self.tags or intent.nouns & {"sample", "event"}):
            stats = ["count"]
        elif (
            not stats
            and intent.direction
            and not self.tags
            and intent.nouns & {"event", "sample"}
            and (intent.ranked or intent.column)
        ):
            stats = ["count"]  # "the day with the most events"
        stats = stats or [cue for cue in ("first", "last") if cue in self.cues]
        if "total" in self.cues and not stats and not intent.direction:
            stats = ["sum"]
        if intent.counted or intent.measures or "howlong" in self.asks or intent.lasting:
            raise Unsure
        if "pct" in stats and not intent.percentiles:
            raise Unsure
        if not (
            stats
            or intent.direction
            or view
            or self.tags
            or self.slots.periods
            or self.slots.subject.labels
            or self.slots.subject.tables
        ):
            raise Unsure
        is_overview = (
            (set(stats) <= {"first", "last"} and stats)
            or len(stats) > 3
            or "all" in self.cues
            or "moment" in self.cues
        )
        if stats != ["count"] and view not in ("map", "candles") and "tag" not in intent.nouns:
            self.need_tag(MOST_TAGS_UNASKED if is_overview else 1)
        stats, direction, ranked = self._extremes(stats)
        self._group(ranked)
        by = self.fields["by"]
        is_grouped = bool(by or self.fields["every"])
        if direction and not is_grouped and self.rivals == 1:
            if (
                stats
                and any(label.splits_series for table in self.tables for label in table.labels)
                and not self.slots.subject.labels
            ):
                self.fields["by"], is_grouped = ["label"], True
            elif stats:
                raise Unsure  # "the highest average", of what?
        self._rank(direction)
        stats = self._nested(stats or self._usual_statistics(direction, is_grouped))
        if (
            is_grouped
            and self.own
            and not direction
            and stats
            and "view" not in self.fields
            and self.cues & {"which", "tests_the_statistic"}
        ):
            self.fields["having"] = self.own[0].model_copy(update={"tag": None})
            self.conditions.remove(self.own[0])
        if (
            "compare" in self.cues
            and self.rivals == 1
            and not is_grouped
            and not view
            and "premise" not in self.cues
        ):
            if "trend" not in self.cues and not {"min", "max"} <= set(stats):
                raise Unsure  # compared with what?
            stats = (
                [*stats, "p2p"]
                if "trend" not in self.cues
                else ["change", "first", "last"]
                if not self.stats
                else stats
            )
        if (
            "share" in self.asks
            and self.rivals == 1
            and "trend" not in self.cues
            and not any(units.unit_of(e.tag) == "%" for e in self.entities)
        ):
            raise Unsure  # a percentage of what?
        is_pooled = (
            "pooled" in self.cues and self.rivals > 1 and "compare" not in self.cues and not view
        )
        is_pooled |= "all" in self.cues and len(self.tables) > 1 and not is_grouped and not view
        self.fields |= {"stats": stats, "percentiles": intent.percentiles, "pooled": is_pooled}

    def _extremes(self, stats: list[str]) -> tuple[list[str], str | None, str | None]:
        """Tell "the highest value" from "the day, station or tag that is highest"."""
        intent = self.intent
        direction, ranked = intent.direction, intent.ranked
        ends = [stat for stat in stats if stat in ("min", "max")]
        has_rivals = bool(intent.column and "label" not in intent.groups) or (
            "which" in self.cues
            and (self.rivals > 1 or bool(intent.nouns & {"table"}))
            and not intent.groups
        )
        if direction is None and "rank" in self.cues:
            direction = "max"
        if (
            direction is None
            and intent.lean
            and (
                ("which" in self.cues and (has_rivals or ranked))
                or "superlative" in self.cues
                or "most" in self.cues
            )
        ):
            direction = intent.lean
        if direction is None and ends and (ranked or has_rivals or intent.places):
            direction = ends[0]
            if len(stats) > len(ends):
                stats = [stat for stat in stats if stat not in ends]  # "the day of maximum total"
            elif len(ends) == 2:
                self.cues.add("both_ends")
                stats = []
            elif not (has_rivals or ranked) or (
                self.is_additive
                and ranked
                and "when" not in self.asks
                and not self.is_one_sample(ranked)
            ):
                stats = []
        if direction is None:
            if ranked and not stats and not intent.lean:
                raise Unsure
            is_listing = ranked and "several" in self.cues
            return stats, None, ranked if is_listing else None
        is_single = (
            ranked in ("day", "hour", "minute")
            and not intent.places
            and "several" not in self.cues
            and not intent.column
            and not intent.groups
        )
        is_single = is_single and (
            self.is_one_sample(str(ranked))
            or stats == [direction]
            or (
                not stats
                and not self.is_additive
                and "adjective" not in self.cues
                and "most" not in self.cues
            )
        )
        is_single = (is_single and set(stats) <= {direction}) or (
            is_single
            and self.is_one_sample(str(ranked))
            and stats != ["count"]
            and not any(x.splits_series for t in self.tables for x in t.labels)
        )
        has_nothing_to_rank = not (
            ranked
            or has_rivals
            or intent.groups
            or intent.every
            or intent.column
            or (
                intent.nouns & {"tag", "table", "owner"}
                and len(self.entities) + len(self.tables) > 2
            )
        )
        splits = any(
            x.splits_series and x.name not in self.slots.subject.labels
            for t in self.tables
            for x in t.labels
        )
        if ("owner" in intent.nouns and splits) or (is_single and splits and self.is_additive):
            return stats, direction, ranked
        if (
            is_single
            or (has_nothing_to_rank and not intent.places and set(stats) <= {"min", "max"})
        ) and not self.cues & {"best", "worst"} - ({"worst"} if not self.is_additive else set()):
            return (
                list(
                    dict.fromkeys(
                        [direction, *(["min", "max"] if "both_ends" in self.cues else []), *ends]
                    )
                ),
                None,
                None,
            )
        return stats, direction, ranked

    def _usual_statistics(self, direction: str | None, is_grouped: bool) -> list[str]:
        """What is meant when no statistic is named."""
        intent, view = self.intent, self.fields.get("view")
        is_compared = (
            self.rivals > 1 and bool(self.cues & {"compare", "premise"} or direction) and not view
        )
        if direction and not is_grouped and self.rivals == 1:
            return []  # the top few samples
        if is_grouped or is_compared:
            is_typical = bool({"clockhour", "weekday"} & set(self.fields["by"]))
            stat = "sum" if self.is_additive and not is_typical else "mean"
            if not (self.fields["by"] and self.is_one_sample(self.fields["by"][0])):
                self.notes.append(Message(f"assume.{stat}"))
            is_brief = (
                direction
                and stat == "mean"
                and self.fields["by"] == ["day"]
                and not self.is_one_sample("day")
            )
            return [stat, direction] if is_brief and direction else [stat]
        if view or "moment" in self.cues:
            return []
        if intent.lean and "premise" in self.cues and not (self.is_additive and not self.claims):
            return [intent.lean]
        if self.is_additive and (self.slots.periods or self.asks & {"howmuch", "howmany"}):
            return ["sum"]
        if "show" in self.cues and "premise" not in self.cues:
            if not self.intent.nouns & {"sample"}:
                self.fields["view"] = "line"
            return []
        if "howmuch" in self.asks and "additive" in self.cues:
            return ["sum"]
        if "when" in self.asks and not intent.lean:
            raise Unsure
        is_narrowed = self.slots.periods or self.conditions or "premise" in self.cues or intent.lean
        return ["mean", "min", "max"] if is_narrowed else ["last", "mean", "min", "max"]

    def _nested(self, stats: list[str]) -> list[str]:
        """ "Average daily use" is the average of the days' totals."""
        intent, by = self.intent, self.fields["by"]
        unit = by[0] if by else None
        is_per_bucket = (
            unit in NOMINAL
            and "view" not in self.fields
            and not self.fields.get("top")
            and not self.fields.get("bottom")
        )
        if intent.across and (by or self.fields["every"]):
            self.fields["across"] = intent.across
        elif (
            is_per_bucket
            and stats == ["mean"]
            and self.is_additive
            and ("mean_first" in self.cues or any(t.has("per") for t in self.slots.tokens))
        ):
            self.fields["across"] = "mean"
            self.notes.append(Message("assume.totals_first"))
            return ["sum"]
        elif unit == "year" and "fused" in self.cues and len(by) == 2:
            self.fields["by"] = by[1:]  # 연평균 of each station
        elif (
            is_per_bucket
            and stats == ["mean"]
            and "mean_first" in self.cues
            and "fused" not in self.cues
        ):
            self.fields["across"] = "mean"
        return stats
