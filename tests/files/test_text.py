import warnings

import numpy as np
import pytest

from algset import read_points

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


ANNOUNCED = {
    "title": ("Scan of 3 May\n\n" + CLEAN, "Scan of 3 May"),
    "padded title": ("Scan,,\nPoints,3,\n" + CLEAN, "Points,3"),
    "title of three words": (("Scan,of,May\n" + CLEAN).replace(",", " "), "Scan of May"),
    "count": ("3\n" + BODY.replace(",", " "), "'3'"),
    "units": ("x,y,z\nmm,mm,mm\n" + BODY, "mm,mm,mm"),
    "no units": ("x,y,z\n-,-,-\n" + BODY, "-,-,-"),
    "numbered columns": ("0,1,2\n" + BODY, "line 1"),
    "numbered rows": (",x,y,z\n0,1.5,-2.25,1000.125\n1,0.1,4,5e-07\n2,7,8.5,-9.75\n", "left out 'index'"),
    "both numbered": (",0,1,2\n0,1.5,-2.25,1000.125\n1,0.1,4,5e-07\n2,7,8.5,-9.75\n", "left out 'index'"),
    "a commented point": (CLEAN + "#1,2,3\n", "commented lines that look like points"),
    "a last column that few rows have": (CLEAN.replace("z", "z,kind").replace("5e-07", "5e-07,a"), "left out 'kind'"),
    "text": ("x,y,z,note\n" + BODY.replace("\n", ',"a, b"\n'), "left out 'note'"),
    "text that holds numbers": (BODY.replace("\n", ",point 1\n").replace(",", "\t"), "left out 'x3'"),
}


@pytest.mark.parametrize(("content", "words"), ANNOUNCED.values(), ids=ANNOUNCED)
def test_what_is_left_out_is_named(read, content, words):
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert read(content).to_numpy().tolist() == POINTS
    assert any(words in str(warning.message) for warning in caught)


@pytest.mark.parametrize("missing", ["", "NaN", "NA", "#N/A"])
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
        (CLEAN + "1,2,3,4\n", "line 5 has more values"),
        (BODY * 1000 + "1,2,3,4\n" + BODY * 1001, "line 3001"),
        (BODY.replace(",", " ") + "1 2\n", "line 4 has 2 values"),
        ("1,5;2,5\n3,5;4,5\n5.5;6,5\n", "mixes decimal commas, as in '1,5', with decimal points, as in '5.5'"),
        ("1,5;2,5\n" * 1002 + "5.5;6,5\n" + "1,5;2,5\n" * 1000, "line 1003 has '5.5'"),
        ("1,234\t5,678\n2,345\t6,789\n", "'1,234' may mark decimals or thousands"),
        ('1,2,a\n3,4,"b\nc"\n5,6,d', "quoted cell on line 2"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "line 1 has 2 names, and the rows have 4 values"),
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
    assert list(read("%a,b,c\n" + BODY))[1:] == ["b", "c"]


def test_a_warning_points_at_the_call(tmp_path):
    (tmp_path / "points.csv").write_text("name,x,y\na,0.5,1.5\nb,1.5,2.5\n")
    with pytest.warns(UserWarning, match="left out 'name'") as caught:
        read_points(tmp_path / "points.csv")
    assert [warning.filename for warning in caught] == [__file__]
