"""Open a file by what it holds, whatever it is called."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from pkgutil import resolve_name

from workings.errors import DataError, SettingError
from workings.readers.names import plain_name
from workings.readers.opened import Opened, parsing
from workings.readers.request import Request
from workings.readers.source import Source, on_disk
from workings.readers.text.decoding import open_utf8

_GRID_FLAGS = ("header", "skip", "skip_end")
# Each format's reader, imported only when needed, and the options of shape that apply to it.
_BINARY = {
    "a spreadsheet": ("workbook:open_workbook", _GRID_FLAGS),
    "Parquet": ("parquet:open_parquet", ()),
    "a NumPy array": ("matrices:open_npy", ()),
    "a NumPy archive": ("matrices:open_npz", ()),
    "a MATLAB file": ("matrices:open_mat", ()),
}
_WITH_PARTS = ("a spreadsheet", "a NumPy archive", "a MATLAB file")
_NOT_TABLES = re.compile(
    r'\s*(?:(?P<JSON>\[\s*[{\[]|\{\s*")|(?P<markup><(?:\?xml|!doctype|html)))', re.I
)


@contextmanager
def open_source(source: Source, request: Request) -> Iterator[Opened]:
    """The file's columns and blocks. A refusal inside the block gets the file's name."""
    try:
        with ExitStack() as stack:
            opened = _open(source, request, stack)
            if odd := [name for name in opened.names if name != plain_name(name)]:
                raise DataError(f"Rename the column {odd[0]!r}: polars takes it for a pattern.")
            yield opened
    except UnicodeError as error:
        cause = f"Its bytes are not text in one encoding ({error}). Give --encoding."
        raise DataError(f"{source.name}: {cause}") from None
    except DataError as error:
        raise type(error)(f"{source.name}: {error}") from error.__cause__


def _open(source: Source, request: Request, stack: ExitStack) -> Opened:
    if source.path is None and source.part is not None:
        from workings.readers.formats.samples import open_sample

        _check_flags(request, "a sample", ())
        return open_sample(source.part)
    path = stack.enter_context(on_disk(source))
    form = _binary_format(path)
    if source.part is not None and form not in _WITH_PARTS:
        raise DataError(f"It is one table, so it has no part {source.part!r}.")
    if form is not None:
        reader, flags = _BINARY[form]
        _check_flags(request, form, flags)
        request.decide(f"The file is {form}.")
        return resolve_name(f"workings.readers.formats.{reader}")(path, source, request)
    stream = stack.enter_context(open_utf8(path, request))
    first = stream.tell()
    start = stream.read(1 << 18).decode(errors="replace")
    stream.seek(first)
    if re.match(r"(?i)(?:\s|%.*\n)*+@relation\s", start):
        from workings.readers.formats.arff import open_arff

        _check_flags(request, "ARFF", ("encoding",))
        request.decide("The file is ARFF.")
        return open_arff(stream, request)
    if found := _NOT_TABLES.match(start):
        raise DataError(f"It holds {found.lastgroup}, not a table. Save it as CSV.")
    from workings.readers.text.delimited import open_delimited

    return open_delimited(stream, request)


def _binary_format(path: Path) -> str | None:
    with path.open("rb") as stream:
        start = stream.read(128)
    if start.startswith(b"PK\x03\x04"):
        with parsing("a spreadsheet or NumPy archive"), zipfile.ZipFile(path) as archive:
            names = archive.namelist()
        if all(name.endswith(".npy") for name in names):
            return "a NumPy archive"
        if "model.json" in names:
            raise DataError("It is a model file, not a table.")
        if "content.xml" in names or any(name.startswith("xl/") for name in names):
            return "a spreadsheet"
        raise DataError("It is a zip archive, not a table. Unpack it first.")
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return "a spreadsheet"
    if start.startswith(b"\x93NUMPY"):
        return "a NumPy array"
    if start.startswith(b"PAR1\x15") or (start.startswith(b"PAR1") and b"\0" in start):
        return "Parquet"
    if start[126:] in (b"IM", b"MI") and b"\0" in start[124:126]:
        return "a MATLAB file"
    return "a MATLAB file" if path.suffix.lower() == ".mat" and b"\0" in start[:4] else None


def _check_flags(request: Request, form: str, allowed: tuple[str, ...]) -> None:
    """An option is honoured or refused. One that was meant for a training file may stay."""
    for name in (*_GRID_FLAGS, "separator", "encoding"):
        unused = name not in allowed and getattr(request.options, name) is not None
        if unused and request.layout is None and not request.as_column:
            raise SettingError(f"--{name.replace('_', '-')} does not apply to {form}.")
