"""A user's own report templates. Reports themselves are artifacts."""

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel

from tagtalk.chat import Workspace
from tagtalk.chat.report_templates import MOST_SOURCE_BYTES, UsersTemplates, starter_template
from tagtalk.web.limits import run_place
from tagtalk.web.users import CurrentUser

_TEMPLATES = "/api/v1/reports/templates"
_LACKING = "You have no template of that name. Reload the page to see yours."


class Template(BaseModel):
    source: str


def router(workspace: Workspace) -> APIRouter:
    routes = APIRouter(tags=["reports"])

    @routes.get("/api/v1/reports/starter")
    def read_starter() -> Template:
        """A template to start from."""
        return Template(source=starter_template())

    @routes.get(_TEMPLATES)
    def list_templates(user: CurrentUser) -> list[str]:
        """The names of your report templates."""
        return UsersTemplates(workspace.store, user.name).names()

    @routes.get(_TEMPLATES + "/{name}")
    def read_template(name: str, user: CurrentUser) -> Template:
        """One of your templates."""
        source = UsersTemplates(workspace.store, user.name).source(name)
        if source is None:
            raise HTTPException(404, _LACKING)
        return Template(source=source)

    @routes.put(
        _TEMPLATES + "/{name}",
        status_code=204,
        dependencies=[Depends(run_place)],
        max_body_size=4 * MOST_SOURCE_BYTES,  # JSON may spell a character in six
    )
    def save_template(name: str, template: Template, user: CurrentUser) -> None:
        """Check a template on a sample report, and save it in the place of any with this name."""
        content = template.source.encode(errors="replace")
        UsersTemplates(workspace.store, user.name).add(name, content)

    @routes.delete(_TEMPLATES + "/{name}", status_code=204)
    def remove_template(name: str, user: CurrentUser) -> None:
        """Delete a template. The reports that were written with it stay."""
        if not UsersTemplates(workspace.store, user.name).remove(name):
            raise HTTPException(404, _LACKING)

    return routes
