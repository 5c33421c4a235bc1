"""The adaptive Hoeffding tree (Bifet and Gavaldà, 2009).

Each branch watches the errors of its subtree. When they rise it grows an alternate, which replaces
the subtree if it proves better. Until then it answers whenever it is ahead.
"""

import math

from driftvote.learn.compiling import inner
from driftvote.learn.drift.adwin import CHECK_EVERY
from driftvote.learn.members.nodes import Branch, Nodes
from driftvote.learn.members.trees import MOST_ALTERNATES, Trees
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats

LEAST_COMPARED = 300  # records, in both windows
_DOUBT = math.log(2 / 0.05)


@inner
def second_opinion(trees: Trees, tree: int, record: Record, choice: int, supports: Floats) -> int:
    """The highest alternate on the path that is ahead of its subtree answers in its place."""
    nodes, index = trees.nodes, trees.trees[tree].root
    trees.visits[tree].own_choice = choice
    while trees.trees[tree].planted and index != trees.visits[tree].node:
        branch = nodes.branches[index]
        if branch.alternate != NONE and _is_ahead(nodes, branch):
            visit = trees.visits[len(trees.trees)]
            return trees.visit(trees.trees[tree], branch.alternate, visit, record, supports)
        index = nodes.child(nodes.tests[index], record)
    return choice


@inner
def adapt(trees: Trees, tree: int, record: Record, weight: float) -> int:
    """Go back up the record's path, after its leaf has learned it. Returns the alarms raised.

    A subtree is judged with the help of the alternates within it, so a local repair is preferred.
    """
    nodes, path = trees.nodes, trees.path
    depth, path[0] = 0, trees.trees[tree].root
    while path[depth] != trees.visits[tree].node:
        path[depth + 1] = nodes.child(nodes.tests[path[depth]], record)
        depth += 1
    error = 0.0 if trees.visits[tree].own_choice == record.seen.label else 1.0
    alarms = taken = 0
    for level in range(depth - 1, -1, -1):
        branch = nodes.branches[path[level]]
        may_take = taken < MOST_ALTERNATES // 2 or level < MOST_ALTERNATES // 2
        if branch.watch == NONE:
            if may_take and trees.may_grow(tree, True):
                nodes.add_watch(branch)
                taken += 1
        elif nodes.watches.rises(branch.watch, error):
            alarms += 1
            _drop_alternate(trees, branch)  # it has learned a concept that is gone
            if may_take and trees.may_grow(tree, True):
                branch.alternate = trees.add_leaf(tree, path[level])
                nodes.add_watch(nodes.branches[branch.alternate])
                taken += 1
        elif branch.alternate != NONE and may_take:
            taken += 1
            was_ahead = _is_ahead(nodes, branch)
            rivals_error = _train_alternate(trees, branch, record, weight)
            error = rivals_error if was_ahead else error
            lead = _sure_lead(nodes, branch)
            if lead > 0:
                _graft(trees, path[level - 1] if level else NONE, path[level])
            elif lead < 0:
                _drop_alternate(trees, branch)
    return alarms


@inner
def _train_alternate(trees: Trees, branch: Branch, record: Record, weight: float) -> float:
    visit, state = trees.visits[len(trees.trees)], trees.trees[branch.tree]
    choice = trees.visit(state, branch.alternate, visit, record, trees.alternate_supports)
    error = 0.0 if choice == record.seen.label else 1.0
    trees.nodes.watches.rises(trees.nodes.branches[branch.alternate].watch, error)
    trees.learn(branch.tree, visit, record, weight)
    return error


@inner
def _is_ahead(nodes: Nodes, branch: Branch) -> bool:
    rival, watches = nodes.branches[branch.alternate].watch, nodes.watches
    is_tried = watches.windows[rival].width >= CHECK_EVERY
    return is_tried and watches.mean(rival) < watches.mean(branch.watch)


@inner
def _sure_lead(nodes: Nodes, branch: Branch) -> int:
    """1 if the alternate is surely better than the subtree, -1 if surely worse, and else 0."""
    rival, watches = nodes.branches[branch.alternate].watch, nodes.watches
    old_width, new_width = watches.windows[branch.watch].width, watches.windows[rival].width
    if min(old_width, new_width) <= LEAST_COMPARED:
        return 0
    old, new = watches.mean(branch.watch), watches.mean(rival)
    bound = math.sqrt(2 * old * (1 - old) * _DOUBT * (1 / old_width + 1 / new_width))
    return (old - new > bound) - (new - old > bound)


@inner
def _drop_alternate(trees: Trees, branch: Branch) -> None:
    if branch.alternate != NONE:
        trees.nodes.release(branch.alternate, trees.leaves)
        branch.alternate = NONE


@inner
def _graft(trees: Trees, parent: int, old: int) -> None:
    branch = trees.nodes.branches[old]
    new, branch.alternate = branch.alternate, NONE
    if parent == NONE:
        trees.trees[branch.tree].root = new
    elif trees.nodes.tests[parent].left == old:
        trees.nodes.tests[parent].left = new
    else:
        trees.nodes.tests[parent].right = new
    trees.nodes.release(old, trees.leaves)
