"""The rules for late labels with no broker, and then the whole way on a real one."""

import csv
import json
import random
import time
from functools import partial

import msgspec
import psutil
import pytest

from driftvote import NaiveBayes
from driftvote.agents.late_model import LateModelProcessor
from driftvote.agents.outputs import Envelope
from driftvote.config.template import new_pipeline
from driftvote.kafka.reading import read_topic
from driftvote.models.catalogue import configure
from driftvote.models.model_file import load_model
from driftvote.records.choices import SourceChoice
from driftvote.records.schema import Schema
from driftvote.runs.export import export_model
from tests.agents.test_processors import drive, messages_of
from tests.rig import all_gone

SCHEMA = Schema(target="y", id="n", numeric=("x",))


def record(time, n, x=1, **more):
    return False, time, {"n": n, "x": x, **more}


def label(time, n, y, **more):
    return True, time, {"n": n, "y": y, **more}


def merged(events, history=0):
    envelopes = [
        Envelope(
            1, is_label, 3, 100 + n, 1000 * time, n < history, json.dumps(value).encode(), None
        )
        for n, (is_label, time, value) in enumerate(events)
    ]
    return list(map(msgspec.msgpack.encode, envelopes))


def play(events, step=1, history=0, past_rules=(), **rules):
    """The outputs by topic, and the counters that are not zero."""
    pipeline = new_pipeline("p", "a:1", 1, SCHEMA, [NaiveBayes(max_error=0.45)], labels=rules)
    start = partial(LateModelProcessor, pipeline, "naive-bayes", 0, past_rules=past_rules)
    sent = drive(start, messages_of(merged(events, history)), step)
    found = {topic[2:]: list(map(json.loads, values)) for topic, values in sent.items()}
    found["intake"] = found["metrics"][-1]["intake"]
    for metric in found["metrics"]:
        del metric["vitals"]["seconds"]
    counts = found["intake"]["labels"].items()
    return found, {name: count for name, count in counts if count and "bytes" not in name}


def told(messages):
    return [(each.get("id"), each["prediction"], each.get("label")) for each in messages]


def test_a_label_is_scored_against_the_prediction_made_then_and_is_learned():
    found, counts = play(
        [record(0, 1, y="a"), record(1, 2, 9), record(2, 3, 9, y="b"), label(3, "2", "b")]
    )
    assert told(found["predictions"]) == [(1, None, "a"), (2, "a", None), (3, "a", "b")]
    assert told(found["scored"]) == [(1, None, "a"), (3, "a", "b"), (2, "a", "b")]
    assert (counts, found["metrics"][-1]["vitals"]["records"]) == ({"matched": 1}, 3)


@pytest.mark.parametrize(
    ("events", "scored", "counts"),
    [
        ([label(0, 1, "a"), record(1, 1)], ["a"], {"early": 1}),
        ([record(0, 1), label(1, 1, "a"), label(2, 1, "b")], ["a"], {"matched": 1, "repeated": 1}),
        ([record(0, 1), label(10, 1, "a")], ["a"], {"matched": 1}),
        ([record(0, 1), label(11, 1, "a")], [], {"expired": 1, "too_late": 1}),
        ([record(0, 1), label(11, 1, "a", x=1)], [], {"expired": 1, "with_features": 1}),
        ([label(0, 1, "a", x=1), record(1, 1)], [], {"with_features": 1}),
        ([label(0, 1, "a"), record(3601, 1)], [], {"unknown": 1, "pending": 1}),
        ([record(0, 1), record(1, 1), label(11, 1, "a")], ["a"], {"replaced": 1, "matched": 1}),
    ],
)
def test_each_rule_has_its_counter(events, scored, counts):
    found, counted = play(events, label_wait=10)
    assert ([each["label"] for each in found["scored"]], counted) == (scored, counts)


def test_numbers_past_64_bits_can_wait_as_ids_and_labels():
    large, fits = 2**127, 2**64 - 1
    events = [record(0, large), label(0, fits, -large), record(1, fits), label(1, large, "a")]
    scored = play(events)[0]["scored"]
    assert told(scored) == [(fits, None, str(-large)), (str(large), None, "a")]


def test_expiry_gives_a_class_but_eviction_does_not():
    events = [record(0, 1), record(0, 2), record(0, 3), label(5, 3, "bad"), record(61, 4)]
    found, counts = play(events, label_wait="1m", on_expiry="good", max_pending_bytes=1100)
    assert told(found["scored"]) == [(3, None, "bad"), (2, None, "good")]
    assert counts == {"evicted": 1, "matched": 1, "expired": 1, "pending": 1}


def test_history_is_learned_but_neither_published_nor_scored():
    found, _ = play([record(0, 1), label(1, 1, "a"), record(2, 2)], history=1)
    assert (told(found["predictions"]), found["scored"]) == ([(2, "a", None)], [])


def test_a_bad_label_is_a_dead_letter_of_its_own_topic_and_many_misses_are_a_problem():
    found, _ = play([(True, 0, {"n": 1}), *(label(0, n, "a") for n in range(30))], step=100)
    (letter,) = found["dead-letters"]
    assert (letter["topic"], letter["partition"], letter["offset"]) == ("p.labels", 3, 100)
    assert "Most labels find no record" in found["intake"]["problems"][0]
    early = [each for n in range(30) for each in (label(0, n, "a"), record(0, n))]
    assert play(early, step=100)[0]["intake"]["problems"] == []


