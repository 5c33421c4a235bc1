"""The record in hand, as members see it."""

import math
from typing import NamedTuple

import numpy as np

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.lanes import lane_zeros
from driftvote.learn.state import NONE, Floats, Ints, Scratch, Shape, row

MOST_CATEGORIES = 1000  # that one feature tells apart exactly
LARGEST = 1e75
"""Numbers are clipped to this size, so that their weighted squares stay finite."""


class Seen:
    """What the labelled records so far have shown. Array sizes would tell of later records."""

    classes: int
    categories: int
    label: int  # the latest
    hashed: int  # values of categories past their feature's cap


class InHand:
    lacks_a_category: bool
    gaps: int  # how many of this record's numbers are missing
    classes: int  # that had been seen before it
    has_memo: bool  # of a prediction that its label can judge
    is_late: bool  # its label comes after that prediction
    weight: float  # multiplies whatever weight the ensemble gives it


@compiled_methods
class Record(NamedTuple):
    """Categories are numbered across all nominal features, in order of first appearance."""

    seen: Seen
    feature_of: Ints  # by category
    rank_of: Ints  # by category, within its feature
    category_count: Floats  # by nominal feature
    numbers: Scratch[Floats]  # NaN where missing
    padded_numbers: Scratch[Floats]  # the same memory, with NaN up to a whole lane
    categories: Scratch[Ints]  # NONE where missing, or new and not yet revealed
    in_hand: Scratch[InHand]

    def load(self, numbers: Floats, categories: Ints) -> None:
        """Take a record's features. Infinities count as missing."""
        gaps = 0
        for feature in range(len(numbers)):
            number = numbers[feature]
            finite = abs(number) < math.inf
            self.numbers[feature] = min(max(number, -LARGEST), LARGEST) if finite else math.nan
            gaps += not finite
        self.in_hand.gaps, self.in_hand.classes = gaps, self.seen.classes
        known, lowest = self.seen.categories, 0
        for feature in range(len(categories)):
            self.categories[feature] = categories[feature] if categories[feature] < known else NONE
            lowest = min(lowest, self.categories[feature])
        self.in_hand.lacks_a_category = lowest == NONE

    def reveal(self, categories: Ints, label: int, weight: float) -> None:
        """After the prediction, take the label and any category that is new."""
        seen = self.seen
        seen.label, self.in_hand.weight = label, weight
        seen.classes = max(seen.classes, label + 1)
        for feature in range(len(categories)):
            if categories[feature] == seen.categories:
                self.categories[feature] = seen.categories
                self.feature_of[seen.categories] = feature
                self.rank_of[seen.categories] = self.category_count[feature]
                self.category_count[feature] += 1
                seen.categories += 1
            if self.category_count[feature] > MOST_CATEGORIES and categories[feature] != NONE:
                seen.hashed += self.rank_of[categories[feature]] >= MOST_CATEGORIES

    def bit_of(self, category: int) -> int:
        """A feature's first 63 categories have one each, and later ones none."""
        rank = self.rank_of[category]
        return int(1 << rank) if 0 <= rank < 63 else 0


def new_record(shape: Shape) -> Record:
    numbers = lane_zeros(shape.numeric)
    numbers[:] = math.nan
    return Record(
        seen=row(Seen),
        feature_of=np.zeros(shape.categories, np.int64),
        rank_of=np.zeros(shape.categories, np.int64),
        category_count=np.zeros(shape.nominal),
        numbers=numbers[: shape.numeric],
        padded_numbers=numbers,
        categories=np.zeros(shape.nominal, np.int64),
        in_hand=row(InHand),
    )
