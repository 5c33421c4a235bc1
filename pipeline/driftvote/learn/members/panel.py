"""The members of one model, whatever their base learner, as ensembles and votes see them."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from driftvote.learn.compiling import compiled_methods, rarely
from driftvote.learn.lanes import lane_zeros
from driftvote.learn.members.alternates import adapt, second_opinion
from driftvote.learn.members.perceptrons import PerceptronRules, new_perceptrons
from driftvote.learn.members.trees import TreeRules, Trees, new_trees
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, ByKind, Floats, Ints, Scratch, Shape, row
from driftvote.learn.voting.ballots import Ballots


class Members(Protocol):
    """All the seats' base learners, of any kind but trees, whose pools Python must grow."""

    def consult(self, record: Record, ballots: Ballots) -> None:
        """Write each member's supports, and its choice or NONE."""

    def learn(self, member: int, record: Record, weight: float, supports: Floats) -> None: ...

    def reset(self, member: int) -> None: ...

    def settle(self, record: Record) -> None:
        """Once a record, after the members have learned it."""

    def bytes_in_use(self) -> int:
        """Beyond those of an empty shape. Only Python calls this."""


BaseRules = TreeRules | Callable[[int, int, Shape], Members]
"""Or a function of the number of seats, the seed and the shape."""


class Report:
    """What an ensemble tells of itself."""

    members: int
    drift_alarms: int
    diversity: float  # NaN unless the ensemble measures it


@compiled_methods
class Panel(NamedTuple):
    """A fixed number of seats. One that has learned nothing since its reset costs little."""

    seats: int
    trees: Trees
    others: ByKind[Members]  # either these fill the seats, or the trees do
    report: Report
    supports: Scratch[Floats]  # by member and class, for the record in hand
    choices: Scratch[Ints]  # each member's likeliest class; NONE if it knows nothing yet
    weights: Scratch[Floats]  # set by the ensemble; a member with none does not vote

    def has_trees(self) -> bool:
        return len(self.trees.trees) > 0

    def has_room(self, record: Record) -> bool:
        return self.trees.has_room(record)

    def ballots(self) -> Ballots:
        return Ballots(self.supports, self.choices, self.weights)

    def consult(self, record: Record) -> None:
        if self.has_trees():
            self.trees.walk(record)
            for member in range(self.seats):
                self.choices[member] = self.trees.support(member, record, self.supports[member])
            for member in range(self.seats if self.trees.rules.adapts else 0):
                choice, supports = self.choices[member], self.supports[member]
                self.choices[member] = second_opinion(self.trees, member, record, choice, supports)
        else:
            self.others.consult(record, self.ballots())

    def error(self, member: int, record: Record) -> float:
        return 0.0 if self.choices[member] == record.seen.label else 1.0

    def learn(self, member: int, record: Record, weight: float) -> None:
        weight *= record.in_hand.weight
        if weight == 0:
            return
        if self.has_trees():
            self.trees.learn(member, self.trees.visits[member], record, weight)
            if self.trees.rules.adapts:
                self.report.drift_alarms += adapt(self.trees, member, record, weight)
        else:
            self.others.learn(member, record, weight, self.supports[member])

    @rarely
    def reset(self, member: int) -> None:
        self.choices[member] = NONE
        if self.has_trees():
            self.trees.reset(member)
        else:
            self.others.reset(member)

    def settle(self, record: Record) -> None:
        """After the members have learned a record."""
        self.others.settle(record)
        for tree in range(len(self.trees.trees)):
            self.trees.keep_to_budget(tree, record)


def new_panel(seats: int, size: int, rules: BaseRules, seed: int, shape: Shape) -> Panel:
    """`size` is how many of the seats count as the ensemble at first."""
    others: Members
    if isinstance(rules, TreeRules):
        trees = new_trees(seats, rules, seed, shape)
        others = new_perceptrons(PerceptronRules(), 0, seed, shape)
    else:
        trees = new_trees(0, TreeRules(), seed, shape)
        others = rules(seats, seed, shape)
    report = row(Report)
    report.members, report.diversity = size, np.nan
    return Panel(
        seats=seats,
        trees=trees,
        others=others,
        report=report,
        supports=lane_zeros(seats, shape.classes),
        choices=np.zeros(seats, np.int64),
        weights=np.ones(seats),
    )
