"""Stored conversations: finding, reading, renaming and deleting them, and taking results away."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BaseModel, Field, StringConstraints

from tagtalk.chat import Workspace, exporting
from tagtalk.chat.history import MOST_TITLE_CHARACTERS, Conversation, NoSuchConversation
from tagtalk.chat.runs import Runs, story_of
from tagtalk.web.downloads import file_response
from tagtalk.web.events import TurnEvent, event_of
from tagtalk.web.limits import limiter_of
from tagtalk.web.users import CurrentUser

TURNS_A_PAGE = 20


class Conversations(BaseModel):
    conversations: list[Conversation]
    has_more: bool


class Transcript(BaseModel):
    id: str
    title: str
    events: list[TurnEvent] = Field(description="What a WebSocket would have heard")
    earlier: str | None = Field(description="Give it as `before` for the turns before these")


class NewTitle(BaseModel):
    title: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=MOST_TITLE_CHARACTERS),
    ]


def router(workspace: Workspace, runs: Runs) -> APIRouter:
    routes = APIRouter(prefix="/conversations", tags=["conversations"])

    @routes.get("")
    def list_conversations(
        user: CurrentUser,
        search: Annotated[str, Query(max_length=200)] = "",
        most: Annotated[int, Query(ge=1, le=10_000)] = 50,
    ) -> Conversations:
        """Your latest conversations; with `search`, those that hold every word of it."""
        found = runs.history(user.name).conversations.find(search, most + 1)
        return Conversations(conversations=found[:most], has_more=len(found) > most)

    @routes.get("/{conversation}", response_model=Transcript)
    async def read_conversation(
        conversation: str, user: CurrentUser, request: Request, before: str = ""
    ) -> Response:
        """The last 20 questions, each with its steps so far or its ending."""
        turns = await runs.turns(user.name, conversation, TURNS_A_PAGE + 1, before)
        shown = turns[-TURNS_A_PAGE:]

        def written() -> str:
            return Transcript(
                id=conversation,
                title=runs.history(user.name).conversations.get(conversation).title,
                events=[event_of(news, request) for turn in shown for news in story_of(turn)],
                earlier=shown[0].id if len(turns) > len(shown) else None,
            ).model_dump_json()

        return Response(await asyncio.to_thread(written), media_type="application/json")

    @routes.patch("/{conversation}", status_code=204)
    async def rename_conversation(conversation: str, new: NewTitle, user: CurrentUser) -> None:
        """Give it a title in place of its first question."""
        await runs.rename(user.name, conversation, new.title)

    @routes.delete("/{conversation}", status_code=204)
    async def delete_conversation(conversation: str, user: CurrentUser) -> None:
        """Delete it with its charts, and stop its question. Shared charts and reports stay."""
        await runs.erase(user.name, conversation, "deleted")

    @routes.delete("/{conversation}/turns", status_code=204)
    async def clear_conversation(conversation: str, user: CurrentUser) -> None:
        """Empty it and delete its charts. The next question follows on from nothing."""
        await runs.erase(user.name, conversation, "cleared")

    @routes.get("/{conversation}/markdown", response_class=Response)
    def export_conversation(conversation: str, user: CurrentUser, request: Request) -> Response:
        """Every question and answer, as a Markdown file."""
        site = str(request.base_url)
        with limiter_of(request).start_run(user.name):
            return file_response(
                exporting.conversation_file(workspace, user.name, conversation, site)
            )

    @routes.get("/{conversation}/turns/{turn}/tables/{table}", response_class=Response)
    def export_table(
        conversation: str,
        turn: str,
        table: Annotated[int, Path(ge=0, description="Its place in the answer's `tables`")],
        user: CurrentUser,
        request: Request,
        format: Literal["csv", "xlsx"] = "csv",
    ) -> Response:
        """A table as a file, with the rows that the answer left out where they can be had."""
        found = runs.history(user.name).turn(conversation, turn)
        if not (found and found.answer and table < len(found.answer.tables)):
            raise NoSuchConversation("table")
        with limiter_of(request).start_run(user.name):
            return file_response(
                exporting.table_file(workspace, user.name, found.answer, table, format)
            )

    return routes
