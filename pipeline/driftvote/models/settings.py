"""The settings that every model has, and the parts that each kind of model supplies."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, ClassVar

from msgspec import Meta

from driftvote.defaults import DEFAULT_SEED
from driftvote.learn.ensembles.single import Single
from driftvote.learn.members.panel import Panel
from driftvote.learn.record import new_record
from driftvote.learn.state import Shape
from driftvote.learn.step import Ensemble, Learner
from driftvote.learn.voting.vote import SOFT, Vote, new_vote
from driftvote.records.choices import Seed
from driftvote.validation import check_fields


@dataclass(frozen=True, kw_only=True)
class Settings(ABC):
    name: ClassVar[str]

    seed: Seed = DEFAULT_SEED
    max_bytes: Annotated[int, Meta(ge=1, le=2**60, description="Caps the state.")] = 64_000_000

    def __post_init__(self) -> None:
        check_fields(self, self.name)

    def build(self, shape: Shape) -> Learner:
        """A learner that knows nothing yet."""
        return Learner(
            new_record(shape), self._members(shape), self._ensemble(shape), self._vote(shape)
        )

    @abstractmethod
    def _members(self, shape: Shape) -> Panel: ...

    def _ensemble(self, shape: Shape) -> Ensemble:
        return Single()

    def _vote(self, shape: Shape) -> Vote:
        return new_vote(SOFT, threshold=0.0, threshold_step=0.0, shape=shape)
