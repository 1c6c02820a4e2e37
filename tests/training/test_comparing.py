import numpy as np
import pytest

import nnsim
from nnsim.editing import comparing, edits, sample_edits
from nnsim.formatting.run_labels import labels
from nnsim.io.examples import examples


def same(first, second):
    return (
        (first.steps, first.stop, first.settings) == (second.steps, second.stop, second.settings)
        and np.array_equal(first.network.flat, second.network.flat)
        and np.array_equal(first.curve, second.curve)
    )


@pytest.mark.parametrize("name", examples())
def test_a_branch_with_nothing_changed_is_its_parent_bit_for_bit(name):
    parent = nnsim.load(name).seek(60)
    branch = nnsim.branch(parent.seek(parent.steps // 2))
    assert same(nnsim.kept(branch)[-1], parent.seek(60))
    assert same(branch.seek(200), parent.seek(200))


def test_a_branch_shares_its_parents_past():
    parent = nnsim.load("adaline-two-points").finish()
    branch = nnsim.branch(parent.seek(3), rate="1*maxlinlr").finish()
    assert np.array_equal(branch.curve[1][:4], parent.finish().curve[1][:4])
    assert branch.epochs < parent.epochs == nnsim.kept(branch)[0].epochs
    assert labels([parent.experiment, branch.experiment])[1].endswith("rate 1*maxlinlr after step 3")


def test_a_branch_with_another_rule_sets_off_from_the_parents_weights_and_epoch():
    parent = nnsim.load("xor-mlp").finish().until("epoch 5")
    branch = nnsim.branch(parent, rule="adam")
    assert (branch.experiment.origin, branch.sse) == (5, pytest.approx(parent.sse))
    assert edits.new_weights(branch).origin == 0


def test_the_courses_three_rates_are_one_example():
    run = nnsim.load("adaline-three-rates").finish()
    assert [(each.epochs, round(each.sse)) for each in (run, *nnsim.kept(run))] == [(12, 0), (5, 0), (20, 144_246)]
    runs = [*run.experiment.kept, run]
    assert labels([each.experiment for each in runs]) == [f"rate {factor}*maxlinlr" for factor in (1.7, 2.5, 0.4)]


def test_kept_runs_survive_save_and_open(tmp_path):
    run = nnsim.branch(nnsim.load("mlp-iris").finish().seek(20), rate=0.001).finish()
    run = nnsim.branch(run.seek(50), rule="levenberg-marquardt").seek(5)
    run = run.revised(comparing.keep(run))
    run = run.revised(sample_edits.remove_samples(run, [0])).seek(2)
    nnsim.save(run, tmp_path / "runs.nnsim")
    opened = nnsim.load(tmp_path / "runs.nnsim")
    assert [each.data.samples for each in (opened, *nnsim.kept(opened))] == [149, 150, 150, 150]
    for old, new in zip((run, *nnsim.kept(run)), (opened, *nnsim.kept(opened)), strict=True):
        assert same(old, new)
        assert old.experiment.origin == new.experiment.origin
        assert same(old.seek(1), new.seek(1))
    assert same(comparing.take_up(opened, nnsim.kept(opened)[0]), nnsim.kept(run)[0])


def test_a_run_is_kept_once_and_there_is_a_limit():
    run = nnsim.load("adaline-two-points").finish()
    assert len(nnsim.kept(nnsim.branch(nnsim.branch(run)))) == 1
    for rate in range(1, comparing.MOST_KEPT + 1):
        run = nnsim.branch(run.seek(0), rate=rate / 100).finish()
    with pytest.raises(nnsim.InputError, match="limit"):
        nnsim.branch(run)
