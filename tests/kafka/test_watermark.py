from unittest.mock import Mock

from confluent_kafka import KafkaError, KafkaException, TopicPartition

from driftvote.kafka.watermark import Watermark, read_watermarks


def test_a_coordinator_that_is_moving_is_waited_for():
    moving = KafkaException(KafkaError(KafkaError.NOT_COORDINATOR))
    consumer = Mock(**{"committed.side_effect": [moving, [TopicPartition("t", 0, 5, "foreign")]]})
    assert read_watermarks(consumer, [("t", 0)]) == [Watermark(5, None)]
