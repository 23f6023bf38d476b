import io
import subprocess
import sys

import pytest
from rich.console import Console

from tests.document.readers import SUFFIXES
from tests.document.specimen import drawing, specimen
from workings.document import Document, Figure, Heading, Paragraph, Strong, Table
from workings.errors import SettingError


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_same_bytes_on_every_run(tmp_path, suffix):
    for run in "ab":
        (tmp_path / run).mkdir()
        specimen().save(tmp_path / run / f"my key{suffix}")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert len(contents(tmp_path / "a")) == (2 if suffix in (".md", ".tex") else 1)


@pytest.mark.parametrize("suffix", SUFFIXES[1:])
def test_a_failure_leaves_the_folder_as_it_was(tmp_path, suffix):
    (tmp_path / f"key{suffix}").write_text("old")
    with pytest.raises(ZeroDivisionError):
        Document("t", [Figure(drawing), Figure(lambda: 1 / 0)]).save(tmp_path / f"key{suffix}")
    assert contents(tmp_path) == {f"key{suffix}": b"old"}


def test_text_draws_no_picture():
    assert "a plot" in str(Document("t", [Figure(lambda: 1 / 0, "a plot")]))


def test_bad_paths_are_refused(tmp_path):
    with pytest.raises(SettingError, match=r"\.pdf"):
        Document.check_path(tmp_path / "key.docx")
    with pytest.raises(SettingError, match="no folder"):
        Document("t").save(tmp_path / "absent" / "key.md")
    (tmp_path / "data.txt").touch()
    with pytest.raises(SettingError, match="is an input"):
        Document.check_path(tmp_path / "data.txt", [tmp_path / "data.txt"])


def test_documents_strings_and_figures_compose():
    part = Document("Part", [Heading("Step")], "about")
    blocks = Document("All", [part, Heading("More"), part, "text", drawing().axes[0]]).blocks
    assert [(b.text, b.level) for b in blocks if isinstance(b, Heading)] == [
        *[("Part", 1), ("Step", 2)],
        *[("More", 1), ("Part", 2), ("Step", 3)],
    ]
    assert blocks[-2] == Paragraph("text")
    assert isinstance(blocks[-1], Figure)
    with pytest.raises(SettingError, match="cannot hold a dict"):
        Document("t", [{}])


def test_a_ragged_table_is_refused():
    with pytest.raises(SettingError, match="as many cells"):
        Table(["a", "b"], [["1"]])


def test_a_bold_cell_is_starred_in_text_and_bold_on_a_terminal():
    document = Document("t", [Table(["k", "score"], [[1, Strong("0.97")], [2, "0.95"]])])
    assert "*0.97*" in str(document)
    console = Console(file=io.StringIO(), force_terminal=True, color_system="standard")
    console.print(document)
    assert "\x1b[1m0.97\x1b[0m" in console.file.getvalue()
    assert "*" not in console.file.getvalue()


def test_text_keeps_to_its_width_and_loses_no_cell():
    text = str(specimen())
    assert all(len(line) <= 100 for line in text.splitlines() if "yyy" not in line)
    assert all(f"{i}.{j:03}" in text for i in range(3) for j in range(24))


def test_importing_loads_no_writer():
    heavy = "{'matplotlib', 'typst', 'jinja2', 'rich'}"
    code = f"import sys, workings.document; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
