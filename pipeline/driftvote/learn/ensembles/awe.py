"""The accuracy-weighted ensemble (Wang et al., 2003). A member learns one chunk and no more."""

import math
from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.ensembles.trials import Trials
from driftvote.learn.members.panel import Panel
from driftvote.learn.record import Record
from driftvote.learn.state import Floats


@compiled_methods
class Awe(NamedTuple):
    trials: Trials
    labels: Floats  # in this chunk, by class
    judged: Floats  # records, by member
    squared_errors: Floats

    def weigh(self, members: Panel) -> None:
        self.trials.weigh(members)

    def learn(self, members: Panel, record: Record, prediction: int) -> None:
        self.labels[record.seen.label] += 1
        for member in range(members.seats):
            if self.trials.is_judged(members, member):
                self.judged[member] += 1
                self.squared_errors[member] += (
                    1 - members.supports[member, record.seen.label]
                ) ** 2
        members.learn(self.trials.candidate.seat, record, 1.0)
        if self.trials.chunk.ends():
            self.score(record)
            self.trials.unseat_weakest(members)

    def score(self, record: Record) -> None:
        """How far each member's mean squared error is below that of guessing."""
        guessing = 0.0
        for label in range(record.seen.classes):
            share = self.labels[label] / self.trials.chunk.length
            guessing += share * (1 - share) ** 2
            self.labels[label] = 0.0
        for member in range(len(self.judged)):
            judged, errors = self.judged[member], self.squared_errors[member]
            self.trials.scores[member] = guessing - errors / judged if judged else -math.inf
            self.judged[member] = self.squared_errors[member] = 0.0
