import io
import random
import shutil
import struct
import subprocess
import tracemalloc
import zipfile
import zlib
from contextlib import suppress

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_equal

from nnsim.core.errors import InputError
from nnsim.io.arrays import read_variables

P = np.array([[1.5, np.nan, 3], [4, 5, 6]])
ARRAYS = {"P": P, "t": np.int8([1, -1]), "on": np.array(True), "cube": np.ones((2, 2, 2)), "z": np.array([1j])}
EXPECTED = {"P": P, "t": [[1, -1]], "on": [[1]]}
MATLAB = ARRAYS | {
    "sparse": scipy.sparse.csc_array([[0, 2.0], [3, 0], [0, 0]]),
    "s": {"note": "text", "inner": {"x": 1}, "x": [1, 2]},
    "cells": np.array(["是", "", "no"], dtype=object),
    "chars": np.array(["yes", "no "]),
    "word": "one",
    "mixed": np.array(["a", 1], dtype=object),
    "none": np.empty((0, 0)),
}
FROM_MATLAB = EXPECTED | {
    "sparse": [[0, 2], [3, 0], [0, 0]],
    "s.x": [[1, 2]],
    "cells": [["是", "", "no"]],
    "chars": [["yes"], ["no"]],
    "word": [["one"]],
}
RECORDS = np.array([(1, "a", 1j), (2, "bc", 2j)], dtype=[("x", ">i4"), ("label", "U2"), ("z", "c16")])


def saved(save, *arguments, **keywords):
    save(file := io.BytesIO(), *arguments, **keywords)
    return file.getvalue()


def claimed(shape, dtype="<f8"):
    return saved(np.lib.format.write_array_header_1_0, {"descr": dtype, "fortran_order": False, "shape": shape})


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(f"{name}.npy", data)
    return file.getvalue()


def claimed_mat(value, *shapes):
    """A compressed variable for each shape, which stands where the value has 3×7."""
    raw = saved(scipy.io.savemat, {"x": value})
    parts = [zlib.compress(raw[128:].replace(struct.pack("ii", 3, 7), struct.pack("ii", *shape))) for shape in shapes]
    return raw[:128] + b"".join(struct.pack("II", 15, len(part)) + part for part in parts)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("variables")

    def read(suffix, raw):
        (path := folder / f"file.{suffix}").write_bytes(raw)
        return read_variables(path)

    return read


def check(variables, expected):
    variables = variables.arrays
    assert list(variables) == list(expected)
    assert_equal({name: value.tolist() for name, value in variables.items()}, expected)
    assert all(value.dtype == np.float64 or value.dtype.kind == "U" for value in variables.values())


@pytest.mark.parametrize("packed", [False, True])
def test_mat(read, packed):
    check(read("MAT", saved(scipy.io.savemat, MATLAB, do_compression=packed)), FROM_MATLAB)


@pytest.mark.skipif(not shutil.which("octave-cli"), reason="GNU Octave (octave-cli) is not installed")
def test_what_octave_saves(tmp_path):
    code = """P = [1.5 NaN 3; 4 5 6]; t = int8([1 -1]); on = true; cube = ones(2,2,2); z = 1i;
    sparse = sparse([0 2; 3 0; 0 0]); s.note = 'text'; s.x = 1:2; cells = {'是', '', 'no'};
    chars = ['yes'; 'no ']; word = 'one';
    for form = {'-v6', '-v7', '-text'}
      save(form{1}, [form{1}(2:end) '.mat'], 'P', 't', 'on', 'cube', 'z', 'sparse', 's', 'cells', 'chars', 'word');
    end
    r = 0:0.5:1; m = int8([1 2; 3 4]); save plain.txt P t on cube z word r m"""
    subprocess.run(["octave-cli", "-qf", "--eval", code], cwd=tmp_path, check=True, timeout=60)
    check(read_variables(tmp_path / "v6.mat"), FROM_MATLAB)
    check(read_variables(tmp_path / "v7.mat"), FROM_MATLAB)
    with pytest.raises(InputError, match=r"“s”.*Octave's text.*save -v7"):
        read_variables(tmp_path / "text.mat")
    plain = read_variables(tmp_path / "plain.txt")
    check(plain, EXPECTED | {"r": [[0, 0.5, 1]], "m": [[1, 2], [3, 4]]})
    assert list(plain.unread) == ["cube", "z", "word"]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(read, save):
    more = {"words": np.array([["a"], ["是"]]), "raw": np.array([b"x", b"yz"]), "objects": np.array([{}]), "r": RECORDS}
    texts = {"words": [["a"], ["是"]], "raw": [["x", "yz"]], "r.x": [[1, 2]], "r.label": [["a", "bc"]]}
    check(read("npz", saved(save, **ARRAYS, **more)), EXPECTED | texts)


