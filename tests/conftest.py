import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Seeded and quick. There is no deadline because the first example may compile a kernel.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def require():
    """require(found, what) skips a test whose outside need is absent; in CI it fails instead."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("WORKINGS_NO_SKIPS") else pytest.skip)(f"needs {what}")
        return found

    return check


@pytest.fixture(scope="session")
def shared_data(require):
    """The folder of real data sets, which is not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    require(folder.is_dir(), "the real data sets in ../shared/data")
    return folder
