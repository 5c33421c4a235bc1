"""The adaptive random forest and streaming random patches."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from msgspec import Meta

from driftvote.learn.drift.detectors import new_detectors
from driftvote.learn.ensembles.forest import Forest, Plot
from driftvote.learn.members.panel import Panel, new_panel
from driftvote.learn.random import new_poisson
from driftvote.learn.state import Shape, rows
from driftvote.models.base_learners import GracePeriod, SplitConfidence, TreeSettings
from driftvote.models.classifier import Classifier
from driftvote.models.ensemble import Delta, DetectorSettings, PoissonMean, Size, VoteSettings

WarningDelta = Annotated[float, Meta(gt=0, lt=1, description="The same for a warning.")]


@dataclass(frozen=True, kw_only=True)
class AdaptiveRandomForest(DetectorSettings, TreeSettings, VoteSettings, Classifier):
    """Trees whose leaves each see some of the features (Gomes et al., 2017).

    A warning starts a background tree, which takes over when the drift is confirmed.
    """

    name = "arf"
    features_by_leaf: ClassVar[bool] = True

    size: Size = 10
    features: Annotated[
        float, Meta(gt=0, le=1, description="The share of the features that is drawn.")
    ] = 0.6
    poisson: PoissonMean = 6.0
    grace_period: GracePeriod = 50
    split_confidence: SplitConfidence = 0.01
    delta: Delta = 0.001
    warning_delta: WarningDelta = 0.01

    def _members(self, shape: Shape) -> Panel:
        drawn = max(round(self.features * (shape.numeric + shape.nominal)), 2)
        rules = self._tree_rules()._replace(
            fewest_features=drawn, most_features=drawn, features_by_leaf=self.features_by_leaf
        )
        return new_panel(2 * self.size, self.size, rules, self.seed, shape)

    def _ensemble(self, shape: Shape) -> Forest:
        return Forest(
            poisson=new_poisson(self.seed, self.poisson),
            plots=rows(Plot, self.size),
            warnings=new_detectors(self.detector, self.size, self.warning_delta, warning=True),
            drifts=self._detectors(self.size),
        )


@dataclass(frozen=True, kw_only=True)
class StreamingRandomPatches(AdaptiveRandomForest):
    """A forest in which each whole tree sees some of the features (Gomes, Read and Bifet, 2019)."""

    name = "srp"
    features_by_leaf = False

    delta: Delta = 0.00001
    warning_delta: WarningDelta = 0.0001
