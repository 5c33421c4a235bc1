from pathlib import Path

from driftvote.cli.options import ClusterOptions


def record(
    topic: str | None = None,
    /,
    *,
    out: Path,
    cluster: ClusterOptions = ClusterOptions(),
    start: str | None = None,
    end: str | None = None,
) -> None:
    """Save a topic's committed messages, with keys, headers, timestamps and partitions.

    Parameters
    ----------
    topic
        By default, what the models of the --config read. The file then holds their settings too.
    out
        The file to write, which is Parquet.
    start
        An offset, or a time such as 2026-05-01T08:00:00Z. It applies to each partition.
    end
        The same, for the first message that is left out.
    """
    from driftvote.cli.printing import count_along, note
    from driftvote.files import refuse_to_replace
    from driftvote.kafka.cluster import naming_kafka_errors
    from driftvote.runs.record import Recorder, topic_to_record

    refuse_to_replace(str(cluster.config), out)
    connection = cluster.pipeline_or_connection()
    topic = topic_to_record(connection, topic)
    with naming_kafka_errors():
        recorder = Recorder(connection, topic, start, end)
        count = count_along(recorder.write(out), recorder.offsets)
    note(f"Recorded {count:,} messages of {topic} in {out}.")
