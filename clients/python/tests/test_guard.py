"""A guard never denies a committed row, and says "maybe" when it can't know."""

import asyncio
import itertools
import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg
import pytest
from psycopg import errors
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool, ConnectionPool
from support import PATIENCE, Proxy, Server, eventually, pgbouncer

from pgbloomfilter import AsyncGuard, Guard

# At this rate no test meets a false positive. Keys below zero are never added.
TABLE = """
    CREATE TABLE t (k bigint);
    INSERT INTO t SELECT generate_series(1, 1000);
    CREATE INDEX known ON t USING bloomfilter (k) WITH (recent_keys = 2000, error_rate = 1e-12)"""
PATIENT = {"timeout": PATIENCE, "sync_timeout": PATIENCE}

starts = itertools.count(10**6, 10**6)


@pytest.fixture
def db(db):
    db.run(TABLE)
    return db


@pytest.fixture
def guard(db):
    with Guard(db.conninfo, "known", **PATIENT) as guard:
        yield guard


@pytest.fixture
def proxy(db, tmp_path_factory):
    with Proxy(db, tmp_path_factory.mktemp("proxy")) as proxy:
        yield proxy


def add(db, count=1):
    start = next(starts)
    db.run("INSERT INTO t SELECT generate_series(%s::bigint, %s)", start, start + count - 1)
    return range(start, start + count)


def assert_exact(guard, keys):
    """The guard has the keys, and does not owe that to being unsure."""
    unsure = guard.status.unsure
    assert [key for key in keys if key not in guard] == []
    assert -1 not in guard
    assert guard.status.unsure == unsure and guard.status.ready


def in_threads(count, work):
    barrier = threading.Barrier(count)

    def start(i):
        barrier.wait()
        return work(i)

    with ThreadPoolExecutor(count) as executor:
        return list(executor.map(start, range(count)))


def write_and_ask(conninfo, guard, rows, start=None):
    start = start or next(starts)
    with psycopg.connect(conninfo, autocommit=True, prepare_threshold=None) as connection:
        for key in range(start, start + rows):
            connection.execute("INSERT INTO t VALUES (%s)", [key])
            assert key in guard
            assert -key not in guard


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


def test_status(db, guard):
    assert [key in guard for key in (1, "2", *add(db), -1)] == [True, True, True, False]
    status = guard.status
    assert (status.passed, status.unsure, status.turned_away, status.syncs) == (3, 0, 1, 3)
    assert status.ready and status.last_error is None and 0 < status.age < PATIENCE
    assert status.size > db.value("SELECT length(bf_snapshot('known')::bytea)")
    with pytest.raises(TypeError, match="number keys"):
        guard.__contains__(1.5)

    guard.close()
    assert -1 in guard and not guard.status.ready
    eventually(lambda: not db.value(
        "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pgbloomfilter'"))


def test_errors_at_the_start(db, server):
    db.run("CREATE INDEX plain ON t USING bloomfilter (k); CREATE ROLE stranger LOGIN")
    with server.database("template1") as empty:
        without_extension = empty.conninfo
    for database, name, error, message in [
        (db.conninfo, "nothing", errors.UndefinedTable, "nothing"),
        (db.conninfo, "t", errors.WrongObjectType, '"t"'),
        (db.conninfo, "plain", psycopg.ProgrammingError, "recent_keys"),
        (db.conninfo + " user=stranger", "known", errors.InsufficientPrivilege, "permission"),
        (without_extension, "known", psycopg.ProgrammingError, "lacks the extension"),
        ("no equals sign", "known", psycopg.ProgrammingError, "connection info"),
        (db.connection, "known", TypeError, "or a pool"),
    ]:
        with pytest.raises(error, match=message):
            Guard(database, name, **PATIENT)
        with pytest.raises(error, match=message):
            asyncio.run(AsyncGuard.open(database, name, **PATIENT))
    for limit in {"max_staleness": -1}, {"max_staleness": float("nan")}, {"timeout": 0}:
        with pytest.raises(ValueError, match="seconds"):
            Guard(db.conninfo, "known", **limit)


