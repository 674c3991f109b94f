"""While the database fails, a guard says "maybe" and does no harm. Afterwards it catches up."""

import time
from concurrent.futures import ThreadPoolExecutor

from servers import Proxy, Server, eventually
from steps import add, assert_catches_up, assert_exact, assert_unsure, recover, together

WAITERS = "SELECT count(*) FROM pg_locks WHERE NOT granted"


def test_connection_lost_in_a_call(clients, db):
    guards = [client.follow(db.port) for client in clients]
    keys = add(db, 10)
    with ThreadPoolExecutor(len(guards)) as executor, db.connection.transaction():
        db.run("LOCK t")
        answers = [executor.submit(guard.has, keys[0]) for guard in guards]
        eventually(lambda: db.value(WAITERS) == len(guards))
        db.run("SELECT pg_terminate_backend(pid) FROM pg_locks WHERE NOT granted")
        assert all(answer.result() for answer in answers)
    recover(*guards)
    for guard in guards:
        assert_exact(guard, keys)
        assert guard.status.last_error, guard


def test_lock_leaves_no_backend_waiting(clients, db):
    guards = [client.follow(db.port, timeout=0.5) for client in clients]
    recover(*guards)
    with db.connection.transaction():
        db.run("REINDEX INDEX known")
        together(assert_unsure, guards)
        eventually(lambda: db.value(WAITERS) == 0)
    recover(*guards)


def test_server_that_accepts_but_never_answers(clients, db):
    def endure(client, is_early):
        with Proxy(db) as proxy:
            if is_early:
                guard = client.follow(proxy.port, timeout=0.5)
                recover(guard)
            proxy.flowing.clear()
            if not is_early:
                guard = client.follow(proxy.port, timeout=0.5)

            # That is time for a guard to leave a try hanging in each of the pool's two places.
            deadline = time.monotonic() + 4
            while time.monotonic() < deadline:
                assert_unsure(guard)
                time.sleep(0.05)

            proxy.strand()
            assert_catches_up(guard, add(db))
            guard.call("query")

    together(lambda case: endure(*case), [(c, early) for c in clients for early in (True, False)])


def test_crash_and_promotion(clients, server, db, proxy, tmp_path):
    with Server(tmp_path) as standby:
        standby.follow(server)
        replica = standby.database("postgres")
        on_standby = [client.follow(standby.port) for client in clients]
        replayed = add(db, 10)
        eventually(lambda: replica.value("SELECT count(*) FROM t WHERE k >= %s", replayed[0]))
        for guard in on_standby:
            assert_exact(guard, replayed)
        standby.crash()

        # The guards see entries that the crash loses, and others then take their places.
        on_primary = [client.follow(proxy.port, timeout=2) for client in clients]
        db.run("BEGIN")
        uncommitted = add(db, 5)
        for guard in on_primary:
            assert_catches_up(guard, uncommitted)
        server.crash()
        try:
            together(assert_unsure, on_primary)
            newcomers = together(lambda client: client.follow(db.port, timeout=2), clients)
            together(assert_unsure, newcomers)
        finally:
            server.start()
        db.reconnect()
        keys = add(db, 10)
        together(lambda guard: assert_catches_up(guard, replayed, keys), on_primary + newcomers)

        # The standby never got those rows. It takes over the address, with a history of its own.
        (standby.data / "postgresql.auto.conf").write_text("")
        standby.start()
        standby.control("promote")
        replica.reconnect()
        keys = add(replica, 30)
        proxy.target = standby.port
        db.run("""SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
                  WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()""")
        together(lambda guard: assert_catches_up(guard, replayed, keys), on_primary + on_standby)
