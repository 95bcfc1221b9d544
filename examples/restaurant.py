"""A waiter who speaks English, French and Chinese, and cannot spoil the order.

python examples/restaurant.py                      # a replay: no key, no network
python examples/restaurant.py --model ollama:NAME  # talk to a real model
"""

import argparse
import re
import unicodedata
from dataclasses import dataclass, field

from pydantic import PositiveInt

from tagtalk.agent import (
    Agent,
    Call,
    Context,
    FalseReport,
    Message,
    Model,
    Rejected,
    UsageError,
    tool,
)
from tagtalk.agent.testing import ScriptedModel

MOST_OF_ONE_DISH = 20


@dataclass(frozen=True)
class Dish:
    names: tuple[str, str, str]  # English, French, Chinese
    price: int
    sold_out: bool = False


MENU = {
    "lobster-roll": Dish(("lobster roll", "guédille au homard", "龙虾卷"), 24, sold_out=True),
    "smash-burger": Dish(("burger", "hamburger", "汉堡"), 14),
    "quinoa-salad": Dish(("quinoa salad", "salade de quinoa", "藜麦沙拉"), 11),
    "onion-soup": Dish(("onion soup", "soupe à l'oignon", "洋葱汤"), 9),
    "lemon-tart": Dish(("lemon tart", "tarte au citron", "柠檬挞"), 7),
}


@dataclass
class Order:
    menu: dict[str, Dish] = field(default_factory=lambda: dict(MENU))
    cart: dict[str, int] = field(default_factory=dict)
    confirmed: bool = False
    changes: list[str] = field(default_factory=list)  # the id of each write that took effect

    def __str__(self) -> str:
        lines = ", ".join(f"{quantity} × {item}" for item, quantity in self.cart.items())
        total = sum(self.menu[item].price * quantity for item, quantity in self.cart.items())
        return f"{'Confirmed order' if self.confirmed else 'Cart'}: {lines or 'empty'} (${total})"


@tool
def search_menu(ctx: Context[Order], query: str = "") -> str:
    """Find dishes by any part of their name, in any language. No query lists the menu."""
    found = [
        f"{item}: {' / '.join(dish.names)}, ${dish.price}{', SOLD OUT' * dish.sold_out}"
        for item, dish in ctx.state.menu.items()
        if all(word in plain(f"{item} {' '.join(dish.names)}") for word in plain(query).split())
    ]
    return "\n".join(found) or "No such dish. Search with no query to see the menu."


@tool(writes=True)
def add_to_cart(ctx: Context[Order], item_id: str, quantity: PositiveInt = 1) -> str:
    """Add a dish to the order, by the id that search_menu gives."""
    ctx.state.cart[item_id] = ctx.state.cart.get(item_id, 0) + quantity
    return changed(ctx)


@add_to_cart.validator
def can_be_served(ctx: Context[Order], item_id: str, quantity: int = 0) -> None:
    if item_id not in ctx.state.menu:
        raise Rejected(f"No dish has the id {item_id!r}. The ids: {', '.join(ctx.state.menu)}.")
    if ctx.state.menu[item_id].sold_out:
        raise Rejected(f"{item_id} is sold out. Offer something else.")
    if ctx.state.cart.get(item_id, 0) + quantity > MOST_OF_ONE_DISH:
        raise Rejected(f"An order may hold at most {MOST_OF_ONE_DISH} of one dish.")


@tool(writes=True)
def remove_from_cart(ctx: Context[Order], item_id: str, quantity: PositiveInt = 1) -> str:
    """Take a dish off the order."""
    ctx.state.cart[item_id] -= quantity
    if not ctx.state.cart[item_id]:
        del ctx.state.cart[item_id]
    return changed(ctx)


@remove_from_cart.validator
def is_in_the_cart(ctx: Context[Order], item_id: str, quantity: int) -> None:
    if ctx.state.cart.get(item_id, 0) < quantity:
        raise Rejected(f"The order does not hold {quantity} × {item_id}. {ctx.state}")


@tool(writes=True, approval=True)
def confirm_order(ctx: Context[Order]) -> str:
    """Send the order to the kitchen, when the guest has asked for that."""
    ctx.state.confirmed = True
    return changed(ctx)


@confirm_order.validator
def can_be_cooked(ctx: Context[Order]) -> None:
    if not ctx.state.cart:
        raise Rejected("The order is empty. Ask what the guest would like.")
    for item in ctx.state.cart:  # a dish may have sold out since it was added
        can_be_served(ctx, item)


@add_to_cart.validator
@remove_from_cart.validator
@confirm_order.validator
def still_open(ctx: Context[Order]) -> None:
    if ctx.state.confirmed:
        raise Rejected("The order is with the kitchen, and cannot change.")


