"""The kappa-updated ensemble (Cano and Krawczyk, 2020)."""

import math
from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.ensembles.trials import Trials
from driftvote.learn.members.panel import Panel
from driftvote.learn.random import Poisson
from driftvote.learn.record import Record
from driftvote.learn.state import Floats


@compiled_methods
class Kue(NamedTuple):
    trials: Trials
    poisson: Poisson
    hits: Floats  # in this chunk, by member
    labels: Floats  # by member and class
    answers: Floats

    def weigh(self, members: Panel) -> None:
        self.trials.weigh(members)

    def learn(self, members: Panel, record: Record, prediction: int) -> None:
        for member in range(members.seats):
            if self.trials.is_judged(members, member):
                self.hits[member] += 1 - members.error(member, record)
                self.labels[member, record.seen.label] += 1
                self.answers[member, members.choices[member]] += 1
            members.learn(member, record, self.poisson.draw())
        if self.trials.chunk.ends():
            for member in range(members.seats):
                self.trials.scores[member] = self.take_kappa(member, record)
            self.trials.unseat_weakest(members)

    def take_kappa(self, member: int, record: Record) -> float:
        """Cohen's kappa over the chunk, whose counts are then cleared."""
        judged = chance = 0.0
        for label in range(record.seen.classes):
            judged += self.labels[member, label]
            chance += self.labels[member, label] * self.answers[member, label]
            self.labels[member, label] = self.answers[member, label] = 0.0
        hits, self.hits[member] = self.hits[member], 0.0
        if chance == judged * judged:  # one class only, and always right; or never judged
            return 1.0 if judged else -math.inf
        return float((hits * judged - chance) / (judged * judged - chance))