@pytest.mark.filterwarnings("ignore:Stored array in format 3.0")
@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (np.asfortranarray(P, ">f4"), {"array": P}),
        (np.array("one"), {"array": [["one"]]}),
        (RECORDS, {"x": [[1, 2]], "label": [["a", "bc"]]}),
        (np.ones(2, [("密度", "f8")]), {"密度": [[1, 1]]}),
    ],
)
def test_npy(read, array, expected):
    check(read("npy", saved(np.save, array)), expected)


@pytest.mark.parametrize(
    ("suffix", "raw", "message"),
    [
        ("npy", saved(np.save, np.array([{}])), "never unpickled"),
        ("npy", saved(np.save, np.array([["a", "b"]] * 2)), "a matrix of text"),
        ("npz", saved(np.savez, z=[1j], cube=[[[1]]]), r"“z” \(complex numbers.*\), “cube” \(an array of 3"),
        ("npz", saved(np.savez), "no variables"),
        ("mat", saved(scipy.io.savemat, {"c": MATLAB["mixed"]}), r"“c” \(a cell array"),
        ("mat", b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM", "v7.3.*save -v7"),
        ("npy", b"", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_say_what_the_file_holds(read, suffix, raw, message):
    with pytest.raises(InputError, match=message):
        read(suffix, raw)


OVER_THE_LIMIT = {
    "shape.npy": claimed((10**6, 10**6)),
    "text.npy": claimed((1000,), "<U1000000"),
    "field.npy": claimed((1000,), [("x", "u1", (1000, 1000))]),
    "sum.npz": zipped(a=claimed((6 * 10**7,)), b=claimed((6 * 10**7,))),
    "shape.mat": claimed_mat(np.ones((3, 7)), (10**6, 10**6)),
    "sum.mat": claimed_mat(np.ones((3, 7)), (6000, 10**4), (6000, 10**4)),
    "field.mat": claimed_mat({"y": np.ones((3, 7))}, (10**6, 10**6)),
    "sparse.mat": saved(scipy.io.savemat, {"x": scipy.sparse.csc_array((10**8, 2))}),
    "padding.mat": saved(scipy.io.savemat, {"x": np.array(["a" * 10**6] + ["a"] * 200, dtype=object)}),
}


@pytest.mark.parametrize("name", OVER_THE_LIMIT)
def test_limits_hold_before_memory_is_taken(read, name):
    tracemalloc.start()
    with pytest.raises(InputError, match="limit"):
        read(name[-3:], OVER_THE_LIMIT[name])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


def test_a_wrong_byte_in_compressed_numbers_is_noticed(read):
    raw = saved(scipy.io.savemat, {"P": np.random.default_rng(0).normal(size=(40, 40))}, do_compression=True)
    for at in range(1000, len(raw), 97):
        with pytest.raises(InputError, match="damaged"):
            read("mat", raw[:at] + bytes([raw[at] ^ 16]) + raw[at + 1 :])


SAMPLES = {
    "plain.mat": saved(scipy.io.savemat, MATLAB),
    "packed.mat": saved(scipy.io.savemat, MATLAB, do_compression=True),
    "plain.npz": saved(np.savez, P=P, r=RECORDS),
    "packed.npz": saved(np.savez_compressed, P=P, r=RECORDS),
    "records.npy": saved(np.save, RECORDS),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_matrices_or_an_input_error(read, name):
    rng = random.Random(0)
    for _ in range(300):
        raw = bytearray(SAMPLES[name])
        for at in rng.sample(range(len(raw)), rng.randint(0, 3)):
            raw[at] = rng.choice([0, 255, rng.randrange(256)])
        with suppress(InputError):
            variables = read(name[-3:], raw[: rng.choice([None, rng.randrange(len(raw))])])
            assert all(value.ndim == 2 and value[:1, :9].tolist()[0] for value in variables.arrays.values())
