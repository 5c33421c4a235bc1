"""A profile is what one leaf knows about the features of one class."""

import math
from typing import NamedTuple

import numpy as np

from driftvote.learn.compiling import compiled_methods, inner, vectorised
from driftvote.learn.pool import Pool, new_pool
from driftvote.learn.random import fraction, scramble
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Shape

FARTHEST = 1400.0
"""Squared deviations count up to this, near where a density underflows. With the cap, a value
that is strange to every class leaves the other features to decide."""

_LEAST_SCATTER = 1e-100
_CONSTANT = 1e200  # the precision of a feature that has had one value; its density there is 1
_FACTORS_PER_LOG = 64
_LEFT_OUT = -math.inf  # the weight of a feature outside the subspace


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
    log_normaliser: Floats  # of all the Gaussians together
    category_weight: Floats
    nominal_weight: Floats  # by nominal feature

    def bytes_each(self, record: Record) -> int:
        return 8 * (6 * len(record.numbers) + len(record.categories) + record.seen.categories + 2)

    def start(self, features: int, seed: int) -> int:
        """A profile of so many features, picked by the seed. The rest score alike for any class."""
        profile = self.pool.take()
        numeric, nominal = self.mean.shape[1], self.nominal_weight.shape[1]
        for feature in range(numeric):
            self.mean[profile, feature] = self.scatter[profile, feature] = 0.0
            self.low[profile, feature] = math.inf
            self.high[profile, feature] = -math.inf
        for category in range(self.category_weight.shape[1]):
            self.category_weight[profile, category] = 0.0
        for feature in range(numeric + nominal):
            chance = fraction(scramble(np.uint64(seed + feature)))
            is_picked = chance * (numeric + nominal - feature) < features
            features -= is_picked
            if feature < numeric:
                self.weight[profile, feature] = 0.0 if is_picked else _LEFT_OUT
            else:
                self.nominal_weight[profile, feature - numeric] = 0.0 if is_picked else _LEFT_OUT
        return profile

    def learn(self, profile: int, record: Record, weight: float) -> None:
        for feature in range(len(record.numbers)):
            number, mean = record.numbers[feature], self.mean[profile, feature]
            present = (not math.isnan(number)) & (self.weight[profile, feature] >= 0)
            total = self.weight[profile, feature] + (weight if present else 0.0)
            distance = number - mean if present else 0.0
            shift = distance * (weight / max(total, weight))
            scatter = self.scatter[profile, feature] + weight * distance * (distance - shift)
            varies = (scatter > _LEAST_SCATTER) & (total > 1)
            self.weight[profile, feature] = total
            self.mean[profile, feature] = mean + shift
            self.scatter[profile, feature] = scatter
            self.precision[profile, feature] = (total - 1) / scatter if varies else _CONSTANT
        for feature in range(len(record.numbers)):
            number = record.numbers[feature]
            low, high = self.low[profile, feature], self.high[profile, feature]
            self.low[profile, feature] = number if number < low else low
            self.high[profile, feature] = number if number > high else high
        self.log_normaliser[profile] = _log_normaliser(self.precision[profile])
        for feature in range(len(record.categories)):
            category, total = record.categories[feature], self.nominal_weight[profile, feature]
            if category != NONE:
                self.category_weight[profile, np.uint64(category)] += weight * (total >= 0)
                self.nominal_weight[profile, feature] = total + weight

    def log_likelihood(self, profile: int, record: Record) -> float:
        """Missing features are left out."""
        score = self.log_normaliser[profile] - 0.5 * self.squared_deviations(profile, record)
        if record.in_hand.gaps > 0:
            for feature in range(len(record.numbers)):
                if math.isnan(record.numbers[feature]):
                    score -= 0.5 * math.log(_squared_peak(self.precision[profile, feature]))
        return float(score + self.log_chance_of_categories(profile, record))

    @vectorised
    def squared_deviations(self, profile: int, record: Record) -> float:
        total = 0.0
        for feature in range(len(record.numbers)):
            distance = record.numbers[feature] - self.mean[profile, feature]
            term = distance * distance * self.precision[profile, feature]
            total += (term if term < FARTHEST else FARTHEST) if term >= 0 else 0.0
        return total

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
def _squared_peak(precision: float) -> float:
    return 1.0 if precision == _CONSTANT else precision * (1 / math.tau)


@inner
@vectorised
def _log_normaliser(precisions: Floats) -> float:
    """The log of the product of the Gaussians' peaks, in few calls of `log`."""
    total = 0.0
    for first in range(0, len(precisions), _FACTORS_PER_LOG):
        chunk = precisions[first : first + _FACTORS_PER_LOG]
        product = 1.0
        for feature in range(len(chunk)):
            product *= _squared_peak(chunk[feature])
        if 1e-300 < product < 1e300:
            total += math.log(product)
        else:
            for feature in range(len(chunk)):
                total += math.log(_squared_peak(chunk[feature]))
    return 0.5 * total


def new_profiles(shape: Shape) -> Profiles:
    def table(width: int) -> Floats:
        return np.zeros((shape.profiles, width))

    return Profiles(
        pool=new_pool(shape.profiles),
        weight=table(shape.numeric),
        mean=table(shape.numeric),
        scatter=table(shape.numeric),
        precision=table(shape.numeric),
        low=table(shape.numeric),
        high=table(shape.numeric),
        log_normaliser=np.zeros(shape.profiles),
        category_weight=table(shape.categories),
        nominal_weight=table(shape.nominal),
    )
