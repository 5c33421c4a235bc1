"""A short way from a dict to the compiled step, for records that bring no new class."""

import math
import struct
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from operator import getitem, itemgetter
from typing import Any

import numpy as np

from driftvote.learn.memo import ABSTAINED, PREDICTION
from driftvote.learn.state import NONE
from driftvote.learn.step import new_sheet
from driftvote.models.model import Model
from driftvote.records.batch import Value
from driftvote.records.tables import to_value

_MOST_CACHED = 4096  # spellings of one feature's categories


class _Codes(dict[Any, int]):
    """Remembers the codes of values as the user spells them, and notes those that have none."""

    def __init__(self, find: Callable[[Value], int], strangers: list[Value]) -> None:
        self._find, self._strangers = find, strangers

    def __missing__(self, cell: Any) -> int:
        value = to_value(cell, "The record")
        if value is None:
            return NONE
        code = self._find(value)
        if code == NONE:
            self._strangers.append(value)
        elif len(self) < _MOST_CACHED:
            self[cell] = code
        return code


class OneRecord:
    def __init__(self, model: Model, example: Mapping[Any, Any]) -> None:
        self.model, schema, known = model, model.schema, model.vocabulary
        key_of = {str(key): key for key in example}
        numeric, nominal = (
            [key_of.get(name, name) for name in names] for names in (schema.numeric, schema.nominal)
        )
        self._blank = dict.fromkeys(numeric, math.nan) | dict.fromkeys(nominal)
        self._numbers, self._categories = _getter(numeric), _getter(nominal)
        self._pack_numbers = struct.Struct(f"{len(numeric)}d").pack_into
        self._pack_categories = struct.Struct(f"{len(nominal)}q").pack_into
        self._strangers: list[Value] = []
        self._category_codes = [
            _Codes(partial(known.category_code, n), self._strangers) for n in range(len(nominal))
        ]
        self._class_codes = _Codes(known.class_code, self._strangers)
        self.classes = list(known.classes)
        self.sheet = new_sheet(
            np.zeros((1, len(numeric))), np.zeros((1, len(nominal))), np.zeros(1), len(self.classes)
        )
        # A view of plain memory takes a number several times faster than an array does.
        self._label, self._memo = self.sheet.labels.data, self.sheet.memos[0].data
        self._number_bytes = self.sheet.numbers.data
        self._category_bytes = self.sheet.categories.data

    def step(self, record: Mapping[Any, Any], label: Any) -> bool:
        """Fill the sheet. False, with nothing changed, if the record must go the long way."""
        try:
            try:
                self._write(record)
            except (KeyError, struct.error):
                present = {key: cell for key, cell in record.items() if cell is not None}
                self._write(record := self._blank | present)
            self._label[0] = code = NONE if label is None else self._class_codes[label]
        except (LookupError, TypeError, AttributeError, struct.error):
            return False
        if self._strangers:
            self._strangers.clear()
            if code != NONE:
                self._admit_categories(record)
            elif label is not None:
                return False
        self.model.step(self.sheet, 0, 1)
        return True

    def answer(self) -> Value | None:
        memo = self._memo
        return None if memo[ABSTAINED] else self.classes[int(memo[PREDICTION])]

    def _write(self, record: Mapping[Any, Any]) -> None:
        if len(record) != len(self._blank):
            raise KeyError
        self._pack_numbers(self._number_bytes, 0, *self._numbers(record))
        if self._category_codes:
            codes = map(getitem, self._category_codes, self._categories(record))
            self._pack_categories(self._category_bytes, 0, *codes)

    def _admit_categories(self, record: Mapping[Any, Any]) -> None:
        codes, known = self.sheet.categories[0], self.model.vocabulary
        for feature, cell in enumerate(self._categories(record)):
            if codes[feature] == NONE and (value := to_value(cell, "The record")) is not None:
                codes[feature] = known.admit_category(feature, value)
        self.model.follow_vocabulary()


def _getter(keys: Sequence[Hashable]) -> Callable[[Any], Sequence[Any]]:
    """`itemgetter` gives a tuple only for two keys or more."""
    return itemgetter(*keys) if len(keys) > 1 else lambda record: [record[key] for key in keys]
