"""python -m benchmarks.accuracy: the small tree's accuracy and leaves beside other libraries'."""

import argparse
import csv
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold

import workings as wk
from benchmarks.data import SHARED

PEERS = {"sklearn": "scikit-learn", "j48": "J48", "rpart_1se": "rpart, one standard error"}


def cross_validated(path: Path, seed: int = 0) -> tuple[float, float]:
    """Accuracy pooled over five folds, and mean leaves. The peers' folds are those of seed 0."""
    frame = wk.read_table(path)
    X, y = frame.drop("class"), frame["class"].to_numpy().astype(str)
    correct, leaves = 0, []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(y, y):
        model = wk.SmallTreeClassifier().fit(X[train], y[train])
        correct += np.sum(model.predict(X[test]) == y[test])
        leaves.append(model.get_n_leaves())
    return correct / len(y), np.mean(leaves)


def summary(results: list[tuple[float, float]]) -> tuple[float, float]:
    """The mean accuracy and the geometric mean of the leaves."""
    accuracy, leaves = np.transpose(results)
    return accuracy.mean(), np.exp(np.log(leaves).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of our folds; the peers' stay at 0")
    seed = parser.parse_args().seed

    def show(name: str, results: list[tuple[float, float]]) -> None:
        cells = [f"{accuracy:.1%} with {leaves:.1f}" for accuracy, leaves in results]
        print("| " + " | ".join([name, *cells]) + " |", flush=True)

    print("| Table | Small tree | " + " | ".join(PEERS.values()) + " |\n|---" + "|--:" * 4 + "|")
    rows = []
    for peer in csv.DictReader((SHARED / "peer-trees.csv").read_text().splitlines()):
        ours = cross_validated(SHARED / "tables" / f"{peer['table']}.csv", seed)
        others = [(float(peer[f"{p}_accuracy"]), float(peer[f"{p}_leaves"])) for p in PEERS]
        rows.append([ours, *others])
        show(peer["table"], rows[-1])
    show("Mean", map(summary, zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
