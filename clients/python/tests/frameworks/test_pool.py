"""Features of psycopg_pool that are newer than Debian's."""

import asyncio

import pytest
from psycopg_pool import AsyncConnectionPool, ConnectionPool
from servers import PATIENCE, Proxy, eventually

from pgbloomfilter import AsyncGuard, Guard


@pytest.fixture
def db(db):
    db.run("CREATE TABLE t (k int); CREATE INDEX known ON t USING bloomfilter (k) "
           "WITH (recent_keys = 10)")
    return db


def test_hang_with_a_pool_that_checks_connections(db):
    with Proxy(db) as proxy, ConnectionPool(
        proxy.conninfo, min_size=1, check=ConnectionPool.check_connection
    ) as pool, Guard(pool, "known", timeout=0.1, sync_timeout=1) as guard:
        pool.wait()
        eventually(lambda: 1 not in guard)
        proxy.strand()
        assert 1 in guard
        eventually(lambda: 1 not in guard)
        assert pool.get_stats()["pool_available"] == 1


def test_settings_that_are_functions(db):
    async def conninfo():
        return db.conninfo

    async def configure(connection):
        await connection.execute("SET search_path = public")

    def kwargs():
        return {"autocommit": True, "options": "-csearch_path="}

    async def main():
        pool = AsyncConnectionPool(conninfo, kwargs=kwargs, configure=configure, open=False)
        async with await AsyncGuard.open(pool, "known", timeout=PATIENCE) as guard:
            assert not await guard.has(1)

    asyncio.run(main())
    pool = ConnectionPool(lambda: db.conninfo, kwargs=kwargs, open=False)
    with Guard(pool, "public.known", timeout=PATIENCE) as guard:
        assert 1 not in guard
