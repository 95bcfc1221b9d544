"""The questions that a user keeps at hand. Every route gives the whole list, in its order."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path
from pydantic import BaseModel, Field, StringConstraints

from tagtalk.chat import MOST_QUESTION_CHARACTERS, Workspace
from tagtalk.chat.history import MOST_FAVOURITES, Favourite, Favourites
from tagtalk.web.users import CurrentUser

_Id = Annotated[int, Path(ge=0, lt=2**63)]
_GONE = "There is no such favourite. It may have been removed."


class NewFavourite(BaseModel):
    question: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=MOST_QUESTION_CHARACTERS),
    ]


class FavouritePlace(BaseModel):
    position: int = Field(ge=0, lt=MOST_FAVOURITES, description="0 is the top")


def router(workspace: Workspace) -> APIRouter:
    routes = APIRouter(prefix="/favourites", tags=["conversations"])

    @routes.get("")
    def list_favourites(user: CurrentUser) -> list[Favourite]:
        """Your favourite questions."""
        return Favourites(workspace.store, user.name).all()

    @routes.post("")
    def add_favourite(new: NewFavourite, user: CurrentUser) -> list[Favourite]:
        """Add a question at the end, unless it is there already."""
        Favourites(workspace.store, user.name).add(new.question)
        return list_favourites(user)

    @routes.patch("/{favourite}")
    def move_favourite(favourite: _Id, place: FavouritePlace, user: CurrentUser) -> list[Favourite]:
        """Move a favourite to another place in the list."""
        if not Favourites(workspace.store, user.name).move(favourite, place.position):
            raise HTTPException(404, _GONE)
        return list_favourites(user)

    @routes.delete("/{favourite}")
    def remove_favourite(favourite: _Id, user: CurrentUser) -> list[Favourite]:
        """Remove a favourite."""
        if not Favourites(workspace.store, user.name).remove(favourite):
            raise HTTPException(404, _GONE)
        return list_favourites(user)

    return routes
