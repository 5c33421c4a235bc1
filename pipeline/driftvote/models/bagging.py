"""Online bagging and leveraging bagging."""

from dataclasses import dataclass

from driftvote.learn.ensembles.bagging import Bagging
from driftvote.learn.random import new_poisson
from driftvote.learn.state import Shape
from driftvote.models.ensemble import AnyBaseEnsemble, DetectorSettings, PoissonMean


@dataclass(frozen=True, kw_only=True)
class OnlineBagging(DetectorSettings, AnyBaseEnsemble):
    """Bagging by Poisson weights (Oza and Russell, 2001). An alarm replaces the weakest member."""

    name = "online-bagging"

    poisson: PoissonMean = 1.0

    def _ensemble(self, shape: Shape) -> Bagging:
        return Bagging(new_poisson(self.seed, self.poisson), self._detectors(self.size))


@dataclass(frozen=True, kw_only=True)
class LeveragingBagging(OnlineBagging):
    """Online bagging with heavier weights (Bifet, Holmes and Pfahringer, 2010).

    >>> model = LeveragingBagging(size=5, vote="dynamic")
    >>> model.test_then_train([[0.1], [0.9], [0.1], [0.9]], [0, 1, 0, 1]).tolist()
    [None, 0, 0, 1]
    """

    name = "leveraging-bagging"

    poisson: PoissonMean = 6.0
