"""The examples in the manual run, and its links lead somewhere."""

import re
from pathlib import Path

import pandas as pd
import pytest

from tagtalk.chat import Workspace

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TABLE_ROWS = [
    line for line in (ROOT / "docs/questions.md").read_text("utf-8").splitlines() if line[:1] == "|"
]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAGTALK_HOME", str(tmp_path_factory.mktemp("home")))
        workspace = Workspace(tz="Asia/Seoul")
    with workspace:
        yield workspace


@pytest.mark.parametrize("example", re.findall("`([^`]+)`", "\n".join(TABLE_ROWS)))
def test_an_example_question_is_answered_on_the_demo(demo, example):
    chat = demo.chat("none")
    for question in example.split(" → "):
        answer = chat.ask(question)
        assert answer.outcome == "answered", answer.text
    assert answer.facts


def test_the_python_example(tmp_path, monkeypatch, capsys):
    times = pd.date_range("2020-03-01", periods=100, freq="h")
    pd.DataFrame({"time": times, "pressure": range(100)}).to_csv(tmp_path / "pump.csv", index=False)
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/python.md").read_text("utf-8")
    exec(re.search("```python\n(.*?)```", page, re.DOTALL)[1], {})
    *_, figure, chart = capsys.readouterr().out.splitlines()
    assert figure == "99.0 2020-03-05T03:00:00+09:00"
    assert Path(chart).is_file()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
