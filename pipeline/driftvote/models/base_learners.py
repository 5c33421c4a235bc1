"""Naive Bayes and the Hoeffding tree, alone and as the settings of an ensemble's members."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from driftvote.learn.members.leaves import LEAF_RULES, NAIVE_BAYES
from driftvote.learn.members.panel import Panel, new_panel
from driftvote.learn.members.trees import TreeRules
from driftvote.learn.state import Shape
from driftvote.models.classifier import Classifier

NEVER_SPLIT = TreeRules(
    NAIVE_BAYES, grace_period=math.inf, split_confidence=1.0, tie_threshold=0.0, split_points=1
)


@dataclass(kw_only=True)
class NaiveBayes(Classifier):
    """Gaussian numeric features and counted categories."""

    name = "naive-bayes"

    def _members(self, shape: Shape) -> Panel:
        return new_panel(1, NEVER_SPLIT, shape)


@dataclass(kw_only=True)
class TreeSettings:
    leaves: Annotated[
        Literal["adaptive", "naive-bayes", "majority"], Meta(description="How a leaf answers.")
    ] = "adaptive"
    grace_period: Annotated[
        int, Meta(ge=1, description="The weight that a leaf learns between tries at a split.")
    ] = 200
    split_confidence: Annotated[
        float, Meta(gt=0, le=1, description="The chance allowed of a wrong split.")
    ] = 1e-7
    tie_threshold: Annotated[
        float, Meta(ge=0, description="Below this Hoeffding bound, the best split is taken.")
    ] = 0.05
    split_points: Annotated[
        int, Meta(ge=1, le=1000, description="Thresholds tried for each numeric feature.")
    ] = 10

    def _tree_rules(self) -> TreeRules:
        return TreeRules(
            LEAF_RULES[self.leaves],
            float(self.grace_period),
            self.split_confidence,
            self.tie_threshold,
            self.split_points,
        )


@dataclass(kw_only=True)
class HoeffdingTree(TreeSettings, Classifier):
    """A decision tree that splits once enough records agree (Domingos and Hulten, 2000)."""

    name = "hoeffding-tree"

    def _members(self, shape: Shape) -> Panel:
        return new_panel(1, self._tree_rules(), shape)
