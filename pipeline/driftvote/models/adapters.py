"""One way to ask and teach the classifiers of River, scikit-learn and scikit-multiflow."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np

from driftvote.errors import DriftvoteError
from driftvote.learn.state import Floats
from driftvote.models.engine import Engine
from driftvote.records.batch import Value


class Example(NamedTuple):
    named: dict[str, Any]  # without the missing values
    array: Floats  # one row: the numbers, then each category's number within its feature


class Adapter(Protocol):
    learner: Any
    needs_classes: bool  # all of them, before the first record

    def supports(self, example: Example) -> Iterable[tuple[Value, float]]: ...

    def learn(self, example: Example, label: Value, weight: float) -> None: ...


class _River:
    needs_classes = False

    def __init__(self, learner: Any) -> None:
        self.learner = learner

    def supports(self, example: Example) -> Any:
        try:
            return self.learner.predict_proba_one(example.named).items()
        except (AttributeError, NotImplementedError):
            choice = self.learner.predict_one(example.named)
            return [] if choice is None else [(choice, 1.0)]

    def learn(self, example: Example, label: Value, weight: float) -> None:
        self.learner.learn_one(example.named, label, **({} if weight == 1 else {"w": weight}))


class _Scikit:
    needs_classes = True

    def __init__(self, learner: Any, engine: Engine) -> None:
        self.learner, self._engine = learner, engine
        # scikit-multiflow knows a class only as a number that counts from 0.
        self._numbers_classes = hasattr(learner, "get_info")
        self._has_learned = hasattr(learner, "classes_")

    def supports(self, example: Example) -> Any:
        if not self._has_learned:
            return []
        learner, seen = self.learner, self._engine.vocabulary.classes
        if self._numbers_classes:
            try:
                return zip(seen, learner.predict_proba(example.array)[0], strict=False)
            except NotImplementedError:
                return [(seen[int(learner.predict(example.array)[0])], 1.0)]
        if hasattr(learner, "predict_proba"):
            shares = learner.predict_proba(example.array)[0]
            return zip(learner.classes_.tolist(), shares, strict=True)
        return [(learner.predict(example.array).tolist()[0], 1.0)]

    def learn(self, example: Example, label: Value, weight: float) -> None:
        classes: list[Any] = self._engine.expected_classes
        if self._numbers_classes:
            label, classes = self._engine.vocabulary.class_code(label), list(range(len(classes)))
        more: dict[str, Any] = {} if weight == 1 else {"sample_weight": np.array([weight])}
        if classes and not self._has_learned:
            more["classes"] = sorted(classes)
        self.learner.partial_fit(example.array, np.array([label]), **more)
        self._has_learned = True


def adapt(learner: Any, engine: Engine) -> Adapter:
    if hasattr(learner, "learn_one"):
        return _River(learner)
    if hasattr(learner, "partial_fit"):
        return _Scikit(learner, engine)
    raise DriftvoteError(
        f"{type(learner).__name__} cannot learn online: it has no learn_one or partial_fit."
    )
