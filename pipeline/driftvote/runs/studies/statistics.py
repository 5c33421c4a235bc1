"""Friedman's test over data sets, and Shaffer's static procedure for the pairs."""

import math
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import stats

from driftvote.learn.state import Floats


class Ranking(NamedTuple):
    mean_ranks: Floats  # 1 is the best
    friedman_p: float
    pair_p: dict[tuple[int, int], float]  # adjusted


def rank(scores: Floats) -> Ranking:
    """The scores are by data set and contestant."""
    sets, count = scores.shape
    ranks = stats.rankdata(-scores, axis=1).mean(axis=0)
    statistic = 12 * sets / (count * (count + 1)) * np.sum((ranks - (count + 1) / 2) ** 2)
    error = math.sqrt(count * (count + 1) / (6 * sets))
    plain = {
        (a, b): 2 * stats.norm.sf(abs(ranks[a] - ranks[b]) / error)
        for a, b in combinations(range(count), 2)
    }
    adjusted, highest = {}, 0.0
    for rejected, pair in enumerate(sorted(plain, key=plain.__getitem__)):
        could_be_true = max(n for n in _true_counts(count) if n <= len(plain) - rejected)
        adjusted[pair] = highest = min(max(highest, could_be_true * plain[pair]), 1.0)
    return Ranking(ranks, float(stats.chi2.sf(statistic, count - 1)), adjusted)


@cache
def _true_counts(contestants: int) -> frozenset[int]:
    """How many of the pairwise equalities can hold at once."""
    if contestants < 2:
        return frozenset([0])
    return frozenset(
        math.comb(equal, 2) + rest
        for equal in range(1, contestants + 1)
        for rest in _true_counts(contestants - equal)
    )
