"""Nearest means on two synthetic sets and on wine, and the best pair of wine's features."""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PlotDecBoundaries import PlotDecBoundaries

import workings as wk
from workings.document import Table

sys.path.append(str(Path(__file__).resolve().parents[1]))
import study


class Rows(NamedTuple):
    X: np.ndarray
    y: np.ndarray


def load(data: Path | None, name: str, part: str, mat: bool) -> Rows:
    if data is None:
        return stand_in(name, part)
    if mat:
        path = data / "nearest-means" / f"{name}.mat"
        X, y = (wk.read_table(f"{path}:{what}_{part}").to_numpy() for what in ("feature", "label"))
        return Rows(X, y.ravel().astype(int))
    table = wk.read_table(data / "nearest-means" / f"{name}_{part}.csv")
    return Rows(table[:, :-1].to_numpy(), table[:, -1].to_numpy())


def stand_in(name: str, part: str) -> Rows:
    half = int(part == "test")
    if name == "wine":
        table = wk.read_table("sample:wine")[half::2]
        return Rows(table[:, :-1].to_numpy(), np.unique(table[:, -1], return_inverse=True)[1] + 1)
    y, apart = np.repeat([1, 2], 50), 1.5 if name == "synthetic1" else 3.5
    return Rows(np.random.default_rng(half).normal(size=(100, 2)) + np.outer(y, [apart, 0]), y)


class Trial:
    """Nearest means on two of the columns."""

    def __init__(self, train: Rows, test: Rows, pair: tuple[int, ...] = (0, 1)) -> None:
        self.pair, self.train = pair, Rows(train.X[:, pair], train.y)
        self.model = wk.NearestCentroid().fit(*self.train)
        self.cards = [wk.score(self.model, rows.X[:, pair], rows.y) for rows in (train, test)]

    def blocks(self) -> list:
        names = [f"Feature {j + 1}" for j in self.pair]
        picture = PlotDecBoundaries(*self.train, self.model.centroids_)
        picture.set(xlabel=names[0], ylabel=names[1])
        centres = zip(self.model.classes_, self.model.centroids_, strict=True)
        means = [[str(label), *(f"{x:.4f}" for x in mean)] for label, mean in centres]
        train, test = (f"{c.error_rate:.2%} ({c.errors}/{c.rows})" for c in self.cards)
        return [
            f"The error rate is {train} on the training rows and {test} on the test rows.",
            Table(["Class", *names], means, "The class means."),
            picture,
        ]

    def separation(self) -> float:
        """How far apart two classes' means are, in standard deviations along the line between."""
        along = self.train.X @ np.subtract(*self.model.centroids_)
        first, second = (along[self.train.y == label] for label in self.model.classes_)
        return abs(first.mean() - second.mean()) / np.sqrt((first.var() + second.var()) / 2)


def difference(trials: dict[str, Trial]) -> str:
    (easy, low), (hard, high) = sorted(trials.items(), key=lambda t: t[1].cards[1].error_rate)
    rates = [trial.cards[1].error_rate for trial in (low, high)]
    # The intervals are for accuracy: the harder set's lies wholly below if the gap is clear.
    clear = high.cards[1].interval[1] < low.cards[1].interval[0]
    verdict = "Yes: their 95% intervals do not" if clear else "Not clearly: their 95% intervals"
    cause = (
        f"So the classes of {hard} reach further across the boundary, which lies midway."
        if high.separation() < low.separation()
        else "That does not favour the easier set, so the gap is due to shape or chance."
    )
    return (
        f"The test error is {rates[0]:.0%} on {easy} and {rates[1]:.0%} on {hard}. {verdict} "
        "overlap. Nearest means sees only where a point lies along the line between the means. "
        f"Along it, the means are {low.separation():.1f} standard deviations apart in {easy} and "
        f"{high.separation():.1f} in {hard}. {cause}"
    )


def spread(what: str, errors: np.ndarray, rows: int) -> str:
    chance = np.sqrt(errors.mean() * (1 - errors.mean()) / rows)
    verdict = "matters a great deal" if errors.std() > 1.5 * chance else "matters little"
    return (
        f"The {what} error runs from {errors.min():.1%} to {errors.max():.1%}, with a standard "
        f"deviation of {100 * errors.std():.3f} points. Chance alone would give about "
        f"{100 * chance:.1f} on {rows} rows, so the choice of pair {verdict}."
    )


def pairs(train: Rows, test: Rows) -> list[wk.Document]:
    ranking = wk.best_features(wk.NearestCentroid(), *train, X_test=test.X, y_test=test.y)
    first, second = (j + 1 for j in ranking.best.columns)
    method = (
        f"A classifier was fitted to each of the {len(ranking)} pairs, and that with the lowest "
        f"training error was kept: features {first} and {second}, counted from 1. The test rows "
        "took no part in the choice."
    )
    rows = [
        [" and ".join(str(j + 1) for j in s.columns), f"{s.error:.1%}", f"{s.test_error:.1%}"]
        for s in (*ranking[:5], *ranking[-3:])
    ]
    table = Table(
        ["Features", "Training error", "Test error"], rows, "The best five and worst three.", "lrr"
    )
    comments = [
        spread("training", ranking.errors, len(train.y)),
        spread("test", ranking.test_errors, len(test.y)),
    ]
    return [
        wk.Document(
            "(d) Wine, the best pair", [method, *Trial(train, test, ranking.best.columns).blocks()]
        ),
        wk.Document("(e) How much the pair matters", [*comments, table]),
    ]


def answer(data: Path | None, mat: bool = False) -> wk.Document:
    sets = {
        name: [load(data, name, part, mat) for part in ("train", "test")]
        for name in ("synthetic1", "synthetic2", "wine")
    }
    wine = sets.pop("wine")
    trials = {name: Trial(*parts) for name, parts in sets.items()}
    blocks = [
        *study.stand_ins(data, "two generated sets, and the bundled wine table cut in half"),
        *(wk.Document(f"(a) {name}", trial.blocks()) for name, trial in trials.items()),
        wk.Document("(b) Do the two error rates differ much?", [difference(trials)]),
        wk.Document("(c) Wine, the first two features", Trial(*wine).blocks()),
        *pairs(*wine),
    ]
    return wk.Document("Nearest means", blocks, "Euclidean distance, on the data as it is")


if __name__ == "__main__":
    study.main("nearest_means", answer, mat="read the .mat files instead of the CSV files")
