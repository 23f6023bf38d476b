"""A table's labels, from a column or from a file of their own."""

import pytest

from workings import DataError
from workings.readers.dataset import read_dataset


@pytest.mark.parametrize(
    "labels", ["a\nb\nc\n", "kind\na\nb\nc\n", "a,b,c\n", "Iris a\nIris b\nIris c\n"]
)
def test_labels_in_a_text_file(write, labels):
    data = read_dataset(write("1,2\n3,4\n5,6\n"), labels=write(labels, "y.txt"))
    assert [label[-1] for label in data.y] == ["a", "b", "c"]


def test_labels_must_be_as_many_as_rows(write):
    with pytest.raises(DataError, match=r"5 labels.*2 rows"):
        read_dataset(write("1,2\n3,4\n"), labels=write("1\n2\n1\n2\n1\n", "y.txt"))


def test_rows_without_a_label_are_counted_and_left_out(write):
    data = read_dataset(write("x,y,notes\n1,NA,\n2,,\n3,None,\n4,?,\n5,EU,\n"))
    assert (data.target, data.unlabelled, data.rows.tolist()) == ("y", 2, [0, 2, 4])
    assert data.y.tolist() == ["NA", "None", "EU"]
