"""Declines to answer where the error of the answers would pass a target.

The cut-off is the lowest confidence above which recent predictions, answered or not, met the aim.
The aim moves with the debt: how many more errors the answers so far have had than the target
allows. With too much debt, answering stops until the latest predictions would pay it back.
"""

import math
from typing import NamedTuple

import numpy as np

from driftvote.learn.compiling import compiled_methods, inner
from driftvote.learn.period import Period, new_period
from driftvote.learn.state import Floats, row

_BINS = 464
_HORIZON, _SHORT_HORIZON = 40_000, 100
_TOLERANCE = 0.003  # of debt for each answer


class Account:
    cutoff: int  # a bin
    is_open: bool
    answers: float
    debt: float
    latest_error: float  # of the predictions above the cut-off, faded


@compiled_methods
class Gate(NamedTuple):
    target: float  # 0 if it always answers
    account: Account
    period: Period
    counts: Floats  # by bin of confidence, faded
    errors: Floats

    def declines(self, confidence: float) -> bool:
        account = self.account
        return self.target > 0 and not (account.is_open and _bin(confidence) >= account.cutoff)

    def learn(self, confidence: float, was_declined: bool, error: float) -> None:
        if self.target == 0:
            return
        account, index = self.account, _bin(confidence)
        self.counts[index] += 1
        self.errors[index] += error
        if not was_declined:
            account.answers += 1
            account.debt += error - self.target
        if index >= account.cutoff:
            account.latest_error += (error - account.latest_error) / _SHORT_HORIZON
        allowance = 2 + _TOLERANCE * account.answers
        if self.period.ends():
            self.move_cutoff(self.target * min(max(1 - account.debt / (2 * allowance), 0.8), 1.3))
        is_solvent = account.debt <= allowance or account.latest_error < self.target
        account.is_open = is_solvent

    def move_cutoff(self, aim: float) -> None:
        count = errors = 0.0
        self.account.cutoff = _BINS
        for index in range(_BINS - 1, -1, -1):
            self.counts[index] *= 1 - self.period.length / _HORIZON
            self.errors[index] *= 1 - self.period.length / _HORIZON
            count, errors = count + self.counts[index], errors + self.errors[index]
            if errors + 0.5 <= aim * count:
                self.account.cutoff = index


@inner
def _bin(confidence: float) -> int:
    """Fine near 1, where naive Bayes puts most of its answers."""
    doubt = min(max(1 - confidence, 1e-16), 1.0) if confidence >= 0 else 1.0
    return min(int(128 * math.log(1 - math.log(doubt))), _BINS - 1)


def new_gate(target: float | None) -> Gate:
    bins, account = _BINS if target else 0, row(Account)
    account.cutoff = _BINS
    return Gate(target or 0.0, account, new_period(16), np.zeros(bins), np.zeros(bins))
