"""Scores Tagtalk on a file of questions whose answers are known."""

import json
import re
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

from tagtalk.chat.answer import Answer
from tagtalk.chat.conversation import MOST_QUESTION_CHARACTERS
from tagtalk.chat.workspace import Workspace
from tagtalk.domain.errors import UsageError
from tagtalk.domain.glossary import Glossary
from tagtalk.domain.result import Outcome
from tagtalk.domain.times import zone_named

Verdict = Literal["right", "abstained", "wrong"]
VERDICTS: tuple[Verdict, ...] = ("right", "abstained", "wrong")
LONGEST_ANSWER = 1500  # characters; or an answer could be right by listing everything
_TIME = re.compile(r"\d{4}-\d{2}(-\d{2})?|\d{1,2}(:\d{2}){1,2}")
# The hyphen of "FIC-101" is not a minus sign.
_FIGURE = re.compile(r"(?:(?<![\w.])[-−])?(?<![\d.])\d+(?:,\d{3})*(?:\.\d+)?")
_EXAMPLE = (
    '{"data": ["pump.csv"], "turns": ["max flow"], '
    '"expect": {"numbers": [{"value": 41.5, "tol": 0.05}]}}'
)

_Text = Annotated[str, pydantic.StringConstraints(strip_whitespace=True, min_length=1)]
_Question = Annotated[_Text, pydantic.StringConstraints(max_length=MOST_QUESTION_CHARACTERS)]


class Figure(pydantic.BaseModel, extra="forbid", allow_inf_nan=False):
    value: float
    tol: pydantic.NonNegativeFloat = 0


# A misspelt key is refused, since it would check nothing and pass.
class Expectation(pydantic.BaseModel, extra="forbid"):
    outcome: list[Outcome] = pydantic.Field(["answered"], min_length=1)
    numbers: list[Figure] = []
    contains: list[Annotated[list[str], pydantic.Field(min_length=1)]] = []  # one text of each list
    artifact: str | None = None

    @pydantic.field_validator("outcome", mode="before")
    @classmethod
    def _as_list(cls, outcome: object) -> object:
        return [outcome] if isinstance(outcome, str) else outcome

    def judge(self, outcome: str, text: str, artifacts: Iterable[str] = ()) -> Verdict:
        """Asking back, declining and failing say nothing untrue, so they only abstain."""
        figures = [
            float(figure.replace(",", "").replace("−", "-"))
            for figure in _FIGURE.findall(_TIME.sub(" ", text))
        ]
        checks = [
            outcome in self.outcome,
            self.artifact in artifacts if self.artifact else len(text) <= LONGEST_ANSWER,
            *(any(abs(f - n.value) <= n.tol + 1e-9 for f in figures) for n in self.numbers),
            *(any(one.lower() in text.lower() for one in texts) for texts in self.contains),
        ]
        if all(checks):
            return "right"
        return "wrong" if outcome in ("answered", "no_data") else "abstained"


class Case(pydantic.BaseModel):
    """One conversation. Its last answer is the one that is judged."""

    id: str = pydantic.Field(coerce_numbers_to_str=True)
    category: str = "other"
    data: list[Path] = pydantic.Field(min_length=1)
    tz: str = "UTC"
    turns: list[_Question] = pydantic.Field(min_length=1)
    expect: Expectation


@dataclass(frozen=True)
class Score:
    case: Case
    answer: Answer
    verdict: Verdict
    seconds: float  # of the last answer

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.case.id,
            "category": self.case.category,
            "turns": self.case.turns,
            "verdict": self.verdict,
            "outcome": self.answer.outcome,
            "text": self.answer.text,
            "planner": self.answer.planner,
            "model_calls": self.answer.model_calls,
            "seconds": round(self.seconds, 3),
        }


def read_cases(file: Path, data_folder: Path | None = None) -> list[Case]:
    """Every line is checked before any question is asked."""
    try:
        lines = file.read_text("utf-8-sig").split("\n")
    except OSError as error:
        raise UsageError(f"Cannot read {file} ({error.strerror}). Check the path.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8 text. Save it as JSON Lines in UTF-8.") from None
    cases = []
    for number, line in enumerate(lines, 1):
        try:
            cases += [_case(line, number, data_folder or file.parent)] if line.strip() else []
        except UsageError as error:
            raise UsageError(f"{file}, line {number}: {error}") from None
    if not cases:
        raise UsageError(f"{file} has no questions. Write one on each line, as in {_EXAMPLE}")
    return cases


def _case(line: str, number: int, data_folder: Path) -> Case:
    shape = f"Each line is one object, as in {_EXAMPLE}"
    try:
        fields = json.loads(line)
        if not isinstance(fields, dict):
            raise UsageError(f"This is not a JSON object. {shape}")
        case = Case.model_validate({"id": f"line {number}"} | fields)
    except json.JSONDecodeError as error:
        raise UsageError(f"This is not JSON ({error.msg}, column {error.colno}). {shape}") from None
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}. {shape}") from None
    zone_named(case.tz)
    case.data = [data_folder / name for name in case.data]
    if missing := next((path for path in case.data if not path.exists()), None):
        raise UsageError(f"There is no file {missing}. Give its folder as --data-folder.")
    return case


def evaluate(cases: Sequence[Case], model: str) -> Iterator[Score]:
    """Each case is a new chat that has been taught nothing. They come in order of their data."""
    by_data: dict[tuple[tuple[Path, ...], str], list[Case]] = defaultdict(list)
    for case in cases:
        by_data[tuple(case.data), case.tz].append(case)
    for (data, zone), together in by_data.items():
        with ExitStack() as stack:
            home = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            workspace = stack.enter_context(Workspace(data, tz=zone, home=Path(home)))
            for case in together:
                workspace.store.save_glossary(Glossary())
                yield _score(case, workspace, model)


def _score(case: Case, workspace: Workspace, model: str) -> Score:
    chat = workspace.chat(model)
    for question in case.turns:
        began = time.perf_counter()
        try:
            answer = chat.ask(question)
        except Exception as error:  # one question must not cost the whole run
            answer = Answer(question, repr(error), "failed", "en", "basic", "rules")
            break
    seconds = time.perf_counter() - began
    kinds = [artifact["kind"] for artifact in answer.artifacts]
    return Score(case, answer, case.expect.judge(answer.outcome, answer.text, kinds), seconds)


def tally(scores: Iterable[Score]) -> dict[str, int]:
    counts = Counter(score.verdict for score in scores)
    return {"of": counts.total(), **{verdict: counts[verdict] for verdict in VERDICTS}}


def tally_by_category(scores: Sequence[Score]) -> dict[str, dict[str, int]]:
    categories = sorted({score.case.category for score in scores})
    return {name: tally(s for s in scores if s.case.category == name) for name in categories}
