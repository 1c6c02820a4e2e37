import pytest

import nnsim
from nnsim.core.numbers import cell_text

INERT = ["+", "-", "--", "++", "+-", "+/-", "=", "@", " - ", "-5", "+1", "-0.5", "-1,5", "+1e-3", "-5%", "a-b", ""]
FORMULAS = ["=1+1", "=5", "-2+3", "--5", "+cmd|' /C calc'!A0", "@SUM(A1)", "-A1", "-ve", "\t=1", "-5\n=1", "+1e1+1"]


@pytest.mark.parametrize("text", INERT)
def test_text_with_nothing_to_evaluate_is_unchanged(text):
    assert cell_text(text) == text


@pytest.mark.parametrize("text", FORMULAS)
def test_formula_is_escaped(text):
    assert cell_text(text) == f"'{text}"


@pytest.mark.parametrize("suffix", [".csv", ".json", ".npz", ".mat"])
def test_class_labels_round_trip_through_an_export(tmp_path, suffix):
    P, labels = [[0, 1, 2, 3]], ["+", "-", "--", "=1+1"]
    network = nnsim.start(P, labels).network
    nnsim.export(network, path := tmp_path / f"net{suffix}")
    assert nnsim.start(P, labels, weights=path).network.labels == network.labels
