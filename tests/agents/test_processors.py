"""The roles' logic, with no broker."""

import base64
import json
from collections import defaultdict
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest

from driftvote.agents.evaluator import EvaluatorProcessor
from driftvote.agents.late_model import LateModelProcessor
from driftvote.agents.merger import MergerPlace
from driftvote.agents.model import ModelProcessor
from driftvote.config.pipeline import Pipeline
from driftvote.config.template import new_pipeline
from driftvote.errors import DriftvoteError
from driftvote.evaluation.evaluate import Evaluation
from driftvote.evaluation.metrics_reader import MetricsReader
from driftvote.evaluation.summary import settings_of, summarise
from driftvote.kafka.snapshots import Snapshot, whole_snapshots
from driftvote.kafka.watermark import Ledger
from driftvote.models.catalogue import configure
from driftvote.models.model import Model
from driftvote.records.messages import JsonRecords
from driftvote.records.schema import Schema
from driftvote.validation import convert
from tests.samples import answers, messy, model_for, schema_of

BATCH = messy(rows=3500)
NAME = "online-bagging"
FIXTURES = Path(__file__).parents[1] / "fixtures"


def pipeline_of(schema=None, **settings):
    return new_pipeline(
        "p", "localhost:1", 2, schema or schema_of(BATCH), [configure(NAME, settings)]
    )


def messages_of(values, key=None):
    return [SimpleNamespace(offset=2 * n, key=key, value=value) for n, value in enumerate(values)]


RECORDS = messages_of(JsonRecords(schema_of(BATCH)).encode(BATCH))


def drive(start, messages, step):
    """Every output by topic, with the processor saved and restored between steps."""
    processor, sent = start(None), defaultdict(list)
    for first in range(0, len(messages), step):
        for output in processor.process(messages[first : first + step]):
            sent[output.topic] += output.values
        processor = start(processor.save())
    for output in processor.interim():
        sent[output.topic] += output.values
    return sent


def timeless(values):
    metrics = [json.loads(value) for value in values]
    for metric in metrics:
        del metric["vitals"]["seconds"]
    return metrics


def test_the_model_agent_gives_the_models_answers_however_it_is_batched():
    start = partial(ModelProcessor, pipeline_of(vote="static"), NAME, 0)
    whole, cut = drive(start, RECORDS, 10_000), drive(start, RECORDS, 333)
    assert whole["p.predictions"] == cut["p.predictions"]
    assert timeless(whole["p.metrics"]) == timeless(cut["p.metrics"])
    expected = answers(model_for(BATCH, NAME, vote="static"), BATCH)
    found = [json.loads(value) for value in whole["p.predictions"]]
    assert [each["prediction"] for each in found] == [prediction for prediction, _ in expected]
    assert [each.get("label") for each in found] == BATCH.labels.cells()
    metrics = timeless(whole["p.metrics"])
    assert [each["vitals"]["records"] for each in metrics] == [1000, 2000, 3000, 3500]
    assert all(0 < each["abstaining"] < 1 for each in metrics)


def test_partitions_have_different_seeds():
    first, second = (ModelProcessor(pipeline_of(), NAME, n, None).model for n in (0, 1))
    assert (first.settings.seed, second.settings.seed) == (1, 2)


def test_a_prediction_carries_the_key_the_id_and_the_labels_own_type():
    pipeline = pipeline_of(Schema(target="y", id="n", numeric=("x",)))
    messages = messages_of([b'{"n": "a", "x": 1, "y": 7}', b'{"n": 2, "x": 1}'], key=b"k")
    output = ModelProcessor(pipeline, NAME, 1, None).process(messages)[0]
    common = {"model": NAME, "partition": 1}
    assert list(map(json.loads, output.values)) == [
        common | {"offset": 0, "prediction": None, "confidence": 0, "label": 7, "id": "a"},
        common | {"offset": 2, "prediction": 7, "confidence": 1, "id": 2},
    ]
    assert output.keys == [b"k", b"k"]


