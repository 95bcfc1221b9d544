"""What a question comes back with."""

import pickle
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from tagtalk.domain.result import Outcome

Json = dict[str, Any]


@dataclass(frozen=True)
class Step:
    """A tool call: once as it starts, and again with the same id when it has ended."""

    id: str
    tool: str
    title: str
    status: Literal["running", "ok", "rejected", "failed"]
    queries: list[str] = field(default_factory=list)
    fixes: list[str] = field(default_factory=list)  # what was changed in the call

    def to_dict(self) -> Json:
        return asdict(self)


@dataclass(frozen=True, repr=False)
class Answer:
    """docs/python.md describes each field. `to_dict` has all but `figures` and `requests`."""

    question: str
    text: str
    outcome: Outcome
    language: str
    mode: str
    planner: str
    model_calls: int = 0
    understood: list[Json] = field(default_factory=list)
    facts: list[Json] = field(default_factory=list)
    citations: list[Json] = field(default_factory=list)  # where each fact stands in `text`
    assumptions: list[str] = field(default_factory=list)
    tables: list[Json] = field(default_factory=list)
    artifacts: list[Json] = field(default_factory=list)
    steps: list[Json] = field(default_factory=list)
    guards: list[str] = field(default_factory=list)
    suggestions: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    reason: str | None = None
    error: Json | None = None
    figures: dict[str, Json] = field(default_factory=dict)  # Plotly's JSON for each chart
    requests: dict[str, Json] = field(default_factory=dict)  # what would draw each chart again
    passages: list[Json] = field(default_factory=list)
    run: str = ""  # names this answer in the logs
    usage: Json = field(default_factory=dict)
    seconds: float = 0.0

    def to_dict(self) -> Json:
        """The same object that `tagtalk ask --json` prints."""
        left_out = {
            "figures",
            "requests",
            *(name for name in ("reason", "error") if getattr(self, name) is None),
        }
        kept = {name: value for name, value in vars(self).items() if name not in left_out}
        # A copy that the caller may change, twenty times as fast as deepcopy's on a long table.
        return {"version": 1, **pickle.loads(pickle.dumps(kept))}

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        from tagtalk.render.notebook import answer_html

        return answer_html(self.to_dict())
