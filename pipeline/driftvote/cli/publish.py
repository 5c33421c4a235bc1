from pathlib import Path

from driftvote.cli.options import Rate, RowOptions


def publish(
    config: Path, source: str, /, *, selection: RowOptions = RowOptions(), rate: Rate = None
) -> None:
    """Put a source on a pipeline's records topic. A file with a fault publishes nothing.

    Parameters
    ----------
    config
        The pipeline's TOML file.
    source
        A CSV, ARFF, Parquet or JSON Lines file, - for stdin, or the name of a stream.
    rate
        Records a second. By default, flat out.
    """
    from driftvote.cli.printing import note, open_source, progress_bar
    from driftvote.config.pipeline import load_pipeline
    from driftvote.kafka.cluster import naming_kafka_errors
    from driftvote.runs.publish import publish as publish_rows

    pipeline = load_pipeline(config)
    rows = open_source(selection.choice(source), pipeline.schema)
    committed = 0
    try:
        with naming_kafka_errors(), progress_bar(rows) as show:
            for committed in publish_rows(pipeline, rows, rate):
                show(committed)
    finally:
        if committed:
            note(f"Published {committed:,} records to {pipeline.topics.records}.")
