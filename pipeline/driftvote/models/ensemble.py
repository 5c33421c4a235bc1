"""The settings that ensembles share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from driftvote.learn.drift.detectors import Detectors, new_detectors
from driftvote.learn.members.panel import BaseRules, Panel, new_panel
from driftvote.learn.state import Shape
from driftvote.learn.voting.vote import VOTE_RULES, Vote, new_vote
from driftvote.models.base_learners import PerceptronSettings, TreeSettings
from driftvote.models.classifier import Classifier

BASES: dict[str, Callable[["AnyBaseEnsemble"], BaseRules]] = {
    "hoeffding-tree": lambda settings: settings._tree_rules(),
    "adaptive-tree": lambda settings: settings._tree_rules()._replace(adapts=True),
    "naive-bayes": lambda settings: settings._tree_rules()._replace(tree_share=0.0),
    "mlp": lambda settings: settings._perceptron_rules(),
    "mixed": lambda settings: settings._tree_rules()._replace(tree_share=0.5),
}
if TYPE_CHECKING:
    BaseName = str
else:
    BaseName = Literal[*BASES]

Size = Annotated[int, Meta(ge=1, le=1000, description="How many members, at most.")]
Base = Annotated[
    BaseName,
    Meta(description="The base learner. With mixed, each is a tree or naive Bayes by chance."),
]
VoteName = Annotated[
    Literal["soft", "majority", "static", "dynamic", "competence"],
    Meta(description="How the members vote."),
]
PoissonMean = Annotated[float, Meta(gt=0, le=100, description="The mean weight of a record.")]
Delta = Annotated[float, Meta(gt=0, lt=1, description="ADWIN's chance of a false alarm.")]
PeriodLength = Annotated[
    int, Meta(ge=1, le=10**6, description="Labelled records between revisions of the members.")
]


@dataclass(frozen=True, kw_only=True)
class VoteSettings:
    vote: VoteName = "soft"
    threshold: Annotated[
        float, Meta(ge=0, le=1, description="A member with less top support abstains.")
    ] = 0.65
    threshold_step: Annotated[
        float, Meta(ge=0, le=1, description="How far the dynamic vote moves the threshold.")
    ] = 0.01

    def _vote(self, seats: int, shape: Shape) -> Vote:
        return new_vote(VOTE_RULES[self.vote], self.threshold, self.threshold_step, seats, shape)


@dataclass(frozen=True, kw_only=True)
class DetectorSettings:
    detector: Annotated[
        Literal["adwin", "ddm", "eddm"], Meta(description="What watches each member's errors.")
    ] = "adwin"
    delta: Delta = 0.002

    def _detectors(self, members: int) -> Detectors:
        return new_detectors(self.detector, members, self.delta)


@dataclass(frozen=True, kw_only=True)
class AnyBaseEnsemble(PerceptronSettings, TreeSettings, VoteSettings, Classifier):
    size: Size = 10
    base: Base = "hoeffding-tree"

    def _members(self, shape: Shape) -> Panel:
        return new_panel(self.size, self.size, self._base_rules(), self.seed, shape)

    def _base_rules(self) -> BaseRules:
        return BASES[self.base](self)
