"""Throwaway servers for the tests. PATH must lead to a PostgreSQL that has the extension."""

import itertools

import pytest
from servers import Server, pytest_report_teststatus  # noqa: F401

databases = itertools.count()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as server:
        server.create()
        yield server


@pytest.fixture
def db(server):
    name = f"test{next(databases)}"
    with server.database("postgres") as postgres:
        postgres.run(f"CREATE DATABASE {name}")
    with server.database(name) as db:
        db.run("CREATE EXTENSION bloomfilter")
        yield db
