"""Dynamic weighted majority (Kolter and Maloof, 2007)."""

from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.members.panel import Panel
from driftvote.learn.period import Period
from driftvote.learn.record import Record
from driftvote.learn.state import Floats


@compiled_methods
class Dwm(NamedTuple):
    period: Period
    beta: float
    theta: float
    weights: Floats  # 0 in an empty seat

    def weigh(self, members: Panel) -> None:
        for member in range(members.seats):
            members.weights[member] = self.weights[member]

    def learn(self, members: Panel, record: Record, prediction: int) -> None:
        if self.period.ends():
            self.revise(members, record, prediction)
        for member in range(members.seats):
            if self.weights[member] > 0:
                members.learn(member, record, 1.0)

    def revise(self, members: Panel, record: Record, prediction: int) -> None:
        """Cut the weights of the wrong, drop the light, and add one if the ensemble was wrong."""
        weights, heaviest, lightest = self.weights, 0.0, 0
        for member in range(members.seats):
            weights[member] *= self.beta if members.error(member, record) else 1.0
            heaviest = max(heaviest, weights[member])
        for member in range(members.seats):
            weights[member] /= heaviest
            if 0 < weights[member] < self.theta:
                weights[member] = 0.0
                members.reset(member)
                members.report.members -= 1
            lightest = member if weights[member] < weights[lightest] else lightest
        if prediction != record.seen.label:
            members.report.members += weights[lightest] == 0
            members.reset(lightest)
            weights[lightest] = 1.0
