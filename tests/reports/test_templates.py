"""Users' own templates: what they can do, and how one that goes wrong is stopped."""

import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tagtalk.chat.report_templates import UsersTemplates, starter_template
from tagtalk.cli.templates import templates as templates_command
from tagtalk.domain.errors import UsageError
from tagtalk.render import own_template
from tests.reports.samples import HOSTILE

DOCS = (Path(__file__).parents[2] / "docs/reports.md").read_text("utf-8")


def test_a_template_is_chosen_by_name_and_is_its_owners_alone(plant):
    rows = DOCS.partition("It can use:")[2].splitlines()
    names = [
        name for row in rows if row[:3] == "| `" for name in re.findall(r"\w+", row.split("|")[1])
    ]
    source = starter_template() + "".join(f"{{% set _ = {name} | length %}}" for name in names)
    UsersTemplates(plant.store, "kim").add("shift-handover", source.encode())
    for question in (
        "report for March with the Shift Handover template",
        "shift-handover 양식으로 보고서 써줘",
    ):
        answer = plant.chat("none", owner="kim").ask(question)
        page = Path(answer.artifacts[0]["path"]).read_text("utf-8")
        assert "Your company" in page
        assert page.index("default-src 'none'") < page.index("<title>")
        assert HOSTILE[:10] not in page
        assert "&lt;img src=x" in page
    answer = plant.chat("none", owner="lee").ask("report with the shift-handover template")
    assert (answer.outcome, answer.artifacts) == ("clarify", [])


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("ok\n{% for %}", "Line 2"),
        ("ok\n\n{{ titel }}", "Line 3.*'titel' is undefined"),
        ("{{ title.__class__.__name__ }}", "unsafe"),
        ("{% include 'report.css' %}", "cannot be filled"),
        ("{% for n in range(99999) %}{{ 'x' * 999 }}{% endfor %}", "writes over"),
        ("\xff", "UTF-8"),
        ("x" * 500_001, "500 kB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_template_is_refused_and_the_old_one_kept(plant, source, said):
    templates = UsersTemplates(plant.store, "park")
    templates._own.save("mine", "good")
    with pytest.raises(UsageError, match=said):
        templates.add("mine", source.encode("latin-1"))
    assert templates.source("mine") == "good"


def test_a_loop_that_never_ends_is_ended(monkeypatch):
    monkeypatch.setattr(own_template, "MOST_SECONDS", 1)
    with pytest.raises(UsageError, match="took over 1 seconds"):
        own_template.render("{% for a in range(99999) %}" * 3 + "{% endfor %}" * 3, {})


def test_the_commands(tmp_path):
    def run(*words):
        return CliRunner().invoke(templates_command, words)

    (file := tmp_path / "handover.html").write_text(run("show").output, "utf-8")
    assert run("add", str(file)).exit_code == 0
    assert run("list").output == "handover\n"
    assert run("show", "HANDOVER").output == starter_template()
    assert run("remove", "handover").exit_code == 0
    assert "no template called" in str(run("remove", "handover").exception)
