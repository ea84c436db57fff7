"""Text files as users save them give the clean file's numbers, or a message with the cause and the fix."""

import gzip
import io
import lzma

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from inlier import InlierError
from inlier._io import Choice, TextFormat, delimited, read_table

CLEAN = "x,y\n1.5,-2.25\n0.5,1234.5\n3,4.75\n"
VALUES = [[1.5, -2.25], [0.5, 1234.5], [3, 4.75]]
BODY = CLEAN.removeprefix("x,y\n")
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, columns=None, **text_format):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, Choice(columns), TextFormat(**text_format))

    return read


SAME_TABLE = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no bom": CLEAN.replace(",", "\t").encode("utf-16-le"),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzipped utf-16": gzip.compress(EUROPEAN.encode("utf-16")),
    "full-width": CLEAN.replace("1.5", "\uff11\uff0e\uff15"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no final newline": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "padded": CLEAN.replace(",", " , "),
    "aligned": "   x       y\n 1.5   -2.25\n 0.5  1234.5 \n   3    4.75\n",
    "decimal commas": EUROPEAN,
    "quoted decimal commas": 'x,y\n"1,5","-2,25"\n"0,5","1234,5"\n3,"4,75"\n',
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands spaces": EUROPEAN.replace("1234", "1\N{NO-BREAK SPACE}234"),
    "minus sign": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,\n  \n"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "trailing delimiters on data": "x,y\n" + BODY.replace("\n", ",\n"),
    "pandas index": ",x,y\n7,1.5,-2.25\n2,0.5,1234.5\n9,3,4.75\n",
    "R row names": '"x" "y"\n"1" 1.5 -2.25\n"2" 0.5 1234.5\n"3" 3 4.75\n',
    "quoted text": 'x,note,y\n1.5,"a, b",-2.25\n0.5,"two\nlines",1234.5\n3,"5"" nail",4.75\n',
}

SAME_TABLE_WITH_NOTE = {
    "title": ("Survey of May\n\n" + CLEAN, "above line 3"),
    "padded title": ("Survey,\n,\n" + CLEAN, "above line 3"),
    "title with a comma": ("Survey, 2024\n" + CLEAN, "above line 2"),
    "comments": ("# made on 3 May\n# by Ann, Bob\n" + CLEAN, "above line 3"),
    "excel's sep line": ("sep=;\n" + EUROPEAN, "above line 2"),
    "units": ("x,y\nm,kg\n" + BODY, "Skipped line 2"),
    "cp1252": (EUROPEAN.replace("\n", ";Zo\u00eb\n").encode("cp1252"), "as cp1252"),
    "remark between rows": (CLEAN.replace("\n3,", "\nSecond day\n3,"), "Skipped line 4"),
    "statistics": ("k,x,y\na,1.5,-2.25\nb,0.5,1234.5\nMax,3,4.75\nTotal,5,1237\nMean,2,4\nSD,1,2\n", "Skipped line 5"),
    "footer": (CLEAN + "Source: our own\n", "Skipped line 5"),
    "total": ("k,x,y\na,1.5,-2.25\nb,0.5,1234.5\nc,3,4.75\nTotal,5,1237\n", "Skipped line 5"),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_spellings_of_one_table(read, content):
    table = read(content)
    assert_array_equal(table.values, VALUES)
    assert (table.names, table.notes) == (("x", "y"), ())


@pytest.mark.parametrize(("content", "note"), SAME_TABLE_WITH_NOTE.values(), ids=SAME_TABLE_WITH_NOTE)
def test_skipped_lines_are_reported(read, content, note):
    table = read(content)
    assert_array_equal(table.values, VALUES)
    assert table.names == ("x", "y")
    assert note in table.notes[0]


@pytest.mark.parametrize("content", [BODY, "\ufeff" + BODY, "Survey\n" + BODY, EUROPEAN.removeprefix("x;y\n")])
def test_without_a_header_the_first_row_is_data(read, content):
    table = read(content)
    assert_array_equal(table.values, VALUES)
    assert table.names == ("0", "1")
    assert "no header" in table.notes[-1]


@pytest.mark.parametrize("shape", [(1, 3), (40, 1), (40, 3), (60, 768)])
@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize("named", [False, True])
def test_savetxt_round_trips_exactly(read, shape, delimiter, named):
    values = np.random.default_rng(0).normal(size=shape)
    names = tuple(f"dim{column}" if named else str(column) for column in range(shape[1]))
    file = io.StringIO()
    np.savetxt(file, values, delimiter=delimiter, header=delimiter.join(names) if named else "")
    table = read(file.getvalue())
    assert_array_equal(table.values, values)
    assert table.names == names


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("0,1\n" + BODY, VALUES),
        (",0,1\n0,1.5,-2.25\n1,0.5,1234.5\n2,3,4.75\n", VALUES),
        (",0,1\n0,5,7\n1,3,9\n", [[5, 7], [3, 9]]),
        ("0,1,kind\n1.5,2.5,a\n3.5,4.5,b\n", [[1.5, 2.5], [3.5, 4.5]]),
    ],
)
def test_pandas_default_names_are_not_data(read, content, values):
    table = read(content, ["0", "1"])
    assert_array_equal(table.values, values)
    assert_array_equal(read(content).values, values)


