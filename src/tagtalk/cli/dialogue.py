"""The loop of `tagtalk chat`: read a line, answer it."""

import asyncio
import locale
import sys
from collections.abc import Callable, Iterator
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.history import FileHistory
from rich.text import Text

from tagtalk.chat import Answer, Workspace
from tagtalk.cli.answers import show_answer, show_numbered, show_queries, show_tables
from tagtalk.cli.terminal import aside, complain, out, printable, say
from tagtalk.domain.errors import TagtalkError

_HELP = """\
Ask in English or Korean, or type the number of a listed question.
Tab completes a tag's name, Up recalls a question, and Ctrl-C stops an answer.
/tables  /query (behind the last answer)  /new (forget the questions so far)  /help  /quit"""


class Dialogue:
    def __init__(self, workspace: Workspace, model: str | None) -> None:
        self._workspace = workspace
        self._chat = workspace.chat(model)
        self._offered: list[str] = []  # the questions that a number stands for
        self._last_answer: dict[str, Any] = {"steps": []}
        self._commands: dict[str, Callable[[], None]] = {
            "/tables": lambda: show_tables(workspace.catalog, workspace.zone_of()),
            "/query": self._show_queries,
            "/new": self._start_again,
            "/help": lambda: say(out, _HELP, "dim"),
        }

    def run(self) -> None:
        if sys.stdin.isatty():
            self._greet()
        for line in map(str.strip, self._typed_lines() if sys.stdin.isatty() else sys.stdin):
            if line in ("/quit", "/exit", "quit", "exit"):
                return
            if line:
                self._respond(line)
                out.line()

    def _greet(self) -> None:
        say(out, _HELP + "\n", "dim")
        in_korean = (locale.getlocale()[0] or "").lower().startswith("ko")
        self._offered = self._workspace.starters("ko" if in_korean else "en")
        show_numbered(self._offered)
        out.line()

    def _typed_lines(self) -> Iterator[str]:
        session: PromptSession[str] = PromptSession(
            [("bold ansicyan", "> ")],
            history=FileHistory(self._workspace.home / "chat-history"),
            completer=WordCompleter(self._names, ignore_case=True, match_middle=True, WORD=True),
            complete_while_typing=False,
            reserve_space_for_menu=4,
        )
        while True:
            try:
                yield session.prompt()
            except KeyboardInterrupt:
                say(out, "To leave, type /quit or press Ctrl-D.", "dim")
            except EOFError:
                return

    def _names(self) -> list[str]:
        tables = self._workspace.catalog.tables
        names = [name for table in tables for name in (table.name, *table.tags_by_name)]
        return [*dict.fromkeys(map(printable, names)), *self._commands, "/quit"]

    def _respond(self, line: str) -> None:
        numbered = {str(position): text for position, text in enumerate(self._offered, 1)}
        try:
            if line in self._commands:
                self._commands[line]()
            elif line.startswith("/") and line[1:].isalpha():
                say(out, f"There is no command {line}. /help lists them.", "dim")
            elif line in numbered and line not in self._offered:
                say(out, numbered[line], "bold")
                asyncio.run(self._answer(numbered[line]))
            else:
                asyncio.run(self._answer(line))
        except KeyboardInterrupt:
            say(out, "Stopped.", "dim")
        except TagtalkError as error:
            complain(error)

    async def _answer(self, question: str) -> None:
        with aside.status("") as spinner:
            async for item in self._chat.stream(question):
                if isinstance(item, Answer):
                    self._last_answer = item.to_dict()
                else:
                    spinner.update(Text(printable(item.title), "dim"))
        show_answer(self._last_answer)
        self._offered = self._last_answer["choices"]
        if not self._offered:
            self._offered = self._last_answer["suggestions"]
            show_numbered(self._offered)

    def _show_queries(self) -> None:
        if not any(step["queries"] for step in self._last_answer["steps"]):
            say(out, "No query has been run for the last answer.", "dim")
        show_queries(self._last_answer)

    def _start_again(self) -> None:
        self._chat = self._workspace.chat(self._chat.model)
        self._offered = []
        say(out, "This is a new chat.", "dim")