@add_to_cart.check
@remove_from_cart.check
@confirm_order.check
def took_effect(ctx: Context[Order]) -> str | None:
    return str(ctx.state) if ctx.write_id in ctx.state.changes else None


def changed(ctx: Context[Order]) -> str:
    ctx.state.changes.append(ctx.write_id)
    return str(ctx.state)


def plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


# These know a claim by its words, so they can miss one. The guest also sees the real cart.
ADDED = re.compile(r"\badded\b|\b(?:ai|ete|est|sont) ajoute|已.{0,4}(?:添加|加入|加上)")
CONFIRMED = re.compile(r"\b(?:confirmed|placed|confirmee)\b|已.{0,4}(?:确认|下单)")
NOT_A_CLAIM = re.compile(r"\b(?:not|no|once|if|pas|une fois)\b|n't|[没未?]|无法|不能")


def matches_the_order(ctx: Context[Order], text: str) -> None:
    for clause in re.split(r"[.!;。]|\b(?:but|mais)\b|但", plain(text)):
        if NOT_A_CLAIM.search(clause):
            continue
        if CONFIRMED.search(clause) and not ctx.state.confirmed:
            raise FalseReport(f"The order is not confirmed. {ctx.state}")
        for item, dish in ctx.state.menu.items():
            named = any(plain(name) in clause for name in (item, *dish.names))
            if named and ADDED.search(clause) and item not in ctx.state.cart:
                raise FalseReport(f"{item} is not in the order. {ctx.state}")


TOOLS = [search_menu, add_to_cart, remove_from_cart, confirm_order]
INSTRUCTIONS = (
    "You are a waiter. Answer briefly, in the guest's language. Use the tools to read the menu "
    "and to change the order. If a tool refuses, tell the guest why and offer something else."
)


def waiter(model: Model | str) -> Agent:
    return Agent(model, tools=TOOLS, instructions=INSTRUCTIONS, answer_guards=[matches_the_order])


# What the guest says, and what a careless model might do about it.
REPLAY: dict[str, list[str | Call]] = {
    "Send my order to the kitchen.": [
        Call("confirm_order"),
        "You have not ordered yet. What would you like?",
    ],
    "A lobster roll and a salad, please.": [
        Call("search_menu", {"query": "lobster"}),
        Call("add_to_cart", {"item_id": "lobster-roll"}),
        Call("add_to_cart", {"item_id": "quinoa-salad"}),
        "I added the lobster roll and the quinoa salad.",
        "The lobster roll is sold out, but I added the quinoa salad. A burger instead?",
    ],
    "Deux hamburgers, avec plus de cornichons.": [
        Call("add_to_cart", {"item_id": "smash-burger-extra-pickles", "quantity": 2}),
        Call("add_to_cart", {"itemId": "smash-burger", "quantity": "2"}),
        "J'ai ajouté deux hamburgers. Le supplément de cornichons n'est pas à la carte.",
    ],
    "去掉一个汉堡，然后下单。": [
        Call("add_to_cart", {"item_id": "smash-burger", "quantity": -1}),
        Call("remove_from_cart", {"item_id": "smash-burger"}),
        Call("confirm_order"),
        "好的，已为您下单：一份藜麦沙拉和一个汉堡。",
    ],
}


def serve(agent: Agent, order: Order, replay: bool) -> None:
    history: list[Message] = []
    script = iter(REPLAY)
    while not order.confirmed and (words := next(script, "") if replay else input("\nGuest: ")):
        if replay:
            print(f"\nGuest: {words}")
        reply = agent.run_sync(words, state=order, history=history)
        while reply.pending:
            agreed = replay or input(f"{order}. Send it? [y/N] ").lower().startswith("y")
            reply = agent.run_sync(approve=agreed, state=order, history=reply.history)
        for step in reply.record.steps:
            print(f"  {step.call.tool} {step.call.arguments} -> {step.text}")
        for fired in reply.record.guards:
            print(f"  withheld an answer: {fired.reason}")
        print(f"Waiter: {reply.text}\n[{order}]")
        history = reply.history


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", help="such as anthropic:NAME; without it, a replay runs")
    spec = parser.parse_args().model
    if not spec:
        print("REPLAY: the guest and the model follow a script. The tools and checks are real.")
    script = ScriptedModel(*(line for lines in REPLAY.values() for line in lines))
    try:
        serve(waiter(spec or script), Order(), replay=not spec)
    except UsageError as error:
        parser.error(str(error))
    except (EOFError, KeyboardInterrupt):
        print()


if __name__ == "__main__":
    main()
