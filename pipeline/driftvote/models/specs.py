"""Models as the command line names them."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields
from typing import Any

from driftvote.errors import DriftvoteError, suggest
from driftvote.models.catalogue import MODELS, configure, model_named
from driftvote.models.classifier import Classifier
from driftvote.models.factories import Factory


def parse_models(
    specs: Sequence[str], shared: Sequence[str], seed: int
) -> list[Classifier | Factory]:
    """A spec is `name` or `module:factory`, and then perhaps `:key=value,key=value`.

    A shared `key=value` goes to each of our models that has the setting.
    """
    common = {"seed": seed} | _pairs(shared)
    models: list[Classifier | Factory] = []
    known = {"seed"}
    for spec in specs:
        name, _, own = spec.partition(":")
        factory, _, arguments = own.partition(":")
        if name not in MODELS and factory and "=" not in factory:
            values = {key: _typed(text) for key, text in _listed(arguments).items()}
            models.append(Factory(f"{name}:{factory}", seed, values))
        else:
            keys = {field.name for field in fields(model_named(name))}
            settings = {key: value for key, value in common.items() if key in keys}
            models.append(configure(name, settings | _listed(own)))
            known |= keys
    for key in common.keys() - known:
        raise DriftvoteError(f"--set: no chosen model has {key!r}. {suggest(key, sorted(known))}")
    return models


def only_ours(models: Sequence[Classifier | Factory]) -> list[Classifier]:
    for model in models:
        if isinstance(model, Factory):
            raise DriftvoteError(
                f"{model.name} is an outside learner, whose state cannot be kept in Kafka. "
                "It runs only in `driftvote evaluate`, on a file of rows or a stream."
            )
    return [model for model in models if isinstance(model, Classifier)]


def _listed(text: str) -> dict[str, Any]:
    return _pairs(text.split(",") if text else [])


def _pairs(texts: Sequence[str]) -> dict[str, Any]:
    pairs = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals:
            raise DriftvoteError(f"The setting {text!r} has no value. Write it as KEY=VALUE.")
        pairs[key.strip().replace("-", "_")] = value.strip()
    return pairs


def _typed(text: str) -> Any:
    """An outside learner has no types to go by, so a Python literal is taken as one."""
    with suppress(ValueError, SyntaxError):
        return ast.literal_eval(text)
    return {"true": True, "false": False}.get(text, text)
