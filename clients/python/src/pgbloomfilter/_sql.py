"""Keys as text with a type, for the frameworks, whose own parameters may lose that type."""

import json
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from uuid import UUID


def _json_name(name: object) -> str:
    """As json.dumps() stored it. str() would differ for an enum, a bool and None."""
    return json.dumps(name if isinstance(name, str) else json.dumps(name))


def json_text(value: object) -> str:
    """Unlike json.dumps(), it takes a Decimal, and keeps all its digits."""
    if isinstance(value, dict):
        members = (f"{_json_name(name)}:{json_text(each)}" for name, each in value.items())
        return "{" + ",".join(members) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(json_text, value)) + "]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value)


def spell(key: object) -> tuple[str, str] | None:
    """Returns text that reads the same under any settings, and its SQL type, if one is needed."""
    match key:
        case float():
            return float.__repr__(key), "float8"
        case int() if not -(2**63) <= key < 2**63:
            return str(Decimal(key)), "numeric"
        case Decimal():
            return str(key), "numeric"
        case dict() | list():
            return json_text(key), "jsonb"
        case IPv4Address() | IPv6Address() | IPv4Network() | IPv6Network():
            return str(key), "inet"
        case UUID():
            return str(key), "uuid"
        case datetime():
            return key.isoformat(), "timestamp" if key.utcoffset() is None else "timestamptz"
        case date():
            return key.isoformat(), "date"
        case time():
            return key.isoformat(), "time" if key.tzinfo is None else "timetz"
        case timedelta():
            return f"P{key.days}DT{key.seconds}.{key.microseconds:06}S", "interval"
    return None
