"""A profile is what one leaf knows about the features of one class."""

import math
from typing import NamedTuple

import numpy as np

from driftvote.learn.approximations import log
from driftvote.learn.compiling import compiled_methods, inner
from driftvote.learn.lanes import (
    WIDTH,
    Lanes,
    greater,
    lane_zeros,
    lesser,
    load,
    spread,
    store,
    summed,
    where,
)
from driftvote.learn.pool import Pool, new_pool
from driftvote.learn.random import fraction, scramble
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Rows, Shape, rows

FARTHEST = 1400.0
"""Squared deviations count up to this, near where a density underflows. With the cap, a value
that is strange to every class leaves the other features to decide."""

_LEAST_SCATTER = 1e-100
_CONSTANT = 1e200  # the precision of a feature that has had one value; its density there is 1
_LEFT_OUT = -math.inf  # the weight of a feature outside the subspace


class Divisor:
    """The product of the nominal features' smoothed totals, kept so that scoring skips it."""

    log: float
    categories: int  # that had been seen; a later one changes the smoothing


@compiled_methods
class Profiles(NamedTuple):
    """A Gaussian for each numeric feature and a count for each category, by profile."""

    pool: Pool
    weight: Floats  # by numeric feature, because values go missing
    mean: Floats
    scatter: Floats  # weighted squared distances from the mean
    precision: Floats  # 1 / variance, kept current so that scoring needs no division
    low: Floats
    high: Floats
    category_weight: Floats
    nominal_weight: Floats  # by nominal feature
    divisors: Rows[Divisor]

    def bytes_each(self, record: Record) -> int:
        return 8 * (
            6 * len(record.padded_numbers) + len(record.categories) + record.seen.categories + 3
        )

    def start(self, features: int, seed: int, record: Record) -> int:
        """A profile of so many features, picked by the seed. The rest score alike for any class."""
        profile = self.pool.take()
        for first in range(0, self.mean.shape[1], WIDTH):
            at = profile, first
            store(self.mean, at, spread(0.0))
            store(self.scatter, at, spread(0.0))
            store(self.low, at, spread(math.inf))
            store(self.high, at, spread(-math.inf))
        for first in range(0, self.category_weight.shape[1], WIDTH):
            store(self.category_weight, (profile, first), spread(0.0))
        numeric, nominal = len(record.numbers), len(record.categories)
        for feature in range(numeric + nominal):
            chance = fraction(scramble(np.uint64(seed + feature)))
            is_picked = chance * (numeric + nominal - feature) < features
            features -= is_picked
            if feature < numeric:
                self.weight[profile, feature] = 0.0 if is_picked else _LEFT_OUT
            else:
                self.nominal_weight[profile, feature - numeric] = 0.0 if is_picked else _LEFT_OUT
        return profile

    def learn(self, profile: int, record: Record, weight: float, class_weight: float) -> float:
        """Returns the log of the class's weight times the Gaussians' peaks."""
        log_peaks = spread(0.0)
        for first in range(0, len(record.padded_numbers), WIDTH):
            at, number = (profile, first), load(record.padded_numbers, first)
            before, mean = load(self.weight, at), load(self.mean, at)
            present = (number == number) & (before >= 0.0)
            total = before + where(present, weight, 0.0)
            distance = where(present, number - mean, 0.0)
            shift = distance * (weight / greater(total, weight))
            scatter = load(self.scatter, at) + weight * distance * (distance - shift)
            varies = (scatter > _LEAST_SCATTER) & (total > 1.0)
            precision = where(varies, (total - 1.0) / scatter, _CONSTANT)
            store(self.weight, at, total)
            store(self.mean, at, mean + shift)
            store(self.scatter, at, scatter)
            store(self.precision, at, precision)
            number = where(present, number, math.nan)
            store(self.low, at, lesser(number, load(self.low, at)))
            store(self.high, at, greater(number, load(self.high, at)))
            log_peaks += _log_peak(precision)
        if len(record.categories) > 0:
            self.count_categories(profile, record, weight)
        return float(summed(log_peaks + log(spread(class_weight)) * (1 / WIDTH)))

    def count_categories(self, profile: int, record: Record, weight: float) -> None:
        product = 1.0
        for feature in range(len(record.categories)):
            category, total = record.categories[feature], self.nominal_weight[profile, feature]
            if category != NONE:
                self.category_weight[profile, np.uint64(category)] += weight * (total >= 0)
                total = self.nominal_weight[profile, feature] = total + weight
            product *= max(total, 0.0) + record.category_count[feature]
        divisor = self.divisors[profile]
        divisor.log = summed(log(spread(product))) * (1 / WIDTH)
        divisor.categories = record.seen.categories if 0 < product < 1e300 else NONE

    def log_fall(self, profile: int, record: Record) -> float:
        """The log of the record's likelihood, less that of the peaks. Gaps are left out."""
        fall = spread(0.0)
        for first in range(0, len(record.padded_numbers), WIDTH):
            at, number = (profile, first), load(record.padded_numbers, first)
            distance = number - load(self.mean, at)
            square = lesser(FARTHEST, distance * distance * load(self.precision, at))
            fall += greater(square, 0.0)  # which also drops a gap's NaN
            if record.in_hand.gaps > 0:
                fall += where(number == number, 0.0, 2.0 * _log_peak(load(self.precision, at)))
        if len(record.categories) == 0:
            return float(-0.5 * summed(fall))
        divisor = self.divisors[profile]
        if divisor.categories != record.seen.categories or record.in_hand.lacks_a_category:
            return float(self.log_chance_of_categories(profile, record) - 0.5 * summed(fall))
        product = 1.0
        for feature in range(len(record.categories)):
            product *= self.category_weight[profile, np.uint64(record.categories[feature])] + 1
        return float(summed(log(spread(product)) * (1 / WIDTH) - 0.5 * fall) - divisor.log)

    def log_chance_of_categories(self, profile: int, record: Record) -> float:
        """With Laplace smoothing over the categories seen so far."""
        score, favourable, possible = 0.0, 1.0, 1.0
        for feature in range(len(record.categories)):
            category = record.categories[feature]
            if category != NONE:
                favourable *= self.category_weight[profile, np.uint64(category)] + 1
                total = max(self.nominal_weight[profile, feature], 0.0)
                possible *= total + record.category_count[feature]
                if possible > 1e280:
                    score += math.log(favourable / possible)
                    favourable = possible = 1.0
        return score + math.log(favourable / possible) if possible > 1 else score


@inner
def _log_peak(precision: Lanes) -> Lanes:
    return where(precision == _CONSTANT, 0.0, 0.5 * log(precision * (1 / math.tau)))


def new_profiles(shape: Shape) -> Profiles:
    def table(width: int) -> Floats:
        return lane_zeros(shape.profiles, width)

    return Profiles(
        pool=new_pool(shape.profiles),
        weight=table(shape.numeric),
        mean=table(shape.numeric),
        scatter=table(shape.numeric),
        precision=table(shape.numeric),
        low=table(shape.numeric),
        high=table(shape.numeric),
        category_weight=table(shape.categories),
        nominal_weight=np.zeros((shape.profiles, shape.nominal)),
        divisors=rows(Divisor, shape.profiles),
    )
