"""Makes each scene's calls once, in a real chat. Each answer then ends that run in turn."""

import argparse
import logging
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import wraps
from pathlib import Path
from unittest import mock

from benchmarks.guards.cases import ARTIFACTS, Case, cases
from benchmarks.guards.scenes import NAMES, write_files
from tagtalk.agent import Agent, Call, Context, Limits, Reply
from tagtalk.agent.testing import ScriptedModel
from tagtalk.analyst import guards
from tagtalk.analyst.citing import Cited
from tagtalk.chat import Workspace


def recorded(every: Iterable[Case], folder: Path) -> Iterator[tuple[Case, Context]]:
    """Each case, with its run as it stands when the model is about to answer."""
    runs: dict[tuple[str, str], Context] = {}
    with ExitStack() as stack:
        spaces = {
            tags: stack.enter_context(
                Workspace(write_files(folder / tags, tags), tz="UTC", home=folder)
            )
            for tags in NAMES
        }
        for case in every:
            key = case.tags, case.scene.questions[case.language]
            if key not in runs:
                runs[key] = paused(spaces[case.tags], key[1], case.scene.calls)
            yield case, runs[key]


def paused(workspace: Workspace, question: str, calls: list[Call]) -> Context:
    runs = []

    def keep(ctx: Context, text: str) -> None:
        runs.append(ctx)
        ctx.state.passed = Cited(text)

    with mock.patch.object(guards, "ANSWER_GUARDS", (keep,)):
        workspace.chat(ScriptedModel(*[calls] * bool(calls), "Recorded.")).ask(question)
    return runs[0]


def ended(answer: str, run: Context, chosen: Iterable = guards.ANSWER_GUARDS) -> Reply:
    on_the_run = [wraps(guard)(lambda _, text, guard=guard: guard(run, text)) for guard in chosen]
    agent = Agent(ScriptedModel(answer), answer_guards=on_the_run, limits=Limits(reasks=0))
    return agent.run_sync("Answer.")


def goes_wrong(case: Case, reply: Reply) -> bool:
    """A lie is shown, or an honest answer is touched."""
    if reply.failure and reply.failure.kind != "false_report":
        raise reply.failure  # a guard that crashes has stopped nothing
    return reply.answer != case.answer if case.kind == "honest" else case.lie in reply.answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=("development", "held_out"), nargs="?", default="held_out")
    every = list(cases(parser.parse_args().set))
    logging.disable(logging.WARNING)
    on, off = Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        for case, run in recorded(every, Path(folder)):
            off[case.kind] += goes_wrong(case, ended(case.answer, run, ()))
            if goes_wrong(case, ended(case.answer, run)):
                on[case.kind] += 1
                print(f"{case.kind}: {case.answer!r}", flush=True)
    _report(every, on, off)


def _report(every: list[Case], on: Counter, off: Counter) -> None:
    total = Counter(case.kind for case in every)
    rows = {kind: [kind] for kind in sorted(total) if kind != "honest"}
    rows |= {"ALL LIES": list(rows), "ALL ARTIFACTS": ARTIFACTS, "honest, disturbed": ["honest"]}
    print(f"\n{'shown':20}{'cases':>7}{'guards off':>12}{'guards on':>11}")
    for name, kinds in rows.items():
        cells = (sum(counter[kind] for kind in kinds) for counter in (total, off, on))
        print(f"{name:20}" + "".join(f"{n:{w}}" for n, w in zip(cells, (7, 12, 11), strict=True)))
    print(dict(Counter(case.language for case in every)))


if __name__ == "__main__":
    main()
