"""kill -9 at random moments: python -m benchmarks.crashes [--kills N] [--seed N]

Clients ask, import and make tokens without a pause, and note what the server acknowledges. After
each kill the server is started again, and all of that must open. It exits with 1 if any does not.
"""

import argparse
import random
import sqlite3
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import datetime, timedelta
from hashlib import sha256
from pathlib import Path

import httpx2

from benchmarks.served import PASSWORD, Served, add_users, served

ROWS_AN_IMPORT = 500
_RATES = ("requests-per-user-minute", "questions-per-user-minute", "questions-per-minute")


class Ledger:
    """Changes a server, and remembers what it was promised."""

    def __init__(self, home: Path) -> None:
        [self.token] = add_users(home, ["kim"])
        self.session = ""
        self.batches = 0
        self.answers: dict[str, str] = {}  # by conversation
        self.files: dict[str, bytes | None] = {}  # a hash, if there was time to fetch it
        self.tokens: dict[str, bool] = {}  # whether each must work

    def log_in(self, http: httpx2.Client) -> None:
        login = http.post("/session", json={"name": "kim", "password": PASSWORD})
        self.session = login.raise_for_status().headers["set-cookie"].split(";")[0]

    def add_rows(self, http: httpx2.Client) -> None:
        first = self.batches * ROWS_AN_IMPORT
        rows = [
            f"{datetime(2024, 1, 1) + timedelta(minutes=row)},{row}"
            for row in range(first, first + ROWS_AN_IMPORT)
        ]
        content = "\n".join(["time,Level", *rows])
        http.post("/imports?name=tank.csv", content=content).raise_for_status()
        self.batches += 1

    def ask(self, http: httpx2.Client, question: str = "plot Level") -> None:
        answer = http.post("/ask", json={"question": question}).raise_for_status().json()
        self.answers[answer["conversation"]] = answer["text"]
        for artifact in answer["artifacts"]:
            self.files[artifact["id"]] = None
            page = http.get(f"/artifacts/{artifact['id']}").raise_for_status().content
            self.files[artifact["id"]] = sha256(page).digest()

    def make_tokens(self, http: httpx2.Client) -> None:
        """A few are kept, and the rest are revoked."""
        login = {"Authorization": "", "Cookie": self.session}
        made = http.post("/account/tokens", json={}, headers=login).raise_for_status().json()
        is_kept = len(self.tokens) % 20 == 0 and sum(self.tokens.values()) < 5
        if not is_kept:
            http.delete(f"/account/tokens/{made['id']}", headers=login).raise_for_status()
        self.tokens[made["secret"]] = is_kept
        time.sleep(0.2)

    def losses(self, http: httpx2.Client) -> list[str]:
        lost = []
        for conversation, text in self.answers.items():
            events = http.get(f"/conversations/{conversation}").json().get("events", [])
            if [event["answer"]["text"] for event in events if "answer" in event] != [text]:
                lost.append(f"the answer in {conversation}")
        for artifact, digest in self.files.items():
            page = http.get(f"/artifacts/{artifact}").content
            if b"</html>" not in page[-20:] or digest not in (None, sha256(page).digest()):
                lost.append(f"the file {artifact}")
        for secret, works in self.tokens.items():
            response = http.get("/workspace", headers={"Authorization": f"Bearer {secret}"})
            if response.status_code != (200 if works else 401):
                lost.append("a token" if works else "a revocation")
        # An import that was cut short is there whole, or not at all.
        [rows] = [table["rows"] for table in http.get("/tables").json()["tables"]]
        if rows not in (self.batches * ROWS_AN_IMPORT, (self.batches + 1) * ROWS_AN_IMPORT):
            lost.append(f"rows: {rows} are left of {self.batches} imports")
        return lost

    def wrong_sum(self, http: httpx2.Client) -> list[str]:
        """Reads every row, where `losses` trusts the list of tables."""
        facts = http.post("/ask", json={"question": "sum of Level"}).json()["facts"]
        [fact] = [fact for fact in facts if fact["statistic"] == "sum"]
        is_right = fact["rows"] >= self.batches * ROWS_AN_IMPORT
        return [] if is_right and fact["value"] == sum(range(fact["rows"])) else [f"values: {fact}"]


def _work_until_killed(server: Served, ledger: Ledger, moments: random.Random) -> None:
    """The moment is counted in work done, so a slow machine tries as much as a quick one."""
    done = threading.Semaphore(0)

    def repeat(work: Callable[[httpx2.Client], None]) -> None:
        with server.client(ledger.token) as http, suppress(httpx2.TransportError):
            while True:
                work(http)
                done.release()

    with ThreadPoolExecutor(4) as threads:
        clients = threads.map(repeat, [ledger.add_rows, ledger.ask, ledger.ask, ledger.make_tokens])
        for _ in range(moments.randint(1, 20)):
            done.acquire(timeout=10)
        time.sleep(moments.uniform(0, 0.05))
        server.process.kill()
        list(clients)


def losses_after_kills(home: Path, kills: int, seed: int) -> tuple[list[str], Ledger]:
    ledger, moments, lost = Ledger(home), random.Random(seed), []
    unlimited = [f"--limit={name}=1000000" for name in _RATES]
    for life in range(kills + 1):
        with (
            served(home, "--model=none", *unlimited) as server,
            server.client(ledger.token) as http,
        ):
            if life:
                lost += ledger.losses(http) + ledger.wrong_sum(http)
            else:
                ledger.log_in(http)
            if life < kills:
                for work in (ledger.add_rows, ledger.ask):  # so that it is not killed while loading
                    work(http)
                _work_until_killed(server, ledger, moments)
    with closing(sqlite3.connect(home / "tagtalk.sqlite")) as database:
        lost += [fault for (fault,) in database.execute("PRAGMA integrity_check") if fault != "ok"]
    return lost, ledger


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        lost, ledger = losses_after_kills(Path(folder, "home"), given.kills, given.seed)
    print(
        f"{given.kills} kills. Acknowledged: {len(ledger.answers)} answers, {len(ledger.files)} "
        f"files, {ledger.batches} imports, {len(ledger.tokens)} tokens. Lost: {len(lost)}"
    )
    print(*lost, sep="\n")
    return int(bool(lost))


if __name__ == "__main__":
    sys.exit(main())
