"""The base of our own public models: settings, the methods of an estimator, and files."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from time import perf_counter
from typing import Any, Self, cast

from driftvote.errors import DriftvoteError
from driftvote.files import read_file, whole_file
from driftvote.models.estimator import Estimator
from driftvote.models.model import Model
from driftvote.models.model_file import Configure, dump_model, load_model
from driftvote.models.one_record import OneRecord
from driftvote.models.settings import Settings
from driftvote.records.batch import Value
from driftvote.records.schema import Schema
from driftvote.validation import check_names


@dataclass(frozen=True, kw_only=True)
class Classifier(Settings, Estimator):
    """Settings are fixed at construction. `dataclasses.replace` gives an untrained copy."""

    def learn_one(self, x: Mapping[Any, Any], y: Any) -> None:
        with self._life.lock:
            one, started = self._one_record(x), perf_counter()
            if one is None or not one.step(x, y):
                super().learn_one(x, y)
            else:
                one.model.records += 1
                one.model.seconds += perf_counter() - started

    def predict_one(self, x: Mapping[Any, Any]) -> Value | None:
        with self._life.lock:
            one = self._one_record(x)
            if one is None or not one.step(x, None):
                return super().predict_one(x)
            return one.answer()

    def predict_proba_one(self, x: Mapping[Any, Any]) -> dict[Value, float]:
        """By class, for the classes seen so far."""
        with self._life.lock:
            one = self._one_record(x)
            if one is None or not one.step(x, None):
                return super().predict_proba_one(x)
            return dict(zip(one.classes, one.sheet.shares[0].tolist(), strict=True))

    @property
    def feature_importances_(self) -> dict[str, float]:
        """Each feature's share of the gain of the splits that stand now, largest first."""
        return self._model().importance()

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return asdict(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the settings and the whole state. Learning goes on exactly after `load`."""
        with self._life.lock, whole_file(Path(path)) as file:
            file.write(dump_model(self._model()))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a file of this kind of model. `driftvote.load` reads any kind."""
        return cast(Self, load_classifier(Path(path), cls._configure))

    @classmethod
    def configured(cls, settings: Mapping[str, Any]) -> Self:
        """From a config or a command line, where a name may be mistyped."""
        check_names(settings, cls, cls.name)
        return cls(**settings)

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets `copy.deepcopy` and process pools carry a model, as the bytes of its file."""
        life = self._life
        state = life.engine and dump_model(self._model()), life.nominal, life.ignores_extra
        return type(self).configured, (asdict(self),), state

    def __setstate__(self, state: tuple[bytes | None, tuple[str, ...], bool]) -> None:
        saved, self._life.nominal, self._life.ignores_extra = state
        self._life.engine = load_model(saved, self._configure) if saved else None

    @classmethod
    def _configure(cls, name: str, settings: dict[str, Any]) -> Self:
        if name != cls.name:
            raise DriftvoteError(f"It holds {name}, not {cls.name}. Use driftvote.load.")
        return cls.configured(settings)

    def _start(self, schema: Schema) -> Model:
        return Model(replace(self), schema)  # a copy, so that no cycle keeps the arrays alive

    def _model(self) -> Model:
        return cast(Model, self._engine())

    def _one_record(self, x: Mapping[Any, Any]) -> OneRecord | None:
        life = self._life
        one, model = life.one_record, life.engine
        if model is None or not model.vocabulary.classes:
            return None
        if one is None or len(one.classes) != len(model.vocabulary.classes):
            one = life.one_record = OneRecord(self._model(), x)
        return one


def load_classifier(path: Path, configure: Configure) -> Classifier:
    data = read_file(path)
    try:
        model = load_model(data, configure)
    except DriftvoteError as error:
        raise DriftvoteError(f"{path}: {error}") from None
    classifier = replace(cast(Classifier, model.settings))
    classifier._life.engine, classifier._life.ignores_extra = model, True
    return classifier
