"""Makes a parcel of a chart, a dashboard or a report. Every script in it has run and given rows."""

import threading
from dataclasses import dataclass, field, replace

from tagtalk.analyst.errands.publishing.parcel import Parcel
from tagtalk.analyst.errands.tql.compiling import Compiled, Wishes, compiled
from tagtalk.analyst.errands.tql.placing import server_of, servers
from tagtalk.analyst.errands.tql.trying import first_rows
from tagtalk.analyst.turn import Turn
from tagtalk.domain.dashboard import Panel
from tagtalk.domain.request import Request
from tagtalk.domain.result import CannotAnswer, Message
from tagtalk.recipes.dashboard import Board
from tagtalk.render import dsh
from tagtalk.render.tql import check
from tagtalk.sources.machbase.client import Refused
from tagtalk.sources.machbase.source import MachbaseSource
from tagtalk.store.dashboards import DashboardStore


@dataclass
class Packer:
    """Its methods raise CannotAnswer."""

    turn: Turn
    stop: threading.Event
    notes: list[Message] = field(default_factory=list)  # to be said before the user agrees
    _neo: MachbaseSource | None = None

    def chart(self, request: Request | None) -> Parcel:
        memory = self.turn.memory
        pasted = memory.notes.get("tql") if memory.subject == "tql" and not request else None
        if isinstance(pasted, str):
            neo = self._only_server()
            self._try(pasted, neo)
            return Parcel(what="chart", server=str(neo.connection), title="script", script=pasted)
        if not (request := request or memory.request):
            raise CannotAnswer("clarify", Message("publish.nothing"))
        made = self._script(request, Wishes(is_in_neo=True, as_chart=True))
        self.notes += made.notes
        title = self.turn.voice.plain(made.title)
        return Parcel(what="chart", server=self._server, title=title, script=made.script)

    def dashboard(self, name: str | None) -> Parcel:
        turn, desk = self.turn, self.turn.desk
        saved = DashboardStore(desk.store, desk.owner).get(name or turn.memory.dashboard or "")
        if saved is None:
            raise CannotAnswer("clarify", Message("publish.make_it_first.dashboard"))
        board, panels, left_out = Board(saved, turn.catalog, turn.zone), [], []
        for panel in saved.panels:
            try:
                panels.append(self._panel(board, panel))
            except CannotAnswer as reason:
                why = reason.result.lines[0]
                left_out.append(Message("publish.left_out", title=board.title(panel), reason=why))
        if not panels:
            raise CannotAnswer("declined", Message("publish.no_panel"), *left_out[:3])
        count = Message("publish.panels", count=len(panels))
        self.notes += [count, *left_out]
        window, length = board.window, board.timeframe.length
        is_moving = board.timeframe.kind == "last" and not window.is_slid and length
        if not is_moving:
            self.notes.append(Message("publish.fixed_period", span=board.dates))
        seconds = (window.span.end - window.span.start) // 10**9 if is_moving else None
        made = dsh.Board(saved.title, tuple(panels), window.span, seconds, saved.refresh)
        return Parcel(what="dashboard", server=self._server, title=saved.title, board=made)

    def report(self) -> Parcel:
        name = self.turn.memory.notes.get("report")
        found = self.turn.desk.artifacts.find(name) if isinstance(name, str) else None
        if found is None:
            raise CannotAnswer("clarify", Message("publish.make_it_first.report"))
        server = str(self._only_server().connection)
        return Parcel(what="report", server=server, title=found.title, artifact=found.id)

    @property
    def _server(self) -> str:
        assert self._neo
        return str(self._neo.connection)

    def _panel(self, board: Board, panel: Panel) -> dsh.Panel:
        title, request = self.turn.voice.plain(board.title(panel)), board.request(panel)
        is_tile = panel.kind == "tile"
        if is_tile:
            request = request.model_copy(update={"stats": request.stats[:1], "view": None})
        wishes = Wishes(
            is_in_neo=True, as_chart=True, is_live=not panel.has_own_dates, is_panel=True
        )
        made = self._script(request, wishes)
        return dsh.Panel(title, made.script, is_tile, panel.wide, made.follows_the_period)

    def _script(self, request: Request, wishes: Wishes) -> Compiled:
        job = self.turn.job(request)
        neo = server_of(next(iter(job.tags)), self.turn.desk)
        if neo is None or self._neo not in (None, neo):
            raise CannotAnswer(
                "declined", Message("publish.not_in_neo", table=next(iter(job.tags)).name)
            )
        made = compiled(job, self.turn.language, wishes)
        try:
            self._try(made.script, neo)
        except CannotAnswer:
            if not made.follows_the_period:
                raise
            return self._script(request, replace(wishes, is_live=False))
        self._neo = neo
        return made

    def _try(self, script: str, neo: MachbaseSource) -> None:
        checked = check(script)
        if not checked.may_run:
            raise CannotAnswer("declined", *checked.problems, *checked.effects)
        try:
            found = first_rows(checked, neo, 1, self.stop)
        except Refused as error:
            raise CannotAnswer("declined", Message("tql.refused", reason=error.reason)) from None
        if not any(cell is not None for row in found.rows for cell in row):
            raise CannotAnswer("no_data", Message("tql.no_rows"))

    def _only_server(self) -> MachbaseSource:
        every = servers(self.turn.desk)
        if len(every) != 1:
            raise CannotAnswer("declined", Message("publish.which_server"))
        return every[0]
