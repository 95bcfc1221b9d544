"""A server that is there, but does not answer as a database, is described in plain words."""

import re
import socketserver
import threading

import pytest

from tagtalk.domain.errors import ConnectionLost
from tagtalk.sources import failures
from tests.sources.test_servers import connect


@pytest.mark.parametrize(
    ("reply", "options", "cause"),
    [
        (b"", "", "its reply broke off"),
        (b"SSH-2.0\r\n", "", "its reply broke off"),
        (b"HTTP/1.1 503 Busy\r\nContent-Length: 6\r\n\r\n<html>", "", "HTTP status 503"),
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "?secure=true", "it does not answer in TLS"),
    ],
)
def test_clickhouse_is_not_quoted_in_its_drivers_words(reply, options, cause, monkeypatch):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(65536)
            self.request.sendall(reply)
            self.request.shutdown(1)
            while self.request.recv(65536):
                pass

    monkeypatch.setattr(failures, "PAUSES", ())
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with pytest.raises(ConnectionLost, match=re.escape(f"cannot be reached ({cause}).")):
            connect(f"clickhouse://127.0.0.1:{server.server_address[1]}/plant{options}")
        server.shutdown()
