"""One server and one run of each driver do for all scenarios."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from protocol import Client
from servers import Proxy, Server, pytest_report_teststatus  # noqa: F401

DRIVERS = sorted(Path(os.environ["GUARD_DRIVERS"]).iterdir())


@pytest.fixture(scope="session")
def running():
    with ExitStack() as stack:
        yield {folder.name: stack.enter_context(Client(folder)) for folder in DRIVERS}


@pytest.fixture(scope="session")
def server(running, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as server:
        server.create()
        with server.database("postgres") as db:
            db.run('''CREATE SCHEMA "100%s ""odd"" $1?";
                      GRANT USAGE ON SCHEMA "100%s ""odd"" $1?" TO PUBLIC;
                      CREATE EXTENSION bloomfilter SCHEMA "100%s ""odd"" $1?"''')
        yield server


@pytest.fixture
def db(server):
    """At this error rate no scenario meets a false positive. Keys below zero are never added."""
    with server.database("postgres") as db:
        db.run("""
            DROP SCHEMA public CASCADE;
            CREATE SCHEMA public;
            GRANT USAGE ON SCHEMA public TO PUBLIC;
            CREATE TABLE t (k bigint);
            INSERT INTO t SELECT generate_series(1, 1000);
            CREATE INDEX known ON t USING bloomfilter (k)
                WITH (recent_keys = 2000, error_rate = 1e-12)""")
        yield db


@pytest.fixture
def clients(running, db):
    """For a scenario so slow that all clients go through it together."""
    yield list(running.values())
    for client in running.values():
        client.close_guards()


@pytest.fixture(params=[folder.name for folder in DRIVERS])
def client(request, running, clients):
    return running[request.param]


@pytest.fixture
def guard(client, db):
    return client.follow(db.port)


@pytest.fixture
def proxy(clients, db):
    with Proxy(db) as proxy:
        yield proxy
