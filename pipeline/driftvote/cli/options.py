"""Flags that several commands share."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, validators

from driftvote.defaults import DEFAULT_MODEL, DEFAULT_SEED

if TYPE_CHECKING:
    from driftvote.config.connection import Connection
    from driftvote.models.classifier import Classifier
    from driftvote.models.factories import Factory
    from driftvote.records.choices import ColumnChoices, SourceChoice

Rate = Annotated[float | None, Parameter(validator=validators.Number(gt=0))]
Partitions = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=1000))]


@Parameter(name="*")
@dataclass
class FormatOptions:
    no_header: bool = False
    "A CSV file's first row holds values. The columns are then column1, column2 and so on."

    decimal: Literal[".", ","] | None = None
    "A CSV file's decimal mark. Any other between groups of three digits is for thousands."

    as_written: bool = False
    "Tell apart a file's categories, classes and keys that differ only in letter case or spacing."

    def choice(self, source: str) -> "SourceChoice":
        from driftvote.records.choices import SourceChoice
        from driftvote.validation import convert

        return convert({"source": source, **vars(self)}, SourceChoice, "The flags")


@Parameter(name="*")
@dataclass
class RowOptions(FormatOptions):
    rows: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None
    "Stop after this many rows. A named stream's drift points scale with it."

    noise: Annotated[float, Parameter(validator=validators.Number(gte=0, lte=1))] = 0.0
    "Replace this share of the features, in this share of the rows, by random values."

    label_noise: float | None = None
    "Give this share of a named stream's rows another class, in place of its own label noise."

    imbalance: float | None = None
    "Draw a named stream so that its last class has this share of the rows."

    seed: Annotated[int, Parameter(validator=validators.Number(gte=0))] = DEFAULT_SEED
    "Fixes the stream, the noise and the models."


@Parameter(name="*")
@dataclass
class ColumnOptions:
    target: str | None = None
    "The column to predict. By default the last."

    id: str | None = None
    "A column that names each record. It is no feature."

    nominal: list[str] = field(default_factory=list)
    "Read this column as categories. May be repeated."

    numeric: list[str] = field(default_factory=list)
    "Read this column as numbers, even if it looks like an id or a time. May be repeated."

    ignore: list[str] = field(default_factory=list)
    "Leave this column out. May be repeated."

    def choices(self) -> "ColumnChoices":
        from driftvote.records.choices import ColumnChoices

        return ColumnChoices(
            self.target, self.id, *map(tuple, (self.nominal, self.ignore, self.numeric))
        )


@Parameter(name="*")
@dataclass
class ClusterOptions:
    broker: str | None = None
    "HOST:PORT of a Kafka broker, or several with commas between. By default 127.0.0.1:9092."

    config: Path | None = None
    "A TOML file, such as a pipeline's, with the broker and its security and registry tables."

    def connection(self) -> "Connection":
        from driftvote.config.connection import load_connection

        return load_connection(self.config, self.broker)

    def pipeline_or_connection(self) -> "Connection":
        from driftvote.config.connection import read_config
        from driftvote.config.pipeline import load_pipeline

        connection = self.connection()
        if self.config is None or "schema" not in read_config(self.config):
            return connection
        pipeline = load_pipeline(self.config)
        pipeline.broker = connection.broker
        return pipeline


@Parameter(name="*")
@dataclass
class ModelOptions:
    model: list[str] = field(default_factory=list)
    "NAME or NAME:KEY=VALUE,KEY=VALUE. In evaluate, also MODULE:FACTORY. May be repeated."

    set: list[str] = field(default_factory=list)
    "KEY=VALUE for every model that has the setting. May be repeated."

    def parsed(self, seed: int) -> "list[Classifier | Factory]":
        from driftvote.models.specs import parse_models

        return parse_models(self.model or [DEFAULT_MODEL], self.set, seed)

    def classifiers(self, seed: int) -> "list[Classifier]":
        from driftvote.models.specs import only_ours

        return only_ours(self.parsed(seed))
