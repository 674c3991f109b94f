"""A guard's connection. Each statement is a transaction of its own, and so has a new snapshot.

Of a pool we take only the settings. Borrowing from it could hang in its check of a connection,
which nobody can then close, and it hides why a login failed.
"""

import asyncio
import inspect
import math
import os
import re
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, Protocol

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.pq import PGconn, Ping
from psycopg.rows import tuple_row
from psycopg.sql import SQL, Composed

Query = SQL | Composed
Row = tuple[Any, ...] | None

# libpq gives no SQLSTATE for a failed login. These come from a server that is up, yet they pass.
_PASSING_REFUSAL = re.compile(
    "too many|connection slots|no more connections|not currently accepting|timeout|read-only"
    "|hot standby|cannot connect to server|login has been failing"
)
# A role or a database may have such words in its name.
_NAMES = re.compile(r'"[^"]*"|no such \w+: .*')
_ADDRESS = {"host", "hostaddr", "port", "service"}


class RefusedLogin(psycopg.OperationalError):
    """The server is up, and will not have us."""


class Pool(Protocol):
    """One of psycopg_pool's. The first two may be functions. The last has no public name."""

    conninfo: Any
    kwargs: Any
    connection_class: Any
    _configure: Any


class _Plain(NamedTuple):
    conninfo: str
    kwargs: None = None
    connection_class: Any = psycopg.Connection


def _is_refusal(error: psycopg.OperationalError, options: dict[str, Any]) -> bool:
    if _PASSING_REFUSAL.search(_NAMES.sub("", str(error))):
        return False
    # TLS itself may be what failed, so the ping needs none, and sends no credentials.
    address = {key: options[key] for key in options.keys() & _ADDRESS}
    ping = make_conninfo(
        user="pgbloomfilter_ping", password="none", sslmode="prefer", connect_timeout=2, **address
    )
    return PGconn.ping(ping.encode()) == Ping.OK


class Link:
    """One thread calls fetch() and close(), and any other may call sever().

    Statements are never prepared, since a pooler may send the next one to another backend.
    """

    _connection_class: type = psycopg.Connection

    def __init__(self, database: str | Pool, timeout: float) -> None:
        self._source: _Plain | Pool
        if isinstance(database, str):
            self._source, self._configure = _Plain(database), None
        elif issubclass(getattr(database, "connection_class", object), self._connection_class):
            self._source, self._configure = database, database._configure
        else:
            raise TypeError(f"pass a connection string or a pool, not {type(database).__name__}")
        self._timeout = timeout
        self._connection: Any = None
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None

    def fetch(self, query: Query, values: Sequence[object]) -> Row:
        if self._connection is None or self._connection.closed:
            self._open()
        with self._severable():
            return self._execute(query, values)

    def close(self) -> None:
        if self._connection:
            self._connection.pgconn.finish()

    def sever(self) -> None:
        """Makes a fetch fail at once. A cancel request would need the server to answer."""
        with self._lock, suppress(OSError):
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)

    def _finish(self, result: Any) -> Any:
        """Returns the result of a call that an asynchronous pool would await."""
        return result

    def _execute(self, query: Query, values: Sequence[object]) -> Row:
        cursor = psycopg.Cursor(self._connection, row_factory=tuple_row)
        return cursor.execute(query, values, prepare=False, binary=True).fetchone()

    def _set_autocommit(self) -> None:
        self._connection.autocommit = True

    def _resolve(self, setting: Any) -> Any:
        return self._finish(setting()) if callable(setting) else setting

    def _open(self) -> None:
        self._connection = self._log_in({
            "connect_timeout": math.ceil(self._timeout),
            "fallback_application_name": "pgbloomfilter",
            **conninfo_to_dict(self._resolve(self._source.conninfo) or ""),
            **(self._resolve(self._source.kwargs) or {}),
        })
        try:
            if self._configure:
                with self._severable():
                    self._finish(self._configure(self._connection))
            # psycopg refuses this in a transaction, so no old snapshot can be met.
            self._set_autocommit()
        except BaseException:
            self.close()
            raise

    def _log_in(self, options: dict[str, Any], is_second_try: bool = False) -> Any:
        try:
            return self._finish(self._source.connection_class.connect(**options))
        except psycopg.OperationalError as error:
            if self._connection or not _is_refusal(error, options):
                raise
            if is_second_try:
                raise RefusedLogin(str(error)) from None
        # The server may have come up just before the ping.
        return self._log_in(options, is_second_try=True)

    @contextmanager
    def _severable(self) -> Iterator[None]:
        with socket.socket(fileno=socket.dup(self._connection.fileno())) as self._socket:
            try:
                yield
            finally:
                with self._lock:
                    self._socket = None


class AsyncPoolLink(Link):
    """The pool's functions may use what belongs to its loop, so all runs there."""

    _connection_class = psycopg.AsyncConnection

    def __init__(
        self, pool: Pool, timeout: float, loop: asyncio.AbstractEventLoop, pid: int
    ) -> None:
        super().__init__(pool, timeout)
        self._loop = loop
        self._pid = pid

    def _finish(self, result: Any) -> Any:
        if not inspect.iscoroutine(result):
            return result
        if os.getpid() != self._pid:
            result.close()
            raise RuntimeError("an event loop can't be used after a fork; pass a connection string")
        return asyncio.run_coroutine_threadsafe(result, self._loop).result()

    def _execute(self, query: Query, values: Sequence[object]) -> Row:
        cursor = psycopg.AsyncCursor(self._connection, row_factory=tuple_row)

        async def execute() -> Row:
            await cursor.execute(query, values, prepare=False, binary=True)
            return await cursor.fetchone()

        row: Row = self._finish(execute())
        return row

    def _set_autocommit(self) -> None:
        self._finish(self._connection.set_autocommit(True))