@pytest.mark.parametrize("missing", ["", "NA", "n/a", "NaN", "null", "#N/A", "-", "."])
def test_missing_cells_keep_their_row(read, missing):
    table = read(CLEAN.replace("1.5", missing))
    assert_array_equal(table.values, [[np.nan, -2.25], *VALUES[1:]])
    assert table.notes == ("Values are missing in 1 of the 3 rows, most often in column 'x'.",)


@pytest.mark.parametrize("stray", ["oops", "#DIV/0!", "<0.5", "(1.5)", "1_5"])
def test_stray_text_is_missing_and_reported(read, stray):
    table = read(CLEAN.replace("1.5", stray))
    assert_array_equal(table.values, [[np.nan, -2.25], *VALUES[1:]])
    assert f"{stray!r} on line 2, in column 'x'" in table.notes[0]


def test_stray_text_in_a_single_column(read):
    table = read("body mass\n1.5\n2.5\nabout 3\n4.5\n5.5\n")
    assert table.names == ("body mass",)
    assert_array_equal(table.values[:, 0], [1.5, 2.5, np.nan, 4.5, 5.5])


def test_prose_does_not_hide_the_delimiter(read):
    prose = '"' + "we sold 3 of the 12 on the day\n" * 4 + '"'
    assert_array_equal(read("text,x\n" + f"{prose},1.5\n" * 7).values, [[1.5]] * 7)


def test_cells_far_below_the_sample_count(read):
    table = read("x,y,late\n" + "1,2,\n" * 20_000 + "0.5,oops,7\n")
    assert table.values.shape == (20_001, 3)
    assert_array_equal(table.values[-1], [0.5, np.nan, 7])
    assert "line 20002" in table.notes[0]


def test_text_and_ids_are_left_out_and_named(read):
    rows = "".join(f"{900 - 7 * i},{i + 1},s{i},{i}_1,2024-01-0{i + 1},,{i * i},{i / 2}\n" for i in range(6))
    table = read("user_id,n,name,well,day,spare,grid,x\n" + rows)
    assert table.names == ("grid", "x")
    assert table.left_out == {
        "user_id": "id",
        "n": "row number",
        "name": "text",
        "well": "text",
        "day": "text",
        "spare": "empty",
    }


def test_columns_are_chosen_by_name_or_pattern(read):
    table = read("id,e1,mass [kg],e2\n1,2,3,4\n5,6,7,8\n", ["mass [kg]", " e*", "id", "e1"])
    assert table.names == ("mass [kg]", "e1", "e2", "id")
    assert_array_equal(table.values, [[3, 2, 4, 1], [7, 6, 8, 5]])


