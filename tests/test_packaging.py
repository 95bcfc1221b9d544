"""What an installed Tagtalk has, as opposed to a checkout."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import Distribution, packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SOURCE = ROOT / "src"
NEVER_IMPORTED = {
    "plotly",  # its JavaScript is read as a file
    "tzdata",  # zoneinfo's database where the system has none
    "websockets",  # uvicorn's WebSocket protocol
}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory, unavailable):
    uv = os.environ.get("UV") or shutil.which("uv") or unavailable("uv is not installed")
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([uv, "build", "--quiet", "--out-dir", folder], cwd=ROOT, check=True)
    [wheel] = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def files_under(folder):
    files = (path for path in (folder / "tagtalk").rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in files if "__pycache__" not in path.parts}


def normal(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imported_packages():
    for file in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_the_wheel_holds_every_file_of_the_package(unpacked):
    pages = (path for path in (ROOT / "docs").rglob("*") if path.is_file())
    manual = {"tagtalk" / path.relative_to(ROOT) for path in pages}
    assert files_under(unpacked) == files_under(SOURCE) | manual


def test_the_command_of_the_wheel_draws_a_chart_with_no_heavy_import(unpacked, tmp_path):
    [info] = unpacked.glob("*.dist-info")
    [command] = Distribution.at(info).entry_points.select(group="console_scripts")
    (tmp_path / "pump.csv").write_text("time,flow\n2024-03-01 00:00,1\n2024-03-01 01:00,2\n")
    heavy = ["anthropic", "fastapi", "google.genai", "mcp", "openai", "scipy", "sqlglot"]
    heavy += ["pandas", "statsmodels", "xllamacpp"]
    script = (
        f"import atexit, sys; sys.path.insert(0, {str(unpacked)!r})\n"
        f"atexit.register(lambda: print([name for name in {heavy} if name in sys.modules]))\n"
        f"import {command.module} as door\n"
        f"assert door.__file__.startswith(sys.path[0]); door.{command.attr}()"
    )
    arguments = ["ask", "--data", "pump.csv", "--model", "none", "--json", "plot flow"]
    run = subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert (command.name, run.returncode) == ("tagtalk", 0), run.stderr
    answer, imported = run.stdout.splitlines()
    assert '"kind": "chart"' in answer
    assert imported == "[]"


def test_the_dependencies_are_what_the_source_imports():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = {normal(requirement) for requirement in project["dependencies"]}
    providers = packages_distributions()
    packages = set(imported_packages()) - sys.stdlib_module_names - {"tagtalk"}
    used = {package: {normal(name) for name in providers[package]} for package in packages}
    assert [package for package, names in used.items() if not names & declared] == []
    assert declared.difference(*used.values()) == NEVER_IMPORTED
