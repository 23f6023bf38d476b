"""What a reader of each format sees, according to programs that are not ours."""

import html
import re
import shutil
import subprocess

from markdown_it import MarkdownIt

SUFFIXES = [".txt", ".html", ".md", ".tex", ".pdf"]


def compile_tex(path, require, engine="pdflatex"):
    """Compile, and return the log."""
    program = require(shutil.which(engine), engine)
    options = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
    run = subprocess.run([program, *options, path.name], cwd=path.parent, capture_output=True)
    log = run.stdout.decode(errors="replace")
    assert run.returncode == 0, log[-2000:]
    return log


def pdf_text(path, require):
    program = require(shutil.which("pdftotext"), "pdftotext")
    return subprocess.check_output([program, "-raw", path, "-"]).decode()


def seen(document, folder, suffix, require):
    path = folder / f"page{suffix}"
    document.save(path)
    if suffix == ".tex":
        compile_tex(path, require)
    if suffix in (".tex", ".pdf"):
        return pdf_text(path.with_suffix(".pdf"), require)
    text = path.read_text("utf-8")
    if suffix == ".md":
        text = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    if suffix != ".txt":
        text = html.unescape(re.sub(r"(?s)<(title|style)[ >].*?</\1>|<[^>]*>", "", text))
    return text
