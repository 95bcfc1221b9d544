"""The process that serves one GGUF model (see `server`), from the side of its parent."""

import json
import secrets
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from tagtalk.domain.errors import TagtalkError

LONGEST_CALL_SECONDS = 300  # a slow processor reading a long question


class ModelFailed(TagtalkError):
    """The model could not be loaded, or stopped."""


class ModelProcess:
    """`way_out` ends each error: how to do without this model."""

    def __init__(self, weights: Path, way_out: str) -> None:
        self.weights, self._way_out = weights, way_out
        self._key = secrets.token_urlsafe()
        self._process: subprocess.Popen[str] | None = None
        self.address = ""

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self, **wanted: object) -> None:
        self.close()
        settings = {"weights": str(self.weights), "key": self._key, **wanted}
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-m", "tagtalk.embedded.server"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,  # Ctrl-C stops a question, and the model stays loaded
            )
            assert process.stdin and process.stdout
            print(json.dumps(settings), file=process.stdin, flush=True)
            self.address = next((x.strip() for x in process.stdout if x.startswith("http://")), "")
            if not self.address:
                status = process.wait()
                log.seek(0)
                cause = log.readline().strip() or f"exit status {status}"
                raise ModelFailed(
                    f"Cannot load the model {self.weights} ({cause}). Check that the file is "
                    f"whole and that there is enough free memory, or {self._way_out}."
                )

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def post(self, path: str, **body: object) -> Any:
        import httpx2

        try:
            response = httpx2.post(
                self.address + path,
                json=body,
                headers={"Authorization": f"Bearer {self._key}"},
                timeout=LONGEST_CALL_SECONDS,
                trust_env=False,  # never through a proxy
                verify=False,  # there is no TLS here, and loading certificates takes time
            )
        except httpx2.HTTPError as error:
            cause = str(error) or "time-out"
        else:
            if response.is_success:
                return response.json()
            cause = response.text[:200]
        raise ModelFailed(
            f"The model {self.weights.name} failed ({cause}). Check that there is enough free "
            f"memory and disk space, or {self._way_out}."
        )
