"""A cold `tagtalk ask` has a budget, and a single heavy import would use it up."""

import subprocess
import sys

HEAVY = """
    pandas scipy statsmodels plotly sqlglot jinja2 markdown_it nh3 babel jsonschema
    fastapi starlette uvicorn websockets httpx2 mcp anthropic openai google.genai xllamacpp gguf
    psycopg clickhouse_connect chdb apscheduler sqlalchemy pypdfium2 snowballstemmer xlsxwriter
    argon2 prompt_toolkit python_calamine charset_normalizer filelock pyarrow.dataset
    pyarrow.parquet tagtalk.web tagtalk.ingest.importing tagtalk.analyst.guards
""".split()  # noqa: SIM905
ASK = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from tagtalk.cli import main
main(["ask", "--json", "--tz", "Asia/Seoul", "daily average Level", "Flow 최댓값은?"])
"""


def test_a_plain_question_on_saved_data_loads_no_heavy_library(run, tank_file):
    assert run("import", tank_file).status == 0
    asked = subprocess.run([sys.executable, "-c", ASK], capture_output=True, text=True, check=True)
    assert asked.stdout.count('"outcome": "answered"') == 2
    loaded = set(asked.stderr.split())
    assert "duckdb" in loaded
    assert loaded & set(HEAVY) == set(), "Import these where they are first used."


def test_an_import_does_not_load_the_planners(tank_file):
    script = ASK[: ASK.index("main([")] + f"main(['import', {str(tank_file)!r}])"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert {"tagtalk.agent", "tagtalk.reading"}.isdisjoint(done.stderr.split())
