"""The readers together with the resolver."""

import numpy as np
import pytest

import nnsim
from nnsim.core.errors import InputError


@pytest.mark.parametrize(
    ("name", "options", "input_shape", "targets"),
    [
        ("hash-header.csv", {}, (2, 12), ["price"]),
        ("numeric-header.csv", {}, (4, 12), ["conc"]),
        ("merged-header.xlsx", {}, (3, 12), ["强度", "硬度"]),
        ("merged-labels.xlsx", {}, (2, 12), ["类别"]),
        ("merged-input.xlsx", {}, (2, 12), ["产率"]),
        ("samples-in-columns.csv", {"orientation": "columns"}, (3, 40), ["column 4"]),
        ("two-sheets.xlsx", {"target_sheet": "output"}, (3, 12), ["column 4"]),
        ("pair-p.mat", {"target_file": "pair-t.mat"}, (2, 12), ["t1"]),
        ("samples.arff", {}, (4, 15), ["class"]),
        ("samples.libsvm", {}, (2, 40), ["y"]),
        ("typed-header.tab", {}, (4, 6), ["sail"]),
        ("samples.fann", {}, (3, 5), ["column 4", "column 5", "column 6"]),
        ("counts-on-top.txt", {}, (2, 6), ["column 3"]),
        ("version-4.mat", {}, (2, 4), ["t1"]),
    ],
)
def test_inputs_and_targets(cases, monkeypatch, name, options, input_shape, targets):
    monkeypatch.chdir(cases)
    data = nnsim.load(name, **options).data
    assert (data.P.shape, list(data.targets)) == (input_shape, targets)


def test_orientation_question_reaches_the_caller(cases):
    with pytest.raises(InputError, match="--orientation columns"):
        nnsim.load(cases / "samples-in-columns.csv")


def test_blank_target_drops_only_its_own_sample(write_file):
    inputs, targets = write_file("x.csv", "a\n1\n2\n4\n8\n"), write_file("y.csv", "y\n0.1\n\n0.4\n0.8\n")
    data = nnsim.load(inputs, target_file=targets).data
    assert np.allclose(data.P, [[1, 4, 8]]) and np.allclose(data.T, [[0.1, 0.4, 0.8]])


def test_declared_na_category_survives_pairing(write_file):
    inputs = write_file("x.arff", "@relation r\n@attribute pool {NA, Good}\n@data\nNA\nGood\nNA\n")
    data = nnsim.load(inputs, target_file=write_file("y.csv", "0.5\n1.5\n0.7\n")).data
    assert (data.inputs, data.samples) == (("pool=Good", "pool=NA"), 3)
