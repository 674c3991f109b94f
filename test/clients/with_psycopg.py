"""Keys, arrays and filters through psycopg 3. Prints TAP; needs setup.sql."""

from datetime import date
from decimal import Decimal
from math import inf, nan
from uuid import UUID

import psycopg
from psycopg.adapt import Dumper
from psycopg.pq import Format
from psycopg.types import TypeInfo

KNOWN_UUID = UUID("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")

# The table, what is passed, keys that it has, and one that it lacks.
KEYS = [
    ("integers", "int", [42, -7, 70000, 5000000000, 2**53 + 1, -2**63], 2**53),
    ("integers", "small int", [42, -7], 43),
    ("integers", "Decimal", [Decimal("42.00"), Decimal("7e4")], Decimal("42.5")),
    ("integers", "str", ["42", "9007199254740993"], "43"),
    ("decimals", "huge int", [42, 10**30], 10**30 + 1),
    ("decimals", "Decimal", [Decimal("0.10"), Decimal("1e-7")], Decimal("0.2")),
    ("strings", "str", ["", "42", "NULL", " é語😀 ", "{\"a\\b',}"], "é語😀"),
    ("uuids", "UUID", [KNOWN_UUID], UUID(int=1)),
    ("uuids", "str", [str(KNOWN_UUID).upper(), KNOWN_UUID.hex], UUID(int=1).hex),
    ("blobs", "bytes", [b"", b"\0\xff", b"a\\\\b"], b"a\\b"),
    ("dates", "date", [date(2024, 2, 29)], date(2024, 3, 1)),
]

connection = psycopg.connect(autocommit=True)


class Session:
    """One way to send parameters and to receive results."""

    def __init__(self, name, placeholder, cursor):
        self.name = name
        self.placeholder = placeholder
        self.cursor = cursor

    def value(self, query, *parameters):
        """The query's one value, or its error as a string."""
        try:
            self.cursor.execute(query.replace("?", self.placeholder), parameters)
        except psycopg.Error as error:
            return str(error.diag.message_primary or error)
        return self.cursor.fetchone()[0]

    def check(self, name, actual, expected):
        print("ok" if actual == expected else "not ok", f"- psycopg, {self.name}: {name}")
        if actual != expected:
            print(f"# got {actual!r}, expected {expected!r}")


def test_keys(session, table, passed, present, absent, cast=None):
    keys = [*present, absent, None]
    expected = [True] * len(present) + [False, None]
    probes = connection.execute("SELECT one, many FROM probes WHERE keys = %s", [table]).fetchall()
    if cast:
        probes = [(one.replace("?", f"?::{cast}"), many and many.replace("?", f"?::{cast}[]"))
                  for one, many in probes]

    session.check(f"{table} as {passed}",
                  [[session.value(one, key) for key in keys] for one, _ in probes], [expected] * 7)
    session.check(f"{table} as a list of {passed}",
                  [[session.value(many, keys), session.value(many, [])]
                   for _, many in probes if many], [[expected, []]] * 5)


def test_floats(session):
    """Written into the query, a float is a numeric literal."""
    literal = session.name == "literals"

    test_keys(session, "floats", "float", [0.1, -0.0, 1e300, nan, -inf], inf,
              cast="float8" if literal else None)
    session.check("a float is a number only as a literal",
                  session.value("SELECT bloom_contains('integers_index', ?)", 42.0),
                  literal or "filter holds number keys, not double precision keys")


def test_other_keys(session):
    value, check = session.value, session.check

    check("an int is refused as a float",
          value("SELECT bloom_contains('floats_index', ?)", 0),
          "filter holds double precision keys, not number keys")
    check("an int is refused as text",
          value("SELECT bloom_contains('strings_named', ?)", 42),
          "filter holds text keys, not number keys")
    check("a row of parameters",
          value("SELECT bf_agg((7, 'a,b'::text)) @> (?::bigint, ?::text)", 7, "a,b"), True)
    if session.name != "binary":
        check("a tuple", [value("SELECT bf_agg((7, 'a,\"b'::text)) @> ?", (n, 'a,"b'))
                          for n in (7, 8)], [True, False])
    check("a named filter takes and gives up keys",
          [value("SELECT bloom_add('scratch', ?)", "1"),
           value("SELECT bloom_add_all('scratch', ?)", [1, 2**40]),
           value("SELECT bloom_remove_all('scratch', ?)", ["1", "1", str(2**40), "5"])],
          [True, [False, True], [True, True, True, False]])


def test_filter(session, kind):
    value, check = session.value, session.check
    fetch = f"SELECT {kind} FROM integers_values"
    raw = value(f"SELECT {kind}::bytea FROM integers_values")

    # Having no loader for the type, psycopg returns what the server sent.
    check(f"{kind} arrives as its bytes, or their hex", value(fetch),
          raw if session.name == "binary" else "\\x" + raw.hex())
    for form in raw, "\\x" + raw.hex():
        check(f"{kind} goes back as {type(form).__name__}",
              value(f"SELECT ?::{kind} = ({fetch})", form), True)
    check(f"{kind} is changed and probed",
          value(f"SELECT {kind}_contains_each({kind}_add(?::{kind}, ?), ?)", raw, 1, [1, 2, 42]),
          [True, False, True])
    check(f"{kind} is stored from bytes",
          [value(f"INSERT INTO saved ({kind}) VALUES (?) RETURNING true", raw),
           value(f"DELETE FROM saved RETURNING {kind}::bytea")], [True, raw])


def test_binary_input(kind):
    """Bytes under the filter's own type go to its receive function, not to the cast."""
    class FilterDumper(Dumper):
        format = Format.BINARY
        oid = TypeInfo.fetch(connection, kind).oid

        def dump(self, obj):
            return obj

    session = Session("binary", "%b", connection.cursor(binary=True))
    session.cursor.adapters.register_dumper(bytes, FilterDumper)
    raw = session.value(f"SELECT {kind} FROM integers_values")
    session.check(f"{kind} goes back as itself",
                  session.value(f"SELECT {kind}_contains_each(?, ?)", raw, [42, 43]), [True, False])


for session in (Session("default", "%s", connection.cursor()),
                Session("text", "%t", connection.cursor()),
                Session("binary", "%b", connection.cursor(binary=True)),
                Session("literals", "%s", psycopg.ClientCursor(connection))):
    for case in KEYS:
        test_keys(session, *case)
    test_floats(session)
    test_other_keys(session)
    for kind in "cbf", "bf", "cf":
        test_filter(session, kind)
for kind in "cbf", "bf", "cf":
    test_binary_input(kind)
