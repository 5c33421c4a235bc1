"""Slow, obvious versions of the kernels. They keep every record and recompute from them."""

import math
from collections import Counter
from statistics import NormalDist

import numpy as np


def rows_of(batch):
    categories = [column.cells() for column in batch.categories]
    for row, label in enumerate(batch.labels.cells()):
        yield batch.numbers[row], [cells[row] for cells in categories], label


class Leaf:
    def __init__(self, inherited=()):
        self.weights = Counter({label: w for label, w in dict(inherited).items() if w > 1e-6})
        self.checked_at = self.weights.total()
        self.records = {}  # by class: (numbers, categories, weight)
        self.bayes_lead = 0.0
        self.majority = max(self.weights, key=self.weights.get, default=None)
        self.test = None

    def gaussian(self, label, feature):
        """The weight, mean, variance, lowest and highest of the values present."""
        pairs = [(x[feature], w) for x, _, w in self.records[label] if not math.isnan(x[feature])]
        if not pairs:
            return 0.0, 0.0, 0.0, math.inf, -math.inf
        values, weights = np.array(pairs).T
        total, mean = weights.sum(), np.average(values, weights=weights)
        varies = values.min() < values.max() and total > 1
        variance = weights @ (values - mean) ** 2 / (total - 1) if varies else 0.0
        return total, mean if varies else values[0], variance, values.min(), values.max()

    def counted(self, label, feature, category):
        present = [(c[feature], w) for _, c, w in self.records[label] if c[feature] is not None]
        return sum(w for c, w in present if c == category), sum(w for _, w in present)

    def bayes(self, numbers, categories, known):
        scores = {}
        for label in self.records:
            score = math.log(self.weights[label])
            for feature, number in enumerate(numbers):
                _, mean, variance, _, _ = self.gaussian(label, feature)
                if math.isnan(number):
                    continue
                if variance:
                    score -= min((number - mean) ** 2 / variance, 1400) / 2
                    score -= math.log(math.tau * variance) / 2
                elif number != mean:
                    score -= 700
            for feature, category in enumerate(categories):
                if category in known[feature]:
                    count, total = self.counted(label, feature, category)
                    score += math.log((count + 1) / (total + len(known[feature])))
            scores[label] = score
        odds = {label: math.exp(score - max(scores.values())) for label, score in scores.items()}
        return {label: each / sum(odds.values()) for label, each in odds.items()}

    def candidates(self, numeric, known):
        """Each test with, by class, the weight that it sends left and the weight that it sees."""
        for feature in range(numeric):
            fits = {label: self.gaussian(label, feature) for label in self.records}
            low, high = min(f[3] for f in fits.values()), max(f[4] for f in fits.values())
            for value in np.linspace(low, high, 12)[1:-1] if low < high else []:
                parts = {label: (_below(value, *fit), fit[0]) for label, fit in fits.items()}
                yield ("number", feature, value), parts
        for feature, categories in enumerate(known):
            for category in categories:
                parts = {label: self.counted(label, feature, category) for label in self.records}
                yield ("category", feature, {category}), parts
            if len(categories) >= 4:
                yield self.group(feature, categories)

    def group(self, feature, categories):
        """The categories in which the heaviest class is over its share."""
        table = np.array(
            [[self.counted(y, feature, c)[0] for c in categories] for y in self.records]
        )
        usual = table[np.argmax([self.weights[label] for label in self.records])]
        chosen = usual * table.sum() > usual.sum() * table.sum(axis=0)
        parts = zip(table[:, chosen].sum(axis=1), table.sum(axis=1), strict=True)
        test = "category", feature, set(np.array(categories)[chosen])
        return test, dict(zip(self.records, parts, strict=True))


def _below(value, weight, mean, variance, low, high):
    if value < low or value >= high:
        return weight * (value >= high)
    return weight * NormalDist(mean, math.sqrt(variance)).cdf(value)


def _bits(weights):
    return -sum(w * math.log2(w / sum(weights)) for w in weights if w > 0)


