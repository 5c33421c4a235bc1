"""The methods that users call, in the manner of scikit-learn, scikit-multiflow and River."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from driftvote.errors import DriftvoteError
from driftvote.models.engine import Engine, Predictions, Vitals
from driftvote.models.one_record import OneRecord
from driftvote.records.batch import MISSING, Batch, Coded, Value, spelling
from driftvote.records.schema import Schema
from driftvote.records.tables import Table, schema_of, to_coded, to_column

HEAVIEST = 1e12
_PART_ROWS = 32_768


class _Answers(NamedTuple):
    classes: Coded  # missing where the model abstains
    shares: NDArray[np.float64]


@dataclass
class Life:
    """All that changes in an estimator. Its settings do not."""

    engine: Engine | None = None  # from the first record that it learns
    one_record: OneRecord | None = None
    nominal: tuple[str, ...] = ()
    ignores_extra: bool = False
    lock: threading.RLock = field(default_factory=threading.RLock)


class Estimator(ABC):
    """`X` is a NumPy array, a list of rows, or a pandas or Polars frame; `x` is a dict.

    None, NaN and "" are missing values. A missing label means that the record is not learned.
    """

    @abstractmethod
    def _start(self, schema: Schema) -> Engine: ...

    @cached_property
    def _life(self) -> Life:
        return Life()

    def declare(
        self, *, numeric: Iterable[Hashable] | None = None, nominal: Iterable[Hashable] = ()
    ) -> Self:
        """Name the features, or give their column numbers, before the first record.

        With `numeric`, these are all the features, and other columns are ignored. Without it,
        the rest are inferred: text and categorical columns are nominal.
        """
        life = self._life
        if life.engine is not None:
            raise DriftvoteError("Features can be declared only once, before the first record.")
        life.nominal = _names(nominal)
        if numeric is not None:
            life.engine = self._start(schema_of(_names(numeric), life.nominal))
            life.ignores_extra = True
        return self

    def partial_fit(
        self,
        X: Any,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn the rows in order. `classes` adds columns to `predict_proba`, and is optional."""
        self._learn(Table(X), y, classes, sample_weight)
        return self

    def test_then_train(
        self,
        X: Any,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> NDArray[Any]:
        """Like `partial_fit`, but returns each row's prediction from just before it was learned."""
        return _as_array(self._learn(Table(X), y, classes, sample_weight).classes)

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row, or None before any label and where it abstains."""
        return _as_array(self._predict(Table(X), shares=False).classes)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A row for each record and a column for each of `classes_`. Each row sums to 1."""
        with self._life.lock:
            answers, classes = self._predict(Table(X), shares=True), self._sorted_classes()
        column_of = {spelling(label): column for column, label in enumerate(classes)}
        shares = np.zeros((len(answers.shares), len(classes)))
        shares[:, [column_of[spelling(label)] for label in answers.classes.values]] = answers.shares
        return shares if answers.classes.values else shares + 1 / max(len(classes), 1)

    def learn_one(self, x: Mapping[Any, Any], y: Any) -> None:
        self._learn(self._one_row(x), [y], None, None)

    def predict_one(self, x: Mapping[Any, Any]) -> Value | None:
        return self._predict(self._one_row(x), shares=False).classes.cells()[0]

    def predict_proba_one(self, x: Mapping[Any, Any]) -> dict[Value, float]:
        """By class, for the classes seen so far."""
        answers = self._predict(self._one_row(x), shares=True)
        return dict(zip(answers.classes.values, answers.shares[0].tolist(), strict=True))

    @property
    def classes_(self) -> NDArray[Any]:
        """Those seen or announced so far, sorted."""
        classes = self._sorted_classes()
        return _as_array(Coded(np.arange(len(classes)), classes))

    @property
    def schema(self) -> Schema:
        """Which features are numeric and which nominal."""
        return self._engine().schema

    def vitals(self) -> Vitals:
        """Size, bytes, drift alarms and the rest of what the metrics topic shows."""
        with self._life.lock:
            return self._engine().vitals()

    def _engine(self) -> Engine:
        if self._life.engine is None:
            raise DriftvoteError("The model has not learned any record yet.")
        return self._life.engine

    def _one_row(self, x: Mapping[Any, Any]) -> Table:
        engine = self._life.engine
        return Table.of_one(x, engine.schema.features if engine else self._life.nominal)

    def _learn(self, table: Table, labels: Any, classes: Any, weights: Any) -> _Answers:
        life = self._life
        with life.lock:
            engine = life.engine or self._start(table.infer_schema(life.nominal))
            batch = table.to_batch(engine.schema, labels, life.ignores_extra)
            if weights is not None:
                batch = replace(batch, weights=_to_weights(weights, len(batch)))
            if classes is not None:
                announced = to_coded(np.fromiter(classes, object), "classes").values
                engine.expected_classes = [*dict.fromkeys([*engine.expected_classes, *announced])]
            engine.check_labels(batch.labels)
            answers = _in_parts(engine.test_then_train, batch)
            life.engine = engine
            return answers

    def _predict(self, table: Table, shares: bool) -> _Answers:
        life = self._life
        with life.lock:
            if life.engine is None:
                return _Answers(Coded(np.full(table.rows, MISSING), []), np.zeros((table.rows, 0)))
            batch = table.to_batch(life.engine.schema, None, life.ignores_extra)
            return _in_parts(partial(life.engine.predict, shares=shares), batch)

    def _sorted_classes(self) -> list[Value]:
        engine = self._life.engine
        classes = [*engine.expected_classes, *engine.vocabulary.classes] if engine else []
        distinct = {spelling(label): label for label in classes}.values()
        return sorted(distinct, key=lambda label: (isinstance(label, str), label))


def _names(given: Iterable[Hashable]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given))


def _in_parts(run: Callable[[Batch], Predictions], batch: Batch) -> _Answers:
    """A prediction's working notes outweigh a narrow row, so only a part's are held at a time."""
    codes, shares = [], []
    for first in range(0, max(len(batch), 1), _PART_ROWS):
        part = run(batch[first : first + _PART_ROWS])
        codes.append(np.where(part.abstained, MISSING, part.classes.codes))
        shares.append(part.shares)
    return _Answers(Coded(np.concatenate(codes), part.classes.values), np.concatenate(shares))


def _as_array(column: Coded) -> NDArray[Any]:
    """Of the classes' own type, if they share one and none is missing."""
    if len(set(map(type, column.values))) == 1 and MISSING not in column.codes:
        return np.array(column.values)[column.codes]
    return np.array(column.cells(), object)


def _to_weights(given: Any, rows: int) -> NDArray[np.float64]:
    try:
        weights = to_column(given, "sample_weight", rows).astype(np.float64)
    except (TypeError, ValueError):
        weights = np.array([np.nan])
    if not np.all((weights == 0) | ((weights >= 1 / HEAVIEST) & (weights <= HEAVIEST))):
        raise DriftvoteError(f"A sample_weight is 0, or from {1 / HEAVIEST:g} to {HEAVIEST:g}.")
    return weights
