"""One base learner on its own."""

from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.members.panel import Panel
from driftvote.learn.record import Record


@compiled_methods
class Single(NamedTuple):
    weight: float = 1.0  # of each record

    def weigh(self, members: Panel) -> None:
        """The member keeps the weight of 1 that it starts with."""

    def learn(self, members: Panel, record: Record, prediction: int) -> None:
        members.learn(0, record, self.weight)
