"""Batches of records to and from JSON objects, one a message."""

import struct
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, starmap
from operator import itemgetter
from typing import Annotated, Any

import msgspec
import numpy as np

from driftvote.records.batch import MISSING_MARKS, Batch, Coded, Value
from driftvote.records.json_fields import Fields
from driftvote.records.json_objects import decode_each, objects_in
from driftvote.records.schema import Schema

LONGEST_ID = 1000

# Numbers are Python objects only a part at a time, so that they stay in the processor's cache.
_PART_CELLS = 8192
_LEAST_PART_ROWS = 64

Id = Annotated[str, msgspec.Meta(max_length=LONGEST_ID)] | int | float


class JsonRecords:
    """Fields may come in any order, and may be missing, null or extra.

    If `only_extras` is given, a message with any other extra field is a fault.
    """

    def __init__(self, schema: Schema, only_extras: Collection[str] | None = None) -> None:
        self.schema = schema
        kinds: dict[str, Any] = dict.fromkeys(schema.fields, Value)
        kinds |= dict.fromkeys(schema.numeric, float) | ({schema.id: Id} if schema.id else {})
        extras = sorted({*(only_extras or ())} - kinds.keys())
        parents = {name[:n] for name in (*kinds, *extras) for n, c in enumerate(name) if c == "."}
        kinds |= {name: Any for name in extras if name not in parents}
        self._fields = Fields(kinds, closed=only_extras is not None)
        self._part_rows = max(_PART_CELLS // len(kinds), _LEAST_PART_ROWS)
        self._pack = struct.Struct(f"{len(schema.numeric)}d").pack

    def encode(self, batch: Batch) -> list[bytes]:
        ids = [] if batch.ids is None else [batch.ids.tolist()]
        texts = [column.cells() for column in (*batch.categories, batch.labels)]
        messages = []
        for first in range(0, len(batch), self._part_rows):
            part = slice(first, first + self._part_rows)
            numbers = batch.numbers[part].T.tolist()
            messages += self._fields.encode(
                [*(cells[part] for cells in ids), *numbers, *(cells[part] for cells in texts)]
            )
        return messages

    def decode(
        self, messages: Sequence[bytes | None], featureless: Sequence[bool] = ()
    ) -> tuple[Batch, dict[int, str]]:
        """The batch of readable records, and the reason for each message that is not in it.

        A message needs at least one feature's key, unless it is marked as `featureless`.
        """
        faults: dict[int, str] = {}
        parts = range(0, len(messages), self._part_rows)
        batch = self._to_batch(self._rows(messages, first, faults) for first in parts)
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

    def _rows(
        self, messages: Sequence[bytes | None], first: int, all_faults: dict[int, str]
    ) -> list[tuple[Any, ...]]:
        """Those of one part. Its messages that cannot be read are added to the faults."""
        part = messages[first : first + self._part_rows]
        records, faults = decode_each(self._fields.decode, part)
        if mended := self._with_marks_as_nulls(part, faults):
            part = [mended.get(position, each) for position, each in enumerate(part)]
            records, faults = decode_each(self._fields.decode, part)
        all_faults |= {first + position: reason for position, reason in faults.items()}
        return self._fields.rows(records)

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

    def _to_batch(self, parts: Iterable[list[tuple[Any, ...]]]) -> Batch:
        first, width = int(self.schema.id is not None), len(self.schema.numeric)
        ids: list[Any] = []
        texts: list[tuple[Any, ...]] = []
        packed = bytearray()
        for rows in parts:
            ids += map(itemgetter(0), rows if first else ())
            packed += self._packed(list(map(itemgetter(slice(first, first + width)), rows)))
            texts += map(itemgetter(slice(first + width, None)), rows)
        *categories, labels = (
            Coded.of(list(map(itemgetter(index), texts)))
            for index in range(len(self.schema.nominal) + 1)
        )
        numbers = np.frombuffer(packed).reshape(len(texts), width)
        return Batch(numbers, categories, labels, np.fromiter(ids, object) if first else None)

    def _packed(self, numbers: list[tuple[float | None, ...]]) -> bytes:
        try:
            return b"".join(starmap(self._pack, numbers))
        except struct.error:  # NumPy is slower, but takes None for NaN
            return np.fromiter(chain.from_iterable(numbers), np.float64).tobytes()


def _flat(message: bytes | None) -> dict[str, Any]:
    return next(iter(objects_in([message])), {})
