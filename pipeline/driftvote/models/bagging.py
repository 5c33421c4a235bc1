"""Online bagging and leveraging bagging."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from driftvote.learn.drift.adwin import new_adwins
from driftvote.learn.ensembles.bagging import Bagging
from driftvote.learn.random import new_random
from driftvote.learn.state import Shape
from driftvote.models.ensemble import EnsembleClassifier

Poisson = Annotated[float, Meta(gt=0, le=100, description="The mean weight of a record.")]


@dataclass(kw_only=True)
class OnlineBagging(EnsembleClassifier):
    """Bagging by Poisson weights (Oza and Russell, 2001). An alarm replaces the weakest member."""

    name = "online-bagging"

    poisson: Poisson = 1.0
    delta: Annotated[float, Meta(gt=0, lt=1, description="ADWIN's confidence.")] = 0.002

    def _ensemble(self, shape: Shape) -> Bagging:
        return Bagging(new_random(self.seed, self.poisson), new_adwins(self.size, self.delta))


@dataclass(kw_only=True)
class LeveragingBagging(OnlineBagging):
    """Online bagging with heavier weights (Bifet, Holmes and Pfahringer, 2010)."""

    name = "leveraging-bagging"

    poisson: Poisson = 6.0
