"""The result of `best_features`, and its page."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from workings.arrays import Floats, Ints
from workings.document import Document, Paragraph, Strong, Table
from workings.estimator import settings
from workings.files import PathLike


class Subset(NamedTuple):
    """One subset. Errors are shares of the rows; `columns` count from 0."""

    columns: tuple[int, ...]
    names: tuple[str, ...]
    error: float
    test_error: float | None


@dataclass(frozen=True, eq=False, repr=False)
class SubsetRanking:
    """The result of `best_features`. Index it, or loop over it, for each `Subset` from the best.

    Attributes
    ----------
    subsets : ndarray of shape (n_subsets, size)
        Column positions, best first. Subsets with the same error come in order of position.
    errors, test_errors : ndarray of shape (n_subsets,)
        The error that ranked them, and the test error, which is None without test rows.
    names : list of str
        The names of all the columns.
    folds : int or None
        The number of folds, or None if the training error ranked them.
    """

    subsets: Ints
    errors: Floats
    test_errors: Floats | None
    names: list[str]
    folds: int | None

    def __len__(self) -> int:
        return len(self.subsets)

    def __getitem__(self, rank: Any) -> Any:
        if isinstance(rank, slice):
            return [self[r] for r in range(len(self))[rank]]
        columns = tuple(self.subsets[rank].tolist())
        test = None if self.test_errors is None else float(self.test_errors[rank])
        return Subset(
            columns, tuple(self.names[j] for j in columns), float(self.errors[rank]), test
        )

    def __iter__(self) -> Iterator[Subset]:
        return map(self.__getitem__, range(len(self)))

    @property
    def best(self) -> Subset:
        return self[0]

    @property
    def spread(self) -> float:
        """The standard deviation of the error over all the subsets (ddof 0)."""
        return float(self.errors.std())

    @property
    def test_spread(self) -> float | None:
        return None if self.test_errors is None else float(self.test_errors.std())

    def document(self, top: int | None = 10) -> Document:
        """The `top` subsets (None for all), and the spread over all of them."""
        what = f"{self.folds}-fold error" if self.folds else "Training error"
        measures = {what: self.errors}
        if self.test_errors is not None:
            measures["Test error"] = self.test_errors
        shown = self[: None if top is None else settings.whole("top", top, 1)]
        ranks = np.searchsorted(self.errors.round(12), self.errors[: len(shown)].round(12)) + 1
        rows = [
            [str(ranks[i]), ", ".join(s.names), *(f"{e[i]:.2%}" for e in measures.values())]
            for i, s in enumerate(shown)
        ]
        figures: dict[str, Any] = {
            "Lowest": np.min,
            "Mean": np.mean,
            "Highest": np.max,
            "Standard deviation": np.std,
        }
        spread = [[n, *(f"{f(e):.2%}" for e in measures.values())] for n, f in figures.items()]
        choice: list[str | Strong] = [
            f"Of {len(self):,} subsets of size {self.subsets.shape[1]}, ",
            Strong(", ".join(self.best.names)),
            f" has the lowest {what.lower()}. That error chose it, so it is optimistic",
            "." if self.test_errors is None else "; the test rows took no part in the choice.",
        ]
        caption = f"The best {len(shown):,} subsets. Equal errors share a rank."
        blocks = [
            Paragraph(choice),
            Table(["Rank", "Columns", *measures], rows, caption, "rl" + "r" * len(measures)),
            Table(["", *measures], spread, f"Across all {len(self):,} subsets."),
        ]
        return Document("Best features", blocks)

    def save(self, path: PathLike) -> None:
        """Write `document` in the format that the suffix names."""
        self.document().save(path)

    def __repr__(self) -> str:
        return str(self.document())

    def _repr_html_(self) -> str:
        return self.document()._repr_html_()
