"""Information gain of eight two-way splits at once, in nats times weight."""

from driftvote.learn.approximations import log
from driftvote.learn.compiling import inner
from driftvote.learn.lanes import Lanes, greater, lesser, where

SMALLEST_BRANCH = 0.01  # as a share of the weight


@inner
def branch_terms(left: Lanes, total: Lanes) -> Lanes:
    right = greater(total - left, 0.0)
    return left * log(left) + right * log(right)


@inner
def gain_of(left: Lanes, total: Lanes, class_terms: Lanes) -> Lanes:
    """`class_terms` sums each class's branch terms, less its `weight * log(weight)`."""
    gain = class_terms - branch_terms(left, total) + total * log(total)
    return where(lesser(left, total - left) > total * SMALLEST_BRANCH, gain, 0.0)
