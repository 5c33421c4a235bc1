"""Applies driftgen's feature noise to batches."""

from dataclasses import replace

import numpy as np

import driftgen
from driftvote.records.batch import MISSING, Batch, Coded, Value
from driftvote.records.choices import SourceChoice
from driftvote.records.schema import Schema


class Noise:
    """Numbers each feature's categories by first appearance, so that they too have a range."""

    def __init__(self, choice: SourceChoice, schema: Schema) -> None:
        nominal = [name in schema.nominal for name in schema.features]
        self._noise = driftgen.FeatureNoise(choice.noise, nominal, choice.seed)
        self._codes: list[dict[Value, int]] = [{} for _ in schema.nominal]

    def apply(self, batch: Batch) -> Batch:
        columns = []
        for column, code_of in zip(batch.categories, self._codes, strict=True):
            for code in dict.fromkeys(column.codes[column.codes != MISSING].tolist()):
                code_of.setdefault(column.values[code], len(code_of))
            codes = column.recode([code_of.get(value, MISSING) for value in column.values])
            columns.append(np.where(codes == MISSING, np.nan, codes))
        noisy = self._noise.apply(np.column_stack([batch.numbers, *columns]))
        numbers, categories = np.hsplit(noisy, [batch.numbers.shape[1]])
        coded = np.nan_to_num(categories.T, nan=MISSING).astype(np.int64)
        values = map(list, self._codes)
        return replace(batch, numbers=numbers, categories=list(map(Coded, coded, values)))
