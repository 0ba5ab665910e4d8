import datetime

import openpyxl
import pytest

from caredio_graph.files import read_pairs, read_questions, workbooks
from caredio_graph.records import InputError

TABLE = [["Question", "Answer"], ["Q", "A"]]


@pytest.fixture
def workbook(tmp_path):
    def write(change=lambda book: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        change(book)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return write


def test_the_sheet_and_header_are_found(workbook):
    data = [["Survey"], [], [None, " Question ", "Answer", "ID", "seen"], [], [None, "Q", "A", 7, True, 1.5]]
    assert read_pairs(workbook(Notes=[["Read me"]], Empty=[], Data=data)) == [
        {"question": "Q", "answer": "A", "id": 7, "seen": True, "column 6": 1.5}
    ]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (65.0, "General", "65"),
        (0, "General", "0"),
        (0.1 + 0.2, "General", "0.3"),
        (0.15, "0%", "15%"),
        (datetime.datetime(2024, 5, 1), "dd/mm/yyyy", "2024-05-01"),
        (datetime.time(19, 30), "hh:mm", "19:30:00"),
        ("one_x000D_\ntwo", "General", "one\ntwo"),
    ],
)
def test_an_answer_of_any_type_becomes_text(workbook, value, number_format, text):
    def style(book):
        book["Data"]["B2"].number_format = number_format

    assert read_pairs(workbook(style, Data=[TABLE[0], ["Q", value]]))[0]["answer"] == text


@pytest.mark.parametrize("answer", [None, "#N/A", "=A2"])
def test_a_cell_without_a_value_is_named_by_sheet_and_row(workbook, answer):
    with pytest.raises(InputError, match=r"a\.xlsx, sheet 'Data', row 4: the answer is empty"):
        read_pairs(workbook(Data=[*TABLE, [], ["Q", answer]]))


def test_two_sheets_are_ambiguous_until_one_is_hidden(workbook):
    def hide(book):
        book["Old"].sheet_state = "hidden"

    sheets = {"New": TABLE, "Old": [["Question"], ["Stale"]]}
    with pytest.raises(InputError, match=r"several sheets.*'New', 'Old'"):
        read_questions(workbook(**sheets))
    assert read_questions(workbook(hide, **sheets)) == ["Q"]


def test_a_damaged_workbook_is_refused(workbook, save):
    with pytest.raises(InputError, match="damaged"):
        read_pairs(save("b.xlsx", workbook(Data=TABLE).read_bytes()[:900]))


def test_the_size_limit_counts_the_unpacked_workbook(workbook, monkeypatch):
    path = workbook(Data=TABLE)
    monkeypatch.setattr(workbooks, "MAX_BYTES", path.stat().st_size)
    with pytest.raises(InputError, match="once unpacked"):
        read_pairs(path)
