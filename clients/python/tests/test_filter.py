"""A Filter gives the server's answers, and refuses what it can't be sure of."""

import json
import pickle
import re
import struct
import tracemalloc
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal, localcontext
from ipaddress import ip_address, ip_interface, ip_network
from math import inf, nan
from uuid import UUID

import pytest
from support import ROOT
from xxhash import xxh3_64_intdigest

from pgbloomfilter import Filter, FormatError

AN_UUID = UUID("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")
NOON = datetime(2024, 2, 29, 12)
EAST = timezone(timedelta(hours=2))


@pytest.fixture(scope="module")
def db(server):
    with server.database("postgres") as db:
        db.run("CREATE EXTENSION bloomfilter")
        yield db


def filter_of(db, key):
    return Filter(db.value(f"SELECT bf_agg({key}, 1000, 1e-9)::bytea"))


# By type, a pattern for the keys that Python has no value for, or only one that we refuse.
BEYOND_PYTHON = {
    "date": "infinity", "timestamp": "infinity", "timestamptz": "infinity",
    "time": "^24", "timetz": "^24", "interval": "years", "jsonb": '^(null|")',
}


def each_vector(file):
    vectors = json.loads((ROOT / "test/vectors" / file).read_bytes())
    return pytest.mark.parametrize("vector", vectors, ids=lambda vector: vector["name"])


@each_vector("keys.json")
def test_vectors_of_keys(db, vector):
    """Each key is passed as psycopg returns it."""
    local, is_row = Filter(vector["filter"]), vector["family"] == "row"
    query = "SELECT " + ", ".join(f"%s::{each}" for each in vector["types"])
    beyond = BEYOND_PYTHON.get(vector["family"], "(?!)")
    for case in vector["keys"]:
        fields = case["key"] if is_row else [case["key"]]
        if not re.search(beyond, fields[0] or ""):
            row = db.run(query, *fields).fetchone()
            key = row if is_row else row[0]
            assert (key in local, local._hashes(key)) == (case["found"], [int(case["hash"], 16)])
    for case in vector["texts"]:
        assert ((tuple(case["key"]) if is_row else case["key"]) in local) == case["found"], case


@each_vector("filters.json")
def test_vectors_of_filters(vector):
    local = Filter(vector["filter"])
    found = [key for key in range(1, vector["last"] + 1) if key in local]
    assert found == [*range(1, vector["added"] + 1), *vector["false_positives"]]


@each_vector("foreign.json")
def test_vectors_of_other_libraries(vector):
    with pytest.raises(FormatError, match="another library"):
        Filter(vector["filter"])


