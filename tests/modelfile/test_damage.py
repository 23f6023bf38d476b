"""A damaged model file gives our own error, or a model that can be used safely."""

import contextlib
import io
import json
import pickle
import random
import warnings
import zipfile

import numpy as np
import pytest

import workings as wk
from tests.modelfile.models import FIXTURES, MODELS, answers
from workings.modelfile import archive

TREE = FIXTURES / "tree.wk"


def members(path):
    with zipfile.ZipFile(path) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def packed(parts, path):
    with zipfile.ZipFile(path, "w") as made:
        for name, content in parts.items():
            made.writestr(name, content)
    return path


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def edited(tmp_path, **changes):
    parts = members(TREE)
    parts["model.json"] = json.dumps(json.loads(parts["model.json"]) | changes)
    return packed(parts, tmp_path / "m.wk")


def test_a_newer_format(tmp_path):
    with pytest.raises(wk.ModelFileError, match=r"version 2.*Upgrade"):
        wk.load(edited(tmp_path, version=2))


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", pickle.dumps([1])])
def test_not_a_model_file(tmp_path, content):
    (tmp_path / "m.wk").write_bytes(content)
    with pytest.raises(wk.ModelFileError, match="not a model file"):
        wk.load(tmp_path / "m.wk")


def test_only_the_listed_kinds_and_plain_arrays_are_built(tmp_path):
    with pytest.raises(wk.ModelFileError, match="unknown kind"):
        wk.load(edited(tmp_path, model={"type": "pathlib.Path", "settings": {}, "state": {}}))
    parts = members(TREE) | {"arrays/0.npy": npy(np.array([{}]))}
    with pytest.raises(wk.ModelFileError, match="not of plain values"):
        wk.load(packed(parts, tmp_path / "m.wk"))


def test_sizes_are_checked_before_room_is_made(tmp_path, monkeypatch):
    promise = {"descr": "<f8", "fortran_order": False, "shape": (10**11,)}
    np.lib.format.write_array_header_1_0(header := io.BytesIO(), promise)
    with pytest.raises(wk.ModelFileError, match="array is cut"):
        wk.load(packed(members(TREE) | {"arrays/0.npy": header.getvalue()}, tmp_path / "m.wk"))
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(wk.ModelFileError, match="the limit is 1,000"):
        wk.load(TREE)


def test_every_cut_is_refused_and_no_changed_byte_changes_an_answer(tmp_path):
    whole, path, expected = TREE.read_bytes(), tmp_path / "m.wk", answers("tree", wk.load(TREE))
    for at in range(2, len(whole), 11):
        path.write_bytes(whole[:at])
        with pytest.raises(wk.ModelFileError, match="cut short"):
            wk.load(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        with contextlib.suppress(wk.ModelFileError):
            assert answers("tree", wk.load(path)) == expected


JUNK = [None, True, -1, 0, 10**30, 0.5, "", "x", [], [0], {}, {"type": "array", "index": 0}]


def places(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def mutated(parts, rng):
    name = rng.choice([rng.choice(list(parts)), "model.json"])
    if name == "model.json":
        contents = json.loads(parts[name])
        holder, key = rng.choice(list(places(contents)))
        holder[key] = rng.choice(JUNK)
        if rng.random() < 0.2:
            del holder[key]
        return parts | {name: json.dumps(contents)}
    array = np.load(io.BytesIO(parts[name]))
    poked = array.copy()
    if array.size:
        poked.flat[rng.randrange(array.size)] = np.array(rng.choice([-7, 0, 1, 99]))
    changes = [poked, poked, array[1:], array[None], np.ones(array.shape, "f4"), array.astype(str)]
    return parts | {name: npy(rng.choice(changes))}


@pytest.mark.parametrize("name", MODELS)
def test_seeded_changes_to_the_parts(name, tmp_path):
    rng, parts, refused = random.Random(name), members(FIXTURES / f"{name}.wk"), 0
    # A sound model may refuse these rows, as when a column was renamed; scikit-learn's steps do so
    # in their own words.
    refusal = ValueError if name == "scikit-learn-steps" else wk.WorkingsError
    for _ in range(150):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                model = wk.load(packed(mutated(parts, rng), tmp_path / "m.wk"))
            except wk.ModelFileError:
                refused += 1
                continue
            with contextlib.suppress(refusal):
                answers(name, model)
    assert 30 < refused < 150
