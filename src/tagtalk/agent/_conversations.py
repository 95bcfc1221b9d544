"""Ties a run to the writes that earlier runs of its conversation left unsettled."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from ._errors import InvalidOutput, UsageError
from ._execution import fingerprint
from ._journal import Journal, Write
from ._messages import Message, ToolResult, UserMessage, new_id
from ._tool import Tool


class Conversations:
    def __init__(self, journal: Journal, tools: Mapping[str, Tool]) -> None:
        self._journal = journal
        self._writers = {name: tool for name, tool in tools.items() if tool.writes}
        # By the id of the state. Holding the state itself keeps that id from being reused.
        self._unsettled: dict[int, tuple[Any, str]] = {}

    def name(self, given: str | None, history: Sequence[Message], state: Any) -> str:
        """The name given, else the history's, else that of this state's unsettled writes."""
        known = (m.conversation for m in reversed(history) if isinstance(m, UserMessage))
        if found := given or next(filter(None, known), None):
            return str(found)
        if self._writers and self._journal.path is not None:
            raise UsageError(
                "With a journal on disk, pass conversation=, a name that will be the same after "
                "a restart, such as the id of the order or the user."
            )
        _, earlier = self._unsettled.get(id(state), (None, ""))
        return earlier if earlier and self._journal._unsettled(earlier) else new_id()

    def run_ended(self, conversation: str, state: Any) -> None:
        """A cancelled first run leaves no history, so its state must lead to its writes."""
        if self._journal.path is None and self._journal._unsettled(conversation):
            self._unsettled[id(state)] = (state, conversation)
        elif self._unsettled.get(id(state), (None, ""))[1] == conversation:
            self._unsettled.pop(id(state), None)

    def reconcile(self, conversation: str, history: Sequence[Message]) -> None:
        """Let the journal learn what the history knows."""
        results = {m.write_id: m for m in history if isinstance(m, ToolResult) and m.write_id}
        if not results:
            return
        # The model has seen these results, so the same call again is a new order.
        for write in self._journal._unsettled(conversation):
            if write.id in results and results[write.id].status == "ok":
                self._journal._report(write.id)
        # A saved history outlives a journal in memory.
        for write_id, result in results.items():
            tool = self._writers.get(result.call.tool)
            if tool and result.status == "unknown" and not self._journal._get(write_id):
                with suppress(InvalidOutput):  # the tool has changed, so this call cannot recur
                    arguments = fingerprint(tool._arguments.parse(result.call.arguments))
                    self._journal._begin(Write(write_id, conversation, tool.name, arguments))
