"""Switching the rule changes only the rule."""

import numpy as np
import pytest
from case_files import load_case

import nnsim
from nnsim.editing import edits

RANDOM = np.random.default_rng(0)
P = RANDOM.normal(50, 10, (2, 80))


def get_usage(run):
    roles, scaling = run.data.roles, run.network.input_scaling
    settings = [run.settings[key] for key in ("split", "scale", "task")]
    return settings, roles is None or roles.tolist(), scaling and scaling.scale.tolist(), run.data.T.tolist()


def test_compared_rules_share_their_samples_and_their_loss():
    run = load_case("compare-rules.toml")
    for other in nnsim.kept(run):
        assert (get_usage(other), other.settings["decay"]) == (get_usage(run), 0)


@pytest.mark.parametrize(
    ("T", "settings", "rule"),
    [
        (P[0] - P[1], {}, "least-squares"),
        (P[0] - P[1], {"rule": "least-squares"}, "widrow-hoff"),
        (P[0] * P[1], {"kind": "mlp", "init": "zeros"}, "adam"),
        (P[0] * P[1], {"kind": "rbf"}, "adam"),
        (P[0] > P[1], {}, "least-squares"),
    ],
)
def test_a_branch_and_a_sweep_keep_the_split_and_the_scaling(T, settings, rule):
    run = nnsim.start(P, T, epochs=3, **settings)
    result = nnsim.sweep(run, {"rule": [rule]})
    for other in nnsim.branch(run, rule=rule), result.run(result.ranking[0].trials[0]):
        assert (other.settings["rule"], get_usage(other)) == (rule, get_usage(run))


def test_a_saved_project_keeps_its_textbook_defaults(tmp_path):
    nnsim.save(load_case("compare-rules.toml"), tmp_path / "rules.nnsim")
    run = nnsim.load(tmp_path / "rules.nnsim", rule="adam")
    assert (run.data.roles, run.settings["decay"], run.settings["batch"]) == (None, 0, "all")


def test_a_given_weight_decay_survives_the_switch():
    run = nnsim.start(P, P[0] * P[1], kind="mlp", decay=0.25)
    assert edits.change(run, {"rule": "backprop"}).rule.decay == 0.25