def test_any_schema(db):
    db.run('CREATE SCHEMA "100%s ""odd"""; ALTER EXTENSION bloomfilter SET SCHEMA "100%s ""odd"""')
    options = " options=-csearch_path=nowhere client_encoding=SQL_ASCII"
    with Guard(db.conninfo + options, "public.known", **PATIENT) as guard:
        assert_exact(guard, add(db))
        db.run("ALTER EXTENSION bloomfilter SET SCHEMA public")
        eventually(lambda: -1 not in guard)


def test_character_that_the_database_changes(server, db):
    db.run("CREATE DATABASE japanese TEMPLATE template0 ENCODING EUC_JP LOCALE 'C'")
    conninfo = server.database("japanese").conninfo + " client_encoding=UTF8"
    with psycopg.connect(conninfo, autocommit=True) as connection:
        connection.execute("CREATE EXTENSION bloomfilter;" + TABLE.replace("bigint", "text"))
        connection.execute("INSERT INTO t VALUES (%s)", ["a\u00a6b"])
    with Guard(conninfo, "known", **PATIENT) as guard:
        assert "a\u00a6b" in guard and "a\uffe4b" in guard and "a|b" not in guard


def test_bare_hex_of_a_recent_key(db):
    db.run("TRUNCATE t; ALTER TABLE t ALTER k TYPE bytea USING NULL")
    with Guard(db.conninfo, "known", **PATIENT) as guard:
        db.run("INSERT INTO t VALUES (%s)", b"\x12\xab")
        assert "12ab" in guard and "12ac" not in guard


def test_text_too_long_for_a_name(db):
    long = "\u00e9" * 32
    db.run("""
        CREATE DOMAIN label AS name;
        CREATE TABLE names (t text, n label);
        CREATE INDEX one ON names USING bloomfilter (n) WITH (recent_keys = 10);
        CREATE INDEX two ON names USING bloomfilter (t, n) WITH (recent_keys = 10)""")
    with Guard(db.conninfo, "one", **PATIENT) as one, Guard(db.conninfo, "two", **PATIENT) as two:
        db.run("INSERT INTO names VALUES ('a', %s)", long)
        assert long in one and "a" * 63 not in one
        assert ("a", long) in two and (long, "a") not in two and ("a", None) not in two


def test_concurrent_writers(db, guard):
    in_threads(8, lambda _: write_and_ask(db.conninfo, guard, 100))


def test_commit_long_after_the_insert(db, guard):
    with db.connection.transaction():
        keys = add(db)
        assert -1 not in guard
    assert_exact(guard, keys)


def test_miss_does_not_trust_a_sync_in_flight(db, proxy):
    with Guard(proxy.conninfo, "known", **PATIENT) as guard, ThreadPoolExecutor(2) as executor:
        proxy.flowing.clear()
        early = executor.submit(guard.__contains__, -1)
        assert proxy.holding.wait(PATIENCE)
        late = executor.submit(guard.__contains__, add(db)[0])
        eventually(late.running)
        time.sleep(0.05)  # Lets the second miss begin to wait. The test passes either way.
        proxy.flowing.set()
        assert (early.result(), late.result(), guard.status.unsure) == (False, True, 0)


def test_ring_overflow(db, guard):
    for count in 1999, 2000, 2001, 10000, 1:
        assert_exact(guard, add(db, count))


@pytest.mark.parametrize("rebuild", ["VACUUM t", "REINDEX INDEX known", "VACUUM FULL t"])
def test_rebuild(db, guard, rebuild):
    gone = add(db, 1500)
    assert_exact(guard, gone)
    db.run("DELETE FROM t WHERE k >= %s", gone[0])
    kept = add(db)
    db.run(rebuild)
    assert_exact(guard, [*kept, *add(db), *range(1, 1001)])
    assert gone[0] not in guard


def test_rebuilds_among_writers(db, guard):
    def rebuild():
        db.run("INSERT INTO t SELECT generate_series(2000, 5000); DELETE FROM t WHERE k < 10000")
        db.run("VACUUM t")
        db.run("REINDEX INDEX known")

    with meanwhile(rebuild):
        in_threads(3, lambda _: write_and_ask(db.conninfo, guard, 40))


