"""ClickHouse's HTTP interface in front of the real engine, which chdb embeds without one.

The engine runs every query and enforces every setting. Only the logins and the wire are imitated.
"""

import base64
import re
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

PASSWORD = "hunter2 p@ss/w%rd"
PROFILES = {"admin": {}, "viewer": {"readonly": "1"}}
_OF_THE_WIRE = ("wait_end_of_query", "client_protocol_version", "query", "query_id", "database")


class Front(ThreadingHTTPServer):
    def __init__(self, open_session):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.open_session = open_session
        self.is_down = False
        self.to_cut = 0  # replies that will be cut off half way
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def run(self, query, options, profile):
        settings = {name: value for name, value in options.items() if name not in _OF_THE_WIRE}
        # chdb cannot be given a query's id, so it travels as the query's comment.
        own = {"log_comment": options.get("query_id", "")}
        own["session_timezone"] = "Pacific/Chatham"  # so that nothing can lean on the server's
        query = query.replace(
            "KILL QUERY WHERE query_id", "KILL QUERY WHERE Settings['log_comment']"
        )
        form = re.search(r"FORMAT (\w+)\s*$", query)
        with closing(self.open_session()) as session:
            if "database" in options:
                session.query(f"USE `{options['database']}`")
            for group in filter(None, (own | profile, settings)):
                session.query("SET " + ", ".join(f"{k} = '{v}'" for k, v in group.items()))
            return session.query(query, form[1] if form else "TabSeparated").bytes()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        options = dict(parse_qsl(urlsplit(self.path).query))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        if self.server.is_down:
            self.close_connection = True
            return
        login = base64.b64decode(self.headers["Authorization"].split()[1]).decode()
        user, _, password = login.partition(":")
        if user not in PROFILES or password != PASSWORD:
            words = (
                f"Code: 516. DB::Exception: {user}: Authentication failed: password is incorrect"
            )
            self._reply(403, words.encode(), "516")
            return
        try:
            reply = self.server.run(options.get("query", "") + body, options, PROFILES[user])
        except Exception as error:
            self._reply(500, str(error).encode(), re.search(r"Code: (\d+)|$", str(error))[1] or "1")
        else:
            self._reply(200, reply)

    do_GET = do_POST

    def _reply(self, status, body, code=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if code:
            self.send_header("X-ClickHouse-Exception-Code", code)
        if self.server.to_cut:
            self.server.to_cut -= 1
            body, self.close_connection = body[: len(body) // 2], True
        with suppress(OSError):
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
