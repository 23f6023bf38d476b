"""python -m benchmarks.noise: how often `compare` finds signal in 20 tables of pure noise."""

from collections import defaultdict

import numpy as np

import workings as wk


def main() -> None:
    entries = defaultdict(list)
    for seed in range(20):
        random = np.random.default_rng(seed)
        X, y = random.normal(size=(200, 200)), random.permutation(200) % 2
        for entry in wk.compare(X, y, verbose=False).entries:
            entries[entry.name].append(entry)
    print("| Model | Mean accuracy | Intervals wholly above 50% |\n|---|--:|--:|")
    for name, found in sorted(entries.items()):
        above = sum(entry.low > 0.5 for entry in found)
        print(f"| {name} | {np.mean([entry.score for entry in found]):.1%} | {above} of 20 |")


if __name__ == "__main__":
    main()
