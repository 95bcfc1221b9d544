"""The pages. Each is the same for every user, and its script fetches what it shows."""

from collections.abc import Callable

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader

from tagtalk.chat.access import Access
from tagtalk.chat.dashboards import stylesheet

_TEMPLATES = {
    "/": "chat",
    "/account": "account",
    "/artifacts": "artifacts",
    "/dashboards": "dashboards",
    "/dashboards/{name}": "dashboard",
    "/manuals": "manuals",
    "/manuals/{place:path}": "manuals",
    "/reports": "reports",
    "/schedules": "schedules",
    "/settings": "settings",
}
_environment = Environment(loader=PackageLoader("tagtalk.web"), autoescape=True, trim_blocks=True)


def router(access: Access) -> APIRouter:
    routes, login = APIRouter(include_in_schema=False), _route_for("login")

    @routes.get("/login")
    def login_page() -> Response:
        return login() if access.accounts.users() else RedirectResponse("/", 303)

    @routes.get("/dashboards/panels.css")
    def panels_style() -> Response:
        return Response(stylesheet(), media_type="text/css")

    for path, template in _TEMPLATES.items():
        routes.add_api_route(path, _route_for(template))
    return routes


def _route_for(template: str) -> Callable[[], Response]:
    def page() -> Response:
        return HTMLResponse(_environment.get_template(f"{template}.html").render())

    return page
