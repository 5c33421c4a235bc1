"""River on Quix Streams, exactly once. Quix needs an older Kafka client, so this runs on its own.

The model is not kept in Quix's state, which only favours it.
"""

import json
import sys
import time
from typing import Any

from quixstreams import Application

from benchmarks.peers import river_model


def main(broker: str, topic: str, model: str, target: str, nominal: list[str], count: int) -> None:
    """Prints the seconds from the first record to the last prediction."""
    learner, times = river_model(model, nominal), []

    def test_then_train(record: dict[str, Any]) -> dict[str, Any]:
        times.append(time.perf_counter())
        label = record.pop(target)
        prediction = learner.predict_one(record)
        learner.learn_one(record, label)
        return {"prediction": prediction, "label": label}

    app = Application(
        broker,
        consumer_group="quix",
        auto_offset_reset="earliest",
        processing_guarantee="exactly-once",
        loglevel="ERROR",
    )
    app.dataframe(app.topic(topic)).apply(test_then_train).to_topic(app.topic("quix.predictions"))
    app.run(count=count, collect=False)
    print(times[-1] - times[0])


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
