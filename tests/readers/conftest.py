import pytest


@pytest.fixture
def write(tmp_path):
    """write(text or bytes, name) gives the path of a new file."""

    def make(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return make
