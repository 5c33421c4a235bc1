"""A partition's running model: its newest snapshot, brought up to its last commit."""

import msgspec

from driftvote.agents.model import Saved
from driftvote.agents.topology import model_role
from driftvote.config.pipeline import Pipeline
from driftvote.errors import DriftvoteError
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.reading import read_last, read_ranges
from driftvote.kafka.snapshots import whole_snapshots
from driftvote.kafka.watermark import read_watermarks


def export_model(pipeline: Pipeline, name: str, partition: int) -> tuple[bytes, int]:
    """The model's file, and the offset that it has reached.

    Where the log cannot be replayed exactly, that is the snapshot as it stands.
    """
    cluster, role = Cluster.of(pipeline), model_role(pipeline, name)
    place, changelog = (role.topic, partition), cluster.places(role.changelog)
    if not 0 <= partition < len(changelog):
        raise DriftvoteError(f"--partition is from 0 to {len(changelog) - 1}, not {partition}.")
    entries = {}
    for message in read_last(cluster, [changelog[partition]]):
        entries[message.key or b""] = message.value or b""
    if (snapshot := next(whole_snapshots(entries, partition), None)) is None:
        raise DriftvoteError(f"{name} has no whole snapshot in partition {partition} yet.")
    state, offset = snapshot.state, snapshot.offset
    with cluster.consumer(role.group, stable=False) as consumer:
        (mark,) = read_watermarks(consumer, [place])
    first, end = cluster.log_range(*place)
    if mark and mark.ledger and first <= offset < mark.offset <= end:
        ledger, messages = mark.ledger.under(role.rules, mark.offset), snapshot.messages
        processor = role.resume(partition, state, ledger)
        for part in read_ranges(cluster, {place: range(offset, mark.offset)}):
            processor.process(part)
            messages += len(part)
        if messages == mark.ledger.messages:
            state, offset = processor.save(), mark.offset
    return msgspec.msgpack.decode(state, type=Saved).model, offset
