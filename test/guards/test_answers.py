"""While the database works, a guard denies no committed row, and asks it little."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from protocol import ClientError
from servers import PATIENCE, Database, pgbouncer
from steps import ABSENT, add, assert_exact, assert_unsure, meanwhile, new_keys, together


def write_and_ask(port, guard, writers, rows):
    """Each miss keeps a sync under way that is too early for another writer's next row."""
    def write(keys):
        with Database(port, "postgres") as db:
            for key in keys:
                db.run("INSERT INTO t VALUES (%s)", key)
                assert guard.has(key)
                assert not guard.has(-key), guard.status

    together(write, [new_keys(rows) for _ in range(writers)])


def test_status(db, guard):
    assert [guard.has(key) for key in (1, 2, *add(db), ABSENT)] == [True, True, True, False]
    status = guard.status
    assert (status.passed, status.turned_away, status.unsure, status.syncs) == (3, 1, 0, 3)
    assert status.ready and not status.last_error and 0 <= status.age < PATIENCE
    assert status.size > 1000 * 5


def test_key_of_another_family(guard):
    for key in ["sku-1"], [b"1"], [1, 2], [None]:
        with pytest.raises(ClientError):
            guard.has(*key)


def test_concurrent_writers(db, guard):
    write_and_ask(db.port, guard, 8, 50)


def test_pgbouncer(client, db, tmp_path):
    with pgbouncer(db, tmp_path) as port:
        write_and_ask(port, client.follow(port), 4, 40)


def test_commit_long_after_the_insert(server, db, guard):
    with server.database("postgres") as writer, writer.connection.transaction():
        early = add(writer, 5)
        assert_exact(guard, add(db, 2500))
    assert_exact(guard, early)


def test_miss_does_not_trust_a_sync_in_flight(client, db, proxy):
    guard = client.follow(proxy.port)
    # A driver may take more than one round trip for its first few calls.
    assert guard.count(range(-10, 0)) == 0
    with ThreadPoolExecutor(2) as executor:
        proxy.flowing.clear()
        early = executor.submit(guard.has, ABSENT)
        assert proxy.holding.wait(PATIENCE)
        late = executor.submit(guard.has, add(db)[0])
        time.sleep(0.1)  # Lets the second miss begin to wait. A right guard passes either way.
        proxy.flowing.set()
        assert (early.result(), late.result(), guard.status.unsure) == (False, True, 0)


def test_slow_sync_is_as_old_as_its_start(client, db, proxy):
    guard = client.follow(proxy.port, staleness=0.1)
    time.sleep(0.1)
    with ThreadPoolExecutor(1) as executor:
        proxy.flowing.clear()
        slow = executor.submit(guard.has, ABSENT)
        assert proxy.holding.wait(PATIENCE)
        key = add(db)[0]
        time.sleep(0.1)
        proxy.flowing.set()
        assert not slow.result()
    assert guard.has(key)


def test_ring_overflow(db, guard):
    for count in 1999, 2000, 2001, 10000, 1:
        assert_exact(guard, add(db, count))


@pytest.mark.parametrize("rebuild", [
    "VACUUM t", "VACUUM FULL t", "REINDEX INDEX known", "REINDEX INDEX CONCURRENTLY known"])
def test_rebuild(db, guard, rebuild):
    gone = add(db, 1500)
    assert_exact(guard, gone)
    db.run("DELETE FROM t WHERE k >= %s", gone[0])
    kept = add(db)
    db.run(rebuild)
    assert_exact(guard, kept, add(db), range(1, 1001))
    assert not guard.has(gone[0])


def test_rebuilds_among_writers(db, guard):
    def rebuild():
        db.run("INSERT INTO t SELECT generate_series(2000, 5000); DELETE FROM t WHERE k < 10000")
        db.run("VACUUM t")
        db.run("REINDEX INDEX known")

    with meanwhile(rebuild):
        write_and_ask(db.port, guard, 3, 20)


def test_copy_of_several_megabytes(client, db):
    db.run("""CREATE INDEX large ON t USING bloomfilter (k)
              WITH (recent_keys = 10, capacity = 500000, error_rate = 1e-9)""")
    guard = client.follow(db.port, "large")
    assert guard.status.size > 2**21
    assert_exact(guard, range(1, 1001))


