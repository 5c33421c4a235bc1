"""Hoeffding trees (Domingos and Hulten, 2000). Naive Bayes is a leaf that never splits."""

import math
from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods, rarely
from driftvote.learn.members.leaves import (
    ADAPTIVE,
    MAJORITY,
    TALLY_BYTES,
    Leaf,
    Leaves,
    Usage,
    new_leaves,
)
from driftvote.learn.members.splits import Choice, SplitSearch, new_split_search
from driftvote.learn.pool import Pool, new_pool
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Rows, Scratch, Shape, layout, rows

_NO_GAIN = 1e-7  # the error of the search's approximations
_SHED_TO = 0.9  # of the budget, so that shedding is seldom


class TreeRules(NamedTuple):
    leaf_rule: int
    grace_period: float  # infinite for naive Bayes
    split_confidence: float
    tie_threshold: float
    split_points: int


class Node:
    feature: int  # NONE in a leaf
    value: float  # a threshold, or a category
    left: int
    right: int
    tree: int  # NONE once released
    nominal: bool
    missing_goes_left: bool


class Tree:
    root: int
    planted: bool
    least_promise: float  # leaves with less rest, once memory has run short


class Visit:
    """Where the record in hand ended up, kept so that learning need not walk or score again."""

    node: int
    bayes_choice: int


NODE_BYTES = layout(Node).itemsize + layout(Leaf).itemsize + 8


