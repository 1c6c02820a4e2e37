import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nnsim
from nnsim.data.split import _argsort_stably
from nnsim.editing import edits, sample_edits

RANDOM = np.random.default_rng(0)
P, LABELS = RANDOM.normal(size=(3, 201)), np.array([*"a" * 140, *"b" * 40, *"c" * 20, "d"])


def test_each_part_gets_its_share_of_every_class():
    roles = nnsim.start(P, LABELS, kind="mlp").data.roles
    assert np.bincount(roles).tolist() == [141, 30, 30]
    for label, count in ("a", 140), ("b", 40), ("c", 20):
        assert_allclose(np.bincount(roles[label == LABELS]), count * np.array([0.7, 0.15, 0.15]), atol=1)
    assert roles[-1] == 0


def test_the_split_follows_the_data_seed_alone():
    run = nnsim.start(P, LABELS, kind="mlp")
    roles = run.data.roles
    assert_array_equal(edits.new_weights(run).data.roles, roles)
    assert_array_equal(edits.change(run, {"hidden": 5, "rule": "backprop"}).data.roles, roles)
    assert_array_equal(sample_edits.remove_samples(run, [3]).data.roles, np.delete(roles, 3))
    assert (edits.change(run, {"data_seed": 1}).data.roles != roles).any()


def test_nothing_but_training_samples_reaches_the_scaling_or_the_weights():
    T = np.where(P[0] > 0, "up", "down")
    run = nnsim.train(P, T, kind="mlp", patience=0, epochs=5)
    other = nnsim.train(P + 100 * (run.data.roles > 0), T, kind="mlp", patience=0, epochs=5)
    assert_array_equal(other.network.predict(P), run.network.predict(P))
    assert_allclose(run.network.input_scaling.offset, run.data.part("train")[0].mean(axis=1))


def test_least_squares_takes_no_split():
    assert list(nnsim.train(P, P[0], rule="least-squares").metrics) == ["train"]


@given(st.lists(st.floats(-1e50, 1e50) | st.sampled_from([0.0, -0.0, 1, 1 + 1e-15]), min_size=1))
def test_the_sort_matches_numpys_stable_argsort(values):
    assert_array_equal(_argsort_stably(np.array(values, float)), np.argsort(values, kind="stable"))