def test_column_changes_type(db, guard):
    db.run("ALTER TABLE t ALTER k TYPE text USING 'key ' || k")
    assert "key 1" in guard and "key 0" not in guard


def test_partitions(db):
    db.run("""CREATE TABLE p (k text, n int) PARTITION BY LIST (k);
              CREATE INDEX parts ON p USING bloomfilter (k, n) WITH (recent_keys = 10)""")
    with Guard(db.conninfo, "parts", **PATIENT) as guard:
        for key in "abc":
            assert (key, 1) not in guard
            db.run(f"CREATE TABLE p_{key} PARTITION OF p FOR VALUES IN ('{key}')")
            assert (key, 1) not in guard
            db.run("INSERT INTO p VALUES (%s, 1)", key)
            assert (key, 1) in guard


def test_not_ready(db):
    db.run("""CREATE TABLE p (k int) PARTITION BY LIST (k); CREATE TABLE p1 PARTITION OF p DEFAULT;
              CREATE INDEX late ON ONLY p USING bloomfilter (k) WITH (recent_keys = 10)""")
    with Guard(db.conninfo, "late", **PATIENT) as guard:
        assert -1 in guard
        assert not guard.status.ready and guard.status.last_error.sqlstate == "55000"
        db.run("""CREATE INDEX late1 ON p1 USING bloomfilter (k) WITH (recent_keys = 10);
                  ALTER INDEX late ATTACH PARTITION late1""")
        eventually(lambda: -1 not in guard)


def test_lost_connections(db, guard, caplog):
    for _ in range(3):
        db.run("""SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
                  WHERE application_name = 'pgbloomfilter'""")
        keys = add(db)
        assert keys[0] in guard and not guard.status.ready
        assert_exact(guard, keys)
    assert caplog.text.count("can't turn keys away") == 3


def test_too_old(db):
    with Guard(db.conninfo, "known", 0.05, **PATIENT) as guard:
        db.run("DROP INDEX known")
        time.sleep(0.05)
        assert -1 in guard and isinstance(guard.status.last_error, errors.UndefinedTable)
        with pytest.raises(TypeError):
            guard.__contains__(1.5)


def test_hang(db, proxy):
    with Guard(proxy.conninfo, "known", timeout=0.1, sync_timeout=1) as guard:
        eventually(lambda: -1 not in guard)
        proxy.strand()
        assert -1 in guard
        assert not guard.status.ready and guard.status.last_error
        eventually(lambda: -1 not in guard)


def test_lock_leaves_no_backend_waiting(db):
    with Guard(db.conninfo, "known", timeout=0.1) as guard, db.connection.transaction():
        db.run("REINDEX INDEX known")
        assert -1 in guard
        eventually(lambda: isinstance(guard.status.last_error, errors.LockNotAvailable) or
                   -1 not in guard)
        assert not guard.status.ready


def test_crash_and_promotion(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("a")) as primary, \
            Server(tmp_path_factory.mktemp("b")) as standby:
        primary.create()
        db = primary.database("postgres")
        db.run("CREATE EXTENSION bloomfilter;" + TABLE)
        standby.follow(primary)
        replica = standby.database("postgres")
        either = f"{db.conninfo} host={primary.host},{standby.host}"

        with Guard(replica.conninfo, "known", **PATIENT) as local:
            keys = add(db)
            eventually(lambda: replica.value("SELECT count(*) FROM t WHERE k >= %s", keys[0]))
            assert_exact(local, keys)
            standby.crash()
            assert -1 in local

            # The guard sees entries that the crash loses, and others then take their places.
            with Guard(either, "known", **PATIENT) as guard:
                db.run("BEGIN")
                assert_exact(guard, add(db, 5))
                primary.crash()
                assert -1 in guard and not guard.status.ready
                with Guard(db.conninfo, "known", **PATIENT) as newcomer:
                    assert -1 in newcomer and newcomer.status.age is None
                    primary.start()
                    db.reconnect()
                    keys = add(db, 10)
                    for each in guard, newcomer:
                        eventually(lambda each=each: -1 not in each)
                        assert_exact(each, keys)

                # The standby never got those rows, and begins a history of its own.
                primary.crash()
                standby.start()
                standby.control("promote")
                replica.reconnect()
                keys = add(replica, 30)
                for each in guard, local:
                    eventually(lambda each=each: -1 not in each)
                    assert_exact(each, keys)


