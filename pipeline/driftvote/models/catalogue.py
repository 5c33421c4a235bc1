"""The models by name, and their settings from text or from a config."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from driftvote.errors import DriftvoteError, suggest
from driftvote.models.bagging import LeveragingBagging, OnlineBagging
from driftvote.models.base_learners import HoeffdingTree, NaiveBayes
from driftvote.models.classifier import Classifier
from driftvote.validation import convert

MODELS: dict[str, type[Classifier]] = {
    model.name: model for model in (NaiveBayes, HoeffdingTree, OnlineBagging, LeveragingBagging)
}


def configure(name: str, settings: Mapping[str, Any]) -> Classifier:
    return convert(settings, _model_named(name), name)


def parse_models(specs: Sequence[str], shared: Sequence[str], seed: int) -> list[Classifier]:
    """Specs read `name:key=value,key=value`. A shared `key=value` goes wherever it fits."""
    common = {"seed": seed} | _pairs(shared)
    models, known = [], set()
    for spec in specs:
        name, _, own = spec.partition(":")
        keys = {field.name for field in fields(_model_named(name))}
        settings = {key: value for key, value in common.items() if key in keys}
        models.append(configure(name, settings | _pairs(own.split(",") if own else [])))
        known |= keys
    for key in common.keys() - known:
        raise DriftvoteError(f"--set: no chosen model has {key!r}. {suggest(key, sorted(known))}")
    return models


def distinct_names(models: Sequence[Classifier]) -> list[str]:
    """Each model's name, with -2, -3 and so on after a repeat."""
    names = [model.name for model in models]
    repeats = [names[: index + 1].count(name) for index, name in enumerate(names)]
    return [name if n == 1 else f"{name}-{n}" for name, n in zip(names, repeats, strict=True)]


def _model_named(name: str) -> type[Classifier]:
    if name not in MODELS:
        raise DriftvoteError(f"There is no model {name!r}. {suggest(name, MODELS)}")
    return MODELS[name]


def _pairs(texts: Sequence[str]) -> dict[str, Any]:
    pairs = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals:
            raise DriftvoteError(f"The setting {text!r} has no value. Write it as KEY=VALUE.")
        pairs[key.strip().replace("-", "_")] = value.strip()
    return pairs
