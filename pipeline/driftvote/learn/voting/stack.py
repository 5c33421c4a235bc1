"""Mixes an ensemble's vote with three other learners, by a log-linear model that learns online."""

import math
from typing import NamedTuple

import numpy as np

from driftvote.learn.approximations import log
from driftvote.learn.compiling import compiled_methods
from driftvote.learn.lanes import WIDTH, lane_zeros, load, store
from driftvote.learn.members.neighbours import Neighbours, new_neighbours
from driftvote.learn.members.perceptrons import PerceptronRules, Perceptrons, new_perceptrons
from driftvote.learn.members.sequence import Sequence, new_sequence
from driftvote.learn.members.supports import fill, soften
from driftvote.learn.memo import PART_CHOICES, PART_CONFIDENCES
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Scratch, Shape
from driftvote.learn.voting.ballots import Ballots
from driftvote.learn.voting.vote import Vote

PARTS = "forest", "neighbours", "sequence", "perceptron"
FOREST, NEIGHBOURS, SEQUENCE, PERCEPTRON = range(4)

_FLOORS = (0.005, 0.05, 0.005, 0.005)  # added to a part's probabilities, so that none can veto
_RATE, _LATE_RATE = 0.01, 0.0002  # fast steps on late news overshoot
_HORIZON = 1000


@compiled_methods
class Stack(NamedTuple):
    forest: Vote
    neighbours: Neighbours
    sequence: Sequence
    perceptron: Perceptrons
    weights: Floats  # by part
    squares: Floats  # of the gradients, faded
    in_use: Scratch[Floats]  # 1 or 0
    supports: Scratch[Floats]  # by part and class
    logs: Scratch[Floats]
    shares: Scratch[Floats]
    network_supports: Scratch[Floats]

    def decide(self, members: Ballots, record: Record, memo: Floats) -> int:
        self.perceptron.scaler.scale(record)
        if self.forest.decide(members, record, memo) == NONE:
            return NONE
        if self.in_use[NEIGHBOURS]:
            self.neighbours.support(record, self.perceptron.scaler, self.supports[NEIGHBOURS])
        self.sequence.support(record, self.supports[SEQUENCE])
        fill(self.network_supports, record, 0.0)
        if self.in_use[PERCEPTRON]:
            self.perceptron.support(0, record, self.network_supports)
        for first in range(0, record.seen.classes, WIDTH):
            store(self.supports, (FOREST, first), load(self.forest.shares, first))
            store(self.supports, (PERCEPTRON, first), load(self.network_supports, first))
        for part in range(len(PARTS)):
            choice = 0
            for label in range(record.seen.classes):
                choice = (
                    label if self.supports[part, label] > self.supports[part, choice] else choice
                )
            memo[PART_CHOICES + part] = choice
            memo[PART_CONFIDENCES + part] = self.supports[part, choice]
        return self.mix(record)

    def mix(self, record: Record) -> int:
        fill(self.shares, record, -math.inf)
        for part in range(len(PARTS)):
            for first in range(0, record.seen.classes, WIDTH):
                store(
                    self.logs,
                    (part, first),
                    log(load(self.supports, (part, first)) + _FLOORS[part]),
                )
        best = 0
        for label in range(record.seen.classes):
            score = 0.0
            for part in range(len(PARTS)):
                score += self.weights[part] * self.logs[part, label]
            self.shares[label] = score
            best = label if score > self.shares[best] else best
        soften(self.shares, best, record)
        return best

    def learn(self, members: Ballots, record: Record, prediction: int, memo: Floats) -> None:
        self.forest.learn(members, record, prediction, memo)
        if record.in_hand.has_memo and record.seen.classes == record.in_hand.classes:
            if record.in_hand.is_late:
                self.recall(record, memo)
            self.descend(record)
        self.neighbours.learn(record)
        self.sequence.learn(record)
        if self.in_use[PERCEPTRON]:
            self.perceptron.learn(0, record, record.in_hand.weight, self.network_supports)
        self.perceptron.settle(record)

    def recall(self, record: Record, memo: Floats) -> None:
        """Mix what the parts said at the time. Of that, only each one's top class is known."""
        for part in range(len(PARTS)):
            confidence = memo[PART_CONFIDENCES + part]
            rest = min(max(1 - confidence, 0.0) / max(record.seen.classes - 1, 1), confidence)
            for label in range(record.seen.classes):
                self.supports[part, label] = (
                    confidence if label == memo[PART_CHOICES + part] else rest
                )
        self.mix(record)

    def descend(self, record: Record) -> None:
        """A step down the log loss, scaled for each part by the size of its recent gradients."""
        for part in range(len(PARTS)):
            gradient = self.logs[part, record.seen.label]
            for label in range(record.seen.classes):
                gradient -= self.shares[label] * self.logs[part, label]
            gradient *= record.in_hand.weight
            self.squares[part] += (gradient * gradient - self.squares[part]) / _HORIZON
            rate = _LATE_RATE if record.in_hand.is_late else _RATE
            step = rate * gradient / math.sqrt(self.squares[part] + 0.001)
            least = 0.05 if part == FOREST else 0.0
            self.weights[part] = max(self.weights[part] + step * self.in_use[part], least)


def new_stack(forest: Vote, parts: list[str], window: int, seed: int, shape: Shape) -> Stack:
    rules = PerceptronRules(hidden=15, learning_rate=0.01, momentum=0.0)
    return Stack(
        forest=forest,
        neighbours=new_neighbours(window, shape),
        sequence=new_sequence(),
        perceptron=new_perceptrons(rules, 1, seed, shape),
        weights=np.array([1.0, 0, 0, 0]),
        squares=np.full(len(PARTS), 0.1),
        in_use=np.isin(PARTS, ["forest", *parts]).astype(np.float64),
        supports=lane_zeros(len(PARTS), shape.classes),
        logs=lane_zeros(len(PARTS), shape.classes),
        shares=lane_zeros(shape.classes),
        network_supports=lane_zeros(shape.classes),
    )
