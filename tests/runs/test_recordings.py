import json
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from driftvote.kafka.reading import read_topic
from driftvote.records.batch import Message
from driftvote.records.recording import Recording

FIXTURE = Path(__file__).parents[1] / "fixtures" / "recording-v1.parquet"
START = 1000 * (int(time.time()) - 1000)


@pytest.fixture
def topic(rig):
    """Two partitions of 50 messages over two seconds, and an aborted transaction."""
    rig.cluster.create_topic(rig.name, 2, {})
    producer = rig.producer(transactional_id=rig.name)
    producer.init_transactions(30)
    for end in (producer.commit_transaction, producer.abort_transaction):
        producer.begin_transaction()
        for n in range(100):
            value = None if n == 7 else json.dumps({"x": n % 4, "y": n % 4 > 1})
            headers = [("h", b"1"), ("h", None)] * (n % 2)
            key = None if n % 3 else b"\xff%d" % n
            producer.produce(rig.name, value, key, n % 2, timestamp=START + 20 * n, headers=headers)
        producer.flush()
        end(30)
    return f"{rig.name} --broker {rig.cluster.address}"


def test_a_replay_keeps_everything_and_can_keep_the_pace(rig, run, topic):
    assert "Recorded 100 messages" in run(f"record {topic} --out all")[2]
    started = time.monotonic()
    assert run(f"replay all --to copy-{topic} --pace 2")[0] == 0
    assert time.monotonic() - started > 0.95
    assert list(read_topic(rig.cluster, f"copy-{rig.name}")) == list(
        read_topic(rig.cluster, rig.name)
    )
    code, out, err = run("evaluate all --target y --model naive-bayes --json")
    assert (code, json.loads(out)["rows"], "1 dead letters" in err) == (0, 99, True)
    assert "Give --target" in run("evaluate all")[2]


def test_a_range_by_offset_or_time(rig, run, topic):
    moment = datetime.fromtimestamp(START / 1000 + 1, UTC).isoformat()
    assert run(f"record {topic} --start 10 --end {moment} --out part")[0] == 0
    offsets = [m.offset for part in Recording(rig.folder / "part").parts(1) for m in part]
    assert offsets == list(range(10, 25))
    assert "Recorded 0 messages" in run(f"record {topic} --start 999 --out none")[2]
    assert "with its zone" in run(f"record {topic} --start 2026-01-01 --out none")[2]


def test_a_replay_that_kafka_would_delete_or_misplace_is_refused(rig, run):
    for partitions in (1, 2):
        rig.cluster.create_topic(f"{rig.name}-{partitions}", partitions, {})
    line = f"replay {FIXTURE} --broker {rig.cluster.address} --to {rig.name}"
    assert "has only 1" in run(f"{line}-1")[2]
    assert "--shift-time" in run(f"{line}-2")[2]
    assert run(f"{line}-2 --shift-time")[0] == 0
    times = [message.timestamp for message in read_topic(rig.cluster, f"{rig.name}-2")]
    assert [each - times[0] for each in times] == [0, 1000, 500]
    assert times[1] > START


def test_a_file_of_version_1_opens_whole_and_a_cut_one_does_not(run, tmp_path):
    first = Message(0, 4, 1000, b"k", b'{"x":1,"y":"a"}', [("h", b"1"), ("h", None)])
    assert list(Recording(FIXTURE).parts(0)) == [[first, Message(0, 6, 2000, None, None)]]
    assert json.loads(run(f"evaluate {FIXTURE} --json")[1])["model"] == "naive-bayes"
    (tmp_path / "cut").write_bytes(FIXTURE.read_bytes()[:-20])
    assert "not a whole recording" in run("replay cut --to t")[2]
