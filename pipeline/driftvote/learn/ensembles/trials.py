"""What AWE and KUE share: each chunk trains a candidate, which may then unseat the weakest.

The papers store the chunk to judge the candidate. Here it is judged test-then-train on the chunk's
second half, so nothing is stored.
"""

from typing import NamedTuple

import numpy as np

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.members.panel import Panel
from driftvote.learn.period import Period, new_period
from driftvote.learn.state import NONE, Floats, row


class Candidate:
    seat: int


@compiled_methods
class Trials(NamedTuple):
    """There is one seat more than the ensemble's size."""

    chunk: Period
    candidate: Candidate
    scores: Floats  # on the last chunk; minus infinity in an empty seat

    def weigh(self, members: Panel) -> None:
        """A member with no positive score is silent. If all are, the candidate answers."""
        total = 0.0
        for member in range(members.seats):
            members.weights[member] = max(self.scores[member], 0.0)
            total += members.weights[member]
        if total == 0:
            members.weights[self.candidate.seat] = 1.0

    def is_judged(self, members: Panel, member: int) -> bool:
        is_warm = member != self.candidate.seat or self.chunk.clock.done >= self.chunk.length // 2
        return bool(is_warm and members.choices[member] != NONE)

    def unseat_weakest(self, members: Panel) -> None:
        """Call it once the scores are set. The weakest's seat goes to the next candidate."""
        weakest = self.candidate.seat
        for member in range(members.seats):
            weakest = member if self.scores[member] < self.scores[weakest] else weakest
        members.reset(weakest)
        self.candidate.seat, self.scores[weakest] = weakest, -np.inf
        members.report.members = 0
        for member in range(members.seats):
            members.report.members += self.scores[member] > -np.inf


def new_trials(size: int, chunk: int) -> Trials:
    return Trials(new_period(chunk), row(Candidate), np.full(size + 1, -np.inf))
