"""Sort each column once."""

import numpy as np
from numpy import int64, uint64

from workings import threads
from workings.arrays import Bools, Ints
from workings.encoding import Training
from workings.errors import DataError
from workings.jit import lean_kernel
from workings.tree.greedy.state import Lists, Packing, row_of
from workings.tree.routing import flatten

_CELLS_PER_TASK = 1 << 17
_TILE = 128  # rows that are transposed together
_LAST = 2**63 - 1
_GAP = -_LAST
_INFINITY = 0x7FF << 52


def presort(data: Training) -> tuple[Lists, Ints]:
    """The lists of a table, and the length of each.

    This stands for an argsort of each column. NumPy sorts plain integers several times faster, so
    the leading bits of each value go where its rank belongs, and the entries themselves are
    sorted. The few values that those bits cannot tell apart are put right afterwards.
    """
    n, width = data.table.shape
    class_bits, row_bits = (len(data.classes) - 1).bit_length(), n.bit_length()
    if class_bits + 2 * row_bits > 62:
        raise DataError(
            f"With {len(data.classes):,} classes a tree takes fewer than "
            f"{2 ** ((62 - class_bits) // 2):,} rows, but the table has {n:,}. Fit on a sample."
        )
    packing = Packing(class_bits, class_bits + row_bits)
    entries, lengths = np.empty((width + 1, n), np.int64), np.full(width + 1, n)
    entries[-1] = np.arange(0, n << class_bits, 1 << class_bits)
    entries[-1] |= data.labels
    lists = Lists(entries, packing, np.zeros(width, np.int64), *flatten(data.table.values))
    bits, categorical = lists.cells.view(np.int64), data.table.schema.categorical
    rows_per_task = max(_TILE, _CELLS_PER_TASK // width)
    threads.run(lambda span: _write_keys(lists, bits, span), threads.spans(n, rows_per_task))

    def sort(span: tuple[int, int]) -> None:
        block, sizes = entries[slice(*span)], lengths[slice(*span)]
        keys = block.copy()
        _pack(lists, categorical, span[0], keys, sizes)
        block[:, : sizes.max()].sort()
        while (j := _settle(block, sizes, keys, packing)) < len(block):
            listed = block[j, : sizes[j]]
            listed[:] = listed[keys[j, (listed >> class_bits) & (2**row_bits - 1)].argsort()]
            block, sizes, keys = block[j:], sizes[j:], keys[j:]

    threads.run(sort, threads.spans(width, max(1, _CELLS_PER_TASK // n)))
    return lists, lengths


@lean_kernel
def _write_keys(lists: Lists, bits: Ints, span: tuple[int, int]) -> None:
    """Transpose some rows into the lists, as *keys*: integers that sort like -x, gaps first."""
    for start in range(span[0], span[1], _TILE):
        stop = start + _TILE if start + _TILE < span[1] else span[1]
        for j in range(len(lists.lowest_row)):
            for row in range(start, stop):
                cell = bits[uint64(row * lists.steps[0] + j * lists.steps[1])]
                size = cell & _LAST
                key = _GAP if size > _INFINITY else size if cell < 0 else -size
                lists.entries[j, uint64(row)] = key


@lean_kernel
def _pack(lists: Lists, categorical: Bools, first: int, keys: Ints, lengths: Ints) -> None:
    """Fill the lists from column `first` on with entries, unsorted, and pad them."""
    width, n = keys.shape
    rank_shift = lists.packing.rank_shift
    for j in range(width):
        least, most = _LAST, _GAP
        for row in range(n):
            key = keys[j, row]
            least = key if (key < least) & (key != _GAP) else least
            most = key if key > most else most
        drop = uint64(0)
        while uint64(most - least) >> drop >= uint64(_LAST >> rank_shift):
            drop += uint64(1)
        left_out = _LAST if categorical[first + j] or most == _GAP else most
        length = lowest = 0
        for row in range(n):
            key = keys[j, row]
            rank = 0 if key == _GAP else int64(uint64(key - least) >> drop) + 1
            lists.entries[first + j, uint64(length)] = rank << rank_shift | lists.entries[-1, row]
            length += key != left_out
            lowest = row if key == most else lowest
        for i in range(length, n):
            lists.entries[first + j, uint64(i)] = _LAST
        lengths[j], lists.lowest_row[first + j] = length, lowest


@lean_kernel
def _settle(block: Ints, lengths: Ints, keys: Ints, packing: Packing) -> int:
    """Finish each list by insertion sort, and rank it anew if different values shared a rank.

    It gives up at a list that would take too long, and returns the number finished.
    """
    shift = packing.rank_shift
    for j in range(len(block)):
        listed, key = block[j], keys[j]
        budget, confused = 8 * lengths[j], False
        for i in range(1, lengths[j]):
            entry, before = listed[uint64(i)], listed[uint64(i - 1)]
            if (entry ^ before) >> shift:
                continue
            own = key[row_of(entry, packing)]
            if own != key[row_of(before, packing)]:
                confused, place = True, i
                while place and key[row_of(listed[place - 1], packing)] > own:
                    listed[place] = listed[place - 1]
                    place -= 1
                listed[place] = entry
                budget -= i - place
                if budget < 0:
                    return j
        if confused:
            rank = before = 0
            for i in range(lengths[j]):
                entry = listed[i]
                rank += (entry ^ before) >> shift != 0 or (
                    i > 0 and key[row_of(entry, packing)] != key[row_of(before, packing)]
                )
                listed[i], before = rank << shift | entry & ((1 << shift) - 1), entry
    return len(block)
