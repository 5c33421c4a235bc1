"""The best split of each nominal feature: one category, or a group of them, against the rest."""

from typing import NamedTuple

import numpy as np

from driftvote.learn.approximations import log
from driftvote.learn.compiling import compiled_methods
from driftvote.learn.lanes import WIDTH, lane_zeros, load, spread, store
from driftvote.learn.members.gains import branch_terms, gain_of
from driftvote.learn.members.profiles import Profiles
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Ints, Shape

LEAST_GROUPED = 4  # categories; with fewer, every group or its rest is a single category


@compiled_methods
class CategorySearch(NamedTuple):
    """A feature's group holds the categories in which the leaf's usual class is over its share."""

    gains: Floats  # these three by nominal feature
    values: Floats  # the best category, or NONE where the group is better
    groups: Ints
    features: Ints  # these by candidate: each category that the leaf has met, then each group
    categories: Ints
    class_left: Floats
    class_total: Floats
    left: Floats
    total: Floats
    class_terms: Floats
    feature_sums: Floats

    def run(self, profiles: Profiles, classes: Ints, usual: int, record: Record) -> float:
        """Returns the most weight that any of the features has had."""
        singles = self.list_categories(profiles, classes, record)
        count = self.list_groups(profiles, usual, record, singles)
        for first in range(0, count, WIDTH):
            store(self.left, first, spread(0.0))
            store(self.total, first, spread(0.0))
            store(self.class_terms, first, spread(0.0))
        for index in range(len(classes)):
            self.divide_class(profiles, classes[index], record, singles, count)
            for first in range(0, count, WIDTH):
                left, weight = load(self.class_left, first), load(self.class_total, first)
                terms = branch_terms(left, weight) - weight * log(weight)
                store(self.left, first, load(self.left, first) + left)
                store(self.total, first, load(self.total, first) + weight)
                store(self.class_terms, first, load(self.class_terms, first) + terms)
        for first in range(0, count, WIDTH):
            left, total = load(self.left, first), load(self.total, first)
            store(self.class_terms, first, gain_of(left, total, load(self.class_terms, first)))
        most = 0.0
        for candidate in range(count):
            feature, gain = self.features[candidate], self.class_terms[candidate]
            most = max(most, self.total[candidate])
            if gain > self.gains[feature]:
                self.gains[feature], self.values[feature] = gain, self.categories[candidate]
        return most

    def list_categories(self, profiles: Profiles, classes: Ints, record: Record) -> int:
        """This leaves each category's weight in `total`."""
        for first in range(0, record.seen.categories, WIDTH):
            weight = spread(0.0)
            for index in range(len(classes)):
                weight += load(profiles.category_weight, (classes[index], first))
            store(self.total, first, weight)
        count = 0
        for category in range(record.seen.categories):
            self.categories[count], self.features[count] = category, record.feature_of[category]
            count += self.total[category] > 0
        return count

    def list_groups(self, profiles: Profiles, usual: int, record: Record, count: int) -> int:
        for feature in range(len(self.groups)):
            self.gains[feature] = self.feature_sums[feature] = self.groups[feature] = 0
        for candidate in range(count):
            self.feature_sums[self.features[candidate]] += self.total[self.categories[candidate]]
        for candidate in range(count):
            feature, category = self.features[candidate], self.categories[candidate]
            found = profiles.category_weight[usual, category] * self.feature_sums[feature]
            expected = profiles.nominal_weight[usual, feature] * self.total[category]
            self.groups[feature] |= record.bit_of(category) if found > expected else 0
        for feature in range(len(self.groups)):
            self.features[count], self.categories[count] = feature, NONE
            count += record.category_count[feature] >= LEAST_GROUPED and self.groups[feature] != 0
        return count

    def divide_class(
        self, profiles: Profiles, profile: int, record: Record, singles: int, count: int
    ) -> None:
        for candidate in range(count):
            self.class_total[candidate] = profiles.nominal_weight[profile, self.features[candidate]]
        for candidate in range(singles):
            category = np.uint64(self.categories[candidate])
            self.class_left[candidate] = profiles.category_weight[profile, category]
        if count > singles:
            for feature in range(len(self.groups)):
                self.feature_sums[feature] = 0.0
            for candidate in range(singles):
                feature, bit = self.features[candidate], record.bit_of(self.categories[candidate])
                in_group = bit & self.groups[feature] != 0
                self.feature_sums[feature] += self.class_left[candidate] * in_group
            for candidate in range(singles, count):
                self.class_left[candidate] = self.feature_sums[self.features[candidate]]


def new_category_search(shape: Shape) -> CategorySearch:
    most = shape.categories + shape.nominal + 1
    return CategorySearch(
        gains=np.zeros(shape.nominal),
        values=np.zeros(shape.nominal),
        groups=np.zeros(shape.nominal, np.int64),
        features=np.zeros(most, np.int64),
        categories=np.zeros(most, np.int64),
        class_left=lane_zeros(most),
        class_total=lane_zeros(most),
        left=lane_zeros(most),
        total=lane_zeros(most),
        class_terms=lane_zeros(most),
        feature_sums=np.zeros(shape.nominal),
    )
