"""Hands out the slots of arrays, so that kernels never allocate."""

from typing import NamedTuple

import numpy as np

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.state import Ints, row


class PoolCounts:
    touched: int  # slots that were ever taken; all later ones are still zero
    returned: int


@compiled_methods
class Pool(NamedTuple):
    counts: PoolCounts
    free: Ints  # a stack of the returned slots

    def spare(self) -> int:
        return len(self.free) - self.counts.touched + self.counts.returned

    def take(self) -> int:
        counts = self.counts
        if counts.returned > 0:
            counts.returned -= 1
            return int(self.free[counts.returned])
        counts.touched += 1
        return counts.touched - 1

    def give_back(self, slot: int) -> None:
        self.free[self.counts.returned] = slot
        self.counts.returned += 1


def new_pool(capacity: int) -> Pool:
    return Pool(row(PoolCounts), np.zeros(capacity, np.int64))
