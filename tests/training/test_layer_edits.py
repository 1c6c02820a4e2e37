from functools import partial

import numpy as np
import pytest
from editing import edited
from numpy.testing import assert_array_equal

import nnsim
from nnsim.editing import edits, layer_edits, sample_edits
from nnsim.network.kinds import KINDS
from nnsim.network.network import Weight
from nnsim.rules import RULES


@pytest.fixture
def run():
    return nnsim.load("mlp-two-hidden-layers", frozen="W2(3,4)", cut="W3(1,1)").step(5)


def test_resizing_keeps_every_weight_between_units_that_stay(run):
    old = run.network.weights
    smaller = edited(run, layer_edits.remove_neuron, 0, 1)
    assert_array_equal(smaller.network.weights["W1"], old["W1"][[0, 2, 3]])
    assert_array_equal(smaller.network.weights["W2"], old["W2"][:, [0, 2, 3]])
    assert (smaller.settings["frozen"], smaller.settings["cut"]) == (("W2(3,3)",), ("W3(1,1)",))
    larger = edited(edited(run, layer_edits.add_neuron, 1), sample_edits.add_input).network.weights
    for name, array in old.items():
        assert_array_equal(larger[name][tuple(map(slice, array.shape))], array)


def test_inserting_and_deleting_a_layer_keep_the_others(run):
    old = run.network.weights
    deeper = edited(run, layer_edits.insert_layer, 1)
    assert deeper.settings["hidden"] == (4, 4, 3)
    for new, name in ("W1", "W1"), ("b3", "b2"), ("W4", "W3"):
        assert_array_equal(deeper.network.weights[new], old[name])
    flatter = edited(run, layer_edits.delete_layer, 0)
    assert flatter.settings["activations"] == ("tansig", "logsig")
    assert_array_equal(flatter.network.weights["W2"], old["W3"])


def test_activation_and_bias_are_set_by_layer(run):
    other = edited(edited(run, layer_edits.set_activation, 1, "relu"), layer_edits.switch_bias, 0)
    assert (other.settings["activations"], other.settings["bias"]) == (
        ("tansig", "relu", "logsig"),
        (False, True, True),
    )
    assert_array_equal(other.network.weights["W2"], run.network.weights["W2"])


@pytest.mark.parametrize("name", ["perceptron-cube", "adaline-association", "xor-madaline", "xor-mlp"])
def test_cut_and_frozen_weights_stay_put_in_every_kind(name):
    run = edited(
        edited(nnsim.load(name), layer_edits.switch_cut, Weight(0, 0, 0)), layer_edits.switch_frozen, Weight(0, 0, 1)
    )
    start, end = run.network.layers[0].Wb, run.finish().network.layers[0].Wb
    assert (end[0, 0], end[0, 1]) == (0, start[0, 1])
    assert (end != start).any()
    assert edited(run, layer_edits.switch_cut, Weight(0, 0, 0)).network.layers[0].Wb[0, 0] != 0


def test_a_frozen_layer_is_named_as_its_arrays(run):
    frozen = edited(run, layer_edits.switch_frozen_layer, 2)
    assert frozen.settings["frozen"] == ("W2(3,4)", "W3", "b3")
    assert edited(frozen, layer_edits.switch_frozen_layer, 2).settings["frozen"] == ("W2(3,4)",)


def test_a_perceptron_given_a_hidden_layer_learns_xor():
    run = edited(nnsim.load("perceptron-xor"), layer_edits.insert_layer).finish()
    assert (run.settings["kind"], run.metrics["train"]["accuracy"]) == ("mlp", 1)


def test_random_edits_give_a_working_run_or_a_refusal(tmp_path):
    random = np.random.default_rng(0)
    options = {
        "kind": list(KINDS),
        "rule": list(RULES),
        "hidden": ["3", "2,2", "auto"],
        "degree": [1, 2],
        "task": ["fit", "classify", "auto"],
        "split": ["none", "2,1,1", "auto"],
        "scale": ["none", "range", "auto"],
        "patience": [0, 2, "auto"],
        "rate": [0.01, "auto"],
        "batch": [1, "all"],
        "init": ["zeros", "auto"],
    }
    moves = [
        layer_edits.insert_layer,
        layer_edits.delete_layer,
        layer_edits.switch_bias,
        sample_edits.add_output,
        sample_edits.remove_output,
        sample_edits.add_input,
        edits.new_weights,
        *(partial(edit, layer=0) for edit in (layer_edits.add_neuron, layer_edits.remove_neuron)),
    ]
    made = 0
    for name in ("xor-mlp", "mlp-iris", "mlp-overfitting"):
        run = nnsim.load(name)
        for key in random.choice([*options, "", "", ""], 70):
            try:
                run = (
                    edited(run, edits.change, {key: random.choice(options[key])})
                    if key
                    else edited(run, random.choice(moves))
                )
            except nnsim.InputError:
                continue
            made += 1
            if step := run.step(3).last_step:
                assert run.experiment.rule_at(run.steps - 1).explain(step)
            nnsim.save(run, tmp_path / "edited.nnsim")
            assert nnsim.load(tmp_path / "edited.nnsim").settings == run.settings
    assert made > 100


@pytest.mark.parametrize("changes", [{"seed": 1}, {"scale": "standard"}, {"task": "fit"}])
def test_cuts_frozen_values_and_hidden_activations_outlast_other_changes(run, changes):
    run = edited(run, layer_edits.set_activation, 0, "relu")
    other = edited(run, edits.change, changes)
    assert [other.settings[key] for key in ("cut", "frozen")] == [("W3(1,1)",), ("W2(3,4)",)]
    assert other.settings["activations"][0] == "relu"
    assert other.network.weights["W2"][2, 3] == run.network.weights["W2"][2, 3]