class Tree:
    def __init__(self, nominal, leaves="adaptive", grace_period=200, tie_threshold=0.05):
        self.root, self.known = Leaf(), [[] for _ in range(nominal)]
        self.leaves, self.grace_period, self.tie_threshold = leaves, grace_period, tie_threshold
        self.splits = 0

    def leaf_for(self, numbers, categories):
        node = self.root
        while node.test:
            kind, feature, value = node.test
            if kind == "category":
                left = categories[feature] in value
            else:
                left = (
                    node.missing_left if math.isnan(numbers[feature]) else numbers[feature] <= value
                )
            node = node.children[not left]
        return node

    def supports(self, numbers, categories):
        leaf = self.leaf_for(numbers, categories)
        if self.leaves != "majority" and leaf.records and leaf.bayes_lead >= 0:
            return leaf.bayes(numbers, categories, self.known)
        return {label: weight / leaf.weights.total() for label, weight in leaf.weights.items()}

    def learn(self, numbers, categories, label, weight=1.0):
        leaf = self.leaf_for(numbers, categories)
        if self.leaves == "adaptive":
            bayes = leaf.bayes(numbers, categories, self.known)
            choice = max(
                bayes, key=bayes.get, default=leaf.majority if len(leaf.weights) < 2 else None
            )
            leaf.bayes_lead += weight * ((choice == label) - (leaf.majority == label))
        for known, category in zip(self.known, categories, strict=True):
            if category is not None and category not in known:
                known.append(category)
        leaf.records.setdefault(label, []).append((numbers, categories, weight))
        leaf.weights[label] += weight
        if leaf.weights[label] > leaf.weights[leaf.majority] or leaf.majority is None:
            leaf.majority = label
        if leaf.weights.total() - leaf.checked_at >= self.grace_period - 1e-9:
            leaf.checked_at = leaf.weights.total()
            self.try_split(leaf, len(numbers))

    def try_split(self, leaf, numeric):
        best_of, most = {}, 0
        for test, parts in leaf.candidates(numeric, self.known):
            left, seen = np.array(list(parts.values())).T
            most = max(most, seen.sum())
            even = min(left.sum(), (seen - left).sum()) > 0.01 * seen.sum()
            gain = (_bits(seen) - _bits(left) - _bits(seen - left)) * even
            if gain > best_of.get(test[:2], (0,))[0] + 1e-9:
                best_of[test[:2]] = gain, test, parts
        ranked = [*sorted(best_of.values(), key=lambda each: -each[0]), (0,), (0,)]
        bound = math.sqrt(math.log(1e7) / (2 * leaf.weights.total()))
        if best_of and ((ranked[0][0] - ranked[1][0]) / most > bound or bound < self.tie_threshold):
            _, leaf.test, parts = ranked[0]
            leaf.children = (
                Leaf({label: left for label, (left, _) in parts.items()}),
                Leaf({label: seen - left for label, (left, seen) in parts.items()}),
            )
            leaf.missing_left = leaf.children[0].weights.total() >= leaf.children[1].weights.total()
            self.splits += 1


class Adwin:
    """Buckets are lists of the values themselves, merged after every insertion."""

    def __init__(self, delta=0.002):
        self.buckets, self.delta, self.count = [], delta, 0

    def values(self):
        return [value for bucket in self.buckets for value in bucket]

    def rises(self, value):
        self.buckets.append([value])
        size = 1
        while len(same := [i for i, b in enumerate(self.buckets) if len(b) == size]) > 5:
            self.buckets[same[0]] += self.buckets.pop(same[1])
            size *= 2
        self.count += 1
        if self.count % 32:
            return False
        before = np.mean(self.values())
        while self.has_cut():
            self.buckets.pop(0)
        return np.mean(self.values()) > before

    def has_cut(self):
        values = np.array(self.values())
        doubt = math.log(2 * math.log(len(values)) / self.delta)
        for cut in np.cumsum([len(bucket) for bucket in self.buckets[:-1]]):
            old, new = values[:cut], values[cut:]
            if min(len(old), len(new)) >= 5:
                inverse = 1 / len(old) + 1 / len(new)
                bound = math.sqrt(2 * inverse * values.var() * doubt) + 2 / 3 * inverse * doubt
                if abs(old.mean() - new.mean()) > bound:
                    return True
        return False


def ddm_alarm(errors, warning):
    """The first row at which DDM alarms, or None."""
    counts = np.arange(1, len(errors) + 1)
    rates = np.cumsum(errors) / counts
    deviations = np.sqrt(rates * (1 - rates) / counts)
    for row in range(29, len(errors)):
        best = 29 + np.argmin((rates + deviations)[29 : row + 1])
        if rates[row] + deviations[row] > rates[best] + (2 if warning else 3) * deviations[best]:
            return row
    return None


def eddm_alarm(errors, warning):
    rows = np.flatnonzero(errors)
    distances, reaches = np.diff(rows, prepend=-1), []
    for count in range(30, len(rows) + 1):
        reaches.append(distances[:count].mean() + 2 * distances[:count].std())
        if reaches[-1] / max(reaches) < (0.95 if warning else 0.9):
            return rows[count - 1]
    return None


def restarting_alarms(first_alarm, errors, warning):
    found, start = [], 0
    while (row := first_alarm(errors[start:], warning)) is not None:
        found.append(start + row)
        start += row + 1
    return found


def q_statistic(first, second):
    """From whether each of two members was right, record by record."""
    (neither, only_second), (only_first, both) = np.histogram2d(first, second, 2, [[0, 1]] * 2)[0]
    alike, unlike = both * neither, only_first * only_second
    return (alike - unlike) / (alike + unlike) if alike + unlike else 0.0


def vote(supports, weights, rule, threshold):
    """The shares of the classes, given one row of supports a member."""
    supports, weights = np.array(supports), np.array(weights, float)
    if rule == "soft":
        return weights @ supports / weights.sum()
    voting = weights * (supports.max(axis=1) >= (0 if rule == "majority" else threshold))
    voting = voting if voting.any() else weights
    return np.bincount(supports.argmax(axis=1), voting, supports.shape[1]) / voting.sum()
