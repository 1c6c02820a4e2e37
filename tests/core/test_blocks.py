import numpy as np
import pytest

import nnsim


@pytest.mark.parametrize("kind", ["adaline", "mlp"])
def test_many_blocks_give_what_plain_numpy_does(monkeypatch, kind):
    monkeypatch.setattr("nnsim.core.blocks.BLOCK_CELLS", 1)
    random = np.random.default_rng(0)
    P = random.normal(5, 3, (4, 12_000))
    P[2], P[3, :6000] = 0.1, 0.1
    run = nnsim.start(P, T := random.normal(size=(1, 12_000)), kind=kind)
    trained, scaling = run.data.roles == 0, run.network.input_scaling
    assert scaling.offset == pytest.approx(P[:, trained].mean(axis=1))
    assert scaling.scale == pytest.approx(np.where([1, 1, 0, 1], P[:, trained].std(axis=1), 1))
    assert np.array_equal(run.data.input_range(), [P[:, trained].min(axis=1), P[:, trained].max(axis=1)])
    for _ in range(2):
        assert run.sse == pytest.approx(np.square(T - run.network.predict(P))[:, trained].sum())
        run.step(run.steps_per_epoch)


def test_samples_do_not_follow_a_read_only_view_of_an_array_that_changes():
    table = np.arange(40.0).reshape(4, 10).copy()
    view = table.T
    view.flags.writeable = False
    run = nnsim.start(view, [0, 1, 0, 1])
    table[:] = 0
    assert run.data.P.max() == 39
