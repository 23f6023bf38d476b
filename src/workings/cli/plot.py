"""`workings plot`: a picture of a saved model."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from workings.cli import inputs
from workings.cli.options import (
    AUTOMATIC,
    ModelFile,
    OptionalData,
    Reading,
)
from workings.cli.output import note
from workings.errors import SettingError
from workings.files import replacing

Kind = Literal["tree", "regions", "voronoi", "confusion", "size", "grid"]
_FORMATS: dict[str, Any] = {".svg": "svg", ".png": "png", ".pdf": "pdf"}
_OPTIONS = {"max_depth": ("tree",), "limits": ("regions", "voronoi"), "metric": ("voronoi",)}


def plot(
    model: ModelFile,
    data: OptionalData = None,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    kind: Kind | None = None,
    max_depth: int | None = None,
    limits: Annotated[
        tuple[float, float, float, float] | None, Parameter(allow_leading_hyphen=True)
    ] = None,
    metric: Literal["euclidean", "manhattan"] | None = None,
    reading: Reading = AUTOMATIC,
) -> None:
    """Draw a saved model.

    Parameters
    ----------
    output
        The picture to write: .svg, .png or .pdf.
    kind
        By default a tree is drawn as a tree, another model of two features as its regions, and
        any other as its confusion matrix on DATA. "size" is a small tree's accuracy against its
        leaves, "grid" the scores of a saved search, and "voronoi" the nearest-neighbour map of
        DATA's points, unscaled.
    max_depth
        How much of a tree to draw. By default, what reads well on a page.
    limits
        X_MIN X_MAX Y_MIN Y_MAX for regions or a Voronoi map.
    metric
        The distance of a Voronoi map.
    """
    from workings.document import Figure
    from workings.document.pictures import picture

    if output.suffix.lower() not in _FORMATS:
        raise SettingError(f"Cannot tell the format of {output}: end it in .svg, .png or .pdf.")
    inputs.check_output(output, model, data, reading.labels)
    saved = inputs.load_model(model)
    kind = kind or _usual_kind(saved.model)
    given = {"max_depth": max_depth, "limits": limits, "metric": metric}
    options = {name: value for name, value in given.items() if value is not None}
    for name in options:
        if kind not in _OPTIONS[name]:
            flag, kinds = name.replace("_", "-"), " or ".join(_OPTIONS[name])
            raise SettingError(f"--{flag} goes with --kind {kinds}, and this picture is {kind}.")
    if kind in ("tree", "size", "grid"):
        if data is not None:
            note("This picture needs no data; --kind regions or --kind confusion would use it.")
        axes = _of_model(kind, saved.model, options)
    elif data is None:
        raise SettingError(f"A picture of this model's {kind} needs labelled rows: give DATA.")
    else:
        axes = _of_rows(kind, saved.model, inputs.read_for_model(saved, data, reading), options)
    image = picture(Figure(lambda: axes.figure), _FORMATS[output.suffix.lower()])
    with replacing(output) as stream:
        stream.write(image)
    note(f"Wrote {output}")


def _usual_kind(model: Any) -> Kind:
    from workings.estimator.wrappers import unwrap

    inner = unwrap(model).model
    if hasattr(inner, "tree_"):
        return "tree"
    return "regions" if inner.n_features_in_ == 2 else "confusion"


def _of_model(kind: Kind, model: Any, options: dict[str, Any]) -> Any:
    from workings.plot.grid import plot_grid
    from workings.plot.size_curve import plot_size_curve
    from workings.plot.tree import plot_tree

    draw: dict[str, Any] = {"tree": plot_tree, "size": plot_size_curve, "grid": plot_grid}
    return draw[kind](model, **options)


def _of_rows(kind: Kind, model: Any, rows: Any, options: dict[str, Any]) -> Any:
    import workings as wk

    if kind == "confusion":
        return wk.plot_confusion(rows.y, model.predict(rows.X))
    if kind == "voronoi":
        return wk.plot_voronoi(rows.X, rows.y, **options)
    return wk.plot_regions(model, rows.X, rows.y, **options)
