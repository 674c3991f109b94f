"""Our end of the protocol in README.md."""

import itertools
import subprocess
import threading
from concurrent.futures import Future
from typing import NamedTuple

from servers import PASSWORD, PATIENCE

numbers = itertools.count()


class ClientError(Exception):
    """The client reported an error."""


class Status(NamedTuple):
    ready: bool
    passed: int
    turned_away: int
    unsure: int
    syncs: int
    size: int
    age: float | None
    last_error: str


def spell(field):
    if field is None:
        return "n:"
    if isinstance(field, bytes):
        return f"x:{field.hex()}"
    return f"i:{field}" if isinstance(field, int) else f"s:{field}"


class Client:
    def __init__(self, folder):
        self.name = folder.name
        self.guards = []
        self.waiting = {}
        self.lock = threading.Lock()
        self.process = subprocess.Popen(
            [folder / "run"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        threading.Thread(target=self.read, daemon=True).start()

    def read(self):
        for line in self.process.stdout:
            tag, *fields = line.rstrip("\n").split("\t")
            self.waiting.pop(tag).set_result(fields)
        for reply in list(self.waiting.values()):
            reply.set_exception(EOFError(f"the driver of {self.name} has ended"))

    def call(self, *request):
        tag = str(next(numbers))
        reply = self.waiting[tag] = Future()
        with self.lock:
            print(tag, *request, sep="\t", file=self.process.stdin, flush=True)
        outcome, *fields = reply.result(2 * PATIENCE)
        if outcome != "ok":
            raise ClientError(*fields)
        return fields

    def follow(self, port, index="known", *, database="postgres", user="postgres",
               password=PASSWORD, staleness=0, timeout=PATIENCE):
        guard = Guard(self)
        guard.call("open", port, database, user, password, index, staleness, timeout)
        self.guards.append(guard)
        return guard

    def close_guards(self):
        while self.guards:
            self.guards.pop().call("close")

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        try:
            self.process.stdin.close()
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()


class Guard:
    def __init__(self, client):
        self.client, self.name = client, f"g{next(numbers)}"

    def __repr__(self):
        return f"<guard of {self.client.name}>"

    def call(self, command, *arguments):
        return self.client.call(command, self.name, *arguments)

    def has(self, *fields):
        return {"true": True, "false": False}[self.call("has", *map(spell, fields))[0]]

    def count(self, keys, threads=1):
        return int(self.call("count", threads, keys[0], keys[-1])[0])

    @property
    def status(self):
        ready, *counts, age, last_error = self.call("status")
        return Status(ready == "true", *map(int, counts), float(age) if age else None, last_error)
