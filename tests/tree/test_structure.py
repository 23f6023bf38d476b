from dataclasses import fields, replace

import numpy as np

from tests.tree.reference import walk
from workings import DecisionTreeClassifier, to_text
from workings.tree.structure import Tree


def test_a_damaged_tree_is_refused_or_still_safe_to_walk():
    X = [[x, level] for x in (0, 1, None) for level in "abc"]
    model = DecisionTreeClassifier(categorical_splits="multiway").fit(X, list("abcbbbaca"))
    sound, refused = model.tree_, set()
    for field in fields(Tree):
        array = getattr(sound, field.name)
        changes = [array[:-1], array.astype(np.float32), array[None]]
        for position, value in np.ndindex(array.size, 5):
            changes.append(array.copy())
            changes[-1].flat[position] = (-2, -1, 0, 1, 99)[value]
        for changed in changes:
            model.tree_ = replace(sound, **{field.name: changed})
            try:
                model._check_state()
            except ValueError:
                refused.add(field.name)
                continue
            values = model._encode(X).values
            assert model.apply(X).tolist() == [walk(model.tree_, row) for row in values]
            assert to_text(model).count("class =") >= sound.n_leaves
    assert refused == {field.name for field in fields(Tree)}
