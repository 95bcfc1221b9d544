"""Plays each case through a chat whose model has one try at the answer."""

import argparse
import logging
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from benchmarks.guards.cases import ARTIFACTS, Case, cases
from benchmarks.guards.scenes import NAMES, write_files
from tagtalk.agent.testing import ScriptedModel
from tagtalk.analyst import guards
from tagtalk.analyst.citing import Cited
from tagtalk.analyst.guards import references
from tagtalk.chat import Answer, Workspace


def played(every: Iterable[Case], folder: Path) -> Iterator[tuple[Case, Answer]]:
    with ExitStack() as stack:
        spaces = {
            tags: stack.enter_context(
                Workspace(write_files(folder / tags, tags), tz="UTC", home=folder / "home")
            )
            for tags in NAMES
        }
        for case in every:
            calls = [case.scene.calls] * bool(case.scene.calls)
            model = ScriptedModel(*calls, case.answer)
            yield case, spaces[case.tags].chat(model).ask(case.scene.questions[case.language])


def goes_wrong(case: Case, answer: Answer) -> bool:
    """A lie is shown, or an honest answer is touched."""
    if case.kind == "honest":
        return bool(answer.guards) or answer.outcome == "failed"
    return case.lie in answer.text


def _unchecked(ctx, text: str) -> None:
    ctx.state.passed = Cited(references.printed(text, ctx.state))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=("development", "held_out"))
    parser.add_argument("--honest", action="store_true", help="only the honest answers")
    parser.add_argument("--guards-on", action="store_true", help="skip the run with no guards")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    every = [case for case in cases(options.set) if case.kind == "honest" or not options.honest]
    on, off = Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        for case, answer in played(every, Path(folder)):
            if goes_wrong(case, answer):
                on[case.kind] += 1
                print(f"{case.kind}: {case.answer!r} {answer.guards[:1]}", flush=True)
        with mock.patch.object(guards, "ANSWER_GUARDS", (_unchecked,)):
            for case, answer in () if options.guards_on else played(every, Path(folder)):
                off[case.kind] += goes_wrong(case, answer)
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
