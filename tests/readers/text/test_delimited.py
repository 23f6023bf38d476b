"""The ways a text table is saved, against the clean file."""

import csv
import io
import unicodedata

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from workings import DataError, SettingError, read_table
from workings.readers.text import delimited

HEADER = ["town", "width", "count", "kind"]
ROWS = [
    [["Zürich", "Besançon", "Oslo"][i % 3], f"{1.25 + i * 7 % 11}", str(900 + 37 * i), "ab"[i % 2]]
    for i in range(30)
]
CLEAN = pl.DataFrame(ROWS, HEADER, orient="row").cast({"width": pl.Float64, "count": pl.Int64})


def text(rows=(HEADER, *ROWS), separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def each(change, rows=(HEADER, *ROWS)):
    return [[change(cell) for cell in row] for row in rows]


COMMAS = each(lambda cell: cell.replace(".", ","))
SAME = {
    "clean": text(),
    "semicolons": text(separator=";"),
    "tabs": text(separator="\t"),
    "bars": text(separator="|"),
    "one space": text(separator=" "),
    "left aligned": text(each(lambda cell: cell.ljust(10)), ""),
    "right aligned": text(each(lambda cell: cell.rjust(10)), ""),
    "crlf": text(end="\r\n"),
    "cr": text(end="\r"),
    "no last newline": text().rstrip(),
    "decimal commas": text(COMMAS, ";"),
    "decimal commas in tabs": text(COMMAS, "\t"),
    "quoted decimal commas": text(each('"{}"'.format, COMMAS)),
    "utf-16": text(separator="\t").encode("utf-16"),
    "utf-16 without a mark": text().encode("utf-16-le"),
    "windows-1252": text().encode("cp1252"),
    "byte-order mark": text().encode("utf-8-sig"),
    "decomposed": unicodedata.normalize("NFD", text()),
    "decomposed once": text().replace("ü", "u\u0308", 1),
    "title": "Survey of 2024\n\n" + text(),
    "title with commas": "Survey, final, v2\nBy us, for you\n" + text(separator=";"),
    "padded title": "Survey,,,\n,,,\nExported,2024-01-31,,\n" + text(),
    "title over aligned": "Survey of the towns\n\n" + text(each(lambda c: c.ljust(10)), ""),
    "comments": "# one, two, three, four, five, six\n# seven\n" + text(),
    "group names": "place,size,size,\n" + text(),
    "sep line": "sep=;\n" + text(separator=";"),
    "empty rows": "\n\n" + text([HEADER, [], *ROWS[:4], [""] * 4, ["  "], *ROWS[4:], [""] * 4, []]),
    "empty columns": text([["", *row[:2], "", *row[2:]] for row in (HEADER, *ROWS)]),
    "trailing separator": text(end=",\n"),
    "trailing separator on rows": text([HEADER]) + text(ROWS, end=",\n"),
    "trailing separator on header": text([HEADER], end=",\n") + text(ROWS),
    "spaces": text(each(" {} ".format)),
    "quoted": text(each('"{}"'.format)),
    "spaces around quotes": text(each(' "{}" '.format)),
    "single quotes": text(each("'{}'".format)),
    "thousands": text([HEADER, *([t, w, f'"{int(c):,}"', k] for t, w, c, k in ROWS)]),
    "thousands by points": text(
        [HEADER, *([t, w, f"{int(c):_}".replace("_", "."), k] for t, w, c, k in COMMAS[1:])], ";"
    ),
    "thousands by spaces": text(
        [HEADER, *([t, w, f"{int(c):_}".replace("_", "\u202f"), k] for t, w, c, k in ROWS)]
    ),
    "currency": text([HEADER, *([t, f"${w}", f"{c} €", k] for t, w, c, k in ROWS)]),
    "a unit on every value": text([HEADER, *([t, w, f"{c} kg", k] for t, w, c, k in ROWS)]),
}
TOTALS = [str(CLEAN["width"].sum()), str(CLEAN["count"].sum())]
WARNED = {
    "units": (text([HEADER, ["", "mm", "n", ""], *ROWS]), "line 2.*units"),
    "all units": (text([HEADER, ["name", "(mm)", "n", "class"], *ROWS]), "line 2.*units"),
    "totals": (text() + "Total,1,2,\n", "line 32.*totals"),
    "unnamed totals": (text() + text([["", *TOTALS, ""]]), "line 32.*totals"),
    "footnote": (text() + "\nSource: a survey\n", "line 33.*footnote"),
    "joined files": (text([HEADER, *ROWS[:9], HEADER, *ROWS[9:]]), "header.*line 11"),
    "case": (text().replace("Oslo", "OSLO", 1), "'town'.*'OSLO' on line 4"),
}
REFUSED = {
    "short row": (text([HEADER, *ROWS[:5], ROWS[5][:3], *ROWS[6:]]), "Line 7 has 3 cell"),
    "short last row": (text([HEADER, *ROWS, ROWS[0][:2]]), "Line 32 has 2 cell"),
    "long row": (text([HEADER, *ROWS[:5], [*ROWS[5], "x"], *ROWS[6:]]), "Line 7 has 5 cell"),
    "long first row": (text([HEADER, [*ROWS[0], "x"], *ROWS[1:]]), "Line 2 has 5 cell"),
    "stray word": (text().replace(",1011,", ",many,"), "'count'.*'many' on line 5"),
    "stray word first": (text().replace(",900,", ",many,"), "'count'.*'many' on line 2"),
    "stray among decimals": (text().replace("8.25", "wide", 1), "'width'.*'wide' on line 3"),
    "two decimal marks": (text(COMMAS, ";").replace("8,25", "8.25", 1), "'8.25' on line 3"),
    "short codes by case": (text().replace(",a\n", ",A\n", 1), "'kind'.*--case"),
    "open quote": (text().replace("Oslo", '"Oslo', 1), "Line 4.*never closed"),
    "two open quotes": (text().replace("Oslo", '"Oslo', 2), "Line 4.*never closed"),
    "empty": ("", "empty"),
    "blank": ("\n ,\n", "empty"),
    "header only": (text([HEADER]), "no rows"),
    "json": ('[{"a": 1}]', "JSON"),
    "binary": (bytes(range(32)) * 50, "neither text"),
}


@pytest.fixture(params=["whole", "in blocks"])
def blocks(request, monkeypatch):
    if request.param == "in blocks":
        monkeypatch.setattr(delimited, "BLOCK_BYTES", 64)
        monkeypatch.setattr(delimited, "_HEAD_BYTES", 0)
        monkeypatch.setattr(delimited, "HEAD_ROWS", 80)


@pytest.mark.parametrize("form", SAME)
def test_same_as_the_clean_file(form, write, blocks):
    assert_frame_equal(read_table(write(SAME[form])), CLEAN, check_exact=True)


@pytest.mark.parametrize("form", WARNED)
def test_same_with_a_warning(form, write, blocks):
    content, message = WARNED[form]
    with pytest.warns(UserWarning, match=message):
        assert_frame_equal(read_table(write(content)), CLEAN, check_exact=True)


@pytest.mark.parametrize("form", REFUSED)
def test_refused_with_the_place_and_cause(form, write, blocks):
    content, message = REFUSED[form]
    with pytest.raises(DataError, match=f"table.csv: .*{message}"):
        read_table(write(content))


@pytest.mark.parametrize("above", ["", "Survey of 2024\n", "Survey of 2024,,,\n,,,\n"])
def test_no_header(write, above):
    found = read_table(write(above + text(ROWS)))
    assert (found.columns, found.rows()) == (["x0", "x1", "x2", "x3"], CLEAN.rows())


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("1,2,3,4\n5,6,7,8\n", ["x0", "x1", "x2", "x3"], 2),
        ("0,1,a\n1,0,b\n1,1,b\n0,0,b\n", ["x0", "x1", "x2"], 4),
        ("5.1,rare\n4.9,usual\n4.7,usual\n4.6,usual\n", ["x0", "x1"], 4),
        ("y,n,a\nn,n,b\ny,y,a\nn,y,b\n", ["x0", "x1", "x2"], 4),
        ("a,b,class\na,x,p\nb,y,q\na,y,p\nb,x,q\n", ["a", "b", "class"], 4),
        ("sky,play\nsun,yes\nrain,no\n", ["sky", "play"], 2),
        ("a,b\n1,x\n", ["a", "b"], 1),
        ("1.5,x\n", ["x0", "x1"], 1),
        (",,3\n1,2,3\n4,5,6\n7,8,9\n", ["x0", "x1", "x2"], 4),
        ("Na,K,class\n1.5,2,a\n2.5,3,b\n", ["Na", "K", "class"], 2),
        ("0,1,2\n" + "0.5,1.5,1\n2.5,0.25,0\n", ["0", "1", "2"], 2),
        ("2019,2020,kind\n" + "5,7,a\n3,1,b\n" * 12, ["2019", "2020", "kind"], 24),
        ("Exported,2024-01-31\nBy,us\n\nx,y\n1,a\n2,b\n3,a\n4,b\n", ["x", "y"], 4),
        ("x,y\n\n1,a\n2,b\n", ["x", "y"], 2),
        (",a,a\n0,1,2\n1,3,4\n", ["x0", "a", "a_2"], 2),
        ("# a b\n1.0e+00 2.0e+00\n3.0e+00 4.0e+00\n", ["a", "b"], 2),
        ("1,5  2,5\n3,5  4,5\n", ["x0", "x1"], 2),
        ("1,5;2,5\n3,5;4,5\n", ["x0", "x1"], 2),
        ("tags,y\na|b|c|d,1\ne|f|g|h,0\ni|j|k|l,1\n", ["tags", "y"], 3),
        ("x,y\n1,a;b\n2,c;d\n3,e;f\n", ["x", "y"], 3),
        ("size\n1\n2\n", ["size"], 2),
    ],
)
def test_header_rule(write, content, names, rows):
    found = read_table(write(content))
    assert (found.columns, len(found)) == (names, rows)


