"""Ensembles in which each chunk of records trains a candidate member."""

from dataclasses import dataclass

import numpy as np

from driftvote.learn.ensembles.awe import Awe
from driftvote.learn.ensembles.kue import Kue
from driftvote.learn.ensembles.trials import new_trials
from driftvote.learn.members.panel import Panel, new_panel
from driftvote.learn.random import new_poisson
from driftvote.learn.state import Shape
from driftvote.models.base_learners import GracePeriod, Leaves, SplitConfidence, TreeSettings
from driftvote.models.classifier import Classifier
from driftvote.models.ensemble import AnyBaseEnsemble, PeriodLength, Size, VoteSettings


@dataclass(frozen=True, kw_only=True)
class AWE(AnyBaseEnsemble):
    """Members learn one chunk each, and count by their error on the last (Wang et al., 2003)."""

    name = "awe"

    period: PeriodLength = 500
    leaves: Leaves = "naive-bayes"
    grace_period: GracePeriod = 100
    split_confidence: SplitConfidence = 0.01

    def _members(self, shape: Shape) -> Panel:
        return new_panel(self.size + 1, 0, self._base_rules(), self.seed, shape)

    def _ensemble(self, shape: Shape) -> Awe:
        return Awe(
            trials=new_trials(self.size, self.period),
            labels=np.zeros(shape.classes),
            judged=np.zeros(self.size + 1),
            squared_errors=np.zeros(self.size + 1),
        )


@dataclass(frozen=True, kw_only=True)
class KUE(TreeSettings, VoteSettings, Classifier):
    """Trees on random subspaces, which count by their recent kappa (Cano and Krawczyk, 2020)."""

    name = "kue"

    size: Size = 10
    period: PeriodLength = 1000

    def _members(self, shape: Shape) -> Panel:
        features = shape.numeric + shape.nominal
        rules = self._tree_rules()._replace(fewest_features=1, most_features=features)
        return new_panel(self.size + 1, 0, rules, self.seed, shape)

    def _ensemble(self, shape: Shape) -> Kue:
        return Kue(
            trials=new_trials(self.size, self.period),
            poisson=new_poisson(self.seed, 1.0),
            hits=np.zeros(self.size + 1),
            labels=np.zeros((self.size + 1, shape.classes)),
            answers=np.zeros((self.size + 1, shape.classes)),
        )
