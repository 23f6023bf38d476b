"""workings explain: show the arithmetic behind a fit or a prediction."""

from typing import Annotated

from cyclopts import Parameter

from workings.cli.inputs import check_report, load_model, read_for_model
from workings.cli.options import (
    AUTOMATIC,
    Data,
    Json,
    ModelFile,
    Reading,
    Report,
)
from workings.cli.output import note, show, show_json
from workings.errors import SettingError


def explain(
    model: ModelFile,
    data: Data,
    /,
    *,
    row: Annotated[tuple[int, ...], Parameter(metavar="N", show_default=False)] = (),
    node: int | None = None,
    depth: int | None = None,
    limit: int | None = None,
    output: Report = None,
    json: Json = False,
    reading: Reading = AUTOMATIC,
) -> None:
    """Work out a saved model's fit on DATA, its training rows; or with --row, a prediction.

    Parameters
    ----------
    row
        Explain the prediction for this row of DATA, counted from 1. Repeat the flag for more.
    node
        For a tree, the node to start from. The root is 0.
    depth
        For a tree, how many levels of splits to work out.
    limit
        The length of any list: candidate splits, updates, support vectors, neighbours or columns.
    """
    import workings as wk

    check_report(output, model, data, reading.labels)
    if row and (node is not None or depth is not None):
        raise SettingError("--node and --depth are for a fit, so they do not go with --row.")
    saved = load_model(model)
    rows = read_for_model(saved, data, reading, need_labels=not row)
    if absent := [n for n in row if not 1 <= n <= len(rows.X)]:
        raise SettingError(f"There is no row {absent[0]}: they run from 1 to {len(rows.X):,}.")
    if row:
        chosen = rows.X[[n - 1 for n in row]]
        document = wk.explain_prediction(saved.model, chosen, names=row, limit=limit)
    else:
        document = wk.explain(saved.model, rows.X, rows.y, node=node, depth=depth, limit=limit)
        if rows.unlabelled:
            note("Row numbers in the solution count only the rows that have a label.")
    if output is not None:
        document.save(output)
        note(f"Wrote {output}")
    if json:
        show_json(document.to_dict())
    elif output is None:
        show(document)
