"""Soft and majority votes, and abstaining members (Krawczyk and Cano, 2018)."""

from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.lanes import WIDTH, lane_zeros, load, spread, store
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Ints, Scratch, Shape, row

SOFT, MAJORITY, STATIC, DYNAMIC = range(4)
VOTE_RULES = {"soft": SOFT, "majority": MAJORITY, "static": STATIC, "dynamic": DYNAMIC}


class Ballots(NamedTuple):
    """What the members say of the record in hand."""

    supports: Floats  # by member and class
    choices: Ints  # NONE from a member that knows nothing
    weights: Floats


class Abstaining:
    threshold: float
    ballots: int  # members that could have voted, summed over the records
    abstentions: int


@compiled_methods
class Vote(NamedTuple):
    rule: int
    threshold_step: float
    abstaining: Abstaining
    shares: Scratch[Floats]  # the answer's probability for each class
    summed_supports: Scratch[Floats]

    def decide(self, members: Ballots, record: Record) -> int:
        """Fill `shares` and return the winning class, or NONE before the first label."""
        classes = record.seen.classes
        if classes == 0:
            return NONE
        total = self.add_up(members, classes, self.abstaining.threshold)
        if total == 0:
            total = self.add_up(members, classes, 0.0)  # when all abstain, all vote
        if total == 0:
            total = self.shares[record.seen.label] = 1.0  # no member knows anything
        winner = 0
        for label in range(classes):
            self.shares[label] /= total
            lead = self.shares[label] - self.shares[winner]
            if lead > 0 or (
                lead == 0 and self.summed_supports[label] > self.summed_supports[winner]
            ):
                winner = label
        return winner

    def report(self, prediction: int, record: Record, shares: Floats) -> float:
        """Copy as many of the shares as there is room for, and return the prediction's."""
        for label in range(min(len(shares), record.seen.classes)):
            shares[label] = self.shares[label]
        return 0.0 if prediction == NONE else float(self.shares[prediction])

    def add_up(self, members: Ballots, classes: int, threshold: float) -> float:
        """Add up the members whose top support reaches the threshold, and return their weight."""
        for first in range(0, classes, WIDTH):
            store(self.shares, first, spread(0.0))
            store(self.summed_supports, first, spread(0.0))
        total = 0.0
        for member in range(len(members.choices)):
            choice, weight = members.choices[member], members.weights[member]
            if choice != NONE and weight > 0 and members.supports[member, choice] >= threshold:
                total += weight
                self.shares[choice] += weight
                for first in range(0, classes, WIDTH):
                    supports = load(members.supports, (member, first))
                    sums = load(self.summed_supports, first) + weight * supports
                    store(self.summed_supports, first, sums)
        if self.rule == SOFT:
            for first in range(0, classes, WIDTH):
                store(self.shares, first, load(self.summed_supports, first))
        return total

    def learn(self, members: Ballots, record: Record, prediction: int) -> None:
        state = self.abstaining
        if self.rule in (STATIC, DYNAMIC):
            for member in range(len(members.choices)):
                choice = members.choices[member]
                if choice != NONE and members.weights[member] > 0:
                    state.ballots += 1
                    state.abstentions += members.supports[member, choice] < state.threshold
        if self.rule == DYNAMIC:
            step = -self.threshold_step if prediction == record.seen.label else self.threshold_step
            state.threshold = min(max(state.threshold + step, 0.0), 1.0)


def new_vote(rule: int, threshold: float, threshold_step: float, shape: Shape) -> Vote:
    abstaining = row(Abstaining)
    abstaining.threshold = threshold if rule in (STATIC, DYNAMIC) else 0.0
    return Vote(
        rule, threshold_step, abstaining, lane_zeros(shape.classes), lane_zeros(shape.classes)
    )
