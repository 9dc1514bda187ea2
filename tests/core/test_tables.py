import contextlib
import csv
import io
import json
from datetime import UTC, datetime

import polars
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.files.dates import day_comes_first, parse_date
from evenhand.files.headers import Vocabulary
from evenhand.files.inputs import unpack_all
from evenhand.files.labels import parse_bool, read_labels
from evenhand.files.log import ReadLog
from evenhand.files.tables import cell_text, read_table
from evenhand.files.writers import write_csv, write_parquet

ROWS = [
    {"id": "1", "text": 'The café’s "special", twice; lovely', "stars": "5"},
    {"id": "2", "text": "Cold.\nSlow, too", "stars": ""},
    {"id": "3", "text": "Fine", "stars": "3"},
]


def rows_of(path, log=None):
    log = log or ReadLog()
    return [
        {name: cell_text(value) for name, value in row.cells.items()}
        for source in unpack_all(path, log)
        for row in read_table(source, log, Vocabulary("review")).rows
    ]


def as_text(rows, separator=","):
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]), delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("above", ["", "Reviews, March\r\n\r\n", "Reviews{0}{0}\r\n{0}{0}\r\n"])
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, separator, encoding, above):
    text = above.format(separator) + as_text(ROWS, separator) + f"\r\n{separator * 2}\r\n"
    (path := tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert rows_of(path) == ROWS


def test_every_format_gives_the_same_rows(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(ROWS, indent=1))
    (tmp_path / "b.json").write_text(json.dumps({"page": 1, "results": ROWS}))
    (tmp_path / "c.jsonl").write_text("\n\n".join(map(json.dumps, ROWS)))
    polars.DataFrame(ROWS).write_parquet(tmp_path / "d.parquet")
    with xlsxwriter.Workbook(tmp_path / "e.xlsx", {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for at, cells in enumerate([["Reviews"], [], ROWS[0], *(row.values() for row in ROWS)]):
            sheet.write_row(at, 0, list(cells))
    assert rows_of(tmp_path) == ROWS * 5


def test_one_column_keeps_its_commas(tmp_path):
    (path := tmp_path / "a.csv").write_text('text\nGood soup, slow service\n"Cold, sad"\nA, B\n')
    assert [row["text"] for row in rows_of(path)] == [
        "Good soup, slow service",
        "Cold, sad",
        "A, B",
    ]


def test_an_accent_far_down_a_windows_file_is_read(tmp_path):
    rows = [{"id": "1", "text": "plain " * 50}] * 5000 + [{"id": "2", "text": "café"}]
    (path := tmp_path / "a.csv").write_bytes(as_text(rows).encode("cp1252"))
    assert rows_of(path)[-1]["text"] == "café"


def test_a_row_with_too_many_cells_is_counted_with_its_line(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,text\n1,fine\n2,good, but slow\n3,bad\n")
    log = ReadLog()
    assert [row["id"] for row in rows_of(path, log)] == ["1", "3"]
    assert "a.csv, line 3" in log.examples[0]


def test_an_open_quote_does_not_swallow_the_rest_in_silence(tmp_path):
    (path := tmp_path / "a.csv").write_text('id,text\n1,fine\n2,"good\n3,bad\n')
    with pytest.raises(InputError, match="line 3"):
        rows_of(path)


@given(st.binary() | st.text('ab1,;\t"\n\r{}[]: ').map(str.encode))
def test_any_bytes_give_rows_or_a_clear_error(tmp_path_factory, data):
    (path := tmp_path_factory.getbasetemp() / "fuzz.csv").write_bytes(data)
    with contextlib.suppress(InputError):
        assert all(rows_of(path))


def test_labels_are_read_in_any_case_and_a_bad_one_names_its_line(tmp_path):
    (path := tmp_path / "a.csv").write_text("ID;Page;Damaging\n1;a;TRUE\n2;a;no\n3;a;\n")
    assert read_labels(path, "damaging", parse=parse_bool, log=ReadLog()) == {"1": True, "2": False}
    path.write_text("id,damaging\n1,true\n2,maybe\n")
    with pytest.raises(InputError, match='line 3: "maybe"'):
        read_labels(path, "damaging", parse=parse_bool, log=ReadLog())


def test_a_formula_stays_text_and_a_number_stays_a_number():
    write_csv(file := io.BytesIO(), [{"=a": "=1+1", "b": "-2"}, {"b": -2, "c": " @x"}])
    assert file.getvalue().decode("utf-8-sig").splitlines() == ["'=a,b,c", "'=1+1,-2,", ",-2,' @x"]


def test_parquet_keeps_types_and_late_columns():
    write_parquet(file := io.BytesIO(), [{"a": 1, "b": 1}, {"a": 0.5, "b": "x", "c": True}])
    assert polars.read_parquet(file.getvalue()).rows() == [(1.0, "1", None), (0.5, "x", True)]


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-25",
        "2026/03/25",
        "25.03.2026",
        "3/25/26",
        "March 25, 2026",
        "25-Mar-26",
        "2026-03-25T01:00:00+01:00",
        "1774396800",
        "1774396800000",
        "46106",
        "a month ago",
        "Edited 31 days ago",
    ],
)
def test_dates_as_people_spell_them(text):
    assert parse_date(text, now=datetime(2026, 4, 25)) == datetime(2026, 3, 25, tzinfo=UTC)


def test_day_and_month_are_never_guessed():
    assert parse_date("01/02/2026") is None
    assert parse_date("5") is None
    order = day_comes_first(["01/02/2026", "25/02/2026"])
    assert parse_date("01/02/2026", day_first=order) == datetime(2026, 2, 1, tzinfo=UTC)


def test_lines_of_prose_are_not_cut_at_their_commas(tmp_path):
    lines = ["The tea was cold, and weak.", "Kind staff, quick service, big room.", "Too dear."]
    (path := tmp_path / "lines.txt").write_text("\n".join(lines))
    assert rows_of(path) == [{lines[0]: line} for line in lines[1:]]


@pytest.mark.parametrize("title", ["", "Our reviews\n\n"])
def test_a_stray_comma_does_not_make_a_row_the_header(tmp_path, title):
    (path := tmp_path / "t.csv").write_text(
        f"{title}stars,text\n2,Good tea, rude host\n5,Fine wine"
    )
    assert rows_of(path, log := ReadLog()) == [{"stars": "5", "text": "Fine wine"}]
    assert log.skipped == 1
    assert sum(log.left_out.values()) == bool(title)


def test_a_list_wrapped_twice_is_the_table(tmp_path):
    reply = {"result": {"name": "Café", "photos": [{"width": 1}], "reviews": ROWS}}
    (path := tmp_path / "reply.json").write_text(json.dumps(reply))
    assert rows_of(path) == ROWS


@pytest.mark.parametrize(
    ("row", "left_out"),
    [
        ("Total,,16", 1),
        (",Grand total:,16", 1),
        ("Total: 4 reviews,,", 1),
        ("Total,4 responses,", 1),
        (",Average,3.8", 1),
        (",,16", 1),
        ("e,Average,3", 0),
        (",Total disaster,1", 0),
        (",,4", 0),
    ],
)
def test_a_row_of_totals_is_left_out_and_counted(tmp_path, row, left_out):
    (path := tmp_path / "a.csv").write_text(
        f"guest,text,stars\na,Good,5\nb,Fine,4\nc,Cold,2\nd,Warm,5\n{row}\n"
    )
    assert len(rows_of(path, log := ReadLog())) == 5 - left_out
    assert log.summary() == "Left out 1 row of totals." * left_out
