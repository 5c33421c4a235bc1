from pathlib import Path
from typing import Any

from driftvote.cli.options import (
    ClusterOptions,
    ColumnOptions,
    FormatOptions,
    ModelOptions,
    Partitions,
)
from driftvote.defaults import DEFAULT_SEED
from driftvote.errors import DriftvoteError


def init(
    source: str | None = None,
    /,
    *,
    name: str,
    topic: str | None = None,
    labels_topic: str | None = None,
    cluster: ClusterOptions = ClusterOptions(),
    models: ModelOptions = ModelOptions(),
    columns: ColumnOptions = ColumnOptions(),
    reading: FormatOptions = FormatOptions(),
    partitions: Partitions = 1,
    out: Path = Path("pipeline.toml"),
    force: bool = False,
) -> None:
    """Write a pipeline's config, with the schema inferred from a sample of a source or a topic.

    Parameters
    ----------
    source
        A CSV, ARFF, Parquet or JSON Lines file, - for stdin, or the name of a stream.
    name
        The pipeline's name, which starts the names of its topics.
    topic
        In place of a source, a topic of records that others write. It needs --target.
    labels_topic
        A topic on which labels come later. It needs --id.
    partitions
        How many partitions a new records topic gets.
    out
        The file to write.
    force
        Replace that file if it exists.
    """
    import msgspec

    from driftvote.cli.printing import note, note_schema, open_source
    from driftvote.config.template import new_pipeline, render
    from driftvote.files import refuse_to_replace, whole_file
    from driftvote.kafka.cluster import naming_kafka_errors
    from driftvote.runs.sampling import sample_topic

    classifiers, connection = models.classifiers(DEFAULT_SEED), cluster.connection()
    if (source is None) == (topic is None):
        raise DriftvoteError("Name either a SOURCE or a --topic to take the schema from.")
    refuse_to_replace(source or "", out)
    if out.exists() and not force:
        raise DriftvoteError(f"{out} exists. Choose another --out, or replace it with --force.")
    if topic is None:
        schema = open_source(reading.choice(str(source)), columns.choices()).schema
    else:
        with naming_kafka_errors():
            schema, left_out = sample_topic(connection, topic, labels_topic, columns.choices())
        note_schema(topic, schema, left_out)
    named = {"records": topic, "labels": labels_topic}
    settings: dict[str, Any] = msgspec.to_builtins(connection) | {
        "topics": {role: given for role, given in named.items() if given},
        "labels": {} if labels_topic else None,
    }
    pipeline = new_pipeline(
        name, partitions=partitions, schema=schema, models=classifiers, **settings
    )
    with whole_file(out) as file:
        file.write(render(pipeline).encode())
    note(f"Wrote {out}.")
