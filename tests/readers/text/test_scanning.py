"""Each search through bytes gives what a regular expression does."""

import random
import re

from workings.readers.text import scanning
from workings.readers.text.dialect import Dialect


def test_scans_of_bytes(monkeypatch):
    monkeypatch.setattr(scanning, "_SCAN_BYTES", 4)
    rng, commas, spaces = random.Random(0), Dialect(","), Dialect(" ")
    for _ in range(3000):
        letters = rng.choice(["a  \n\t", 'a, "', "a\r\n", "01,\n", 'a \n\x0b\u00a0"', "aaa\0"])
        text = "".join(rng.choices(letters, k=rng.randint(0, 12)))
        data, unix = text.encode(), re.sub("\r\n?", "\n", text)
        assert scanning.newlines(data) == unix.encode()
        assert scanning.delimited(data, spaces) == spaces.delimited(unix).encode()
        assert scanning.delimited(data, commas).replace(b"\r\n", b"\n") == unix.encode()
        assert scanning.is_plain_ascii(data) == (text.isascii() and "\0" not in text)
        assert scanning.has_padded_quote(data, commas) == (', "' in text)
        assert scanning.has_leading_zero(data, commas) == bool(re.search("(^|[,\n])0[01]", text))
