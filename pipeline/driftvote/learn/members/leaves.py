"""What a leaf knows, and how it answers: by majority class, by naive Bayes, or by the better."""

import math
from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods, rarely
from driftvote.learn.members.profiles import Profiles, new_profiles
from driftvote.learn.members.supports import fill
from driftvote.learn.pool import Pool, new_pool
from driftvote.learn.prefetching import prefetch
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Rows, Shape, layout, rows

MAJORITY, NAIVE_BAYES, ADAPTIVE = range(3)
LEAF_RULES = {"majority": MAJORITY, "naive-bayes": NAIVE_BAYES, "adaptive": ADAPTIVE}


class Leaf:
    first_tally: int
    weight: float  # with what it inherited from its parent
    weight_since_check: float
    bayes_lead: float  # weight that naive Bayes got right, less that which the majority did
    majority: int
    majority_weight: float
    features: int  # how many it learns from
    features_seed: int  # and which
    resting: bool  # keeps no profiles, to save memory


class Tally:
    """One class in one leaf. A leaf lists only the classes that it has met."""

    label: int
    weight: float
    log_peak: float  # the log of the weight times the highest density of the numbers
    profile: int  # NONE until the leaf itself learns a record of the class
    next: int


class Usage:
    """The slots that one member holds."""

    nodes: int
    tallies: int
    profiles: int
    watches: int


TALLY_BYTES = layout(Tally).itemsize + 8


@compiled_methods
class Leaves(NamedTuple):
    tally_pool: Pool
    tallies: Rows[Tally]
    profiles: Profiles

    def start(self, leaf: Leaf) -> None:
        leaf.first_tally = leaf.majority = NONE
        leaf.weight = leaf.weight_since_check = leaf.bayes_lead = leaf.majority_weight = 0.0
        leaf.resting = False

    def find(self, leaf: Leaf, label: int) -> int:
        index = leaf.first_tally
        while index != NONE and self.tallies[index].label != label:
            index = self.tallies[index].next
        return index

    def add_class(self, leaf: Leaf, label: int, usage: Usage) -> int:
        index = self.tally_pool.take()
        tally = self.tallies[index]
        tally.label, tally.weight, tally.profile, tally.next = label, 0.0, NONE, leaf.first_tally
        leaf.first_tally = index
        usage.tallies += 1
        return index

    def count_class(self, leaf: Leaf, tally: Tally, weight: float) -> None:
        tally.weight += weight
        leaf.weight += weight
        if tally.weight > leaf.majority_weight:
            leaf.majority, leaf.majority_weight = tally.label, tally.weight

    def learn(self, leaf: Leaf, tally: Tally, record: Record, weight: float, usage: Usage) -> None:
        self.count_class(leaf, tally, weight)
        if not leaf.resting:
            if tally.profile == NONE:
                tally.profile = self.profiles.start(leaf.features, leaf.features_seed, record)
                usage.profiles += 1
            tally.log_peak = self.profiles.learn(tally.profile, record, weight, tally.weight)

    def prefetch_profiles(self, leaf: Leaf) -> None:
        """Of two classes. With more, scoring is slow enough to hide the waits."""
        index = leaf.first_tally
        for _ in range(2):
            if index != NONE:
                tally = self.tallies[index]
                prefetch(self.profiles.mean, tally.profile)
                prefetch(self.profiles.precision, tally.profile)
                index = tally.next

    def majority_supports(self, leaf: Leaf, record: Record, supports: Floats) -> None:
        fill(supports, record, 0.0)
        index = leaf.first_tally
        while index != NONE:
            tally = self.tallies[index]
            supports[tally.label] = tally.weight / leaf.weight
            index = tally.next

    def bayes_scores(self, leaf: Leaf, record: Record, scores: Floats) -> int:
        """Write the log posterior of each profiled class, and return the best class or NONE."""
        fill(scores, record, -math.inf)
        best, best_score = NONE, -math.inf
        index = leaf.first_tally
        while index != NONE:
            tally = self.tallies[index]
            if tally.profile != NONE:
                score = tally.log_peak + self.profiles.log_fall(tally.profile, record)
                scores[tally.label] = score
                best = tally.label if score > best_score else best
                best_score = max(best_score, score)
            index = tally.next
        return best

    @rarely
    def drop_profiles(self, leaf: Leaf, usage: Usage) -> None:
        index = leaf.first_tally
        while index != NONE:
            tally = self.tallies[index]
            if tally.profile != NONE:
                self.profiles.pool.give_back(tally.profile)
                tally.profile = NONE
                usage.profiles -= 1
            index = tally.next

    @rarely
    def release(self, leaf: Leaf, usage: Usage) -> None:
        self.drop_profiles(leaf, usage)
        while leaf.first_tally != NONE:
            self.tally_pool.give_back(leaf.first_tally)
            leaf.first_tally = self.tallies[leaf.first_tally].next
            usage.tallies -= 1


def new_leaves(shape: Shape) -> Leaves:
    return Leaves(
        new_pool(shape.tallies),
        rows(Tally, shape.tallies),
        new_profiles(shape),
    )
