"""Hoeffding trees (Domingos and Hulten, 2000). Naive Bayes is a leaf that never splits."""

import math
from typing import NamedTuple

import numpy as np

from driftvote.learn.compiling import compiled_methods, rarely
from driftvote.learn.lanes import lane_zeros
from driftvote.learn.members.leaves import (
    ADAPTIVE,
    MAJORITY,
    NAIVE_BAYES,
    TALLY_BYTES,
    Leaf,
    Leaves,
    Usage,
    new_leaves,
)
from driftvote.learn.members.nodes import Nodes, new_nodes
from driftvote.learn.members.splits import Choice, SplitSearch, new_split_search
from driftvote.learn.members.supports import soften
from driftvote.learn.prefetching import prefetch
from driftvote.learn.random import Random, new_random
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Ints, Rows, Scratch, Shape, rows

MOST_ALTERNATES = 8  # that one record trains in one tree; half are kept for the top levels
SPLITTING_SHARE = 0.5  # of the budget, past which a tree's structure stops growing
MOST_CACHED_NODES = 4096  # about as many as the processor keeps near, with their leaves

_NO_GAIN = 1e-7  # the error of the search's approximations
_SHED_TO = 0.9  # of the budget, so that shedding is seldom


class TreeRules(NamedTuple):
    """The defaults give naive Bayes."""

    tree_share: float = 0.0  # the chance that a new member is a tree rather than naive Bayes
    leaf_rule: int = NAIVE_BAYES
    grace_period: float = math.inf
    split_confidence: float = 1.0
    tie_threshold: float = 0.0
    split_points: int = 1
    adapts: bool = False  # grows alternate subtrees
    fewest_features: int = 2**62  # a member sees a random number of them, in this range
    most_features: int = 2**62
    features_by_leaf: bool = False  # each leaf draws its own, not each tree


class Tree:
    root: int
    planted: bool
    leaf_rule: int
    grace_period: float
    least_promise: float  # leaves with less rest, once memory has run short


class Visit:
    """Where the record in hand ended up, kept so that learning need not walk or score again."""

    node: int
    bayes_choice: int
    own_choice: int  # before an alternate had its say
    in_alternate: bool


