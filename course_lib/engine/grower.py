"""The grower as the models see it: rank the rows once, then ask for any number of trees."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.random import Generator

from course_lib.engine.cold_start import COLD_START
from course_lib.engine.crowding import CROWDING
from course_lib.engine.growth.histograms import Cells, list_cells, no_cells
from course_lib.engine.growth.main_loop import NO_ROWS, OUT_OF_HISTOGRAMS, OUT_OF_SUBSETS, grow
from course_lib.engine.growth.ranks import rank_features, read_only
from course_lib.engine.growth.team import Team, break_up, make_team
from course_lib.engine.growth.workspace import (
    Workspace,
    make_workspace,
    with_more_histograms,
    with_more_subsets,
)
from course_lib.engine.jit import Array, compact, unchecked
from course_lib.engine.settings import NEWTON, Settings
from course_lib.engine.split_search.scratch import Scratch, make_scratch
from course_lib.engine.threads import Threads, blocks
from course_lib.engine.tree import Tree

# With less work, a thread costs more than it saves.
_CELLS_PER_MEMBER, _CELLS_PER_TREE = 100_000, 20_000
_SPINS_TO_WAKE = 1_500_000  # about a millisecond
_SLOW_STEPS = 300_000_000  # from here on, one tree can take long enough to delay Ctrl-C
_NO_LEAVES = np.empty(0, np.intp)


class Job(NamedTuple):
    """One tree to grow, with all its random draws made."""

    targets: Array
    weights: Array
    features: Array
    leaf_of_row: Array
    seed: np.uint64
    listed: list[Array] | None = None  # is given the rows, leaf by leaf


@dataclass
class Room:
    """What one thread grows its trees with."""

    work: Workspace
    scratch: Scratch
    kernel: Callable[..., tuple[int, int]] = field(default_factory=lambda: grow)


class Grower:
    """Grows trees on X, all with the same settings. Use it in `with`; threads may share it."""

    def __init__(
        self,
        X: Array,
        n_categories: Array,
        settings: Settings,
        max_bin: int | None = None,
        n_threads: int = 1,
    ) -> None:
        self.n_rows, self.n_features = X.shape
        # numba compiles again for every new mix of types, so each gets that of its default.
        pairs = zip(Settings(), settings, strict=True)
        self.settings = Settings._make(type(default)(given) for default, given in pairs)
        self.threads = Threads(n_threads)
        self._cells, self._team_size = no_cells(), 1
        if settings.criterion == NEWTON:  # a team's member may lack a threshold's rows
            max_bin = max_bin or self.n_rows
        try:
            self._ranked = rank_features(X, n_categories, max_bin, self.threads)
            if settings.criterion == NEWTON:
                self._cells = list_cells(self._ranked, self.threads)
                self._team_size = _team_size(self._cells, self.n_rows, n_threads)
        except BaseException:
            self.__exit__()
            raise
        self._all_features = np.arange(self.n_features, dtype=np.int64)[None]
        self._rooms: dict[int, Room] = {}  # by thread
        self._seconds_alone = np.inf
        worst_depth = min(settings.max_depth, settings.max_leaves, self.n_rows // 2)
        self._is_slow = (self.cells_per_level + self.n_rows) * worst_depth > _SLOW_STEPS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.threads.__exit__()

    def __getstate__(self) -> dict[str, Any]:
        cached = ("_alone", "_team")  # they watch this process's `stop`
        return {name: part for name, part in vars(self).items() if name not in cached} | {
            "_rooms": {}
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Arrays sent to another process may arrive read-only, which would compile anew."""
        vars(self).update(state)
        for name in ("_ranked", "_cells"):
            parts = (compact(p, p.dtype) if np.ndim(p) else p for p in state[name])
            setattr(self, name, state[name]._make(parts))
        self._ranked = self._ranked._replace(values=read_only(self._ranked.values))

    @property
    def cells_per_level(self) -> int:
        """A measure of a tree's work: how many values each of its levels looks at."""
        return self.n_rows * min(self.settings.n_features, self.n_features)

    def grow(
        self, targets: Array, weights: Array, rng: Generator, features: Array | None = None
    ) -> Tree:
        """Grow a tree on the rows whose weight is not 0.

        `targets` are numbers or class codes. Under the NEWTON criterion they are the gradients, and
        `weights` the Hessians. `features` limits the choice: one list for the whole tree, or one
        for each depth.
        """
        return self._grow(self._job(targets, weights, rng, features, False))

    def grow_and_place(
        self, targets: Array, weights: Array, rng: Generator, features: Array | None = None
    ) -> tuple[Tree, Array]:
        """Like `grow`, but also return the leaf of every row, with weight or without."""
        job = self._job(targets, weights, rng, features, True)
        return self._grow(job), job.leaf_of_row

    def grow_and_list(
        self, targets: Array, weights: Array, rng: Generator, features: Array | None = None
    ) -> tuple[Tree, Array]:
        """Like `grow`, but also return the rows with weight, leaf by leaf from left to right."""
        listed: list[Array] = []
        job = self._job(targets, weights, rng, features, False)._replace(listed=listed)
        return self._grow_alone(job), listed[0]

    def grow_round(
        self, targets: Array, weights: Array, rng: Generator, draw_features: Callable[[], Any]
    ) -> list[tuple[Tree, Array]]:
        """`grow_and_place` for each row of `targets` and `weights`. No tree waits for another."""
        if len(targets) == 1:
            return [self.grow_and_place(targets[0], weights[0], rng, draw_features())]
        pairs = zip(targets, weights, strict=True)
        jobs = [self._job(*pair, rng, draw_features(), True) for pair in pairs]

        def grow_some(some: slice) -> list:
            return [(self._grow_alone(job), job.leaf_of_row) for job in jobs[some]]

        is_small = self._cells.first_cell[-1] + 10 * self._cells.first_bin[-1] < _CELLS_PER_TREE
        size = len(jobs) if is_small else len(jobs) // (2 * self.threads.count)
        batches = self.threads.each(grow_some, blocks(len(jobs), size))
        return [grown for batch in batches for grown in batch]

    def _job(
        self, targets: Array, weights: Array, rng: Generator, features: Array | None, place: bool
    ) -> Job:
        targets, weights = compact(targets), compact(weights)
        if not targets.shape == weights.shape == (self.n_rows,):
            raise ValueError(f"Expected {self.n_rows} targets and as many weights.")
        allowed = self._all_features if features is None else np.array(features, np.int64, ndmin=2)
        leaf_of_row = np.empty(self.n_rows, np.intp) if place else _NO_LEAVES
        seed = np.uint64(rng.bit_generator.random_raw() | 1)
        return Job(targets, weights, allowed, leaf_of_row, seed)

    @cached_property
    def _alone(self) -> Team:
        return make_team(1, 0, 0, self.threads.stop)[0]

    @cached_property
    def _team(self) -> list[Team]:
        n_bins, patience = int(self._cells.first_bin[-1]), _patience(self._cells)
        return make_team(self._team_size, n_bins, patience, self.threads.stop)

    @property
    def _must_listen(self) -> bool:
        """Whether this thread should stay out of the kernel, so as to hear Ctrl-C."""
        return self._is_slow and threading.current_thread() is threading.main_thread()

    def _grow(self, job: Job) -> Tree:
        """With the team, for as long as that beats the time that a tree took alone."""
        if self._team_size == 1:
            return self._grow_alone(job)
        start = time.perf_counter()
        if self._seconds_alone < np.inf and CROWDING.allows_sharing():
            tree = self._grow_together(job) or self._grow_alone(job)
            CROWDING.book(self._seconds_alone, time.perf_counter() - start)
        else:
            tree = self._grow_alone(job)
            # One tree that had to wait for its core is no measure of the next.
            self._seconds_alone = min(time.perf_counter() - start, 1.05 * self._seconds_alone)
        return tree

    def _grow_alone(self, job: Job) -> Tree:
        attempt = partial(self._attempt, job, self._cells)
        while not (tree := self.threads.each(attempt, [self._alone], self._must_listen)[0]):
            if self.threads.stop[0]:
                raise InterruptedError("The fit was stopped.")
        return tree

    def _grow_together(self, job: Job) -> Tree | None:
        self._team[0].signals[:] = 0
        # No member has all of a node's rows, so even the smallest node needs its histogram.
        attempt = partial(self._attempt, job, self._cells._replace(few_rows=0))
        trees = list(self.threads.map(attempt, self._team, self._must_listen))
        return trees[0] if all(trees) else None

    def _attempt(self, job: Job, cells: Cells, team: Team) -> Tree | None:
        """None if it was stopped, or ran out of room. There is more room next time."""
        thread = threading.get_ident()
        room = self._rooms.get(thread) or self._rooms.setdefault(thread, self._make_room())
        work, kernel = room.work, room.kernel
        if kernel is grow and COLD_START.takes(self.n_rows * self.n_features):
            kernel = COLD_START.grow
        n_nodes, n_stored = kernel(
            *(self._ranked, cells, job.targets, job.weights, job.features.copy(), self.settings),
            *(work, room.scratch, team, job.leaf_of_row, job.seed),
        )
        if kernel is grow:
            room.kernel = unchecked(grow)
        if n_nodes > 0:
            if job.listed is not None:
                rows = work.rows[: int(work.nodes["n_rows"][0])]
                job.listed.append(rows.astype(np.uint16 if self.n_rows <= 2**16 else np.uint32))
            return Tree.unchecked(
                work.nodes[:n_nodes], work.values[:n_nodes], work.subsets[:n_stored]
            )
        if n_nodes == NO_ROWS:
            raise ValueError("A tree needs at least one row whose weight is not zero.")
        if n_nodes == OUT_OF_HISTOGRAMS:
            room.work = with_more_histograms(work)
        elif n_nodes == OUT_OF_SUBSETS:
            room.work = with_more_subsets(work)
        if team.size > 1:
            break_up(team)
        return None

    def _make_room(self) -> Room:
        work = make_workspace(self._ranked, int(self._cells.first_bin[-1]), self.settings)
        most_ranks = int(self._ranked.n_ranks.max())
        return Room(work, make_scratch(self.n_rows, most_ranks, self.settings.n_outputs))


def _team_size(cells: Cells, n_rows: int, n_threads: int) -> int:
    """Members share the work on rows, but each pays in full for every bin."""
    shared = cells.first_cell[-1] + 5 * n_rows - 30 * cells.first_bin[-1]
    return int(np.clip(shared // _CELLS_PER_MEMBER, 1, n_threads))


def _patience(cells: Cells) -> int:
    """How long a member may spin in one tree: for the others to wake, and for uneven shares."""
    return _SPINS_TO_WAKE + 2 * int(cells.first_cell[-1])
