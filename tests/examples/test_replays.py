"""The examples run as their headers say."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from examples import restaurant
from tagtalk.agent import Call, Context, FalseReport
from tagtalk.agent.testing import ScriptedModel

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(name, *arguments, typed=""):
    command = [sys.executable, EXAMPLES / name, *arguments]
    env = os.environ | {"OPENAI_BASE_URL": ""}
    return subprocess.run(command, input=typed, capture_output=True, text=True, env=env)


def test_the_restaurant_replay():
    printed = run("restaurant.py").stdout
    assert printed.startswith("REPLAY")
    for refusal in ("order is empty", "is sold out", "No dish has the id", "greater than 0"):
        assert refusal in printed
    assert "I added the lobster roll" not in printed
    assert printed.endswith("[Confirmed order: 1 × quinoa-salad, 1 × smash-burger ($25)]\n")


def test_the_warehouse_replay():
    printed = run("warehouse.py").stdout
    assert printed.startswith("REPLAY")
    for label in ("[transient]", "[business]", "[invalid_output]", "[false_report]", "timed out"):
        assert label in printed
    assert "Already done, so not repeated" in printed
    assert printed.splitlines()[-1].count("'item': 'T-202', 'quantity': 6") == 1


def test_a_real_model_is_never_replaced_by_the_replay():
    printed = run("restaurant.py", "--model", "openai-compatible:m", typed="Hello\n").stdout
    assert "REPLAY" not in printed
    assert "OPENAI_BASE_URL" in printed
    assert "does not name a model" in run("restaurant.py", "--model", "m").stderr


@pytest.mark.parametrize("query", ["Onion soup", "soupe a l’oignon", "洋葱"])
def test_the_menu_is_searched_in_three_languages(query):
    model = ScriptedModel(Call("search_menu", {"query": query}), "Yes.")
    (step,) = restaurant.waiter(model).run_sync("Soup?", state=restaurant.Order()).record.steps
    assert [line.split(":")[0] for line in step.text.splitlines()] == ["onion-soup"]


@pytest.mark.parametrize(
    ("lie", "truth"),
    [
        ("I added the onion soup.", "I have not added the onion soup, but I added a burger."),
        ("Votre commande est confirmée.", "Votre commande n'est pas confirmée."),
        ("已添加洋葱汤。", "已添加汉堡。"),
    ],
)
def test_the_waiters_claims_are_compared_with_the_order(lie, truth):
    context = Context(restaurant.Order(cart={"smash-burger": 1}))
    assert restaurant.matches_the_order(context, truth) is None
    with pytest.raises(FalseReport):
        restaurant.matches_the_order(context, lie)
