"""The LED display (Breiman et al., 1984)."""

import numpy as np

from driftgen.concepts import Ints, Layout, Rows

_SEGMENTS = ("top", "top_left", "top_right", "middle", "bottom_left", "bottom_right", "bottom")
_DIGITS = "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011"
_LIT = np.array([[segment == "1" for segment in digit] for digit in _DIGITS.split()])


class Led:
    """A digit on seven segments that each fail by chance. The first `swapped` change places."""

    layout = Layout(_SEGMENTS, 10, dict.fromkeys(_SEGMENTS, ("off", "on")))

    def __init__(self, failure_rate: float, swapped: int = 0) -> None:
        self.failure_rate = failure_rate
        self.lit = _LIT[:, [*np.roll(range(swapped), 1), *range(swapped, 7)]]

    def draw(self, random: np.random.Generator, times: Ints) -> Rows:
        digits = random.integers(10, size=len(times))
        failed = random.random((len(times), 7)) < self.failure_rate
        return (self.lit[digits] ^ failed).astype(np.float64), digits
