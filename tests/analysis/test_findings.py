"""Each finding where it fires, a near miss, and its fixes."""

import numpy as np
import pytest

import nnsim
from nnsim.analysis.diagnostics import of_classes, of_inputs
from nnsim.io.examples import examples

SQUARE, XOR = [[0, 0, 1, 1], [0, 1, 0, 1]], [0, 1, 1, 0]
FAULTY = {
    "perceptron-xor": "not-separable",
    "perceptron-outlier": "outlier",
    "adaline-dependent-inputs": "dependent-inputs",
    "adaline-overdetermined": "goal-unreachable",
    "adaline-rate-unstable": "rate-unstable",
    "mlp-local-minimum": "saturated",
    "mlp-overfitting": "overfitting",
}


def warnings(run):
    return [finding.code for finding in nnsim.findings(run) if finding.warning]


def found(run, code):
    [finding] = [finding for finding in nnsim.findings(run) if finding.code == code]
    return finding


def fixed(run, code, words=""):
    [fix] = [fix for fix in found(run, code).fixes if words in fix.text]
    return run.revised(fix.edit(run)).finish()


@pytest.mark.parametrize("name", examples())
def test_only_the_examples_of_a_fault_get_a_warning(name):
    run = nnsim.load(name)
    expected = {FAULTY[name]} if name in FAULTY else set()
    assert set(warnings(run) + warnings(run.finish())) == expected | (
        {"no-skill"} if name == "mlp-overfitting" else set()
    )


@pytest.mark.parametrize("kind", ["adaline", "mlp", "rbf", "knn"])
def test_ordinary_measurements_get_no_warning(kind):
    rng = np.random.default_rng(1)
    P = np.tile(rng.normal([[20], [1e5], [0.01]], [[5], [1e3], [0.002]], (3, 150)), 2)  # each measured twice
    run = nnsim.start(P, P[0] + P[1] / 300 + rng.normal(0, 1, 300), kind=kind)
    assert warnings(run) == warnings(run.finish()) == []


def test_xor_is_shown_to_be_inseparable_and_and_is_not():
    assert found(nnsim.start(SQUARE, XOR), "not-separable").hulls == ((1, 2), (0, 3))
    assert warnings(nnsim.start(SQUARE, XOR, kind="adaline")) == ["not-separable"]
    assert warnings(nnsim.start(SQUARE, [0, 0, 0, 1])) == []


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("words", "accuracy"), [("quadratic", 1), ("Madaline", 1), ("hidden", 1), ("pocket", 0.75)])
def test_the_fixes_for_xor(words, accuracy, seed):
    run = fixed(nnsim.start(SQUARE, XOR, seed=seed), "not-separable", words)
    assert (run.metrics["train"]["accuracy"], warnings(run)) == (accuracy, [])


def test_only_fixes_that_can_work_are_offered():
    cube = np.array(np.unravel_index(np.arange(8), (2, 2, 2)))
    assert fixed(nnsim.start(cube, cube.sum(axis=0) % 2), "not-separable", "degree 3").stop == "goal"
    assert fixed(nnsim.start(SQUARE, [0, 0, 0, 1], bias=False), "not-separable", "bias").stop == "goal"
    assert ["pocket" in fix.text for fix in found(nnsim.start([[1, 1]], [0, 1]), "not-separable").fixes] == [True]


def test_without_a_bias_a_yes_may_lie_on_the_boundary():
    run = nnsim.start(SQUARE, [1, 0, 0, 0], bias=False)
    assert (warnings(run), run.finish().stop) == ([], "goal")


def test_what_cannot_be_decided_in_time_is_said_to_be(monkeypatch):
    monkeypatch.setattr(of_classes, "SECONDS", 0)
    monkeypatch.setattr(of_inputs, "MOST_WORK", 0)
    P = np.random.default_rng(0).normal(size=(20, 500))
    for run in nnsim.start(P, P[0] * P[1] > 0), nnsim.start(P, P[0] * P[1]):
        assert [(each.code, each.warning) for each in nnsim.findings(run)] == [("undecided", False)]


def test_the_margin_of_and_is_the_one_worked_by_hand():
    # The best weights are [2 2 −3], the longest sample is [1 1 1], and so the bound from zeros is 3·17.
    margin, bound = of_classes.margin_and_bound(nnsim.start(SQUARE, [0, 0, 0, 1], init="zeros").record)
    assert (margin, bound) == (pytest.approx(17**-0.5), 51)


@pytest.mark.parametrize("seed", range(12))
def test_the_perceptron_never_needs_more_updates_than_the_bound(seed):
    rng = np.random.default_rng(seed)
    P, T = (P := rng.normal(size=(3, 12))), np.where(rng.normal(size=3) @ P > 0.3, 1, -(seed % 2))
    run = nnsim.start(P, T, rate=10.0 ** (seed % 3 - 2), normalize=seed > 5, seed=seed, epochs=10**6)
    bound, updates = of_classes.margin_and_bound(run.record)[1], 0
    while run.stop != "goal":
        before = run.network.flat
        updates += not np.array_equal(run.until("change").network.flat, before)
    assert 0 < updates <= bound


