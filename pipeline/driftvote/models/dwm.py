"""Dynamic weighted majority."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from driftvote.learn.ensembles.dwm import Dwm
from driftvote.learn.members.panel import Panel, new_panel
from driftvote.learn.period import new_period
from driftvote.learn.state import Shape
from driftvote.models.ensemble import AnyBaseEnsemble, Base, PeriodLength, VoteName


@dataclass(frozen=True, kw_only=True)
class DWM(AnyBaseEnsemble):
    """Adds a member when it errs, and drops those that keep erring (Kolter and Maloof, 2007)."""

    name = "dwm"

    base: Base = "naive-bayes"
    vote: VoteName = "majority"
    period: PeriodLength = 50
    beta: Annotated[
        float, Meta(ge=1e-9, le=1, description="Multiplies the weight of a member that errs.")
    ] = 0.5
    theta: Annotated[
        float, Meta(ge=1e-9, lt=1, description="A member with less weight is dropped.")
    ] = 0.01

    def _members(self, shape: Shape) -> Panel:
        return new_panel(self.size, 1, self._base_rules(), self.seed, shape)

    def _ensemble(self, shape: Shape) -> Dwm:
        weights = np.append(1.0, np.zeros(self.size - 1))
        return Dwm(new_period(self.period), self.beta, self.theta, weights)
