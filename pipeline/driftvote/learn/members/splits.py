"""The search for a leaf's best split, by information gain."""

import math
from typing import NamedTuple

import numpy as np

from driftvote.learn.approximations import normal_cdf, x_log_x
from driftvote.learn.compiling import compiled_methods, rarely
from driftvote.learn.members.leaves import Leaf, Leaves
from driftvote.learn.members.profiles import Profiles
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Ints, Shape, row

SMALLEST_BRANCH = 0.01  # as a share of the weight
_NO_SPREAD = 1e-50


class Choice:
    """The best candidate, and how far ahead of every other feature it is, in bits."""

    candidate: int
    gain: float
    lead: float
    thresholds: int  # candidates below this index are numeric
    candidates: int


@compiled_methods
class SplitSearch(NamedTuple):
    """A table of two-way splits: `number <= value`, then `category == value`."""

    points: int  # thresholds tried for each numeric feature
    choice: Choice
    feature: Ints
    value: Floats
    class_left: Floats  # of the class in hand
    class_total: Floats
    left: Floats  # summed over the classes
    total: Floats
    class_terms: Floats
    feature_gain: Floats

    @rarely
    def run(self, leaves: Leaves, leaf: Leaf, record: Record) -> Choice:
        self.list_candidates(leaves, leaf, record)
        count = self.choice.candidates
        for candidate in range(count):
            self.left[candidate] = self.total[candidate] = self.class_terms[candidate] = 0.0
        index = leaf.first_tally
        while index != NONE:
            tally = leaves.tallies[index]
            if tally.profile != NONE:
                self.divide_class(leaves.profiles, tally.profile)
                self.add_class(count)
            index = tally.next
        self.choose(record)
        return self.choice

    def list_candidates(self, leaves: Leaves, leaf: Leaf, record: Record) -> None:
        count = 0
        for feature in range(len(record.numbers)):
            low, high = math.inf, -math.inf
            index = leaf.first_tally
            while index != NONE:
                tally = leaves.tallies[index]
                if tally.profile != NONE and leaves.profiles.weight[tally.profile, feature] > 0:
                    low = min(low, leaves.profiles.low[tally.profile, feature])
                    high = max(high, leaves.profiles.high[tally.profile, feature])
                index = tally.next
            if low < high:
                step = (high - low) / (self.points + 1)
                for point in range(self.points):
                    self.feature[count + point] = feature
                    self.value[count + point] = low + step * (point + 1)
                count += self.points
        self.choice.thresholds = count
        self.choice.candidates = self.list_categories(leaves, leaf, record, count)

    def list_categories(self, leaves: Leaves, leaf: Leaf, record: Record, count: int) -> int:
        """Only those that the leaf has met."""
        met = self.left
        for category in range(record.seen.categories):
            met[category] = 0.0
        index = leaf.first_tally
        while index != NONE:
            profile = leaves.tallies[index].profile
            if profile != NONE:
                for category in range(record.seen.categories):
                    met[category] += leaves.profiles.category_weight[profile, category]
            index = leaves.tallies[index].next
        for category in range(record.seen.categories):
            self.feature[count], self.value[count] = record.feature_of[category], category
            count += met[category] > 0
        return count

    @rarely
    def divide_class(self, profiles: Profiles, profile: int) -> None:
        """Estimate how much of one class each candidate sends left."""
        thresholds = self.choice.thresholds
        for first in range(0, thresholds, self.points):
            feature = self.feature[first]
            weight, mean = profiles.weight[profile, feature], profiles.mean[profile, feature]
            low, high = profiles.low[profile, feature], profiles.high[profile, feature]
            scale = math.sqrt(profiles.precision[profile, feature])
            for candidate in range(first, first + self.points):
                value = self.value[candidate]
                deviations = (value - mean) * scale
                deviations = -math.inf if value < low else deviations
                self.class_left[candidate] = math.inf if value >= high else deviations
                self.class_total[candidate] = weight
        for candidate in range(thresholds):
            share = normal_cdf(self.class_left[candidate])
            self.class_left[candidate] = share * self.class_total[candidate]
        for candidate in range(thresholds, self.choice.candidates):
            category = np.uint64(self.value[candidate])
            self.class_left[candidate] = profiles.category_weight[profile, category]
            self.class_total[candidate] = profiles.nominal_weight[profile, self.feature[candidate]]

    def add_class(self, count: int) -> None:
        for candidate in range(count):
            left, total = self.class_left[candidate], self.class_total[candidate]
            self.left[candidate] += left
            self.total[candidate] += total
            self.class_terms[candidate] += x_log_x(left) + x_log_x(total - left) - x_log_x(total)

    def choose(self, record: Record) -> None:
        choice, gains = self.choice, self.class_terms
        most = 0.0
        for candidate in range(choice.candidates):
            left, total = self.left[candidate], self.total[candidate]
            gain = gains[candidate] - x_log_x(left) - x_log_x(total - left) + x_log_x(total)
            gains[candidate] = gain if min(left, total - left) > SMALLEST_BRANCH * total else 0.0
        for feature in range(len(self.feature_gain)):
            self.feature_gain[feature] = 0.0
        choice.candidate = NONE
        best, best_feature = 0.0, NONE
        for candidate in range(choice.candidates):
            feature = self.feature[candidate]
            feature += len(record.numbers) if candidate >= choice.thresholds else 0
            self.feature_gain[feature] = max(self.feature_gain[feature], gains[candidate])
            most = max(most, self.total[candidate])
            if gains[candidate] > best:
                choice.candidate, best, best_feature = candidate, gains[candidate], feature
        second = 0.0
        for feature in range(len(self.feature_gain)):
            if feature != best_feature:
                second = max(second, self.feature_gain[feature])
        # One divisor for all, so that a feature that is often missing counts for less.
        to_bits = 1 / (most * math.log(2))
        choice.gain, choice.lead = best * to_bits, (best - second) * to_bits


def new_split_search(shape: Shape, points: int) -> SplitSearch:
    most = shape.numeric * points + shape.categories
    return SplitSearch(
        points=points,
        choice=row(Choice),
        feature=np.zeros(most, np.int64),
        value=np.zeros(most),
        class_left=np.zeros(most),
        class_total=np.zeros(most),
        left=np.zeros(most),
        total=np.zeros(most),
        class_terms=np.zeros(most),
        feature_gain=np.zeros(shape.numeric + shape.nominal),
    )
