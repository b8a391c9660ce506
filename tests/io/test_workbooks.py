import datetime
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest

from stgs_lab.io import read_corpus, read_language

SONGS = [["bird", "sequence"], ["red", "a b a"], ["blue", "b"]]
CLEAN = (("a", "b", "a"), ("b",))
NOTES = [["Notes"], ["Recorded at dawn"]]


def workbook(change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    book.save("book.xlsx")
    return "book.xlsx"


def rewrite(path, old, new):
    """Edit the first sheet's XML, to say what other programs say and openpyxl does not."""
    with zipfile.ZipFile(io.BytesIO(Path(path).read_bytes())) as before:
        parts = {name: before.read(name) for name in before.namelist()}
    assert old in parts["xl/worksheets/sheet1.xml"]
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(old, new)
    with zipfile.ZipFile(path, "w") as after:
        for name, content in parts.items():
            after.writestr(name, content)
    return path


@pytest.mark.parametrize(
    "sheets",
    [
        {"Data": SONGS, "Empty": []},
        {"Notes": NOTES, "Data": SONGS},
        {"Data": [["Songs of 2024"], [], *SONGS[:2], [], SONGS[2]]},
        {"Data": [[], *([None, *row] for row in SONGS)]},
        {"Data": [["a", "b", "a"], ["b"]]},
        {"Data": [[None, "a", "b", "a"], [None, "b"]]},
        {"Data": [["sequence"], ["a", "b", "a"], ["b"]]},
    ],
)
def test_layouts(sheets):
    assert read_corpus(workbook(**sheets)).sentences == CLEAN


def test_two_sheets_of_data_need_a_name():
    path = workbook(May=SONGS[:2], June=SONGS)
    with pytest.raises(ValueError, match=r"'May', 'June'.*sheet="):
        read_corpus(path)
    assert read_corpus(path, sheet="june").sentences == CLEAN
    with pytest.raises(ValueError, match="no sheet 'July'"):
        read_corpus(path, sheet="July")


def test_a_wrong_stated_size_loses_no_rows():
    path = rewrite(workbook(Data=SONGS), b'<dimension ref="A1:B3"', b'<dimension ref="A1:A1"')
    assert read_corpus(path).sentences == CLEAN


def test_labels_are_what_the_sheet_shows():
    def pad(book):
        book["Data"]["B2"].number_format = "000"

    units = [7, 7, "007", 1.0, "1.0", 2.5, "NA", True]
    path = workbook(pad, Data=[["song", "unit"], *([1, unit] for unit in units)])
    expected = ("007", "7", "007", "1", "1.0", "2.5", "NA", "TRUE")
    assert read_corpus(path, sentence_by="song").sentences == (expected,)


def test_a_formula_gives_its_result_or_else_its_text():
    path = workbook(Data=[["song", "unit"], [1, "a"], [1, "=1+1"], [1, "b"]])
    with pytest.warns(UserWarning, match="no saved result"):
        assert read_corpus(path, sentence_by="song").sentences == (("a", "=1+1", "b"),)
    empty = (
        b"<v />"
        if b"<v />"
        in zipfile.Path(
            io.BytesIO(Path(path).read_bytes()), "xl/worksheets/sheet1.xml"
        ).read_bytes()
        else b"<v></v>"
    )
    rewrite(path, empty, b"<v>2</v>")
    assert read_corpus(path, sentence_by="song").sentences == (("a", "2", "b"),)


@pytest.mark.parametrize(
    "make",
    [
        lambda s: datetime.time(10, 0, s),
        lambda s: datetime.datetime(2024, 3, 1, 10, 0, s),
        lambda s: datetime.timedelta(seconds=s),
    ],
)
def test_time_cells(make):
    path = workbook(Data=[["time", "unit"], [make(9), "c"], [make(0), "a"], [make(1), "b"]])
    assert read_corpus(path, pause=2).sentences == (("a", "b"), ("c",))


def test_merged_cells_fill_down():
    rows = [["shape", "size", "word"], ["ring", 1, "ka"], [None, 2.5, "ki"], ["box", 1, "po"]]
    path = workbook(lambda book: book["Data"].merge_cells("A2:A3"), Data=rows)
    with pytest.raises(ValueError, match=r"row 3.*fill_down='shape'"):
        read_language(path)
    assert read_language(path, fill_down="shape").meanings.tolist() == [[1, 1], [1, 2.5], [0, 1]]


def test_a_damaged_workbook():
    with pytest.raises(ValueError, match="not a readable workbook"):
        read_corpus(rewrite(workbook(Data=SONGS), b"</sheetData>", b""))
