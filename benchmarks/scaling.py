"""How many records a second each role can take, on topics that were filled beforehand."""

import time
from collections.abc import Callable

import cyclopts
import msgspec

from benchmarks.rig import LocalRig, seconds_until
from benchmarks.tables import print_header, print_row
from driftvote.defaults import DEFAULT_MODEL
from driftvote.kafka.transactions import Output, Transactions
from driftvote.records.choices import SourceChoice


def main(*, model: str = DEFAULT_MODEL, rows: int = 2_000_000) -> None:
    """The roles run one after another, on two partitions."""
    choice = SourceChoice("hyperplane-fast", rows)
    print_header("role", "records a second")
    with LocalRig(choice, model, partitions=2) as rig:

        def show(title: str, role: str, done: Callable[[], int], end: int, count: int = 1) -> None:
            worker = rig.start(role, "--workers", str(count))
            print_row(title, f"{_rate(done, end):,.0f}")
            worker.terminate()
            worker.wait()

        rig.publish()
        show("one model worker", "model", rig.progress, rows)
        show("an evaluator", "evaluator", lambda: rig.progress("evaluator"), rows)
        rig.name = "two"
        rig.configure(choice, model, partitions=2)
        rig.publish()
        show("two model workers", "model", rig.progress, rows, count=2)
        rig.name, schema = "late", msgspec.structs.replace(rig.source.schema, id="id")
        rig.configure(choice, model, partitions=2, schema=schema, labels={})
        _publish_apart(rig)
        merged = rig.cluster.places(rig.topics.merged)
        show("the merger", "merger", lambda: sum(rig.cluster.offsets(merged, "latest")) // 2, rows)
        show("one model worker, with late labels", "model", lambda: rig.progress() // 2, rows)


def _rate(done: Callable[[], int], end: int) -> float:
    """From a quarter of the way, by when every worker has joined."""
    seconds_until(lambda: done() >= end // 4)
    first, started = done(), time.monotonic()
    seconds_until(lambda: done() >= end)
    return (end - first) / (time.monotonic() - started)


def _publish_apart(rig: LocalRig) -> None:
    """Each batch's records, and then its labels."""
    transactions, first, encode = Transactions(rig.cluster, "apart"), 0, msgspec.json.encode
    for batch in rig.source.batches():
        *features, labels = batch.cells()
        ids, first = range(first, first + len(batch)), first + len(batch)
        names = "id", *rig.source.schema.features
        records = [dict(zip(names, row, strict=True)) for row in zip(ids, *features, strict=True)]
        told = [{"id": n, "class": label} for n, label in zip(ids, labels, strict=True)]
        transactions.send(Output(rig.topics.records, list(map(encode, records))), partition=0)
        transactions.send(Output(rig.topics.labels, list(map(encode, told))), partition=0)
        transactions.commit()


if __name__ == "__main__":
    cyclopts.run(main)
