"""The diversified dynamic class-weighted ensemble."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from driftvote.learn.ensembles.ddcw import Ddcw, DdcwRules, Expert, Standing
from driftvote.learn.ensembles.diversity import new_hits
from driftvote.learn.members.panel import Panel, new_panel
from driftvote.learn.period import new_period
from driftvote.learn.random import new_random
from driftvote.learn.state import Shape, columns, row, rows
from driftvote.models.ensemble import AnyBaseEnsemble, Base, PeriodLength, Size, VoteName


@dataclass(frozen=True, kw_only=True)
class DDCW(AnyBaseEnsemble):
    """Mixed members with a weight for each class (Sarnovsky and Kolarik, 2021).

    Weights rise with right answers and with diversity, and fade with age.
    """

    name = "ddcw"

    size: Size = 20
    base: Base = "mixed"
    vote: VoteName = "majority"
    min_size: Annotated[
        int, Meta(ge=1, le=1000, description="The fewest members, unless size is lower.")
    ] = 5
    period: PeriodLength = 1000
    alpha: Annotated[float, Meta(ge=0, le=1, description="How fast weights fade with age.")] = 0.002
    beta: Annotated[float, Meta(ge=1, le=1e6, description="The reward for right answers.")] = 3.0
    theta: Annotated[
        float, Meta(ge=0, le=1, description="A member with less mean weight is dropped.")
    ] = 0.02
    diversity: Annotated[bool, Meta(description="Whether diverse members count for more.")] = True
    reward: Annotated[
        Literal["period", "last"],
        Meta(description="Reward the hit rate over the period, or its last record alone."),
    ] = "period"

    def _members(self, shape: Shape) -> Panel:
        fewest = min(self.min_size, self.size)
        return new_panel(self.size, fewest, self._base_rules(), self.seed, shape)

    def _ensemble(self, shape: Shape) -> Ddcw:
        fewest, experts = min(self.min_size, self.size), rows(Expert, self.size)
        columns(experts).seated[:fewest] = True
        return Ddcw(
            rules=DdcwRules(
                fewest, self.alpha, self.beta, self.theta, self.diversity, self.reward == "period"
            ),
            period=new_period(self.period),
            random=new_random(self.seed, "weights"),
            standing=row(Standing),
            experts=experts,
            weights=np.zeros((self.size, shape.classes)),
            hits=new_hits(self.size, self.period),
            class_hits=np.zeros((self.size, shape.classes)),
            labels=np.zeros(shape.classes),
        )
