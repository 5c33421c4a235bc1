"""Batches of records to and from JSON objects, one a message."""

from collections.abc import Collection, Sequence
from itertools import chain
from operator import itemgetter
from typing import Annotated, Any

import msgspec
import numpy as np

from driftvote.records.batch import MISSING_MARKS, Batch, Coded, Value
from driftvote.records.json_fields import Fields
from driftvote.records.json_objects import decode_each, objects_in
from driftvote.records.schema import Schema

LONGEST_ID = 1000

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

    def encode(self, batch: Batch) -> list[bytes]:
        return self._fields.encode(batch.cells())

    def decode(
        self, messages: Sequence[bytes | None], featureless: Sequence[bool] = ()
    ) -> tuple[Batch, dict[int, str]]:
        """The batch of readable records, and the reason for each message that is not in it.

        A message needs at least one feature's key, unless it is marked as `featureless`.
        """
        records, faults = decode_each(self._fields.decode, messages)
        if mended := self._with_marks_as_nulls(messages, faults):
            messages = [mended.get(position, each) for position, each in enumerate(messages)]
            records, faults = decode_each(self._fields.decode, messages)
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
        schema, rows = self.schema, self._fields.rows(records)
        first, width = int(schema.id is not None), len(schema.numeric)
        numbers = chain.from_iterable(map(itemgetter(slice(first, first + width)), rows))
        *categories, labels = (
            Coded.of(list(map(itemgetter(index), rows)))
            for index in range(first + width, len(schema.fields))
        )
        return Batch(
            np.fromiter(numbers, np.float64, len(rows) * width).reshape(len(rows), width),
            categories,
            labels,
            np.fromiter(map(itemgetter(0), rows), object) if first else None,
        )


def _flat(message: bytes | None) -> dict[str, Any]:
    return next(iter(objects_in([message])), {})
