"""Throwaway servers, and what stands between them and a client.

PATH must lead to a PostgreSQL that has the extension. JDBC can't use a Unix socket, so all listen
on loopback ports, behind a random password.
"""

import secrets
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import psycopg

HOST = "127.0.0.1"
PASSWORD = secrets.token_hex(16)
# In seconds. Only a test that fails waits so long.
PATIENCE = 60


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def reserve_port():
    """While the socket is open, only a listener that asks for its port by number can get it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((HOST, 0))
    return holder, holder.getsockname()[1]


def conninfo(port, name):
    return f"host={HOST} port={port} user=postgres password={PASSWORD} dbname={name}"


class Database:
    def __init__(self, port, name):
        self.port, self.name = port, name
        self.conninfo = conninfo(port, name)
        self.environment = {"PGHOST": HOST, "PGPORT": str(port), "PGUSER": "postgres",
                            "PGPASSWORD": PASSWORD, "PGDATABASE": name}
        self.reconnect()

    def reconnect(self):
        self.connection = psycopg.connect(
            self.conninfo, autocommit=True, prepare_threshold=None, client_encoding="UTF8")

    def run(self, query, *values):
        return self.connection.execute(query, values or None)

    def value(self, query, *values):
        return self.run(query, *values).fetchone()[0]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.connection.close()


class Server:
    def __init__(self, folder):
        self.folder, self.data = folder, folder / "data"
        self.holder, self.port = reserve_port()

    def create(self):
        (self.folder / "password").write_text(PASSWORD)
        run("initdb", "-D", self.data, "-U", "postgres", "-A", "scram-sha-256", "-E", "UTF8",
            "--pwfile", self.folder / "password", "--no-locale", "--no-sync")
        self.start()

    def follow(self, primary):
        run("pg_basebackup", "-D", self.data, "-d", conninfo(primary.port, "postgres"),
            "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
        self.start()

    def control(self, *arguments):
        run("pg_ctl", "-D", self.data, *arguments)

    def start(self):
        self.control("start", "-l", self.folder / "log", "-o",
                     f"-h {HOST} -p {self.port} -k '' -c fsync=off -c autovacuum=off -c jit=off")

    def crash(self):
        self.control("stop", "--mode=immediate")

    def database(self, name):
        return Database(self.port, name)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        if (self.data / "postmaster.pid").exists():
            self.crash()
        self.holder.close()


@contextmanager
def pgbouncer(db, folder):
    """Yields a port. Transactions take turns on three backends."""
    holder, port = reserve_port()
    (folder / "users").write_text(f'"postgres" "{PASSWORD}"\n')
    (folder / "ini").write_text(
        f"[databases]\n{db.name} = {db.conninfo}\n"
        f"[pgbouncer]\nunix_socket_dir =\nlisten_addr = {HOST}\nlisten_port = {port}\n"
        f"auth_type = scram-sha-256\nauth_file = {folder}/users\n"
        "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n"
        "ignore_startup_parameters = extra_float_digits\n"
    )

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex((HOST, port)) == 0

    with holder, subprocess.Popen(["pgbouncer", "--quiet", folder / "ini"]) as process:
        try:
            eventually(is_listening)
            yield port
        finally:
            process.kill()


class Proxy:
    """Leads to the port `target`. It holds back the server's replies while `flowing` is clear."""

    READY_FOR_QUERY = b"Z\0\0\0\5"

    def __init__(self, db):
        self.target = db.port
        self.queries = self.connections = 0
        self.flowing, self.holding = threading.Event(), threading.Event()
        self.flowing.set()
        self.gates = [self.flowing]
        self.listener = socket.create_server((HOST, 0))
        self.sockets = [self.listener]
        self.port = self.listener.getsockname()[1]
        self.conninfo = conninfo(self.port, db.name)
        threading.Thread(target=self.accept, daemon=True).start()

    def strand(self):
        """The present connections never get another reply, but new ones work."""
        self.flowing.clear()
        gate = threading.Event()
        gate.set()
        self.gates.append(gate)
        self.flowing = gate

    def accept(self):
        with suppress(OSError):
            while True:
                client, server = self.listener.accept()[0], socket.socket()
                self.connections += 1
                self.sockets += [client, server]
                # If that fails, so does the relay, which hangs up on the client.
                server.connect_ex((HOST, self.target))
                for ends in (client, server, None), (server, client, self.flowing):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.relay, args=ends, daemon=True).start()

    def relay(self, source, target, gate):
        with suppress(OSError):
            while data := source.recv(65536):
                if gate:
                    self.queries += data.count(self.READY_FOR_QUERY)
                    if not gate.is_set():
                        self.holding.set()
                        gate.wait()
                target.sendall(data)
        if gate:
            gate.wait()
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for gate in self.gates:
            gate.set()
        for each in self.sockets:
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


def pytest_report_teststatus(report):
    """Prints a line of TAP for each test. A conftest.py imports it."""
    if not report.passed:
        return report.outcome, f"not ok - {report.nodeid}\n", report.outcome
    if report.when == "call":
        return report.outcome, f"ok - {report.nodeid}\n", report.outcome
    return None
