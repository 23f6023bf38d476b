"""The kernel rows of one large problem, computed on demand and cached within a budget."""

import numpy as np

from workings import threads
from workings.arrays import Array, Bools, Floats, Ints
from workings.jit import reordered_kernel
from workings.svm.gram import TILE, WIDE, Gram, Side
from workings.svm.solver import in_memory
from workings.svm.solver.memory import carve

LARGEST_BLOCK = 1600  # rows; a larger matrix leaves the processor's cache, and steps slow down


class KernelRows:
    """An rbf kernel starts in float32, which is twice as fast, until `use_double` is called."""

    def __init__(self, gram: Gram, side: Side, memory: Floats) -> None:
        self.gram, self.exact, self.single = gram, side, gram.has_single
        self.wide = gram.width(side) >= WIDE or gram.stored is not None
        self.requests = np.zeros(side.count, np.int64)

        fitting = in_memory.rows_within(len(memory) // (1 if gram.is_planar else 2))
        self.largest_block = min(fitting, LARGEST_BLOCK, side.count)
        self.for_block, self.for_cache = np.split(
            memory, [in_memory.entries_for(self.largest_block)]
        )
        self.lengths = np.ones(side.count)  # √K(x, x)
        if gram.is_planar:
            self.lengths = np.sqrt(np.vecdot(side.values, side.values))
        elif gram.kernel.name != "rbf":
            parts = (side.take(slice(*span)) for span in threads.spans(side.count, 32))
            diagonal = np.concatenate([gram.block(p, p).diagonal().copy() for p in parts])
            self.lengths = np.sqrt(np.abs(diagonal))
        self._start(side.single() if self.single else side)

    def use_double(self) -> None:
        self.single = False
        self._start(self.exact)

    def _start(self, side: Side) -> None:
        self.side, memory = side, self.for_cache.view(side.offsets.dtype)
        at_hand = self.gram.is_planar or self.gram.kernel.name == "precomputed"
        slots = 0 if at_hand else min(len(memory) // side.count, side.count)
        self.cache = carve(memory, slots, side.count)[0]
        self.slot_of, self.row_in = np.full(side.count, -1), np.full(slots, -1)
        self.last_used, self.clock = np.zeros(slots, np.int64), 0

    def noise(self, beta: Floats, unsettled: Bools) -> float:
        """About how far rounding may have moved the gradients of the unsettled rows."""
        if self.single:
            return self.noise_in_single(beta)
        longest = (self.lengths * unsettled).max()
        return in_memory.EPSILON * float(np.abs(beta) @ self.lengths * longest + 1)

    def noise_in_single(self, beta: Floats) -> float:
        """Each rbf value has its own error, in proportion to the terms of its exponent."""
        errors = beta * (1 - 4 * self.gram.kernel.gamma * self.exact.offsets)
        return float(np.finfo(np.float32).eps * np.sqrt(errors @ errors))

    def space(self, rows: Ints) -> in_memory.Space:
        """Room to solve for some rows, with their kernel matrix filled in."""
        space = in_memory.Space.within(self.for_block, len(rows))
        if not (self.wide and len(self.cache)):
            self.gram.square(self.exact.take(rows), space.whole.matrix)
            return space
        slots = self.slot_of[rows]
        missing = np.flatnonzero(slots < 0)
        fresh = np.empty((len(missing), len(missing)), self.cache.dtype)
        self.gram.square(self.side.take(rows[missing]), fresh)
        _assemble(self.cache, slots, rows, missing, fresh, space.whole.matrix)
        return space

    def subtract(self, rows: Ints, times: Floats, total: Floats) -> None:
        """``total -= times @ K[rows]``."""
        if self.gram.is_planar:
            total -= self.side.values @ (times @ self.side.values[rows])
            return
        for start, stop in threads.spans(len(rows), 1024):
            self._subtract(rows[start:stop], times[start:stop], total)

    def _subtract(self, rows: Ints, times: Floats, total: Floats) -> None:
        """Threads take spans of columns, so each entry is summed in one fixed order."""
        held = self.slot_of[rows] >= 0
        old_slots, old_times = self.slot_of[rows[held]], times[held]
        # A narrow row is so cheap that it earns a place only by being asked for again and again.
        self.requests[rows] += 1
        missing = np.flatnonzero(~held)
        missing = missing[np.argsort(-self.requests[rows[missing]], kind="stable")]
        worthy = rows[missing][self.requests[rows[missing]] >= (1 if self.wide else 3)]
        new, new_times = self.side.take(rows[missing]), times[missing]
        new_slots = self._admit(worthy, old_slots)
        width, height = (512, 1024) if self.wide else (1024, TILE // 1024)
        parts = [slice(*span) for span in threads.spans(new.count, height)]
        sides, lines = [new.take(part) for part in parts], np.arange(height)

        def update(span: tuple[int, int]) -> None:
            columns = slice(*span)
            right, out = self.side.take(columns), total[columns]
            _subtract_rows(self.cache, old_slots, span[0], old_times, out)
            for part, left in zip(parts, sides, strict=True):
                block = self.gram.block(left, right)
                _subtract_rows(block, lines, 0, new_times[part], out)
                if len(slots := new_slots[part]):
                    self.cache[slots, columns] = block[: len(slots)]

        threads.run(update, threads.spans(len(total), width))

    def _admit(self, rows: Ints, in_use: Ints) -> Ints:
        """Give slots to as many of these rows as can have one, evicting the least recently used."""
        self.clock += 1
        self.last_used[in_use] = self.clock
        count = min(len(rows), len(self.cache) - len(in_use))
        slots = np.argsort(self.last_used, kind="stable")[:count]
        evicted = self.row_in[slots]
        self.slot_of[evicted[evicted >= 0]] = -1
        self.slot_of[rows[:count]], self.row_in[slots] = slots, rows[:count]
        self.last_used[slots] = self.clock
        return slots


@reordered_kernel
def _subtract_rows(matrix: Array, rows: Ints, start: int, times: Floats, total: Floats) -> None:
    """``total -= times @ matrix[rows, start:][:, :len(total)]``, always summed in float64."""
    for i in range(len(times)):
        row, factor = matrix[rows[i], start:], times[i]
        for j in range(len(total)):
            total[j] -= factor * row[j]


@reordered_kernel
def _assemble(
    cache: Array, slots: Ints, rows: Ints, missing: Ints, fresh: Array, out: Floats
) -> None:
    """Fill a symmetric block from cached rows; `fresh` holds the entries that neither side has."""
    for i in range(len(rows)):
        if slots[i] >= 0:
            row = cache[slots[i]]
            for j in range(len(rows)):
                out[i, j] = row[np.uint64(rows[j])]
    for m in range(len(missing)):
        i = missing[m]
        for j in range(len(rows)):
            out[i, j] = out[j, i]
        for n in range(len(missing)):
            out[i, missing[n]] = fresh[m, n]
