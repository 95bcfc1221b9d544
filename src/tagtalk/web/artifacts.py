"""The files that answers have made: listing, opening, sharing and deleting them."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from tagtalk.chat import Workspace
from tagtalk.chat.exporting import page_file
from tagtalk.domain.artifact import ArtifactKind, ListedArtifact
from tagtalk.web.downloads import file_response
from tagtalk.web.users import CurrentUser, User

# An artifact runs its own inline scripts, so it is shut off from the page and from the network.
_POLICY = (
    "sandbox allow-scripts allow-downloads allow-modals; default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_GONE = "That file is no longer here, or is not shared with you."


class ArtifactList(BaseModel):
    artifacts: list[ListedArtifact]
    has_more: bool


class Sharing(BaseModel):
    shared: bool


def router(workspace: Workspace) -> APIRouter:
    routes = APIRouter(tags=["artifacts"])

    def find(artifact: str, user: User, to_change: bool = False) -> ListedArtifact:
        found = workspace.desk(user.name).artifacts.find(artifact)
        if found is None:
            raise HTTPException(404, _GONE)
        if to_change and found.owner != user.name:
            raise HTTPException(403, f"Only its owner, {found.owner}, can change it.")
        return found

    @routes.get("/api/v1/artifacts")
    def list_artifacts(
        user: CurrentUser,
        kind: ArtifactKind | None = None,
        search: Annotated[str, Query(max_length=200)] = "",
        skip: Annotated[int, Query(ge=0, le=10**9)] = 0,
        most: Annotated[int, Query(ge=1, le=500)] = 50,
    ) -> ArtifactList:
        """The user's own artifacts and those that others have shared, newest first."""
        zone = workspace.zone_of(user.name)
        found = workspace.desk(user.name).artifacts.listed(kind, search, skip, most + 1)
        shown = [replace(one, made=one.made.astimezone(zone)) for one in found[:most]]
        return ArtifactList(artifacts=shown, has_more=len(found) > most)

    @routes.get("/api/v1/artifacts/{artifact}", response_class=HTMLResponse)
    def open_artifact(artifact: str, user: CurrentUser, download: bool = False) -> Response:
        """One HTML file, which opens with no server and no network."""
        title = find(artifact, user).title
        content = workspace.desk(user.name).artifacts.page(artifact)
        if content is None:
            raise HTTPException(404, _GONE)
        policy = {"Content-Security-Policy": _POLICY}
        return file_response(page_file(title, content), is_shown=not download, headers=policy)

    @routes.patch("/api/v1/artifacts/{artifact}")
    def share_artifact(artifact: str, sharing: Sharing, user: CurrentUser) -> ListedArtifact:
        """Lets every user of this server open it, or stops that."""
        found = find(artifact, user, to_change=True)
        workspace.desk(user.name).artifacts.share(artifact, sharing.shared)
        made = found.made.astimezone(workspace.zone_of(user.name))
        return replace(found, shared=sharing.shared, made=made)

    @routes.delete("/api/v1/artifacts/{artifact}", status_code=204)
    def delete_artifact(artifact: str, user: CurrentUser) -> None:
        """Deletes the file for good."""
        find(artifact, user, to_change=True)
        workspace.desk(user.name).artifacts.remove(artifact)

    return routes
