from unittest.mock import Mock

from confluent_kafka import KafkaError, KafkaException, TopicPartition

from driftvote.kafka.watermark import Ledger, Watermark, read_watermarks


def test_a_coordinator_that_is_moving_is_waited_for():
    moving = KafkaException(KafkaError(KafkaError.NOT_COORDINATOR))
    consumer = Mock(**{"committed.side_effect": [moving, [TopicPartition("t", 0, 5, "foreign")]]})
    assert read_watermarks(consumer, [("t", 0)]) == [Watermark(5, None)]


def test_a_ledger_keeps_the_rules_under_which_messages_were_read():
    ledger = Ledger(0, 0)
    for offset, rules in [(3, "a"), (5, "a"), (7, "b"), (7, "c"), (9, "a")]:
        ledger = ledger.under(rules, offset)
    assert (ledger.past_rules, ledger.rules) == (((7, "a"), (9, "c")), "a")
