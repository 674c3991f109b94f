"""The bytes that stand for a key, as docs/keys.md and docs/format.md define them.

Where the server might read a key in another way than we do, it is refused.
"""

import itertools
import math
import re
import struct
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_interface
from numbers import Integral
from typing import Any, NamedTuple
from uuid import UUID

ROW = 14
JSONB = 19

_NULL_FIELD = b"\xff\xff\xff\xff"
_EPOCH = datetime(2000, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_NUMERIC_EXPONENTS = range(-16383, 131072)
_WHITE_SPACE = " \t\n\r\f\v"
_NUMBER = r"[+-]?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|inf|infinity)|nan"
_TRUE = "t|tr|tru|true|y|ye|yes|on|1"
_FALSE = "f|fa|fal|fals|false|n|no|of|off|0"
_UUID = r"([\da-f]{4}-?){7}[\da-f]{4}"
_BARE_HEX = re.compile(r"\s*(?:0x)?([\da-f]+)\s*", re.ASCII | re.IGNORECASE)
_MAX_AMBIGUOUS_FIELDS = 8

_int64 = struct.Struct("<q").pack


def _spelled(pattern: str, text: str) -> str:
    """Python's parsers take spellings that the server's don't, so a pattern goes first."""
    text = text.strip(_WHITE_SPACE).lower()
    if not re.fullmatch(pattern, text, re.ASCII):
        raise ValueError("the text does not spell one")
    return text


def _number(key: int | Integral | Decimal | str) -> bytes:
    if isinstance(key, bool):
        raise TypeError("a bool is not a number")
    if isinstance(key, int) and -(2**63) <= key < 2**63:
        return _int64(key)
    if isinstance(key, str):
        key = Decimal(_spelled(_NUMBER, key))
    elif not isinstance(key, Decimal):
        key = Decimal(int(key))

    if key.is_nan():
        return b"numeric:NaN"
    if key.is_zero():
        return _int64(0)
    if key.adjusted() not in _NUMERIC_EXPONENTS:
        raise ValueError("it is out of range for numeric")
    # Decimal.normalize() would round to the context's precision.
    whole, _, fraction = format(key, "f").partition(".")
    fraction = fraction.rstrip("0")
    if not fraction and -(2**63) <= key < 2**63:
        return _int64(int(whole))
    return f"numeric:{whole}.{fraction}".rstrip(".").encode()


def _hex(pattern: str, text: str) -> bytes:
    return bytes.fromhex(re.sub("[-:.{}]", "", _spelled(pattern, text)))


def _uuid(key: UUID | str) -> bytes:
    return key.bytes if isinstance(key, UUID) else _hex(rf"{_UUID}|\{{{_UUID}\}}", key)


def _macaddr(key: str) -> bytes:
    return _hex(r"([\da-f]{2}[-:.]?){5}[\da-f]{2}", key)


def _macaddr8(key: str) -> bytes:
    address = _hex(r"(([\da-f]{2}[-:.]?){5}|([\da-f]{2}[-:.]?){7})[\da-f]{2}", key)
    return address if len(address) == 8 else address[:3] + b"\xff\xfe" + address[3:]


def _bytea(key: bytes | bytearray | memoryview | str) -> bytes:
    if not isinstance(key, str):
        return bytes(key)
    if key.startswith("\\x"):
        return bytes.fromhex(key[2:])
    if "\\" in key or not key.isascii():
        raise ValueError("the text is ambiguous; pass bytes")
    return key.encode()


def _bytea_readings(key: object) -> list[object]:
    """Bare hex stands for its characters, and also for the bytes that it spells."""
    match = _BARE_HEX.fullmatch(key) if isinstance(key, str) else None
    return [key, bytes.fromhex(match[1])] if match and len(match[1]) % 2 == 0 else [key]


def _boolean(key: bool | str) -> bytes:
    if isinstance(key, str):
        key = _spelled(f"{_TRUE}|{_FALSE}", key) in _TRUE.split("|")
    return bytes([key])


def _date(key: date) -> bytes:
    if isinstance(key, datetime):
        raise TypeError("a datetime is not a date")
    return _int64(key.toordinal() - _EPOCH.toordinal())


def _timestamp(key: datetime) -> bytes:
    if key.utcoffset() is not None:
        raise TypeError("the datetime must be naive")
    return _int64((key - _EPOCH) // _MICROSECOND)


def _timestamptz(key: datetime) -> bytes:
    if key.utcoffset() is None:
        raise TypeError("the datetime must have a time zone")
    return _int64((key - _EPOCH.replace(tzinfo=timezone.utc)) // _MICROSECOND)


def _clock(key: time) -> bytes:
    return _int64(((key.hour * 60 + key.minute) * 60 + key.second) * 10**6 + key.microsecond)


def _time(key: time) -> bytes:
    if key.tzinfo is not None:
        raise TypeError("the time must be naive")
    return _clock(key)


def _timetz(key: time) -> bytes:
    offset = key.utcoffset()
    if offset is None:
        raise TypeError("the time must have a fixed offset from UTC")
    if offset.microseconds:
        raise ValueError("its offset has a fraction of a second")
    return _clock(key) + _int64(offset // timedelta(seconds=1))


def _interval(key: timedelta) -> bytes:
    return _int64(key.days) + _int64(key.seconds * 10**6 + key.microseconds)


def _json_head(tag: bytes, size: int) -> bytes:
    return tag + struct.pack("<I", size)


def _json_number(number: int | float | Decimal) -> bytes:
    """A float stands for its shortest text, which is what json.dumps() writes."""
    exact = Decimal(float.__repr__(number) if isinstance(number, float) else number)
    sign, digits, exponent = exact.as_tuple()
    if not isinstance(exponent, int):
        raise ValueError("JSON has no NaN or infinity")
    kept = "".join(map(str, digits)).rstrip("0")
    text = f"{'-' * sign}{kept}e{exponent + len(digits) - len(kept)}" if kept else "0e0"
    return _json_head(b"d", len(text)) + text.encode()


def _json(value: object) -> bytes:
    if value is None:
        return b"n"
    if isinstance(value, bool):
        return b"t" if value else b"f"
    if isinstance(value, int | float | Decimal):
        return _json_number(value)
    if isinstance(value, str):
        text = str.encode(value)
        return _json_head(b"s", len(text)) + text
    if isinstance(value, list):
        return _json_head(b"a", len(value)) + b"".join(map(_json, value))
    if not isinstance(value, dict):
        raise TypeError(f"JSON has no {type(value).__name__}")
    if not all(isinstance(name, str) for name in value):
        raise TypeError("the names in a JSON object must be str")
    members = [(_json(name), _json(member)) for name, member in value.items()]
    members.sort(key=lambda member: (len(member[0]), member[0]))
    return _json_head(b"o", len(members)) + b"".join(name + member for name, member in members)


def _inet(key: object) -> bytes:
    address = ip_interface(_spelled(r"[\da-f:.]+(/\d+)?", str(key)))
    return bytes([address.version, address.network.prefixlen]) + address.packed


def _float(key: float | str) -> float:
    """Adding zero turns -0 into 0, and math.nan has no sign or payload."""
    value = float(_spelled(_NUMBER, key)) if isinstance(key, str) else key
    return math.nan if math.isnan(value) else value + 0.0


def _nearest_real(value: float) -> float:
    return float(struct.unpack("<f", struct.pack("<f", value))[0])


def _real(key: float | str) -> bytes:
    value = _float(key)
    nearest = _nearest_real(value)
    # The server rounds a tie one way from a double, and may round it the other way from text.
    opposite = value + (value - nearest)
    if opposite != nearest and _nearest_real(opposite) == opposite:
        raise ValueError("it lies halfway between two reals")
    return struct.pack("<f", nearest + 0.0)


class Family(NamedTuple):
    name: str
    types: tuple[type, ...]
    to_bytes: Callable[[Any], bytes]
    # All that a key may stand for, itself first. None if no key of the family is ambiguous.
    readings: Callable[[Any], list[object]] | None = None

    def encode(self, key: object) -> bytes:
        try:
            if not isinstance(key, self.types):
                raise TypeError("pass " + " or ".join(each.__name__ for each in self.types))
            return self.to_bytes(key)
        except (TypeError, ValueError, ArithmeticError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(
                f"the filter holds {self.name} keys, and can't take this {type(key).__name__}: "
                f"{error}"
            ) from None


FAMILIES = {
    1: Family("number", (int, Decimal, str, Integral), _number),
    2: Family("text", (str,), str.encode),
    3: Family("char(n)", (str,), lambda key: str.encode(key).rstrip(b" ")),
    4: Family("uuid", (UUID, str), _uuid),
    5: Family("bytea", (bytes, bytearray, memoryview, str), _bytea, _bytea_readings),
    6: Family("boolean", (bool, str), _boolean),
    7: Family("date", (date,), _date),
    8: Family("timestamp", (datetime,), _timestamp),
    9: Family("timestamptz", (datetime,), _timestamptz),
    10: Family("inet", (IPv4Address, IPv6Address, IPv4Network, IPv6Network, str), _inet),
    11: Family("macaddr", (str,), _macaddr),
    12: Family("real", (float, str), _real),
    13: Family("double precision", (float, str), lambda key: struct.pack("<d", _float(key))),
    15: Family("time", (time,), _time),
    16: Family("timetz", (time,), _timetz),
    17: Family("interval", (timedelta,), _interval),
    18: Family("macaddr8", (str,), _macaddr8),
    # A str could be JSON text, as on the server, or the JSON string that a driver has decoded.
    19: Family("jsonb", (dict, list, bool, int, float, Decimal), _json),
}


def row_family(fields: list[Family]) -> Family:
    def to_bytes(row: tuple[object, ...]) -> bytes:
        if len(row) != len(fields):
            raise TypeError(f"it has {len(row)} fields")
        parts = []
        for family, field in zip(fields, row, strict=True):
            if field is None:
                if family is FAMILIES[JSONB]:
                    raise TypeError("None in a jsonb field could be SQL's NULL or JSON's null")
                parts.append(_NULL_FIELD)
            else:
                data = family.encode(field)
                parts += [struct.pack("<I", len(data)), data]
        return b"".join(parts)

    def readings(row: tuple[object, ...]) -> list[object]:
        choices = [
            family.readings(field) if family.readings else [field]
            for family, field in zip(fields, row, strict=True)
        ]
        if sum(len(each) > 1 for each in choices) > _MAX_AMBIGUOUS_FIELDS:
            raise ValueError(
                f"a row key can have at most {_MAX_AMBIGUOUS_FIELDS} fields of bare hex; pass bytes"
            )
        return list(itertools.product(*choices))

    name = f"({', '.join(field.name for field in fields)})"
    return Family(name, (tuple,), to_bytes, readings if any(f.readings for f in fields) else None)
