"""The badges game: four features of a name, and the learners ranked on them."""

from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

import workings as wk
from workings.document import Bullets, Code, Table

FEATURES = {
    "second_is_vowel": ("whether the second letter is a vowel", lambda n: n[1:2] in list("aeiou")),
    "first_letter": ("the first letter", lambda n: n[0]),
    "has_middle_name": ("whether the name has more than two words", lambda n: len(n.split()) > 2),
    "first_is_longer": (
        "whether the first word is longer than the last",
        lambda n: len(n.split()[0]) > len(n.split()[-1]),
    ),
}
FILES = {
    "The original game": ("original/badges.train", "original/badges.test"),
    "Utah's 2017 variant": ("utah-2017/updated_train.txt", "utah-2017/updated_test.txt"),
}
LEARNERS = {
    "ID3": wk.DecisionTreeClassifier(criterion="entropy", categorical_splits="multiway"),
    "Majority-error tree": wk.DecisionTreeClassifier(
        criterion="error", categorical_splits="multiway"
    ),
    **{f"{k}-NN": wk.KNeighborsClassifier(k, metric="hamming") for k in range(1, 6)},
}


def parse(lines: list[str]) -> tuple[pl.DataFrame, list[str]]:
    """Lines of "+ name" or "- name" as features and labels."""
    badges = [line.strip() for line in lines if line.strip()]
    names = [badge[1:].strip().lower() for badge in badges]
    table = {name: list(map(feature, names)) for name, (_, feature) in FEATURES.items()}
    return pl.DataFrame(table), [badge[0] for badge in badges]


def games(data: Path | None) -> dict[str, list[list[str]]]:
    if data is not None:
        return {
            game: [
                (data / "badges" / f).read_text("utf-8-sig", "replace").splitlines() for f in files
            ]
            for game, files in FILES.items()
        }
    parts = ["ba", "kro", "el", "mi", "stu", "an", "do", "thy"]
    words = np.random.default_rng(0).choice(["".join(p) for p in product(parts, parts)], (300, 2))
    lines = [f"{'+' if first[1] in 'aeiou' else '-'} {first} {last}" for first, last in words]
    return {"Generated words": [lines[:200], lines[200:]]}


def ranking(game: str, train_lines: list[str], test_lines: list[str]) -> wk.Document:
    train, test = parse(train_lines), parse(test_lines)
    cards = {name: wk.score(model.fit(*train), *test) for name, model in LEARNERS.items()}
    rows = [
        [
            str(1 + sum(other.errors < card.errors for other in cards.values())),
            name,
            f"{card.accuracy:.1%}",
            f"{card.rows - card.errors} of {card.rows}",
        ]
        for name, card in sorted(cards.items(), key=lambda item: item[1].errors)
    ]
    X, y = parse(train_lines + test_lines)
    guess = wk.best_features(LEARNERS["ID3"], X, y, size=1).best
    verdict = "That is the rule." if guess.error == 0 else "No one of the four is the whole rule."
    return wk.Document(
        game,
        [
            Table(["Rank", "Learner", "Test accuracy", "Right"], rows, align="rlrr"),
            f"A guess at the labels: the best single feature is {guess.names[0]}, which fits "
            f"{round((1 - guess.error) * len(y))} of all {len(y)} badges. {verdict}",
        ],
    )


def section(data: Path | None) -> wk.Document:
    return wk.Document(
        "3. The badges game",
        [
            "Each name becomes four categorical features:",
            Bullets([[Code(name), f": {meaning}."] for name, (meaning, _) in FEATURES.items()]),
            "ID3 gives a node one branch for each value of the feature with the highest "
            "information gain, until the node is pure or no feature divides it. A value that a "
            "node has not seen gets the node's majority. The majority-error tree does the same "
            "with that impurity in place of entropy.",
            "The k nearest neighbours are found by Hamming distance, the share of features that "
            "differ. Many rows tie for the last place, and they share its vote.",
            *(ranking(game, *lines) for game, lines in games(data).items()),
        ],
    )
