"""Finds a parcel a place in Neo, asks the user, and writes it there."""

import threading
from itertools import count
from urllib.parse import quote

from tagtalk.agent import Context, Output, Tool
from tagtalk.analyst.errands.confirming import propose
from tagtalk.analyst.errands.errand import done
from tagtalk.analyst.errands.publishing.packing import Packer
from tagtalk.analyst.errands.publishing.parcel import Parcel
from tagtalk.analyst.errands.tql.placing import servers
from tagtalk.analyst.tools import reading_data
from tagtalk.analyst.turn import Turn
from tagtalk.domain.request import Request
from tagtalk.domain.result import CannotAnswer, Link, Message, Result
from tagtalk.sources.machbase.source import MachbaseSource

NAME = "publish"
# Two chats must not both find a name free. Neo has no way to write only if a file is absent.
_WRITING = threading.Lock()


def sent(ctx: Context[Turn], parcel: Parcel) -> Output:
    turn = ctx.state
    with reading_data(turn), _WRITING:
        neo, page = _server(turn, parcel), b""
        if parcel.artifact and not (page := turn.desk.artifacts.page(parcel.artifact) or b""):
            raise CannotAnswer("declined", Message("publish.make_it_first.report"))
        stem = _free_stem(turn, parcel, neo)
        neo.files.write_all(parcel.files(stem, page), ctx.cancelled)
    link = Link(Message("publish.open"), neo.url + quote(parcel.viewer(stem)))
    line = Message("publish.done", what=_noun(parcel), path=parcel.path(stem), link=link)
    return done(turn, NAME, Result([line]))


def offered(
    ctx: Context[Turn],
    then: Tool,
    what: str,
    request: Request | None = None,
    dashboard: str | None = None,
) -> Output:
    """Asks the user, whose yes runs `then`."""
    turn = ctx.state
    packer = Packer(turn, ctx.cancelled)
    with reading_data(turn):
        if what == "chart":
            parcel = packer.chart(request)
        else:
            parcel = packer.report() if what == "report" else packer.dashboard(dashboard)
        neo = _server(turn, parcel)
        if not neo.files.can_be_written():
            raise CannotAnswer("declined", Message("publish.needs_login"))
        stem = _free_stem(turn, parcel, neo)
    path = parcel.path(stem)
    lines = [
        Message("publish.ask", what=_noun(parcel), title=parcel.title, server=neo.url, path=path)
    ]
    if stem != (first := parcel.stem(turn.desk.owner)):
        lines.append(Message("publish.taken", path=parcel.path(first)))
    lines += [*packer.notes, Message("publish.who_sees")]
    turn.memory.notes[NAME] = what
    return propose(turn, NAME, Result(lines), then, {"parcel": parcel.model_dump(mode="json")})


def _free_stem(turn: Turn, parcel: Parcel, neo: MachbaseSource) -> str:
    stems = (parcel.stem(turn.desk.owner, number) for number in count(1))
    taken = neo.files.paths_in(parcel.stem(turn.desk.owner).rpartition("/")[0])
    return next(stem for stem in stems if taken.isdisjoint(parcel.places(stem)))


def _server(turn: Turn, parcel: Parcel) -> MachbaseSource:
    for neo in servers(turn.desk):
        if str(neo.connection) == parcel.server:
            return neo
    raise CannotAnswer("declined", Message("publish.not_connected"))


def _noun(parcel: Parcel) -> Message:
    return Message(f"publish.what.{parcel.what}")