# A key in SQL, the ways to write it, and other keys.
SPELLINGS = [
    ("42", [42, Decimal("42.00"), Decimal("4.2e1"), " +042\n", "42.", "4.2E1"], [-42, "42.5"]),
    ("0", [0, Decimal("-0.0"), Decimal("0e999999"), "-0"], [2**64]),
    ("-9223372036854775808", [-2**63, Decimal(-2**63)], [2**63]),
    ("9223372036854775808", [2**63, Decimal(2**63), f"{2**63}.0"], [-2**63]),
    ("1e5000", [10**5000, Decimal("1e5000")], [10**5000 + 1, 10**4999]),
    ("-0.00000012", [Decimal("-1.20e-7"), "-.00000012"], [Decimal("1.2e-7")]),
    ("1." + "1" * 40, [Decimal("1." + "1" * 40 + "0")], [Decimal("1." + "1" * 39)]),
    ("'NaN'::numeric", [Decimal("NaN"), Decimal("-NaN"), Decimal("sNaN"), "nan"], ["inf"]),
    ("'-Infinity'::numeric", [Decimal("-inf"), "-Infinity"], [Decimal("inf")]),
    ("4294967295::oid", [2**32 - 1], [-1]),
    ("'é😀 '::text", ["é😀 "], ["é😀"]),
    ("'ab'::char(5)", ["ab", "ab   "], [" ab", "ab\t"]),
    (f"'{AN_UUID}'::uuid", [AN_UUID, str(AN_UUID).upper(), f" {{{AN_UUID.hex}}} "], [UUID(int=1)]),
    ("'ab'::bytea", [b"ab", bytearray(b"ab"), memoryview(b"a-b")[::2], "\\x6162", "ab", "6162"],
     ["6163"]),
    ("true", [True, "t", " YES ", "1"], [False, "off", "0"]),
    ("date '0001-01-01'", [date.min], [date.max]),
    ("timestamp '9999-12-31 23:59:59.999999'", [datetime.max], [NOON]),
    ("timestamptz '2024-02-29 10:00+00'", [NOON.replace(tzinfo=EAST)],
     [NOON.replace(tzinfo=timezone.utc), datetime.min.replace(tzinfo=EAST)]),
    ("inet '10.0.0.0'", [ip_address("10.0.0.0"), ip_network("10.0.0.0/32")], ["10.0.0.0/8"]),
    ("cidr '2001:db8::/32'", [ip_network("2001:db8::/32"), ip_interface("2001:db8::/32"),
                              "2001:DB8:0::/32"], ["2001:db8::"]),
    ("macaddr '08:00:2b:01:02:03'", ["08-00-2B-01-02-03", "0800.2b01.0203"], ["08002b010204"]),
    ("macaddr8 '08:00:2b:01:02:03'", ["08-00-2B-01-02-03", "0800.2bff.fe01.0203"], ["0" * 16]),
    ("time '23:59:59.999999'", [time.max], [time.min]),
    ("timetz '12:00-03:30:01'", [time(12, tzinfo=timezone(-timedelta(seconds=12601)))],
     [time(15, 30, 1, tzinfo=timezone.utc), time(12, tzinfo=timezone(timedelta(seconds=12601)))]),
    ("interval '1 year -1 us'", [timedelta(360, microseconds=-1)], [timedelta(365), timedelta.max]),
    ("interval '-25:00'", [timedelta(hours=-25)], [timedelta(hours=25)]),
    ("jsonb '1200.0'", [1200, 1.2e3, Decimal("12.00e2")], [[1200], 120, -1200]),
    ("jsonb 'false'", [False], [0, True, [], {}]),
    ("jsonb '[0, -0.1, 1e-7, 1e22, 12345678901234567890.1]'",
     [[-0.0, -0.1, 1e-7, 10**22, Decimal("12345678901234567890.10")]],
     [[0, -0.1, 1e-7, 1e22, 12345678901234567890.1]]),
    ("""jsonb '{"é": [null, true], "z": "😀", "ab": {}}'""",
     [{"ab": {}, "é": [None, True], "z": "😀"}], [{"ab": [], "é": [None, True], "z": "😀"}]),
    ("jsonb_build_object(repeat('a', 256), 1, 'b', 2)", [{"a" * 256: 1, "b": 2}], [{"b": 2}]),
    ("(1, jsonb '[2]')", [(1, [2])], [(1, 2), (1, [None]), (None, [2])]),
    ("real '0.1'", [0.1, 0.10000000149011612, "0.1"], [0.2, inf]),
    ("real '3.4028235e38'", [3.4028235e38], [inf]),
    ("real '0'", [0.0, -0.0], [1e-45]),
    ("real 'NaN'", [nan, -nan], [0.0]),
    ("float8 '-0'", [0.0, -0.0, "-0"], [5e-324]),
    ("float8 'NaN'", [nan, -nan, struct.unpack("<d", b"\1\0\0\0\0\0\xf8\x7f")[0]], [inf]),
    ("(7, ''::text, NULL::date)", [(7, "", None), ("7.0", "", None)], [(7, None, None)]),
]


@pytest.mark.parametrize("key, same, others", SPELLINGS, ids=[case[0] for case in SPELLINGS])
def test_spellings(db, key, same, others):
    local = filter_of(db, key)
    with localcontext() as context:
        context.prec = 3
        assert [each in local for each in same] == [True] * len(same)
        assert [each in local for each in others] == [False] * len(others)
    for text in same + others:
        if isinstance(text, str):
            assert db.value("SELECT bf_contains(%s::bf, %s)", bytes(local), text) == (text in local)


