"""Watches a file's keys outside the schema, so that none is passed over in silence."""

import logging
from collections.abc import Collection, Mapping

from driftvote.errors import DriftvoteError
from driftvote.records.json_objects import any_object, decode_each, flattened
from driftvote.records.schema import LONGEST_PATH, SAMPLE_ROWS, Schema

log = logging.getLogger(__name__)

_MOST_NOTES = 10
_SPARE_KEYS = 100  # remembered beyond those of one line, since each takes room in every row


class OtherKeys:
    """`sampled` holds the keys from which the schema was inferred, if it was."""

    def __init__(
        self, file: str, schema: Schema, sampled: Collection[str] | None, as_written: bool
    ) -> None:
        self.harmless: set[str] = set()
        self._file, self._sampled = file, sampled
        self._field_like = {} if as_written else {_folded(name): name for name in schema.fields}
        self._fields = set(self._field_like.values() or schema.fields)
        self._noted: set[str] = set()

    def check(self, lines: Mapping[int, bytes]) -> None:
        """The lines are by their numbers."""
        objects, faults = decode_each(any_object, list(lines.values()))
        numbers = (number for position, number in enumerate(lines) if position not in faults)
        for number, record in zip(numbers, map(flattened, objects), strict=True):
            for key in sorted(record.keys() - self._fields - self.harmless):
                self._meet(key, record, f"{self._file}, line {number}")

    def _meet(self, key: str, keys: Collection[str], place: str) -> None:
        field = self._field_like.get(_folded(key))
        if field is not None and field not in keys:
            raise DriftvoteError(
                f"{place} has the key {key!r} in place of {field!r}. Mend it, or tell them apart "
                "with --as-written."
            )
        has_room = len(self.harmless) < len(keys) + _SPARE_KEYS and key.count(".") < LONGEST_PATH
        if field is None and has_room:
            self.harmless.add(key)
        is_new = self._sampled is not None and key not in self._sampled and key not in self._noted
        if is_new and len(self._noted) < _MOST_NOTES:
            self._noted.add(key)
            log.warning(
                "%s has the field %r, which the first %s rows lack, so it is left out. "
                "--nominal or --numeric keeps it.",
                *(place, key, f"{SAMPLE_ROWS:,}"),
            )


def _folded(key: str) -> str:
    return key.strip().casefold()
