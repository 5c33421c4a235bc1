from pathlib import Path

from driftvote.cli.options import ColumnOptions, ModelOptions, Partitions
from driftvote.defaults import DEFAULT_SEED
from driftvote.errors import DriftvoteError


def init(
    source: str,
    /,
    *,
    name: str,
    broker: str = "127.0.0.1:9092",
    models: ModelOptions = ModelOptions(),
    columns: ColumnOptions = ColumnOptions(),
    partitions: Partitions = 1,
    out: Path = Path("pipeline.toml"),
    force: bool = False,
) -> None:
    """Write a pipeline's config, with the schema inferred from a source's first 1,000 rows.

    Parameters
    ----------
    source
        A CSV file, gzipped or not, or the name of a stream.
    name
        The pipeline's name, which starts the names of its topics.
    broker
        HOST:PORT of a Kafka broker, or several with commas between.
    partitions
        How many partitions the records topic gets.
    out
        The file to write.
    force
        Replace that file if it exists.
    """
    from driftvote.cli.printing import note, open_source
    from driftvote.config.template import new_pipeline, render
    from driftvote.records.choices import SourceChoice

    classifiers = models.classifiers(DEFAULT_SEED)
    if out.exists() and not force:
        raise DriftvoteError(f"{out} exists. Choose another --out, or replace it with --force.")
    schema = open_source(SourceChoice(source), columns.choices()).schema
    out.write_text(render(new_pipeline(name, broker, partitions, schema, classifiers)), "utf-8")
    note(f"Wrote {out}.")
