"""Online boosting."""

from dataclasses import dataclass

from driftvote.learn.ensembles.boosting import Boosting, Stage
from driftvote.learn.random import new_random
from driftvote.learn.state import Shape, rows
from driftvote.models.ensemble import AnyBaseEnsemble, DetectorSettings


@dataclass(frozen=True, kw_only=True)
class OnlineBoosting(DetectorSettings, AnyBaseEnsemble):
    """Each member stresses the records that the one before got wrong (Oza and Russell, 2001)."""

    name = "online-boosting"

    def _ensemble(self, shape: Shape) -> Boosting:
        random = new_random(self.seed, "weights")
        return Boosting(random, rows(Stage, self.size), self._detectors(self.size))
