"""`tagtalk serve` in a process of its own, on loopback, for what measures or breaks it."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2

PASSWORD = "four plain words here"


@dataclass(frozen=True)
class Served:
    process: subprocess.Popen[str]
    url: str

    def client(self, token: str = "") -> httpx2.Client:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx2.Client(
            base_url=f"{self.url}/api/v1",
            headers=headers,
            trust_env=False,
            timeout=300,
            verify=False,  # there is no TLS, and loading the certificates takes a while
        )


@contextmanager
def served(
    home: Path, *flags: str, prefix: Sequence[str] = (), **environment: str
) -> Iterator[Served]:
    """It ends by kill -9. Its temporary files are beside `home`, so none is left elsewhere."""
    command = [sys.executable, "-m", "tagtalk", "serve", "--port=0", "--no-browser", "--tz=UTC"]
    environment |= {"TAGTALK_HOME": str(home), "TMPDIR": str(home.parent)}
    with subprocess.Popen(
        [*prefix, *command, *flags], env=os.environ | environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stdout
            [url] = re.findall(r"http://\S+", process.stdout.readline())
            yield Served(process, url)
        finally:
            process.kill()


def add_users(home: Path, names: Sequence[str]) -> list[str]:
    """An API token for each."""
    from tagtalk.chat import Workspace
    from tagtalk.chat.access import Access

    home.mkdir(exist_ok=True)
    with Workspace(tz="UTC", home=home) as workspace:
        access = Access(workspace)
        users = [access.accounts.add(name, PASSWORD) for name in names]
        return [access.credentials.add_token(user.name, "")[1] for user in users]
