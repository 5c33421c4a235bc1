"""Picks typed fields from JSON objects, and writes them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any

import msgspec

from driftvote.records.json_objects import any_object

# A struct's keys cannot hold what JSON escapes, so pictures of those characters stand in.
_PICTURES = {ord('"'): 0xFF02, ord("\\"): 0xFF3C} | {code: 0x2400 + code for code in range(32)}
_encode = msgspec.json.Encoder().encode


class Fields:
    """`a.b` is the key "a.b", or else the key "b" under "a". If closed, any other is a fault."""

    def __init__(self, kinds: Mapping[str, Any], closed: bool = False) -> None:
        under: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        for name, kind in kinds.items():
            first, dot, rest = name.partition(".")
            if dot and first not in kinds:
                under[first][rest] = kind
        self._names = list(kinds)
        self._nested = {first: Fields(inner, closed) for first, inner in under.items()}
        everything = {**kinds, **{first: inner._struct for first, inner in self._nested.items()}}
        self._attribute = {name: f"field{index}" for index, name in enumerate(everything)}
        self._struct: Any = msgspec.defstruct(
            "Record",
            [(field, everything[name] | None, None) for name, field in self._attribute.items()],
            rename={field: name.translate(_PICTURES) for name, field in self._attribute.items()},
            omit_defaults=bool(under),
            forbid_unknown_fields=closed,
            gc=False,
        )
        self._has_pictures = any(name.translate(_PICTURES) != name for name in kinds)
        self.decode: Callable[[bytes], Any] = (
            self._decode_pictured
            if self._has_pictures
            else msgspec.json.Decoder(self._struct, strict=False).decode
        )

    def encode(self, columns: Sequence[Sequence[Any]]) -> list[bytes]:
        """One flat object a row."""
        if self._has_pictures:
            rows = zip(*columns, strict=True)
            return [_encode(dict(zip(self._names, row, strict=True))) for row in rows]
        return list(map(_encode, map(self._struct, *columns)))

    def rows(self, records: list[Any]) -> list[tuple[Any, ...]]:
        """With the fields in the order in which they were given."""
        if self._nested:
            return list(zip(*(self.column(records, name) for name in self._names), strict=True))
        return list(map(msgspec.structs.astuple, records))

    def column(self, records: list[Any], name: str) -> list[Any]:
        cells = list(map(attrgetter(self._attribute[name]), records))
        first, _, rest = name.partition(".")
        if first in self._nested and None in cells:
            inner, empty = self._nested[first], self._nested[first]._struct()
            parts = [part or empty for part in map(attrgetter(self._attribute[first]), records)]
            below = inner.column(parts, rest)
            return [b if a is None else a for a, b in zip(cells, below, strict=True)]
        return cells

    def _decode_pictured(self, message: bytes) -> Any:
        return msgspec.convert(_pictured(any_object(message)), self._struct, strict=False)


def _pictured(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key.translate(_PICTURES): _pictured(inner) for key, inner in value.items()}
