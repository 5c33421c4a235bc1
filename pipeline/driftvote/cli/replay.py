from pathlib import Path

from driftvote.cli.options import ClusterOptions, Rate


def replay(
    recording: Path,
    /,
    *,
    to: str,
    cluster: ClusterOptions = ClusterOptions(),
    pace: Rate = None,
    shift_time: bool = False,
) -> None:
    """Publish a recording again. A topic that is missing is created.

    Parameters
    ----------
    recording
        A file that `driftvote record` wrote.
    to
        The topic to publish to.
    pace
        Keep the recording's own pace, times this factor. By default, flat out.
    shift_time
        Move all the timestamps alike, so that the last is now.
    """
    from driftvote.cli.printing import count_along, note
    from driftvote.kafka.cluster import Cluster, naming_kafka_errors
    from driftvote.records.recording import Recording
    from driftvote.runs.replay import replay as publish

    opened, kafka = Recording(recording), Cluster.of(cluster.connection())
    with naming_kafka_errors():
        count = count_along(publish(opened, kafka, to, pace, shift_time), opened.messages)
    note(f"Published {count:,} messages to {to}.")
