"""Reads and checks a pipeline's config."""

from dataclasses import asdict
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from driftvote.config.connection import Connection, read_config
from driftvote.errors import DriftvoteError
from driftvote.models.catalogue import configure, load
from driftvote.models.classifier import Classifier
from driftvote.models.pending import LabelRules
from driftvote.records.choices import SourceChoice
from driftvote.records.schema import Schema
from driftvote.validation import convert

Name = Annotated[
    str, Meta(pattern=r"(?a)^[A-Za-z0-9][\w-]{0,99}\Z", description="letters, digits, - and _")
]
TopicName = Annotated[str, Meta(pattern=r"(?a)^[\w.-]{1,249}\Z", description="a topic's name")]
Rate = Annotated[float, Meta(gt=0)]


class Topics(Struct, frozen=True, forbid_unknown_fields=True):
    """A topic that is not named here is `NAME.records`, `NAME.dead-letters` and so on."""

    records: TopicName = ""
    predictions: TopicName = ""
    metrics: TopicName = ""
    dead_letters: TopicName = ""
    generator: TopicName = ""
    labels: TopicName = ""  # this and the rest serve only late labels
    merger: TopicName = ""
    merged: TopicName = ""
    scored: TopicName = ""


class GeneratorChoice(SourceChoice, frozen=True):
    rate: Rate | None = None  # records a second; flat out if not given


class Pipeline(Connection, kw_only=True, forbid_unknown_fields=True, dict=True):
    name: Name
    partitions: Annotated[int, Meta(ge=1, le=1000)] = 1  # of the topics that we create to read
    write_records: bool = False  # allows publishing to a records topic that others made
    start: Any = "earliest"  # or "latest", or a time
    history: Literal["skip", "learn"] = "skip"  # what comes before the start
    probabilities: bool = False  # of every class, in each prediction
    snapshot_seconds: Annotated[float, Meta(gt=0)] = 30.0
    stall_seconds: Annotated[float, Meta(gt=0)] = 30.0
    schema: Schema
    models: Annotated[dict[Name, dict[str, Any]], Meta(min_length=1)]
    topics: Topics = Topics()
    labels: LabelRules | None = None
    generator: GeneratorChoice | None = None

    def __post_init__(self) -> None:
        if self.topics.labels not in ("", self.usual_topic("labels")):
            self.labels = self.labels or LabelRules()
        if self.labels and self.schema.id is None:
            raise DriftvoteError("Late labels meet their records by id, so the schema needs id.")
        names = {
            role: topic or self.usual_topic(role)
            for role, topic in structs.asdict(self.topics).items()
        }
        if len(set(names.values())) < len(names):
            raise DriftvoteError("topics: each topic needs a name of its own.")
        self.topics, self.start = Topics(**names), _to_start(self.start)
        self.classifiers  # noqa: B018 (so that a wrong setting is found now)

    def usual_topic(self, role: str) -> str:
        return f"{self.name}.{role.replace('_', '-')}"

    @property
    def model_input(self) -> str:
        return self.topics.merged if self.labels else self.topics.records

    @property
    def evaluator_input(self) -> str:
        return self.topics.scored if self.labels else self.topics.predictions

    @cached_property
    def classifiers(self) -> dict[str, Classifier]:
        """By the name of each table under `models`, which is the model's unless it has `model`."""
        return {name: self._classifier(name, dict(table)) for name, table in self.models.items()}

    def _classifier(self, name: str, table: dict[str, Any]) -> Classifier:
        if "start_from" not in table:
            return configure(str(table.pop("model", name)), table)
        path = str(table.pop("start_from"))
        saved = load(path)
        for key, value in table.items():
            if (own := (asdict(saved) | {"model": saved.name}).get(key)) != value:
                raise DriftvoteError(f"models.{name}: {path} has {key} = {own!r}. Leave it out.")
        for kind in ("numeric", "nominal"):
            for feature in sorted({*getattr(saved.schema, kind)} ^ {*getattr(self.schema, kind)}):
                raise DriftvoteError(
                    f"models.{name}: {feature!r} is a {kind} feature in only one of {path} and "
                    "the schema."
                )
        return saved


def _to_start(given: Any) -> Literal["earliest", "latest"] | datetime:
    if given in ("earliest", "latest"):
        return "earliest" if given == "earliest" else "latest"
    return to_time(str(given), "start is earliest, latest or a time")


def to_time(text: str, rule: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        time = None
    if time is None or time.tzinfo is None:
        raise DriftvoteError(f"{rule} with its zone, such as 2026-05-01T08:00:00Z, not {text!r}.")
    return time


def load_pipeline(path: Path) -> Pipeline:
    pipeline = convert(read_config(path), Pipeline, str(path))
    generator = pipeline.generator
    if generator is not None and generator.is_file:
        beside = (path.parent / generator.source).resolve()
        pipeline.generator = structs.replace(generator, source=str(beside))
    return pipeline
