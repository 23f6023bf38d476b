import numpy as np

from workings.tree.ranks import GAP, column_ranks, sorted_entries

NAN = np.nan


def test_ranks_are_dense_and_gaps_come_last():
    values = np.array([[3.5, NAN], [-0.0, NAN], [NAN, NAN], [0.0, NAN], [-9, NAN]])
    assert column_ranks(values).tolist() == [[2, 1, GAP, 1, 0], [GAP] * 5]


def test_entries_are_sorted_by_rank_and_then_by_row():
    entries = sorted_entries(np.array([[1, GAP, -1, 1]], np.int32))[0]
    assert [divmod(entry, 2**32) for entry in entries] == [(-1, 2), (1, 0), (1, 3), (GAP, 1)]
