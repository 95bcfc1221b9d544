"""The server under load, on loopback: python -m benchmarks.load

Fifty chats at once, each with figures that no other chat has, are led by a scripted model over
HTTP. Then /health is timed while forecasts and imports run. It exits with 1 if a target is missed.
"""

import argparse
import asyncio
import json
import multiprocessing
import random
import re
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from websockets.asyncio.client import connect

from benchmarks.served import Served, add_users, served

MOST_HEALTH_MS = 100
CHATS_PER_USER = 5
_ASKED = re.compile(r"PT-(\d+) on (2024-03-\d\d)")


def question(chat: int, day: int) -> str:
    return f"average PT-{chat:03} on 2024-03-{day:02}"


def expected(chat: int, day: int) -> int:
    return 100 * chat + day


def readings(chats: int, days: int) -> str:
    rows = (
        f"PT-{chat:03},2024-03-{day:02} {hour:02}:00,{expected(chat, day) + hour - 11.5}"
        for chat in range(chats)
        for day in range(1, days + 1)
        for hour in range(24)
    )
    return "\n".join(["name,time,value", *rows])


class _Model(BaseHTTPRequestHandler):
    """Calls the tool for the last question, then cites the result."""

    server: "_ModelServer"

    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        asked = [_ASKED.search(one["content"]) for one in messages if one["role"] == "user"]
        found = [one.groups() for one in asked if one]
        if len({tag for tag, _ in found}) > 1:
            self.server.faults.append(f"The model was sent several chats' questions: {found}")
        tag, day = found[-1]
        if messages[-1]["role"] == "tool":
            figure = re.findall(r"\{f\d+", messages[-1]["content"])[0]
            reply: dict[str, Any] = {"content": f"The average of PT-{tag} was {figure}}}."}
        else:
            period = {"start": day, "end": str(np.datetime64(day) + 1)}
            arguments = {"tags": [f"PT-{tag}"], "stats": ["mean"], "periods": [period]}
            call = {"name": "analyse", "arguments": json.dumps(arguments)}
            reply = {"tool_calls": [{"id": f"{tag}{day}", "type": "function", "function": call}]}
        time.sleep(random.Random(f"{tag}{day}").uniform(0, 0.2))  # so that chats overtake
        body = json.dumps({"choices": [{"message": reply, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


class _ModelServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Model)
        self.faults: list[str] = []


@contextmanager
def scripted_model() -> Iterator[_ModelServer]:
    with _ModelServer() as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        yield model
        model.shutdown()


def _story(events: list[dict[str, Any]]) -> list[tuple[object, ...]]:
    """What must be right in each event."""
    return [
        (event["type"], event.get("turn"), *_gist(event))
        for event in events
        if event["type"] != "ready"
    ]


def _gist(event: dict[str, Any]) -> tuple[object, ...]:
    match event:
        case {"step": {"title": title, "status": status}}:
            return re.findall(r"PT-\d+", title), status
        case {"answer": {"facts": [fact], "text": text}}:
            return fact["tag"], fact["value"], text.startswith(f"The average of {fact['tag']} was")
    return (event.get("question") or event.get("message") or event.get("answer"),)


def _right_story(chat: int, days: int) -> list[tuple[object, ...]]:
    tag = f"PT-{chat:03}"
    return [
        (kind, f"{chat}-{day}", *gist)
        for day in range(1, days + 1)
        for kind, *gist in [
            ("accepted", question(chat, day)),
            ("step", [tag], "running"),
            ("step", [tag], "ok"),
            ("answer", tag, expected(chat, day), True),
        ]
    ]


def chat_at_once(server: Served, tokens: list[str], chats: int, days: int) -> list[str]:
    """The faults. Each event, on the socket and in the store, is compared with what is due."""
    everyone_is_in = asyncio.Barrier(chats)

    async def converse(chat: int) -> list[dict[str, Any]]:
        address = f"{server.url.replace('http', 'ws')}/api/v1/chat?protocol=2"
        login = {"Authorization": f"Bearer {tokens[chat % len(tokens)]}"}
        async with connect(address, additional_headers=login, proxy=None, open_timeout=60) as line:
            heard = [json.loads(await line.recv())]
            await everyone_is_in.wait()
            for day in range(1, days + 1):
                ask = {"type": "ask", "turn": f"{chat}-{day}", "question": question(chat, day)}
                await line.send(json.dumps(ask))
                while True:
                    heard.append(json.loads(await asyncio.wait_for(line.recv(), 300)))
                    if heard[-1]["type"] not in ("accepted", "step"):
                        break
            return heard

    async def converse_all() -> list[list[dict[str, Any]]]:
        return await asyncio.gather(*map(converse, range(chats)))

    faults = []
    for chat, heard in enumerate(asyncio.run(converse_all())):
        right = _right_story(chat, days)
        with server.client(tokens[chat % len(tokens)]) as http:
            stored = http.get(f"/conversations/{heard[0]['conversation']}").json().get("events", [])
        if _story(heard) != right:
            faults.append(f"Chat {chat} heard {_story(heard)}")
        if _story(stored) != [event for event in right if event[0] != "step"]:
            faults.append(f"Chat {chat} stored {_story(stored)}")
    return faults


def _probe(address: str, pipe: Connection) -> None:
    """Twenty a second, each on a new connection, whether or not the last has been answered."""

    def timed() -> float:
        started = time.perf_counter()
        with closing(HTTPConnection(address)) as line:
            line.request("GET", "/health")
            assert json.load(line.getresponse()) == {"ok": True}
        return (time.perf_counter() - started) * 1000

    pipe.send("ready")
    with ThreadPoolExecutor(200) as threads:
        probes = []
        while not pipe.poll(0.05):
            probes.append(threads.submit(timed))
    pipe.send([probe.result() for probe in probes])


def health_during(name: str, server: Served, work: Callable[[], object]) -> float:
    """Prints the times, and gives their 95th percentile. Another process does the timing."""
    ours, theirs = multiprocessing.Pipe()
    address = server.url.removeprefix("http://")
    spawning = multiprocessing.get_context("spawn")
    spawning.Process(target=_probe, args=[address, theirs], daemon=True).start()
    ours.recv()
    started = time.perf_counter()
    work()
    seconds = time.perf_counter() - started
    ours.send("stop")
    times = ours.recv()
    median, high, most = np.percentile(times, [50, 95, 100])
    print(f"| {name} | {seconds:.1f} | {len(times)} | {median:.1f} | {high:.1f} | {most:.0f} |")
    return float(high)


def forecast_and_import(server: Served, token: str, file: Path) -> None:
    """Both go on until each has been done twice. The first forecast loads its libraries."""
    done = {"forecast": 0, "import": 0}

    def repeat(work: str) -> None:
        with server.client(token) as http:
            while min(done.values()) < 2:
                if work == "import":
                    with file.open("rb") as body:
                        response = http.post("/imports?name=big.csv&replace=true", content=body)
                    assert response.is_success, response.text
                else:
                    asking = {"question": "forecast Demand for the next 2 days", "model": "none"}
                    response = http.post("/ask", json=asking)
                    assert response.json()["tables"][0]["kind"] == "forecast", response.text
                done[work] += 1

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(repeat, done))


def _write_files(folder: Path, rows: int) -> tuple[Path, Path]:
    demand, big = folder / "demand.csv", folder / "big.csv"
    start = "timestamp '2024-01-01'"
    duckdb.execute(
        f"COPY (SELECT {start} + to_hours(i) AS time, 50 + 10 * sin(i * pi() / 12) + hash(i) % 7 "
        f"AS Demand FROM range(4000) t(i)) TO '{demand}'; "
        f"COPY (SELECT 'T' || i % 100 AS name, {start} + to_seconds(i // 100) AS time, "
        f"hash(i) % 10000 / 100 AS value FROM range({rows}) t(i)) TO '{big}'"
    )
    return demand, big


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chats", type=int, default=50)
    parser.add_argument("--questions", type=int, default=5, help="in each chat, up to 20")
    parser.add_argument("--rows", type=int, default=3_000_000, help="of the file to import")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, scripted_model() as model:
        home, (demand, big) = Path(name, "home"), _write_files(Path(name), given.rows)
        users = -(-given.chats // CHATS_PER_USER)
        tokens = add_users(home, [f"user{number}" for number in range(users)])
        address = f"http://127.0.0.1:{model.server_port}/v1"
        with served(home, "--model=openai-compatible:scripted", OPENAI_BASE_URL=address) as server:
            with server.client(tokens[0]) as http:
                plant = readings(given.chats, given.questions)
                for table, content in (("plant", plant), ("demand", demand.read_text())):
                    http.post(f"/imports?name={table}.csv", content=content).raise_for_status()

            def chat() -> None:
                model.faults += chat_at_once(server, tokens, given.chats, given.questions)

            print("| /health during | Seconds | Probes | Median, ms | 95th, ms | Worst, ms |")
            print("|---|---|---|---|---|---|")
            health_during("Nothing", server, lambda: time.sleep(2))
            health_during(f"{given.chats} chats of {given.questions} questions", server, chat)
            high = health_during(
                "Forecasts and imports", server, lambda: forecast_and_import(server, tokens[0], big)
            )
    events = given.chats * given.questions * 4
    print(f"\n{events:,} events were due. Faults: {len(model.faults)}", *model.faults, sep="\n")
    return int(bool(model.faults) or high >= MOST_HEALTH_MS)


if __name__ == "__main__":
    sys.exit(main())
