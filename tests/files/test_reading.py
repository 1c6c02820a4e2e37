import numpy as np
import pytest
from case_files import read_data

import nnsim
from nnsim.core.errors import InputError
from nnsim.core.progress import Cancelled, watching


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        *[(encoding, ("密度", "含糖率")) for encoding in ("utf-8", "utf-8-sig", "utf-16", "gbk")],
        ("cp1252", ("Größe", "Höhe")),
        *[("utf-8", names) for names in (("η", "T(°C)"), ("Δp", "σ²"), ("µm", "±1"))],
    ],
)
def test_encodings(file, encoding, names):
    data = read_data(file(f"{names[0]},{names[1]},y\n1.5,2,0\n3,4,1\n".encode(encoding)))
    assert (data.inputs, data.P.tolist()) == (names, [[1.5, 3], [2, 4]])


@pytest.mark.parametrize("name", ["and.m", "and.txt"])
def test_matlab_files(file, name):
    data = read_data(file("clc; % 与门\np = [0 0 1 1\n0 1 0 1];\nT=[0 0 0 1];\nt=1:9;\nnet=newp(p,T)", name))
    assert (data.P.shape, data.T.tolist(), data.tabular) == ((2, 4), [[0, 0, 0, 1]], False)


def test_text_under_a_spreadsheets_name(file):
    assert read_data(file("1\t2\n3\t4", "log.xls")).P.tolist() == [[1, 3]]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"MATLAB 5.0", "a.mat", "a.mat: This kind of file"),
        (bytes(range(256)) * 4, "a.bin", "This kind of file"),
        (b"", "a.csv", "no data"),
        ("P=[1 2]", "a.txt", "does not set T"),
        ("P=sort(2,4);\nT=ones(1,4);", "a.txt", "line 1.*“sort” is a function"),
    ],
)
def test_files_that_are_refused(file, content, name, message):
    with pytest.raises(InputError, match=message):
        read_data(file(content, name))


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="absent"):
        read_data(tmp_path / "absent.csv")


def test_random_numbers_follow_the_data_seed(tmp_path):
    (path := tmp_path / "data.m").write_text("P=-1:0.04:1;\nT=sin(2*pi*P)+0.1*randn(size(P));")
    first, again, other = (nnsim.load(path, data_seed=seed).data for seed in (1, 1, 2))
    assert np.array_equal(first.T, again.T) and not np.array_equal(first.T, other.T)
    assert 0.05 < np.std(first.T - np.sin(2 * np.pi * first.P)) < 0.15


def test_a_long_read_reports_and_can_be_cancelled(tmp_path):
    (path := tmp_path / "long.csv").write_text("1,2\n3,5\n" * 10_000)
    shares = []

    def watcher(share):
        shares.append(share)
        if share > 0.5:
            raise Cancelled

    with watching(watcher), pytest.raises(Cancelled):
        nnsim.load(path)
    assert shares == sorted(shares) and len(shares) > 2 and shares[-1] < 1
