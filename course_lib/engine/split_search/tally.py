"""Stage 3: add up a node's rows by their rank in one feature. This takes the place of sorting."""

import numpy as np

from course_lib.engine.growth.ranks import Ranked
from course_lib.engine.jit import Array, at, inner
from course_lib.engine.machine.bulk import add_pairs, clear
from course_lib.engine.machine.instructions import add_pair, count_ones, keep_small, trailing_zeros
from course_lib.engine.machine.lanes import LANES, add_up, full, load_pairs, store, take, where
from course_lib.engine.records import Parent
from course_lib.engine.settings import GINI, Settings
from course_lib.engine.split_search.scratch import Scratch, Slotting

_FEW_RANKS, _FEW_SLOTS = 12, 24
_ONE = np.uint64(1)


@inner
def tally(
    rows: Array, feature: int, ranked: Ranked, parent: Parent, settings: Settings, scratch: Scratch
) -> tuple[int, bool]:
    """Fill the scratch's slots. Return their number, or 0 if the feature is constant here, and
    whether they are numbered anew, so that `scratch.tallies.ranks` tells their ranks."""
    keep_small()
    ranks, pairs, sums = ranked.ranks[feature], scratch.summary.pairs, scratch.tallies.sums
    slotting, n_slots = scratch.slotting, ranked.n_ranks[feature] + 1
    if n_slots == 3 and not parent.n_classes and settings.min_rows == 1:
        _tally_two_values(rows, ranks, pairs, parent.total, sums)
        return (0 if sums[ranks[rows[0]]].real == parent.total.real else 3), False
    passed_over = -1 if parent.n_classes else ranked.commonest[feature]
    slots = slotting.slots[: len(rows)]
    is_renumbered = passed_over >= 0 or n_slots > 3 * len(rows) + 2 * LANES
    if not is_renumbered:  # a slot for every rank
        # An addition must wait for the last one to its slot, so with few slots, use two sets.
        second = _FEW_SLOTS if n_slots <= _FEW_SLOTS < len(rows) // 4 else 0
        clear(sums[: max(n_slots, 2 * second)])
        for i in range(len(rows)):
            slots[i] = slot = ranks[rows[i]]
            add_pair(sums, slot + (i & 1) * second, pairs[i])
        add_pairs(sums, sums[second:], second, 1.0)
        if sums[slots[0]].real == parent.total.real:
            return 0, False
    elif passed_over < 0:  # a slot for every rank in this node
        held = slotting.ranks[: len(rows)]
        for i in range(len(rows)):
            held[i] = ranks[rows[i]]
    else:  # ... and the rows with the commonest rank are summed by subtraction
        n_held = 0
        for i in range(len(rows)):
            slotting.uncommon_rows[at(n_held)] = i
            n_held += ranks[rows[i]] != passed_over
        if n_held == 0:
            return 0, False
        held, pairs, rest = slotting.ranks, slotting.uncommon_pairs, parent.total
        for i in range(n_held):
            place = slotting.uncommon_rows[i]
            held[i], pairs[i] = ranks[rows[place]], scratch.summary.pairs[place]
            rest -= pairs[i]
        held[at(n_held)], pairs[at(n_held)] = passed_over, rest
        held = held[: n_held + (n_held < len(rows))]

    if is_renumbered:
        slots = slots[: len(held)]
        n_slots = _assign_slots(held, slots, slotting)
        if n_slots == 0:
            return 0, False
        clear(sums[:n_slots])
        for i in range(len(held)):
            add_pair(sums, slots[i], pairs[i])
            scratch.tallies.ranks[slots[i]] = held[i]
    if settings.min_rows > 1:
        _count(slots, scratch.tallies.counts[:n_slots])
        scratch.tallies.counts[slots[-1]] += len(rows) - len(slots)
    if parent.n_classes:
        needs_entries = settings.criterion != GINI or ranked.is_categorical[feature]
        _list_classes(slots, n_slots, parent.n_classes, needs_entries, scratch)
    return n_slots, is_renumbered