@pytest.mark.parametrize(("factor", "expected"), [(1.99, []), (2.01, ["rate-unstable"])])
def test_the_batch_limit_is_exact_and_known_before_training(factor, expected):
    run = nnsim.load("adaline-two-points", rate=f"{factor}*maxlinlr", epochs=10_000)
    assert warnings(run) == expected
    assert run.finish().stop == ("diverged" if expected else "goal")


def test_the_weights_do_fly_off_in_the_direction_that_is_named():
    run = nnsim.load("adaline-rate-unstable")
    direction, flat = found(run, "rate-unstable").direction, run.finish().network.flat
    assert abs(direction @ flat) / np.linalg.norm(flat) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("settings", [{"batch": 1}, {"kind": "mlp", "rule": "backprop"}])
def test_with_no_exact_limit_it_fires_once_growth_is_seen(settings):
    run = nnsim.start([[1, 2, 3]], [1, 2, 3], rate=1, goal=1e-3, epochs=20_000, task="fit", **settings)
    assert warnings(run) == []
    assert fixed(run.finish(), "rate-unstable").stop == "goal"


def test_the_least_sse_is_the_courses_and_a_goal_just_above_it_is_reached():
    run = nnsim.load("adaline-dependent-inputs", goal=1.04)
    assert found(run, "goal-unreachable").floor == pytest.approx(25 / 24)
    assert "goal-unreachable" not in warnings(nnsim.load("adaline-dependent-inputs", goal=1.042))
    assert [fixed(run, "goal-unreachable", words).stop for words in ("goal", "hidden")] == ["goal", "goal"]


def test_the_least_sse_allows_for_frozen_weights_and_for_scaling():
    P, T = [[100, 200, 400]], [10, 30, 40]
    for settings in {"frozen": "b1"}, {"scale": "standard"}:
        least = nnsim.train(P, T, rule="least-squares", task="fit", **settings).sse
        run = nnsim.start(P, T, rule="least-squares", task="fit", goal=1, **settings)
        assert found(run, "goal-unreachable").floor == pytest.approx(least)


def test_a_dependent_input_is_named_in_any_units():
    P = np.random.default_rng(0).normal(size=(3, 20)) * [[1e6], [1], [1e-6]]
    P, T = np.vstack([P[:2], 3 * P[1] + 5, P[2]]), P[1] + 1e6 * P[2]
    run = nnsim.start(P, T)
    assert found(run, "dependent-inputs").inputs == (2,)
    cured = fixed(run, "dependent-inputs")
    assert (cured.data.inputs, warnings(cured), cured.sse < 1e-12) == (("p1", "p2", "p4"), [], True)
    P[2, 0] += 1e-6
    assert "dependent-inputs" not in warnings(nnsim.start(P, T))


def test_a_constant_input_is_named_unless_it_stands_for_the_bias():
    P, T = [[1, 2, 3], [5, 5, 5]], [1, 2, 4]
    run = nnsim.start(P, T)
    assert warnings(run) == ["constant-input"]
    assert (found(run, "constant-input").inputs, warnings(fixed(run, "constant-input"))) == ((1,), [])
    assert "constant-input" not in warnings(nnsim.start(P, T, bias=False)) + warnings(nnsim.start([P[0], [5, 5, 6]], T))


def test_bad_units_are_cured_by_scaling_and_near_twins_by_least_squares():
    settings = {"rate": "1*maxlinlr", "goal": 1e-9, "task": "fit"}
    run = nnsim.train([[100, 200, 300]], [2, 3, 4], **settings)
    assert (run.stop, fixed(run, "ill-conditioned").stop) == ("epochs", "goal")
    assert warnings(nnsim.start([[1, 2, 3]], [2, 3, 4], **settings)) == []
    P = np.array([[-1, 0, 1, 2], [-1, 0.001, 1, 2]])
    run = nnsim.train(P, P[0] - 500 * P[1], **settings)
    assert (run.stop, fixed(run, "ill-conditioned").sse < 1e-9) == ("epochs", True)


def test_an_outlier_is_named_and_normalising_shortens_the_run():
    run = nnsim.load("perceptron-outlier").finish()
    assert found(run, "outlier").samples == (4,)
    assert 5 * fixed(run, "outlier").epochs < run.epochs
    assert warnings(nnsim.start(run.data.P * [1, 1, 1, 1, 0.2], run.data.T)) == []


