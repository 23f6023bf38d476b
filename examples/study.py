"""What the five studies share: their flags, and writing the report."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import workings as wk
from workings.document import Note


def main(name: str, answer: Callable[..., wk.Document], **switches: str) -> None:
    """Call ``answer(data, **switches)``, print the report and save it in three formats."""
    parser = argparse.ArgumentParser(description=f"Answer every question of the {name} study.")
    parser.add_argument("--data", type=Path, help="the course data; without it, stand-ins are used")
    parser.add_argument("--out", type=Path, default=Path("out"), help="where to write the report")
    for switch, meaning in switches.items():
        parser.add_argument(f"--{switch}", action="store_true", help=meaning)
    options = vars(parser.parse_args())
    out = options.pop("out")
    if options["data"] is not None and not options["data"].is_dir():
        parser.error(f"there is no folder {options['data']}")
    try:
        out.mkdir(parents=True, exist_ok=True)
        report = answer(**options)
        for suffix in ("html", "tex", "pdf"):
            report.save(out / f"{name}.{suffix}")
    except (wk.WorkingsError, OSError) as error:
        sys.exit(f"Error: {error}")
    print(report)
    print(f"Wrote {out / name}.html, .tex and .pdf", file=sys.stderr)


def stand_ins(data: Path | None, what: str) -> list[Note]:
    """The notice that opens a report made without the real data."""
    text = f"No --data folder was given, so this report uses stand-ins: {what}."
    return [Note(text, "warning")] if data is None else []