def forked(work, *arguments):
    process = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    process.start()
    return process


def assert_succeeded(process):
    process.join(PATIENCE)
    process.kill()
    assert process.exitcode == 0


def test_fork(db, guard):
    def child(start):
        assert 1 in guard and guard.status.syncs == 0
        write_and_ask(db.conninfo, guard, 50, start)
        guard.close()

    with meanwhile(lambda: assert_exact(guard, [])):
        for process in [forked(child, next(starts)) for _ in range(4)]:
            assert_succeeded(process)
    assert_exact(guard, add(db))
    assert guard.status.last_error is None


def test_pool(db):
    def child():
        assert -1 in guard and "fork" in str(guard.status.last_error)

    options = {"row_factory": dict_row, "cursor_factory": psycopg.ClientCursor,
               "options": "-cdefault_transaction_isolation=serializable"}
    with ConnectionPool(db.conninfo, min_size=1, kwargs=options) as pool, \
            Guard(pool, "known", **PATIENT) as guard:
        assert_succeeded(forked(child))
        assert_exact(guard, add(db))
        with pool.connection() as connection:
            assert not connection.autocommit
            assert connection.execute("SHOW lock_timeout").fetchone() == {"lock_timeout": "0"}


def test_pool_that_lends_an_open_transaction(db):
    class Careless:
        @contextmanager
        def connection(self, timeout):
            yield connection

    with psycopg.connect(db.conninfo) as connection, Guard(Careless(), "known", **PATIENT) as guard:
        connection.execute("SELECT 1")
        assert -1 in guard and "INTRANS" in str(guard.status.last_error)


def test_pgbouncer(db, tmp_path_factory):
    with pgbouncer(db, tmp_path_factory.mktemp("pooler")) as conninfo, \
            Guard(conninfo, "known", **PATIENT) as guard:
        eventually(lambda: -1 not in guard)
        in_threads(4, lambda _: write_and_ask(conninfo, guard, 50))


def test_misses_share_queries(proxy):
    with Guard(proxy.conninfo, "known", **PATIENT) as guard:
        in_threads(64, lambda i: [-1 - n in guard for n in range(i, 20000, 64)])
        assert guard.status.turned_away == 20000
        assert proxy.syncs == guard.status.syncs <= 4000


def test_a_query_a_second(db, proxy):
    began = time.monotonic()
    with Guard(proxy.conninfo, "known", 1, **PATIENT) as guard:
        key = add(db)[0]
        committed = time.monotonic()

        def ask(_):
            while (age := time.monotonic() - committed) < 2.2:
                assert -1 not in guard
                assert key in guard or age < 1
                time.sleep(0.001)

        in_threads(16, ask)
        assert key in guard
        assert 2 <= proxy.syncs <= 1 + (time.monotonic() - began)


@pytest.mark.parametrize("pooled", [False, True])
def test_asyncio(db, proxy, pooled):
    async def main():
        async with AsyncConnectionPool(proxy.conninfo, min_size=1, open=False) as pool:
            database = pool if pooled else proxy.conninfo
            async with await AsyncGuard.open(database, "known", **PATIENT) as guard:
                keys = add(db, 500)
                tasks = [asyncio.create_task(guard.has(key)) for key in (*range(-500, 0), *keys)]
                await asyncio.sleep(0)
                tasks[0].cancel()
                assert await asyncio.gather(*tasks[1:]) == [False] * 499 + [True] * 500
                assert guard.status.unsure == 0

            guard = await AsyncGuard.open(database, "known", timeout=0.1, sync_timeout=1)
            async with guard:
                await recovery(guard)
                proxy.strand()
                assert await guard.has(-1) and not guard.status.ready
                await recovery(guard)

    async def recovery(guard):
        while await guard.has(-1):
            await asyncio.sleep(0.01)

    asyncio.run(asyncio.wait_for(main(), PATIENCE))
