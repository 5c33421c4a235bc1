"""The settings that every model has, and the parts that each kind of model supplies."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta

from driftvote.defaults import DEFAULT_SEED
from driftvote.errors import DriftvoteError
from driftvote.learn.deciding.alerts import new_alerts
from driftvote.learn.deciding.balance import Balance
from driftvote.learn.deciding.decision import Decision
from driftvote.learn.deciding.gate import new_gate
from driftvote.learn.ensembles.single import Single
from driftvote.learn.members.panel import Panel
from driftvote.learn.record import new_record
from driftvote.learn.state import Shape
from driftvote.learn.step import Ensemble, Learner
from driftvote.learn.voting.stack import Stack
from driftvote.learn.voting.vote import SOFT, Vote, new_vote
from driftvote.records.batch import Value
from driftvote.records.choices import Seed
from driftvote.validation import check_fields

Fraction = Annotated[float, Meta(gt=0, lt=1)]


@dataclass(frozen=True, kw_only=True)
class Settings(ABC):
    name: ClassVar[str]

    seed: Seed = DEFAULT_SEED
    max_bytes: Annotated[int, Meta(ge=1, le=2**60, description="Caps the state.")] = 64_000_000
    max_error: Annotated[
        Fraction | None, Meta(description="Abstain where the error of the answers would pass this.")
    ] = None
    balance: Annotated[bool, Meta(description="Learn more from classes that are rare.")] = False
    positive: Annotated[
        Value | None,
        Meta(description="The class to raise alerts for, and to lead the scores with."),
    ] = None
    alert_threshold: Annotated[
        float, Meta(gt=0, le=1, description="The probability from which the answer is positive.")
    ] = 0.5
    alert_rate: Annotated[
        Fraction | None, Meta(description="Move that threshold so that this share is positive.")
    ] = None

    def __post_init__(self) -> None:
        check_fields(self, self.name)
        if self.positive is None and (self.alert_rate or self.alert_threshold != 0.5):
            raise DriftvoteError(f"{self.name}: alerts need positive=CLASS.")

    def build(self, shape: Shape) -> Learner:
        """A learner that knows nothing yet."""
        members = self._members(shape)
        decision = Decision(
            Balance(self.balance, np.zeros(shape.classes)),
            new_alerts(self.alert_threshold, self.alert_rate),
            new_gate(self.max_error),
        )
        voter = self._voter(members.seats, shape)
        return Learner(new_record(shape), members, self._ensemble(shape), voter, decision)

    @abstractmethod
    def _members(self, shape: Shape) -> Panel: ...

    def _ensemble(self, shape: Shape) -> Ensemble:
        return Single()

    def _voter(self, seats: int, shape: Shape) -> Vote | Stack:
        return self._vote(seats, shape)

    def _vote(self, seats: int, shape: Shape) -> Vote:
        return new_vote(SOFT, threshold=0.0, threshold_step=0.0, seats=seats, shape=shape)
