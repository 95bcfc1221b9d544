"""A database that is looked at on a thread of its own, so that nobody waits for it for long."""

import logging
import math
import threading
import time
import traceback

from tagtalk.domain.catalog import Catalog
from tagtalk.domain.connection import Connection
from tagtalk.domain.errors import LoginRefused, SourceError, TagtalkError
from tagtalk.domain.query import Database

_PATIENCE_AFTER_A_FAILURE = 0.3
_SECONDS_BETWEEN_REFUSED_LOGINS = 300  # trying more often could lock the account
_log = logging.getLogger(__name__)


class Attached:
    """Its last catalog outlasts a failure, so a question meets that and not "no such tag"."""

    def __init__(self, connection: Connection, database: Database) -> None:
        self.connection, self.database = connection, database
        self.catalog = Catalog(())
        self.failure: TagtalkError | None = None
        self._changed = threading.Condition()
        self._wanted = self._began = self._seen = self._ended = -math.inf  # monotonic times
        self._is_looking = False

    def ask(self, age: float = 0) -> float:
        """Has it looked at, unless it was within `age` seconds. Gives a ticket to wait on."""
        with self._changed:
            now = time.monotonic()
            if isinstance(self.failure, LoginRefused):
                age = _SECONDS_BETWEEN_REFUSED_LOGINS
            if now - self._ended < age:
                return self._seen
            self._wanted = now
            if not self._is_looking:
                self._is_looking, self._began = True, now
                threading.Thread(target=self._look, name="tagtalk-catalog", daemon=True).start()
            return now

    def wait(self, ticket: float, patience: float | None) -> bool:
        """Whether `catalog` is now fresh. A look that is overdue is not waited for again."""
        with self._changed:
            if self.failure:
                patience = _PATIENCE_AFTER_A_FAILURE
            left = None if patience is None else min(ticket, self._began) + patience
            timeout = None if left is None else max(0, left - time.monotonic())
            is_fresh = self._changed.wait_for(lambda: self._seen >= ticket, timeout)
            return is_fresh and not self.failure

    def retry(self) -> None:
        """Forgets the last failure, so that the next look is made at once and waited for."""
        with self._changed:
            self.failure = None

    def _look(self) -> None:
        while True:
            catalog, failure = self.catalog, None
            try:
                catalog = self.database.catalog()
            except TagtalkError as error:
                failure = error
            except Exception as error:
                # Its words are left out, as a driver's may hold the password.
                kind, where = type(error).__name__, traceback.format_tb(error.__traceback__)
                _log.error("Unexpected %s in %s\n%s", kind, self.connection, "".join(where))
                failure = SourceError(f"The tables of {self.connection} cannot be read ({kind}).")
            with self._changed:
                self.catalog = self.catalog if catalog == self.catalog else catalog
                self.failure, self._seen, self._ended = failure, self._began, time.monotonic()
                if failure:  # which also answers those who asked meanwhile
                    self._seen = self._ended
                self._changed.notify_all()
                if self._wanted <= self._seen:
                    self._is_looking = False
                    return
                self._began = time.monotonic()
