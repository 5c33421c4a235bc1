"""Reads the spellings that people type for one word, such as Oslo, OSLO and "oslo.", as one."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from driftvote.records.batch import MISSING, Batch, Coded, Value, spelling
from driftvote.records.schema import Schema

log = logging.getLogger(__name__)

MOST_REMEMBERED = 2000  # spellings in a column; later ones stay as they are written

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.00?")
_WORDS = re.compile(r"[^\W\d]+([-' /&.,]+[^\W\d]+)*")


class LookAlikes:
    def __init__(self, schema: Schema) -> None:
        self._columns = [_Spellings(name) for name in (*schema.nominal, schema.target)]

    def merged(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        for batch in batches:
            given = (*batch.categories, batch.labels)
            *categories, labels = map(_Spellings.merged, self._columns, given)
            yield replace(batch, categories=categories, labels=labels)


class _Spellings:
    """Of those that come in one batch, the commonest stands for the rest."""

    def __init__(self, column: str) -> None:
        self._column = column
        self._read_as: dict[Value, Value] = {}
        self._by_key: dict[str, Value] = {}
        self._has_merged = False

    def merged(self, column: Coded) -> Coded:
        read_as, values = self._read_as, column.values
        if len(read_as) < MOST_REMEMBERED and not read_as.keys() >= set(values):
            counts = np.bincount(column.codes[column.codes != MISSING], minlength=len(values))
            for code in np.argsort(-counts, kind="stable")[:MOST_REMEMBERED].tolist():
                self._meet(values[code])
        if not self._has_merged:
            return column
        distinct = Coded.of([read_as.get(value, value) for value in values])
        return Coded(column.recode(distinct.codes.tolist()), distinct.values)

    def _meet(self, value: Value) -> None:
        usual = self._read_as[value] = self._by_key.setdefault(_key(value), value)
        if spelling(usual) != spelling(value) and not self._has_merged:
            self._has_merged = True
            log.info(
                "In %r, %r is read as %r, and so are any like it. --as-written tells them apart.",
                *(self._column, value, usual),
            )


def _key(value: Value) -> str:
    """Letter case is kept where it may carry meaning: in a and A, Aa and AA, x7Y or aBc."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split())
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return whole[1]
    words = text.removesuffix(".")
    has_usual_case = words in (words.lower(), words.upper(), words.title(), words.capitalize())
    is_words = has_usual_case and _WORDS.fullmatch(words) and len(set(words.casefold())) > 1
    return words.casefold() if is_words else text
