"""workings inspect: show how a file is read."""

from workings.cli.inputs import read_training
from workings.cli.options import AUTOMATIC, Data, Json, Reading
from workings.cli.output import show


def inspect(data: Data, *, reading: Reading = AUTOMATIC, json: Json = False) -> None:
    """Show how a file is read."""
    show(read_training(data, reading).X)
