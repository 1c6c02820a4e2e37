"""The course's numbers, from the built-in examples."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnsim
from nnsim.io.examples import FOLDER, examples


def trained(name, **settings):
    return nnsim.load(name, **settings).finish()


def assert_weights(run, W, b):
    assert_allclose(run.network.weights["W1"], W, atol=5e-5)
    assert_allclose(run.network.weights["b1"], b, atol=5e-5)


def test_every_file_is_listed_and_has_a_lesson():
    assert set(examples()) == {path.stem for path in FOLDER.glob("*.toml")} - {"index"}
    assert all(nnsim.load(name).experiment.lesson for name in examples())


@pytest.mark.parametrize("name", ["perceptron-four-points", "perceptron-cube", "perceptron-cube-two-outputs"])
def test_separable_classes_are_learnt_from_any_start(name):
    for seed in range(25):
        run = trained(name, seed=seed)
        assert run.stop == "goal"
        assert_array_equal(run.network.predict(run.data.P), run.data.T)


def test_xor_never_converges_and_the_pocket_gets_three_of_four():
    assert trained("perceptron-xor", epochs=5000).curve[1].min() > 0
    assert trained("perceptron-xor", pocket=True).sse == 1


def test_an_outlier_is_slow_until_normalised():
    plain, normalised = trained("perceptron-outlier"), trained("perceptron-outlier", normalize=True)
    assert plain.stop == normalised.stop == "goal"
    assert plain.epochs >= 5 * normalised.epochs


def test_two_points():
    run = trained("adaline-two-points")
    assert (run.stop, run.epochs, round(run.sse, 6)) == ("goal", 12, 0.000949)
    assert_weights(run, [[-0.2354]], [0.7066])
    assert_weights(trained("adaline-two-points", rule="least-squares"), [[-0.2273]], [0.7273])


def test_association():
    assert trained("adaline-association").epochs == 299
    W = [[-2.4914, 2.3068, 3.1747], [2.2049, -1.8247, -2.0716], [2.0938, -1.2691, 0.0395], [-1.6963, 0.9815, 0.9963]]
    assert_weights(trained("adaline-association", rule="least-squares"), W, [-1.0512, 1.2136, -0.4420, -0.3148])


@pytest.mark.parametrize("rule", ["widrow-hoff", "least-squares"])
def test_dependent_inputs(rule):
    assert trained("adaline-dependent-inputs", rule=rule).sse == pytest.approx(25 / 24, abs=1e-4)


def test_overdetermined():
    run = trained("adaline-overdetermined")
    assert (run.stop, run.epochs, round(run.sse, 3)) == ("epochs", 50, 0.289)


def test_high_rates():
    high, unstable = trained("adaline-rate-high"), trained("adaline-rate-unstable")
    assert (high.stop, high.epochs) == ("goal", 5)
    assert (unstable.epochs, round(unstable.sse)) == (20, 144_246)


def test_the_adaline_goes_on_where_the_perceptron_stops():
    perceptron, adaline = trained("perceptron-or-adaline"), trained("perceptron-or-adaline", kind="adaline")
    assert (perceptron.stop, adaline.stop) == ("goal", "epochs")
    Z = np.vstack([adaline.data.P, np.ones(10)])
    line = adaline.data.T @ np.linalg.pinv(Z)
    assert_weights(adaline, line[:, :2], line[:, 2])


def test_schedules_jitter_stall_or_settle():
    least = trained("lms-schedules", rule="least-squares").sse
    constant, inverse, searching = (
        trained("lms-schedules", schedule=name).curve[1][-20:] / least
        for name in ("constant", "inverse", "search-then-converge")
    )
    assert np.ptp(constant) > 0.2
    assert inverse.min() > 2
    assert searching.max() < 1.001


@pytest.mark.parametrize(
    "name", ["xor-polynomial", "xor-madaline", "xor-mlp", "adaline-circle", "mlp-two-hidden-layers"]
)
def test_what_no_line_can_part_is_parted(name):
    assert trained(name).metrics["train"]["accuracy"] == 1


def test_xor_needs_the_product_alone():
    assert [trained("xor-polynomial", cut=f"W1(:,{term})").stop == "goal" for term in range(1, 6)] == [1, 1, 1, 0, 1]


def test_the_local_minimum_holds_until_the_next_weights():
    assert trained("mlp-local-minimum", epochs=20_000).sse == pytest.approx(2, abs=0.01)
    assert trained("mlp-local-minimum", seed=4).stop == "goal"


def test_levenberg_marquardt_outruns_backpropagation():
    run = trained("mlp-function-fit")
    assert (run.stop, run.epochs <= 20) == ("goal", True)
    assert trained("mlp-function-fit", rule="backprop", seed=1).sse > run.sse


@pytest.mark.parametrize("cure", [{"patience": 10}, {"decay": 0.02}])
def test_overfitting_and_its_cures(cure):
    assert (
        trained("mlp-overfitting", **cure).metrics["test"]["rmse"]
        < trained("mlp-overfitting").metrics["test"]["rmse"] / 2
    )


@pytest.mark.parametrize(("name", "least"), [("mlp-two-spirals", 0.95), ("mlp-iris", 0.9), ("mlp-digits", 0.96)])
def test_held_out_samples(name, least):
    assert trained(name).metrics["test"]["accuracy"] >= least


def test_a_narrow_interpolation_sags_and_a_wide_one_needs_huge_weights():
    narrow, wide = (trained("rbf-interpolation", width=width) for width in (0.04, 0.5))
    assert max(narrow.sse, wide.sse) < 1e-10
    assert abs(narrow.network.predict(0.5)) < 0.1
    assert np.abs(wide.network.weights["W2"]).max() > 100


def test_least_squares_recalls_the_letters_that_hebb_mixes_up():
    assert trained("associator-letters").metrics["train"]["accuracy"] < 0.5
    assert trained("associator-letters", rule="least-squares").sse < 1e-20


def test_oja_ends_with_unit_axes_at_right_angles():
    W = trained("oja-axes").network.weights["W1"]
    assert_allclose(W @ W.T, np.eye(2), atol=0.05)


def test_the_conscience_gives_each_cluster_a_prototype():
    runs = [trained("competitive-conscience", conscience=conscience) for conscience in (0, 10)]
    dead, fair = (len(set(run.network.classify(run.data.P))) for run in runs)
    assert dead < fair == 4
    assert runs[1].metrics["train"]["r2"] > 0.9


def test_only_a_neighbourhood_untangles_the_map():
    def longest_link(radius):
        net = trained("som-unfolding", radius=radius).network.weights["W1"].reshape(8, 8, 2)
        return max(np.linalg.norm(np.diff(net, axis=axis), axis=2).max() for axis in (0, 1))

    assert longest_link(4) < 0.45 < 1 < longest_link(0)
    knot = trained("som-unfolding", hidden=40, radius=0)
    assert len(set(knot.network.classify(knot.data.P))) < 30


def test_the_machine_fills_in_the_parity_bit():
    assert_array_equal(trained("boltzmann-parity").network.predict("[0 0 1 1; 0 1 0 1; .5 .5 .5 .5]")[2], [0, 1, 1, 0])