def test_row_names_as_r_writes_them(write):
    with pytest.warns(UserWarning, match="row names"):
        found = read_table(write('"a" "b"\n"1" 2.5 "p q"\n"2" 3.5 "r"\n'))
    assert found.row(0, named=True) == {"x0": 1, "a": 2.5, "b": "p q"}
    with pytest.raises(DataError, match="Line 2"):
        read_table(write("x,y\n1,5,a\n7,5,b\n3,5,a\n"))


def test_an_accent_astride_the_sampled_bytes(write):
    content = ("a,b\né,1\n" + "x,2\n" * 262_141).encode()
    content += b"x" * ((1 << 20) - 1 - len(content)) + "é,3\n".encode()
    assert read_table(write(content))["a"][0] == "é"


def test_aligned_text_with_phrases_and_blanks(write):
    lines = [
        "home town   size  kind",
        "New York     1.5  a",
        "Oslo              b",
        "Rio Claro   12.5  a",
    ]
    found = read_table(write("\n".join(lines)))
    assert found.columns == ["home town", "size", "kind"]
    assert found.rows() == [("New York", 1.5, "a"), ("Oslo", None, "b"), ("Rio Claro", 12.5, "a")]


def test_a_short_row_of_spaced_text_is_not_taken_for_a_gap(write):
    with pytest.raises(DataError, match="Line 3"):
        read_table(write("1 0 1\n0 1 1\n1 0\n0 0 0\n"))


