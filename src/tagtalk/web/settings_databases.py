"""Saved database connections, for administrators. No password is ever sent back."""

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field, SecretStr

from tagtalk.chat import Workspace
from tagtalk.chat.connections import ConnectionReport, Connections, SavedConnection
from tagtalk.domain.imports import ColumnRole
from tagtalk.web.language import worded
from tagtalk.web.limits import run_place
from tagtalk.web.users import Admin


class SavedConnections(BaseModel):
    connections: list[SavedConnection]
    are_used: bool = Field(description="False if the server was started with --data or --source.")


class EnteredConnection(BaseModel):
    name: str = ""
    url: SecretStr  # it may hold the password
    password: SecretStr = SecretStr("")
    zone: str | None = Field(None, description="Of times with no offset. Empty is the server's.")


class Corrections(BaseModel):
    tables: list[str] | None = Field(None, description="Only these. With none, all.")
    roles: dict[str, ColumnRole] | None = Field(None, description="By SCHEMA.TABLE.COLUMN.")


def router(workspace: Workspace) -> APIRouter:
    routes, limited = APIRouter(prefix="/databases"), [Depends(run_place)]
    connections = Connections(workspace)

    @routes.get("")
    def list_databases(user: Admin) -> SavedConnections:
        """The saved connections, without their passwords."""
        return SavedConnections(connections=connections.saved(), are_used=workspace.saves_imports)

    @routes.put("", dependencies=limited)
    def save_database(
        entered: EnteredConnection, user: Admin, request: Request
    ) -> ConnectionReport:
        """Saves it if the login works. A saved password is kept only for the same address."""
        url, password = entered.url.get_secret_value(), entered.password.get_secret_value()
        return _worded(request, connections.add(entered.name, url, password, zone=entered.zone))

    @routes.post("/test", dependencies=limited)
    def test_database(
        entered: EnteredConnection, user: Admin, request: Request
    ) -> ConnectionReport:
        """Tries a connection, and reports its tables. Nothing is saved."""
        url, password = entered.url.get_secret_value(), entered.password.get_secret_value()
        return _worded(request, connections.test(entered.name, url, password, entered.zone))

    @routes.post("/{name}/test", dependencies=limited)
    def test_saved_database(name: str, user: Admin, request: Request) -> ConnectionReport:
        """Tries a saved connection, and reports how its tables are read."""
        return _worded(request, connections.test(name))

    @routes.patch("/{name}", dependencies=limited)
    def correct_database(
        name: str, corrections: Corrections, user: Admin, request: Request
    ) -> ConnectionReport:
        """Replaces the chosen tables, the columns' roles, or both."""
        report = connections.correct(name, tables=corrections.tables, roles=corrections.roles)
        return _worded(request, report)

    @routes.delete("/{name}", status_code=204)
    def remove_database(name: str, user: Admin) -> None:
        """Forgets the connection and its password. The database is not touched."""
        connections.remove(name)

    return routes


def _worded(request: Request, report: ConnectionReport) -> ConnectionReport:
    report.message = worded(request, report.message)
    for table in report.tables:
        table.problem = table.problem and worded(request, table.problem)
        table.advice = table.advice and worded(request, table.advice)
    return report
