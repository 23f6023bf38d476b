"""python -m benchmarks.memory: how far the large fits raise the peak memory."""

from functools import partial

import workings as wk
from benchmarks import data
from benchmarks.harness import peak_megabytes


def main() -> None:
    tree, svm = wk.DecisionTreeClassifier(), wk.SVC(cache_size=200)
    fits = {
        "Tree, 200,000 × 20": (tree, *data.synthetic(200_000)),
        "Tree, 26 classes": (tree, *data.synthetic(200_000, classes=26)),
        "Tree, Fashion-MNIST 10,000": (tree, *(part[:10_000] for part in data.fashion())),
        "SVM, 100,000 × 20, `cache_size=200`": (svm, *data.synthetic(100_000)),
    }
    print("| Fit | Input (MB) | Peak beyond it (MB) |\n|---|--:|--:|")
    for name, (model, X, y) in fits.items():
        model.fit(X[:5000], y[:5000])  # loads the kernels
        print(
            f"| {name} | {X.nbytes / 2**20:.0f} | {peak_megabytes(partial(model.fit, X, y)):.0f} |"
        )


if __name__ == "__main__":
    main()
