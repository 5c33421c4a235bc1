"""Yule's Q statistic between members (Kuncheva and Whitaker, 2003), over a period."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from driftvote.learn.compiling import compiled_methods, inner


@compiled_methods
class Hits(NamedTuple):
    """One bit for each member and record, so that a pair is compared 64 records at a time."""

    words: NDArray[np.uint64]
    records: int

    def note(self, member: int, record: int, is_right: bool) -> None:
        self.words[member, record >> 6] |= np.uint64(is_right) << np.uint64(record & 63)

    def clear(self, member: int) -> None:
        for word in range(self.words.shape[1]):
            self.words[member, word] = 0

    def q(self, first: int, second: int) -> float:
        """From -1, for members that err on different records, to 1. It is 0 where undefined."""
        both = only_first = only_second = 0
        for word in range(self.words.shape[1]):
            one, other = self.words[first, word], self.words[second, word]
            both += _ones(one & other)
            only_first += _ones(one & ~other)
            only_second += _ones(other & ~one)
        alike = both * (self.records - both - only_first - only_second)
        unlike = only_first * only_second
        return (alike - unlike) / max(alike + unlike, 1)


@inner
def _ones(bits: np.uint64) -> int:
    count = 0
    while bits:  # LLVM knows this loop as its population-count instruction
        bits &= bits - np.uint64(1)
        count += 1
    return count


def new_hits(members: int, records: int) -> Hits:
    return Hits(np.zeros((members, records // 64 + 1), np.uint64), records)
