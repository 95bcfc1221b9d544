"""A catalog with no data behind it, and a conversation that stops at the plan."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from tagtalk.analyst import rules
from tagtalk.domain.catalog import Catalog, Label, Table, Tag
from tagtalk.domain.glossary import Glossary
from tagtalk.domain.times import DAY, MINUTE, to_instant
from tagtalk.reading.context import Context
from tagtalk.reading.name_index import NameIndex

ZONE = ZoneInfo("Europe/Berlin")
NOW = datetime(2024, 6, 12, 10, 30, tzinfo=ZONE)  # a Wednesday


def table(name, tags, labels=(), step=MINUTE, first="2024-01-01", last="2024-06-12 10:29"):
    ends = {
        "first": to_instant(datetime.fromisoformat(first), ZONE),
        "last": to_instant(datetime.fromisoformat(last), ZONE),
        "step": step,
    }
    tags = [
        Tag(tag, "", minimum=2.5, maximum=99.5) if isinstance(tag, str) else tag for tag in tags
    ]
    tags = [replace(tag, column=f"v{i}", count=1000, **ends) for i, tag in enumerate(tags)]
    return Table(name, tuple(tags), tuple(labels), rows=1000, **ends)


PUMP = table(
    "pump",
    [
        Tag("Flow (m3/h)", "", unit="m3/h"),
        "InletPressure_bar",
        "OutletPressure_bar",
        Tag("Temperature (°C)", "", unit="°C"),
        "Current",
        Tag("Energy_kWh", "", minimum=0, maximum=40),
        Tag("Running", "", minimum=0, maximum=1),
    ],
    [Label("Mode", "l0", ("AUTO", "MANUAL"), 2)],
)
SHOPS = table(
    "매장",
    [Tag("매출(만원)", "", unit="만원"), "방문객수"],
    [Label("지점", "l0", ("수원점", "서수원점", "부산점"), 3, splits_series=True)],
    step=DAY,
    first="2022-01-01",
    last="2023-12-31",
)


class Talk:
    def __init__(self, *tables, now=NOW):
        self.catalog, self.now = Catalog(tables or (PUMP,)), now
        self.glossary, self.earlier, self.pending = Glossary(), None, None
        self.index = NameIndex(self.catalog, {})

    def plan(self, *questions):
        for question in questions:
            request = self.earlier and self.earlier.request
            context = Context(self.index, ZONE, self.now, self.glossary)
            if request:
                context = replace(context, tags=request.tags, periods=request.periods)
            plan = rules.plan(question, context, self.earlier and self.earlier.slots, self.pending)
            self.pending = plan if plan.reply and plan.reply.outcome == "clarify" else None
            self.earlier = plan if plan.request else self.earlier
            if plan.glossary:
                self.glossary = plan.glossary
                self.index = NameIndex(self.catalog, plan.glossary.aliases)
        return plan

    def request(self, *questions):
        plan = self.plan(*questions)
        assert plan.request, plan.reply
        return plan.request

    def fields(self, *questions):
        """The request as JSON, without what is default."""
        return self.request(*questions).model_dump(mode="json", exclude_defaults=True)
