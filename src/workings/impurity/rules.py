"""The settings and constants that every search for a split goes by."""

from typing import NamedTuple

from workings.errors import SettingError
from workings.impurity.measures import Criterion, check_criterion

NO_GAPS = -1  # in `gap_branch`
# Every subset is tried up to ALWAYS_ALL levels; and up to AT_MOST_ALL, unless sorting is exact.
ALWAYS_ALL, AT_MOST_ALL = 4, 10
MAX_ORDERS = 8  # beyond that, the levels are sorted by the share of each of this many classes
SLACK = 1e-12  # a sum of weights or gains this close to a limit has reached it


class SplitRules(NamedTuple):
    """The settings of `DecisionTreeClassifier` that decide a split, with limits made absolute."""

    criterion: Criterion = "gini"
    categorical_splits: str = "binary"
    thresholds: str = "midpoint"
    equal_goes: str = "left"
    min_samples_leaf: int = 1
    min_weight_leaf: float = 0.0

    def check(self) -> None:
        check_criterion(self.criterion)
        for name, choices in (
            ("categorical_splits", ("binary", "multiway")),
            ("thresholds", ("midpoint", "observed")),
            ("equal_goes", ("left", "right")),
        ):
            if not isinstance(value := getattr(self, name), str) or value not in choices:
                raise SettingError(
                    f"{name} must be {choices[0]!r} or {choices[1]!r}; got {value!r}."
                )
