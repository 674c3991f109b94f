"""The core of both guards: when a copy may say "absent", and which sync a miss waits for.

One thread runs the syncs, one at a time, so a caller can always stop waiting.
"""

import logging
import math
import sys
import threading
from concurrent.futures import Future
from dataclasses import dataclass
from time import monotonic

import psycopg

from ._copy import Copy, Index
from ._links import RefusedLogin

# Its result is the new copy, or None after a failure.
Sync = Future[Copy | None]

# The pause after a failure doubles between these, in seconds.
_SHORTEST_PAUSE = 0.01
_LONGEST_PAUSE = 1.0
# An unused thread ends, and closes its connection, after so many seconds.
_IDLE = 60.0

_log = logging.getLogger("pgbloomfilter")


@dataclass(frozen=True)
class Status:
    """A guard's state in this process. README.md describes the fields."""

    ready: bool
    age: float | None
    size: int
    passed: int
    unsure: int
    turned_away: int
    syncs: int
    last_error: Exception | None


@dataclass(frozen=True)
class Limits:
    max_staleness: float
    timeout: float
    sync_timeout: float

    def __post_init__(self) -> None:
        if not self.max_staleness >= 0:
            raise ValueError("max_staleness must be 0 or more seconds")
        if not (0 < self.timeout <= 86400 and 0 < self.sync_timeout <= 86400):
            raise ValueError("timeout and sync_timeout must be above 0 seconds, and up to a day")


class Follower:
    def __init__(self, index: Index, limits: Limits, copy: Copy | None) -> None:
        self.copy = copy
        self._index = index
        self._limits = limits
        # The lock covers all that follows.
        self._lock = threading.RLock()
        self._wanted = threading.Condition(self._lock)
        self._thread: threading.Thread | None = None
        self._next: Sync | None = None
        self._latest: Sync | None = None
        self._latest_began = 0.0
        self._pause = 0.0
        self._paused_until = -math.inf
        self._closed = False
        self._failing = False
        self._last_error: Exception | None = None
        self._passed = self._unsure = self._turned_away = self._syncs = 0

    def ask(self, key: object) -> bool | Sync:
        """Returns the answer, or a sync to wait for and then pass to conclude()."""
        oldest = monotonic() - self._limits.max_staleness
        copy = self.copy
        if copy and copy.as_of > oldest:
            return self._count(key in copy)
        try:
            if copy and key in copy:
                return self._count(True)
        except (TypeError, ValueError):
            pass  # The column's type may have changed. If not, the next probe raises it again.
        return self.request(oldest) or self._pass_unsure(key)

    def conclude(self, key: object, sync: Sync) -> bool:
        copy = self._outcome(sync)
        return self._count(key in copy) if copy else self._pass_unsure(key)

    def conclude_start(self, sync: Sync) -> None:
        """Raises an error that waiting will not mend."""
        if not self._outcome(sync):
            error = self._last_error
            if error and not _may_pass(error):
                raise error

    def request(self, oldest: float) -> Sync | None:
        """Returns a sync that begins after `oldest`, unless it is not worth waiting for one."""
        with self._lock:
            now = monotonic()
            if self._closed or now < self._paused_until:
                return None
            if self._latest and not self._latest.done():
                if now - self._latest_began > self._limits.sync_timeout:
                    self._index.link.sever()
                if now - self._latest_began > self._limits.timeout:
                    self._report_timeout()
                    return None
            if self._latest and self._latest_began > oldest:
                return self._latest
            if not self._thread:
                thread = threading.Thread(target=self._work, name="pgbloomfilter", daemon=True)
                thread.start()
                self._thread = thread
            if not self._next:
                self._next = Future()
                # A task that is cancelled must not cancel the sync that others wait for.
                self._next.set_running_or_notify_cancel()
                self._wanted.notify()
            return self._next

    def status(self) -> Status:
        with self._lock:
            copy = self.copy
            return Status(
                ready=bool(copy) and not self._failing and not self._closed,
                age=monotonic() - copy.as_of if copy else None,
                size=len(bytes(copy.snapshot)) + _size_of(copy.added) if copy else 0,
                passed=self._passed,
                unsure=self._unsure,
                turned_away=self._turned_away,
                syncs=self._syncs,
                last_error=self._last_error,
            )

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._wanted.notify()
            thread = self._thread
        if thread:
            thread.join(self._limits.timeout)
            self._index.link.sever()

    def _count(self, present: bool) -> bool:
        with self._lock:
            if present:
                self._passed += 1
            else:
                self._turned_away += 1
        return present

    def _pass_unsure(self, key: object) -> bool:
        if self.copy:
            self.copy.snapshot._hashes(key)  # A key of the wrong family is still an error.
        with self._lock:
            self._unsure += 1
        return self._count(True)

    def _outcome(self, sync: Sync) -> Copy | None:
        with self._lock:
            if sync.done():
                return sync.result()
            self._report_timeout()
            return None

    def _report_timeout(self) -> None:
        self._report(TimeoutError("the database did not answer in time"))

    def _report(self, error: Exception) -> None:
        if not self._failing:
            _log.warning("the guard of %s can't turn keys away: %s", self._index.name, error)
        self._failing = True
        self._last_error = error

    def _work(self) -> None:
        while sync := self._begin():
            try:
                self._finish(sync, self._index.catch_up(self.copy))
            except Exception as error:
                self._finish(sync, error)

    def _begin(self) -> Sync | None:
        with self._lock:
            self._wanted.wait_for(lambda: self._next or self._closed, _IDLE)
            self._latest, self._next = self._next, None
            self._latest_began = monotonic()
            if not self._latest:
                self._thread = None
                self._index.link.close()
            return self._latest

    def _finish(self, sync: Sync, result: Copy | Exception) -> None:
        with self._lock:
            self._syncs += 1
            if isinstance(result, Copy):
                if self._failing:
                    _log.info("the guard of %s has caught up", self._index.name)
                self.copy, self._failing = result, False
                self._pause, self._paused_until = 0.0, -math.inf
                sync.set_result(result)
            else:
                self._report(result)
                self._latest = None
                self._paused_until = monotonic() + self._pause
                self._pause = min(2 * self._pause or _SHORTEST_PAUSE, _LONGEST_PAUSE)
                sync.set_result(None)


def _may_pass(error: Exception) -> bool:
    """An index too large to send is the limit that a sync can exceed."""
    if isinstance(error, RefusedLogin | psycopg.errors.ProgramLimitExceeded):
        return False
    return isinstance(error, psycopg.OperationalError | TimeoutError)


def _size_of(hashes: set[int]) -> int:
    return sys.getsizeof(hashes) + len(hashes) * sys.getsizeof(2**63)
