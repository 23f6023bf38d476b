"""The two parts on images: the grid search, and lopsided classes."""

from pathlib import Path

from arrays import load

import workings as wk
from workings.document import Table

CS = [0.01, 0.1, 1, 10, 100]
GRID = [
    {"kernel": ["linear"], "C": CS},
    {"kernel": ["rbf", "poly", "sigmoid"], "C": CS, "gamma": [1e-5, 1e-4, 1e-3, 0.01, 0.1, 1]},
]


def grid_search(data: Path | None, svc: type) -> wk.Document:
    train, test = (load(data, "fashion_mnist", part) for part in ("train", "test"))
    search = wk.GridSearchCV(svc(), GRID, cv=5, n_jobs=-1).fit(*train)
    result = f"Refitted on all training rows, it has a test accuracy of {search.score(*test):.3f}."
    blocks = ["Pixels are divided by 256.", *search.report().blocks, result, wk.plot_grid(search)]
    return wk.Document("3.3 Grid search on the images", blocks)


def imbalance(data: Path | None, svc: type) -> wk.Document:
    train, test = (load(data, "fashion_mnist_imba", part) for part in ("train", "test"))
    treatments = {
        "Untreated": svc(),
        "Oversampled": wk.ResampledClassifier(svc(), "over"),
        "Undersampled": wk.ResampledClassifier(svc(), "under"),
        "Balanced weights": svc(class_weight="balanced"),
    }
    cards = {name: wk.score(model.fit(*train), *test) for name, model in treatments.items()}
    plain = cards["Untreated"]
    rare = int(plain.confusion.sum(axis=1).argmin())
    before = plain.per_class[rare]
    guess = 1 - before["rows"] / plain.rows
    verdict = "Not here" if plain.accuracy - before["recall"] > 0.1 else "Not on its own"
    blocks = [
        f"Can accuracy judge this model? {verdict}: always guessing the common class scores "
        f"{guess:.1%} while finding none of class {before['class']}. The untreated SVM "
        f"(rbf, C = 1) scores {plain.accuracy:.1%} and finds {before['recall']:.1%} of that class."
    ]
    rows = []
    for name, card in cards.items():
        own, matrix = card.per_class[rare], card.confusion
        found, alarms = matrix[rare, rare], matrix[:, rare].sum() - matrix[rare, rare]
        comment = (
            f"Test accuracy is {card.accuracy:.1%}. It finds {found} of the {own['rows']} rows of "
            f"class {own['class']}, and wrongly flags {alarms} of the others."
        )
        if card is not plain:
            comment += (
                f" Against no treatment, that is {100 * (own['recall'] - before['recall']):+.1f} "
                f"points of recall for {100 * (card.accuracy - plain.accuracy):+.1f} of accuracy."
            )
        blocks.append(wk.Document(name, [comment, card.confusion_table()]))
        scores = [card.accuracy, card.balanced_accuracy, own["precision"], own["recall"], own["f1"]]
        rows.append([name, *(f"{s:.3f}" if s == s else "n/a" for s in scores)])
    header = ["Treatment", "Accuracy", "Balanced accuracy", "Precision", "Recall", "F1"]
    best = max(cards, key=lambda name: cards[name].balanced_accuracy)
    summary = [
        Table(header, rows, f"Precision, recall and F1 are those of class {before['class']}."),
        f"By balanced accuracy, which counts both classes alike, the best is: {best.lower()}.",
    ]
    return wk.Document("3.4 Lopsided classes", [*blocks, wk.Document("Side by side", summary)])
