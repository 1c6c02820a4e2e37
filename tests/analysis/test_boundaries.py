import numpy as np
import pytest
from numpy.testing import assert_allclose

import nnsim
from nnsim.analysis.boundaries import planes, principal_directions, projected_slice, section, weights_for_plane
from nnsim.editing import edits

LOW, HIGH = np.array([99.0, 99]), np.array([101.0, 101])


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_an_adalines_boundary_is_where_its_output_is_one_half(scale):
    run = nnsim.train([[0, 0, 1, 1], [0, 1, 0, 1]], [0, 0, 0, 1], kind="adaline", scale=scale)
    (w,), (b,) = planes(run.network)
    assert_allclose(run.network.predict(section(w, b, -np.ones(2), 2 * np.ones(2)).T), [[0.5, 0.5]])
    moved = run.revised(edits.set_weights(run, weights_for_plane(run.network, 0, np.array([1.0, 2]), -3)))
    assert_allclose(np.hstack([each.ravel() for each in planes(moved.network)]), [1, 2, -3])


def test_no_line_a_vertical_line_and_one_across_the_view():
    assert len(section(np.zeros(2), 0, LOW, HIGH)) == 0
    assert sorted(section(np.array([1.0, 0]), -100, LOW, HIGH).tolist()) == [[100, 99], [100, 101]]
    assert sorted(section(np.array([1.0, -2]), 100, LOW, HIGH).tolist()) == [[99, 99.5], [101, 100.5]]


def test_a_plane_through_the_middle_of_a_cube_is_a_regular_hexagon():
    corners = section(np.ones(3), 0, -np.ones(3), np.ones(3))
    assert_allclose(np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1), [np.sqrt(2)] * 6)


def test_a_projection_along_the_weights_keeps_each_samples_output():
    P = np.random.default_rng(0).normal(size=(6, 40)) * np.arange(1, 7)[:, None]
    network = nnsim.start(P, P.sum(axis=0) > 0, kind="adaline", rule="widrow-hoff").network
    plane = projected_slice(P, network, principal_directions(P, network), across=network.layers[0].W[0])
    assert_allclose(network.predict(plane.lift(plane.place(P))), network.predict(P))
