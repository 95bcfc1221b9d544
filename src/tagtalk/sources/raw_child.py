"""Runs one statement in a process of its own: an order on standard input, JSON lines out.

DuckDB gets the tables as Arrow data sets and has no access to any file, because a path that it
may read is one that it may also overwrite. This file imports nothing of Tagtalk's, to start fast.
"""

import json
import math
import sys
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

LONGEST_TEXT = 200


def main() -> None:
    order = json.load(sys.stdin)
    _limit_this_process(order["memory"], order["seconds"])
    import duckdb

    try:
        _run(order)
    except (MemoryError, duckdb.OutOfMemoryException):
        _say(error="memory")
    except duckdb.Error as error:
        _say(error=str(error).partition("\n\nLINE")[0][:400])
    except OSError as error:
        _say(error=str(error)[:400], is_source=True)
    except Exception as error:  # silence would be taken for death at the cap on memory
        _say(error=f"The result could not be read ({type(error).__name__}: {str(error)[:200]}).")


def _limit_this_process(memory: int, seconds: float) -> None:
    if sys.platform != "win32":
        import resource

        # The cap on CPU time ends this process even if its parent has died.
        caps = {resource.RLIMIT_DATA: memory, resource.RLIMIT_CPU: math.ceil(4 * seconds) + 5}
        for kind, most in (caps | {resource.RLIMIT_CORE: 0}).items():
            with suppress(ValueError, OSError):  # there is a lower one already
                resource.setrlimit(kind, (most, most))


def _run(order: dict[str, Any]) -> None:
    import duckdb
    import pyarrow
    import pyarrow.dataset

    pyarrow.set_cpu_count(2)
    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "memory_limit": f"{order['memory'] // 2}B",
        "temp_directory": "",
        "threads": 2,
    }
    database = duckdb.connect(config=settings)
    database.execute("SET enable_progress_bar = false")
    database.execute("SET TimeZone = ?", [order["zone"]])
    for name, files in order["files"].items():
        schema = pyarrow.unify_schemas([pyarrow.dataset.dataset(file).schema for file in files])
        database.register(name, pyarrow.dataset.dataset(files, schema))
    for view in order["views"]:
        database.execute(view)
    database.execute("SET enable_external_access = false")
    database.execute("SET lock_configuration = true")
    statements = database.extract_statements(order["sql"])
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise duckdb.Error("Only a single SELECT is run.")
    query = database.sql(order["sql"])
    columns = [
        f"#{place}::TIMESTAMP" if "TIMESTAMP" in str(kind) else f"#{place}"
        for place, kind in enumerate(query.types[: order["columns"]], 1)
    ]
    rows = query.project(", ".join(columns)).limit(order["rows"] + 1).fetchall()
    _say(columns=query.columns, rows=[list(map(plain, row)) for row in rows[: order["rows"]]])
    counted = query.count("*").fetchall()[0][0] if len(rows) > order["rows"] else len(rows)
    _say(total=counted)


def plain(cell: object) -> object:
    match cell:
        case bool():
            return str(cell).lower()
        case None | int():
            return cell
        case float() | Decimal():
            return float(cell) if math.isfinite(cell) else None
        case date():
            return {"time": cell.isoformat()}
        case timedelta():
            return {"microseconds": cell // timedelta(microseconds=1)}
    text = str(cell)
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "…"


def _say(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


if __name__ == "__main__":
    main()
