"""A question over plain HTTP, for programs."""

import asyncio
from functools import partial
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field

from tagtalk.chat import MOST_QUESTION_CHARACTERS, Workspace
from tagtalk.chat.runs import Asker, Runs
from tagtalk.domain.result import Outcome
from tagtalk.web.failures import DISK_FULL
from tagtalk.web.limits import limiter_of
from tagtalk.web.users import CurrentUser


class Asking(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt `conversation` would lose the context

    question: str = Field(description=f"Up to {MOST_QUESTION_CHARACTERS:,} characters.")
    conversation: str | None = Field(
        None, max_length=100, description="An earlier answer's, to make this a follow-up."
    )
    model: str | None = Field(
        None, max_length=200, description="none, local or PROVIDER:NAME. By default the user's own."
    )


class AnswerInConversation(BaseModel):
    """The object that `tagtalk ask --json` prints, with its conversation. It has more keys."""

    model_config = ConfigDict(extra="allow")

    conversation: str
    run: str = Field(description="Names this answer in the server's log.")
    version: int
    outcome: Outcome
    text: str = Field(description="The answer, in Markdown.")
    facts: list[dict[str, Any]] = Field(description="Each figure, with its period, rows and query.")
    tables: list[dict[str, Any]]
    artifacts: list[dict[str, Any]] = Field(description="Fetch each at /api/v1/artifacts/{id}.")
    assumptions: list[str]
    choices: list[str] = Field(description="Replies to a `clarify`: ask one as a follow-up.")


def router(workspace: Workspace, runs: Runs) -> APIRouter:
    routes = APIRouter(tags=["asking"])

    @routes.post("/ask")
    async def ask(asking: Asking, user: CurrentUser, request: Request) -> AnswerInConversation:
        """Waits for the answer, which is stored in the user's conversations before it is sent."""
        asker, limiter = Asker(user.name, user.is_admin), limiter_of(request)
        if asking.model and not asking.model.startswith("local:"):  # `runs` refuses a file's name
            await asyncio.to_thread(workspace.chat, asking.model, owner=user.name)  # or it raises
        place = partial(limiter.start_run, user.name)
        turn = await runs.ask(asker, asking.question, place, asking.conversation, asking.model)
        if turn.status == "stopped":
            raise HTTPException(409, "The question was stopped from the page.")
        if turn.answer is None:
            raise HTTPException(507 if turn.message == DISK_FULL else 503, turn.message)
        return AnswerInConversation(conversation=turn.conversation, **turn.answer.to_dict())

    return routes
