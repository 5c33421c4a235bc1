"""Numbers a model's classes and categories in the order in which labelled records show them."""

import hashlib
import zlib
from collections.abc import Sequence

import numpy as np

from driftvote.learn.record import MOST_CATEGORIES
from driftvote.learn.state import Ints
from driftvote.records.batch import MISSING, Batch, Coded, Value, spelling

MOST_CLASSES = 1000
LONGEST_CLASS = 1000  # characters
SHARED_CATEGORIES = 256  # which the categories past a feature's cap share, by their hash
_LONGEST_KEPT = 100  # characters; a longer category is known by its digest

Category = tuple[int, str | int]
"""A nominal feature's index, and a spelling or the number of a shared category."""


class Vocabulary:
    def __init__(
        self, nominal: int, classes: Sequence[Value] = (), categories: Sequence[Category] = ()
    ) -> None:
        self.classes = list(classes)
        self.categories = list(categories)
        self._class_codes = {spelling(label): code for code, label in enumerate(classes)}
        self._category_codes: list[dict[str | int, int]] = [{} for _ in range(nominal)]
        for code, (feature, key) in enumerate(categories):
            self._category_codes[feature][key] = code

    def refusals(self, labels: Coded) -> dict[int, str]:
        """The rows whose label is past a limit, each with the reason."""
        reasons = {}
        admitted: set[str] = set()
        for _, local in _first_rows(labels.codes, self._unknown_classes(labels)):
            text = spelling(labels.values[local])
            if len(text) > LONGEST_CLASS:
                reasons[local] = f"The label is longer than {LONGEST_CLASS:,} characters."
            elif text in admitted or len(self.classes) + len(admitted) < MOST_CLASSES:
                admitted.add(text)
            else:
                reasons[local] = (
                    f"The label {text!r} is past the limit of {MOST_CLASSES:,} classes."
                )
        if not reasons:
            return {}
        rows = np.flatnonzero(np.isin(labels.codes, list(reasons))).tolist()
        return {row: reasons[labels.codes[row]] for row in rows}

    def encode(self, batch: Batch) -> tuple[Ints, Ints]:
        """Category codes by row and feature, and class codes by row."""
        labels = self._encode_labels(batch.labels)
        keys = [list(map(_key, column.values)) for column in batch.categories]
        self._admit_categories(batch, keys, labelled=labels != MISSING)
        categories = np.empty((len(batch), len(keys)), np.int64)
        for feature, (column, known) in enumerate(
            zip(batch.categories, self._category_codes, strict=True)
        ):
            codes = [known.get(self._stored_as(feature, key), MISSING) for key in keys[feature]]
            categories[:, feature] = column.recode(codes)
        return categories, labels

    def class_code(self, label: Value) -> int:
        return self._class_codes.get(spelling(label), MISSING)

    def category_code(self, feature: int, value: Value) -> int:
        return self._category_codes[feature].get(self._stored_as(feature, _key(value)), MISSING)

    def admit_category(self, feature: int, value: Value) -> int:
        return self._admit(feature, _key(value))

    def _admit(self, feature: int, key: str) -> int:
        stored = self._stored_as(feature, key)
        code = self._category_codes[feature].setdefault(stored, len(self.categories))
        if code == len(self.categories):
            self.categories.append((feature, stored))
        return code

    def _encode_labels(self, labels: Coded) -> Ints:
        known = self._class_codes
        for _, local in _first_rows(labels.codes, self._unknown_classes(labels)):
            label = labels.values[local]
            if known.setdefault(spelling(label), len(known)) == len(self.classes):
                self.classes.append(label)
        return labels.recode([known.get(spelling(label), MISSING) for label in labels.values])

    def _unknown_classes(self, labels: Coded) -> list[bool]:
        return [spelling(label) not in self._class_codes for label in labels.values]

    def _admit_categories(self, batch: Batch, keys: list[list[str]], labelled: Ints) -> None:
        arrivals = []
        for feature, column in enumerate(batch.categories):
            known = self._category_codes[feature]
            unknown = [self._stored_as(feature, key) not in known for key in keys[feature]]
            if any(unknown):
                firsts = _first_rows(np.where(labelled, column.codes, MISSING), unknown)
                arrivals += [(row, feature, keys[feature][local]) for row, local in firsts]
        for _, feature, key in sorted(arrivals):
            self._admit(feature, key)

    def _stored_as(self, feature: int, key: str) -> str | int:
        known = self._category_codes[feature]
        if len(known) < MOST_CATEGORIES or key in known:
            return key
        return zlib.crc32(key.encode()) % SHARED_CATEGORIES


def _key(value: Value) -> str:
    text = spelling(value)
    return text if len(text) <= _LONGEST_KEPT else hashlib.sha256(text.encode()).hexdigest()


def _first_rows(codes: Ints, wanted: list[bool]) -> list[tuple[int, int]]:
    """Where each wanted code first appears, as (row, code), in row order."""
    if not any(wanted):
        return []
    rows = np.flatnonzero(np.array([*wanted, False])[codes])
    found, firsts = np.unique(codes[rows], return_index=True)
    return sorted(zip(rows[firsts].tolist(), found.tolist(), strict=True))
