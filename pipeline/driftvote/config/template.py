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

_GENERATOR_EXAMPLE = """\
# [generator]
# source = "sea-sudden"
# rate = 1000
"""


def new_pipeline(
    name: str, broker: str, partitions: int, schema: Schema, models: list[Classifier]
) -> Pipeline:
    tables = map(_model_table, distinct_names([model.name for model in models]), models)
    settings = {"name": name, "broker": broker, "partitions": partitions, "schema": schema}
    return convert(settings | {"models": dict(tables)}, Pipeline, "The new config")


def _model_table(name: str, model: Classifier) -> tuple[str, dict[str, Any]]:
    """It holds the settings that differ from the defaults."""
    values = {field: getattr(model, field.name) for field in fields(model)}
    table = {field.name: value for field, value in values.items() if value != field.default}
    return name, table if name == model.name else {"model": model.name} | table


def render(pipeline: Pipeline) -> str:
    def table(name: str, value: Any) -> str:
        items = msgspec.to_builtins(value).items()
        return tomli_w.dumps({name: {key: item for key, item in items if item is not None}})

    generator = pipeline.generator
    return f"""\
# The topics are {pipeline.name}.records, .predictions, .metrics and .dead-letters.
{tomli_w.dumps({"name": pipeline.name, "broker": pipeline.broker})}
# Each partition of the records topic has its own copy of each model.
partitions = {pipeline.partitions}

# A record is one flat JSON object with these fields. Others are ignored.
{table("schema", pipeline.schema)}
# One table a model. Settings such as size = 20 or vote = "dynamic" go under it.
{table("models", pipeline.models)}
# With a generator, `driftvote run` also publishes a file or a named stream.
{_GENERATOR_EXAMPLE if generator is None else table("generator", generator)}"""
