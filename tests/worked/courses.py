"""The small tables of the course questions."""

from itertools import product

import pandas as pd

_HABITS = [("STRETCH", "ADULT"), ("STRETCH", "CHILD"), ("DIP", "ADULT"), *[("DIP", "CHILD")] * 2]
_ROWS = [
    (*looks, *habit) for *looks, habit in product(["YELLOW", "PURPLE"], ["SMALL", "LARGE"], _HABITS)
]
# UCI's Balloons data (Pazzani).
BALLOONS = pd.DataFrame(_ROWS, columns=["Color", "Size", "Action", "Age"]), list("TTTFF") * 4

_COLUMNS = {
    "a": [12, 4, 5, 6, 7, 8, 9, 11],
    "b": [3, 7, 4, 6, 5, 2, 6, 8],
    "c": [5, 6, 8, 7, 1, 2, 3, 1],
}
GINI = pd.DataFrame(_COLUMNS), ["+1"] * 4 + ["-1"] * 4
