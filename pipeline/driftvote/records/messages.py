"""Records as JSON objects, one a message."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from operator import attrgetter
from typing import Annotated, Any

import msgspec
import numpy as np

from driftvote.records.batch import MISSING_MARKS, Batch, Coded, Value
from driftvote.records.schema import Schema

LONGEST_ID = 1000
LONGEST_MESSAGE = 900_000  # bytes; with its key, a copy still fits Kafka's default 1 MB
DEEPEST_NESTING = 250

Id = Annotated[str, msgspec.Meta(max_length=LONGEST_ID)] | int | float

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_UNREADABLE = msgspec.DecodeError, UnicodeDecodeError, RecursionError, TypeError


def decode_each(
    decoder: msgspec.json.Decoder[Any], messages: Sequence[bytes | None]
) -> tuple[list[Any], dict[int, str]]:
    """The messages that can be read, and by position the reason why each other one cannot."""
    refused = {
        position: reason
        for position, message in enumerate(messages)
        if message and len(message) > 2 * DEEPEST_NESTING and (reason := _past_a_limit(message))
    }
    decoded: list[Any] = []
    faults: dict[int, str] = {}
    remaining = iter(
        [b"" if n in refused else m for n, m in enumerate(messages)] if refused else messages
    )
    while True:
        try:
            decoded.extend(map(decoder.decode, remaining))  # type: ignore[arg-type]
        except _UNREADABLE as error:
            position = len(decoded) + len(faults)
            faults[position] = str(error) if messages[position] else "The message has no value."
        else:
            return decoded, faults | refused


def _past_a_limit(message: bytes) -> str | None:
    if len(message) > LONGEST_MESSAGE:
        return f"The message is over {LONGEST_MESSAGE:,} bytes."
    if message.count(b"{") + message.count(b"[") > DEEPEST_NESTING:
        marks = np.frombuffer(_STRING.sub(b"", message), np.uint8)
        steps = np.isin(marks, list(b"{[")).astype(int) - np.isin(marks, list(b"}]"))
        if steps.cumsum().max(initial=0) > DEEPEST_NESTING:
            return f"The message is nested more than {DEEPEST_NESTING} deep."
    return None


class Fields:
    """Picks typed fields from objects. `a.b` is the key "a.b", or else the key "b" under "a"."""

    def __init__(self, kinds: Mapping[str, Any]) -> None:
        under: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        for name, kind in kinds.items():
            first, dot, rest = name.partition(".")
            if dot and first not in kinds:
                under[first][rest] = kind
        self._nested = {first: Fields(inner) for first, inner in under.items()}
        everything = {**kinds, **{first: inner.struct for first, inner in self._nested.items()}}
        self._attribute = {name: f"field{index}" for index, name in enumerate(everything)}
        self.struct: Any = msgspec.defstruct(
            "Record",
            [(field, everything[name] | None, None) for name, field in self._attribute.items()],
            rename={field: name for name, field in self._attribute.items()},
            omit_defaults=bool(under),
            gc=False,
        )
        self.decoder = msgspec.json.Decoder(self.struct, strict=False)

    def column(self, records: list[Any], name: str) -> list[Any]:
        cells = list(map(attrgetter(self._attribute[name]), records))
        first, _, rest = name.partition(".")
        if first in self._nested and None in cells:
            inner, empty = self._nested[first], self._nested[first].struct()
            parts = [part or empty for part in map(attrgetter(self._attribute[first]), records)]
            below = inner.column(parts, rest)
            return [b if a is None else a for a, b in zip(cells, below, strict=True)]
        return cells


def flattened(record: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """By dotted path."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= (
            flattened(value, f"{prefix}{key}.")
            if isinstance(value, dict)
            else {prefix + key: value}
        )
    return flat


class JsonRecords:
    """Fields may come in any order, and may be missing, null or extra."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        kinds: dict[str, Any] = dict.fromkeys(schema.fields, Value)
        kinds |= dict.fromkeys(schema.numeric, float) | ({schema.id: Id} if schema.id else {})
        self._fields = Fields(kinds)

    def encode(self, batch: Batch) -> list[bytes]:
        return list(map(msgspec.json.Encoder().encode, map(self._fields.struct, *batch.columns())))

    def decode(
        self, messages: Sequence[bytes | None], featureless: Sequence[bool] = ()
    ) -> tuple[Batch, dict[int, str]]:
        """The batch of readable records, and the reason for each message that is not in it.

        A message needs at least one feature's key, unless it is marked as `featureless`.
        """
        records, faults = decode_each(self._fields.decoder, messages)
        if mended := self._with_marks_as_nulls(messages, faults):
            messages = [mended.get(position, each) for position, each in enumerate(messages)]
            records, faults = decode_each(self._fields.decoder, messages)
        batch = self._to_batch(records)
        blank = batch.present_features() == 0
        if blank.any():
            positions = np.delete(np.arange(len(messages)), list(faults))
            for position in positions[blank].tolist():
                is_excused = featureless and featureless[position]
                if not is_excused and _flat(messages[position]).keys().isdisjoint(
                    self.schema.features
                ):
                    faults[position] = "The message has none of the schema's features."
            batch = batch[~np.isin(positions, list(faults))]
        return batch, faults

    def _with_marks_as_nulls(
        self, messages: Sequence[bytes | None], faults: dict[int, str]
    ) -> dict[int, bytes]:
        """Where numbers are sent as text, a missing one is often "" or "NA"."""
        mended = {}
        for position in (n for n, reason in faults.items() if "got `str`" in reason):
            flat = _flat(messages[position])
            texts = {
                name: flat[name] for name in self.schema.numeric if type(flat.get(name)) is str
            }
            tidied = {
                k: None if v.strip() in MISSING_MARKS else v.strip() for k, v in texts.items()
            }
            if tidied != texts:
                mended[position] = msgspec.json.encode(flat | tidied)
        return mended

    def _to_batch(self, records: list[Any]) -> Batch:
        def column(name: str) -> list[Any]:
            return self._fields.column(records, name)

        schema = self.schema
        shape = len(schema.numeric), len(records)
        cells = chain.from_iterable(map(column, schema.numeric))
        return Batch(
            numbers=np.fromiter(cells, np.float64, math.prod(shape)).reshape(shape).T,
            categories=[Coded.of(column(name)) for name in schema.nominal],
            labels=Coded.of(column(schema.target)),
            ids=None if schema.id is None else np.array(column(schema.id), object),
        )


def _flat(message: bytes | None) -> dict[str, Any]:
    with suppress(*_UNREADABLE):
        return flattened(msgspec.json.decode(message or b"", type=dict[str, Any]))
    return {}
