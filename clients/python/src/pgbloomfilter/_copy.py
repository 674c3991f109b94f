"""A copy of an index, and the call that brings it up to date. See docs/following.md."""

import math
from dataclasses import dataclass, replace
from time import monotonic

import psycopg
from psycopg.sql import SQL, Identifier

from ._filter import Filter
from ._links import Link, Query

# As bytes, the name reads the same in every client encoding.
_FIND_SCHEMA = SQL("""
    SELECT pg_catalog.convert_to(n.nspname::pg_catalog.text, 'UTF8'),
        pg_catalog.convert_to(pg_catalog.getdatabaseencoding()::pg_catalog.text, 'UTF8')
    FROM pg_catalog.pg_extension e, pg_catalog.pg_namespace n
    WHERE e.extname OPERATOR(pg_catalog.=) 'bloomfilter'
      AND n.oid OPERATOR(pg_catalog.=) e.extnamespace""")

# A backend that waits for a lock would not notice that we gave up. The second CASE sets
# its limit before the call, and for this statement alone, as a pooler requires.
# Of the types that can be keys, only name and its domains are 64 bytes long.
_SYNC = SQL("""
    SELECT token, CASE WHEN token IS NOT NULL THEN snapshot::pg_catalog.bytea END, added,
        CASE WHEN snapshot IS NOT NULL THEN ARRAY(
            SELECT attnum FROM pg_catalog.pg_attribute
            WHERE attrelid OPERATOR(pg_catalog.=) pg_catalog.to_regclass(%s::pg_catalog.text)
              AND attlen OPERATOR(pg_catalog.=) 64) END
    FROM {}.bloom_sync(
        CASE WHEN pg_catalog.set_config('lock_timeout', %s, true) IS NOT NULL
             THEN %s::pg_catalog.text END,
        %s::pg_catalog.bytea)""")

_MAX_NAME_BYTES = 63


@dataclass(frozen=True, slots=True)
class Copy:
    """Has every key committed before `as_of`. Later copies share `added`, which only grows."""

    snapshot: Filter
    added: set[int]
    token: bytes
    as_of: float
    encoding: str
    name_columns: list[int]  # Numbered from 1.

    def __contains__(self, key: object) -> bool:
        hashes = self.snapshot._hashes(key)
        return (
            not self.added.isdisjoint(hashes)
            or self.snapshot._has_any(hashes)
            or self._changes_when_stored(key)
        )

    def _changes_when_stored(self, key: object) -> bool:
        """The row of such a key has another hash."""
        # That encoding stores U+00A6 as U+FFE4.
        if self.encoding == "EUC_JP" and "\u00a6" in repr(key):
            return True
        for column in self.name_columns:
            field = key[column - 1] if isinstance(key, tuple) else key
            if isinstance(field, str) and self._most_bytes(field) > _MAX_NAME_BYTES:
                return True
        return False

    def _most_bytes(self, text: str) -> int:
        if self.encoding == "UTF8":
            return len(text.encode())
        return sum(1 if character.isascii() else 4 for character in text)


class Index:
    def __init__(self, link: Link, name: str, lock_timeout: float) -> None:
        self.link = link
        self.name = name
        self._lock_timeout = f"{math.ceil(lock_timeout * 1000)}ms"
        self._query: Query | None = None
        self._encoding = ""

    def _compose(self) -> Query:
        row = self.link.fetch(_FIND_SCHEMA, ())
        if row is None:
            raise psycopg.ProgrammingError("the database lacks the extension bloomfilter")
        self._encoding = row[1].decode()
        return _SYNC.format(Identifier(row[0].decode().replace("%", "%%")))

    def catch_up(self, copy: Copy | None) -> Copy:
        as_of = monotonic()
        # A failure leaves no query behind, in case the extension has moved.
        query, self._query = self._query or self._compose(), None
        arguments = (self.name, self._lock_timeout, self.name, copy and copy.token)
        row = self.link.fetch(query, arguments)
        self._query = query

        assert row is not None
        token, snapshot, added, name_columns = row
        if token is None:
            raise psycopg.ProgrammingError(
                f"index {self.name} can't be followed without the option recent_keys; "
                "use ALTER INDEX ... SET (recent_keys = 65536) and REINDEX, for each partition too"
            )
        if snapshot is not None:
            return Copy(Filter(snapshot), set(), token, as_of, self._encoding, name_columns)
        assert copy is not None
        copy.added.update(h % 2**64 for h in added)
        return replace(copy, token=token, as_of=as_of)
