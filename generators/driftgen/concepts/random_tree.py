"""Rows labelled by a random decision tree (Domingos and Hulten, 2000)."""

import numpy as np

from driftgen.concepts import Ints, Layout, Rows, numbered

NUMERIC = NOMINAL = VALUES = 5
DEPTH, FIRST_LEAF_DEPTH, LEAF_CHANCE = 5, 3, 0.15


class RandomTree:
    """Five uniform numbers and five categories. A path tests each nominal feature at most once."""

    def __init__(self, random: np.random.Generator, classes: int) -> None:
        names = numbered(NUMERIC + NOMINAL)
        self.layout = Layout(names, classes, dict.fromkeys(names[NUMERIC:], tuple("abcde")))
        nodes: list[tuple[int, float, list[int], int]] = []

        def grow(depth: int, ranges: dict[int, tuple[float, float]]) -> int:
            """`ranges` holds the features that this path may still test."""
            if depth == DEPTH or (depth >= FIRST_LEAF_DEPTH and random.random() < LEAF_CHANCE):
                feature, threshold, children = 0, 0.0, [len(nodes)]  # a leaf leads to itself
            elif (feature := int(random.choice(list(ranges)))) < NUMERIC:
                low, high = ranges[feature]
                threshold = random.uniform(low, high)
                halves = (low, threshold), (threshold, high)
                children = [grow(depth + 1, ranges | {feature: half}) for half in halves]
            else:
                rest = {other: span for other, span in ranges.items() if other != feature}
                threshold, children = 0.0, [grow(depth + 1, rest) for _ in range(VALUES)]
            padded = np.resize(children, VALUES).tolist()
            nodes.append((feature, threshold, padded, int(random.integers(classes))))
            return len(nodes) - 1

        self.root = grow(0, dict.fromkeys(range(NUMERIC + NOMINAL), (0.0, 1.0)))
        self.features, self.thresholds, self.children, self.labels = map(
            np.array, zip(*nodes, strict=True)
        )

    def draw(self, random: np.random.Generator, times: Ints) -> Rows:
        features = random.random((len(times), NUMERIC + NOMINAL))
        features[:, NUMERIC:] = np.floor(VALUES * features[:, NUMERIC:])
        rows, nodes = np.arange(len(times)), np.full(len(times), self.root)
        for _ in range(DEPTH):
            tested = self.features[nodes]
            values = features[rows, tested]
            branches = np.where(tested < NUMERIC, values >= self.thresholds[nodes], values)
            nodes = self.children[nodes, branches.astype(np.int64)]
        return features, self.labels[nodes]
