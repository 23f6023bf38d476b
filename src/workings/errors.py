"""The refusals. Each message names the cause and, where there is one, the fix."""


class WorkingsError(ValueError):
    """A mistake in what was given; the command line prints it without a traceback."""


class DataError(WorkingsError):
    """The table, labels, weights or text cannot be used as they are."""


class DataTypeError(DataError, TypeError):
    """A value of a type that no column can hold."""


class PrecisionError(DataError):
    """Whole numbers too large for float64. The second argument is the name of their column."""

    def __str__(self) -> str:
        return str(self.args[0])


class SettingError(WorkingsError):
    """A parameter or flag is out of range, or does not go with another."""


class ModelFileError(WorkingsError):
    """A model file is cut, corrupt, too large or from a newer release."""