def test_stray_and_escaped_quotes_stay_in_the_value(write):
    assert read_table(write('a,b\n5" nail,1\n6" nail,2\n'))["a"].to_list() == ['5" nail', '6" nail']
    assert read_table(write('a,b\n"say \\"hi\\" now",1\nx,2\n'))["a"][0] == 'say "hi" now'
    assert read_table(write("a,b\n'90s,1\nrock 'n' roll,2\n"))["a"][0] == "'90s"


def test_lines_are_counted_through_quoted_newlines(write, blocks):
    content = "note,x\n" + '"two\nlines",1\n' * 300 + "end,oops\nend,2\n"
    with pytest.raises(DataError, match="'oops' on line 602"):
        read_table(write(content))


def test_what_comes_late_still_decides(write, blocks):
    content = "n,code,word\n" + "1,12345,a\n2,54321,b\n" * 300 + "1.5,02134,é\n"
    assert read_table(write(content.encode("cp1252"))).row(-1) == (1.5, "02134", "é")


@pytest.mark.parametrize(("late", "value"), [("1.204,5", 1204.5), ("n.d.", None)])
def test_decimal_commas_with_a_late_odd_spelling(write, blocks, late, value):
    content = "x;y\n" + "0,125;a\n1,234;b\n" * 150 + f"{late};a\n"
    assert read_table(write(content), missing="n.d.")["x"].to_list() == [0.125, 1.234] * 150 + [
        value
    ]