@compiled_methods
class Trees(NamedTuple):
    """One tree a member. They share the pools, and each has its own budget of bytes."""

    rules: TreeRules
    budget: int  # bytes for each tree
    random: Random
    trees: Rows[Tree]
    nodes: Nodes
    leaves: Leaves
    search: Scratch[SplitSearch]
    visits: Scratch[Rows[Visit]]  # by tree, and one more for alternates
    alternate_supports: Scratch[Floats]
    path: Scratch[Ints]
    walking: Scratch[Ints]

    def most_taken(self, classes: int) -> tuple[int, int, int, int]:
        """The nodes, tallies, profiles and watches that one record can take at most."""
        alternates = len(self.trees) * MOST_ALTERNATES * self.rules.adapts
        leaves = len(self.trees) + alternates
        return 3 * leaves, (2 * classes + 3) * leaves, leaves, alternates

    def has_room(self, record: Record) -> bool:
        nodes, tallies, profiles, watches = self.most_taken(record.seen.classes)
        return (
            self.nodes.pool.spare() >= nodes
            and self.leaves.tally_pool.spare() >= tallies
            and self.leaves.profiles.pool.spare() >= profiles
            and self.nodes.watch_pool.spare() >= watches
        )

    def walk(self, record: Record) -> None:
        """Find each tree's leaf."""
        if len(self.trees) > 1 and self.nodes.pool.counts.touched > MOST_CACHED_NODES:
            self.walk_abreast(record)
            self.prefetch_leaves()
            return
        for tree in range(len(self.trees)):
            if self.trees[tree].planted:
                self.visits[tree].node = self.nodes.descend(self.trees[tree].root, record)

    def walk_abreast(self, record: Record) -> None:
        """A level at a time, so that the trees' waits for memory overlap."""
        nodes, count = self.nodes, 0
        for tree in range(len(self.trees)):
            self.visits[tree].node, self.walking[count] = self.trees[tree].root, tree
            count += self.trees[tree].planted
        while count > 0:
            walkers, count = count, 0
            for place in range(walkers):
                tree = self.walking[place]
                visit = self.visits[tree]
                node = nodes.tests[visit.node]
                if node.feature == NONE:
                    prefetch(nodes.leaves, visit.node)
                else:
                    visit.node, self.walking[count] = nodes.child(node, record), tree
                    prefetch(nodes.tests, visit.node)
                    count += 1

    def prefetch_leaves(self) -> None:
        """In two rounds, since the tallies say where the profiles are."""
        leaves = self.nodes.leaves
        for tree in range(len(self.trees)):
            if self.trees[tree].planted:
                prefetch(self.leaves.tallies, leaves[self.visits[tree].node].first_tally)
        for tree in range(len(self.trees)):
            if self.trees[tree].planted:
                self.leaves.prefetch_profiles(leaves[self.visits[tree].node])

    def support(self, tree: int, record: Record, supports: Floats) -> int:
        """After `walk`, write class probabilities, and return the likeliest class or NONE."""
        state = self.trees[tree]
        if not state.planted:
            return NONE
        return self.answer(state, self.visits[tree], record, supports)

    def visit(self, state: Tree, root: int, visit: Visit, record: Record, supports: Floats) -> int:
        visit.node = self.nodes.descend(root, record)
        return self.answer(state, visit, record, supports)

    def answer(self, state: Tree, visit: Visit, record: Record, supports: Floats) -> int:
        visit.bayes_choice = NONE
        leaf = self.nodes.leaves[visit.node]
        if leaf.majority_weight == leaf.weight:
            visit.bayes_choice = leaf.majority
        elif state.leaf_rule != MAJORITY:
            visit.bayes_choice = self.leaves.bayes_scores(leaf, record, supports)
            if visit.bayes_choice != NONE and leaf.bayes_lead >= 0:
                soften(supports, visit.bayes_choice, record)
                return visit.bayes_choice
        self.leaves.majority_supports(leaf, record, supports)
        return leaf.majority

    def learn(self, tree: int, visit: Visit, record: Record, weight: float) -> None:
        """Learn the record in the leaf that it last visited."""
        state, usage, label = self.trees[tree], self.nodes.usage[tree], record.seen.label
        if not state.planted:
            self.plant(tree, visit)
        leaf = self.nodes.leaves[visit.node]
        if state.leaf_rule == ADAPTIVE:
            leaf.bayes_lead += weight * ((visit.bayes_choice == label) - (leaf.majority == label))
        index = self.leaves.find(leaf, label)
        if index == NONE:
            if self.nodes.structure_bytes(tree) + TALLY_BYTES > self.budget:
                return
            index = self.leaves.add_class(leaf, label, usage)
        self.leaves.learn(leaf, self.leaves.tallies[index], record, weight, usage)
        leaf.weight_since_check += weight
        if leaf.weight_since_check >= state.grace_period:
            leaf.weight_since_check = 0.0
            if leaf.weight > leaf.majority_weight:
                self.check_leaf(tree, visit, record)

    @rarely
    def plant(self, tree: int, visit: Visit) -> None:
        state, rules = self.trees[tree], self.rules
        is_tree = self.random.uniform() < rules.tree_share
        state.leaf_rule = rules.leaf_rule if is_tree else NAIVE_BAYES
        state.grace_period = rules.grace_period if is_tree else math.inf
        state.planted, state.least_promise = True, 0.0
        state.root = visit.node = self.add_leaf(tree, NONE)
        visit.bayes_choice = NONE

    def reset(self, tree: int) -> None:
        if self.trees[tree].planted:
            self.nodes.release(self.trees[tree].root, self.leaves)
            self.trees[tree].planted = False

    def add_leaf(self, tree: int, parent: int) -> int:
        index, rules = self.nodes.take(tree), self.rules
        leaf = self.nodes.leaves[index]
        self.leaves.start(leaf)
        if parent == NONE or rules.features_by_leaf:
            choices = rules.most_features - rules.fewest_features + 1
            leaf.features = rules.fewest_features + self.random.below(choices)
            leaf.features_seed = self.random.below(2**53)
        else:
            above = self.nodes.leaves[parent]
            leaf.features, leaf.features_seed = above.features, above.features_seed
        return index

    @rarely
    def check_leaf(self, tree: int, visit: Visit, record: Record) -> None:
        """Split if the Hoeffding bound shows that the best feature is the best, or a tie."""
        leaf = self.nodes.leaves[visit.node]
        if leaf.resting:
            leaf.resting = leaf.weight - leaf.majority_weight < self.trees[tree].least_promise
        elif self.may_grow(tree, visit.in_alternate):
            # No two-way split gains more than one bit, however many classes there are.
            bound = math.sqrt(-math.log(self.rules.split_confidence) / (2 * leaf.weight))
            choice = self.search.run(self.leaves, leaf, record)
            is_tie = bound < self.rules.tie_threshold
            if choice.gain > _NO_GAIN and (choice.lead > bound or is_tie):
                self.split(tree, visit.node, choice, record)

    def may_grow(self, tree: int, in_alternate: bool) -> bool:
        """Alternates have room beyond the rest, so that a full tree can still adapt."""
        share = SPLITTING_SHARE * (1.5 if in_alternate else 1.0)
        return self.nodes.structure_bytes(tree) < share * self.budget

    def split(self, tree: int, index: int, choice: Choice, record: Record) -> None:
        nodes = self.nodes
        node, leaf, usage = nodes.tests[index], nodes.leaves[index], nodes.usage[tree]
        node.nominal, node.feature, node.value = choice.nominal, choice.feature, choice.value
        node.group = choice.group
        node.left, node.right = self.add_leaf(tree, index), self.add_leaf(tree, index)
        left, right = nodes.leaves[node.left], nodes.leaves[node.right]
        tally_index = leaf.first_tally
        while tally_index != NONE:
            tally = self.leaves.tallies[tally_index]
            if tally.profile != NONE:
                to_left, to_right = self.search.divide_class(
                    self.leaves.profiles, tally.profile, record
                )
                self.inherit(left, tally.label, to_left, usage)
                self.inherit(right, tally.label, to_right, usage)
            tally_index = tally.next
        node.missing_goes_left = left.weight >= right.weight
        nodes.branches[index].merit = choice.gain * (left.weight + right.weight)
        nodes.credit(index, nodes.branches[index].merit)
        self.leaves.release(leaf, usage)

    def inherit(self, leaf: Leaf, label: int, weight: float, usage: Usage) -> None:
        if weight > 1e-6:
            index = self.leaves.add_class(leaf, label, usage)
            self.leaves.count_class(leaf, self.leaves.tallies[index], weight)

    def bytes_used(self, tree: int, record: Record) -> int:
        profile_bytes = self.nodes.usage[tree].profiles * self.leaves.profiles.bytes_each(record)
        return self.nodes.structure_bytes(tree) + profile_bytes

    def keep_to_budget(self, tree: int, record: Record) -> None:
        if self.bytes_used(tree, record) > self.budget:
            self.shed(tree, record)

    @rarely
    def shed(self, tree: int, record: Record) -> None:
        """Rest the leaves that have least to gain from a split: those that err least."""
        state, usage = self.trees[tree], self.nodes.usage[tree]
        state.least_promise = max(state.least_promise, 1.0)
        while True:
            for index in range(self.nodes.pool.counts.touched):
                leaf = self.nodes.leaves[index]
                promise = leaf.weight - leaf.majority_weight
                if self.nodes.branches[index].tree == tree and promise < state.least_promise:
                    self.leaves.drop_profiles(leaf, usage)
                    leaf.resting = True
            if usage.profiles == 0 or self.bytes_used(tree, record) <= _SHED_TO * self.budget:
                return
            state.least_promise *= 1.25


def new_trees(count: int, rules: TreeRules, seed: int, shape: Shape) -> Trees:
    visits = rows(Visit, count + 1)
    visits[count].in_alternate = True
    return Trees(
        rules=rules,
        budget=shape.budget // max(count, 1),
        random=new_random(seed, "trees"),
        trees=rows(Tree, count),
        nodes=new_nodes(count, shape),
        leaves=new_leaves(shape),
        search=new_split_search(shape, rules.split_points),
        visits=visits,
        alternate_supports=lane_zeros(shape.classes),
        walking=np.zeros(count + 1, np.int64),
        path=np.zeros(shape.nodes, np.int64),
    )
