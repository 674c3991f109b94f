"""Column types for SQLAlchemy, and a hook for Alembic.

Importing this also gives the functions in `func` their types, and lets arrays of filters be read.
"""

import json
from collections.abc import Callable
from typing import Any

from psycopg.types.json import Jsonb
from sqlalchemy import (
    ARRAY,
    BindParameter,
    Boolean,
    ColumnElement,
    Dialect,
    Table,
    Text,
    cast,
    func,
    literal,
    type_coerce,
)
from sqlalchemy.dialects.postgresql import psycopg, psycopg2
from sqlalchemy.dialects.postgresql.base import ischema_names
from sqlalchemy.sql.functions import GenericFunction
from sqlalchemy.types import NullType, UserDefinedType

from ._filter import Filter, Raw, to_bytes, to_text
from ._sql import json_text, spell


def include_object(
    item: object, name: str | None, kind: str, reflected: bool, compare_to: object
) -> bool:
    """For Alembic's context.configure(). A named filter is a table that no model describes."""
    if not (isinstance(item, Table) and reflected and compare_to is None):
        return True
    return not any(constraint.name == "bloom_shape" for constraint in item.constraints)


class _NamedType(UserDefinedType[Any]):
    cache_ok = True

    def __init__(self, name: str) -> None:
        self.name = name

    def get_col_spec(self, **context: Any) -> str:
        return self.name


class _LateKey(UserDefinedType[Any]):
    """A parameter whose value comes later. The driver knows the type of any key but JSON."""

    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        def process(key: Any) -> Any:
            if not isinstance(key, dict | list):
                return key
            return Jsonb(key, json_text) if dialect.driver == "psycopg" else json_text(key)

        return process


def _typed(key: Any) -> Any:
    """The key keeps its own type, as a literal too, where SQLAlchemy would give it the filter's."""
    if isinstance(key, BindParameter) and isinstance(key.type, NullType):
        return type_coerce(key, _LateKey())
    if isinstance(key, ColumnElement) or hasattr(key, "__clause_element__"):
        return key
    if isinstance(key, tuple):
        return func.ROW(*map(_typed, key), type_=_NamedType("record"))
    if isinstance(key, bytes | bytearray | memoryview):
        return func.decode(key.hex(), "hex", type_=_NamedType("bytea"))
    if isinstance(key, str) and "\\" in key:
        # Without a connection, SQLAlchemy may double the backslashes of a literal.
        return func.convert_from(_typed(key.encode()), "UTF8", type_=Text())
    if key is None or isinstance(key, str):
        return cast(key, Text)
    if spelled := spell(key):
        return cast(_typed(spelled[0]), _NamedType(spelled[1]))
    return literal(key)


def may_contain(keys: ColumnElement[bytes], key: Any) -> ColumnElement[bool]:
    return keys.bool_op("@>")(_typed(key))


class _FilterType(UserDefinedType[bytes]):
    sql_type: str

    class comparator_factory(UserDefinedType.Comparator[bytes]):
        def may_contain(self, key: Any) -> ColumnElement[bool]:
            return may_contain(self.expr, key)

    def get_col_spec(self, **context: Any) -> str:
        return self.sql_type

    def bind_expression(self, bindvalue: Any) -> ColumnElement[bytes]:
        return cast(bindvalue, self)

    def bind_processor(self, dialect: object) -> Callable[[Raw | Filter | None], str | None]:
        return lambda value: None if value is None else to_text(value)

    def literal_processor(self, dialect: object) -> Callable[[Any], str]:
        """With no backslash, it reads the same under any settings."""
        return lambda value: "NULL" if value is None else f"decode('{to_text(value)[2:]}', 'hex')"

    def result_processor(
        self, dialect: object, coltype: object
    ) -> Callable[[Raw | None], bytes | None]:
        return lambda value: None if value is None else to_bytes(value)


class BF(_FilterType):
    sql_type = "bf"
    cache_ok = True


class CBF(_FilterType):
    sql_type = "cbf"
    cache_ok = True


class CF(_FilterType):
    sql_type = "cf"
    cache_ok = True


class bloom_contains(GenericFunction[bool]):
    type = Boolean()
    inherit_cache = True

    def __init__(self, name: Any, key: Any, **options: Any) -> None:
        super().__init__(name, _typed(key), **options)


def _read_arrays(colspecs: Any) -> None:
    """psycopg returns an array of a type that it does not know as one string."""

    class Array(colspecs[ARRAY]):  # type: ignore[misc]
        def result_processor(self, dialect: Dialect, coltype: object) -> Any:
            process = super().result_processor(dialect, coltype)
            if not isinstance(self.item_type, _FilterType):
                return process
            return lambda value: process(_split(value) if isinstance(value, str) else value)

    colspecs[ARRAY] = Array


def _split(array: str) -> Any:
    """Its elements are quoted hex or NULL, so it is nearly JSON. Its bounds may come first."""
    elements = array.rpartition("=")[2]
    return json.loads(elements.replace("{", "[").replace("}", "]").replace("NULL", "null"))


def _declare(name: str, result: object) -> None:
    """SQLAlchemy registers a subclass of GenericFunction as it is made."""
    type(name, (GenericFunction,), {"type": result, "inherit_cache": True})


_read_arrays(psycopg.dialect.colspecs)
_read_arrays(psycopg2.dialect.colspecs)
for _type in BF, CBF, CF:
    ischema_names[_type.sql_type] = _type
    for _aggregate in "agg", "agg_like", "union_agg":
        _declare(f"{_type.sql_type}_{_aggregate}", _type())