def test_each_message_gives_a_prediction_or_a_dead_letter_that_kafka_will_take():
    huge, long_label = b"\xff" * 2_000_000, json.dumps({"x0": 1, "y": "y" * 2000}).encode()
    good = RECORDS[0].value
    messages = messages_of([good, b"\xff{", long_label, good, huge, good, None])
    messages[3].key = huge
    sent = drive(partial(ModelProcessor, pipeline_of(), NAME, 0), messages, 100)
    assert [json.loads(value)["offset"] for value in sent["p.predictions"]] == [0, 10]
    letters = [json.loads(value) for value in sent["p.dead-letters"]]
    assert [each["offset"] for each in letters] == [2, 4, 6, 8, 12]
    assert [each["truncated"] for each in letters] == [False, False, True, True, False]
    assert base64.b64decode(letters[0]["value"]) == b"\xff{"
    assert "label is longer" in letters[1]["reason"]
    assert max(map(len, sent["p.dead-letters"])) < 1_000_000


def test_a_snapshot_with_other_settings_is_refused():
    saved = ModelProcessor(pipeline_of(size=3), NAME, 0, None).save()
    with pytest.raises(DriftvoteError, match=r"changes size of models\.online-bagging.* has 3"):
        ModelProcessor(pipeline_of(size=4), NAME, 0, saved)


def test_a_model_starts_from_a_file_whose_features_are_in_another_order(tmp_path):
    trained = configure(NAME, {"size": 3}).declare(numeric=["x2", "x0", "x1"], nominal=["c0", "c1"])
    rows = [json.loads(message.value) for message in RECORDS]
    for row in rows[:3000]:
        trained.learn_one(row, row["y"])
    trained.save(tmp_path / "model")
    settings = {"name": "p", "broker": "a:1", "schema": schema_of(BATCH)}
    models = {"m": {"start_from": str(tmp_path / "model")}}
    pipeline = convert(settings | {"models": models}, Pipeline, "")
    sent = drive(partial(ModelProcessor, pipeline, "m", 1), RECORDS[3000:], 100)
    for row, value in zip(rows[3000:], sent["p.predictions"], strict=True):
        assert json.loads(value)["prediction"] == trained.predict_one(row)
        trained.learn_one(row, row["y"])
    saved = ModelProcessor(pipeline, "m", 0, None).save()
    trained.save(tmp_path / "model")
    with pytest.raises(DriftvoteError, match="changes start_from"):
        ModelProcessor(pipeline, "m", 0, saved)
    with pytest.raises(DriftvoteError, match="has size = 3"):
        convert(settings | {"models": {"m": models["m"] | {"size": 4}}}, Pipeline, "")
    with pytest.raises(DriftvoteError, match="'x1' is a numeric feature in only one"):
        convert(
            settings | {"models": models, "schema": Schema(target="y", numeric=("x0",))},
            Pipeline,
            "",
        )


def test_alerts_abstentions_and_probabilities_reach_the_topics():
    pipeline = pipeline_of(positive="late", max_error=0.1)
    pipeline.probabilities = True
    start = partial(ModelProcessor, pipeline, NAME, 0)
    sent = drive(start, RECORDS, 10_000)["p.predictions"]
    assert sent == drive(start, RECORDS, 333)["p.predictions"]
    assert sorted(json.loads(sent[-1])["probabilities"]) == ["late", "no", "yes"]
    reader, settings = MetricsReader(), pipeline.classifiers[NAME]
    for value in drive(partial(EvaluatorProcessor, pipeline, 0), messages_of(sent), 700)[
        "p.metrics"
    ]:
        reader.add(value)
    evaluation = Evaluation(settings, Model(settings, pipeline.schema), NAME, None)
    evaluation.feed(BATCH)
    expected, found = evaluation.finish(), reader.comparisons[0].recent[NAME]
    assert 0 < found.coverage == expected.coverage < 1
    assert 0 < found.alerts.pr_auc == expected.pr_auc


