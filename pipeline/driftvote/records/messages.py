"""Records as flat JSON objects, one a message."""

import math
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import Annotated, Any

import msgspec
import numpy as np

from driftvote.records.batch import MISSING, Batch, Coded, Value
from driftvote.records.schema import Schema

LONGEST_ID = 1000

_Id = Annotated[str, msgspec.Meta(max_length=LONGEST_ID)] | int | float


def decode_each(
    decoder: msgspec.json.Decoder[Any], messages: Sequence[bytes | None]
) -> tuple[list[Any], dict[int, str]]:
    """The messages that can be read, and by position the reason why each other one cannot."""
    decoded: list[Any] = []
    faults: dict[int, str] = {}
    remaining = iter(messages)
    while True:
        try:
            decoded.extend(map(decoder.decode, remaining))  # type: ignore[arg-type]
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, TypeError) as error:
            position = len(decoded) + len(faults)
            faults[position] = str(error) if messages[position] else "The message has no value."
        else:
            return decoded, faults


class JsonRecords:
    """Fields may come in any order, and may be missing, null or extra."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        kinds: dict[str, Any] = dict.fromkeys(schema.fields, Value)
        kinds |= dict.fromkeys(schema.numeric, float) | {schema.id or "": _Id}
        self._attribute = {name: f"field{index}" for index, name in enumerate(schema.fields)}
        self._record = msgspec.defstruct(
            "Record",
            [(field, kinds[name] | None, None) for name, field in self._attribute.items()],
            rename={field: name for name, field in self._attribute.items()},
            gc=False,
        )
        self._decoder = msgspec.json.Decoder(self._record, strict=False)

    def encode(self, batch: Batch) -> list[bytes]:
        return list(map(msgspec.json.Encoder().encode, map(self._record, *batch.columns())))

    def decode(self, messages: Sequence[bytes | None]) -> tuple[Batch, dict[int, str]]:
        """The batch of readable records, and the reason for each message that is not in it."""
        records, faults = decode_each(self._decoder, messages)
        batch = self._to_batch(records)
        blank = np.isnan(batch.numbers).all(axis=1)
        for column in batch.categories:
            blank &= column.codes == MISSING
        if blank.any():
            positions = np.delete(np.arange(len(messages)), list(faults))
            for row in np.flatnonzero(blank):
                if self._lacks_every_feature(messages[positions[row]] or b""):
                    faults[int(positions[row])] = "The message has none of the schema's features."
            batch = batch[~np.isin(positions, list(faults))]
        return batch, faults

    def _lacks_every_feature(self, message: bytes) -> bool:
        try:
            fields = msgspec.json.decode(message, type=dict[str, msgspec.Raw])
        except (UnicodeDecodeError, RecursionError):
            return True
        return fields.keys().isdisjoint(self.schema.features)

    def _to_batch(self, records: list[Any]) -> Batch:
        def column(name: str) -> list[Any]:
            return list(map(attrgetter(self._attribute[name]), records))

        schema = self.schema
        shape = len(schema.numeric), len(records)
        cells = chain.from_iterable(map(column, schema.numeric))
        return Batch(
            numbers=np.fromiter(cells, np.float64, math.prod(shape)).reshape(shape).T,
            categories=[Coded.of(column(name)) for name in schema.nominal],
            labels=Coded.of(column(schema.target)),
            ids=None if schema.id is None else np.array(column(schema.id), object),
        )
