"""Fields, expressions, indexes and a migration operation for Django."""

from base64 import b64decode, b64encode
from functools import cache
from typing import Any

from django import forms
from django.contrib.postgres.indexes import PostgresIndex
from django.contrib.postgres.operations import CreateExtension
from django.core.exceptions import FieldError, ValidationError
from django.db import connections
from django.db.backends.base.base import NO_DB_ALIAS
from django.db.backends.signals import connection_created
from django.db.models import (
    Aggregate,
    BinaryField,
    BooleanField,
    DateTimeField,
    DecimalField,
    Field,
    FloatField,
    Func,
    Lookup,
    TextField,
    Value,
)
from django.db.models.functions import Cast
from psycopg.types import TypeInfo

from ._filter import Filter, Raw, empty, is_of_type, to_bytes, to_text
from ._sql import spell


@cache
def _find_types(alias: str, database: str) -> list[TypeInfo]:
    with connections[alias].cursor() as cursor:
        cursor.execute("""
            SELECT typname, t.oid, typarray FROM pg_catalog.pg_type t, pg_catalog.pg_extension e
            WHERE extname = 'bloomfilter' AND typnamespace = extnamespace
              AND typname IN ('bf', 'cbf', 'cf')""")
        return [TypeInfo(*row) for row in cursor.fetchall()]


def _register_types(connection: Any, **signal: object) -> None:
    """Without this, psycopg returns an array of filters as one string."""
    if connection.vendor == "postgresql" and connection.alias != NO_DB_ALIAS:
        for info in _find_types(connection.alias, connection.settings_dict["NAME"]):
            info.register(connection.connection)


connection_created.connect(_register_types)


class BloomFilterExtension(CreateExtension):
    def __init__(self, **options: Any) -> None:
        super().__init__("bloomfilter", **options)

    def database_forwards(self, app_label: str, schema_editor: Any, *states: Any) -> None:
        super().database_forwards(app_label, schema_editor, *states)
        _find_types.cache_clear()
        _register_types(schema_editor.connection)


class _FilterFormField(forms.Field):
    """Shows a filter as the server prints it."""

    widget = forms.Textarea

    def __init__(self, *, model_field: "_FilterField", **options: Any) -> None:
        super().__init__(**options)
        self.model_field = model_field

    def prepare_value(self, value: Raw | Filter | None) -> str | None:
        return value if value is None or isinstance(value, str) else to_text(value)

    def to_python(self, value: Raw | Filter | None) -> bytes | None:
        return self.model_field.to_python(value.strip() if isinstance(value, str) else value)

    def has_changed(self, initial: Raw | Filter | None, data: str | None) -> bool:
        return bool(super().has_changed(self.to_python(initial), data))


class _FilterField(BinaryField):
    sql_type: str

    def db_type(self, connection: object) -> str:
        return self.sql_type

    def blank_value(self) -> bytes | None:
        """What stands for Django's b"", which is no filter."""
        return empty(self.sql_type) if self.blank and not self.null else None

    def get_default(self) -> Any:
        default = super().get_default()
        return self.blank_value() if default == b"" else default

    def from_db_value(self, value: Raw | None, *context: object) -> bytes | None:
        return None if value is None else to_bytes(value)

    def get_db_prep_value(
        self, value: Raw | Filter | None, connection: object, prepared: bool = False
    ) -> str | None:
        if value in ("", b""):
            value = self.blank_value()
        return None if value is None else to_text(value)

    def to_python(self, value: Raw | Filter | None) -> bytes | None:
        """Text is hex from a form or the server, or else base64 from a serializer."""
        if value is None or value in ("", b""):
            return self.blank_value()
        try:
            if isinstance(value, str) and not value.startswith("\\x"):
                value = b64decode(value)
            raw = bytes(value) if isinstance(value, Filter) else to_bytes(value)
        except (TypeError, ValueError):
            raw = b""
        if not is_of_type(raw, self.sql_type):
            raise ValidationError(f"This is not a whole filter of type {self.sql_type}.", "invalid")
        return raw

    def value_to_string(self, instance: object) -> str:
        return b64encode(self.to_python(self.value_from_object(instance)) or b"").decode()

    def formfield(self, **options: Any) -> Any:
        if options.setdefault("form_class", _FilterFormField) is _FilterFormField:
            options["model_field"] = self
        return super().formfield(**options)


