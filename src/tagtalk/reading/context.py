"""What a question is read against: the data, the clock, what was taught, and the last question."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from tagtalk.domain import calendar
from tagtalk.domain.glossary import Glossary
from tagtalk.domain.request import Period
from tagtalk.domain.result import Message, Outcome, Result
from tagtalk.domain.times import MINUTE, Span
from tagtalk.reading.name_index import NameIndex


@dataclass(frozen=True)
class Context:
    index: NameIndex
    zone: ZoneInfo
    now: datetime
    glossary: Glossary = field(default_factory=Glossary)
    language: str = "en"  # of the conversation, for a question that shows none of its own
    tags: tuple[str, ...] = ()  # these three are the previous question's
    tables: tuple[str, ...] = ()
    periods: tuple[Period, ...] = ()
    focus: Span | None = None  # the day, month or event that the last answer pointed at
    was_of_events: bool = False

    @property
    def focus_lasted(self) -> bool:
        """Whether the last answer was about all of its focus. Several events point at a day."""
        focus = self.focus
        if focus is None or focus.end - focus.start < MINUTE:
            return False
        return not self.was_of_events or focus != calendar.day_of(focus.start, self.zone)


@dataclass(frozen=True)
class Doubt:
    """Something that only the user can settle. Their reply replaces `start` to `end`."""

    question: Message
    choices: Mapping[str, str]  # what is shown, and the words that it stands for
    start: int
    end: int

    @property
    def reply(self) -> Result:
        """A question back; or a refusal, where no reply could help."""
        outcome: Outcome = "declined" if self.question.key.startswith("declined.") else "clarify"
        return Result([self.question], choices=list(self.choices), outcome=outcome)
