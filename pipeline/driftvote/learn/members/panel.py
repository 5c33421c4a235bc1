"""The members of one model, whatever their base learner, as ensembles and votes see them."""

from typing import NamedTuple

import numpy as np

from driftvote.learn.compiling import compiled_methods, rarely
from driftvote.learn.members.trees import TreeRules, Trees, new_trees
from driftvote.learn.record import Record
from driftvote.learn.state import Floats, Ints, Scratch, Shape, row


class Events:
    drift_alarms: int


@compiled_methods
class Panel(NamedTuple):
    size: int
    trees: Trees
    events: Events
    supports: Scratch[Floats]  # by member and class, for the record in hand
    choices: Scratch[Ints]  # each member's likeliest class; NONE if it knows nothing yet
    weights: Scratch[Floats]  # set by the ensemble; a member with none does not vote

    def has_room(self, record: Record) -> bool:
        return self.trees.has_room(record)

    def consult(self, record: Record) -> None:
        for member in range(self.size):
            for label in range(record.seen.classes):
                self.supports[member, label] = 0.0
        for member in range(self.size):
            self.choices[member] = self.trees.support(member, record, self.supports[member])

    def error(self, member: int, record: Record) -> float:
        return 0.0 if self.choices[member] == record.seen.label else 1.0

    def learn(self, member: int, record: Record, weight: float) -> None:
        self.trees.learn(member, record, weight)

    @rarely
    def reset(self, member: int) -> None:
        self.trees.reset(member)

    def keep_to_budget(self, record: Record) -> None:
        for member in range(self.size):
            self.trees.keep_to_budget(member, record)


def new_panel(size: int, rules: TreeRules, shape: Shape) -> Panel:
    return Panel(
        size=size,
        trees=new_trees(size, rules, shape),
        events=row(Events),
        supports=np.zeros((size, shape.classes)),
        choices=np.zeros(size, np.int64),
        weights=np.ones(size),
    )
