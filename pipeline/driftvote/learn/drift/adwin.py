"""ADWIN (Bifet and Gavaldà, 2007): a window that drops its older part when the mean changes."""

import math
from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods, rarely
from driftvote.learn.state import Rows, grid, layout, rows

CHECK_EVERY = 32
BUCKETS_PER_SIZE = 5
SHORTEST_PART = 5
MOST_KEPT = 100  # buckets after a check, which span some 20 million values
MOST_BUCKETS = MOST_KEPT + CHECK_EVERY


class Window:
    width: float
    total: float
    buckets: int
    unchecked: int


class Bucket:
    width: float
    total: float


WINDOW_BYTES = layout(Window).itemsize + MOST_BUCKETS * layout(Bucket).itemsize


@compiled_methods
class Adwins(NamedTuple):
    """One window a member, over errors: each is 0 or 1."""

    windows: Rows[Window]
    buckets: Rows[Rows[Bucket]]  # by member, oldest first
    delta: float

    def mean(self, member: int) -> float:
        window = self.windows[member]
        return window.total / max(window.width, 1.0)

    def reset(self, member: int) -> None:
        window = self.windows[member]
        window.width = window.total = 0.0
        window.buckets = window.unchecked = 0

    def rises(self, member: int, value: float) -> bool:
        """Add a value. True if the window then finds a change to a higher mean."""
        window = self.windows[member]
        bucket = self.buckets[member][window.buckets]
        bucket.width, bucket.total = 1.0, value
        window.buckets += 1
        window.width += 1.0
        window.total += value
        window.unchecked += 1
        return window.unchecked >= CHECK_EVERY and self.check(member)

    @rarely
    def check(self, member: int) -> bool:
        self.windows[member].unchecked = 0
        self.merge(member)
        while self.windows[member].buckets > MOST_KEPT:
            self.drop_oldest(member)
        before = self.mean(member)
        while self.has_cut(member):
            self.drop_oldest(member)
        return self.mean(member) > before

    def merge(self, member: int) -> None:
        """Pair off the oldest buckets of each size until at most five of that size are left.

        Doing this once a check leaves the same buckets as doing it after every value.
        """
        buckets = self.buckets[member]
        count = end = self.windows[member].buckets
        width = 1.0
        while True:
            start = end
            while start > 0 and buckets[start - 1].width == width:
                start -= 1
            pairs = (end - start - BUCKETS_PER_SIZE + 1) // 2
            if pairs <= 0:
                break
            for pair in range(pairs):
                older, newer = buckets[start + 2 * pair], buckets[start + 2 * pair + 1]
                merged = buckets[start + pair]
                merged.total = older.total + newer.total
                merged.width = 2 * width
            end = start + pairs
            count -= pairs
            for index in range(end, count):
                buckets[index] = buckets[index + pairs]
            width *= 2
        self.windows[member].buckets = count

    def has_cut(self, member: int) -> bool:
        """Whether some older and newer parts differ by more than the paper's bound (3.1)."""
        window = self.windows[member]
        variance = self.mean(member) * (1 - self.mean(member))
        if variance <= 0:
            return False
        doubt = math.log(2 * math.log(window.width) / self.delta)
        old_width = old_total = 0.0
        for index in range(window.buckets - 1):
            old_width += self.buckets[member][index].width
            old_total += self.buckets[member][index].total
            new_width = window.width - old_width
            if min(old_width, new_width) >= SHORTEST_PART:
                gap = abs(old_total / old_width - (window.total - old_total) / new_width)
                scale = doubt * (1 / old_width + 1 / new_width)
                excess = gap - 2 / 3 * scale
                if excess * abs(excess) > 2 * variance * scale:
                    return True
        return False

    def drop_oldest(self, member: int) -> None:
        window, buckets = self.windows[member], self.buckets[member]
        window.width -= buckets[0].width
        window.total -= buckets[0].total
        window.buckets -= 1
        for index in range(window.buckets):
            buckets[index] = buckets[index + 1]


def new_adwins(members: int, delta: float) -> Adwins:
    return Adwins(rows(Window, members), grid(Bucket, members, MOST_BUCKETS), delta)
