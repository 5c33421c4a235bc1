"""Brings a topic's messages to JSON, whatever they were sent as."""

from collections.abc import Callable, Sequence

from driftvote.config.connection import Registry
from driftvote.errors import needing_extra
from driftvote.kafka.security import for_registry

ToJson = Callable[[Sequence[bytes | None]], tuple[Sequence[bytes | None], dict[int, str]]]
"""Gives each value as JSON, and by position the reason for each that could not be turned."""


def json_converter(registry: Registry | None) -> ToJson:
    if registry is None:
        return lambda values: (values, {})
    with needing_extra("avro"):
        from driftvote.records.avro import AvroMessages
    return AvroMessages(for_registry(registry)).to_json
