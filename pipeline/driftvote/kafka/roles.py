"""What a stateful role supplies. It knows nothing of brokers or failures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from driftvote.errors import DriftvoteError
from driftvote.kafka.cluster import Moment
from driftvote.kafka.transactions import Output
from driftvote.kafka.watermark import Ledger


class Keyed(Protocol):
    """A message, from whichever client or file."""

    @property
    def offset(self) -> int: ...
    @property
    def key(self) -> bytes | None: ...
    @property
    def value(self) -> bytes | None: ...


class Observation(NamedTuple):
    """For health checks and Prometheus."""

    figures: dict[str, dict[str, float]]  # by model and name
    problems: Sequence[str] = ()


class Processor(Protocol):
    """The logic of a role for one partition."""

    def process(self, messages: Sequence[Keyed]) -> list[Output]:
        """The outputs must not depend on how the messages are batched."""

    def interim(self) -> list[Output]:
        """News of unfinished work, which later outputs supersede. Changes no state."""

    def observe(self) -> Observation: ...

    def save(self) -> bytes: ...


@dataclass(frozen=True)
class Role:
    group: str
    topic: str
    snapshot_seconds: float
    start: Callable[..., Processor]  # from a partition number, a saved state, and any past rules
    begins_at: Moment = "earliest"
    silent_topic: str | None = None  # if given, earlier messages are processed, without this output
    rules: str | None = None  # settings that may change between runs, so a replay needs the old

    @property
    def changelog(self) -> str:
        return f"{self.group}.changelog"

    def resume(self, partition: int, state: bytes | None, ledger: Ledger) -> Processor:
        if ledger.past_rules:
            return self.start(partition, state, ledger.past_rules)
        return self.start(partition, state)

    def stuck(self, partition: int, reason: str) -> DriftvoteError:
        return DriftvoteError(
            f"{self.group} cannot go on exactly in {self.topic}[{partition}]: {reason}. To start "
            f"over from what the log holds, delete the topic {self.changelog} and the consumer "
            f"group {self.group}. A model can also start afresh under a new name in the config, "
            "or go on from what it knows with `driftvote export` and start_from."
        )