class BfField(_FilterField):
    sql_type = "bf"


class CbfField(_FilterField):
    sql_type = "cbf"


class CfField(_FilterField):
    sql_type = "cf"


def _typed(key: Any) -> Any:
    """Django writes a float as a numeric, and knows no type for a dict, an address or a row."""
    if not hasattr(key, "resolve_expression"):
        key = Value(key)
    if not isinstance(key, Value):
        return key
    try:
        field = key.output_field
    except FieldError:
        field = None
    if isinstance(field, FloatField | DateTimeField):
        return Cast(key, field)
    if field is None and isinstance(key.value, tuple):
        return Func(*map(_typed_field, key.value), function="ROW", output_field=Field())
    if isinstance(field, DecimalField | None) and (spelled := spell(key.value)):
        text, sql_type = spelled
        return Func(Value(text), template=f"%(expressions)s::{sql_type}", output_field=Field())
    return key


def _typed_field(field: object) -> Any:
    is_untyped = field is None or isinstance(field, str)
    return Cast(Value(field), TextField()) if is_untyped else _typed(field)


@_FilterField.register_lookup
class MayContain(Lookup):
    lookup_name = "may_contain"

    def get_prep_lookup(self) -> Any:
        """The key keeps its own type, where Django would give it the filter's."""
        return _typed(self.rhs)

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        lhs, lhs_params = self.process_lhs(compiler, connection)
        rhs, rhs_params = self.process_rhs(compiler, connection)
        # A literal filter has no type until it is cast.
        sql_type = self.lhs.output_field.db_type(connection)
        return f"({lhs})::{sql_type} @> {rhs}", (*lhs_params, *rhs_params)


class BloomContains(Func):
    function = "bloom_contains"
    output_field = BooleanField()

    def __init__(self, name: str, key: Any) -> None:
        super().__init__(Value(name), key if isinstance(key, str) else _typed(key))


class _KeyAgg(Aggregate):
    def __init__(
        self, key: Any, capacity: float | None = None, error_rate: float | None = None, **extra: Any
    ) -> None:
        shape = [capacity] if error_rate is None else [capacity, error_rate]
        super().__init__(key, *([] if shape == [None] else shape), **extra)


class BfAgg(_KeyAgg):
    function = name = "bf_agg"
    output_field = BfField()


class CbfAgg(_KeyAgg):
    function = name = "cbf_agg"
    output_field = CbfField()


class CfAgg(_KeyAgg):
    function = name = "cf_agg"
    output_field = CfField()


class UnionAgg(Aggregate):
    name = "union_agg"

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        function = f"{self.output_field.db_type(connection)}_union_agg"
        return self.as_sql(compiler, connection, function=function)


class _Index(PostgresIndex):
    def check(self, *arguments: Any, **options: Any) -> list[Any]:
        """These indexes work without django.contrib.postgres among the installed apps."""
        problems = super().check(*arguments, **options)
        return [problem for problem in problems if problem.id != "postgres.E005"]


class BloomFilterIndex(_Index):
    suffix = "bloomfilter"

    def __init__(
        self,
        *expressions: Any,
        error_rate: float | None = None,
        capacity: int | None = None,
        recent_keys: int | None = None,
        **arguments: Any,
    ) -> None:
        options = {"error_rate": error_rate, "capacity": capacity, "recent_keys": recent_keys}
        self.options = {name: value for name, value in options.items() if value is not None}
        super().__init__(*expressions, **arguments)

    def deconstruct(self) -> Any:
        path, expressions, arguments = super().deconstruct()
        return path, expressions, arguments | self.options

    def get_with_params(self) -> list[str]:
        return [f"{name} = {value:.15g}" for name, value in self.options.items()]


class BloomSkipIndex(_Index):
    suffix = "bloomskip"