@compiled_methods
class Trees(NamedTuple):
    """One tree a member. They share the pools, and each has its own budget of bytes."""

    rules: TreeRules
    budget: int  # bytes for each tree
    trees: Rows[Tree]
    usage: Rows[Usage]
    node_pool: Pool
    nodes: Rows[Node]
    leaf_of: Rows[Leaf]  # by node
    leaves: Leaves
    search: Scratch[SplitSearch]
    visits: Scratch[Rows[Visit]]

    def most_taken(self, classes: int) -> tuple[int, int, int]:
        """The nodes, tallies and profiles that one record takes if it splits every tree."""
        trees = len(self.trees)
        return 3 * trees, (2 * classes + 3) * trees, trees

    def has_room(self, record: Record) -> bool:
        nodes, tallies, profiles = self.most_taken(record.seen.classes)
        return (
            self.node_pool.spare() >= nodes
            and self.leaves.tally_pool.spare() >= tallies
            and self.leaves.profiles.pool.spare() >= profiles
        )

    def support(self, tree: int, record: Record, supports: Floats) -> int:
        """Write class probabilities over zeros, and return the likeliest class or NONE."""
        visit = self.visits[tree]
        visit.node = visit.bayes_choice = NONE
        if not self.trees[tree].planted:
            return NONE
        visit.node = self.descend(self.trees[tree].root, record)
        leaf = self.leaf_of[visit.node]
        if leaf.majority_weight == leaf.weight:
            visit.bayes_choice = leaf.majority
        elif self.rules.leaf_rule != MAJORITY:
            visit.bayes_choice = self.leaves.bayes_scores(leaf, record, supports)
            if visit.bayes_choice != NONE and leaf.bayes_lead >= 0:
                self.leaves.bayes_supports(leaf, visit.bayes_choice, supports)
                return visit.bayes_choice
        self.leaves.majority_supports(leaf, supports)
        return leaf.majority

    def descend(self, index: int, record: Record) -> int:
        node = self.nodes[index]
        while node.feature != NONE:
            if node.nominal:
                goes_left = record.categories[node.feature] == node.value
            else:
                number = record.numbers[node.feature]
                goes_left = (number <= node.value) | (node.missing_goes_left & math.isnan(number))
            index = node.left if goes_left else node.right
            node = self.nodes[index]
        return index

    def learn(self, tree: int, record: Record, weight: float) -> None:
        """Learn the record that `support` was last given."""
        visit, usage, label = self.visits[tree], self.usage[tree], record.seen.label
        if not self.trees[tree].planted:
            visit.node = self.trees[tree].root = self.add_leaf(tree)
            self.trees[tree].planted = True
        leaf = self.leaf_of[visit.node]
        if self.rules.leaf_rule == ADAPTIVE:
            leaf.bayes_lead += weight * ((visit.bayes_choice == label) - (leaf.majority == label))
        index = self.leaves.find(leaf, label)
        if index == NONE:
            if self.structure_bytes(tree) + TALLY_BYTES > self.budget:
                return
            index = self.leaves.add_class(leaf, label, usage)
        self.leaves.learn(leaf, self.leaves.tallies[index], record, weight, usage)
        leaf.weight_since_check += weight
        if leaf.weight_since_check >= self.rules.grace_period:
            self.check_leaf(tree, visit.node, record)

    def reset(self, tree: int) -> None:
        for index in range(self.node_pool.counts.touched):
            if self.nodes[index].tree == tree:
                self.leaves.release(self.leaf_of[index], self.usage[tree])
                self.nodes[index].tree = NONE
                self.node_pool.give_back(index)
        self.usage[tree].nodes = 0
        self.trees[tree].planted = False
        self.trees[tree].least_promise = 0.0
        self.visits[tree].bayes_choice = NONE

    def add_leaf(self, tree: int) -> int:
        index = self.node_pool.take()
        self.nodes[index].feature, self.nodes[index].tree = NONE, tree
        self.leaves.start(self.leaf_of[index])
        self.usage[tree].nodes += 1
        return index

    @rarely
    def check_leaf(self, tree: int, index: int, record: Record) -> None:
        """Split if the Hoeffding bound shows that the best feature is the best, or a tie."""
        leaf = self.leaf_of[index]
        leaf.weight_since_check = 0.0
        promise = leaf.weight - leaf.majority_weight
        if leaf.resting:
            leaf.resting = promise < self.trees[tree].least_promise
        elif promise > 0 and 2 * self.structure_bytes(tree) < self.budget:
            # No two-way split gains more than one bit, however many classes there are.
            bound = math.sqrt(-math.log(self.rules.split_confidence) / (2 * leaf.weight))
            choice = self.search.run(self.leaves, leaf, record)
            is_tie = bound < self.rules.tie_threshold
            if choice.gain > _NO_GAIN and (choice.lead > bound or is_tie):
                self.split(tree, index, choice)

    def split(self, tree: int, index: int, choice: Choice) -> None:
        search, candidate, usage = self.search, choice.candidate, self.usage[tree]
        node = self.nodes[index]
        node.feature, node.value = search.feature[candidate], search.value[candidate]
        node.nominal = candidate >= choice.thresholds
        node.missing_goes_left = 2 * search.left[candidate] >= search.total[candidate]
        node.left, node.right = self.add_leaf(tree), self.add_leaf(tree)
        tally_index = self.leaf_of[index].first_tally
        while tally_index != NONE:
            tally = self.leaves.tallies[tally_index]
            if tally.profile != NONE:
                search.divide_class(self.leaves.profiles, tally.profile)
                left, total = search.class_left[candidate], search.class_total[candidate]
                self.inherit(self.leaf_of[node.left], tally.label, left, usage)
                self.inherit(self.leaf_of[node.right], tally.label, total - left, usage)
            tally_index = tally.next
        self.leaves.release(self.leaf_of[index], usage)

    def inherit(self, leaf: Leaf, label: int, weight: float, usage: Usage) -> None:
        if weight > 1e-6:
            index = self.leaves.add_class(leaf, label, usage)
            self.leaves.count_class(leaf, self.leaves.tallies[index], weight)

    def structure_bytes(self, tree: int) -> int:
        return self.usage[tree].nodes * NODE_BYTES + self.usage[tree].tallies * TALLY_BYTES

    def bytes_used(self, tree: int, record: Record) -> int:
        profile_bytes = self.usage[tree].profiles * self.leaves.profiles.bytes_each(record)
        return self.structure_bytes(tree) + profile_bytes

    def keep_to_budget(self, tree: int, record: Record) -> None:
        if self.bytes_used(tree, record) > self.budget:
            self.shed(tree, record)

    @rarely
    def shed(self, tree: int, record: Record) -> None:
        """Rest the leaves that have least to gain from a split: those that err least."""
        state, usage = self.trees[tree], self.usage[tree]
        state.least_promise = max(state.least_promise, 1.0)
        while True:
            for index in range(self.node_pool.counts.touched):
                leaf = self.leaf_of[index]
                promise = leaf.weight - leaf.majority_weight
                if self.nodes[index].tree == tree and promise < state.least_promise:
                    self.leaves.drop_profiles(leaf, usage)
                    leaf.resting = True
            if usage.profiles == 0 or self.bytes_used(tree, record) <= _SHED_TO * self.budget:
                return
            state.least_promise *= 1.25


def new_trees(count: int, rules: TreeRules, shape: Shape) -> Trees:
    return Trees(
        rules=rules,
        budget=shape.budget // count,
        trees=rows(Tree, count),
        usage=rows(Usage, count),
        node_pool=new_pool(shape.nodes),
        nodes=rows(Node, shape.nodes),
        leaf_of=rows(Leaf, shape.nodes),
        leaves=new_leaves(shape),
        search=new_split_search(shape, rules.split_points),
        visits=rows(Visit, count),
    )
