"""Feature noise as in Krawczyk and Cano (2018), for rows from any source."""

from collections.abc import Sequence

import numpy as np

from driftgen.concepts import Floats

PERIOD = 1000


class FeatureNoise:
    """In a share of the rows, replaces that share of the features (at least one).

    The new values are uniform over the range seen so far, and whole numbers in nominal features.
    The features are drawn again every 1,000 rows. The result does not depend on the batch size.
    """

    def __init__(self, level: float, nominal: Sequence[bool], seed: int) -> None:
        self.level, self.seed = level, seed
        self.nominal = np.array(nominal)
        self.low = self.high = np.full(len(nominal), np.nan)
        self.rows = 0

    def apply(self, features: Floats) -> Floats:
        """A noisy copy of the next rows. NaN is a missing value."""
        noisy = features.copy()
        done = 0
        while done < len(noisy):
            period, start = divmod(self.rows, PERIOD)
            part = noisy[done : done + PERIOD - start]
            self._corrupt(part, period, start)
            done += len(part)
            self.rows += len(part)
        return noisy

    def _corrupt(self, part: Floats, period: int, start: int) -> None:
        random = np.random.default_rng([self.seed, PERIOD, period])
        count = max(1, round(self.level * len(self.nominal)))
        chosen = random.permutation(len(self.nominal))[:count]
        draws = random.random((start + len(part), 1 + count))[start:]

        finite = np.where(np.isfinite(part), part, np.nan)
        low = np.fmin(np.fmin.accumulate(finite[:, chosen]), self.low[chosen])
        high = np.fmax(np.fmax.accumulate(finite[:, chosen]), self.high[chosen])
        self.low = np.fmin(self.low, np.fmin.reduce(finite))
        self.high = np.fmax(self.high, np.fmax.reduce(finite))

        hit = np.flatnonzero(draws[:, 0] < self.level)
        nominal, share = self.nominal[chosen], draws[hit, 1:]
        values = low[hit] * (1 - share) + (high[hit] + nominal) * share
        whole = np.clip(np.floor(values), low[hit], high[hit])
        part[np.ix_(hit, chosen)] = np.where(nominal, whole, values)
