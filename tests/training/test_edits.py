import pytest
from editing import edited
from numpy.testing import assert_array_equal

import nnsim
from nnsim.editing import edits
from nnsim.network.network import Weight


def test_an_edit_in_mid_run_goes_on_from_there_and_is_replayed():
    run = edited(nnsim.load("adaline-two-points").step(3), edits.set_weights, {Weight(0, 0, 0): "2"})
    run = edited(run, edits.change, {"rate": 0.05})
    fresh = nnsim.start(run.data.P, run.data.T, kind="adaline", rate=0.05, weights=run.network.weights).step(4)
    assert (run.steps, run.network.weights["W1"][0, 0]) == (3, 2)
    assert_array_equal(run.step(4).network.flat, fresh.network.flat)
    assert run.seek(2).settings["rate"] == "0.4*maxlinlr"
    assert_array_equal(run.seek(7).network.flat, fresh.network.flat)


def test_an_earlier_edit_drops_the_later_ones_and_reset_keeps_the_latest_settings():
    run = edited(nnsim.load("adaline-two-points").step(5), edits.change, {"rate": 0.05})
    assert edited(run, edits.reset).settings["rate"] == 0.05
    run = edited(run.seek(2), edits.set_weights, {Weight(0, 0, 1): 0})
    assert [edit.step for edit in run.experiment.edits] == [2]
    assert run.history.reached == 2


@pytest.mark.parametrize("changes", [{"epochs": 5}, {"goal": 0.5}, {"goal": 1e-6, "epochs": 100}])
def test_new_limits_give_the_run_that_would_have_had_them_all_along(changes):
    run = edited(nnsim.load("adaline-two-points").finish(), edits.change, changes).finish()
    fresh = nnsim.load("adaline-two-points", **changes).finish()
    assert (run.steps, run.stop, run.curve[1].tolist()) == (fresh.steps, fresh.stop, fresh.curve[1].tolist())


def test_another_kind_or_activation_starts_from_the_current_weights():
    run = nnsim.load("perceptron-four-points").step(5)
    for changes in {"kind": "adaline"}, {"activations": "purelin"}, {"rule": "widrow-hoff"}:
        other = edited(run, edits.change, changes)
        assert (other.steps, other.settings["kind"], other.settings["batch"]) == (0, "adaline", "all")
        assert_array_equal(other.network.flat, run.network.flat)
    assert edited(run, edits.change, {"activations": "hardlims"}).finish().metrics["train"]["accuracy"] == 1


def test_a_chosen_rate_follows_the_settings_and_a_typed_one_stays():
    run = nnsim.start([[1, 2, 3]], [1, 2, 4])
    assert edited(run, edits.change, {"normalize": True}).settings["rate"] != run.settings["rate"]
    typed = edited(run, edits.change, {"rate": 0.01})
    assert edited(typed, edits.change, {"normalize": True, "batch": 1}).settings["rate"] == 0.01


def test_new_weights_change_only_the_seed():
    run = nnsim.load("adaline-two-points").step(2)
    other = edited(run, edits.new_weights)
    assert other.settings == run.settings | {"seed": 1}
    assert other.network.weights["W1"] != run.seek(0).network.weights["W1"]


def test_starting_over_keeps_weights_typed_at_the_end():
    run = edited(nnsim.load("perceptron-xor").finish(), edits.set_weights, {Weight(0, 0, 0): 5})
    assert edits.start_over(run).network.flat[0] == 5
