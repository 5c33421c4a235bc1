"""The settings that every ensemble has."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from driftvote.learn.members.panel import Panel, new_panel
from driftvote.learn.state import Shape
from driftvote.learn.voting.vote import VOTE_RULES, Vote, new_vote
from driftvote.models.base_learners import NEVER_SPLIT, TreeSettings
from driftvote.models.classifier import Classifier

Size = Annotated[int, Meta(ge=1, le=1000, description="How many members.")]
Base = Annotated[Literal["hoeffding-tree", "naive-bayes"], Meta(description="The base learner.")]
VoteName = Annotated[
    Literal["soft", "majority", "static", "dynamic"], Meta(description="How the members vote.")
]


@dataclass(kw_only=True)
class EnsembleClassifier(TreeSettings, Classifier):
    size: Size = 10
    base: Base = "hoeffding-tree"
    vote: VoteName = "soft"
    threshold: Annotated[
        float, Meta(ge=0, le=1, description="A member with less top support abstains.")
    ] = 0.65
    threshold_step: Annotated[
        float, Meta(ge=0, le=1, description="How far the dynamic vote moves the threshold.")
    ] = 0.01

    def _members(self, shape: Shape) -> Panel:
        rules = NEVER_SPLIT if self.base == "naive-bayes" else self._tree_rules()
        return new_panel(self.size, rules, shape)

    def _vote(self, shape: Shape) -> Vote:
        return new_vote(VOTE_RULES[self.vote], self.threshold, self.threshold_step, shape)
