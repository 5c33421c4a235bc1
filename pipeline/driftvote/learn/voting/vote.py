"""Soft and majority votes, and members that abstain: by confidence (Krawczyk and Cano, 2018), or
by competence."""

from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.lanes import WIDTH, lane_zeros, load, spread, store
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Scratch, Shape, row
from driftvote.learn.voting.ballots import Ballots
from driftvote.learn.voting.competence import Competence, new_competence

SOFT, MAJORITY, STATIC, DYNAMIC, COMPETENCE = range(5)
VOTE_RULES = {
    "soft": SOFT,
    "majority": MAJORITY,
    "static": STATIC,
    "dynamic": DYNAMIC,
    "competence": COMPETENCE,
}


class Abstaining:
    threshold: float
    ballots: int  # members that could have voted, summed over the records
    abstentions: int


@compiled_methods
class Vote(NamedTuple):
    rule: int
    threshold_step: float
    abstaining: Abstaining
    competence: Competence
    shares: Scratch[Floats]  # the answer's probability for each class
    summed_supports: Scratch[Floats]

    def decide(self, members: Ballots, record: Record, memo: Floats) -> int:
        """Fill `shares` and return the winning class, or NONE before the first label."""
        classes = record.seen.classes
        if classes == 0:
            return NONE
        if self.rule == COMPETENCE:
            total = self.competence.add_up(members, classes, self.shares, memo)
        else:
            total = self.add_up(members, classes, self.abstaining.threshold)
        if total == 0:
            total = self.add_up(members, classes, 0.0)  # when all abstain, all vote
        if total == 0:
            total = self.shares[record.seen.label] = 1.0  # no member knows anything
        winner = 0
        for label in range(classes):
            self.shares[label] /= total
            lead = self.shares[label] - self.shares[winner]
            is_tie = lead == 0 and self.rule != COMPETENCE
            if lead > 0 or (is_tie and self.summed_supports[label] > self.summed_supports[winner]):
                winner = label
        return winner

    def add_up(self, members: Ballots, classes: int, threshold: float) -> float:
        """Add up the members whose top support reaches the threshold, and return their weight."""
        for first in range(0, classes, WIDTH):
            store(self.shares, first, spread(0.0))
            store(self.summed_supports, first, spread(0.0))
        total = 0.0
        for member in range(len(members.choices)):
            choice, weight = members.choices[member], members.weights[member]
            if members.votes(member) and members.supports[member, choice] >= threshold:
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

    def learn(self, members: Ballots, record: Record, prediction: int, memo: Floats) -> None:
        state = self.abstaining
        if self.rule >= STATIC:
            for member in range(len(members.choices)):
                if members.votes(member):
                    state.ballots += 1
                    state.abstentions += self.abstained(members, member)
        if self.rule == DYNAMIC:
            step = -self.threshold_step if prediction == record.seen.label else self.threshold_step
            state.threshold = min(max(state.threshold + step, 0.0), 1.0)
        elif self.rule == COMPETENCE:
            self.competence.learn(members, record.seen.label, memo, record.in_hand.has_memo)

    def abstained(self, members: Ballots, member: int) -> bool:
        if self.rule == COMPETENCE:
            return self.competence.is_silent(member)
        return bool(members.supports[member, members.choices[member]] < self.abstaining.threshold)


def new_vote(rule: int, threshold: float, threshold_step: float, seats: int, shape: Shape) -> Vote:
    abstaining = row(Abstaining)
    abstaining.threshold = threshold if rule in (STATIC, DYNAMIC) else 0.0
    competence = new_competence(seats if rule == COMPETENCE else 0, shape.classes)
    shares = lane_zeros(shape.classes), lane_zeros(shape.classes)
    return Vote(rule, threshold_step, abstaining, competence, *shares)
