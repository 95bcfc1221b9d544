"""The rules, the rules with the embedded model, and the same model writing SQL, on one file.

    python benchmarks/planners.py QUESTIONS.jsonl [--model local:FILE] [--sql N]

The rules and the local planner get every question. Writing SQL is slow, so that baseline gets a
sample, evenly spaced among the questions that a query could answer (a figure or a refusal, and no
chart). The other two are then scored on the same sample.
"""

import argparse
import resource
import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import charset_normalizer
import duckdb

from tagtalk.chat import evaluation, models
from tagtalk.chat.evaluation import VERDICTS, Case, Verdict
from tagtalk.embedded.engine import Engine

LONGEST_QUERY_TOKENS = 200
LONGEST_QUERY_SECONDS = 30
MOST_VALUES_SHOWN = 10
MOST_ROWS = 20
SQL_GRAMMAR = 'root ::= " NO;" | (" SELECT " | " WITH ") [^;]+ ";"'
SQL_PREFIX = """Write one DuckDB query that answers the question.
Write NO if the data cannot answer it, if it is unclear, or if it asks to change the data.

Table "mill": "ts" TIMESTAMP (2020-01-01 00:00:00 to 2020-12-31 23:00:00), \
"line" VARCHAR ('A', 'B'), "torque" DOUBLE, "scrap_kg" DOUBLE
Question: average torque of line B in May
SQL: SELECT avg("torque") FROM "mill" WHERE "line" = 'B' \
AND "ts" >= '2020-05-01' AND "ts" < '2020-06-01';
Question: 스크랩이 제일 많았던 날은?
SQL: SELECT "ts"::DATE AS day, sum("scrap_kg") AS total FROM "mill" \
GROUP BY day ORDER BY total DESC LIMIT 1;
Question: highest humidity?
SQL: NO;
Question: peak torque, and when
SQL: SELECT "torque", "ts" FROM "mill" ORDER BY "torque" DESC NULLS LAST LIMIT 1;

"""
Measured = tuple[Verdict, float]  # and the seconds of the last answer


def database_for(case: Case) -> duckdb.DuckDBPyConnection:
    """The case's CSV files as tables, in a database that can reach nothing else."""
    database = duckdb.connect()
    database.execute("SET TimeZone = ?", [case.tz])
    with tempfile.TemporaryDirectory() as folder:
        for file in case.data:
            as_utf8 = Path(folder, file.name)
            as_utf8.write_text(str(charset_normalizer.from_path(file).best()), "utf-8")
            database.read_csv(str(as_utf8)).create(f'"{file.stem}"')
    database.execute("SET enable_external_access = false; SET lock_configuration = true")
    return database


def schema_of(database: duckdb.DuckDBPyConnection) -> str:
    def column(table: str, name: str, kind: str) -> str:
        shown = ""
        if kind == "VARCHAR":
            query = f'SELECT DISTINCT "{name}" FROM "{table}" ORDER BY 1 LIMIT {MOST_VALUES_SHOWN}'
            shown = ", ".join(repr(value) for (value,) in database.sql(query).fetchall())
        elif kind.startswith(("TIMESTAMP", "DATE")):
            query = f'SELECT min("{name}")::VARCHAR, max("{name}")::VARCHAR FROM "{table}"'
            shown = " to ".join(database.sql(query).fetchall()[0])
        return f'"{name}" {kind}' + (f" ({shown})" if shown else "")

    lines = []
    for (table,) in database.sql("SHOW TABLES").fetchall():
        columns = database.sql(f'DESCRIBE "{table}"').fetchall()
        lines.append(f'Table "{table}": ' + ", ".join(column(table, *c[:2]) for c in columns))
    return "\n".join(lines)


def ask_in_sql(engine: Engine, case: Case) -> Measured:
    with database_for(case) as database:
        tail = schema_of(database)
        for question in case.turns:
            began = time.perf_counter()
            tail += f"\nQuestion: {question}\nSQL:"
            query = engine.complete(tail, LONGEST_QUERY_TOKENS, SQL_GRAMMAR).text
            tail += query
        if query == " NO;":  # it has one word for every kind of refusal
            verdict = "abstained" if case.expect.outcome == ["answered"] else "right"
        else:
            verdict = case.expect.judge(*run(database, query))
    return verdict, time.perf_counter() - began


def run(database: duckdb.DuckDBPyConnection, query: str) -> tuple[str, str]:
    """The outcome and the text of an answer. A query that does not run counts as abstaining."""
    limit = threading.Timer(LONGEST_QUERY_SECONDS, database.interrupt)
    limit.start()
    try:
        rows = database.sql(query).select("COLUMNS(*)::VARCHAR").limit(MOST_ROWS).fetchall()
    except duckdb.Error:
        return "failed", ""
    finally:
        limit.cancel()
    cells = [cell for row in rows for cell in row if cell is not None]
    return "answered" if cells else "no_data", " | ".join(cells)


def show(name: str, results: Sequence[Measured], baseline: Sequence[Measured]) -> None:
    if not results:
        return
    counts = Counter(verdict for verdict, _ in results)
    median, base = (statistics.median(s for _, s in some) for some in (results, baseline))
    shares = "".join(f"{counts[v]:5} {v} ({counts[v] / len(results):6.1%})" for v in VERDICTS)
    print(f"  {name:6}{shares}   median {median:6.2f} s, {median / base:.3g}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--model", default="local", help="local, or local:FILE")
    parser.add_argument("--sql", type=int, default=20, help="size of the baseline's sample")
    arguments = parser.parse_args()
    cases, started = evaluation.read_cases(arguments.questions), time.perf_counter()
    _, planner = models.planners_for(arguments.model)
    if planner is None:
        parser.error("--model must be local or local:FILE")
    state = "saved" if planner.engine.is_prepared else "not saved yet"
    planner.engine.prepare()
    print(f"Loading took {time.perf_counter() - started:.1f} s, with the prefix {state}.")

    ours: dict[str, dict[str, Measured]] = {}
    for name, spec in (("rules", "none"), ("local", arguments.model)):
        scores = list(evaluation.evaluate(cases, spec))
        ours[name] = {score.case.id: (score.verdict, score.seconds) for score in scores}
    consulted = [score.case for score in scores if score.answer.model_calls]
    planner.engine.close()
    for title, chosen in (("All", cases), ("Put to the model", consulted)):
        print(f"{title}: {len(chosen)} questions. Times are relative to the rules.")
        for name, results in ours.items():
            show(name, [results[c.id] for c in chosen], [ours["rules"][c.id] for c in chosen])

    fitting = [
        case
        for case in cases
        if not case.expect.artifact and (case.expect.numbers or case.expect.outcome != ["answered"])
    ]
    size = min(arguments.sql, len(fitting))
    if sample := [fitting[place * len(fitting) // size] for place in range(size)]:
        print(f"Sample: {size} of the {len(fitting)} that SQL could answer. Relative to SQL.")
        engine = Engine(planner.weights, SQL_PREFIX)
        engine.prepare()
        baseline = [ask_in_sql(engine, case) for case in sample]
        engine.close()
        for name, results in ours.items():
            show(name, [results[case.id] for case in sample], baseline)
        show("sql", baseline, baseline)
    model = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"Wall {time.perf_counter() - started:.0f} s. CPU: {time.process_time():.0f} s, and "
        f"{model.ru_utime + model.ru_stime:.0f} s in the model."
    )


if __name__ == "__main__":
    main()
