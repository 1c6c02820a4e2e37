"""What holds for every pair of kind and rule."""

import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pairs import PAIRS, started

import nnsim
from nnsim.core.numbers import shown
from nnsim.editing import edits, layer_edits, sample_edits
from nnsim.formatting.report import page
from nnsim.network.kinds import KINDS
from nnsim.network.network import Weight
from nnsim.rules import RULES
from nnsim.rules.explanation import Stage
from nnsim.training.run import Run

every_pair = pytest.mark.parametrize(("kind", "rule"), PAIRS)


def bits(run):
    state, size = run.checkpoint, run.checkpoint.clock["batch"][0]
    return [array.tobytes() for array in (*state[1:6], *(rows[:size] for rows in state[6:]))], run.sse


def test_every_kind_and_rule_is_among_them():
    assert set(map(frozenset, zip(*PAIRS, strict=True))) == {frozenset(KINDS), frozenset(RULES) - {"feedback-error"}}


@every_pair
def test_the_same_seed_gives_the_same_bits_by_steps_or_at_once(kind, rule):
    at_once, by_steps = started(kind, rule, seed=3).finish(), started(kind, rule, seed=3)
    while not by_steps.stop:
        by_steps.step()
    assert bits(by_steps) == bits(at_once)
    assert by_steps.stop == at_once.stop != "diverged"


@every_pair
def test_weights_move_stay_finite_and_have_the_error_that_is_reported(kind, rule):
    run = started(kind, rule)
    start, network = run.network, run.finish().network
    assert run.steps and not np.array_equal(start.flat, run.checkpoint.weights)
    assert np.isfinite(network.flat).all()
    assert run.sse == pytest.approx(network.sse(*run.data.part("train")), abs=1e-12)
    assert network.predict(run.data.P).shape == (len(network.outputs), run.data.samples)


@every_pair
def test_going_back_is_exact(kind, rule):
    run = started(kind, rule)
    end = run.finish().steps
    places = sorted({0, 1, end // 2, end - 1, end})
    seen = {step: bits(Run(run.experiment, step=step)) for step in places}
    for step in [*reversed(places), *places]:
        assert bits(run.seek(step)) == seen[step]


@every_pair
def test_a_project_opens_where_it_was_and_goes_on_the_same(kind, rule, tmp_path):
    run = started(kind, rule).step(2)
    nnsim.save(run, tmp_path / "run.nnsim")
    opened = nnsim.load(tmp_path / "run.nnsim")
    assert (bits(opened), opened.settings) == (bits(run), run.settings)
    assert_array_equal(opened.network.predict(run.data.P), run.network.predict(run.data.P))
    assert bits(opened.seek(0).finish()) == bits(run.finish())
    assert not opened.replay_differed


@every_pair
def test_a_step_is_explained_with_finite_numbers(kind, rule):
    run = started(kind, rule).step(2)
    step = run.last_step
    phases = run.experiment.rule.explain(step)
    assert (phases[0].stage, phases[-1].stage) == (Stage.PRESENT, Stage.UPDATE)
    assert all(phase.title and phase.formulas for phase in phases)
    terms = [term for phase in phases for formula in phase.formulas for term in formula]
    assert all(np.isfinite(term).all() for term in terms if not isinstance(term, str))
    assert_array_equal(step.before.flat, run.step(-1).checkpoint.weights)


@every_pair
def test_a_typed_weight_is_replayed_and_a_frozen_one_stays(kind, rule):
    run = started(kind, rule).step()
    weight = Weight(0, 0, 1)
    typed = run.revised(edits.set_weights(run, {weight: 0.25}))
    assert typed.network.layers[0].Wb[0, 1] == 0.25
    assert bits(typed.finish()) == bits(typed.seek(0).finish())
    if kind == "knn":
        with pytest.raises(nnsim.InputError, match="stores whole samples"):
            layer_edits.switch_frozen(run, weight)
        return
    run = run.seek(0).revised(layer_edits.switch_frozen(run, weight))
    assert run.network.layers[0].Wb[0, 1] == run.finish().network.layers[0].Wb[0, 1]


@every_pair
def test_samples_can_be_added_and_removed(kind, rule):
    run = started(kind, rule).finish()
    run = run.revised(sample_edits.insert_sample(run, 1))
    run = run.finish().revised(sample_edits.remove_samples(run, [0, 2]))
    assert run.data.samples == started(kind).data.samples - 1
    assert np.isfinite(run.finish().sse)


@pytest.mark.parametrize("kind", KINDS)
def test_any_kind_can_follow_any_other_that_takes_the_data(kind):
    P = np.random.default_rng(0).choice([-1.0, 1.0], (4, 40))
    for other in KINDS:
        run = nnsim.start(P, P[0] * P[1], kind=kind, epochs=2).step()
        run = run.revised(edits.change(run, {"kind": other}))
        assert run.settings["kind"] == other
        assert run.finish().stop != "diverged"


@every_pair
def test_any_rule_can_be_picked_and_left_again(kind, rule):
    run = started(kind).finish()
    usual = run.settings["rule"]
    for name in rule, usual:
        run = run.revised(edits.change(run, {"rule": name})).finish()
        assert (run.settings["kind"], run.settings["rule"]) == (kind, name)


@pytest.mark.parametrize("kind", KINDS)
def test_the_arrays_are_exported(kind, tmp_path):
    network = started(kind).finish().network
    nnsim.export(network, tmp_path / "net.json")
    written = json.loads((tmp_path / "net.json").read_text())
    assert all(written[name] == array.tolist() for name, array in network.weights.items())


@pytest.mark.parametrize(("kind", "rule"), [pair for pair in PAIRS if "rate" in RULES[pair[1]].declared()])
def test_a_multiple_of_maxlinlr_is_a_rate_or_is_refused_in_words(kind, rule):
    try:
        assert np.isfinite(started(kind, rule, rate="0.1*maxlinlr").step().network.flat).all()
    except nnsim.InputError as refusal:
        assert str(refusal).startswith("rate")


@every_pair
def test_a_report_can_be_written_before_the_first_step(kind, rule):
    assert "Weights at step 0" in page(started(kind, rule), [], shown)
