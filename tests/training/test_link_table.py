from datetime import date

import pyarrow as pa
import pytest
from pyarrow import parquet

from vedette.core.errors import DataError
from vedette.training.recipes.qr.link.settings import Settings
from vedette.training.recipes.qr.table import LabelledLink, read_links
from vedette.training.settings import read_settings

EXPECTED = [
    LabelledLink("https://a.example/x,y", True, day=date(2025, 5, 1)),
    LabelledLink("https://b.example/", False),
]


@pytest.mark.parametrize(
    "content",
    [
        'url,label,date\n"https://a.example/x,y",1,2025-05-01\nhttps://b.example/,0,\n',
        "\ufeffURL;Label;Date\r\nhttps://a.example/x,y;TRUE;01.05.2025\r\nhttps://b.example/;FALSE\r\n",
        "Links\n\nlabel\turl\tdate\nPhishing\thttps://a.example/x,y\t2025-05-01 09:00\n\t\t\n"
        "benign\t https://b.example/ \n",
    ],
    ids=["plain", "spreadsheet", "titled"],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content.encode())
    assert read_links(tmp_path / "a.csv") == EXPECTED


def test_a_folder_means_its_parquet_file(tmp_path):
    columns = {"url": [k.url for k in EXPECTED], "label": [1, 0], "date": [date(2025, 5, 1), None]}
    parquet.write_table(pa.table(columns), tmp_path / "urls.parquet")
    assert read_links(tmp_path) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"link,label\na.example,1\n", "columns url and label"),
        (b"url,label\na.example,1\nb.example,maybe\n", "row 3: the label 'maybe'"),
        (b"url,label\n,1\n", "row 2: the url is empty"),
        (b"url,label,date\na.example,1,01/02/2025\n", "YYYY-MM-DD"),
        (b"label,url\n1,a.example/x,y\n", "row 2 has more cells"),
        ("url,label\n".encode("utf-16"), "UTF-8"),
        (b"PAR1 cut off", "damaged"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(DataError, match=message):
        read_links(tmp_path / "a.csv")


@pytest.mark.parametrize(
    "content", ['{"epochs": 1}', '{"cnn_epochs": 0}', '{"cnn_epochs": 1.5}', '{"catch_up": 1}', "["]
)
def test_bad_settings_are_refused(tmp_path, content):
    (tmp_path / "s.json").write_text(content)
    with pytest.raises(DataError):
        read_settings(tmp_path / "s.json", Settings)