def test_hashed_categories_and_a_run_of_dead_letters_show():
    processor = ModelProcessor(pipeline_of(Schema(target="y", nominal=("c",))), NAME, 0, None)
    processor.process(
        messages_of([b'{"c": %d, "y": 1}' % n for n in range(1500)] + [b"junk"] * 100)
    )
    figures, problems = processor.observe()
    assert (figures[NAME]["hashed_values"], figures[NAME]["dead_letters"], problems) == (
        500,
        100,
        [],
    )
    processor.process(messages_of([b'{"other": 1}'] * 90))
    assert "dead letter. The last: The message has none" in processor.observe().problems[0]


def test_the_metrics_topic_adds_up_to_what_evaluate_reports():
    pipeline = pipeline_of()
    sent = drive(partial(ModelProcessor, pipeline, NAME, 0), RECORDS, 10_000)
    predictions = messages_of([b"junk", *sent["p.predictions"]])
    start = partial(EvaluatorProcessor, pipeline, 0)
    scored = drive(start, predictions, 700)
    assert scored == drive(start, predictions, 10_000)
    assert len(scored["p.dead-letters"]) == 1
    kinds = [json.loads(value)["kind"] for value in scored["p.metrics"]]
    assert kinds == ["window"] * 3 + ["open-window", "comparison"]

    reader = MetricsReader()
    for value in sent["p.metrics"] + scored["p.metrics"]:
        reader.add(value)
    totals, settings = reader.by_model[NAME], pipeline.classifiers[NAME]
    found = summarise(NAME, settings_of(settings), totals.counts(), list(totals.vitals.values()))
    evaluation = Evaluation(settings, Model(settings, pipeline.schema), NAME, None)
    evaluation.feed(BATCH)
    expected = evaluation.finish()
    found.model_seconds = expected.model_seconds
    assert found == expected


def test_states_of_version_1_open_whole():
    pipeline = pipeline_of(size=1)
    model = ModelProcessor(pipeline, NAME, 0, (FIXTURES / "model-state-v1.bin").read_bytes())
    assert timeless(model.interim()[0].values)[0]["vitals"]["records"] == 1500
    saved = (FIXTURES / "evaluator-state-v1.json").read_bytes()
    window = json.loads(EvaluatorProcessor(pipeline, 0, saved).interim()[0].values[0])
    labelled = sum(label is not None for label in BATCH[:1500].labels.cells())
    assert (window["window"], window["counts"]["rows"]) == (1, labelled - 1000)


def test_the_other_stored_formats_of_version_1_open_whole():
    schema = Schema(target="y", id="n", numeric=("x",))
    pipeline = new_pipeline("p", "a:1", 1, schema, [configure("naive-bayes", {})], labels={})
    late = LateModelProcessor(
        pipeline, "naive-bayes", 0, (FIXTURES / "late-state-v1.bin").read_bytes()
    )
    label = msgspec.msgpack.encode([1, True, 0, 0, 5, False, b'{"n": "a", "y": 2}', None])
    (scored,) = late.process(messages_of([label]))[1].values
    assert (json.loads(scored)["prediction"], json.loads(scored)["label"]) == (1, 2)
    ledger = b'{"first":1,"history_end":2,"messages":3,"snapshot_time":4.0,"format_version":1}'
    assert msgspec.json.decode(ledger, type=Ledger) == Ledger(1, 2, 3, 4.0)
    ledger = ledger[:-1] + b',"rules":"b","past_rules":[[5,"a"]]}'
    assert msgspec.json.decode(ledger, type=Ledger) == Ledger(1, 2, 3, 4.0, 1, "b", ((5, "a"),))
    place = b'{"offsets":[[["t",0],5]],"history_ends":[[["t",0],2]],"format_version":1}'
    assert msgspec.json.decode(place, type=MergerPlace).offsets == [(("t", 0), 5)]
    key = b"0/7/39e133cf390a1982/"
    entries = {
        key + b"0": b"state",
        key + b"manifest": b'{"format_version":1,"messages":6,"chunks":1}',
    }
    assert list(whole_snapshots(entries, 0)) == [Snapshot(7, 6, b"state")]
