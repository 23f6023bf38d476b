"""A cached kernel never outlives the source that it was compiled from."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from workings.jit import kernel
from callee import twice
from {home} import Pair
@kernel
def total(pair): return twice(pair.a) + pair.b
"""
CALLEE = "from workings.jit import step\n@step\ndef twice(x): return {factor} * x\n"
PAIR = "from collections import namedtuple\nPair = namedtuple('Pair', 'a b')\n"


@pytest.fixture
def answer(tmp_path):
    """Runs the kernel in a new process, and says whether it came from the cache."""
    (tmp_path / "first.py").write_text(PAIR)
    (tmp_path / "callee.py").write_text(CALLEE.format(factor=2))
    (tmp_path / "caller.py").write_text(KERNEL.format(home="first"))
    script = "from caller import *; print(total(Pair(1, 10)), bool(total.stats.cache_hits))"
    options = {"cwd": tmp_path, "env": os.environ | {"NUMBA_DISABLE_JIT": "0"}, "text": True}
    return lambda: subprocess.check_output([sys.executable, "-B", "-c", script], **options).strip()


def test_a_changed_callee_renews_its_caller(answer, tmp_path):
    assert [answer(), answer()] == ["12 False", "12 True"]
    (tmp_path / "callee.py").write_text(CALLEE.format(factor=3))
    assert answer() == "13 False"


def test_a_type_may_move_to_another_module(answer, tmp_path):
    answer()
    (tmp_path / "first.py").rename(tmp_path / "second.py")
    (tmp_path / "caller.py").write_text(KERNEL.format(home="second"))
    assert answer() == "12 False"
