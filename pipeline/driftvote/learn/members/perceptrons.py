"""Multi-layer perceptrons: one tanh layer and a softmax, with one gradient step a record."""

import math
from typing import NamedTuple

import numpy as np

from driftvote.learn.compiling import compiled_methods, rarely
from driftvote.learn.members.supports import fill, soften
from driftvote.learn.random import Random, new_random
from driftvote.learn.record import Record
from driftvote.learn.scaler import Scaler, new_scaler
from driftvote.learn.state import NONE, Floats, Rows, Scratch, Shape, columns, rows
from driftvote.learn.voting.ballots import Ballots

_LONGEST_STEP = 0.5  # a heavy record could otherwise throw the weights far off


class PerceptronRules(NamedTuple):
    hidden: int = 0
    learning_rate: float = 0.0
    momentum: float = 0.0


class Wiring:
    """How many rows of each layer a member has drawn. A new category or class adds one."""

    inputs: int
    outputs: int


@compiled_methods
class Layer(NamedTuple):
    """By member, row and hidden unit. The last column belongs to a unit that is always 1."""

    weights: Floats
    steps: Floats  # the last, for momentum

    def draw(self, member: int, first: int, end: int, spread: float, random: Random) -> int:
        """Draw these rows, as far as the budget has room for them. Returns the new count."""
        end = min(end, self.weights.shape[1])
        for row in range(first, end):
            for unit in range(self.weights.shape[2]):
                self.weights[member, row, unit] = spread * (2 * random.uniform() - 1)
                self.steps[member, row, unit] = 0.0
        return end

    def add_row(self, member: int, row: int, value: float, sums: Floats) -> None:
        for unit in range(len(sums)):
            sums[unit] += value * self.weights[member, row, unit]

    def move_row(self, member: int, row: int, size: float, along: Floats, momentum: float) -> None:
        for unit in range(len(along)):
            step = size * along[unit] + momentum * self.steps[member, row, unit]
            self.steps[member, row, unit] = step
            self.weights[member, row, unit] += step


@compiled_methods
class Perceptrons(NamedTuple):
    """Input rows are a bias, the standardised numbers, and then one for each category."""

    rules: PerceptronRules
    random: Random
    scaler: Scaler
    wiring: Rows[Wiring]
    inputs: Layer
    outputs: Layer
    activations: Scratch[Floats]  # by member
    blame: Scratch[Floats]  # by hidden unit

    def consult(self, record: Record, ballots: Ballots) -> None:
        self.scaler.scale(record)
        for member in range(len(self.wiring)):
            ballots.choices[member] = self.support(member, record, ballots.supports[member])

    @rarely
    def support(self, member: int, record: Record, supports: Floats) -> int:
        wiring, hidden = self.wiring[member], self.activations[member]
        if wiring.outputs == 0:
            return NONE
        numbers = self.scaler.scaled
        for unit in range(len(hidden)):
            hidden[unit] = self.inputs.weights[member, 0, unit]
        for feature in range(len(numbers)):
            self.inputs.add_row(member, 1 + feature, numbers[feature], hidden)
        for feature in range(len(record.categories)):
            row = self.category_row(member, record, feature)
            if row != NONE:
                self.inputs.add_row(member, row, 1.0, hidden)
        for unit in range(len(hidden)):
            hidden[unit] = 1 - 2 / (math.exp(2 * hidden[unit]) + 1)
        hidden[self.rules.hidden] = 1.0
        fill(supports, record, -math.inf)
        best = 0
        for label in range(wiring.outputs):
            score = 0.0
            for unit in range(len(hidden)):
                score += self.outputs.weights[member, label, unit] * hidden[unit]
            supports[label] = score
            best = label if score > supports[best] else best
        soften(supports, best, record)
        return best

    def category_row(self, member: int, record: Record, feature: int) -> int:
        row = 1 + len(record.numbers) + record.categories[feature]
        is_wired = record.categories[feature] != NONE and row < self.wiring[member].inputs
        return int(row) if is_wired else NONE

    @rarely
    def learn(self, member: int, record: Record, weight: float, supports: Floats) -> None:
        """Back-propagate the cross-entropy of the supports that `support` last gave."""
        wiring, hidden, blame = self.wiring[member], self.activations[member], self.blame
        if record.seen.label < wiring.outputs:
            rate = min(self.rules.learning_rate * weight, _LONGEST_STEP)
            momentum, numbers = self.rules.momentum, self.scaler.scaled
            for unit in range(len(blame)):
                blame[unit] = 0.0
            for label in range(wiring.outputs):
                miss = (label == record.seen.label) - supports[label]
                self.outputs.add_row(member, label, miss, blame)
                self.outputs.move_row(member, label, rate * miss, hidden, momentum)
            for unit in range(len(blame)):
                blame[unit] *= 1 - hidden[unit] * hidden[unit]
            self.inputs.move_row(member, 0, rate, blame, momentum)
            for feature in range(len(numbers)):
                self.inputs.move_row(member, 1 + feature, rate * numbers[feature], blame, momentum)
            for feature in range(len(record.categories)):
                row = self.category_row(member, record, feature)
                if row != NONE:
                    self.inputs.move_row(member, row, rate, blame, momentum)
        self.wire(member, record)

    def wire(self, member: int, record: Record) -> None:
        wiring, random = self.wiring[member], self.random
        inputs = 1 + len(record.numbers) + record.seen.categories
        if wiring.inputs < inputs or wiring.outputs < record.seen.classes:
            spread = 1 / math.sqrt(len(record.numbers) + len(record.categories))
            wiring.inputs = self.inputs.draw(member, wiring.inputs, inputs, spread, random)
            spread = 1 / math.sqrt(self.rules.hidden)
            classes = record.seen.classes
            wiring.outputs = self.outputs.draw(member, wiring.outputs, classes, spread, random)

    def reset(self, member: int) -> None:
        self.wiring[member].inputs = self.wiring[member].outputs = 0

    def settle(self, record: Record) -> None:
        self.scaler.learn(record)

    def bytes_in_use(self) -> int:
        wiring = columns(self.wiring)
        return row_bytes(self.rules) * int(wiring.inputs.sum() + wiring.outputs.sum())


def row_bytes(rules: PerceptronRules) -> int:
    return 16 * (rules.hidden + 1)


def new_perceptrons(rules: PerceptronRules, count: int, seed: int, shape: Shape) -> Perceptrons:
    """Classes may take up to half of the budget that the numbers leave, and categories the rest."""
    always = 1 + shape.numeric if shape.budget else 0
    spare = max(shape.budget // max(count, 1) // row_bytes(rules) - always, 0)

    def layer(length: int) -> Layer:
        return Layer(*(np.zeros((count, length, rules.hidden + 1)) for _ in Layer._fields))

    return Perceptrons(
        rules=rules,
        random=new_random(seed, "perceptrons"),
        scaler=new_scaler(shape.numeric if count else 0),
        wiring=rows(Wiring, count),
        inputs=layer(always + min(shape.categories, spare // 2)),
        outputs=layer(min(shape.classes, spare // 2)),
        activations=np.zeros((count, rules.hidden + 1)),
        blame=np.zeros(rules.hidden + 1),
    )
