"""An MCP server for stock and reservations in SQLite. warehouse.py starts it.

python examples/warehouse_server.py DATABASE [--faults]
"""

import argparse
import asyncio
import sqlite3
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

STOCK = [
    ("T-101", "pressure transmitter / 압력 전송기", 40),
    ("T-202", "thermocouple / 열전대", 6),
    ("V-310", "ball valve / 볼 밸브", 15),
]
TABLES = """
    CREATE TABLE IF NOT EXISTS stock (item TEXT PRIMARY KEY, name TEXT, available INTEGER);
    CREATE TABLE IF NOT EXISTS reservations (
        number INTEGER PRIMARY KEY, item TEXT, quantity INTEGER, request_id TEXT UNIQUE
    );
"""
# Called with the name of each moment at which a real server might fail.
Fault = Callable[[str], Awaitable[None]]


@contextmanager
def transaction(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path)) as database, database:
        database.row_factory = sqlite3.Row
        yield database


def build(path: Path, fault: Fault) -> MCPServer:
    with transaction(path) as database:
        database.executescript(TABLES)
        database.executemany("INSERT OR IGNORE INTO stock VALUES (?, ?, ?)", STOCK)
    server = MCPServer("warehouse", log_level="CRITICAL")

    @server.tool()
    async def search_items(query: str = "") -> list[dict[str, Any]]:
        """Find items and their available stock, by any part of the code or name."""
        await fault("search")
        with transaction(path) as database:
            found = "SELECT * FROM stock WHERE instr(lower(item || ' ' || name), lower(?))"
            return [dict(row) for row in database.execute(found, [query])]

    @server.tool()
    async def list_reservations(request_id: str | None = None) -> list[dict[str, Any]]:
        """List all reservations, or the one that a request made."""
        await fault("list")
        with transaction(path) as database:
            found = "SELECT * FROM reservations WHERE :id IS NULL OR request_id = :id"
            return [dict(row) for row in database.execute(found, {"id": request_id})]

    @server.tool()
    async def reserve(
        item: str, quantity: Annotated[int, Field(gt=0)], request_id: str
    ) -> dict[str, Any]:
        """Reserve stock of an item, by its code."""
        await fault("before commit")
        with transaction(path) as database:
            database.execute("BEGIN IMMEDIATE")
            mine = "SELECT number, item, quantity FROM reservations WHERE request_id = ?"
            # A request that was still on its way when the client checked must not count twice.
            if not database.execute(mine, [request_id]).fetchone():
                take_from_stock(database, item, quantity, request_id)
            reservation = dict(database.execute(mine, [request_id]).fetchone())
        await fault("after commit")
        return reservation

    return server


def take_from_stock(
    database: sqlite3.Connection, item: str, quantity: int, request_id: str
) -> None:
    row = database.execute("SELECT available FROM stock WHERE item = ?", [item]).fetchone()
    if row is None:
        raise ToolError(f"{item}: 없는 품목입니다 (no such item)")
    if row["available"] < quantity:
        raise ToolError(f"{item}: 재고가 모자랍니다 (only {row['available']} in stock)")
    database.execute("UPDATE stock SET available = available - ? WHERE item = ?", [quantity, item])
    database.execute(
        "INSERT INTO reservations VALUES (NULL, ?, ?, ?)", [item, quantity, request_id]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("database", type=Path)
    parser.add_argument(
        "--faults",
        action="store_true",
        help="fail the first search, and never answer the first reservation",
    )
    options = parser.parse_args()
    to_come = {"search", "after commit"} if options.faults else set()

    async def fault(moment: str) -> None:
        if moment in to_come:
            to_come.remove(moment)
            if moment == "search":
                raise ToolError("일시적 오류: connection reset")
            await asyncio.Event().wait()

    build(options.database, fault).run()


if __name__ == "__main__":
    main()