def test_column_changes_type(db, guard):
    db.run("ALTER TABLE t ALTER k TYPE text USING 'key ' || k")
    assert guard.has("key 1") and not guard.has("key 0")


def test_partitions(client, db):
    db.run("""CREATE TABLE p (k text, n int) PARTITION BY LIST (k);
              CREATE INDEX parts ON p USING bloomfilter (k, n) WITH (recent_keys = 10)""")
    guard = client.follow(db.port, "parts")
    for key in "abc":
        assert not guard.has(key, 1)
        db.run(f"CREATE TABLE p_{key} PARTITION OF p FOR VALUES IN ('{key}')")
        assert not guard.has(key, 1)
        db.run("INSERT INTO p VALUES (%s, 1)", key)
        assert guard.has(key, 1)


def test_recent_bytes(client, db):
    db.run("TRUNCATE t; ALTER TABLE t ALTER k TYPE bytea USING NULL")
    guard = client.follow(db.port)
    db.run("INSERT INTO t VALUES (%s)", b"\x12\xab")
    assert guard.has(b"\x12\xab") and not guard.has(b"12ab")


def test_text_too_long_for_a_name(client, db):
    long = "\u00e9" * 32
    db.run("""
        CREATE DOMAIN label AS name;
        CREATE TABLE names (t text, n label);
        CREATE INDEX one ON names USING bloomfilter (n) WITH (recent_keys = 10);
        CREATE INDEX two ON names USING bloomfilter (t, n) WITH (recent_keys = 10)""")
    one, two = client.follow(db.port, "one"), client.follow(db.port, "two")
    db.run("INSERT INTO names VALUES ('a', %s)", long)
    assert one.has(long) and not one.has("a" * 63)
    assert two.has("a", long) and not two.has(long, "a") and not two.has("a", None)


def test_character_that_the_database_changes(clients, server, db):
    db.run("CREATE DATABASE japanese TEMPLATE template0 ENCODING EUC_JP LOCALE 'C'")
    db.run("ALTER DATABASE japanese SET client_encoding = UTF8")
    with server.database("japanese") as japanese:
        japanese.run("""
            CREATE EXTENSION bloomfilter;
            CREATE TABLE t (k text, n int);
            CREATE INDEX one ON t USING bloomfilter (k) WITH (recent_keys = 10);
            CREATE INDEX two ON t USING bloomfilter (n, k) WITH (recent_keys = 10)""")
        japanese.run("INSERT INTO t VALUES (%s, 1)", "a\u00a6b")
    for client in clients:
        one, two = (client.follow(db.port, name, database="japanese") for name in ("one", "two"))
        assert one.has("a\u00a6b") and one.has("a\uffe4b") and not one.has("a|b")
        assert two.has(1, "a\u00a6b") and not two.has(1, "a|b")


def test_misses_share_queries(client, proxy):
    guard = client.follow(proxy.port)
    assert guard.count(range(-20000, 0), threads=64) == 0
    print(f"{proxy.queries} queries")
    assert guard.status.syncs <= proxy.queries <= 4000


def test_recent_copy_needs_no_query(client, db, proxy):
    guard = client.follow(proxy.port, staleness=3600)
    db.run("DROP INDEX known")
    queries = proxy.queries
    assert guard.count(range(-1000, 0), threads=4) == 0
    assert (guard.status.syncs, proxy.queries) == (1, queries)


def test_staleness(clients, db):
    """A row is known once it is as old as the limit, for one sync in each such span."""
    began = time.monotonic()
    guards = [client.follow(db.port, staleness=0.4) for client in clients]
    key = add(db)[0]
    committed = time.monotonic()

    def ask(guard):
        while (age := time.monotonic() - committed) < 1:
            assert guard.count(range(-16, 0), threads=4) == 0, guard
            assert guard.has(key) or age < 0.4, guard
            time.sleep(0.01)
        assert guard.has(key), guard
        assert 2 <= guard.status.syncs <= 1 + (time.monotonic() - began) / 0.4, guard

    together(ask, guards)
    db.run("DROP INDEX known")
    time.sleep(0.4)
    for guard in guards:
        assert_unsure(guard)
        assert "does not exist" in guard.status.last_error
