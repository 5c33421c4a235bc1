"""Members count by their recent record, at whichever horizon has lately done best."""

from typing import NamedTuple

import numpy as np

from driftvote.learn.approximations import exp
from driftvote.learn.compiling import compiled_methods
from driftvote.learn.lanes import WIDTH, greater, lane_zeros, load, spread, store, where
from driftvote.learn.memo import HORIZON_CHOICES
from driftvote.learn.state import NONE, Floats, Scratch, row
from driftvote.learn.voting.ballots import Ballots

# One a lane. The first, which tells no member from another, is the plain soft vote.
HORIZONS = np.array([1, 2, 3, 5, 12, 32, 128, 500])
SHARPNESS = np.array([0, 4, 12, 16, 24, 32, 48, 80])
SILENT = 0.02  # of the best member's weight; a member with less counts as abstaining
_JUDGING_HORIZON = 3000
_LEAST_LEAD = 0.0015  # in accuracy, by which a horizon must beat the soft vote


class Leader:
    lane: int


@compiled_methods
class Competence(NamedTuple):
    rates: Floats  # by member and horizon: faded hit rates
    accuracies: Floats  # by horizon, faded
    leader: Leader
    steps: Scratch[Floats]
    sharpness: Scratch[Floats]
    factors: Scratch[Floats]  # by member and horizon, for the record in hand
    sums: Scratch[Floats]  # by class and horizon

    def add_up(self, members: Ballots, classes: int, shares: Floats, memo: Floats) -> float:
        """Write the leading horizon's sums as the shares, and return their total."""
        best = spread(0.0)
        for member in range(len(members.choices)):
            if members.votes(member):
                best = greater(load(self.rates, (member, 0)), best)
        for label in range(classes):
            store(self.sums, (label, 0), spread(0.0))
        for member in range(len(members.choices)):
            if members.votes(member):
                factor = exp((load(self.rates, (member, 0)) - best) * load(self.sharpness, 0))
                store(self.factors, (member, 0), factor)
                for label in range(classes):
                    support = members.weights[member] * members.supports[member, label]
                    store(self.sums, (label, 0), load(self.sums, (label, 0)) + factor * support)
        top, choices, total = spread(-1.0), spread(0.0), 0.0
        for label in range(classes):
            sums = load(self.sums, (label, 0))
            top, choices = greater(sums, top), where(sums > top, label, choices)
            shares[label] = self.sums[label, self.leader.lane]
            total += shares[label]
        store(memo, HORIZON_CHOICES, choices)
        return total

    def is_silent(self, member: int) -> bool:
        return bool(self.factors[member, self.leader.lane] < SILENT)

    def learn(self, members: Ballots, label: int, memo: Floats, is_judged: bool) -> None:
        for member in range(len(members.choices)):
            rates = load(self.rates, (member, 0))
            if members.choices[member] != NONE:
                hit = 1.0 if members.choices[member] == label else 0.0
                store(self.rates, (member, 0), rates + (hit - rates) * load(self.steps, 0))
        if is_judged:
            accuracies = load(self.accuracies, 0)
            hits = where(load(memo, HORIZON_CHOICES) == label, 1.0, 0.0)
            store(self.accuracies, 0, accuracies + (hits - accuracies) * (1 / _JUDGING_HORIZON))
            lane, most = 0, self.accuracies[0] + _LEAST_LEAD
            for other in range(1, WIDTH):
                lane = other if self.accuracies[other] > most else lane
                most = max(most, self.accuracies[other])
            self.leader.lane = lane


def new_competence(members: int, classes: int) -> Competence:
    return Competence(
        rates=lane_zeros(members, WIDTH),
        accuracies=lane_zeros(WIDTH),
        leader=row(Leader),
        steps=1 / HORIZONS,
        sharpness=SHARPNESS.astype(np.float64),
        factors=lane_zeros(members, WIDTH),
        sums=lane_zeros(classes if members else 0, WIDTH),
    )