@inner
def _tally_two_values(rows: Array, ranks: Array, pairs: Array, total: complex, sums: Array) -> None:
    """Ranks 0 and 1, and 2 for missing. So few sums can stay in the processor's registers."""
    keep_small()
    W_1, S_1, W_2, S_2, n_whole = full(0), full(0), full(0), full(0), len(rows) // LANES * LANES
    for start in range(0, n_whole, LANES):
        own, (W, S) = take(ranks, rows, start), load_pairs(pairs, start)
        W_1, S_1 = W_1 + where(own == 1.0, W, 0.0), S_1 + where(own == 1.0, S, 0.0)
        W_2, S_2 = W_2 + where(own == 2.0, W, 0.0), S_2 + where(own == 2.0, S, 0.0)
    sums[1], sums[2] = complex(add_up(W_1), add_up(S_1)), complex(add_up(W_2), add_up(S_2))
    for i in range(n_whole, len(rows)):
        add_pair(sums, ranks[rows[at(i)]], pairs[at(i)])
    sums[0] = total - sums[1] - sums[2]


@inner
def _assign_slots(ranks: Array, slots: Array, slotting: Slotting) -> int:
    """Map ranks to small numbers in the same order; return how many, or 0 if all are the same."""
    lowest = highest = ranks[0]
    for i in range(len(ranks)):
        lowest, highest = min(lowest, ranks[i]), max(highest, ranks[i])
    if lowest == highest:
        return 0
    if highest - lowest < 3 * len(ranks):  # they lie close together already
        for i in range(len(ranks)):
            slots[i] = ranks[i] - lowest
        return int(highest - lowest) + 1
    if len(ranks) <= _FEW_RANKS:
        for i in range(len(ranks)):
            slot = -1
            for j in range(len(ranks)):
                slot += ranks[j] <= ranks[i]
            slots[i] = slot
        return len(ranks)
    return _count_marks(ranks, lowest >> 6, (highest >> 6) + 1, slots, slotting)


@inner
def _count_marks(ranks: Array, first: int, end: int, slots: Array, slotting: Slotting) -> int:
    """Mark the ranks in words first…end of a bitmap. A slot is the number of marks before."""
    marks, marks_before, n_slots = slotting.marks, slotting.marks_before, 0
    for rank in ranks:
        marks[at(rank >> 6)] |= _ONE << at(rank & 63)
    if end - first < 4 * len(ranks):
        for word in range(first, end):
            marks_before[at(word)] = n_slots
            n_slots += count_ones(marks[at(word)])
    else:  # most words are empty, so a second bitmap marks those that are not
        for rank in ranks:
            slotting.marked_words[at(rank >> 12)] |= _ONE << at((rank >> 6) & 63)
        for group in range(first >> 6, ((end - 1) >> 6) + 1):
            words, slotting.marked_words[at(group)] = slotting.marked_words[at(group)], 0
            while words:
                word = 64 * group + trailing_zeros(words)
                marks_before[at(word)] = n_slots
                n_slots += count_ones(marks[at(word)])
                words &= words - _ONE
    for i in range(len(ranks)):
        own_word, lower_bits = at(ranks[i] >> 6), (_ONE << at(ranks[i] & 63)) - _ONE
        slots[i] = marks_before[own_word] + count_ones(marks[own_word] & lower_bits)
    if end - first < 4 * len(ranks):
        clear(marks[first:end])
    else:
        for rank in ranks:
            marks[at(rank >> 6)] = 0
    return n_slots


@inner
def _count(slots: Array, counts: Array) -> None:
    clear(counts)
    for slot in slots:
        counts[slot] += 1


@inner
def _list_classes(
    slots: Array, n_slots: int, n_classes: int, needs_entries: bool, scratch: Scratch
) -> None:
    """List each slot's (class, weight) entries: as a table of all classes, or else row by row."""
    keep_small()
    classes, summary = scratch.classes, scratch.summary
    first, labels, weights = classes.first_entry, classes.labels, classes.weights
    width = (n_classes + LANES - 1) // LANES * LANES
    if n_slots * width <= min(len(slots) * (1 if needs_entries else 3 * LANES), len(weights)):
        classes.table_width[0] = width
        for entry in range(0, n_slots * width, LANES):
            store(weights, entry, full(0))
        for i in range(len(slots)):
            weights[at(slots[i] * width + summary.labels[i])] += summary.pairs[i].real
        for slot in range(n_slots if needs_entries else 0):
            first[slot], first[slot + 1] = slot * width, (slot + 1) * width
            for label in range(width):
                labels[at(slot * width + label)] = min(label, n_classes - 1)
        return
    classes.table_width[0] = end = 0
    _count(slots, first[: n_slots + 1])
    for slot in range(n_slots + 1):
        end += first[slot]
        first[slot] = end
    for i in range(len(slots)):
        first[slots[i]] -= 1
        entry = first[slots[i]]
        labels[entry], weights[entry] = summary.labels[i], summary.pairs[i].real
