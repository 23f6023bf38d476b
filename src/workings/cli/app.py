"""The `workings` command: finds a subcommand, runs it, and turns mistakes into messages."""

import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from cyclopts import App, CycloptsError, Parameter

from workings.cli.output import note
from workings.cli.startup import collect_rarely, load_libraries
from workings.errors import WorkingsError
from workings.version import __version__

# The function NAME of cli/NAME.py, which is imported only when it is run.
COMMANDS = {
    "compare": "Tune and rank the models on a table, and write a report.",
    "fit": "Fit one model and save it.",
    "tune": "Cross-validate one model over a grid of settings.",
    "predict": "Write a saved model's predictions as CSV.",
    "score": "Measure a saved model on labelled rows.",
    "explain": "Show the arithmetic behind a fit or a prediction.",
    "plot": "Draw a saved model.",
    "export": "Write a saved model as SQL, Python, text or Graphviz dot.",
    "check": "Mark a hand-built tree against the data.",
    "inspect": "Show how a file is read.",
}
MISTAKE, BAD_USAGE, INTERRUPTED, BROKEN_PIPE = 1, 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status. A command may return a status of its own."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            # Rows come in the model's own column order, whether or not it was fitted with names.
            warnings.filterwarnings("ignore", "X has feature names")
            status = _run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit
        return BROKEN_PIPE
    except CycloptsError as error:
        note(f"Error: {error}")
        return BAD_USAGE
    except WorkingsError as error:
        note(f"Error: {error}")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        note(f"Error: {where}{error.strerror or error}")
    except MemoryError:
        note("Error: there is not enough memory for this job. Try it on fewer rows or columns.")
    else:
        return status or 0
    return MISTAKE


def _run(arguments: Sequence[str] | None) -> int | None:
    if own_process := arguments is None:
        collect_rarely()
    app = App(
        name="workings",
        help="Five classical classifiers that fit exactly, run fast and show their arithmetic.",
        version=__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
    )
    for position, (name, summary) in enumerate(COMMANDS.items()):
        app.command(f"workings.cli.{name}:{name}", name=name, help=summary, sort_key=position)
    words = sys.argv[1:] if arguments is None else list(arguments)
    command, bound, _ = app.parse_args(words, print_error=False, exit_on_error=False)
    if command.__name__ not in COMMANDS or command.__name__ == "inspect":  # these use no model
        return command(*bound.args, **bound.kwargs)
    if own_process:
        load_libraries()
    from workings.jit import on_first_compile

    with on_first_compile(lambda: note("Compiling for this machine; later runs skip this step.")):
        return command(*bound.args, **bound.kwargs)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    note("Warning: " + " ".join(str(message).split()))
