"""Writes a new pipeline's config as short, commented TOML."""

from dataclasses import fields
from typing import Any

import msgspec
import tomli_w

from driftvote.config.pipeline import Pipeline
from driftvote.models.catalogue import distinct_names
from driftvote.models.classifier import Classifier
from driftvote.records.schema import Schema
from driftvote.validation import convert

_COMMENTS = {
    "partitions": "For a new records topic. Each partition has its own copy of each model.",
    "start": 'Or "latest", or a time. With history = "learn", earlier records are only learned.',
    "schema": "A record is one JSON object with these fields. Others are ignored.",
    "models": 'One table a model. Settings such as size = 20 or vote = "dynamic" go under it.',
    "labels": 'Labels meet their records by id. label_wait = "30d" and on_expiry go here.',
}
_ALWAYS_SHOWN = ("name", "broker", "partitions", "start")


def new_pipeline(
    name: str, broker: str, partitions: int, schema: Schema, models: list[Classifier], **more: Any
) -> Pipeline:
    settings = {"name": name, "broker": broker, "partitions": partitions, "schema": schema}
    return convert(settings | {"models": model_tables(models)} | more, Pipeline, "The new config")


def model_tables(models: list[Classifier]) -> dict[str, dict[str, Any]]:
    """Each holds the settings that differ from the defaults."""
    tables = {}
    for name, model in zip(distinct_names([model.name for model in models]), models, strict=True):
        values = {field: getattr(model, field.name) for field in fields(model)}
        table = {field.name: value for field, value in values.items() if value != field.default}
        tables[name] = table if name == model.name else {"model": model.name} | table
    return tables


def render(pipeline: Pipeline) -> str:
    defaults = {field.name: field.default for field in msgspec.structs.fields(Pipeline)}
    settings = _without_nulls(msgspec.to_builtins(pipeline))
    settings["topics"] = {
        role: topic
        for role, topic in settings["topics"].items()
        if topic != pipeline.usual_topic(role)
    } or defaults["topics"]
    rest = [key for key in settings if key not in _ALWAYS_SHOWN and settings[key] != defaults[key]]
    parts = [
        f"# Its own topics start with {pipeline.name}. and `driftvote status --needs` lists them."
    ]
    for key in sorted([*_ALWAYS_SHOWN, *rest], key=lambda key: isinstance(settings[key], dict)):
        if key in _COMMENTS or isinstance(settings[key], dict):
            parts += ["", f"# {_COMMENTS[key]}"] if key in _COMMENTS else [""]
        parts.append(tomli_w.dumps({key: settings[key]}).rstrip())
    return "\n".join(parts) + "\n"


def _without_nulls(table: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_nulls(value) if isinstance(value, dict) else value
        for key, value in table.items()
        if value is not None
    }
