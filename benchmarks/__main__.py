"""python -m benchmarks [WORD ...]: run the races whose names hold any of the words."""

import argparse
import pkgutil
import warnings
from importlib import import_module

from benchmarks import races
from benchmarks.harness import RACES, measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--budget", type=float, default=3.0, help="seconds for each contender")
    parser.add_argument("--skip", action="append", default=[], help="a peer to leave out")
    parser.add_argument("--list", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for module in pkgutil.iter_modules(races.__path__):
        import_module(f"{races.__name__}.{module.name}")
    names = [n for n in RACES if not options.words or any(word in n for word in options.words)]
    if options.list:
        print("\n".join(names))
        return
    print("| Job | Ours (s) | Peers (s) | Speed-up | Target | Answers |\n|---|--:|---|--:|---|---|")
    for name in names:
        race = RACES[name]()
        peers = {peer: call for peer, call in race.peers.items() if peer not in options.skip}
        times, results = measure({"ours": race.ours, **peers}, options.budget)
        ours = times.pop("ours")
        ratios = {peer: seconds / ours for peer, seconds in times.items()}
        ratios["fastest"] = min(ratios.values(), default=float("nan"))
        targets = "; ".join(
            f"{wanted:.3g}×{'' if peer == 'fastest' else ' ' + peer} "
            + ("met" if ratios[peer] >= wanted else "**missed**")
            for peer, wanted in race.targets.items()
            if peer in ratios
        )
        listed = ", ".join(f"{peer} {seconds:.3g}" for peer, seconds in times.items())
        answers = "agree" if race.agree(results.pop("ours"), results) else "**DIFFER**"
        speed_up = f"{ratios['fastest']:.3g}×" if times else ""
        cells = (name, f"{ours:.3g}", listed, speed_up, targets, answers)
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
