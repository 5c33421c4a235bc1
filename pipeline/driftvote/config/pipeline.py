"""Reads and checks a pipeline's config."""

import tomllib
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from driftvote.errors import DriftvoteError
from driftvote.files import read_file
from driftvote.models.catalogue import configure
from driftvote.models.classifier import Classifier
from driftvote.records.choices import SourceChoice
from driftvote.records.schema import Schema
from driftvote.validation import convert

Name = Annotated[
    str, Meta(pattern=r"(?a)^[A-Za-z0-9][\w-]{0,99}\Z", description="letters, digits, - and _")
]
TopicName = Annotated[str, Meta(pattern=r"(?a)^[\w.-]{1,249}\Z", description="a topic's name")]
Address = Annotated[str, Meta(pattern=r"^[^\s,/]+:\d+(,[^\s,/]+:\d+)*\Z", description="HOST:PORT")]
Rate = Annotated[float, Meta(gt=0)]


class Topics(Struct, frozen=True, forbid_unknown_fields=True):
    """A topic that is not named here is `NAME.records`, `NAME.dead-letters` and so on."""

    records: TopicName = ""
    predictions: TopicName = ""
    metrics: TopicName = ""
    dead_letters: TopicName = ""
    generator: TopicName = ""


class GeneratorChoice(SourceChoice, frozen=True):
    rate: Rate | None = None  # records a second; flat out if not given


class Pipeline(Struct, kw_only=True, forbid_unknown_fields=True, dict=True):
    name: Name
    broker: Address
    partitions: Annotated[int, Meta(ge=1, le=1000)] = 1  # of a records topic that we create
    write_records: bool = False  # allows publishing to a records topic that others made
    snapshot_seconds: Annotated[float, Meta(gt=0)] = 30.0
    schema: Schema
    models: Annotated[dict[Name, dict[str, Any]], Meta(min_length=1)]
    topics: Topics = Topics()
    generator: GeneratorChoice | None = None

    def __post_init__(self) -> None:
        names = {
            role: topic or f"{self.name}.{role.replace('_', '-')}"
            for role, topic in structs.asdict(self.topics).items()
        }
        if len(set(names.values())) < len(names):
            raise DriftvoteError("topics: each topic needs a name of its own.")
        self.topics = Topics(**names)
        self.classifiers  # noqa: B018 (so that a wrong setting is found now)

    @cached_property
    def classifiers(self) -> dict[str, Classifier]:
        """By the name of each table under `models`, which is the model's unless it has `model`."""
        tables = {name: dict(table) for name, table in self.models.items()}
        return {name: configure(str(t.pop("model", name)), t) for name, t in tables.items()}


def load_pipeline(path: Path) -> Pipeline:
    try:
        settings = tomllib.loads(read_file(path).decode("utf-8-sig"))
    except ValueError as error:
        raise DriftvoteError(f"{path} is not valid TOML: {error}.") from None
    pipeline = convert(settings, Pipeline, str(path))
    generator = pipeline.generator
    if generator is not None and generator.is_file:
        beside = (path.parent / generator.source).resolve()
        pipeline.generator = structs.replace(generator, source=str(beside))
    return pipeline