# A key in SQL, keys of other families, and those that are none of its own.
REFUSALS = [
    ("1", [True, 1.0, b"1", (1,), [1]], ["", "one", "1_", "١", Decimal("1e999999999"), "1e-99999"]),
    ("'1'::text", [1, b"1", AN_UUID], ["\ud800"]),
    (f"'{AN_UUID}'::uuid", [AN_UUID.bytes, AN_UUID.int], [AN_UUID.urn, AN_UUID.hex[1:]]),
    ("'a'::bytea", [1, AN_UUID], ["\\141", "\\x6", "é"]),
    ("true", [1], ["o", "2"]),
    ("date '2024-02-29'", [NOON, "2024-02-29"], []),
    ("timestamp '2024-02-29'", [NOON.date(), NOON.replace(tzinfo=EAST), str(NOON)], []),
    ("now()", [NOON, NOON.date()], []),
    ("inet '10.0.0.1'", [167772161], ["10.0.0.256", "fe80::1%eth0", "10.0.0.1/255.0.0.0"]),
    ("macaddr '08:00:2b:01:02:03'", [b"\0" * 6], ["08:00:2b:01:02"]),
    ("macaddr8 '08:00:2b:01:02:03'", [b"\0" * 8], ["08:00:2b:01:02:03:04"]),
    ("time '12:00'", [NOON, time(12, tzinfo=EAST), "12:00"], []),
    ("timetz '12:00+02'", [time(12), "12:00+02"], [time(12, tzinfo=timezone(timedelta(0, 0, 1)))]),
    ("interval '1 day'", [1, "1 day", time(12)], []),
    ("jsonb '1'", ["1", b"1", (1,), {1: 1}, [NOON]], [nan, [Decimal("inf")], ["\ud800"]]),
    ("real '1'", [1, Decimal(1)], [1e39, 16777217.0, "7.038531e-26"]),
    ("float8 '1'", [1, True, Decimal(1)], ["1_0"]),
    ("(1, 'a'::text)", [1, [1, "a"], (1,), (1, "a", 2), (1, 2), "(1,a)"], [("a", "a")]),
    ("(1, jsonb 'null')", [(1, None), (1, "null")], []),
]


@pytest.mark.parametrize("key, wrong, bad", REFUSALS, ids=[case[0] for case in REFUSALS])
def test_refusals(db, key, wrong, bad):
    local = filter_of(db, key)
    for error, keys in (TypeError, wrong), (ValueError, bad):
        for each in keys:
            with pytest.raises(error, match="the filter holds"):
                local.__contains__(each)
    with pytest.raises(TypeError, match="None"):
        local.__contains__(None)


def test_no_family_yet(db):
    local = Filter(db.value("SELECT bf_empty(10)"))
    assert 1 not in local and "a" not in local


def test_forms_of_a_value(db):
    text, raw = db.run("SELECT f, f::bytea FROM (SELECT cf_agg(1)) t (f)").fetchone()
    for form in text, bytearray(raw), memoryview(raw), raw:
        assert 1 in Filter(form) and bytes(Filter(form)) == raw
    assert 1 in pickle.loads(pickle.dumps(Filter(raw)))
    with pytest.raises(TypeError, match="not int"):
        Filter(2**40)
    with pytest.raises(FormatError, match="hex"):
        Filter("products_known")


def altered(raw, offset, data):
    body = raw[:offset] + data + raw[offset + len(data):-8]
    return body + struct.pack("<Q", xxh3_64_intdigest(body))


@pytest.mark.parametrize("offset, data, message", [
    (0, b"\0", "does not begin"), (1, b"\2", "version 2"), (2, b"\4", "unknown feature"),
    (6, b"\xc8", "key family 200"), (6, b"\0", "no key family"), (39, b"\1", "unknown feature"),
    (36, b"\xff\xff", "layers"), (40, b"\xff" * 8, "length"), (5, b"\1", "length"),
    (48, bytes(8), "impossible table"), (66, b"\0\0", "impossible table"),
])
def test_bad_head(db, offset, data, message):
    with pytest.raises(FormatError, match=message):
        Filter(altered(bytes(filter_of(db, "1")), offset, data))


@pytest.mark.parametrize("kind", ["bf", "cbf", "cf"])
@pytest.mark.parametrize("count", [2, 100])
def test_damage(db, kind, count):
    raw = db.value(f"SELECT {kind}_agg((n, n), 100)::bytea FROM generate_series(1, {count}) n")
    for at in range(len(raw)):
        for damaged in raw[:at], raw[:at] + bytes([raw[at] ^ 1]) + raw[at + 1:]:
            with pytest.raises(FormatError):
                Filter(damaged)

    # With a good checksum, a head may still be wrong in any way.
    tracemalloc.start()
    for at in range(74):
        for byte in 0, 1, 2, 64, 255:
            with suppress(FormatError, TypeError):
                Filter(altered(raw, at, bytes([byte]))).__contains__((1, 1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e6


def test_too_many_fields_of_bare_hex(db):
    wide = filter_of(db, "(" + ", ".join(["'\\x12'::bytea"] * 9) + ")")
    assert ("12",) * 8 + (b"\x12",) in wide
    with pytest.raises(ValueError, match="at most 8 fields"):
        _ = ("12",) * 9 in wide
