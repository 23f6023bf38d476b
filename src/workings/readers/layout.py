"""What is remembered of a training table, so that new rows are read the same way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from workings.encoding.schema import Column, Level, match_names
from workings.errors import DataError
from workings.readers.names import find_name
from workings.readers.options import Case, DateOrder, Mark


@dataclass(frozen=True)
class Layout:
    """A model file stores all but the first three, which are the model's own."""

    features: tuple[Column, ...] = ()
    classes: tuple[Level, ...] = ()
    partial: bool = False  # the features are only some of a table's columns, as in a written tree
    target: str | None = None
    columns: tuple[str, ...] = ()  # all that the file had, in its order
    named: bool = True  # False if the columns were only numbered
    separator: str | None = None
    decimal: Mark | None = None
    dates: DateOrder | None = None
    case: Case | None = None
    missing: tuple[str, ...] = ()
    units: Mapping[str, str] = field(default_factory=dict)

    def match(self, present: list[str], named: bool) -> dict[str, str]:
        """The name in a new file of each feature, and of the target if the file has it."""
        if not (wanted := list(dict.fromkeys(column.name for column in self.features))):
            raise DataError("The model looks at no column, so it has one answer for every row.")
        if self.partial or (named and (self.named or set(wanted) <= set(present))):
            found = dict(zip(wanted, (present[j] for j in match_names(wanted, present))))  # noqa: B905
            spare = list(set(present) - set(found.values()))
            if self.target is not None and (target := find_name(self.target, spare)):
                found[self.target] = target
            return found
        if names := self.by_position(len(present)):
            return dict(zip(names, present, strict=True))
        raise DataError(
            f"The table has {len(present):,} columns and the model needs {len(wanted):,}. They "
            "cannot be matched by name, so give the same columns as in training, in that order."
        )

    def by_position(self, width: int) -> Sequence[str]:
        """What this many unnamed columns are: the training file's, with or without the target,
        or else the model's."""
        wanted = [column.name for column in self.features]
        unlabelled = [name for name in self.columns if name != self.target]
        choices = (self.columns, unlabelled, wanted, [*wanted, self.target or ""])
        return next((c for c in choices if len(c) == width and set(wanted) <= set(c)), ())
