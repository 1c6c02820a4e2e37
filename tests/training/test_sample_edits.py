import numpy as np
import pytest
from editing import edited
from numpy.testing import assert_allclose, assert_array_equal

import nnsim
from nnsim.editing import sample_edits


def test_editing_a_cell_chooses_nothing_again():
    run = nnsim.start([[100, 200, 300]], [1, 2, 3]).step(3)
    other = edited(run, sample_edits.set_cells, 0, 2, [["1000", 7]])
    assert (other.data.P.tolist(), other.settings) == ([[100, 200, 1000, 7]], run.settings)
    assert_array_equal(other.network.predict([5, 6]), run.network.predict([5, 6]))
    with pytest.raises(nnsim.InputError, match="t1, sample 2: “x” is not a number"):
        sample_edits.set_cells(run, 1, 1, [["x"]])


def test_classes_come_and_go_as_they_are_typed():
    run = nnsim.start([[0, 1, 2]], [0, 0, 1])
    run = edited(run, sample_edits.set_cells, 1, 0, [["-1"]])
    assert run.network.coding.labels == (-1, 0, 1)
    run = edited(run, sample_edits.set_cells, 1, 1, [["-1"]])
    assert run.finish().network.predict([0, 1, 2]).tolist() == [[-1, -1, 1]]
    words = edited(nnsim.start([[0, 1, 2]], ["a", "a", "b"]), sample_edits.set_cells, 1, 0, [["longer"]])
    assert words.data.sample_labels().tolist() == ["longer", "a", "b"]


def test_the_tables_follow_the_network_and_other_weights_stay():
    run = nnsim.load("adaline-association")
    W, b = run.network.weights.values()
    smaller = edited(edited(run, sample_edits.remove_input, 1), sample_edits.remove_output, 0)
    assert_array_equal(smaller.data.P, run.data.P[[0, 2]])
    assert_array_equal(smaller.network.layers[0].Wb, np.column_stack([W[1:, [0, 2]], b[1:]]))
    larger = edited(edited(run, sample_edits.add_input), sample_edits.add_output)
    assert (larger.data.P.shape, larger.data.T.shape) == ((4, 4), (5, 4))
    assert_allclose(larger.network.predict(larger.data.P)[:4], run.network.predict(run.data.P))


@pytest.mark.parametrize(
    ("P", "T", "turned"),
    [
        ([[1, 2], [3, 4]], [[5, 7]], [[1, 3], [2, 4], [5, 7]]),
        ([[1], [2], [3]], [[4], [5], [7]], [[1, 2, 3], [4, 5, 7]]),
        ([[1, 4], [2, 5], [3, 6]], [[9, 7]], [[1, 2, 3, 9], [4, 5, 6, 7]]),
    ],
)
def test_transpose(P, T, turned):
    run = edited(nnsim.start(P, T, kind="adaline"), sample_edits.transpose)
    assert np.vstack([run.data.P, run.data.T]).tolist() == turned


def test_a_new_class_leaves_each_neuron_with_its_own():
    run = nnsim.train([[0, 5, 0, 9], [0, 0, 5, 0]], ["b", "c", "d", "c"])
    other = edited(run, sample_edits.set_cells, 2, 3, [["a"]])
    assert_array_equal(other.network.weights["W1"][1:], run.network.weights["W1"])
