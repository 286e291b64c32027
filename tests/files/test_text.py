import warnings

import numpy as np
import pytest

from algset import read_points
from algset.files.points import read_frame

POINTS = [[1.5, -2.25, 1000.125], [0.1, 4.0, 5e-07], [7.0, 8.5, -9.75]]
BODY = "1.5,-2.25,1000.125\n0.1,4,5e-07\n7,8.5,-9.75\n"
CLEAN = "x,y,z\n" + BODY
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "points.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_points(path, **options)

    return read


SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n  \n,,\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": "  " + CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "tabs and spaces": "x y\tz\n1.5 -2.25\t1000.125\n0.1 4\t5e-07\n7 8.5\t-9.75\n",
    "spaces after commas": CLEAN.replace(",", " , "),
    "semicolons": CLEAN.replace(",", ";"),
    "semicolons and decimal commas": EUROPEAN,
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "spaces and decimal commas": EUROPEAN.replace(";", " "),
    "quoted decimal commas": '"' + EUROPEAN.strip().replace(";", '","').replace("\n", '"\n"') + '"',
    "thousands": CLEAN.replace("1000.125", '"1,000.125"'),
    "European thousands": EUROPEAN.replace("1000,125", "1.000,125"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "a trailing delimiter on one row": CLEAN.replace("5e-07", "5e-07,"),
    "leading delimiters": "," + CLEAN.replace("\n", "\n,"),
    "typeset minus": CLEAN.replace("-", "−"),
    "Fortran exponent": CLEAN.replace("5e-07", "5.0D-07"),
    "comments": "# scan 12\n" + CLEAN.replace("\n7", "\n% second pass, 3, 4\n7") + "# end",
    "a long preamble": "# note\n" * 1000 + CLEAN,
    "runs of tabs": "x\t\ty\t\tz\n1.5\t\t-2.25\t1000.125\n0.1\t\t4\t\t5e-07\n7\t8.5\t\t\t-9.75\n",
    "runs of tabs under single ones": "x\ty\tz\n" + BODY.replace(",", "\t\t"),
    "MATLAB's header": "% x,y,z\n" + BODY,
    "commented names and units": "# x y z\n# mm mm s\n" + BODY.replace(",", " "),
    "a comment with a quote": '# a, "b\n' + CLEAN,
    "a code fence": f"```csv\n{CLEAN}```\n",
    "delimiters that end all rows but the header": "x,y,z\n" + BODY.replace("\n", ",\n"),
    "NumPy's header": "# x,y,z\n" + BODY,
    "CloudCompare's header": "//x y z\n" + BODY.replace(",", " "),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_gives_the_clean_points(read, content):
    frame = read(content)
    assert list(frame) == ["x", "y", "z"]
    assert frame.to_numpy().tolist() == POINTS


@pytest.mark.parametrize("delimiter", ",;\t ")
def test_a_file_without_a_header_keeps_its_first_row(read, delimiter):
    frame = read(BODY.replace(",", delimiter))
    assert list(frame) == ["x0", "x1", "x2"]
    assert frame.to_numpy().tolist() == POINTS


def prefixed(*starts):
    return "".join(start + line for start, line in zip(starts, BODY.splitlines(keepends=True), strict=True))


ANNOUNCED = {
    "title": ("Scan of 3 May\n\n" + CLEAN, "Scan of 3 May"),
    "padded title": ("Scan,,\nPoints,3,\n" + CLEAN, "Points,3"),
    "title of three words": (("Scan,of,May\n" + CLEAN).replace(",", " "), "Scan of May"),
    "count": ("3\n" + BODY.replace(",", " "), "'3'"),
    "units": ("x,y,z\nmm,mm,mm\n" + BODY, "mm,mm,mm"),
    "no units": ("x,y,z\n-,-,-\n" + BODY, "-,-,-"),
    "numbered rows": (",x,y,z\n0,1.5,-2.25,1000.125\n1,0.1,4,5e-07\n2,7,8.5,-9.75\n", "left out 'index'"),
    "both numbered": (",0,1,2\n0,1.5,-2.25,1000.125\n1,0.1,4,5e-07\n2,7,8.5,-9.75\n", "left out 'index'"),
    "a commented point": (CLEAN + "#1,2,3\n", "commented lines that look like points"),
    "a last column that few rows have": (CLEAN.replace("z", "z,kind").replace("5e-07", "5e-07,a"), "left out 'kind'"),
    "text": ("x,y,z,note\n" + BODY.replace("\n", ',"a, b"\n'), "left out 'note'"),
    "a line break in a cell": ("x,y,z,note\n" + BODY.replace("\n", ',"a\n# b"\n'), "left out 'note'"),
    "inches above a comment": ("x,y,z,note\n" + BODY.replace("\n", ',5" pipe\n# b\n'), "left out 'note'"),
    "colours": ("c,x,y,z\n" + prefixed("#ff0000,", "red,", "#00FF00,"), "left out 'c'"),
    "colours without a header": (prefixed("#f00,", "#0f0,", "#00f,"), "left out 'x0'"),
    "a commented name": ("n,x,y,z\n" + prefixed("a,", "b,", "#1,1,2,3\nc,"), "look like points: 4"),
    "numbered samples": ("n,x,y,z\n" + prefixed("#1,", "#2,", "#3,"), "left out 'n'"),
    "identifiers": ("point_id,x,y,z\n" + prefixed("007,", "12,", "9007199254740993,"), "left out 'point_id'"),
    "digits and underscores": ("n,x,y,z\n" + prefixed("1_1,", "1_2,", "2_1,"), "left out 'n'"),
    "R's table": ('"x" "y" "z"\n' + prefixed('"4",', '"2",', '"9",').replace(",", " "), "left out 'index'"),
    "R's table with row names": ("x,y,z\n" + prefixed("Fiat 128,", "b,", "c,"), "left out 'index'"),
    "a total": ("n,x,y,z\n" + prefixed("a,", "b,", "c,") + "Total,8.6,10.25,990.4\n", "'Total' on line 5"),
    "a total under numbers": ("id,x,y,z\n" + prefixed("1,", "2,", "3,") + "SUM:,8.6,,\n", "'SUM:' on line 5"),
    "a total on top": ("n,x,y,z\nTotal,8.6,10.25,990.4\n" + prefixed("a,", "b,", "c,"), "'Total' on line 2"),
    "a subtotal": ("n,x,y,z\n" + prefixed("a,", "b,", "Subtotal,1.6,1.75,1000.1\nc,"), "'Subtotal' on line 4"),
    "statistics": ("n,x,y,z\n" + prefixed("a,", "b,", "c,") + "Mean,2.87,3.42,330\nMax,7,8.5,1000\n", "'Mean', 'Max'"),
    "a person called Max": ("n,x,y,z\n" + prefixed("Ann,", "Bo,", "Max,"), "left out 'n'"),
    "a firm called Total": ("n,x,y,z\n" + prefixed("BP,", "Shell,", "Total,"), "Kept 'Total' on line 4"),
    "a firm called Total above the total": (
        "n,x,y,z\n" + prefixed("BP,", "Total,", "Shell,") + "Sum,8.6,10.25,990.375\n",
        "Left out 'Sum' on line 5",
    ),
    "a class called total": ("n,x,y,z\n" + prefixed("total,", "partial,", "total,"), "left out 'n'"),
    "text that holds numbers": (BODY.replace("\n", ",point 1\n").replace(",", "\t"), "left out 'x3'"),
}


@pytest.mark.parametrize(("content", "words"), ANNOUNCED.values(), ids=ANNOUNCED)
def test_what_is_left_out_is_named(read, content, words):
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert read(content).to_numpy().tolist() == POINTS
    assert any(words in str(warning.message) for warning in caught)


@pytest.mark.parametrize("missing", ["", "NaN", "NA", "#N/A", "<NA>", ".", "-nan(ind)", "-1.#IND"])
@pytest.mark.parametrize("header", ["", "x,y,z\n"])
def test_a_missing_value_keeps_its_row(read, missing, header):
    points = read(header + BODY.replace("1.5", missing)).to_numpy()
    np.testing.assert_array_equal(points, [[np.nan, -2.25, 1000.125], *POINTS[1:]])


def test_rows_of_missing_values_keep_their_places(read):
    points = read("nan nan\n1.5 2.5\nnan nan\n3.5 4.5\n").to_numpy()
    np.testing.assert_array_equal(points, [[np.nan] * 2, [1.5, 2.5], [np.nan] * 2, [3.5, 4.5]])


def test_every_digit_survives(read):
    points = np.random.default_rng(0).normal(size=(2000, 2)) * 10.0 ** np.arange(-50, 50, 0.05)[:, None]
    assert np.array_equal(read("\n".join(f"{x!r},{y!r}" for x, y in points.tolist())), points)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("x,y,z\n", "no numbers"),
        (CLEAN.replace("8.5", "8.5mm"), "line 4 has '8.5mm' in column 'y'"),
        (BODY.replace("1.5", "l.5"), "line 1 has 'l.5'"),
        (BODY.replace("1.5", "#DIV/0!"), "line 1 has '#DIV/0!'"),
        (CLEAN + "\n" + CLEAN, "line 6 has 'x'"),
        (CLEAN + "1,2,3,4\n", "line 5 has 4 values"),
        (BODY * 1000 + "1,2,3,4\n" + BODY * 1001, "line 3001"),
        (BODY.replace(",", " ") + "1 2\n", "line 4 has 2 values"),
        ("1,5;2,5\n3,5;4,5\n5.5;6,5\n", "mixes decimal commas, as in '1,5', with decimal points, as in '5.5'"),
        ("1,5;2,5\n" * 1002 + "5.5;6,5\n" + "1,5;2,5\n" * 9000, "'5.5'"),
        ("1\t2\n" * 9001 + "1,234\t2\n", "'1,234' may mark decimals or thousands"),
        ("1.5\t\t2\t3\n1.5\t2\t\t3\n", "runs of tabs"),
        ("1.5\t\t2\t3\n1.5\t\t2\t3\n1.5\t2\n", "line 3 has 2 values"),
        ("t,x\n9007199254740992,0.5\n9007199254740993,1.5\n", r"'t' holds integers above 2\^53"),
        ("1,234\t5,678\n2,345\t6,789\n", "'1,234' may mark decimals or thousands"),
        ('1,2,a\n3,4,"b\n5,6,c\n7,8,"\n', "line 2, a stray quote"),
        ('1,2,"a\nb"\n3,4,c\nx,6,d\n', "line 4 has 'x'"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "line 1 has 2 names, and the rows have 4 values"),
        ("x,y\n1,5,2\n3,5,4\n", "line 1 has 2 names, and the rows have 3 values"),
        (CLEAN.encode("utf-16"), "option 'encoding'"),
        (CLEAN.encode("utf-16-le"), "option 'encoding'"),
        (CLEAN + '1,2,"3\n', "do not form a table"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_doubtful_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(ValueError, match=f"Cannot read .*points.csv: .*{message}"):
        read(content)


def test_the_point_0_1_is_kept_unless_it_is_called_a_header(read):
    with pytest.warns(UserWarning, match="line 1 as a point"):
        assert len(read("0,1\n0.6,0.8\n")) == 2
    assert len(read("0,1\n0.6,0.8\n", header=True)) == 1
    assert len(read("0,1,2\n" + BODY, header=False)) == 4


def test_options_settle_what_the_file_cannot(read):
    assert read("1,234\t5,678\n", decimal=",").to_numpy().tolist() == [[1.234, 5.678]]
    assert read("1,234\t5,678\n", decimal=".").to_numpy().tolist() == [[1234, 5678]]
    assert read(CLEAN.replace(",", ":"), delimiter=":").to_numpy().tolist() == POINTS
    assert list(read(CLEAN.replace("x", "µ").encode("utf-16"), encoding="utf-16")) == ["µ", "y", "z"]
    assert read(BODY, transpose=True).to_numpy().T.tolist() == POINTS


def test_columns_are_chosen_by_name_or_position_and_others_may_hold_anything(read):
    frame = read(CLEAN.replace("8.5", "?!"), columns=["z", 0])
    assert list(frame) == ["z", "x"]
    assert frame.to_numpy().tolist() == [[z, x] for x, _, z in POINTS]
    with pytest.raises(ValueError, match=r"no column 'Y'\. Did you mean 'y'"):
        read(CLEAN, columns=["Y"])
    with pytest.raises(ValueError, match="each once"):
        read(CLEAN, columns=["x", 0])


def test_identifiers_are_kept_and_pointed_out(read):
    with pytest.warns(UserWarning, match="'id' as coordinates, though"):
        assert read("id,x\n17,0.5\n18,0.25\n").shape == (2, 2)


def test_names_stay_text_and_distinct(read):
    assert list(read("<b>,=1+1,a_b%\n" + BODY)) == ["<b>", "=1+1", "a_b%"]
    assert list(read('x,x,"z\n(mm)"\n' + BODY)) == ["x_0", "x_1", "z (mm)"]
    assert list(read("x,x,x_0\n" + BODY)) == ["x_0_", "x_1", "x_0"]
    assert list(read("x,,2019\n" + BODY, header=True)) == ["x", "x1", "2019"]
    for name in ("% fat", "%Mn", "# of cells"):
        assert list(read(f"{name},b,c\n" + BODY)) == [name, "b", "c"]


@pytest.mark.parametrize(
    "top",
    [
        "a,t,m\nmm,s,kg\n",
        "a,t,m\n[1],(h),°C\n",
        "a,t,m\nfurlongs,fortnights,stones\n",
        "place,place,mass\na,t,m\nmm,s,kg\n",
        "Made,by,me\n\na,t,m\n",
        "# a,t,m\nmm,s,kg\n",
    ],
)
@pytest.mark.parametrize("delimiter", ",\t")
def test_names_are_told_from_units_and_titles(read, top, delimiter):
    with pytest.warns(UserWarning, match="Skipped .* 'header' chooses"):
        frame = read((top + BODY).replace(",", delimiter))
    assert (list(frame), frame.to_numpy().tolist()) == (["a", "t", "m"], POINTS)


def test_the_line_of_the_header_and_the_lack_of_comments_can_be_given(read):
    with pytest.warns(UserWarning, match="Skipped 'a,b,c'"):
        assert list(read("a,b,c\nu,v,w\n" + BODY, header=2)) == ["u", "v", "w"]
    assert len(read(prefixed("a,", "#b,", "%c,"), columns=[1, 2], comments=False)) == 3


def test_a_gap_between_tabs_is_a_missing_value(read):
    points = read("x\ty\tz\n1.5\t\t3.5\n\t2.5\t3.5\n1.5\t2.5\t\n").to_numpy()
    np.testing.assert_array_equal(points, np.where(np.eye(3)[[1, 0, 2]], np.nan, [1.5, 2.5, 3.5]))


def test_small_decimals_and_long_integers_keep_their_values_or_say_so(read):
    assert read("x,y\n0.00000000000000000016,1.5\n").iloc[0, 0] == 1.6e-19
    with pytest.warns(UserWarning, match="lose their last digits"):
        assert len(read("t\n1700000000000000001\n1700000001000000001\n", columns=["t"])) == 2


def test_a_class_called_total_may_share_its_date_with_the_row_above(read):
    rows = "".join(f"2020,{month},part,{month}.5\n2020,{month},total,9{month}.5\n" for month in range(1, 7))
    with pytest.warns(UserWarning, match="Kept 'total'"):
        assert len(read("year,month,kind,value\n" + rows, columns=["month", "value"])) == 12


def test_the_values_of_the_numbers_drop_no_row(read):
    points = np.random.default_rng(0).random((9, 2))
    for rows in ([*points, points.sum(axis=0)], [(2**k, 3 * 2**k) for k in range(20)]):
        assert np.array_equal(read("\n".join(f"{x},{y}" for x, y in rows)), rows)


@pytest.mark.parametrize("first", [range(3), [1950, 2000], [400, 410, 420], 400.5 + np.arange(12) ** 1.1], ids=str)
def test_the_user_says_whether_a_row_of_years_or_an_axis_is_a_point(read, first):
    rows = [first, *np.random.default_rng(0).random((20, len(first)))]
    content = "\n".join(",".join(map(str, row)) for row in rows)
    with pytest.raises(ValueError, match=r"line 1, .* may name the columns or be a point.*'header'"):
        read(content)
    assert np.array_equal(read(content, header=True), rows[1:])
    assert np.array_equal(read(content, header=False), rows)


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_comma_in_a_note_multiplies_no_coordinate(read, delimiter):
    rows = ["x|y|note", '636.688|12.125|"2,7"', *["636.688|12.125|"] * 9]
    content = "\n".join(rows).replace("|", delimiter)
    assert read(content, columns=["x", "y"]).to_numpy().tolist() == [[636.688, 12.125]] * 10
    with pytest.raises(ValueError, match=r"'636\.688' may mark decimals or thousands"):
        read(content)


def test_decimal_commas_beside_a_column_tell_its_thousands_only_if_they_are_read(read):
    content = "n;price\n1.234;2,5\n12.500;3,75\n"
    assert read(content, columns=[0, 1]).to_numpy().tolist() == [[1234, 2.5], [12500, 3.75]]
    with pytest.raises(ValueError, match="option 'decimal'"):
        read(content, columns=["n"])


def test_a_whole_table_keeps_its_text_and_gaps(tmp_path):
    (tmp_path / "a.csv").write_text("Sales\n\nday;who;n;paid\n2024-01-02;Max;1,5;True\n\n2024-01-03;;NA;False\n")
    with pytest.warns(UserWarning, match="Skipped 'Sales'"):
        frame = read_frame(tmp_path / "a.csv")
    assert frame.astype(object).where(frame.notna(), None).to_dict("index") == {
        4: {"day": "2024-01-02", "who": "Max", "n": 1.5, "paid": True},
        6: {"day": "2024-01-03", "who": None, "n": None, "paid": False},
    }


def test_three_long_rows_are_points_in_columns(read):
    points = np.random.default_rng(0).normal(size=(3, 8000))
    with pytest.warns(UserWarning, match="3 × 8,000"):
        assert np.array_equal(read("\n".join(",".join(map(str, row)) for row in points)), points.T)


def test_a_warning_points_at_the_call(tmp_path):
    (tmp_path / "points.csv").write_text("name,x,y\na,0.5,1.5\nb,1.5,2.5\n")
    with pytest.warns(UserWarning, match="left out 'name'") as caught:
        read_points(tmp_path / "points.csv")
    assert [warning.filename for warning in caught] == [__file__]
