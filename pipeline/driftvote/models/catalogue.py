"""The models by name. `__all__` registers a model, and is what `driftvote` exports."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from driftvote.errors import DriftvoteError, suggest
from driftvote.models.auto import Auto
from driftvote.models.bagging import LeveragingBagging, OnlineBagging
from driftvote.models.base_learners import MLP, AdaptiveTree, HoeffdingTree, NaiveBayes
from driftvote.models.boosting import OnlineBoosting
from driftvote.models.chunked import AWE, KUE
from driftvote.models.classifier import Classifier, load_classifier
from driftvote.models.ddcw import DDCW
from driftvote.models.dwm import DWM
from driftvote.models.forests import AdaptiveRandomForest, StreamingRandomPatches
from driftvote.models.outside import AbstainingEnsemble

__all__ = [
    "AWE",
    "DDCW",
    "DWM",
    "KUE",
    "MLP",
    "AbstainingEnsemble",
    "AdaptiveRandomForest",
    "AdaptiveTree",
    "Auto",
    "Classifier",
    "DriftvoteError",
    "HoeffdingTree",
    "LeveragingBagging",
    "NaiveBayes",
    "OnlineBagging",
    "OnlineBoosting",
    "StreamingRandomPatches",
    "load",
]

_EXPORTED: list[Any] = [globals().get(name) for name in __all__]
MODELS: dict[str, type[Classifier]] = {
    kind.name: kind for kind in _EXPORTED if hasattr(kind, "name")
}


def model_named(name: str) -> type[Classifier]:
    if name not in MODELS:
        raise DriftvoteError(f"There is no model {name!r}. {suggest(name, MODELS)}")
    return MODELS[name]


def configure(name: str, settings: Mapping[str, Any]) -> Classifier:
    return model_named(name).configured(settings)


def load(path: str | PathLike[str]) -> Classifier:
    """Read a model of any kind, as `save` wrote it."""
    return load_classifier(Path(path), configure)


def distinct_names(names: Sequence[str]) -> list[str]:
    """With -2, -3 and so on after a repeat."""
    repeats = [names[: index + 1].count(name) for index, name in enumerate(names)]
    return [name if n == 1 else f"{name}-{n}" for name, n in zip(names, repeats, strict=True)]
