"""How each database writes a name, a text, a double and a point in time."""

import math
import re
from dataclasses import dataclass
from decimal import Context, Decimal

from workings.errors import DataError, SettingError

# Whether these mean anything inside quotes depends on a session's settings or on the client, so
# they are never written there. Spark substitutes ${...} before it parses.
_UNSAFE = re.compile(r"([\x00-\x1f\x7f\\]|\$(?=\{))")
_DECIMALS = Context(prec=6, Emin=-999, Emax=999, traps=[])  # whatever the caller's own context is


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """In each template, {} stands for a column or a literal."""

    title: str
    quotes: str = '""'
    apostrophe: str = "''"
    string: str = "'{}'"
    character: str = "CHR({})"
    # A text column as it must be compared: by every character, trailing spaces too.
    exact_text: str = "{}"
    text_end: str = ""  # follows each literal that is compared with `exact_text`
    concatenates: bool = False  # has CONCAT in place of ||
    booleans: tuple[str, str] = ("FALSE", "TRUE")
    double: str = ""  # by default, an exponent makes a literal a double
    nan: str = ""  # the literal, where NaN can be stored, equals itself and is above all numbers
    is_nan: str = ""  # the test, where it can be stored but compares false
    time: str = "{}"
    time_literal: str = "TIMESTAMP '{}'"
    seconds: str
    # The label at the first place of `best` among `scores`, where CASE would work `best` out anew
    # for each class.
    pick: str = ""
    folds_case: bool = True  # of names, even in quotes
    longest_sum: int = 200  # each term nests the expression one deeper

    def name(self, column: str) -> str:
        opening, closing = self.quotes[0], self.quotes[1]
        if "\0" in column or not column or (self.title == "Spark" and "${" in column):
            raise DataError(f"{self.title} cannot name a column {column!r}; rename it and refit.")
        if self.title == "BigQuery":
            escaped = re.sub(r"[\x00-\x1f\\`]", lambda found: f"\\x{ord(found[0]):02x}", column)
            return f"`{escaped}`"
        return opening + column.replace(closing, 2 * closing) + closing

    def text(self, value: str) -> str:
        if "\0" in value and self.title == "PostgreSQL":
            raise DataError(f"PostgreSQL cannot hold the text {value!r}; change it and refit.")
        parts = [
            self.character.format(ord(part))
            if position % 2
            else self.string.format(part.replace("'", self.apostrophe))
            for position, part in enumerate(_UNSAFE.split(value))
            if part or not value
        ]
        if len(parts) == 1:
            return parts[0]
        return f"CONCAT({', '.join(parts)})" if self.concatenates else f"({' || '.join(parts)})"

    def number(self, value: float) -> str:
        """A literal that this database reads as exactly this double."""
        if self.title == "SQLite":
            return _sqlite_number(value)
        text = repr(value)
        if self.double:
            return self.double.format(text)
        return text if "e" in text else f"{text.removesuffix('.0')}e0"


def _sqlite_number(value: float) -> str:
    """SQLite reads decimals with a small error, which can tip one that is nearly halfway between
    two doubles. Such a value gets more digits, and one with a huge exponent is built exactly."""
    text = repr(value)
    if value == 0 or (text.endswith(".0") and abs(value) < 2**53):
        return text
    if 1e-50 < abs(value) < 1e50:
        # Seventeen digits are always within 0.46 of the gap between doubles.
        if len(text.partition("e")[0].replace(".", "").lstrip("-0")) == 17 and text[-2:] != ".0":
            return text
        error = abs(float(_DECIMALS.subtract(Decimal(text), Decimal.from_float(value))))
        gap = abs(value - math.nextafter(value, 0))
        return text if error < 0.48 * gap else f"{value:.17e}"
    fraction, power = math.frexp(value)
    steps, rest = divmod(abs(power - 53), 62)
    sign = "*" if power > 53 else "/"
    factors = f" {sign} {2**rest}" + f" {sign} {2**62}" * steps
    return f"(CAST({int(fraction * 2**53)} AS REAL){factors})"


