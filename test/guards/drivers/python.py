"""The driver of clients/python."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from psycopg.conninfo import make_conninfo
from psycopg_pool import ConnectionPool

from pgbloomfilter import Guard

FIELDS = {"i": int, "s": str, "x": bytes.fromhex, "n": lambda _: None}

guards, pools = {}, {}
output = threading.Lock()


def do_open(name, port, database, user, password, index, staleness, timeout):
    conninfo = make_conninfo(
        host="127.0.0.1", port=port, dbname=database, user=user, password=password)
    pools[name] = ConnectionPool(conninfo, min_size=0, max_size=2, open=True)
    guards[name] = Guard(
        pools[name], index, float(staleness), timeout=float(timeout), sync_timeout=float(timeout))


def do_has(name, *fields):
    row = tuple(FIELDS[field[0]](field[2:]) for field in fields)
    return [str((row if len(row) > 1 else row[0]) in guards[name]).lower()]


def do_count(name, *numbers):
    threads, first, last = map(int, numbers)

    def count(i):
        return sum(key in guards[name] for key in range(first + i, last + 1, threads))

    with ThreadPoolExecutor(threads) as executor:
        return [sum(executor.map(count, range(threads)))]


def do_status(name):
    s = guards[name].status
    return [str(s.ready).lower(), s.passed, s.turned_away, s.unsure, s.syncs, s.size,
            "" if s.age is None else s.age, s.last_error or ""]


def do_query(name):
    with pools[name].connection() as connection:
        connection.execute("SELECT 1")


def do_close(name):
    guards.pop(name).close()
    pools.pop(name).close()


def serve(tag, command, *arguments):
    try:
        reply = ["ok", *(globals()[f"do_{command}"](*arguments) or [])]
    except Exception as error:
        reply = ["error", error]
    with output:
        print(tag, *(" ".join(str(field).split()) for field in reply), sep="\t", flush=True)


for line in sys.stdin:
    threading.Thread(target=serve, args=line.rstrip("\n").split("\t")).start()
os._exit(0)
