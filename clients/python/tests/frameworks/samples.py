"""Keys of every type that the README lists: in SQL, in Python, and another of that type."""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum
from ipaddress import ip_address, ip_interface, ip_network
from math import inf, nan
from uuid import UUID

import pytest

EAST = timezone(timedelta(hours=2))
Color = Enum("Color", {"RED": "red"}, type=str)

KEYS = [
    ("-7", -7, 2**70),
    ("1.50", Decimal("1.5"), Decimal("NaN")),
    (r"text '50% \\ :it''s'", r"50% \\ :it's", "50"),
    ("true", True, False),
    ("float8 '0.1'", 0.1, -inf),
    ("float8 'NaN'", nan, 1.0),
    (f"uuid '{UUID(int=1)}'", UUID(int=1), UUID(int=2)),
    (r"bytea '\x00ff'", b"\0\xff", rb"\x00ff"),
    ("date '2024-02-03'", date(2024, 2, 3), date(2024, 3, 2)),
    ("timestamptz '2024-02-29 10:00Z'", datetime(2024, 2, 29, 12, tzinfo=EAST),
     datetime(2024, 2, 29, 10, tzinfo=EAST)),
    ("time '12:00:00.5'", time(12, 0, 0, 500000), time(12)),
    ("timetz '12:00+02'", time(12, tzinfo=EAST), time(10, tzinfo=timezone.utc)),
    ("interval '-1 us'", timedelta(microseconds=-1), timedelta(-1)),
    ("inet '10.0.0.1'", ip_address("10.0.0.1"), ip_interface("10.0.0.1/8")),
    ("cidr '2001:db8::/32'", ip_network("2001:db8::/32"), ip_address("2001:db8::")),
    ("""jsonb '{"a": [1.00000000000000000001, null, "%sé"]}'""",
     {"a": [Decimal("1.00000000000000000001"), None, "%sé"]}, {"a": [1, None, "%sé"]}),
    ("""jsonb '{"red": 0, "true": 0, "null": 0}'""",
     {Color.RED: 0, True: 0, None: 0}, {"Color.RED": 0, "True": 0, "None": 0}),
    ("jsonb '[1, 2]'", [1, 2], []),
]
ROWS = [
    ("(7, text 'a', NULL::int, float8 '0.5', date '2024-02-03')",
     (7, "a", None, 0.5, date(2024, 2, 3)), ("7", "a", 1, 0.5, None)),
]


def each_key(keys):
    return pytest.mark.parametrize("sql, key, other", keys, ids=[case[0] for case in keys])
