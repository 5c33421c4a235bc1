"""Topics that others write: sampled by `init`, nested, and in Avro."""

import json
from decimal import Decimal
from io import BytesIO

import fastavro
import pytest

from benchmarks.registry import registry_of
from driftvote.config.connection import Registry
from driftvote.config.pipeline import load_pipeline
from driftvote.errors import DriftvoteError
from driftvote.kafka.formats import json_converter
from driftvote.records.schema import Schema

CARD = {"type": "record", "name": "Card", "fields": [{"name": "kind", "type": "string"}]}
MONEY = {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}
FIELDS = {"amount": MONEY, "card": "Card", "fraud": ["null", "boolean"]}
PAYMENT = {
    "type": "record",
    "name": "Payment",
    "fields": [{"name": name, "type": kind} for name, kind in FIELDS.items()],
}
ANSWERS = {
    "/schemas/ids/1": {
        "schema": json.dumps(PAYMENT),
        "references": [{"name": "Card", "subject": "card", "version": 1}],
    },
    "/subjects/card/versions/1": {
        "subject": "card",
        "version": 1,
        "id": 2,
        "schema": json.dumps(CARD),
    },
    "/schemas/ids/3": {"error_code": 40101, "message": "Unauthorized"},
}


@pytest.fixture
def registry():
    with registry_of(ANSWERS) as url:
        yield url


def avro(n, schema_id=1):
    named, body = {}, BytesIO()
    fastavro.parse_schema(CARD, named)
    payment = {"amount": Decimal(n % 9) / 4, "card": {"kind": "ab"[n % 2]}, "fraud": n % 2 == 1}
    fastavro.schemaless_writer(body, fastavro.parse_schema(PAYMENT, named), payment)
    return b"\0" + schema_id.to_bytes(4) + body.getvalue()


def test_init_leaves_out_ids_and_times_and_finds_the_target_among_the_labels(rig, run):
    for topic in (rig.name, f"{rig.name}-labels"):
        rig.cluster.create_topic(topic, 2, {})
    line = f"init --name p --broker {rig.cluster.address} --topic {rig.name} --target fraud"
    assert "no messages" in run(line)[2]
    payments = [
        {
            "payment": f"p-{n}",
            "orderId": 7919 * n % 1000,
            "shop_id": n % 3,
            "sent": f"2026-05-01T08:{n % 60:02}:00Z",
            "created_ms": 1_777_000_000_000 + n % 7,
            "amount": f"{n % 11}.5",
            "user": {"age": 20 + n % 40, "new": n % 2 == 0},
            "tags": ["a"],
        }
        for n in range(200)
    ]
    rig.send(rig.name, payments)
    rig.send(f"{rig.name}-labels", [{"payment": "p-1", "fraud": 0}])
    assert "no column 'fraud'" in run(line)[2]
    code, _, err = run(f"{line} --id payment --labels-topic {rig.name}-labels")
    assert code == 0
    assert "'orderId' (an id), 'sent' (a time), 'created_ms' (a time)" in err
    pipeline = load_pipeline(rig.folder / "pipeline.toml")
    assert pipeline.schema == Schema(
        target="fraud",
        id="payment",
        numeric=("amount", "user.age"),
        nominal=("shop_id", "user.new"),
    )
    assert (pipeline.topics.records, pipeline.model_input) == (rig.name, "p.merged")


def test_avro_goes_through_init_and_a_model(rig, run, registry):
    rig.cluster.create_topic(rig.name, 1, {})
    producer = rig.producer()
    for value in (*map(avro, range(50)), avro(0, schema_id=9), avro(0)[:7]):
        producer.produce(rig.name, value)
    producer.flush()
    line = (
        f"init --name {rig.name} --broker {rig.cluster.address} --topic {rig.name} --target fraud"
    )
    assert "look like Avro" in run(line)[2]
    (rig.folder / "c.toml").write_text(f'[registry]\nurl = "{registry}"')
    assert run(f"{line} --config c.toml")[0] == 0
    rig.pipeline = load_pipeline(rig.config)
    assert rig.pipeline.schema.features == ("amount", "card.kind")
    rig.start("model")
    rig.wait_until(lambda: " reads " in rig.log.read_text() and rig.progress("model.auto") == 52)
    assert all(p["prediction"] == p["label"] for p in rig.read(f"{rig.name}.predictions")[-20:])
    unknown, cut = rig.read(f"{rig.name}.dead-letters")
    assert ("no schema 9" in unknown["reason"], "Avro" in cut["reason"]) == (True, True)


def test_a_registry_that_refuses_stops_the_work_rather_than_lose_the_message(registry):
    with pytest.raises(DriftvoteError, match=r"did not give schema 3.*Unauthorized"):
        json_converter(Registry(url=registry))([avro(0, schema_id=3)])
