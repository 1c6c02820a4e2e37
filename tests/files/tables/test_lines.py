import os
from unittest.mock import patch

import pytest
from case_files import read_data
from hypothesis import given, settings
from hypothesis import strategies as st

from nnsim.core.errors import InputError
from nnsim.io.choosing import Columns
from nnsim.io.opened import Opened
from nnsim.io.tabular.lines import Lines


@settings(max_examples=300)
@given(st.text("a甲\n\r", max_size=30), st.integers(1, 8), st.integers(-12, 12), st.integers(-12, 12))
def test_they_are_those_that_split_gives(text, piece, first, last):
    wanted = text.rstrip("\r\n").splitlines()
    with patch("nnsim.io.tabular.lines.PIECE", piece):
        lines = Lines.of(text)
    assert (list(lines), list(reversed(lines)), lines[first:last]) == (wanted, wanted[::-1], wanted[first:last])


@pytest.fixture
def long_files(monkeypatch):
    """A few hundred bytes then count as a long file, which is read again piece by piece."""
    monkeypatch.setattr("nnsim.io.tabular.lines.PIECE", 50)
    monkeypatch.setattr("nnsim.io.tabular.decoding.DETECTION_BYTES", 300)


def table_text(rows, end="\n"):
    return end.join(["温度,压力,类别", *(f"{row},{row / 4},{['合格', '不合格'][row % 2]}" for row in range(rows)), ""])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_long_file_is_read_whole(long_files, tmp_path, encoding, end):
    (path := tmp_path / "long.csv").write_bytes(table_text(200, end).encode(encoding))
    data = read_data(path)
    assert (data.inputs, data.sample_labels().tolist()) == (("温度", "压力"), ["合格", "不合格"] * 100)
    assert data.P.tolist() == [list(range(200)), [row / 4 for row in range(200)]]


@pytest.mark.parametrize("later", ["", "9" + table_text(200), table_text(200).replace("\n77,", "\n78,"), None])
def test_a_long_file_that_is_replaced_is_not_mixed_with_the_old(long_files, tmp_path, later):
    (path := tmp_path / "long.csv").write_text(table_text(200), "utf-8")
    os.utime(path, (0, 0))
    opened = Opened(path)
    path.unlink() if later is None else path.write_text(later, "utf-8")
    with pytest.raises(InputError, match="has changed since it was opened"):
        opened.table(Columns())


def test_a_long_file_that_still_grows_gives_what_it_held(long_files, tmp_path):
    (path := tmp_path / "log.csv").write_text(table_text(200), "utf-8")
    opened = Opened(path)
    path.write_text(table_text(300), "utf-8")
    assert len(opened.table(Columns()).lines) == 200
