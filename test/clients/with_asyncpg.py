"""What docs/clients.md says of asyncpg. Prints TAP; needs setup.sql."""

import asyncio
import re
import textwrap
from datetime import date
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import asyncpg

PAGE = Path(__file__).parents[2] / "docs/clients.md"

# The table, the cast, a key that it has, and one that it lacks.
KEYS = [
    ("integers", "bigint", 2**53 + 1, 2**53),
    ("decimals", "numeric", Decimal("0.10"), Decimal("0.2")),
    ("floats", "float8", 0.1, 0.2),
    ("strings", "text", " é語😀 ", "é語😀"),
    ("uuids", "uuid", UUID("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"), UUID(int=1)),
    ("blobs", "bytea", b"\0\xff", b"\xff"),
    ("dates", "date", date(2024, 2, 29), date(2024, 3, 1)),
]


def check(name, actual, expected):
    print("ok" if actual == expected else "not ok", f"- asyncpg: {name}")
    if actual != expected:
        print(f"# got {actual!r}, expected {expected!r}")


async def test_example(conn):
    """Runs the page's lines, each of which may state its value in a comment."""
    code = re.search(r"^## asyncpg\n.*?```python\n(.*?)```", PAGE.read_text(), re.M | re.S)[1]
    code, stated = re.subn(r"(?m)^(await .*)  # (.*)$", r"check('the example', \1, \2)", code)
    check("the example states its results", stated, 2)
    names = {"check": check}
    exec("async def example(conn):\n" + textwrap.indent(code, "    "), names)
    await conn.execute("""
        BEGIN;
        CREATE TABLE orders AS SELECT 2 AS id;
        CREATE INDEX orders_known ON orders USING bloomfilter (id);
        CREATE TABLE known AS SELECT cbf_agg(42) AS ids""")
    await names["example"](conn)
    await conn.execute("ROLLBACK")


async def main():
    conn = await asyncpg.connect()

    async def value(query, *parameters):
        try:
            return await conn.fetchval(query, *parameters)
        except asyncpg.DataError as error:
            return "expected str" if "expected str" in str(error) else str(error)

    await test_example(conn)
    for table, cast, present, absent in KEYS:
        probes = await conn.fetch("SELECT one, many FROM probes WHERE keys = $1", table)
        keys, expected = [present, absent, None], [True, False, None]
        check(f"{table} as {cast}",
              [[await value(one.replace("?", f"$1::{cast}"), key) for key in keys]
               for one, _ in probes], [expected] * 7)
        check(f"{table} as {cast}[]",
              [await value(many.replace("?", f"$1::{cast}[]"), keys) for _, many in probes if many],
              [expected] * 5)

    check("only a str needs no cast",
          [await value("SELECT bloom_contains('integers_index', $1)", key) for key in ("42", 42)],
          [True, "expected str"])
    check("a list needs a cast",
          await value("SELECT bloom_contains_each('strings_index', $1)", ["42"]), "expected str")
    check("jsonb is its text",
          [await value("SELECT bf_agg(jsonb '{}') @> $1::jsonb", key) for key in ("{}", {})],
          [True, "expected str"])

    text, raw = await conn.fetchrow("SELECT cbf, cbf::bytea FROM integers_values")
    check("a filter arrives as hex", text, "\\x" + raw.hex())
    check("a filter goes back as hex, or as bytes with two casts",
          [await value(f"SELECT cbf_contains({parameter}, 42)", form)
           for parameter, form in [("$1", text), ("$1::bytea::cbf", raw), ("$1::cbf", raw)]],
          [True, True, "expected str"])
    await conn.close()


asyncio.run(main())
