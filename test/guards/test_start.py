"""What waiting can't mend is an error at the start. Anything else means "maybe" for a while."""

import pytest
from protocol import ClientError
from servers import PASSWORD, pgbouncer
from steps import add, assert_catches_up, assert_unsure, recover


@pytest.fixture(scope="module", autouse=True)
def roles(server):
    with server.database("postgres") as db:
        db.run(f"CREATE ROLE stranger LOGIN PASSWORD '{PASSWORD}'")
        db.run(f"CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}' IN ROLE pg_read_all_data")


@pytest.mark.parametrize("options, message", [
    pytest.param({"password": "wrong"}, "authentication failed", id="wrong password"),
    pytest.param({"user": "read-only"}, "authentication failed", id="a name like an outage"),
    pytest.param({"password": ""}, "password", id="no password"),
    pytest.param({"database": "nowhere"}, "nowhere", id="no database"),
    pytest.param({"database": "template1"}, "extension", id="no extension"),
    pytest.param({"index": "nothing"}, "nothing", id="no index"),
    pytest.param({"index": "t"}, '"t"', id="a table"),
    pytest.param({"index": "forgetful"}, "recent_keys", id="no recent_keys"),
    pytest.param({"user": "stranger"}, "permission denied", id="no privilege"),
])
def test_wrong_setup(client, db, options, message):
    db.run("CREATE INDEX forgetful ON t USING bloomfilter (k)")
    with pytest.raises(ClientError, match=message):
        client.follow(db.port, **options)


def test_login_refused_by_pgbouncer(client, db, tmp_path):
    """It gives every error the SQLSTATE 08P01, so only the message tells."""
    with pgbouncer(db, tmp_path) as port:
        with pytest.raises(ClientError, match="authentication failed"):
            client.follow(port, password="wrong")
        with pytest.raises(ClientError, match="no such database"):
            client.follow(port, database="timeouts")


def test_index_too_large_to_send(clients, db):
    """The index takes 509 MiB. That of an unlogged table would be written twice."""
    db.run("""CREATE TABLE vast (k bigint);
              CREATE INDEX vast_known ON vast USING bloomfilter (k)
                  WITH (recent_keys = 10, capacity = 3.7e8)""")
    for client in clients:
        with pytest.raises(ClientError, match="too large"):
            client.follow(db.port, "vast_known")
    db.run("DROP TABLE vast")


def test_family_that_a_client_may_lack(client, db):
    db.run("""CREATE TABLE hosts AS SELECT inet '10.0.0.1' AS k;
              CREATE INDEX hosts_known ON hosts USING bloomfilter (k) WITH (recent_keys = 10)""")
    try:
        guard = client.follow(db.port, "hosts_known")
    except ClientError as error:
        assert "inet" in str(error)
    else:
        assert guard.has("10.0.0.1") and not guard.has("10.0.0.2")


def test_index_not_ready(clients, db):
    db.run("""DROP TABLE t;
              CREATE TABLE t (k bigint) PARTITION BY LIST (k);
              CREATE TABLE part PARTITION OF t DEFAULT;
              CREATE INDEX known ON ONLY t USING bloomfilter (k) WITH (recent_keys = 10)""")
    guards = [client.follow(db.port) for client in clients]
    for guard in guards:
        assert_unsure(guard)
        assert guard.status.age is None, guard
    db.run("""CREATE INDEX part_known ON part USING bloomfilter (k) WITH (recent_keys = 10);
              ALTER INDEX known ATTACH PARTITION part_known""")
    recover(*guards)


def test_no_connection_to_spare(clients, db):
    db.run("ALTER ROLE reader CONNECTION LIMIT 0")
    guards = [client.follow(db.port, user="reader", timeout=2) for client in clients]
    for guard in guards:
        assert_unsure(guard)
    db.run("ALTER ROLE reader CONNECTION LIMIT -1")
    for guard in guards:
        assert_catches_up(guard, add(db))
