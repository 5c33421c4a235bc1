"""The diversified dynamic class-weighted ensemble (Sarnovsky and Kolarik, 2021)."""

import math
from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods, rarely
from driftvote.learn.ensembles.diversity import Hits
from driftvote.learn.members.panel import Panel
from driftvote.learn.period import Period
from driftvote.learn.random import Random
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Rows

LIGHTEST = 0.0001


class DdcwRules(NamedTuple):
    fewest: int
    alpha: float
    beta: float
    theta: float
    uses_diversity: bool
    rewards_whole_period: bool


class Expert:
    seated: bool
    age: int  # in whole periods


class Standing:
    classes: int  # that have a column of weights
    voters: int  # experts past their first period


@compiled_methods
class Ddcw(NamedTuple):
    rules: DdcwRules
    period: Period
    random: Random
    standing: Standing
    experts: Rows[Expert]
    weights: Floats  # by member and class
    hits: Hits  # this and the counts below cover the period
    class_hits: Floats  # by member and class
    labels: Floats  # by class

    def weigh(self, members: Panel) -> None:
        """A member has its weight for the class it chose. It votes from its second period."""
        for member in range(members.seats):
            choice = members.choices[member]
            votes = choice != NONE and (self.experts[member].age > 0 or self.standing.voters == 0)
            members.weights[member] = self.weights[member, choice] if votes else 0.0

    def learn(self, members: Panel, record: Record, prediction: int) -> None:
        label, size = record.seen.label, members.report.members
        if label == self.standing.classes:
            self.standing.classes += 1
            for member in range(members.seats):
                self.weights[member, label] = 1 / size
        self.labels[label] += 1
        for member in range(members.seats):
            if self.experts[member].seated:
                is_right = members.choices[member] == label
                self.hits.note(member, self.period.clock.done, is_right)
                self.class_hits[member, label] += is_right
                members.learn(member, record, 1.0 + self.random.below(size - 1))
        if self.period.ends():
            self.reweigh(members, record)
            self.reseat(members, prediction != label)

    @rarely
    def reweigh(self, members: Panel, record: Record) -> None:
        """Reward, fade by age, scale by diversity, and normalise each class over the members."""
        rules, summed_diversity = self.rules, 0.0
        for member in range(members.seats):
            expert = self.experts[member]
            if expert.seated:
                expert.age += 1
                fading = (math.exp(min(rules.alpha * expert.age, 700.0)) - 1) / 10
                diversity = 1 - self.mean_q(member, members.report.members)
                summed_diversity += diversity
                for label in range(self.standing.classes):
                    reward = rules.beta ** self.hit_rate(members, member, label, record)
                    weight = self.weights[member, label] * reward - fading
                    weight *= diversity if rules.uses_diversity else 1.0
                    self.weights[member, label] = max(weight, LIGHTEST)
        members.report.diversity = summed_diversity / members.report.members
        for member in range(members.seats):
            self.hits.clear(member)
        for label in range(self.standing.classes):
            total = self.labels[label] = 0.0
            for member in range(members.seats):
                total += self.weights[member, label] * self.experts[member].seated
            for member in range(members.seats):
                self.weights[member, label] *= self.experts[member].seated / total
                self.class_hits[member, label] = 0.0

    def hit_rate(self, members: Panel, member: int, label: int, record: Record) -> float:
        if self.rules.rewards_whole_period:
            return float(self.class_hits[member, label] / max(self.labels[label], 1.0))
        return 1.0 if label == record.seen.label == members.choices[member] else 0.0

    def mean_q(self, member: int, size: int) -> float:
        total = 0.0
        for other in range(len(self.experts)):
            if other != member and self.experts[other].seated:
                total += self.hits.q(member, other)
        return total / max(size - 1, 1)

    @rarely
    def reseat(self, members: Panel, was_wrong: bool) -> None:
        """Add a member if the last answer was wrong, drop the light, and refill to the minimum."""
        report = members.report
        if was_wrong and report.members == members.seats:
            weakest = 0
            for member in range(members.seats):
                weakest = member if self.score(member) < self.score(weakest) else weakest
            self.drop(members, weakest)
        if was_wrong:
            self.add(members)
        self.standing.voters = 0
        for member in range(members.seats):
            if self.experts[member].age > 0:
                if self.score(member) < self.rules.theta * self.standing.classes:
                    self.drop(members, member)
                else:
                    self.standing.voters += 1
        while report.members < self.rules.fewest:
            self.add(members)

    def score(self, member: int) -> float:
        total = 0.0
        for label in range(self.standing.classes):
            total += self.weights[member, label]
        return total

    def drop(self, members: Panel, member: int) -> None:
        members.reset(member)
        members.report.members -= 1
        self.experts[member].seated, self.experts[member].age = False, 0

    def add(self, members: Panel) -> None:
        member = 0
        while self.experts[member].seated:
            member += 1
        self.experts[member].seated = True
        members.report.members += 1
        for label in range(self.standing.classes):
            self.weights[member, label] = 1 / members.report.members
