"""Reads a filter's bytes. docs/format.md has the layout."""

import struct

from xxhash import xxh3_64_intdigest

from . import _tables
from ._keys import FAMILIES, ROW, Family, row_family
from ._tables import Layer, Probe

Raw = bytes | bytearray | memoryview | str

_HEAD = struct.Struct("<8BQQ12xHBBQ")
_LAYER = struct.Struct("<Q8xBBHI")
_CHECKSUM_BYTES = 8
_BF, _CBF, _CF = 1, 2, 3
_KINDS = {"bf": _BF, "cbf": _CBF, "cf": _CF}
_MAX_FIELDS = 32
_MAX_LAYERS = 4096
_MAX_SPARSE_ENTRIES = 4096


class FormatError(ValueError):
    """The bytes are not a filter that this package can read."""


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise FormatError(f"can't read the filter: {problem}")


def to_bytes(raw: Raw) -> bytes:
    """Takes a filter in any form in which a driver hands it over."""
    if isinstance(raw, bytes | bytearray | memoryview):
        return bytes(raw)
    if not isinstance(raw, str):
        raise TypeError(f"a filter is bytes or hex text, not {type(raw).__name__}")
    try:
        return bytes.fromhex(raw.strip().removeprefix("\\x"))
    except ValueError:
        raise FormatError("can't read the filter: its text is not \\x and hex digits") from None


def _checksum(data: bytes | memoryview) -> bytes:
    return xxh3_64_intdigest(data).to_bytes(_CHECKSUM_BYTES, "little")


def _is_whole(raw: bytes) -> bool:
    return _checksum(memoryview(raw)[:-_CHECKSUM_BYTES]) == raw[-_CHECKSUM_BYTES:]


def is_of_type(raw: bytes, sql_type: str) -> bool:
    """Unlike Filter, this accepts the formats of other libraries."""
    return len(raw) > _HEAD.size and raw[2] == _KINDS[sql_type] and _is_whole(raw)


def empty(sql_type: str) -> bytes:
    """An unsized filter with no keys, and the server's default error rate and counters."""
    kind = _KINDS[sql_type]
    head = struct.pack("<5B19xd16x", 0xBF, 1, kind, 0, 4 if kind == _CBF else 0, 0.01)
    return head + _checksum(head)


def _read_family(number: int, fields: memoryview) -> Family | None:
    """Returns None for a filter that has not yet learned the family of its keys."""
    _require(len(fields) <= (_MAX_FIELDS if number == ROW else 0), "its key type is impossible")
    if number in (0, ROW) and not fields:
        return None
    for each in fields or [number]:
        _require(each in FAMILIES, f"key family {each} is unknown; upgrade pgbloomfilter")
    return row_family([FAMILIES[each] for each in fields]) if fields else FAMILIES[number]


def _read_layer(kind: int, counter_bits: int, record: tuple[int, ...]) -> Layer:
    blocks, block_log, cell_bits, hashes, reserved = record
    if kind == _CF:
        valid = blocks % 2 == 0 and block_log == hashes == 2 and 8 <= cell_bits <= 48
    else:
        valid = 9 <= block_log <= 12 and 1 <= hashes <= 64 and cell_bits == (counter_bits or 1)
    _require(valid and blocks and not reserved, "it describes an impossible table")
    return Layer(blocks, block_log, cell_bits, hashes)


def _read_body(
    kind: int, dense: bool, layers: list[Layer], entries: int, body: memoryview
) -> list[Probe]:
    entry = struct.Struct("<Q" if kind == _BF else "<Q4x")
    padding = 8 if kind == _CF else 0
    sizes = [(each.blocks * each.block_bits + 63) // 64 * 8 + padding for each in layers if dense]
    _require(sum(sizes) + entries * entry.size == len(body), "its length contradicts its head")

    if dense:
        read_table = _tables.dense_cuckoo if kind == _CF else _tables.dense_bloom
        probes = []
        for layer, size in zip(layers, sizes, strict=True):
            probes.append(read_table(layer, body[:size]))
            body = body[size:]
        return probes

    _require(not layers or entries <= _MAX_SPARSE_ENTRIES, "it has too many keys for its form")
    tally = {value for (value,) in entry.iter_unpack(body)}
    if not layers:
        return [tally.__contains__]
    return [(_tables.sparse_cuckoo if kind == _CF else _tables.sparse_bloom)(layers[0], tally)]


class Filter:
    """A native bf, cbf or cf. `key in filter` gives the server's answer."""

    def __init__(self, raw: Raw) -> None:
        self._raw = to_bytes(raw)
        data = memoryview(self._raw)[:-_CHECKSUM_BYTES]
        _require(len(data) >= _HEAD.size, "it is too short")
        (magic, version, kind, library, counter_bits, dense, family, nfields,
         self._seed, capacity, nlayers, encoding, reserved, entries) = _HEAD.unpack_from(data)

        _require(magic == 0xBF, "it does not begin as a filter does")
        _require(version == 1, f"format version {version} is unknown; upgrade pgbloomfilter")
        _require(
            _is_whole(self._raw), "its checksum does not match, so it was cut short or altered"
        )
        _require(not library, "it has another library's format; give bf_export(f) to that library")
        _require(
            kind in (_BF, _CBF, _CF)
            and counter_bits in ((4, 8, 16) if kind == _CBF else (0,))
            and dense <= 1
            and encoding == reserved == 0,
            "it uses an unknown feature; upgrade pgbloomfilter",
        )
        most_layers = _MAX_LAYERS if dense and kind == _BF else 1
        _require(
            1 <= nlayers <= most_layers if capacity else nlayers == dense == 0,
            "its layers do not fit its shape",
        )
        layers_at = _HEAD.size + nfields
        body_at = layers_at + nlayers * _LAYER.size
        _require(body_at <= len(data), "it is shorter than its head says")

        self._family = _read_family(family, data[_HEAD.size : layers_at])
        _require(self._family or not (dense or entries), "it has keys but no key family")
        records = _LAYER.iter_unpack(data[layers_at:body_at])
        layers = [_read_layer(kind, counter_bits, record) for record in records]
        self._probes = _read_body(kind, dense, layers, entries, data[body_at:])

    def __contains__(self, key: object) -> bool:
        """False means absent. A key of the wrong family is a TypeError or a ValueError."""
        return self._has_any(self._hashes(key))

    def __bytes__(self) -> bytes:
        return self._raw

    def __reduce__(self) -> tuple[type["Filter"], tuple[bytes]]:
        return type(self), (self._raw,)

    def _hashes(self, key: object) -> list[int]:
        """One for each reading of the key."""
        if key is None:
            raise TypeError("None is not a key")
        family = self._family
        if not family:
            return [0]  # Such a filter is empty, so any hash will do.
        hashes = [xxh3_64_intdigest(family.encode(key), self._seed)]
        if family.readings:
            for other in family.readings(key)[1:]:
                hashes.append(xxh3_64_intdigest(family.encode(other), self._seed))
        return hashes

    def _has_any(self, hashes: list[int]) -> bool:
        for h in hashes:
            for probe in self._probes:
                if probe(h):
                    return True
        return False


def to_text(value: Raw | Filter) -> str:
    """Every driver sends text in a form that the server can take for a filter."""
    return "\\x" + (bytes(value) if isinstance(value, Filter) else to_bytes(value)).hex()
