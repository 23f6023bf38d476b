import shutil

import pytest

from tests.document.readers import SUFFIXES, compile_tex, pdf_text, seen
from tests.document.specimen import NAMES, PLACES, everywhere, specimen
from workings.document import Bullets, Document, Table


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_names_stay_text_in_every_place(tmp_path, suffix, require):
    document = Document("Names", map(everywhere, NAMES))
    text = squeezed(seen(document, tmp_path, suffix, require))
    assert {name: text.count(squeezed(name)) for name in NAMES} == dict.fromkeys(NAMES, PLACES)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_control_characters_are_spelt_out(tmp_path, suffix, require):
    text = seen(everywhere("a\x1b[2J\r\u202e\ud800"), tmp_path, suffix, require)
    assert squeezed(text).count(r"a\x1b[2J\r\u202e\ud800") == PLACES


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_empty_parts_are_written(tmp_path, suffix, require):
    document = Document("Bare", [everywhere(""), Bullets([]), Table(["alone"], [])])
    assert "alone" in seen(document, tmp_path, suffix, require)


def assert_whole(text):
    assert all(f"{i}.{j:03}" in text for i in range(3) for j in range(24))
    assert all(f"line{i}" in text for i in range(70))
    assert text.count("Square") > 1  # the header repeats on the next page
    assert text.count("x") >= 130
    assert text.count("y") >= 150


def test_a_pdf_holds_all_of_its_wide_and_long_tables(tmp_path, require):
    text = seen(specimen(), tmp_path, ".pdf", require)
    assert_whole(text)
    assert "Жук" in text


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex", "lualatex"])
def test_latex_compiles_within_its_margins(tmp_path, require, engine):
    specimen().save(tmp_path / "key.tex")
    assert "Overfull" not in compile_tex(tmp_path / "key.tex", require, engine)
    text = pdf_text(tmp_path / "key.pdf", require)
    assert_whole(text)
    assert "Жук" in text or "[U+0416]" in text


def test_html_in_a_browser(tmp_path, require):
    from playwright.sync_api import sync_playwright

    chromium = require(shutil.which("chromium"), "chromium")
    script = "<script>document.title = 'ran'</script>"
    path = tmp_path / "page.html"
    Document("Page", [specimen(), *map(everywhere, [*NAMES, script])]).save(path)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as b:
        page, events = b.new_page(offline=True), []
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto(path.as_uri())
        assert events == [path.as_uri()]
        assert page.title() == "Page"
        text = page.locator("body").text_content()
        assert all(text.count(name) >= PLACES for name in [*NAMES, script])
        top, bottom = (part.bounding_box() for part in page.locator("mfrac > *").all()[:2])
        assert top["y"] + top["height"] <= bottom["y"]
        assert page.locator(".picture svg").bounding_box()["width"] > 200
        page.set_viewport_size({"width": 360, "height": 640})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_notebook_gets_a_fragment():
    fragment = specimen()._repr_html_()
    assert "<math" in fragment
    assert "<body" not in fragment


def test_markdown_sets_formulas_in_tex_unless_a_name_is_unsafe_there(tmp_path):
    specimen().save(tmp_path / "page.md")
    text = (tmp_path / "page.md").read_text("utf-8")
    assert r"$$\n\begin{aligned}\n{\text{Gini}} &{} = 1 - \sum_{c}".replace(r"\n", "\n") in text
    assert r"P(class = it's \| \$\_in\_\$ ≤ 5)" in text
