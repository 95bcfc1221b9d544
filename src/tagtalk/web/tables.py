"""What there is to ask about: tables, their tags, and questions to start with."""

from datetime import tzinfo
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import BaseModel

from tagtalk.chat import Workspace
from tagtalk.chat.trends import Trend, trends
from tagtalk.domain.catalog import Table
from tagtalk.domain.layout import DatabaseTable
from tagtalk.domain.searching import folded
from tagtalk.domain.times import to_datetime
from tagtalk.web.language import worded
from tagtalk.web.limits import in_turn
from tagtalk.web.users import Admin, CurrentUser

# A historian has tens of thousands of tags. The page lists some, and searches for the rest.
MOST_TABLES = 100
MOST_TAGS_PER_TABLE = 50


class ListedTag(BaseModel):
    name: str
    unit: str | None
    description: str | None


class ListedTable(BaseModel):
    name: str
    database: str | None  # the connection that it is in
    simulated: bool
    removable: bool
    rows: int
    first: str | None
    last: str | None
    tags: list[ListedTag]
    tag_count: int
    tags_left_out: int  # that match the search too
    labels: list[str]


class DatabaseStatus(BaseModel):
    name: str
    ok: bool
    problem: str | None  # for an administrator, as it may name the server and the login


class Listing(BaseModel):
    tables: list[ListedTable]
    tables_left_out: int
    is_demo: bool
    databases: list[DatabaseStatus]


def router(workspace: Workspace) -> APIRouter:
    routes = APIRouter(tags=["data"])

    @routes.get("/tables")
    def list_tables(
        user: CurrentUser, request: Request, search: Annotated[str, Query(max_length=500)] = ""
    ) -> Listing:
        """Tables with their tags and databases; with `search`, those that hold its every word."""
        words, zone = folded(search).split(), workspace.zone_of(user.name)
        catalog = workspace.catalog
        found = [
            listed
            for table in catalog.tables
            if (listed := _listed(table, words, zone)).tags or not words
        ]
        return Listing(
            tables=found[:MOST_TABLES],
            tables_left_out=len(found[MOST_TABLES:]),
            is_demo=workspace.is_demo,
            databases=[
                DatabaseStatus(
                    name=str(one.connection),
                    ok=str(one.connection) not in catalog.absent,
                    problem=worded(request, str(one.failure))
                    if one.failure and user.is_admin
                    else None,
                )
                for one in workspace.databases.current()
            ],
        )

    @routes.delete("/tables", status_code=204)
    def remove_table(name: str, _: Admin) -> None:
        """Remove an imported table, for everyone. Its original file is not touched."""
        workspace.remove(name)

    @routes.get("/trends", dependencies=[Depends(in_turn)])
    def read_trends(
        table: str,
        tag: Annotated[list[str], Query(max_length=MOST_TAGS_PER_TABLE)],
        user: CurrentUser,
    ) -> dict[str, Trend]:
        """Up to 48 means over each tag's latest samples."""
        found = workspace.catalog.tables_by_name.get(table)
        if found is None:
            raise HTTPException(404, "There is no such table. It may have been removed.")
        tags = [found.tags_by_name[one] for one in dict.fromkeys(tag) if one in found.tags_by_name]
        return trends(workspace.source, found, tags, workspace.zone_of(user.name))

    @routes.get("/starters")
    def starters(
        user: CurrentUser, language: Literal["en", "ko"] = "en", table: str | None = None
    ) -> list[str]:
        """Questions that are made from the data."""
        return workspace.starters(language, table, user.name)

    return routes


def _listed(table: Table, words: list[str], zone: tzinfo) -> ListedTable:
    """The table with the tags that hold every word which its own name lacks."""
    wanted = [word for word in words if word not in folded(table.name)]
    tags = [
        tag
        for tag in table.tags
        if all(word in folded(f"{tag.name} {tag.description or ''}") for word in wanted)
    ]
    first, last = (
        None if instant is None else to_datetime(instant, zone).isoformat()
        for instant in (table.first, table.last)
    )
    return ListedTable(
        name=table.name,
        database=table.source if isinstance(table, DatabaseTable) else None,
        simulated=table.simulated,
        removable=bool(table.files) and not table.simulated,
        rows=table.rows,
        first=first,
        last=last,
        tags=[
            ListedTag(name=tag.name, unit=tag.unit, description=tag.description)
            for tag in tags[:MOST_TAGS_PER_TABLE]
        ],
        tag_count=len(table.tags),
        tags_left_out=len(tags[MOST_TAGS_PER_TABLE:]),
        labels=[label.name for label in table.labels],
    )
