"""python -m benchmarks.survey [WORD ...]: run the jobs whose names hold all the words."""

import argparse
import warnings

from benchmarks.harness import measure, peak_megabytes
from benchmarks.survey import JOBS, commands, functions, methods, models  # noqa: F401


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--sizes", type=int, default=3, help="run only the first so many sizes")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| Job | Beside | Tiny | Usual | Ten times | Rows | Ours (s) | Peak MB, ours / peer |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for name, (sizes, build) in JOBS.items():
        if not all(word in name for word in options.words):
            continue
        ratios = [""] * 3
        for i, rows in enumerate(sizes[: options.sizes]):
            race = build(rows)
            ((peer, call),) = race.peers.items()
            times, results = measure({"ours": race.ours, peer: call}, budget=0.45)
            ratio = times[peer] / times["ours"]
            ratios[i] = f"{ratio:.0f}" if ratio >= 10 else f"{ratio:.2g}"
            ratios[i] = f"**{ratios[i]}**" if ratio < 1 else ratios[i]
            if not race.agree(results.pop("ours"), results):
                ratios[i] += " DIFFER"
        memory = f"{peak_megabytes(race.ours):.0f} / {peak_megabytes(call):.0f}"
        cells = (name, peer, *ratios, f"{rows:,}", f"{times['ours']:.2g}", memory)
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
