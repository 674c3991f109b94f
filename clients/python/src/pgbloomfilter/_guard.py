"""The guards, which differ only in how they wait."""

import asyncio
import concurrent.futures
import math
import os
from collections.abc import Callable
from contextlib import suppress

from ._copy import Index
from ._follower import Follower, Limits, Status, Sync
from ._links import AsyncPoolLink, Link, Pool


class _BaseGuard:
    def __init__(self, make_link: Callable[[], Link], name: str, limits: Limits) -> None:
        if not isinstance(name, str):
            raise TypeError(f"an index's name is a str, not {type(name).__name__}")
        self._make_link = make_link
        self._name = name
        self._limits = limits
        self._followers: dict[int, Follower] = {}

    def _follower(self) -> Follower:
        """After a fork, only the copy carries over: not the thread, its locks or its socket.

        The process id tells, since servers that fork from C may not run Python's fork hooks.
        """
        pid = os.getpid()
        if follower := self._followers.get(pid):
            return follower
        ancestors = list(self._followers.values())
        index = Index(self._make_link(), self._name, self._limits.timeout)
        follower = Follower(index, self._limits, ancestors[-1].copy if ancestors else None)
        return self._followers.setdefault(pid, follower)

    def _first_sync(self) -> Sync:
        sync = self._follower().request(-math.inf)
        assert sync is not None
        return sync

    @property
    def status(self) -> Status:
        return self._follower().status()


class Guard(_BaseGuard):
    """Follows a filter index, for any number of threads. `key not in guard` means absent."""

    def __init__(
        self,
        database: str | Pool,
        name: str,
        max_staleness: float = 0,
        *,
        timeout: float = 1,
        sync_timeout: float = 30,
    ) -> None:
        limits = Limits(max_staleness, timeout, sync_timeout)
        super().__init__(lambda: Link(database, sync_timeout), name, limits)
        sync = self._first_sync()
        try:
            _wait(sync, sync_timeout)
            self._follower().conclude_start(sync)
        except BaseException:
            self.close()
            raise

    def __contains__(self, key: object) -> bool:
        follower = self._follower()
        answer = follower.ask(key)
        if isinstance(answer, bool):
            return answer
        _wait(answer, self._limits.timeout)
        return follower.conclude(key, answer)

    def close(self) -> None:
        self._follower().close()

    def __enter__(self) -> "Guard":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncGuard(_BaseGuard):
    """A Guard for asyncio. Make one with `await AsyncGuard.open(...)`."""

    @classmethod
    async def open(
        cls,
        database: str | Pool,
        name: str,
        max_staleness: float = 0,
        *,
        timeout: float = 1,
        sync_timeout: float = 30,
    ) -> "AsyncGuard":
        pid, loop = os.getpid(), asyncio.get_running_loop()

        def make_link() -> Link:
            if isinstance(database, str):
                return Link(database, sync_timeout)
            return AsyncPoolLink(database, sync_timeout, loop, pid)

        guard = cls(make_link, name, Limits(max_staleness, timeout, sync_timeout))
        sync = guard._first_sync()
        try:
            await _wait_async(sync, sync_timeout)
            guard._follower().conclude_start(sync)
        except BaseException:
            await guard.close()
            raise
        return guard

    async def has(self, key: object) -> bool:
        """False means absent."""
        follower = self._follower()
        answer = follower.ask(key)
        if isinstance(answer, bool):
            return answer
        await _wait_async(answer, self._limits.timeout)
        return follower.conclude(key, answer)

    async def close(self) -> None:
        await asyncio.to_thread(self._follower().close)

    async def __aenter__(self) -> "AsyncGuard":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


def _wait(sync: Sync, seconds: float) -> None:
    with suppress(concurrent.futures.TimeoutError):
        sync.result(seconds)


async def _wait_async(sync: Sync, seconds: float) -> None:
    with suppress(asyncio.TimeoutError):
        await asyncio.wait_for(asyncio.wrap_future(sync), seconds)