def test_gap_words_are_gaps_only_among_numbers(write, blocks):
    content = "x,n,region\r\n" + "0.5,1,NA\r\nNA,?,\r\n\r\n" * 100
    assert read_table(write(content)).rows() == [(0.5, 1, "NA"), (None, None, None)] * 100


def test_overrides(write):
    path = write("x;y\n1;2\na;b\n3;4\n5;6\n7;8\n")
    found = read_table(path, skip=2, header=True, skip_end=1, separator=";", drop="B")
    assert found.to_dict(as_series=False) == {"a": [3, 5]}
    assert len(read_table(write("a,b\nc,d\n"), header=False)) == 2
    assert len(read_table(write(text() + "Total,1,2,\n"), skip_end=0)) == 31
    assert (
        read_table(write("語,b\n山,1\n".encode("shift_jis")), encoding="shift_jis").row(0)[0]
        == "山"
    )
    with pytest.raises(DataError, match="--encoding"):
        read_table(write("é,b\n".encode("cp1252")), encoding="utf-8")


@pytest.mark.parametrize(
    "bad", [{"skip": -1}, {"separator": "ab"}, {"encoding": "hex"}, {"dates": "iso"}, {"case": 1}]
)
def test_bad_options(write, bad):
    with pytest.raises(SettingError):
        read_table(write(text()), **bad)


def test_a_name_is_not_a_pattern(write):
    write("a,b\n9,9\n", "d1.csv")
    assert read_table(write("a,b\n1,2\n", "d[1]:x.csv")).row(0) == (1, 2)


def test_limits(write, monkeypatch):
    monkeypatch.setattr("workings.readers.request.MAX_CELLS", 100)
    with pytest.raises(DataError, match="limit is 100 cells"):
        read_table(write(text()))
    with pytest.raises(DataError, match="limit is 100,000"):
        read_table(write("1," * 100_001))


words = st.text("xyz,;\"\n 'é\\", min_size=1, max_size=6).map(lambda word: f"w{word}w")


@given(
    st.lists(st.tuples(words, st.floats(allow_nan=False), st.none() | st.integers(-999, 999))),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    st.sampled_from(",;\t"),
)
def test_whatever_the_csv_module_writes_reads_back(tmp_path_factory, rows, quoting, separator):
    rows = [("ww", 0.5, 1), *rows]
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, quoting=quoting).writerows([("a", "b", "c"), *rows])
    path = tmp_path_factory.mktemp("round") / "t.csv"
    path.write_bytes(stream.getvalue().encode())
    assert read_table(path, case="keep").rows() == rows


@pytest.mark.parametrize("early", ["NA", "+44", "?"])
@pytest.mark.parametrize("late", [["007"], ["B", "C"] * 200])
def test_whole_numbers_that_prove_to_be_codes_keep_their_spelling(early, late, write, blocks):
    codes = ["1", "2"] * 100 + [early] + ["1", "2"] * 50 + late
    rows = "".join(f"{code},{i % 7}\n" for i, code in enumerate(codes))
    assert read_table(write("code,n\n" + rows))["code"].to_list() == codes
