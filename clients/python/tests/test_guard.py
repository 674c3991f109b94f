"""What is particular to Python's guards. test/guards has the scenarios that all clients share."""

import asyncio
import multiprocessing

import psycopg
import pytest
from psycopg import errors
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool, ConnectionPool
from servers import PATIENCE, Proxy, eventually
from steps import add, meanwhile, new_keys

from pgbloomfilter import AsyncGuard, Guard

# At this rate no test meets a false positive. Keys below zero are never added.
TABLE = """
    CREATE TABLE t (k bigint);
    INSERT INTO t SELECT generate_series(1, 1000);
    CREATE INDEX known ON t USING bloomfilter (k) WITH (recent_keys = 2000, error_rate = 1e-12)"""
PATIENT = {"timeout": PATIENCE, "sync_timeout": PATIENCE}


@pytest.fixture
def db(db):
    db.run(TABLE)
    return db


@pytest.fixture
def guard(db):
    with Guard(db.conninfo, "known", **PATIENT) as guard:
        yield guard


@pytest.fixture
def proxy(db):
    with Proxy(db) as proxy:
        yield proxy


def assert_exact(guard, keys):
    """The guard has the keys, and does not owe that to being unsure."""
    unsure = guard.status.unsure
    assert [key for key in keys if key not in guard] == []
    assert -1 not in guard
    assert guard.status.unsure == unsure and guard.status.ready


def test_close(db, guard):
    guard.close()
    assert -1 in guard and not guard.status.ready
    eventually(lambda: not db.value(
        "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pgbloomfilter'"))


def test_errors_at_the_start(db, server):
    db.run("CREATE INDEX plain ON t USING bloomfilter (k)")
    with server.database("template1") as empty:
        without_extension = empty.conninfo
    for database, name, error, message in [
        (db.conninfo, "nothing", errors.UndefinedTable, "nothing"),
        (db.conninfo, "t", errors.WrongObjectType, '"t"'),
        (db.conninfo, "plain", psycopg.ProgrammingError, "recent_keys"),
        (without_extension, "known", psycopg.ProgrammingError, "lacks the extension"),
        (db.conninfo + " password=wrong", "known", psycopg.OperationalError, "authentication"),
        (db.conninfo + " sslmode=require", "known", psycopg.OperationalError, "SSL"),
        ("no equals sign", "known", psycopg.ProgrammingError, "connection info"),
        (db.connection, "known", TypeError, "or a pool"),
    ]:
        with pytest.raises(error, match=message):
            Guard(database, name, **PATIENT)
        with pytest.raises(error, match=message):
            asyncio.run(AsyncGuard.open(database, name, **PATIENT))
    with pytest.raises(TypeError, match="not AsyncConnectionPool"):
        Guard(AsyncConnectionPool(open=False), "known")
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


def test_waits_for_a_server_of_the_right_kind(db):
    """As in a failover, the server is up, and refuses us only for now."""
    with Guard(db.conninfo + " target_session_attrs=standby", "known", **PATIENT) as guard:
        assert -1 in guard and "standby" in str(guard.status.last_error)


def test_bare_hex_of_a_recent_key(db):
    db.run("TRUNCATE t; ALTER TABLE t ALTER k TYPE bytea USING NULL")
    with Guard(db.conninfo, "known", **PATIENT) as guard:
        db.run("INSERT INTO t VALUES (%s)", b"\x12\xab")
        assert "12ab" in guard and "12ac" not in guard


def test_lost_connections(db, guard, caplog):
    for _ in range(3):
        db.run("""SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
                  WHERE application_name = 'pgbloomfilter'""")
        keys = add(db)
        assert keys[0] in guard and not guard.status.ready
        assert_exact(guard, keys)
    assert caplog.text.count("can't turn keys away") == 3


def test_wrong_family_is_an_error_while_unsure(db, guard):
    db.run("DROP INDEX known")
    assert -1 in guard and isinstance(guard.status.last_error, errors.UndefinedTable)
    with pytest.raises(TypeError, match="number keys"):
        guard.__contains__(1.5)


def forked(work, *arguments):
    process = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    process.start()
    return process


def assert_succeeded(process):
    process.join(PATIENCE)
    process.kill()
    assert process.exitcode == 0


@pytest.mark.parametrize("pooled", [False, True])
def test_fork(db, pooled):
    def child(keys):
        assert 1 in guard and guard.status.syncs == 0
        with psycopg.connect(db.conninfo, autocommit=True) as connection:
            for key in keys:
                connection.execute("INSERT INTO t VALUES (%s)", [key])
                assert_exact(guard, [key])
        guard.close()

    with ConnectionPool(db.conninfo, min_size=1, open=False) as pool, \
            Guard(pool if pooled else db.conninfo, "known", **PATIENT) as guard:
        with meanwhile(lambda: assert_exact(guard, [])):
            for process in [forked(child, new_keys(25)) for _ in range(4)]:
                assert_succeeded(process)
        assert_exact(guard, add(db))
        assert guard.status.last_error is None


def test_event_loop_does_not_cross_a_fork(db):
    def child(guard):
        assert asyncio.run(guard.has(-1)) and "fork" in str(guard.status.last_error)

    async def main():
        pool = AsyncConnectionPool(db.conninfo, open=False)
        async with await AsyncGuard.open(pool, "known", **PATIENT) as guard:
            assert_succeeded(forked(child, guard))
            assert not await guard.has(-1)

    asyncio.run(main())


def test_pool_gives_its_settings_and_keeps_its_connections(db):
    def configure(connection):
        connection.execute("SET search_path = public")
        connection.commit()

    options = {"row_factory": dict_row, "cursor_factory": psycopg.ClientCursor,
               "dbname": db.name,
               "options": "-cdefault_transaction_isolation=serializable -csearch_path="}
    pool = ConnectionPool(db.conninfo + " dbname=nowhere", min_size=1, kwargs=options,
                          configure=configure, open=False)
    with pool, pool.connection(), Guard(pool, "known", **PATIENT) as guard:
        assert_exact(guard, add(db))


def test_pool_that_leaves_a_transaction_open(db):
    pool = ConnectionPool(db.conninfo, configure=lambda new: new.execute("SELECT"), open=False)
    with pytest.raises(psycopg.ProgrammingError, match="INTRANS"):
        Guard(pool, "known", **PATIENT)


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

        if pooled:
            database = AsyncConnectionPool(db.conninfo + " password=wrong", open=False)
            with pytest.raises(psycopg.OperationalError, match="authentication failed"):
                await AsyncGuard.open(database, "known", **PATIENT)

    async def recovery(guard):
        while await guard.has(-1):
            await asyncio.sleep(0.01)

    asyncio.run(asyncio.wait_for(main(), PATIENCE))