def test_neither_batching_nor_saving_changes_anything():
    draw, events = random.Random(0), []
    for n in range(2500):
        events.append(record(n, n, draw.random()))
        events.append(label(n, n - draw.randrange(-5, 60), draw.choice("ab")))
    rules = {"label_wait": 40, "on_expiry": "a", "max_pending_bytes": 15_000}
    whole, counts = play(events, 10_000, **rules)
    assert whole == play(events, 37, **rules)[0]
    assert {"early", "repeated", "too_late", "expired", "evicted"} <= counts.keys()


@pytest.mark.parametrize("step", [1, 100])
def test_each_message_goes_by_the_rules_of_its_time(step):
    events = [record(0, 1), record(11, 2), record(30, 3), label(31, 1, "a"), label(31, 2, "a")]
    _, counts = play(events, step, past_rules=[(4, '{"label_wait": 10}')])
    assert counts == {"expired": 1, "too_late": 1, "matched": 1, "pending": 1}


def test_rules_that_change_after_a_crash_do_not_change_the_replay(rig):
    def start(**rules):
        settings = {"schema": SCHEMA, "labels": rules, "snapshot_seconds": 1000}
        rig.configure(SourceChoice("rbf"), "naive-bayes", **settings)
        return rig.start("model")

    def work_off(*events):
        producer, done = rig.producer(), rig.progress()
        for value in merged(events):
            producer.produce(rig.topics.merged, value)
        producer.flush()
        rig.wait_until(lambda: rig.progress() == done + len(events))

    first = start(label_wait=10, on_expiry="good")
    rig.wait_until(lambda: any(mark and mark.ledger.snapshot_time for mark in rig.committed()))
    work_off(record(0, 1), record(11, 2))
    first.kill()
    start()
    work_off(label(30, 1, "bad"), label(30, 2, "bad"))
    assert [(p["id"], p["label"]) for p in rig.read(rig.topics.scored)] == [(1, "good"), (2, "bad")]
    exported, offset = export_model(rig.pipeline, "naive-bayes", 0)
    assert (load_model(exported, configure).vocabulary.classes, offset) == (["good", "bad"], 4)


def test_labels_keyed_otherwise_meet_their_records_through_a_crash(rig, run):
    rig.cluster.create_topic(f"{rig.name}.labels", 3, {})
    rules = {"label_wait": "1h", "max_pending_bytes": 320_000}
    rig.configure(SourceChoice("rbf"), partitions=2, schema=SCHEMA, labels=rules)
    draw, producer, start = random.Random(0), rig.producer(), int(1000 * time.time()) - 10**6

    def send(rows):
        """All the records first, so that only their timestamps can keep them from the cap."""
        for topic, partitions, lateness in (
            (rig.topics.records, 2, 0),
            (rig.topics.labels, 3, 200),
        ):
            for n in rows:
                value = {"n": f"r{n}"} | ({"y": n % 7 > 3} if lateness else {"x": n % 7})
                place = {"partition": draw.randrange(partitions), "timestamp": start + n + lateness}
                producer.produce(topic, json.dumps(value), str(draw.random()), **place)
        producer.flush()

    send(range(20_000))
    rig.send(rig.topics.records, [{"n": "slow", "x": 6}, "junk"])
    workers = rig.start()
    rig.wait_until(lambda: rig.progress() == 40_002)
    family = psutil.Process(workers.pid).children(recursive=True)
    workers.kill()
    rig.wait_until(lambda: all_gone(family))
    rig.send(rig.topics.labels, [{"n": "slow", "y": True}], timestamp=start + 20_000)
    send(range(20_200, 30_200))
    rig.start()
    rig.wait_until(lambda: rig.progress("evaluator") == 30_001)

    assert len(list(read_topic(rig.cluster, rig.topics.merged))) == 60_003
    assert len(list(read_topic(rig.cluster, rig.topics.dead_letters))) == 1
    assert run("record --config pipeline.toml --out merged.parquet")[0] == 0
    code, out, err = run("evaluate merged.parquet --json --predictions again.csv")
    assert (code, "1 dead letters" in err) == (0, True)
    live = [each for n in (0, 1) for each in rig.read(rig.topics.predictions, n)]
    again = list(csv.DictReader((rig.folder / "again.csv").open()))
    assert [(p["id"], str(p["offset"]), p["confidence"]) for p in live] == [
        (row["id"], row["offset"], float(row["confidence"])) for row in again
    ]
    scored = [each for n in (0, 1) for each in rig.read(rig.topics.scored, n)]
    right = sum(each["label"] == each["prediction"] for each in scored)
    assert 0.97 < json.loads(out)["accuracy"] == right / 30_001

    def lags():
        return [line["lag"] for line in json.loads(run("status pipeline.toml --json")[1])["lines"]]

    rig.wait_until(lambda: lags() == [0] * 5)
    assert "too late" in run("status pipeline.toml")[1]
