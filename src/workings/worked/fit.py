"""The worked solution of a fit."""

from typing import Any

from workings.document import Block, Document, Figure, Paragraph
from workings.errors import SettingError
from workings.phrases import counted, listed
from workings.tuning.wording import show_settings
from workings.worked import preparation
from workings.worked.families import family
from workings.worked.subject import Fit, opened
from workings.worked.wording import Limit


def explain(
    model: Any,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    node: int | None = None,
    depth: int | None = None,
    limit: int | None = None,
    pictures: bool = True,
) -> Document:
    """Write out the arithmetic of a fit: each formula, the numbers put in, and the result.

    Every choice shown is the fitted model's own. On large data the solution keeps to the top of
    a tree and the head of each list, and says what it left out. Rows are numbered from 1.

    Parameters
    ----------
    model : fitted classifier
        Any of this package's, alone or inside a pipeline, search or resampler.
    X, y, sample_weight
        What the model was fitted on. Other rows are refused.
    node : int, optional
        For a tree, the node to start from. The root is 0, and numbers run level by level.
    depth : int, optional
        For a tree, how many levels of splits to work out. By default, all of a small tree and the
        top of a large one.
    limit : int, optional
        The length of any list: candidate splits, updates, support vectors, columns or classes.
    pictures : bool
        Whether to draw a tree, or the regions of a model of two features.

    Returns
    -------
    Document

    Examples
    --------
    >>> import workings as wk
    >>> X, y = [[1], [2], [3], [4]], ["no", "no", "yes", "yes"]
    >>> solution = wk.explain(wk.DecisionTreeClassifier().fit(X, y), X, y)
    >>> "x0 ≤ 2.5" in str(solution)
    True
    """
    parts, lengths = opened(model), Limit(limit)
    writer = family(parts.model)
    choices = {name: v for name, v in {"node": node, "depth": depth}.items() if v is not None}
    if choices and not hasattr(parts.model, "tree_"):
        raise SettingError(f"{listed([*choices])} can only be given for a tree.")
    if hasattr(parts.model, "tree_") and not parts.model.tree_.n_rows[0]:
        raise SettingError(
            "This tree was read from text, so it has no fit to explain. Use check to mark it "
            "against the data, or explain_prediction for its paths."
        )
    fit = Fit.of(model, X, y, sample_weight, lengths)
    blocks = [
        *_wrappers(model, fit),
        *preparation.fit_blocks(parts.steps, lengths),
        *writer.fit_blocks(fit, **choices),
    ]
    sizes = [
        counted(len(fit.data.labels), "row"),
        counted(len(fit.model.schema_), "column"),
        counted(len(fit.classes), "class", "classes"),
    ]
    kept = [block for block in blocks if pictures or not isinstance(block, Figure)]
    return Document(f"{writer.TITLE}: worked solution", kept, listed(sizes))


def _wrappers(model: Any, fit: Fit) -> list[Block]:
    blocks: list[Block] = []
    if hasattr(model, "best_params_"):
        chosen = show_settings(model.best_params_) or "the settings as given"
        blocks.append(Paragraph(f"The search chose {chosen}, and refitted that on all the rows."))
    if fit.sample is not None:
        blocks.append(
            Paragraph(
                f"The rows were resampled to even out the classes, which gave {len(fit.sample):,}. "
                "A copy keeps the number of the row that it came from."
            )
        )
    return blocks