@pytest.mark.parametrize("words", ["linear", "Scale"])
def test_targets_out_of_a_sigmoids_range(words):
    settings = {"kind": "mlp", "activations": "tansig,tansig", "scale": "none", "goal": 0.01}
    run = nnsim.train([[1, 2, 3]], [1, 20, 30], **settings)
    assert (warnings(run), found(run, "targets-out-of-range").samples) == (["targets-out-of-range"], (1, 2))
    assert fixed(run, "targets-out-of-range", words).stop == "goal"
    assert warnings(nnsim.start([[1, 2, 3]], [-1, 0.5, 1], **settings)) == []


def test_conflicting_samples_are_named_with_the_error_that_they_force():
    run = nnsim.train([[1, 1]], [0, 1], goal=0.01)
    assert (run.stop, found(run, "conflicting-samples").samples) == ("epochs", (0, 1))
    run = nnsim.start([[0.0, 2, -0.0, 2, 3, 0]], [0, 5, 1, 5, 1, 5], kind="mlp", goal=1)
    finding = found(run, "conflicting-samples")
    assert (finding.samples, finding.floor, run.finish().sse) == ((0, 2, 5), 14, pytest.approx(14))
    assert "conflicting-samples" not in warnings(nnsim.start([[1, 1 + 1e-9]], [0, 1], goal=0.01))


def test_saturated_units_are_named_only_while_they_are_wrong():
    run = nnsim.load("mlp-local-minimum").finish()
    assert (found(run, "saturated").units, fixed(run, "saturated").stop) == (((0, 0), (0, 1)), "goal")
    steep = {"W1": [[50, 50], [50, 50]], "b1": [-25, -75], "W2": [[20, -20]], "b2": [-20]}
    assert warnings(nnsim.start(SQUARE, XOR, kind="mlp", weights=steep)) == []


def test_large_inputs_saturate_any_weights_so_the_fix_is_scaling():
    P = np.linspace(1000, 2000, 9)[None]
    run = nnsim.train(P, np.sin(P / 200), kind="mlp", rule="backprop", scale="none", init="uniform", rate=0.02)
    assert fixed(run, "saturated", "Scale").sse < run.sse / 10


def test_overfitting_names_the_turn_and_its_fix_goes_back_there():
    run = nnsim.load("mlp-overfitting").finish()
    epoch, cured = found(run, "overfitting").epoch, fixed(run, "overfitting")
    assert epoch == cured.epochs == run.history.curve.filled()[1][:, 1].argmin()
    assert cured.metrics["validation"]["rmse"] < run.metrics["validation"]["rmse"] / 2
    assert warnings(cured) == warnings(nnsim.load("mlp-overfitting", decay=0.02).finish()) == []


def test_weights_that_explode_behind_a_bounded_output_are_blamed_on_the_rate():
    run = nnsim.load("mlp-iris", rule="backprop", rate=1, epochs=100).finish()
    assert warnings(run) == ["rate-unstable"]
    assert fixed(run, "rate-unstable").metrics["train"]["accuracy"] > 0.9


def test_lms_that_circles_high_above_its_least_error():
    run = nnsim.train([[1, 2, 3]], [2, 4, 7], kind="adaline", batch=1, rate=0.33)
    assert fixed(run, "rate-unstable").sse < 0.5
    assert warnings(nnsim.train([[1, 2, 3]], [2, 4, 6], kind="adaline", batch=1, rate=0.25)) == []


@pytest.mark.parametrize(("bias", "codes"), [(0, ["not-separable"]), (0.5, ["not-separable"]), (-0.5, [])])
def test_a_frozen_bias_counts_with_its_value(bias, codes):
    run = nnsim.train(SQUARE, [0, 0, 0, 1], frozen="b1", weights={"b1": [bias]}, rate=0.1)
    assert warnings(run) == codes
    assert (fixed(run, "not-separable", "Free") if codes else run).stop == "goal"


@pytest.mark.parametrize(
    ("code", "settings"),
    [("identical-units", {"init": "zeros"}), ("linear-layers", {"activations": "purelin,purelin"})],
)
def test_hidden_layers_that_add_nothing(code, settings):
    run = nnsim.train(SQUARE, XOR, kind="mlp", goal=0.01, **settings)
    assert (run.sse > 0.9, fixed(run, code).stop) == (True, "goal")


def test_a_separable_problem_that_runs_out_of_epochs_is_offered_enough():
    assert fixed(nnsim.load("perceptron-outlier", epochs=2).finish(), "separable").stop == "goal"


def test_a_madaline_gets_an_adaline_for_each_corner():
    cube = np.array(np.unravel_index(np.arange(8), (2, 2, 2)))
    ends = [
        fixed(nnsim.start(cube, cube.sum(axis=0) % 2, seed=seed), "not-separable", "Madaline").stop
        for seed in range(10)
    ]
    assert ends == ["goal"] * 10
