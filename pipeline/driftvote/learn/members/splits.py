"""The search for a leaf's best split, by information gain."""

import math
from typing import NamedTuple

import numpy as np

from driftvote.learn.approximations import log, normal_cdf
from driftvote.learn.compiling import compiled_methods, inner
from driftvote.learn.lanes import (
    WIDTH,
    Lanes,
    greater,
    lane_zeros,
    largest,
    lesser,
    load,
    root,
    spread,
    store,
    where,
)
from driftvote.learn.members.category_splits import CategorySearch, new_category_search
from driftvote.learn.members.gains import branch_terms, gain_of
from driftvote.learn.members.leaves import Leaf, Leaves
from driftvote.learn.members.profiles import Profiles
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Ints, Shape, row


class Choice:
    """The best two-way split, and how far ahead of every other feature it is, in bits."""

    nominal: bool
    feature: int
    value: float  # `number <= value` goes left, or `category == value`
    group: int  # or the categories with these bits
    gain: float
    lead: float


@compiled_methods
class SplitSearch(NamedTuple):
    """Eight numeric features are tried side by side."""

    points: int  # thresholds tried for each numeric feature
    choice: Choice
    classes: Ints  # the leaf's profiles
    gains: Floats  # the best of each numeric feature
    values: Floats
    left: Floats  # by point, summed over the classes
    class_terms: Floats
    categories: CategorySearch

    def run(self, leaves: Leaves, leaf: Leaf, record: Record) -> Choice:
        classes, usual, heaviest, index = 0, NONE, 0.0, leaf.first_tally
        while index != NONE:
            tally = leaves.tallies[index]
            if tally.profile != NONE:
                self.classes[classes] = tally.profile
                classes += 1
                if tally.weight > heaviest:
                    usual, heaviest = tally.profile, tally.weight
            index = tally.next
        most = 0.0
        for first in range(0, len(record.padded_numbers), WIDTH):
            most = max(most, self.try_numbers(leaves.profiles, classes, first))
        if len(record.categories) > 0:
            found = self.categories.run(leaves.profiles, self.classes[:classes], usual, record)
            most = max(most, found)
        self.choose(record, most)
        return self.choice

    def try_numbers(self, profiles: Profiles, classes: int, first: int) -> float:
        """Returns the most weight that any of these features has had."""
        low, high = spread(math.inf), spread(-math.inf)
        total = whole_terms = spread(0.0)
        for index in range(classes):
            at = self.classes[index], first
            weight = greater(load(profiles.weight, at), 0.0)
            low, high = lesser(load(profiles.low, at), low), greater(load(profiles.high, at), high)
            total, whole_terms = total + weight, whole_terms + weight * log(weight)
        step = (high - low) / (self.points + 1)
        best = best_value = spread(0.0)
        if largest(step) > 0:
            for point in range(self.points):
                store(self.left, (point, 0), spread(0.0))
                store(self.class_terms, (point, 0), 0.0 - whole_terms)
            for index in range(classes):
                at = self.classes[index], first
                weight = greater(load(profiles.weight, at), 0.0)
                scale = root(load(profiles.precision, at))
                for point in range(self.points):
                    left = weight * _share_below(profiles, at, scale, low + step * (point + 1))
                    store(self.left, (point, 0), load(self.left, (point, 0)) + left)
                    terms = load(self.class_terms, (point, 0)) + branch_terms(left, weight)
                    store(self.class_terms, (point, 0), terms)
            for point in range(self.points):
                gain = gain_of(
                    load(self.left, (point, 0)), total, load(self.class_terms, (point, 0))
                )
                is_better = (gain > best) & (step > 0.0)
                best_value = where(is_better, low + step * (point + 1), best_value)
                best = where(is_better, gain, best)
        store(self.gains, first, best)
        store(self.values, first, best_value)
        return float(largest(total))

    def choose(self, record: Record, most: float) -> None:
        choice, nominal, numeric = self.choice, self.categories, len(record.numbers)
        best, gain, second = 0, 0.0, 0.0
        for feature in range(numeric + len(record.categories)):
            own = self.gains[feature] if feature < numeric else nominal.gains[feature - numeric]
            second = max(second, min(gain, own))
            best = feature if own > gain else best
            gain = max(gain, own)
        choice.nominal = best >= numeric
        choice.feature = best - numeric if choice.nominal else best
        choice.value = nominal.values[choice.feature] if choice.nominal else self.values[best]
        choice.group = 0
        if choice.nominal and choice.value == NONE:
            choice.value, choice.group = math.nan, nominal.groups[choice.feature]
        # One divisor for all, so that a feature that is often missing counts for less.
        to_bits = 1 / (most * math.log(2)) if most > 0 else 0.0
        choice.gain, choice.lead = gain * to_bits, (gain - second) * to_bits

    def divide_class(self, profiles: Profiles, profile: int, record: Record) -> tuple[float, float]:
        """The weight of one class that the choice sends left, and that it sends right."""
        choice = self.choice
        if choice.nominal:
            left = 0.0
            for category in range(record.seen.categories):
                in_group = record.bit_of(category) & choice.group != 0
                if record.feature_of[category] == choice.feature and (
                    in_group or category == choice.value
                ):
                    left += profiles.category_weight[profile, category]
            return left, profiles.nominal_weight[profile, choice.feature] - left
        lane = choice.feature % WIDTH
        at = profile, choice.feature - lane
        scale = root(load(profiles.precision, at))
        store(self.left, (0, 0), _share_below(profiles, at, scale, spread(choice.value)))
        weight = profiles.weight[profile, choice.feature]
        return weight * self.left[0, lane], weight * (1 - self.left[0, lane])


@inner
def _share_below(profiles: Profiles, at: tuple[int, int], scale: Lanes, value: Lanes) -> Lanes:
    share = normal_cdf((value - load(profiles.mean, at)) * scale)
    share = where(value < load(profiles.low, at), 0.0, share)
    return where(value >= load(profiles.high, at), 1.0, share)


def new_split_search(shape: Shape, points: int) -> SplitSearch:
    return SplitSearch(
        points=points,
        choice=row(Choice),
        classes=np.zeros(shape.classes, np.int64),
        gains=lane_zeros(shape.numeric),
        values=lane_zeros(shape.numeric),
        left=lane_zeros(points, WIDTH),
        class_terms=lane_zeros(points, WIDTH),
        categories=new_category_search(shape),
    )
