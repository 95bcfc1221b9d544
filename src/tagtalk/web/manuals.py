"""Manuals: adding, listing, searching, reading and removing them."""

from typing import TYPE_CHECKING, Annotated, Literal

import anyio
from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import BaseModel

from tagtalk.chat import MOST_QUESTION_CHARACTERS, Workspace
from tagtalk.chat.manuals import MODEL_MEGABYTES, Stage, has_model, learn, shelf_of
from tagtalk.domain.manuals import Added, Block, Document, Manual
from tagtalk.web.limits import run_place
from tagtalk.web.long_work import LongWork
from tagtalk.web.receiving import FILE_BODY, received
from tagtalk.web.users import Admin, CurrentUser, User

if TYPE_CHECKING:
    from tagtalk.manuals.shelf import Shelf

MOST_UPLOAD_BYTES = 100_000_000


class Found(BaseModel):
    citation: str
    address: str  # of the page that shows it
    page: int | None  # of a PDF
    blocks: list[Block]
    fits: bool  # else it only shares some words with the question


class Contents(BaseModel):
    manual: Manual
    titles: dict[str, str]  # by each document's path


class Meaning(BaseModel):
    stage: Literal["off", "paused", "on"] | Stage
    fraction: float  # of a download, or of the reading
    megabytes: int  # that the model takes to download
    error: str | None


def router(workspace: Workspace) -> APIRouter:
    routes = APIRouter(tags=["manuals"])
    learning = LongWork[Stage](lambda progress: learn(shelf_of(workspace.desk()), progress))

    def shelf(user: User) -> "Shelf":
        return shelf_of(workspace.desk(user.name, user.is_admin))

    @routes.get("/api/v1/manuals")
    def list_manuals(user: CurrentUser) -> list[Manual]:
        """Tagtalk's own manual, those for everyone, and yours."""
        return shelf(user).manuals()

    @routes.post(
        "/api/v1/manuals",
        status_code=201,
        max_body_size=MOST_UPLOAD_BYTES,
        dependencies=[Depends(run_place)],
        openapi_extra=FILE_BODY,
    )
    async def add_manual(
        request: Request, user: CurrentUser, name: str, title: str | None = None
    ) -> Added:
        """Adds the file in the body, whose `name` tells its format. A ZIP archive may hold many.

        An administrator's manual is for everyone. One of the same title is replaced.
        """
        async with received(request, workspace.scratch, name) as file:
            added = await anyio.to_thread.run_sync(lambda: shelf(user).add(file, title))
        if has_model():
            learning.start("learn", 0)
        return added

    @routes.get("/api/v1/manuals/meaning")
    def meaning(user: CurrentUser) -> Meaning:
        """Whether English manuals are searched by meaning as well as by words."""
        stage, fraction = learning.progress or (
            "off" if not has_model() else "paused" if shelf(user).unlearnt() else "on",
            0,
        )
        error = learning.error and workspace.without_paths(learning.error, user.name)
        return Meaning(stage=stage, fraction=fraction, megabytes=MODEL_MEGABYTES, error=error)

    @routes.post("/api/v1/manuals/meaning", status_code=202)
    def start_learning(user: Admin) -> Meaning:
        """Downloads the model for that, and has it read the manuals, or go on reading."""
        learning.start("learn" if has_model() else "download", 0)
        return meaning(user)

    @routes.delete("/api/v1/manuals/meaning", status_code=202)
    def pause_learning(user: Admin) -> Meaning:
        """Pauses the download or the reading."""
        learning.stop()
        return meaning(user)

    @routes.get("/api/v1/manuals/search")
    def search_manuals(
        user: CurrentUser,
        words: Annotated[str, Query(max_length=MOST_QUESTION_CHARACTERS)],
        manual: str | None = None,
        most: Annotated[int, Query(ge=1, le=50)] = 10,
    ) -> list[Found]:
        """The best passage of each section, best first."""
        return [
            Found(
                citation=hit.citation,
                address=hit.address,
                page=hit.page,
                blocks=hit.blocks,
                fits=hit.fits,
            )
            for hit in shelf(user).search(words, most, manual)
        ]

    @routes.get("/api/v1/manuals/{manual}")
    def list_documents(manual: str, user: CurrentUser) -> Contents:
        """A manual's documents."""
        return Contents(manual=shelf(user).manual(manual), titles=shelf(user).contents(manual))

    @routes.get("/api/v1/manuals/{manual}/documents/{path:path}")
    def read_document(manual: str, path: str, user: CurrentUser) -> Document:
        """A document's sections, as plain text."""
        return shelf(user).document(manual, path)

    @routes.delete("/api/v1/manuals/{manual}", status_code=204)
    def remove_manual(manual: str, user: CurrentUser) -> None:
        """Removes your manual, or as an administrator one that is for everyone."""
        if not (found := shelf(user).manual(manual)).can_remove and not found.is_built_in:
            raise HTTPException(403, "It is for everyone. Ask an administrator to remove it.")
        shelf(user).remove(manual)

    return routes
