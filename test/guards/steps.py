"""Steps that several scenarios take, on the table of the fixture `db`."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from servers import eventually

ABSENT = -1

starts = itertools.count(10**6, 10**6)


def new_keys(count):
    start = next(starts)
    return range(start, start + count)


def add(db, count=1):
    keys = new_keys(count)
    db.run("INSERT INTO t SELECT generate_series(%s::bigint, %s)", keys[0], keys[-1])
    return keys


def assert_exact(guard, *ranges):
    """The guard has the keys, and does not owe that to being unsure."""
    unsure = guard.status.unsure
    for keys in ranges:
        assert guard.count(keys) == len(keys), guard
    assert not guard.has(ABSENT), guard.status
    assert guard.status.unsure == unsure and guard.status.ready, guard


def assert_catches_up(guard, *ranges):
    """Like assert_exact, for a guard whose short timeout a busy machine may exceed."""
    def is_exact():
        unsure = guard.status.unsure
        for keys in ranges:
            assert guard.count(keys) == len(keys), guard
        return not guard.has(ABSENT) and guard.status.unsure == unsure

    eventually(is_exact)


def assert_unsure(guard):
    unsure = guard.status.unsure
    assert guard.has(ABSENT), guard
    status = guard.status
    assert status.unsure == unsure + 1 and not status.ready and status.last_error, guard


def recover(*guards):
    together(lambda guard: eventually(lambda: not guard.has(ABSENT)), guards)


def together(work, items):
    with ThreadPoolExecutor(len(items)) as executor:
        return list(executor.map(work, items))


@contextmanager
def meanwhile(work):
    stop = threading.Event()

    def repeat():
        while not stop.is_set():
            work()

    with ThreadPoolExecutor(1) as executor:
        done = executor.submit(repeat)
        try:
            yield
        finally:
            stop.set()
            done.result()
