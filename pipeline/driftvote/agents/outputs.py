"""The messages that a pipeline publishes."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Literal, Self

import msgspec
import numpy as np

from driftvote.evaluation.predictions_file import Columns
from driftvote.kafka.roles import Keyed
from driftvote.records.batch import Coded, Value

_KEPT_BYTES = 600_000  # with a key, and in base64, this still fits Kafka's default 1 MB
LONGEST_KEY = 65_536

_NUMBERS = {"partition": int, "offset": int, "confidence": float, "score": float}
_encoder = msgspec.json.Encoder(order="deterministic")


class Prediction(msgspec.Struct, omit_defaults=True, gc=False):
    model: str
    partition: int
    offset: int
    prediction: Value | None
    confidence: float
    label: Value | None = None
    id: Value | None = None
    abstained: bool = False
    score: float | None = None  # the probability of the positive class
    probabilities: dict[str, float] | None = None
    positive: Value | None = None


def as_columns(predictions: Sequence[Prediction]) -> Columns:
    """Of the types that a model's own answers have, so that a file of them is the same."""
    cells = {
        name: list(map(attrgetter(name), predictions)) for name in Prediction.__struct_fields__
    }
    numbers: Columns = {name: np.array(cells[name], kind) for name, kind in _NUMBERS.items()}
    return {**cells, **numbers, **{name: Coded.of(cells[name]) for name in ("prediction", "label")}}


class Envelope(msgspec.Struct, array_like=True, gc=False):
    """A message of the merged log, in MessagePack: a record or a label, and where it came from."""

    format_version: Literal[1]
    is_label: bool
    partition: int
    offset: int
    time: int
    is_history: bool
    value: bytes | None  # as JSON, unless there is a fault
    fault: str | None


class DeadLetter(msgspec.Struct):
    reader: str  # the model's name, or "evaluator"
    topic: str
    partition: int
    offset: int
    reason: str
    text: str  # the start of the value, for people to read
    key: bytes | None
    value: bytes | None
    truncated: bool

    @classmethod
    def of(cls, reader: str, topic: str, partition: int, message: Keyed, reason: str) -> Self:
        key = message.key and message.key[:LONGEST_KEY]
        value = message.value and message.value[:_KEPT_BYTES]
        text = (value or b"")[:200].decode(errors="replace")
        truncated = (key, value) != (message.key, message.value)
        return cls(
            reader, topic, partition, message.offset, reason[:500], text, key, value, truncated
        )


def encode_all(messages: Sequence[msgspec.Struct]) -> list[bytes]:
    return list(map(_encoder.encode, messages))