# SQLite keeps dates as text, and its own functions round them to the millisecond.
_WHOLE_SECONDS = "substr({0}, 1, 19) || ltrim(substr({0}, 20), '.0123456789')"
_MICROSECONDS = "CAST(round(('0' || substr({0}, 20, 7)) * 1e6) AS INTEGER)"

DIALECTS = {
    "sqlite": Dialect(
        title="SQLite",
        quotes="``",  # it would read an unknown name in double quotes as a text
        character="char({})",
        booleans=("0", "1"),
        time=f"(datetime({_WHOLE_SECONDS}) || printf('.%06d', {_MICROSECONDS}))",
        time_literal="'{}'",
        seconds=f"((strftime('%s', {_WHOLE_SECONDS}) * 1000000 + {_MICROSECONDS}) / 1e6)",
        longest_sum=800,
    ),
    "postgres": Dialect(
        title="PostgreSQL",
        double="'{}'::float8",
        nan="'NaN'::float8",
        time_literal="'{}+00'",  # it takes the column's type, with or without a time zone
        seconds="EXTRACT(EPOCH FROM {})::float8",
        folds_case=False,
        longest_sum=800,
    ),
    "duckdb": Dialect(
        title="DuckDB",
        nan="'NaN'::DOUBLE",
        time="epoch_us({})",
        time_literal="epoch_us(TIMESTAMP '{}')",
        seconds="(epoch_us({}) / 1e6)",
        pick="([{labels}])[list_position([{scores}], {best})]",
    ),
    "mysql": Dialect(
        title="MySQL",
        quotes="``",
        string="_utf8mb4'{}'",
        character="CHAR({} USING utf8mb4)",
        exact_text="CAST(CONVERT({} USING utf8mb4) AS BINARY)",
        concatenates=True,
        seconds="(TIMESTAMPDIFF(MICROSECOND, TIMESTAMP '1970-01-01 00:00:00', {}) / 1e6)",
    ),
    "tsql": Dialect(
        title="SQL Server",
        quotes="[]",
        string="N'{}'",
        character="NCHAR({})",
        # Even a binary collation ignores trailing spaces, so each side gets a last character.
        exact_text="(CAST({} AS NVARCHAR(MAX)) + N'|') COLLATE Latin1_General_100_BIN2",
        text_end="|",
        concatenates=True,
        booleans=("0", "1"),
        time_literal="CAST('{}' AS DATETIME2)",
        seconds="(DATEDIFF_BIG(MICROSECOND, CAST('1970-01-01' AS DATETIME2), {}) / 1e6)",
    ),
    "bigquery": Dialect(
        title="BigQuery",
        quotes="``",
        apostrophe="\\'",
        is_nan="IS_NAN({})",
        time="CAST({} AS TIMESTAMP)",
        seconds="(UNIX_MICROS(CAST({} AS TIMESTAMP)) / 1e6)",
    ),
    "snowflake": Dialect(
        title="Snowflake",
        double="'{}'::DOUBLE",
        nan="'NaN'::DOUBLE",
        time_literal="'{}'::TIMESTAMP_NTZ",
        seconds="(DATE_PART(EPOCH_MICROSECOND, {}::TIMESTAMP_NTZ) / 1e6::DOUBLE)",
        folds_case=False,
    ),
    "spark": Dialect(
        title="Spark",
        quotes="``",
        apostrophe="\\'",
        nan="CAST('NaN' AS DOUBLE)",
        pick="ELEMENT_AT(ARRAY({labels}), CAST(ARRAY_POSITION(ARRAY({scores}), {best}) AS INT))",
        seconds="(UNIX_MICROS(CAST({} AS TIMESTAMP)) / 1e6)",
    ),
}
_ALIASES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql"}


def find_dialect(name: str) -> Dialect:
    key = re.sub("[ _-]", "", str(name).lower())
    if (dialect := DIALECTS.get(_ALIASES.get(key, key))) is None:
        raise SettingError(f"dialect must be one of {', '.join(DIALECTS)}; got {name!r}.")
    return dialect