@pytest.mark.parametrize(
    ("content", "message", "fix", "values"),
    [
        ("z\n1,5\n2,25\n", "line 2 could be one number or two", {"decimal": ","}, [[1.5], [2.25]]),
        ("1,5\n2,25\n", "--delimiter ,", {"delimiter": ","}, [[1, 5], [2, 25]]),
        ("x;y\n1.234;5\n2.500;6\n", "--decimal", {"decimal": ","}, [[1234, 5], [2500, 6]]),
        ("x\ty\n1,234\t5\n2,500\t6\n", "--decimal", {"decimal": "."}, [[1234, 5], [2500, 6]]),
        ("2019,2020\n" + BODY, "--header", {"header": True}, VALUES),
        ("0,1,2\n5,3,8\n", "--no-header", {"header": False}, [[0, 1, 2], [5, 3, 8]]),
        ("oops,1.5\n" + BODY, "--no-header", {"header": False}, [[np.nan, 1.5], *VALUES]),
        ('k\tx\na\t1.5\n"So he said\t2.5\n', "--no-quotes", {"quotes": False}, [[1.5], [2.5]]),
        ("Ann,Bob,Cy\n" + BODY, "--skip 1", {"skip": 1}, VALUES),
        (CLEAN.replace("x", "Ѓ").encode("cp1251"), "--encoding", {"encoding": "cp1251"}, VALUES),
    ],
)
def test_ambiguity_names_the_flag_that_settles_it(read, content, message, fix, values):
    with pytest.raises(InlierError, match=message):
        read(content)
    assert_array_equal(read(content, **fix).values, values)


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("", None, "empty"),
        ("x,y\n", None, "no rows of numbers"),
        (CLEAN + "1\n", None, "line 5 has 1"),
        (CLEAN + "1,2,3\n", None, "line 5 has 3"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", None, "2 against 4"),
        ('x,k\n1.5,a\n2.5,b\n3.5,"c\n4.5,d\n', None, "line 4 .* quotation marks"),
        ("id,name\n4,a\n9,b\n", None, "no column holds measurements"),
        (CLEAN, ["z"], "The columns are x, y"),
        ("height,k\n1.5,a\n", ["Height"], "Did you mean 'height'"),
        ("height,k\n1.5,a\n", ["k"], "'k' is text, such as 'a' on line 2"),
        ('x,k\n1.5,a\n2.5,"b\n3.5,c\n4.5,"d\n5.5,e\n', None, "line 3 .* quotation marks"),
        ("x,y\n1.5,2\n(2.5),3\n0.5,1\n3.5-,7\n4.5,1\n", None, "'x' has 2 cells .* may be negative"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], None, "not a whole gzip file"),
        (lzma.compress(CLEAN.encode()), None, "not text, but application/x-xz"),
        ("x,x\n" + BODY, ["x"], "2 columns are named 'x'"),
    ],
)
def test_errors_name_the_file_and_the_cause(read, content, columns, message):
    with pytest.raises(InlierError, match=rf"data\.csv: .*{message}"):
        read(content, columns)


def test_a_file_name_is_not_a_pattern(tmp_path):
    (tmp_path / "a1.csv").write_text("z\n9.5\n")
    (tmp_path / "a[1].csv").write_text(CLEAN)
    assert_array_equal(read_table(tmp_path / "a[1].csv").values, VALUES)


def test_a_first_name_may_look_like_the_mark_of_a_binary_file(read):
    assert read(CLEAN.replace("x", "BMI")).names == ("BMI", "y")


def test_json_is_not_taken_for_csv(tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"emb": [1.5, 2.5, 3.5]}\n' * 5)
    with pytest.raises(InlierError, match="JSON cannot be read"):
        read_table(tmp_path / "rows.jsonl")


def test_codes_and_dates_are_not_used_unless_named(read):
    content = (
        "area,tweet,well_id,zip,day,x\n"
        "02134,1745234567890123457,1.1,90210,20240105,20241350\n"
        "90210,1745234567890123999,1.10,10001,20231231,20240105\n"
    )
    assert read(content).left_out == {"area": "id", "tweet": "id", "well_id": "id", "zip": "id", "day": "date"}
    assert_array_equal(read(content, ["area", "day"]).values, [[2134, 20240105], [90210, 20231231]])


def test_a_category_is_not_taken_for_a_total(read):
    assert_array_equal(read("pooling,x\nmean,1.5\nmax,2.5\nmean,3.5\n").values, [[1.5], [2.5], [3.5]])


def test_a_total_with_no_label_is_reported(read):
    assert read(CLEAN + "1,1\n6,1238\n").notes[0].startswith("Line 6 is the sum of the rows above")


def test_the_decimal_mark_may_first_appear_far_down(read):
    whole = "x;y\n" + "7;5\n" * 10_000
    assert_array_equal(read(whole + "1,5;2.000\n").values[-1], [1.5, 2000])
    with pytest.raises(InlierError, match=r"'1\.500' could be 1\.5 or 1500"):
        read(whole + "1.500;2\n")


def test_a_cell_may_hold_a_whole_document(read):
    assert_array_equal(read("text,x\n" + f'"{"a b, " * 30_000}",1.5\n' * 2).values, [[1.5]] * 2)


def test_a_row_of_na_is_not_a_blank_row(read):
    assert_array_equal(read(CLEAN + "NA,NA\n\n1.5,2.5\n").values[3:], [[np.nan, np.nan], [1.5, 2.5]])


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("tail", "note"),
    [("", None), ("Second day\n\n", "Skipped line 8,"), ("a,oops,1.5\n", "'oops' on line 8,")],
)
def test_prose_and_remarks_are_split_by_arrow(read, monkeypatch, line_end, tail, note):
    monkeypatch.delattr(delimited, "grid_of")
    prose = "".join(f'"She said, ""two\nlines""",{row}\n' for row in BODY.splitlines())
    table = read(f"text,x,y\n{prose}{tail}".replace("\n", line_end))
    assert_array_equal(table.values[:3], VALUES)
    assert note in table.notes[0] if note else not table.notes
