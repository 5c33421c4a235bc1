"""The base learners, alone and as the settings of an ensemble's members."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

from msgspec import Meta

from driftvote.learn.members.leaves import LEAF_RULES
from driftvote.learn.members.panel import BaseRules, Panel, new_panel
from driftvote.learn.members.perceptrons import PerceptronRules, new_perceptrons
from driftvote.learn.members.trees import TreeRules
from driftvote.learn.state import Shape
from driftvote.models.classifier import Classifier

Leaves = Annotated[
    Literal["adaptive", "naive-bayes", "majority"], Meta(description="How a leaf answers.")
]
GracePeriod = Annotated[
    int, Meta(ge=1, le=2**53, description="The weight that a leaf learns between tries at a split.")
]
SplitConfidence = Annotated[
    float, Meta(gt=0, le=1, description="The chance allowed of a wrong split.")
]


@dataclass(frozen=True, kw_only=True)
class TreeSettings:
    leaves: Leaves = "adaptive"
    grace_period: GracePeriod = 200
    split_confidence: SplitConfidence = 1e-7
    tie_threshold: Annotated[
        float,
        Meta(ge=0, le=100, description="Below this Hoeffding bound, the best split is taken."),
    ] = 0.05
    split_points: Annotated[
        int, Meta(ge=1, le=1000, description="Thresholds tried for each numeric feature.")
    ] = 10

    def _tree_rules(self) -> TreeRules:
        return TreeRules(
            tree_share=1.0,
            leaf_rule=LEAF_RULES[self.leaves],
            grace_period=float(self.grace_period),
            split_confidence=self.split_confidence,
            tie_threshold=self.tie_threshold,
            split_points=self.split_points,
        )


@dataclass(frozen=True, kw_only=True)
class PerceptronSettings:
    hidden: Annotated[int, Meta(ge=1, le=10_000, description="An MLP's hidden units.")] = 10
    learning_rate: Annotated[float, Meta(gt=0, le=0.5, description="An MLP's step.")] = 0.01
    momentum: Annotated[
        float, Meta(ge=0, lt=1, description="The share of an MLP's last step that it repeats.")
    ] = 0.01

    def _perceptron_rules(self) -> BaseRules:
        rules = PerceptronRules(self.hidden, self.learning_rate, self.momentum)
        return partial(new_perceptrons, rules)


@dataclass(frozen=True, kw_only=True)
class NaiveBayes(Classifier):
    """Naive Bayes, with Gaussian numeric features and counted categories.

    >>> model = NaiveBayes().partial_fit([[1], [2], [5], [6]], ["low", "low", "high", "high"])
    >>> model.predict([[4.6]]).tolist()
    ['high']
    """

    name = "naive-bayes"

    def _members(self, shape: Shape) -> Panel:
        return new_panel(1, 1, TreeRules(), self.seed, shape)


@dataclass(frozen=True, kw_only=True)
class HoeffdingTree(TreeSettings, Classifier):
    """A decision tree that splits once enough records agree (Domingos and Hulten, 2000).

    >>> model = HoeffdingTree()
    >>> model.learn_one({"sky": "clear", "wind": 3.0}, "fly")
    >>> model.predict_one({"sky": "clear", "wind": 4.0})
    'fly'
    """

    name = "hoeffding-tree"

    def _members(self, shape: Shape) -> Panel:
        return new_panel(1, 1, self._tree_rules(), self.seed, shape)


@dataclass(frozen=True, kw_only=True)
class AdaptiveTree(HoeffdingTree):
    """A Hoeffding tree that regrows the subtrees that drift spoils (Bifet and Gavaldà, 2009)."""

    name = "adaptive-tree"

    def _tree_rules(self) -> TreeRules:
        return super()._tree_rules()._replace(adapts=True)


@dataclass(frozen=True, kw_only=True)
class MLP(PerceptronSettings, Classifier):
    """A perceptron with one hidden layer, standardised inputs and one gradient step a record."""

    name = "mlp"

    def _members(self, shape: Shape) -> Panel:
        return new_panel(1, 1, self._perceptron_rules(), self.seed, shape)
