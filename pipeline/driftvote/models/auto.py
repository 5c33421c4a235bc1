"""The default model."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from driftvote.learn.members.panel import Panel
from driftvote.learn.state import Shape
from driftvote.learn.voting.stack import Stack, new_stack
from driftvote.models.ensemble import VoteName
from driftvote.models.forests import AdaptiveRandomForest

_WINDOW = 500
_PERCEPTRON_SHARE = 8  # it gets one such part of the budget


@dataclass(frozen=True, kw_only=True)
class Auto(AdaptiveRandomForest):
    """A forest, nearest neighbours, label order and a perceptron, mixed by their recent worth.

    It needs no tuning. Its vitals say how far it trusts each part now.

    >>> model = Auto().partial_fit([[0.0]] * 300, ["day", "night"] * 150)
    >>> trust = model.vitals().trust
    >>> max(trust, key=trust.get), model.predict([[0.0]]).tolist()
    ('sequence', ['day'])
    """

    name = "auto"

    vote: VoteName = "competence"
    neighbours: Annotated[bool, Meta(description="Whether auto uses nearest neighbours.")] = True
    sequence: Annotated[bool, Meta(description="Whether auto uses the order of labels.")] = True
    perceptron: Annotated[bool, Meta(description="Whether auto uses a perceptron.")] = True

    def _members(self, shape: Shape) -> Panel:
        return super()._members(
            shape._replace(budget=shape.budget - shape.budget // _PERCEPTRON_SHARE)
        )

    def _voter(self, seats: int, shape: Shape) -> Stack:
        parts = [part for part in ("neighbours", "sequence", "perceptron") if getattr(self, part)]
        own = shape._replace(budget=shape.budget // _PERCEPTRON_SHARE)
        return new_stack(self._vote(seats, shape), parts, _WINDOW, self.seed, own)
